from itertools import pairwise, product

import numpy as np
import pytest

from kowairo.arrays import bag_sums, numbered, ranges, viterbi


@pytest.mark.parametrize("seed", range(5))
def test_viterbi_finds_the_best_of_all_paths(seed):
    rng = np.random.default_rng(seed)
    start, scores, costs = rng.normal(size=3), rng.normal(size=(5, 3)), rng.uniform(0, 2, 5)

    def total(path):
        switches = [before != after for before, after in pairwise(path)]
        return start[path[0]] + scores[range(5), path[1:]].sum() - costs[switches].sum()

    best = max(product(range(3), repeat=6), key=total)
    assert viterbi(start.tolist(), scores.tolist(), costs.tolist()) == list(best[1:])


def test_bag_sums_are_a_sparse_product():
    chance = np.random.default_rng(0)
    table = chance.integers(-9, 9, (50, 300)).astype(np.int8)
    bags = np.arange(40).repeat(chance.choice([0, 1, 2, 5, 200], 40))
    rows, weights = chance.integers(0, 50, len(bags)), chance.random(len(bags), np.float32)
    dense = np.zeros((42, 50))
    np.add.at(dense, (bags, rows), weights)
    np.testing.assert_allclose(bag_sums(table, rows, weights, bags, 42), dense @ table, atol=1e-3)
    assert not bag_sums(table, rows[:0], weights[:0], bags[:0], 3).any()


def test_ranges_are_laid_end_to_end():
    assert ranges(np.array([4, 9, 0]), np.array([6, 9, 3])).tolist() == [4, 5, 0, 1, 2]


def test_items_are_numbered_in_the_order_met():
    distinct, numbers = numbered("abacb")
    assert (distinct, numbers.tolist()) == (["a", "b", "c"], [0, 1, 0, 2, 1])
