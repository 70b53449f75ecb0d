"""The story in reading order, cut wherever the voice changes."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from kowairo.analysis import Analysis, Quote
from kowairo.book import Span
from kowairo.corrections.lines import MARKS

NARRATOR = "narrator"

_OPENING = re.compile(rf"(?:[{MARKS}]\s?|^(?:[—―–]|--?)\s?)\Z")
_CLOSING = re.compile(rf"[{MARKS}]|\s[»›”](?!\w)")


class Run(NamedTuple):
    """A stretch of one paragraph in one voice."""

    span: Span
    """With the quotation marks."""
    words: Span
    """Without them."""
    quote: Quote | None


class Block(NamedTuple):
    """A heading or a paragraph. Its runs cover it exactly."""

    chapter: int
    is_heading: bool
    runs: list[Run]


class Line(NamedTuple):
    """Something to read aloud."""

    chapter: int
    text: str
    quote: Quote | None

    @property
    def speaker(self) -> str | None:
        """None for the narrator, who also reads the lines whose speaker is unknown."""
        return self.quote.speaker if self.quote else None


def blocks(analysis: Analysis) -> Iterator[Block]:
    speech = [(span, quote) for quote in analysis.quotes for span in quote.spans]
    starts, ends = [span.start for span, _ in speech], [span.end for span, _ in speech]
    chapters = zip(analysis.chapters, analysis.paragraphs_by_chapter(), strict=False)
    for number, (chapter, paragraphs) in enumerate(chapters):
        for span in [chapter.heading, *paragraphs] if chapter.heading else paragraphs:
            inside = speech[bisect_right(ends, span.start) : bisect_right(starts, span.end - 1)]
            yield Block(number, span is chapter.heading, _runs(analysis.text, span, inside))


def lines(analysis: Analysis, *, marks: bool) -> Iterator[Line]:
    """Yield the whole story once, leaving out narration that is only punctuation."""
    for block in blocks(analysis):
        for run in block.runs:
            text = " ".join((run.span if marks else run.words).of(analysis.text).split())
            if run.quote or any(c.isalnum() for c in text):
                yield Line(block.chapter, text, run.quote)


def labels(analysis: Analysis, spell: Callable[[str], str]) -> dict[str | None, str]:
    """Name each speaker for a tool that tells voices apart by name alone."""
    names: dict[str | None, str] = {}
    taken: set[str] = set()
    for character in analysis.characters:
        name = label = spell(" ".join(character.name.split()))
        number = 1
        while label in taken:
            number += 1
            label = f"{name} {number}"
        taken.add(label)
        names[character.id] = label
    return names | {None: spell(NARRATOR)}


def _runs(text: str, paragraph: Span, speech: Sequence[tuple[Span, Quote]]) -> list[Run]:
    runs, at = [], paragraph.start
    limits = [span.start for span, _ in speech[1:]] + [paragraph.end]
    for (span, quote), limit in zip(speech, limits, strict=False):
        words = Span(max(span.start, paragraph.start), min(span.end, paragraph.end))
        opening = _OPENING.search(text[at : words.start])
        closing = _CLOSING.match(text, words.end, limit)
        start = at + opening.start() if opening else words.start
        runs.append(Run(Span(at, start), Span(at, start), None))
        at = closing.end() if closing else words.end
        runs.append(Run(Span(start, at), words, quote))
    runs.append(Run(Span(at, paragraph.end), Span(at, paragraph.end), None))
    return [run for run in runs if run.span.start < run.span.end]
