// Correcting lines. Each action waits its turn, and only then looks at what is chosen.

import { goTo, nextInQueue, step } from "./moves.js";
import { firstIndex } from "./offsets.js";
import { pickCharacter } from "./picker.js";
import { inTurn, send } from "./server.js";
import { focused, store, update } from "./store.js";
import { toast } from "./toast.js";

const MOST_CHOICES = 5;
const NEARBY_LINES = 12;

export const edit = (name, fields) => send("edit", { edit: { edit: name, ...fields } });

/** Make an edit whose result may be out of sight, and say that it is done. */
export async function save(name, fields) {
  await edit(name, fields);
  toast(`${store.state.undoable}.`);
}

/** Return the merge that the last answer hints at, while a line so answered is chosen. */
export function suggestion() {
  const merge = store.state.suggestion;
  return merge && focused()?.confirmed && focused().speaker === merge.into ? merge : null;
}

export const acceptMerge = () =>
  inTurn(async () => {
    if (!suggestion()) return;
    await save("Merge", suggestion());
    if (store.inQueue) nextInQueue();
  });

/** Return the speakers that the digits offer: the model's alternatives, then whoever is near. */
export function choices() {
  const { quotes } = store.state;
  const quote = focused();
  const nearby = quotes
    .slice(Math.max(0, quote.index - NEARBY_LINES), quote.index + NEARBY_LINES)
    .sort((a, b) => Math.abs(a.index - quote.index) - Math.abs(b.index - quote.index));
  const odds = new Map(store.chosen.length === 1 ? quote.alternatives : []);
  const ids = new Set([...odds.keys(), ...nearby.map((q) => q.speaker), ...store.people.keys()]);
  if (sharedSpeaker() !== undefined) ids.delete(sharedSpeaker());
  const known = [...ids].filter((id) => store.people.has(id));
  return known.slice(0, MOST_CHOICES).map((id) => ({ id, probability: odds.get(id) }));
}

/** Return the speaker of every chosen line, or undefined if they differ. */
export function sharedSpeaker() {
  const { speaker } = focused();
  return store.chosen.every((i) => store.state.quotes[i].speaker === speaker) ? speaker : undefined;
}

export const confirm = () =>
  inTurn(async () => {
    if (!focused()) return nextInQueue();
    if (sharedSpeaker() === undefined) return toast("These lines have different speakers.");
    const isReading = !store.inQueue && store.chosen.length === 1;
    await answer("Assign", { speaker: sharedSpeaker() });
    if (isReading) step(1);
  });

export const assign = (speaker) => inTurn(() => focused() && answer("Assign", { speaker }));

export const assignByDigit = (digit) =>
  inTurn(() => {
    const choice = focused() && choices()[digit - 1];
    return choice && answer("Assign", { speaker: choice.id });
  });

/** The picker opens out of turn, or the letters of a name typed at once would act as commands. */
export function assignByName() {
  if (!focused()) return;
  const picking = pickCharacter();
  inTurn(async () => {
    const picked = await picking;
    if (!picked || !focused()) return;
    await (picked.id ? answer("Assign", { speaker: picked.id }) : answer("Add", picked));
  });
}

export const markSpeech = () =>
  inTurn(async () => {
    if (!store.selection) return toast("Select the spoken words first.");
    const [start] = store.selection;
    await mark("MarkSpeech", store.selection);
    goTo(firstIndex(store.state.quotes, (quote) => quote.end > start));
  });

export const markNarration = () =>
  inTurn(async () => {
    if (store.selection) return mark("MarkNarration", store.selection);
    if (store.chosen.length !== 1) return;
    await mark("MarkNarration", [focused().start, focused().end]);
    if (store.inQueue) nextInQueue();
  });

export const undo = () => travel("undo", "undoable", "Undone");

export const redo = () => travel("redo", "redoable", "Redone");

async function answer(name, fields) {
  await edit(name, { quotes: store.chosen, ...fields });
  if (store.inQueue && !suggestion()) nextInQueue();
}

async function mark(name, span) {
  const [start, end] = span.map(store.book.offsets.toPoints);
  await edit(name, { start, end });
  getSelection().removeAllRanges();
  update({ selection: null });
}

/** Undo or redo, and go back to the line that the edit was about. */
const travel = (call, field, verb) =>
  inTurn(async () => {
    const { [field]: summary, quotes } = store.state;
    if (!summary) return;
    await send(call);
    toast(`${verb}: ${summary}.`);
    const before = new Map(quotes.map((quote) => [quote.start, quote.confirmed]));
    const line = store.state.quotes.find((quote) => before.get(quote.start) !== quote.confirmed);
    if (line && store.view === "book") goTo(line.index, store.inQueue);
  });
