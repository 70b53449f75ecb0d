"""`jsonl`: the story as segments of narration and speech, with no gap or overlap."""

from collections import defaultdict
from collections.abc import Iterator

from kowairo.analysis import Analysis, Quote
from kowairo.book import Span
from kowairo.dialogue import chapter_indexes
from kowairo.export.encoding import json_lines


def render(analysis: Analysis) -> bytes:
    return json_lines(
        {
            "speaker": quote.speaker if quote else None,
            "kind": "speech" if quote else "narration",
            "text": span.of(analysis.text),
            "start": span.start,
            "end": span.end,
            "chapter": chapter,
            "confidence": quote.confidence if quote else None,
        }
        for chapter, span, quote in _segments(analysis)
        if span.start < span.end
    )


def _segments(analysis: Analysis) -> Iterator[tuple[int, Span, Quote | None]]:
    quotes = defaultdict(list)
    for quote, chapter in zip(analysis.quotes, chapter_indexes(analysis), strict=True):
        quotes[chapter].append(quote)
    for chapter, (at, end) in enumerate(_extents(analysis)):
        for quote in quotes[chapter]:
            for span in quote.spans:
                yield chapter, Span(at, span.start), None
                yield chapter, span, quote
                at = span.end
        yield chapter, Span(at, end), None


def _extents(analysis: Analysis) -> Iterator[Span]:
    """Yield each chapter with the blank space around it, so that only other matter leaves a gap."""
    text, spans = analysis.text, [chapter.span for chapter in analysis.chapters]
    limits = [span.start for span in spans[1:]] + [len(text)]
    for (start, end), limit in zip(spans, limits, strict=False):
        is_first = start == spans[0].start and not text[:start].strip()
        yield Span(0 if is_first else start, end if text[end:limit].strip() else limit)
