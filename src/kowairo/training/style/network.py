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
from kowairo.training.style.dataset import SENTENCE_WORDS, Example
from kowairo.voices.style import SIZES, size_steps

_SAME_SPEAKER = 2.0
"""Weight of the covariance between a speaker's cells, relative to that within a cell."""
_NOVEL_MEAN = 0.8
"""The share of a novel's mean that is subtracted from its cells."""
_HALF_WEIGHT_WORDS = 200
"""Cells are weighted by their length; one of this many words has half weight."""
_POWER_ITERATIONS, _OVERSAMPLING = 3, 32


class Basis(NamedTuple):
    vectors: Floats
    """[terms, width]: the sum over the novels of `cells.T @ loadings`."""
    idf: Floats
    cells: list[csr_array]
    loadings: list[Floats]

    def without(self, novel: int, terms: np.ndarray) -> Floats:
        """Return some terms' vectors as they would be had a novel never been seen."""
        rest: Floats = self.vectors[terms] - self.cells[novel][:, terms].T @ self.loadings[novel]
        return rest


def basis(examples: Sequence[Example], width: int) -> Basis:
    """Compute term vectors by a randomised truncated eigendecomposition of the TF-IDF rows."""
    everything = vstack([example.line_counts for example in examples], format="csr")
    frequencies = np.bincount(everything.indices, minlength=everything.shape[1])
    idf = (np.log((everything.shape[0] + 1) / (frequencies + 1)) + 0.5).astype(np.float32)
    novels = [_tf_idf(example, idf) for example in examples]
    cells = vstack(novels, format="csr")
    affinities = block_diag([_affinity(example) for example in examples], format="csr")
    terms = cells.T.tocsr()
    rng = np.random.default_rng(0)
    vectors = rng.standard_normal((len(idf), width + _OVERSAMPLING), np.float32)
    for _ in range(_POWER_ITERATIONS):
        vectors = np.linalg.qr(terms @ (affinities @ (cells @ vectors)))[0]
    projected = cells @ vectors
    loadings = affinities @ projected
    loadings = loadings @ np.linalg.eigh(projected.T @ loadings)[1][:, : -width - 1 : -1]
    loadings /= np.linalg.norm(terms @ loadings, axis=0)
    cuts = np.cumsum([len(example.speakers) for example in examples[:-1]], dtype=np.int64)
    return Basis(terms @ loadings, idf, novels, np.split(loadings, cuts))


def _tf_idf(example: Example, idf: Floats) -> csr_array:
    rows = example.line_counts.log1p() @ diags_array(idf)
    words = example.sizes[: len(example.speakers)]
    scales = np.sqrt(words / (words + _HALF_WEIGHT_WORDS) / (rows * rows).sum(1))
    return diags_array(scales.astype(np.float32)) @ rows


def _affinity(example: Example) -> csr_array:
    identity = np.eye(len(example.speakers))
    same = example.speakers[:, None] == example.speakers
    centring = identity - _NOVEL_MEAN / len(identity)
    affinity = identity + _SAME_SPEAKER * (same - identity) / same.sum(1)
    return csr_array(centring @ affinity @ centring, dtype=np.float32)


def term_statistics(examples: Sequence[Example]) -> Floats:
    """Return [terms, 6]: frequency, and concentration by speaker and novel."""
    sums = np.zeros((6, examples[0].line_counts.shape[1]))
    for example in examples:
        used = example.line_counts.sign()
        chapters = example.totals(used)
        cells = used.sum(0)
        repeats = (chapters * chapters).sum(0) - cells
        uses, speakers = example.line_counts.sum(0), chapters.sign().sum(0)
        sums += [uses, cells, speakers, cells > 0, repeats, cells**2]
    logs = np.log1p(sums)
    columns = np.vstack([logs[1], np.delete(logs, 1, 0) - logs[1]])
    standard: Floats = ((columns.T - columns.mean(1)) / (columns.std(1) + 1e-6)).astype(np.float32)
    return standard


_SENTENCE_WIDTH, _HIDDEN = 24, 256
_TERM_DROPOUT, _HIDDEN_DROPOUT = 0.2, 0.2


class StyleNetwork(nn.Module):
    """The term vectors are frozen, since training them overfits the training novels."""

    def __init__(self, basis: Basis, term_statistics: Floats) -> None:
        super().__init__()
        terms, width = basis.vectors.shape
        self.basis, self.term_statistics = basis, torch.from_numpy(term_statistics)
        self.own_weights = nn.Parameter(torch.from_numpy(np.log(basis.idf)))
        self.shared_weights = nn.Sequential(
            nn.Linear(term_statistics.shape[1], 16), nn.Tanh(), zeroed(nn.Linear(16, 1, bias=False))
        )
        self.sentence_vectors = nn.Parameter(0.01 * torch.randn(SENTENCE_WORDS, _SENTENCE_WIDTH))
        self.linear = zeroed(nn.Linear(width, width, bias=False))
        self.extras = nn.Linear(_SENTENCE_WIDTH + SIZES, width, bias=False)
        self.extras.weight.data *= 0.02
        self.up = nn.Linear(width, _HIDDEN)
        self.down = zeroed(nn.Linear(_HIDDEN, width, bias=False))
        self.gain = width**0.5

    def weights(self, terms: np.ndarray) -> Tensor:
        shared: Tensor = self.shared_weights(self.term_statistics[terms])[:, 0]
        return (self.own_weights[terms] + shared).exp()

    def forward(self, example: Example, novel: int | None, with_sentences: bool) -> Tensor:
        """Embed an example's portraits. `novel` is its index in the basis, to leave it out."""
        counts = example.log_counts(example.line_counts)
        terms = np.flatnonzero(example.line_counts.sum(0))
        vectors = self.basis.vectors[terms] if novel is None else self.basis.without(novel, terms)
        weights = functional.dropout(self.weights(terms), _TERM_DROPOUT, self.training)
        speech = _pooled(example, counts[:, terms], torch.from_numpy(vectors), weights)
        speech = functional.normalize(speech)
        narration = torch.zeros(len(speech), _SENTENCE_WIDTH)
        if with_sentences:
            kept = functional.dropout(torch.ones(SENTENCE_WORDS), _TERM_DROPOUT, self.training)
            words = example.log_counts(example.sentence_counts)
            narration = _pooled(example, words, self.sentence_vectors, kept)
            narration = narration / (1 + narration.square().sum(1, keepdim=True)).sqrt()
        extras = torch.cat([narration, torch.from_numpy(size_steps(example.sizes))], 1)
        mixed = speech + self.linear(speech) + self.extras(extras)
        hidden = functional.relu(self.up(self.gain * mixed))
        hidden = functional.dropout(hidden, _HIDDEN_DROPOUT, self.training)
        return functional.normalize(mixed + self.down(hidden) / self.gain)

    @torch.no_grad()
    def arrays(self) -> dict[str, np.ndarray]:
        """Return the weights as they are stored, with the term vectors quantised to int8."""
        vectors = self.basis.vectors
        steps = np.abs(vectors).max(1).clip(1e-12) / 127
        residual = torch.eye(vectors.shape[1]) + self.linear.weight.T
        tensors = {
            "scales": self.weights(np.arange(len(vectors))) * torch.from_numpy(steps),
            "deeds": self.sentence_vectors,
            "mix": torch.cat([residual, self.extras.weight.T]),
            "up": self.gain * self.up.weight.T,
            "bias": self.up.bias,
            "down": self.down.weight.T / self.gain,
        }
        table = np.round(vectors / steps[:, None]).astype(np.int8, order="C")
        return {"terms": table} | {name: t.detach().numpy() for name, t in tensors.items()}


def _pooled(example: Example, counts: csr_array, vectors: Tensor, weights: Tensor) -> Tensor:
    terms, offsets = (torch.from_numpy(a).long() for a in (counts.indices, counts.indptr[:-1]))
    shares = torch.from_numpy(counts.data) * weights.index_select(0, terms)
    sums = functional.embedding_bag(terms, vectors, offsets, mode="sum", per_sample_weights=shares)
    cells = len(example.speakers)
    own, changes, totals = sums.tensor_split([cells, 2 * cells])
    return torch.cat([own, totals[example.speakers] + changes, totals])


_log = logging.getLogger(__name__)
_LEARNING_RATES = {
    "own_weights": 5e-3,
    "shared_weights": 3e-3,
    "sentence_vectors": 1e-3,
    "linear": 2e-4,
    "extras": 1e-3,
    "up": 1e-3,
    "down": 1e-3,
}
_INVERSE_TEMPERATURE = 20.0
_WITH_SENTENCES = 0.3
"""The share of steps that see the subject sentences; the rest see only the lines."""
_WARM_UP = 20


def fit(network: StyleNetwork, examples: Sequence[Example], epochs: int) -> None:
    rng = np.random.default_rng(0)
    optimizer = torch.optim.Adam(
        {"params": [value], "lr": _LEARNING_RATES[name.partition(".")[0]]}
        for name, value in network.named_parameters()
    )
    steps = max(epochs * len(examples), 1)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min(1, (step + 1) / _WARM_UP, 2 - 2 * step / steps)
    )
    network.train()
    for epoch in range(epochs):
        losses = []
        for novel in rng.permutation(len(examples)).tolist():
            example = examples[novel]
            vectors = network(example, novel, rng.random() < _WITH_SENTENCES)
            similarities = (vectors[example.queries] @ vectors.T).gather(
                1, torch.tensor(example.targets)
            )
            logits = (_INVERSE_TEMPERATURE * similarities).masked_fill(
                torch.tensor(example.absent()), -torch.inf
            )
            loss = functional.cross_entropy(logits, torch.tensor(example.speakers[example.queries]))
            optimizer.zero_grad()
            (loss * len(example.queries) ** 0.5).backward()
            optimizer.step()
            schedule.step()
            losses.append(loss.item())
        _log.info("epoch %d: loss %.3f", epoch + 1, np.mean(losses))
    network.eval()
