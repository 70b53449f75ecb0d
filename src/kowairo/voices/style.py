"""A character's English style as one vector, from the terms in all that they say and do."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kowairo.analysis import Analysis, Character
from kowairo.arrays import Floats, Ints
from kowairo.english import lexicon
from kowairo.english.tokens import TOKEN, normal
from kowairo.files import StrPath

END = "¶"
"""Follows every line, so that pairs show how lines open and close. It is word number 0."""
STRESS = "‼"
"""Precedes a word in italics or capitals, which are the same thing in different editions."""
LENGTHS = 10

_ITALICS = re.compile(r"_(?<![^\W_]_)(?=[^\W\d_])")
_CAPITALS = re.compile(r"[A-Z](?<!\w.)[A-Z]+\b")


class Occurrences(NamedTuple):
    """For each occurrence of a term, the index of its text and the term's number."""

    texts: Ints
    terms: Ints


def tokens(texts: Iterable[str]) -> list[str]:
    joined = "".join(f"{text.replace(END, ' ')} {END} " for text in texts)
    return TOKEN.findall(_ITALICS.sub(f" {STRESS} ", _CAPITALS.sub(rf" {STRESS} \g<0>", joined)))


def spelling(token: str) -> str:
    return normal(token).lower()


def shape(token: str) -> str:
    """Return what stands for a token that is not in the vocabulary."""
    word = spelling(token)
    if token[0].isupper():
        return "<proper>"
    if not word[:1].isalpha():
        return "<mark>"
    if "'" in word or "-" in word:
        return "<'>" if "'" in word else "<->"
    return f"<{word[-1]}{min(len(word) // 3, 3)}>"


class Vocabulary:
    """Numbers the terms of speech: first the words, then the pairs, then the lengths.

    A pair is `first * len(words) + second`, and the pairs are sorted.
    """

    def __init__(self, words: Sequence[str], pairs: Ints) -> None:
        self.words, self.pairs = words, pairs
        numbers = {word: number for number, word in enumerate(words)}

        @lru_cache(maxsize=1 << 16)
        def number(token: str) -> int:
            found = numbers.get(spelling(token))
            return numbers.get(shape(token), len(words) - 1) if found is None else found

        self._number = number

    def __len__(self) -> int:
        return len(self.words) + len(self.pairs) + LENGTHS

    def words_of(self, texts: Iterable[str]) -> Occurrences:
        words = np.fromiter(map(self._number, tokens(texts)), np.int64)
        ends = words == 0
        return Occurrences(np.cumsum(ends) - ends, words)

    def pairs_of(self, words: Ints) -> Ints:
        """Return the pair that each word ends, whether or not the vocabulary has it."""
        return np.roll(words, 1) * len(self.words) + words

    def terms_of(self, texts: Iterable[str]) -> Occurrences:
        rows, words = self.words_of(texts)
        pairs = self.pairs_of(words)
        places = np.searchsorted(self.pairs, pairs).clip(max=len(self.pairs) - 1)
        known = self.pairs[places] == pairs
        lengths = (1.25 * np.log2(np.bincount(rows)) - 1).clip(0, LENGTHS - 1).astype(np.int64)
        return Occurrences(
            np.concatenate([rows, rows[known], np.arange(len(lengths))]),
            np.concatenate([words, len(self.words) + places[known], len(self) - LENGTHS + lengths]),
        )


SHIPPED = Path(__file__).parent.parent / "weights" / "style"
ARRAYS, WORDS, MANIFEST = "encoder.npz", "words.txt", "manifest.json"
SIZES = 12
"""The number of bins for how much was said, which double in size from 16 words."""
NAME = "Xx"
"""What stands in a portrait for any name of the cast."""

_FEWEST_LINES = 10
"""A narrator with fewer lines than this makes up the number from what they tell of themselves."""
_CAPITALISED = re.compile(r"[A-ZÀ-ÞĀ-ž](?<![^\W_].)[^\W\d_]+")
_RUN_OF_NAMES = re.compile(rf"{NAME}(?:[ -]{NAME}\b)+")
_NOT_NAMES = lexicon.COMMON_WORDS | lexicon.TITLES.keys() | lexicon.PERSON_NOUNS.keys()


class Portrait(NamedTuple):
    """What someone says, and the sentences of narration of which they are the subject."""

    lines: Sequence[str]
    sentences: Sequence[str] = ()


def name_hider(cast: Iterable[Character]) -> Callable[[str], str]:
    """Return a function that puts a text on one line, with `NAME` for each name of the cast."""
    forms = " ".join(form for c in cast for form in (c.name, *c.aliases))
    names = {word.lower() for word in _CAPITALISED.findall(forms)} - _NOT_NAMES

    def shown(word: re.Match[str]) -> str:
        return NAME if word[0].lower() in names else word[0]

    return lambda text: _RUN_OF_NAMES.sub(NAME, _CAPITALISED.sub(shown, " ".join(text.split())))


def portraits(analysis: Analysis) -> dict[str, Portrait]:
    """Return, by id, a portrait of everyone who speaks or narrates, with the names hidden.

    Its lines start with the character's quotes, in order.
    """
    hide = name_hider(analysis.characters)
    narrators = {chapter.narrator for chapter in analysis.chapters}
    spoken = defaultdict(list)
    for quote in analysis.quotes:
        spoken[quote.speaker].append(quote)

    def portrait(character: Character) -> Portrait:
        lines = [hide(quote.words(analysis.text)) for quote in spoken[character.id]]
        sentences = [hide(span.of(analysis.text)) for span in character.sentences]
        if character.id in narrators:
            lines += sentences[: max(0, _FEWEST_LINES - len(lines))]
        return Portrait(lines, sentences)

    return {c.id: portrait(c) for c in analysis.characters if c.id in spoken or c.id in narrators}


def embed(portraits: Sequence[Portrait], weights: StrPath = SHIPPED) -> Floats:
    """Return a vector of unit length for each portrait. None depends on the other portraits."""
    vocabulary, arrays = _load(Path(weights))
    said = np.zeros((len(portraits), arrays["terms"].shape[1]), np.float32)
    told = np.zeros((len(portraits), arrays["deeds"].shape[1]), np.float32)
    sizes = np.zeros(len(portraits), np.int64)
    for row, portrait in enumerate(portraits):
        found = vocabulary.terms_of(portrait.lines).terms
        terms, counts = _counted(found)
        said[row] = (counts * arrays["scales"][terms]) @ arrays["terms"][terms].astype(np.float32)
        sizes[row] = np.count_nonzero(found < len(vocabulary.words))
        if portrait.sentences:
            words = vocabulary.words_of(portrait.sentences).terms
            terms, counts = _counted(words[words < len(arrays["deeds"])])
            told[row] = counts @ arrays["deeds"][terms]
    told /= np.sqrt(1 + np.square(told).sum(1, keepdims=True))
    inputs = np.hstack([unit(said), told, size_steps(sizes)])
    mixed = inputs @ arrays["mix"]
    hidden = np.maximum(mixed @ arrays["up"] + arrays["bias"], 0)
    return unit(mixed + hidden @ arrays["down"])


def size_steps(words: Ints) -> Floats:
    """Share each count of words between the two steps that it lies between."""
    steps = (np.log2(words + 1) - 4).clip(0, SIZES - 1)
    shares: Floats = (1 - np.abs(steps[:, None] - np.arange(SIZES))).clip(0).astype(np.float32)
    return shares


@lru_cache(maxsize=2)
def _load(weights: Path) -> tuple[Vocabulary, dict[str, np.ndarray]]:
    with np.load(weights / ARRAYS) as stored:
        arrays = dict(stored)
    words = (weights / WORDS).read_text(encoding="utf-8").split()
    return Vocabulary(words, arrays["pairs"]), arrays


def _counted(found: Ints) -> tuple[Ints, Floats]:
    terms, counts = np.unique(found, return_counts=True)
    return terms, np.log1p(counts, dtype=np.float32)


def unit(rows: Floats) -> Floats:
    scaled: Floats = rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-12)
    return scaled
