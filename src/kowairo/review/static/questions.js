// Questions about the cast: the analysis's own, and the merge that an answer hints at.

import { nameTag } from "./colours.js";
import { plural } from "./dom.js";
import { asked, focused, store } from "./store.js";

const TRAITS = {
  gender: { female: "Female", male: "Male", unknown: "Neither, or the book does not say" },
  age: { child: "A child", adult: "An adult", old: "Old", unknown: "The book does not say" },
};

/**
 * Return the question that the panel is asking, if any. Each of its `answers` has a `key`, a
 * `label` and the `edit` that it makes; `about` is the one whose lines are shown as evidence.
 */
export function question() {
  const { suggestion: merge, revision } = store.state;
  const isAnswered = merge && [merge.into, ...merge.characters].includes(focused()?.speaker);
  if (isAnswered && focused().confirmed && store.dismissed !== revision)
    return duplicate({ character: merge.characters[0], other: merge.into });
  return asked() ? worded(asked()) : null;
}

export function worded(doubt) {
  const word = { gender: trait, age: trait, duplicate, narrator }[doubt.kind];
  return { ...word(doubt), evidence: doubt.evidence, lines: doubt.lines };
}

function duplicate({ character, other }) {
  const count = (id) => plural(store.people.get(id).lines, "line");
  return {
    words: ["Is ", nameTag(character), " the same person as ", nameTag(other), "?"],
    note: `They have ${count(character)} and ${count(other)}.`,
    about: character,
    answers: [
      {
        key: "Y",
        label: "Yes, merge them",
        edit: ["Merge", { characters: [character], into: other }],
      },
      { key: "D", label: "No, different people", edit: ["Distinguish", { character, other }] },
    ],
  };
}

function trait({ kind, character }) {
  const present = store.people.get(character)[kind];
  const answers = Object.entries(TRAITS[kind]).map(([value, label], index) => ({
    key: `${index + 1}`,
    label,
    isPresent: value === present,
    edit: ["Describe", { character, [kind]: value }],
  }));
  const words = [kind === "age" ? "How old is " : "What gender is ", nameTag(character), "?"];
  return { words, about: character, answers };
}

function narrator({ character, other, chapters }) {
  const [first, ...rest] = chapters.map((index) => store.book.chapters[index].title);
  const told =
    rest.length > 0 ? `“${first}” and ${plural(rest.length, "more chapter")}` : `“${first}”`;
  const editFor = (id) => ["Narrate", { chapters, narrator: id }];
  const answers = [character, other].filter(Boolean).map((id, index) => ({
    key: `${index + 1}`,
    label: nameTag(id),
    isPresent: id === character,
    edit: editFor(id),
  }));
  return { words: [`Who narrates ${told}?`], answers, editFor };
}
