"""Changing which words are speech, and who speaks them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from kowairo.analysis import Analysis, Quote
from kowairo.book import Span, overlapping

MARKS = "\"'`“”„‟‘’‚«»‹›「」『』｢｣"


def assign(analysis: Analysis, speakers: Mapping[int, str | None]) -> Analysis:
    """Fix the speakers of the quotes with these indexes."""
    quotes = list(analysis.quotes)
    for index, speaker in speakers.items():
        quote = quotes[index]
        quotes[index] = replace(
            quote,
            speaker=speaker,
            confidence=1.0,
            confirmed=True,
            alternatives=(),
            # The evidence argued for the old speaker.
            evidence=quote.evidence if speaker == quote.speaker else (),
            addressee=_addressee(quote, speaker),
            addressee_confirmed=quote.addressee_confirmed and speaker != quote.addressee,
        )
    return replace(analysis, quotes=tuple(quotes))


def address(analysis: Analysis, indexes: Iterable[int], listener: str) -> Analysis:
    """Fix the addressee of some confirmed quotes."""
    quotes = list(analysis.quotes)
    for index in indexes:
        quotes[index] = replace(quotes[index], addressee=listener, addressee_confirmed=True)
    return replace(analysis, quotes=tuple(quotes))


def open_speeches(quotes: Sequence[Quote]) -> list[range]:
    """Group the unconfirmed quotes' indexes, keeping a speech of several paragraphs together."""
    speeches: list[range] = []
    for index, quote in enumerate(quotes):
        if quote.confirmed:
            continue
        follows = quote.continued and speeches and speeches[-1].stop == index
        if follows and quotes[index - 1].speaker == quote.speaker:
            speeches[-1] = range(speeches[-1].start, index + 1)
        else:
            speeches.append(range(index, index + 1))
    return speeches


def touching(quotes: Sequence[Quote], span: Span) -> range:
    """Return the indexes of the quotes that reach into a span, tags included."""
    first = bisect_right(quotes, span.start, key=lambda quote: quote.end)
    return range(first, bisect_left(quotes, span.end, key=lambda quote: quote.start))


def chapter_at(analysis: Analysis, offset: int) -> int:
    return max(0, bisect_right(analysis.chapters, offset, key=lambda c: c.span.start) - 1)


def in_paragraphs(analysis: Analysis, span: Span) -> list[Span]:
    """Return a span's part of each paragraph, without the marks and spaces around it."""
    first = bisect_right(analysis.paragraphs, span.start, key=lambda p: p.end)
    stop = bisect_left(analysis.paragraphs, span.end, key=lambda p: p.start)
    parts = (
        _bare(analysis.text, Span(max(span.start, p.start), min(span.end, p.end)))
        for p in analysis.paragraphs[first:stop]
    )
    return [part for part in parts if part.start < part.end]


def insert(analysis: Analysis, quote: Quote) -> Analysis:
    """Add a quote, cutting its words out of any that held them."""
    span = Span(quote.start, quote.end)
    indexes = touching(analysis.quotes, span)
    before, after = _remains(analysis.text, analysis.quotes[indexes.start : indexes.stop], span)
    artifacts = tuple(overlapping(analysis.artifacts, span))
    return _splice(analysis, indexes, [*before, replace(quote, artifacts=artifacts), *after])


def confirmed_speakers(analysis: Analysis, span: Span) -> set[str | None]:
    """Return the confirmed speakers of the spoken words within a span."""
    quotes = (analysis.quotes[index] for index in touching(analysis.quotes, span))
    return {
        quote.speaker
        for quote in quotes
        if quote.confirmed and any(s.start < span.end and span.start < s.end for s in quote.spans)
    }


def mark_speech(analysis: Analysis, span: Span, continued: bool = False) -> Analysis:
    """Make a span of one paragraph a quote of its own. A speaker confirmed there stays so."""
    indexes = touching(analysis.quotes, span)
    old = analysis.quotes[indexes.start : indexes.stop]
    if [quote.spans for quote in old] != [(span,)]:
        new = Quote(spans=(span,), continued=continued)
        if len(speakers := confirmed_speakers(analysis, span)) == 1:
            new = replace(new, speaker=speakers.pop(), confidence=1.0, confirmed=True)
        analysis = insert(analysis, new)
    facts = analysis.corrections
    speech = tuple(sorted([*_minus(analysis.text, facts.speech, span), span]))
    narration = _minus(analysis.text, facts.narration, span)
    return replace(analysis, corrections=replace(facts, speech=speech, narration=narration))


def mark_narration(analysis: Analysis, span: Span) -> Analysis:
    """Take a span out of whatever quotes hold it."""
    indexes = touching(analysis.quotes, span)
    old = analysis.quotes[indexes.start : indexes.stop]
    cut = (replace(quote, spans=_minus(analysis.text, quote.spans, span)) for quote in old)
    analysis = _splice(analysis, indexes, [quote for quote in cut if quote.spans])
    facts = analysis.corrections
    narration = tuple(sorted([*_minus(analysis.text, facts.narration, span), span]))
    speech = _minus(analysis.text, facts.speech, span)
    return replace(analysis, corrections=replace(facts, speech=speech, narration=narration))


def _addressee(quote: Quote, speaker: str | None) -> str | None:
    """In an exchange that was flipped, the supposed speaker is the one who listens."""
    return quote.speaker if speaker and speaker == quote.addressee else quote.addressee


def _splice(analysis: Analysis, indexes: range, quotes: Iterable[Quote]) -> Analysis:
    before, after = analysis.quotes[: indexes.start], analysis.quotes[indexes.stop :]
    return replace(analysis, quotes=(*before, *quotes, *after))


def _remains(text: str, quotes: Sequence[Quote], hole: Span) -> tuple[list[Quote], list[Quote]]:
    """Return what is left of some quotes on each side of a hole. Quotes never interleave."""
    before, after = [], []
    for quote in quotes:
        spans = _minus(text, quote.spans, hole)
        if left := tuple(span for span in spans if span.end <= hole.start):
            before.append(replace(quote, spans=left))
        if right := spans[len(left) :]:
            after.append(replace(quote, spans=right, continued=False))
    return before, after


def _minus(text: str, spans: Iterable[Span], hole: Span) -> tuple[Span, ...]:
    kept = []
    for span in spans:
        if span.end <= hole.start or hole.end <= span.start:
            kept.append(span)
        else:
            sides = Span(span.start, hole.start), Span(hole.end, span.end)
            kept += [_bare(text, side) for side in sides if any(map(str.isalnum, side.of(text)))]
    return tuple(kept)


def _bare(text: str, span: Span) -> Span:
    start, end = span
    while start < end and (text[start].isspace() or text[start] in MARKS):
        start += 1
    while start < end and (text[end - 1].isspace() or text[end - 1] in MARKS):
        end -= 1
    return Span(start, end)
