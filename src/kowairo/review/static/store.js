// Everything that the page shows, and who is told when part of it changes.

import { firstIndex, offsetsOf } from "./offsets.js";

export const store = {
  book: null,
  /** The analysis as the server last sent it. */
  state: null,
  /** Characters by id, with their counts of lines. */
  people: new Map(),
  readOnly: false,
  view: "book",
  /** The indexes of the chosen quotes; the last is the one in focus. */
  chosen: [],
  /** Whether the chosen line came from the queue, so that answering moves on to the next. */
  inQueue: false,
  /** The key of the question about the cast that the queue is asking. */
  asking: null,
  /** The revision whose merge question the user has put aside. */
  dismissed: null,
  /** The [start, end] of the text that is selected with the pointer. */
  selection: null,
  /** The id of the one character whose lines are shown. */
  filter: null,
  showEvidence: false,
  /** The id of the character whose voice sheet is shown. */
  voiceOf: null,
  /** The draft as the server last sent it. Its rows are in desk/draft.js. */
  desk: null,
  /** The { at, id } of the chosen paragraph of the draft, and of a suggestion in it. */
  line: null,
  /** Whether the desk's queue is in reading order, and the index of its one chapter. */
  inOrder: false,
  onlyChapter: null,
  onlyConcerned: false,
  hideDraft: false,
  /** The id of the character whose translated lines are shown, and of their one listener. */
  person: null,
  toward: null,
  /** The voice settings that are being tried on those lines, and are not saved. */
  trial: null,
};

const watchers = [];

export function watch(keys, redraw) {
  watchers.push({ keys, redraw });
  redraw();
}

export function update(patch) {
  Object.assign(store, patch);
  for (const { keys, redraw } of watchers) {
    if (keys.some((key) => key in patch)) redraw();
  }
}

export function setBook(book) {
  const offsets = offsetsOf(book.text);
  const [paragraphs, emphasis, hidden] = [book.paragraphs, book.emphasis, book.hidden].map(
    (spans) => spans.map(offsets.spanToUnits),
  );
  const chapters = book.chapters.map((chapter) => ({
    ...chapter,
    span: offsets.spanToUnits(chapter.span),
  }));
  store.book = { ...book, offsets, paragraphs, emphasis, hidden, chapters };
}

export function setState(state) {
  const people = new Map(state.characters.map((c) => [c.id, { ...c, lines: 0, doubtful: 0 }]));
  for (const [index, quote] of state.quotes.entries()) {
    quote.index = index;
    quote.said = state.said[index];
    quote.spans = quote.spans.map(store.book.offsets.spanToUnits);
    quote.start = quote.spans[0][0];
    quote.end = quote.spans.at(-1)[1];
    quote.doubtful = !quote.confirmed && quote.confidence < store.book.doubtfulBelow;
    const speaker = people.get(quote.speaker);
    if (speaker) speaker.lines += 1;
    if (speaker && quote.doubtful) speaker.doubtful += 1;
  }
  for (const question of (state.questions ??= [])) {
    const { kind, character, other, chapters } = question;
    question.key = JSON.stringify([kind, character, other, chapters[0]]);
  }
  // Marking speech renumbers the quotes, so the chosen ones are found again by position.
  const indexes = new Map(state.quotes.map((quote) => [quote.start, quote.index]));
  const chosen = store.chosen.flatMap((i) => indexes.get(store.state.quotes[i].start) ?? []);
  update({ state, people, chosen, filter: people.has(store.filter) ? store.filter : null });
}

export const isAtDesk = () => ["desk", "people"].includes(store.view);

export const focused = () => store.state.quotes[store.chosen.at(-1)];

/** Return the question about the cast that is being asked, until a line is chosen instead. */
export const asked = () =>
  store.chosen.length === 0 && store.state.questions.find(({ key }) => key === store.asking);

export const nameOf = (id) => store.people.get(id)?.name ?? "Unknown";

/** Return the indexes of all the unconfirmed paragraphs of a quote's speech, its own last. */
export function speechOf({ index }) {
  const speech = store.state.speeches?.find(([start, stop]) => start <= index && index < stop);
  const [start, stop] = speech ?? [index, index];
  const all = Array.from({ length: stop - start }, (_, count) => start + count);
  return [...all.filter((other) => other !== index), index];
}

export const passesFilter = (quote) => store.filter === null || quote.speaker === store.filter;

export const paragraphAt = (offset) => firstIndex(store.book.paragraphs, ([, end]) => end > offset);

export const chapterAt = (offset) => firstIndex(store.book.chapters, (c) => c.span[1] > offset);
