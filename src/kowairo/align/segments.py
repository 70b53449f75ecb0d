"""Cutting a book into the sentences that are aligned, with speech apart from narration."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from kowairo.analysis import Quote
from kowairo.arrays import Ints
from kowairo.book import Book, Span
from kowairo.english.sentences import SENTENCE_END
from kowairo.patterns import regex
from kowairo.quotes import japanese, marks, tags

_ENGLISH_BREAK = regex(rf"{SENTENCE_END.pattern}|[;:]\s+")
_JAPANESE_BREAK = regex("[。．！？!?]+[」』）)…―\\s]*+(?!と[、い言云思]|って)")
_SAID = (
    "(?:言|い[っつい]|云|答え|尋ね|たずね|訊|聞|叫|告げ|命じ|頼|思|考え|続け|つぶや|呟|ささや|囁)"
    "[^。]{0,6}た。?$"
)
REPORTED = regex(f"(?:と|って|ように?)[^。]{{0,30}}{_SAID}")
# With no closing mark, a tag runs straight on: 行こうとトムは言った, 行くわトムは笑った.
_RUN_ON_TAG = regex(
    f"(?:^|(?<=[？！?!、…ぁ-ん]))と、?[^。、と]{{1,12}}[はが][^。]{{0,20}}{_SAID}"
    "|(?<=[よわぞだ])[ァ-ヺー]{2,}は[^。]+た。$"
)
_LETTER = regex(r"[^\W_]")


class SegmentKind(IntEnum):
    NARRATION = 0
    TAG = 1
    """Narration that touches a speech. Translators move it, add it and drop it freely."""
    SPEECH = 2
    INNER = 3
    """Someone else's words, quoted within a speech."""
    UNCLOSED = 4
    """After an opening mark that nothing closes: speech, or the narration that follows it."""


@dataclass(frozen=True, slots=True)
class Segments:
    """One value for each segment in every field."""

    spans: list[Span]
    lengths: Ints
    paragraphs: Ints
    quotes: Ints
    """The index of the quote that holds the segment, or -1."""
    kinds: Ints

    def __len__(self) -> int:
        return len(self.spans)

    def only(self, chosen: Ints) -> "Segments":
        arrays = (self.lengths, self.paragraphs, self.quotes, self.kinds)
        return Segments([self.spans[n] for n in chosen], *(array[chosen] for array in arrays))


_Row = tuple[Span, int, SegmentKind]


def cut(book: Book, quotes: Sequence[Quote], *, english: bool) -> Segments:
    """Return a book's segments in order."""
    text = book.text
    rows: list[_Row] = []
    paragraphs: list[int] = []
    number = 0
    for index, paragraph in enumerate(book.paragraphs):
        at = paragraph.start
        while number < len(quotes) and quotes[number].start < paragraph.end:
            is_unclosed = not english and japanese.is_unclosed(text, quotes[number])
            for span in quotes[number].spans:
                rows += _narration(text, Span(at, span.start), english, at > paragraph.start, True)
                parts = _speech(text, span, english)
                parts = _unclosed(text, parts) if is_unclosed else parts
                rows += ((part, number, kind) for part, kind in parts)
                at = span.end
            number += 1
        rows += _narration(text, Span(at, paragraph.end), english, at > paragraph.start, False)
        paragraphs += [index] * (len(rows) - len(paragraphs))
    joiner = " " if english else ""
    return Segments(
        spans=[row[0] for row in rows],
        lengths=np.array([len(joiner.join(row[0].of(text).split())) for row in rows], np.int64),
        paragraphs=np.array(paragraphs, np.int64),
        quotes=np.array([row[1] for row in rows], np.int64),
        kinds=np.array([row[2] for row in rows], np.int64),
    )


def _narration(text: str, span: Span, english: bool, follows: bool, leads: bool) -> Iterator[_Row]:
    """`follows` and `leads` say whether a speech comes just before it, and just after."""
    span = span if english else _without_marks(text, span, follows, leads)
    sentences = [s for s in _sentences(text, span, english) if _LETTER.search(text, *s)]
    for index, sentence in enumerate(sentences):
        words = sentence.of(text).rstrip("「『“‘\"' \n")
        introduces = index == len(sentences) - 1 and (
            words[-1] in ",:、，―—" or (leads and words[-1] not in ".。!?")
        )
        reports = index == 0 and (follows or words.startswith(("と、", "と言", "とい", "と云")))
        yield sentence, -1, SegmentKind.TAG if introduces or reports else SegmentKind.NARRATION


def _without_marks(text: str, span: Span, follows: bool, leads: bool) -> Span:
    start, end = span
    for mark in japanese.MARK.finditer(text, *span):
        if follows and mark.start() == span.start:
            start = mark.end()
        if leads and mark.end() == span.end:
            end = mark.start()
    return Span(start, end)


def _speech(text: str, span: Span, english: bool) -> Iterator[tuple[Span, SegmentKind]]:
    inner = _inner_english(text, span) if english else japanese.inner(text, span)
    edges = [span.start, *(edge for quoted in inner for edge in quoted), span.end]
    for index, part in enumerate(map(Span, edges, edges[1:])):
        for sentence in _sentences(text, part, english):
            if not inner or _LETTER.search(text, *sentence):
                yield sentence, SegmentKind.INNER if index % 2 else SegmentKind.SPEECH


def _unclosed(
    text: str, parts: Iterator[tuple[Span, SegmentKind]]
) -> Iterator[tuple[Span, SegmentKind]]:
    for span, kind in parts:
        tag = _RUN_ON_TAG.search(span.of(text)) if span.end - span.start < 200 else None
        edge = span.start + tag.start() if tag and kind == SegmentKind.SPEECH else span.end
        if edge > span.start:
            yield (
                Span(span.start, edge),
                SegmentKind.UNCLOSED if kind == SegmentKind.SPEECH else kind,
            )
        if edge < span.end:
            yield Span(edge, span.end), SegmentKind.UNCLOSED


def _inner_english(text: str, span: Span) -> list[Span]:
    outer = text[max(0, span.start - 1)]
    style = marks.DOUBLE if outer in marks.SINGLE.opening else marks.SINGLE
    return [
        found.span
        for found in marks.scan(text, span, style)
        if found.opened
        and tags.ends_in_stop(text, found.span)
        and (found.closed or found.span.start < span.start + 2)
    ]


def _sentences(text: str, span: Span, english: bool) -> Iterator[Span]:
    breaks = (_ENGLISH_BREAK if english else _JAPANESE_BREAK).finditer(text, *span)
    edges = [span.start, *(match.end() for match in breaks), span.end]
    return (s for part in map(Span, edges, edges[1:]) if (s := marks.trimmed(text, part)))
