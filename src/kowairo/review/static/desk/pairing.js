// The form that says which English a paragraph of the draft translates.

import { field, openForm, option } from "../dialog.js";
import { fill, html, isComposing } from "../dom.js";
import { store } from "../store.js";
import { wording } from "./draft.js";

const NEARBY = 8;
const MOST_FOUND = 30;

export function pairForm(paragraph, submit) {
  const { book, desk } = store;
  const textOf = (index) =>
    book.text.slice(...book.offsets.spanToUnits(desk.english[index])).replace(/\s+/g, " ");
  const [first, count] = paragraph.row.paragraphs;
  const all = [...desk.english.keys()];
  const ticked = new Set(all.slice(first, first + count));
  let isAsAligned = true;
  const tick = ({ target }) => {
    // The first tick is most often meant instead of the present pairing, and not as well.
    if (isAsAligned && target.checked) ticked.clear();
    isAsAligned = false;
    ticked[target.checked ? "add" : "delete"](Number(target.value));
    for (const box of boxes()) box.checked = ticked.has(Number(box.value));
  };
  const onkeydown = (event) => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!move) return;
    event.preventDefault();
    boxes()[boxes().indexOf(event.target) + move]?.focus();
  };
  const list = html("div", { class: "sources", onchange: tick, onkeydown });
  const boxes = () => [...list.querySelectorAll("input")];
  const draw = () => {
    const wanted = search.value.trim().toLowerCase();
    const found = wanted
      ? all.filter((index) => textOf(index).toLowerCase().includes(wanted)).slice(0, MOST_FOUND)
      : all.slice(Math.max(0, first - NEARBY), first + count + NEARBY);
    const box = (value) => ({ type: "checkbox", value, checked: ticked.has(value) });
    fill(
      list,
      found.map((index) => option(box(index), textOf(index))),
    );
  };
  const search = html("input", { oninput: draw, autocomplete: "off" });
  search.addEventListener("keydown", (event) => {
    if (!["Enter", "ArrowDown"].includes(event.key) || isComposing(event)) return;
    event.preventDefault();
    boxes()[0]?.focus();
  });
  draw();
  const fields = [
    html("p", { class: "source", lang: "ja" }, wording(paragraph)),
    list,
    html("p", { class: "hint" }, "Tick its English (↑ ↓ and Space), or none if it has none."),
    field("Or find it elsewhere in the book", search),
  ];
  openForm("Which English does this translate?", "Pair", fields, () => submit([...ticked]));
  const present = boxes().find((box) => Number(box.value) >= first) ?? boxes().at(-1);
  present?.focus();
  present?.scrollIntoView({ block: "center" });
}
