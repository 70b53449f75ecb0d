"""Separating the story from what surrounds it, where only the wording tells them apart.

Losing story is worse than keeping a preface, so each rule asks for more than one sign.
"""

from collections import Counter
from itertools import dropwhile, takewhile

from kowairo.readers import matter
from kowairo.readers.credits import is_byline
from kowairo.readers.headings import is_chapter_title, is_numbered
from kowairo.readers.sections import Section
from kowairo.readers.wording import has_dialogue, is_capitalised, is_sentence

_PAGE = 1500
"""The characters that a title page, an epigraph or an entry in the contents may run to."""
_LONG_PARAGRAPH = 200


def trim(sections: list[Section]) -> list[Section]:
    """The sections of the story, each with at least one paragraph."""
    total = sum(section.size() for section in sections)
    for section in sections:
        _drop_list(section)
    sections = [s for s in sections if s.paragraphs and not _is_notes(s, total)]
    sections = sections[_count_front(sections, total) :]
    while len(sections) > 1 and _is_essay(sections[-1], total):
        sections.pop()
    if sections:
        _drop_title_page(sections[0])
        sections = _until_the_end(sections, total)
        _drop_closing_imprint(sections[-1])
    return sections


def _lines(section: Section) -> list[str]:
    return [section.line(span) for span in section.paragraphs]


def _is_prose(line: str) -> bool:
    return is_sentence(line) and not is_numbered(line) and not matter.is_imprint(line)


def _is_talkative(section: Section) -> bool:
    return 5 * sum(map(has_dialogue, _lines(section))) >= len(section.paragraphs)


def _is_certain(section: Section) -> bool:
    return any(map(is_chapter_title, section.names()))


def _drop_list(section: Section) -> None:
    """Drop a table of contents, but not a story that follows it without a heading."""
    if not matter.names_list(section.names()[-1]):
        return

    def is_entry(line: str) -> bool:
        return not _is_prose(line) or (len(line) < _LONG_PARAGRAPH and not has_dialogue(line))

    lines = _lines(section)
    entries = len(list(takewhile(is_entry, lines)))
    if entries < len(lines):
        entries -= len(list(takewhile(_is_prose, reversed(lines[:entries]))))
    section.label, section.headings = "", []
    del section.paragraphs[:entries]


def _is_essay(section: Section, total: int) -> bool:
    """Whether this is a preface or the like, and not a story that has no heading of its own."""
    names = section.names()
    return (
        any(map(matter.names_matter, names[-2:]))
        and not any(map(is_chapter_title, names[-2:]))
        and section.size() < max(total / 4, min(2 * _PAGE, total))
        and not _is_talkative(section)
    )


def _is_notes(section: Section, total: int) -> bool:
    return matter.names_notes(section.names()[-1]) and _is_essay(section, total)


def _number(section: Section) -> str:
    """A section's number with its unit ("chapter iv"), to compare with the contents."""
    index = section.last_numbered()
    words = section.titles()[index].lower().replace(".", " ").split() if index is not None else []
    return " ".join(words[: 2 if words and len(words[0]) > 3 else 1])


def _count_front(sections: list[Section], total: int) -> int:
    numbers = Counter(map(_number, sections))
    has_chapters = any(map(_is_certain, sections))
    listed = False
    for index, section in enumerate(sections[:-1]):
        prose = [line for line in _lines(section) if _is_prose(line)]
        size = sum(map(len, prose))
        slight = size < min(_PAGE, total / 50) and not any(map(has_dialogue, prose))
        listed = listed or any(map(matter.names_list, section.names()))
        if _is_essay(section, total):
            continue
        if _is_certain(section):
            # A chapter that comes again later, with next to nothing in it, is a contents entry.
            repeated = section.last_numbered() is not None and numbers[_number(section)] > 1
            if not ((repeated or listed) and (not prose or (repeated and slight))):
                return index
            listed = True
        elif prose and not (has_chapters and slight):
            return index
    return max(0, len(sections) - 1)


def _drop_title_page(section: Section) -> None:
    """Drop the titles, credits and contents that stand directly above the story's start."""
    first = section.last_numbered()
    if first is not None:
        headings, titles = section.headings, section.titles()
        while first and headings[first - 1].level < headings[first].level:
            if not is_numbered(titles[first - 1]):
                break
            first -= 1
        del headings[:first]
        return
    del section.headings[:-1]
    if any(is_byline(title) or matter.is_imprint(title) for title in section.titles()):
        section.headings.clear()
    lines = _lines(section)
    opening = list(takewhile(lambda line: not _is_prose(line) or is_byline(line), lines[:-1]))
    before_credits = dropwhile(
        lambda line: not (is_byline(line) or matter.is_imprint(line)), reversed(opening)
    )
    if count := len(list(before_credits)):
        section.headings.clear()
        del section.paragraphs[:count]


def _until_the_end(sections: list[Section], total: int) -> list[Section]:
    """Drop the advertisements and notes that follow the words "The End"."""
    after = 0
    for index, section in reversed(list(enumerate(sections))):
        for position, span in reversed(list(enumerate(section.paragraphs))):
            line = section.line(span)
            if matter.names_end(line):
                del section.paragraphs[position + 1 :]
                return sections[: index + 1]
            after += len(line)
            if after > total / 10 or (has_dialogue(line) and not is_capitalised(line)):
                return sections
        if _is_certain(section):
            break
    return sections


def _drop_closing_imprint(section: Section) -> None:
    while len(section.paragraphs) > 1:
        line = section.line(section.paragraphs[-1])
        if not matter.is_imprint(line) or has_dialogue(line):
            break
        section.paragraphs.pop()
