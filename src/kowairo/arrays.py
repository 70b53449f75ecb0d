"""Names for the kinds of array that pass between modules, and small operations on them."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import count
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

_Item = TypeVar("_Item", bound=Hashable)
_CACHED_CELLS = 1 << 17
"""About as many numbers as a processor keeps close at hand."""


def numbered(items: Iterable[_Item]) -> tuple[list[_Item], Ints]:
    """Return the distinct items in the order met, and each item's index among them."""
    indexes: defaultdict[_Item, int] = defaultdict(count().__next__)
    numbers = np.fromiter(map(indexes.__getitem__, items), np.int64)
    return list(indexes), numbers


def ranges(starts: Ints, stops: Ints) -> Ints:
    """Return the numbers of some half-open ranges, end to end."""
    sizes = stops - starts
    return np.asarray(np.arange(sizes.sum()) + np.repeat(stops - sizes.cumsum(), sizes))


def bag_sums(table: np.ndarray, rows: Ints, weights: Floats, bags: Ints, count: int) -> Floats:
    """Return [count, columns]: the weighted sum of the table's rows in each bag. `bags` is sorted.

    This is a sparse product, without the time that SciPy takes to import. Bags of about one size
    are padded and multiplied together.
    """
    sizes = np.bincount(bags, minlength=count)
    starts, classes = sizes.cumsum() - sizes, np.ceil(2 * np.log2(sizes + 0.5))
    sums = np.zeros((count, table.shape[1]), np.float32)
    for each in set(classes[sizes > 0].tolist()):
        alike = np.flatnonzero(classes == each)
        steps = np.arange(sizes[alike].max())
        at_once = max(_CACHED_CELLS // (len(steps) * table.shape[1]), 1)
        for first in range(0, len(alike), at_once):
            own = alike[first : first + at_once]
            inside = steps < sizes[own, None]
            at = (starts[own, None] + steps) * inside
            cells = table.take(rows[at], 0).astype(np.float32, copy=False)
            sums[own] = ((weights[at] * inside)[:, None] @ cells)[:, 0]
    return sums


def sigmoid(logits: Floats) -> Floats:
    """Return the logistic function, in a form that cannot overflow."""
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


def softmax(logits: Floats) -> Floats:
    """Normalise each row. SciPy's takes a tenth of a second to import."""
    weights = np.exp(logits - logits.max(1, keepdims=True))
    return np.asarray(weights / weights.sum(1, keepdims=True))


def viterbi(
    start: Sequence[float], scores: Iterable[Sequence[float]], switch_costs: Iterable[float]
) -> list[int]:
    """Return the best sequence of states, where any change of state at one step costs the same.

    `start` has each state's score before the first step. `scores` and `switch_costs` have an
    entry for each step.
    """
    totals, origins = list(start), []
    for row, cost in zip(scores, switch_costs, strict=True):
        best = totals.index(max(totals))
        switched = totals[best] - cost
        origins.append([state if total >= switched else best for state, total in enumerate(totals)])
        totals = [max(total, switched) + score for total, score in zip(totals, row, strict=True)]
    state, path = totals.index(max(totals)), []
    for origin in reversed(origins):
        path.append(state)
        state = origin[state]
    return path[::-1]
