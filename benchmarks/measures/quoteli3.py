"""QuoteLi3's files and measures: mention linking, MUC, B-cubed and entity-based CEAF."""

from bisect import bisect_right
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from lxml import etree
from scipy.optimize import linear_sum_assignment

from kowairo import files, readers
from kowairo.analysis import Quote
from kowairo.arrays import Ints
from kowairo.book import Book, Span
from kowairo.errors import KowairoError
from kowairo.evaluate.pdnc import GoldSpan, Novel
from kowairo.quotes import find_quotes


class Score(NamedTuple):
    """Percentages."""

    precision: float
    recall: float

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)


class ClusterScores(NamedTuple):
    muc: Score
    b_cubed: Score
    ceaf_e: Score

    @property
    def average_f1(self) -> float:
        return sum(score.f1 for score in self) / len(self)


def score_clusters(gold: Sequence[Hashable], ours: Sequence[Hashable]) -> ClusterScores:
    """Compare two labellings of the same items. Only which items share a label matters."""
    rows, columns = _numbered(gold), _numbered(ours)
    shared = np.zeros((max(rows) + 1, max(columns) + 1), np.int64)
    for row, column in zip(rows, columns, strict=True):
        shared[row, column] += 1
    return ClusterScores(
        Score(_muc_recall(shared.T), _muc_recall(shared)),
        Score(_b_cubed_recall(shared.T), _b_cubed_recall(shared)),
        _ceaf_e(shared),
    )


def _numbered(labels: Sequence[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(label, len(numbers)) for label in labels]


def _muc_recall(shared: Ints) -> float:
    """Return MUC recall from a contingency table of gold (rows) and predicted clusters."""
    items = int(shared.sum())
    return 100 * (items - int(np.count_nonzero(shared))) / max(items - len(shared), 1)


def _b_cubed_recall(shared: Ints) -> float:
    return 100 * float(((shared**2).sum(1) / shared.sum(1)).sum() / shared.sum())


def _ceaf_e(shared: Ints) -> Score:
    similarity = 2 * shared / (shared.sum(1, keepdims=True) + shared.sum(0))
    best = 100 * float(similarity[linear_sum_assignment(-similarity)].sum())
    return Score(best / shared.shape[1], best / shared.shape[0])


T = TypeVar("T")
_AROUND_SPEECH = "\"“”'‘’` \n"


class GoldQuote(NamedTuple):
    span: Span
    """Its marks included. It may cross paragraphs, or lie inside another."""
    speaker: str
    mention: Span | None


class MentionScores(NamedTuple):
    links: Score
    """Precision over the quotes that we link, and recall over those that the annotators did."""
    accuracy: float
    """Over all quotes. No link is right where the annotators made none."""


@dataclass(frozen=True)
class Annotated:
    book: Book
    quotes: list[Quote]
    """The gold quotes as a method takes them: one speech in one paragraph, none nested."""
    gold: list[GoldQuote]

    def for_gold(self, answers: Sequence[T]) -> list[T]:
        """Turn an answer for each of `quotes` into one for each of `gold`.

        A gold quote takes the answer for its first paragraph, or for the quote around it.
        """
        ends = [quote.end for quote in self.quotes]
        return [answers[min(bisect_right(ends, g.span.start), len(ends) - 1)] for g in self.gold]

    def as_novel(self, name: str) -> Novel:
        """Return the outermost quotes in PDNC's form, to score an analysis of the raw text."""
        spans = [
            GoldSpan(span, next(g.speaker for g in self.gold if g.span.end > span.start), "")
            for quote in self.quotes
            for span in quote.spans
        ]
        return Novel(name=name, text=self.book.text, cast=(), spans=tuple(spans))

    def score_mentions(self, mentions: Sequence[Span | None]) -> MentionScores:
        """Score a mention for each of `quotes`. It is right if it overlaps the annotators'."""
        pairs = list(zip(self.for_gold(mentions), (g.mention for g in self.gold), strict=True))
        right = sum(a.start < b.end and b.start < a.end for a, b in pairs if a and b)
        ours, theirs = (max(sum(map(bool, side)), 1) for side in zip(*pairs, strict=True))
        return MentionScores(
            Score(100 * right / ours, 100 * right / theirs),
            100 * (right + pairs.count((None, None))) / len(pairs),
        )


def load(path: Path) -> Annotated:
    try:
        body = etree.fromstring(files.read_bytes(path)).find("text")
    except etree.XMLSyntaxError as error:
        raise KowairoError(f"{path} is not XML ({error.msg}).") from error
    if body is None or body.find(".//quote") is None:
        raise KowairoError(f"{path} is not in QuoteLi3's layout: it has no <quote> in a <text>.")
    text, spans = _flatten(body)
    mentions = {element.get("id"): spans[element] for element in body.iter("mention")}
    gold = [
        GoldQuote(spans[quote], quote.get("speaker", ""), mentions.get(quote.get("connection")))
        for quote in body.iter("quote")
    ]
    book = readers.from_text(text)
    return Annotated(book, _quotes(book, gold), gold)


def _flatten(body: etree._Element) -> tuple[str, dict[etree._Element, Span]]:
    """Return the text without its markup, and where each element lies in it."""
    text, spans = "", {}
    for event, element in etree.iterwalk(body, events=("start", "end")):
        if event == "start":
            spans[element] = Span(len(text), len(text))
            text += element.text or ""
        else:
            spans[element] = spans[element]._replace(end=len(text))
            text += element.tail or ""
    return text, spans


def _quotes(book: Book, gold: Sequence[GoldQuote]) -> list[Quote]:
    """Join the gold quotes that a tag splits, where the quote finder takes them as one."""
    later_spans = {span.start for quote in find_quotes(book) for span in quote.spans[1:]}
    quotes: list[Quote] = []
    for span, continued in _pieces(book, gold):
        if (
            quotes
            and span.start in later_spans
            and "\n\n" not in book.text[quotes[-1].end : span.start]
        ):
            quotes[-1] = replace(quotes[-1], spans=(*quotes[-1].spans, span))
        else:
            quotes.append(Quote(spans=(span,), continued=continued))
    return quotes


def _pieces(book: Book, gold: Sequence[GoldQuote]) -> Iterator[tuple[Span, bool]]:
    """Yield each paragraph of each outermost quote, and whether it follows another of its own."""
    reached = 0
    for (start, end), _, _ in gold:
        if start >= reached:
            pieces = [
                _spoken(book.text, max(start, paragraph.start), min(end, paragraph.end))
                for paragraph in book.paragraphs
                if paragraph.start < end and start < paragraph.end
            ]
            yield from ((piece, number > 0) for number, piece in enumerate(pieces))
            reached = end


def _spoken(text: str, start: int, end: int) -> Span:
    marked = text[start:end]
    start += len(marked) - len(marked.lstrip(_AROUND_SPEECH))
    return Span(start, start + len(marked.strip(_AROUND_SPEECH)))
