// The draft as the server last sent it: its rows, their paragraphs and the suggestions in those.

import { store, update } from "../store.js";

export const rows = new Map();
/** By the offset at which each starts. Each also knows its `row`. */
export const paragraphs = new Map();

/** Take in what has changed. What `news` leaves out stays as it was. */
export function setDesk({ rows: changed = [], ...news }) {
  const isRevised = store.desk?.edition !== news.edition;
  const chapters = news.chapters ?? (isRevised ? [] : store.desk?.chapters) ?? [];
  if (isRevised) rows.clear();
  for (const row of changed) rows.set(row.key, row);
  const before = new Map(isRevised ? [] : paragraphs);
  paragraphs.clear();
  for (const [index, chapter] of chapters.entries()) {
    for (const row of chapter.rows.map((key) => rows.get(key))) {
      row.chapter = index;
      for (const each of row.japanese) paragraphs.set(each.at, Object.assign(each, { row }));
    }
  }
  const lastChanged = changed
    .flatMap((row) => row.japanese)
    .flatMap((now) => redecided(before.get(now.at), now));
  const isStale = isRevised && store.desk?.draft;
  update({
    desk: { ...store.desk, ...news, chapters, lastChanged },
    ...(isStale && { line: null }),
  });
}

/** Return the { at, id } of a paragraph whose decisions have changed, and of the suggestion. */
function redecided(old, { at, items, fixed, paired }) {
  const item = items.find((now) =>
    old?.items.some((o) => o.id === now.id && o.state !== now.state),
  );
  return old && (item || old.fixed !== fixed || old.paired !== paired)
    ? [{ at, id: item?.id }]
    : [];
}

export const hasDraft = () => Boolean(store.desk?.draft);

/** Whether a translator has anything to look at in a row. */
export const isConcerned = (row) =>
  row.failures.length > 0 || row.japanese.some((p) => p.items.length > 0 || p.fixed || p.paired);

export const isOpen = (item) => item.state === "open";

/** Return a paragraph as it now reads. */
export const wording = ({ pieces }) => pieces.map(([old, text]) => text ?? old).join("");

/** Return the chosen paragraph, and the suggestion that is chosen in it. */
export function chosen() {
  const paragraph = paragraphs.get(store.line?.at);
  const { items = [] } = paragraph ?? {};
  const item = items.find(({ id }) => id === store.line.id) ?? items.find(isOpen) ?? items[0];
  return { paragraph, item };
}
