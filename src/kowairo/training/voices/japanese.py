"""The Japanese side: its vocabularies, the encoder around a mask, and the heads that fill it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from kowairo.arrays import Ints
from kowairo.japanese.masks import Masked
from kowairo.training.networks import zeroed
from kowairo.voices import model
from kowairo.voices.model import Contexts, contexts
from kowairo.voices.sheets import CHOICES, COLUMNS, SUFFIX

_PIECES = 11_000, 400, 1800
"""The words, classes and first characters in the vocabulary."""
_ANSWERS = 704


def pieces(speeches: Sequence[Masked]) -> list[str]:
    columns = zip(*(model.names(word) for speech in speeches for word in speech.words), strict=True)
    common = (Counter(names).most_common(n) for names, n in zip(columns, _PIECES, strict=True))
    return [*model.SPECIAL, *(name for counted in common for name, _ in counted)]


def answers(speeches: Sequence[Masked]) -> dict[str, str]:
    """Return the commonest answers, each with the usual spelling of its word."""
    usual: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for speech in speeches:
        for mask in speech.masks:
            usual[mask.answer][mask.usual] += 1
    common = sorted(usual, key=lambda answer: -usual[answer].total())[:_ANSWERS]
    return {answer: usual[answer].most_common(1)[0][0] for answer in common}


_NEAR = 3
"""The pieces on each side of a mask that also bypass the LSTM."""
_EMBEDDING, _STATE, _WIDTH = 96, 128, 256
_ROUND = 128
"""Masks are padded to a multiple of this, since each new shape costs a compiled kernel."""


class JapaneseEncoder(nn.Module):
    """A body, whose outputs at the masks are `width` wide, and a head from those to the answers."""

    width: int
    body: nn.Module
    head: nn.Module
    learning_rate: float
    """For fine-tuning."""
    batch: int
    """In pieces."""

    def prepare(self, speeches: Iterable[Masked]) -> Contexts:
        raise NotImplementedError

    def read(self, prepared: Contexts, batch: Ints) -> Tensor:
        """Return the body's outputs at a batch of the prepared masks."""
        return self.body(*map(torch.as_tensor, prepared.inputs(batch)))  # type: ignore[no-any-return]


def rounded(batch: Ints) -> Ints:
    return np.pad(batch, (0, -len(batch) % _ROUND), "edge")


class SmallEncoder(JapaneseEncoder):
    """A bidirectional LSTM over the line. On a CPU it learns faster than a transformer."""

    learning_rate, batch = 1e-3, 4096

    def __init__(self, pieces: Sequence[str], answers: int) -> None:
        super().__init__()
        self.vocabulary = {piece: number for number, piece in enumerate(pieces)}
        self.width = _WIDTH
        self.body = _Body(len(pieces))
        self.head = nn.Sequential(_Block(), nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, answers))

    def prepare(self, speeches: Iterable[Masked]) -> Contexts:
        return contexts(speeches, self.vocabulary)


class _Body(nn.Module):
    def __init__(self, pieces: int) -> None:
        super().__init__()
        self.pieces = nn.Embedding(pieces, _EMBEDDING)
        self.pieces.weight.data *= 0.2
        self.lstm = nn.LSTM(_EMBEDDING, _STATE, batch_first=True, bidirectional=True)
        self.mix = nn.Linear((2 * _NEAR + 1) * _EMBEDDING + 2 * _STATE, _WIDTH)
        self.block = _Block()
        self.norm = nn.LayerNorm(_WIDTH)

    def forward(self, pieces: Tensor, places: Tensor) -> Tensor:
        embedded = self._embedded(pieces)
        states = self.lstm(embedded)[0].flatten(0, 1).index_select(0, places)
        padded = nn.functional.pad(embedded.to(states.dtype), (0, 0, _NEAR, _NEAR)).flatten(0, 1)
        firsts = places + places // pieces.shape[1] * 2 * _NEAR
        around = (firsts[:, None] + torch.arange(2 * _NEAR + 1)).flatten()
        near = padded.index_select(0, around).view(-1, (2 * _NEAR + 1) * _EMBEDDING)
        return self.norm(self.block(self.mix(torch.cat([near, states], 1))))  # type: ignore[no-any-return]

    def _embedded(self, pieces: Tensor) -> Tensor:
        if not self.training:
            return self.pieces(pieces).sum(2)  # type: ignore[no-any-return]
        # The same sum, which trains faster but is exported as a loop.
        sums = nn.functional.embedding_bag(pieces.flatten(0, 1), self.pieces.weight, mode="sum")
        return sums.view(*pieces.shape[:2], -1)


class _Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(_WIDTH)
        self.up = nn.Linear(_WIDTH, 3 * _WIDTH)
        self.down = nn.Linear(3 * _WIDTH // 2, _WIDTH)

    def forward(self, hidden: Tensor) -> Tensor:
        gate, value = self.up(self.norm(hidden)).chunk(2, dim=-1)
        return hidden + self.down(nn.functional.silu(gate) * value)  # type: ignore[no-any-return]


VOICE = 32
"""The width of the space of Japanese voices."""


class MaskedLM(nn.Module):
    """A masked language model conditioned on a voice vector, with a head for voice sheets."""

    def __init__(self, japanese: JapaneseEncoder, width: int = VOICE) -> None:
        super().__init__()
        self.japanese, self.width = japanese, width
        same = width == japanese.width
        self.projection = nn.Identity() if same else nn.Linear(width, japanese.width, bias=False)
        self.sheet = nn.Linear(width, SUFFIX.start)
        self.source = zeroed(nn.Linear(model.SOURCE_WORDS, japanese.width, bias=False))

    def fill(self, outputs: Tensor, voices: Tensor, source: Tensor | None = None) -> Tensor:
        """A voice of zeros is no speaker. `source` has the words of the line's English."""
        shifted = outputs + self.projection(voices)
        return self.japanese.head(shifted if source is None else shifted + self.source(source))  # type: ignore[no-any-return]


def log_probabilities(scores: Tensor) -> Tensor:
    """Apply log-softmax within each choice of a voice sheet. The last choices may be absent."""
    parts = [scores[:, choice.columns] for choice in CHOICES if choice.start < scores.shape[1]]
    return torch.cat([part.log_softmax(1) for part in parts], 1)


class TallyEncoder(nn.Module):
    """From a tally of someone's Japanese lines to their voice."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(2 * COLUMNS, 96), nn.GELU(), nn.Linear(96, VOICE))

    def forward(self, tallies: Tensor) -> Tensor:
        parts = [tallies[:, choice.columns] for choice in CHOICES]
        shares = torch.cat([part / (part.sum(1, keepdim=True) + 1) for part in parts], 1)
        voices = self.layers(torch.cat([2 * shares.sqrt(), tallies.log1p() / 2], 1))
        return voices * tallies.any(1, keepdim=True)  # type: ignore[no-any-return]
