"""Writing a trained voice model as the files that the product runs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from kowairo import files
from kowairo.training import save_manifest
from kowairo.training.networks import save_onnx
from kowairo.training.voices.corpus import PRESENT_DAY
from kowairo.training.voices.english import PooledEncoder, Speakers
from kowairo.training.voices.japanese import MaskedLM, log_probabilities
from kowairo.voices import model
from kowairo.voices.features import WordVectors
from kowairo.voices.model import Manifest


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

    def forward(self, pieces: Tensor, places: Tensor, voices: Tensor, source: Tensor) -> Tensor:
        return self.lm.fill(self.lm.japanese.body(pieces, places), voices, source)


def save(
    folder: Path,
    tuned: tuple[MaskedLM, Speakers],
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
    japanese = {
        "pieces": torch.ones(2, 4, 3, dtype=torch.long),
        "places": torch.arange(5),
        "voices": torch.zeros(5, lm.width),
        "source": torch.zeros(5, model.SOURCE_WORDS),
    }
    axes = {each: {0: f"{each}_rows"} for each in english}
    outputs = ["own", "neutral", "today", "shares"]
    save_onnx(_English(speakers, lm), english, outputs, axes, folder / model.SPEAKERS)
    axes = {each: {0: "masks"} for each in japanese} | {"pieces": {0: "parts", 1: "length"}}
    save_onnx(_Japanese(lm), japanese, ["scores"], axes, folder / model.MASKS)
    np.save(folder / model.VECTORS, vectors.table.astype(np.float16))
    files.write_bytes(folder / model.WORDS, "\n".join(vectors.numbers).encode())
    files.write_bytes(folder / model.PIECES, "\n".join(pieces).encode())
    save_manifest(manifest, folder / model.MANIFEST)
