"""A first reading of a story: its tokens, its mentions and its speech tags."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from kowairo.analysis import Quote
from kowairo.book import Book
from kowairo.english.tokens import Document, parse
from kowairo.mentions.finder import find_mentions
from kowairo.mentions.records import Mention, MentionKind
from kowairo.mentions.syntax import SubjectFinder, quick_subject
from kowairo.mentions.tags import Tag, find_tag

_CLOSINGS = frozenset(["yours", "your", "sincerely", "affectionately", "love", "regards", "signed"])
_LONGEST_CLOSING = 8
"""In tokens."""


@dataclass(frozen=True)
class Reading:
    """What the cast and the speakers are both worked out from."""

    document: Document
    mentions: list[Mention]
    by_passage: list[list[Mention]]
    tags: list[Tag | None]
    """One for each quote."""

    def in_quote(self, quote: int) -> list[Mention]:
        return self._by_quote[quote]

    @cached_property
    def _by_quote(self) -> list[list[Mention]]:
        quotes = self.document.quote_passages
        return [[m for index in own for m in self.by_passage[index]] for own in quotes]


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
