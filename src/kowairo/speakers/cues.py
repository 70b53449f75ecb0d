"""What the text says about each person at each event: named in the tag, called, spoken of."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum, auto

import numpy as np

from kowairo.arrays import Floats, Ints
from kowairo.cast.people import Cast
from kowairo.english import lexicon
from kowairo.english.tokens import NARRATION
from kowairo.mentions import Reading
from kowairo.mentions.records import GrammaticalRole, Mention, MentionKind
from kowairo.mentions.syntax import is_introduced
from kowairo.speakers.events import Event, gender_code
from kowairo.speakers.sieves import Link, Sieve

_HEADS = {
    **dict.fromkeys(["mr", "sir", "dr", "lord", "monsieur"], "male"),
    **dict.fromkeys(["mrs", "lady", "madame"], "female"),
}
_SPOUSES = frozenset(["husband", "wife"])
_PARENTS = frozenset(["father", "papa", "pa", "dad", "mother", "mamma", "mama", "ma", "mum", "mom"])
_LOOK_BACK = 6


class Family:
    def __init__(self, reading: Reading, cast: Cast) -> None:
        self._cast = cast
        self._heads: dict[tuple[str, str], int] = {}
        self._surnames: list[set[str]] = []
        for number, person in enumerate(cast.people):
            full = [n for n in person.names if n.is_titled_surname or len(n.parts) > 1]
            self._surnames.append({name.parts[-1] for name in full})
            for name in full:
                if name.title in _HEADS and name.is_titled_surname:
                    self._heads.setdefault((name.parts[0], _HEADS[name.title]), number)
        self._named = [
            m.first
            for m in reading.mentions
            if m.kind == MentionKind.NAME and cast.who(m) is not None
        ]

    def relative(self, mention: Mention) -> int | None:
        """Return the Mr. or Mrs. who shares a surname with the last person named who fits."""
        noun = mention.name.parts[-1] if mention.kind == MentionKind.DESCRIPTION else ""
        if noun not in _SPOUSES and noun not in _PARENTS:
            return None
        at = bisect(self._named, mention.first)
        for token in reversed(self._named[max(at - _LOOK_BACK, 0) : at]):
            other = self._cast.referents[token]
            for surname in sorted(self._surnames[other]):
                is_head = other in (self._heads.get((surname, g)) for g in ("female", "male"))
                head = self._heads.get((surname, mention.gender))
                if head not in (None, other) and is_head == (noun in _SPOUSES):
                    return head
        return None


class Cue(IntEnum):
    TAGGED = 0
    ACTS = auto()
    NARRATED = auto()
    CALLED = auto()
    SPOKEN_OF = auto()
    PASSED_OVER = auto()
    """Named in narration that is too far from any speech to make an event."""
    DESCRIBED = auto()
    NAMESAKE = auto()
    NAMESAKE_CALLED = auto()
    CALLED_FIRST = auto()
    CALLED_LAST = auto()
    LISTENS = auto()
    INTRODUCED = auto()
    SIFTED = auto()
    NARRATES = auto()
    RELATED = auto()
    """Is the husband, wife, father or mother of someone just named."""
    RELATED_CALLED = auto()
    PERHAPS = auto()
    PROBABLY = auto()
    """The cast's judge could not rule out that the subject is this person."""
    PERHAPS_CALLED = auto()


REMEMBERED = (Cue.TAGGED, Cue.ACTS, Cue.NARRATED, Cue.CALLED, Cue.SPOKEN_OF)
"""The cues whose distance from an event is a feature too."""
_NAMESAKES = 4
_STYLES = {"": 0, "mr": 1, "sir": 1, "mrs": 2, "madame": 2, "lady": 2, "miss": 3, "mademoiselle": 3}
TRAITS = 21
_PROBABLY = 0.2


@dataclass(frozen=True)
class Cues:
    hits: Ints
    """[n, 3]: an event, a person and a cue, in the order of the events."""
    genders: Floats
    """[events, 3]: the gender of the subject, of the tag's listener and of whoever is called."""
    traits: Floats
    """[people, TRAITS]: what is true of a person throughout the book; the first is their gender.

    The last four are `Person.chances`.
    """


def find_cues(reading: Reading, cast: Cast, events: list[Event], links: list[Link | None]) -> Cues:
    finder = _Finder(reading, cast)
    found = [
        (t, person, cue)
        for t, event in enumerate(events)
        for person, cue in (
            finder.in_narration(event.mention)
            if event.quote == NARRATION
            else finder.in_quote(event.quote, links[event.quote])
        )
        if person is not None
    ]
    found += _passed_over(reading, cast, events)
    hits = np.array(found, np.int64).reshape(-1, 3)
    hits = hits[np.argsort(hits[:, 0], kind="stable")]
    return Cues(hits, _genders(reading, events), _traits(reading, cast, hits))


class _Finder:
    def __init__(self, reading: Reading, cast: Cast) -> None:
        self.reading, self.cast = reading, cast
        self.family = Family(reading, cast)
        self.doubles: defaultdict[int | None, list[tuple[int, float]]] = defaultdict(list)
        for (lesser, greater), chance in cast.duplicates.items():
            self.doubles[lesser].append((greater, chance))
        self.bearers: defaultdict[str, dict[int, None]] = defaultdict(dict)
        for number, person in enumerate(cast.people):
            for name in person.names:
                for word in (
                    *name.parts,
                    name.title if name.title not in ("mr", "mrs", "miss") else "",
                ):
                    if word and len(self.bearers[word]) < 4 * _NAMESAKES:
                        self.bearers[word][number] = None

    def in_narration(self, mention: Mention | None) -> Iterator[tuple[int | None, Cue]]:
        assert mention is not None
        yield from self._subject(
            mention, Cue.ACTS if mention.role == GrammaticalRole.SUBJECT else Cue.NARRATED
        )
        yield self._narrator(mention.passage), Cue.NARRATES

    def in_quote(self, quote: int, link: Link | None) -> Iterator[tuple[int | None, Cue]]:
        document, who = self.reading.document, self.cast.who
        own = document.quote_passages[quote]
        yield self._narrator(own[0]), Cue.NARRATES
        if tag := self.reading.tags[quote]:
            yield from self._subject(tag.subject, Cue.TAGGED)
            yield who(tag.listener) if tag.listener else None, Cue.LISTENS
        if link and link.sieve > Sieve.DEPENDENCY:
            yield who(link.mention), Cue.SIFTED
        for mention in self.reading.in_quote(quote):
            if is_introduced(document.lower, mention.first):
                yield who(mention), Cue.INTRODUCED
            elif mention.role != GrammaticalRole.VOCATIVE:
                yield who(mention), Cue.SPOKEN_OF
            else:
                yield who(mention), Cue.CALLED
                yield from ((other, Cue.NAMESAKE_CALLED) for other in self._namesakes(mention))
                yield self.family.relative(mention), Cue.RELATED_CALLED
                yield from ((p, Cue.PERHAPS_CALLED) for p, _ in self.doubles.get(who(mention), ()))
                if mention.first - document.passages[own[0]].first < 4:
                    yield who(mention), Cue.CALLED_FIRST
                if document.passages[own[-1]].stop - mention.stop < 8:
                    yield who(mention), Cue.CALLED_LAST

    def _subject(self, mention: Mention, cue: Cue) -> Iterator[tuple[int | None, Cue]]:
        person = self.cast.who(mention)
        yield person, cue
        if mention.kind == MentionKind.DESCRIPTION:
            yield person, Cue.DESCRIBED
        yield self.family.relative(mention), Cue.RELATED
        for other, chance in self.doubles.get(person, ()):
            yield other, Cue.PROBABLY if chance > _PROBABLY else Cue.PERHAPS
        yield from ((other, Cue.NAMESAKE) for other in self._namesakes(mention))

    def _namesakes(self, mention: Mention) -> list[int]:
        """Return the others whom a name or a title might also fit."""
        if (
            mention.kind not in (MentionKind.NAME, MentionKind.DESCRIPTION)
            or len(mention.name.parts) > 1
        ):
            return []
        word = (*mention.name.parts, mention.name.title)[0]
        clash = -gender_code(mention.gender) or None
        return [
            other
            for other in self.bearers.get(lexicon.TITLES.get(word, word), ())
            if other != self.cast.who(mention)
            and gender_code(self.cast.people[other].gender) != clash
        ][:_NAMESAKES]

    def _narrator(self, passage: int) -> int | None:
        return self.cast.narrators[self.reading.document.passages[passage].chapter]


def _passed_over(reading: Reading, cast: Cast, events: list[Event]) -> list[tuple[int, int, Cue]]:
    passages = reading.document.passages
    seen = {event.mention.first for event in events if event.mention}
    missed = [
        (mention.passage, person)
        for mention in reading.mentions
        if mention.kind == MentionKind.NAME
        and mention.first not in seen
        and passages[mention.passage].quote == NARRATION
        and (person := cast.who(mention)) is not None
    ]
    following = np.searchsorted([e.passage for e in events], [p for p, _ in missed])
    return [
        (t, person, Cue.PASSED_OVER)
        for t, (_, person) in zip(following.tolist(), missed, strict=True)
        if t < len(events)
    ]


def _genders(reading: Reading, events: list[Event]) -> Floats:
    genders = np.zeros((len(events), 3), np.float32)
    for t, event in enumerate(events):
        if event.mention:
            genders[t, 0] = gender_code(event.mention.gender)
        if event.quote != NARRATION:
            if (tag := reading.tags[event.quote]) and tag.listener:
                genders[t, 1] = gender_code(tag.listener.gender)
            calls = (m for m in reading.in_quote(event.quote) if m.role == GrammaticalRole.VOCATIVE)
            genders[t, 2] = np.sign(sum(gender_code(mention.gender) for mention in calls))
    return genders


def _traits(reading: Reading, cast: Cast, hits: Ints) -> Floats:
    counts = np.zeros((len(cast.people), len(Cue)), np.float32)
    np.add.at(counts, (hits[:, 1], hits[:, 2]), 1)
    counts = counts[:, [Cue.TAGGED, Cue.ACTS, Cue.CALLED, Cue.SPOKEN_OF]]
    shares = np.log1p(100 * counts / (counts.sum(0) + 5)) / 3
    kinds = [
        (
            gender_code(person.gender),
            person.gender == "unknown",
            person.described,
            person.identity.scene is not None,
        )
        for person in cast.people
    ]
    columns = (
        np.reshape(kinds, (-1, 4)),
        shares,
        counts[:, :1] > 0,
        _standing(reading, cast),
        np.log1p(counts.sum(1, keepdims=True)) / 4,
        np.reshape([person.chances for person in cast.people], (-1, 4)),
    )
    return np.concatenate(columns, 1, dtype=np.float32)


def _standing(reading: Reading, cast: Cast) -> Floats:
    """Return features of each person's titles, which help to tell "her mother" from "the girl"."""
    counts = np.zeros((len(cast.people), 7), np.float32)
    for mention in reading.mentions:
        if mention.kind == MentionKind.NAME and (person := cast.who(mention)) is not None:
            title, before = mention.name.title, reading.document.lower[mention.first - 1]
            style = _STYLES.get(title, 4) if title or mention.name.gender != "unknown" else 5
            counts[person, style] += 1
            counts[person, 6] += before == "the"
    shares: Floats = np.sqrt(counts / (counts[:, :6].sum(1, keepdims=True) + 1))
    return shares
