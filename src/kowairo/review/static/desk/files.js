// Choosing a draft and the files that go with it, and saving the translation as a file.

import { openDialog, openForm, option } from "../dialog.js";
import { button, fill, html } from "../dom.js";
import { download } from "../download.js";
import { inTurn, send } from "../server.js";
import { store } from "../store.js";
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
  ["csv", "Voice sheets", "Roles and who calls whom what, for a spreadsheet"],
  ["toml", "Voices for the next volume", "What you have set, and what this draft shows"],
];
const FILES = [
  ["draft", "Draft", "Your decisions carry over to a revised one, or to an XLIFF that comes back."],
  ["glossary", "Glossary", "A table of English names and terms, each with its Japanese."],
  ["voices", "Voices", "An earlier volume’s voices, or the voice sheets as you have edited them."],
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

export const draftChooser = () =>
  chooser("draft", "Choose a Japanese draft…", "primary", inTurn);

/** Show the draft, the files that go with it, and how much of it is revoiced. */
export function filesDialog() {
  const [body, problem] = [html("div", { class: "files" }), html("p", { class: "problem" })];
  const change = (task) =>
    inTurn(async () => {
      problem.textContent = "";
      await task().catch((error) => (problem.textContent = error.message));
      draw();
    });
  const row = ([role, label, hint]) => {
    const name = store.desk.files[role];
    const remove = () => change(() => send("choose_file", { role }));
    return html(
      "div",
      { class: "file", role: "group", "aria-label": label },
      html("span", null, html("b", null, `${label}: `), name || "none"),
      name && role !== "draft" ? button({ class: "quiet", onclick: remove }, "Remove") : html("i"),
      chooser(role, "Choose…", "", change),
      html("p", { class: "hint" }, hint),
    );
  };
  const onchange = ({ target }) => {
    target.disabled = true;
    change(() => send("set_rewrite", { rewrite: target.checked }));
  };
  const draw = () =>
    fill(
      body,
      FILES.map(row),
      option(
        { type: "checkbox", checked: store.desk.rewrite, onchange },
        "Suggest a voice for every line, even if the draft has voices of its own",
      ),
    );
  draw();
  openDialog("Files", body, problem);
}

/** Return a button that sends a file of the user's, as a task that it gives to `run`. */
function chooser(role, label, classes, run) {
  const words = html("span", null, label);
  const onchange = () => {
    const [file] = input.files;
    if (!file) return;
    words.textContent = "Reading…";
    run(async () => {
      try {
        if (file.size > LARGEST_MB * 1e6) throw new Error(`A file can be at most ${LARGEST_MB} MB.`);
        await send("choose_file", { role, name: file.name, content: await base64(file) });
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
