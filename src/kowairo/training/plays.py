"""Back-translating a sample of a play: a few turns for each speaker, and who the speakers are.

A play names its speakers, so the English of a few turns can be trained against all of a speaker's
Japanese. The files hold no Japanese: a turn is known by its number and its checksum.
"""

import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
import numpy as np

from kowairo.analysis import Analysis, Character, Quote
from kowairo.analysis.corrections import Age
from kowairo.book import Book, Span
from kowairo.english import lexicon
from kowairo.errors import KowairoError
from kowairo.files import outputs
from kowairo.quotes import find_quotes
from kowairo.readers.blocks import one_line
from kowairo.translation.batches import Translator
from kowairo.translation.cache import Cache, key_of
from kowairo.translation.engine import ChatEngine, Engine, Failure, Pending, Request, parsed
from kowairo.translation.prompts import PLAY_INTO_ENGLISH, SourceParagraph
from kowairo.voices.features import Tie

CUT_OFF = "The server stopped answering; run the same command to resume."
_FEWEST_TURNS = 3
_LENGTHS = range(10, 91)
"""Shorter turns show little of a voice, and longer ones cost more than they add."""
_OPENING = 700
"""The characters at the start of a play, where its list of persons is."""

_CASTING = (
    "Here are the opening of a Japanese play and its numbered speakers, with a turn of each. Give "
    "each speaker's name as an English translation would print it, their gender and their age. "
    "The gender of a crowd, or of several who speak together, is group. Reply with JSON only: "
    '{"speakers":[{"n":1,"name":"…","gender":"female","age":"adult"},…]}'
)


class PlayTurn(NamedTuple):
    speaker: str
    text: str

    @property
    def checksum(self) -> str:
        return f"{zlib.crc32(self.text.encode()):08x}"


class Speaker(msgspec.Struct):
    n: int
    name: str
    gender: Literal["female", "male", "unknown", "group"] = "unknown"
    age: Age = "unknown"


class _Cast(msgspec.Struct):
    speakers: list[Speaker]


def turns_of(book: Book) -> list[PlayTurn]:
    """Return a play's turns, without the stage directions. Prose has none."""
    text = book.text
    return [
        PlayTurn(q.label.of(text), one_line(q.words(text))) for q in find_quotes(book) if q.label
    ]


def sample(turns: Sequence[PlayTurn], most: int) -> list[int]:
    """Choose up to `most` of each speaker's turns, evenly through the play."""
    by_speaker = defaultdict(list)
    for number, turn in enumerate(turns):
        by_speaker[turn.speaker].append(number)
    chosen = []
    for numbers in by_speaker.values():
        if len(numbers) >= _FEWEST_TURNS:
            fitting = [n for n in numbers if len(turns[n].text) in _LENGTHS]
            others = sorted(set(numbers) - set(fitting), key=lambda n: abs(len(turns[n].text) - 50))
            pool = fitting + others[: max(0, most - len(fitting))]
            places = np.linspace(0, len(pool) - 1, min(most, len(pool))).round().astype(int)
            chosen += [pool[place] for place in places]
    return sorted(chosen)


class TranslatedTurn(NamedTuple):
    """A translated turn, as a row of a file."""

    turn: int
    checksum: str
    speaker: str
    gender: str
    age: str
    english: str


def translate(
    book: Book, most: int, engine: Engine, cache: Cache, progress: Callable[[float], None]
) -> tuple[list[TranslatedTurn], int]:
    """Return the sample's lines and the number that failed. Raise `Pending` until all are answered.

    The turns of crowds are left out.
    """
    turns = turns_of(book)
    chosen = sample(turns, most)
    passages = [SourceParagraph(text=turns[n].text, label=turns[n].speaker) for n in chosen]
    outcome = Translator(passages, PLAY_INTO_ENGLISH, engine, cache).translate(progress)
    if outcome.was_cut_off:
        raise KowairoError(CUT_OFF)
    cast = _cast(book, [turns[n] for n in chosen], engine, cache)
    if len(outcome.translations) + len(outcome.failures) < len(passages):
        raise Pending
    lines = []
    for index, english in sorted(outcome.translations.items()):
        turn = turns[chosen[index]]
        who = cast.get(turn.speaker) or Speaker(0, "")
        if who.gender != "group":
            cells = one_line(who.name), who.gender, who.age, one_line(english)
            lines.append(TranslatedTurn(chosen[index], turn.checksum, *cells))
    return lines, len(outcome.failures)


def _cast(
    book: Book, turns: Sequence[PlayTurn], engine: Engine, cache: Cache
) -> dict[str, Speaker]:
    """Ask who the speakers are. A model that only translates cannot say."""
    if not isinstance(engine, ChatEngine):
        return {}
    shown = {turn.speaker: "" for turn in turns}
    for who, text in turns:
        shown[who] = max(shown[who], text[:40], key=len)
    listed = (f"[{n}] <{who}> {text}" for n, (who, text) in enumerate(shown.items(), 1))
    prompt = "\n".join([one_line(book.text[:_OPENING]), "", *listed])
    key = key_of(engine.name, _CASTING, prompt)
    try:
        reply = cache.get([key]).get(key) or engine.chat(
            Request(prompt, 60 * len(shown), _CASTING, _Cast)
        )
        named = {speaker.n: speaker for speaker in parsed(reply, _Cast).speakers}
    except Failure:
        return {}
    cache.put({key: reply})
    return {who: named[n] for n, who in enumerate(shown, 1) if n in named}


_HEADER = "\t".join(TranslatedTurn._fields)


def as_table(lines: Sequence[TranslatedTurn]) -> str:
    return "\n".join([_HEADER, *("\t".join(map(str, line)) for line in lines), ""])


def is_table(path: Path) -> bool:
    return outputs.head(path).startswith(_HEADER.encode())


class Play(NamedTuple):
    analysis: Analysis
    """Of the English lines, with the speakers that the play names."""
    turns: list[tuple[Tie, str]]
    """All the Japanese of those speakers. Each turn is taken to answer the one before."""
    translated: list[tuple[Tie, str, str]]
    """The turns that have English, each with it."""


def read(table: Path, book: Book) -> Play:
    """Join a file of lines with its play. A line whose turn has another text is left out."""
    turns = turns_of(book)
    rows = (row.split("\t") for row in table.read_text(encoding="utf-8").splitlines()[1:])
    lines = [TranslatedTurn(int(number), *cells) for number, *cells in rows]
    lines = [x for x in lines if x.turn < len(turns) and turns[x.turn].checksum == x.checksum]
    if not lines:
        raise KowairoError(f"{table} was made from another text of its play.")
    cast = {turns[x.turn].speaker: x for x in lines}
    ties = [
        Tie(turn.speaker, before if before in cast and before != turn.speaker else None)
        for turn, before in zip(turns, [None, *(turn.speaker for turn in turns)], strict=False)
    ]
    starts = accumulate((len(line.english) + 1 for line in lines), initial=0)
    analysis = Analysis(
        text="\n".join(line.english for line in lines),
        chapters=(),
        paragraphs=(),
        characters=tuple(_character(id, line) for id, line in cast.items()),
        quotes=tuple(
            Quote(spans=(Span(at, at + len(line.english)),), speaker=who, addressee=other)
            for line, at in zip(lines, starts, strict=False)
            for who, other in [ties[line.turn]]
        ),
    )
    spoken = [(tie, turn.text) for tie, turn in zip(ties, turns, strict=True)]
    known = [(tie, text) for tie, text in spoken if tie.speaker in cast]
    return Play(analysis, known, [(*spoken[x.turn], x.english) for x in lines])


def _character(id: str, line: TranslatedTurn) -> Character:
    """A speaker such as Old Woman is named as a novel would have it: the old woman."""
    name = line.speaker or "?"
    words = name.lower().split()
    if words[-1] in lexicon.PERSON_NOUNS:
        name = " ".join(["the", *words])
    fields = {"id": id, "name": name, "aliases": [name], "gender": line.gender, "age": line.age}
    return msgspec.convert(fields, Character)
