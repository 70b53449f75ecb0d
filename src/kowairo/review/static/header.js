// The bar at the top: the title, the views and the tools.

import { redo, undo } from "./actions.js";
import { byId } from "./dom.js";
import { exportForm } from "./download.js";
import { showKeys } from "./keys.js";
import { store, update, watch } from "./store.js";

export function startHeader(formats) {
  const { title, author } = store.book;
  document.title = [title, "Kowairo"].filter(Boolean).join(" · ");
  byId("title").textContent = title || "Untitled";
  byId("author").textContent = author;
  for (const tab of byId("views").children) {
    tab.addEventListener("click", () => update({ view: tab.dataset.view }));
    watch(["view"], () => (tab.ariaCurrent = tab.dataset.view === store.view ? "page" : null));
  }
  watch(["view"], () => (document.body.dataset.view = store.view));
  watch(["state"], () => {
    offer(byId("undo"), store.state.undoable);
    offer(byId("redo"), store.state.redoable);
  });
  const tools = {
    undo,
    redo,
    export: () => exportForm(formats),
    theme: switchTheme,
    help: showKeys,
  };
  for (const [id, run] of Object.entries(tools)) byId(id).addEventListener("click", run);
}

function offer(tool, summary) {
  Object.assign(tool, { disabled: !summary, title: summary ?? "" });
}

function switchTheme() {
  const { style } = document.documentElement;
  const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || usual) === "dark" ? "light" : "dark";
}
