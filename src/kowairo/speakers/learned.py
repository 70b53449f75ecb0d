"""Deciding speakers with the trained networks."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np

from kowairo.analysis import Quote
from kowairo.arrays import Ints
from kowairo.english.reading import Reading
from kowairo.people import Cast
from kowairo.speakers import model, verdicts, windows
from kowairo.speakers.beliefs import Beliefs, believe
from kowairo.speakers.habits import Guesses, Habits
from kowairo.speakers.model import Model
from kowairo.speakers.sieves import sift
from kowairo.speakers.verdicts import Odds
from kowairo.speakers.windows import LENGTH

_LABELLED = 0.995


class Attribution:
    """One book and one cast, prepared for the networks."""

    def __init__(self, reading: Reading, cast: Cast, weights: Model) -> None:
        self.reading, self.cast, self.weights = reading, cast, weights
        self.links = sift(reading)
        self.script = windows.prepare(reading, cast, self.links, weights.vocabulary)
        self._numbers = {person.character.id: n for n, person in enumerate(cast.people)}

    def glance(self, progress: Callable[[float], None]) -> dict[int, Odds]:
        """Make the first pass, which knows only what the tags say outright."""
        guesses, fixed = (
            windows.first_guesses(self.script),
            self._fixed(self.reading.document.quotes),
        )
        self._first = model.sweep(self.weights.quick, self.script, guesses, fixed, 8, progress)
        return self._odds(self._first, range(len(self.links)))

    def settle(self, fast: bool, progress: Callable[[float], None]) -> list[Quote]:
        """Make the second pass, with what the first has taught of each person."""
        network, overlap = (self.weights.quick, 32) if fast else (self.weights.careful, 56)
        fixed = self._fixed(self.reading.document.quotes)
        beliefs = model.sweep(network, self.script, self._first.guesses(), fixed, overlap, progress)
        odds = self._odds(beliefs, range(len(self.links)))
        return list(verdicts.decide(self.reading, self.cast, self.links, odds).values())

    def reconsider(self, quotes: Sequence[Quote], around: int, within: range) -> dict[int, Quote]:
        """Decide again those quotes of `within` that lie near one, given the confirmed ones."""
        of_quote, events = self.script.timeline.of_quote, len(self.script.timeline)
        centre = int(of_quote[around])
        firsts = {max(min(centre - LENGTH * k // 4, events - LENGTH), 0) for k in (1, 2, 3)}
        beliefs = Beliefs(events)
        believe(
            self.weights.careful,
            self.script,
            self.habits,
            sorted(firsts),
            self._fixed(quotes),
            beliefs,
        )
        near = [
            q for q in within if abs(of_quote[q] - centre) < LENGTH // 2 and not quotes[q].confirmed
        ]
        speakers = [self._numbers.get(quote.speaker or "") for quote in quotes]
        return verdicts.decide(
            self.reading, self.cast, self.links, self._odds(beliefs, near), speakers
        )

    @cached_property
    def habits(self) -> Habits:
        """What the quotes' present speakers teach."""
        speaker, speaker_weight, addressee, addressee_weight = windows.first_guesses(self.script)
        for t, quote in zip(
            self.script.timeline.of_quote, self.reading.document.quotes, strict=True
        ):
            speaker[t], addressee[t] = (
                self._numbers.get(p or "", -1) for p in (quote.speaker, quote.addressee)
            )
            speaker_weight[t] = quote.confidence**2 * (speaker[t] >= 0)
            addressee_weight[t] = 0.7 * (addressee[t] >= 0)
        return windows.learn_habits(
            self.script, Guesses(speaker, speaker_weight, addressee, addressee_weight)
        )

    def _fixed(self, quotes: Sequence[Quote]) -> Ints:
        fixed = np.full(len(self.script.timeline), -1)
        for index, quote in enumerate(quotes):
            if quote.confirmed:
                fixed[self.script.timeline.of_quote[index]] = self._numbers.get(
                    quote.speaker or "", -1
                )
        return fixed

    def _odds(self, beliefs: Beliefs, quotes: Iterable[int]) -> dict[int, Odds]:
        quotes = list(quotes)
        events = self.script.timeline.of_quote[quotes]
        people, chances = beliefs.people[events].tolist(), beliefs.probabilities[events].tolist()
        odds = {
            quote: Odds(
                *(
                    [(p, c) for p, c in zip(*side, strict=True) if p >= 0]
                    for side in zip(who, how, strict=True)
                )
            )
            for quote, who, how in zip(quotes, people, chances, strict=True)
        }
        for quote in quotes:
            tag, found = self.reading.tags[quote], self.reading.document.quotes[quote]
            if found.label and tag and (person := self.cast.who(tag.subject)) is not None:
                odds[quote] = odds[quote]._replace(speakers=[(person, _LABELLED)])
            elif found.continued and not (tag and tag.adjacent) and quote - 1 in odds:
                odds[quote] = odds[quote - 1]
        return odds
