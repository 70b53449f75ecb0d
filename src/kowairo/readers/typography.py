"""What the look of the text means: emphasis, scene breaks, and words broken at a line's end."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TypeVar

from kowairo.book import Book, Span, overlapping
from kowairo.patterns import regex
from kowairo.readers.wording import word_set

_AnyBook = TypeVar("_AnyBook", bound=Book)

_EMPHASIS = regex(
    r"(?=[_*])(?P<mark>(?<![_\\])_{1,2}|(?<![^\W_]|[*\\])\*{1,3})"
    r"(?P<words>[^\s_*][^_*]*?(?<![\s\\]))(?P=mark)(?!(?<=_)_|(?<=\*)\*)"
)
_WORDS_OR_NUMBER = regex(r"[^\W\d]|^\W*+\d[\d\s.,:/–-]*+\W*+$")
_MASK = "\0"
_UNMASKED = regex(f"[^{_MASK}]+")
_IDENTIFIER = regex(r"[^\W_]_\w+_[^\W_]")
_ORNAMENT = regex(
    r"(?:[^\w\s.…?!\"“”'‘’「」]|[_\s]){1,120}|(?:\.\s+){3,}\.|[-~*= ]*(?:o0o|oOo|[xX]{3,})[-~*= ]*"
)
_MOST_SCENES = 0.25
"""If more of the paragraphs than this follow a gap, the gaps are only the book's spacing."""


def annotated(book: _AnyBook, spaced: Collection[int] | None = None) -> _AnyBook:
    """Add the emphasis and the scene breaks that a book's text shows.

    `spaced` has the start of each paragraph with extra space above it. By default that is a wider
    gap than usual.
    """
    marked = (s for s in _marked(book) if not overlapping(book.emphasis, s))
    emphasis = sorted([*book.emphasis, *marked])
    breaks = _scene_breaks(book, _after_wide_gaps(book) if spaced is None else spaced)
    return replace(book, emphasis=tuple(emphasis), scene_breaks=tuple(breaks))


def _marked(book: Book) -> Iterator[Span]:
    """Yield the words of `_x_`, `*x*` and `**x**`, cut where one of these holds another."""
    for paragraph in book.paragraphs:
        text, spans = paragraph.of(book.text), list[Span]()
        if "_" not in text and "*" not in text:
            continue
        for _ in ("inner", "outer"):
            if "_" in text or "*" in text:
                text = _EMPHASIS.sub(partial(_masked, spans), text)
        pieces = {piece.span() for span in spans for piece in _UNMASKED.finditer(text, *span)}
        yield from (Span(paragraph.start + start, paragraph.start + end) for start, end in pieces)


def _masked(spans: list[Span], found: re.Match[str]) -> str:
    """Note an emphasis and hide its marks, so that one around it can be found."""
    around = found.string[max(0, found.start() - 1) : found.end() + 1]
    if _IDENTIFIER.fullmatch(around) or not _WORDS_OR_NUMBER.search(found["words"]):
        return found[0]
    spans.append(Span(*found.span("words")))
    mask = _MASK * len(found["mark"])
    return mask + found["words"] + mask


def _after_wide_gaps(book: Book) -> set[int]:
    gaps = {
        after.start: between.count("\n")
        for before, after in pairwise(book.paragraphs)
        if (between := book.text[before.end : after.start]).isspace()
    }
    counts = Counter(gaps.values())
    usual = max(sorted(counts), key=counts.__getitem__, default=0)
    return {start for start, gap in gaps.items() if gap > usual}


def _scene_breaks(book: Book, spaced: Collection[int]) -> Iterator[Span]:
    is_spacing = len(spaced) > max(1, _MOST_SCENES * len(book.paragraphs))
    for paragraphs in book.paragraphs_by_chapter():
        at_break = True
        for paragraph in paragraphs:
            is_ornament = bool(_ORNAMENT.fullmatch(book.text, *paragraph))
            if is_ornament:
                yield paragraph
            elif paragraph.start in spaced and not (at_break or is_spacing):
                yield Span(paragraph.start, paragraph.start)
            at_break = is_ornament


_HYPHENS = "-\u2010\xad¬"
_BREAK = regex(rf"[{_HYPHENS}](?<=[^\W\d_].)\s+(?=[^\W\d_])")
_WORD = regex(r"[^\W\d_]+")
_COMPOUND = regex(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_LONGEST_WORD = 40
_SUSPENDING = word_set("and or to nor")
"""As in "two- or three-masted"."""
_COMPOUNDING = word_set("well self half twenty thirty forty fifty sixty seventy eighty ninety")
_SUFFIXES = ("ing", "ish", "less", "ness")
_PREFIXES = word_set(
    "a an any be by every for fore him her how in me my no on out over some the them there "
    "to un under up what where who with your"
)


def artifacts(text: str, paragraphs: Iterable[Span], resumed: Collection[int]) -> list[Span]:
    """Return what parts the halves of a word, or of a paragraph that a page's end interrupts.

    `resumed` has the start of each paragraph that is the second half of one.
    """
    gaps: list[Span] = []
    pages: list[Span] = []
    before = None
    for paragraph in paragraphs:
        if before and paragraph.start in resumed:
            is_broken = text[before.end - 1] in _HYPHENS and text[before.end - 2].isalpha()
            if is_broken and text[paragraph.start].isalpha():
                gaps.append(Span(before.end, paragraph.start))
            elif before.end + 1 < paragraph.start:
                pages.append(Span(before.end + 1, paragraph.start))
        gaps += [Span(m.start() + 1, m.end()) for m in _BREAK.finditer(text, *paragraph)]
        before = paragraph
    return sorted([*pages, *_word_breaks(text, gaps)]) if gaps else pages


def _word_breaks(text: str, gaps: list[Span]) -> Iterator[Span]:
    """Yield each gap after a hyphen, with the hyphen unless the book spells the word with it."""
    halves = [
        (
            _WORD.findall(text, max(0, gap.start - _LONGEST_WORD), gap.start)[-1].lower(),
            _WORD.findall(text, gap.end, gap.end + _LONGEST_WORD)[0].lower(),
        )
        for gap in gaps
    ]
    words = Counter(_COMPOUND.findall(text.lower()))
    words.subtract(half for pair in halves for half in pair)
    votes = [words[first + second] - words[f"{first}-{second}"] for first, second in halves]
    is_typeset = sum(vote > 0 for vote in votes) >= sum(vote < 0 for vote in votes)
    any_split = any(vote > 0 for vote in votes)
    for gap, (first, second), vote in zip(gaps, halves, votes, strict=True):
        are_words = words[first] > 0 and words[second] > 0
        is_compound = (are_words and first not in _PREFIXES) or (
            first in _COMPOUNDING and not second.startswith(_SUFFIXES)
        )
        same_case = text[gap.end].islower() or text[gap.start - 2].isupper()
        is_split = vote > 0 or (not vote and is_typeset and same_case and not is_compound)
        if "\n" not in gap.of(text):
            # With no line end, the hyphen may be a dash, so more evidence is needed.
            is_dash = second in _SUSPENDING or (are_words and vote <= 0) or not same_case
            if is_dash or not (is_split and any_split):
                continue
        is_soft = text[gap.start - 1] in "\xad¬"
        yield Span(gap.start - 1, gap.end) if is_split or is_soft else gap
