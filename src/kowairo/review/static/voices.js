// The page of voices: a map and a table to choose a speaker from, and that speaker's sheet.

import { nameTag } from "./colours.js";
import { button, byId, fill, heading, html, japanese, percent } from "./dom.js";
import { store, update } from "./store.js";
import { voiceMap } from "./voice-map.js";
import { voiceSheet } from "./voice-sheet.js";

const sheetElement = () => byId("voices").querySelector(".voice-sheet");

export function drawVoices(page) {
  const scrolled = sheetElement()?.scrollTop;
  fill(page, content());
  sheetElement()?.scrollTo(0, scrolled);
}

function content() {
  const { voices, busy } = store.state;
  const sheets = voices?.sheets ?? [];
  if (sheets.length === 0) {
    const hint = !voices || busy ? "Finding the voices…" : "No line has a speaker yet.";
    return html("p", { class: "hint" }, hint);
  }
  const chosen = sheets.find((sheet) => sheet.id === store.voiceOf) ?? sheets[0];
  const mapped = sheets.filter((sheet) => Object.hasOwn(voices.places, sheet.id));
  const cut =
    mapped.length < sheets.length ? ` The ${mapped.length} with most lines are shown.` : "";
  return html(
    "div",
    null,
    html(
      "figure",
      null,
      html(
        "figcaption",
        null,
        html("h2", null, "Map of the voices"),
        html("p", { class: "hint" }, `Those who sound alike stand close together.${cut}`),
      ),
      voiceMap(mapped, chosen, choose),
    ),
    voiceSheet(chosen),
    table(sheets, chosen),
  );
}

function choose(id) {
  update({ voiceOf: id });
  const sheet = sheetElement();
  if (getComputedStyle(sheet).position === "sticky") sheet.scrollTo(0, 0);
  else sheet.scrollIntoView();
}

function table(sheets, chosen) {
  const row = ({ id, ja }) => {
    const pressed = { "aria-pressed": String(id === chosen.id), "data-focus": `choose ${id}` };
    return html(
      "tr",
      { onclick: () => choose(id) },
      html("th", { scope: "row" }, button({ class: "quiet", ...pressed }, nameTag(id))),
      html("td", null, japanese(ja.first_person)),
      html("td", null, japanese(ja.second_person)),
      html("td", { class: "number" }, percent(ja.politeness)),
      html("td", { class: "roomy" }, japanese(ja.endings.join("・"))),
    );
  };
  const headings = [heading("Speaker"), heading("I"), heading("You"), heading("Polite", "number")];
  return html(
    "table",
    { class: "all-voices" },
    html("thead", null, html("tr", null, headings, heading("Endings", "roomy"))),
    html("tbody", null, sheets.map(row)),
  );
}
