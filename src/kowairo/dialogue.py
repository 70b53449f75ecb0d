"""The shape of a book's talk: its chapters' names, its conversations, and who speaks to whom."""

import re
from bisect import bisect_right
from collections import Counter
from itertools import groupby, pairwise
from typing import NamedTuple

from kowairo.analysis import Analysis
from kowairo.book import Book

_LONGEST_PAUSE = 1000
"""The characters of narration that a conversation survives."""


_UNITS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELLED = {word: n for n, word in enumerate(_UNITS.split(), 1)} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), 2)
}
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}
_WORD = "|".join(_SPELLED)
_NUMBER = rf"(\d{{1,4}}|[ivxlc]+|(?:{_WORD})(?:[ -](?:{_WORD}))?)\b"
_LABELLED = re.compile(rf"\b(?:chapter|chap\.?|stave|canto|episode) {_NUMBER}", re.IGNORECASE)
_LEADING = re.compile(rf"(?:^|[:/·] ){_NUMBER}(?:$| ?[.:—–]| -|(?<=\d) )", re.IGNORECASE)
_BARE_ROMAN = re.compile(r"([IVXLC]+) ")


class ChapterName(NamedTuple):
    number: str
    """The book's own number: "8" for Chapter VIII, and "2.8" after the numbers have begun again.

    It is empty for a prologue or a letter among numbered chapters. Where the book numbers no
    chapter, it is the position, from 1.
    """
    title: str
    """The heading, or "Section 3" where there is none."""


def chapter_names(book: Book) -> list[ChapterName]:
    """Return what a reader of the book would call each chapter."""
    titles = [
        chapter.title or (f"Section {position}" if len(book.chapters) > 1 else "The story")
        for position, chapter in enumerate(book.chapters, 1)
    ]
    found = [_LABELLED.search(c.title) or _LEADING.search(c.title) for c in book.chapters]
    bare = [_BARE_ROMAN.match(title) for title in titles]
    # "I Go Ashore" starts with a numeral only where other titles start with other numerals.
    if len({match[1] for match in bare if match}) > 1:
        found = [first or second for first, second in zip(found, bare, strict=True)]
    own = {index: _value(match[1].lower()) for index, match in enumerate(found) if match}
    if not own:
        return [ChapterName(str(position), title) for position, title in enumerate(titles, 1)]
    restarts = [b for a, b in pairwise(own) if own[b] == 1 or own[b] < own[a] / 2]
    numbers = {
        index: f"{bisect_right(restarts, index) + 1}.{n}" if restarts else str(n)
        for index, n in own.items()
    }
    return [ChapterName(numbers.get(index, ""), title) for index, title in enumerate(titles)]


def _value(number: str) -> int:
    if number.isdecimal():
        return int(number)
    if set(number) <= _ROMAN.keys():
        values = [_ROMAN[letter] for letter in number]
        return sum(-value if value < after else value for value, after in pairwise([*values, 0]))
    return sum(_SPELLED[word] for word in re.split("[ -]", number))


def chapter_indexes(analysis: Analysis) -> list[int]:
    """Return the index of each quote's chapter."""
    starts = [chapter.span.start for chapter in analysis.chapters]
    return [bisect_right(starts, quote.start) - 1 for quote in analysis.quotes]


def conversations(analysis: Analysis) -> list[range]:
    """Return the runs of quote indexes that no chapter break or long narration interrupts."""
    quotes, chapters = analysis.quotes, chapter_indexes(analysis)
    starts = [
        i
        for i, quote in enumerate(quotes)
        if i == 0
        or chapters[i] != chapters[i - 1]
        or quote.start - quotes[i - 1].end > _LONGEST_PAUSE
    ]
    return [range(a, b) for a, b in zip(starts, [*starts[1:], len(quotes)], strict=False)]


def ties(analysis: Analysis) -> Counter[tuple[str, str]]:
    """Count the lines from each speaker to each listener.

    A line with no addressee is taken to answer the turn before it, or else to prompt the next.
    """
    counts: Counter[tuple[str, str]] = Counter()
    for conversation in conversations(analysis):
        quotes = analysis.quotes[conversation.start : conversation.stop]
        turns = [(who, list(lines)) for who, lines in groupby(quotes, lambda q: q.speaker)]
        speakers = [None, *(who for who, _ in turns), None]
        for (speaker, lines), before, after in zip(turns, speakers, speakers[2:], strict=False):
            for line in lines:
                listener = line.addressee or before or after
                if speaker and listener and listener != speaker:
                    counts[speaker, listener] += 1
    return counts
