// The translator's desk: the draft beside its English, with the panel that decides on it.

import { move } from "../actions.js";
import { button, fill, html } from "../dom.js";
import { store, update, watch } from "../store.js";
import * as acts from "./acts.js";
import { chosen, hasDraft, isConcerned } from "./draft.js";
import { draftChooser, exportTranslation, filesDialog } from "./files.js";
import { drawPanel } from "./panel.js";
import { startParallel } from "./parallel.js";
import { choose, goToFirst, step, upcoming } from "./queue.js";
import { RowList } from "./rows.js";

export const list = new RowList();

const deciding = (keys, does, run) => ({ keys, does, run, edits: true });

export const DESK_KEYS = [
  deciding(["Enter"], "Accept, or press the dark button, and go on", acts.proceed),
  deciding(["a"], "Accept; with Shift, all like it", (e) => acts.judge("accept", e.shiftKey)),
  deciding(["r"], "Reject; with Shift, all like it", (e) => acts.judge("reject", e.shiftKey)),
  deciding(["e"], "Edit the suggestion", acts.edit),
  deciding(["w"], "Rewrite the line", acts.write),
  deciding(["l"], "Lock or unlock the line", acts.lock),
  deciding(["s"], "Change its speaker", () => acts.changeSpeaker()),
  deciding(["t"], "Change whom it is said to", () => acts.changeListener()),
  deciding(["v"], "Change the speaker’s voice", () => acts.changeVoice()),
  deciding(["p"], "Pair it with other English", acts.pair),
  {
    keys: ["n"],
    does: "Skip to the next suggestion; with Shift, go back",
    run: ({ shiftKey }) => move(() => goToFirst(upcoming(shiftKey ? -1 : 1))),
  },
  {
    keys: ["j", "k"],
    does: "Next and previous line",
    run: ({ key }) => move(() => step(key.toLowerCase() === "j" ? 1 : -1, list.onScreen())),
  },
  {
    keys: ["o"],
    does: "Switch between surest first and reading order",
    run: () => update({ inOrder: !store.inOrder }),
  },
  { keys: ["c"], does: "Queue only this chapter, or the whole draft", run: narrowQueue },
  {
    keys: ["f"],
    does: "Show only what is changed or flagged",
    run: () => update({ onlyConcerned: !store.onlyConcerned }),
  },
  { keys: ["x"], does: "Export", run: exportTranslation },
  { keys: ["Escape"], does: "Let go of the line", run: () => update({ line: null }) },
];

function narrowQueue() {
  const here = chosen().paragraph?.row ?? list.onScreen().at(1);
  update({ onlyChapter: store.onlyChapter === null && here ? here.chapter : null });
}

/** Return what stands on a page of the desk until it has a draft. */
export const invitation = () =>
  html(
    "div",
    { class: "invitation" },
    html("h2", null, "The translator’s desk"),
    store.desk
      ? [
          html("p", null, INVITATION),
          draftChooser(),
          html("p", { class: "problem" }, store.desk.trouble),
        ]
      : html("p", null, "Opening…"),
  );

const INVITATION =
  "Open a Japanese translation of this book, or of any of its chapters, to check each " +
  "character’s voice. It may be text, Word, Markdown, EPUB or XLIFF. Your file is never changed.";

export function startDesk(page) {
  const isActive = () => store.view === "desk";
  const [panel, name] = [html("aside", { class: "panel" }), html("span", { class: "draft-name" })];
  const [bar, empty] = [html("div", { class: "bar" }), html("div")];
  fill(page, empty, bar, list.element, panel);
  watch(["desk", "view"], () => {
    empty.hidden = hasDraft();
    for (const part of [bar, list.element, panel]) part.hidden = !hasDraft();
    if (!hasDraft()) return void (isActive() && fill(empty, invitation()));
    const { draft, path, trouble } = store.desk;
    Object.assign(name, { textContent: trouble || draft, title: path });
    name.classList.toggle("problem", Boolean(trouble));
  });
  const files = button({ class: "quiet", onclick: filesDialog }, "Files…");
  fill(bar, startParallel(list, isActive), name, files);
  list.element.addEventListener("click", ({ target }) => {
    const paragraph =
      target.closest("[data-at]") ?? target.closest(".parallel")?.querySelector("[data-at]");
    if (paragraph && getSelection().isCollapsed)
      choose(Number(paragraph.dataset.at), target.dataset.item);
  });
  watch(["desk", "view", "line", "inOrder", "onlyChapter"], () => {
    if (!(isActive() && hasDraft())) return;
    drawPanel(panel, list);
    markChosen();
  });
  watch(["line"], () => {
    const { row } = (isActive() && chosen().paragraph) || {};
    if (row && store.onlyConcerned && !isConcerned(row)) update({ onlyConcerned: false });
    if (row) list.reveal(row.key, "ins.chosen, del.chosen, mark.chosen");
    panel.scrollTop = 0;
  });
  watch(["travelled"], () => {
    const [line] = (store.travelled && isActive() && store.desk?.lastChanged) || [];
    if (line) choose(line.at, line.id);
  });
}

function markChosen() {
  for (const element of list.element.querySelectorAll(".chosen"))
    element.classList.remove("chosen");
  const { paragraph, item } = chosen();
  const element = paragraph && list.elementOf(paragraph.row.key);
  if (!element) return;
  const own = element.querySelector(`[data-at="${paragraph.at}"]`);
  const words = item ? own.querySelectorAll(`[data-item="${item.id}"]`) : [];
  for (const each of [element, own, ...words]) each.classList.add("chosen");
}
