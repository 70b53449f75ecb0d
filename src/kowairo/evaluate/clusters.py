"""The coreference measures of a clustering: MUC, B-cubed and entity-based CEAF."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from kowairo.arrays import Ints


class Score(NamedTuple):
    """Percentages."""

    precision: float
    recall: float

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)


class ClusterScores(NamedTuple):
    muc: Score
    b_cubed: Score
    ceaf_e: Score

    @property
    def average_f1(self) -> float:
        return sum(score.f1 for score in self) / len(self)


def score_clusters(gold: Sequence[Hashable], ours: Sequence[Hashable]) -> ClusterScores:
    """Compare two labellings of the same items. Only which items share a label matters."""
    rows, columns = _numbered(gold), _numbered(ours)
    shared = np.zeros((max(rows) + 1, max(columns) + 1), np.int64)
    for row, column in zip(rows, columns, strict=True):
        shared[row, column] += 1
    return ClusterScores(
        Score(_muc_recall(shared.T), _muc_recall(shared)),
        Score(_b_cubed_recall(shared.T), _b_cubed_recall(shared)),
        _ceaf_e(shared),
    )


def _numbered(labels: Sequence[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(label, len(numbers)) for label in labels]


def _muc_recall(shared: Ints) -> float:
    """The share of the links needed to join up each row that the columns supply."""
    items = int(shared.sum())
    return 100 * (items - int(np.count_nonzero(shared))) / max(items - len(shared), 1)


def _b_cubed_recall(shared: Ints) -> float:
    return 100 * float(((shared**2).sum(1) / shared.sum(1)).sum() / shared.sum())


def _ceaf_e(shared: Ints) -> Score:
    likeness = 2 * shared / (shared.sum(1, keepdims=True) + shared.sum(0))
    best = 100 * float(likeness[linear_sum_assignment(-likeness)].sum())
    return Score(best / shared.shape[1], best / shared.shape[0])
