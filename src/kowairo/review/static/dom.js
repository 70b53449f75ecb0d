// Building elements. Strings only ever become text nodes, so a book cannot inject markup.

export const byId = (id) => document.getElementById(id);

export const html = (tag, attributes, ...children) =>
  build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Replace an element's children. Arrays are flattened, and false, null or "" is left out. */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) element.append(child);
  }
  return element;
}

export const button = (attributes, ...children) =>
  html("button", { type: "button", ...attributes }, ...children);

export const heading = (label, classes) => html("th", { class: classes, scope: "col" }, label);

export const japanese = (text) => html("span", { lang: "ja" }, text);

export const key = (name) => html("kbd", { "aria-hidden": "true" }, name);

/** Whether a key belongs to an input method. Safari sends the last one after composition ends. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

export const plural = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const percent = (share) => `${Math.round(100 * share)}%`;

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value === false || value === null || value === undefined) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}
