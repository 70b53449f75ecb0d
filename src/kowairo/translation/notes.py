"""What a model is told beside a paragraph: who speaks, our guesses about them, and any orders."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from kowairo.analysis import Analysis
from kowairo.analysis.consultation import Profile, Relation
from kowairo.analysis.voices import VoiceSheet
from kowairo.book import Span
from kowairo.export.briefing import Brief, Briefing
from kowairo.translation.glossary import Glossary
from kowairo.translation.prompts import SourceParagraph
from kowairo.voices.address import LATIN_NAME
from kowairo.voices.file import VoicesFile
from kowairo.voices.overrides import sheet_at

_HABIT_FROM = 3
_EVIDENT = ("", "person")
_SETTINGS = {
    "role": "the role language (役割語) of the type {}",
    "strength": "role language at {} strength",
    "calls": "addresses them as {}",
    "first_person": "first person {}",
    "second_person": "second person {}",
    "suffix": "{} after names",
    "endings": "endings {}, sparingly",
}


class Annotator:
    """Without `profiles`, a note is a voice sheet. `orders` go by speaker and listener."""

    def __init__(
        self,
        analysis: Analysis,
        glossary: Glossary,
        profiles: Sequence[Profile] | None = None,
        orders: Mapping[tuple[str, str | None], Sequence[str]] | None = None,
    ) -> None:
        self._briefing, self._glossary = Briefing(analysis), glossary
        self._cast = {character.id: character for character in analysis.characters}
        self._profiles = None if profiles is None else {p.id: p for p in profiles}
        self._orders = orders or {}
        self._short = _short_names(analysis)

    def annotated(self, text: str, span: Span) -> SourceParagraph:
        briefs = [brief for brief in self._briefing.briefs(span) if brief.speaker]
        entries = dict.fromkeys(self._glossary.found_in(text))
        relations = [(self._note(brief), way) for brief in briefs if (way := self._relation(brief))]
        return SourceParagraph(
            text=text,
            speakers=tuple(dict.fromkeys(brief.who for brief in briefs)),
            terms=tuple((entry.name, entry.spelling) for entry in entries),
            orders=tuple(
                dict.fromkeys(order for brief in briefs for order in self._ordered(brief, span))
            ),
            label="; ".join(
                dict.fromkeys(self._label(brief) for brief in briefs if not brief.narrates)
            ),
            notes=tuple(filter(None, map(self._note, briefs))),
            relations=tuple(relations),
            kinds=tuple((e.name, e.kind) for e in entries if e.is_name and e.kind not in _EVIDENT),
        )

    def _label(self, brief: Brief) -> str:
        people = (self._short[id] for id in (brief.speaker, brief.listener) if id)
        return "→".join(people) + "?" * brief.doubtful

    def _note(self, brief: Brief) -> str:
        if self._profiles is None:
            return brief.voice
        person = self._cast[brief.speaker or ""]
        if not (profile := self._profiles.get(person.id)):
            return f"{self._short[person.id]} narrates." * brief.narrates
        traits = [
            trait for trait in (person.gender, person.age) if trait not in ("unknown", "adult")
        ]
        is_set = person.voice and "first_person" in person.voice.ja.fixed
        facts = [
            ", ".join([*traits, *["the narrator"] * self._briefing.is_narrator(person.id)]),
            profile.station,
            profile.voice,
            f"I={profile.first_person}" * bool(profile.first_person and not is_set),
        ]
        return f"{self._short[person.id]}: {'; '.join(f.rstrip('.。') for f in facts if f)}."

    def _relation(self, brief: Brief) -> str:
        profile = (self._profiles or {}).get(brief.speaker or "")
        way = next(
            (w for w in (profile.toward if profile else ()) if w.listener == brief.listener), None
        )
        return f"To {self._short[way.listener]}: {self._manner(way)}." if way else ""

    def _manner(self, way: Relation) -> str:
        return ", ".join(
            filter(None, (way.politeness, self._spelled(way.calls), way.second_person))
        )

    def _spelled(self, address: str) -> str:
        def spelling(name: re.Match[str]) -> str:
            return "・".join(e.spelling for e in self._glossary.found_in(name[0])) or name[0]

        return LATIN_NAME.sub(spelling, address)

    def _ordered(self, brief: Brief, span: Span) -> Iterator[str]:
        person = self._cast[brief.speaker or ""]
        for listener in dict.fromkeys((None, brief.listener)):
            settings = _settings(sheet_at(person, span.start), listener)
            orders = [*settings, *self._orders.get((person.id, listener), ())]
            if orders:
                who = " to ".join(self._short[id] for id in (person.id, listener) if id)
                yield f"{who}: {'; '.join(orders)}."


def settled_voices(voices: VoicesFile) -> Iterator[str]:
    """Yield, for the cast round, what the user has set and what earlier volumes have used."""
    for person in voices.analysis.characters:
        for listener in (None, *(person.voice.ja.toward if person.voice else ())):
            if settings := "; ".join(_settings(sheet_at(person, 0), listener)):
                yield f"{' to '.join(filter(None, (person.id, listener)))}: {settings}"
    used: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for speaker, trait, listener, counts, _ in voices.learned:
        if trait == "first_person":
            used[speaker, trait].update(counts)
        elif trait in ("second_person", "politeness", "suffix") and listener:
            used[f"{speaker} to {listener}", trait].update(counts)
    for (who, trait), forms in sorted(used.items(), key=lambda item: -item[1].total()):
        if forms.total() >= _HABIT_FROM:
            yield f"{who}: {trait} {forms.most_common(1)[0][0] or 'none'}"


def _settings(sheet: VoiceSheet | None, listener: str | None) -> Iterator[str]:
    """Yield in words what the user has set for a speaker, or for one pair."""
    way = sheet.toward.get(listener) if sheet and listener else sheet
    for name in way.fixed if way else ():
        value = getattr(way, name)
        if name == "politeness":
            styles = {0: "plain style", 1: "polite style (です・ます)"}
            yield styles.get(value, f"です・ます in about {value:.0%} of sentences")
        elif name in _SETTINGS:
            words = "、".join(value) if isinstance(value, tuple) else value
            yield _SETTINGS[name].format(words or "nothing")


def _short_names(analysis: Analysis) -> dict[str, str]:
    """Return each character's commonest name that nobody else has."""
    ways = {c.id: list(dict.fromkeys((c.name, *c.aliases))) for c in analysis.characters}
    owners = Counter(name for names in ways.values() for name in names)
    speaking = {id for q in analysis.quotes for id in (q.speaker, q.addressee)}
    return {
        id: max((n for n in names if owners[n] == 1), key=analysis.text.count, default=names[0])
        if id in speaking
        else names[0]
        for id, names in ways.items()
    }
