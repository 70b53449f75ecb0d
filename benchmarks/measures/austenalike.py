"""Whether vectors pair Austen's characters as scholars do, in Yang and Anderson's AustenAlike."""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kowairo import files, pipeline, readers
from kowairo.analysis import Analysis
from kowairo.arrays import Floats
from kowairo.evaluate import Estimate, bootstrap, pdnc

Vectors = Callable[[Analysis], Mapping[str, Floats]]
"""From an analysis to a unit vector for each id that has one."""

NOVELS = {
    "E": "Emma",
    "MP": "MansfieldPark",
    "NA": "NorthangerAbbey",
    "P": "Persuasion",
    "P&P": "PrideAndPrejudice",
    "S&S": "SenseAndSensibility",
}
"""The benchmark's code for each novel, to its folder in PDNC."""
_TOP = 10


class Person(NamedTuple):
    novel: str
    name: str


class Benchmark(NamedTuple):
    aliases: dict[tuple[str, str], Person]
    """By novel and plain name."""
    pairings: dict[Person, dict[Person, int]]
    """How often scholars compare two people, in the order of the file."""


class Scores(NamedTuple):
    """The share of people whose ten nearest include the one whom scholars most compare them to."""

    top_ten: Estimate
    """As in the authors' script, among those who have a vector."""
    other_novels: Estimate
    """The same, with each person's own novel left out."""
    of_everyone: float
    """With a miss for each person who lacks a vector, or whose partner does."""
    people: int
    """Those who have a vector."""


def load(folder: Path) -> Benchmark:
    names = list(csv.reader(_text(folder / "character_map.tsv"), delimiter="\t"))
    people = {alias: Person(novel, name) for novel, alias, name in names}
    pairings: defaultdict[Person, dict[Person, int]] = defaultdict(dict)
    for row in csv.DictReader(_text(folder / "expert-benchmark.csv")):
        pairings[people[row["Character"]]][people[row["Character2"]]] = int(row["Count"])
    aliases = {(novel, pdnc.plain(alias)): Person(novel, name) for novel, alias, name in names}
    return Benchmark(aliases, dict(pairings))


def analyses(pdnc_folder: Path) -> dict[str, Analysis]:
    """Analyse the six novels, given PDNC's cast lists, and return them by code."""
    novels = {code: pdnc.load(pdnc_folder / name) for code, name in NOVELS.items()}
    return {
        code: pipeline.analyze(readers.from_text(novel.text), cast=novel.cast)
        for code, novel in novels.items()
    }


def score(benchmark: Benchmark, books: Mapping[str, Analysis], vectors: Vectors) -> Scores:
    found: dict[Person, Floats] = {}
    for code, analysis in books.items():
        own = vectors(analysis)
        # Characters are sorted by their lines, so a shared name goes to whoever speaks more.
        for character in analysis.characters:
            forms = ((code, pdnc.plain(form)) for form in (character.name, *character.aliases))
            person = next((benchmark.aliases[f] for f in forms if f in benchmark.aliases), None)
            if person in benchmark.pairings and character.id in own:
                found.setdefault(person, own[character.id])

    def is_near(person: Person, among: Callable[[Person], bool]) -> bool:
        others = {p: n for p, n in benchmark.pairings[person].items() if p != person and among(p)}
        similarity = {p: float(np.dot(found[person], found[p])) for p in others if p in found}
        partner = max(others, key=others.__getitem__)
        if partner not in found:
            return False
        return sum(value >= similarity[partner] for value in similarity.values()) <= _TOP

    return Scores(
        _share({p: is_near(p, found.__contains__) for p in found}),
        _share({p: is_near(p, _outside(p.novel, found)) for p in found}),
        sum(is_near(p, lambda other: True) for p in found) / len(benchmark.pairings),
        len(found),
    )


def _outside(novel: str, found: Mapping[Person, Floats]) -> Callable[[Person], bool]:
    return lambda other: other in found and other.novel != novel


def _share(hits: dict[Person, bool]) -> Estimate:
    right = Counter(person.novel for person, hit in hits.items() if hit)
    asked = Counter(person.novel for person in hits)
    return bootstrap([(right[novel], count) for novel, count in asked.items()])


def _text(path: Path) -> io.StringIO:
    return io.StringIO(files.read_bytes(path).decode("utf-8-sig"))
