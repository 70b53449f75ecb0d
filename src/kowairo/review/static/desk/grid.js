// The grid of who calls whom what (呼称表).

import { nameTag } from "../colours.js";
import { button, html, japanese } from "../dom.js";
import { nameOf, store } from "../store.js";
import { voiceForm } from "../voice-form.js";

const MOST = 16;
const LEGEND =
  "Each cell has the speaker’s form of address, their “you” and their politeness; " +
  "the diagonal has their “I” and their role. Click one to set it. Bold is set by you, plain is the draft’s " +
  "usual word, and grey is what the English suggests.";

/** Return how often the draft, where it has voices, gives a speaker each form: commonest first. */
export function drafted(speaker, trait, other) {
  const counts = new Map();
  for (const habit of store.desk.habits) {
    if (habit.speaker !== speaker || habit.trait !== trait) continue;
    for (const [form, count] of other && habit.other !== other ? [] : Object.entries(habit.counts))
      counts.set(form, (counts.get(form) ?? 0) + count);
  }
  return new Map([...counts].sort(([, a], [, b]) => b - a));
}

export function grid(ids) {
  const sheets = ids.flatMap((id) => store.state.voices?.sheets.find((s) => s.id === id) ?? []);
  const shown = sheets.slice(0, MOST);
  const head = shown.map(({ id }) => html("th", { scope: "col" }, nameTag(id)));
  const body = shown.map((sheet) =>
    html(
      "tr",
      null,
      html("th", { scope: "row" }, nameTag(sheet.id)),
      shown.map(({ id }) => html("td", null, cell(sheet, id === sheet.id ? null : id))),
    ),
  );
  const corner = html("td", { class: "hint" }, "Speaker ↓  Listener →");
  const more = sheets.length > MOST && ` These are the ${MOST} who speak most.`;
  return [
    html("h2", null, "Who calls whom what"),
    html("p", { class: "hint" }, LEGEND, more),
    html(
      "div",
      { class: "grid" },
      html(
        "table",
        null,
        html("thead", null, html("tr", null, corner, head)),
        html("tbody", null, body),
      ),
    ),
  ];
}

function cell(sheet, toward) {
  const { id, ja } = sheet;
  const address = toward ? ja.toward[toward] : ja;
  const word = (trait, shown = (form) => form) => {
    const source = [address, ja].find((each) => each?.fixed.includes(trait));
    const [usual] = drafted(id, trait, toward).keys();
    const form = source ? source[trait] : (usual ?? address?.[trait]);
    const origin = source ? "set" : usual === undefined ? "guess" : "drafted";
    return form !== undefined && html("span", { class: origin }, japanese(shown(form)));
  };
  const name = (suffix) => `${store.desk.names[toward] ?? "〜"}${suffix}`;
  const style = (form) => (form === "polite" || form >= 0.5 ? "です・ます" : "常体");
  // A form of address keeps any name in English, as in Smollett船長.
  const title = (calls) =>
    calls.replace(/[A-Z][A-Za-z' .-]*/, (english) => store.desk.names[toward] ?? english);
  const isFixed = (trait) => [address, ja].some((each) => each?.fixed.includes(trait));
  const isNamed =
    !isFixed("calls") && (isFixed("suffix") || drafted(id, "suffix", toward).size > 0);
  const called = address?.calls && !isNamed ? word("calls", title) : word("suffix", name);
  const words = toward
    ? [called, word("second_person"), word("politeness", style)]
    : [word("first_person"), ja.role !== "neutral" && word("role")];
  const label = toward ? `${sheet.name} to ${nameOf(toward)}` : `${sheet.name}’s voice`;
  return button(
    {
      class: toward ? "quiet" : "quiet own",
      "aria-label": label,
      "data-focus": label,
      onclick: () => voiceForm(sheet, toward),
    },
    words.some(Boolean) ? words : html("span", { class: "guess" }, "–"),
  );
}
