"""Clustering a book's quotes by speaker: seeded by names, held by turn-taking, and self-trained."""

from collections.abc import Sequence

import numpy as np

from kowairo.analysis import Quote
from kowairo.arrays import Floats
from kowairo.english.reading import Reading
from kowairo.people import Cast
from kowairo.speakers import events, habits, verdicts
from kowairo.speakers.cues import find_cues
from kowairo.speakers.label_free import presence, turns
from kowairo.speakers.label_free.chain import Field, Shares, infer
from kowairo.speakers.label_free.seeds import find_seeds
from kowairo.speakers.label_free.self_training import lessons
from kowairo.speakers.sieves import sift
from kowairo.speakers.verdicts import Odds

_ROUNDS = 2
_SPOKE = 0.4
"""What a quote given to someone is worth as a sighting of them."""
_TEMPER, _CEILING = 0.75, 0.96
"""Signs are weighed as if independent and the cast as if faultless; these two allow for that."""
_FACT, _SURELY_THERE = 100.0, 0.25
_REACH, _MARGIN = 30, 10
"""The quotes on each side of a confirmed one that are decided again, and weighed beyond those."""
_LISTED = 5


class Clustering:
    """One book and one cast, and all that the book has taught about who says what."""

    def __init__(self, reading: Reading, cast: Cast) -> None:
        self._reading, self._cast = reading, cast
        self._links = sift(reading)
        self._numbers = {person.character.id: n for n, person in enumerate(cast.people)}
        self._field = self._self_train()

    def settle(self) -> list[Quote]:
        """Decide every quote."""
        odds = _odds(infer(self._field))
        decided = verdicts.decide(self._reading, self._cast, self._links, dict(enumerate(odds)))
        return list(decided.values())

    def reconsider(self, quotes: Sequence[Quote], around: int, within: range) -> dict[int, Quote]:
        """Decide again those quotes of `within` that lie near one, given the confirmed ones."""
        first, stop = max(around - _REACH - _MARGIN, 0), around + _REACH + _MARGIN
        field = Field(*(table[first:stop].copy() for table in self._field))
        speakers = [self._numbers.get(quote.speaker or "") for quote in quotes]
        for row, quote in enumerate(quotes[first:stop]):
            if quote.confirmed:
                # A line confirmed as nobody's goes to the stranger, in the last column.
                _fix(field, row, self._numbers.get(quote.speaker or "", -1))
        odds = _odds(infer(field))
        near = (q for q in within if abs(q - around) < _REACH and not quotes[q].confirmed)
        return verdicts.decide(
            self._reading, self._cast, self._links, {q: odds[q - first] for q in near}, speakers
        )

    def _self_train(self) -> Field:
        reading, cast, links = self._reading, self._cast, self._links
        found = list(events.find_events(reading, cast))
        timeline = events.timeline(reading, cast, found, links)
        bags = habits.collect(reading, found, timeline)
        cues = find_cues(reading, cast, found, links)
        seeds = find_seeds(reading, cast, links, cues, timeline.of_quote)
        moves, fades = turns.moves(reading), presence.fading(reading)
        field = Field(moves, presence.presence(seeds.sightings, fades), seeds.speaks, seeds.listens)
        for _ in range(_ROUNDS):
            shares = infer(field)
            speaks, listens = lessons(bags, timeline, shares)
            about = presence.presence(seeds.sightings + _SPOKE * shares.speaks, fades)
            field = Field(moves, about, seeds.speaks + speaks, seeds.listens + listens)
        return field


def _fix(field: Field, row: int, person: int) -> None:
    """Make a speaker a fact, which also shows that they are there for the quotes around."""
    field.speaks[row] = -_FACT
    field.speaks[row, person] = 0
    near = field.presence[max(row - _MARGIN, 0) : row + _MARGIN, person]
    np.maximum(near, _SURELY_THERE, out=near)


def _odds(shares: Shares) -> list[Odds]:
    return [Odds(*sides) for sides in zip(*map(_ranked, shares), strict=True)]


def _ranked(share: Floats) -> list[list[tuple[int, float]]]:
    tempered = share**_TEMPER
    chances = _CEILING * tempered[:, :-1] / tempered.sum(1, keepdims=True)
    people = np.argsort(-chances, kind="stable")[:, :_LISTED]
    rows = zip(people.tolist(), np.take_along_axis(chances, people, 1).tolist(), strict=True)
    return [list(zip(*row, strict=True)) for row in rows]
