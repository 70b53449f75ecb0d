"""Fitting confidences to how often the speakers are right, on novels that were held out."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from kowairo.analysis import Analysis
from kowairo.evaluate.attribution import judge
from kowairo.evaluate.pdnc import Novel
from kowairo.speakers.decoder import Calibration

RAW = Calibration(temper=1.0, ceiling=1.0)
_COLUMNS = 6

Outcome = tuple[list[float], bool]
"""A span's raw probabilities, its speaker's first, and whether that speaker is right."""


def outcomes(novel: Novel, analysis: Analysis) -> list[Outcome]:
    found = []
    for verdict in judge(novel, analysis).verdicts:
        if verdict.quote is not None and (quote := analysis.quotes[verdict.quote]).speaker:
            chances = [quote.confidence, *(rival.probability for rival in quote.alternatives)]
            chances.append(max(1 - sum(chances), 0))
            found.append((chances + [0] * (_COLUMNS - len(chances)), verdict.right))
    return found


def fit(found: Sequence[Outcome]) -> Calibration:
    """Return the calibration with the least log loss."""
    chances, right = (np.array(column) for column in zip(*found, strict=True))

    def loss(calibration: Calibration) -> float:
        tempered = chances**calibration.temper
        confidence = calibration.ceiling * tempered[:, 0] / tempered.sum(1)
        return float(-np.log(np.where(right, confidence, 1 - confidence)).sum())

    grid = product(range(50, 125, 5), range(950, 1000, 3))
    return min((Calibration(temper / 100, ceiling / 1000) for temper, ceiling in grid), key=loss)
