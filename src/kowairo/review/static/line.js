// The panel for the chosen line: its speaker, the alternatives and the evidence.

import * as actions from "./actions.js";
import { nameTag } from "./colours.js";
import { button, byId, fill, html, key, percent, plural } from "./dom.js";
import { isProbe, nextInQueue } from "./moves.js";
import { inTurn } from "./server.js";
import { focused, nameOf, store, update, watch, wordsOf } from "./store.js";

const SAMPLES = 3;
const PROBE = "If you know this speaker by another name in the cast, pick that name.";

export function startLine() {
  watch(["chosen", "selection", "showEvidence"], () => fill(byId("line"), content()));
  // A press on these buttons must not clear the selection that they act on.
  byId("line").addEventListener("mousedown", (event) => store.selection && event.preventDefault());
}

function content() {
  if (store.selection) return selectionCard();
  if (actions.suggestion()) return mergeCard(actions.suggestion());
  if (store.chosen.length > 1) return manyCard();
  if (focused()) return lineCard(focused());
  if (store.state.quotes.length === 0 && store.readOnly) return null;
  const hint = store.readOnly
    ? "Click a line to see the evidence for its speaker."
    : "Click a line to correct it, or select words to mark them as speech.";
  return html("p", { class: "hint" }, hint);
}

const excerpt = (words) => html("blockquote", { lang: store.book.language }, words);

const choice = (shortcut, onclick, ...label) =>
  button({ class: "choice", "aria-keyshortcuts": shortcut, onclick }, key(shortcut), label);

const selectionCard = () => [
  html("h2", null, "Selected words"),
  excerpt(store.book.text.slice(store.selection[0], store.selection[1]).slice(0, 400)),
  html(
    "div",
    { class: "choices" },
    choice("M", actions.markSpeech, "Mark as speech"),
    choice("X", actions.markNarration, "Mark as narration"),
  ),
];

const manyCard = () => [
  html("h2", null, `${plural(store.chosen.length, "line")} chosen`),
  !store.readOnly && answers(),
];

function mergeCard({ characters: [id], into }) {
  const lines = store.state.quotes.filter((quote) => quote.speaker === id);
  const surest = lines.toSorted((a, b) => b.confidence - a.confidence).slice(0, SAMPLES);
  return [
    html(
      "p",
      { class: "question" },
      "Is ",
      nameTag(id),
      " the same person as ",
      nameTag(into),
      "?",
    ),
    html("p", { class: "hint" }, `${nameOf(id)} has ${plural(lines.length, "more line")}:`),
    surest.map((quote) => excerpt(wordsOf(quote))),
    html(
      "div",
      { class: "choices" },
      choice("Y", actions.acceptMerge, "Yes, merge them"),
      choice("N", () => inTurn(nextInQueue), "No, next line"),
    ),
  ];
}

function lineCard(quote) {
  const standing = quote.confirmed ? "✓ Confirmed" : `${percent(quote.confidence)} sure`;
  const manner = [quote.addressee && `to ${nameOf(quote.addressee)}`, quote.delivery];
  return [
    html(
      "div",
      { class: "verdict" },
      nameTag(quote.speaker),
      (quote.speaker !== null || quote.confirmed) && html("small", null, standing),
    ),
    manner.some(Boolean) && html("p", { class: "manner" }, manner.filter(Boolean).join(", ")),
    excerpt(wordsOf(quote)),
    store.inQueue && !store.readOnly && isProbe(quote) && html("p", { class: "hint" }, PROBE),
    !store.readOnly && answers(),
    evidence(quote),
  ];
}

function answers() {
  const speaker = actions.sharedSpeaker();
  const confirm = `Confirm ${speaker === null ? "as unknown" : nameOf(speaker)}`;
  return [
    speaker !== undefined &&
      button(
        { class: "primary wide", onclick: actions.confirm },
        html("span", null, confirm),
        key("Enter"),
      ),
    html(
      "div",
      { class: "choices" },
      actions
        .choices()
        .map(({ id, probability }, index) =>
          choice(
            `${index + 1}`,
            () => actions.assign(id),
            nameTag(id),
            probability >= 0.005 && html("small", null, percent(probability)),
          ),
        ),
      choice("S", actions.assignByName, "Someone else…"),
      speaker !== null && choice("0", () => actions.assign(null), "Nobody can tell"),
      store.chosen.length === 1 && choice("X", actions.markNarration, "Not speech"),
    ),
  ];
}

function evidence(quote) {
  const others = quote.alternatives.map(([id, odds]) => `${nameOf(id)} ${percent(odds)}`);
  const reasons = [
    quote.confirmed && "Confirmed in review",
    ...quote.evidence.map((sign) => sign.charAt(0).toUpperCase() + sign.slice(1)),
    others.length > 0 && `Otherwise: ${others.join(", ")}`,
  ].filter(Boolean);
  const onclick = (event) => {
    event.preventDefault();
    update({ showEvidence: !store.showEvidence });
  };
  return html(
    "details",
    { open: store.showEvidence },
    html("summary", { onclick }, "Evidence", key("E")),
    html(
      "ul",
      null,
      (reasons.length > 0 ? reasons : ["None"]).map((r) => html("li", null, r)),
    ),
  );
}
