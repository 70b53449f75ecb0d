"""A stretch of speech: its sentences, their endings, and edits to it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from sys import maxsize
from typing import NamedTuple

from kowairo.japanese import morphology
from kowairo.japanese.lexicon import usual_spelling
from kowairo.japanese.morphology import Word
from kowairo.patterns import regex

STOPS = "。．！？!?‼⁉"
_STOPS = frozenset(STOPS)
_STOP = regex(f"[{STOPS}.]")


class Sentence(NamedTuple):
    """Indexes into a list of words."""

    first: int
    particles: int
    """Where its final particles begin; `stop` if it has none."""
    stop: int
    """Where its closing punctuation begins."""

    def ending(self, words: Sequence[Word]) -> str:
        return "".join(usual_spelling(w.surface) for w in words[self.particles : self.stop])


def is_mark(word: Word) -> bool:
    return not word.surface[0].isalnum()


def sentences(words: Sequence[Word]) -> Iterator[Sentence]:
    first = 0
    for index, word in enumerate(words):
        if index + 1 < len(words) and _STOPS.isdisjoint(word.surface):
            continue
        stop = index + 1
        while stop > first and is_mark(words[stop - 1]):
            stop -= 1
        particles = stop
        while particles > first + 1 and "終助詞" in words[particles - 1].tag.detail:
            particles -= 1
        if stop > first:
            yield Sentence(first, particles, stop)
        first = index + 1


CLOSERS = dict(zip('「『“‘〝〈《«"＂', '」』”’〟〉》»"＂', strict=True))
_MARKS = regex(f"[{''.join(CLOSERS)}{''.join(CLOSERS.values())}]")
_LONGEST_SENTENCE = 120
"""In words. No search goes further, so that text with no stops costs no more than other text."""


class Edit(NamedTuple):
    start: int
    end: int
    new: str


class Speech:
    """The words that are a speaker's own. What they quote is blank, so no rule can touch it."""

    def __init__(self, text: str) -> None:
        self.text = blank_quotations(text)

    @cached_property
    def words(self) -> list[Word]:
        return morphology.words(self.text)

    @cached_property
    def _starts(self) -> list[int]:
        return [word.start for word in self.words]

    def index(self, offset: int) -> int:
        """Return the index of the first word that starts at or after an offset."""
        return bisect_left(self._starts, offset)

    def word(self, index: int) -> Word | None:
        return self.words[index] if 0 <= index < len(self.words) else None

    def joined(self, index: int) -> Word | None:
        """Return the word before this one, if nothing stands between them."""
        words = self.words
        return (
            words[index - 1] if index > 0 and words[index - 1].end == words[index].start else None
        )

    def breaks_at(self, offset: int) -> bool:
        """Return whether an offset is outside every word."""
        before = self.word(self.index(offset) - 1)
        return before is None or before.end <= offset

    def before(self, offset: int) -> str:
        """Return the few characters before an offset."""
        return self.text[max(0, offset - 4) : offset]

    def earlier(self, index: int) -> Sequence[Word]:
        """Return the words of the sentence that come before a word."""
        first = self._sentences[bisect_right(self._sentences, index) - 1]
        return self.words[max(first, index - _LONGEST_SENTENCE) : index]

    def later(self, index: int) -> Sequence[Word]:
        """Return the words of the sentence from one of them on, with the stop."""
        stop = self._sentences[bisect_right(self._sentences, index)]
        return self.words[index : min(stop, index + _LONGEST_SENTENCE)]

    @cached_property
    def _sentences(self) -> list[int]:
        """The index at which each sentence starts, and one beyond them all."""
        stops = (self.index(found.end()) for found in _STOP.finditer(self.text))
        return [0, *(at for at in stops if is_stop(self.words[at - 1])), maxsize]


def is_stop(word: Word) -> bool:
    return word.surface[0] in STOPS or word.surface[-1] in STOPS or word.surface == "."


def blank_quotations(text: str) -> str:
    """Put spaces for whatever is in quotation marks. A lone mark quotes to the nearer end."""
    blanks: list[Edit] = []
    awaited: list[str] = []
    start = 0
    for match in _MARKS.finditer(text):
        mark, at = match[0], match.start()
        if awaited and mark == awaited[-1]:
            awaited.pop()
            if not awaited:
                blanks.append(Edit(start, at, " " * (at - start)))
        elif mark in CLOSERS:
            start = start if awaited else at + 1
            awaited.append(CLOSERS[mark])
        elif not awaited and mark != "’":
            blanks = [Edit(0, at, " " * at)]
    if awaited:
        blanks.append(Edit(start, len(text), " " * (len(text) - start)))
    return apply(text, blanks) if blanks else text


def apply(text: str, edits: Iterable[Edit]) -> str:
    """Return a text with edits that do not overlap."""
    pieces, at = [], 0
    for start, end, new in sorted(edits):
        pieces += [text[at:start], new]
        at = end
    return "".join([*pieces, text[at:]])
