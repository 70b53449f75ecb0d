"""A book as read from a file: one text, and offsets into it."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import NamedTuple


class Span(NamedTuple):
    """Half-open code-point offsets into a book's text."""

    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


@dataclass(frozen=True, slots=True, kw_only=True)
class Chapter:
    """A stretch of the story, heading included."""

    title: str
    span: Span
    heading: Span | None = None
    narrator: str | None = None
    """The id of the character who says "I" in the narration, once the book is analysed."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Book:
    """A text and its layout.

    The chapters are in order and never overlap. They are the story: whatever lies outside them
    (a licence, a table of contents, endnotes) is kept in `text` but is not analysed.
    """

    text: str
    title: str = ""
    author: str = ""
    language: str = "en"
    chapters: tuple[Chapter, ...]
    paragraphs: tuple[Span, ...]
    """The story's paragraphs in order, without headings or surrounding white space."""

    def paragraphs_by_chapter(self) -> list[tuple[Span, ...]]:
        cuts = [bisect_left(self.paragraphs, (c.span.start, 0)) for c in self.chapters[1:]]
        return [self.paragraphs[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
