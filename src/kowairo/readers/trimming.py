"""Separating the story from what surrounds it, and reading its title and author from there.

Losing story is worse than keeping a preface, so each rule asks for more than one sign.
"""

import re
from collections import Counter
from itertools import chain, dropwhile, takewhile

from kowairo.patterns import regex
from kowairo.readers import wording
from kowairo.readers.blocks import one_line
from kowairo.readers.headings import Section, is_chapter_title, is_numbered, lacks_title
from kowairo.readers.wording import (
    has_dialogue,
    is_capitalised,
    is_imprint,
    is_sentence,
    names_matter,
    opens_speech,
)

_FIELD = regex(r"^(Title|Author): *(\S.*)", re.M)
_BANNER = regex(r"(?:The )?Project Gutenberg(?:['’]s)?(?: E-?(?:book|text),?(?: of)?)? ", re.I)
_BYLINE = regex(r"(?:^|\n|, )[ _*]{0,80}+by\s{1,80}+(?P<author>[^\n]{3,60}+)$", re.I | re.M)


def is_byline(paragraph: str) -> bool:
    match = _BYLINE.search(paragraph)
    return bool(match and _is_name(match["author"]))


def find_credits(front: str) -> tuple[str, str]:
    """The title and author in the text before a story, each "" where it is not given."""
    fields = dict(reversed(_FIELD.findall(front)))
    title, author = split_byline(front)
    first = front.lstrip().partition("\n")[0].strip(" _*")
    if not title and is_capitalised(first) and not (is_imprint(first) or names_matter(first)):
        title = first
    return one_line(fields.get("Title", title)), one_line(fields.get("Author", author))


def split_byline(text: str) -> tuple[str, str]:
    """Title and author from "Emma, by Jane Austen", on one line or several."""
    # A title may itself start with "By".
    opening = text.lstrip()
    match = _BYLINE.search(text, 0 if opening.startswith("by") else len(text) - len(opening) + 1)
    if not match or not _is_name(match["author"]):
        return "", ""
    lines = (_BANNER.sub("", line).strip(" \t_*.,") for line in text[: match.start()].split("\n"))
    titles = (line for line in lines if line[:1].isalnum() and not is_imprint(line))
    return next(titles, ""), match["author"].strip(" _*.")


def _is_name(text: str) -> bool:
    return is_capitalised(text) and not text.endswith((",", "!", "?"))


_PAGE = 700
"""The characters that a title page, an epigraph or an entry in the contents may run to."""
_LONG_PARAGRAPH = 200
_SHORT_ESSAY = 3000
_SHORTEST_STORY = 60
_EDITORIAL_SPACING = 2500
"""A preface speaks of its book at least once in so many characters."""
_ENTRY = regex(r"[\[({]?(?:\d+|[*†])[\])}.]?\s|[^.:—]{1,30}(?::|—|--| -) ?\w")
"""The start of a numbered note, or of a glossary's entry."""
_CITATION = regex(
    r"^[\[({]?(?:\d+|[*†]|note \w+)[\])}.:,]?\s+\w|\b(?:pp?\.|page|line|chapter|vol\.) ?\d|"
    r"\b(?:this (?:book|novel|story|tale|chapter)|the (?:reader|author|translator))\b",
    re.I,
)
_FRONT_LIST = regex("contents|illustrations|list|page", re.I)
_THIS_BOOK = regex(r"\bthis (?:e-?book|book|novel|story)\b", re.I)


def trim(sections: list[Section]) -> list[Section]:
    """The sections of the story, each with at least one paragraph."""
    total = sum(section.size() for section in sections)
    started = False
    for section in sections:
        if wording.names_list(section.names()[-1]) and not _is_story(section, started):
            _drop_list(section)
        started = started or _weight(section) is None
    talking = [index for index, section in enumerate(sections) if _weight(section) is None]
    inside = range(talking[0] + 1, talking[-1]) if talking else ()
    sections = [
        section
        for index, section in enumerate(sections)
        if section.paragraphs
        and not (_is_notes(section, total, index in inside) or _is_volume_imprint(section))
    ]
    sections = sections[_count_front(sections, total) :]
    has_chapters = any(map(_is_certain, sections))
    while len(sections) > 1 and (
        _is_essay(sections[-1], total) or (has_chapters and _is_about_book(sections[-1], total))
    ):
        sections.pop()
    if sections:
        _drop_title_page(sections[0])
        sections = _until_the_end(sections, total)
        _drop_closing_imprint(sections[-1])
    return sections


def _lines(section: Section) -> list[str]:
    return [section.line(span) for span in section.paragraphs]


def _is_prose(line: str) -> bool:
    return is_sentence(line) and not is_numbered(line) and not wording.is_imprint(line)


def _is_talkative(section: Section) -> bool:
    speeches = sum(opens_speech(line) and has_dialogue(line) for line in _lines(section))
    return 8 * speeches >= len(section.paragraphs)


def _is_certain(section: Section) -> bool:
    return any(map(is_chapter_title, section.names()))


def _drop_list(section: Section) -> None:
    """Drop a table of contents, but not a story that follows it without a heading."""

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
        any(map(wording.names_matter, names[-2:]))
        and not is_chapter_title(names[-1])
        and not (2 <= len(names) <= 3 and lacks_title(names[-2]))  # "Chapter 1", "Introduction"
        and section.size() < max(total / 4, min(_SHORT_ESSAY, total))
        and not _is_talkative(section)
        and not (wording.is_ordinary_title(names[-1]) and _reads_as_story(_lines(section)))
    )


def _is_story(section: Section, started: bool) -> bool:
    """Whether a section titled "Cover" or "Contents" is story, which may have `started` already."""
    lines = _lines(section)
    is_front = not section.headings or _FRONT_LIST.search(section.names()[-1])
    if not lines or not _is_prose(lines[0]) or (is_front and not started):
        return False
    return _is_talkative(section) or _reads_as_story(lines)


def _reads_as_story(lines: list[str]) -> bool:
    """Whether paragraphs are running prose that does not speak of the book."""
    size = sum(map(len, lines))
    if size < _SHORTEST_STORY or (size < _PAGE and wording.is_dedication(lines[0])):
        return False
    prose = sum(len(line) for line in lines if _is_prose(line) and not _ENTRY.match(line))
    if size < _PAGE and prose < size:
        return False  # An epigraph has its source under it, and a dedication its signature.
    editorial = sum(map(wording.count_editorial, lines))
    return prose > 0.8 * size and editorial * _EDITORIAL_SPACING < size


def _is_about_book(section: Section, total: int) -> bool:
    """Whether a short section outside the numbered chapters is the author's word to the reader."""
    if _is_certain(section) or section.size() > total / 20 or not any(section.names()):
        return False
    lines = _lines(section)
    editorial = sum(map(wording.count_editorial, section.names() + lines))
    is_dense = editorial > 1 and editorial * _PAGE > 2 * section.size()
    return is_dense and any(map(_THIS_BOOK.search, lines)) and _weight(section) is not None


def _is_notes(section: Section, total: int, is_inside: bool) -> bool:
    """With story on both sides, a bare "Notes" is a chapter unless it cites or numbers them."""
    title = section.names()[-1]
    if not (wording.names_notes(title) and _is_essay(section, total)):
        return False
    is_doubtful = is_inside and wording.is_ordinary_title(title)
    return not is_doubtful or any(map(_CITATION.search, _lines(section)))


def _is_volume_imprint(section: Section) -> bool:
    """Whether this is only the title page of a later volume."""
    if section.size() > _LONG_PARAGRAPH or not section.names()[-1].lower().startswith("vol"):
        return False
    return not any(map(has_dialogue, _lines(section)))


def _numbers(section: Section) -> list[str]:
    """The numbers of a section's headings with their units ("chapter iv"), without titles."""
    numbered = (t.lower().replace(".", " ").split() for t in section.titles() if is_numbered(t))
    return [" ".join(words[: 2 if len(words[0]) > 3 else 1]) for words in numbered]


def _ends_a_list(section: Section) -> bool:
    """Whether the headings count up through the contents and never start again."""
    numbers = _numbers(section)
    return len(numbers) > 2 and numbers[-1].split()[-1] not in ("1", "i", "one")


def _contents_entries(sections: list[Section], page: float) -> set[int]:
    """The indexes of runs of chapters that have a line or two each, and come again elsewhere."""
    numbers = [_numbers(section)[-1:] for section in sections]
    counts = Counter(chain.from_iterable(numbers))
    slight = [
        bool(number) and counts[number[0]] > 1 and len(s.paragraphs) <= 3 and s.size() < page
        for s, number in zip(sections, numbers, strict=True)
    ]
    runs = {i + j for i in range(len(slight) - 2) if all(slight[i : i + 3]) for j in range(3)}
    return runs | {i for i, section in enumerate(sections) if slight[i] and _ends_a_list(section)}


def _weight(section: Section) -> int | None:
    """How much prose a section has, or None if it has dialogue and so is story at any length."""
    weight = 0
    for line in filter(_is_prose, map(section.line, section.paragraphs)):
        if has_dialogue(line):
            return None
        weight += len(line)
    return weight


def _has_credits(section: Section) -> bool:
    return any(map(_is_credit, section.titles() + _lines(section)))


def _is_credit(line: str) -> bool:
    return is_byline(line) or wording.is_imprint(line)


def _count_front(sections: list[Section], total: int) -> int:
    """How many sections come before the story."""
    page = min(_PAGE, total / 50)
    entries = _contents_entries(sections, page)
    has_chapters = any(map(_is_certain, sections))
    for index, section in enumerate(sections[:-1]):
        weight = _weight(section)
        if _is_essay(section, total) or (has_chapters and _is_about_book(section, total)):
            continue
        if weight is None:
            return index
        if _is_certain(section):
            front = index in entries or (not weight and section.size() < total / 20)
        else:
            is_short = has_chapters and weight < _LONG_PARAGRAPH
            dedication = is_short and not _reads_as_story(_lines(section))
            front = not weight or (weight < page and (dedication or _has_credits(section)))
        if not front:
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
    if any(map(_is_credit, section.titles())):
        section.headings.clear()
    lines = _lines(section)[:-1]
    opening = list(takewhile(lambda line: not _is_prose(line) or _is_credit(line), lines))
    if count := len(list(dropwhile(lambda line: not _is_credit(line), reversed(opening)))):
        section.headings.clear()
        del section.paragraphs[:count]


def _until_the_end(sections: list[Section], total: int) -> list[Section]:
    """Drop the advertisements and notes that follow the words "The End"."""
    after = 0
    for index, section in reversed(list(enumerate(sections))):
        for position, span in reversed(list(enumerate(section.paragraphs))):
            line = section.line(span)
            if wording.names_end(line):
                if _reads_as_story(_lines(section)[position + 1 :]):
                    return sections
                del section.paragraphs[position + 1 :]
                return sections[: index + 1]
            after += len(line)
            if after > total / 10 or has_dialogue(line):
                return sections
        if _is_certain(section):
            break
    return sections


def _drop_closing_imprint(section: Section) -> None:
    while len(section.paragraphs) > 1:
        line = section.line(section.paragraphs[-1])
        if not wording.is_imprint(line) or has_dialogue(line):
            break
        section.paragraphs.pop()
