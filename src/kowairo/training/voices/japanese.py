"""The Japanese side: its vocabularies, the encoder around a mask, and the heads that fill it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from kowairo.arrays import Ints
from kowairo.japanese.masks import Masked
from kowairo.voices import model
from kowairo.voices.model import REACH, Contexts, contexts
from kowairo.voices.sheets import CHOICES, COLUMNS, SUFFIX

_PIECES, _CLASSES, _ANSWERS = 7000, 300, 640


def pieces(speeches: Sequence[Masked]) -> list[str]:
    names = Counter(model.names(word) for speech in speeches for word in speech.words)
    words: Counter[str] = Counter()
    for (name, _), count in names.items():
        words[name] += count
    common = dict(words.most_common(_PIECES))
    classes = Counter(kind for name, kind in names.elements() if name not in common)
    return [*model.SPECIAL, *common, *dict(classes.most_common(_CLASSES))]


def answers(speeches: Sequence[Masked]) -> dict[str, str]:
    """Return the commonest answers, each with the usual spelling of its word."""
    usual: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for speech in speeches:
        for mask in speech.masks:
            usual[mask.answer][mask.usual] += 1
    common = sorted(usual, key=lambda answer: -usual[answer].total())[:_ANSWERS]
    return {answer: usual[answer].most_common(1)[0][0] for answer in common}


_LEFT, _RIGHT = 8, 5
"""The pieces that are read in their order. The rest of the window is a bag."""
_EMBEDDING, _WIDTH = 64, 256


class JapaneseEncoder(nn.Module):
    """A body, whose outputs at the masks are `width` wide, and a head from those to the answers."""

    width: int
    body: nn.Module
    head: nn.Module
    learning_rate: float
    """For fine-tuning."""
    batch: int
    """In masks."""

    def prepare(self, speeches: Iterable[Masked]) -> Any:
        raise NotImplementedError

    def read(self, prepared: Any, masks: Ints) -> Tensor:
        """Return the body's outputs at some of the prepared masks."""
        raise NotImplementedError


class SmallEncoder(JapaneseEncoder):
    """An MLP on the window around each mask: some ten times as fast to train as a transformer."""

    learning_rate, batch = 3e-4, 512

    def __init__(self, pieces: Sequence[str], answers: int) -> None:
        super().__init__()
        self.vocabulary = {piece: number for number, piece in enumerate(pieces)}
        self.width = _WIDTH
        self.body = _Body(len(pieces))
        self.head = nn.Sequential(
            nn.Linear(_WIDTH, _WIDTH), nn.GELU(), nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, answers)
        )

    def prepare(self, speeches: Iterable[Masked]) -> Contexts:
        return contexts(speeches, self.vocabulary)

    def read(self, prepared: Contexts, masks: Ints) -> Tensor:
        return self.body(torch.as_tensor(prepared.windows(masks)))  # type: ignore[no-any-return]


class _Body(nn.Module):
    def __init__(self, pieces: int) -> None:
        super().__init__()
        self.pieces = nn.Embedding(pieces, _EMBEDDING)
        self.bag = nn.Embedding(pieces, _EMBEDDING // 2, padding_idx=0)
        for table in self.pieces, self.bag:
            table.weight.data *= 0.3
        self.near = nn.Linear((_LEFT + 1 + _RIGHT) * _EMBEDDING, _WIDTH)
        self.far = nn.Linear(_EMBEDDING // 2, _WIDTH, bias=False)
        self.blocks = nn.ModuleList(_Block() for _ in range(2))
        self.norm = nn.LayerNorm(_WIDTH)

    def forward(self, windows: Tensor) -> Tensor:
        near = self.pieces(windows[:, REACH - _LEFT : REACH + _RIGHT + 1]).flatten(1)
        far = self.bag(windows).sum(1) / (windows > 0).sum(1, keepdim=True).sqrt()
        hidden = self.near(near) + self.far(far)
        for block in self.blocks:
            hidden = hidden + block(hidden)
        return self.norm(hidden)  # type: ignore[no-any-return]


class _Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(_WIDTH)
        self.up = nn.Linear(_WIDTH, 3 * _WIDTH)
        self.down = nn.Linear(3 * _WIDTH // 2, _WIDTH)

    def forward(self, hidden: Tensor) -> Tensor:
        gate, value = self.up(self.norm(hidden)).chunk(2, dim=-1)
        return self.down(nn.functional.silu(gate) * value)  # type: ignore[no-any-return]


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

    def fill(self, outputs: Tensor, voices: Tensor | None) -> Tensor:
        shifted = outputs if voices is None else outputs + self.projection(voices)
        return self.japanese.head(shifted)  # type: ignore[no-any-return]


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
