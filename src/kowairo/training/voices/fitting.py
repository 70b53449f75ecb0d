"""The training examples and loop: pre-training on Japanese alone, then fine-tuning.

In pre-training a speaker's vector comes from a tally of their other Japanese lines. In fine-tuning
it comes from the English encoder.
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
from kowairo.japanese.speech import Speech
from kowairo.training.networks import optimizers_for
from kowairo.training.voices.corpus import Dataset
from kowairo.training.voices.english import Speakers
from kowairo.training.voices.japanese import (
    JapaneseEncoder,
    MaskedLM,
    TallyEncoder,
    log_probabilities,
)
from kowairo.voices.sheets import COLUMNS, SUFFIX, tally

IGNORED = -1


@dataclass(frozen=True)
class Examples:
    """Each line twice: under the paper's masks, and with its endings masked."""

    prepared: Any
    answers: Ints
    """For each mask; IGNORED by the loss if it is too rare, or a pronoun in the endings view."""
    lines: Ints
    """For each mask, its line."""
    paper_masks: Ints
    """The masks that are the paper's."""
    tallies: Floats
    """For each line, its counts of pronouns, politeness and endings."""

    def labelled(self) -> Ints:
        return np.flatnonzero(self.answers != IGNORED)


def make_examples(
    lines: Iterable[str], encoder: JapaneseEncoder, answers: Sequence[str]
) -> Examples:
    numbers = {answer: number for number, answer in enumerate(answers)}
    rows: list[tuple[int, int, bool]] = []
    tallies = []

    # A generator, since the words of half a million lines would not fit in memory.
    def speeches() -> Iterator[Masked]:
        for number, line in enumerate(lines):
            own, words = Speech(line), morphology.words(line)
            tallies.append(tally(own))
            for speech, is_papers in (mask_voice(words), True), (mask_endings(own), False):
                for mask in speech.masks:
                    answer = mask.answer if is_papers or mask.kind == "ending" else None
                    rows.append((numbers.get(answer, IGNORED), number, is_papers))  # type: ignore[arg-type]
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
    """Minimise a loss over batches of masks, with linear warm-up and decay."""
    groups = [(g, g["lr"]) for optimizer in optimizers for g in optimizer.param_groups]
    batches = [each for epoch in range(epochs) for each in _batches(masks, batch, epoch)]
    losses = []
    for step, each in enumerate(batches):
        done = step / len(batches)
        for group, learning_rate in groups:
            group["lr"] = learning_rate * min(0.05 + 25 * done, 1.01 - done)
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


_SPEAKER_DROPOUT = 0.2
"""How often the speaker is withheld, so that the model also works without one."""


def pretrain(lm: MaskedLM, examples: Examples, sizes: Sequence[int], epochs: int) -> TallyEncoder:
    """Train in place. `sizes` has the number of lines of each speaker, in order."""
    tally_encoder = TallyEncoder()
    speakers = np.repeat(np.arange(len(sizes)), sizes)
    totals = np.add.reduceat(examples.tallies, np.cumsum([0, *sizes[:-1]]))
    masks_in_line = np.bincount(examples.lines)

    def loss(masks: Ints) -> Tensor:
        lines = examples.lines[masks]
        own = torch.from_numpy(examples.tallies[lines])
        others = torch.from_numpy(totals[speakers[lines]]) - own
        voices = tally_encoder(others * (torch.rand(len(masks), 1) > _SPEAKER_DROPOUT))
        scores = lm.fill(lm.japanese.read(examples.prepared, masks), voices)
        sheets = (log_probabilities(lm.sheet(voices)) * own[:, : SUFFIX.start]).sum(1)
        sheets /= -torch.from_numpy(masks_in_line[lines])
        answers = torch.from_numpy(examples.answers[masks])
        return nn.functional.cross_entropy(scores, answers) + 0.3 * sheets.mean()

    optimizers = optimizers_for(nn.ModuleList([lm, tally_encoder]))
    for optimizer, learning_rate in zip(optimizers, (4e-3, 8e-3), strict=True):
        optimizer.param_groups[0]["lr"] = learning_rate
    fit(optimizers, loss, examples.labelled(), epochs=epochs, batch=2048)
    return tally_encoder


Frozen = Literal["nothing", "body", "body and head"]

_ERA_KNOWN, _TRANSLATOR_KNOWN = 0.6, 0.4
"""How often each is given. The model must also work with the era alone, and with neither."""


def fine_tune(
    lm: MaskedLM,
    speakers: Speakers | None,
    dataset: Dataset,
    examples: Examples,
    masks: Ints,
    frozen: Frozen = "nothing",
) -> None:
    """Train in place. With no speakers, this is the control."""
    japanese = lm.japanese
    trained = nn.ModuleList([lm, *filter(None, [speakers])]).train()
    japanese.body.requires_grad_(frozen == "nothing")
    japanese.head.requires_grad_(frozen != "body and head")
    groups = [{"params": list(lm.parameters()), "lr": japanese.learning_rate}]
    if speakers:
        vectors = [speakers.addressee.bias, speakers.translators.weight, speakers.eras.weight]
        english = [*speakers.english.parameters(), speakers.addressee.weight]
        groups += [
            {"params": english, "lr": speakers.english.learning_rate},
            {"params": vectors, "lr": 3e-3},
        ]

    def loss(batch: Ints) -> Tensor:
        ties = torch.as_tensor(dataset.line_ties[examples.lines[batch]])
        voices = None
        if speakers:
            draw, (era, translator) = torch.rand(len(batch), 1), speakers.offsets(dataset, ties)
            voices = speakers.neutral(speakers.own(dataset, ties), dataset.ties[ties])
            voices = voices + (draw < _ERA_KNOWN) * era + (draw < _TRANSLATOR_KNOWN) * translator
            voices = voices + speakers.english.noise * torch.randn_like(voices)
        scores = lm.fill(japanese.read(examples.prepared, batch), voices)
        return nn.functional.cross_entropy(scores, torch.as_tensor(examples.answers[batch]))

    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0, fused=True)
    fit([optimizer], loss, masks, epochs=1, batch=japanese.batch)
    trained.eval()
