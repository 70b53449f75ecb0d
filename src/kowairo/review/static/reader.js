// The book: one long page, of which an edit redraws only the paragraphs that it changes.

import { byId, html } from "./dom.js";
import { firstIndex } from "./offsets.js";
import { appearance, drawParagraph } from "./paragraph.js";
import { isAtDesk, nameOf, paragraphAt, passesFilter, store, watch } from "./store.js";

// The browser lays out only the sheets near the screen.
const PARAGRAPHS_PER_SHEET = 30;
const FLASH_MS = 2500;
const rows = [];
const sheets = [];
const chapters = [];
/** The place to show once the book is drawn. */
let awaited = null;

export function startReader() {
  const { book } = store;
  for (const [index, chapter] of book.chapters.entries()) {
    const heading = chapter.heading !== "" && html("h2", null, chapter.heading);
    const section = html("section", { "data-chapter": index }, heading);
    const stop = paragraphAt(chapter.span[1]);
    while (rows.length < stop) {
      section.append(
        sheet(book.paragraphs.slice(rows.length, stop).slice(0, PARAGRAPHS_PER_SHEET)),
      );
    }
    chapters.push(section);
    byId("book").append(section);
  }
  for (const index of book.verse) rows[index].element.classList.add("verse");
  byId("book").lang = book.language;
  // While the desk covers the book, drawing it can wait.
  let drawn = {};
  watch(["state", "filter", "view"], () => {
    const { state, filter } = store;
    if (isAtDesk() || (drawn.state === state && drawn.filter === filter)) return;
    drawn = { state, filter };
    redraw();
    markChosen();
    if (awaited) showPlace(awaited);
  });
  watch(["chosen", "filter"], markChosen);
}

export const chapterElements = () => chapters;

const isDrawn = () => rows[0]?.drawn !== null;

export const isShown = (offset) => rows[paragraphAt(offset)]?.element.hidden === false;

/** Return the first paragraph on the screen, as its offset and its distance from the top. */
export function placeInView() {
  if (!isDrawn()) return awaited;
  const { top } = byId("reader").getBoundingClientRect();
  const firstBelow = (items) => {
    const shown = items.filter(({ element }) => !element.hidden);
    return shown[firstIndex(shown, ({ element }) => element.getBoundingClientRect().bottom > top)];
  };
  const row = firstBelow(firstBelow(sheets)?.rows ?? []);
  return row ? { offset: row.span[0], top: row.element.getBoundingClientRect().top - top } : null;
}

/** Scroll back to what `placeInView` returned. */
export function showPlace(place) {
  awaited = isDrawn() ? null : place;
  if (awaited) return;
  const element = place && rows[paragraphAt(place.offset)]?.element;
  if (!element || element.hidden) return;
  const align = () => {
    const { top } = byId("reader").getBoundingClientRect();
    byId("reader").scrollBy(0, element.getBoundingClientRect().top - top - place.top);
  };
  element.scrollIntoView();
  align();
  // The sheets around it get their true heights only once they have been on the screen.
  requestAnimationFrame(() => requestAnimationFrame(align));
}

/** Bring an offset to the middle of the screen, unless it is comfortably in view. */
export function reveal(offset, flash = false) {
  const { element } = rows[paragraphAt(offset)];
  if (flash) element.animate({ background: ["var(--rule)", "transparent"] }, FLASH_MS);
  const frame = byId("reader").getBoundingClientRect();
  const top = () => rangeOf(offset, offset + 1).getBoundingClientRect().top - frame.top;
  const isLaidOut = element.checkVisibility?.({ contentVisibilityAuto: true });
  if (isLaidOut && top() > frame.height * 0.15 && top() < frame.height * 0.7) return;
  element.scrollIntoView({ block: "center" });
  byId("reader").scrollBy(0, top() - frame.height * 0.42);
}

/** Return the DOM range of some offsets within one paragraph. */
export function rangeOf(start, end) {
  const pieces = [...rows[paragraphAt(start)].element.querySelectorAll("[data-at]")];
  const first = pieces.findLast((piece) => piece.dataset.at <= start);
  const last = pieces.findLast((piece) => piece.dataset.at < end);
  const range = new Range();
  range.setStart(first.firstChild, start - first.dataset.at);
  range.setEnd(last.firstChild, end - last.dataset.at);
  return range;
}

/** Return the [start, end] of the book's text within a DOM range, or null if it has none. */
export function offsetsIn(range) {
  const ancestor = range.commonAncestorContainer;
  const parent = ancestor instanceof Element ? ancestor : ancestor.parentElement;
  const scope = parent.closest("p") ?? parent;
  const pieces = [...scope.querySelectorAll("[data-at]")].filter((p) => range.intersectsNode(p));
  if (pieces.length === 0) return null;
  const [first, last] = [pieces[0], pieces.at(-1)];
  const from = range.startContainer === first.firstChild ? range.startOffset : 0;
  const to = range.endContainer === last.firstChild ? range.endOffset : last.textContent.length;
  return [Number(first.dataset.at) + from, Number(last.dataset.at) + to];
}

function sheet(spans) {
  const own = spans.map((span) => ({ span, element: html("div", { class: "row" }), drawn: null }));
  const element = html(
    "div",
    { class: "sheet" },
    own.map((row) => row.element),
  );
  rows.push(...own);
  sheets.push({ element, rows: own });
  return element;
}

function redraw() {
  const { quotes, reports = [] } = store.state;
  const changes = reports.flatMap((report) => report.changes);
  const former = new Map(changes.map(([index, before]) => [index, nameOf(before)]));
  const held = rows.map(() => []);
  for (const quote of quotes) {
    const last = paragraphAt(quote.end - 1);
    for (let index = paragraphAt(quote.start); index <= last; index++) held[index]?.push(quote);
  }
  for (const [index, row] of rows.entries()) {
    const look = appearance(held[index], former);
    if (look !== row.drawn) drawParagraph(row.element, row.span, held[index], former);
    row.drawn = look;
    row.element.toggleAttribute("hidden", store.filter !== null && !held[index].some(passesFilter));
  }
  sheets.forEach(estimateHeight);
  for (const section of chapters) {
    section.toggleAttribute("hidden", !section.querySelector(".sheet:not([hidden])"));
  }
}

/** Tell the browser about how tall a sheet is, so that the scroll bar is true before layout. */
function estimateHeight({ element, rows: own }) {
  const shown = own.filter((row) => !row.element.hidden);
  const lines = shown.reduce((sum, { span }) => sum + 0.5 + Math.ceil((span[1] - span[0]) / 70), 0);
  element.toggleAttribute("hidden", shown.length === 0);
  element.style.setProperty("--lines", lines);
}

function markChosen() {
  for (const element of byId("book").querySelectorAll(".chosen"))
    element.classList.remove("chosen");
  for (const { start } of store.chosen.map((index) => store.state.quotes[index])) {
    const row = rows[paragraphAt(start)].element;
    row.classList.add("chosen");
    for (const part of row.querySelectorAll(`[data-quote="${start}"]`))
      part.classList.add("chosen");
  }
}
