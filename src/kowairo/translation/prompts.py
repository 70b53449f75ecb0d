"""What a model is asked.

A request is one user message. Its parts follow the background, terminology and style prompts
that the default model, Hy-MT2, was taught; any chat model can read them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kowairo.translation import replies

SOURCE_HEADING = "[Source Text]"


@dataclass(frozen=True, slots=True, kw_only=True)
class SourceParagraph:
    """A paragraph, a heading or a name, on one line, with what its translator should know."""

    text: str
    speakers: tuple[str, ...] = ()
    """Who speaks in it, to whom."""
    notes: tuple[str, ...] = ()
    """Unlike the other fields, these may change without the passage being translated again."""
    terms: tuple[tuple[str, str], ...] = ()


class Task(NamedTuple):
    language: str
    style: str
    accept: Callable[[str, str], str]
    """Given a source and a reply, returns the translation or raises `Failure`."""
    joiner: str = ""
    tokens_a_character: float = 1.5
    """More than any translation needs, even with a tokenizer that suits the language badly."""
    is_prose: bool = True
    """Whether a passage depends on those before it."""


INTO_JAPANESE = Task(
    "Japanese",
    "a modern novel; narration in the plain style (だ・た); speech inside 「」, each speaker in "
    "their own voice, with pronouns left out wherever Japanese would leave them out",
    replies.as_japanese,
)
INTO_ENGLISH = Task(
    "English",
    "a novel; every speech in 「」 stays direct speech, inside “ ”, and no speech is merged, split "
    "or left out; names in Hepburn romanisation, spelled as before",
    replies.as_english,
    joiner=" ",
    tokens_a_character=2.5,
)
NAMES = Task(
    "Japanese",
    "proper names as a translated novel prints them: a person's in katakana, with no honorific "
    "and no brackets",
    replies.as_name,
    is_prose=False,
)


def compose(
    task: Task, passages: Sequence[SourceParagraph], before: Sequence[tuple[str, str]]
) -> str:
    """Return a request. `before` is the recent text, each with its translation if it has one."""
    several = len(passages) > 1
    background = list(dict.fromkeys(note for passage in passages for note in passage.notes))
    for number, passage in enumerate(passages, 1):
        if passage.speakers:
            where = f" in paragraph {number}" if several else ""
            background.append(f"Speaking{where}: {'; then '.join(passage.speakers)}.")
    if before:
        background.append("This comes just before the text, and must not be translated again:")
        background += [f"> {line}" for pair in before for line in pair if line]
    terms = dict.fromkeys(term for passage in passages for term in passage.terms)
    glossary = [f"{name} translates to {spelling}" for name, spelling in terms]
    order = (
        f"Please translate the following text into {task.language}"
        f"{', taking the provided background information into consideration' * bool(background)}. "
        f"Note that the translation style must strictly conform to [{task.style}]. "
        + f"Keep all {len(passages)} numbered paragraphs, each on one line after its number. "
        * several
        + "You must ONLY output the translated result without any additional explanation."
    )
    source = [f"[{n}] {p.text}" if several else p.text for n, p in enumerate(passages, 1)]
    parts = (
        background and ["[Background Information]", *background],
        glossary and ["Reference the following translations:", *glossary],
        [order],
        [SOURCE_HEADING, *source],
    )
    return "\n\n".join("\n".join(part) for part in parts if part)
