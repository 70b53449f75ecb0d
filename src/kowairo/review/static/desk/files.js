// Choosing a draft, and saving the translation as a file.

import { openForm, option } from "../dialog.js";
import { html } from "../dom.js";
import { download } from "../download.js";
import { inTurn, send } from "../server.js";
import { toast } from "../toast.js";

const LARGEST_MB = 100;
const FORMATS = [
  ["docx", "Word, for an editor", "Tracked changes, with the reasons as comments"],
  ["docx clean", "Word, finished", "The final text alone"],
  ["txt", "Plain text", "In the draft’s own layout, if that is plain text"],
  ["md", "Markdown", ""],
  ["xlf", "XLIFF", "For Trados, memoQ or OmegaT; it can come back as a draft"],
  ["epub", "EPUB", "With the book’s pictures"],
  ["epub vertical", "EPUB, vertical", "縦書き"],
  ["html", "Web page", "Both languages side by side, read-only"],
];

export function exportTranslation() {
  const options = FORMATS.map(([value, name, summary], index) =>
    option(
      { type: "radio", name: "to", value, checked: index === 0 },
      html("b", null, name),
      html("small", null, summary),
    ),
  );
  const hint = html("p", { class: "hint" }, "Changes that you have not decided are made.");
  const fields = [html("div", { class: "formats" }, options), hint];
  openForm("Export the translation", "Download", fields, async (values) => {
    const response = await download("export_translation", { to: values.get("to") });
    const notes = decodeURIComponent(response.headers.get("Kowairo-Notes"));
    if (notes) toast(notes);
  });
}

/** Return a button that opens a file of the user's as the draft. */
export function draftChooser(label, classes) {
  const words = html("span", null, label);
  const onchange = () => {
    const [file] = input.files;
    if (!file) return;
    if (file.size > LARGEST_MB * 1e6) return toast(`A draft can be at most ${LARGEST_MB} MB.`);
    words.textContent = `Reading ${file.name}…`;
    inTurn(async () => {
      try {
        await send("choose_draft", { name: file.name, content: await base64(file) });
      } finally {
        [words.textContent, input.value] = [label, ""];
      }
    });
  };
  const input = html("input", { type: "file", "aria-label": label, onchange });
  return html("label", { class: `chooser ${classes}` }, input, words);
}

const base64 = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });
