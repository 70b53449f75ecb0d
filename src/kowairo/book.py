"""A book as read from a file: one text, and offsets into it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, count
from operator import itemgetter
from typing import NamedTuple, Self

_REST_OF_WORD = re.compile(r"[^\s\"”»]*")
_EMPHASIS_MARKS = "_*"
_START, _END = itemgetter(0), itemgetter(1)


class Span(NamedTuple):
    """Half-open code-point offsets into a book's text."""

    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


class Ruby(NamedTuple):
    """A reading (furigana), and the words that it is set over."""

    span: Span
    reading: str


class Run(NamedTuple):
    """Some words as they are read, with the white space around them."""

    text: str
    emphasised: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Chapter:
    """A stretch of the story, heading included."""

    title: str
    span: Span
    heading: Span | None = None
    narrator: str | None = None
    """The id of the character who says "I" in the narration, once the book is analysed."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Part:
    """A stretch of the text that is not story, such as a preface, a licence or a caption."""

    title: str
    """Its heading, or else its first words."""
    span: Span


@dataclass(frozen=True, slots=True, kw_only=True)
class Choices:
    """What the user said about how to read the book. `kowairo analyze` repeats it on a rerun."""

    encoding: str | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()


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
    emphasis: tuple[Span, ...] = ()
    """Words in italics or bold, in order. The marks of `_x_` and `*x*` lie outside the span."""
    ruby: tuple[Ruby, ...] = ()
    """In order. The readings are not in `text`."""
    scene_breaks: tuple[Span, ...] = ()
    """Each is a paragraph such as `* * *`, or an empty span at the start of the new scene."""
    artifacts: tuple[Span, ...] = ()
    """What typesetting put into a paragraph: the break in a word, a page number, a running head.

    A paragraph that a page number interrupts is two spans, with an artifact between them.
    """
    left_out: tuple[Part, ...] = ()
    encoding: str | None = None
    """The encoding that the file was read in, if it is not Unicode."""
    choices: Choices = Choices()

    def paragraphs_by_chapter(self) -> list[tuple[Span, ...]]:
        cuts = [bisect_left(self.paragraphs, (c.span.start, 0)) for c in self.chapters[1:]]
        return [self.paragraphs[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]

    def narrowed(self, within: Sequence[Span]) -> Self:
        """Return a book whose story is only the paragraphs within some spans. Offsets stay."""
        chapters = tuple(
            replace(c, span=Span(start, end), heading=c.heading if start == c.span.start else None)
            for span in within
            for c in self.chapters
            if (start := max(span.start, c.span.start)) < (end := min(span.end, c.span.end))
        )
        paragraphs = tuple(p for span in within for p in overlapping(self.paragraphs, span))
        return replace(self, chapters=chapters, paragraphs=paragraphs)

    def whole_paragraphs(self) -> list[Span]:
        """Return the paragraphs, with the halves of one that a page's end interrupts as one."""
        resumed = {artifact.end for artifact in self.artifacts}
        whole: list[Span] = []
        for start, end in self.paragraphs:
            whole.append(Span(whole.pop().start if start in resumed else start, end))
        return whole

    def words(self, span: Span) -> str:
        """Return a span on one line, without artifacts or the marks of emphasis."""
        text = self._mended(*span)
        if "_" in text or "*" in text or self.artifacts:
            text = "".join(run.text for run in self.runs(span))
        return " ".join(text.split())

    def runs(self, span: Span) -> list[Run]:
        """Return a span cut where emphasis starts or ends, without artifacts or its marks."""
        runs = []
        at, marks = span.start, ""
        # An emphasis just outside the span may have its marks inside.
        for start, end in overlapping(self.emphasis, Span(span.start - 3, span.end + 3)):
            start, end = (min(max(edge, span.start), span.end) for edge in (start, end))
            runs += [
                Run(self._mended(at, start).lstrip(marks).rstrip(_EMPHASIS_MARKS), False),
                Run(self._mended(start, end), True),
            ]
            at, marks = end, _EMPHASIS_MARKS
        runs.append(Run(self._mended(at, span.end).lstrip(marks), False))
        return [run for run in runs if run.text]

    def _mended(self, start: int, end: int) -> str:
        return mended(self.text, Span(start, end), self.artifacts)


def overlapping(spans: Sequence[Span], within: Span) -> Sequence[Span]:
    """Return those of some ordered, disjoint spans that overlap or touch another span."""
    first = bisect_left(spans, within.start, key=_END)
    return spans[first : bisect_right(spans, within.end, key=_START)]


def mended(text: str, span: Span, artifacts: Sequence[Span]) -> str:
    """Return a span's text without artifacts. A word cut by its edge goes with its start."""
    if not artifacts:
        return span.of(text)
    return "".join(piece.of(text) for piece in _between(text, span, overlapping(artifacts, span)))


def _between(text: str, span: Span, artifacts: Sequence[Span]) -> Iterator[Span]:
    at, end = span
    for artifact in artifacts if at < end else ():
        rest = _REST_OF_WORD.match(text, artifact.end)
        is_in_word = not text[artifact.start - 1].isspace()
        word_end = rest.end() if rest and is_in_word else artifact.end
        yield Span(at, artifact.start)
        at = word_end if artifact.start < span.start else artifact.end
        end = word_end if artifact.end > span.end else end
    yield Span(at, end)


class Reflowed:
    """A book's text with its artifacts deleted, for code that matches patterns in it."""

    def __init__(self, book: Book) -> None:
        self._book = book
        starts = [0, *(artifact.end for artifact in book.artifacts)]
        ends = [*(artifact.start for artifact in book.artifacts), len(book.text)]
        kept = [book.text[start:end] for start, end in zip(starts, ends, strict=True)]
        self.text = "".join(kept)
        self._starts, self._ends = starts, ends
        self._new_starts = [0, *accumulate(map(len, kept[:-1]))]

    def offset(self, original: int) -> int:
        """Return where an offset of the book's text falls here, never inside a mended word."""
        piece = bisect_right(self._starts, original) - 1
        at = self._new_starts[piece] + min(original, self._ends[piece]) - self._starts[piece]
        at_cut = (piece > 0 and original == self._starts[piece]) or original >= self._ends[piece]
        if (
            at_cut
            and self.text[at - 1 : at].strip()
            and (rest := _REST_OF_WORD.match(self.text, at))
        ):
            return rest.end()
        return at

    def span(self, original: Span) -> Span:
        return Span(*map(self.offset, original)) if self._book.artifacts else original

    def original(self, offset: int) -> int:
        """Return where the character at an offset of this text stands in the book's."""
        piece = bisect_right(self._new_starts, offset) - 1
        return self._starts[piece] + offset - self._new_starts[piece]

    def shifts(self) -> list[tuple[int, int]]:
        """Return where each stretch between artifacts starts here, and how far back it moved."""
        return [(new, old - new) for new, old in zip(self._new_starts, self._starts, strict=True)]

    def original_span(self, span: Span) -> Span:
        return Span(self.original(span.start), self.original(span.end - 1) + 1)

    def paragraphs_by_chapter(self) -> list[dict[int, Span]]:
        """Return the paragraphs, whole across pages, each under the book's index of its start."""
        resumed = set(self._starts[1:])
        chapters, indexes = [], count()
        for paragraphs in self._book.paragraphs_by_chapter():
            whole: dict[int, Span] = {}
            for paragraph, index in zip(paragraphs, indexes, strict=False):
                span = self.span(paragraph)
                if whole and paragraph.start in resumed:
                    index, first = whole.popitem()
                    span = Span(first.start, span.end)
                whole[index] = span
            chapters.append(whole)
        return chapters
