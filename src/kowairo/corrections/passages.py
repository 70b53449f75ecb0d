"""Finding a corrected passage again after the author has edited the book."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from kowairo.analysis.corrections import AnchoredCorrection
from kowairo.book import Span
from kowairo.corrections.lines import MARKS

CONTEXT = 200
"""The characters that a passage remembers on each side."""

# Quotation marks, emphasis and line breaks change from edition to edition, so they are no tokens.
_TOKEN = re.compile(rf"[^\W_]+(?:[\u0300-\u036f]+[^\W_]*)*|[^\s_*{MARKS}]")
_GUESSES = 3
_SLACK = 20
_ENOUGH_WORDS = 0.6
_ENOUGH_LETTERS = 40

_Gram = tuple[str, ...]


def locate(passages: Sequence[AnchoredCorrection], text: str) -> list[Span | None]:
    """Return where each passage stands in a text, or None if it is gone or rewritten."""
    spans = [_unmoved(passage, text) for passage in passages]
    if moved := [passage for passage, span in zip(passages, spans, strict=True) if span is None]:
        edition = _Edition(text, moved)
        spans = [span or edition.find(p) for p, span in zip(passages, spans, strict=True)]
    return spans


def is_same_book(first: str, second: str) -> bool:
    """Whether two texts are editions of one book: a tenth of the shorter is in the longer."""
    if first == second:
        return True
    shorter, longer = sorted(
        ({hash(g) for g in _grams(_words(t), 5)} for t in (first, second)), key=len
    )
    return len(shorter & longer) >= len(shorter) / 10


class _Edition:
    """A text, indexed by the runs of three tokens that some passages contain."""

    def __init__(self, text: str, passages: Sequence[AnchoredCorrection]) -> None:
        self._spans = [match.span() for match in _TOKEN.finditer(text)]
        self._words = _words(text)
        wanted = {gram for passage in passages for gram in _grams(_parse(passage)[0], 3)}
        self._places: dict[_Gram, list[int]] = defaultdict(list)
        for index, gram in enumerate(_grams(self._words, 3)):
            if gram in wanted:
                self._places[gram].append(index)

    def find(self, passage: AnchoredCorrection) -> Span | None:
        words, own = _parse(passage)
        fits = [
            fit for at in self._guesses(words, own, passage) if (fit := self._fit(words, own, at))
        ]
        best = max(fits, key=lambda fit: fit[0], default=None)
        return best[1] if best else None

    def _guesses(self, words: list[str], own: range, passage: AnchoredCorrection) -> list[int]:
        """Let each run of tokens vote on where the passage starts; its own words count double."""
        votes: Counter[int] = Counter()
        for offset, gram in enumerate(_grams(words, 3)):
            for place in self._places.get(gram, ()):
                votes[place - offset] += 2 if offset + 1 in own else 1

        def distance(at: int) -> int:
            index = max(0, min(at + own.start, len(self._spans) - 1))
            return abs(self._spans[index][0] - passage.start)

        least = min((count for _, count in votes.most_common(_GUESSES)), default=0)
        leaders = (at for at, count in votes.items() if count >= least)
        return sorted(leaders, key=lambda at: (-votes[at], distance(at)))[:_GUESSES]

    def _fit(self, words: list[str], own: range, at: int) -> tuple[int, Span] | None:
        """Compare the passage with the text near a token. Return the letters shared, and where."""
        base = max(0, at)
        window = self._words[base : at + len(words) + _SLACK]
        blocks = SequenceMatcher(None, words, window, autojunk=False).get_matching_blocks()
        pairs = {a + n: base + b + n for a, b, size in blocks for n in range(size)}
        kept = [index for index in own if index in pairs]
        # Single words match anywhere, so only phrases show that this is the same place.
        shared = sum(len(w) for a, _, size in blocks if size > 2 for w in words[a : a + size])
        if (
            not kept
            or sum(len(words[i]) for i in kept) < _ENOUGH_WORDS * sum(len(words[i]) for i in own)
            or shared < min(_ENOUGH_LETTERS, sum(map(len, words)) / 2)
        ):
            return None
        first = pairs[kept[0]] - _replaced(pairs, kept[0], own.start - 1)
        last = pairs[kept[-1]] + _replaced(pairs, kept[-1], own.stop)
        return shared, Span(self._spans[first][0], self._spans[last][1])


def _replaced(pairs: dict[int, int], last_kept: int, outside: int) -> int:
    """Count the tokens that took the place of the changed ones at one edge of a passage."""
    lost = abs(outside - last_kept) - 1
    return min(lost, abs(pairs[outside] - pairs[last_kept]) - 1) if outside in pairs else 0


def _unmoved(passage: AnchoredCorrection, text: str) -> Span | None:
    at = passage.start - len(passage.before)
    if text.startswith(passage.before + passage.words + passage.after, at):
        return Span(passage.start, passage.start + len(passage.words))
    return None


def _parse(passage: AnchoredCorrection) -> tuple[list[str], range]:
    """Return a passage's tokens with their context, and which of them are its own."""
    before, own, after = map(_words, (passage.before, passage.words, passage.after))
    return before + own + after, range(len(before), len(before) + len(own))


def _words(text: str) -> list[str]:
    return [unicodedata.normalize("NFC", token).casefold() for token in _TOKEN.findall(text)]


def _grams(words: Sequence[str], length: int) -> Iterator[_Gram]:
    return zip(*(words[offset:] for offset in range(length)), strict=False)
