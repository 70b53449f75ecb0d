"""The style encoder in training: its term vectors, its layers and its contrastive loss.

`voices.style.embed` computes the same from the saved arrays.
"""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import block_diag, csr_array, diags_array, vstack
from torch import Tensor, nn
from torch.nn import functional

from kowairo.arrays import Floats
from kowairo.training.networks import zeroed
from kowairo.training.style.dataset import DEED_WORDS, Example
from kowairo.voices.style import SIZES, size_steps

_SAME_SPEAKER = 2.0
"""The weight of agreement between a speaker's chapters, beside that within a cell."""
_NOVEL_MEAN = 0.8
"""The share of a novel's mean that is taken from its cells."""
_FULL_CELL = 200
"""A cell of this many words counts for half."""
_ROUNDS, _SPARE = 3, 32


class Basis(NamedTuple):
    vectors: Floats
    """[terms, width]: the sum over the novels of `cells.T @ places`."""
    rarity: Floats
    cells: list[csr_array]
    places: list[Floats]

    def without(self, novel: int, terms: np.ndarray) -> Floats:
        """Return some terms' vectors as they would be had a novel never been seen."""
        rest: Floats = self.vectors[terms] - self.cells[novel][:, terms].T @ self.places[novel]
        return rest


def basis(lessons: Sequence[Example], width: int) -> Basis:
    """Find the leading directions by subspace iteration."""
    everything = vstack([lesson.said for lesson in lessons], format="csr")
    users = np.bincount(everything.indices, minlength=everything.shape[1])
    rarity = (np.log((everything.shape[0] + 1) / (users + 1)) + 0.5).astype(np.float32)
    novels = [_weighted(lesson, rarity) for lesson in lessons]
    cells = vstack(novels, format="csr")
    agreement = block_diag([_agreement(lesson) for lesson in lessons], format="csr")
    terms = cells.T.tocsr()
    vectors = np.random.default_rng(0).standard_normal((len(rarity), width + _SPARE), np.float32)
    for _ in range(_ROUNDS):
        vectors = np.linalg.qr(terms @ (agreement @ (cells @ vectors)))[0]
    seen = cells @ vectors
    places = agreement @ seen
    places = places @ np.linalg.eigh(seen.T @ places)[1][:, : -width - 1 : -1]
    places /= np.linalg.norm(terms @ places, axis=0)
    cuts = np.cumsum([len(lesson.speakers) for lesson in lessons[:-1]], dtype=np.int64)
    return Basis(terms @ places, rarity, novels, np.split(places, cuts))


def _weighted(lesson: Example, rarity: Floats) -> csr_array:
    rows = lesson.said.log1p() @ diags_array(rarity)
    words = lesson.sizes[: len(lesson.speakers)]
    scales = np.sqrt(words / (words + _FULL_CELL) / (rows * rows).sum(1))
    return diags_array(scales.astype(np.float32)) @ rows


def _agreement(lesson: Example) -> csr_array:
    itself = np.eye(len(lesson.speakers))
    same = lesson.speakers[:, None] == lesson.speakers
    centring = itself - _NOVEL_MEAN / len(itself)
    kinship = itself + _SAME_SPEAKER * (same - itself) / same.sum(1)
    return csr_array(centring @ kinship @ centring, dtype=np.float32)


def traits(lessons: Sequence[Example]) -> Floats:
    """Return [terms, traits]: how common each is, and how far it keeps to a speaker or novel."""
    sums = np.zeros((6, lessons[0].said.shape[1]))
    for lesson in lessons:
        used = lesson.said.sign()
        chapters = lesson.totals(used)
        cells = used.sum(0)
        repeats = (chapters * chapters).sum(0) - cells
        sums += [lesson.said.sum(0), cells, chapters.sign().sum(0), cells > 0, repeats, cells**2]
    logs = np.log1p(sums)
    columns = np.vstack([logs[1], np.delete(logs, 1, 0) - logs[1]])
    standard: Floats = ((columns.T - columns.mean(1)) / (columns.std(1) + 1e-6)).astype(np.float32)
    return standard


_DEEDS, _HIDDEN = 24, 256
_TERM_DROPOUT, _HIDDEN_DROPOUT = 0.2, 0.2


class StyleNetwork(nn.Module):
    """The term vectors stay as the basis gives them: freed, they learn the novels by heart."""

    def __init__(self, basis: Basis, traits: Floats) -> None:
        super().__init__()
        terms, width = basis.vectors.shape
        self.basis, self.traits = basis, torch.from_numpy(traits)
        self.own_weights = nn.Parameter(torch.from_numpy(np.log(basis.rarity)))
        self.trait_weights = nn.Sequential(
            nn.Linear(traits.shape[1], 16), nn.Tanh(), zeroed(nn.Linear(16, 1, bias=False))
        )
        self.deeds = nn.Parameter(0.01 * torch.randn(DEED_WORDS, _DEEDS))
        self.turn = zeroed(nn.Linear(width, width, bias=False))
        self.extras = nn.Linear(_DEEDS + SIZES, width, bias=False)
        self.extras.weight.data *= 0.02
        self.up = nn.Linear(width, _HIDDEN)
        self.down = zeroed(nn.Linear(_HIDDEN, width, bias=False))
        self.gain = width**0.5

    def weights(self, terms: np.ndarray) -> Tensor:
        shared: Tensor = self.trait_weights(self.traits[terms])[:, 0]
        return (self.own_weights[terms] + shared).exp()

    def forward(self, lesson: Example, novel: int | None, with_sentences: bool) -> Tensor:
        """Embed a lesson's portraits. `novel` is its place in the basis, if it has one."""
        counts = lesson.damped(lesson.said)
        terms = np.flatnonzero(lesson.said.sum(0))
        vectors = self.basis.vectors[terms] if novel is None else self.basis.without(novel, terms)
        weights = functional.dropout(self.weights(terms), _TERM_DROPOUT, self.training)
        said = _pooled(lesson, counts[:, terms], torch.from_numpy(vectors), weights)
        said = functional.normalize(said)
        told = torch.zeros(len(said), _DEEDS)
        if with_sentences:
            kept = functional.dropout(torch.ones(DEED_WORDS), _TERM_DROPOUT, self.training)
            told = _pooled(lesson, lesson.damped(lesson.told), self.deeds, kept)
            told = told / (1 + told.square().sum(1, keepdim=True)).sqrt()
        extras = torch.cat([told, torch.from_numpy(size_steps(lesson.sizes))], 1)
        mixed = said + self.turn(said) + self.extras(extras)
        hidden = functional.relu(self.up(self.gain * mixed))
        hidden = functional.dropout(hidden, _HIDDEN_DROPOUT, self.training)
        return functional.normalize(mixed + self.down(hidden) / self.gain)

    @torch.no_grad()
    def arrays(self) -> dict[str, np.ndarray]:
        """Return the weights as they are stored, with the large table in eight bits."""
        vectors = self.basis.vectors
        steps = np.abs(vectors).max(1).clip(1e-12) / 127
        turn = torch.eye(vectors.shape[1]) + self.turn.weight.T
        tensors = {
            "scales": self.weights(np.arange(len(vectors))) * torch.from_numpy(steps),
            "deeds": self.deeds,
            "mix": torch.cat([turn, self.extras.weight.T]),
            "up": self.gain * self.up.weight.T,
            "bias": self.up.bias,
            "down": self.down.weight.T / self.gain,
        }
        table = np.round(vectors / steps[:, None]).astype(np.int8, order="C")
        return {"terms": table} | {name: t.detach().numpy() for name, t in tensors.items()}


def _pooled(lesson: Example, counts: csr_array, vectors: Tensor, weights: Tensor) -> Tensor:
    terms, offsets = (torch.from_numpy(a).long() for a in (counts.indices, counts.indptr[:-1]))
    shares = torch.from_numpy(counts.data) * weights.index_select(0, terms)
    sums = functional.embedding_bag(terms, vectors, offsets, mode="sum", per_sample_weights=shares)
    cells = len(lesson.speakers)
    own, changes, totals = sums.tensor_split([cells, 2 * cells])
    return torch.cat([own, totals[lesson.speakers] + changes, totals])


_log = logging.getLogger(__name__)
_RATES = {
    "own_weights": 5e-3,
    "trait_weights": 3e-3,
    "deeds": 1e-3,
    "turn": 2e-4,
    "extras": 1e-3,
    "up": 1e-3,
    "down": 1e-3,
}
_SHARPNESS = 20.0
_WITH_SENTENCES = 0.3
"""The share of steps. In the rest, the lines must do alone."""
_WARM_UP = 20


def fit(network: StyleNetwork, lessons: Sequence[Example], epochs: int) -> None:
    chance = np.random.default_rng(0)
    optimiser = torch.optim.Adam(
        {"params": [value], "lr": _RATES[name.partition(".")[0]]}
        for name, value in network.named_parameters()
    )
    steps = max(epochs * len(lessons), 1)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min(1, (step + 1) / _WARM_UP, 2 - 2 * step / steps)
    )
    network.train()
    for epoch in range(epochs):
        losses = []
        for novel in chance.permutation(len(lessons)).tolist():
            lesson = lessons[novel]
            vectors = network(lesson, novel, chance.random() < _WITH_SENTENCES)
            likeness = (vectors[lesson.queries] @ vectors.T).gather(1, torch.tensor(lesson.targets))
            logits = (_SHARPNESS * likeness).masked_fill(torch.tensor(lesson.absent()), -torch.inf)
            loss = functional.cross_entropy(logits, torch.tensor(lesson.speakers[lesson.queries]))
            optimiser.zero_grad()
            (loss * len(lesson.queries) ** 0.5).backward()
            optimiser.step()
            schedule.step()
            losses.append(loss.item())
        _log.info("epoch %d: loss %.3f", epoch + 1, np.mean(losses))
    network.eval()
