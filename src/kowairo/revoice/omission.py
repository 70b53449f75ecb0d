"""Which pronouns a translator would leave out, judged from the English that they stand for.

A logistic regression gives each English "I", "my" or "you" its chance of a Japanese pronoun.
`training/stations.py` fits it to published translations, which keep about one in four.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import ceil, floor, log1p
from typing import NamedTuple

from kowairo.japanese.pronouns import Pronoun
from kowairo.networks import Cues
from kowairo.patterns import regex
from kowairo.revoice.lines import Line, ParsedSpeech
from kowairo.voices.stations import trained

KEPT_FROM = 0.42
"""The chance from which a pronoun stays."""

_TOKEN = regex(r"[_*]?[A-Za-z]+[_*]?|'[a-z]+|[.!?;,—]")
_PRONOUNS = {
    **dict.fromkeys(("i", "me", "my", "mine", "myself"), 1),
    **dict.fromkeys(("you", "your", "yours", "yourself"), 2),
}
_OTHERS = frozenset(["he", "she", "they", "him", "her", "them", "his", "their", "we", "us"])
_I = regex(r"\W*(?:\w+,? )?I\b")
_STOPS = frozenset(".!?;")


class EnglishPronoun(NamedTuple):
    person: int
    is_possessive: bool
    is_stressed: bool
    cues: Cues


def english_pronouns(english: str, before: str) -> Iterator[EnglishPronoun]:
    """Yield the first and second persons of a line. `before` is the line that it answers."""
    written = _TOKEN.findall(english.replace("’", "'"))
    tokens = ["^", *(token.strip("_*").lower() for token in written), ".", "."]
    seen, start = {1: 0, 2: 0}, 1
    for at, token in enumerate(tokens):
        start = at + 1 if token in _STOPS else start
        if not (person := _PRONOUNS.get(token)):
            continue
        stop = next(n for n in range(at, len(tokens)) if tokens[n] in _STOPS)
        sentence, earlier = tokens[start:stop], tokens[start:at]
        is_stressed = written[at - 1][0] in "_*" or written[at - 1] in ("YOU", "MY", "ME", "YOUR")
        facts = {
            token: True,
            f"{tokens[at - 1]} {token}": True,
            f"{token} {tokens[at + 1]}": True,
            f"{token} _ {tokens[at + 2]}": True,
            f"{token}: stressed": is_stressed,
            f"{token}: number {min(seen[person], 3)} of the line": True,
            f"{token}: again in its sentence": any(_PRONOUNS.get(t) == person for t in earlier),
            f"{token}: with the other person": any(
                _PRONOUNS.get(t) == 3 - person for t in sentence
            ),
            f"{token}: after a third person": not _OTHERS.isdisjoint(tokens[max(0, at - 20) : at]),
            f"{token}: in a question": tokens[stop] == "?",
            f"{token}: with too": not {"too", "also", "myself", "own"}.isdisjoint(sentence),
            f"{token}: after another's I": not seen[person]
            and before.startswith(("I ", "I'", "I’")),
        }
        cues = {name: 1.0 for name, holds in facts.items() if holds}
        cues[f"{token}: length"] = log1p(len(sentence)) / 3
        seen[person] += 1
        yield EnglishPronoun(person, token in ("my", "your"), is_stressed, cues)


def line_before(lines: Sequence[Line], index: int) -> str:
    previous = lines[max(0, index - 1)]
    return previous.english if previous.speaker != lines[index].speaker else ""


def unneeded(lines: Sequence[Line], index: int, persons: frozenset[int]) -> frozenset[int]:
    """Return where each pronoun of a line starts, in the draft, that a translator would drop.

    The Japanese pronouns of one person and case are paired in order with the English ones. Where
    their numbers differ, each goes by the English ones that stand at about its place.
    """
    line, model = lines[index], trained("omission")
    if not persons:
        return frozenset()
    beside = (x for x in lines[max(0, index - 1) : index + 2] if not x.is_narration)
    if _I.match(line.english) and any(
        x.speaker != line.speaker and _I.match(x.english) for x in beside
    ):
        persons -= {1}  # Each says what they themselves think.
    places: defaultdict[tuple[int, bool], list[int]] = defaultdict(list)
    for use in line.uses:
        if (pronoun := use.pronoun) and pronoun.person in persons and not pronoun.plural:
            places[pronoun.person, _owns(line.passage_of(use), pronoun)].append(use.span.start)
    chances: defaultdict[tuple[int, bool], list[float]] = defaultdict(list)
    for each in english_pronouns(line.english, line_before(lines, index)) if places else ():
        chance = 1.0 if each.is_stressed else model(each.cues)["kept"]
        chances[each.person, each.is_possessive].append(chance)
    found: set[int] = set()
    for kind, starts in places.items():
        own = chances[kind]
        if len(own) != len(starts):
            own = _spread(own or chances[kind[0], not kind[1]] or [1.0], len(starts))
        found |= {start for start, chance in zip(starts, own, strict=True) if chance < KEPT_FROM}
    return frozenset(found)


def _spread(chances: Sequence[float], count: int) -> list[float]:
    """Cut some chances into `count` equal stretches, and return the highest in each."""
    edges = [at * len(chances) / count for at in range(count + 1)]
    return [max(chances[floor(start) : ceil(stop)]) for start, stop in pairwise(edges)]


def _owns(passage: ParsedSpeech, pronoun: Pronoun) -> bool:
    return passage.text.startswith("の", pronoun.end)
