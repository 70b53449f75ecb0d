// Who speaks in which chapter: a row of bars for each speaker.

import { paint } from "./colours.js";
import { plural, svg } from "./dom.js";
import { goTo } from "./moves.js";
import { shorten } from "./network.js";
import { chapterAt, store } from "./store.js";

const ROW = 30;
const LABEL_ROOM = 205;
const PLOT_WIDTH = 735;
const LETTER_WIDTH = 7;

export function presence(people) {
  const { chapters } = store.book;
  const cells = new Map(people.map((person) => [person.id, chapters.map(() => [])]));
  for (const quote of store.state.quotes)
    cells.get(quote.speaker)?.[chapterAt(quote.start)].push(quote);
  const most = [...cells.values()].flat().reduce((max, lines) => Math.max(max, lines.length), 0);
  const column = Math.min(90, Math.max(4, PLOT_WIDTH / chapters.length));
  const [width, height] = [LABEL_ROOM + column * chapters.length, ROW * (people.length + 1)];
  const rows = people.map((person, index) =>
    svg(
      "g",
      { ...paint(person.id), transform: `translate(${LABEL_ROOM} ${ROW * (index + 1)})` },
      svg("text", { x: -12, y: -9, "text-anchor": "end" }, shorten(person.name)),
      svg("line", { x2: column * chapters.length }),
      cells
        .get(person.id)
        .map((lines, chapter) => lines.length > 0 && bar(lines, chapter, column, most)),
    ),
  );
  let free = 0;
  const ticks = chapters.map(({ number, title }, index) => {
    const x = LABEL_ROOM + column * (index + 0.5);
    const label = number || initials(title, column);
    const reach = (label.length * LETTER_WIDTH) / 2;
    if (x - reach < free) return null;
    free = x + reach + LETTER_WIDTH;
    return svg("text", { class: "tick", x, y: height - 14 }, label, svg("title", null, title));
  });
  return svg(
    "svg",
    { class: "presence", viewBox: `0 0 ${width + 10} ${height}`, width },
    rows,
    ticks,
  );
}

/** Shorten the title of a chapter without a number to fit its column: "Letter 1" becomes "L1". */
function initials(title, column) {
  if (title.length * LETTER_WIDTH < column) return title;
  return title.replace(/(\p{L})\p{L}*|\P{N}/gu, "$1").slice(0, 3);
}

/** The square root keeps one long story within the story from flattening every other bar. */
function bar(lines, chapter, column, most) {
  const height = Math.max(2, (ROW - 4) * Math.sqrt(lines.length / most));
  const box = { x: column * (chapter + 0.1), y: -height, width: column * 0.8, height };
  const title = `${store.book.chapters[chapter].title}: ${plural(lines.length, "line")}`;
  return svg("rect", { ...box, onclick: () => goTo(lines[0].index) }, svg("title", null, title));
}
