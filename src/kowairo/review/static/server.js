// Talking to the server. Calls run one at a time, each on the result of the one before.

import { setDesk } from "./desk/draft.js";
import { byId } from "./dom.js";
import { isAtDesk, setState, store, update, watch } from "./store.js";
import { toast } from "./toast.js";

const IDLE_MS = 1500;
const WAITING_MS = 80;
const LOST = "The server is not answering, so nothing can be corrected. Earlier work is saved.";
const RESTARTED = "The server was started again. Open the new address that it printed.";
let tail = Promise.resolve();
let timer;
let inView;

/** Run a task after those before it, so that no call overtakes another. */
export function inTurn(task) {
  tail = tail.then(task).catch((error) => toast(error.message));
  return tail;
}

/** Say what the page is showing. With no version, only someone's edit is news to it. */
function shown() {
  const voices = store.view === "voices" || isAtDesk();
  const { revision, version, deciding, voices: had } = store.state ?? {};
  const { stamp, edition } = store.desk ?? {};
  return {
    revision,
    voices,
    version: voices && !had ? "" : voices || deciding ? version : null,
    ...(isAtDesk() && { desk: { stamp, in_view: inView() }, edition }),
  };
}

export async function post(call, body = {}) {
  const response = await fetch(`api/${call}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ ...shown(), ...body }),
  }).catch(() => Promise.reject(new Error(LOST)));
  if (response.ok) return response;
  if (response.status === 403) throw new Error(RESTARTED);
  const failure = await response.json().catch(() => ({}));
  adopt(failure);
  const message = failure.error ?? "The server failed; the terminal that runs it says why.";
  throw Object.assign(new Error(message), { taken: failure.taken, outdated: "state" in failure });
}

/** Make a call that may change the analysis, and show the result. */
export async function send(call, body) {
  adopt(await (await post(call, body)).json());
  const { deciding, busy, voices } = store.state;
  const wantsVoices = store.view === "voices" || isAtDesk();
  const isWaiting =
    deciding || (wantsVoices && (busy || !voices)) || (isAtDesk() && store.desk?.working);
  syncIn(isWaiting ? WAITING_MS : IDLE_MS);
}

/**
 * Keep up with other tabs and programs, and with a model that is still deciding.
 * `paragraphsInView` gives those of the draft that should follow a change first.
 */
export function keepInSync(paragraphsInView) {
  inView = paragraphsInView;
  document.addEventListener("visibilitychange", () => syncIn(0));
  watch(["view"], () => (store.view === "voices" || isAtDesk()) && syncIn(0));
  syncIn(0);
}

export function showTrouble(message) {
  Object.assign(byId("trouble"), { textContent: message, hidden: !message });
}

function syncIn(delay) {
  clearTimeout(timer);
  if (!document.hidden) timer = setTimeout(() => inTurn(sync), delay);
}

async function sync() {
  try {
    await send("sync");
    showTrouble("");
  } catch (error) {
    showTrouble(error.message);
    syncIn(IDLE_MS);
  }
}

function adopt({ state, history, desk }) {
  if (state && state.edition !== store.state.edition) return location.reload();
  if (state) setState(state);
  // A decision about the draft leaves the book as it is, so that is not drawn again.
  if (history) update({ history: Object.assign(store.state, history) });
  if (desk) setDesk(desk);
}
