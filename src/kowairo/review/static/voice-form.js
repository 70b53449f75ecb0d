// The form that sets a voice, toward everyone or toward one person.

import { edit } from "./actions.js";
import { field, openForm, select } from "./dialog.js";
import { html, percent } from "./dom.js";
import { nameOf, store } from "./store.js";

const FIELDS = {
  first_person: ["First person", "私 僕 俺 あたし わたくし わし"],
  second_person: ["Second person", "あなた 君 お前 あんた"],
  politeness: ["Politeness", "polite plain 50%"],
  endings: ["Endings", "よ、ね わ、の、かしら ぞ、ぜ none"],
  suffix: ["After a name", "さん 様 君 ちゃん none"],
  calls: ["Form of address", "先生 船長 お母さん 旦那さま none"],
};
const REVOICING = [
  ["", "As usual"],
  ["true", "Leave them as drafted"],
  ["false", "Put them in this voice"],
];
const HINT =
  "Leave a box empty to let Kowairo choose. Type “none” for no ending, or the bare name.";

/** `from` is the number or title of the chapter from which the settings hold, or null. */
export function voiceForm(sheet, toward, from = null) {
  const title = `${sheet.name}’s voice${toward ? ` toward ${nameOf(toward)}` : ""}`;
  const saved = () => withVariant(settingsOf(sheet, toward, from));
  const fields = [
    store.book.chapters.length > 1 && chapterMenu(sheet, toward, from),
    boxes(saved(), { ...sheet.ja, ...stated(sheet.ja.toward[toward]) }),
  ];
  const scope = { toward, from_chapter: from };
  openForm(title, "Save", fields, (values) => submit(sheet, values, scope), saved);
  document.querySelector("dialog[open] input")?.focus();
}

const stated = (address = {}) =>
  Object.fromEntries(Object.entries(address).filter(([, value]) => value !== null));

function chapterMenu(sheet, toward, from) {
  const later = store.book.chapters.slice(1).map(({ number, title }) => {
    const isSet = Object.values(settingsOf(sheet, toward, number || title)).some(Boolean);
    return [number || title, `From ${title}${isSet ? " ✓" : ""}`];
  });
  const onchange = ({ target }) => {
    target.closest("dialog").close();
    voiceForm(sheet, toward, target.value || null);
    document.querySelector("dialog[open] select").focus();
  };
  return field("When", select({ onchange }, [["", "In the whole book"], ...later], from ?? ""));
}

/** Return what the user has set, by field, as it would be typed. */
export function settingsOf(sheet, toward, from = null) {
  const set = store.state.voices.set.find(
    (c) => c.character === sheet.id && c.toward === toward && c.from_chapter === from,
  );
  const names = [...Object.keys(FIELDS), "role", "strength", "as_drafted"];
  return Object.fromEntries(names.map((name) => [name, typed(set?.[name])]));
}

export function addresseeForm(sheet) {
  const others = [...store.people.values()]
    .filter(({ id }) => id !== sheet.id && !Object.hasOwn(sheet.ja.toward, id))
    .map(({ id, name }) => [id, name]);
  const menu = field("Toward", select({ name: "toward", required: true }, others));
  openForm(`${sheet.name}’s voice`, "Save", [menu, boxes({}, sheet.ja)], (values) => {
    // Another tab may have set a voice toward the same person since the form was opened.
    const saved = withVariant(settingsOf(sheet, values.get("toward")));
    for (const [name, value] of Object.entries(saved)) {
      if (!values.get(name).trim()) values.set(name, value);
    }
    return submit(sheet, values);
  });
}

/** The form has a role such as rough-sailor in two fields. */
function withVariant(set) {
  const [role, ...variant] = set.role.split("-");
  return { ...set, role, variant: variant.join("-") };
}

function submit(sheet, values, more) {
  const filled = Array.from(values).filter(([, value]) => value.trim());
  const { variant, ...given } = Object.fromEntries(filled);
  if (variant && given.role) given.role += `-${variant}`;
  return edit("SetVoice", { character: sheet.id, ...given, ...more });
}

function boxes(set, present) {
  const [first, second, ...rest] = Object.entries(FIELDS).map(([name, [label, usual]]) => {
    const value = set[name];
    const placeholder = !value && typed(present[name]);
    const list = `usual-${name}`;
    const options = usual.split(" ").map((word) => html("option", { value: word }));
    return field(label, [
      html("input", { name, value, placeholder, list, lang: "ja", autocomplete: "off" }),
      html("datalist", { id: list }, options),
    ]);
  });
  const menu = (name, values) => select({ name }, [["", "Automatic"], ...values], set[name]);
  const { roles, strengths } = store.state.voices;
  const named = Object.entries(roles).map(([role, label]) => [role, `${role} ${label}`]);
  const role = menu("role", named);
  const variant = html("input", { name: "variant", value: set.variant, autocomplete: "off" });
  const follow = () => {
    variant.readOnly = !role.value;
    variant.placeholder = role.value ? "Such as sailor" : "";
  };
  role.addEventListener("change", () => ((variant.value = ""), follow()));
  follow();
  return [
    html(
      "div",
      { class: "pair" },
      field("Role", role),
      field("Variant", variant),
      field(
        "Strength",
        menu(
          "strength",
          strengths.map((strength) => [strength, strength]),
        ),
      ),
    ),
    html("div", { class: "pair" }, first, second, rest.slice(0, 1)),
    html("div", { class: "pair" }, rest.slice(1)),
    html("p", { class: "hint" }, HINT),
    field("Their lines in a draft", select({ name: "as_drafted" }, REVOICING, set.as_drafted)),
  ];
}

/** Return a setting as it would be typed. */
function typed(value) {
  if (value === null || value === undefined) return "";
  if (typeof value === "boolean") return String(value);
  if (typeof value === "number") return percent(value);
  return [value].flat().join("、") || "none";
}
