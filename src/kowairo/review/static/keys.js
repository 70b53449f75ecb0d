// The keyboard and the pointer, and the dialog that explains them.

import * as actions from "./actions.js";
import { hasDraft } from "./desk/draft.js";
import { PEOPLE_KEYS } from "./desk/people.js";
import { DESK_KEYS } from "./desk/view.js";
import { openDialog } from "./dialog.js";
import { byId, html, isComposing } from "./dom.js";
import { chooseSpeech, letGo, nextInQueue, step } from "./moves.js";
import { store, update } from "./store.js";
import { focusText, switchView } from "./views.js";

const DIGITS = [..."12345"];

const KEYS = [
  {
    keys: ["n"],
    does: "Go to the next line in the queue",
    edits: true,
    run: () => actions.move(nextInQueue),
  },
  { keys: ["Enter"], does: "Confirm the speaker and move on", edits: true, run: actions.confirm },
  {
    keys: DIGITS,
    shown: ["1–5"],
    does: "Pick another speaker",
    edits: true,
    run: (event) => actions.assignByDigit(Number(event.key)),
  },
  {
    keys: ["s"],
    does: "Pick anyone by name, or add someone",
    edits: true,
    run: actions.assignByName,
  },
  { keys: ["0"], does: "Say that nobody can tell", edits: true, run: () => actions.assign(null) },
  {
    keys: ["x"],
    does: "Mark the line or selection as narration",
    edits: true,
    run: actions.markNarration,
  },
  { keys: ["y", "d"], does: "Say that two people are the same, or different", edits: true },
  {
    keys: ["m"],
    does: "Mark the selection as speech",
    edits: true,
    run: () => actions.markSpeech(),
  },
  { keys: ["w"], does: "Choose the whole speech", edits: true, run: chooseSpeech },
  {
    keys: ["u"],
    does: "Undo; with Shift, redo",
    edits: true,
    anywhere: true,
    run: (event) => (event.shiftKey ? actions.redo() : actions.undo()),
  },
  {
    keys: ["j", "k"],
    does: "Next and previous line; with Shift, choose several",
    run: ({ key, shiftKey }) =>
      actions.move(() => step(key.toLowerCase() === "j" ? 1 : -1, shiftKey)),
  },
  {
    keys: ["e"],
    does: "Show the evidence",
    run: () => update({ showEvidence: !store.showEvidence }),
  },
  {
    keys: ["[", "]"],
    does: "Previous and next tab",
    anywhere: true,
    run: ({ key }) => switchView(key === "]" ? 1 : -1),
  },
  { keys: ["/"], does: "Search", anywhere: true, run: () => byId("search").select() },
  {
    keys: ["Escape"],
    does: "Let go of the question, the line, then the filter",
    run: () => (actions.subject() === "question" ? actions.putAside(false) : letGo()),
  },
  { keys: ["?"], does: "Show these keys", anywhere: true, run: showKeys },
];

function available() {
  const own = KEYS.filter(({ edits }) => !(edits && store.readOnly));
  if (store.view === "book") return own;
  const ofView = hasDraft() && { desk: DESK_KEYS, people: PEOPLE_KEYS }[store.view];
  return [...(ofView || []), ...own.filter(({ anywhere }) => anywhere)];
}

export function startKeys() {
  document.addEventListener("keydown", onKey);
  document.addEventListener("click", ignoreSecondClick, { capture: true });
  // After a click, Enter should confirm the line and not press that button again.
  document.addEventListener("click", ({ detail, target }) => {
    const isTyping = document.activeElement.closest("dialog, input");
    if (detail > 0 && !isTyping && target.closest("button, summary")) focusText();
  });
}

/** The second half of a double click would press whatever the first has put under the pointer. */
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("button:not([data-repeats])")) return;
  event.preventDefault();
  event.stopPropagation();
}

export function showKeys() {
  const rows = available().map(({ keys, shown = keys, does }) => [
    html(
      "dt",
      null,
      shown.map((name) => html("kbd", null, name[0].toUpperCase() + name.slice(1))),
    ),
    html("dd", null, does),
  ]);
  const pointer = "Shift-click or Ctrl-click to choose several lines.";
  const hint = !store.readOnly && store.view === "book" && html("p", { class: "hint" }, pointer);
  openDialog("Keys", html("dl", null, rows), hint);
}

function onKey(event) {
  const { target } = event;
  const pressesControl = event.key === "Enter" && target.closest("button, summary");
  const isTyping =
    isComposing(event) || target.closest("dialog, select, textarea, [type=search], [type=file]");
  // Holding Enter on a button would press it again and again.
  if (pressesControl && event.repeat) event.preventDefault();
  if (event.altKey || pressesControl || isTyping) return;
  let name = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.ctrlKey || event.metaKey) name = name === "z" ? "u" : null;
  const binding = available().find(({ keys }) => keys.includes(name));
  if (!binding) return;
  event.preventDefault();
  // A key that is held down must not confirm lines that nobody has read.
  if (event.repeat && binding.edits) return;
  const isAnswer =
    store.view === "book" && actions.subject() === "question" && binding.edits && !binding.anywhere;
  if (!isAnswer) binding.run?.(event);
  else if (name === "n") actions.move(() => actions.putAside());
  else actions.answerQuestion(name.length === 1 ? name.toUpperCase() : name);
}
