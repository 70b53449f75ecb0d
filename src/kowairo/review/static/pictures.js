// The page of pictures.

import { byId, fill, html } from "./dom.js";
import { network } from "./network.js";
import { presence } from "./presence.js";
import { store, watch } from "./store.js";

const MOST_SPEAKERS = 24;

export function startPictures() {
  watch(["state", "view"], () => store.view === "pictures" && fill(byId("pictures"), figures()));
}

function figures() {
  const speakers = [...store.people.values()].filter((person) => person.lines > 0);
  if (speakers.length === 0) return html("p", { class: "hint" }, "No line has a speaker yet.");
  const shown = speakers.slice(0, MOST_SPEAKERS);
  const cut =
    shown.length < speakers.length ? ` The ${shown.length} with most lines are shown.` : "";
  const figure = (title, caption, picture) =>
    html(
      "figure",
      null,
      html(
        "figcaption",
        null,
        html("h2", null, title),
        html("p", { class: "hint" }, caption + cut),
      ),
      html("div", null, picture),
    );
  return [
    figure("Who speaks to whom", "A thicker tie carries more lines.", network(shown)),
    figure("Who speaks in which chapter", "A taller bar is more lines.", presence(shown)),
  ];
}
