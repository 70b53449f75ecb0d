"""The trained networks, and the passes that they make over a book."""

import json
from collections.abc import Callable
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import onnxruntime

from kowairo.arrays import Floats, Ints
from kowairo.speakers.beliefs import Beliefs, Network, believe, tiling
from kowairo.speakers.habits import Guesses
from kowairo.speakers.windows import LENGTH, Script, learn_habits

SHIPPED = Path(__file__).parent.parent / "weights"
QUICK, CAREFUL = "quick.onnx", "careful.onnx"
VOCABULARY, MANIFEST = "vocabulary.txt", "manifest.json"


class Model:
    """A folder of weights. Each network is loaded when it is first needed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        words = (folder / VOCABULARY).read_text(encoding="utf-8").split("\n")
        self.vocabulary = {word: number for number, word in enumerate(words)}

    @cached_property
    def quick(self) -> Network:
        return _network(self.folder / QUICK)

    @cached_property
    def careful(self) -> Network:
        return _network(self.folder / CAREFUL)


@lru_cache(maxsize=2)
def load(folder: Path = SHIPPED) -> Model:
    return Model(folder)


def trained_on(folder: Path) -> list[str]:
    """Return the names of the labelled novels that some weights have seen."""
    return list(json.loads((folder / MANIFEST).read_bytes())["novels"])


def sweep(
    network: Network,
    script: Script,
    guesses: Guesses,
    fixed: Ints,
    overlap: int,
    progress: Callable[[float], None] = lambda done: None,
) -> Beliefs:
    """Pass over a whole book, with what it teaches of each person given the guesses so far."""
    habits = learn_habits(script, guesses)
    beliefs = Beliefs(len(script.timeline))
    firsts = tiling(len(script.timeline), LENGTH - overlap)
    for at in range(0, len(firsts), 16):
        believe(network, script, habits, firsts[at : at + 16], fixed, beliefs)
        progress(min((at + 16) / len(firsts), 1))
    return beliefs


def _network(path: Path) -> Network:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    # Idle threads that spin would take the cores from the NumPy work between two batches.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def run(inputs: dict[str, Floats | Ints]) -> Floats:
        return np.asarray(session.run(None, inputs)[0], np.float32)

    return run
