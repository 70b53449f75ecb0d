"""The speaker network.

Every candidate gets the same treatment, so the network knows no names and takes any cast. Each
layer follows each candidate along the conversation, guesses every event's person and addressee,
and shows those guesses to the events around it: turn-taking and pronouns are settled together.
Its output is a correction to the weights of the label-free CRF.
"""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from kowairo.arrays import Floats
from kowairo.speakers.crf import TRANSITIONS
from kowairo.speakers.events import ANCHORS, MARKS
from kowairo.speakers.windows import CANDIDATES, CELL_FEATURES, EVENT_FEATURES, LENGTH, PRIOR_SCALE
from kowairo.training.networks import save_onnx

EMBEDDING = 64
NEIGHBOURS = 6
_HEADS, _HEAD_WIDTH = 4, 12


class TextEncoder(nn.Module):
    """Dilated convolutions over the words, read off at each event's anchors."""

    def __init__(self, vectors: Floats, width: int) -> None:
        super().__init__()
        self.words = nn.Embedding.from_pretrained(torch.from_numpy(vectors))  # type: ignore[no-untyped-call]
        self.marks = nn.Embedding(MARKS, EMBEDDING)
        self.layers = nn.ModuleList(
            nn.Conv1d(EMBEDDING, EMBEDDING, 3, padding=step, dilation=step) for step in (1, 2, 4)
        )
        self.out = nn.Linear((ANCHORS + 1) * EMBEDDING, width)
        self.dropout = nn.Dropout(0.35)

    def forward(self, words: Tensor, marks: Tensor, anchors: Tensor) -> Tensor:
        x = (self.words(words) + 0.5 * self.marks(marks)).transpose(1, 2)
        for layer in self.layers:
            x = x + functional.relu(layer(x))
        x = x.transpose(1, 2)
        sums = _rows(x.cumsum(1), anchors[..., :2])
        lengths = (anchors[..., 1:2] - anchors[..., :1]).clamp(min=1)
        read = torch.cat(
            [_rows(x, anchors).flatten(2), (sums[:, :, 1] - sums[:, :, 0]) / lengths], -1
        )
        result: Tensor = self.out(self.dropout(read))
        return result


class EventAttention(nn.Module):
    """Attention between events that fetches their guesses: a pronoun asks its antecedent."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, 2 * _HEADS * _HEAD_WIDTH)
        offsets = torch.arange(1 - LENGTH, LENGTH)
        slopes = torch.tensor([0.4, 0.15, 0.15, 0.03])
        bias = -offsets.abs()[:, None] * slopes - 8.0 * (offsets == 0)[:, None]
        bias[LENGTH:, :2] -= 2
        self.by_distance = nn.Parameter(bias / 3)

    def forward(self, event: Tensor, guesses: Tensor) -> Tensor:
        """Return [windows, events, _HEADS, n] from guesses of [windows, events, n]."""
        windows, events, _ = event.shape
        heads = (
            self.project(event).reshape(windows, events, 2 * _HEADS, _HEAD_WIDTH).transpose(1, 2)
        )
        at = torch.arange(events)
        bias = functional.embedding(at - at[:, None] + LENGTH - 1, 3 * self.by_distance)
        scores = heads[:, :_HEADS] @ heads[:, _HEADS:].transpose(2, 3) / _HEAD_WIDTH**0.5
        attention: Tensor = (scores + bias.permute(2, 0, 1)).softmax(-1)
        return (attention @ guesses[:, None]).transpose(1, 2)


class Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.before, self.after, self.norm = (nn.LayerNorm(width) for _ in range(3))
        self.follow = nn.LSTM(width, width // 2, bidirectional=True)
        self.guess = nn.Linear(width, 2)
        self.pool = nn.Linear(3 * width, width)
        self.attend = EventAttention(width)
        self.own, self.common, self.out = (nn.Linear(width, width) for _ in range(3))
        self.guesses = nn.Linear(2 * (1 + NEIGHBOURS + _HEADS), width)

    def forward(
        self, x: Tensor, event: Tensor, absent: Tensor, neighbours: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Update x, [windows, events, candidates, width], and the events; return the logits too."""
        windows, events, candidates, width = x.shape
        along = self.before(x).transpose(0, 1).reshape(events, windows * candidates, width)
        x = x + self.follow(along)[0].reshape(events, windows, candidates, width).transpose(0, 1)
        y = self.after(x)
        logits = self.guess(y) + absent
        p = logits.softmax(2)
        pooled = torch.cat([(p.transpose(2, 3) @ y).flatten(2), event], -1)
        event = self.norm(event + functional.relu(self.pool(pooled)))
        flat = p.flatten(2)
        around = [flat[:, :, None], _rows(functional.pad(flat, (0, 0, 1, 0)), neighbours)]
        seen = torch.cat([*around, self.attend(event, flat)], 2)
        seen = seen.reshape(windows, events, 1 + NEIGHBOURS + _HEADS, candidates, 2).transpose(2, 3)
        mixed = self.own(y) + self.guesses(3 * seen.flatten(3)) + self.common(event)[:, :, None]
        return x + self.out(functional.relu(mixed)), event, logits


class SpeakerNetwork(nn.Module):
    def __init__(self, vectors: Floats, width: int, depth: int) -> None:
        super().__init__()
        self.text = TextEncoder(vectors, width)
        self.shared = nn.Linear(EVENT_FEATURES, width)
        self.event = nn.Linear(width, width)
        self.cells = nn.Linear(CELL_FEATURES, width)
        self.mix = nn.Linear(width, width)
        self.layers = nn.ModuleList(Layer(width) for _ in range(depth))
        self.norm = nn.LayerNorm(width)
        self.people, self.transitions = nn.Linear(width, 3), nn.Linear(width, TRANSITIONS)
        for correction in (self.people, self.transitions):
            nn.init.zeros_(correction.weight)

    def forward(
        self,
        present: Tensor,
        cells: Tensor,
        shared: Tensor,
        neighbours: Tensor,
        words: Tensor,
        marks: Tensor,
        anchors: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return a CRF's log weights, as `model.Network` does, and each layer's own logits."""
        event = functional.relu(self.shared(shared) + 0.5 * self.text(words, marks, anchors))
        x = self.mix(functional.relu(self.cells(cells) + self.event(event)[:, :, None]))
        absent = (present[:, None, :, None] - 1) * 1e4
        guesses = []
        for layer in self.layers:
            x, event, logits = layer(x, event, absent, neighbours)
            guesses.append(logits)
        people = PRIOR_SCALE * cells[..., :3] + self.people(self.norm(x)) + absent
        transitions = PRIOR_SCALE * shared[..., :TRANSITIONS] + self.transitions(event)
        return people.log_softmax(2), transitions.log_softmax(2), torch.stack(guesses)


def _rows(x: Tensor, index: Tensor) -> Tensor:
    """Pick [windows, events, n] rows from each window's [length, width]."""
    offsets = torch.arange(x.shape[0])[:, None, None] * x.shape[1]
    return functional.embedding(index + offsets, x.flatten(0, 1))


class Ensemble(nn.Module):
    """The mean of some networks' log weights."""

    def __init__(self, members: Sequence[SpeakerNetwork]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        people, transitions, _ = zip(*(member(*inputs) for member in self.members), strict=True)
        return torch.stack(people).mean(0), torch.stack(transitions).mean(0)


def save_networks(members: Sequence[SpeakerNetwork], path: Path) -> None:
    windows, events, words = 2, 7, 30
    inputs = {
        "present": torch.ones(windows, CANDIDATES),
        "cells": torch.zeros(windows, events, CANDIDATES, CELL_FEATURES),
        "shared": torch.zeros(windows, events, EVENT_FEATURES),
        "neighbours": torch.zeros(windows, events, NEIGHBOURS, dtype=torch.long),
        "words": torch.zeros(windows, words, dtype=torch.long),
        "marks": torch.zeros(windows, words, dtype=torch.long),
        "anchors": torch.zeros(windows, events, ANCHORS, dtype=torch.long),
    }
    axes = {name: {0: "windows", 1: f"{name}_length"} for name in inputs}
    axes["cells"] = {0: "windows", 1: "events", 2: "candidates"}
    save_onnx(Ensemble(members), inputs, ["people", "transitions"], axes, path)
