"""From a document's blocks to a book: where the story starts and ends, and its chapters."""

from dataclasses import dataclass, field

from kowairo.book import Book, Chapter, Span
from kowairo.readers import matter
from kowairo.readers.blocks import Block, Document, Role, one_line
from kowairo.readers.headings import is_numbered, mark_headings
from kowairo.readers.wording import is_sentence


@dataclass(slots=True)
class _Section:
    headings: list[Block] = field(default_factory=list)
    paragraphs: list[Span] = field(default_factory=list)


def assemble(document: Document) -> Book:
    text = document.text
    blocks = [
        block._replace(role=Role.ASIDE) if matter.opens_aside(text, block.span.start) else block
        for block in document.blocks
    ]
    sections = [_Section()]
    for block in mark_headings(text, blocks):
        if block.role is Role.HEADING:
            if sections[-1].paragraphs:
                sections.append(_Section())
            sections[-1].headings.append(block)
        elif block.role is Role.PARAGRAPH:
            sections[-1].paragraphs.append(block.span)
    sections = [section for section in sections if section.paragraphs]
    while len(sections) > 1 and _is_front(text, sections[0]):
        del sections[0]
    return Book(
        text=text,
        chapters=tuple(_chapter(text, section) for section in sections),
        paragraphs=tuple(span for section in sections for span in section.paragraphs),
    )


def _is_front(text: str, section: _Section) -> bool:
    if section.headings and matter.names_matter(section.headings[-1].span.of(text)):
        if section.paragraphs[-1].end < len(text) / 10:
            return True
    lines = (one_line(span.of(text)) for span in section.paragraphs)
    return not any(is_sentence(line) and not is_numbered(line) for line in lines)


def _chapter(text: str, section: _Section) -> Chapter:
    end = section.paragraphs[-1].end
    if not section.headings:
        return Chapter(title="", span=Span(section.paragraphs[0].start, end))
    heading = Span(section.headings[0].span.start, section.headings[-1].span.end)
    title = one_line(section.headings[-1].span.of(text))
    return Chapter(title=title, span=Span(heading.start, end), heading=heading)
