"""The training examples and loop: pre-training on Japanese alone, then fine-tuning.

In pre-training a speaker's vector comes from a tally of their other Japanese lines. In fine-tuning
it comes from the English encoder.
"""

import logging
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from kowairo import files
from kowairo.arrays import Floats, Ints
from kowairo.evaluate.voices import Spoken
from kowairo.japanese import morphology
from kowairo.japanese.masks import Mask, Masked, mask_endings, mask_voice
from kowairo.japanese.speech import Speech
from kowairo.training.networks import optimizers_for
from kowairo.training.voices.corpus import Dataset
from kowairo.training.voices.english import Speakers
from kowairo.training.voices.japanese import (
    JapaneseEncoder,
    MaskedLM,
    TallyEncoder,
    log_probabilities,
    rounded,
)
from kowairo.voices.features import WordVectors
from kowairo.voices.model import Contexts, Turn, source_words
from kowairo.voices.sheets import COLUMNS, SUFFIX, tally

IGNORED = -1
_ENDINGS_EVERY = 3


@dataclass(frozen=True)
class Examples:
    """Each line twice: under the paper's masks, and with its endings masked."""

    prepared: Contexts
    answers: Ints
    """For each mask; IGNORED by the loss if it is too rare, or a pronoun in the endings view."""
    lines: Ints
    """For each mask, its line."""
    paper_masks: Ints
    """The masks that are the paper's."""
    tallies: Floats
    """For each line, its counts of pronouns, politeness and endings."""
    source: csr_array | None = None
    """For each mask, the words of its line's English."""

    def of_epoch(self, epoch: int) -> Ints:
        """Return the masks to learn from: the paper's, and the endings of some of the lines."""
        chosen = self.lines % _ENDINGS_EVERY == epoch % _ENDINGS_EVERY
        chosen[self.paper_masks] = True
        return np.flatnonzero(chosen & (self.answers != IGNORED))

    def english(self, batch: Ints) -> Tensor:
        assert self.source is not None
        return torch.as_tensor(self.source[batch].toarray())


def make_examples(
    lines: Iterable[str],
    encoder: JapaneseEncoder,
    answers: Sequence[str],
    seen: Callable[[int, Masked], object] = lambda line, speech: None,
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
                seen(number, speech)
                yield speech

    prepared = encoder.prepare(speeches())
    answer, line, papers = np.array(rows, np.int64).reshape(-1, 3).T
    counts = np.array(tallies, np.float32).reshape(-1, COLUMNS)
    return Examples(prepared, answer, line, np.flatnonzero(papers), counts)


def paired_examples(
    lines: Sequence[Spoken], encoder: JapaneseEncoder, answers: Sequence[str], vectors: WordVectors
) -> tuple[Examples, list[Mask]]:
    """Return examples with their English, and all their masks."""
    turns: list[Turn] = []

    def keep(line: int, speech: Masked) -> None:
        turns.append(Turn(speech, english=lines[line].english))

    examples = make_examples((line.text for line in lines), encoder, answers, keep)
    masks = [mask for turn in turns for mask in turn.speech.masks]
    return replace(examples, source=source_words(turns, vectors.numbers)), masks


_log = logging.getLogger(__name__)
_REPORTS = 50


def shuffled_batches(examples: Examples, masks: Ints, size: int, seed: int) -> list[Ints]:
    rng = np.random.default_rng(seed)
    keys = rng.random(len(examples.tallies))[examples.lines[masks]]
    batches = list(examples.prepared.batches(masks[keys.argsort(kind="stable")], size))
    rng.shuffle(batches)
    return batches


def fit(
    optimizers: Sequence[torch.optim.Optimizer],
    losses: Callable[[Ints], Tensor],
    batches: Sequence[Ints],
    progress: Path | None = None,
) -> None:
    """Minimise the masks' losses, with linear warm-up and decay.

    The state is kept in the file `progress`, so that a run that was stopped goes on from there.
    """
    groups = [group for optimizer in optimizers for group in optimizer.param_groups]
    weights = [weight for group in groups for weight in group["params"]]
    rates, size = [group["lr"] for group in groups], sum(map(len, batches)) / len(batches)
    first, recent = _resume(progress, weights, optimizers), []
    for step, batch in enumerate(batches[first:], first):
        done = step / len(batches)
        for group, rate in zip((g for o in optimizers for g in o.param_groups), rates, strict=True):
            group["lr"] = rate * min(0.05 + 25 * done, 1.01 - done)
        with mixed_precision():
            loss = losses(rounded(batch))[: len(batch)].sum() / size
        loss.backward()  # type: ignore[no-untyped-call]
        for optimizer in optimizers:
            with mixed_precision():
                optimizer.step()
            optimizer.zero_grad()
        recent.append(loss.item())
        if progress and len(recent) >= len(batches) / _REPORTS:
            _log.info("%.0f%%: loss %.3f", 100 * done, np.mean(recent))
            recent.clear()
            states = [optimizer.state_dict() for optimizer in optimizers]
            files.write_bytes(progress, pickle.dumps((step + 1, weights, states)))


def _resume(
    progress: Path | None, weights: Sequence[Tensor], optimizers: Sequence[torch.optim.Optimizer]
) -> int:
    if not (progress and progress.exists()):
        return 0
    step, kept, states = pickle.loads(progress.read_bytes())
    for weight, value in zip(weights, kept, strict=True):
        weight.data.copy_(value)
    for optimizer, state in zip(optimizers, states, strict=True):
        optimizer.load_state_dict(state)
    return int(step)


def mixed_precision() -> torch.autocast:
    """Multiply in bfloat16 on a processor that has instructions for it: four times as fast."""
    return torch.autocast("cpu", enabled=bool(torch.cpu.get_capabilities().get("avx512_bf16")))


_SPEAKER_DROPOUT = 0.2
"""How often the speaker is withheld, so that the model also works without one."""
_BATCH = 6144


def pretrain(
    lm: MaskedLM, examples: Examples, sizes: Sequence[int], epochs: int, progress: Path
) -> None:
    """Train in place. `sizes` has the number of lines of each speaker, in order."""
    tally_encoder = TallyEncoder()
    speakers = np.repeat(np.arange(len(sizes)), sizes)
    totals = np.add.reduceat(examples.tallies, np.cumsum([0, *sizes[:-1]]))
    masks_in_line = np.bincount(examples.lines[examples.paper_masks], minlength=len(speakers))

    def losses(batch: Ints) -> Tensor:
        lines = examples.lines[batch]
        own = torch.from_numpy(examples.tallies[lines])
        others = torch.from_numpy(totals[speakers[lines]]) - own
        voices = tally_encoder(others * (torch.rand(len(batch), 1) > _SPEAKER_DROPOUT))
        scores = lm.fill(lm.japanese.read(examples.prepared, batch), voices)
        sheets = (log_probabilities(lm.sheet(voices).float()) * own[:, : SUFFIX.start]).sum(1)
        sheets /= -torch.from_numpy(masks_in_line[lines].clip(1))
        answers = torch.from_numpy(examples.answers[batch])
        return nn.functional.cross_entropy(scores, answers, reduction="none") + 0.2 * sheets

    lm.source.requires_grad_(False)
    optimizers = optimizers_for(nn.ModuleList([lm, tally_encoder]))
    for optimizer, learning_rate in zip(optimizers, (4e-3, 8e-3), strict=True):
        optimizer.param_groups[0]["lr"] = learning_rate
    batches = [
        batch
        for epoch in range(epochs)
        for batch in shuffled_batches(examples, examples.of_epoch(epoch), _BATCH, epoch)
    ]
    fit(optimizers, losses, batches, progress)
    lm.source.requires_grad_(True)


Frozen = Literal["nothing", "body", "body and head"]

_ERA_KNOWN, _TRANSLATOR_KNOWN, _SPEAKER_KNOWN, _ENGLISH_KNOWN = 0.6, 0.4, 0.92, 0.75
"""How often each is given. The model must also work without them."""
_SOURCE_RATE = 1e-2


def fine_tune(
    lm: MaskedLM,
    speakers: Speakers,
    dataset: Dataset,
    examples: Examples,
    ties: Tensor,
    frozen: Frozen = "nothing",
) -> None:
    """Train in place, on the lines of the ties that are true in `ties`."""
    japanese = lm.japanese
    trained = nn.ModuleList([lm, speakers]).train()
    japanese.body.requires_grad_(frozen == "nothing")
    japanese.head.requires_grad_(frozen != "body and head")
    vectors = [speakers.addressee.bias, speakers.translators.weight, speakers.eras.weight]
    english = [*speakers.english.parameters(), speakers.addressee.weight]
    own = [*japanese.parameters(), *lm.projection.parameters()]
    groups = [
        {"params": own, "lr": japanese.learning_rate},
        {"params": english, "lr": speakers.english.learning_rate},
        {"params": vectors, "lr": 3e-3},
        {"params": [lm.source.weight], "lr": _SOURCE_RATE},
    ]

    def losses(batch: Ints) -> Tensor:
        rows = torch.as_tensor(dataset.line_ties[examples.lines[batch]])
        draw, with_speaker, with_english = torch.rand(3, len(batch), 1)
        era, translator = speakers.offsets(dataset, rows)
        voices = speakers.of(dataset, rows)
        voices = voices + (draw < _ERA_KNOWN) * era + (draw < _TRANSLATOR_KNOWN) * translator
        voices = voices + speakers.english.noise * torch.randn_like(voices)
        scores = lm.fill(
            japanese.read(examples.prepared, batch),
            voices * (with_speaker < _SPEAKER_KNOWN),
            examples.english(batch) * (with_english < _ENGLISH_KNOWN),
        )
        answers = torch.as_tensor(examples.answers[batch])
        return nn.functional.cross_entropy(scores, answers, reduction="none")

    masks = examples.of_epoch(0)
    allowed = ties.cpu().numpy()[dataset.line_ties[examples.lines[masks]]]
    batches = shuffled_batches(examples, masks[allowed], japanese.batch, 0)
    fit([torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0, fused=True)], losses, batches)
    trained.eval()
