// The views, each with a tab. All but the book are pages that cover it.

import { drawCast } from "./cast.js";
import { button, byId, fill, html } from "./dom.js";
import { drawPictures } from "./pictures.js";
import { store, update, watch } from "./store.js";
import { drawVoices } from "./voices.js";

/** `draw` fills a view's page while it is showing, whenever the state or one of `keys` changes. */
const VIEWS = [
  { id: "book", title: "Book" },
  { id: "cast", title: "Cast", draw: drawCast },
  { id: "voices", title: "Voices", draw: drawVoices, keys: ["voiceOf"] },
  { id: "pictures", title: "Pictures", draw: drawPictures },
];

export function startViews() {
  fill(byId("views"), VIEWS.map(startView));
  watch(["view"], () => (document.body.dataset.view = store.view));
}

function startView({ id, title, draw, keys = [] }) {
  const tab = button({ onclick: () => update({ view: id }) }, title);
  watch(["view"], () => (tab.ariaCurrent = store.view === id ? "page" : null));
  if (draw) {
    const page = html("section", { id, class: "page", "aria-label": title });
    byId("outcome").before(page);
    watch(["state", "view", ...keys], () => {
      page.hidden = store.view !== id;
      if (!page.hidden) keepingFocus(page, () => draw(page));
    });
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
