// The characters, a column at a time, since there may be a million; and searching them.

/** Read the data elements of a kind, and join their columns. */
function columns(kind, names) {
  const chunks = [...document.querySelectorAll(`script.${kind}`)].map((element) => {
    element.remove();
    return JSON.parse(element.textContent);
  });
  return Object.fromEntries(names.map((name) => [name, [].concat(...chunks.map((c) => c[name]))]));
}

export const books = columns("books", ["book", "title", "author"]);
export const voices = columns(
  "voices",
  ["id", "name", "aliases", "gender", "lines", "notable", "typical_line", "book", "x", "y", "near"],
);
export const authorOf = (voice) => books.author[voices.book[voice]];

/** Return those who sound most like a voice, the nearest first, as [voice, likeness] pairs. */
export const neighboursOf = (voice) =>
  voices.near[voice].flatMap((other, n, flat) => (n % 2 ? [] : [[other, flat[n + 1] / 100]]));

/** Everyone's index, the most talkative first. Every list of voices is kept in this order. */
export const everyone = (() => {
  const size = voices.id.length;
  const keys = Float64Array.from(voices.lines, (lines, voice) => -lines * size + voice).sort();
  return Uint32Array.from(keys, (key) => key - Math.floor(key / size) * size);
})();

const NOT_PLAIN = /[^ -~]/;
const fold = (text) =>
  (NOT_PLAIN.test(text)
    ? text.normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("’", "'")
    : text
  ).toLowerCase();
const credits = books.title.map((title, book) => fold(`${title} ${books.author[book]}`));
const TITLES = new Set("captain capt doctor dr lady lord miss mister mr mrs ms professor sir the".split(" "));
const NAMED = 4; // The worst rank at which all the needed words are in a person's own names.
let foldedNames;

/** Return a pattern for the words that begin so: "anne" is in Annette, but not in Jeanne. */
function beginning(word) {
  const literal = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const end = word === "mr" ? "\\b" : ""; // Or it would find every Mrs.
  return new RegExp(/^[a-z]/.test(word) ? `\\b${literal}${end}` : literal);
}

/** Say how well a person's names fit some words: from 0, all in the name, to 4, none anywhere. */
function fit(words, names) {
  const whole = names.findIndex((name) => words.every((word) => word.test(name)));
  if (whole >= 0) return Math.min(whole, 1);
  const found = words.filter((word) => names.some((name) => word.test(name))).length;
  return found === words.length ? 2 : found ? 3 : 4;
}

/** Return those who have every word in their names, book or author; the best named come first. */
export function search(among, query, isShown = () => true) {
  const typed = fold(query).split(/[\s.,]+/).filter(Boolean);
  if (!typed.length) return among.filter(isShown);
  foldedNames ??= voices.name.map((name, voice) => [name, ...voices.aliases[voice]].map(fold));
  const words = typed.map(beginning);
  const inCredits = words.map((word) => credits.map((credit) => word.test(credit)));
  // A title is welcome in a name but not needed: "Doctor Watson" finds "Dr. Watson".
  const isNeeded = typed.map((word, n) => n === typed.length - 1 || !TITLES.has(word));
  const needed = words.filter((_, n) => isNeeded[n]);
  const ranks = [[], [], [], [], [], [], []];
  for (const voice of among) {
    const names = foldedNames[voice];
    const has = (word, n) =>
      !isNeeded[n] || inCredits[n][voices.book[voice]] || names.some((name) => word.test(name));
    if (!words.every(has)) continue;
    const exact = fit(words, names);
    const rank = exact < 2 ? exact : 2 + fit(needed, names);
    if (rank <= NAMED || isShown(voice)) ranks[rank].push(voice);
  }
  return Uint32Array.from(ranks.flat());
}
