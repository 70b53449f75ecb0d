"""From a document's blocks to a book."""

import re
from collections import Counter
from itertools import pairwise

from kowairo.book import Book, Span
from kowairo.readers import language
from kowairo.readers.blocks import Block, BlockKind, MarkedText, one_line
from kowairo.readers.headings import (
    Section,
    group,
    is_chapter_title,
    mark_headings,
    numbers_chapter,
)
from kowairo.readers.limits import Unreadable
from kowairo.readers.trimming import find_credits, split_byline, trim
from kowairo.readers.wording import names_end, names_matter, opens_aside

_LONGEST = 10_000
_BRACKET = re.compile(r"[\[\]]")


def mark_asides(text: str, blocks: list[Block]) -> list[Block]:
    """Mark "[Illustration: ...]" and the like, even where one runs over several paragraphs."""
    marked = []
    aside_end = 0
    for block in blocks:
        start, end = block.span
        if start >= aside_end and opens_aside(text, start):
            aside_end = _closing(text, start) or end
        if start >= aside_end:
            marked.append(block)
            continue
        rest = text[aside_end:end].lstrip()
        if any(map(str.isalpha, rest)):
            marked.append(block._replace(span=Span(end - len(rest), end)))
        else:
            marked.append(block._replace(role=BlockKind.ASIDE))
    return marked


def _closing(text: str, start: int) -> int | None:
    """The offset just past the bracket that closes the one at `start`."""
    depth = 0
    for bracket in _BRACKET.finditer(text, start, start + _LONGEST):
        if depth and opens_aside(text, bracket.start()):
            break  # The first was never closed, and must not swallow the story in between.
        depth += 1 if bracket[0] == "[" else -1
        if not depth:
            return bracket.end()
    return None


_OPENING_PAGES = 5000
_GARBLED_MARKS = {
    garbled: mark
    for mark, forms in {
        "“": "â€œ",
        "‘": "â€˜",
        "”": ",Ó .Ó ?Ó !Ó",
        "’": ",Õ .Õ ?Õ !Õ",
        "「": "ã€Œ",
    }.items()
    for garbled in forms.split()
}
"""UTF-8 and Mac Roman, as Windows-1252 shows them."""


def assemble(document: MarkedText) -> Book:
    text = document.text
    if not document.blocks:
        raise Unreadable("it holds no text")
    _refuse_garbled(text)
    blocks = _settle_headings(text, mark_asides(text, document.blocks))
    # What has no story by these rules, such as a lone heading, is still read.
    sections = trim(group(text, blocks)) or [Section(text, paragraphs=[b.span for b in blocks])]
    chapters = tuple(section.chapter() for section in sections)
    paragraphs = tuple(span for section in sections for span in section.paragraphs)
    title, author = _credits(document, text[: min(chapters[0].span.start, _OPENING_PAGES)])
    return Book(
        text=text,
        title=title,
        author=author,
        language=language.identify(text, paragraphs),
        chapters=chapters,
        paragraphs=paragraphs,
    )


def _refuse_garbled(text: str) -> None:
    """Refuse a book whose speech would go unseen, since most of its marks are such as "â€œ"."""
    counts = Counter({garbled: text.count(garbled) for garbled in _GARBLED_MARKS})
    if counts.total() > sum(map(text.count, '"“‘「')):
        [(garbled, _)] = counts.most_common(1)
        raise Unreadable(
            f"its quotation marks are garbled ({garbled} for {_GARBLED_MARKS[garbled]}), as when "
            "a file mixes two encodings or is in Mac Roman; save it again as UTF-8"
        )


def _settle_headings(text: str, blocks: list[Block]) -> list[Block]:
    """Trust the markup where it numbers the chapters; otherwise go by the wording too."""
    lines = {b: one_line(b.span.of(text)) for b in blocks if b.role is BlockKind.HEADING}
    levels = Counter(block.level for block, line in lines.items() if numbers_chapter(line))
    if not levels:
        blocks = mark_headings(text, blocks)
    chapter_level = levels.most_common(1)[0][0] if levels else None

    def is_display(before: Block, block: Block) -> bool:
        """Whether a heading is only large type inside a chapter: a sign, or "The End"."""
        if block.role is not BlockKind.HEADING or (line := lines.get(block)) is None:
            return False
        if names_end(line):
            return True
        minor = block.level > (chapter_level or block.level)
        announced = text[before.span.end - 1] == ":"
        inside = before.role is BlockKind.PARAGRAPH and (minor or announced)
        return inside and not (block.label or is_chapter_title(line) or names_matter(line))

    return blocks[:1] + [
        Block(block.span) if is_display(before, block) else block
        for before, block in pairwise(blocks)
    ]


def _credits(document: MarkedText, front: str) -> tuple[str, str]:
    title, author = split_byline(document.title)
    printed_title, printed_author = find_credits(front)
    return (
        title or document.title or printed_title or _main_heading(document),
        author or document.author or printed_author,
    )


def _main_heading(document: MarkedText) -> str:
    """The opening heading, if it outranks every other."""
    first, *rest = document.blocks
    line = one_line(first.span.of(document.text))
    alone = all(block.level > first.level for block in rest if block.role is BlockKind.HEADING)
    return line if first.role is BlockKind.HEADING and alone and not is_chapter_title(line) else ""
