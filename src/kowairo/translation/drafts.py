"""A user's draft: its wrapped lines, its chapters, its match with the book, and places in it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from kowairo.align.records import AlignedLine, Alignment, Bead
from kowairo.analysis import Analysis
from kowairo.book import Book, Chapter, Ruby, Span
from kowairo.dialogue import chapter_names
from kowairo.errors import KowairoError
from kowairo.patterns import regex
from kowairo.readers import decoding
from kowairo.readers.blocks import one_line
from kowairo.translation.outputs.in_place import file_offsets
from kowairo.translation.records import Translation

_WIDTHS = range(20, 81)
_FULL = 0.8
_BREAK = regex(r"(?<![!-~])\n|\n(?![!-~])")


def unwrapped(book: Book) -> Book:
    """Remove each line break that only the margin has forced. Those of verse stay."""
    lines = [span.of(book.text).split("\n") for span in book.paragraphs]
    width = max(len(line) for paragraph in lines for line in paragraph)
    if width not in _WIDTHS:
        return book
    breaks = [
        at
        for span, paragraph in zip(book.paragraphs, lines, strict=True)
        for line, at in zip(paragraph[:-1], _ends(span.start, paragraph), strict=False)
        if len(line) >= _FULL * width and _BREAK.match(book.text, at)
    ]

    def moved(span: Span) -> Span:
        return Span(*(at - bisect_left(breaks, at) for at in span))

    kept = zip([-1, *breaks], [*breaks, None], strict=True)
    return replace(
        book,
        text="".join(book.text[after + 1 : until] for after, until in kept),
        paragraphs=tuple(map(moved, book.paragraphs)),
        emphasis=tuple(map(moved, book.emphasis)),
        ruby=tuple(Ruby(moved(span), reading) for span, reading in book.ruby),
        chapters=tuple(
            replace(
                chapter,
                span=moved(chapter.span),
                heading=chapter.heading and moved(chapter.heading),
            )
            for chapter in book.chapters
        ),
    )


def _ends(start: int, lines: list[str]) -> list[int]:
    return [start + length - 1 for length in accumulate(len(line) + 1 for line in lines)]


_LONGEST_HEADING = 60
_MOST_HEADING_LINES = 2


class _Start(NamedTuple):
    """Of a chapter, as indexes of the draft's paragraphs."""

    heading: int
    body: int
    title: str


def with_title(draft: Book) -> Book:
    """Take the first line for the title, if it stands before the story and could be one."""
    first = draft.text[: draft.chapters[0].span.start].strip().partition("\n")[0]
    return replace(draft, title=draft.title or first.strip() * _is_heading(first))


def with_chapters(draft: Book, english: Book, alignment: Alignment) -> tuple[Book, Alignment]:
    """Cut a draft that is all one chapter where the English is cut, and keep it aligned."""
    if len(draft.chapters) > 1 or not (starts := list(_starts(draft, english, alignment.beads))):
        return draft, alignment
    spans, [whole] = draft.paragraphs, draft.chapters
    chapters, paragraphs = [], list(spans[: starts[0].heading])
    if paragraphs:
        chapters.append(replace(whole, span=Span(whole.span.start, paragraphs[-1].end)))
    for start, stop in zip(starts, [*(s.heading for s in starts[1:]), len(spans)], strict=True):
        first = spans[start.heading].start
        heading = Span(first, spans[start.body - 1].end) if start.heading < start.body else None
        title = one_line(heading.of(draft.text)) if heading else start.title
        span = Span(first, spans[stop - 1].end)
        chapters.append(Chapter(title=title, span=span, heading=heading))
        paragraphs += spans[start.body : stop]
    cut = replace(draft, chapters=tuple(chapters), paragraphs=tuple(paragraphs))
    headings = [index for start in starts for index in range(start.heading, start.body)]
    return cut, _without_paragraphs(alignment, spans, headings)


def _without_paragraphs(
    alignment: Alignment, paragraphs: Sequence[Span], gone: Sequence[int]
) -> Alignment:
    """Return an alignment without some Japanese paragraphs, whose indexes are in order."""

    def moved(run: range) -> range:
        return range(*(at - bisect_left(gone, at) for at in (run.start, run.stop)))

    def is_kept(line: AlignedLine) -> bool:
        return not any(paragraphs[n].start <= line.spans[0].start < paragraphs[n].end for n in gone)

    beads = (bead._replace(japanese=moved(bead.japanese)) for bead in alignment.beads)
    return replace(
        alignment,
        beads=tuple(bead for bead in beads if bead.english or bead.japanese),
        lines=tuple(filter(is_kept, alignment.lines)),
    )


def _starts(draft: Book, english: Book, beads: Sequence[Bead]) -> Iterator[_Start]:
    def is_heading(index: int) -> bool:
        return _is_heading(draft.paragraphs[index].of(draft.text))

    paired = [bead for bead in beads if bead.english and bead.japanese]
    edges = pairwise(accumulate(map(len, english.paragraphs_by_chapter()), initial=0))
    free = int(draft.chapters[0].heading is not None)
    for chapter, (first, stop) in zip(english.chapters, edges, strict=True):
        at = bisect_left(paired, first, key=lambda bead: bead.english.start)
        if len(english.chapters) == 1 or at == len(paired) or paired[at].english.start >= stop:
            continue
        run = paired[at].japanese
        body = heading = next((index for index in run if not is_heading(index)), run.start)
        while max(free, body - _MOST_HEADING_LINES) < heading and is_heading(heading - 1):
            heading -= 1
        if heading >= free:
            yield _Start(heading, body, chapter.title)
            free = body + 1


def _is_heading(line: str) -> bool:
    is_sentence = any(mark in line for mark in "。「」")
    return len(line) <= _LONGEST_HEADING and any(map(str.isalnum, line)) and not is_sentence


_FEWEST_LINES = 5
_LIKELY = 0.7
_LEAST_MATCHED = 0.2
_NOTABLE = 0.05


def check_match(analysis: Analysis, draft: Book, alignment: Alignment, path: Path) -> list[str]:
    """Refuse a draft of something else, and return a note on each part that has no counterpart.

    Any two texts can be paired off by their lengths, so only speech whose words agree counts.
    One side is enough, since a draft may be of one chapter, or of a whole collection.
    """
    lines, quotes = alignment.lines, analysis.quotes
    likely = [line for line in lines if line.confidence > _LIKELY]
    matched = max(
        len(likely) / max(1, len(lines)),
        len({quote for line in likely for quote in line.quotes}) / max(1, len(quotes)),
    )
    if max(len(lines), len(quotes)) >= _FEWEST_LINES and matched < _LEAST_MATCHED:
        raise KowairoError(
            f"{path} does not seem to be a translation of this book: "
            f"only {len(likely):,} of its {len(lines):,} lines of speech match the English."
        )
    lacking = sum(len(bead.english) for bead in alignment.beads if not bead.japanese)
    added = sum(len(bead.japanese) for bead in alignment.beads if not bead.english)
    return [
        f"{count:,} of the {len(book.paragraphs):,} paragraphs of {name} match nothing in {other}."
        for count, book, name, other in (
            (lacking, analysis, "the English", "the draft"),
            (added, draft, "the draft", "the English"),
        )
        if count > _NOTABLE * len(book.paragraphs)
    ]


class Place(NamedTuple):
    span: Span
    """In the file's own text if it is plain text or Markdown, and otherwise in the text as read."""
    line: int
    """From 1, in that same text."""
    chapter: str
    """As the English book has it; empty if that has only one."""


def locate(translation: Translation, path: Path) -> Iterator[Place]:
    """Yield where each finding lies in the draft at `path`."""
    analysis, draft = translation.analysis, translation.draft
    source = draft.text
    offsets: Mapping[int, int] = {}
    if path.suffix.lower() in (".txt", ".md") and path.is_file():
        source = decoding.read(path, draft.encoding).text
        offsets = {} if source == draft.text else file_offsets(draft.text, source)
    line_ends = [found.start() for found in re.finditer("\n", source)]
    names = [f"Chapter {number}" if number else title for number, title in chapter_names(analysis)]
    starts = [chapter.span.start for chapter in analysis.chapters]
    rows = [row for row in translation.rows if all(a < b for a, b in (row.english, row.japanese))]
    for finding in translation.findings:
        inside = [offsets[at] for at in range(*finding.span) if at in offsets]
        span = Span(inside[0], inside[-1] + 1) if inside else finding.span
        row = bisect_right(rows, finding.span.start, key=lambda row: row.japanese.start) - 1
        chapter = bisect_right(starts, rows[max(0, row)].english.start) - 1 if rows else 0
        name = names[max(0, chapter)] if len(names) > 1 else ""
        yield Place(span, bisect_left(line_ends, span.start) + 1, name)
