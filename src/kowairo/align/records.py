"""Which parts of a Japanese book translate which parts of the English."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kowairo.book import Span


class Bead(NamedTuple):
    """Paragraphs that translate each other, as indexes. Either side may have none."""

    english: range
    japanese: range


def gather(pairs: Sequence[tuple[int, int]], english: int, japanese: int) -> list[Bead]:
    """Put linked paragraphs in one bead, and each of the others in a bead of its own."""
    linked: list[Bead] = []
    for i, j in pairs:
        bead = Bead(range(i, i + 1), range(j, j + 1))
        while linked and any(a.stop > b.start for a, b in zip(linked[-1], bead, strict=True)):
            bead = Bead(*map(_cover, linked.pop(), bead))
        linked.append(bead)
    beads, i, j = [], 0, 0
    for bead in [*linked, Bead(range(english, english), range(japanese, japanese))]:
        rows, columns = range(i, bead.english.start), range(j, bead.japanese.start)
        if len(rows) == len(columns) == 1:
            beads.append(Bead(rows, columns))
        else:
            # Unmatched Japanese stands after the text before it, or else before the first match.
            at, rest = (i, columns.stop) if beads or not linked else (rows.stop, j)
            added = [Bead(range(at, at), range(n, n + 1)) for n in columns]
            lacking = [Bead(range(n, n + 1), range(rest, rest)) for n in rows]
            beads += added + lacking if at == i else lacking + added
        beads.append(bead)
        i, j = bead.english.stop, bead.japanese.stop
    return beads[:-1]


def _cover(first: range, second: range) -> range:
    return range(min(first.start, second.start), max(first.stop, second.stop))


@dataclass(frozen=True, slots=True, kw_only=True)
class AlignedLine:
    """A stretch of Japanese speech by one speaker."""

    spans: tuple[Span, ...]
    """Into the Japanese text, without quotation marks."""
    quotes: tuple[int, ...]
    """The indexes of the English quotes that it translates; none if it has no counterpart."""
    speaker: str | None = None
    addressee: str | None = None
    confidence: float = 0.0
    """That the line translates those quotes. Each quote has its own for its speaker."""
    marked: bool = True
    """False where the Japanese has no marks, and is speech only by the English."""
    quoted: float = 0.0
    """The share of it that is someone else's words, quoted by the speaker."""

    def words(self, text: str) -> str:
        return "".join(span.of(text) for span in self.spans)


@dataclass(frozen=True, slots=True, kw_only=True)
class Alignment:
    beads: tuple[Bead, ...]
    """In order; every paragraph of both books is in exactly one."""
    lines: tuple[AlignedLine, ...]
    """All the speech of the Japanese book, in order."""
    names: dict[str, tuple[str, ...]]
    """By character id, the words for their names in the Japanese text, without suffixes."""
