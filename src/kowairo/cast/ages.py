"""Ages that the text states in years: "nine years old", "a girl of nine", "Nora, nine,"."""

from bisect import bisect
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kowairo.analysis import Age
from kowairo.english import lexicon
from kowairo.english.tokens import NARRATION
from kowairo.mentions import Reading
from kowairo.mentions.records import GrammaticalRole, Mention, MentionKind

AGES: tuple[Age, ...] = ("child", "adult", "old")
_THRESHOLDS = (16, 60)
_BEFORE_AGE = frozenset(["was", "is", "am", "i'm", "aged", "turned"])
_ANTECEDENTS = 25
"""How many mentions back a pronoun's name is looked for."""
_BESIDE = 6
"""In tokens."""


class StatedAge(NamedTuple):
    age: Age
    is_plain: bool
    """Whether it is said directly of its person, and as their age now."""


def stated_ages(reading: Reading) -> Iterator[tuple[int, StatedAge]]:
    """Yield each age with its person's mention, or the token before the speech that claims it."""
    document, lower = reading.document, reading.document.lower
    years = np.array([_number(word) for word in document.types])[document.type_numbers]
    ends = {mention.stop for mention in reading.in_role(GrammaticalRole.SUBJECT)}
    for at in np.flatnonzero(years).tolist():
        if not (_is_age(lower, at) or (at - 1 in ends and lower[at - 1] == lower[at + 1] == ",")):
            continue
        age = AGES[bisect(_THRESHOLDS, years[at])]
        passage = document.passages[bisect(document.passages, at, key=lambda p: p.first) - 1]
        before = set(lower[max(at - 5, passage.first) : at])
        is_recalled = not before.isdisjoint(["when", "since", "until", "till"])
        if passage.quote != NARRATION and before & {"i", "i'm"}:
            yield passage.first - 1, StatedAge(age, not is_recalled and "was" not in before)
            continue
        place = bisect(reading.mentions, at + 1, key=lambda mention: mention.first)
        earlier = reading.mentions[max(place - _ANTECEDENTS, 0) : place]
        if earlier and earlier[-1].first >= passage.first and (named := _antecedent(earlier, age)):
            is_beside = at - earlier[-1].stop < _BESIDE and not is_recalled
            is_direct = earlier[-1].kind != MentionKind.DESCRIPTION or at - named.stop < 2 * _BESIDE
            yield named.first, StatedAge(age, is_beside and is_direct)


def _antecedent(mentions: list[Mention], age: Age) -> Mention | None:
    """Return the last mention if it is a name or "I", or else the last named subject to fit."""
    last = mentions[-1]
    if last.kind in (MentionKind.NAME, MentionKind.NARRATOR):
        return last
    fitting = (
        mention
        for mention in reversed(mentions)
        if mention.kind == MentionKind.NAME
        and mention.role == GrammaticalRole.SUBJECT
        and {mention.gender, last.gender} != {"female", "male"}
        and not (age == "child" and mention.name.title in lexicon.OFFICES)
    )
    return next(fitting, None)


def _is_age(lower: list[str], at: int) -> bool:
    further, before, after = lower[at - 2], lower[at - 1], lower[at + 1 : at + 3]
    if after in (["years", "old"], ["years", "of"]) or lower[at].endswith("-old"):
        return True
    ends = not after[0].isalpha() or after[0] in lexicon.FUNCTION_WORDS - {"of"}
    is_predicate = before in _BEFORE_AGE and further not in ("it", "there", "time")
    return ends and (is_predicate or (before == "of" and further in lexicon.PERSON_NOUNS))


def _number(word: str) -> int:
    """Read a number from 3 to 99, in figures or in words; anything else is 0."""
    if word.isalpha() and word not in lexicon.NUMBERS:
        return 0
    word = word.removesuffix("-year-old")
    if word.isdecimal():
        parts = [int(word) if len(word) < 3 else 0]
    else:
        parts = [lexicon.NUMBERS.get(part, 0) for part in word.split("-")]
    return sum(parts) if all(parts) and sum(parts) > 2 else 0
