// Choosing any character by typing part of a name.

import { nameTag } from "./colours.js";
import { openDialog } from "./dialog.js";
import { button, fill, html, plural } from "./dom.js";
import { store } from "./store.js";

const MOST_SHOWN = 9;

/** Resolve to a character, to { name } for someone new, or to null if the user backs out. */
export function pickCharacter() {
  const list = html("div", { class: "choices" });
  const input = html("input", {
    "aria-label": "Name",
    placeholder: "Type a name",
    autocomplete: "off",
  });
  const dialog = openDialog("Who speaks?", input, list);
  let [entries, active, picked] = [[], 0, null];
  const pick = (entry) => {
    picked = entry;
    dialog.close();
  };
  const draw = () =>
    fill(
      list,
      entries.map((entry, index) => row(entry, index === active, () => pick(entry))),
    );
  const search = () => {
    [entries, active] = [matches(input.value.trim()), 0];
    draw();
  };
  input.addEventListener("input", search);
  input.addEventListener("keydown", (event) => {
    const move = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (move === undefined || event.isComposing || entries.length === 0) return;
    event.preventDefault();
    active = (active + move + entries.length) % entries.length;
    if (move === 0) pick(entries[active]);
    else draw();
  });
  search();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(picked)));
}

function matches(typed) {
  const wanted = typed.toLowerCase();
  const isExact = (person) => person.name.toLowerCase() === wanted;
  const found = [...store.people.values()]
    .filter((person) =>
      [person.name, ...person.aliases].some((n) => n.toLowerCase().includes(wanted)),
    )
    .sort((a, b) => isExact(b) - isExact(a))
    .slice(0, MOST_SHOWN);
  return typed === "" || found.some(isExact) ? found : [...found, { name: typed }];
}

const row = (entry, isActive, onclick) =>
  button(
    { class: "choice", "aria-current": isActive && "true", onclick },
    entry.id
      ? [nameTag(entry.id), html("small", null, plural(entry.lines, "line"))]
      : `Add “${entry.name}” to the cast`,
  );
