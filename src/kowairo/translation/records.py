"""A draft, the translation that is made of it, and its consistency report."""

import zlib
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from kowairo.align.records import Bead
from kowairo.analysis import Analysis
from kowairo.analysis.decisions import Decision, Replacement, Suggestion, Verdict
from kowairo.analysis.voices import Habit
from kowairo.book import Book, Span
from kowairo.revoice.records import Change, CharacterReport, Finding, Flag

MARK = "【未訳】"
"""Starts a paragraph that is still in English."""


class Untranslated(NamedTuple):
    source: Span
    """In the English text; empty for a title that only the file's metadata gives."""
    cause: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Draft:
    book: Book
    path: Path | None = None
    """The user's file, if the draft is theirs."""
    beads: tuple[Bead, ...] | None = None
    """Known if the draft was made paragraph by paragraph."""
    untranslated: tuple[Untranslated, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Respelling:
    """A name, put as the glossary spells it."""

    span: Span
    new: str
    reason: str
    kind: str = "name"
    confidence: float = 1.0
    line: Span | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Decided(Respelling):
    """A change in a paragraph on which the translator has decided something."""

    speaker: str | None = None


Edit = Change | Respelling


class Item(NamedTuple):
    """A suggestion, and the translator's verdict if there is one."""

    suggestion: Suggestion
    verdict: Verdict | None = None

    @property
    def id(self) -> str:
        """An identifier that is unique within its paragraph."""
        own = self.suggestion
        facts = own.kind, own.span, own.replacements, own.reason
        return f"{zlib.crc32(repr(facts).encode()):08x}"

    @property
    def made(self) -> tuple[Replacement, ...]:
        if self.verdict:
            return self.verdict.made
        return self.suggestion.replacements if self.suggestion.is_made else ()


class DraftParagraph(NamedTuple):
    """A paragraph of the draft, with all that is suggested and decided about it."""

    span: Span
    items: tuple[Item, ...] = ()
    decision: Decision | None = None


class Row(NamedTuple):
    """A stretch of each text that translates the other. Either may be empty."""

    english: Span
    japanese: Span
    is_heading: bool = False


@dataclass(frozen=True, kw_only=True)
class Translation:
    """The spans of `changes` and `flags`, and the rows' Japanese, point into the draft's text."""

    analysis: Analysis
    draft: Book
    rows: tuple[Row, ...]
    changes: tuple[Edit, ...]
    flags: tuple[Flag, ...]
    report: tuple[CharacterReport, ...]
    findings: tuple[Finding, ...] = ()
    """What `--check` lists, the surest first."""
    learned: tuple[Habit, ...] = ()
    """What the draft shows of each voice, for `save_voices`."""
    untranslated: tuple[Untranslated, ...] = ()
    """The paragraphs on which the model failed. Each stands in the text in English, marked."""
    notes: tuple[str, ...] = ()
    """What the user should know about this result, a sentence each."""

    terms: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The glossary in use: for each name or term, its spelling and then those to replace."""

    decided: dict[Span, DraftParagraph] = field(default_factory=dict)
    """The paragraphs on which the translator has decided something. `changes` obeys them."""

    chosen: tuple[Span, ...] = ()
    """If only some of the draft's chapters were asked for, where they lie in it."""

    @cached_property
    def drafted_rows(self) -> list[Row]:
        return [row for row in self.rows if row.japanese.start < row.japanese.end]

    @cached_property
    def text(self) -> str:
        """The finished Japanese."""
        return self.joined(self.revoiced)

    def joined(self, written: Callable[[Span], str]) -> str:
        """Return all of the draft that was asked for, as a function writes a stretch of it."""
        if not self.chosen:
            return written(Span(0, len(self.draft.text)))
        return "\n\n".join(map(written, self.chosen)) + "\n"

    def revoiced(self, span: Span) -> str:
        """Return a stretch of the draft as it finally reads."""
        return "".join(p if isinstance(p, str) else p.new for p in self.pieces(span))

    def pieces(self, span: Span) -> Iterator[str | Edit]:
        """Yield a stretch of the draft as its unchanged words and its changes, in turn."""
        at = span.start
        for change in self.changes_in(span):
            yield self.draft.text[at : change.span.start]
            yield change
            at = change.span.end
        yield self.draft.text[at : span.end]

    def changes_in(self, span: Span) -> tuple[Edit, ...]:
        return self.changes[_within(self.changes, span)]

    def failures_in(self, row: Row) -> list[str]:
        """Return why a row, or a part of it, is not translated."""
        found = _within(self.untranslated, row.english, "source.start")
        return [cause for (start, end), cause in self.untranslated[found] if start < end]


def _within(records: tuple[object, ...], span: Span, start: str = "span.start") -> slice:
    # An ending may be added at the very end of a span.
    stop = span.end + (span.start < span.end)
    return slice(*(bisect_left(records, at, key=attrgetter(start)) for at in (span.start, stop)))


HEADINGS = (
    "Character",
    "Lines",
    "First person",
    "Steady",
    "Second person",
    "Steady",
    "Steady politeness",
)
LEGEND = "Steady is how often a character keeps to their usual form toward the same listener."


def table(translation: Translation) -> Iterator[tuple[str | int, ...]]:
    """Yield a row for each character: the draft's figures and, if they differ, the final ones."""
    names = {character.id: character.name for character in translation.analysis.characters}
    for entry in translation.report:
        old, new = (
            (
                _words(way.first_persons),
                _share(way.first_person),
                _words(way.second_persons),
                _share(way.second_person),
                _share(way.politeness),
            )
            for way in (entry.before, entry.after)
        )
        cells = (a if a == b else f"{a} → {b}" for a, b in zip(old, new, strict=True))
        yield (names[entry.id], entry.lines, *cells)


def reversals(translation: Translation) -> Iterator[str]:
    """Yield a sentence for each usual form that revoicing has made another."""
    names = {character.id: character.name for character in translation.analysis.characters}
    for entry in translation.report:
        grouped: dict[tuple[str, str, str], list[str]] = {}
        for each in entry.reversals:
            name = "" if each.name is None else each.name
            to = names.get(each.listener or "") or ("others" if each.name is None else "")
            key = each.kind, name + each.before, name + each.after
            grouped.setdefault(key, []).append(f"{to} ({each.uses:,})".strip())
        for (kind, before, after), listeners in grouped.items():
            toward = ("" if listeners[0].startswith("(") else "to ") + ", ".join(listeners)
            yield f"{names[entry.id]}, {kind}: {before} → {after} {toward}"


def _words(counts: dict[str, int]) -> str:
    ranked = sorted(counts.items(), key=lambda item: -item[1])
    return ", ".join(f"{word} {count}" for word, count in ranked) or "–"


def _share(share: float | None) -> str:
    # Rounded down, so that 100% means no exception at all.
    return "–" if share is None else f"{int(100 * share + 1e-9)}%"
