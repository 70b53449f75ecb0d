"""Fit the regressions for roles, pronouns, politeness, suffixes and dropped pronouns.

python -m kowairo.training.stations data/keys DATA_DIR CACHE_DIR -o OUT_DIR

Roles and first persons are learned from model-labelled keys, and dropped pronouns from translators.
Politeness, second persons and suffixes are learned from both.
"""

import argparse
import csv
import io
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from kowairo import files
from kowairo.analysis import Age, Analysis
from kowairo.analysis.voices import ROLES
from kowairo.evaluate.pairs import PairedWork, list_pairs, load_pair
from kowairo.evaluate.roles import KeyedWork, keyed_works
from kowairo.japanese.lexicon import usual_spelling
from kowairo.networks import Cues, Logistic
from kowairo.revoice.habits import is_sure
from kowairo.revoice.lines import Line, word_of
from kowairo.revoice.omission import english_pronouns, line_before
from kowairo.revoice.reading import read_lines
from kowairo.training import save_manifest
from kowairo.voices.cues import CueReader
from kowairo.voices.features import Tie
from kowairo.voices.sheets import SECOND_PERSON, SUFFIX
from kowairo.voices.stations import role_odds
from kowairo.voices.style import Transcript

FIRST_PERSONS = ("私", "僕", "俺", "あたし", "わたくし", "わし", "おいら", "あっし", "余")
_FEWEST_SPEECHES = 20
_FIRST_CHOICE = 0.2
"""The part of a label that only a key's first choice gets."""
_MISTAKEN_AGES: dict[Age, tuple[Age, float]] = {
    "child": ("adult", 0.2),
    "adult": ("old", 0.04),
    "old": ("adult", 0.4),
}
"""What each age is taken for, and how much more often in a new book than in a training work."""
_WORDS = {"second_person": SECOND_PERSON.options, "suffix": SUFFIX.options}
_LABELLED = 1.0
"""The weight of a model-labelled pair. A translator's has from 0.25 to 3.3, by its sentences."""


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
    """The last column is for the bias."""
    columns = {cue: column for column, cue in enumerate(cues)}
    kept = [
        {columns[c]: v for c, v in row.items() if c in columns} | {len(cues): 1.0} for row in rows
    ]
    values = np.fromiter(chain.from_iterable(row.values() for row in kept), np.float32)
    indices = np.fromiter(chain.from_iterable(kept), np.int32)
    return csr_array(
        (values, indices, [0, *accumulate(map(len, kept))]), (len(rows), len(cues) + 1)
    )


def _accepted(listed: Sequence[str], labels: Sequence[str]) -> list[float]:
    return [(1 - _FIRST_CHOICE) * (x in listed) + _FIRST_CHOICE * (x == listed[0]) for x in labels]


def _with_spoiled_ages(analysis: Analysis, rng: random.Random) -> Analysis:
    """The cast model knows its training works by heart, and errs far more on other books."""

    def spoiled(age: Age) -> Age:
        other, chance = _MISTAKEN_AGES.get(age, (age, 0))
        return other if rng.random() < chance else age

    cast = tuple(replace(each, age=spoiled(each.age)) for each in analysis.characters)
    return replace(analysis, characters=cast)


class Keyed(NamedTuple):
    work: KeyedWork
    evidence: CueReader
    cues: dict[str, Cues]
    """Of each of the work's keyed people."""


def read_keyed(key_file: Path, data: Path, folder: Path) -> Iterator[Keyed]:
    rng = random.Random(0)
    for work in keyed_works(key_file, data, folder):
        if work.people:
            evidence = CueReader(Transcript(_with_spoiled_ages(work.analysis, rng)))
            yield Keyed(work, evidence, {id: evidence.of_person(id) for id in work.people})


def fit_people(books: Sequence[Keyed]) -> dict[str, Logistic]:
    roles, firsts = [], []
    for work, _, cues in books:
        lines = Counter(quote.speaker for quote in work.analysis.quotes)
        for id, entry in work.people.items():
            weight = min(1.5, (lines[id] / 10) ** 0.4)
            roles.append(Example(cues[id], _accepted(entry.roles, ROLES), weight))
            if words := [usual_spelling(word) for word in entry.first_persons]:
                firsts.append(Example(cues[id], _accepted(words, FIRST_PERSONS), weight))
    return {"role": fit(roles, ROLES, 1.7), "first_person": fit(firsts, FIRST_PERSONS, 1.7)}


Examples = dict[str, list[Example]]
"""By the name of the regression that they are for."""


def labelled(books: Sequence[Keyed], relations: Path, role: Logistic) -> Examples:
    """Read the model-labelled politeness, second person and suffix of pairs in the keyed works."""
    rows = defaultdict(list)
    lines = files.read_bytes(relations).decode().splitlines()
    for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
        rows[row["work"]].append(row)
    found: Examples = defaultdict(list)
    for work, evidence, cues in books:
        ids = {name: id for id, e in work.people.items() for name in (*e.aliases, e.name)}
        roles = {id: role_odds(role(each), evidence.cast[id]) for id, each in cues.items()}
        for row in (r for r in rows[work.name] if {r["speaker"], r["listener"]} <= ids.keys()):
            pair = evidence.of_pair(Tie(ids[row["speaker"]], ids[row["listener"]]), roles)
            found["politeness"].append(Example(pair, [int(row["polite_tenths"]) / 10], _LABELLED))
            for name, labels in _WORDS.items():
                found[name].append(Example(pair, [row[name] == x for x in labels], _LABELLED))
    return found


class Shown(NamedTuple):
    """What one translation shows."""

    examples: Examples
    sentences: dict[Tie, Counter[bool]]
    """How many of each pair's are polite, and how many plain, in the order of the examples."""


def shown(work: PairedWork, role: Logistic) -> Shown:
    lines = read_lines(work.analysis, work.japanese, work.alignment)
    styles: defaultdict[Tie, Counter[bool]] = defaultdict(Counter)
    words: dict[str, defaultdict[Tie, Counter[str]]] = {n: defaultdict(Counter) for n in _WORDS}
    for line in lines:
        if line.speaker and is_sure(line) and not line.is_narration:
            styles[Tie(line.speaker, line.listener)].update(line.styles)
            for use in (use for use in line.uses if use.trait in words):
                word = use.pronoun.word if use.pronoun else word_of(use.form)
                words[use.trait][Tie(line.speaker, use.named or line.listener)][word] += 1
    evidence = CueReader(Transcript(work.analysis))
    speakers = {quote.speaker for quote in work.analysis.quotes if quote.speaker}
    roles = {id: role_odds(role(evidence.of_person(id)), evidence.cast[id]) for id in speakers}
    cues = cache(lambda tie: evidence.of_pair(tie, roles))

    def examples(ties: Mapping[Tie, Counter[Any]], labels: Sequence[object]) -> list[Example]:
        return [
            Example(cues(tie), [n[x] / n.total() for x in labels], min(n.total(), 40) ** 0.7 / 4)
            for tie, n in ties.items()
        ]

    sentences = {tie: counts for tie, counts in styles.items() if counts}
    found = {name: examples(words[name], labels) for name, labels in _WORDS.items()}
    found |= {"politeness": examples(sentences, [True]), "omission": list(_omissions(lines))}
    return Shown(found, sentences)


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


def fit_pairs(sources: Sequence[Examples], name: str) -> Logistic:
    labels, penalty, fewest = {
        "politeness": (["polite"], 5, 4),
        "omission": (["kept"], 3, 15),
    }.get(name) or (_WORDS[name], 3, 4)
    return fit([e for source in sources for e in source.get(name, ())], labels, penalty, fewest)


def paired_works(pairs: Path, folder: Path) -> Iterator[PairedWork]:
    for pair in list_pairs(pairs):
        if pair.speeches >= _FEWEST_SPEECHES and not pair.old_kana:
            yield load_pair(pair, folder)


def save(models: Mapping[str, Logistic], folder: Path) -> None:
    files.make_folder(folder)
    for name, model in models.items():
        arrays, weights = io.BytesIO(), model.weights.astype(np.float16)
        np.savez_compressed(arrays, cues=model.cues, labels=model.labels, weights=weights)
        files.write_bytes(folder / f"{name}.npz", arrays.getvalue())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "keys", "data", "cache":
        parser.add_argument(name, type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    args = parser.parse_args()
    books = list(read_keyed(args.keys / "training.jsonl", args.data, args.cache / "keyed"))
    models = fit_people(books)
    works = {
        work.pair.slug: shown(work, models["role"]).examples
        for work in paired_works(args.data / "pairs", args.cache / "pairs")
    }
    sources = [labelled(books, args.keys / "relations.tsv", models["role"]), *works.values()]
    models |= {name: fit_pairs(sources, name) for name in ("politeness", "omission", *_WORDS)}
    save(models, args.output)
    manifest = {
        "command": "python -m kowairo.training.stations data/keys DATA_DIR CACHE_DIR -o OUT_DIR",
        "credits": [
            "Roles, first persons and relations are model-labelled; see data/README.md",
            "Japanese translations from Aozora Bunko, public domain or CC BY; see NOTICE",
        ],
        "works": list(works),
    }
    save_manifest(manifest, args.output / "manifest.json")


if __name__ == "__main__":
    main()
