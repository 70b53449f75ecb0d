"""A linear-chain conditional random field (CRF) over the quotes of a book.

The state at each quote is a pair, its speaker and its listener, and seven transitions lead from one
pair to the next. The forward-backward algorithm sums over all paths. It runs on short windows
side by side, each with only the people about at the time, so a large cast costs little.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np

from kowairo.arrays import Bools, Floats, Ints

TRANSITIONS = 7
_CORE, _MARGIN = 24, 10
_CANDIDATES = 12


class Potentials(NamedTuple):
    """The CRF's weights for a run of quotes."""

    transitions: Floats
    """[quotes, transitions]: the weight of each way to arrive from the quote before."""
    presence: Floats
    """[quotes, people]: how likely each is to be the one who joins in."""
    speaks: Floats
    listens: Floats
    """[quotes, people]: the log weight of the evidence for each in either part."""


class Marginals(NamedTuple):
    """[quotes, people]: each person's probability of either part."""

    speaks: Floats
    listens: Floats


def infer(potentials: Potentials) -> Marginals:
    """Decide each quote in a window that reaches a margin beyond it on both sides."""
    quotes = len(potentials.transitions)
    places = np.arange(0, quotes, _CORE) + np.arange(-_MARGIN, _CORE + _MARGIN)[:, None]
    inside = (places >= 0) & (places < quotes)
    rows = places.clip(0, quotes - 1)
    people = _candidates(potentials, rows)
    cells = rows[..., None] * potentials.speaks.shape[1] + people
    presence, speaks, listens = (_windows_last(table.take(cells)) for table in potentials[1:])
    fits = _weights(speaks, inside)[..., None] * _weights(listens, inside)[..., None, :]
    fits[..., range(people.shape[1]), range(people.shape[1])] = 0
    transitions = _windows_last(potentials.transitions[rows])
    pairs = _posterior(transitions, presence / presence.sum(-1, keepdims=True), fits)
    marginals = Marginals(np.zeros_like(potentials.speaks), np.zeros_like(potentials.speaks))
    core = slice(_MARGIN, -_MARGIN)
    for share, axis in zip(marginals, (3, 2), strict=True):
        share.put(cells[core][inside[core]], pairs[core].sum(axis)[inside[core]])
    return marginals


def _windows_last(table: Floats) -> Floats:
    """Lay [steps, windows, n] out with the windows side by side: NumPy is slow along short axes."""
    return np.ascontiguousarray(table.mT).mT


def _candidates(potentials: Potentials, rows: Ints) -> Ints:
    """Return, for each window, the people with the best claim to its quotes, margins last."""
    claims = potentials.speaks - potentials.speaks.max(1, keepdims=True)
    np.exp(claims, out=claims)
    claims *= potentials.presence
    claims /= claims.sum(1, keepdims=True)
    claims += potentials.presence
    core = reduce(np.maximum, (claims[row] for row in rows[_MARGIN:-_MARGIN]))
    margins = (claims[row] for row in (*rows[:_MARGIN], *rows[-_MARGIN:]))
    best = core + 0.2 * reduce(np.maximum, margins, core)
    return np.argsort(-best, kind="stable")[:, :_CANDIDATES]


def _weights(logs: Floats, inside: Bools) -> Floats:
    # The floor leaves a path through evidence that contradicts itself.
    weights: Floats = np.exp((logs - logs.max(-1, keepdims=True)).clip(-25) * inside[..., None])
    return weights


def _posterior(transitions: Floats, presence: Floats, fits: Floats) -> Floats:
    """Return [steps, windows, speaker, listener], each step's pairs summing to one."""
    weights = transitions.transpose(0, 2, 1)[..., None, None]
    pairs = np.empty_like(fits)
    ahead = presence[0, :, :, None] * presence[0, :, None]
    for step in range(len(fits)):
        if step:
            ahead = advance(pairs[step - 1], weights[step], presence[step])
        pairs[step] = _scaled(ahead * fits[step])
    behind = np.ones_like(ahead)
    for step in range(len(fits) - 1, 0, -1):
        behind = _scaled(_backward(_scaled(behind * fits[step]), weights[step], presence[step]))
        pairs[step - 1] = _scaled(pairs[step - 1] * behind)
    return pairs


def advance(pairs: Floats, weights: Floats, presence: Floats) -> Floats:
    """Take one step along the CRF. Training calls this too, on tensors."""
    reply, go_on, pass_on, turn_away, cut_in, chime_in, start = weights
    spoke, heard = pairs.sum(2)[..., None], pairs.sum(1)[..., None]
    anyone = presence[..., None]
    ahead: Floats = (
        reply * pairs.mT
        + go_on * pairs
        + (pass_on * heard + turn_away * spoke + start * anyone) * anyone.mT
        + anyone * (cut_in * spoke + chime_in * heard).mT
    )
    return ahead


def _backward(pairs: Floats, weights: Floats, presence: Floats) -> Floats:
    reply, go_on, pass_on, turn_away, cut_in, chime_in, start = weights
    anyone = presence[..., None]
    speaks, hears = (pairs * anyone.mT).sum(2)[..., None], (pairs * anyone).sum(1)[..., None]
    behind: Floats = (
        reply * pairs.mT
        + go_on * pairs
        + (turn_away * speaks + cut_in * hears + start * (anyone * speaks).sum(1)[..., None])
        + (pass_on * speaks + chime_in * hears).mT
    )
    return behind


def _scaled(pairs: Floats) -> Floats:
    scaled: Floats = pairs / pairs.sum((1, 2), keepdims=True)
    return scaled
