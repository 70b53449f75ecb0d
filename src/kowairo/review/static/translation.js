// Starting the read-only page that `kowairo translate` writes.

import { setDesk } from "./desk/draft.js";
import { startParallel } from "./desk/parallel.js";
import { RowList } from "./desk/rows.js";
import { button, byId, fill, html, plural } from "./dom.js";
import { store } from "./store.js";

const STATES = { accepted: "Accepted. ", rejected: "Left as drafted. " };
const { title, author, people, desk } = JSON.parse(
  document.querySelector("script.embedded").textContent,
);

const todo = (advice, label) => `At the desk (kowairo review): ${label ? "Accept it." : advice}`;

function notes(row) {
  const own = row.japanese.flatMap(({ items, fixed }) => [
    fixed && html("li", null, `The translator has ${fixed} this line.`),
    items.map(({ label, kind, state, reason, advice, made }) =>
      html(
        "li",
        { class: made || state !== "open" ? null : "flag" },
        label && [html("b", { lang: "ja" }, label), " ", html("i", null, kind)],
        html("span", null, STATES[state], reason, !made && state === "open" && ` ${todo(advice, label)}`),
      ),
    ),
  ]);
  const failures = row.failures.map((cause) =>
    html("li", { class: "flag" }, `Not translated: ${cause}. Run the same command to try again.`),
  );
  return html("ul", { class: "notes" }, failures, own);
}

function figures() {
  const items = desk.rows.flatMap((row) => row.japanese).flatMap((each) => each.items);
  const made = items.filter(({ made, state }) => (state === "open" ? made : state === "accepted"));
  const flagged = items.filter(({ made, state }) => !made && state === "open");
  return `${plural(made.length, "change")}, ${plural(flagged.length, "flag")}`;
}

function report() {
  const [headings, ...body] = desk.report;
  const row = (tag, cells) =>
    html(
      "tr",
      null,
      cells.map((cell) => html(tag, null, cell)),
    );
  const table = html(
    "table",
    null,
    row("th", headings),
    body.map((cells) => row("td", cells)),
  );
  const dialog = html(
    "dialog",
    { class: "report", "aria-label": "Consistency" },
    html("h2", null, "Consistency, before → after"),
    html("div", null, table),
    html("p", { class: "hint" }, desk.legend),
    button({ class: "quiet", "aria-label": "Close", onclick: () => dialog.close() }, "×"),
  );
  document.body.append(dialog);
  return body.length > 0 && button({ onclick: () => dialog.showModal() }, "Consistency");
}

store.people = new Map(people.map((person) => [person.id, person]));
document.title = title;
byId("title").textContent = title;
byId("author").textContent = author;
setDesk({ ...desk, draft: title, edition: 0 });
const list = new RowList(notes);
const bar = html("div", { class: "bar" });
fill(byId("translation"), bar, list.element);
fill(bar, startParallel(list), html("span", { class: "draft-name" }, figures()), report());
list.element.focus({ preventScroll: true });
