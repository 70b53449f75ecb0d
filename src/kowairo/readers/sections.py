"""Blocks grouped under their headings."""

from dataclasses import dataclass, field

from kowairo.book import Chapter, Span
from kowairo.readers.blocks import Block, Role, one_line
from kowairo.readers.headings import is_chapter_title


@dataclass(slots=True)
class Section:
    """A run of headings, such as a part's and then a chapter's, and the paragraphs under it."""

    text: str = field(repr=False)
    label: str = ""
    headings: list[Block] = field(default_factory=list)
    paragraphs: list[Span] = field(default_factory=list)

    def line(self, span: Span) -> str:
        return one_line(span.of(self.text))

    def titles(self) -> list[str]:
        return [self.line(heading.span).replace("_", "") for heading in self.headings]

    def names(self) -> list[str]:
        """What the section is called, by its headings or else by the book's navigation."""
        return self.titles() or [self.label]

    def last_numbered(self) -> int | None:
        """The index of the last heading that is certainly a chapter's."""
        numbered = [i for i, title in enumerate(self.titles()) if is_chapter_title(title)]
        return numbered[-1] if numbered else None

    def size(self) -> int:
        return sum(end - start for start, end in self.paragraphs)

    def chapter(self) -> Chapter:
        end = self.paragraphs[-1].end
        if not self.headings:
            return Chapter(title=self.label, span=Span(self.paragraphs[0].start, end))
        heading = Span(self.headings[0].span.start, self.headings[-1].span.end)
        first = self.last_numbered()
        title = " ".join(self.titles()[-1 if first is None else first :])
        return Chapter(title=title, span=Span(heading.start, end), heading=heading)


def group(text: str, blocks: list[Block]) -> list[Section]:
    """The sections in order. Any of them may lack headings or paragraphs."""
    sections = [Section(text)]
    for block in blocks:
        starts = block.role is Role.HEADING or bool(block.label)
        if block.role is Role.MATTER or (starts and sections[-1].paragraphs):
            sections.append(Section(text))
        if block.role is Role.MATTER:
            continue
        section = sections[-1]
        section.label = block.label or section.label
        if block.role is Role.HEADING:
            section.headings.append(block)
        elif block.role is Role.PARAGRAPH:
            section.paragraphs.append(block.span)
    return [section for section in sections if section.headings or section.paragraphs]
