"""Cutting English into sentences and tokens, and a story into passages of narration and speech."""

import unicodedata
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from kowairo.analysis import Quote
from kowairo.arrays import Bools, Ints, numbered, ranges
from kowairo.book import Book, Reflowed, Span
from kowairo.english.sentences import ABBREVIATION, SENTENCE_END
from kowairo.patterns import regex

_LETTERS = r"[^\W\d_]+(?:[\u0300-\u036f\xad]+[^\W\d_]*)*"
_UNREAD = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "_*\u200b\u200c\u200d\u2060\ufeff"
_TOKENS = (
    # The first line only saves time: it settles the commonest tokens.
    r"[a-z]++(?=[ ,.\n;!?])|[,;:!?\"“”]|[A-Z][a-z]*+(?=[ ,\n])"
    rf"|{ABBREVIATION}|[A-HJ-Z]\.(?=\s*[A-Z])"
    rf"|{_LETTERS}(?:(?:-|['’ʼ](?![sS]\b)){_LETTERS})*"
    rf"|['’ʼ][sS]\b|\d+(?:st|nd|rd|th|ST|ND|RD|TH)?|-{{2,}}|[—–―]+|\.(?:\s?\.){{2,}}|[^{_UNREAD}]"
)
TOKEN = regex(rf"(?=[^ ])(?:{_TOKENS})")
_SPACED_TOKEN = regex(rf"[{_UNREAD}]*+(?:{_TOKENS})|[{_UNREAD}]++")
"""These cover a text with no gaps, so their lengths add up to offsets."""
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


NARRATION = -1
_MARKS, _APOSTROPHES = frozenset('"“”‘„«»‹›「」『』`'), frozenset("'’")
_PADDING = 4


class Passage(Struct, frozen=True, gc=False):
    """One span of a quote, or the part of one narration sentence that lies between quotes."""

    first: int
    stop: int
    """Its tokens are `first` up to, and not including, `stop`."""
    chapter: int
    paragraph: int
    quote: int
    """The index of its quote, or NARRATION."""


class PassageTable(NamedTuple):
    """The fields of all the passages, as columns."""

    first: Ints
    stop: Ints
    chapter: Ints
    paragraph: Ints
    quote: Ints


@dataclass(frozen=True, kw_only=True)
class Document:
    """The tokens of a story.

    An empty token stands on both sides of each passage, so that a rule may look at a token's
    neighbours without leaving the passage. The marks around speech are not tokens, which makes
    every quoting convention look the same.
    """

    book: Book
    quotes: Sequence[Quote]
    words: list[str]
    lower: list[str]
    starts: Sequence[int]
    ends: Sequence[int]
    spellings: list[str]
    """The distinct `words`. `spelling_numbers` has each token's index among them."""
    spelling_numbers: Ints
    types: list[str]
    """The same for `lower`."""
    type_numbers: Ints
    passages: list[Passage]
    table: PassageTable
    quote_passages: list[list[int]]
    quote_paragraphs: list[int]

    def spelled(self, test: Callable[[str], bool]) -> Bools:
        """Say of each token whether it passes a test, which is made once for each spelling."""
        return np.fromiter(map(test, self.spellings), bool)[self.spelling_numbers]

    def typed(self, test: Callable[[str], bool]) -> Bools:
        """The same, for a test of the token in lower case."""
        return np.fromiter(map(test, self.types), bool)[self.type_numbers]

    @cached_property
    def token_quotes(self) -> Ints:
        """The index of each token's quote. It is NARRATION for the empty tokens too."""
        first, stop, *_, quote = self.table
        quotes = np.full(len(self.words), NARRATION)
        quotes[ranges(first, stop)] = quote.repeat(stop - first)
        return quotes

    @cached_property
    def quote_ends(self) -> Ints:
        """[first + last, quotes]: the indexes of each quote's outermost passages."""
        ends = [(own[0], own[-1]) for own in self.quote_passages]
        return np.array(ends, np.int64).reshape(-1, 2).T

    def span(self, first: int, stop: int) -> Span:
        """Return where some tokens lie in the text."""
        return Span(self.starts[first], self.ends[stop - 1])

    def narration_beside(self, passage: int, step: int) -> int | None:
        """Return the passage before (-1) or after (+1) one, if it is narration of its paragraph."""
        other = passage + step
        if not 0 <= other < len(self.passages) or self.passages[other].quote != NARRATION:
            return None
        same = self.passages[other].paragraph == self.passages[passage].paragraph
        return other if same else None


def parse(book: Book, quotes: Sequence[Quote]) -> Document:
    reflowed = Reflowed(book)
    stretches = np.array(list(_stretches(reflowed, quotes)), np.int64).reshape(-1, 5)
    tokens, numbers, ends, owners = _scan(reflowed.text, stretches[:, 0], stretches[:, 1])
    is_kept, is_passage = _kept(tokens, numbers, owners, stretches[:, 4] == NARRATION)
    sizes = np.bincount(owners[is_kept], minlength=len(stretches))[is_passage]
    stops = np.cumsum(sizes + 1)
    table = PassageTable(stops - sizes, stops, *stretches[is_passage, 2:].T)
    # Lay the tokens out among the empty ones, each of which stands at the end of its passage.
    size, places = int(stops.max(initial=0)) + 1 + _PADDING, ranges(table.first, table.stop)
    token_numbers, token_ends = np.zeros((2, size), np.int64)
    token_numbers[places], token_ends[places] = numbers[is_kept], ends[is_kept]
    token_ends[stops] = stretches[is_passage, 1]
    token_starts = token_ends - np.fromiter(map(len, tokens), np.int64)[token_numbers]
    spellings, normals = numbered(token and normal(token) for token in tokens)
    types, lowers = numbered(map(str.lower, spellings))
    spelling_numbers = normals[token_numbers]
    type_numbers = lowers[spelling_numbers]
    passages = list(map(Passage, *(column.tolist() for column in table)))
    quote_passages: list[list[int]] = [[] for _ in quotes]
    for index in np.flatnonzero(table.quote != NARRATION).tolist():
        quote_passages[passages[index].quote].append(index)
    return Document(
        book=book,
        quotes=quotes,
        words=np.array(spellings, object)[spelling_numbers].tolist(),
        lower=np.array(types, object)[type_numbers].tolist(),
        starts=array("q", _in_book(reflowed, token_starts).tobytes()),
        ends=array("q", (_in_book(reflowed, token_ends - 1) + 1).tobytes()),
        spellings=spellings,
        spelling_numbers=spelling_numbers,
        types=types,
        type_numbers=type_numbers,
        passages=passages,
        table=table,
        quote_passages=quote_passages,
        quote_paragraphs=[passages[own[0]].paragraph for own in quote_passages],
    )


def _scan(text: str, starts: Ints, ends: Ints) -> tuple[list[str], Ints, Ints, Ints]:
    """Cut some stretches of a text into tokens.

    Return a list of tokens, and for each token found: its index there, its end and its stretch.
    """
    sizes: list[int] = []

    def found() -> Iterator[list[str]]:
        yield [""]  # The empty token is number 0.
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
            own = _SPACED_TOKEN.findall(text, start, end)
            sizes.append(len(own))
            yield own

    spaced, numbers = numbered(chain.from_iterable(found()))
    numbers, owners = numbers[1:], np.arange(len(sizes)).repeat(sizes)
    skipped = ends - np.cumsum(ends - starts)
    token_ends = np.fromiter(map(len, spaced), np.int64)[numbers].cumsum() + skipped[owners]
    return [token.lstrip(_UNREAD) for token in spaced], numbers, token_ends, owners


def _kept(tokens: list[str], numbers: Ints, owners: Ints, is_told: Bools) -> tuple[Bools, Bools]:
    """Say which tokens and which stretches to keep.

    Narration loses its quotation marks, but for apostrophes inside it, and goes if little is left.
    """

    def such(test: Callable[[str], bool]) -> Bools:
        return np.fromiter(map(test, tokens), bool)[numbers]

    def counts(chosen: Bools) -> Ints:
        return np.bincount(owners[chosen], minlength=len(is_told))

    is_token, is_apostrophe = such(bool), such(_APOSTROPHES.__contains__)
    is_word = is_token & ~is_apostrophe & ~such(_MARKS.__contains__)
    words, apostrophes = counts(is_word), np.flatnonzero(is_apostrophe)
    later = words.cumsum()[owners[apostrophes]] - is_word.cumsum()[apostrophes]
    is_word[apostrophes] = (later > 0) & (later < words[owners[apostrophes]])
    is_passage = ~is_told | (counts(is_word) > 2) | (counts(such(lambda t: t[:1].isalnum())) > 0)
    return is_passage[owners] & np.where(is_told[owners], is_word, is_token), is_passage


def _in_book(reflowed: Reflowed, offsets: Ints) -> Ints:
    starts, shifts = np.array(reflowed.shifts(), np.int64).T
    return np.asarray(offsets + shifts[np.searchsorted(starts[1:], offsets, "right")])


def _stretches(book: Reflowed, quotes: Sequence[Quote]) -> Iterator[tuple[int, int, int, int, int]]:
    """Yield each passage's start and end in the reflowed text, its chapter, paragraph and quote."""
    spans = [(book.span(span), index) for index, quote in enumerate(quotes) for span in quote.spans]
    spans.reverse()
    chapter, number = 0, -1

    def sentences(start: int, end: int) -> Iterator[tuple[int, int, int, int, int]]:
        for stop in SENTENCE_END.finditer(book.text, start, end):
            yield start, stop.end(), chapter, number, NARRATION
            start = stop.end()
        if start < end:
            yield start, end, chapter, number, NARRATION

    for chapter, paragraphs in enumerate(book.paragraphs_by_chapter()):
        for number, (at, end) in paragraphs.items():
            while spans and spans[-1][0].start < end:
                span, quote = spans.pop()
                yield from sentences(at, span.start)
                yield *span, chapter, number, quote
                at = span.end
            yield from sentences(at, end)
    for span, quote in reversed(spans):
        yield *span, chapter, number + 1, quote
