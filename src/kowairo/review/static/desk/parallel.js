// The whole draft in order, under a bar that chooses the chapter and what is shown.

import { fill, html } from "../dom.js";
import { store, update, watch } from "../store.js";
import { isConcerned, isOpen, rows } from "./draft.js";

/** Keep a list of rows showing the draft, and return the controls that go above it. */
export function startParallel(list, isActive = () => true) {
  const menu = html("select", { "aria-label": "Chapter" });
  menu.addEventListener("change", () => {
    showChapter(list, Number(menu.value));
    list.element.focus({ preventScroll: true });
  });
  const follow = () => {
    const seen = list.onScreen();
    const row = seen[Math.min(1, seen.length - 1)];
    if (row && document.activeElement !== menu) menu.value = row.chapter;
  };
  list.element.addEventListener("scroll", follow, { passive: true });
  let opened;
  watch(["desk", "view", "onlyConcerned"], () => {
    if (!(store.desk?.draft && isActive())) return;
    const isShown = (row) => !store.onlyConcerned || isConcerned(row);
    list.show(sections(), { isShown });
    drawMenu(menu);
    const isFirst = opened !== store.desk.draft;
    opened = store.desk.draft;
    const first = store.desk.chapters.findIndex((chapter) => chapter.rows.length > 0);
    if (isFirst) showChapter(list, first);
    // Measuring now would lay the page out twice for each decision.
    requestAnimationFrame(follow);
  });
  watch(["hideDraft"], () => list.element.classList.toggle("finished", store.hideDraft));
  return [
    menu,
    toggle("onlyConcerned", "Only changed or flagged"),
    toggle("hideDraft", "Hide the draft’s words"),
  ];
}

/** Scroll to where a chapter's draft begins. */
export function showChapter(list, index) {
  const own = store.desk.chapters[index]?.rows.filter((key) => !list.elementOf(key).hidden) ?? [];
  const first = own.findIndex((key) => rows.get(key).japanese.length > 0);
  const isOpening = first <= 1;
  list.scrollTo(own[isOpening ? 0 : first], isOpening ? 44 : 60);
}

function toggle(key, label) {
  const box = html("input", { type: "checkbox", onchange: () => update({ [key]: box.checked }) });
  watch([key], () => (box.checked = store[key]));
  return html("label", null, box, label);
}

/** Return a section for each chapter that has a draft, and one for each run of the others. */
function sections() {
  const found = [];
  for (const { title, rows: keys } of store.desk.chapters) {
    const last = found.at(-1);
    if (keys.length === 0 && last?.rows.length === 0) last.titles.push(title);
    else found.push({ titles: [title], rows: keys });
  }
  return found.map(({ titles, rows: keys }) => {
    const range = [...new Set([titles[0], titles.at(-1)])].map((title) => `“${title}”`);
    const heading =
      keys.length > 0
        ? html("h3", { class: "running" }, titles[0])
        : html("p", { class: "undrafted" }, `No draft of ${range.join(" to ")}`);
    return { heading, rows: keys };
  });
}

function drawMenu(menu) {
  const labels = store.desk.chapters.map(({ title, rows: keys }) => {
    const items = keys.flatMap((key) => rows.get(key).japanese).flatMap((each) => each.items);
    const count = items.filter(isOpen).length;
    return keys.length === 0 ? `${title} (no draft)` : count > 0 ? `${title} (${count})` : title;
  });
  if (menu.length !== labels.length)
    fill(
      menu,
      labels.map((_, value) => html("option", { value })),
    );
  for (const [index, label] of labels.entries()) {
    const disabled = store.desk.chapters[index].rows.length === 0;
    if (menu[index].textContent !== label)
      Object.assign(menu[index], { textContent: label, disabled });
  }
}
