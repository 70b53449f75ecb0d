"""A character's English style as one vector, from the terms in all that they say and do."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kowairo.analysis import Analysis, Character
from kowairo.arrays import Floats, Ints, bag_sums, numbered, ranges
from kowairo.english import lexicon
from kowairo.english.tokens import TOKEN, normal
from kowairo.files import StrPath
from kowairo.patterns import regex

END = "¶"
"""Follows every line, so that pairs show how lines open and close. It is word number 0."""
STRESS = "‼"
"""Precedes a word in italics or capitals, which are the same thing in different editions."""
LENGTHS = 10

_ITALICS = regex(r"_(?<![^\W_]_)(?=[^\W\d_])")
_CAPITALS = regex(r"[A-Z](?<!\w.)[A-Z]+\b")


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
        distinct, numbers = numbered(tokens(texts))
        words = np.fromiter(map(self._number, distinct), np.int64)[numbers]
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
_FEWEST_BETWEEN, _MOST_BETWEEN = 3, 120
"""The lines from one person to another that make a style, and beyond which they are sampled."""
_CAPITALISED = regex(r"([A-ZÀ-ÞĀ-ž](?<![^\W_].)[^\W\d_]+)")
_RUN_OF_NAMES = regex(rf"{NAME}(?:[ -]{NAME}\b)+")
_NOT_NAMES = lexicon.COMMON_WORDS | lexicon.TITLES.keys() | lexicon.PERSON_NOUNS.keys()


class Portrait(NamedTuple):
    """What someone says, and the sentences of narration of which they are the subject."""

    lines: Sequence[str]
    sentences: Sequence[str] = ()


def name_hider(cast: Iterable[Character]) -> Callable[[str], str]:
    """Return a function that puts a text on one line, with `NAME` for each name of the cast."""
    names = _names(cast)
    return lambda text: _hidden([" ".join(text.split())], names)[0]


def _names(cast: Iterable[Character]) -> set[str]:
    forms = " ".join(form for c in cast for form in (c.name, *c.aliases))
    return {word.lower() for word in _CAPITALISED.findall(forms)} - _NOT_NAMES


def _hidden(lines: Sequence[str], names: Container[str]) -> list[str]:
    parts = _CAPITALISED.split("\n".join(lines))
    parts[1::2] = [NAME if word.lower() in names else word for word in parts[1::2]]
    return _RUN_OF_NAMES.sub(NAME, "".join(parts)).split("\n")[: len(lines)]


def portraits(analysis: Analysis) -> dict[str, Portrait]:
    """Return, by id, a portrait of everyone who speaks or narrates, with the names hidden.

    Its lines start with the character's quotes, in order.
    """
    return Transcript(analysis).portraits


class Tie(NamedTuple):
    speaker: str
    other: str | None
    """Whom they speak to or name; None for the lines to nobody in particular."""


class Transcript:
    """A book's attributed lines, read once for all that is learned of its voices."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, text, names = analysis, analysis.text, _names(analysis.characters)
        self.lines = [
            (Tie(q.speaker, q.addressee), q.words(text)) for q in analysis.quotes if q.speaker
        ]
        self.between: defaultdict[Tie, list[str]] = defaultdict(list)
        """The lines from each speaker to each listener."""
        self.hidden: defaultdict[Tie, list[str]] = defaultdict(list)
        """The same, with the names hidden."""
        spoken: defaultdict[str, list[str]] = defaultdict(list)
        hidden = _hidden([line for _, line in self.lines], names)
        for (tie, line), nameless in zip(self.lines, hidden, strict=True):
            self.between[tie].append(line)
            self.hidden[tie].append(nameless)
            spoken[tie.speaker].append(nameless)
        narrators = {chapter.narrator for chapter in analysis.chapters}
        self.portraits: dict[str, Portrait] = {}
        for id, spans in ((c.id, c.sentences) for c in analysis.characters):
            if id in spoken or id in narrators:
                sentences = _hidden([" ".join(span.of(text).split()) for span in spans], names)
                lacking = max(0, _FEWEST_LINES - len(spoken[id])) * (id in narrators)
                self.portraits[id] = Portrait(spoken[id] + sentences[:lacking], sentences)

    @cached_property
    def styles(self) -> dict[str | Tie, Floats]:
        """The style of every character, by id, and of each tie that has enough lines."""
        drawn: dict[str | Tie, Portrait] = {
            c.id: self.portraits.get(c.id, Portrait(())) for c in self.analysis.characters
        }
        for tie, lines in self.between.items():
            if len(lines) >= _FEWEST_BETWEEN:
                drawn[tie] = Portrait(lines[:: 1 + len(lines) // _MOST_BETWEEN])
        return dict(zip(drawn, embed(list(drawn.values())), strict=True))


def embed(portraits: Sequence[Portrait], weights: StrPath = SHIPPED) -> Floats:
    """Return a vector of unit length for each portrait. None depends on the other portraits."""
    vocabulary, arrays = _load(Path(weights))
    count = len(portraits)
    rows, terms, counts = _counted([p.lines for p in portraits], vocabulary.terms_of)
    scales = np.log1p(counts, dtype=np.float32) * arrays["scales"][terms]
    said = bag_sums(arrays["terms"], terms, scales, rows, count)
    sizes = np.bincount(rows, counts * (terms < len(vocabulary.words)), count).astype(np.int64)
    deeds = _counted([p.sentences for p in portraits], vocabulary.words_of)
    rows, terms, counts = (column[deeds[1] < len(arrays["deeds"])] for column in deeds)
    told = bag_sums(arrays["deeds"], terms, np.log1p(counts, dtype=np.float32), rows, count)
    told /= np.sqrt(1 + np.square(told).sum(1, keepdims=True))
    inputs = np.hstack([unit(said), told, size_steps(sizes)])
    mixed = inputs @ arrays["mix"]
    hidden = np.maximum(mixed @ arrays["up"] + arrays["bias"], 0)
    return unit(mixed + hidden @ arrays["down"])


def _counted(
    groups: Sequence[Sequence[str]], terms_of: Callable[[Iterable[str]], Occurrences]
) -> tuple[Ints, Ints, Ints]:
    """Count the terms of some groups of texts. Return columns: the group, the term and the count.

    A text that is in several groups is read once.
    """
    texts, own = numbered(chain.from_iterable(groups))
    rows, terms = terms_of(texts)
    terms, sizes = terms[np.argsort(rows, kind="stable")], np.bincount(rows)
    stops, size = sizes.cumsum(), terms.max(initial=0) + 1
    owners = np.arange(len(groups)).repeat(list(map(len, groups))).repeat(sizes[own])
    keys = owners * size + terms[ranges((stops - sizes)[own], stops[own])]
    keys, counts = np.unique(keys, return_counts=True)
    return *np.divmod(keys, size), counts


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


def unit(rows: Floats) -> Floats:
    scaled: Floats = rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-12)
    return scaled
