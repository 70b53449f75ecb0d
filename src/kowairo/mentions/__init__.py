"""A first reading of a story: its tokens, its mentions and its speech tags."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from kowairo.analysis import Quote
from kowairo.arrays import Bools, Ints, numbered
from kowairo.book import Book
from kowairo.english.tokens import NARRATION, Document, parse
from kowairo.mentions.finder import find_mentions
from kowairo.mentions.records import (
    GENDER_CODES,
    GrammaticalRole,
    Mention,
    MentionKind,
    MentionTable,
)
from kowairo.mentions.syntax import SubjectFinder, main_subject, quick_subject
from kowairo.mentions.tags import Tag, find_tag

_CLOSINGS = frozenset(["yours", "your", "sincerely", "affectionately", "love", "regards", "signed"])
_LONGEST_CLOSING = 8
"""In tokens."""


class TagTable(NamedTuple):
    """The fields of each quote's tag, as columns. Mentions are indexes, and -1 is none."""

    subject: Ints
    verb: Ints
    adjacent: Bools
    listener: Ints


@dataclass(frozen=True)
class Reading:
    """What the cast and the speakers are both worked out from."""

    document: Document
    mentions: list[Mention]
    by_passage: list[list[Mention]]
    tags: list[Tag | None]
    """One for each quote."""

    def of_kind(self, *kinds: MentionKind) -> list[Mention]:
        return self.where(np.isin(self.table.kind, kinds))

    def in_role(self, role: GrammaticalRole) -> list[Mention]:
        return self.where(self.table.role == role)

    def where(self, is_chosen: Bools) -> list[Mention]:
        return list(compress(self.mentions, is_chosen.tolist()))

    def in_quote(self, quote: int) -> list[Mention]:
        return self._by_quote[quote]

    @cached_property
    def _by_quote(self) -> list[list[Mention]]:
        return self._grouped(self.mentions)

    @cached_property
    def calls(self) -> list[list[Mention]]:
        """The forms of address in each quote."""
        return self._grouped(self.in_role(GrammaticalRole.VOCATIVE))

    def _grouped(self, mentions: list[Mention]) -> list[list[Mention]]:
        groups: list[list[Mention]] = [[] for _ in self.document.quotes]
        passages = self.document.passages
        for mention in mentions:
            if (quote := passages[mention.passage].quote) != NARRATION:
                groups[quote].append(mention)
        return groups

    @cached_property
    def main_subjects(self) -> list[Mention | None]:
        """One for each passage."""
        return [main_subject(self.document, own) if own else None for own in self.by_passage]

    @cached_property
    def table(self) -> MentionTable:
        def field(name: str) -> Iterable[Any]:
            return map(attrgetter(name), self.mentions)

        places = (field(name) for name in ("first", "stop", "passage", "kind", "role"))
        columns = (*places, numbered(field("name"))[1], map(GENDER_CODES.get, field("gender")))
        return MentionTable(*(np.fromiter(column, np.int64) for column in columns))

    @cached_property
    def tag_table(self) -> TagTable:
        return TagTable(
            self.indexes(tag.subject if tag else None for tag in self.tags),
            np.array([tag.verb or -1 if tag else -1 for tag in self.tags], np.int64),
            np.array([bool(tag and tag.adjacent) for tag in self.tags], bool),
            self.indexes(tag.listener if tag else None for tag in self.tags),
        )

    def indexes(self, mentions: Iterable[Mention | None]) -> Ints:
        """Return where some mentions stand among all, or -1 for None."""
        firsts = np.array([mention.first if mention else -1 for mention in mentions], np.int64)
        return np.searchsorted(self.table.first, firsts, "right") - 1


def signature(reading: Reading, quote: int) -> Mention | None:
    """Return the name in a quote that is only a name, or a letter's closing words and a name."""
    document, own = reading.document, reading.document.quote_passages[quote]
    names = reading.in_quote(quote)
    if len(own) > 1 or not names or names[-1].kind != MentionKind.NAME:
        return None
    passage, name = document.passages[own[0]], names[-1]
    before = document.lower[passage.first : name.first]
    is_closing = len(before) <= _LONGEST_CLOSING and not _CLOSINGS.isdisjoint(before[:3])
    is_set_off = not before or (is_closing and before[-1] in (",", "—"))
    return name if is_set_off and document.lower[name.stop : passage.stop] in ([], ["."]) else None


def read(
    book: Book,
    quotes: Sequence[Quote],
    known: Iterable[str] = (),
    subject_of: SubjectFinder = quick_subject,
    nouns: Iterable[str] = (),
) -> Reading:
    """Read a book. `known` are names that the user has vouched for, and `nouns` further nouns
    for people, beyond those of the word list.
    """
    document = parse(book, quotes)
    mentions = find_mentions(document, known, nouns)
    by_passage: list[list[Mention]] = [[] for _ in document.passages]
    for mention in mentions:
        by_passage[mention.passage].append(mention)
    tags = [find_tag(document, by_passage, quote, subject_of) for quote in range(len(quotes))]
    return Reading(document, mentions, by_passage, tags)
