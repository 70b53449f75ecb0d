"""Each speaker's role, and how they stand to each listener: rank, closeness and form of address.

Logistic regressions read the cues of the English; `training/stations.py` fits them. Politeness is
predicted in both directions of a pair. What differs between the two is rank, and what they share
is distance. Where a language model was consulted, its answers take the place of these guesses.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from kowairo.analysis import Analysis, Character, Gender
from kowairo.analysis.consultation import Profile
from kowairo.analysis.voices import Address, VoiceSheet, base_role
from kowairo.japanese.lexicon import FIRST_PERSONS, SECOND_PERSONS
from kowairo.japanese.roles import role_of
from kowairo.networks import Cues, Logistic, jointly
from kowairo.voices.address import form_of_address, suffix_in, word_for_captain
from kowairo.voices.cues import CueReader
from kowairo.voices.features import Tie
from kowairo.voices.overrides import fitted_to_role

SHIPPED = Path(__file__).parent.parent / "weights" / "stations"

Odds = dict[str, float]

_NOT_FOR = {"male": ("lady", "girl"), "female": ("gentleman", "boy")}
_RAREST = 0.005
_WORTH_LISTING = 0.1
_CONSULTED = {"plain": 0.05, "polite": 0.95}
_MARKED = ("servant", "royal")
"""These roles jar most where they are wrong, so they must be likelier than not."""
_JARRING = 0.3
"""What the odds are multiplied by for a bare name in polite speech, or さん in plain speech."""
_IN_SERVICE = 0.6
"""The least politeness of a servant toward someone who is none."""
_LEADS, _LEAD_LINES = 6, 5
_SHARED = 0.8
"""What a lead's odds for a voice are multiplied by, if another lead has that voice already."""


@cache
def trained(name: str) -> Logistic:
    return Logistic.load(SHIPPED / f"{name}.npz")


@cache
def _trained_jointly(*names: str) -> Callable[[Cues], list[Odds]]:
    return jointly(*map(trained, names))


class _PairOdds(NamedTuple):
    """The fields are named as the regressions are."""

    politeness: Odds
    second_person: Odds
    suffix: Odds


def role_odds(odds: Odds, character: Character) -> Odds:
    """Return the odds of the roles that may suit someone, the likeliest first."""
    unfit = _NOT_FOR.get(character.gender, ())
    rows = sorted(odds.items(), key=lambda row: -row[1])
    return {name: round(p, 3) for name, p in rows if name not in unfit}


class Part(NamedTuple):
    """What most sets a voice apart."""

    role: str
    first_person: str


def cast_together(odds: Mapping[str, Mapping[Part, float]]) -> dict[str, Part]:
    """Give each of some people a part. Whoever is surest of one takes it first.

    Someone takes their second choice only if it is nearly as likely, so two people share a part
    unless the text gives cause to tell them apart.
    """
    parts: dict[str, Part] = {}

    def best(id: str) -> tuple[float, Part]:
        taken = set(parts.values())
        rows = sorted((p * (_SHARED if part in taken else 1), part) for part, p in odds[id].items())
        return rows[-1][0] / (rows[-2][0] if rows[1:] else _RAREST), rows[-1][1]

    while waiting := {id: best(id) for id in odds if id not in parts}:
        surest = max(waiting, key=waiting.__getitem__)
        parts[surest] = waiting[surest][1]
    return parts


def with_stations(
    analysis: Analysis, evidence: CueReader, sheets: Mapping[str, VoiceSheet]
) -> dict[str, VoiceSheet]:
    """Return the voice network's sheets with a role, and with each pair's standing."""
    stations = _Stations(analysis, evidence, sheets)
    odds = {id: stations.parts(id) for id in sheets}
    lines = Counter(quote.speaker for quote in analysis.quotes if quote.speaker in sheets)
    leads = {id for id, count in lines.most_common(_LEADS) if count >= _LEAD_LINES}
    parts = {id: max(each, key=each.__getitem__) for id, each in odds.items()}
    for gender in "female", "male", "unknown":
        parts |= cast_together(
            {id: odds[id] for id in odds if id in leads and evidence.cast[id].gender == gender}
        )
    stations.servants = {id for id, part in parts.items() if part.role == "servant"}
    return {id: stations.sheet(id, parts[id]) for id in sheets}


class _Stations:
    def __init__(
        self, analysis: Analysis, evidence: CueReader, sheets: Mapping[str, VoiceSheet]
    ) -> None:
        self._evidence, self._sheets = evidence, sheets
        self.servants: set[str] = set()
        self._roles: dict[str, Odds] = {}
        self._firsts: dict[str, Odds] = {}
        for id in sheets:
            roles, firsts = _trained_jointly("role", "first_person")(evidence.of_person(id))
            self._roles[id], self._firsts[id] = role_odds(roles, evidence.cast[id]), firsts
        said = analysis.corrections.consultation
        self._profiles = {profile.id: profile for profile in (said.profiles if said else ())}
        self._captain = cache(lambda: word_for_captain(analysis.text))
        of_pair = _trained_jointly(*_PairOdds._fields)
        self._odds = cache(lambda tie: _PairOdds(*of_pair(evidence.of_pair(tie, self._roles))))
        self._politeness = cache(self._polite_share)

    def parts(self, id: str) -> dict[Part, float]:
        """Return the odds that a role and a first person which goes with it both suit someone."""
        profile, gender = self._profiles.get(id), self._evidence.cast[id].gender
        roles = {base_role(profile.role): 1.0} if profile else self._roles[id]
        return {
            Part(role, word): (p + _RAREST) * (q + _RAREST) ** 0.5
            for role, p in roles.items()
            if p >= 0.5 or role not in _MARKED
            for word, q in self._firsts[id].items()
            if _suits(role, gender, word)
        }

    def _polite_share(self, speaker: str, other: str | None) -> float:
        profile = self._profiles.get(speaker)
        for way in profile.toward if profile else ():
            if way.listener == other and way.politeness in _CONSULTED:
                return _CONSULTED[way.politeness]
        share = round(self._odds(Tie(speaker, other)).politeness["polite"], 2)
        serves = speaker in self.servants and other not in self.servants
        return max(share, _IN_SERVICE * serves)

    def sheet(self, id: str, part: Part) -> VoiceSheet:
        sheet, profile = self._sheets[id], self._profiles.get(id)
        others = [*sheet.toward, *(way.listener for way in (profile.toward if profile else ()))]
        toward = {
            other: self._address(Tie(id, other), part)
            for other in dict.fromkeys(others)
            if other in self._evidence.cast
        }
        ties = [Tie(id, other) for other in (None, *toward)]
        lines = {tie: self._evidence.lines(tie) + 0.1 for tie in ties}
        usual = sum(n * self._politeness(*tie) for tie, n in lines.items()) / sum(lines.values())
        seconds: defaultdict[str, float] = defaultdict(float)
        for tie, count in lines.items():
            for word, p in self._odds(tie).second_person.items():
                seconds[word] += count * p
        sheet = replace(
            sheet,
            role=part.role,
            roles={name: p for name, p in self._roles[id].items() if p >= _WORTH_LISTING},
            first_person=part.first_person,
            first_persons=_shares(self._firsts[id]),
            second_person=self._second_person(id, part, seconds, usual),
            second_persons=_shares(seconds),
            politeness=round(usual, 2),
            endings=_fitting(sheet.endings, part.first_person, usual),
            toward=toward,
        )
        return _as_consulted(fitted_to_role(sheet, self._evidence.cast[id].gender), profile)

    def _second_person(self, id: str, part: Part, odds: Mapping[str, float], polite: float) -> str:
        """Return あなた for polite speech, and otherwise the likeliest word that suits the role."""
        if polite >= 0.5:
            return "あなた"
        gender = self._evidence.cast[id].gender
        own = role_of(part.role, gender=gender).pronouns("second_person")
        words = own or (["あなた", "あんた"] if gender == "female" else list(odds))
        # A man's plain あなた is cold, or a woman's word.
        fitting = [word for word in words if word != "あなた" or gender != "male"]
        if part.first_person == "僕" and "君" in fitting:
            return "君"  # お前 would be an insult from someone so mild.
        return max(fitting, key=lambda word: odds.get(word, 0), default="あなた")

    def _suffixes(self, tie: Tie, polite: float) -> Odds:
        odds = self._odds(tie).suffix
        # The network has also read how the speaker names this person to others.
        if old := self._sheets[tie.speaker].toward.get(tie.other or ""):
            odds = {s: (p * (old.suffixes.get(s, 0) + _RAREST)) ** 0.5 for s, p in odds.items()}
        jarring = "" if polite >= 0.5 else "さん"
        return _shares(odds | {jarring: odds[jarring] * _JARRING})

    def _address(self, tie: Tie, part: Part) -> Address:
        id, listener = tie.speaker, self._evidence.cast[tie.other or ""]
        given, taken = self._politeness(id, listener.id), self._politeness(listener.id, id)
        # A child has no pronoun for a grown-up, and あなた gives way to the form of address.
        looks_up = part.role in ("boy", "girl") and listener.age in ("adult", "old")
        second = self._second_person(id, part, self._odds(tie).second_person, max(given, looks_up))
        suffixes, used = (
            self._suffixes(tie, max(given, looks_up)),
            self._evidence.vocatives.get(tie, Counter()),
        )
        suffix = next(iter(suffixes))
        calls = form_of_address(used, self._evidence.lines(tie), part.role, suffix, listener.name)
        if suffix_in(calls) == "さん" and (second, listener.gender) == ("君", "male"):
            calls = calls.removesuffix("さん") + "君"
        if (after := suffix_in(calls)) and after != suffix:
            suffix, suffixes = after, {after: 1.0}
        old = self._sheets[id].toward.get(listener.id)
        return Address(
            first_person=part.first_person,
            second_person=second,
            politeness=given,
            suffix=suffix,
            suffixes=suffixes,
            calls=calls.replace("船長", self._captain()) if "船長" in calls else calls,
            rank=round(given - taken, 2),
            closeness=round(1 - (given + taken) / 2, 2),
            lines=old.lines if old else 0,
        )


@cache
def _suits(role: str, gender: Gender, first_person: str) -> bool:
    return role_of(role, gender=gender).pronoun("first_person", first_person) == first_person


def _fitting(endings: Sequence[str], first_person: str, politeness: float) -> tuple[str, ...]:
    """The network has not seen the sheet's politeness, or its first person."""
    is_blunt = first_person in ("俺", "わし") and politeness < 0.5
    unfit = ("の", "のよ", "わよ", "さ") if politeness >= 0.5 else ()
    return tuple(e for e in endings if e not in unfit and (is_blunt or e not in ("ぞ", "ぜ")))


def _shares(odds: Mapping[str, float]) -> Odds:
    total, rows = sum(odds.values()), sorted(odds.items(), key=lambda row: -row[1])
    return {word: round(p / total, 3) for word, p in rows if p / total >= _RAREST}


def _as_consulted(sheet: VoiceSheet, profile: Profile | None) -> VoiceSheet:
    """Take a language model's pronouns where they are pronouns, its politeness and its address."""
    if profile is None:
        return sheet
    is_known = profile.first_person in FIRST_PERSONS or profile.first_person in ("余", "わらわ")
    first = profile.first_person if is_known else sheet.first_person
    toward = {other: replace(way, first_person=first) for other, way in sheet.toward.items()}
    for said in (said for said in profile.toward if said.listener in toward):
        way = toward[said.listener]
        second = said.second_person if said.second_person in SECOND_PERSONS else way.second_person
        toward[said.listener] = replace(
            way,
            second_person=second,
            politeness=_CONSULTED.get(said.politeness, way.politeness),
            calls=said.calls or way.calls,
        )
    return replace(sheet, role=profile.role, first_person=first, toward=toward)
