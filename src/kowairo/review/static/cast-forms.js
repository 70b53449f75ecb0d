// The forms that add, describe, merge, split and remove characters.

import { edit } from "./actions.js";
import { nameTag } from "./colours.js";
import { field, openForm, option, select } from "./dialog.js";
import { button, html, plural } from "./dom.js";
import { chapterAt, store } from "./store.js";

const titled = (values) => values.map((value) => [value, value[0].toUpperCase() + value.slice(1)]);
const GENDERS = titled(["female", "male", "unknown"]);
const AGES = titled(["child", "adult", "old", "unknown"]);
const NOBODY = { name: "", aliases: [], gender: "unknown", age: "unknown" };

export const addForm = () =>
  openForm("Add a character", "Add", personFields(NOBODY), (values, take) =>
    edit("Add", { ...person(values), take }),
  );

export function describeForm(old) {
  const saved = () => {
    const { name, aliases, gender, age } = store.people.get(old.id) ?? old;
    return { name, aliases: aliases.join("\n"), gender, age };
  };
  const submit = (values, take) => {
    const changed = Object.entries(person(values)).filter(
      ([name]) => values.get(name) !== saved()[name],
    );
    return edit("Describe", { character: old.id, ...Object.fromEntries(changed), take });
  };
  openForm(`Edit ${old.name}`, "Save", personFields(old), submit, saved);
}

export function removeForm({ id, name, lines }) {
  const confirmed = store.state.quotes.filter((q) => q.speaker === id && q.confirmed).length;
  const effect = [
    `${name} leaves the cast, and stays out when the book is analysed again.`,
    lines > 0 && `Their ${plural(lines, "line")} will go to the likeliest other speaker.`,
    confirmed > 0 && `That includes ${confirmed} that you confirmed.`,
  ];
  openForm(`Remove ${name}`, "Remove", html("p", null, effect.filter(Boolean).join(" ")), () =>
    edit("Remove", { character: id }),
  );
}

export function mergeForm(ids, then) {
  const options = ids.map((id, index) =>
    option(
      { type: "radio", name: "into", value: id, checked: index === 0 },
      nameTag(id),
      html("small", null, plural(store.people.get(id).lines, "line")),
    ),
  );
  openForm("Merge into one person", "Merge", group("Keep the name", options), (values) =>
    edit("Merge", { characters: ids, into: values.get("into") }).then(then),
  );
}

export function splitForm(old) {
  const linesIn = (chapters) =>
    store.state.quotes.filter((q) => q.speaker === old.id && chapters.includes(chapterAt(q.start)));
  const aliases = old.aliases
    .filter((alias) => alias !== old.name)
    .map((alias) => option({ type: "checkbox", name: "alias", value: alias }, alias));
  const chapters = (name, note) =>
    store.book.chapters.flatMap(({ title }, value) => {
      const remark = note(value);
      const box = { type: "checkbox", name, value };
      return remark === false ? [] : option(box, title, html("small", null, remark));
    });
  const spoken = chapters("spoken", (index) => {
    const count = linesIn([index]).length;
    return count > 0 && plural(count, "line");
  });
  const told = chapters("told", (index) => store.state.narrators[index] === old.id && "");
  const fields = [
    recipientFields(old),
    group("Names that are theirs", aliases),
    group("Chapters in which the lines are theirs", spoken),
    group("Chapters that they narrate", told),
  ];
  openForm(`Split ${old.name}`, "Split", fields, (values) => {
    const isNew = values.get("to") === "";
    const taken = isNew && namesake(values.get("name"), old);
    if (taken) return Promise.reject(new Error(taken));
    return edit("Split", {
      character: old.id,
      name: isNew ? values.get("name") : values.get("to"),
      gender: values.get("gender") ?? "unknown",
      aliases: values.getAll("alias"),
      quotes: linesIn(values.getAll("spoken").map(Number)).map((quote) => quote.index),
      chapters: values.getAll("told").map(Number),
    });
  });
}

/** Say so if a new person's name is that of a third person in the cast. */
function namesake(name, old) {
  const isTyped = (other) => other.toLowerCase() === name.trim().toLowerCase();
  const owner = [...store.people.values()].find(
    (person) => person.id !== old.id && [person.name, ...person.aliases].some(isTyped),
  );
  return owner && `That is a name of ${owner.name}. Choose them in the menu, or another name.`;
}

function recipientFields(old) {
  const others = [...store.people.values()].filter(({ id }) => id !== old.id);
  const newcomer = html(
    "fieldset",
    { class: "pair" },
    nameField("The other person’s name", ""),
    genderField("unknown"),
  );
  const onchange = ({ target }) => (newcomer.hidden = newcomer.disabled = target.value !== "");
  const options = [["", "Someone new"], ...others.map(({ id, name }) => [id, name])];
  return [field("Give to", select({ name: "to", onchange }, options)), newcomer];
}

function group(legend, options) {
  const tickAll = () => {
    const boxes = options.map((label) => label.firstChild);
    const checked = boxes.some((box) => !box.checked);
    for (const box of boxes) box.checked = checked;
  };
  const all =
    options.length > 2 &&
    options[0].firstChild.type === "checkbox" &&
    button({ class: "link", "data-repeats": true, onclick: tickAll }, "All or none");
  return (
    options.length > 0 &&
    html("fieldset", null, html("legend", null, legend, all), html("div", null, options))
  );
}

const nameField = (label, value) =>
  field(label, html("input", { name: "name", value, required: true, autocomplete: "off" }));

const genderField = (gender) => field("Gender", select({ name: "gender" }, GENDERS, gender));

const personFields = ({ name, aliases, gender, age }) => [
  nameField("Name", name),
  field(
    "What the book calls them, one to a line",
    html("textarea", { name: "aliases", rows: 4 }, aliases.join("\n")),
  ),
  html(
    "div",
    { class: "pair" },
    genderField(gender),
    field("Age", select({ name: "age" }, AGES, age)),
  ),
];

const person = (values) => ({
  ...Object.fromEntries(values),
  aliases: values
    .get("aliases")
    .split("\n")
    .filter((alias) => alias.trim()),
});
