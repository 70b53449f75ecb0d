"""Fit the network that tells a slip from a form that the translator meant.

python -m kowairo.training.slips PAIRS_DIR -o WEIGHTS_DIR --cache CACHE_DIR [--folds 0 1]

Published translations are taken to be right. Slips are planted in them, and the network learns to
pick out each one with the form that it replaced, and to leave everything else.
"""

import io
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch

from kowairo import files
from kowairo.evaluate.pairs import list_pairs, load_pair
from kowairo.revoice import slips
from kowairo.revoice.habits import ANYONE, Habits, is_sure
from kowairo.revoice.lines import PLAIN, POLITE, UNMARKED, Line, Use
from kowairo.revoice.reading import read_lines
from kowairo.training import pair_arguments, pair_manifest, save_manifest

_COMMON = {
    "first_person": ["私", "わたし", "僕", "ぼく", "俺", "おれ", "あたし", "わたくし", "わし"],
    "second_person": ["あなた", "君", "きみ", "お前", "おまえ", "あんた"],
    "suffix": ["", "さん", "様", "さま", "君", "くん", "ちゃん"],
    "politeness": [POLITE, PLAIN],
}
_RATE, _FLAT_RATE = 0.06, 0.01
"""The share of uses that slip alone, and of lines that lose their whole voice."""
_STYLE_RATE = 0.02
_STEADIED, _PLANTINGS = 0.25, 4
_EXCERPTS = (40, 120, 400)
"""Besides whole works, excerpts of this many lines are read alone, as one chapter would be."""
_HIDDEN, _STEPS, _BATCH = 48, 4000, 512

Example = tuple[list[list[float]], int]
"""The features of each rival, and which was meant, from 1; or 0 if the use is right."""


def planted(lines: Sequence[Line], rng: random.Random) -> tuple[list[Line], dict[object, str]]:
    """Return lines with slips in them and, by span and trait, the form that each replaced."""
    habits, meant = Habits(filter(is_sure, lines)), dict[object, str]()

    def slipped(line: Line, use: Use, is_flat: bool) -> Use:
        # A form that the speaker seldom has is no habit, and nobody could restore it.
        own = habits.of(
            line.speaker, use.trait, ANYONE if use.trait == "first_person" else use.other
        )
        if own[use.form] < max(3, 0.6 * own.total()):
            return use
        form = UNMARKED[use.trait]
        if not is_flat:
            if rng.random() > (_STYLE_RATE if use.trait == "politeness" else _RATE):
                return use
            pool = _COMMON[use.trait] if rng.random() < 0.6 else habits.of(ANYONE, use.trait)
            form = rng.choice([each for each in pool if each != use.form] or [use.form])
        if form != use.form:
            meant[use.span, use.trait] = use.form
        return use._replace(form=form)

    spoiled = []
    for line in lines:
        is_flat = rng.random() < _FLAT_RATE
        uses = (
            tuple(slipped(line, use, is_flat) for use in line.uses) if is_sure(line) else line.uses
        )
        new = line if uses == line.uses else replace(line, uses=uses)
        if (line.span, "politeness") in meant:
            # Only the uses are spoiled, so what is cached from the text is set to agree with them.
            vars(new).update(styles=[uses[-1].form == POLITE] * len(line.styles), finals=[])
        spoiled.append(new)
    return spoiled, meant


def steadied(lines: Sequence[Line]) -> list[Line]:
    """Drop the lines that break a habit. A draft made with a style sheet is as steady as that."""
    habits = Habits(filter(is_sure, lines))

    def is_usual(line: Line, use: Use) -> bool:
        counts = habits.of(line.speaker, use.trait, use.other)
        return use.trait == "politeness" or counts[use.form] >= 0.3 * counts.total()

    return [line for line in lines if all(is_usual(line, use) for use in line.uses)]


def examples(lines: Sequence[Line], rng: random.Random) -> Iterator[Example]:
    size = rng.choice(_EXCERPTS)
    if rng.random() < _STEADIED:
        lines = steadied(lines)
    for part in lines, *(lines[at : at + size] for at in range(0, len(lines), size)):
        spoiled, meant = planted(part, rng)
        for _, use, rivals, rows in slips.suspects(spoiled, Habits(filter(is_sure, spoiled))):
            form = meant.get((use.span, use.trait))
            yield rows, rivals.index(form) + 1 if form in rivals else 0


def fit(found: Sequence[Example]) -> dict[str, np.ndarray]:
    """Fit a softmax over leaving a use, whose score is 0, and each of its rivals."""
    width, most = len(found[0][0][0]), max(len(rows) for rows, _ in found)
    padded = np.zeros((len(found), most, width), np.float32)
    for at, (rows, _) in enumerate(found):
        padded[at, : len(rows)] = rows
    inputs, answers = torch.from_numpy(padded), torch.tensor([answer for _, answer in found])
    absent = torch.arange(most) >= torch.tensor([len(rows) for rows, _ in found])[:, None]
    torch.manual_seed(0)
    hidden, output = torch.nn.Linear(width, _HIDDEN), torch.nn.Linear(_HIDDEN, 1)
    network = torch.nn.Sequential(hidden, torch.nn.ReLU(), output)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, total_steps=_STEPS)
    for batch in torch.randint(len(found), (_STEPS, _BATCH)):
        scores = network(inputs[batch])[..., 0].masked_fill(absent[batch], -1e4)
        loss = torch.nn.functional.cross_entropy(
            torch.nn.functional.pad(scores, (1, 0)), answers[batch]
        )
        optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimizer.step()
        schedule.step()
    parts = hidden.weight.T, hidden.bias, output.weight[0], output.bias[0]
    names = "hidden", "bias", "output", "offset"
    return {name: part.detach().numpy() for name, part in zip(names, parts, strict=True)}


def main() -> None:
    args = pair_arguments(__doc__)
    rng, found, works = random.Random(0), list[Example](), []
    for pair in list_pairs(args.pairs):
        if pair.fold in args.folds and pair.is_ordinary_prose:
            work = load_pair(pair, args.cache)
            lines = read_lines(work.analysis, work.japanese, work.alignment)
            found += (example for _ in range(_PLANTINGS) for example in examples(lines, rng))
            works.append(pair.slug)
    arrays = io.BytesIO()
    np.savez(arrays, **fit(found))  # type: ignore[arg-type]
    files.make_folder(args.output)
    files.write_bytes(args.output / slips.ARRAYS, arrays.getvalue())
    manifest = pair_manifest("slips", args.folds) | {"examples": len(found), "works": works}
    save_manifest(manifest, args.output / "manifest.json")


if __name__ == "__main__":
    main()
