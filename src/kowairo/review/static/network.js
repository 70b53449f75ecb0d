// The dialogue network: speakers around a ring, and an arrow from each to each listener.

import { paint } from "./colours.js";
import { html, plural, svg } from "./dom.js";
import { filterBy } from "./sidebar.js";
import { store } from "./store.js";

const ROW = 44;
const LABEL_ROOM = 210;

export const shorten = (name) => (name.length > 24 ? `${name.slice(0, 23)}…` : name);

export function network(people) {
  const radius = Math.max(150, (ROW * Math.ceil(people.length / 2)) / 2);
  const places = ring(people, radius);
  const pairs = store.state.ties
    .map(([speaker, listener, lines]) => ({
      a: places.get(speaker),
      b: places.get(listener),
      lines,
    }))
    .filter(({ a, b }) => a && b)
    .sort((first, second) => first.lines - second.lines);
  const heaviest = Math.max(...pairs.map((pair) => pair.lines));
  const ties = pairs.map((pair) => ({ ...pair, element: tie(pair, heaviest) }));
  const spotlight = (person) => {
    for (const { a, b, element } of ties) {
      element.classList.toggle(
        "faded",
        person !== null && a.person !== person && b.person !== person,
      );
    }
  };
  const [width, height] = [2 * (radius + LABEL_ROOM), 2 * radius + ROW];
  return svg(
    "svg",
    { class: "network", viewBox: `${-width / 2} ${-height / 2} ${width} ${height}`, width },
    ties.map(({ element }) => element),
    Array.from(places.values(), (place) => node(place, spotlight)),
  );
}

/** Space the speakers evenly by height, not by angle, so that their names never collide. */
function ring(people, radius) {
  // Steps of the golden ratio set the leading speakers far apart, so their ties do not pile up.
  const turn = (person) => (0.2 + 0.618 * people.indexOf(person)) % 1;
  const ordered = people.toSorted((a, b) => turn(a) - turn(b));
  const onRight = Math.ceil(ordered.length / 2);
  return new Map(
    ordered.map((person, index) => {
      const [side, row, rows] =
        index < onRight ? [1, index, onRight] : [-1, index - onRight, ordered.length - onRight];
      const y = side * radius * ((2 * row + 1) / rows - 1);
      const r = 4 + 14 * Math.sqrt(person.lines / people[0].lines);
      return [person.id, { person, side, r, x: side * Math.sqrt(radius ** 2 - y ** 2), y }];
    }),
  );
}

export function networkKey() {
  const item = (label, ...shapes) =>
    html("li", null, svg("svg", { ...paint(null), viewBox: "0 -9 44 18" }, shapes), label);
  const sample = (width) => arrow({ x: 0, y: 0 }, { x: 22, y: 0 }, { x: 44, y: 0, r: -3 }, width);
  const dots = [svg("circle", { cx: 10, r: 4 }), svg("circle", { cx: 28, r: 9 })];
  return html(
    "ul",
    { class: "key hint" },
    item("From speaker to listener, in the speaker’s colour", sample(1.5)),
    item("Thicker is more lines", sample(6)),
    item("Larger is more lines in all", dots),
  );
}

/** Each tie bends to its own right, so that the two directions lie side by side. */
function tie({ a, b, lines }, heaviest) {
  const weight = Math.sqrt(lines / heaviest);
  const aside = 18 / Math.hypot(b.x - a.x, b.y - a.y);
  const bend = {
    x: (a.x + b.x) * 0.2 - (b.y - a.y) * aside,
    y: (a.y + b.y) * 0.2 + (b.x - a.x) * aside,
  };
  return svg(
    "g",
    { ...paint(a.person.id, "tie"), opacity: 0.3 + 0.5 * weight },
    svg("title", null, `${a.person.name} to ${b.person.name}: ${plural(lines, "line")}`),
    arrow(a, bend, b, 0.6 + 8 * weight ** 1.5),
  );
}

/** Draw a curve whose head stops just short of the circle at its end. */
function arrow(start, bend, end, width) {
  const distance = Math.hypot(end.x - bend.x, end.y - bend.y);
  const [dx, dy] = [(end.x - bend.x) / distance, (end.y - bend.y) / distance];
  const at = (back, aside = 0) => [end.x - dx * back - dy * aside, end.y - dy * back + dx * aside];
  const [tip, half] = [end.r + 3, 3 + 0.8 * width];
  const base = tip + 2 * half;
  const d = `M${start.x} ${start.y}Q${bend.x} ${bend.y} ${at(base - 0.5)}`;
  return [
    svg("path", { d, "stroke-width": width }),
    svg("polygon", { points: [at(tip), at(base, half), at(base, -half)].join(" ") }),
  ];
}

function node({ person, side, x, y, r }, spotlight) {
  return svg(
    "g",
    {
      ...paint(person.id, "node"),
      onclick: () => filterBy(person.id),
      onpointerenter: () => spotlight(person),
      onpointerleave: () => spotlight(null),
    },
    svg("title", null, `${person.name}: ${plural(person.lines, "line")}`),
    svg("circle", { cx: x, cy: y, r }),
    svg(
      "text",
      { x: x + side * (r + 8), y, "text-anchor": side > 0 ? "start" : "end" },
      shorten(person.name),
    ),
  );
}
