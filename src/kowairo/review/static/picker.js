// Choosing any character by typing part of a name.

import { nameTag } from "./colours.js";
import { openDialog } from "./dialog.js";
import { button, fill, html, isComposing, plural } from "./dom.js";
import { store } from "./store.js";

/**
 * Call `then` with a character, or with { name } for someone new, unless the user backs out.
 * The ids in `likely` are listed first, and the id `without` not at all.
 */
export function pickCharacter({ title, canAdd, likely = [], without }, then) {
  const list = html("div", { class: "choices everyone" });
  const input = html("input", {
    "aria-label": "Name",
    placeholder: "Type a name",
    autocomplete: "off",
  });
  const dialog = openDialog(title, input, list);
  let [entries, active] = [[], 0];
  const pick = (entry) => {
    dialog.close();
    then(entry);
  };
  const draw = () => {
    fill(
      list,
      entries.map((entry, index) => row(entry, index === active, () => pick(entry))),
    );
    list.children[active]?.scrollIntoView({ block: "nearest" });
  };
  const search = () => {
    const found = matches(input.value.trim(), canAdd, likely);
    [entries, active] = [found.filter(({ id }) => !id || id !== without), 0];
    draw();
  };
  input.addEventListener("input", search);
  input.addEventListener("keydown", (event) => {
    const move = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (move === undefined || isComposing(event) || entries.length === 0) return;
    event.preventDefault();
    active = (active + move + entries.length) % entries.length;
    if (move === 0) pick(entries[active]);
    else draw();
  });
  search();
}

function matches(typed, canAdd, likely) {
  const wanted = typed.toLowerCase();
  const isExact = (person) => person.name.toLowerCase() === wanted;
  const found = [...new Set([...likely, ...store.people.keys()])]
    .flatMap((id) => store.people.get(id) ?? [])
    .filter((person) =>
      [person.name, ...person.aliases].some((n) => n.toLowerCase().includes(wanted)),
    )
    .sort((a, b) => isExact(b) - isExact(a));
  if (!canAdd || typed === "" || found.some(isExact)) return found;
  const owner = found.find(({ aliases }) => aliases.some((name) => name.toLowerCase() === wanted));
  return [...found, { name: typed, owner }];
}

const row = (entry, isActive, onclick) =>
  button(
    { class: "choice", "aria-current": isActive && "true", onclick },
    entry.id
      ? [nameTag(entry.id), html("small", null, plural(entry.lines, "line"))]
      : `Add “${entry.name}”` +
          (entry.owner ? `, taking that name from ${entry.owner.name}` : " to the cast"),
  );
