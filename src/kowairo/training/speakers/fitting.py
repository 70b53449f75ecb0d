"""Sampling windows, the CRF's negative log-likelihood, and the training loop."""

import logging
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from kowairo.arrays import Bools
from kowairo.speakers import windows
from kowairo.speakers.crf import TRANSITIONS, advance
from kowairo.speakers.events import RESERVED
from kowairo.speakers.windows import CANDIDATES, LENGTH, PRIOR_FEATURES, Window
from kowairo.training.networks import optimizers_for
from kowairo.training.speakers.examples import Example
from kowairo.training.speakers.network import SpeakerNetwork

_LIKELIEST, _SAMPLED = 7, 2
_DROPPED_WORDS = 0.15
_DROPPED_SHARES = 0.3


class LabelledWindow(NamedTuple):
    view: Window
    targets: Bools
    """[events, candidates, speaker + addressee]; all false where there is no answer."""


def draw(books: Sequence[Example], chance: np.random.Generator) -> list[LabelledWindow]:
    """Return windows that cover the books once, shuffled."""
    samples = []
    for book in books:
        offset = int(chance.integers(LENGTH // 4, LENGTH + LENGTH // 4))
        for first in windows.tiling(book.features, LENGTH, offset):
            view = _padded(windows.window(book.features, first))
            sample = _augmented(view, _targets(book, view), chance)
            if sample.targets[..., 0].any():
                samples.append(sample)
    return [samples[index] for index in chance.permutation(len(samples))]


def _padded(view: Window) -> Window:
    """Fill the places that a small cast leaves free, so that all windows are of one width."""
    free = 0, CANDIDATES - len(view.people)
    return view._replace(
        people=np.pad(view.people, free, constant_values=-1),
        cells=np.pad(view.cells, [(0, 0), free, (0, 0)]),
    )


def batch(views: Sequence[Window]) -> dict[str, Tensor]:
    """Stack windows of one width into the network's inputs, padding with zeros."""
    inputs = [view.inputs() for view in views]
    return {
        name: pad_sequence([torch.from_numpy(own[name][0]) for own in inputs], batch_first=True)
        for name in inputs[0]
    }


def _targets(book: Example, view: Window) -> Bools:
    people, present = view.people[1:], view.people[1:] >= 0
    right = book.answers[view.quotes][:, people] & present[:, None]
    unnamed = ~right[..., 0].any(1, keepdims=True)
    right[..., 0] |= book.stand_ins[view.quotes][:, people] & present & unnamed
    stranger = book.answers[view.quotes, -1] & ~right.any(1)
    targets = np.zeros((LENGTH, CANDIDATES, 2), bool)
    at = book.features.timeline.of_quote[view.quotes] - view.first
    targets[at] = np.concatenate([stranger[:, None], right], 1)
    pronouns = book.pronouns[view.first : view.first + LENGTH, None]
    targets[: len(pronouns), :, 0] |= (pronouns == view.people) & (pronouns >= 0)
    return targets


def _augmented(view: Window, targets: Bools, chance: np.random.Generator) -> LabelledWindow:
    """Hide some words, and at times the CRF's conclusions, so that none is leaned on.

    Only a sample of the unlikely candidates is kept, which is a third less work.
    """
    rest = _LIKELIEST + np.sort(chance.permutation(CANDIDATES - _LIKELIEST)[:_SAMPLED])
    slots = np.r_[:_LIKELIEST, rest]
    cells = view.cells[:, slots]
    cells[..., 3:PRIOR_FEATURES] *= chance.random() > _DROPPED_SHARES
    hidden = chance.random(len(view.words)) < _DROPPED_WORDS
    words = np.where(hidden, RESERVED.index("<rare>"), view.words)
    return LabelledWindow(
        view._replace(people=view.people[slots], cells=cells, words=words), targets[:, slots]
    )


_QUOTES = 25
"""About so many in a window."""
_WRONG_SPEAKER, _WRONG_ADDRESSEE = 1e-5, 0.15
"""What a path with a wrong answer still counts for. Annotators disagree often on addressees."""


def loss(network: SpeakerNetwork, samples: Sequence[LabelledWindow]) -> Tensor:
    inputs = batch([view for view, _ in samples])
    people, transitions, guesses = network(**inputs)
    targets = torch.from_numpy(np.stack([answers for _, answers in samples]))[:, : people.shape[1]]
    # Where two candidates are both right, their probabilities add up.
    own = -guesses.log_softmax(3).masked_fill(~targets, -1e4).logsumexp(3) * targets.any(2)
    by_layer: Tensor = own.sum((1, 2)) @ torch.tensor([1.0, 0.3])
    joint = _crf_loss(people, transitions, targets, is_quote=inputs["shared"][..., TRANSITIONS] > 0)
    return (joint + 0.4 * by_layer.mean()) / (_QUOTES * len(samples))


def _crf_loss(people: Tensor, transitions: Tensor, targets: Tensor, is_quote: Tensor) -> Tensor:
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
    weights = transitions[rows, order].exp().repeat(1, 2, 1).transpose(1, 2)[..., None, None]
    totals = _step_totals(torch.cat([fits, right], 1), weights, presence.repeat(1, 2, 1))
    every_path, right_paths = totals.log().chunk(2, 1)
    return ((every_path - right_paths) * is_quote[rows, order]).sum()


def _step_totals(fits: Tensor, weights: Tensor, presence: Tensor) -> Tensor:
    """Run the CRF forward. The product of the totals is the weight of all its paths."""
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


_log = logging.getLogger(__name__)
_BATCH = 8


def fit(
    network: SpeakerNetwork,
    dataset: Callable[[int], Sequence[Example]],
    epochs: int,
    rate: float,
    seed: int = 0,
) -> None:
    """Train in place, to a moving average of the weights. `dataset` gives each epoch's books."""
    torch.manual_seed(seed)
    chance = np.random.default_rng(seed)
    optimizers = optimizers_for(network)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.99))  # type: ignore[no-untyped-call]
    network.train()
    for epoch in range(epochs):
        samples, losses = draw(dataset(epoch), chance), []
        for at in range(0, len(samples), _BATCH):
            batch_loss = loss(network, samples[at : at + _BATCH])
            network.zero_grad()
            batch_loss.backward()  # type: ignore[no-untyped-call]
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, error_if_nonfinite=True)
            done = (epoch + at / len(samples)) / epochs
            for optimizer in optimizers:
                optimizer.param_groups[0]["lr"] = rate * min(0.05 + done * 25, 1.02 - done)
                optimizer.step()
            average.update_parameters(network)
            losses.append(batch_loss.item())
        _log.info("epoch %d of %d: loss %.3f", epoch + 1, epochs, np.mean(losses))
    network.load_state_dict(average.module.state_dict())
    network.eval()
