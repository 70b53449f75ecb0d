"""A first reading of a story: its tokens, its mentions and its speech tags."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from kowairo.analysis import Quote
from kowairo.book import Book
from kowairo.english.tokens import Document, parse
from kowairo.mentions.finder import find_mentions
from kowairo.mentions.records import Mention
from kowairo.mentions.syntax import SubjectFinder, quick_subject
from kowairo.mentions.tags import Tag, find_tag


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
