"""The story in reading order, cut wherever the voice changes."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kowairo.analysis import Analysis, Quote
from kowairo.book import Span
from kowairo.corrections.lines import MARKS

_OPENING = re.compile(rf"(?:[{MARKS}]\s?|^(?:[—―–]|--?)\s?)\Z")
_CLOSING = re.compile(rf"[{MARKS}]|\s[»›”](?!\w)")


class Segment(NamedTuple):
    """A stretch of one paragraph in one voice."""

    span: Span
    """With the quotation marks."""
    words: Span
    """Without them."""
    quote: Quote | None


class Block(NamedTuple):
    """A heading or a paragraph. Its segments cover it exactly."""

    chapter: int
    is_heading: bool
    segments: list[Segment]
    span: Span


def blocks(analysis: Analysis) -> Iterator[Block]:
    speech = [(span, quote) for quote in analysis.quotes for span in quote.spans]
    starts, ends = [span.start for span, _ in speech], [span.end for span, _ in speech]
    chapters = zip(analysis.chapters, analysis.paragraphs_by_chapter(), strict=False)
    for number, (chapter, paragraphs) in enumerate(chapters):
        for span in [chapter.heading, *paragraphs] if chapter.heading else paragraphs:
            inside = speech[bisect_right(ends, span.start) : bisect_right(starts, span.end - 1)]
            yield Block(
                number, span is chapter.heading, _segments(analysis.text, span, inside), span
            )


def _segments(text: str, paragraph: Span, speech: Sequence[tuple[Span, Quote]]) -> list[Segment]:
    segments, at = [], paragraph.start
    limits = [span.start for span, _ in speech[1:]] + [paragraph.end]
    for (span, quote), limit in zip(speech, limits, strict=False):
        words = Span(max(span.start, paragraph.start), min(span.end, paragraph.end))
        opening = _OPENING.search(text[at : words.start])
        closing = _CLOSING.match(text, words.end, limit)
        start = at + opening.start() if opening else words.start
        segments.append(Segment(Span(at, start), Span(at, start), None))
        at = closing.end() if closing else words.end
        segments.append(Segment(Span(start, at), words, quote))
    segments.append(Segment(Span(at, paragraph.end), Span(at, paragraph.end), None))
    return [s for s in segments if s.span.start < s.span.end]
