// The two ways to colour the dots. Each sorts the voices into groups, and gives each a colour.

import { books, voices } from "./voices.js";

const GREY = [140, 138, 132];

function hue(degrees, lightness) {
  const channel = (n) => {
    const k = (n + degrees / 30) % 12;
    const spread = 0.68 * Math.min(lightness, 1 - lightness);
    return Math.round(255 * (lightness - spread * Math.max(-1, Math.min(k - 3, 9 - k, 1))));
  };
  return [channel(0), channel(8), channel(4)];
}

function byGender() {
  const labels = ["female", "male", "unknown"];
  return {
    labels,
    colours: [[226, 104, 44], [48, 128, 208], GREY],
    group: Uint32Array.from(voices.gender, (gender) => labels.indexOf(gender)),
  };
}

function byAuthor() {
  const counts = new Map();
  for (const author of books.author) counts.set(author, (counts.get(author) ?? 0) + 1);
  // Steps of the golden angle keep the authors with the most books the furthest apart.
  const authors = [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a));
  const numbers = new Map(authors.map((author, number) => [author, number]));
  const ofBook = books.author.map((author) => numbers.get(author));
  return {
    labels: authors.map((author) => author || "author unknown"),
    colours: authors.map((author, n) =>
      author ? hue((210 + n * 137.508) % 360, [0.48, 0.38, 0.6][n % 3]) : GREY),
    group: Uint32Array.from(voices.book, (book) => ofBook[book]),
  };
}

export const colourings = { gender: byGender(), author: byAuthor() };
export const css = (colour) => `rgb(${colour.join(" ")})`;
