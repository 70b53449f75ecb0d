"""The network's opinions on a book, pooled over the windows that overlap each event."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice

import numpy as np

from kowairo.arrays import Floats, Ints
from kowairo.speakers.habits import Guesses, Habits
from kowairo.speakers.windows import LENGTH, Script, Window, batch, window

Network = Callable[[dict[str, Floats | Ints]], Floats]
"""From a batch to probabilities: [windows, events, candidates + nobody, speaker + addressee]."""

KEPT = 6
_BATCH = 8
_TRUST = np.minimum(np.minimum(np.arange(LENGTH) + 1, LENGTH - np.arange(LENGTH)), 32) ** 2 / 1024


class Beliefs:
    """For each event and each of speaker and addressee, the likeliest people. -1 is nobody."""

    def __init__(self, events: int) -> None:
        self.people = np.full((events, 2, KEPT), -1)
        self._mass = np.zeros((events, 2, KEPT), np.float32)
        self._trust = np.zeros(events, np.float32)

    @property
    def probabilities(self) -> Floats:
        """[events, 2, KEPT], falling."""
        return self._mass / np.maximum(self._trust, 1e-9)[:, None, None]

    def add(self, view: Window, probabilities: Floats) -> None:
        rows = slice(view.first, view.first + len(view.cells))
        trust = _TRUST[: len(view.cells)].astype(np.float32)
        mass = probabilities[: len(view.cells)].transpose(0, 2, 1) * trust[:, None, None]
        people = np.broadcast_to(np.r_[view.people, -1], mass.shape)
        same = self.people[rows, :, :, None] == people[:, :, None]
        same[..., :-1] &= view.people >= 0
        mass = mass + (same * self._mass[rows, :, :, None]).sum(2)
        mass = np.concatenate([mass, self._mass[rows] * ~same.any(3)], -1)
        people = np.concatenate([people, self.people[rows]], -1)
        best = np.argsort(-mass, kind="stable")[..., :KEPT]
        self.people[rows] = np.take_along_axis(people, best, -1)
        self._mass[rows] = np.take_along_axis(mass, best, -1)
        self._trust[rows] += trust

    def guesses(self) -> Guesses:
        people = self.people[..., 0]
        weight = (self.probabilities[..., 0] ** 2 * (people >= 0)).astype(np.float32)
        return Guesses(people[:, 0], weight[:, 0], people[:, 1], weight[:, 1])


def tiling(events: int, stride: int, offset: int = 0) -> list[int]:
    """Return the first events of windows that cover a book."""
    last = max(events - LENGTH, 0)
    return sorted({0, *range(offset, last, stride), last})


def believe(
    network: Network,
    script: Script,
    habits: Habits,
    firsts: Iterable[int],
    fixed: Ints,
    into: Beliefs,
) -> None:
    """Add a network's opinions on some windows."""
    views = (window(script, habits, first, fixed) for first in firsts)
    while group := list(islice(views, _BATCH)):
        _add_all(into, group, network(batch(group)))


def _add_all(beliefs: Beliefs, views: Sequence[Window], probabilities: Floats) -> None:
    for view, found in zip(views, probabilities, strict=True):
        beliefs.add(view, found)
