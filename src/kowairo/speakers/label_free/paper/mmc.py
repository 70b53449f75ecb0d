"""Mahalanobis metric learning for clustering (Xing, Ng, Jordan and Russell).

It seeks the positive semi-definite A that sets points with different labels farthest apart, in sum,
while the squared distances between points with one label stay within a budget. The paper used
metric-learn, whose last release fails with present scikit-learn.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.spatial.distance import pdist, squareform

from kowairo.arrays import Floats, Ints

Matrix = NDArray[np.float64]

# The budget and the rule for stopping are metric-learn's, since the result depends on them.
_BUDGET = 0.01
_STEPS, _FIRST_STEP, _TOLERANCE = 100, 0.1, 1e-3


def learn_metric(vectors: Floats, labels: Ints) -> Matrix:
    """Return L, such that `vectors @ L.T` are in the learned space."""
    points, same = vectors.astype(np.float64), labels[:, None] == labels
    within = _scatter(points, same.astype(np.float64))
    if same.all() or np.trace(within) < 1e-9:
        return np.eye(points.shape[1])
    budget = _BUDGET * np.trace(within)
    metric = _project(np.eye(len(within)), within, budget)
    spread, slope = _spread(points, ~same, metric, within)
    step = _FIRST_STEP
    for _ in range(_STEPS):
        if step * np.linalg.norm(slope) < _TOLERANCE * np.linalg.norm(metric):
            break
        trial = _project(metric + step * slope, within, budget)
        wider, onward = _spread(points, ~same, trial, within)
        if wider > spread:
            metric, spread, slope, step = trial, wider, onward, step * 1.05
        else:
            step /= 2
    return _root(metric)


def _scatter(points: Matrix, weights: Matrix) -> Matrix:
    """Return the weighted sum, over pairs, of the outer product of their difference."""
    scatter: Matrix = points.T @ (np.diag(weights.sum(1)) - weights) @ points
    return scatter


def _spread(
    points: Matrix, differ: NDArray[np.bool_], metric: Matrix, within: Matrix
) -> tuple[float, Matrix]:
    """Return the objective, and the unit direction that raises it without spending budget."""
    distances = squareform(pdist(points @ _root(metric).T))
    slope = _scatter(points, differ / np.maximum(distances, 1e-6))
    slope -= np.vdot(slope, within) / np.vdot(within, within) * within
    return float(distances[differ].sum()), slope / max(float(np.linalg.norm(slope)), 1e-9)


def _root(metric: Matrix) -> Matrix:
    """Return L such that `L.T @ L` is the positive semi-definite matrix nearest to `metric`."""
    values, axes = np.linalg.eigh(metric)
    root: Matrix = (axes * np.sqrt(values.clip(0))).T
    return root


def _project(metric: Matrix, within: Matrix, budget: float) -> Matrix:
    """Return the nearest matrix that meets both constraints, by a search for its multiplier."""
    unit = within / np.linalg.norm(within)

    def shrunk(by: float) -> Matrix:
        root = _root(metric - by * unit)
        return root.T @ root

    def excess(by: float) -> float:
        return float(np.vdot(shrunk(by), within)) - budget

    if excess(0) <= 0:
        return shrunk(0)
    enough = 1.0
    while excess(enough) > 0:
        enough *= 4
    return shrunk(brentq(excess, 0, enough, rtol=1e-3))
