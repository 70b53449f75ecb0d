// The controls, and what they do to the list and the plot.

import { byId, fill, plural } from "../../review/static/dom.js";
import { colourings } from "./colours.js";
import { LISTED, card, legend, listing, portrait } from "./panel.js";
import { Plot } from "./plot.js";
import { books, everyone, neighboursOf, search, voices } from "./voices.js";

const leading = everyone.filter((voice) => voices.notable[voice]);
const plot = new Plot(byId("plot"), { onPoint: showTip, onChoose: choose });
const onPoint = (pointed) => plot.update({ pointed });
let only = null; // The one group of the legend that is shown.

function refresh() {
  const colouring = colourings[byId("colouring").value];
  const query = byId("search").value;
  const shown = byId("minor").checked ? everyone : leading;
  // A minor character who is asked for by name is found without the box being ticked.
  const matching = search(everyone, query, (voice) => byId("minor").checked || voices.notable[voice]);
  const found = only === null ? matching : matching.filter((v) => colouring.group[v] === only);
  plot.update({ shown, found, colouring, pointed: null });
  fill(byId("legend"), legend(matching, colouring, only, toggle));
  fill(byId("results"), listing(found, colouring, { onPoint, onChoose: choose })).scrollTop = 0;
  byId("found").textContent = summary(found, query);
  choose(plot.scene.chosen);
}

function summary(found, query) {
  if (found.length > LISTED) return `The first ${LISTED} of ${plural(found.length, "character")}`;
  if (found.length) return plural(found.length, "character");
  const isMinor = !byId("minor").checked && search(everyone, query).length;
  return isMinor ? "Only minor characters match." : "Nobody matches.";
}

function toggle(group) {
  only = only === group ? null : group;
  refresh();
  byId("legend").querySelector(`[data-group="${group}"]`)?.focus();
}

function choose(chosen) {
  const near = chosen === null ? [] : neighboursOf(chosen).map(([voice]) => voice);
  const isNew = chosen !== plot.scene.chosen;
  plot.update({ chosen, near, pointed: null });
  for (const row of byId("results").querySelectorAll("button")) {
    row.setAttribute("aria-current", Number(row.dataset.voice) === chosen);
  }
  byId("card").hidden = chosen === null;
  if (chosen === null) return;
  const actions = { onPoint, onChoose: choose, onSearch: searchFor, onClose: () => choose(null) };
  fill(byId("card"), card(chosen, plot.scene.colouring, actions));
  if (!isNew) return;
  byId("card").scrollTop = 0;
  plot.reveal(chosen);
}

function searchFor(text) {
  [byId("search").value, only] = [text, null];
  if (isCoveringList()) choose(null);
  refresh();
}

const isCoveringList = () => byId("card").offsetLeft === byId("results").offsetLeft;

function showTip(voice, x, y) {
  const tip = byId("tip");
  tip.hidden = voice === null;
  plot.canvas.classList.toggle("pointing", voice !== null);
  if (voice === null) return;
  fill(tip, portrait(voice, plot.scene.colouring));
  const beside = (at, size, room) => Math.max(0, at + 16 + size < room ? at + 16 : at - 16 - size);
  tip.style.left = `${beside(x, tip.offsetWidth, plot.canvas.clientWidth)}px`;
  tip.style.top = `${beside(y, tip.offsetHeight, plot.canvas.clientHeight)}px`;
}

let typing;
byId("search").addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(refresh, 100);
});
byId("search").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  clearTimeout(typing);
  refresh();
  choose(plot.scene.found[0] ?? null);
});
byId("colouring").addEventListener("change", () => searchFor(byId("search").value));
byId("minor").addEventListener("change", () => {
  refresh();
  plot.fit();
});
byId("zoom-in").addEventListener("click", () => plot.zoom(2));
byId("zoom-out").addEventListener("click", () => plot.zoom(0.5));
byId("zoom-all").addEventListener("click", () => plot.fit());
addEventListener("keydown", ({ key }) => key === "Escape" && choose(null));

byId("total").textContent =
  `${plural(everyone.length, "voice")} from ${plural(books.book.length, "book")}`;
byId("minor").checked = leading.length < 10;
refresh();
plot.fit();
