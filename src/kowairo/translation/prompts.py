"""What a model is asked, in two forms.

A general model gets a whole scene, after a system message that never changes within a book, and
answers in JSON. Any other gets the background, terminology and style prompts that the default
local model, Hy-MT2, was trained on.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple, TypeVar

import msgspec

from kowairo.patterns import regex
from kowairo.translation import replies

SOURCE_HEADING = "[Source Text]"
_PAIR = regex(r"([^;→]+)→([^;→?]+)(\??)")


@dataclass(frozen=True, slots=True, kw_only=True)
class SourceParagraph:
    """A paragraph, a heading or a name, on one line, with what its translator should know."""

    text: str
    speakers: tuple[str, ...] = ()
    """Who speaks in it, to whom."""
    terms: tuple[tuple[str, str], ...] = ()
    orders: tuple[str, ...] = ()
    """What the user has set for its speakers."""
    # The fields below may change without the paragraph being translated again.
    italics: str = ""
    """The text with its emphasis as *this*, if some of it is emphasised."""
    label: str = ""
    """The speakers in short, to stand beside the paragraph."""
    notes: tuple[str, ...] = ()
    """Our guesses about its speakers."""
    relations: tuple[tuple[str, str], ...] = ()
    """A speaker's note, and how they speak to one listener."""
    kinds: tuple[tuple[str, str], ...] = ()
    """What sort of thing each of its names is."""
    seam: int = 0
    """How good a place this is to start a request: 1 narration, 2 a scene, 3 a chapter."""


class Task(NamedTuple):
    language: str
    style: str
    """For the plain form."""
    accept: Callable[[str, str], str]
    """Given a source and a reply, returns the translation or raises `Failure`."""
    system: str = ""
    """For the scene form. A task without one is always asked in the plain form."""
    joiner: str = ""
    tokens_a_character: float = 1.5
    """More than any translation needs, even with a tokenizer that suits the language badly."""
    scene_characters: int = 11_000
    is_prose: bool = True
    """Whether a passage depends on those before it."""


class Translated(msgspec.Struct):
    n: int
    text: str


class Scene(msgspec.Struct):
    paragraphs: list[Translated]


_FORM = (
    'Reply with JSON only: {"paragraphs":[{"n":1,"text":"…"},…]}, with each numbered '
    "paragraph's whole translation and nothing else. Lines after > are only context."
)
_ITALICS = (
    "*…* is the author's italics. Where it is stress that your wording does not already carry, put "
    "《《…》》 (傍点) around the few Japanese characters that bear it. Give a title, a foreign "
    "word, a thought or a quoted text no such mark. Never copy the asterisks."
)
INTO_JAPANESE = Task(
    "Japanese",
    "a modern novel; narration in the plain style (だ・た); speech inside 「」, each speaker in "
    "their own voice, with pronouns left out wherever Japanese would leave them out",
    replies.as_japanese,
    system=f"""\
Translate this scene of a novel for a first-rate publisher. It must read as if written in \
Japanese, with no meaning lost or added.
Narration in plain style, speech in 「」. Ask what each line does to its listener (teasing, \
dodging, ordering), and write what this person would really say: spoken words and rhythm, idiom \
for idiom, never English syntax. Drop the pronouns that Japanese would, but no step of the sense. \
A speech split by a tag must still flow. Make each speaker known by their words, without \
caricature or one ending on every line.
<A→B> is our guess that A speaks to B (? if doubtful); B is left out while the same two talk. \
That and the People come from the whole book: keep to their pronouns and forms of address so that \
scenes agree, but the text overrules them. A threat, quarrel or plea may break a usual politeness. \
Orders always hold. Use the Glossary wherever a word has that sense.
{_FORM}""",
)
INTO_ENGLISH = Task(
    "English",
    "a novel; every speech in 「」 stays direct speech, inside “ ”, and no speech is merged, split "
    "or left out; names in Hepburn romanisation, spelled as before",
    replies.as_english,
    system="Translate this part of a Japanese novel into English. Every speech in 「」 stays "
    "direct speech, inside “ ”, and none is merged, split or left out. Write names in Hepburn "
    f"romanisation, without macrons. {_FORM}",
    joiner=" ",
    tokens_a_character=2.5,
    scene_characters=4000,
)
PLAY_INTO_ENGLISH = INTO_ENGLISH._replace(
    style="a play; no quotation marks; names in Hepburn romanisation, spelled as before",
    system="Translate these turns from a Japanese play into English, as a good literary translator "
    "would, so that each speaker's manner and station show. They are in order, but others came "
    "between them. <A> before a turn says who speaks it: leave that out, and add no quotation "
    "marks. Write names in Hepburn romanisation, without macrons, and put English forms of address "
    f"for Japanese suffixes. {_FORM}",
)
NAMES = Task(
    "Japanese",
    "proper names as a translated novel prints them: a person's in katakana, with no honorific "
    "and no brackets",
    replies.as_name,
    is_prose=False,
)


def scene_prompt(
    lines: Sequence[SourceParagraph | str], faults: Mapping[int, str] | None = None
) -> str:
    """Number the paragraphs among `lines`; the strings are context. `faults` go by that number."""
    passages = [line for line in lines if isinstance(line, SourceParagraph)]
    relations = _once(pair for passage in passages for pair in passage.relations)
    people = [
        " ".join([note, *(way for whose, way in relations if whose == note)])
        for note in _once(note for passage in passages for note in passage.notes)
    ]
    kinds = {name: f" ({kind})" for passage in passages for name, kind in passage.kinds}
    terms = _once(f"{name}={new}{kinds.get(name, '')}" for p in passages for name, new in p.terms)
    sections = {
        "People": people,
        "Orders": _once(order for passage in passages for order in passage.orders),
        "Glossary": ["; ".join(terms)] * bool(terms),
        "Italics": [_ITALICS] * any(passage.italics for passage in passages),
        "Mend these in your earlier translation, unless the scene calls for them": [
            f"[{number}] {fault}" for number, fault in (faults or {}).items()
        ],
        "Text": list(_numbered(lines)),
    }
    return "\n\n".join("\n".join([f"# {name}", *part]) for name, part in sections.items() if part)


def _numbered(lines: Sequence[SourceParagraph | str]) -> Iterator[str]:
    """Yield each paragraph after its number and speakers. A listener is named for a new pair."""
    numbers, talking = count(1), set[str]()
    for line in lines:
        if isinstance(line, str):
            talking = set()
            yield f"> {line}"
            continue
        label = line.label
        if label:
            pair = _PAIR.fullmatch(label)
            people = {pair[1], pair[2]} if pair else set()
            label = pair[1] + pair[3] if pair and people == talking else label
            talking = people
        yield f"[{next(numbers)}] {f'<{label}> ' * bool(label)}{line.italics or line.text}"


def plain_prompt(
    task: Task, passages: Sequence[SourceParagraph], before: Sequence[tuple[str, str]]
) -> str:
    """`before` is the recent text, each paragraph with its translation if it has one."""
    several = len(passages) > 1
    background = _once(note for p in passages for note in (*p.notes, *p.orders))
    for number, passage in enumerate(passages, 1):
        if passage.speakers:
            where = f" in paragraph {number}" if several else ""
            background.append(f"Speaking{where}: {'; then '.join(passage.speakers)}.")
    if before:
        background.append("This comes just before the text, and must not be translated again:")
        background += [f"> {line}" for pair in before for line in pair if line]
    terms = _once(term for passage in passages for term in passage.terms)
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


_Item = TypeVar("_Item")


def _once(items: Iterable[_Item]) -> list[_Item]:
    return list(dict.fromkeys(items))
