"""From a document's blocks to a book."""

from collections import Counter
from itertools import pairwise

from kowairo.book import Book, Choices, overlapping
from kowairo.readers import asides, language, parts, turns, typography
from kowairo.readers.blocks import Block, BlockKind, MarkedText, one_line
from kowairo.readers.headings import (
    Section,
    group,
    is_chapter_title,
    mark_headings,
    mark_stray_headings,
    numbers_chapter,
)
from kowairo.readers.limits import Unreadable
from kowairo.readers.trimming import find_credits, split_byline, trim
from kowairo.readers.wording import names_end, names_matter

_OPENING_PAGES = 5000
_REMEDIES = {"utf-8": "a file mixes two encodings; save it again as UTF-8"} | {
    # In English only the marks are not ASCII, which is too little to detect these by.
    encoding: f"{name} is taken for another encoding; "
    f"give --encoding {encoding}, or save it as UTF-8"
    for encoding, name in (("cp932", "Shift_JIS"), ("euc-jp", "EUC-JP"), ("gb18030", "GBK"))
}
_NO_CHOICES = Choices()


def assemble(document: MarkedText, choices: Choices = _NO_CHOICES) -> Book:
    text = document.text
    if not document.blocks:
        raise Unreadable("it holds no text")
    _refuse_garbled(text, document.encoding or "cp1252")
    blocks = turns.separate(text, asides.mark_bracketed(text, document.blocks))
    blocks = _settle_headings(text, asides.mark_notes(text, asides.mark_licences(text, blocks)))
    # What has no story by these rules, such as a lone heading, is still read.
    sections = trim(group(text, blocks)) or [Section(text, paragraphs=[b.span for b in blocks])]
    if not (sections := parts.chosen(text, blocks, sections, choices)):
        raise Unreadable("every part of it is excluded")
    chapters = tuple(section.chapter() for section in sections)
    paragraphs = tuple(span for section in sections for span in section.paragraphs)
    title, author = _credits(document, text[: min(chapters[0].span.start, _OPENING_PAGES)])
    resumed = {block.span.start for block in blocks if block.resumes}
    book = Book(
        text=text,
        title=title,
        author=author,
        language=language.identify(text, paragraphs),
        chapters=chapters,
        paragraphs=paragraphs,
        emphasis=tuple(span for span in document.emphasis if overlapping(paragraphs, span)),
        ruby=tuple(document.ruby),
        artifacts=tuple(typography.artifacts(text, paragraphs, resumed)),
        left_out=parts.left_out(text, blocks, sections),
        encoding=document.encoding,
        choices=choices,
    )
    return typography.annotated(book, document.spaced)


def _refuse_garbled(text: str, taken: str) -> None:
    """Refuse a book whose speech would go unseen, since most of its marks are such as "â€œ"."""
    marks = sum(map(text.count, '"“‘「'))
    for encoding, remedy in _REMEDIES.items():
        forms = {mark.encode(encoding).decode(taken, "replace") for mark in "“‘「"}
        if sum(text.count(form) for form in forms if len(form) > 1) > marks:
            raise Unreadable(f"its quotation marks are garbled, as when {remedy}")


def _settle_headings(text: str, blocks: list[Block]) -> list[Block]:
    """Trust the markup where it numbers the chapters; otherwise go by the wording too."""
    lines = {b: one_line(b.span.of(text)) for b in blocks if b.role is BlockKind.HEADING}
    levels = Counter(block.level for block, line in lines.items() if numbers_chapter(line))
    blocks = mark_stray_headings(text, blocks) if levels else mark_headings(text, blocks)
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
    if document.author and ", by " not in document.title:
        title = author = ""  # The "by" is a word of the title.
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
