// The dialogue network: speakers around a ring, and ties across it.

import { paint } from "./colours.js";
import { plural, svg } from "./dom.js";
import { filterBy } from "./sidebar.js";
import { store } from "./store.js";

const ROW = 44;
const LABEL_ROOM = 210;

export const shorten = (name) => (name.length > 24 ? `${name.slice(0, 23)}…` : name);

export function network(people) {
  const radius = Math.max(150, (ROW * Math.ceil(people.length / 2)) / 2);
  const places = ring(people, radius);
  const pairs = undirected(places);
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
    Array.from(places.values(), (place) => node(place, people[0].lines, spotlight)),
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
      return [person.id, { person, side, x: side * Math.sqrt(radius ** 2 - y ** 2), y }];
    }),
  );
}

/** Join the two directions of each tie, the lightest first so that it is drawn underneath. */
function undirected(places) {
  const pairs = new Map();
  for (const [speaker, listener, lines] of store.state.ties) {
    const [a, b] = [places.get(speaker), places.get(listener)];
    if (!a || !b) continue;
    const key = JSON.stringify([speaker, listener].sort());
    const known = pairs.get(key);
    const lead = known?.lines > lines ? known : { a, b };
    pairs.set(key, { a: lead.a, b: lead.b, lines: lines + (known?.lines ?? 0) });
  }
  return [...pairs.values()].sort((first, second) => first.lines - second.lines);
}

function tie({ a, b, lines }, heaviest) {
  const weight = Math.sqrt(lines / heaviest);
  const bend = [(a.x + b.x) * 0.12, (a.y + b.y) * 0.12];
  return svg(
    "path",
    {
      ...paint(a.person.id, "tie"),
      d: `M${a.x} ${a.y}Q${bend} ${b.x} ${b.y}`,
      "stroke-width": 0.6 + 11 * weight ** 1.5,
      "stroke-opacity": 0.25 + 0.45 * weight,
    },
    svg("title", null, `${a.person.name} and ${b.person.name}: ${plural(lines, "line")}`),
  );
}

function node({ person, side, x, y }, mostLines, spotlight) {
  const r = 4 + 14 * Math.sqrt(person.lines / mostLines);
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
