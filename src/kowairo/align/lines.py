"""Giving each Japanese speech the English quotes that it translates, and so a speaker."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from kowairo.align.records import AlignedLine
from kowairo.align.segments import REPORTED, SegmentKind, Segments
from kowairo.analysis import Quote
from kowairo.arrays import Floats
from kowairo.book import Span
from kowairo.quotes.japanese import sounds_spoken

_NARRATION = -1
_LIKELY = 0.5
_SURE = 0.8
_PHRASE = 16
_CUT = 0.75
"""What is left of a line's confidence when no mark shows where it begins or ends."""


class Links(NamedTuple):
    """Where each segment of a Japanese book comes from."""

    segments: Segments
    speeches: Sequence[Quote]
    """The Japanese book's own."""
    sources: list[dict[int, float]]
    """For each segment, the share that comes from each English quote, or from narration."""
    inner: Floats
    """The share that comes from what an English speaker quotes."""
    trust: Floats
    """How sure it is that the segment's passage is a translation."""


class LineBuilder:
    """Builds the aligned lines from the links between segments."""

    def __init__(self, links: Links, quotes: Sequence[Quote], text: str) -> None:
        self._segments, self._speeches, self._sources = links[:3]
        self._quotes, self._text = quotes, text
        self._lengths: list[int] = self._segments.lengths.tolist()
        self._kinds: list[int] = self._segments.kinds.tolist()
        self._inner: list[float] = links.inner.tolist()
        self._trust: list[float] = links.trust.tolist()

    def lines(self) -> list[AlignedLine]:
        found: list[AlignedLine] = []
        owners = zip(
            self._segments.quotes.tolist(), self._segments.paragraphs.tolist(), strict=True
        )
        # In a play, stage directions cut one speech into several runs.
        speeches: defaultdict[int, list[int]] = defaultdict(list)
        for (number, _), group in groupby(enumerate(owners), key=lambda item: item[1]):
            run = [segment for segment, _ in group]
            if number == _NARRATION:
                found += self._unmarked(run)
            else:
                speeches[number] += run
        for number, run in speeches.items():
            found += self._marked(run, self._speeches[number])
        return sorted(found, key=lambda line: line.spans[0])

    def _marked(self, run: list[int], quote: Quote) -> Iterator[AlignedLine]:
        parts = [
            part
            for is_narration, group in groupby(run, key=self._is_overrun)
            if not is_narration
            for part in self._by_speaker(group)
        ]
        for part in parts:
            start = quote.start if part[0] == run[0] else self._segments.spans[part[0]].start
            end = quote.end if part[-1] == run[-1] else self._segments.spans[part[-1]].end
            within = (Span(max(start, span.start), min(end, span.end)) for span in quote.spans)
            spans = tuple(span for span in within if span.start < span.end)
            line = self._line(part, spans, 1.0 if part == run else _CUT, marked=True)
            # With no sure source, a bare phrase in marks is a title or a scare quote.
            words = line.words(self._text)
            is_phrase = len(words) < _PHRASE and not (quote.label or sounds_spoken(words))
            if line.confidence > _LIKELY or not is_phrase:
                yield line

    def _is_overrun(self, segment: int) -> bool:
        """Whether this is narration that a missing mark has left within a speech."""
        if self._kinds[segment] != SegmentKind.UNCLOSED:
            return False
        source = self._source(segment, _LIKELY)
        if source is None:
            return bool(REPORTED.match(self._segments.spans[segment].of(self._text)))
        return source == _NARRATION

    def _by_speaker(self, run: Iterable[int]) -> list[list[int]]:
        """Cut a speech where the translator has run two people's words together."""
        parts: list[list[int]] = [[]]
        last = None
        for segment in run:
            source = self._source(segment, _SURE)
            if self._kinds[segment] != SegmentKind.INNER and source not in (
                None,
                _NARRATION,
            ):
                if last is not None and not self._same_speaker(last, source):
                    parts.append([])
                last = source
            parts[-1].append(segment)
        return parts

    def _unmarked(self, run: list[int]) -> Iterator[AlignedLine]:
        """Find speech that has lost its marks, but has not been made indirect."""
        for source, group in groupby(run, key=lambda segment: self._source(segment, _SURE)):
            if source is None or source == _NARRATION or self._quotes[source].label:
                continue
            part = list(group)
            spans = [self._segments.spans[segment] for segment in part]
            whole = Span(spans[0].start, spans[-1].end)
            is_plain = all(self._kinds[segment] == SegmentKind.NARRATION for segment in part)
            if is_plain and not REPORTED.search(spans[-1].of(self._text)):
                line = self._line(part, (whole,), _CUT, marked=False)
                if line.quotes:
                    yield line

    def _source(self, segment: int, least: float) -> int | None:
        return next((source for source, p in self._sources[segment].items() if p > least), None)

    def _same_speaker(self, first: int, second: int) -> bool:
        speaker = self._quotes[first].speaker
        if speaker is None:
            low, high = sorted((first, second))
            return all(self._quotes[n].continued for n in range(low + 1, high + 1))
        return speaker == self._quotes[second].speaker

    def _line(
        self, part: list[int], spans: tuple[Span, ...], scale: float, *, marked: bool
    ) -> AlignedLine:
        total = sum(map(self._lengths.__getitem__, part))
        shares: dict[int, float] = {}
        set_off = lifted = 0.0
        for segment in part:
            length = self._lengths[segment]
            for source, share in self._sources[segment].items():
                shares[source] = shares.get(source, 0) + share * length / total
            if self._kinds[segment] == SegmentKind.INNER:
                set_off += length
            else:
                lifted += self._inner[segment] * length
        quoted = (set_off + lifted) / total
        main = max(shares, key=shares.__getitem__, default=_NARRATION)
        if main == _NARRATION:
            return AlignedLine(spans=spans, quotes=(), marked=marked, quoted=quoted)
        quotes = sorted(
            source
            for source in shares
            if source != _NARRATION
            and self._same_speaker(main, source)
            and (source == main or any(self._sources[s].get(source, 0) > 0.2 for s in part))
        )
        own = sum(shares[source] for source in quotes)
        best = max(
            sum(self._sources[segment].get(source, 0) for source in quotes) for segment in part
        )
        # A sentence that the translator added is less of a doubt than one from someone else.
        other = sum(shares.values()) - own
        confidence = min(best, own / (own + other + 0.25 * max(0, 1 - own - other)))
        confidence *= sum(map(self._trust.__getitem__, part)) / len(part)
        if confidence < _LIKELY / 2:
            return AlignedLine(spans=spans, quotes=(), marked=marked, quoted=quoted)
        # The words of a story told within a speech, set here as a speech of their own.
        is_lifted = lifted > 0.6 * total
        return AlignedLine(
            spans=spans,
            quotes=tuple(quotes),
            speaker=None if is_lifted else self._quotes[main].speaker,
            addressee=None if is_lifted else self._quotes[main].addressee,
            confidence=round(min(1.0, confidence * scale), 3),
            marked=marked,
            quoted=round(min(1.0, quoted), 3),
        )
