"""What the English shows of each person's station, and of how two people stand to each other.

Each cue has a name, so that a linear model's weights can be read. The word lists are in
`cues.toml`.
"""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache, cached_property
from importlib.resources import files
from itertools import compress, filterfalse
from math import hypot, log1p, sqrt

import numpy as np

from kowairo.analysis import Analysis, Character
from kowairo.arrays import Floats
from kowairo.english import lexicon
from kowairo.networks import Cues
from kowairo.patterns import regex
from kowairo.voices.address import Vocative, vocatives
from kowairo.voices.features import Tie, description, words
from kowairo.voices.style import Transcript

_TABLES = tomllib.loads((files(__package__) / "cues.toml").read_text(encoding="utf-8"))
_MANNERS = {name: re.compile(pattern) for name, pattern in _TABLES["manners"].items()}
_CALLS, _STATIONS = (
    {word: kind for kind, each in _TABLES[name].items() for word in each.split()}
    for name in ("calls", "stations")
)
_PEOPLES, _PLAIN_TITLES = (frozenset(_TABLES[name].split()) for name in ("peoples", "plain_titles"))
_CAPITALISED = regex(r"[A-ZÀ-Þ][^\W\d_]+")
_INNER_CAPITAL = regex(r"[A-Z](?<=[a-z,] .)[a-z]+")
_MOST_MENTIONS, _MOST_LINES, _AROUND = 25, 120, 45
_LEADS = 12
_PRIOR_LINES = 4
"""A rate is taken as if there were this many more lines without the cue."""


class CueReader:
    """Reads a book once, and gives the cues for any speaker or pair."""

    def __init__(self, transcript: Transcript) -> None:
        self._analysis = analysis = transcript.analysis
        self.cast = {character.id: character for character in analysis.characters}
        self.vocatives = vocatives(transcript)
        self._narrators = {chapter.narrator for chapter in analysis.chapters}
        self._voiced, self._styles = list(transcript.portraits), transcript.styles
        self._said: defaultdict[str, list[str]] = defaultdict(list)
        for tie, line in transcript.lines:
            self._said[tie.speaker].append(line)
        self._counts: defaultdict[tuple[str | None, str | None], Counter[str]]
        self._counts = defaultdict(Counter)
        for tie, lines in transcript.between.items():
            self._add(tie, _manners(lines))
        self._ways: defaultdict[Tie, dict[str, float]] = defaultdict(dict)
        self._called: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
        for tie, used in self.vocatives.items():
            self._add(tie, kinds := Counter(map(_kind, used.elements())))
            self._ways[tie] = {kind: count / (kinds.total() + 1) for kind, count in kinds.items()}
            self._called[tie.other].update(vocative.title for vocative in used.elements())
        self._around = _words_around_names(analysis)
        self._description = cache(lambda id: description(self.cast[id]))
        self._surnames = cache(lambda id: _surnames(self.cast[id]))
        self._as = cache(self._in_part)

    @cached_property
    def _of_book(self) -> Cues:
        """The manner of the leads together shows the period, in which a gentleman is one or not."""
        lines = Counter({id: self._counts[id, "*"]["lines"] + 0.1 for id in self._voiced})
        ids, counts = zip(*lines.most_common(_LEADS), strict=True)
        mean = np.average([self._styles[id] for id in ids], 0, np.sqrt(counts))
        manners = sum((self._counts[id, "*"] for id in ids), Counter[str]())
        return _vector("book", mean, 1.5) | _rates("book", manners)

    def _add(self, tie: Tie, counts: Counter[str]) -> None:
        for key in (tie.speaker, tie.other), (tie.speaker, "*"), ("*", tie.other):
            self._counts[key].update(counts)

    def lines(self, tie: Tie) -> int:
        return self._counts[tie]["lines"]

    def of_person(self, id: str) -> Cues:
        character, said = self.cast[id], self._said[id]
        sample = " ".join(said[:: 1 + len(said) // _MOST_LINES])
        sentences = character.sentences[:_MOST_LINES]
        told = " ".join(span.of(self._analysis.text) for span in sentences)
        named, near, called = self._description(id), self._around[id], self._called[id]
        rates = self._rates("gives", id, "*")
        return {
            **self._traits("", character),
            **{f"name:{word}": 1.0 for word in named if word not in _PEOPLES},
            **{f"named as {_STATIONS[word]}": 2.0 for word in named if word in _STATIONS},
            **_bag("near a", Counter(_STATIONS.get(word, "") for word in near.elements())),
            **_bag("called a", Counter(_STATIONS.get(word, "") for word in called.elements())),
            **{f"{character.gender} {name}": rate for name, rate in rates.items()},
            **_bag("near", near),
            **_bag("called", called),
            **_bag("says", _common_words(sample), 1.5),
            **_bag("does", _common_words(told), 1.5),
            **rates,
            **self._rates("takes", "*", id),
            **_vector("style", self._styles[id], 1.5),
            **_vector(f"{character.gender} style", self._styles[id], 1.3),
            **self._of_book,
        }

    def of_pair(self, tie: Tie, roles: Mapping[str, Mapping[str, float]]) -> Cues:
        """`roles` has the probability of each role, by character."""
        speaker, other = tie
        cues = {
            **self._as("speaker", speaker),
            **self._rates("gives", speaker, other),
            **{f"speaker is {role}": p for role, p in roles.get(speaker, {}).items()},
        }
        if tie in self._styles:
            cues |= _vector("style", self._styles[tie], 2)
        if other is None:
            return cues | {"to nobody": 1.0}
        back = Tie(other, speaker)
        shared = self.lines(tie) + self.lines(back)
        everything = self._counts[speaker, "*"]["lines"] + self._counts[other, "*"]["lines"]
        genders = self.cast[speaker].gender, self.cast[other].gender
        return cues | {
            **self._as("listener", other),
            **self._rates("takes", other, speaker),
            **{f"listener is {role}": p for role, p in roles.get(other, {}).items()},
            **{f"calls {kind}": share for kind, share in self._ways[tie].items()},
            **{f"is called {kind}": share for kind, share in self._ways[back].items()},
            "{} to {}".format(*genders): 1.0,
            "lines together": log1p(shared) / 4,
            "share together": shared / (everything + _PRIOR_LINES),
            "one surname": float(bool(self._surnames(speaker) & self._surnames(other))),
        }

    def _in_part(self, part: str, id: str) -> Cues:
        """Return the cues that someone brings to every pair, as its speaker or its listener."""
        return {
            **self._traits(f"{part} ", self.cast[id]),
            **self._rates(f"{part} gives", id, "*"),
            **self._rates(f"{part} takes", "*", id),
        }

    def _traits(self, who: str, character: Character) -> Cues:
        titles = (self._description(character.id).keys() & lexicon.TITLES.keys()) - _PLAIN_TITLES
        names = (
            character.gender,
            f"age {character.age}",
            f"{character.gender} {character.age}",
            *["narrates"] * (character.id in self._narrators),
            *["has no name"] * character.name[:1].islower(),
            *(f"titled {_CALLS.get(word, 'office')}" for word in titles),
        )
        lines = self._counts[character.id, "*"]["lines"]
        return {who + name: 1.0 for name in names} | {f"{who}lines": log1p(lines) / 4}

    def _rates(self, label: str, speaker: str | None, other: str | None) -> Cues:
        return _rates(label, self._counts[speaker, other])


def _manners(lines: list[str]) -> Counter[str]:
    """Count some lines, and those that show each manner."""
    lowered = [f". {line}".lower().replace("’", "'") for line in lines]
    shown = {name: sum(map(bool, map(p.search, lowered))) for name, p in _MANNERS.items()}
    return +Counter(shown | {"lines": len(lines)})


def _rates(label: str, counts: Counter[str]) -> Cues:
    lines = counts["lines"] + _PRIOR_LINES
    return {f"{label} {k}": sqrt(n / lines) for k, n in counts.items() if k != "lines"}


def _vector(label: str, vector: Floats, scale: float) -> Cues:
    return dict(zip(_numbered(label, len(vector)), (scale * vector).tolist(), strict=True))


@cache
def _numbered(label: str, size: int) -> list[str]:
    return [f"{label} {number}" for number in range(size)]


def _kind(vocative: Vocative) -> str:
    title, name = vocative
    if not title:
        return "given name" if name.split()[0].lower() in lexicon.GIVEN_NAMES else "surname"
    if name and title in _PLAIN_TITLES:
        return "mr"
    return str(_CALLS.get(title, "office"))


def _surnames(character: Character) -> set[str]:
    names = (name.split() for name in (character.name, *character.aliases))
    return {parts[-1] for parts in names if len(parts) > 1 and parts[-1][0].isupper()}


def _common_words(text: str) -> Counter[str]:
    """Count the words that are not capitalised within a sentence, so that no name is among them."""
    return Counter(filterfalse(_PEOPLES.__contains__, words(_INNER_CAPITAL.sub("", text))))


def _bag(label: str, counts: Counter[str], size: float = 1.0) -> Cues:
    """Return log counts as a vector of length `size`, or shorter where there are few."""
    names = [f"{label}:{word}" for word in counts if word]
    logs = list(map(log1p, compress(counts.values(), counts)))
    scale = size / hypot(*logs, sqrt(2))
    return dict(zip(names, [scale * value for value in logs], strict=True))


def _words_around_names(analysis: Analysis) -> dict[str, Counter[str]]:
    """Return the nouns for people, and the words of age, beside each person's first mentions."""
    owners: dict[str, str] = {}
    for character in analysis.characters:
        for name in (character.name, *character.aliases):
            last = name.rpartition(" ")[2]
            if last.lower() not in lexicon.PERSON_NOUNS:
                owners.setdefault(last, character.id)
    telling = (lexicon.PERSON_NOUNS.keys() | _STATIONS.keys()) - _PEOPLES
    near: defaultdict[str, list[str]] = defaultdict(list)
    for match in _CAPITALISED.finditer(analysis.text):
        if (id := owners.get(match[0])) and len(near[id]) < _MOST_MENTIONS:
            near[id].append(analysis.text[max(0, match.start() - _AROUND) : match.end() + _AROUND])
    return {
        c.id: Counter(filter(telling.__contains__, words(" ".join(near[c.id]))))
        for c in analysis.characters
    }
