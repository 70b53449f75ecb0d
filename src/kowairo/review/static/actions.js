// Correcting lines. An answer applies to what the page showed when it was given, and no more.

import { goTo, letGo, nextInQueue, step } from "./moves.js";
import { firstIndex } from "./offsets.js";
import { pickCharacter } from "./picker.js";
import { question } from "./questions.js";
import { inTurn, send } from "./server.js";
import { focused, store, update } from "./store.js";
import { toast } from "./toast.js";

const MOST_CHOICES = 5;
const NEARBY_LINES = 12;
let isAnswering = false;

export const edit = (name, fields) => send("edit", { edit: { edit: name, ...fields } });

/** Return what the panel is asking about. Each key acts only where its button is showing. */
export function subject() {
  if (store.selection) return "selection";
  if (question()) return "question";
  return focused() ? "lines" : null;
}

/** Return the speakers that the digits offer: the model's alternatives, then whoever is near. */
export function choices() {
  const { quotes } = store.state;
  const quote = focused();
  const nearby = quotes
    .slice(Math.max(0, quote.index - NEARBY_LINES), quote.index + NEARBY_LINES)
    .sort((a, b) => Math.abs(a.index - quote.index) - Math.abs(b.index - quote.index));
  const odds = new Map(store.chosen.length === 1 || store.inQueue ? quote.alternatives : []);
  const ids = new Set([...odds.keys(), ...nearby.map((q) => q.speaker), ...store.people.keys()]);
  if (sharedSpeaker() !== undefined) ids.delete(sharedSpeaker());
  const known = [...ids].filter((id) => store.people.has(id));
  return known.slice(0, MOST_CHOICES).map((id) => ({ id, probability: odds.get(id) }));
}

/** Return the speaker of every chosen line, or undefined if they differ. */
export function sharedSpeaker() {
  const { speaker } = focused();
  return store.chosen.every((i) => store.state.quotes[i].speaker === speaker) ? speaker : undefined;
}

/** Move at once, or after the answer that is being saved, since that may move too. */
export const move = (task) => (isAnswering ? inTurn(task) : task());

export function confirm() {
  if (subject() === null) return move(nextInQueue);
  if (subject() !== "lines") return;
  if (sharedSpeaker() === undefined) return toast("These lines have different speakers.");
  const isReading = !store.inQueue && store.chosen.length === 1;
  assign(sharedSpeaker(), isReading ? () => step(1) : moveOn);
}

export function assign(speaker, then = moveOn) {
  if (subject() !== "lines") return;
  answer("Assign", { quotes: store.chosen, speaker, whole: false }, then);
}

export function assignByDigit(digit) {
  const choice = subject() === "lines" && choices()[digit - 1];
  if (choice) assign(choice.id);
}

/** Give the chosen lines, or the selected words, to someone whom the user picks. */
export function assignByName() {
  const { selection, chosen: quotes } = store;
  if (!["lines", "selection"].includes(subject()) || isTooSoon()) return;
  const { revision } = store.state;
  pickCharacter({ title: "Who speaks?", canAdd: !selection }, ({ id: speaker, name }) => {
    if (selection) markSpeech(selection, speaker);
    else if (speaker) answer("Assign", { quotes, speaker, whole: false }, moveOn, revision);
    else answer("Add", { name, quotes, whole: false }, moveOn, revision);
  });
}

/** Give the answer that has this key, or with Enter the one that the analysis has now. */
export function answerQuestion(key) {
  const { answers, editFor } = question();
  const given = answers.find((each) => (key === "Enter" ? each.isPresent : each.key === key));
  const { revision } = store.state;
  if (given) answer(...given.edit, moveOn);
  else if (key === "S" && editFor && !isTooSoon())
    pickCharacter({ title: "Who narrates?" }, ({ id }) => answer(...editFor(id), moveOn, revision));
}

/** Leave a question unanswered. The queue asks its own again once the rest is done. */
export function putAside(goesOn = store.inQueue) {
  if (focused()) update({ dismissed: store.state.revision });
  else if (!goesOn) letGo();
  if (goesOn) nextInQueue();
}

export function markSpeech(selection = store.selection, speaker = null) {
  if (!selection) return toast("Select the spoken words first.");
  const show = () => goTo(firstIndex(store.state.quotes, (quote) => quote.end > selection[0]));
  answer("MarkSpeech", { ...points(selection), speaker }, show);
}

export function markNarration() {
  if (store.selection) {
    answer("MarkNarration", points(store.selection), () => getSelection().removeAllRanges());
  } else if (subject() === "lines" && store.chosen.length === 1) {
    answer("MarkNarration", points([focused().start, focused().end]), moveOn);
  }
}

export const undo = () => travel("undo", "undoable", "Undone");

export const redo = () => travel("redo", "redoable", "Redone");

/** Save an answer, unless the last is still being saved or the book has changed since it showed. */
export function answer(name, fields, then = () => {}, revision = store.state.revision) {
  saving(() => send("edit", { edit: { edit: name, ...fields }, revision }).then(then));
}

export function saving(task) {
  if (isTooSoon()) return;
  isAnswering = true;
  inTurn(async () => {
    try {
      await task();
    } finally {
      isAnswering = false;
    }
  });
}

function isTooSoon() {
  if (isAnswering) toast("That was ignored, since the answer before it was still being saved.");
  return isAnswering;
}

function moveOn() {
  if (store.inQueue && !question()) nextInQueue();
}

function points(span) {
  const [start, end] = span.map(store.book.offsets.toPoints);
  return { start, end };
}

/** Undo or redo, and go back to the line that the edit was about. */
const travel = (call, field, verb) =>
  inTurn(async () => {
    const { [field]: summary, quotes } = store.state;
    if (!summary) return;
    await send(call);
    toast(`${verb}: ${summary}.`);
    update({ travelled: true });
    const before = new Map(quotes.map((quote) => [quote.start, quote.confirmed]));
    const line = store.state.quotes.find((quote) => before.get(quote.start) !== quote.confirmed);
    if (line && store.view === "book") goTo(line.index, store.inQueue);
  });
