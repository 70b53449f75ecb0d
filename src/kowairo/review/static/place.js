// Remembering the reader's place and settings over a reload.

import { list } from "./desk/view.js";
import { byId } from "./dom.js";
import { skipped } from "./moves.js";
import { placeInView, showPlace } from "./reader.js";
import { store, update, watch } from "./store.js";

const KEPT = ["view", "filter", "inQueue", "asking", "showEvidence", "voiceOf"];
const KEPT_AT_DESK = ["inOrder", "onlyChapter", "onlyConcerned", "hideDraft", "person", "toward"];
const THEME = "kowairo-theme";
const PAUSE_MS = 150;

/** An exported book is opened again another day; a server's page lasts as long as its tab. */
const area = () => (store.readOnly ? "localStorage" : "sessionStorage");
const name = () => `kowairo-place ${location.pathname}`;

// Storage throws where the user has turned it off. The page then merely forgets.
function recall(area, name) {
  try {
    return JSON.parse(window[area].getItem(name));
  } catch {
    return null;
  }
}

function remember(area, name, value) {
  try {
    window[area].setItem(name, JSON.stringify(value));
  } catch {}
}

export function startPlace() {
  document.documentElement.style.colorScheme = recall("localStorage", THEME) ?? "";
  const kept = recall(area(), name());
  if (kept) restore(kept);
  let timer;
  const soon = () => {
    clearTimeout(timer);
    timer = setTimeout(keep, PAUSE_MS);
  };
  watch([...KEPT, ...KEPT_AT_DESK, "chosen", "line"], soon);
  list.element.addEventListener("scroll", soon, { passive: true });
  byId("reader").addEventListener("scroll", soon, { passive: true });
  addEventListener("pagehide", keep);
}

export function switchTheme() {
  const { style } = document.documentElement;
  const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || usual) === "dark" ? "light" : "dark";
  remember("localStorage", THEME, style.colorScheme);
}

function keep() {
  remember(area(), name(), {
    settings: Object.fromEntries([...KEPT, ...KEPT_AT_DESK].map((key) => [key, store[key]])),
    edition: store.state.edition,
    chosen: store.chosen.map((index) => store.state.quotes[index].start),
    skipped: [...skipped],
    place: placeInView(),
    desk: { edition: store.desk?.edition, line: store.line, place: list.place() },
  });
}

function restore({ settings, edition, place, desk, ...lines }) {
  const filter = store.people.has(settings.filter) ? settings.filter : null;
  // In a revised book the offsets are only roughly right: enough to scroll to, but not to choose.
  const isSame = edition === store.state.edition;
  const indexes = new Map(store.state.quotes.map((quote) => [quote.start, quote.index]));
  const chosen = isSame ? lines.chosen.flatMap((start) => indexes.get(start) ?? []) : [];
  if (isSame) lines.skipped.forEach((start) => skipped.add(start));
  update({ ...settings, filter, chosen, inQueue: settings.inQueue && isSame });
  showPlace(place);
  // The draft may be sent only later, when the desk is opened.
  watch(["desk"], () => {
    const kept = store.desk && desk;
    if (!kept) return;
    desk = null;
    if (kept.edition !== store.desk.edition) return;
    update({ line: kept.line });
    if (kept.place) list.scrollTo(kept.place.key, kept.place.top);
  });
}
