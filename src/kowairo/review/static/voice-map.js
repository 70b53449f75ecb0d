// The map of the voices: a dot for each speaker, on the two directions in which they differ most.

import { paint } from "./colours.js";
import { plural, svg } from "./dom.js";
import { shorten } from "./network.js";
import { store } from "./store.js";

const [WIDEST, HEIGHT, EDGE] = [560, 420, 36];
const [LETTER, LINE] = [7.4, 16];
const ROWS = [0, -1, 1, -2, 2, -3, 3, -4, 4, -5, 5, -6, 6];

export function voiceMap(sheets, chosen, choose) {
  const width = Math.max(380, Math.min(WIDEST, innerWidth));
  const places = sheets.map((sheet) => store.state.voices.places[sheet.id]);
  const [xs, ys] = [width, HEIGHT].map((size, axis) =>
    spread(
      places.map((p) => p[axis]),
      size,
    ),
  );
  const most = Math.max(1, ...sheets.map((sheet) => sheet.lines));
  const dots = sheets.map((sheet, index) => {
    return { sheet, x: xs[index], y: ys[index], r: 4 + 9 * Math.sqrt(sheet.lines / most) };
  });
  const taken = dots.map(({ x, y, r }) => ({ x: x - r, y: y - r, width: 2 * r, height: 2 * r }));
  const labels = dots.map((dot) => label(dot, taken, width));
  return svg(
    "svg",
    { class: "voice-map", viewBox: `0 0 ${width} ${HEIGHT}` },
    dots.map((dot, index) => leader(dot, labels[index])),
    dots.map((dot, index) => node(dot, labels[index], dot.sheet === chosen, choose)),
  );
}

function spread(values, size) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return values.map(
    (v) => EDGE + (size - 2 * EDGE) * (high > low ? (v - low) / (high - low) : 0.5),
  );
}

/** Put a name in the nearest free place, so that those who come first stand by their dots. */
function label({ sheet, x, y, r }, taken, mapWidth) {
  const text = shorten(sheet.name);
  const width = LETTER * text.length;
  const boxes = ROWS.flatMap((row) =>
    (row === 0 ? [1, -1] : [0, 1, -1]).map((side) => {
      const anchor = [x + side * (r + 6), y + row * LINE + Math.sign(row) * (r - 6)];
      const corner = { x: anchor[0] - (width * (1 - side)) / 2, y: anchor[1] - LINE / 2 };
      return { ...corner, width, height: LINE, text, anchor, side, row };
    }),
  ).filter((b) => b.x >= 0 && b.x + width <= mapWidth && b.y >= 0 && b.y + LINE <= HEIGHT);
  const box = boxes.find((a) => !taken.some((b) => overlap(a, b))) ?? boxes[0];
  taken.push(box);
  return box;
}

const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

const leader = ({ sheet, x, y }, { anchor: [x2, y2], row }) =>
  row !== 0 &&
  svg("line", { ...paint(sheet.id), x1: x, y1: y, x2, y2: y2 - (Math.sign(row) * LINE) / 3 });

const node = ({ sheet, x, y, r }, { anchor, side, text }, isChosen, choose) =>
  svg(
    "g",
    { ...paint(sheet.id, "node"), onclick: () => choose(sheet.id) },
    svg("title", null, `${sheet.name}: ${plural(sheet.lines, "line")}`),
    isChosen && svg("circle", { class: "ring", cx: x, cy: y, r: r + 2 }),
    svg("circle", { cx: x, cy: y, r }),
    svg(
      "text",
      { x: anchor[0], y: anchor[1], "text-anchor": ["end", "middle", "start"][side + 1] },
      text,
    ),
  );
