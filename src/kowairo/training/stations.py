"""Fit the regressions for roles, first persons, politeness, suffixes and dropped pronouns.

python -m kowairo.training.stations KEY_FILE DATA_DIR PAIRS_DIR CACHE_DIR -o WEIGHTS_DIR

Roles and first persons are learned from model-labelled keys, and the rest from translators.
"""

import argparse
import io
import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from kowairo import files
from kowairo.analysis.voices import ROLES
from kowairo.evaluate.pairs import PairedWork, list_pairs, load_pair
from kowairo.evaluate.roles import keyed_works
from kowairo.japanese.lexicon import usual_spelling
from kowairo.networks import Cues, Logistic
from kowairo.revoice.habits import is_sure
from kowairo.revoice.lines import Line, word_of
from kowairo.revoice.omission import english_pronouns, line_before
from kowairo.revoice.reading import read_lines
from kowairo.voices.cues import Evidence
from kowairo.voices.features import Tie
from kowairo.voices.sheets import SUFFIX
from kowairo.voices.stations import role_odds

FIRST_PERSONS = ("私", "僕", "俺", "あたし", "わたくし", "わし", "おいら", "あっし", "余")
_FEWEST_SPEECHES = 20
_FIRST_CHOICE = 0.3
"""The part of a label that only a key's first choice gets."""
_RIGHT_AGES, _ADULT = 0.8, 0.92
"""The keys' ages stand in for the cast model's, spoiled so that they are not trusted blindly."""


class Example(NamedTuple):
    cues: Cues
    targets: Sequence[float]
    weight: float = 1.0


def fit(
    examples: Sequence[Example], labels: Sequence[str], penalty: float, fewest: int = 4
) -> Logistic:
    """Fit with an L2 penalty, on the cues that enough examples have. Running words need more."""
    seen = Counter(cue for example in examples for cue in example.cues)
    cues = [c for c, n in seen.items() if n >= fewest * (15 if c[:5] in ("says:", "does:") else 1)]
    inputs = _matrix([example.cues for example in examples], cues)
    targets = np.array([example.targets for example in examples], np.float32)
    weights = np.array([[example.weight] for example in examples], np.float32)
    shape = len(cues) + 1, len(labels)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        scores = inputs @ flat.reshape(shape).astype(np.float32)
        total = (weights * (np.logaddexp(0, scores) - targets * scores)).sum(dtype=float)
        gradient = inputs.T @ (weights * (expit(scores) - targets))
        return total + penalty / 2 * flat @ flat, gradient.ravel() + penalty * flat

    start = np.zeros(shape).ravel()
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 150})
    return Logistic(cues, labels, found.x.reshape(shape).astype(np.float32))


def _matrix(rows: Sequence[Cues], cues: Sequence[str]) -> csr_array:
    columns = {cue: column for column, cue in enumerate(cues)}
    cells = [
        (n, columns[c], v) for n, row in enumerate(rows) for c, v in row.items() if c in columns
    ]
    cells += [(n, len(cues), 1.0) for n in range(len(rows))]
    row, column, value = zip(*cells, strict=True)
    return csr_array((value, (row, column)), (len(rows), len(cues) + 1), np.float32)


def _accepted(listed: Sequence[str], labels: Sequence[str]) -> list[float]:
    return [(1 - _FIRST_CHOICE) * (x in listed) + _FIRST_CHOICE * (x == listed[0]) for x in labels]


def fit_people(key_file: Path, data: Path, cache: Path) -> dict[str, Logistic]:
    rng, roles, firsts = random.Random(0), [], []
    for analysis, keyed in keyed_works(key_file, data, cache):
        cast = []
        for character in analysis.characters:
            if character.id in keyed:
                draw = rng.random()
                wrong = "adult" if draw < _ADULT else "unknown"
                age = keyed[character.id].age if draw < _RIGHT_AGES else wrong
                character = replace(character, age=age)  # type: ignore[arg-type]
            cast.append(character)
        evidence = Evidence(replace(analysis, characters=tuple(cast)))
        for id, answer in keyed.items():
            cues = evidence.of_person(id)
            roles.append(Example(cues, _accepted(answer.roles, ROLES)))
            if words := [usual_spelling(word) for word in answer.first_persons]:
                firsts.append(Example(cues, _accepted(words, FIRST_PERSONS)))
    return {"role": fit(roles, ROLES, 1.5), "first_person": fit(firsts, FIRST_PERSONS, 1.5)}


class Shown(NamedTuple):
    """What one translation shows."""

    politeness: dict[Tie, Example]
    sentences: dict[Tie, Counter[bool]]
    """How many of each pair's are polite, and how many plain."""
    suffix: list[Example]
    omission: list[Example]


def shown(work: PairedWork, role: Logistic) -> Shown:
    lines = read_lines(work.analysis, work.japanese, work.alignment)
    styles: defaultdict[Tie, Counter[bool]] = defaultdict(Counter)
    suffixes: defaultdict[Tie, Counter[str]] = defaultdict(Counter)
    for line in lines:
        if line.speaker and is_sure(line) and not line.is_narration:
            styles[Tie(line.speaker, line.listener)].update(line.styles)
            for use in (use for use in line.uses if use.named):
                suffixes[Tie(line.speaker, use.named)][word_of(use.form)] += 1
    evidence = Evidence(work.analysis)
    speakers = {quote.speaker for quote in work.analysis.quotes if quote.speaker}
    roles = {id: role_odds(evidence, role, id) for id in speakers}

    def example(tie: Tie, counts: Counter[Any], labels: Iterable[object]) -> Example:
        total = counts.total()
        shares = [counts[label] / total for label in labels]
        return Example(evidence.of_pair(tie, roles), shares, min(total, 40) ** 0.7 / 4)

    return Shown(
        {tie: example(tie, counts, [True]) for tie, counts in styles.items() if counts},
        {tie: counts for tie, counts in styles.items() if counts},
        [example(tie, counts, SUFFIX.options) for tie, counts in suffixes.items()],
        list(_omissions(lines)),
    )


def _omissions(lines: Sequence[Line]) -> Iterator[Example]:
    """The Japanese shows how many of a line's pronouns were kept, and of which case; not which."""
    for index, line in enumerate(lines):
        if line.obstacle or line.is_narration or line.has_role or line.matched < 0.8:
            continue
        english = list(english_pronouns(line.english, line_before(lines, index)))
        counts = Counter((each.person, each.is_possessive) for each in english)
        kept: Counter[tuple[int, bool]] = Counter(
            (pronoun.person, passage.text.startswith("の", pronoun.end))
            for passage in line.passages
            for pronoun in passage.pronouns
            if not pronoun.plural
        )
        for each in english:
            kind = each.person, each.is_possessive
            if counts[kind] <= 3:
                yield Example(each.cues, [min(1, kept[kind] / counts[kind])], 1 / counts[kind])


def fit_pairs(works: Sequence[Shown]) -> dict[str, Logistic]:
    return {
        "politeness": fit([e for w in works for e in w.politeness.values()], ["polite"], 6),
        "suffix": fit([e for work in works for e in work.suffix], SUFFIX.options, 2),
        "omission": fit([e for work in works for e in work.omission], ["kept"], 3, 15),
    }


def paired_works(pairs: Path, cache: Path) -> Iterator[PairedWork]:
    for pair in list_pairs(pairs):
        if pair.speeches >= _FEWEST_SPEECHES and not pair.old_kana:
            yield load_pair(pair, cache)


def save(models: Mapping[str, Logistic], folder: Path) -> None:
    files.make_folder(folder)
    for name, model in models.items():
        arrays, weights = io.BytesIO(), model.weights.astype(np.float16)
        np.savez_compressed(arrays, cues=model.cues, labels=model.labels, weights=weights)
        files.write_bytes(folder / f"{name}.npz", arrays.getvalue())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "keys", "data", "pairs", "cache":
        parser.add_argument(name, type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    args = parser.parse_args()
    models = fit_people(args.keys, args.data, args.cache / "keyed")
    works = {
        work.pair.slug: shown(work, models["role"])
        for work in paired_works(args.pairs, args.cache / "pairs")
    }
    save(models | fit_pairs(list(works.values())), args.output)
    manifest = {
        "command": f"python -m kowairo.training.stations data/keys/{args.keys.name} DATA_DIR "
        "PAIRS_DIR CACHE_DIR -o WEIGHTS_DIR",
        "credits": [
            "Roles and first persons are model-labelled; see data/README.md",
            "Japanese translations from Aozora Bunko, public domain or CC BY",
        ],
        "works": list(works),
    }
    content = json.dumps(manifest, indent=2).encode() + b"\n"
    files.write_bytes(args.output / "manifest.json", content)


if __name__ == "__main__":
    main()
