import numpy as np
import pytest
from scipy.spatial.distance import pdist

from kowairo.voices.similar import placer, project

RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize("rows", [0, 1, 2, 3])
def test_a_few_voices_keep_their_distances(rows):
    embeddings = RANDOM.normal(size=(rows, 8)).astype(np.float32)
    places = project(embeddings)
    assert places.shape == (rows, 2)
    assert pdist(places) == pytest.approx(pdist(embeddings), abs=1e-5)


def test_voices_that_are_all_alike_share_one_place():
    assert not project(np.full((5, 8), 0.3, np.float32)).any()


def test_others_are_placed_on_the_axes_of_a_sample():
    sample = np.array([[0, 1, 0], [4, 1, 0]], np.float32)
    assert placer(sample)(np.array([[5, 9, 9]], np.float32)).tolist() == [[3, 0]]


def test_many_voices_lie_on_their_widest_directions_in_any_order():
    embeddings = (RANDOM.normal(size=(40_000, 4)) * [1, 9, 0.1, 3]).astype(np.float32)
    places = project(embeddings + 5)
    assert places == pytest.approx(embeddings[:, [1, 3]], abs=0.2)
    assert project(embeddings[::-1] + 5)[::-1] == pytest.approx(places, abs=1e-4)
