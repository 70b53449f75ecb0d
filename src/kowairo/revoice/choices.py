"""One way of speaking for each speaker toward each listener, so that nobody drifts.

The voice sheet decides. The draft has a say only where it shows a choice of its own: 私 and です
everywhere are what machine translation writes when it knows nothing.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from kowairo.analysis import Character
from kowairo.analysis.voices import Address, VoiceSheet
from kowairo.japanese.grammar import TABLES, WORDS, Manner
from kowairo.japanese.pronouns import Person
from kowairo.japanese.styles import Style, describe, own_ending
from kowairo.revoice.passages import ParsedSpeech, Utterance

Pair = tuple[str, str | None]

UNMARKED: dict[Person, str] = {1: "私", 2: "あなた"}
_STEADY_USES, _STEADY_SHARE, _PLAUSIBLE = 3, 0.8, 0.03
_POLITE_FROM = 0.5
_DRAFT_WEIGHT = 0.8
_FEW_SENTENCES = 2
_HONOURED = re.compile("(?:[^神同模有]様|陛下|殿下|閣下)(?:[、。？！?!]|$)")
_LEAST_USUAL = 0.2
"""Even in a draft that is plain throughout, a plain sentence counts a little."""


@dataclass(frozen=True, slots=True)
class Choice:
    pronouns: Mapping[Person, str]
    style: Style
    endings: tuple[str, ...] | None
    """Those that the user has set, if they have."""
    fixed: frozenset[str]


def styles_shown(reading: ParsedSpeech) -> list[bool]:
    """Return whether each sentence that shows a style is polite.

    A guess shows none, since でしょう is also a woman's plain speech.
    """
    return [
        clause.predicate.is_polite
        for clause in reading.clauses
        if clause.place == "final"
        and (clause.addressed or clause.predicate.is_polite)
        and clause.predicate.kind != "guess"
    ]


def choose(passages: Sequence[Utterance], cast: Mapping[str, Character]) -> dict[Pair, Choice]:
    styles: defaultdict[Pair, list[bool]] = defaultdict(list)
    uses: defaultdict[tuple[Pair | str, Person], Counter[str]] = defaultdict(Counter)
    deference: defaultdict[Pair, list[bool]] = defaultdict(list)
    for passage in passages:
        styles[passage.pair] += styles_shown(passage.reading)
        deference[passage.pair].append(_defers(passage.reading))
        for pronoun in passage.reading.pronouns:
            uses[passage.pair, pronoun.person][pronoun.word] += 1
            uses[passage.speaker, pronoun.person][pronoun.word] += 1
    usual = sum(map(sum, styles.values())) / max(1, sum(map(len, styles.values())))
    usual = max(usual, _LEAST_USUAL)
    choices = {}
    for pair, shown in styles.items():
        lean = (sum(shown) - usual * len(shown)) / (len(shown) + _FEW_SENTENCES)
        lean += sum(deference[pair]) / (len(deference[pair]) + 1)
        drafted = {who: (uses[pair, who], uses[pair[0], who]) for who in UNMARKED}
        choices[pair] = _choice(cast[pair[0]], pair[1], lean, drafted)
    return choices


def sheet_of(character: Character) -> VoiceSheet:
    assert character.voice
    return character.voice.ja


def steady(uses: Iterable[Counter[str]], odds: Mapping[str, float], who: Person) -> str | None:
    """Return a pronoun that the draft keeps to, if the model finds it plausible."""
    for counts in uses:
        if counts.total() >= _STEADY_USES:
            word, count = counts.most_common(1)[0]
            is_steady = count >= _STEADY_SHARE * counts.total() and word != UNMARKED[who]
            return word if is_steady and odds.get(word, 0) >= _PLAUSIBLE else None
    return None


def _defers(reading: ParsedSpeech) -> bool:
    """Return whether a speech honours its listener in a way that no draft does by default."""
    verbs = tuple(WORDS["deferential"])
    in_verb = any(c.predicate.is_polite and c.text.startswith(verbs) for c in reading.clauses)
    return in_verb or bool(_HONOURED.search(reading.speech.text))


def _choice(
    character: Character,
    addressee: str | None,
    lean: float,
    drafted: Mapping[Person, Iterable[Counter[str]]],
) -> Choice:
    """`lean` is how much more polite the draft is between these two than it is elsewhere."""
    sheet = sheet_of(character)
    address = sheet.toward.get(addressee or "")
    source: Address | VoiceSheet = address or sheet
    fixed = frozenset((*sheet.fixed, *source.fixed))
    first, second = source.first_person, source.second_person
    if "first_person" not in fixed:
        first = steady(drafted[1], sheet.first_persons, 1) or first
    if "second_person" not in fixed:
        second = steady(drafted[2], sheet.second_persons, 2) or second
    endings = None
    if "endings" in fixed:
        endings = tuple(
            map(own_ending, sheet.endings if source.endings is None else source.endings)
        )
    polite = source.politeness >= _POLITE_FROM
    if "politeness" not in fixed:
        polite = source.politeness + _DRAFT_WEIGHT * lean >= _POLITE_FROM
        asked_blunt = "second_person" in fixed and second in WORDS["blunt"]
        if asked_blunt or (endings and not any(describe(ending).polite for ending in endings)):
            polite = False
    if polite and second in WORDS["blunt"] and "second_person" not in fixed:
        second = UNMARKED[2]
    manner = _manner(character, first, endings)
    casual = manner == "feminine" or first not in WORDS["formal_pronouns"]
    return Choice({1: first, 2: second}, Style(polite, manner, casual), endings, fixed)


def _manner(character: Character, first: str, endings: Sequence[str] | None) -> Manner:
    """Go by the user's endings, then the first person, then the gender."""
    by_gender: dict[str, Manner] = {"female": "feminine", "male": "masculine"}
    signs = (
        {describe(ending).manner for ending in endings or ()},
        {TABLES["manners"].get(first, "neutral")},
        {by_gender.get(character.gender, "neutral")},
    )
    marked = (sign - {"neutral"} for sign in signs)
    return next((sign.pop() for sign in marked if len(sign) == 1), "neutral")
