// Searching the story or the draft, across line breaks and whatever the quotation marks look like.

import { list } from "./desk/view.js";
import { byId, isComposing } from "./dom.js";
import { firstIndex } from "./offsets.js";
import { isShown, placeInView, rangeOf, reveal } from "./reader.js";
import { isAtDesk, paragraphAt, store, update, watch } from "./store.js";
import { focusText } from "./views.js";

const LIT_ON_EACH_SIDE = 100;
let matches = [];
let position = 0;

const BOOK = {
  find: (pattern) =>
    Array.from(store.book.text.matchAll(pattern), (m) => [m.index, m.index + m[0].length]).filter(
      ([start, end]) => {
        const [from, to] = store.book.paragraphs[paragraphAt(start)] ?? [];
        return from <= start && end <= to && isShown(start);
      },
    ),
  first() {
    const here = placeInView()?.offset ?? 0;
    return firstIndex(matches, ([start]) => start >= here);
  },
  show([start]) {
    // The keys must not go on answering a line that the search has left behind.
    update({ view: "book", chosen: [], asking: null, inQueue: false });
    reveal(start);
  },
  range: (span) => rangeOf(...span),
};

/** Both languages are searched as they now read, without the words that a change replaces. */
const DRAFT = {
  find: (pattern) =>
    [...list.element.querySelectorAll(".parallel:not([hidden]) :is(p, h2)")].flatMap((element) => {
      const nodes = [...element.childNodes].filter((node) => node.nodeName !== "DEL");
      const text = nodes.map((node) => node.textContent).join("");
      return Array.from(text.matchAll(pattern), (match) => ({ element, nodes, match }));
    }),
  first() {
    const here = list.elementOf(list.onScreen()[0]?.key) ?? list.element;
    const isAfter = ({ element }) =>
      here.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING;
    return firstIndex(matches, isAfter);
  },
  show({ element }) {
    update({ view: "desk", line: null });
    list.reveal(element.closest("[data-row]").dataset.row);
  },
  range({ nodes, match }) {
    const point = (offset) => {
      for (const node of nodes) {
        if (offset <= node.textContent.length) return [node.firstChild ?? node, offset];
        offset -= node.textContent.length;
      }
    };
    const range = new Range();
    range.setStart(...point(match.index));
    range.setEnd(...point(match.index + match[0].length));
    return range;
  },
};

const searched = () => (isAtDesk() ? DRAFT : BOOK);

export function startSearch() {
  const input = byId("search");
  input.addEventListener("input", () => {
    find();
    position = searched().first();
    move(0);
  });
  input.addEventListener("keydown", (event) => {
    if (isComposing(event)) return;
    if (event.key === "Enter") move(event.shiftKey ? -1 : 1);
    if (event.key === "Escape") {
      input.value = "";
      find();
      focusText();
    }
  });
  byId("previous").addEventListener("click", () => move(-1));
  byId("next").addEventListener("click", () => move(1));
  watch(["state", "filter", "view", "desk", "onlyConcerned"], find);
}

function pattern(query) {
  const literal = query.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  const loose = literal.replace(/['‘’]/g, "['‘’]").replace(/["“”]/g, '["“”]');
  return new RegExp(loose.replace(/\s+/g, "[_*]*\\s+[_*]*"), "giu");
}

function find() {
  const query = byId("search").value.trim();
  matches = query ? searched().find(pattern(query)) : [];
  position = Math.min(position, Math.max(0, matches.length - 1));
  light();
}

function move(by) {
  if (matches.length === 0) return;
  position = (position + by + matches.length) % matches.length;
  searched().show(matches[position]);
  light();
}

function light() {
  const count = matches.length > 0 ? `${position + 1} of ${matches.length}` : "None";
  byId("found").value = count;
  byId("matches").hidden = byId("search").value.trim() === "";
  const show = (name, from, to) => {
    const ranges = matches.slice(Math.max(0, from), to).map(searched().range);
    CSS.highlights?.set(name, new Highlight(...ranges));
  };
  show("match", position - LIT_ON_EACH_SIDE, position + LIT_ON_EACH_SIDE);
  show("present-match", position, position + 1);
}
