"""Which segments translate which: words, lengths and layout, summed over every alignment."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kowairo.align.evidence import Corridor, Evidence, Shape
from kowairo.align.segments import SegmentKind, Segments
from kowairo.arrays import Floats, Ints

_LEAST = 0.01


class Steps(NamedTuple):
    """The steps of the alignment whose posterior probability is not negligible."""

    shapes: Ints
    cells: Ints
    """Where each ends."""
    probabilities: Floats


def likely_steps(
    corridor: Corridor, shapes: Sequence[Shape], scores: Floats, dropped: Floats, added: Floats
) -> Steps:
    """Run forward and backward, given the log odds of each step.

    `scores` is [shape, cell at which the step ends]. `dropped` is for leaving out each English
    segment, and `added` for each Japanese one that has no source.
    """
    moves, size = [*shapes, (1, 0)], len(corridor)
    totals = np.append(0, np.cumsum(added, dtype=np.float64))

    def gains(move: int) -> Floats:
        """Each is set against adding the step's Japanese, so that to go along a row is free."""
        if move == len(shapes):
            return np.append(np.float32(0), dropped)[corridor.rows]
        covered = totals - totals[(np.arange(len(totals)) - moves[move][1]).clip(0)]
        return np.asarray(scores[move] - covered.astype(np.float32)[corridor.columns])

    # Read from its end, the corridor is a corridor again, so one sweep serves both ways.
    sources, odds = np.empty((len(moves), size), np.int32), np.empty((len(moves), size), np.float32)
    for move, (m, n) in enumerate(moves):
        after = corridor.shifted(m, n)[::-1]
        sources[move], odds[move] = size - 1 - after, gains(move).take(after, mode="clip")
    backward = _sweep(size - corridor.starts[::-1], sources, odds)[-2::-1]
    for move, (m, n) in enumerate(moves):
        sources[move], odds[move] = corridor.shifted(-m, -n), gains(move)
    forward = _sweep(corridor.starts, sources, odds)

    cells = np.flatnonzero(forward[:-1] + backward - backward[0] > np.log(_LEAST))
    logs = forward[sources[:-1, cells]] + odds[:-1, cells] + backward[cells] - backward[0]
    at, shape = np.nonzero(np.log(_LEAST) < logs.T)
    return Steps(shape, cells[at], np.exp(logs[shape, at]).astype(np.float32))


def _sweep(starts: Ints, sources: NDArray[np.int32], gains: Floats) -> NDArray[np.float64]:
    """Return the log weight of all ways to each cell, and last -inf for the outside."""
    total = np.full(starts[-1] + 1, -np.inf)
    total[: starts[1]] = 0
    for start, end in pairwise(starts[1:].tolist()):
        ways = total.take(sources[:, start:end])
        ways += gains[:, start:end]
        np.logaddexp.accumulate(np.logaddexp.reduce(ways), out=total[start:end])
    return total


# The weights below are log odds, against the hypothesis that the segments are unrelated.
_SHAPES = {
    (1, 1): 0.0,
    (1, 2): -1.3,
    (2, 1): -1.5,
    (2, 2): -3.2,
    (1, 3): -2.8,
    (3, 1): -3.2,
    (2, 3): -4.6,
    (3, 2): -5.0,
    (1, 4): -4.2,
    (4, 1): -4.8,
}
_UNMATCHED = np.array([-2.2, -1.2, -3.0, -3.0, -2.5], np.float32)
"""By kind."""
_KINDS = np.array(
    [
        [0, -0.5, -4, -3, -0.7],
        [-0.5, 0, -5, -3.5, -0.5],
        [-4, -5, 1, -1, 0.7],
        [-3, -3.5, -0.5, 1.5, -0.7],
    ],
    np.float32,
)
"""By English and Japanese kind."""
_JOINS = np.array([0, -0.7, -1.5, -3], np.float32)
"""For a step that runs over a boundary, by its depth."""
_ENDS = np.array(
    [[0, -0.2, -0.7, -0.9], [-0.2, 0.2, 0, -0.2], [-1.5, -0.2, 1.2, 0.6], [-1.5, -0.5, 0.6, 1.4]],
    np.float32,
)
"""By the depths of the English and the Japanese boundary at which a step ends."""
_USUAL_RATIO = 0.48
"""Japanese characters for each English one."""
_PLAINLY_SAME = 6.0


class Matches(NamedTuple):
    """Runs of segments that may translate each other, in order of where they end."""

    english: Ints
    """[match, 2]: the first segment, and the one after the last."""
    japanese: Ints
    probabilities: Floats
    evidence: Floats
    """The log ratio of their words."""


class Places(NamedTuple):
    """Where in the English, on any scale, the source of each Japanese segment is expected."""

    english: Ints
    earliest: Ints
    latest: Ints
    slope: float
    """The cost of each unit outside."""

    def corridor(self, margin: int) -> Corridor:
        """Return the cells that lie no more than `margin` units outside."""
        count = len(self.earliest)
        low = np.searchsorted(self.latest, self.english - margin, "left")
        high = np.searchsorted(self.earliest, self.english + margin, "right")
        return Corridor.between(np.append(0, low), np.append(high, count) + 1)

    def cost(self, i: Ints, j: Ints, m: int, n: int) -> Floats:
        """Return the cost of the steps of one shape that end at some cells."""
        early = self.earliest[j - 1] - self.english[(i - m).clip(0)]
        late = self.english[i - 1] - self.latest[(j - n).clip(0)]
        return np.asarray(self.slope * np.maximum(early, late).clip(0), np.float32)


def match(
    english: Segments,
    japanese: Segments,
    evidence: Evidence,
    corridor: Corridor,
    places: Places | None = None,
) -> Matches:
    """Pair the segments, within a corridor and near to where they are expected."""
    if not (english and japanese):
        runs, values = np.zeros((0, 2), np.int64), np.zeros(0, np.float32)
        return Matches(runs, runs, values, values)
    shapes = list(_SHAPES)
    words = evidence.scores(corridor, shapes)
    ratio = _ratio(english, japanese, corridor, words[0])
    first, second = _Runs(english), _Runs(japanese)
    i, j = corridor.rows, corridor.columns
    ends = _ENDS[first.depths[i], second.depths[j]]
    scores = np.empty_like(words)
    for index, (m, n) in enumerate(shapes):
        lengths = _length_odds((first.lengths(m) * ratio)[i], second.lengths(n)[j])
        layout = (
            first.joins(m)[i] + second.joins(n)[j] + _KINDS[first.kinds(m)[i], second.kinds(n)[j]]
        )
        scores[index] = words[index] + lengths + layout + ends + _SHAPES[m, n]
        if places:
            scores[index] -= places.cost(i, j, m, n)
    steps = likely_steps(
        corridor, shapes, scores, _UNMATCHED[english.kinds], _UNMATCHED[japanese.kinds]
    )
    sizes, i, j = np.array(shapes)[steps.shapes], i[steps.cells], j[steps.cells]
    return Matches(
        np.stack([i - sizes[:, 0], i], axis=1),
        np.stack([j - sizes[:, 1], j], axis=1),
        steps.probabilities,
        words[steps.shapes, steps.cells],
    )


class _Runs:
    """Facts about the run of segments that ends before each segment, and at the book's end."""

    def __init__(self, segments: Segments) -> None:
        self._segments = segments
        self._ends = np.arange(len(segments) + 1)
        is_speech = segments.kinds >= SegmentKind.SPEECH
        turn = np.diff(segments.quotes) != 0
        paragraph = np.diff(segments.paragraphs) != 0
        inner = np.diff(segments.kinds == SegmentKind.INNER)
        depths = np.select([paragraph & turn, paragraph, turn | inner], [3, 2, 1])
        self.depths = np.concatenate([[3], depths, [3]])
        """0 within a speech or a narration, 1 between them, 2 between paragraphs, 3 for both."""
        joins = _JOINS[depths] - 2 * (is_speech[1:] != is_speech[:-1])
        self._joins = np.cumsum(np.concatenate([[0], joins, [0]]))
        self._offsets = np.cumsum(np.append(0, segments.lengths))

    def lengths(self, count: int) -> Floats:
        return np.asarray(self._offsets - self._offsets[(self._ends - count).clip(0)], np.float32)

    def joins(self, count: int) -> Floats:
        last, first = (self._ends - 1).clip(0), (self._ends - count).clip(0)
        return np.asarray(self._joins[last] - self._joins[first], np.float32)

    def kinds(self, count: int) -> Ints:
        """Return the kind of each run's longest segment."""
        members = (self._ends[:, None] - np.arange(1, count + 1)).clip(0)
        longest = members[self._ends, self._segments.lengths[members].argmax(axis=1)]
        return np.asarray(self._segments.kinds[longest])


def _length_odds(expected: Floats, actual: Floats) -> Floats:
    """Score the log of the ratio by Student's t, since a translator may cut or add freely."""
    expected, actual = expected + 4, actual + 4
    variance = 0.025 + 0.6 / expected
    error = np.log(actual / expected) ** 2 / variance
    return np.asarray(-0.3 - 0.5 * np.log(variance) - 3.5 * np.log(1 + error / 6))


def _ratio(english: Segments, japanese: Segments, corridor: Corridor, words: Floats) -> float:
    """Measure this translator's wordiness on sure sentences, since a book may be abridged."""
    sure = (words > _PLAINLY_SAME) & (corridor.rows > 0) & (corridor.columns > 0)
    ratios = japanese.lengths[corridor.columns[sure] - 1] / english.lengths[corridor.rows[sure] - 1]
    return float(np.median(np.append(ratios, [_USUAL_RATIO] * 5)))
