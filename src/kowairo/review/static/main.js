// Starting the page, from the server or from the data that an exported file holds.

import { setDesk } from "./desk/draft.js";
import { startHeader } from "./header.js";
import { startKeys } from "./keys.js";
import { startLine } from "./line.js";
import { startMoves } from "./moves.js";
import { startPlace } from "./place.js";
import { startProgress } from "./progress.js";
import { startReader } from "./reader.js";
import { startSearch } from "./search.js";
import { keepInSync, post, showTrouble } from "./server.js";
import { startSidebar } from "./sidebar.js";
import { setBook, setState, store } from "./store.js";
import { focusText, paragraphsInView, startViews } from "./views.js";

async function start() {
  const embedded = document.querySelector("script.embedded");
  store.readOnly = embedded !== null;
  document.body.classList.toggle("read-only", store.readOnly);
  const opened = embedded ? JSON.parse(embedded.textContent) : await (await post("open")).json();
  setBook(opened.book);
  setState(opened.state);
  if (opened.desk) {
    store.view = "desk";
    setDesk(opened.desk);
  }
  startHeader(opened.formats);
  startReader();
  startSidebar();
  startLine();
  if (!store.readOnly) startProgress();
  startViews();
  startSearch();
  startMoves();
  startKeys();
  startPlace();
  focusText();
  if (!store.readOnly) keepInSync(paragraphsInView);
}

start().catch((error) => showTrouble(error.message));
