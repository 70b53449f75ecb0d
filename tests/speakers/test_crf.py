from itertools import permutations, product

import numpy as np
import pytest

from kowairo.speakers.crf import Potentials, infer

PEOPLE = 3


def move_weight(transitions, present, before, after):
    (a, b), (x, y) = before, after
    ways = [
        (x, y) == (b, a),
        (x, y) == (a, b),
        (x == b) * present[y],
        (x == a) * present[y],
        (y == a) * present[x],
        (y == b) * present[x],
        present[x] * present[y],
    ]
    return np.dot(transitions, ways)


def test_the_chain_agrees_with_listing_every_path():
    random, quotes = np.random.default_rng(0), 5
    transitions = random.random((quotes, 7), np.float32)
    presence = random.dirichlet(np.ones(PEOPLE), quotes).astype(np.float32)
    speaks, listens = random.normal(size=(2, quotes, PEOPLE)).astype(np.float32)
    # Fresh starts at both ends keep the padding beyond them from mattering.
    transitions[[0, -1]] = [0, 0, 0, 0, 0, 0, 1]
    expected = np.zeros((2, quotes, PEOPLE))
    for path in product(permutations(range(PEOPLE), 2), repeat=quotes):
        weight = np.prod(
            [
                move_weight(transitions[q], presence[q], path[q - 1], (x, y))
                * np.exp(speaks[q, x] + listens[q, y])
                for q, (x, y) in enumerate(path)
            ]
        )
        for side, people in zip(expected, zip(*path, strict=True), strict=True):
            side[range(quotes), people] += weight
    found = np.array(infer(Potentials(transitions, presence, speaks, listens)))
    assert found == pytest.approx(expected / expected.sum(2, keepdims=True), abs=1e-5)


def test_contradictory_facts_still_give_probabilities():
    transitions = np.tile(np.float32([1, *[1e-5] * 6]), (100, 1))
    speaks = np.tile(np.float32([0, *[-100] * 19]), (100, 1))
    marginals = infer(Potentials(transitions, np.full_like(speaks, 0.05), speaks, speaks))
    assert marginals.speaks.sum(1) == pytest.approx(np.ones(100), abs=1e-5)
