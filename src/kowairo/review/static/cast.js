// The table of the cast.

import { edit } from "./actions.js";
import { addForm, describeForm, GENDERS, mergeForm, splitForm } from "./cast-forms.js";
import { nameTag } from "./colours.js";
import { select } from "./dialog.js";
import { button, byId, fill, heading, html, plural } from "./dom.js";
import { inTurn } from "./server.js";
import { filterBy } from "./sidebar.js";
import { store, watch } from "./store.js";

export function startCast() {
  watch(["state", "view"], () => store.view === "cast" && draw());
}

const ticked = () => Array.from(byId("cast").querySelectorAll("input:checked"), (box) => box.value);

function draw() {
  const people = [...store.people.values()];
  const before = new Set(ticked());
  const merge = button({ onclick: () => mergeForm(ticked()) }, "Merge ticked");
  const allowMerge = () => (merge.disabled = ticked().length < 2);
  const speakers = plural(people.filter((person) => person.lines > 0).length, "speaker");
  fill(
    byId("cast"),
    html(
      "div",
      { class: "toolbar" },
      html(
        "h2",
        null,
        "Cast",
        html("small", null, `${speakers} among ${plural(people.length, "character")}`),
      ),
      !store.readOnly && [merge, button({ onclick: addForm }, "Add a character")],
    ),
    html(
      "table",
      { onchange: allowMerge },
      html(
        "thead",
        null,
        html(
          "tr",
          null,
          [heading("Name"), heading("Gender"), heading("Lines", "number")],
          [heading("Doubtful", "number roomy"), html("td")],
        ),
      ),
      html(
        "tbody",
        null,
        people.map((person) => row(person, before.has(person.id))),
      ),
    ),
  );
  allowMerge();
}

function row(person, checked) {
  const { id, name } = person;
  const aliases = person.aliases.filter((alias) => alias !== name).join(" · ");
  const tick = !store.readOnly && html("input", { type: "checkbox", value: id, checked });
  const onchange = ({ target }) =>
    inTurn(() => edit("Describe", { character: id, gender: target.value }));
  const gender = select({ "aria-label": `Gender of ${name}`, onchange }, GENDERS, person.gender);
  const action = (verb, label, onclick) =>
    button({ class: "quiet", "aria-label": `${label} ${name}`, onclick }, verb);
  return html(
    "tr",
    null,
    html(
      "th",
      { scope: "row" },
      html("label", null, tick, nameTag(id)),
      html("small", null, aliases),
    ),
    html("td", null, store.readOnly ? new Map(GENDERS).get(person.gender) : gender),
    html(
      "td",
      { class: "number" },
      action(person.lines, "Show the lines of", () => filterBy(id)),
    ),
    html("td", { class: "number roomy" }, person.doubtful || ""),
    html(
      "td",
      { class: "actions" },
      !store.readOnly && [
        action("Edit", "Edit", () => describeForm(person)),
        action("Split", "Split", () => splitForm(person)),
      ],
    ),
  );
}
