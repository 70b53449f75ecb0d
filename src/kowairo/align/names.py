"""The Japanese spellings of the characters' names, by their sound and where they occur."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from rapidfuzz.distance.Indel import normalized_similarity

from kowairo.align.lexicon import KATAKANA, SHARED, WEAK, Lexicon, spelling
from kowairo.align.records import Bead
from kowairo.analysis import Analysis, Character
from kowairo.english import lexicon as english_words
from kowairo.japanese import morphology
from kowairo.patterns import regex

if TYPE_CHECKING:  # It imports SciPy, which revoicing alone does not need.
    from kowairo.align.bitext import Bitext

_WORD = regex(r"[^\W\d_]{2,}")
_NOT_LOWER = regex(r"[^a-z \W\d_](?<![^\W\d_].)[^\W\d_]+")
"""The words that do not start with a to z. To pass over those saves time."""
_NOT_OWN = regex(r".*['’]s\b.*| of .*|\w+-[a-z]+")
"""Tom's aunt is not called Tom, nor the King of Spain, Spain."""
_NOT_NAMES = english_words.COMMON_WORDS.union(
    english_words.TITLES, english_words.PERSON_NOUNS, english_words.NAME_PARTICLES
)
_RECOGNISABLE = 0.55
_LONGEST = 40
"""A bead of more segments is cut up, since all its words meet all its terms."""


class _Claim(NamedTuple):
    """That a Japanese term spells an English word."""

    strength: float
    word: str
    term: str


def find_names(
    analysis: Analysis, bitext: "Bitext", beads: Sequence[Bead], lexicon: Lexicon
) -> dict[str, tuple[str, ...]]:
    """Return each character's Japanese names, the commonest first."""
    ordinary = set(filter(str.islower, _WORD.findall(" ".join(set(analysis.text.split())))))
    places: defaultdict[str, list[list[str]]] = defaultdict(list)
    counts: Counter[str] = Counter()
    for words, terms in _passages(analysis.text, bitext, beads, lexicon):
        counts.update(terms)
        for word in words:
            places[word].append(terms)
    parts = {character.id: _name_words(character) for character in analysis.characters}
    # Other proper nouns compete, so that a town is not taken for the person who lives there.
    rivals = (places.keys() - ordinary).union(*parts.values())
    claims = []
    for word in rivals:
        for term, count in Counter(chain(*places[word])).items():
            shares = count / len(places[word]), count / counts[term]
            is_common = word in ordinary or term in lexicon.japanese
            if max(shares) >= 0.4 and (strength := _strength(word, term, count, shares, is_common)):
                claims.append(_Claim(strength, word, term))
    spellings = _settle(claims)
    return {
        id_: tuple(sorted(found, key=lambda term: (-counts[term], term)))
        for id_, words in parts.items()
        if (found := [term for word in words for term in spellings[word]])
    }


def _passages(
    text: str, bitext: "Bitext", beads: Sequence[Bead], lexicon: Lexicon
) -> Iterator[tuple[set[str], list[str]]]:
    """Yield each bead's capitalised English words, and its Japanese terms that may be names."""
    possible = {
        term
        for term in set(chain(*bitext.japanese_terms))
        if KATAKANA.fullmatch(term) or (term not in lexicon.japanese and term[0] != SHARED)
    }
    edges = range(len(beads) + 1)
    english, japanese = (np.searchsorted(n, edges).tolist() for n in bitext.bead_numbers(beads))
    for (a, b), (c, d) in zip(pairwise(english), pairwise(japanese), strict=True):
        parts = math.ceil(min(b - a, d - c) / _LONGEST)
        for part in range(parts):
            spans = bitext.english.spans[_share(a, b, part, parts)]
            terms = bitext.japanese_terms[_share(c, d, part, parts)]
            words = _NOT_LOWER.findall(text, spans[0].start, spans[-1].end)
            yield (
                {w.lower() for w in words if w[0].isupper()},
                list(possible.intersection(chain(*terms))),
            )


def _share(start: int, end: int, part: int, parts: int) -> slice:
    return slice(*(start + (end - start) * n // parts for n in (part, part + 1)))


def _name_words(character: Character) -> set[str]:
    names = (_NOT_OWN.sub("", name) for name in (character.name, *character.aliases))
    return {w.lower() for name in names for w in _WORD.findall(name) if w[0].isupper()} - _NOT_NAMES


def _strength(word: str, term: str, count: int, shares: tuple[float, float], common: bool) -> float:
    """Score a term as a word's spelling, or 0. The more they co-occur, the less sound matters."""
    if not KATAKANA.fullmatch(term):
        is_constant = not common and count >= 4 and min(shares) >= 0.6
        is_name = is_constant and all(w.tag.pos == "名詞" for w in morphology.words(term))
        return min(shares) if is_name else 0
    company = 2 / (1 / shares[0] + 1 / shares[1]) * count / (count + 2)
    likeness = _likeness(word, term, 0.8 - 0.6 * company + 0.1 * common)
    return likeness and likeness + company


def best_spelling(name: str, spellings: Sequence[str]) -> str:
    """Return which of a person's Japanese names stands for an English one, or nothing."""
    alike = [each for each in spellings if _likeness(name.lower(), each, _RECOGNISABLE)]
    best = max(alike, key=lambda each: _likeness(name.lower(), each, 0), default="")
    # The commonest comes first, and a rarer variant of it may be a slip.
    return next((each for each in alike if _likeness(best, each, 0.8)), best)


def _likeness(first: str, second: str, least: float) -> float:
    """Return how alike two names sound, from 0 to 1, or 0 if it is not above `least`."""
    sound, consonants = _heard(first)
    other_sound, other_consonants = _heard(second)
    frame = normalized_similarity(consonants, other_consonants)
    likeness = (frame + normalized_similarity(sound, other_sound)) / 2
    return likeness if sound and frame and likeness > least else 0


@lru_cache(maxsize=1 << 15)
def _heard(name: str) -> tuple[str, str]:
    sound = spelling(name)
    return sound, WEAK.sub("", sound)


def _settle(claims: Sequence[_Claim]) -> defaultdict[str, list[str]]:
    """Give each term to one word. A word keeps its best spelling, and plain variants of that."""
    strongest = {claim.term: claim for claim in sorted(claims)}
    spellings: defaultdict[str, list[str]] = defaultdict(list)
    for _, word, term in sorted(strongest.values(), reverse=True):
        known = spellings[word]
        if not known or (len(term) > 2 and _likeness(known[0], term, 0.8)):
            known.append(term)
    return spellings
