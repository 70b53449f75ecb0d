import numpy as np
import pytest

from kowairo.evaluate import bootstrap


def test_the_default_is_a_ratio_of_sums_over_whole_groups():
    # A quarter of the resamples hold the first group twice, and a quarter the second.
    estimate = bootstrap([(900, 10), (1000, 40)])
    assert estimate == (38, 25, 90)
    assert estimate.shown() == "38.0 (25.0 to 90.0)"


def test_the_interval_of_a_mean_is_about_two_standard_errors():
    values = np.random.default_rng(1).normal(size=400)
    mean, low, high = bootstrap(values, np.mean)
    assert mean == values.mean()
    assert (high - low) / 2 == pytest.approx(1.96 * values.std() / 20, rel=0.1)
