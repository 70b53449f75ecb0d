"""Each speaker's role, and how they stand to each listener: rank, closeness and form of address.

Logistic regressions read the cues of the English; `training/stations.py` fits them. Politeness is
predicted in both directions of a pair. What differs between the two is rank, and what they share
is distance. Where a language model was consulted, its answers take the place of these guesses.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from kowairo.analysis import Analysis, Character
from kowairo.analysis.consultation import Profile, Relation
from kowairo.analysis.voices import Address, VoiceSheet
from kowairo.japanese.lexicon import FIRST_PERSONS, SECOND_PERSONS
from kowairo.japanese.roles import role_of
from kowairo.networks import Logistic
from kowairo.voices.address import form_of_address, suffix_in, word_for_captain
from kowairo.voices.cues import Evidence
from kowairo.voices.features import Tie
from kowairo.voices.overrides import fitted_to_role

SHIPPED = Path(__file__).parent.parent / "weights" / "stations"

_NOT_FOR = {"male": ("lady", "girl"), "female": ("gentleman", "boy")}
_RAREST = 0.005
_WORTH_LISTING = 0.1
_CONSULTED = {"plain": 0.05, "polite": 0.95}


@cache
def trained(name: str) -> Logistic:
    return Logistic.load(SHIPPED / f"{name}.npz")


def role_odds(evidence: Evidence, model: Logistic, id: str) -> dict[str, float]:
    """Return the probability that each role suits someone, the likeliest first."""
    return _ranked(model(evidence.of_person(id)), evidence.cast[id])


def _ranked(odds: Mapping[str, float], character: Character) -> dict[str, float]:
    unfit = _NOT_FOR.get(character.gender, ())
    rows = sorted(odds.items(), key=lambda row: -row[1])
    return {name: round(p, 3) for name, p in rows if name not in unfit}


def with_stations(analysis: Analysis, sheets: Mapping[str, VoiceSheet]) -> dict[str, VoiceSheet]:
    """Return the voice network's sheets with a role, and with each pair's standing."""
    stations = _Stations(analysis, sheets)
    return {id: stations.sheet(id, sheet) for id, sheet in sheets.items()}


class _Stations:
    def __init__(self, analysis: Analysis, sheets: Mapping[str, VoiceSheet]) -> None:
        self._evidence = evidence = Evidence(analysis)
        self._cues = {id: evidence.of_person(id) for id in sheets}
        self._roles = {
            id: _ranked(trained("role")(cues), evidence.cast[id]) for id, cues in self._cues.items()
        }
        said = analysis.corrections.consultation
        self._profiles = {profile.id: profile for profile in (said.profiles if said else ())}
        self._captain = cache(lambda: word_for_captain(analysis.text))
        self._politeness = cache(self._polite_share)

    def _polite_share(self, speaker: str, other: str | None) -> float:
        relation = self._relation(speaker, other)
        if relation.politeness in _CONSULTED:
            return _CONSULTED[relation.politeness]
        cues = self._evidence.of_pair(Tie(speaker, other), self._roles)
        return round(trained("politeness")(cues)["polite"], 2)

    def _relation(self, speaker: str, other: str | None) -> Relation:
        ways = self._profiles.get(speaker, Profile(id=speaker)).toward
        return next((way for way in ways if way.listener == other), Relation(listener=other or ""))

    def sheet(self, id: str, sheet: VoiceSheet) -> VoiceSheet:
        character, profile = self._evidence.cast[id], self._profiles.get(id)
        role = profile.role if profile else next(iter(self._roles[id]))
        firsts = self._first_persons(id, sheet, role)
        first = next(iter(firsts))
        others = dict.fromkeys(
            [*sheet.toward, *(w.listener for w in (profile.toward if profile else ()))]
        )
        toward = {
            other: self._address(id, other, sheet, role, first)
            for other in others
            if other in self._evidence.cast
        }
        weights = {other: self._evidence.lines(Tie(id, other)) + 0.1 for other in (None, *toward)}
        usual = sum(n * self._politeness(id, o) for o, n in weights.items()) / sum(weights.values())
        sheet = replace(
            sheet,
            role=role,
            roles={name: p for name, p in self._roles[id].items() if p >= _WORTH_LISTING},
            first_person=first,
            first_persons=firsts,
            second_person=_second_person(sheet, sheet.second_person, usual, character),
            politeness=round(usual, 2),
            toward=toward,
        )
        return _as_consulted(fitted_to_role(sheet, character.gender), profile)

    def _first_persons(self, id: str, sheet: VoiceSheet, role: str) -> dict[str, float]:
        """Weigh what translators gave such speakers with what suits this one, within the role."""
        allowed = role_of(role, gender=self._evidence.cast[id].gender).pronouns("first_person")
        odds = {
            word: p * (sheet.first_persons.get(word, 0) + _RAREST) ** 0.25
            for word, p in trained("first_person")(self._cues[id]).items()
            if word in allowed or not allowed
        }
        return _shares(odds)

    def _address(self, id: str, other: str, sheet: VoiceSheet, role: str, first: str) -> Address:
        tie, character = Tie(id, other), self._evidence.cast[id]
        given, taken = self._politeness(id, other), self._politeness(other, id)
        old = sheet.toward.get(other)
        odds = trained("suffix")(self._evidence.of_pair(tie, self._roles))
        if old:  # The network has also read how the speaker names this person to others.
            odds = {s: (p * (old.suffixes.get(s, 0) + _RAREST)) ** 0.5 for s, p in odds.items()}
        suffixes = _shares(odds)
        suffix, used = next(iter(suffixes)), self._evidence.vocatives.get(tie, Counter())
        calls = form_of_address(used, self._evidence.lines(tie), role, suffix)
        if (after := suffix_in(calls)) and after != suffix:
            suffix, suffixes = after, {after: 1.0}
        second = (old or sheet).second_person
        return Address(
            first_person=first,
            second_person=_second_person(sheet, second, given, character),
            politeness=given,
            suffix=suffix,
            suffixes=suffixes,
            calls=calls.replace("船長", self._captain()) if "船長" in calls else calls,
            rank=round(given - taken, 2),
            closeness=round(1 - (given + taken) / 2, 2),
            lines=old.lines if old else 0,
        )


def _shares(odds: Mapping[str, float]) -> dict[str, float]:
    total, rows = sum(odds.values()), sorted(odds.items(), key=lambda row: -row[1])
    return {word: round(p / total, 3) for word, p in rows if p / total >= _RAREST}


def _second_person(sheet: VoiceSheet, word: str, politeness: float, speaker: Character) -> str:
    """Return あなた for polite speech, and another word for a man's plain speech."""
    if politeness >= 0.5:
        return "あなた"
    others = (each for each in sheet.second_persons if each != "あなた")
    return next(others, word) if word == "あなた" and speaker.gender == "male" else word


def _as_consulted(sheet: VoiceSheet, profile: Profile | None) -> VoiceSheet:
    """Take a language model's pronouns where they are pronouns, and its forms of address."""
    if profile is None:
        return sheet
    is_known = profile.first_person in FIRST_PERSONS or profile.first_person in ("余", "わらわ")
    first = profile.first_person if is_known else sheet.first_person
    toward = {other: replace(way, first_person=first) for other, way in sheet.toward.items()}
    for said in (said for said in profile.toward if said.listener in toward):
        way = toward[said.listener]
        second = said.second_person if said.second_person in SECOND_PERSONS else way.second_person
        toward[said.listener] = replace(way, second_person=second, calls=said.calls or way.calls)
    return replace(sheet, first_person=first, toward=toward)
