// Talking to the server. Calls run one at a time, each on the result of the one before.

import { byId } from "./dom.js";
import { setState, store } from "./store.js";
import { toast } from "./toast.js";

const IDLE_MS = 1500;
const DECIDING_MS = 80;
const LOST = "The server is not answering, so nothing can be corrected. Earlier work is saved.";
let tail = Promise.resolve();
let timer;

/** Run a task after those before it, so that quick keystrokes neither overtake nor get lost. */
export function inTurn(task) {
  tail = tail.then(task).catch((error) => toast(error.message));
  return tail;
}

export async function post(call, body = {}) {
  const response = await fetch(`api/${call}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ revision: store.state?.revision, ...body }),
  }).catch(() => Promise.reject(new Error(LOST)));
  if (response.ok) return response;
  const failure = await response.json().catch(() => ({}));
  if (failure.state) adopt(failure.state);
  throw new Error(failure.error ?? "The server failed; the terminal that runs it says why.");
}

/** Make a call that may change the analysis, and show the result. */
export async function send(call, body) {
  const { state } = await (await post(call, body)).json();
  if (state) adopt(state);
  syncIn(store.state.deciding ? DECIDING_MS : IDLE_MS);
}

/** Keep up with other tabs and programs, and with a model that is still deciding. */
export function keepInSync() {
  document.addEventListener("visibilitychange", () => syncIn(0));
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

function adopt(state) {
  if (state.edition === store.state.edition) setState(state);
  else location.reload();
}
