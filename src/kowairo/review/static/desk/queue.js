// The order in which suggestions are offered, and moving among them.

import { store, update } from "../store.js";
import { chosen, isConcerned, isOpen, paragraphs } from "./draft.js";

let known = {};

/** Suggestions are of one kind when they have the same reason, and so the same speaker. */
const kindOf = (item) => `${item.kind}\n${item.speaker}\n${item.reason}`;

/**
 * Return the suggestions in the chosen chapters, as { at, item, like }, decided ones included so
 * that the order holds still. `like` lists all those of the same kind.
 */
export function queue() {
  const { desk, inOrder, onlyChapter } = store;
  if (known.desk === desk && known.inOrder === inOrder && known.onlyChapter === onlyChapter)
    return known.entries;
  const kinds = new Map();
  const entries = [];
  for (const { at, items, row, fixed } of paragraphs.values()) {
    if (fixed || (onlyChapter !== null && row.chapter !== onlyChapter)) continue;
    for (const item of items) {
      const kind = kindOf(item);
      const like = kinds.get(kind) ?? [];
      kinds.set(kind, like);
      like.push({ at, item, like });
      entries.push(like.at(-1));
    }
  }
  const surest = [...kinds.values()].map((like) => [weight(like), like]);
  const ordered = surest.sort(([a], [b]) => b - a).flatMap(([, like]) => like);
  known = { desk, inOrder, onlyChapter, entries: inOrder ? entries : ordered };
  return known.entries;
}

/** Confidence counts most, and then the number of lines. A flag has none, and so comes last. */
function weight(like) {
  const confidence = like.reduce((sum, { item }) => sum + item.confidence, 0) / like.length;
  return (confidence ** 2 + 1e-6) * (1 + Math.log10(like.length));
}

export const waiting = (entries) => entries.filter(({ item }) => isOpen(item));

function indexOfChosen() {
  const { item } = chosen();
  return queue().findIndex((entry) => entry.item === item);
}

/** Return the open suggestions of the chosen one's kind. */
export const alike = () => waiting(queue()[indexOfChosen()]?.like ?? []);

/** Return the open suggestions after (1) or before (-1) the chosen one, round to it again. */
export function upcoming(direction = 1) {
  const entries = queue();
  let index = indexOfChosen();
  if (index < 0 && store.inOrder && store.line)
    index = entries.findLastIndex(({ at }) => at < store.line.at);
  const rest = [...entries.slice(index + 1), ...entries.slice(0, index + 1)];
  const { item } = chosen();
  return waiting(direction > 0 ? rest : rest.reverse()).filter((entry) => entry.item !== item);
}

export function choose(at, id = null) {
  update({ line: { at, id }, view: "desk" });
}

/** Go to the first of some entries that is still open, and say whether there was one. */
export function goToFirst(entries) {
  const isStillOpen = ({ at, item }) =>
    paragraphs.get(at)?.items.some((now) => now.id === item.id && isOpen(now));
  const next = entries.find(isStillOpen) ?? waiting(queue())[0];
  if (next) choose(next.at, next.item.id);
  return Boolean(next);
}

/** Choose the next (1) or previous (-1) paragraph that is shown, or the first on the screen. */
export function step(direction, onScreen) {
  const shown = [...paragraphs.values()].filter((p) => !store.onlyConcerned || isConcerned(p.row));
  const { paragraph } = chosen();
  const next = !onScreen.includes(paragraph?.row)
    ? onScreen.flatMap((row) => row.japanese)[0]
    : direction > 0
      ? shown.find(({ at }) => at > paragraph.at)
      : shown.findLast(({ at }) => at < paragraph.at);
  if (next) choose(next.at);
}
