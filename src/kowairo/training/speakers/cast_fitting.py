"""Training the cast's networks: the attributes of a person, the judge of merges, and the namer."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from kowairo.arrays import Floats, Ints
from kowairo.cast import merging
from kowairo.cast.ages import AGES
from kowairo.cast.attributes import (
    ENDING_BUCKETS,
    GENDERS,
    PRONOUN_COLUMNS,
    REFERENCE_COLUMNS,
    TITLE_COLUMNS,
    Attributes,
    BagKind,
)
from kowairo.cast.model import CastModel, mean_vectors
from kowairo.training.speakers.casts import OTHER_PERSON, SEVERAL, THING, UNLABELLED, CastExample
from kowairo.training.speakers.vocabulary import Vocabulary

Arrays = dict[str, np.ndarray]
_OUTPUTS = 1 + len(GENDERS) + len(AGES)
_KEYED_ROUNDS = (
    *((merging.NAMES, p) for p in (0.5, 0.5, 0.4, 0.3, 0.2, 0)),
    *((merging.NARRATOR, 0), (merging.DESCRIPTION, 0)),
)
_DROPOUT, _BATCH = 0.5, 256
_NAMES = 16
_NEUTRAL = GENDERS.index("neutral")


class Ensemble(nn.Module):
    """Several multi-layer perceptrons, trained side by side."""

    def __init__(self, members: int, widths: Sequence[int], dropout: float) -> None:
        super().__init__()
        shapes = list(zip(widths, widths[1:], strict=False))
        self.weights = nn.ParameterList(torch.randn(members, a, b) / a**0.5 for a, b in shapes)
        self.biases = nn.ParameterList(torch.zeros(members, 1, b) for _, b in shapes)
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor) -> Tensor:
        for layer, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            x = (self.dropout(x.relu()) if layer else x) @ weight + bias
        return x

    def arrays(self, name: str) -> Arrays:
        return {
            f"{name}.{layer}.{kind}": table.detach().numpy()
            for kind, tables in (("weight", self.weights), ("bias", self.biases))
            for layer, table in enumerate(tables)
        }


def fit(examples: Sequence[CastExample], vocabulary: Vocabulary) -> Arrays:
    """Return the arrays of a `CastModel`."""
    # The judge learns from attributes as they are in books that their network has not seen.
    attributes: dict[int, Attributes] = {}
    for half in (0, 1):
        others = [example for n, example in enumerate(examples) if _half(example) != half]
        model = CastModel(fit_attributes(others or examples, vocabulary))
        attributes |= {
            n: model.attributes(example.forms)
            for n, example in enumerate(examples)
            if _half(example) == half
        }
    unseen = [attributes[n] for n in range(len(examples))]
    arrays = fit_attributes(examples, vocabulary) | fit_judge(examples, unseen, vocabulary)
    return arrays | fit_namer(examples, unseen, CastModel(arrays))


def _half(example: CastExample) -> int:
    return sum(example.work.encode()) % 2


def _words(vocabulary: Vocabulary) -> Arrays:
    return {
        "words": np.array(vocabulary.words),
        "nouns": np.array(vocabulary.nouns, str),
        "vectors": vocabulary.vectors,
    }


def fit_attributes(examples: Sequence[CastExample], vocabulary: Vocabulary) -> Arrays:
    size = max(len(vocabulary.words), ENDING_BUCKETS)
    groups = [group for example in examples for group in example.people]
    targets = np.concatenate([own for _, own, _ in groups])
    rows = np.flatnonzero((targets >= 0).any(1))
    counts = torch.from_numpy(np.concatenate([f.counts for f, _, _ in groups])[rows])
    means = torch.from_numpy(
        np.concatenate([mean_vectors(f, vocabulary.vectors) for f, _, _ in groups])[rows]
    )
    weights = torch.from_numpy(np.concatenate([own for _, _, own in groups])[rows])
    words = sparse.vstack(
        [
            sparse.csr_array(
                (f.weights, (f.bags // len(BagKind), f.bags % len(BagKind) * size + f.words)),
                shape=(len(f.counts), len(BagKind) * size),
            )
            for f, _, _ in groups
        ],
        "csr",
    )[rows]
    answers = torch.from_numpy(targets[rows])
    torch.manual_seed(0)
    network = Ensemble(4, [counts.shape[1] + means.shape[1], 64, _OUTPUTS], 0.2)
    table = nn.EmbeddingBag(len(BagKind) * size, _OUTPUTS, mode="sum")
    nn.init.zeros_(table.weight)

    def loss(batch: Tensor) -> Tensor:
        own, right = _with_other_pronouns(counts[batch], answers[batch])
        bags = words[batch.numpy()]
        direct = table(
            torch.from_numpy(bags.indices).long(),
            torch.from_numpy(bags.indptr[:-1]).long(),
            functional.dropout(torch.from_numpy(bags.data), _DROPOUT),
        )
        logits = network(torch.cat([own, functional.dropout(means[batch], _DROPOUT)], 1)) + direct
        person, gender, age = logits.split([1, len(GENDERS), len(AGES)], 2)
        heads = torch.cat([torch.zeros_like(person), person], 2), gender, age
        total = sum(
            functional.cross_entropy(
                head.permute(1, 2, 0),
                right[:, n, None].expand(-1, len(logits)),
                ignore_index=-1,
                reduction="none",
            ).mean(1)
            for n, head in enumerate(heads)
        )
        return (total * weights[batch]).mean()

    optimizers = [
        torch.optim.AdamW(network.parameters(), 4e-3, weight_decay=0.2),
        torch.optim.AdamW(table.parameters(), 0.012, weight_decay=0.1, eps=1e-4, fused=True),
    ]
    _train(loss, optimizers, len(rows), 8)
    word_logits = table.weight.detach().numpy().reshape(len(BagKind), size, _OUTPUTS)
    return _words(vocabulary) | network.arrays("attributes") | {"word_logits": word_logits}


def _with_other_pronouns(counts: Tensor, answers: Tensor) -> tuple[Tensor, Tensor]:
    """Swap some people's pronouns, or make them "they", and leave their names and stations.

    In old books every captain is a man, and the network must learn that pronouns come first.
    """
    counts, answers = counts.clone(), answers.clone()
    pronouns = counts[:, PRONOUN_COLUMNS].view(len(counts), 2, len(GENDERS))
    references = counts[:, REFERENCE_COLUMNS]
    own, other = pronouns[..., :2].amax(2), pronouns[..., :2].amin(2)
    is_free = (answers[:, 1] >= 0) & (answers[:, 1] < 2) & (counts[:, TITLE_COLUMNS].sum(1) == 0)
    is_free &= (own - other).sum(1) > 0.6 + torch.rand(len(counts))
    draw = torch.rand(len(counts))
    swapped, neutral = is_free & (draw > 0.7), is_free & (draw < 0.12)
    pronouns[swapped, :, :2] = pronouns[swapped, :, :2].flip(2)
    references[swapped] = references[swapped].flip(1)
    answers[swapped, 1] = 1 - answers[swapped, 1]
    pronouns[neutral, :, :2] = (other[..., None] * (torch.rand(len(counts), 1, 2) < 0.5))[neutral]
    pronouns[neutral, :, _NEUTRAL] = own[neutral]
    references[neutral] = 0
    answers[neutral, 1] = _NEUTRAL
    return counts, answers


def fit_namer(
    examples: Sequence[CastExample], attributes: Sequence[Attributes], model: CastModel
) -> Arrays:
    """Learn which form to show, in the clusters that the judge makes, with all their strays."""
    groups = []
    for example, own in zip(examples, attributes, strict=True):
        labels = merging.cluster(
            example.table, own, model.judge, np.arange(len(example.owners))
        ).labels
        features = example.table.names(labels, own)
        for label in set(labels[example.shown]):
            rows = np.flatnonzero(labels == label)[:_NAMES]
            if len(rows) > 1 and example.shown[rows].any():
                groups.append(
                    torch.from_numpy(
                        np.c_[features[rows], np.ones(len(rows)), example.shown[rows]]
                    ).float()
                )
    padded = nn.utils.rnn.pad_sequence(groups, batch_first=True)
    torch.manual_seed(0)
    network = Ensemble(2, [padded.shape[2] - 2, 32, 1], 0.1)

    def loss(batch: Tensor) -> Tensor:
        x, present, shown = padded[batch].split([padded.shape[2] - 2, 1, 1], 2)  # type: ignore[no-untyped-call]
        logits = network(x.flatten(0, 1)).view(-1, *shown.shape) + 1e4 * (present - 1)
        return torch.neg((logits.log_softmax(2) + 1e4 * (shown - 1)).logsumexp(2).mean())

    _train(loss, [torch.optim.AdamW(network.parameters(), 1e-2, weight_decay=0.1)], len(padded), 30)
    return network.arrays("namer")


def fit_judge(
    examples: Sequence[CastExample], attributes: Sequence[Attributes], vocabulary: Vocabulary
) -> Arrays:
    """Learn from the clusters on the way to the right ones, then from the judge's own (DAgger)."""
    chance = np.random.default_rng(0)
    rows: list[tuple[Floats, Floats, Floats]] = []
    arrays: Arrays = {}
    for _ in range(2):
        model = CastModel(_words(vocabulary) | arrays) if arrays else None
        for example, own in zip(examples, attributes, strict=True):
            rows += _merging_steps(example, own, None, chance)
            rows += _merging_steps(example, own, model, chance) if model else []
        features, same, weights = (
            torch.from_numpy(np.concatenate(c)) for c in zip(*rows, strict=True)
        )
        arrays = _fit_pairs(features, same, weights, 6 if model else 2)
    return arrays


def _fit_pairs(features: Tensor, same: Tensor, weights: Tensor, epochs: int) -> Arrays:
    torch.manual_seed(0)
    network = Ensemble(3, [features.shape[1], 64, 32, 1], 0.1)
    # The same few people are met in many states, and without noise the judge would memorise them.
    noise = 0.4 * features.std(0)

    def loss(batch: Tensor) -> Tensor:
        logits = network(features[batch] + noise * torch.randn(len(batch), len(noise)))[..., 0]
        return functional.binary_cross_entropy_with_logits(
            logits, same[batch].expand_as(logits), weights[batch]
        )

    _train(
        loss, [torch.optim.AdamW(network.parameters(), 4e-3, weight_decay=0.5)], len(same), epochs
    )
    return network.arrays("judge")


def _merging_steps(
    example: CastExample,
    attributes: Attributes,
    model: CastModel | None,
    chance: np.random.Generator,
) -> list[tuple[Floats, Floats, Floats]]:
    """Merge one book's forms, by the key or by a model, and label a sample of the pairs met."""
    table, labels, rows = example.table, np.arange(len(example.owners)), []
    for kind, threshold in merging.ROUNDS if model else _KEYED_ROUNDS:
        pairs = table.pairs(labels, attributes)
        same, weights = pair_labels(example, labels, pairs)
        chances = (
            model.judge(pairs.features)
            if model
            else same.clip(0) * chance.random(len(same), np.float32)
        )
        # Most pairs are plainly two people, and a few of those can stand for the rest.
        share = np.where((same > 0) | (chances > 0.02), 1.0, 0.08).astype(np.float32)
        kept = (same >= 0) & (chance.random(len(same)) < share)
        rows.append((pairs.features[kept], same[kept], (weights / share)[kept]))
        heirs = merging.merge(
            pairs, chances * (pairs.kinds == kind), threshold, len(labels), lambda a, b: True
        )
        labels = heirs[labels]
    return rows


def pair_labels(example: CastExample, labels: Ints, pairs: merging.Pairs) -> tuple[Floats, Floats]:
    """Return 1 for each pair that is one person, 0 for two and -1 for unknown; and its weight."""
    sizes = example.table.counts[:, 0] + 2 * example.table.counts[:, 3]
    owners = np.full(len(labels), UNLABELLED)
    order = np.argsort(sizes * (example.owners != UNLABELLED), kind="stable")
    owners[labels[order]] = example.owners[order]
    a, b = owners[pairs.major], owners[pairs.minor]
    low, high = np.minimum(a, b), np.maximum(a, b)
    is_described = example.table.kinds[:, 1] > 0
    # A surname that two people share is better given to one of them than made a third.
    is_shared_name = ((a == SEVERAL) & ~is_described[pairs.major]) | (
        (b == SEVERAL) & ~is_described[pairs.minor]
    )
    is_known = (a != UNLABELLED) & (b != UNLABELLED) & ~is_shared_name
    is_known &= (high >= 0) | ((high == OTHER_PERSON) & (low == THING))
    weights = np.bincount(labels, sizes, len(labels))[pairs.minor] ** 0.4 / 2
    return np.where(is_known, a == b, -1).astype(np.float32), weights.astype(np.float32)


def _train(
    loss: Callable[[Tensor], Tensor],
    optimizers: Sequence[torch.optim.Optimizer],
    size: int,
    epochs: int,
) -> None:
    batches = [part for _ in range(epochs) for part in torch.split(torch.randperm(size), _BATCH)]
    schedules = [torch.optim.lr_scheduler.LinearLR(o, 1, 0.01, len(batches)) for o in optimizers]
    for rows in batches:
        loss(rows).backward()  # type: ignore[no-untyped-call]
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
