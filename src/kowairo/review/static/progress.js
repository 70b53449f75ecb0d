// The panels around the chosen line: what is left to check, and what the last edit changed.

import { edit } from "./actions.js";
import { nameTag } from "./colours.js";
import { button, byId, fill, html, key, percent, plural } from "./dom.js";
import { goTo, isProbe, nextInQueue, queued } from "./moves.js";
import { inTurn } from "./server.js";
import { focused, nameOf, store, watch, wordsOf } from "./store.js";

const MOST_QUEUED = 5;
const MOST_CHANGES = 50;

export function startProgress() {
  watch(["state", "filter", "inQueue"], () => fill(byId("progress"), progress()));
  watch(["state"], () => fill(byId("changes"), changes()));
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
    !store.readOnly && quotes.length > 0 && queueButton(),
  ];
}

function queueButton() {
  if (queued().length === 0) return html("p", { class: "hint" }, "Nothing is left in the queue.");
  const label = store.inQueue ? "Skip this line" : "Check the queue";
  const attributes = { class: "wide", onclick: () => inTurn(nextInQueue) };
  return button(attributes, html("span", null, label), key("N"));
}

const entry = (quote, inQueue, ...heading) =>
  button(
    { class: "entry", onclick: () => goTo(quote.index, inQueue) },
    html("span", null, heading),
    html("q", { lang: store.book.language }, wordsOf(quote).slice(0, 120)),
  );

function changes() {
  const { undoable, deciding, quotes } = store.state;
  if (!undoable) return null;
  const changed = store.state.changes;
  const outcome = deciding
    ? "Deciding the lines around it again…"
    : changed.length > 0 && `${plural(changed.length, "other line")} changed with it.`;
  return [
    html("h2", null, "Saved"),
    html("p", null, `${undoable}. `, outcome && html("b", null, outcome)),
    changed
      .slice(0, MOST_CHANGES)
      .map(([index, before, after]) =>
        entry(quotes[index], false, html("s", null, nameOf(before)), " → ", nameTag(after)),
      ),
  ];
}

function misfits() {
  const { misfits: lost } = store.state;
  if (lost.length === 0 || store.readOnly) return null;
  return html(
    "details",
    null,
    html("summary", null, `${plural(lost.length, "correction")} without a place`),
    html("p", { class: "hint" }, "The book has changed. Each new analysis tries these again."),
    html(
      "ul",
      null,
      lost.map((description) => html("li", null, description)),
    ),
    button({ onclick: () => inTurn(() => edit("Discard")) }, "Discard them"),
  );
}

function upNext() {
  const lines = queued().filter((quote) => quote !== focused());
  const odds = (quote) =>
    quote.speaker !== null &&
    html("small", null, isProbe(quote) ? "who is this?" : percent(quote.confidence));
  return (
    lines.length > 0 && [
      html("h2", null, "Most worth checking"),
      lines.slice(0, MOST_QUEUED).map((q) => entry(q, true, nameTag(q.speaker), odds(q))),
    ]
  );
}
