"""Fitting the judge of whether two names are one person."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from kowairo.cast import aliases, joining
from kowairo.cast.identity import Form, Identity, form_of, survey
from kowairo.evaluate.pdnc import Novel, by_name, plain
from kowairo.mentions import read
from kowairo.quotes import find_quotes
from kowairo.readers import from_text
from kowairo.training.speakers.examples import gold_of_quotes

_PENALTY = 0.3


class Pair(NamedTuple):
    features: list[float]
    same: bool
    weight: float


def labelled_pairs(novel: Novel) -> list[Pair]:
    book = from_text(novel.text)
    quotes = find_quotes(book)
    reading, gold = read(book, quotes), gold_of_quotes(novel, quotes)
    spoken: defaultdict[Form | None, Counter[str]] = defaultdict(Counter)
    for tag, span in zip(reading.tags, gold, strict=True):
        if tag and tag.adjacent and span and span.speaker:
            spoken[form_of(tag.subject)][span.speaker] += 1
    who = by_name(novel.cast)

    def identity(person: Identity) -> str | None:
        votes = sum((spoken[form] for form in person.forms), Counter[str]())
        for (described, _), usage in person.forms.items():
            if not described and (known := who.get(plain(usage.spellings.most_common(1)[0][0]))):
                votes[known] += 1 + usage.total // 20
        name, count = votes.most_common(1)[0] if votes else (None, 0)
        return name if 3 * count > 2 * votes.total() else None

    people = aliases.gather(survey(reading), [])
    names = {person: identity(person) for person in people}
    return [
        Pair(
            joining.features(a, b),
            names[a] == names[b],
            min(b.count() + 4 * b.count("tags"), 60) ** 0.5 / 4,
        )
        for a, b in joining.pairs(people)
        if names[a] or names[b]
    ]


def fit(pairs: Sequence[Pair]) -> list[float]:
    """Return the weights of a logistic regression."""
    x, same, weight = (np.array(column, float) for column in zip(*pairs, strict=True))

    def loss(w: np.ndarray) -> tuple[float, np.ndarray]:
        z, shrunk = x @ w, np.r_[0, w[1:]]
        value = weight @ (np.logaddexp(0, z) - same * z) + _PENALTY * shrunk @ shrunk / 2
        return value, x.T @ (weight * (expit(z) - same)) + _PENALTY * shrunk

    return [round(w, 4) for w in minimize(loss, np.zeros(x.shape[1]), jac=True).x.tolist()]
