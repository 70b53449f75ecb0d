"""Writing a trained voice model as the files that the product runs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from kowairo import files
from kowairo.training.networks import save_manifest, save_onnx
from kowairo.training.voices.corpus import PRESENT_DAY
from kowairo.training.voices.english import PooledEncoder, Speakers
from kowairo.training.voices.japanese import MaskedLM, log_probabilities
from kowairo.voices import model
from kowairo.voices.features import WordVectors
from kowairo.voices.model import REACH, Manifest


class _English(nn.Module):
    def __init__(self, speakers: Speakers, lm: MaskedLM) -> None:
        super().__init__()
        self.speakers, self.lm = speakers, lm

    def forward(self, characters: Tensor, ties: Tensor, speakers: Tensor) -> tuple[Tensor, ...]:
        own = self.speakers.english(characters)
        neutral = self.speakers.neutral(own[speakers], ties)
        today = neutral + self.speakers.eras.weight[PRESENT_DAY]
        scores = torch.cat([self.lm.sheet(today), self.speakers.suffix_scores(today, ties)], 1)
        return own, neutral, today, log_probabilities(scores).exp()


class _Japanese(nn.Module):
    def __init__(self, lm: MaskedLM) -> None:
        super().__init__()
        self.lm = lm

    def forward(self, windows: Tensor, voices: Tensor | None = None) -> Tensor:
        outputs = self.lm.japanese.body(windows)
        return self.lm.fill(outputs, voices)


def save(
    folder: Path,
    tuned: tuple[MaskedLM, Speakers],
    control: MaskedLM,
    vectors: WordVectors,
    pieces: Sequence[str],
    manifest: Manifest,
) -> None:
    files.make_folder(folder)
    lm, speakers = tuned
    assert isinstance(speakers.english, PooledEncoder)
    english = {
        "characters": speakers.english.mean.repeat(2, 1),
        "ties": speakers.mean.repeat(3, 1),
        "speakers": torch.zeros(3, dtype=torch.long),
    }
    windows = {"windows": torch.ones(2, 2 * REACH + 1, dtype=torch.long)}
    voices = {"voices": torch.zeros(2, lm.width)}
    for module, inputs, outputs, name in (
        (
            _English(speakers, lm),
            english,
            ["own", "neutral", "today", "shares"],
            model.SPEAKERS,
        ),
        (_Japanese(lm), windows | voices, ["scores"], model.MASKS),
        (_Japanese(control), windows, ["scores"], model.CONTROL),
    ):
        axes = {each: {0: f"{each}_rows"} for each in inputs}
        save_onnx(module, inputs, outputs, axes, folder / name)
    np.save(folder / model.VECTORS, vectors.table.astype(np.float16))
    files.write_bytes(folder / model.WORDS, "\n".join(vectors.numbers).encode())
    files.write_bytes(folder / model.PIECES, "\n".join(pieces).encode())
    save_manifest(manifest, folder / model.MANIFEST)
