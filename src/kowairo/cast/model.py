"""The cast's three trained networks, which are small enough to run in NumPy."""

from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO

import numpy as np

from kowairo.arrays import Floats, bag_sums, sigmoid, softmax
from kowairo.cast.attributes import GENDERS, Attributes, BagKind, Features

FILE = "cast.npz"


class CastModel:
    """Each network is an ensemble: its layers are [members, inputs, outputs]."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._arrays = arrays
        self.vocabulary = {word: number for number, word in enumerate(arrays["words"].tolist())}
        self.vectors: Floats = arrays["vectors"]
        self.nouns: frozenset[str] = frozenset(arrays["nouns"].tolist())
        """The nouns for people that the word list lacks."""

    @classmethod
    def load(cls, file: Path | BinaryIO) -> "CastModel":
        with np.load(file) as stored:
            # The large table of word logits is only ever sampled, so it stays in half precision.
            is_small = {k: k.endswith(("weight", "bias", "vectors")) for k in stored}
            return cls({k: v.astype(np.float32) if is_small[k] else v for k, v in stored.items()})

    def attributes(self, features: Features) -> Attributes:
        inputs = np.c_[features.counts, mean_vectors(features, self.vectors)]
        logits = self._run("attributes", inputs)
        table, (owners, kinds) = self._arrays["word_logits"], np.divmod(features.bags, len(BagKind))
        rows = kinds * table.shape[1] + features.words
        table = table.reshape(-1, table.shape[2])
        logits += bag_sums(table, rows, features.weights, owners, len(logits))
        person, gender, age = np.split(logits, [1, 1 + len(GENDERS)], axis=1)
        return Attributes(sigmoid(person[:, 0]), softmax(gender), softmax(age))

    def judge(self, pairs: Floats) -> Floats:
        """Return the probability that each pair of clusters is one person."""
        return sigmoid(self._run("judge", pairs)[:, 0])

    def merits(self, names: Floats) -> Floats:
        """Score some forms as the name to show. Only those of one person compare."""
        return self._run("namer", names)[:, 0]

    def _run(self, name: str, x: Floats) -> Floats:
        """Return the mean logits of an ensemble of multi-layer perceptrons."""
        layer = 0
        while f"{name}.{layer}.weight" in self._arrays:
            x = np.maximum(x, 0) if layer else x
            x = x @ self._arrays[f"{name}.{layer}.weight"] + self._arrays[f"{name}.{layer}.bias"]
            layer += 1
        return np.asarray(x.mean(0))


def mean_vectors(features: Features, vectors: Floats) -> Floats:
    """Return [people, bags × width]: the weighted mean of each bag's word vectors."""
    counts, bags, words, weights = features
    size = len(counts) * len(BagKind)
    lengths = np.sqrt(1 + np.bincount(bags, weights, size) ** 2).astype(np.float32)
    # The last bag holds hashed letters, and not words.
    at = bags % len(BagKind) != BagKind.ENDING
    means = bag_sums(vectors, words[at], weights[at] / lengths[bags[at]], bags[at], size)
    return means.reshape(len(counts), len(BagKind) * vectors.shape[1])[:, : -vectors.shape[1]]
