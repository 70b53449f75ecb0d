// What the page says in words: the legend, the list, and a character's card.

import { button, html, plural } from "../../review/static/dom.js";
import { css } from "./colours.js";
import { authorOf, books, neighboursOf, voices } from "./voices.js";

const LEGEND_ENTRIES = 60;
const ALIASES_SHOWN = 6;
export const LISTED = 100;

const swatched = (colour, text) => html("span", { class: "name", "--solid": css(colour) }, text);
const nameOf = (voice, { colours, group }) => swatched(colours[group[voice]], voices.name[voice]);
const whereOf = (voice) =>
  [books.title[voices.book[voice]], authorOf(voice)].filter(Boolean).join(" · ");

/** Return a button for each of the largest groups among some voices. */
export function legend(among, { labels, colours, group }, only, onToggle) {
  const counts = new Uint32Array(labels.length);
  for (let n = 0; n < among.length; n++) counts[group[among[n]]]++;
  const largest = [...labels.keys()].filter((n) => counts[n]).sort((a, b) => counts[b] - counts[a]);
  const entries = largest.slice(0, LEGEND_ENTRIES);
  if (only !== null && !entries.includes(only)) entries.unshift(only);
  const rest = largest.length - entries.length;
  return [
    entries.map((n) =>
      button(
        { "aria-pressed": String(n === only), "data-group": n, onclick: () => onToggle(n) },
        swatched(colours[n], labels[n]),
        html("small", {}, counts[n].toLocaleString("en")),
      )),
    rest > 0 && html("small", {}, `and ${rest.toLocaleString("en")} more: search for them`),
  ];
}

const entry = (voice, figure, colouring, { onPoint, onChoose }) =>
  html("li", {}, button(
    {
      class: "quiet",
      "data-voice": voice,
      onclick: () => onChoose(voice),
      onpointerenter: () => onPoint(voice),
      onpointerleave: () => onPoint(null),
    },
    nameOf(voice, colouring),
    html("small", {}, figure),
    html("small", { class: "where" }, whereOf(voice)),
  ));

export const listing = (found, colouring, actions) =>
  Array.from(found.slice(0, LISTED), (voice) =>
    entry(voice, plural(voices.lines[voice], "line"), colouring, actions));

export const portrait = (voice, colouring) => [
  nameOf(voice, colouring),
  html("small", {}, `${whereOf(voice)} · ${plural(voices.lines[voice], "line")}`),
  voices.typical_line[voice] ? html("blockquote", {}, `“${voices.typical_line[voice]}”`) : null,
];

const forShell = (word) => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

export function card(voice, colouring, { onSearch, onClose, ...actions }) {
  const book = voices.book[voice];
  const path = `analyses/${books.book[book]}.json`;
  const command = ["kowairo", "similar", path, voices.id[voice], "--library", "."];
  const searching = (label, text) => text !== "" && button({ onclick: () => onSearch(text) }, label);
  const near = neighboursOf(voice).map(([other, likeness]) =>
    entry(other, likeness.toFixed(2), colouring, actions));
  const aliases = voices.aliases[voice].slice(0, ALIASES_SHOWN).join(", ");
  return [
    portrait(voice, colouring),
    aliases !== "" && html("small", {}, `Also called ${aliases}`),
    near.length > 0 && [html("h2", {}, "Sounds most like"), html("ol", { class: "people" }, near)],
    html(
      "div",
      { class: "actions" },
      searching("This book", `${books.title[book]} ${authorOf(voice)}`.trim()),
      searching("This author", authorOf(voice)),
      searching("This name", voices.name[voice]),
    ),
    html("p", { class: "hint" }, `For ${near.length ? "more" : "those who sound most alike"}, run in this folder:`),
    html("code", {}, command.map(forShell).join(" ")),
    button({ class: "quiet close", "aria-label": "Close", onclick: onClose }, "×"),
  ];
}
