"""What training minimises: the chain's likelihood of the right conversation."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from kowairo.speakers import windows
from kowairo.speakers.chain import MOVES, advance
from kowairo.training.lessons import Lesson
from kowairo.training.network import SpeakerNetwork

_QUOTES = 25
"""About so many in a window."""
_WRONG_SPEAKER, _WRONG_ADDRESSEE = 1e-5, 0.15
"""What a path with a wrong answer still counts for. Annotators disagree often on addressees."""


def loss(network: SpeakerNetwork, lessons: Sequence[Lesson]) -> Tensor:
    inputs = {
        k: torch.from_numpy(v) for k, v in windows.batch([view for view, _ in lessons]).items()
    }
    people, moves, guesses = network(**inputs)
    targets = torch.from_numpy(np.stack([answers for _, answers in lessons]))[:, : people.shape[1]]
    # Where two candidates are both right, their probabilities add up.
    own = -guesses.log_softmax(3).masked_fill(~targets, -1e4).logsumexp(3) * targets.any(2)
    by_layer: Tensor = own.sum((1, 2)) @ torch.tensor([1.0, 0.3])
    joint = _chain_loss(people, moves, targets, is_quote=inputs["shared"][..., MOVES] > 0)
    return (joint + 0.4 * by_layer.mean()) / (_QUOTES * len(lessons))


def _chain_loss(people: Tensor, moves: Tensor, targets: Tensor, is_quote: Tensor) -> Tensor:
    """Return minus the log of the right paths' share of all paths."""
    order = (~is_quote).byte().argsort(dim=1, stable=True)[:, : int(is_quote.sum(1).max())].T
    rows = torch.arange(len(people))
    presence, speaks, listens = people[rows, order].exp().unbind(-1)
    answers = targets[rows, order]
    allowed = torch.where(
        answers | ~answers.any(2, keepdim=True), 1, torch.tensor([_WRONG_SPEAKER, _WRONG_ADDRESSEE])
    )
    fits = speaks[..., None] * listens[..., None, :] * (1 - torch.eye(people.shape[2]))
    right = fits * allowed[..., :1] * allowed[..., None, :, 1]
    weights = moves[rows, order].exp().repeat(1, 2, 1).transpose(1, 2)[..., None, None]
    totals = _step_totals(torch.cat([fits, right], 1), weights, presence.repeat(1, 2, 1))
    every_path, right_paths = totals.log().chunk(2, 1)
    return ((every_path - right_paths) * is_quote[rows, order]).sum()


def _step_totals(fits: Tensor, weights: Tensor, presence: Tensor) -> Tensor:
    """Run the chain forward. The product of the totals is the weight of all its paths."""
    totals = []
    pairs: Any = None
    steps: Any = zip(fits, weights, presence, strict=True)
    for fit, weight, there in steps:
        ahead = (
            there[:, :, None] * there[:, None] if pairs is None else advance(pairs, weight, there)
        )
        pairs = ahead * fit
        totals.append(pairs.sum((1, 2)) + 1e-18)
        pairs = pairs / totals[-1][:, None, None]
    return torch.stack(totals)
