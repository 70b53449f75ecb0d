// The panels around the chosen line: what is left to check, and what the last edit changed.

import { answer, move } from "./actions.js";
import { nameTag } from "./colours.js";
import { button, byId, fill, html, key, percent, plural } from "./dom.js";
import { ask, goTo, isProbe, nextInQueue, questions, queued } from "./moves.js";
import { firstIndex } from "./offsets.js";
import { worded } from "./questions.js";
import { reveal } from "./reader.js";
import { asked, focused, isAtDesk, nameOf, paragraphAt, store, update, watch } from "./store.js";

const MOST_QUEUED = 5;
const MOST_CHANGES = 50;
const MISFITS =
  "The book has changed. Answer a line again to settle it; each new analysis also tries these.";

export function startProgress() {
  watch(["state", "filter", "inQueue", "asking"], () => fill(byId("progress"), progress()));
  watch(["state"], () => fill(byId("changes"), changes()));
  watch(["state", "view"], drawOutcome);
  watch(["state"], () => fill(byId("misfits"), misfits()));
  watch(["chosen", "filter"], () => fill(byId("queue"), upNext()));
}

function progress() {
  const { quotes, notes } = store.state;
  const confirmed = quotes.filter((quote) => quote.confirmed).length;
  const doubtful = quotes.filter((quote) => quote.doubtful).length;
  const share = (count) => count / Math.max(quotes.length, 1);
  const figure = (count, label) =>
    html("span", null, html("b", null, count.toLocaleString("en")), ` ${label}`);
  return [
    html(
      "div",
      { class: "figures" },
      figure(quotes.length, quotes.length === 1 ? "line" : "lines"),
      figure(confirmed, "confirmed"),
      figure(doubtful, "doubtful"),
    ),
    html("div", { class: "meter", "--done": share(confirmed), "--doubt": share(doubtful) }),
    notes.map((note) => html("p", { class: "hint" }, note)),
    quotes.length > 0 && queueButton(),
  ];
}

function queueButton() {
  if (queued().length + questions().length === 0)
    return html("p", { class: "hint" }, "Nothing is left in the queue.");
  const label = store.inQueue ? `Skip this ${asked() ? "question" : "line"}` : "Check the queue";
  const attributes = { class: "wide", onclick: () => move(nextInQueue) };
  return button(attributes, html("span", null, label), key("N"));
}

const entry = (quote, inQueue, ...heading) =>
  button(
    { class: "entry", onclick: () => goTo(quote.index, inQueue) },
    html("span", null, heading),
    html("q", { lang: store.book.language }, quote.said.slice(0, 120)),
  );

function changes() {
  const { undoable, reports } = store.state;
  return undoable && [html("h2", null, "Saved"), reports.toReversed().map(report)];
}

function report({ summary, changes: changed, pending }) {
  const outcome = pending
    ? "Deciding the lines around it again…"
    : changed.length > 0 && `${plural(changed.length, "other line")} changed with it.`;
  const { quotes } = store.state;
  const change = ([index, before, after]) =>
    entry(quotes[index], false, html("s", null, nameOf(before)), " → ", nameTag(after));
  const rest = changed.length - MOST_CHANGES;
  return [
    html("p", null, `${summary}. `, outcome && html("b", null, outcome)),
    changed.slice(0, MOST_CHANGES).map(change),
    rest > 0 && html("p", { class: "hint" }, `${rest} more are marked “was …” in the margin.`),
  ];
}

let [closedAt, shownIn] = [null, null];

/** The other views hide the panels, so there a box says what an edit made in them has changed. */
function drawOutcome() {
  const { revision, undoable } = store.state;
  if (store.view === "book" || store.view !== shownIn) closedAt = revision;
  shownIn = store.view;
  const onclick = () => {
    closedAt = revision;
    drawOutcome();
  };
  const close = button({ class: "quiet", "aria-label": "Close", onclick }, "×");
  // The desk shows an edit's own effect, so there the box is only for the other lines.
  const isNews = !isAtDesk() || store.state.reports.some(({ changes }) => changes.length > 0);
  fill(byId("outcome"), undoable && isNews && closedAt !== revision && [close, changes()]);
}

function misfits() {
  const lost = store.state.misfits;
  if (lost.length === 0) return null;
  const item = ({ description, place }, index) =>
    html(
      "li",
      null,
      html("p", null, description),
      place && button({ class: "link", onclick: () => showMisfit(place) }, "Show the place"),
      button({ class: "link", onclick: () => answer("Discard", { only: [index] }) }, "Discard"),
    );
  return html(
    "details",
    { open: byId("misfits").querySelector("[open]") !== null },
    html("summary", null, `${plural(lost.length, "correction")} without a place`),
    html("p", { class: "hint" }, MISFITS),
    html("ul", null, lost.map(item)),
    lost.length > 1 && button({ onclick: () => answer("Discard") }, "Discard them all"),
  );
}

/** Choose the line that has taken a corrected one's place, or else show where that was cut. */
function showMisfit(place) {
  const [start, end] = store.book.offsets.spanToUnits(place);
  const line = store.state.quotes[firstIndex(store.state.quotes, (quote) => quote.end > start)];
  if (line?.start < end) return goTo(line.index);
  update({ chosen: [], inQueue: false, filter: null });
  const { paragraphs } = store.book;
  const paragraph = paragraphs[paragraphAt(start)] ?? paragraphs.at(-1);
  if (paragraph) reveal(paragraph[0], true);
}

function upNext() {
  const lines = queued().filter((quote) => quote !== focused());
  const odds = (quote) =>
    quote.speaker !== null &&
    html("small", null, isProbe(quote) ? "who is this?" : percent(quote.confidence));
  const doubt = (question) =>
    button(
      { class: "entry doubt", onclick: () => ask(question) },
      html(
        "span",
        null,
        html("span", null, worded(question).words),
        html("small", null, plural(question.lines, "line")),
      ),
    );
  const entries = [
    ...questions()
      .filter((question) => question !== asked())
      .slice(0, MOST_QUEUED)
      .map(doubt),
    ...lines.slice(0, MOST_QUEUED).map((q) => entry(q, true, nameTag(q.speaker), odds(q))),
  ];
  return entries.length > 0 && [html("h2", null, "Most worth checking"), entries];
}
