// The grid of who calls whom what (呼称表).

import { nameTag } from "../colours.js";
import { button, html, japanese, percent } from "../dom.js";
import { nameOf, store } from "../store.js";
import { voiceForm } from "../voice-form.js";

const MOST = 16;
const LEGEND =
  "Each cell has the speaker’s form of address, their “you” and their politeness; " +
  "the diagonal has their “I” and their role. Click one to set it. Bold is set by you, " +
  "plain is the draft’s usual word, and grey is a suggestion.";
const STYLES = { polite: "です・ます", 1: "です・ます", plain: "常体", 0: "常体" };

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

/** Return what revoicing chooses toward someone, or most often; or else what the sheet says. */
export function suggested({ id, ja }, trait, toward) {
  const chosen = store.desk.usual.filter(([who, , what]) => who === id && what === trait);
  const forms = chosen.filter(([, other]) => !toward || other === toward).map((each) => each[3]);
  const count = (form) => forms.filter((each) => each === form).length;
  const [form] = forms.toSorted((a, b) => count(b) - count(a));
  const guess = form ?? ja.toward[toward]?.[trait] ?? ja[trait];
  return typeof guess === "number" ? (guess >= 0.5 ? "polite" : "plain") : guess;
}

/** Put a person's names in a form of address, such as Smollett船長, as the draft spells them. */
export function spelled(form, id) {
  const names = new Map(Object.entries(store.desk.names[id] ?? {}));
  return form.replace(/\p{sc=Latin}[\p{sc=Latin}'’.-]*/gu, (word) => names.get(word) ?? word);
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
  const more = sheets.length > MOST && ` These ${MOST} speak most; choose any other on the left.`;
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
  const setter = (trait) => [address, ja].find((each) => each?.fixed.includes(trait));
  const shown = (origin, form) => form && html("span", { class: origin }, japanese(form));
  const word = (trait, worded = (form) => form) => {
    const [usual] = drafted(id, trait, toward).keys();
    if (setter(trait)) return shown("set", worded(setter(trait)[trait]));
    if (usual) return shown("drafted", worded(usual));
    return address && shown("guess", worded(suggested(sheet, trait, toward)));
  };
  const called = () => {
    const [usual] = drafted(id, "suffix", toward).keys();
    const name = spelled(nameOf(toward).split(" ").at(-1), toward);
    if (setter("calls")?.calls) return shown("set", spelled(setter("calls").calls, toward));
    if (setter("suffix")) return shown("set", name + setter("suffix").suffix);
    if (usual) return shown("drafted", usual);
    return address && shown("guess", spelled(address.calls, toward) || name + address.suffix);
  };
  const style = (form) => STYLES[form] ?? `です・ます ${percent(form)}`;
  const words = toward
    ? [called(), word("second_person"), word("politeness", style)]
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
