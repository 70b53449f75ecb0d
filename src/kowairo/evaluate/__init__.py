"""Corpora with known answers, the measures taken on them, and their confidence intervals."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Estimate(NamedTuple):
    """A statistic, and the ends of its 95% confidence interval."""

    value: float
    low: float
    high: float

    def shown(self, digits: int = 1) -> str:
        return "{:.{d}f} ({:.{d}f} to {:.{d}f})".format(*self, d=digits)


def _ratio_of_sums(rows: np.ndarray) -> float:
    numerator, denominator = rows.sum(0)
    return float(numerator / denominator)


def bootstrap(
    groups: ArrayLike,
    statistic: Callable[[np.ndarray], float] = _ratio_of_sums,
    *,
    samples: int = 2000,
) -> Estimate:
    """Return a statistic with its percentile bootstrap interval, from a fixed seed.

    `groups` has a row for each independent unit, such as a novel, and whole rows are resampled.
    By default a row is (numerator, denominator), and the statistic is the ratio of their sums.
    """
    rows = np.asarray(groups)
    resamples = np.random.default_rng(0).choice(rows, (samples, len(rows)))
    low, high = np.percentile([statistic(resample) for resample in resamples], [2.5, 97.5])
    return Estimate(float(statistic(rows)), float(low), float(high))
