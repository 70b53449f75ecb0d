// Searching the story, across line breaks and whatever its quotation marks look like.

import { byId, isComposing } from "./dom.js";
import { firstIndex } from "./offsets.js";
import { isShown, placeInView, rangeOf, reveal } from "./reader.js";
import { paragraphAt, store, update, watch } from "./store.js";

const LIT_ON_EACH_SIDE = 100;
let matches = [];
let position = 0;

export function startSearch() {
  const input = byId("search");
  input.addEventListener("input", () => {
    find();
    const here = placeInView()?.offset ?? 0;
    position = firstIndex(matches, ([start]) => start >= here);
    move(0);
  });
  input.addEventListener("keydown", (event) => {
    if (isComposing(event)) return;
    if (event.key === "Enter") move(event.shiftKey ? -1 : 1);
    if (event.key === "Escape") {
      input.value = "";
      find();
      byId("reader").focus({ preventScroll: true });
    }
  });
  byId("previous").addEventListener("click", () => move(-1));
  byId("next").addEventListener("click", () => move(1));
  watch(["state", "filter"], find);
}

function pattern(query) {
  const literal = query.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  const loose = literal.replace(/['‘’]/g, "['‘’]").replace(/["“”]/g, '["“”]');
  return new RegExp(loose.replace(/\s+/g, "[_*]*\\s+[_*]*"), "giu");
}

function find() {
  const query = byId("search").value.trim();
  const found = query ? store.book.text.matchAll(pattern(query)) : [];
  matches = Array.from(found, (match) => [match.index, match.index + match[0].length]).filter(
    ([start, end]) => {
      const [from, to] = store.book.paragraphs[paragraphAt(start)] ?? [];
      return from <= start && end <= to && isShown(start);
    },
  );
  position = Math.min(position, Math.max(0, matches.length - 1));
  light();
}

function move(by) {
  if (matches.length === 0) return;
  position = (position + by + matches.length) % matches.length;
  // The keys must not go on answering a line that the search has left behind.
  update({ view: "book", chosen: [], asking: null, inQueue: false });
  reveal(matches[position][0]);
  light();
}

function light() {
  const count = matches.length > 0 ? `${position + 1} of ${matches.length}` : "None";
  byId("found").value = count;
  byId("matches").hidden = byId("search").value.trim() === "";
  const show = (name, from, to) => {
    const ranges = matches.slice(Math.max(0, from), to).map((span) => rangeOf(...span));
    CSS.highlights?.set(name, new Highlight(...ranges));
  };
  show("match", position - LIT_ON_EACH_SIDE, position + LIT_ON_EACH_SIDE);
  show("present-match", position, position + 1);
}
