"""Running a trained network, or a logistic regression."""

from collections.abc import Callable, Mapping, Sequence
from itertools import islice, repeat
from pathlib import Path

import numpy as np

from kowairo.arrays import Floats, Ints, numbered, sigmoid
from kowairo.processes import cores

Network = Callable[[dict[str, Floats | Ints]], list[Floats]]


def network(path: Path, *, is_threaded: bool = True) -> Network:
    """Load a network. One that is not threaded itself may be called from several threads."""
    # Imported here, since Japanese books never need it.
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    # Rewriting graphs this small costs a tenth of a second, and wins nothing back.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = cores() if is_threaded else 1
    # Idle threads that spin would take the cores from the NumPy work between two batches.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return lambda inputs: list(session.run(None, inputs))


def weighted_sum(weights: Mapping[str, float], numbers: Mapping[str, int], table: Floats) -> Floats:
    """Add up the rows of a table that some names number. A name with no number is left out."""
    rows = np.fromiter(map(numbers.get, weights, repeat(-1)), np.int64, len(weights))
    values, known = np.fromiter(weights.values(), np.float32, len(weights)), rows >= 0
    return np.asarray(values[known].dot(table.take(rows[known], 0)))


Cues = dict[str, float]
"""Features by name."""


class Logistic:
    """A logistic regression on named cues, with an independent probability for each label."""

    def __init__(self, cues: Sequence[str], labels: Sequence[str], weights: Floats) -> None:
        """`weights` has a row for each cue, and last the biases."""
        self.cues, self.labels, self.weights = list(cues), list(labels), weights
        self._rows = {cue: row for row, cue in enumerate(self.cues)}

    @classmethod
    def load(cls, path: Path) -> "Logistic":
        with np.load(path) as arrays:
            weights = arrays["weights"].astype(np.float32)
            return cls(arrays["cues"].tolist(), arrays["labels"].tolist(), weights)

    def __call__(self, cues: Cues) -> dict[str, float]:
        return dict(zip(self.labels, self.probabilities(cues), strict=True))

    def probabilities(self, cues: Cues) -> list[float]:
        scores = weighted_sum(cues, self._rows, self.weights) + self.weights[-1]
        return list(sigmoid(scores).tolist())


def jointly(*models: Logistic) -> Callable[[Cues], list[dict[str, float]]]:
    """Return a function that runs some regressions on the same cues, in the time of one."""
    cues, numbers = numbered(cue for model in models for cue in model.cues)
    rows, tables = iter(numbers.tolist()), []
    for model in models:
        tables.append(np.zeros((len(cues) + 1, len(model.labels)), np.float32))
        tables[-1][[*islice(rows, len(model.cues)), -1]] = model.weights
    joint = Logistic(cues, [], np.hstack(tables))

    def run(cues: Cues) -> list[dict[str, float]]:
        found = iter(joint.probabilities(cues))
        return [dict(zip(model.labels, found, strict=False)) for model in models]

    return run
