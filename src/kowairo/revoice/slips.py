"""Slips: the uses of a pronoun, a suffix or a style that break a speaker's own habit.

A rare form may be a slip, a shift that the translator meant, or a line that we gave to the wrong
speaker. A small network tells these apart, from how often the form and each of its rivals are used
by this speaker, to this listener, in this scene and by the others present. It sees counts and no
words. `training/slips.py` fits it to published translations with slips planted in them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import islice
from math import exp, log, log1p
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kowairo.arrays import Floats
from kowairo.patterns import regex
from kowairo.revoice.habits import ANYONE, Habits, fit, is_sure, shown
from kowairo.revoice.lines import NARRATION, TRAITS, Line, Use, word_of

SHIPPED = Path(__file__).parent.parent / "weights" / "slips"
ARRAYS = "network.npz"

_BATCH = 512
_RIVALS = 3
_REACH = 30
"""The uses of a trait, on either side, that make up a scene."""
_SCENE, _EXCHANGE = 15.0, 3.0
"""The distances, in lines, at which a use counts 1/e: for the scene, and for the turns around."""


class Slip(NamedTuple):
    line: int
    use: Use
    expected: str
    confidence: float
    """That the use is a slip, and that `expected` was meant."""


class Suspect(NamedTuple):
    """A use that has rivals: other forms that its speaker uses at least as often, somewhere."""

    line: int
    use: Use
    rivals: list[str]
    rows: list[list[float]]
    """The features of each rival."""


def find_slips(lines: Sequence[Line], habits: Habits, weights: Path = SHIPPED) -> Iterator[Slip]:
    """Yield the likeliest correction of each suspect use. `habits` must count the sure lines."""
    arrays, found = _load(weights), suspects(lines, habits)
    while batch := list(islice(found, _BATCH)):
        rows = np.array([row for suspect in batch for row in suspect.rows], np.float32)
        hidden = np.maximum(0, rows @ arrays["hidden"] + arrays["bias"])
        scores = iter(np.exp(np.minimum(hidden @ arrays["output"] + arrays["offset"], 30)).tolist())
        for line, use, rivals, _ in batch:
            best = max(odds := list(islice(scores, len(rivals))))
            yield Slip(line, use, rivals[odds.index(best)], round(best / (1 + sum(odds)), 3))


@cache
def _load(folder: Path) -> dict[str, Floats]:
    with np.load(folder / ARRAYS) as arrays:
        return dict(arrays)


def suspects(lines: Sequence[Line], habits: Habits) -> Iterator[Suspect]:
    registers = [_register(line) for line in lines]
    for trait in TRAITS:
        uses = [
            (index, use, word_of(use.form))
            for index, line in enumerate(lines)
            for use in line.uses
            if use.trait == trait and line.speaker
        ]
        styled: defaultdict[tuple[object, ...], Counter[str]] = defaultdict(Counter)
        for index, use, word in uses:
            if is_sure(lines[index]):
                for key in _style_keys(lines[index], use, registers[index]):
                    styled[key][word] += 1
        steadiness = _steadiness(lines, uses)
        for at, (index, use, _) in enumerate(uses):
            line = lines[index]
            if not line.obstacle and (rivals := _rivals(line, use, habits)):
                tables = [styled[key] for key in _style_keys(line, use, registers[index])]
                scene = _scene(lines, index, use, uses[max(0, at - _REACH) : at + _REACH + 1])
                rows = _rows(lines, index, use, rivals, habits, tables, scene)
                yield Suspect(index, use, rivals, [[*row, steadiness] for row in rows])


def _steadiness(lines: Sequence[Line], uses: Sequence[tuple[int, Use, str]]) -> float:
    """Return the log odds that a use repeats the one before it between the same two people.

    In a steady draft, a rare form is more surely a slip.
    """
    last: dict[tuple[str | None, str | None], str] = {}
    repeated = Counter({True: 4, False: 1})
    for index, use, _ in uses:
        if is_sure(lines[index]):
            if (pair := (lines[index].speaker, use.other)) in last:
                repeated[last[pair] == use.form] += 1
            last[pair] = use.form
    return log(repeated[True] / repeated[False]) / 2


def _register(line: Line) -> tuple[bool | None, str | None]:
    """Return whether a line is polite, and the manner of its plain sentences."""
    manners = [form for trait, _, form in shown(line) if trait == "manner"]
    polite = 2 * sum(line.styles) >= len(line.styles) if line.styles else None
    return polite, max(dict.fromkeys(manners), key=manners.count, default=None)


def _style_keys(
    line: Line, use: Use, register: tuple[bool | None, str | None]
) -> list[tuple[object, ...]]:
    """Name the groups of lines that are in the same style, or have the same kind of address."""
    if use.trait == "politeness":
        first, second = ({u.form for u in line.uses if u.trait == t} for t in TRAITS[:2])
        marks: tuple[object, object] = min(first, default=None), min(second, default=None)
    elif use.trait == "suffix":
        marks = (use.other, use.named == line.listener), (use.other, line.is_titled)
    else:
        marks = register
    speaker = line.speaker, line.is_narration
    return [(who, n, mark) for who in (speaker, None) for n, mark in enumerate(marks)]


def is_reported(line: Line, use: Use) -> bool:
    """Return whether a use may be in someone's words that are quoted without marks."""
    passage = line.passage_of(use)
    return bool(_REPORTED.match(passage.speech.text, use.span.end - passage.start))


_REPORTED = regex("[^。]{0,120}?(?:と|って)、?(?:[云言呼答尋聞書叫話頼]|い[うっいわ]|おっしゃ)")


def _listeners(use: Use) -> tuple[str | None, str | None]:
    """Return toward whom a speaker's own habit is counted: this listener, and anyone."""
    is_apart = use.trait == "suffix" or use.other == NARRATION
    return use.other, use.other if is_apart else ANYONE


def _rivals(line: Line, use: Use, habits: Habits) -> list[str]:
    found: dict[str, None] = {}
    counted = is_sure(line) * line.repeats[use.trait, use.form]
    for other in _listeners(use):
        elsewhere = max(1, habits.of(line.speaker, use.trait, other)[use.form] - counted)
        for form, count in habits.ranked(line.speaker, use.trait, other)[:_RIVALS]:
            if count >= elsewhere:
                found[form] = None
    found.pop(use.form, None)
    return list(found)[:_RIVALS]


def _scene(
    lines: Sequence[Line], index: int, use: Use, around: Sequence[tuple[int, Use, str]]
) -> list[defaultdict[str, float]]:
    """Weigh the forms around a use by their distance from it.

    The tables are: this pair's words before and after, this speaker's words and spellings, the
    words in this very line, and the words of the others who speak.
    """
    line = lines[index]
    tables: list[defaultdict[str, float]] = [defaultdict(float) for _ in range(6)]
    before, after, speaker, spelled, here, others = tables
    if use.trait == "suffix":
        around = [each for each in around if each[1].other == use.other]
    for at, other, word in around:
        near, distance = lines[at], abs(at - index)
        if near.is_narration != line.is_narration:
            continue
        if at == index:
            here[word] += other.form != use.form
        elif near.speaker != line.speaker:
            others[word] += exp(-distance / _EXCHANGE)
        else:
            weight = near.certainty * exp(-distance / _SCENE)
            speaker[word] += weight
            spelled[other.form] += weight
            (before if at < index else after)[word] += weight * (other.other == use.other)
    return tables


def _rows(
    lines: Sequence[Line],
    index: int,
    use: Use,
    rivals: Sequence[str],
    habits: Habits,
    styled: Sequence[Counter[str]],
    scene: Sequence[Mapping[str, float]],
) -> list[list[float]]:
    line = lines[index]
    pair, speaker = ((line.speaker, use.trait, other) for other in _listeners(use))
    toward, everyone = ((ANYONE, use.trait, other) for other in (use.other, ANYONE))
    partner = line.listener, use.trait, use.other if use.trait == "suffix" else ANYONE
    repeats = line.repeats[use.trait, use.form]
    counted = is_sure(line) * repeats
    *near, spelled, here, others = scene
    # Each table, whether it is of spellings, and how much of this use it holds.
    tables: list[tuple[Mapping[str, float], bool, int]] = [
        *((habits.by_word(*key), False, counted) for key in (pair, speaker, toward, everyone)),
        *((counts, False, counted) for counts in styled),
        *((habits.of(*key), True, counted) for key in (pair, speaker, everyone)),
        *((counts, False, 0) for counts in (*near, here, others, habits.by_word(*partner))),
        (spelled, True, 0),
    ]
    word = word_of(use.form)
    found = [_scaled(t.get(use.form if spelt else word, 0) - own) for t, spelt, own in tables]
    totals = [_scaled(sum(table.values()) - own) for table, _, own in tables]
    facts = _facts(lines, index, use, habits)
    rows = []
    for rival in rivals:
        same = (other_word := word_of(rival)) == word
        counts = [
            table.get(rival, 0) if spelt else table.get(other_word, 0) - same * own
            for table, spelt, own in tables
        ]
        logs = [*found, *map(_scaled, counts), *totals, _scaled(repeats)]
        rows.append([*logs, *facts, float(same), float(not rival)])
    return rows


@lru_cache(maxsize=4096)
def _scaled(count: float) -> float:
    return log(max(count, 0) + 0.3) / 2


def _facts(lines: Sequence[Line], index: int, use: Use, habits: Habits) -> list[float]:
    """Describe the use, and how sure its speaker is from the English and the rest of its voice."""
    line = lines[index]
    around = lines[max(0, index - 2) : index + 3]
    others = {line.listener, *line.rivals, *(near.speaker for near in around)}
    others -= {line.speaker, NARRATION}
    fits = [fit(line, who, habits, (use.trait,)) for who in others if who]
    with_it = [fit(line, who, habits) for who in others if who]
    own = fit(line, line.speaker or "", habits, (use.trait,))
    rest = {(u.trait, u.other, u.form) for u in line.uses if u.trait != use.trait}
    agreeing = [_share(habits.of(line.speaker, trait, other), form) for trait, other, form in rest]
    return [
        *(float(use.trait == trait) for trait in TRAITS),
        line.certainty,
        -log(1.001 - line.certainty) / 3,
        min(near.certainty for near in around),
        line.matched,
        line.is_narration,
        line.listener is None,
        use.named == line.listener,
        not use.form,
        bool(use.pronoun and use.pronoun.plural),
        line.is_titled,
        is_reported(line, use),
        any(mark in line.english for mark in '“‘"'),
        "!" in line.english,
        log1p(len(line.english)) / 4,
        log1p(len(line.styles)),
        len(set(line.styles)) > 1,
        min(agreeing, default=0.7),
        *(min(6, max(-6, x)) / 2 for x in (own, max(fits, default=0), max(with_it, default=0))),
    ]


def _share(counts: Counter[str], form: str) -> float:
    """Return a form's share of a speaker's other uses, smoothed."""
    return (max(0, counts[form] - 1) + 0.7) / max(1, counts.total())
