// The panel for the chosen line: its speaker, the alternatives and the evidence.

import * as actions from "./actions.js";
import { nameTag } from "./colours.js";
import { button, byId, fill, html, key, percent, plural } from "./dom.js";
import { chooseSpeech, isProbe } from "./moves.js";
import { question } from "./questions.js";
import { focused, nameOf, speechOf, store, update, watch } from "./store.js";

const SAMPLES = 3;
const PROBE = "If you know this speaker by another name in the cast, pick that name.";

export function startLine() {
  watch(["chosen", "selection", "showEvidence", "dismissed"], () => {
    fill(byId("line"), content());
    byId("inspector").classList.toggle("idle", actions.subject() === null);
  });
  watch(["chosen"], () => store.inQueue && byId("inspector").scrollTo(0, 0));
  // A press on these buttons must not clear the selection that they act on.
  byId("line").addEventListener("mousedown", (event) => store.selection && event.preventDefault());
}

function content() {
  if (store.selection) return selectionCard();
  if (question()) return questionCard(question());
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
    choice("M", () => actions.markSpeech(), "Mark as speech"),
    choice("S", actions.assignByName, "Give to someone…"),
    choice("X", actions.markNarration, "Mark as narration"),
  ),
];

function manyCard() {
  const speech = speechOf(focused());
  const count = store.chosen.length;
  const isSpeech = speech.length === count && speech.every((i) => store.chosen.includes(i));
  if (!isSpeech) return [html("h2", null, `${plural(count, "line")} chosen`), answers()];
  const onclick = () => update({ chosen: [focused().index] });
  return lineCard(focused(), [
    html("b", null, `One speech of ${count} paragraphs.`),
    button({ class: "link", onclick }, "Only this one"),
  ]);
}

function partOfSpeech(quote) {
  const count = speechOf(quote).length;
  const attributes = { class: "link", "aria-keyshortcuts": "W", onclick: chooseSpeech };
  return count > 1 && ["Part of a speech.", button(attributes, `Choose all ${count} paragraphs`)];
}

function questionCard({ words, note, evidence: signs, lines, about, answers: given, editFor }) {
  const own = store.state.quotes.filter((quote) => quote.speaker === about);
  const surest = own.sort((a, b) => b.confidence - a.confidence).slice(0, SAMPLES);
  const option = ({ key: shortcut, label, isPresent }) =>
    choice(
      shortcut,
      () => actions.answerQuestion(shortcut),
      label,
      isPresent && html("small", null, "as it stands"),
    );
  const stakes = note ?? `This bears on ${plural(lines, "line")}.`;
  return [
    html("p", { class: "question" }, words),
    html("p", { class: "hint" }, stakes, signs && ` Evidence: ${signs}`),
    html(
      "div",
      { class: "choices" },
      given.map(option),
      editFor && option({ key: "S", label: "Someone else…" }),
      choice("N", () => actions.putAside(), "Not now"),
    ),
    surest.map((quote) => excerpt(quote.said)),
  ];
}

function lineCard(quote, extent = partOfSpeech(quote)) {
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
    excerpt(quote.said),
    extent && html("p", { class: "extent" }, extent),
    store.inQueue && !store.readOnly && isProbe(quote) && html("p", { class: "hint" }, PROBE),
    !store.readOnly && answers(),
    evidence(quote),
  ];
}

function answers() {
  const speaker = actions.sharedSpeaker();
  const name = speaker === null ? "unknown" : nameOf(speaker);
  const count = store.chosen.length;
  const confirm = `Confirm ${count > 1 ? `all ${count} as ` : speaker === null ? "as " : ""}${name}`;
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
