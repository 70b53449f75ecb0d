// Deciding. A decision applies to what the page showed when it was given, and no more.

import { answer, saving } from "../actions.js";
import { field, openForm, option } from "../dialog.js";
import { html, isComposing } from "../dom.js";
import { pickCharacter } from "../picker.js";
import { send } from "../server.js";
import { nameOf, store } from "../store.js";
import { toast } from "../toast.js";
import { voiceForm } from "../voice-form.js";
import { chosen, isOpen, paragraphs, wording } from "./draft.js";
import { pairForm } from "./pairing.js";
import { alike, goToFirst, upcoming } from "./queue.js";

const NEAR_PARAGRAPHS = 12;

/** Return a function that sends an act about the edition of the draft that is showing now. */
function sender() {
  const { edition } = store.desk;
  return (act, fields) => send("decide", { act: { act, ...fields }, edition });
}

export function decide(act, fields, then = () => {}) {
  const [post, { revision }] = [sender(), store.state];
  saving(async () => {
    if (revision !== store.state.revision) throw new Error("The page has just changed; try again.");
    await post(act, fields);
    then();
  });
}

/** Return what moves on from the chosen suggestion once it is decided, if it is open now. */
function onward() {
  const [{ item }, entries] = [chosen(), upcoming()];
  const isNext = item && isOpen(item);
  return () => isNext && !goToFirst(entries) && toast("Nothing is left to decide.");
}

const named = (entries) => entries.map(({ at, item }) => [at, item.id]);

export function judge(verdict, isForAll = false) {
  const { paragraph, item } = chosen();
  if (!item) return;
  if (paragraph.fixed) return toast("This line is locked. Unlock it first.");
  if (verdict === "accept" && !item.label) return toast(`Nothing to accept. ${item.advice}`);
  const entries = isForAll ? alike() : [{ at: paragraph.at, item }];
  const then = onward();
  const report = () => entries.length > 1 && toast(`${store.state.undoable}.`);
  if (entries.length > 0)
    decide("Judge", { suggestions: named(entries), verdict }, () => (then(), report()));
}

/** Do what the chosen suggestion's main button says, or with none chosen go to the first. */
export function proceed() {
  const { paragraph, item } = chosen();
  if (!item || !isOpen(item)) return void goToFirst(upcoming());
  const speech = speechOf(paragraph, item);
  if (item.label) judge("accept");
  else if (item.remedy === "speaker" && speech?.speaker) giveTo(speech, speech.speaker);
  else if (item.remedy === "speaker") changeSpeaker();
  else if (item.remedy === "pair") pair();
  else write();
}

/** Return the row's speech that a suggestion is most likely about. */
export function speechOf({ row: { cues } }, item) {
  const isDoubt = item?.remedy === "speaker";
  return cues.find((cue) => (isDoubt ? cue.doubtful : cue.speaker === item?.speaker)) ?? cues[0];
}

function giveTo({ quotes }, speaker, revision) {
  const [then, { at }] = [onward(), store.line];
  // The new speaker's suggestions are shown before the queue moves on.
  const after = () => paragraphs.get(at).items.some(isOpen) || then();
  answer("Assign", { quotes, speaker, whole: false }, after, revision);
}

export function changeSpeaker(speech) {
  const { paragraph, item } = chosen();
  speech ??= paragraph && speechOf(paragraph, item);
  if (!speech) return paragraph && toast("The English here has no speech. Is it wrongly paired?");
  const { revision } = store.state;
  const options = { title: "Who speaks?", likely: nearby() };
  pickCharacter(options, ({ id }) => giveTo(speech, id, revision));
}

export function changeListener(speech) {
  const { paragraph, item } = chosen();
  speech ??= paragraph && speechOf(paragraph, item);
  if (!speech?.speaker) return paragraph && toast("Say who speaks first.");
  const { revision } = store.state;
  const title = `Whom is ${nameOf(speech.speaker)} speaking to?`;
  pickCharacter({ title, likely: nearby(), without: speech.speaker }, ({ id }) =>
    answer("SetListener", { quotes: speech.quotes, listener: id }, undefined, revision),
  );
}

/** Return whoever speaks or listens around the chosen line, the nearest first. */
function nearby() {
  const all = [...paragraphs.values()];
  const here = all.indexOf(chosen().paragraph);
  const around = Array.from({ length: 2 * NEAR_PARAGRAPHS }, (_, n) => (n % 2 ? -n - 1 : n) / 2);
  const cues = around.flatMap((by) => all[here + by]?.row.cues ?? []);
  return cues.flatMap(({ speaker, listener }) => [speaker, listener]);
}

export function changeVoice(speech) {
  const { paragraph, item } = chosen();
  const id = speech?.speaker ?? item?.speaker ?? (paragraph && speechOf(paragraph)?.speaker);
  const sheet = store.state.voices?.sheets.find((each) => each.id === id);
  if (sheet) voiceForm(sheet, null);
  else if (paragraph) toast(id ? `${nameOf(id)} has no voice yet.` : "Say who speaks first.");
}

export function lock() {
  const { paragraph } = chosen();
  if (paragraph?.fixed === "edited") toast("A line that you have written is always locked.");
  else if (paragraph) decide("Lock", { at: paragraph.at, locked: !paragraph.fixed });
}

export function pair() {
  const { paragraph } = chosen();
  const post = sender();
  if (paragraph) pairForm(paragraph, (english) => post("SetPairing", { at: paragraph.at, english }));
}

/** Put another word in the chosen suggestion, or else rewrite its line. */
export function edit() {
  const { paragraph, item } = chosen();
  if (!item?.word || paragraph.fixed) return write();
  const [others, then, post] = [alike().filter((e) => e.item.word), onward(), sender()];
  const input = html("input", { name: "word", value: item.word, lang: "ja", autocomplete: "off" });
  const fields = [
    html("p", null, item.reason),
    field(`In place of ${item.word}`, input),
    others.length > 1 &&
      option({ type: "checkbox", name: "all" }, `In all ${others.length} like this`),
  ];
  openForm("Use another word", "Save", fields, async (values) => {
    const entries = [{ at: paragraph.at, item }, ...(values.has("all") ? others : [])];
    const suggestions = [...new Map(named(entries).map((each) => [`${each}`, each])).values()];
    await post("Judge", { suggestions, verdict: "accept", word: values.get("word") });
    then();
  });
  input.select();
}

export function write() {
  const { paragraph } = chosen();
  if (!paragraph) return;
  const [{ at, row }, then, post] = [paragraph, onward(), sender()];
  const saved = () => ({ text: wording(paragraphs.get(at) ?? paragraph) });
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
    event.preventDefault();
    box.form.requestSubmit();
  };
  const rows = Math.min(12, 2 + Math.ceil(saved().text.length / 26));
  const box = html("textarea", { name: "text", lang: "ja", rows, onkeydown }, saved().text);
  const english = row.english.map((runs) => runs.map(([text]) => text).join("")).join(" ");
  const fields = [
    html("p", { class: "source" }, english),
    field("The Japanese", box),
    html("p", { class: "hint" }, "Enter saves. Your wording is kept exactly, and never revoiced."),
  ];
  const submit = (values) => post("Write", { at, text: values.get("text") }).then(then);
  openForm("Edit the line", "Save", fields, submit, saved);
  box.focus();
}
