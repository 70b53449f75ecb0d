// The lists of chapters and speakers, and the filter by speaker.

import { nameTag } from "./colours.js";
import { button, byId, fill, html, plural } from "./dom.js";
import { chooseAllShown } from "./moves.js";
import { firstIndex } from "./offsets.js";
import { chapterElements, placeInView, reveal, showPlace } from "./reader.js";
import { chapterAt, focused, store, update, watch } from "./store.js";

export function startSidebar() {
  fill(byId("chapters"), store.book.chapters.map(chapterItem));
  if (!store.readOnly) watch(["state"], countDoubts);
  watch(["state", "filter"], drawSpeakers);
  watch(["state", "filter"], drawFilter);
  byId("reader").addEventListener("scroll", markChapter, { passive: true });
  byId("drawer").addEventListener("click", () => setDrawer(byId("drawer").ariaExpanded !== "true"));
  byId("reader").addEventListener("pointerdown", () => setDrawer(false));
  watch(["view"], () => store.view === "book" && markChapter());
}

/** Where the reader was before choosing a speaker. */
let unfiltered = null;

/** Show only one character's lines, or with null the whole book around the same place. */
export function filterBy(id) {
  setDrawer(false);
  if (id !== null) {
    if (store.filter === null) unfiltered = placeInView();
    update({ filter: id, chosen: [], inQueue: false, view: "book" });
    return byId("reader").scrollTo(0, 0);
  }
  const place = byId("reader").scrollTop > 0 ? placeInView() : unfiltered;
  update({ filter: null });
  if (focused() && (store.chosen.length === 1 || store.inQueue)) reveal(focused().start);
  else showPlace(place);
}

function setDrawer(isOpen) {
  byId("drawer").ariaExpanded = isOpen;
  byId("sidebar").classList.toggle("open", isOpen);
  if (isOpen) update({ view: "book" });
}

function chapterItem(chapter, index) {
  const onclick = () => {
    const section = chapterElements()[index];
    if (section.hidden) update({ filter: null });
    section.scrollIntoView();
    setDrawer(false);
  };
  const label = html("span", null, chapter.title);
  return html("li", null, button({ title: chapter.title, onclick }, label, html("small")));
}

function countDoubts() {
  const counts = store.book.chapters.map(() => 0);
  for (const quote of store.state.quotes) counts[chapterAt(quote.start)] += quote.doubtful;
  for (const [index, element] of byId("chapters").querySelectorAll("small").entries()) {
    element.textContent = counts[index] > 0 ? `${counts[index]}?` : "";
    element.title = plural(counts[index], "doubtful line");
  }
}

function markChapter() {
  const { top, height } = byId("reader").getBoundingClientRect();
  const shown = chapterElements().filter((section) => !section.hidden);
  const isBelow = (section) => section.getBoundingClientRect().bottom > top + height / 3;
  const item = byId("chapters").children[shown[firstIndex(shown, isBelow)]?.dataset.chapter];
  if (!item || item.firstChild.ariaCurrent) return;
  byId("chapters").querySelector("[aria-current]")?.removeAttribute("aria-current");
  item.firstChild.ariaCurrent = "true";
  item.scrollIntoView({ block: "nearest" });
}

function drawSpeakers() {
  const item = ({ id, lines }) =>
    button(
      {
        "aria-pressed": String(id === store.filter),
        onclick: () => filterBy(id === store.filter ? null : id),
      },
      nameTag(id),
      html("small", null, lines),
    );
  const speakers = [...store.people.values()].filter((person) => person.lines > 0);
  fill(
    byId("speakers"),
    speakers.map((person) => html("li", null, item(person))),
  );
}

function drawFilter() {
  const person = store.people.get(store.filter);
  byId("filter").hidden = !person;
  if (!person) return;
  fill(
    byId("filter"),
    html("span", null, nameTag(person.id), html("small", null, plural(person.lines, "line"))),
    button({ class: "editing", onclick: chooseAllShown }, "Choose all"),
    button({ onclick: () => filterBy(null) }, "Show everyone"),
  );
}
