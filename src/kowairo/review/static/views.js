// The views, each with a tab. All but the book are pages that cover it.

import { drawCast } from "./cast.js";
import { lines, startPeople } from "./desk/people.js";
import { list, startDesk } from "./desk/view.js";
import { button, byId, fill, html } from "./dom.js";
import { drawPictures } from "./pictures.js";
import { store, update, watch } from "./store.js";
import { drawVoices } from "./voices.js";

/**
 * `draw` fills a view's page while it is showing, whenever the state or one of `keys` changes.
 * A view of the draft keeps its own page up to date once it is `start`ed.
 */
const VIEWS = [
  { id: "book", title: "Book" },
  { id: "cast", title: "Cast", draw: drawCast },
  { id: "voices", title: "Voices", draw: drawVoices, keys: ["voiceOf"] },
  { id: "pictures", title: "Pictures", draw: drawPictures },
  { id: "desk", title: "Translation", start: startDesk },
  { id: "people", title: "By character", start: startPeople },
];

const NEAR_PIXELS = 300;

export function startViews() {
  const hasDesk = !store.readOnly && store.book.language === "en";
  watch(["view"], () => (document.body.dataset.view = store.view));
  fill(byId("views"), VIEWS.filter(({ start }) => hasDesk || !start).map(startView));
}

/** Go to the next (1) or previous (-1) tab. */
export function switchView(direction) {
  const tabs = [...byId("views").children];
  tabs.at((tabs.findIndex((tab) => tab.ariaCurrent) + direction) % tabs.length).click();
}

/** Give the keyboard to the text of the view that is showing. */
export function focusText() {
  const page = store.view === "book" ? document : byId(store.view);
  page.querySelector("[data-home]")?.focus({ preventScroll: true });
}

/** Return the offsets of the draft's paragraphs that are chosen, on the screen or near it. */
export function paragraphsInView() {
  const rows = (store.view === "people" ? lines : list).onScreen(NEAR_PIXELS);
  return [...rows.flatMap((row) => row.japanese), store.line ?? []].flat().map(({ at }) => at);
}

function startView({ id, title, draw, start, keys = [] }) {
  const tab = button({ onclick: () => (update({ view: id }), focusText()) }, title);
  watch(["view"], () => (tab.ariaCurrent = store.view === id ? "page" : null));
  if (draw || start) {
    const page = html("section", { id, class: "page", "aria-label": title });
    byId("outcome").before(page);
    watch(["view"], () => (page.hidden = store.view !== id));
    if (start) start(page);
    else
      watch(["state", "view", ...keys], () => page.hidden || keepingFocus(page, () => draw(page)));
  }
  return tab;
}

/** Redraw, and give the focus back to the control with the same `data-focus`. */
function keepingFocus(page, draw) {
  const { focus } = document.activeElement.dataset;
  draw();
  const control = focus && page.querySelector(`[data-focus="${CSS.escape(focus)}"]`);
  if (control) control.focus({ preventScroll: true });
}
