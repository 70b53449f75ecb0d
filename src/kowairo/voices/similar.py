"""The characters who sound most alike, a line that is typical of each, and a map of voices."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import starmap

import numpy as np

from kowairo.analysis import Analysis, Character, Gender, Quote
from kowairo.arrays import Floats
from kowairo.cast.listing import is_vague_name
from kowairo.cast.names import find_character, key
from kowairo.dialogue import utterance
from kowairo.errors import KowairoError
from kowairo.files import StrPath, storage
from kowairo.patterns import regex
from kowairo.voices.inference import with_current_voices


def project(embeddings: Floats, components: int = 2) -> Floats:
    """Return each row's place on the leading principal components: (rows, components).

    A component that the rows do not have is zero. The same rows always give the same map.
    """
    if not len(embeddings):
        return np.zeros((0, components), np.float32)
    return placer(embeddings, components)(embeddings)


def placer(sample: Floats, components: int = 2) -> Callable[[Floats], Floats]:
    """Return a function that places any rows on the leading principal components of a sample."""
    mean = sample.mean(axis=0, dtype=np.float64)
    centred = sample - mean
    spreads, axes = np.linalg.eigh(centred.T @ centred)
    axes = axes[:, spreads > 1e-12 * max(spreads[-1], 1.0)][:, ::-1][:, :components]
    # An axis has no direction of its own, so its largest loading is made positive.
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    axes = np.pad(axes, [(0, 0), (0, components - axes.shape[1])])
    return lambda rows: ((rows - mean) @ axes).astype(np.float32)


_ENOUGH_LINES = 10
_ENOUGH_SHARE = 0.05
"""A short story has no one with ten lines, and its people are people all the same."""
_PRONOUNS = {"i", "me", "we", "us", "you", "he", "him", "she", "her", "it", "they", "them"}
_WORD = regex(r"[a-z](?<![\w'’].)[a-z]*+(?:['’][a-z]++)?")
"""Words in lower case only, so that a line is not typical for the names in it."""
_SHOWN_LETTERS = range(30, 121)
_SURE = 0.85
_PRIOR_WORDS = 200


@dataclass(frozen=True, slots=True, kw_only=True)
class Neighbour:
    """Someone who sounds like the character that was asked about."""

    id: str
    name: str
    gender: Gender
    lines: int
    typical_line: str
    likeness: float
    """The cosine of the two embeddings."""
    title: str
    author: str
    book: str | None = None
    """The book's name in the library, if it is another book."""


def similar_characters(
    analysis: Analysis | StrPath, character: str, *, count: int = 10, minor: bool = False
) -> list[Neighbour]:
    """Return those in the same book who sound most like a character, the nearest first.

    Passers-by and those with few lines are left out, unless `minor` is set or nobody else speaks.
    """
    check_count(count)
    analysis = storage.opened(analysis)
    analysis = with_current_voices(analysis)
    asked = find_character(analysis, character)
    found = in_same_book(analysis, asked, count, minor)
    return found or in_same_book(analysis, asked, count, minor=True)


def in_same_book(analysis: Analysis, asked: Character, count: int, minor: bool) -> list[Neighbour]:
    wanted = np.array(embedding_of(asked))
    lines = Counter(quote.speaker for quote in analysis.quotes)
    people = analysis.characters if minor else notable(analysis)
    likeness = {
        c: float(wanted @ c.voice.embedding)
        for c in people
        if c.voice and c.id != asked.id and (minor or _plain_name(c) != _plain_name(asked))
    }
    typical = typical_lines(analysis)
    return [
        Neighbour(
            id=c.id,
            name=c.name,
            gender=c.gender,
            lines=lines[c.id],
            typical_line=typical.get(c.id, ""),
            likeness=likeness[c],
            title=analysis.title,
            author=analysis.author,
        )
        for c in sorted(likeness, key=lambda c: -likeness[c])[:count]
    ]


def check_count(count: int) -> None:
    if count < 1:
        raise KowairoError(f"The number of characters to list must be 1 or more, not {count}.")


def embedding_of(character: Character) -> tuple[float, ...]:
    if character.voice is None:
        raise KowairoError(f"{character.name!r} never speaks, and so has no voice to compare.")
    return character.voice.embedding


def notable(analysis: Analysis) -> list[Character]:
    """Return the people who say enough to have a voice of their own, one to a name."""
    lines = Counter(quote.speaker for quote in analysis.quotes)
    enough = min(_ENOUGH_LINES, max(2, _ENOUGH_SHARE * lines.total()))
    named: dict[str, Character] = {}
    for c in sorted(analysis.characters, key=lambda c: -lines[c.id]):
        if lines[c.id] >= enough and not is_vague_name(c.name) and _plain_name(c) not in _PRONOUNS:
            named.setdefault(_plain_name(c), c)
    return list(named.values())


def _plain_name(character: Character) -> str:
    return key(character.name.partition(" (chapter ")[0])


def typical_lines(analysis: Analysis) -> dict[str, str]:
    """Return for each speaker the line whose words most set them apart from the rest of the book.

    It is a sure, whole speech of a length to show, where they have one.
    """
    spoken: defaultdict[str, list[tuple[Quote, str]]] = defaultdict(list)
    for quote in analysis.quotes:
        if quote.speaker:
            spoken[quote.speaker].append((quote, utterance(analysis, quote)))
    used = {who: _count_words(line for _, line in lines) for who, lines in spoken.items()}
    everyone: Counter[str] = Counter()
    for counts in used.values():
        everyone.update(counts)
    return {who: _most_typical(spoken[who], used[who], everyone) for who in spoken}


def _count_words(lines: Iterable[str]) -> Counter[str]:
    return Counter(_WORD.findall(" ".join(lines)))


def _most_typical(
    lines: Sequence[tuple[Quote, str]], own: Counter[str], everyone: Counter[str]
) -> str:
    own_total, total = own.total(), everyone.total()

    def fitness(quote: Quote, line: str) -> tuple[bool, ...]:
        is_whole = line[:1].isupper() and line.endswith((".", "!", "?")) and not quote.continued
        return len(line) in _SHOWN_LETTERS, quote.confidence >= _SURE, is_whole, not quote.spans[1:]

    def keyness(word: str, here: int) -> float:
        # A line is not counted as evidence for itself, or any rare word would win.
        expected = everyone[word] / total
        seen = (own[word] - here + _PRIOR_WORDS * expected) / (own_total + _PRIOR_WORDS)
        return math.log(seen / expected)

    def typicality(line: str) -> float:
        words = _count_words([line])
        return sum(starmap(keyness, words.items())) / math.sqrt(len(words) + 1)

    graded = [(fitness(quote, line), line) for quote, line in lines]
    best = max(grade for grade, _ in graded)
    line = max((line for grade, line in graded if grade == best), key=typicality)
    if len(line) < _SHOWN_LETTERS.stop:
        return line.rstrip(",;")
    return line[: _SHOWN_LETTERS[-1]].rsplit(" ", 1)[0].rstrip(",;.") + "…"
