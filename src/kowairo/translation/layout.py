"""A book's text as headings and paragraphs, and two books as rows."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from kowairo.align.records import Bead
from kowairo.book import Book, Span
from kowairo.patterns import regex
from kowairo.translation.records import Row, Translation

_BLOCK = regex(r"\S(?:[^\n]|\n(?![^\S\n]*(?:\n|\Z)))*")
_NOTHING = Span(0, 0)


class Block(NamedTuple):
    span: Span
    kind: Literal["heading", "paragraph", "aside"]
    """An aside is whatever else the text holds: a caption, a title page, a colophon."""


class Section(NamedTuple):
    title: str
    blocks: list[Block]
    is_chapter: bool


def parts(book: Book) -> Iterator[Section]:
    """Yield the whole text once: its chapters, and whatever lies around them."""
    at = 0
    for chapter, paragraphs in zip(book.chapters, book.paragraphs_by_chapter(), strict=True):
        if matter := _blocks(book, Span(at, chapter.span.start), "aside"):
            yield Section("", matter, is_chapter=False)
        blocks = _blocks(book, chapter.heading or _NOTHING, "heading")
        at = chapter.heading.end if chapter.heading else chapter.span.start
        for paragraph in paragraphs:
            blocks += _blocks(book, Span(at, paragraph.start), "aside")
            blocks.append(Block(paragraph, "paragraph"))
            at = paragraph.end
        yield Section(chapter.title, blocks, is_chapter=True)
    if matter := _blocks(book, Span(at, len(book.text)), "aside"):
        yield Section("", matter, is_chapter=False)


def printed(translation: Translation) -> list[Section]:
    """Return the parts of a translation's draft that were asked for."""
    return [part for part in parts(translation.draft) if part.is_chapter or not translation.chosen]


def story_blocks(book: Book) -> list[Span]:
    """Return the chapters' paragraphs, with their headings and asides."""
    return [block.span for part in parts(book) if part.is_chapter for block in part.blocks]


def rows(english: Book, japanese: Book, beads: Sequence[Bead]) -> Iterator[Row]:
    """Yield both stories once: a row for each bead, and for the headings or asides before it."""
    sides = [(book, _lead_ins(book)) for book in (english, japanese)]
    for bead in beads:
        before, spans, is_heading = [], [], False
        for (book, lead_ins), run in zip(sides, bead, strict=True):
            blocks = lead_ins[run[0]] if run else []
            is_heading |= any(block.kind == "heading" for block in blocks)
            before.append(cover([block.span for block in blocks]))
            spans.append(cover(book.paragraphs[run.start : run.stop]))
        if before != [_NOTHING, _NOTHING]:
            yield Row(before[0], before[1], is_heading)
        yield Row(spans[0], spans[1])


def is_indented(paragraph: str) -> bool:
    """In Japanese books, a paragraph that opens with a bracket is not."""
    return not paragraph.startswith(tuple("「『（【"))


def _lead_ins(book: Book) -> list[list[Block]]:
    """Return, for each paragraph, the story's other blocks since the paragraph before."""
    found: list[list[Block]] = [[]]
    for block in (block for part in parts(book) if part.is_chapter for block in part.blocks):
        if block.kind == "paragraph":
            found.append([])
        else:
            found[-1].append(block)
    return found


def cover(spans: Sequence[Span]) -> Span:
    return Span(spans[0].start, spans[-1].end) if spans else _NOTHING


def _blocks(book: Book, span: Span, kind: Literal["heading", "aside"]) -> list[Block]:
    return [Block(Span(*found.span()), kind) for found in _BLOCK.finditer(book.text, *span)]
