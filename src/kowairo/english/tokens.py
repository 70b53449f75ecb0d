"""Cutting English into sentences and tokens, and a story into passages of narration and speech."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import compress, count
from typing import NamedTuple

import numpy as np

from kowairo.analysis import Quote
from kowairo.arrays import Ints
from kowairo.book import Book, Reflowed, Span
from kowairo.english import lexicon

_ABBREVIATIONS = sorted(form for a in lexicon.ABBREVIATIONS for form in (a.title(), a.upper()))
ABBREVIATION = rf"(?:{'|'.join(_ABBREVIATIONS)})\."
FULL_STOP = "[.!?]" + "".join(rf"(?<!\b{a}\.)" for a in [*_ABBREVIATIONS, "[A-HJ-Z]"])
"""A pattern for a mark that ends a sentence, as that of "Capt." or of an initial does not."""
SENTENCE_END = re.compile(rf"{FULL_STOP}[\"”’')_*]*\s+(?=[\"“‘'(_*]*[A-ZÀ-Þ])")

_LETTERS = r"[^\W\d_]+(?:[\u0300-\u036f\xad]+[^\W\d_]*)*"
TOKEN = re.compile(
    # The first two lines only save time: they pass over spaces, and settle the commonest tokens.
    r"(?=[^ ])(?:[a-z]++(?=[ ,.\n;!?])|[,;:!?\"“”]"
    r"|[A-Z][a-z]*+(?=[ ,\n])|"
    rf"{ABBREVIATION}|[A-HJ-Z]\.(?=\s*[A-Z])"
    rf"|{_LETTERS}(?:(?:-|['’ʼ](?![sS]\b)){_LETTERS})*"
    r"|['’ʼ][sS]\b|\d+(?:st|nd|rd|th|ST|ND|RD|TH)?|-{2,}|[—–―]+|\.(?:\s?\.){2,}|[^\s_*\u200b-\u200d\u2060\ufeff])"
)
_PLAIN: dict[int, int | str | None] = {}
_PLAIN |= str.maketrans("’ʼ‘`“”„«»‹›「」『』", "''''" + '"' * 11, "\xad")
_PLAIN |= {ord(ligature): unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"}


@lru_cache(maxsize=1 << 17)
def normal(token: str) -> str:
    """Return one spelling for the many ways to type a token."""
    if token.isascii() and token.isalpha():
        return token
    if token[0] in "—–―-":
        return "—"
    if token == "…" or (token[0] == "." and len(token) > 1):
        return "…"
    return unicodedata.normalize("NFC", token.translate(_PLAIN))


def tokenize(text: str) -> list[str]:
    return [normal(token) for token in TOKEN.findall(text)]


def places(items: Iterable[object], among: Container[object]) -> Iterator[int]:
    """Yield the indexes of the items that are `among` some, without a loop in Python."""
    return compress(count(), map(among.__contains__, items))


NARRATION = -1
_MARKS = "\"'“”‘’„«»‹›「」『』`"
_ANY_MARK = re.compile(f"[{_MARKS}]")


class Passage(NamedTuple):
    """One span of a quote, or the part of one narration sentence that lies between quotes."""

    first: int
    stop: int
    """Its tokens are `first` up to, and not including, `stop`."""
    chapter: int
    paragraph: int
    quote: int
    """The index of its quote, or NARRATION."""


@dataclass(frozen=True)
class Document:
    """The tokens of a story.

    An empty token stands on both sides of each passage, so that a rule may look at a token's
    neighbours without leaving the passage. The marks around speech are not tokens, which makes
    every quoting convention look the same.
    """

    book: Book
    quotes: Sequence[Quote]
    words: list[str] = field(default_factory=lambda: [""])
    lower: list[str] = field(default_factory=list)
    starts: list[int] = field(default_factory=lambda: [0])
    passages: list[Passage] = field(default_factory=list)
    quote_passages: list[list[int]] = field(default_factory=list)
    quote_paragraphs: list[int] = field(default_factory=list)

    @cached_property
    def reflowed(self) -> Reflowed:
        return Reflowed(self.book)

    @cached_property
    def types(self) -> list[str]:
        """The distinct tokens, in lower case."""
        return list(dict.fromkeys(self.lower))

    @cached_property
    def type_numbers(self) -> Ints:
        """Each token's index in `types`."""
        numbers = {word: number for number, word in enumerate(self.types)}
        return np.fromiter(map(numbers.__getitem__, self.lower), np.int64, len(self.lower))

    def span(self, first: int, stop: int) -> Span:
        """Return where some tokens lie in the text."""
        last = TOKEN.match(self.reflowed.text, self.reflowed.offset(self.starts[stop - 1]))
        assert last is not None
        return Span(self.starts[first], self.reflowed.original(last.end() - 1) + 1)

    def narration_beside(self, passage: int, step: int) -> int | None:
        """Return the passage before (-1) or after (+1) one, if it is narration of its paragraph."""
        other = passage + step
        if not 0 <= other < len(self.passages) or self.passages[other].quote != NARRATION:
            return None
        same = self.passages[other].paragraph == self.passages[passage].paragraph
        return other if same else None


def parse(book: Book, quotes: Sequence[Quote]) -> Document:
    document = Document(book, quotes, quote_passages=[[] for _ in quotes])
    words, starts, reflowed = document.words, document.starts, document.reflowed
    for span, chapter, paragraph, quote in _stretches(reflowed, quotes):
        found = list(TOKEN.finditer(reflowed.text, *span))
        if quote != NARRATION:
            document.quote_passages[quote].append(len(document.passages))
        else:
            if _ANY_MARK.search(reflowed.text, *span):
                found = _without_marks(found)
            if len(found) < 3 and not any(token[0][0].isalnum() for token in found):
                continue
        document.passages.append(
            Passage(len(words), len(words) + len(found), chapter, paragraph, quote)
        )
        words += map(normal, map(re.Match.group, found))
        starts += map(re.Match.start, found)
        words.append("")
        starts.append(span.end)
    words += [""] * 4
    if book.artifacts:
        starts[:] = map(reflowed.original, starts)
    document.quote_paragraphs.extend(
        document.passages[own[0]].paragraph for own in document.quote_passages
    )
    lowered = {word: word.lower() for word in set(words)}
    document.lower.extend(map(lowered.__getitem__, words))
    return document


def _without_marks(tokens: list[re.Match[str]]) -> list[re.Match[str]]:
    """Drop the quotation marks from narration, but for apostrophes inside it."""
    kept = [token for token in tokens if token[0] not in _MARKS or token[0] in "'’"]
    while kept and kept[0][0] in _MARKS:
        del kept[0]
    while kept and kept[-1][0] in _MARKS:
        kept.pop()
    return kept


def _stretches(book: Reflowed, quotes: Sequence[Quote]) -> Iterator[tuple[Span, int, int, int]]:
    """Yield each passage's span in the reflowed text, with its chapter, paragraph and quote."""
    spans = [(book.span(span), index) for index, quote in enumerate(quotes) for span in quote.spans]
    spans.reverse()
    chapter, number = 0, -1
    for chapter, paragraphs in enumerate(book.paragraphs_by_chapter()):
        for number, (at, end) in paragraphs.items():
            while spans and spans[-1][0].start < end:
                span, quote = spans.pop()
                for sentence in _sentences(book.text, at, span.start):
                    yield sentence, chapter, number, NARRATION
                yield span, chapter, number, quote
                at = span.end
            for sentence in _sentences(book.text, at, end):
                yield sentence, chapter, number, NARRATION
    for span, quote in reversed(spans):
        yield span, chapter, number + 1, quote


def _sentences(text: str, start: int, end: int) -> Iterator[Span]:
    for stop in SENTENCE_END.finditer(text, start, end):
        yield Span(start, stop.end())
        start = stop.end()
    if start < end:
        yield Span(start, end)
