// The table of the cast.

import { addForm, describeForm, mergeForm, removeForm, splitForm } from "./cast-forms.js";
import { nameTag } from "./colours.js";
import { button, fill, heading, html, plural } from "./dom.js";
import { filterBy } from "./sidebar.js";
import { store } from "./store.js";

export function drawCast(page) {
  const boxes = () => [...page.querySelectorAll("input:checked")];
  const ticked = () => boxes().map((box) => box.value);
  const people = [...store.people.values()];
  const before = new Set(ticked());
  const untick = () => {
    for (const box of boxes()) box.checked = false;
    drawCast(page);
  };
  const merge = button({ onclick: () => mergeForm(ticked(), untick) }, "Merge ticked");
  const allowMerge = () => (merge.disabled = ticked().length < 2);
  const speakers = plural(people.filter((person) => person.lines > 0).length, "speaker");
  const size = html("small", null, `${speakers} among ${plural(people.length, "character")}`);
  const headings = [
    [heading("Name"), heading("Gender and age", "roomy"), heading("Lines", "number")],
    !store.readOnly && [heading("Doubtful", "number roomy"), html("td")],
  ];
  const rows = people.map((person) => row(person, before.has(person.id)));
  fill(
    page,
    html(
      "div",
      { class: "toolbar" },
      html("h2", null, "Cast", size),
      !store.readOnly && [merge, button({ onclick: addForm }, "Add a character")],
    ),
    html(
      "table",
      { onchange: allowMerge },
      html("thead", null, html("tr", null, headings)),
      html("tbody", null, rows),
    ),
  );
  allowMerge();
}

function row(person, checked) {
  const { id, name } = person;
  const told = store.state.narrators.filter((narrator) => narrator === id).length;
  const notes = [
    ...(told > 0 ? [`Narrates ${plural(told, "chapter")}`] : []),
    ...person.aliases.filter((alias) => alias !== name),
  ];
  const box = { type: "checkbox", value: id, checked, "data-focus": `Tick ${id}` };
  const traits = [person.gender, person.age].filter((trait) => trait !== "unknown").join(", ");
  const action = (label, onclick, text = label) =>
    button(
      { class: "quiet", "aria-label": `${label} ${name}`, "data-focus": `${label} ${id}`, onclick },
      text,
    );
  const lines = person.lines > 0 && action("Show the lines of", () => filterBy(id), person.lines);
  return html(
    "tr",
    null,
    html(
      "th",
      { scope: "row" },
      html("label", null, !store.readOnly && html("input", box), nameTag(id)),
      html("small", null, notes.join(" · ")),
    ),
    html("td", { class: "traits roomy" }, traits),
    html("td", { class: "number" }, lines),
    !store.readOnly && [
      html("td", { class: "number roomy" }, person.doubtful || ""),
      html(
        "td",
        { class: "actions" },
        action("Edit", () => describeForm(person)),
        action("Split", () => splitForm(person)),
        action("Remove", () => removeForm(person)),
      ),
    ],
  );
}
