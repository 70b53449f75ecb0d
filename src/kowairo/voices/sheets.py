"""The choices that a voice sheet describes: counting them in Japanese, and making the sheet."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from kowairo.analysis.voices import Address, VoiceSheet
from kowairo.arrays import Floats
from kowairo.japanese import lexicon
from kowairo.japanese.clauses import clauses, politeness
from kowairo.japanese.pronouns import pronouns
from kowairo.japanese.speech import Speech, sentences

OTHER = "other"


class SheetChoice(NamedTuple):
    """One of a speaker's choices: its options, and where their columns start in a tally."""

    options: tuple[str, ...]
    start: int

    @property
    def columns(self) -> slice:
        return slice(self.start, self.start + len(self.options))

    def column(self, option: str) -> int:
        return self.start + self.options.index(option)


FIRST_PERSON = SheetChoice(tuple(dict.fromkeys(lexicon.FIRST_PERSONS.values())), 0)
SECOND_PERSON = SheetChoice(
    tuple(dict.fromkeys(lexicon.SECOND_PERSONS.values())), FIRST_PERSON.columns.stop
)
STYLE = SheetChoice(("plain", "polite"), SECOND_PERSON.columns.stop)
ENDING = SheetChoice(("", *lexicon.ENDINGS, OTHER), STYLE.columns.stop)
SUFFIX = SheetChoice(("", *dict.fromkeys(lexicon.SUFFIXES.values())), ENDING.columns.stop)
CHOICES = (FIRST_PERSON, SECOND_PERSON, STYLE, ENDING, SUFFIX)
COLUMNS: int = SUFFIX.columns.stop


def tally(speech: Speech) -> Floats:
    """Count a speech's choices, but for the suffixes, which belong to the person named."""
    return np.bincount(list(_columns(speech)), minlength=COLUMNS).astype(np.float32)


def _columns(speech: Speech) -> Iterator[int]:
    for pronoun in pronouns(speech):
        yield (FIRST_PERSON if pronoun.person == 1 else SECOND_PERSON).column(pronoun.word)
    for polite in politeness(clauses(speech)):
        yield STYLE.start + polite
    for sentence in sentences(speech.words):
        ending = sentence.ending(speech.words)
        yield ENDING.column(ending if ending in ENDING.options else OTHER)


_RAREST = 0.005
_TYPICAL, _MOST_ENDINGS = 0.015, 4
_NOT_TYPICAL = ("", "か", OTHER)
"""Everyone asks questions."""
_ENOUGH_LINES, _CLEAR_LEAD = 10, 1.5
"""What it takes for someone to change a pronoun toward one person."""


def sheet(ties: Mapping[str | None, tuple[int, Floats]]) -> VoiceSheet:
    """Take, by addressee, the number of lines and the probability of each option."""
    weights = [lines + 0.1 for lines, _ in ties.values()]
    usual = np.average([shares for _, shares in ties.values()], 0, weights)
    firsts, seconds = _table(usual, FIRST_PERSON), _table(usual, SECOND_PERSON)
    endings = _table(usual, ENDING)
    endings.pop(OTHER, None)
    typical = [e for e, share in endings.items() if share >= _TYPICAL and e not in _NOT_TYPICAL]
    first, second = next(iter(firsts)), next(iter(seconds))
    return VoiceSheet(
        first_person=first,
        second_person=second,
        politeness=_politeness(usual),
        endings=tuple(typical[:_MOST_ENDINGS]),
        first_persons=firsts,
        second_persons=seconds,
        ending_shares=endings,
        toward={
            other: _address(lines, shares, first, second)
            for other, (lines, shares) in sorted(ties.items(), key=lambda tie: -tie[1][0])
            if other
        },
    )


def _address(lines: int, shares: Floats, first: str, second: str) -> Address:
    def pronoun(choice: SheetChoice, usual: str, lead: float) -> str:
        best = next(iter(_table(shares, choice)))
        is_clear = shares[choice.column(best)] > lead * shares[choice.column(usual)]
        return best if is_clear else usual

    suffixes = _table(shares, SUFFIX)
    return Address(
        first_person=pronoun(FIRST_PERSON, first, _CLEAR_LEAD) if lines >= _ENOUGH_LINES else first,
        second_person=pronoun(SECOND_PERSON, second, 1 if lines >= _ENOUGH_LINES else _CLEAR_LEAD),
        politeness=_politeness(shares),
        suffix=next(iter(suffixes)),
        suffixes=suffixes,
        lines=lines,
    )


def _politeness(shares: Floats) -> float:
    return round(float(shares[STYLE.column("polite")]), 2)


def _table(shares: Floats, choice: SheetChoice) -> dict[str, float]:
    rows = zip(choice.options, shares[choice.columns].tolist(), strict=True)
    ranked = sorted(rows, key=lambda row: -row[1])
    return {option: round(share, 3) for option, share in ranked if share >= _RAREST}
