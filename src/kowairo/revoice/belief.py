"""How far a draft is believed: where it is flat, and which of its traits drift at random."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby, pairwise
from math import lgamma, log
from typing import Any

import numpy as np

from kowairo.arrays import viterbi
from kowairo.revoice.lines import PLAIN, TRAITS, Line, Trait, word_of

_RATES = np.array([[0.4, 0.45, 0.3], [0.015, 0.06, 0.02], [0.02, 0.85, 0.02]])
"""How often a line shows each sign of a voice, in each state of a hidden Markov model.

The signs are a pronoun other than 私 and あなた, the plain style, and a final particle other than
か and ね. The states are: with voices; flat and polite; flat and plain. Some translators
write plainly with 私 and few particles, so the last is open only to a draft with too many pronouns.
"""
_ROUGH_RATES = np.array([[0.55, 0.55, 0.4], [0.02, 0.25, 0.12]])
"""The same for a remainder that is flat but for some plain sentences and particles."""
_SWITCH, _SWITCH_AT_CHAPTER = 14.0, 6.0
"""The costs of a change of state. These and the next are natural logarithms of odds."""
_WHOLE, _TO_THE_END, _CHAPTERS, _ANY_STRETCH = 2.0, 12.0, 45.0, 80.0
"""The evidence that it takes to call a stretch flat. In the middle of a book it takes most, since
a formal scene whose lines we gave to the wrong people looks much the same."""
_ROUGH_REMAINDER = 50.0
_LONGEST_SCENE = 200
"""In lines."""
_DRIFTING, _TELLING = 5.0, 2.0
"""The evidence that a trait varies at random, and that it tells the speakers apart."""
_PRIOR_LINES = 1.5
"""A speaker's rates are those of all speakers, as if seen in this many lines."""
_FLAT_PRIOR_LINES = 100
_NEUTRAL_ENDINGS = ("", "か", "ね", "ねえ", "よね", "かな", "かね")

Signs = tuple[bool | None, bool | None, bool | None]


def flat_lines(lines: Sequence[Line]) -> list[bool]:
    """Return whether each line is in a stretch where everyone speaks alike, with no voice."""
    spoken = [line for line in lines if not line.is_narration]
    # わたし is a choice of the translator's, unless it is the draft's only spelling.
    forms = {use.form for line in spoken for use in line.uses}
    unmarked = {"あなた", "私" if "私" in forms else "わたし"}
    signs = [_signs(line, unmarked) for line in spoken]
    states, start = _states(spoken, signs, _RATES if len(overused(spoken)) == 2 else _RATES[:2]), 0
    flat: set[Line] = set()
    for state, run in groupby(states):
        stop = start + len(list(run))
        needed = _needed(spoken, start, stop)
        if state and _evidence(spoken, signs, states, range(start, stop), _RATES) > needed:
            flat.update(spoken[start:stop])
        start = stop
    if spoken and spoken[-1] not in flat:
        flat.update(_rough_remainder(spoken, signs))
    # Narration goes with the speech before it or, at the start of a chapter, after it.
    found = [line in flat for line in lines]
    firsts = {line.chapter: line in flat for line in reversed(spoken)}
    last = spoken[0] if spoken else None
    for index, line in enumerate(lines):
        if not line.is_narration:
            last = line
        elif last and last.chapter != line.chapter and line.chapter in firsts:
            found[index] = firsts[line.chapter]
        else:
            found[index] = last in flat
    return found


def _rough_remainder(lines: Sequence[Line], signs: Sequence[Signs]) -> Sequence[Line]:
    """Return the rest of a draft from where its speakers clearly lose the voices that they had."""
    states = _states(lines, signs, _ROUGH_RATES)
    start = max((index + 1 for index, state in enumerate(states) if not state), default=0)
    run = range(start, len(lines))
    is_flat = (
        start and run and _evidence(lines, signs, states, run, _ROUGH_RATES) > _ROUGH_REMAINDER
    )
    return lines[start:] if is_flat else ()


def _needed(lines: Sequence[Line], start: int, stop: int) -> float:
    if stop == len(lines):
        return _TO_THE_END if start else _WHOLE

    def is_edge(at: int) -> bool:
        return at == 0 or len({line.chapter for line in lines[max(0, at - 2) : at + 2]}) > 1

    is_no_scene = stop - start > _LONGEST_SCENE or (is_edge(start) and is_edge(stop))
    return _CHAPTERS if is_no_scene else _ANY_STRETCH


def _signs(line: Line, unmarked: Collection[str]) -> Signs:
    """Return whether a line has each sign, or None where it has no place for one."""
    if line.has_role:
        return True, None, True
    pronouns = [use.form not in unmarked for use in line.uses if use.pronoun]
    styles = [use.form == PLAIN for use in line.uses if use.trait == "politeness"]
    particles = [
        c.ending not in _NEUTRAL_ENDINGS or c.text == "の" or "ござい" in c.text
        for c in line.finals
    ]
    pronoun, style, particle = (any(x) if x else None for x in (pronouns, styles, particles))
    return pronoun, style, particle


def _states(lines: Sequence[Line], signs: Sequence[Signs], rates: np.ndarray) -> list[int]:
    shown = np.array([[s is True, s is False] for row in signs for s in row]).reshape(-1, 3, 2)
    emissions = shown[..., 0] @ np.log(rates).T + shown[..., 1] @ np.log1p(-rates).T
    chapters = pairwise([0, *(line.chapter for line in lines)])
    costs = [_SWITCH if before == now else _SWITCH_AT_CHAPTER for before, now in chapters]
    return viterbi([0.0] * len(rates), emissions.tolist(), costs)


def _evidence(
    lines: Sequence[Line],
    signs: Sequence[Signs],
    states: Sequence[int],
    run: range,
    rates: np.ndarray,
) -> float:
    """Return the log odds that a stretch is flat, and is not merely a talk between formal people.

    One polite speaker is little evidence however long they talk, unless they have another voice
    toward the same listener elsewhere.
    """
    inside: defaultdict[tuple[int, str | None, str | None], Counter[bool]] = defaultdict(Counter)
    outside: defaultdict[tuple[object, ...], Counter[bool]] = defaultdict(Counter)
    for index, line in enumerate(lines):
        for sign, shown in enumerate(signs[index]):
            if shown is not None and (index in run or not states[index]):
                key = sign, line.speaker, line.listener if sign == 1 else None
                (inside if index in run else outside)[key][shown] += 1
    total = 0.0
    for sign, (voiced, flat) in enumerate(rates[[0, states[run.start]]].T.tolist()):
        groups = {key: counts for key, counts in inside.items() if key[0] == sign}
        # One rate holds for everyone in a flat stretch, but some machines are flatter than others.
        prior = {True: _FLAT_PRIOR_LINES * flat, False: _FLAT_PRIOR_LINES * (1 - flat)}
        total += _marginal(sum(groups.values(), Counter()), prior)
        for key, counts in groups.items():
            prior = {True: _PRIOR_LINES * voiced, False: _PRIOR_LINES * (1 - voiced)}
            total -= _marginal(
                counts, {shown: n + outside[key][shown] for shown, n in prior.items()}
            )
    return total


def _marginal(counts: Counter[Any], prior: dict[Any, float]) -> float:
    """Return the log probability of a sequence with these counts, under a Dirichlet prior."""
    mass = sum(prior.values())
    each = sum(lgamma(prior[key] + count) - lgamma(prior[key]) for key, count in counts.items())
    return each + lgamma(mass) - lgamma(mass + counts.total())


_WAVERING = 0.07
"""The share of sentences at which the narration of an uneven draft changes style, at least."""
_FEWEST_CHANGES, _FEWEST_LATE_CHANGES = 4, 25
_STEADY_OPENING = 80
"""The sentences before the wavering that it takes to believe the start of a draft."""
_POLITE_SHARE = 0.1, 0.7
"""A tale in です・ます may have many plain sentences, and any story a polite letter or two."""


def uneven_from(styles: Sequence[tuple[int, bool]]) -> int | None:
    """Return the offset from which the narration wavers between です・ます and the plain style.

    A machine that translates a paragraph at a time does that, and a translator does not, so it
    shows whose work a draft is even where there is too little speech to tell.
    """
    polite = np.array([is_polite for _, is_polite in styles])
    changes = polite[1:] != polite[:-1]
    if not changes.any():
        return None
    start = int(np.cumsum(changes[::-1] - _WAVERING / 2)[::-1].argmax())
    start *= start >= _STEADY_OPENING
    needed = max(
        _FEWEST_LATE_CHANGES if start else _FEWEST_CHANGES, _WAVERING * len(changes[start:])
    )
    least, most = _POLITE_SHARE
    if changes[start:].sum() < needed or not least < polite[start:].mean() < most:
        return None
    return styles[start][0] if start else 0


_RESTLESS = 0.42
"""A trait drifts only if it changes between this share of one speaker's successive uses.

Shifts that are meant, and lines given to the wrong speaker, come in runs.
"""


def drifting(lines: Iterable[Line]) -> set[Trait]:
    """Return the traits that vary as much within a speaker as between speakers, line by line.

    Politeness drifts only if no other trait tells the speakers apart: good translators vary it.
    """
    groups: dict[Trait, defaultdict[object, list[str]]] = {t: defaultdict(list) for t in TRAITS}
    for line in (line for line in lines if not line.is_narration):
        shown = dict.fromkeys((use.trait, use.other, word_of(use.form)) for use in line.uses)
        for trait, other, word in shown:
            groups[trait][line.speaker, trait == "first_person" or other].append(word)
    odds = {trait: _at_random(groups[trait].values()) for trait in TRAITS}
    found = set()
    for trait in TRAITS:
        changes = [a != b for words in groups[trait].values() for a, b in pairwise(words)]
        if odds[trait] > _DRIFTING and sum(changes) > _RESTLESS * len(changes):
            found.add(trait)
    return found - {"politeness"} if min(odds.values()) < -_TELLING else found


def _at_random(groups: Collection[Sequence[str]]) -> float:
    """Return the log odds that all groups draw their words alike, and not each by its own habit."""
    pooled = Counter(word for words in groups for word in words)
    shares = {word: count / pooled.total() for word, count in pooled.items()}
    alike = sum(count * log(shares[word]) for word, count in pooled.items())
    return alike - sum(_marginal(Counter(words), shares) for words in groups)


ENGLISH = {
    1: re.compile(r"\b(?:I|[Mm](?:e|y|ine|yself))\b"),
    2: re.compile(r"\b[Yy]ou(?:rs?|rself)?\b"),
}
_TOO_MANY = 0.55
"""Japanese pronouns for each English one. Published translations have 0.27 on average."""


def overused(lines: Iterable[Line]) -> frozenset[int]:
    """Return the persons whose pronouns a draft has kept from the English far too often."""
    english, japanese = Counter[int](), Counter[int]()
    for line in (line for line in lines if line.english):
        english.update(
            {who: len(pattern.findall(line.english)) for who, pattern in ENGLISH.items()}
        )
        japanese.update(u.pronoun.person for u in line.uses if u.pronoun and not u.pronoun.plural)
    return frozenset(who for who in ENGLISH if japanese[who] > _TOO_MANY * english[who] + 1)
