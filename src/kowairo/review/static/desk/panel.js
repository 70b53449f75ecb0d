// The panel beside the draft: the chosen suggestion, its line, and what is still to come.

import { nameTag } from "../colours.js";
import { select } from "../dialog.js";
import { button, fill, html, key, percent, plural } from "../dom.js";
import { nameOf, store, update } from "../store.js";
import * as acts from "./acts.js";
import { chosen, isOpen, paragraphs, rows } from "./draft.js";
import { exportTranslation } from "./files.js";
import { alike, choose, goToFirst, queue, upcoming, waiting } from "./queue.js";
import { cue } from "./rows.js";

const MOST_KINDS = 15;
const STATES = { accepted: "✓ Accepted", rejected: "✕ Left as drafted" };
let showsMisfits = false;

export function drawPanel(panel, list) {
  const { paragraph, item } = chosen();
  const { focus } = document.activeElement.dataset;
  fill(
    panel,
    progress(list),
    paragraph ? [item && suggestion(paragraph, item), line(paragraph, item)] : welcome(),
    misfits(list),
    kinds(),
  );
  if (focus) panel.querySelector(`[data-focus="${CSS.escape(focus)}"]`)?.focus();
}

const action = (label, shortcut, run, classes = "") =>
  button(
    { class: `wide ${classes}`, onclick: () => run(), "data-repeats": label === "Skip" },
    html("span", null, label),
    shortcut && key(shortcut),
  );

function progress(list) {
  const [total, open] = [queue().length, waiting(queue()).length];
  const menu = (name, options, value, onchange) =>
    select({ "aria-label": name, "data-focus": name, onchange }, options, value);
  const setting = (patch) => (update(patch), list.element.focus({ preventScroll: true }));
  const { chapters, working } = store.desk;
  const drafted = [...chapters.entries()].filter(([, chapter]) => chapter.rows.length > 0);
  const scopes = [["", "Whole draft"], ...drafted.map(([index, { title }]) => [`${index}`, title])];
  const orders = [
    ["", "Surest first"],
    ["order", "Reading order"],
  ];
  return html(
    "section",
    { id: "desk-progress" },
    html(
      "p",
      { class: "figures" },
      html("span", null, html("b", null, open.toLocaleString("en")), " to decide"),
      working && html("span", null, "Updating…"),
      html("span", null, html("b", null, (total - open).toLocaleString("en")), " decided"),
    ),
    html("div", { class: "meter", "--done": total ? 1 - open / total : 1, "--doubt": 0 }),
    html(
      "div",
      { class: "halves" },
      menu("Order", orders, store.inOrder ? "order" : "", ({ target }) =>
        setting({ inOrder: target.value !== "" }),
      ),
      menu("Queue", scopes, `${store.onlyChapter ?? ""}`, ({ target }) =>
        setting({ onlyChapter: target.value === "" ? null : Number(target.value) }),
      ),
    ),
  );
}

const welcome = () =>
  html(
    "section",
    { class: "chosen-part" },
    waiting(queue()).length > 0
      ? action("Start deciding", "Enter", acts.proceed, "primary")
      : action("Nothing to decide. Export…", "X", exportTranslation),
    html("p", { class: "hint" }, "Or click any Japanese line to edit it, or to mend its speaker."),
    store.desk.notes.map((note) => html("p", { class: "hint" }, note)),
  );

function suggestion(paragraph, item) {
  const standing = item.kind === "flag" ? "not revoiced" : `${percent(item.confidence)} sure`;
  return html(
    "section",
    { id: "suggestion", class: "chosen-part" },
    html("h2", null, item.kind, html("small", null, STATES[item.state] ?? standing)),
    html(
      "div",
      { class: "statement" },
      item.label && html("p", { class: "proposal", lang: "ja" }, item.label),
      html("p", null, item.reason),
      isOpen(item) && html("p", { class: "hint" }, item.advice),
    ),
    !paragraph.fixed && (isOpen(item) ? verdicts(paragraph, item) : revisions(item)),
  );
}

function verdicts(paragraph, item) {
  const speaker = acts.speechOf(paragraph, item)?.speaker;
  const main = {
    speaker: speaker ? `Confirm ${nameOf(speaker)}` : "Say who speaks…",
    pair: "Pair it…",
    edit: "Edit the line…",
  };
  const [count, leave] = [alike().length, item.label ? "Reject" : "Leave"];
  const all = (verb, shortcut, verdict) =>
    action(`${verb} all ${count}`, shortcut, () => acts.judge(verdict, true));
  return html(
    "div",
    { class: "halves" },
    action(
      main[item.remedy] ?? "Accept",
      "Enter",
      acts.proceed,
      `primary ${item.label ? "" : "whole"}`,
    ),
    action(leave, "R", () => acts.judge("reject")),
    item.label && action("Edit…", "E", acts.edit),
    action("Skip", "N", () => goToFirst(upcoming())),
    count > 1 && [item.label && all("Accept", "⇧A", "accept"), all(leave, "⇧R", "reject")],
  );
}

const onward = () =>
  waiting(queue()).length > 0
    ? action("Next to decide", "Enter", acts.proceed, "primary whole")
    : action("All decided. Export…", "X", exportTranslation, "whole");

const revisions = (item) =>
  html(
    "div",
    { class: "halves" },
    // This comes first, so that one more click where Accept was takes nothing back.
    onward(),
    item.state === "accepted"
      ? action("Reject", "R", () => acts.judge("reject"))
      : item.label && action("Accept", "A", () => acts.judge("accept")),
    action("Reopen", null, () => acts.judge("reopen")),
  );

function line(paragraph, item) {
  const { at, items, fixed, paired, row } = paragraph;
  const link = (label, onclick) => button({ class: "link", onclick }, label);
  const speeches = row.cues.map((speech) =>
    html(
      "p",
      { class: "speech-cue" },
      cue(speech),
      row.cues.length > 1 && [
        [" ", link("Speaker", () => acts.changeSpeaker(speech))],
        [" ", link("Listener", () => acts.changeListener(speech))],
      ],
    ),
  );
  const others = items.map((other) =>
    button(
      {
        class: "choice",
        "aria-current": other === item && "true",
        onclick: () => choose(at, other.id),
      },
      html("span", { lang: other.label && "ja" }, other.label || other.reason),
      html("small", null, STATES[other.state]?.[0]),
    ),
  );
  const hasSpeech = row.cues.length > 0;
  return html(
    "section",
    { id: "desk-line", class: item ? null : "chosen-part" },
    html("h2", null, "This line", fixed && html("small", null, `✓ ${fixed} by you`)),
    speeches,
    others.length > 1 && html("div", { class: "choices" }, others),
    html(
      "div",
      { class: "halves" },
      action("Rewrite…", "W", acts.write),
      fixed === "edited"
        ? action("Take back my edit", null, () => acts.decide("Write", { at, text: null }))
        : action(fixed ? "Unlock" : "Lock", "L", acts.lock),
      hasSpeech && action("Speaker…", "S", acts.changeSpeaker),
      hasSpeech && action("Listener…", "T", acts.changeListener),
      (hasSpeech || item?.speaker) && action("Voice…", "V", acts.changeVoice),
      !row.heading && action("Pairing…", "P", acts.pair),
      paired && action("Take back pairing", null, () => acts.decide("SetPairing", { at, english: null })),
      (!item || fixed) && onward(),
    ),
  );
}

function misfits(list) {
  const { misfits: listed, chapters } = store.desk;
  const holds = (index) => (row) =>
    index >= row.paragraphs[0] && index < row.paragraphs[0] + row.paragraphs[1];
  const entries = listed.map(({ description, at, english }, index) => {
    const shown = chapters.flatMap((chapter) => chapter.rows).map((key) => rows.get(key));
    const row = english !== null && shown.find(holds(english));
    const near = paragraphs.get(at) ?? row?.japanese?.[0];
    const show = () =>
      near ? choose(near.at) : (update({ onlyConcerned: false }), list.reveal(row.key));
    const discard = () => acts.decide("Forget", { only: [index] });
    return html(
      "li",
      null,
      html("p", { lang: "ja" }, description),
      (near || row) && button({ class: "link", onclick: show }, "Show the place"),
      button({ class: "link", onclick: discard }, "Discard"),
    );
  });
  const ontoggle = ({ target }) => (showsMisfits = target.open);
  const verb = listed.length === 1 ? "fits" : "fit";
  return (
    listed.length > 0 &&
    html(
      "section",
      { class: "misfits" },
      html(
        "details",
        { open: showsMisfits, ontoggle },
        html("summary", null, `${plural(listed.length, "decision")} no longer ${verb}`),
        html("p", { class: "hint" }, "The text has changed here, so these are not applied."),
        html("ul", null, entries),
      ),
    )
  );
}

function title(paragraph, { kind, speaker, word, label, reason }) {
  if (!speaker) return html("span", null, kind === "flag" ? reason : label || reason);
  const listener = kind !== "first person" && acts.speechOf(paragraph, { speaker })?.listener;
  const what = word ? label.split(" ／ ")[0] : label.startsWith("−") ? `drop ${kind}` : kind;
  return html("span", null, nameTag(speaker), " ", what, listener && ` to ${nameOf(listener)}`);
}

function kinds() {
  const open = [...new Set(queue().map(({ like }) => like))].map(waiting).filter((l) => l.length);
  const entries = open
    .slice(0, MOST_KINDS)
    .map(([{ at, item }, ...rest]) =>
      button(
        { class: "entry", title: item.reason, onclick: () => choose(at, item.id) },
        html("span", null, title(paragraphs.get(at), item), html("small", null, rest.length + 1)),
      ),
    );
  const more = open.length - entries.length;
  return (
    open.length > 0 &&
    html(
      "section",
      { id: "desk-kinds" },
      html("h2", null, "To decide"),
      entries,
      more > 0 && html("p", { class: "hint" }, `And ${plural(more, "more kind")}.`),
    )
  );
}
