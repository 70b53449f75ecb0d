// The page of pictures.

import { fill, html } from "./dom.js";
import { network, networkKey } from "./network.js";
import { presence } from "./presence.js";
import { store } from "./store.js";

const MOST_SPEAKERS = 24;
const TIES = "Point at a name to see its arrows alone, or click it for its lines.";
const BARS = "A taller bar is more lines; click it to go there. The chapters run along the foot.";

export const drawPictures = (page) => fill(page, figures());

function figures() {
  const speakers = [...store.people.values()].filter((person) => person.lines > 0);
  if (speakers.length === 0) return html("p", { class: "hint" }, "No line has a speaker yet.");
  const shown = speakers.slice(0, MOST_SPEAKERS);
  const cut =
    shown.length < speakers.length ? ` The ${shown.length} with most lines are shown.` : "";
  const figure = (title, caption, picture, key) =>
    html(
      "figure",
      null,
      html(
        "figcaption",
        null,
        html("h2", null, title),
        html("p", { class: "hint" }, caption + cut),
        key,
      ),
      html("div", null, picture),
    );
  return [
    figure("Who speaks to whom", TIES, network(shown), networkKey()),
    figure("Who speaks in which chapter", BARS, presence(shown)),
  ];
}
