"""The training loop."""

import logging
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from kowairo.arrays import Bools
from kowairo.speakers import windows
from kowairo.speakers.beliefs import Beliefs, tiling
from kowairo.speakers.windows import CANDIDATES, LENGTH, Window
from kowairo.training.examples import Example
from kowairo.training.network import SpeakerNetwork

_log = logging.getLogger(__name__)
_BATCH = 8
_SHUFFLED_BOOKS = 40


class Lesson(NamedTuple):
    view: Window
    targets: Bools
    """[events, candidates + nobody, speaker + addressee]; all false where there is no answer."""
    beliefs: Beliefs


def fit(
    network: SpeakerNetwork,
    syllabus: Callable[[int], Sequence[Example]],
    epochs: int,
    rate: float,
    seed: int = 0,
    room: int = CANDIDATES,
    checkpoint: Callable[[SpeakerNetwork], None] = lambda network: None,
) -> None:
    """Train in place, ending on a moving average of the weights. `syllabus` gives each epoch's books."""
    torch.manual_seed(seed)
    chance = np.random.default_rng(seed)
    words = network.text.words.weight
    groups = [
        {"params": [p for p in network.parameters() if p is not words]},
        {"params": [words], "weight_decay": 0.0},
    ]
    optimizer = torch.optim.AdamW(groups, rate, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.99))
    network.train()
    for epoch in range(epochs):
        books = syllabus(epoch)
        expected = sum(_count(book) for book in books) / _BATCH
        lessons, losses = _lessons(books, chance, room), []
        while group := list(islice(lessons, _BATCH)):
            done = (epoch + min(len(losses) / expected, 1)) / epochs
            for options in optimizer.param_groups:
                options["lr"] = rate * min(0.05 + done * 25, 1.02 - done)
            loss = _loss(network, group)
            optimizer.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            average.update_parameters(network)
            losses.append(loss.item())
        _log.info("epoch %d of %d: loss %.3f", epoch + 1, epochs, np.mean(losses))
        checkpoint(network)
    network.load_state_dict(average.module.state_dict())
    network.eval()


def _count(book: Example) -> int:
    return len(tiling(len(book.script.timeline), LENGTH, LENGTH // 2))


def _lessons(books: Sequence[Example], chance: np.random.Generator, room: int) -> Iterator[Lesson]:
    """Yield one epoch's windows, shuffled across a few dozen books at a time."""
    parts = -(-sum(_count(book) > 4 for book in books) // _SHUFFLED_BOOKS)
    for part in np.array_split(chance.permutation(len(books)), max(parts, 1)):
        beliefs = {int(index): Beliefs(len(books[index].script.timeline)) for index in part}
        lessons = [
            each
            for index, b in beliefs.items()
            for each in _book_lessons(books[index], b, chance, room)
        ]
        yield from (lessons[index] for index in chance.permutation(len(lessons)))
        for index, found in beliefs.items():
            books[index].guesses = found.guesses()


def _book_lessons(
    book: Example, beliefs: Beliefs, chance: np.random.Generator, room: int
) -> Iterator[Lesson]:
    script = book.script
    second_pass = book.guesses is not None and chance.random() < 0.7
    guesses = book.guesses if book.guesses and second_pass else windows.first_guesses(script)
    habits = windows.learn_habits(script, guesses)
    events, of_quote = len(script.timeline), script.timeline.of_quote
    # A few answers are given away, as a reviewer would, so that the network learns to spread them.
    speakers = book.answers[:, :-1, 0]
    given = (speakers.sum(1) == 1) & (
        chance.random(len(of_quote)) < chance.choice([0, 0, 0, 0.03, 0.1])
    )
    fixed = np.full(events, -1)
    fixed[of_quote[given]] = speakers[given].argmax(1)
    for first in tiling(events, LENGTH, int(chance.integers(LENGTH // 4, LENGTH + LENGTH // 4))):
        view = windows.window(script, habits, first, fixed, room)
        targets = _targets(book, view)
        if targets[..., 0].any():
            yield Lesson(view._replace(cells=view.cells.astype(np.float16)), targets, beliefs)


def _targets(book: Example, view: Window) -> Bools:
    of_quote = book.script.timeline.of_quote
    quotes = slice(*np.searchsorted(of_quote, [view.first, view.first + LENGTH]))
    present = view.people >= 0
    right = book.answers[quotes][:, view.people] & present[:, None]
    unnamed = ~right[..., 0].any(1, keepdims=True)
    right[..., 0] |= book.stand_ins[quotes][:, view.people] & present & unnamed
    nobody = book.answers[quotes, -1] & ~right.any(1)
    targets = np.zeros((LENGTH, len(present) + 1, 2), bool)
    targets[of_quote[quotes] - view.first] = np.concatenate([right, nobody[:, None]], 1)
    return targets


def _loss(network: SpeakerNetwork, lessons: Sequence[Lesson]) -> Tensor:
    inputs = {
        k: torch.from_numpy(v) for k, v in windows.batch([each.view for each in lessons]).items()
    }
    inputs["cells"] = inputs["cells"].float()
    logits = torch.stack(network(**inputs)).log_softmax(3)
    for lesson, found in zip(lessons, logits[-1].detach().exp().numpy(), strict=True):
        lesson.beliefs.add(lesson.view, found)
    targets = torch.from_numpy(np.stack([each.targets for each in lessons]))[:, : logits.shape[2]]
    # Where two candidates are both right, their probabilities add up.
    losses = -logits.masked_fill(~targets, -1e4).logsumexp(3) * targets.any(2)
    by_layer = losses.sum((1, 2)) @ torch.tensor([1.0, 0.3]) / (25 * len(lessons))
    return by_layer[-1] + 0.4 * by_layer[:-1].mean()
