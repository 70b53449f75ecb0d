"""The parts that are left out of the story, and the user's choice to put one in or out."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from textwrap import shorten

from kowairo.book import Book, Choices, Part, Span
from kowairo.patterns import regex
from kowairo.readers.blocks import Block, BlockKind, one_line
from kowairo.readers.headings import Section

_LONGEST_TITLE = 50
_OPENING = 400
_THROUGH = regex(r"(?<=\S) (?:\.\.\.|…) (?=\S)")
_MOST_NAMED = 8


def chosen(text: str, blocks: list[Block], story: list[Section], choices: Choices) -> list[Section]:
    """Return the story's sections with the parts that the user named put in, or taken out."""
    for part in _parts(text, blocks, story) if choices.include else ():
        if any(_starts(_title(text, part, _OPENING), name) for name in choices.include):
            _include(text, part, story)
    for name in choices.exclude:
        named = [s for s in story if _key(name) in map(_key, [s.chapter().title, *s.names()])]
        for section in named:
            section.paragraphs.clear()
        if not named:
            unwanted = set(_passages(text, [p for s in story for p in s.paragraphs], name))
            for section in story:
                section.paragraphs = [p for p in section.paragraphs if p not in unwanted]
        story = [section for section in story if section.paragraphs]
    return story


def revised(earlier: Choices, include: Sequence[str], exclude: Sequence[str]) -> Choices:
    """Add to earlier choices. A part that is named again goes where it was named last."""
    named = {_key(name) for name in (*include, *exclude)}
    return Choices(
        include=(*(name for name in earlier.include if _key(name) not in named), *include),
        exclude=(*(name for name in earlier.exclude if _key(name) not in named), *exclude),
    )


def left_out(text: str, blocks: list[Block], story: list[Section]) -> tuple[Part, ...]:
    return tuple(
        Part(title=_title(text, part, _LONGEST_TITLE), span=_cover(part))
        for part in _parts(text, blocks, story)
    )


def describe(book: Book) -> str:
    """Return a sentence that names the longest of the parts left out."""
    sizes = {part: len(part.span.of(book.text).split()) for part in book.left_out}
    longest = set(sorted(sizes, key=lambda part: -sizes[part])[:_MOST_NAMED])
    named = [f"“{p.title}” ({_count(n, 'word')})" for p, n in sizes.items() if p in longest]
    if rest := [size for part, size in sizes.items() if part not in longest]:
        named.append(f"and {_count(len(rest), 'shorter part')} ({_count(sum(rest), 'word')})")
    return f"Left out of the story: {', '.join(named)}."


def unmatched(book: Book) -> list[str]:
    """Return the names among the user's choices that fit nothing in the book."""
    if not (book.choices.include or book.choices.exclude):
        return []
    story = [c.title for c in book.chapters]
    story += [book.text[start : start + _OPENING] for start, _ in book.paragraphs]
    story += [book.text[c.span.start : c.span.start + _OPENING] for c in book.chapters]
    omitted = [f"{part.title} {part.span.of(book.text)}" for part in book.left_out]
    return [
        *(n for n in book.choices.include if not any(_starts(words, n) for words in story)),
        *(
            name
            for name in book.choices.exclude
            if not any(_key(_THROUGH.split(name)[0]) in _key(words) for words in omitted)
        ),
    ]


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _parts(text: str, blocks: list[Block], story: list[Section]) -> list[list[Block]]:
    """Group the blocks that are not story. A heading or a change of kind starts a new part."""
    kept = {span for s in story for span in (*s.paragraphs, *(h.span for h in s.headings))}
    parts: list[list[Block]] = [[]]
    for block in blocks:
        if last := parts[-1][-1] if parts[-1] else None:
            is_titled = bool(block.label or block.level) and not last.level
            # A licence has many headings, and is one part.
            is_matter = block.role is last.role is BlockKind.MATTER and not block.label
            changes = (block.role is BlockKind.MATTER) != (last.role is BlockKind.MATTER)
            if block.span in kept or changes or (is_titled and not is_matter):
                parts.append([])
        if block.span not in kept:
            parts[-1].append(block)
    return [part for part in parts if any(not block.level for block in part)]


def _cover(part: Sequence[Block]) -> Span:
    return Span(part[0].span.start, part[-1].span.end)


def _headings(part: list[Block]) -> list[Block]:
    return part[: next(index for index, block in enumerate(part) if not block.level)]


def _title(text: str, part: list[Block], width: int) -> str:
    headings = _headings(part)
    start, end = headings[-1].span if headings else _cover(part)
    words = text[start : min(end, start + _OPENING)] if headings or not part[0].label else ""
    return shorten(words or part[0].label, width, placeholder="…", break_on_hyphens=False)


def _key(words: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", words.casefold())) or one_line(words)


def _starts(words: str, name: str) -> bool:
    """Whether a name is the first words of a text, whatever their case and punctuation."""
    key, opening = _key(name), _key(words[:_OPENING])
    return bool(key) and (
        f"{opening} ".startswith(f"{key} ") if key.isascii() else opening.startswith(key)
    )


def _include(text: str, part: list[Block], story: list[Section]) -> None:
    headings, cover = _headings(part), _cover(part)
    paragraphs = [block.span for block in part[len(headings) :]]
    index = bisect_right(story, cover.start, key=lambda section: section.chapter().span.start)
    is_inside = index > 0 and cover.start < story[index - 1].paragraphs[-1].end
    if is_inside or (index > 0 and not (headings or part[0].label)):
        section = story[index - 1]
        section.paragraphs = sorted([*section.paragraphs, *(block.span for block in part)])
        section.headings = [h for h in section.headings if h.span < section.paragraphs[0]]
    else:
        story.insert(index, Section(text, part[0].label, headings, paragraphs))


def _passages(text: str, paragraphs: list[Span], name: str) -> Iterator[Span]:
    """Yield the paragraphs that start with a name, or run "from these words ... to these"."""
    first, *last = _THROUGH.split(name, maxsplit=1)
    for index, paragraph in enumerate(paragraphs):
        if not _starts(paragraph.of(text), first):
            continue
        for end in range(index, len(paragraphs)):
            if not last or _key(last[0]) in _key(paragraphs[end].of(text)):
                yield from paragraphs[index : end + 1]
                break
