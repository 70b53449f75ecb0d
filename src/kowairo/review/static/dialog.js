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

/**
 * Show a form. If `submit` fails, the form stays open and says why.
 *
 * `submit` is given the form's values, and whether the user has agreed to take a name that is
 * someone else's. `saved` returns the stored value of each field, as typed. If another tab changes
 * one meanwhile, the form follows it, or says so if the user has changed that field too.
 */
export function openForm(title, verb, fields, submit, saved = () => ({})) {
  const problem = html("p", { class: "problem", role: "alert" });
  const go = html("button", { class: "primary" }, verb);
  let [basis, take] = [saved(), false];
  const attempt = async () => {
    const [was, now] = [basis, (basis = saved())];
    follow(form, was, now);
    await submit(new FormData(form), take).catch((error) =>
      // The page was behind and has caught up, so the form can now see what changed.
      error.outdated && Object.keys(now).length > 0 ? attempt() : Promise.reject(error),
    );
  };
  const ready = (willTake) => {
    take = willTake;
    Object.assign(go, { disabled: false, textContent: take ? `${verb}, and take it` : verb });
  };
  const onsubmit = (event) => {
    event.preventDefault();
    Object.assign(go, { disabled: true, textContent: "Working…" });
    problem.textContent = "";
    inTurn(async () => {
      if (!dialog.open) return;
      await attempt().then(
        () => dialog.close(),
        (error) => {
          problem.textContent = error.message;
          ready(error.taken === true);
          if (!dialog.contains(document.activeElement)) go.focus();
        },
      );
    });
  };
  const cancel = button({ onclick: () => dialog.close() }, "Cancel");
  const buttons = html("div", { class: "buttons" }, cancel, go);
  const oninput = () => take && ready(false);
  const form = html("form", { onsubmit, oninput }, fields, problem, buttons);
  const dialog = openDialog(title, form);
}

function follow(form, was, now) {
  const clashes = [];
  for (const [name, value] of Object.entries(now).filter(([name, value]) => value !== was[name])) {
    const control = form.elements.namedItem(name);
    if (control.value === was[name]) control.value = value;
    if (control.value !== value) clashes.push(`“${value.replaceAll("\n", ", ")}”`);
  }
  if (clashes.length === 0) return;
  throw new Error(
    `Another tab has just put ${clashes.join(" and ")} here. Save again to replace it.`,
  );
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
