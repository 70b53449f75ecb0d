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
from kowairo.mentions.records import GENDER_CODES, GrammaticalRole, Mention, MentionKind
from kowairo.mentions.syntax import is_introduced
from kowairo.speakers.events import Events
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
        is_known = (reading.table.kind == MentionKind.NAME) & (cast.who_all(reading)[:-1] >= 0)
        self._named: list[int] = reading.table.first[is_known].tolist()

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
_WORDED = (MentionKind.NAME, MentionKind.DESCRIPTION)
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


Hits = tuple[Ints, Ints, Ints | Cue]
"""Some events, a person (or -1) for each, and their cues."""


def find_cues(reading: Reading, cast: Cast, events: Events, links: list[Link | None]) -> Cues:
    who, of_quote = cast.who_all(reading), np.flatnonzero(events.quote != NARRATION)
    finder, chapters = _Finder(reading, cast), reading.document.table.chapter[events.passage]
    sifted = (link.mention if link and link.sieve > Sieve.DEPENDENCY else None for link in links)
    found: list[Hits] = [
        (np.arange(len(chapters)), cast.narrator_numbers[chapters], Cue.NARRATES),
        (of_quote, who[reading.tag_table.listener], Cue.LISTENS),
        (of_quote, who[reading.indexes(sifted)], Cue.SIFTED),
        *finder.of_subjects(events),
        *finder.in_speech(of_quote),
        _passed_over(reading, who, events),
    ]
    hits = np.vstack([np.column_stack(np.broadcast_arrays(*part)) for part in found])
    hits = hits[hits[:, 1] >= 0]
    hits = hits[np.argsort(hits[:, 0], kind="stable")]
    return Cues(hits, _genders(reading, events, of_quote), _traits(reading, cast, hits))


class _Finder:
    def __init__(self, reading: Reading, cast: Cast) -> None:
        self.reading, self.cast = reading, cast
        self.who, self.family = cast.who_all(reading), Family(reading, cast)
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

    def of_subjects(self, events: Events) -> Iterator[Hits]:
        """Yield the cues of the mentions that are events, or the subjects of their tags."""
        table, at = self.reading.table, np.flatnonzero(events.mention >= 0)
        mentions = events.mention[at]
        people, kinds = self.who[mentions], table.kind[mentions]
        signs = [events.quote[at] != NARRATION, table.role[mentions] == GrammaticalRole.SUBJECT]
        yield at, people, np.select(signs, [Cue.TAGGED, Cue.ACTS], Cue.NARRATED)
        yield at, np.where(kinds == MentionKind.DESCRIPTION, people, -1), Cue.DESCRIBED
        is_known = (kinds != MentionKind.PRONOUN) | (people >= 0)
        cues = Cue.RELATED, Cue.NAMESAKE, Cue.PERHAPS, Cue.PROBABLY
        yield self._others(at[is_known], mentions[is_known], *cues)

    def in_speech(self, of_quote: Ints) -> Iterator[Hits]:
        document, table = self.reading.document, self.reading.table
        mentions = np.flatnonzero(document.token_quotes[table.first] != NARRATION)
        first, stop, people = table.first[mentions], table.stop[mentions], self.who[mentions]
        quotes = document.token_quotes[first]
        at, (opening, closing) = of_quote[quotes], document.quote_ends[:, quotes]
        is_own = np.array([is_introduced(document.lower, token) for token in first.tolist()], bool)
        is_call = ~is_own & (table.role[mentions] == GrammaticalRole.VOCATIVE)
        yield at, people, np.select([is_own, is_call], [Cue.INTRODUCED, Cue.CALLED], Cue.SPOKEN_OF)
        called = np.where(is_call, people, -1)
        yield at, np.where(first - document.table.first[opening] < 4, called, -1), Cue.CALLED_FIRST
        yield at, np.where(document.table.stop[closing] - stop < 8, called, -1), Cue.CALLED_LAST
        cues = Cue.RELATED_CALLED, Cue.NAMESAKE_CALLED, Cue.PERHAPS_CALLED, Cue.PERHAPS_CALLED
        yield self._others(at[is_call], mentions[is_call], *cues)

    def _others(
        self, events: Ints, mentions: Ints, related: Cue, namesake: Cue, perhaps: Cue, probably: Cue
    ) -> Hits:
        """Return whom else some mentions may stand for, with the cue for each kind of doubt."""
        found: list[tuple[int, int, Cue]] = []
        for event, index in zip(events.tolist(), mentions.tolist(), strict=True):
            mention = self.reading.mentions[index]
            if (relative := self.family.relative(mention)) is not None:
                found.append((event, relative, related))
            for other, chance in self.doubles.get(self.cast.who(mention), ()):
                found.append((event, other, probably if chance > _PROBABLY else perhaps))
            for other in self._namesakes(mention):
                found.append((event, other, namesake))
        at, people, cues = np.array(found, np.int64).reshape(-1, 3).T
        return at, people, cues

    def _namesakes(self, mention: Mention) -> list[int]:
        """Return the others whom a name or a title might also fit."""
        if mention.kind not in _WORDED or len(mention.name.parts) > 1:
            return []
        word = (*mention.name.parts, mention.name.title)[0]
        person, clash = self.cast.who(mention), -GENDER_CODES[mention.gender] or None
        return [
            other
            for other in self.bearers.get(lexicon.TITLES.get(word, word), ())
            if other != person and GENDER_CODES[self.cast.people[other].gender] != clash
        ][:_NAMESAKES]


def _passed_over(reading: Reading, who: Ints, events: Events) -> Hits:
    table = reading.table
    is_missed = (table.kind == MentionKind.NAME) & (
        reading.document.token_quotes[table.first] == NARRATION
    )
    is_missed[events.mention[events.mention >= 0]] = False
    following = np.searchsorted(events.passage, table.passage[is_missed])
    people = np.where(following < len(events.passage), who[:-1][is_missed], -1)
    return following, people, Cue.PASSED_OVER


def _genders(reading: Reading, events: Events, of_quote: Ints) -> Floats:
    table = reading.table
    genders, codes = np.zeros((len(events.quote), 3), np.float32), np.r_[table.gender, 0]
    genders[:, 0], genders[of_quote, 1] = codes[events.mention], codes[reading.tag_table.listener]
    calls = table.role == GrammaticalRole.VOCATIVE
    quotes = reading.document.token_quotes[table.first[calls]]
    genders[of_quote, 2] = np.sign(np.bincount(quotes, table.gender[calls], len(of_quote)))
    return genders


def _traits(reading: Reading, cast: Cast, hits: Ints) -> Floats:
    counts = np.zeros((len(cast.people), len(Cue)), np.float32)
    np.add.at(counts, (hits[:, 1], hits[:, 2]), 1)
    counts = counts[:, [Cue.TAGGED, Cue.ACTS, Cue.CALLED, Cue.SPOKEN_OF]]
    shares = np.log1p(100 * counts / (counts.sum(0) + 5)) / 3
    kinds = [
        (
            GENDER_CODES[person.gender],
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
    table, who = reading.table, cast.who_all(reading)[:-1]
    named = np.flatnonzero((table.kind == MentionKind.NAME) & (who >= 0))
    _, examples, kinds = np.unique(table.name[named], return_index=True, return_inverse=True)
    names = (reading.mentions[index].name for index in named[examples])
    styles = [_STYLES.get(n.title, 4) if n.title or n.gender != "unknown" else 5 for n in names]
    counts = np.zeros((len(cast.people), 7), np.float32)
    np.add.at(counts, (who[named], np.array(styles, np.int64)[kinds]), 1)
    has_article = reading.document.typed("the".__eq__)[table.first[named] - 1]
    counts[:, 6] = np.bincount(who[named], has_article, len(counts))
    shares: Floats = np.sqrt(counts / (counts[:, :6].sum(1, keepdims=True) + 1))
    return shares
