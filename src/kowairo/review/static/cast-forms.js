// The forms that add, describe, merge and split characters.

import { save } from "./actions.js";
import { nameTag } from "./colours.js";
import { field, openForm, option, select } from "./dialog.js";
import { html, plural } from "./dom.js";
import { chapterAt, store } from "./store.js";

const titled = (values) => values.map((value) => [value, value[0].toUpperCase() + value.slice(1)]);
export const GENDERS = titled(["female", "male", "unknown"]);
const AGES = titled(["child", "adult", "old", "unknown"]);
const NOBODY = { name: "", aliases: [], gender: "unknown", age: "unknown" };

export const addForm = () =>
  openForm("Add a character", "Add", personFields(NOBODY), (values) => save("Add", person(values)));

export const describeForm = (old) =>
  openForm(`Edit ${old.name}`, "Save", personFields(old), (values) =>
    save("Describe", { character: old.id, ...person(values) }),
  );

export function mergeForm(ids) {
  const options = ids.map((id, index) =>
    option(
      { type: "radio", name: "into", value: id, checked: index === 0 },
      nameTag(id),
      html("small", null, plural(store.people.get(id).lines, "line")),
    ),
  );
  openForm("Merge into one person", "Merge", group("Keep the name", options), (values) =>
    save("Merge", { characters: ids, into: values.get("into") }),
  );
}

export function splitForm(old) {
  const lines = new Map();
  for (const quote of store.state.quotes.filter(({ speaker }) => speaker === old.id)) {
    const chapter = chapterAt(quote.start);
    if (!lines.has(chapter)) lines.set(chapter, []);
    lines.get(chapter).push(quote.index);
  }
  const aliases = old.aliases
    .filter((alias) => alias !== old.name)
    .map((alias) => option({ type: "checkbox", name: "alias", value: alias }, alias));
  const chapters = Array.from(lines, ([index, quotes]) =>
    option(
      { type: "checkbox", name: "chapter", value: index },
      store.book.chapters[index].title,
      html("small", null, plural(quotes.length, "line")),
    ),
  );
  const fields = [
    nameField("The other person’s name", ""),
    genderField("unknown"),
    group("Names that are theirs", aliases),
    group("Chapters in which the lines are theirs", chapters),
  ];
  openForm(`Split ${old.name}`, "Split", fields, (values) =>
    save("Split", {
      character: old.id,
      name: values.get("name"),
      gender: values.get("gender"),
      aliases: values.getAll("alias"),
      quotes: values.getAll("chapter").flatMap((chapter) => lines.get(Number(chapter))),
    }),
  );
}

const group = (legend, options) =>
  options.length > 0 &&
  html("fieldset", null, html("legend", null, legend), html("div", null, options));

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
