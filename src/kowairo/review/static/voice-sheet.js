// One character's voice sheet.

import { nameTag } from "./colours.js";
import { button, heading, html, japanese, percent, plural } from "./dom.js";
import { nameOf, store } from "./store.js";
import { addresseeForm, voiceForm } from "./voice-form.js";

const WORTH_SHOWING = 0.05;

export function voiceSheet(sheet) {
  const { id, ja } = sheet;
  const traits = [sheet.gender, sheet.age].filter((trait) => trait !== "unknown");
  const standing = [...traits, plural(sheet.lines, "line"), store.state.busy && "updating…"];
  const usual = (label, field, ...value) => [
    html("dt", null, label),
    html("dd", null, value, ja.fixed.includes(field) && yours()),
  ];
  const words = (label, field, chosen, odds) =>
    usual(label, field, wordList(chosen, ja.fixed.includes(field) ? {} : odds));
  const shares = Object.entries(ja.ending_shares).filter(([word]) => ja.endings.includes(word));
  return html(
    "section",
    { class: "voice-sheet", "aria-label": "Voice sheet" },
    html(
      "div",
      { class: "toolbar" },
      html("h2", null, nameTag(id), html("small", null, standing.filter(Boolean).join(" · "))),
      editButton(sheet, null),
    ),
    html(
      "dl",
      null,
      usual("Role", "role", `${ja.role}, ${ja.strength}`),
      words("First person", "first_person", [ja.first_person], ja.first_persons),
      words("Second person", "second_person", [ja.second_person], ja.second_persons),
      usual("Politeness", "politeness", politeness(ja.politeness)),
      words("Endings", "endings", ja.endings, Object.fromEntries(shares)),
      ja.later.length > 0 &&
        usual(
          "Changes from",
          "later",
          ja.later.map(([, { from_chapter }]) => html("span", null, `chapter ${from_chapter}`)),
        ),
      ja.as_drafted && usual("In a draft", "as_drafted", "Left as drafted"),
      ja.suffix !== null && usual("After names", "suffix", suffix(ja.suffix)),
    ),
    addressees(sheet),
    !store.readOnly &&
      button({ class: "quiet", onclick: () => addresseeForm(sheet) }, "+ Toward someone else…"),
  );
}

const yours = () =>
  html("small", { class: "yours" }, store.readOnly ? "✓ set in review" : "✓ set by you");

const suffix = (word) => (word ? japanese(word) : "bare name");

const politeness = (share) => [
  html("span", { class: "meter", "--done": share, "--doubt": 0 }),
  html("span", null, japanese("です・ます"), ` in ${percent(share)}`),
];

/** The chosen words, then the model's other candidates, each with its probability. */
function wordList(chosen, odds) {
  const others = Object.keys(odds).filter((word) => odds[word] >= WORTH_SHOWING);
  const list = Array.from(new Set([...chosen, ...others]), (word) =>
    html(
      "span",
      { class: chosen.includes(word) ? "word leading" : "word" },
      japanese(word),
      word in odds && html("small", null, percent(odds[word])),
    ),
  );
  return list.length > 0 ? list : "None";
}

function editButton(sheet, toward) {
  const label = `Edit the voice of ${sheet.name}${toward ? ` toward ${nameOf(toward)}` : ""}`;
  const attributes = { class: toward && "quiet", "aria-label": label, "data-focus": label };
  return (
    !store.readOnly && button({ ...attributes, onclick: () => voiceForm(sheet, toward) }, "Edit")
  );
}

function addressees(sheet) {
  const known = Object.entries(sheet.ja.toward).filter(([other]) => store.people.has(other));
  const rows = known
    .sort(([, a], [, b]) => b.lines - a.lines)
    .map(([other, address]) =>
      html(
        "tr",
        null,
        html("th", { scope: "row" }, nameTag(other), changes(sheet, other, address)),
        html("td", { class: "number roomy" }, address.lines),
        html("td", { class: "called" }, called(sheet.ja, address)),
        html("td", { class: "actions" }, editButton(sheet, other)),
      ),
    );
  const headings = [heading("Toward"), heading("Lines", "number roomy"), heading("Calls them")];
  return (
    rows.length > 0 &&
    html(
      "table",
      null,
      html("thead", null, html("tr", null, headings, html("td"))),
      html("tbody", null, rows),
    )
  );
}

function called(ja, address) {
  if (address.calls) return [japanese(address.calls), address.fixed.includes("calls") && " ✓"];
  const odds = address.suffixes[address.suffix];
  const isSet = [...ja.fixed, ...address.fixed].includes("suffix");
  return [suffix(address.suffix), html("small", null, isSet ? "✓" : odds && percent(odds))];
}

function changes(sheet, other, address) {
  const wording = {
    role: () => address.role,
    strength: () => address.strength,
    first_person: () => ["I: ", japanese(address.first_person)],
    second_person: () => ["You: ", japanese(address.second_person)],
    politeness: () => `${percent(address.politeness)} polite`,
    endings: () => [
      "Endings: ",
      japanese(address.endings.join("・")),
      !address.endings.length && "none",
    ],
  };
  const parts = (Object.hasOwn(sheet.changes, other) ? sheet.changes[other] : []).map((field) =>
    html("span", null, wording[field]?.(), address.fixed.includes(field) && " ✓"),
  );
  return parts.length > 0 && html("p", { class: "changes" }, parts);
}
