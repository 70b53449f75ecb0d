// Each speaker's colour. It always goes with their name, and never stands alone.

import { html } from "./dom.js";
import { nameOf, store } from "./store.js";

// Ordered so that the leading characters, who come first, are the furthest apart.
const HUES = [250, 30, 155, 315, 75, 200, 355, 120, 285, 55, 175, 225];
const hues = new Map();

/** Return the attributes that paint an element for a speaker. Edits never reshuffle colours. */
export function paint(id, classes = "") {
  if (!store.people.has(id)) return { class: `voice nobody ${classes}` };
  if (!hues.has(id)) {
    for (const other of store.people.keys()) {
      if (!hues.has(other)) hues.set(other, HUES[hues.size % HUES.length]);
    }
  }
  return { class: `voice ${classes}`, "--hue": hues.get(id) };
}

export const nameTag = (id) => html("span", paint(id, "name"), nameOf(id));
