from collections import Counter

import numpy as np
import pytest

from kowairo.align.evidence import Corridor
from kowairo.align.matching import likely_steps


def test_the_probabilities_are_those_of_listing_every_path():
    corridor = Corridor(np.array([0, 0, 1, 2]), np.array([2, 4, 4, 5]))
    shapes = [(1, 1), (1, 2), (2, 1)]
    random = np.random.default_rng(0)
    scores = random.normal(size=(3, len(corridor))).astype(np.float32)
    dropped, added = (random.normal(size=n).astype(np.float32) for n in (3, 4))
    cells = {place: n for n, place in enumerate(zip(corridor.rows, corridor.columns, strict=True))}

    def paths(i, j):
        if (i, j) == (0, 0):
            yield 0.0, []
        elif (i, j) in cells:
            yield from ((log + dropped[i - 1], steps) for log, steps in paths(i - 1, j))
            yield from ((log + added[j - 1], steps) for log, steps in paths(i, j - 1))
            for shape, (m, n) in enumerate(shapes):
                step = shape, cells[i, j]
                yield from ((log + scores[step], [*s, step]) for log, s in paths(i - m, j - n))

    total, expected = sum(np.exp(log) for log, _ in paths(3, 4)), Counter()
    for log, steps in paths(3, 4):
        expected.update(dict.fromkeys(steps, np.exp(log) / total))
    found = likely_steps(corridor, shapes, scores, dropped, added)
    got = dict(zip(zip(found.shapes, found.cells, strict=True), found.probabilities, strict=True))
    assert got == pytest.approx({step: p for step, p in expected.items() if p > 0.01}, rel=1e-4)


def test_a_corridor_with_no_landmarks_grows_in_step_with_the_book():
    small, large = (Corridor.through(np.array([0, n]), np.array([0, n]), 9) for n in (2000, 20000))
    assert len(large) < 11 * len(small)
