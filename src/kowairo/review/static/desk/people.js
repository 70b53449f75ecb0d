// One character at a time: their lines by listener beside their sheet, on which voices are tried.

import { edit } from "../actions.js";
import { nameTag } from "../colours.js";
import { select } from "../dialog.js";
import { button, fill, html, japanese, plural } from "../dom.js";
import { inTurn, post } from "../server.js";
import { nameOf, store, update, watch } from "../store.js";
import { settingsOf, voiceForm } from "../voice-form.js";
import { hasDraft, rows, wording } from "./draft.js";
import { drafted, grid, spelled, suggested } from "./grid.js";
import { choose } from "./queue.js";
import { RowList } from "./rows.js";
import { invitation } from "./view.js";

export const lines = new RowList();

/** By setting, its label and the usual values. */
const settings = ({ roles, strengths }, toward) => ({
  role: ["Role", Object.keys(roles)],
  strength: ["Strength of the role", strengths],
  first_person: ["First person", "私 わたし 僕 俺 あたし わたくし わし".split(" ")],
  second_person: ["Second person", "あなた 君 お前 あんた".split(" ")],
  politeness: ["Politeness", ["polite", "plain"]],
  ...(toward && { calls: ["Form of address", []] }),
});
const SHARES = { "100%": "polite", "0%": "plain" };
/** The rows as they would read with the voice that is being tried. */
let tried = new Map();
/** The trial that those rows show, once they are all there. */
let shownTrial = null;

export const PEOPLE_KEYS = [
  {
    keys: ["j", "k"],
    does: "Next and previous character; Tab then goes to their sheet",
    run: ({ key }) => {
      const entries = [...document.querySelector(".people").children];
      const here = entries.findIndex((entry) => entry.ariaCurrent);
      entries[here + (key.toLowerCase() === "j" ? 1 : -1)]?.click();
      document.querySelector("#people > :is(.rows, .cover):not([hidden])").focus();
    },
  },
];

export function startPeople(page) {
  const [cast, sheet] = [html("nav", { class: "people" }), html("aside", { class: "panel" })];
  const cover = html("div", { class: "cover", tabindex: -1 });
  fill(page, cast, lines.element, sheet, cover);
  lines.element.addEventListener("click", ({ target }) => {
    const paragraph = target.closest("[data-at]");
    if (paragraph && getSelection().isCollapsed)
      choose(Number(paragraph.dataset.at), target.dataset.item);
  });
  watch(["desk", "state", "view", "person", "toward", "trial"], () => {
    if (store.view !== "people") return;
    const speakers = hasDraft() && store.state.voices ? speeches() : new Map();
    const id = speakers.has(store.person) ? store.person : [...speakers.keys()][0];
    const own = store.state.voices?.sheets.find((each) => each.id === id);
    const isCovered = store.person === GRID || !own;
    const { focus } = document.activeElement.dataset;
    [cover.hidden, lines.element.hidden, sheet.hidden] = [!isCovered, isCovered, isCovered];
    fill(cast, speakers.size > 0 && castList(speakers, isCovered ? GRID : id));
    if (isCovered) fill(cover, hasDraft() ? grid([...speakers.keys()]) : invitation());
    else {
      const groups = speakers.get(id);
      const toward = groups.has(store.toward) ? store.toward : null;
      lines.show(sections(groups, toward), { rowOf: (key) => tried.get(key) ?? rows.get(key) });
      fill(sheet, controls(own, toward, groups));
    }
    if (focus) page.querySelector(`[data-focus="${CSS.escape(focus)}"]`)?.focus();
  });
  watch(["view"], () => store.trial && endTrial());
}

const GRID = ":grid";

function endTrial(patch) {
  tried = new Map();
  update({ trial: null, ...patch });
}

/** Return the keys of the drafted rows by speaker and listener, those with the most first. */
function speeches() {
  const found = new Map();
  for (const row of store.desk.chapters.flatMap((c) => c.rows).map((key) => rows.get(key))) {
    for (const { speaker, listener } of row.japanese.length > 0 ? row.cues : []) {
      if (!store.people.has(speaker)) continue;
      const groups = found.get(speaker) ?? new Map();
      found.set(speaker, groups);
      // A row is listed once, under the first whom it is said to.
      if (row.cues.find((cue) => cue.speaker === speaker).listener !== listener) continue;
      groups.set(listener, (groups.get(listener) ?? new Set()).add(row.key));
    }
  }
  return new Map([...found].sort(([, a], [, b]) => size(b) - size(a)));
}

const size = (groups) => [...groups.values()].reduce((sum, keys) => sum + keys.size, 0);

const byListener = (groups) => [...groups].sort(([a, x], [b, y]) => !a - !b || y.size - x.size);

function castList(speakers, present) {
  const entry = (person, ...label) => {
    const onclick = () => (endTrial({ person, toward: null }), lines.element.scrollTo(0, 0));
    const attributes = { "aria-current": person === present && "true", "data-focus": person };
    return button({ class: "choice", onclick, ...attributes }, label);
  };
  return [
    entry(GRID, "Who calls whom what"),
    [...speakers].map(([id, groups]) => entry(id, nameTag(id), html("small", null, size(groups)))),
  ];
}

const sections = (groups, toward) =>
  byListener(groups)
    .filter(([listener]) => toward === null || listener === toward)
    .map(([listener, keys]) => {
      const whom = listener ? ["To ", nameTag(listener)] : "To nobody in particular";
      const count = html("small", null, plural(keys.size, "line"));
      return { heading: html("h3", { class: "running" }, whom, count), rows: [...keys] };
    });

function controls(sheet, toward, groups) {
  const set = settingsOf(sheet, toward);
  const voice = { character: sheet.id, toward };
  const listeners = byListener(groups).flatMap(([id]) => (id ? [[id, `To ${nameOf(id)}`]] : []));
  const onchange = ({ target }) => endTrial({ toward: target.value || null });
  const menu = { "aria-label": "Listener", "data-focus": "Listener", onchange };
  const keys = sections(groups, toward).flatMap((section) => section.rows);
  const attempt = (name, word) => {
    const trial = { ...store.trial, [name]: word };
    update({ trial });
    inTurn(() =>
      preview({ ...voice, ...given({ ...set, ...trial }) }, keys, trial).catch((error) => {
        endTrial();
        throw error;
      }),
    );
  };
  const keep = () =>
    inTurn(() =>
      edit("SetVoice", { ...voice, ...given({ ...set, ...store.trial }) }).then(() => endTrial()),
    );
  const hint = "Choose a word to see it in their lines. Nothing is saved until you keep it.";
  return [
    html(
      "section",
      null,
      html("p", { class: "verdict" }, nameTag(sheet.id)),
      select(menu, [["", "To everyone"], ...listeners], toward ?? ""),
    ),
    Object.keys(settings(store.state.voices, toward)).map((name) =>
      choices(sheet, toward, name, set[name], attempt),
    ),
    html(
      "section",
      { class: store.trial ? "keeping chosen-part" : "keeping" },
      store.trial
        ? html(
            "div",
            { class: "halves" },
            html("p", { class: "hint whole" }, effect(keys)),
            button({ class: "primary", "data-focus": "Keep", onclick: keep }, "Keep it"),
            button({ onclick: () => endTrial() }, "Cancel"),
          )
        : html("p", { class: "hint" }, hint),
      button({ onclick: () => (endTrial(), voiceForm(sheet, toward)) }, "Other words, endings…"),
    ),
  ];
}

function effect(keys) {
  if (shownTrial !== store.trial) return "Trying it…";
  const text = ({ japanese }) => japanese.map(wording).join();
  const isChanged = (key) => tried.has(key) && text(tried.get(key)) !== text(rows.get(key));
  const changed = keys.filter(isChanged);
  return changed.length > 0
    ? `This changes ${changed.length} of ${plural(keys.length, "line")}.`
    : "This changes no line. A role shows most when it is strong and the speech is plain.";
}

const given = (values) => Object.fromEntries(Object.entries(values).filter(([, value]) => value));

function choices(sheet, toward, name, typed, attempt) {
  const [label, usual] = settings(store.state.voices, toward)[name];
  const set = SHARES[typed] ?? typed;
  const counts = drafted(sheet.id, name, toward);
  const guessed = suggested(sheet, name, toward);
  const words = new Set([...usual, ...counts.keys(), guessed, set].filter(Boolean));
  const present = store.trial?.[name] ?? set;
  const chip = (word, ...text) =>
    button(
      {
        "aria-pressed": `${word === present}`,
        "data-focus": `${name} ${word}`,
        onclick: () => attempt(name, word),
      },
      text,
    );
  const shown = (word) => japanese(name === "calls" ? spelled(word, toward) : word);
  const gloss = (word) =>
    name === "role" ? store.state.voices.roles[word.split("-")[0]] : counts.get(word);
  const aside = (word) => gloss(word) && html("small", { lang: "ja" }, gloss(word));
  const grounds = counts.size > 0 ? "uses in the draft" : guessed && ["suggested: ", shown(guessed)];
  return html(
    "section",
    { role: "group", "aria-label": label },
    html("h2", null, label, html("small", null, set ? "✓ set by you" : grounds)),
    html(
      "div",
      { class: "chips" },
      chip("", "Automatic"),
      Array.from(words, (word) => chip(word, shown(word), aside(word))),
    ),
  );
}

/** Show a voice on the lines in view, and then on the rest. */
async function preview(voice, keys, trial) {
  const seen = new Set(lines.onScreen(200).map((row) => row.key));
  const found = new Map();
  for (const part of [[...seen], keys.filter((key) => !seen.has(key))]) {
    if (store.trial !== trial) return;
    if (part.length === 0) continue;
    const own = part.map((key) => rows.get(key));
    const tries = own.flatMap((row) => row.japanese.map(({ at }) => at));
    const response = await post("try_voice", { edit: { edit: "SetVoice", ...voice }, tries });
    const paragraphs = new Map((await response.json()).paragraphs.map((p) => [p.at, p]));
    for (const row of own)
      found.set(row.key, { ...row, japanese: row.japanese.map(({ at }) => paragraphs.get(at)) });
    if (store.trial !== trial) return;
    [tried, shownTrial] = [found, found.size === keys.length ? trial : null];
    update({ trial });
  }
}
