import pytest
from hypothesis import given
from hypothesis import strategies as st

from measures.quoteli3 import score_clusters

labellings = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=30)


def test_joining_two_speakers_costs_precision_alone():
    scores = score_clusters("aaaaabbccccc", "xxxxxyyyyyyy")
    assert scores.muc == pytest.approx((100 * 9 / 10, 100))
    assert scores.b_cubed == pytest.approx((100 * (5 + 2 * 2 / 7 + 5 * 5 / 7) / 12, 100))
    likeness = 1 + 2 * 5 / (5 + 7)
    assert scores.ceaf_e == pytest.approx((100 * likeness / 2, 100 * likeness / 3))


def test_clusters_that_cut_across_speakers():
    scores = score_clusters("aaabbbb", "xxyyzzz")
    assert scores.muc == pytest.approx((100 * 3 / 4, 100 * 3 / 5))
    assert scores.b_cubed == pytest.approx((100 * 6 / 7, 100 * (5 / 3 + 10 / 4) / 7))
    likeness = 4 / 5 + 6 / 7
    assert scores.ceaf_e == pytest.approx((100 * likeness / 3, 100 * likeness / 2))
    assert scores.muc.f1 == pytest.approx(100 * 2 / 3)


def test_singletons_have_no_links():
    scores = score_clusters("aabb", "wxyz")
    assert scores.muc.f1 == 0
    assert scores.b_cubed == pytest.approx((100, 50))


def test_the_labels_themselves_do_not_matter():
    assert score_clusters("aabc", [7, 7, None, 0]).average_f1 == pytest.approx(100)


@given(labellings)
def test_swapping_the_sides_swaps_precision_and_recall(pairs):
    gold, ours = zip(*pairs, strict=True)
    for one, other in zip(score_clusters(gold, ours), score_clusters(ours, gold), strict=True):
        assert one == pytest.approx(other[::-1])
