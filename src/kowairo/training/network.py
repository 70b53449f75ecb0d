"""The speaker network.

Every candidate gets the same treatment, so the network knows no names and takes any cast. Each
layer follows each candidate along the conversation, guesses every event's person and addressee,
and shows those guesses to the next layer: turn-taking and pronouns are settled together.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from kowairo.speakers.events import SHARED_FEATURES
from kowairo.speakers.stream import ANCHORS, MARKS
from kowairo.speakers.windows import CELL_FEATURES

EMBEDDING = 48
NEIGHBOURS = 6


class TextEncoder(nn.Module):
    """Dilated convolutions over the words, read off at each event's anchors."""

    def __init__(self, vocabulary: int, width: int) -> None:
        super().__init__()
        self.words = nn.Embedding(vocabulary, EMBEDDING)
        self.marks = nn.Embedding(MARKS, EMBEDDING)
        self.layers = nn.ModuleList(
            nn.Conv1d(EMBEDDING, EMBEDDING, 3, padding=step, dilation=step) for step in (1, 2, 4)
        )
        self.out = nn.Linear((ANCHORS + 1) * EMBEDDING, width)
        self.dropout = nn.Dropout(0.2)

    def forward(self, words: Tensor, marks: Tensor, anchors: Tensor) -> Tensor:
        x = (self.words(words) + 0.5 * self.marks(marks)).transpose(1, 2)
        for layer in self.layers:
            x = x + functional.relu(layer(x))
        x = x.transpose(1, 2)
        sums = _rows(x.cumsum(1), anchors[..., :2])
        mean = (sums[:, :, 1] - sums[:, :, 0]) / (anchors[..., 1:2] - anchors[..., :1]).clamp(min=1)
        read = torch.cat([_rows(x, anchors).flatten(2), mean], -1)
        result: Tensor = self.out(self.dropout(read))
        return result


class Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.before, self.after = nn.LayerNorm(width), nn.LayerNorm(width)
        self.follow = nn.LSTM(width, width // 2, bidirectional=True)
        self.guess = nn.Linear(width, 2)
        self.nobody = nn.Linear(width, 2)
        self.pooled = nn.Linear(3 * width, width)
        self.own = nn.Linear(width, width)
        self.guesses = nn.Linear(2 * (NEIGHBOURS + 1), width)
        self.out = nn.Linear(width, width)

    def forward(
        self, x: Tensor, event: Tensor, absent: Tensor, neighbours: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Take and return [windows, events, candidates, width], and return the layer's logits."""
        windows, events, candidates, width = x.shape
        along = self.before(x).transpose(0, 1).reshape(events, windows * candidates, width)
        x = x + self.follow(along)[0].reshape(events, windows, candidates, width).transpose(0, 1)
        y = self.after(x)
        logits = torch.cat([self.guess(y) + absent, self.nobody(event)[:, :, None]], 2)
        p = logits.softmax(2)[:, :, :-1]
        pooled = torch.cat([(p.transpose(2, 3) @ y).flatten(2), event], -1)
        around = _rows(functional.pad(p.flatten(2), (0, 0, 1, 0)), neighbours)
        around = around.reshape(windows, events, NEIGHBOURS, candidates, 2).transpose(2, 3)
        mixed = self.own(y) + self.guesses(3 * torch.cat([p, around.flatten(3)], -1))
        return x + self.out(functional.relu(mixed + self.pooled(pooled)[:, :, None])), logits


class SpeakerNetwork(nn.Module):
    def __init__(self, vocabulary: int, width: int, depth: int) -> None:
        super().__init__()
        self.text = TextEncoder(vocabulary, width)
        self.shared = nn.Linear(SHARED_FEATURES, width)
        self.event = nn.Linear(width, width)
        self.cells = nn.Linear(CELL_FEATURES, width)
        self.mix = nn.Linear(width, width)
        self.layers = nn.ModuleList(Layer(width) for _ in range(depth))
        self.norm = nn.LayerNorm(width)
        self.guess = nn.Linear(width, 2)
        self.nobody = nn.Linear(width, 2)

    def forward(
        self,
        present: Tensor,
        cells: Tensor,
        shared: Tensor,
        neighbours: Tensor,
        words: Tensor,
        marks: Tensor,
        anchors: Tensor,
    ) -> list[Tensor]:
        """Return each layer's logits, [windows, events, candidates + nobody, speaker + addressee]."""
        event = functional.relu(self.shared(shared) + 0.5 * self.text(words, marks, anchors))
        x = self.mix(functional.relu(self.cells(cells) + self.event(event)[:, :, None]))
        absent = (present[:, None, :, None] - 1) * 1e4
        guesses = []
        for layer in self.layers:
            x, logits = layer(x, event, absent, neighbours)
            guesses.append(logits)
        final = torch.cat(
            [2 * self.guess(self.norm(x)) + absent, self.nobody(event)[:, :, None]], 2
        )
        return [*guesses, final]


def _rows(x: Tensor, index: Tensor) -> Tensor:
    """Pick [windows, events, n] rows from each window's [length, width]."""
    offsets = torch.arange(x.shape[0])[:, None, None] * x.shape[1]
    return functional.embedding(index + offsets, x.flatten(0, 1))
