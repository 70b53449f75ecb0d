// English and Japanese side by side. The desk, a character's page and the read-only file share it.

import { nameTag } from "../colours.js";
import { fill, html } from "../dom.js";
import { rows } from "./draft.js";

// The browser lays out only the sheets near the screen.
const ROWS_PER_SHEET = 8;

/** Rows under headings, in an element that scrolls. Only those that have changed are redrawn. */
export class RowList {
  #entries = new Map();
  #sheets = [];
  #layout = "";

  /** `beside` returns what stands in a row's third column. */
  constructor(beside = () => null) {
    this.element = html("div", { class: "rows", tabindex: -1, "data-home": true });
    this.beside = beside;
  }

  /** Each section has a `heading` element or none, and the keys of its `rows`. */
  show(sections, { isShown = () => true, rowOf = (key) => rows.get(key) } = {}) {
    const layout = JSON.stringify(sections.map((each) => [each.heading?.textContent, each.rows]));
    const hidden = ([key, { element }]) =>
      element.hidden !== !(rows.has(key) && isShown(rowOf(key)));
    const isRelaid = layout !== this.#layout;
    const place = (isRelaid || [...this.#entries].some(hidden)) && this.place(isShown);
    if (isRelaid) this.#lay(sections);
    this.#layout = layout;
    for (const [key, entry] of this.#entries) {
      const row = rowOf(key);
      if (row !== entry.row) drawRow(entry.element, (entry.row = row), this.beside(row));
      if (entry.element.hidden === isShown(row)) entry.element.hidden = !isShown(row);
    }
    if (place === false) return;
    for (const sheet of this.#sheets) {
      const count = [...sheet.children].filter((row) => !row.hidden).length;
      sheet.hidden = count === 0;
      sheet.style.setProperty("--rows", count);
    }
    if (place) this.scrollTo(place.key, place.top);
  }

  #lay(sections) {
    const old = this.#entries;
    [this.#entries, this.#sheets] = [new Map(), []];
    const elementOf = (key) => {
      this.#entries.set(key, old.get(key) ?? { element: html("div", { "data-row": key }) });
      return this.#entries.get(key).element;
    };
    const parts = sections.map(({ heading, rows: keys }) => {
      const sheets = Array.from({ length: Math.ceil(keys.length / ROWS_PER_SHEET) }, (_, n) => {
        const own = keys.slice(n * ROWS_PER_SHEET, (n + 1) * ROWS_PER_SHEET);
        return html("div", { class: "row-sheet" }, own.map(elementOf));
      });
      this.#sheets.push(...sheets);
      return html("section", null, heading, sheets);
    });
    fill(this.element, parts);
  }

  elementOf(key) {
    return this.#entries.get(key)?.element;
  }

  /** Return the rows on the screen, or within `margin` pixels of it. */
  onScreen(margin = 0) {
    const frame = this.element.getBoundingClientRect();
    const isOn = (element) => {
      const { top, bottom, height } = element.getBoundingClientRect();
      return height > 0 && bottom > frame.top - margin && top < frame.bottom + margin;
    };
    const elements = this.#sheets.filter(isOn).flatMap((sheet) => [...sheet.children]);
    return elements.filter(isOn).map((element) => this.#entries.get(element.dataset.row).row);
  }

  /** Return the row on the screen that will stay shown, or else the nearest, and how far down. */
  place(isShown = () => true) {
    const [seen, keys] = [this.onScreen(), [...this.#entries.keys()]];
    if (seen.length === 0) return null;
    const stays = (key) => rows.has(key) && isShown(rows.get(key));
    const key = seen.map((row) => row.key).find(stays);
    const top = (element) => element.getBoundingClientRect().top;
    if (key) return { key, top: top(this.elementOf(key)) - top(this.element) };
    const here = keys.indexOf(seen[0].key);
    const distance = (other) => Math.abs(keys.indexOf(other) - here);
    const near = [keys.slice(here).find(stays), keys.slice(0, here).findLast(stays)];
    return { key: near.filter(Boolean).sort((a, b) => distance(a) - distance(b))[0], top: 0 };
  }

  scrollTo(key, top = 0) {
    const element = this.elementOf(key);
    if (!element || element.hidden) return;
    const offset = () =>
      element.getBoundingClientRect().top - this.element.getBoundingClientRect().top;
    const align = () => this.target === element && this.element.scrollBy(0, offset() - top);
    this.target = element;
    align();
    align();
    // The sheets around it get their true heights only once they have been on the screen.
    requestAnimationFrame(() => requestAnimationFrame(align));
  }

  /** Scroll to a row unless it is comfortably in view; if it is too tall, to a `part` of it. */
  reveal(key, part) {
    const frame = this.element.getBoundingClientRect();
    const { top, bottom } = this.elementOf(key).getBoundingClientRect();
    const words = part && this.elementOf(key).querySelector(part);
    if (words && bottom - top > frame.height - 60)
      this.scrollTo(key, Math.min(40, frame.height / 2 - words.getBoundingClientRect().top + top));
    else if (top < frame.top + 38 || bottom > frame.bottom - 40)
      this.scrollTo(
        key,
        Math.max(40, Math.min(frame.height * 0.3, frame.height - bottom + top - 20)),
      );
  }
}

function drawRow(element, row, beside) {
  const tag = row.heading ? "h2" : "p";
  const english = row.english.map((runs) =>
    html(
      tag,
      null,
      runs.map(([text, isEmphasised]) => (isEmphasised ? html("em", null, text) : text)),
    ),
  );
  const isLacking = row.japanese.length === 0;
  const lack = (words) => !row.heading && html("small", null, words);
  element.className = `parallel${row.heading ? " heading" : ""}${isLacking ? " lacking" : ""}`;
  fill(
    element,
    html(
      "div",
      { class: "english" },
      row.cues.length > 0 && html("div", { class: "cues" }, row.cues.map(cue)),
      english.length > 0 ? english : lack("No English was matched to this"),
    ),
    html(
      "div",
      { class: "japanese" },
      isLacking ? lack("Not in the draft") : row.japanese.map((each) => paragraph(each, tag)),
    ),
    beside,
  );
}

export const cue = ({ speaker, listener, doubtful }) =>
  html(
    "span",
    { class: "cue" },
    nameTag(speaker),
    listener && [" to ", nameTag(listener)],
    doubtful && speaker && html("b", null, " (doubtful)"),
  );

/** Return some letters of a paragraph, from an offset on, with the ruby that lies among them. */
function withRuby(letters, offset, ruby) {
  const between = (start, end) => letters.slice(start - offset, end - offset).join("");
  const [parts, stop] = [[], offset + letters.length];
  let at = offset;
  for (const [start, end, reading] of ruby.filter(([a, b]) => a >= offset && b <= stop)) {
    const base = between(start, end);
    parts.push(between(at, start), html("ruby", null, base, html("rt", null, reading)));
    at = end;
  }
  return [...parts, between(at, stop)];
}

/** The same, with those that are emphasised in `em`. */
function withMarks(letters, offset, ruby, emphasis) {
  const within = (at) => Math.min(Math.max(at - offset, 0), letters.length);
  const edges = [0, ...emphasis.flat().map(within), letters.length];
  return edges.slice(1).flatMap((end, n) => {
    if (end === edges[n]) return [];
    const parts = withRuby(letters.slice(edges[n], end), offset + edges[n], ruby);
    return n % 2 ? html("em", null, parts) : parts;
  });
}

function paragraph({ at, pieces, items, fixed, ruby = [], emphasis = [] }, tag) {
  let offset = 0;
  const drawn = pieces.map(([words, text, index]) => {
    const letters = Array.from(words);
    const old = words && withMarks(letters, offset, ruby, emphasis);
    offset += letters.length;
    const item = items[index];
    const facts = item && { "data-item": item.id, class: item.state, title: item.reason };
    if (text !== null) return [old && html("del", facts, old), text && html("ins", facts, text)];
    return item ? html("mark", { ...facts, class: `${item.state} ${item.kind}` }, old) : old;
  });
  return html(tag, { lang: "ja", "data-at": at, "data-fixed": fixed }, drawn);
}
