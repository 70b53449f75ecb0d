// A message that shows for a few seconds.

import { byId } from "./dom.js";

let timer;

export function toast(message) {
  const element = Object.assign(byId("toast"), { textContent: message, hidden: false });
  clearTimeout(timer);
  timer = setTimeout(() => (element.hidden = true), 3000 + 40 * message.length);
}
