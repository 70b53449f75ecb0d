// Choosing lines: by pointer, in reading order, or from the queue.

import { byId } from "./dom.js";
import { firstIndex } from "./offsets.js";
import { isShown, offsetsIn, reveal } from "./reader.js";
import { filterBy } from "./sidebar.js";
import { asked, focused, paragraphAt, passesFilter, speechOf, store, update } from "./store.js";

/** The starts of the lines, and the keys of the questions, that were passed over. They return when the rest are done. */
export const skipped = new Set();

export function startMoves() {
  byId("book").addEventListener("click", onClick);
  byId("book").addEventListener("mousedown", (event) => {
    if (event.shiftKey && event.target.closest("[data-quote]")) event.preventDefault();
  });
  document.addEventListener("selectionchange", onSelection);
  byId("let-go").addEventListener("click", letGo);
}

/** Choose a line. The queue lists a speech once, so from there all its paragraphs are chosen. */
export function goTo(index, inQueue = false) {
  const quote = store.state.quotes[index];
  getSelection().removeAllRanges();
  const chosen = inQueue ? speechOf(quote) : [index];
  const filter = !passesFilter(quote) && { filter: null };
  update({ chosen, inQueue, asking: null, selection: null, view: "book", ...filter });
  reveal(quote.start);
}

/** Move to the next (1) or previous (-1) line that is shown, or add it to those chosen. */
export function step(direction, extend = false) {
  const { quotes } = store.state;
  let index = focused() ? focused().index + direction : firstInView();
  while (quotes[index] && !passesFilter(quotes[index])) index += direction;
  if (!quotes[index]) return;
  if (!extend || store.readOnly) return goTo(index);
  update({ chosen: [...store.chosen.filter((i) => i !== index), index], inQueue: false });
  reveal(quotes[index].start);
}

/** Return the queue's lines that are shown, those that were passed over last. */
export function queued() {
  const lines = store.state.queue.map((index) => store.state.quotes[index]).filter(passesFilter);
  const isSkipped = (quote) => skipped.has(quote.start);
  return [...lines.filter((quote) => !isSkipped(quote)), ...lines.filter(isSkipped)];
}

/** Whether a line is queued in case its speaker, as yet unchecked, is someone else. */
export const isProbe = (quote) =>
  !quote.doubtful &&
  !store.state.quotes.some(
    (q) => q.speaker === quote.speaker && (q.confirmed || q.confidence > quote.confidence),
  );

/** Return the questions about the cast that concern the lines shown. */
export const questions = () =>
  store.state.questions.filter((q) => [null, q.character, q.other].includes(store.filter));

/** Go to the next question about the cast, or else to the line most worth checking. */
export function nextInQueue() {
  if (asked()) skipped.add(asked().key);
  if (store.inQueue && focused() && !focused().confirmed) skipped.add(focused().start);
  const waiting = [...questions(), ...queued()];
  const isFresh = (item) => !skipped.has(item.key ?? item.start);
  if (!waiting.some(isFresh)) skipped.clear();
  const next = waiting.find(isFresh);
  if (!next) update({ chosen: [], asking: null, inQueue: false });
  else if (next.key) ask(next);
  else goTo(next.index, true);
}

/** Ask a question, beside the start of its chapters or a line of the one whom it is about. */
export function ask({ key, character, chapters }) {
  getSelection().removeAllRanges();
  update({ chosen: [], asking: key, inQueue: true, selection: null, view: "book" });
  const own = store.state.quotes.filter((quote) => quote.speaker === character);
  const [surest] = own.sort((a, b) => b.confidence - a.confidence);
  const opening = store.book.paragraphs[paragraphAt(store.book.chapters[chapters[0]]?.span[0])];
  const offset = opening?.[0] ?? surest?.start;
  if (offset !== undefined && isShown(offset)) reveal(offset, true);
}

export function chooseAllShown() {
  const chosen = store.state.quotes.filter(passesFilter).map((quote) => quote.index);
  update({ chosen, inQueue: false });
}

export const chooseSpeech = () => focused() && update({ chosen: speechOf(focused()) });

export function letGo() {
  if (store.selection) getSelection().removeAllRanges();
  else if (focused() || asked()) update({ chosen: [], asking: null, inQueue: false });
  else if (store.filter !== null) filterBy(null);
}

const indexOf = (element) =>
  firstIndex(store.state.quotes, (quote) => quote.start >= Number(element.dataset.quote));

function firstInView() {
  const { top } = byId("reader").getBoundingClientRect();
  const lines = [...byId("book").querySelectorAll(".row:not([hidden]) .speech")];
  const line = lines[firstIndex(lines, (element) => element.getBoundingClientRect().top >= top)];
  return line ? indexOf(line) : store.state.quotes.length - 1;
}

function onClick(event) {
  const target = event.target.closest("[data-quote]");
  if (!target || !getSelection().isCollapsed) return;
  const index = indexOf(target);
  let chosen = [index];
  const canExtend = !store.readOnly && focused();
  if (event.shiftKey && canExtend) {
    const [from, to] = [focused().index, index].sort((a, b) => a - b);
    const between = store.state.quotes.slice(from, to + 1).filter(passesFilter);
    chosen = [...new Set([...store.chosen, ...between.map((quote) => quote.index)])];
  } else if ((event.ctrlKey || event.metaKey) && canExtend) {
    const others = store.chosen.filter((other) => other !== index);
    chosen = others.length < store.chosen.length ? others : [...others, index];
  }
  update({ chosen, asking: null, inQueue: false });
}

function onSelection() {
  const selected = getSelection();
  const isInBook = !selected.isCollapsed && byId("book").contains(selected.anchorNode);
  const selection = isInBook && !store.readOnly ? offsetsIn(selected.getRangeAt(0)) : null;
  if (selection || store.selection) update({ selection });
}
