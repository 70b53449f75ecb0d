"""The training examples and loop: pre-training on Japanese alone, then fine-tuning.

A speaker's vector is made from a tally of their other lines, where the English will later give it.
"""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn

from kowairo.arrays import Floats, Ints
from kowairo.japanese import morphology
from kowairo.japanese.masks import Masked, mask_endings, mask_voice
from kowairo.training.networks import optimizers_for
from kowairo.training.voices.corpus import Dataset
from kowairo.training.voices.english import Speakers
from kowairo.training.voices.japanese import Filler, JapaneseEncoder, Profiler, log_shares
from kowairo.voices.sheets import COLUMNS, SUFFIX, tally

UNTAUGHT = -1


@dataclass(frozen=True)
class Examples:
    """Each line twice: under the paper's masks, and with its endings hidden."""

    prepared: Any
    answers: Ints
    """For each mask; UNTAUGHT if its answer is too rare, or it only hides a pronoun from view."""
    lines: Ints
    """For each mask, its line."""
    by_the_paper: Ints
    """The masks that are the paper's."""
    tallies: Floats
    """For each line."""

    def taught(self) -> Ints:
        return np.flatnonzero(self.answers != UNTAUGHT)


def lessons(lines: Iterable[str], encoder: JapaneseEncoder, answers: Sequence[str]) -> Examples:
    numbers = {answer: number for number, answer in enumerate(answers)}
    rows: list[tuple[int, int, bool]] = []
    tallies = []

    # A generator, since the words of half a million lines would not fit in memory.
    def speeches() -> Iterator[Masked]:
        for number, line in enumerate(lines):
            words = morphology.words(line)
            tallies.append(tally(words))
            for speech, is_papers in (mask_voice(words), True), (mask_endings(words), False):
                for mask in speech.masks:
                    answer = mask.answer if is_papers or mask.kind == "ending" else None
                    rows.append((numbers.get(answer, UNTAUGHT), number, is_papers))  # type: ignore[arg-type]
                yield speech

    prepared = encoder.prepare(speeches())
    answer, line, papers = np.array(rows, np.int64).reshape(-1, 3).T
    counts = np.array(tallies, np.float32).reshape(-1, COLUMNS)
    return Examples(prepared, answer, line, np.flatnonzero(papers), counts)


_log = logging.getLogger(__name__)
_RUN = 4
"""Masks are shuffled in runs, so that an encoder of whole speeches reads fewer of them."""


def fit(
    optimizers: Sequence[torch.optim.Optimizer],
    loss: Callable[[Ints], Tensor],
    masks: Ints,
    *,
    epochs: int,
    batch: int,
) -> None:
    """Lower a loss on batches of masks. Each group's rate rises briefly and then falls to zero."""
    groups = [(g, g["lr"]) for optimizer in optimizers for g in optimizer.param_groups]
    batches = [each for epoch in range(epochs) for each in _batches(masks, batch, epoch)]
    losses = []
    for step, each in enumerate(batches):
        done = step / len(batches)
        for group, rate in groups:
            group["lr"] = rate * min(0.05 + 25 * done, 1.01 - done)
        value = loss(each)
        value.backward()  # type: ignore[no-untyped-call]
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()
        losses.append(value.item())
        if len(losses) >= len(batches) / 10:
            _log.info("%.0f%%: loss %.3f", 100 * done, np.mean(losses))
            losses.clear()


def _batches(masks: Ints, size: int, seed: int) -> Iterator[Ints]:
    keys = np.random.default_rng(seed).random(len(masks) // _RUN + 1).repeat(_RUN)[: len(masks)]
    yield from np.array_split(masks[keys.argsort(kind="stable")], -(-len(masks) // size))


_FORGOTTEN = 0.2
"""How often the speaker is withheld, so that the model also works without one."""


def pretrain(filler: Filler, lessons: Examples, turns: Sequence[int], epochs: int) -> Profiler:
    """Train in place. `turns` has the number of lines of each speaker in turn."""
    profiler = Profiler()
    speakers = np.repeat(np.arange(len(turns)), turns)
    totals = np.add.reduceat(lessons.tallies, np.cumsum([0, *turns[:-1]]))
    masks_in_line = np.bincount(lessons.lines)

    def loss(masks: Ints) -> Tensor:
        lines = lessons.lines[masks]
        own = torch.from_numpy(lessons.tallies[lines])
        others = torch.from_numpy(totals[speakers[lines]]) - own
        voices = profiler(others * (torch.rand(len(masks), 1) > _FORGOTTEN))
        scores = filler.fill(filler.japanese.read(lessons.prepared, masks), voices)
        sheets = (log_shares(filler.sheet(voices)) * own[:, : SUFFIX.start]).sum(1)
        sheets /= -torch.from_numpy(masks_in_line[lines])
        answers = torch.from_numpy(lessons.answers[masks])
        return nn.functional.cross_entropy(scores, answers) + 0.3 * sheets.mean()

    optimizers = optimizers_for(nn.ModuleList([filler, profiler]))
    for optimizer, rate in zip(optimizers, (4e-3, 8e-3), strict=True):
        optimizer.param_groups[0]["lr"] = rate
    fit(optimizers, loss, lessons.taught(), epochs=epochs, batch=2048)
    return profiler


Frozen = Literal["nothing", "body", "body and head"]

_ERA_KNOWN, _TRANSLATOR_KNOWN = 0.6, 0.4
"""How often each is given. The model must also work with the era alone, and with neither."""


def tune(
    filler: Filler,
    speakers: Speakers | None,
    course: Dataset,
    lessons: Examples,
    masks: Ints,
    frozen: Frozen = "nothing",
) -> None:
    """Train in place. With no speakers, this is the control."""
    japanese = filler.japanese
    trained = nn.ModuleList([filler, *filter(None, [speakers])]).train()
    japanese.body.requires_grad_(frozen == "nothing")
    japanese.head.requires_grad_(frozen != "body and head")
    groups = [{"params": list(filler.parameters()), "lr": japanese.rate}]
    if speakers:
        vectors = [speakers.addressee.bias, speakers.translators.weight, speakers.eras.weight]
        english = [*speakers.english.parameters(), speakers.addressee.weight]
        groups += [
            {"params": english, "lr": speakers.english.rate},
            {"params": vectors, "lr": 3e-3},
        ]

    def loss(batch: Ints) -> Tensor:
        ties = torch.as_tensor(course.line_ties[lessons.lines[batch]])
        voices = None
        if speakers:
            draw, (era, translator) = torch.rand(len(batch), 1), speakers.habits(course, ties)
            voices = speakers.neutral(speakers.own(course, ties), course.ties[ties])
            voices = voices + (draw < _ERA_KNOWN) * era + (draw < _TRANSLATOR_KNOWN) * translator
            voices = voices + speakers.english.noise * torch.randn_like(voices)
        scores = filler.fill(japanese.read(lessons.prepared, batch), voices)
        return nn.functional.cross_entropy(scores, torch.as_tensor(lessons.answers[batch]))

    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0, fused=True)
    fit([optimizer], loss, masks, epochs=1, batch=japanese.batch)
    trained.eval()
