// The bar at the top: the title and the tools.

import { redo, undo } from "./actions.js";
import { hasDraft } from "./desk/draft.js";
import { exportTranslation } from "./desk/files.js";
import { byId } from "./dom.js";
import { exportForm } from "./download.js";
import { showKeys } from "./keys.js";
import { switchTheme } from "./place.js";
import { isAtDesk, store, watch } from "./store.js";

export function startHeader(formats) {
  const { title, author } = store.book;
  document.title = [title, "Kowairo"].filter(Boolean).join(" · ");
  byId("title").textContent = title || "Untitled";
  byId("author").textContent = author;
  watch(["state", "history"], () => {
    offer(byId("undo"), store.state.undoable);
    offer(byId("redo"), store.state.redoable);
  });
  const tools = {
    undo,
    redo,
    export: () => (isAtDesk() && hasDraft() ? exportTranslation() : exportForm(formats)),
    theme: switchTheme,
    help: showKeys,
  };
  for (const [id, run] of Object.entries(tools)) byId(id).addEventListener("click", run);
}

function offer(tool, summary) {
  Object.assign(tool, { disabled: !summary, title: summary ?? "" });
}
