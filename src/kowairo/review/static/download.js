// Exporting from the page.

import { field, openForm, option, select } from "./dialog.js";
import { html } from "./dom.js";
import { post } from "./server.js";
import { store } from "./store.js";

export function exportForm(formats) {
  const speakers = [...store.people.values()].filter((person) => person.lines > 0);
  const menu = select(
    { name: "character" },
    speakers.map(({ id, name }) => [id, name]),
  );
  const assistant = Object.assign(field("The assistant", menu), { hidden: true });
  const options = formats.map((format, index) => {
    const onchange = () => (assistant.hidden = format.option !== "character");
    const radio = { type: "radio", name: "to", value: format.name, checked: index === 0, onchange };
    return option(radio, html("b", null, format.name), html("small", null, format.summary));
  });
  openForm(
    "Export",
    "Download",
    [html("div", { class: "formats" }, options), assistant],
    (values) =>
      download("export", {
        to: values.get("to"),
        character: assistant.hidden ? null : values.get("character"),
      }),
  );
}

export async function download(call, request) {
  const response = await post(call, request);
  const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  const href = URL.createObjectURL(await response.blob());
  html("a", { href, download: name }).click();
  // Some browsers read the file only after the click has returned.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return response;
}
