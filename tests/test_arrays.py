from itertools import pairwise, product

import numpy as np
import pytest

from kowairo.arrays import viterbi


@pytest.mark.parametrize("seed", range(5))
def test_viterbi_finds_the_best_of_all_paths(seed):
    rng = np.random.default_rng(seed)
    start, scores, costs = rng.normal(size=3), rng.normal(size=(5, 3)), rng.uniform(0, 2, 5)

    def total(path):
        switches = [before != after for before, after in pairwise(path)]
        return start[path[0]] + scores[range(5), path[1:]].sum() - costs[switches].sum()

    best = max(product(range(3), repeat=6), key=total)
    assert viterbi(start.tolist(), scores.tolist(), costs.tolist()) == list(best[1:])
