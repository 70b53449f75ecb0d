// Modal dialogs.

import { button, html } from "./dom.js";
import { inTurn } from "./server.js";

/** Show a dialog, which removes itself when it closes. */
export function openDialog(title, ...content) {
  const close = button(
    { class: "quiet", "aria-label": "Close", onclick: () => dialog.close() },
    "×",
  );
  const dialog = html(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    html("h2", null, title),
    content,
    close,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Show a form. If `submit` fails, the form stays open and says why. */
export function openForm(title, verb, fields, submit) {
  const problem = html("p", { class: "problem", role: "alert" });
  const onsubmit = (event) => {
    event.preventDefault();
    const values = new FormData(event.target);
    inTurn(async () => {
      if (!dialog.open) return;
      await submit(values).then(
        () => dialog.close(),
        (error) => (problem.textContent = error.message),
      );
    });
  };
  const cancel = button({ onclick: () => dialog.close() }, "Cancel");
  const buttons = html(
    "div",
    { class: "buttons" },
    cancel,
    html("button", { class: "primary" }, verb),
  );
  const dialog = openDialog(title, html("form", { onsubmit }, fields, problem, buttons));
}

export const field = (label, control) =>
  html("label", { class: "field" }, html("span", null, label), control);

/** A menu of [value, label] pairs. */
export const select = (attributes, options, chosen) =>
  html(
    "select",
    attributes,
    options.map(([value, label]) => html("option", { value, selected: value === chosen }, label)),
  );

export const option = (attributes, ...label) =>
  html("label", { class: "option" }, html("input", attributes), html("span", null, label));
