"""The shape of a book's talk: its chapters' names, its conversations, and who speaks to whom."""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from itertools import groupby, pairwise
from typing import NamedTuple

from kowairo.analysis import Analysis, Quote
from kowairo.book import Book
from kowairo.errors import KowairoError
from kowairo.patterns import regex

_LONGEST_PAUSE = 1000
"""The characters of narration that a conversation survives."""
_TAG_START = regex(r"[^\w\n]*\n?[^\w\n]*\w")
_LAST_COMMA = regex(r",(?=['’\"”]?$)")
_TAG_STOP = regex(r"[.!?]\W*$")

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
_LABELLED = regex(rf"\b(?:chapter|chap\.?|stave|canto|episode) {_NUMBER}", re.IGNORECASE)
_LEADING = regex(rf"(?:^|[:/·] ){_NUMBER}(?:$| ?[.:—–]| -|(?<=\d) )", re.IGNORECASE)
_BARE_ROMAN = regex(r"([IVXLC]+) ")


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


def choose_chapters(book: Book, choice: str) -> list[int]:
    """Return the indexes of the chapters that a choice such as "3-5,8" or "prologue-2" names.

    Chapters go by the numbers and titles of `chapter_names`. "2" is also all of 2.1, 2.2 and so on,
    and a range may lack either end.
    """
    names = chapter_names(book)

    def named(name: str) -> list[int]:
        name = " ".join(name.casefold().split()).lstrip("0")
        return [
            index
            for index, (number, title) in enumerate(names)
            if name and name in (number, number.partition(".")[0], title.casefold().rstrip("."))
        ]

    chosen: set[int] = set()
    choice = unicodedata.normalize("NFKC", choice)
    for part in re.split("[,、]", choice.strip(", ")):
        first, dash, last = re.sub("[–—−~]", "-", part).strip().partition("-")
        starts, ends = named(first) if first else [0], named(last) if last else [len(names) - 1]
        if found := named(part):
            chosen.update(found)
        elif dash and starts and ends and starts[0] <= ends[-1]:
            chosen.update(range(starts[0], ends[-1] + 1))
        else:
            numbers = [name.number for name in names if name.number] or ["none"]
            raise KowairoError(
                f"{part.strip()!r} names no chapters of this book, whose numbers run from "
                f"{numbers[0]} to {numbers[-1]}; write them as in 3-5,8."
            )
    return sorted(chosen)


def numeral_value(numeral: str) -> int | None:
    """Return 12 for XII, twelve or 十二; or None for what is no numeral."""
    if found := re.fullmatch("(?:([二三四五六七八九])?(十))?([一二三四五六七八九])?", numeral):
        tens, units = ("〇一二三四五六七八九".index(found[n] or "〇") for n in (1, 3))
        return 10 * max(tens, bool(found[2])) + units or None
    return _value(numeral.lower()) if re.fullmatch(_NUMBER, numeral.lower()) else None


def _value(number: str) -> int:
    if number.isdecimal():
        return int(number)
    if set(number) <= _ROMAN.keys():
        values = [_ROMAN[letter] for letter in number]
        return sum(-value if value < after else value for value, after in pairwise([*values, 0]))
    return sum(_SPELLED[word] for word in re.split("[ -]", number))


def chapter_indexes(analysis: Analysis) -> list[int]:
    """Return the index of each quote's chapter."""
    return [quote.chapter_index(analysis) for quote in analysis.quotes]


def utterance(analysis: Analysis, quote: Quote) -> str:
    """Return a quote as it reads alone: a comma that only led to its tag becomes a full stop."""
    text, parts = analysis.text, [analysis.words(span) for span in quote.spans]
    for index, (span, after) in enumerate(zip(quote.spans, [*quote.spans[1:], None], strict=True)):
        if after is None:
            is_over = _TAG_START.match(text, span.end)
        else:
            goes_on = parts[index + 1][:1].islower()
            is_over = None if goes_on else _TAG_STOP.search(text, span.end, after.start)
        if is_over:
            parts[index] = with_full_stop(parts[index])
    return " ".join(filter(None, parts))


def with_full_stop(speech: str) -> str:
    """Turn the comma that ends a speech, perhaps inside an inner quotation, into a full stop."""
    return _LAST_COMMA.sub(".", speech)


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
