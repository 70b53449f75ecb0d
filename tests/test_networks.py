import numpy as np
import pytest

from kowairo.networks import Logistic, jointly


def test_regressions_give_together_what_they_give_alone():
    chance = np.random.default_rng(0)
    one = Logistic(["a", "b"], ["x"], chance.normal(size=(3, 1)).astype(np.float32))
    other = Logistic(["c", "a", "d"], ["x", "y"], chance.normal(size=(4, 2)).astype(np.float32))
    cues = {"a": 1.0, "c": -2.0, "b": 0.5, "unknown": 3.0}
    assert jointly(one, other)(cues) == [pytest.approx(one(cues)), pytest.approx(other(cues))]
