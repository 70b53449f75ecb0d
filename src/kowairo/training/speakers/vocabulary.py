"""The words that the cast and speaker networks know, their vectors, and the nouns for people."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch

from kowairo.arrays import Floats
from kowairo.english import lexicon
from kowairo.english.tokens import tokenize
from kowairo.speakers.events import RESERVED

Encoder = Callable[[Sequence[str]], Floats]
"""Gives each word a pretrained vector."""

SYNTAX_WIDTH, MEANING_WIDTH = 32, 32
_WORDS, _CONTEXTS, _MIN_BOOKS = 12_000, 1000, 4
_SAMPLE = 200_000
"""The characters of each book that the words and their contexts are counted in."""
_NOUN = re.compile(r"\b(?:[Tt]he|[Aa]n?)\s(?:(?:old|young)\s)?([a-z]{3,})(?=(,?\s\w+|[.;]))")
_HUMAN = frozenset(
    ["who", "whom", "said", "asked", "cried", "replied", "answered", "nodded", "smiled", "laughed"]
)


class Vocabulary(NamedTuple):
    words: list[str]
    vectors: Floats
    """First from the company that each word keeps, then from the pretrained encoder."""
    nouns: list[str]

    @property
    def numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}


def build(texts: Sequence[str], encode: Encoder) -> Vocabulary:
    """Take the words that many books write in lower case, which no one book's names are."""
    books = [tokenize(text[:_SAMPLE]) for text in texts]
    counts, spread = Counter[str](), Counter[str]()
    for tokens in books:
        counts.update(tokens)
        spread.update(set(tokens))
    common = (w for w, _ in counts.most_common() if spread[w] >= min(_MIN_BOOKS, len(texts)))
    plain = (w.lower() for w in common if w == w.lower() or w == "I" or w.startswith("I'"))
    nouns = _person_nouns(texts, encode)
    people = sorted({*lexicon.TITLES.values(), *lexicon.ADDRESS_TERMS, *nouns})
    words = list(dict.fromkeys([*RESERVED, "", *plain]))[:_WORDS]
    words = list(dict.fromkeys([*words, *people]))
    number = {word: index for index, word in enumerate(words)}
    ids = np.array([number.get(token.lower(), 1) for tokens in books for token in tokens])
    company = np.concatenate([_positive_pmi(ids, shift, len(words)) for shift in (-2, -1, 1, 2)], 1)
    torch.manual_seed(0)
    halves = _reduced(company, SYNTAX_WIDTH), _reduced(encode(words), MEANING_WIDTH)
    vectors = torch.cat(halves, 1)
    vectors[: len(RESERVED) + 1] = torch.randn(len(RESERVED) + 1, vectors.shape[1]) / 2
    return Vocabulary(words, vectors.numpy(), nouns)


def _reduced(table: Floats, width: int) -> torch.Tensor:
    """Return a table's first principal components, each row with elements of about one half."""
    centred = torch.from_numpy(table - table.mean(0))
    left, values, _ = torch.svd_lowrank(centred, width + 16, niter=4)
    rows: torch.Tensor = torch.nn.functional.normalize((left * values.sqrt())[:, :width])
    return rows.mul(width**0.5 / 2)


def _positive_pmi(ids: np.ndarray, shift: int, words: int) -> Floats:
    context = np.minimum(np.roll(ids, shift), _CONTEXTS - 1)
    counts = np.bincount(ids * _CONTEXTS + context, minlength=words * _CONTEXTS).reshape(words, -1)
    expected = counts.sum(1, keepdims=True) * (counts.sum(0) / counts.sum())
    result: Floats = np.log((counts + 0.1) / (expected + 0.5)).clip(0).astype(np.float32)
    return result


def _person_nouns(texts: Sequence[str], encode: Encoder) -> list[str]:
    """Return the nouns that are like the listed nouns for people, in meaning and in use."""
    from sklearn.linear_model import LogisticRegression

    uses, as_head, as_person = Counter[str](), Counter[str](), Counter[str]()
    for text in texts:
        for noun, after in _NOUN.findall(text):
            follower = after.split()[-1]
            uses[noun] += 1
            as_head[noun] += (
                not after[0].isspace()
                or follower in lexicon.FUNCTION_WORDS
                or lexicon.is_finite_verb(follower)
            )
            as_person[noun] += follower in _HUMAN
    nouns = sorted(n for n in uses if as_head[n] > max(1, uses[n] / 3) and not _is_plural(n))
    known = np.array([noun in lexicon.PERSON_NOUNS for noun in nouns])
    rates = np.log([(as_person[noun] + 0.1) / (uses[noun] + 10) for noun in nouns])
    features = np.c_[encode([f"the {noun} said" for noun in nouns]), rates / 5]
    # Many unlisted nouns are people too, so the fit is repeated without the likeliest of them.
    chances = np.zeros(len(nouns))
    for _ in range(3):
        kept = known | (chances < 0.4)
        classifier = LogisticRegression(C=3, class_weight={0: 1, 1: 6}, max_iter=300)
        chances = classifier.fit(features[kept], known[kept]).predict_proba(features)[:, 1]
    listed = {*lexicon.PERSON_NOUNS, *lexicon.COMMON_WORDS, *lexicon.TELLING_MODIFIERS}
    return [n for n, chance in zip(nouns, chances, strict=True) if chance > 0.6 and n not in listed]


def _is_plural(noun: str) -> bool:
    return noun.endswith(("men", "people", "folk")) or (noun[-1] == "s" and noun[-2] != "s")
