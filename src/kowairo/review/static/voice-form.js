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
};
const REVOICING = [
  ["", "As usual"],
  ["true", "Leave them as drafted"],
  ["false", "Put them in this voice"],
];
const HINT =
  "Leave a box empty to let Kowairo choose. Type “none” for no ending, or the bare name.";

export function voiceForm(sheet, toward) {
  const title = `${sheet.name}’s voice${toward ? ` toward ${nameOf(toward)}` : ""}`;
  const saved = () => settingsOf(sheet, toward);
  const fields = boxes(saved(), sheet.ja.toward[toward] ?? sheet.ja);
  openForm(title, "Save", fields, (values) => submit(sheet, values, { toward }), saved);
}

/** Return what the user has set, by field, as it would be typed. */
export function settingsOf(sheet, toward) {
  const set = store.state.voices.set.find((c) => c.character === sheet.id && c.toward === toward);
  return Object.fromEntries(
    [...Object.keys(FIELDS), "as_drafted"].map((name) => [name, typed(set?.[name])]),
  );
}

export function addresseeForm(sheet) {
  const others = [...store.people.values()]
    .filter(({ id }) => id !== sheet.id && !Object.hasOwn(sheet.ja.toward, id))
    .map(({ id, name }) => [id, name]);
  const menu = field("Toward", select({ name: "toward", required: true }, others));
  openForm(`${sheet.name}’s voice`, "Save", [menu, boxes({}, sheet.ja)], (values) => {
    // Another tab may have set a voice toward the same person since the form was opened.
    for (const [name, value] of Object.entries(settingsOf(sheet, values.get("toward")))) {
      if (!values.get(name).trim()) values.set(name, value);
    }
    return submit(sheet, values);
  });
}

function submit(sheet, values, more) {
  const given = Array.from(values).filter(([, value]) => value.trim());
  return edit("SetVoice", { character: sheet.id, ...Object.fromEntries(given), ...more });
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
  return [
    html("div", { class: "pair" }, first, second),
    html("div", { class: "pair" }, rest),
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
