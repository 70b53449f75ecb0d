"""Which segments translate which: words, lengths and layout, summed over every alignment."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kowairo.align.evidence import Corridor, Evidence, Shape
from kowairo.align.segments import SegmentKind, Segments
from kowairo.arrays import Floats, Ints

_LEAST = 0.01
_ROWS_AT_ONCE = 64


class Steps(NamedTuple):
    """The steps of the alignment whose posterior probability is not negligible."""

    shapes: Ints
    cells: Ints
    """Where each ends."""
    probabilities: Floats


def likely_steps(
    corridor: Corridor,
    shapes: Sequence[Shape],
    scores: Iterable[Floats],
    dropped: Floats,
    added: Floats,
) -> Steps:
    """Run forward and backward, given the log odds of each step.

    `scores` has, for each shape, those of the steps that end at each cell. `dropped` is for
    leaving out each English segment, and `added` for each Japanese one that has no source.
    """
    moves = np.array([*shapes, (1, 0)])
    # Each step is set against adding its Japanese, so that to go along a row is free.
    totals = np.append(0, np.cumsum(added, dtype=np.float64))
    gains = np.empty((len(moves), len(corridor)), np.float32)
    for gain, (_, n), score in zip(gains, shapes, scores, strict=False):
        covered = totals - totals[(np.arange(len(totals)) - n).clip(0)]
        np.subtract(score, covered.astype(np.float32)[corridor.columns], out=gain)
    gains[-1] = np.append(0, dropped)[corridor.rows]
    forward, backward = (_sweep(corridor, moves, gains, direction) for direction in (1, -1))
    backward -= backward[0]

    cells = np.flatnonzero(forward + backward > np.log(_LEAST))
    sources = corridor.neighbours(cells, -moves[:-1])
    logs = forward[sources] + gains[:-1, cells] + backward[cells]
    at, shape = np.nonzero(np.log(_LEAST) < logs.T)
    return Steps(shape, cells[at], np.exp(logs[shape, at]).astype(np.float32))


def _sweep(corridor: Corridor, moves: Ints, gains: Floats, direction: int) -> NDArray[np.float64]:
    """Return the log weight of all ways to each cell, and last -inf for the outside.

    They start at the first cell or, if `direction` is -1, at the last.
    """
    total = np.full(len(corridor) + 1, -np.inf)
    first, *rows = list(pairwise(corridor.starts.tolist()))[::direction]
    total[slice(*first)] = 0
    # To find every cell's neighbours at once would take more memory than all else.
    for block in (rows[at : at + _ROWS_AT_ONCE] for at in range(0, len(rows), _ROWS_AT_ONCE)):
        cells = np.arange(min(block)[0], max(block)[1])
        others = corridor.neighbours(cells, -direction * moves)
        ends = cells[None] if direction > 0 else others.clip(max=len(corridor) - 1)
        odds, origin = np.take_along_axis(gains, ends, 1).astype(np.float64), int(cells[0])
        for start, end in block:
            ways = total.take(others[:, start - origin : end - origin])
            ways += odds[:, start - origin : end - origin]
            arriving = np.logaddexp.reduce(ways)[::direction]
            np.logaddexp.accumulate(arriving, out=total[start:end][::direction])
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
        early = self.earliest[j - 1] - self.english.take(i - m, mode="clip")
        late = self.english[i - 1] - self.latest.take(j - n, mode="clip")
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

    def score(shape: Shape, in_words: Floats) -> Floats:
        m, n = shape
        lengths = _length_odds((first.lengths(m) * ratio)[i], second.lengths(n)[j])
        kinds = _KINDS.take((first.kinds(m) * _KINDS.shape[1])[i] + second.kinds(n)[j])
        layout = first.joins(m)[i] + second.joins(n)[j] + kinds
        total: Floats = in_words + lengths + layout + ends + _SHAPES[shape]
        return total - places.cost(i, j, m, n) if places else total

    dropped, added = _UNMATCHED[english.kinds], _UNMATCHED[japanese.kinds]
    steps = likely_steps(corridor, shapes, map(score, shapes, words), dropped, added)
    sizes, rows, columns = np.array(shapes)[steps.shapes], i[steps.cells], j[steps.cells]
    return Matches(
        np.stack([rows - sizes[:, 0], rows], axis=1),
        np.stack([columns - sizes[:, 1], columns], axis=1),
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
