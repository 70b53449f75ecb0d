"""Model-labelled answer keys for whole works, stored without the works' text.

A key file has one JSON object a line. A span of speech is stored by its place among the text's
letters and a checksum, so that it is found again when a reader lays the text out differently.
"""

import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from kowairo import files
from kowairo.analysis import Age, Analysis, Character, Gender
from kowairo.book import Span
from kowairo.errors import KowairoError
from kowairo.evaluate.pdnc import GoldSpan, Novel, plain
from kowairo.evaluate.speakers import Judgement

CHECKED_LETTERS = 32
"""A checksum covers this many letters from a span's start, or all of a longer span."""
_FURTHEST_SHIFT = 100_000
_MAIN_SPANS, _MAIN_SHARE = 10, 0.05
_DUPLICATE_SPANS = 3


class KeyedSpan(NamedTuple):
    start: int
    length: int
    """Both count letters and digits only."""
    checksum: int
    speaker: str | None


@dataclass(frozen=True, kw_only=True)
class KeyedCharacter:
    id: str
    name: str
    aliases: tuple[str, ...]
    gender: Gender
    age: Age
    station: str = ""
    roles: tuple[str, ...] = ()
    first_persons: tuple[str, ...] = ()
    """Both list what a Japanese translation could use, the best first."""


@dataclass(frozen=True, kw_only=True)
class Key:
    work: str
    """The work's file, as `<corpus>/<name>`."""
    characters: tuple[KeyedCharacter, ...]
    others: tuple[str, ...] = ()
    """Names of people who are only mentioned."""
    ambiguous: tuple[str, ...] = ()
    """Names that several people share."""
    things: tuple[str, ...] = ()
    """Capitalised words that name no person."""
    narrators: tuple[tuple[int, str | None], ...] = ()
    """Who says "I", from the span at each index on."""
    spans: tuple[KeyedSpan, ...] = ()
    """All the speech from the work's start to some point; none if only the cast is keyed."""

    def novel(self, text: str) -> Novel:
        """Return the key's answers as offsets into the work's text."""
        cast = tuple(
            Character(id=c.id, name=c.name, aliases=c.aliases, gender=c.gender, age=c.age)
            for c in self.characters
        )
        return Novel(name=self.work, text=text, cast=cast, spans=tuple(self._located(text)))

    def _located(self, text: str) -> Iterator[GoldSpan]:
        if not self.spans:
            return
        letters, offsets = letters_of(text)
        shift = 0
        for span in self.spans:
            steps = chain.from_iterable((step, -step) for step in range(_FURTHEST_SHIFT))
            places = (span.start + shift + step for step in steps)
            at = next((p for p in places if checksum(letters, p, span.length) == span.checksum), -1)
            if at < 0:
                raise KowairoError(f"{self.work} lacks the speech keyed at letter {span.start}.")
            shift = at - span.start
            yield GoldSpan(Span(offsets[at], offsets[at + span.length - 1] + 1), span.speaker, "")


def load(path: Path) -> list[Key]:
    return msgspec.json.Decoder(Key).decode_lines(files.read_bytes(path))


def letters_of(text: str) -> tuple[str, list[int]]:
    """Return a text's letters and digits, and the offset of each."""
    offsets: list[int] = np.flatnonzero(np.fromiter(map(str.isalnum, text), bool)).tolist()
    return "".join(filter(str.isalnum, text)), offsets


def checksum(letters: str, start: int, length: int) -> int:
    return zlib.crc32(letters[start : start + max(length, CHECKED_LETTERS)].encode())


class CastVerdict(NamedTuple):
    """What became of one main character."""

    id: str
    once: bool
    gender: bool
    age: bool
    named: bool

    @property
    def wholly_right(self) -> bool:
        return self.once and self.gender and self.age


def judge_cast(novel: Novel, analysis: Analysis, judgement: Judgement) -> list[CastVerdict]:
    """Judge everyone who has at least 10 of a work's keyed spans, and a twentieth of them."""
    spoken = Counter(verdict.gold.speaker for verdict in judgement.verdicts)
    lines: dict[str, Counter[str | None]] = {}
    for verdict in judgement.verdicts:
        if verdict.quote is not None and (speaker := analysis.quotes[verdict.quote].speaker):
            lines.setdefault(speaker, Counter())[verdict.gold.speaker] += 1
    paired = {gold: ours for ours, gold in judgement.pairing.items()}
    found = {character.id: character for character in analysis.characters}
    verdicts = []
    for gold in novel.cast:
        if spoken[gold.id] < max(_MAIN_SPANS, _MAIN_SHARE * spoken.total()):
            continue
        names = {plain(name) for name in (gold.name, *gold.aliases)}
        # An entry of ours stands for whoever speaks most of its lines, or else bears its name.
        entries = {
            id
            for id, counts in lines.items()
            if 2 * counts[gold.id] > counts.total()
            and (counts[gold.id] >= _DUPLICATE_SPANS or plain(found[id].name) in names)
        }
        ours = found.get(paired.get(gold.id, ""))
        verdicts.append(
            CastVerdict(
                gold.id,
                once=ours is not None and entries == {ours.id},
                gender=ours is not None and ours.gender == gold.gender,
                age=ours is not None and gold.age in (ours.age, "unknown"),
                named=ours is not None and plain(ours.name) in names,
            )
        )
    return verdicts
