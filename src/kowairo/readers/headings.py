"""Recognising chapter headings that no markup points out, and grouping blocks under headings."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from kowairo.book import Chapter, Span
from kowairo.patterns import regex
from kowairo.readers.blocks import Block, BlockKind, one_line
from kowairo.readers.wording import (
    is_capitalised,
    is_sentence,
    names_end,
    names_matter,
    opens_speech,
)

_LONGEST = 400
_LONGEST_UNNUMBERED = 80
_VOLUME, _PART, _TITLED, _CHAPTER, _NUMBERED = range(1, 6)
_LEVELS = {"volume": _VOLUME, "vol": _VOLUME, "book": _PART, "part": _PART, "act": _PART}

_ROMAN = r"(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,4})"
_SMALL = (
    "one|two|three|four|five|six|seven|eight|nine|first|second|third|fifth|eighth|ninth|ten|"
    "eleven|twelve|twelfth|(?:thir|four|fif|six|seven|eigh|nine)teen|"
    "(?:twen|thir|for|fif|six|seven|eigh|nine)t(?:y|ieth)|hundred"
)
_SPELLED = rf"(?:{_SMALL})(?:th)?(?:(?:[ -]| and )(?:{_SMALL})(?:th)?){{0,3}}"
_UNIT = "volume|vol|book|part|act|chapter|chap|stave|canto|scene|letter|section|episode"
_TITLE = r"(?:$|(?P<stop> ?[.:—–-]+) ?| )(?P<title>.*)"
_LABELLED = regex(
    rf"(?P<unit>{_UNIT})\.? (?:the )?(?:\d{{1,4}}|{_ROMAN}|{_SPELLED}|last)\b{_TITLE}", re.I
)
_ORDINAL_FIRST = regex(rf"(?:the )?(?:{_SPELLED}) (?P<unit>{_UNIT}){_TITLE}", re.I)
_NUMERAL = regex(
    rf"(?:[-—–§] ?)?(?:\d{{1,3}}|{_ROMAN})(?: ?[-—–]|\.?|(?:[.:]| ?[—–]| ?--| -) ?(?P<title>\D.*))"
)
_NUMBER_FIRST = regex(rf"(?:\d{{1,3}}|{_ROMAN})\.? [A-Z][a-zA-Z ]")
_LIST_ITEM = regex(rf"(?:CHAPTER )?(\d{{1,3}}|{_ROMAN})\. +\S")
_NEXT_LIST_ITEM = regex(rf"\n *+{_LIST_ITEM.pattern}")
_NAMED = regex(rf"(?:the )?(?:prologue|prelude|epilogue|interlude|conclusion){_TITLE}", re.I)
RUN_IN_HEADING = regex(
    rf"(?:^|(?<=[.!?\"”’'*] )|(?<=[A-Za-z] )(?=CHAPTER|STAVE|Chapter (?:1|I|One)\b))"
    rf"((?:Chapter|CHAPTER|Stave|STAVE) (?:\d{{1,3}}|{_ROMAN}|(?i:{_SPELLED}))\b[.:]?"
    r"(?:(?: +[A-Z][A-Z'’,-]*+(?![a-z]))* +[A-Z][A-Z'’-]++\.?(?![a-z]))?)(?= +[\"“‘']?[A-Z])",
    re.M,
)
"""A chapter's heading in text that has lost its line breaks."""
_SPEAKER = regex(r"[^\W\d][\w .'’]{0,30}[:.] .*[.!?]$(?<![A-Z].)")
_SPELLED_ALONE = regex(_SPELLED, re.I)
_KANJI_NUMBER = r"[０-９〇一二三四五六七八九十百]{1,5}"
_JAPANESE = regex(
    rf"(?:第(?:[0-9]+|{_KANJI_NUMBER})[章話回部編篇幕巻節]|(?:その)?{_KANJI_NUMBER}|[上中下]|[序終]章?"
    r"|プロローグ|エピローグ)(?: [^。「]{1,30})?"
)


def mark_headings(text: str, blocks: list[Block]) -> list[Block]:
    """Turn the paragraphs that are headings into headings, each with any title under it."""
    blocks = [part for block in blocks for part in _detach_heading(text, block)]
    gaps = [text.count("\n", a.span.end, b.span.start) for a, b in pairwise(blocks)]
    usual_gap = Counter(gaps).most_common(1)[0][0] if gaps else 0
    marked: list[Block] = []
    untitled = False
    paragraphs = [block for block in blocks if block.role is BlockKind.PARAGRAPH]
    interrupted = {block for block, rest in pairwise(paragraphs) if rest.resumes}
    unfit = _list_items(text, [b for b in blocks if b.role is not BlockKind.ASIDE]) | interrupted
    for block, gap in zip(blocks, [usual_gap, *gaps], strict=False):
        is_speech = not untitled and gap <= usual_gap + 1 and text[block.span.start] in "\"“‘'"
        line = "" if is_speech or block in unfit else _line(text, block)
        level = _level(line)
        if not level and untitled and _is_title(line):
            marked[-1] = marked[-1]._replace(span=Span(marked[-1].span.start, block.span.end))
        elif level or (gap > usual_gap + 1 and _is_unnumbered(line)):
            marked.append(Block(block.span, BlockKind.HEADING, level or _TITLED))
        else:
            marked.append(block)
        untitled = bool(level) and lacks_title(line)
    return marked


def mark_stray_headings(text: str, blocks: list[Block]) -> list[Block]:
    """Among marked-up chapters, find any whose "Chapter 12" was left as a paragraph."""
    marked = blocks[:1]
    for block, following in pairwise([*blocks[1:], blocks[0]]):
        line = _line(text, block)
        is_stray = line[:8].lower() == "chapter " and _level(line) and not is_sentence(line)
        if is_stray and all(
            other.role is BlockKind.PARAGRAPH and is_sentence(other.span.of(text))
            for other in (marked[-1], following)
        ):
            block = block._replace(role=BlockKind.HEADING, level=_CHAPTER)
        marked.append(block)
    return marked


def is_numbered(line: str) -> bool:
    """Whether `line` starts as a numbered heading does, whatever follows the number."""
    patterns = (_LABELLED, _ORDINAL_FIRST, _NUMERAL, _JAPANESE)
    return bool(_NUMBER_FIRST.match(line)) or any(p.fullmatch(line) for p in patterns)


def numbers_chapter(line: str) -> bool:
    """Whether `line` numbers a chapter, rather than a part or a volume that holds chapters."""
    return is_numbered(line) and _level(line) not in (_VOLUME, _PART)


def is_chapter_title(line: str) -> bool:
    """Whether a heading certainly belongs to the story: it is numbered, or a prologue."""
    return is_numbered(line) or bool(_NAMED.fullmatch(line) or _SPELLED_ALONE.fullmatch(line))


def _list_items(text: str, blocks: list[Block]) -> set[Block]:
    """Numbered lines that follow one another, as in a list or the contents: not headings."""
    numbers = [_LIST_ITEM.match(text, block.span.start) for block in blocks]
    items = set()
    for (before, previous), (block, number) in pairwise(zip(blocks, numbers, strict=True)):
        if previous and number and number[1] not in ("1", "I"):
            items |= {before, block}
        elif number and _NEXT_LIST_ITEM.search(text, *block.span):
            items.add(block)
    return items


def _line(text: str, block: Block) -> str:
    """A paragraph's wording without emphasis marks, or nothing if it cannot be a heading."""
    is_long = block.span.end - block.span.start > _LONGEST
    if block.role is not BlockKind.PARAGRAPH or block.resumes or is_long:
        return ""
    return one_line(block.span.of(text).replace("_", "")).strip("*=# ")


def _level(line: str) -> int:
    """The level of a heading that its wording gives away, or 0."""
    if not line or (line[0].islower() and len(line) > 20):
        return 0
    labelled = _LABELLED.fullmatch(line)
    if match := labelled or _ORDINAL_FIRST.fullmatch(line):
        unit, title = match["unit"].lower(), match["title"]
        certain = labelled and (unit == "chapter" or match["unit"].isupper())
        if not title or is_capitalised(title) or (certain and not title[0].islower()):
            return _LEVELS.get(unit, _CHAPTER)
        return _LEVELS.get(unit, _CHAPTER) if match["stop"] and _is_title(title) else 0
    if match := _NUMERAL.fullmatch(line):
        return _NUMBERED if _is_numeral_title(line, match["title"]) else 0
    if match := _NAMED.fullmatch(line):
        return _CHAPTER if not match["title"] or is_capitalised(match["title"]) else 0
    if _JAPANESE.fullmatch(line) or (_SPELLED_ALONE.fullmatch(line) and line[0].isupper()):
        return _CHAPTER
    return _CHAPTER if names_matter(line) else 0


def _is_numeral_title(line: str, title: str | None) -> bool:
    # "C. Dickens" and "L. M. A." are signatures.
    return title is None or (is_capitalised(title) and not re.match(r"[CL]\.|.\. ?.\.", line))


def lacks_title(line: str) -> bool:
    """Whether a heading is a number alone, so that its title may stand under it."""
    match = _LABELLED.fullmatch(line) or _NUMERAL.fullmatch(line) or _NAMED.fullmatch(line)
    return not match["title"] if match else bool(_SPELLED_ALONE.fullmatch(line))


def _is_title(line: str) -> bool:
    """Whether `line`, standing under a chapter's number, is the chapter's title."""
    if not any(map(str.isalpha, line)) or line.endswith((",", ":", ";", "—", "--")):
        return False
    if names_end(line) or _SPEAKER.match(line):
        return False
    if opens_speech(line):
        return line.isupper() and not line[:-1].endswith(("!", "?", ".", ","))
    return line.isupper() or (len(line) < 150 and not is_sentence(line))


def _is_unnumbered(line: str) -> bool:
    """Whether `line`, standing after a wide gap, is the title of a tale or a chapter."""
    return (
        len(line) <= _LONGEST_UNNUMBERED
        and is_capitalised(line)
        and _is_title(line)
        and (line.isupper() or line[-1].isalpha())
    )


def _detach_heading(text: str, block: Block) -> list[Block]:
    """Split off a heading that has the chapter's first paragraph directly under it."""
    start, end = block.span
    cut = text.find("\n", start, min(end, start + _LONGEST_UNNUMBERED))
    if cut < 0 or block.role is not BlockKind.PARAGRAPH:
        return [block]
    first = text[start:cut].rstrip()
    line = one_line(first).lstrip("# ")
    if block.resumes or not (_LABELLED.match(line) and _level(line)):
        return [block]
    rest = text[cut:end].lstrip()
    if not is_sentence(rest) or rest[0].islower():
        return [block]
    return [Block(Span(start, start + len(first))), Block(Span(end - len(rest), end))]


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
        return [self.line(heading.span).replace("_", "").strip("# ") for heading in self.headings]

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
        starts = block.role is BlockKind.HEADING or bool(block.label)
        if block.role is BlockKind.MATTER or (starts and sections[-1].paragraphs):
            sections.append(Section(text))
        if block.role is BlockKind.MATTER:
            continue
        section = sections[-1]
        section.label = block.label or section.label
        if block.role is BlockKind.HEADING:
            section.headings.append(block)
        elif block.role is BlockKind.PARAGRAPH:
            section.paragraphs.append(block.span)
    return [section for section in sections if section.headings or section.paragraphs]
