"""From the CRF's potentials to finished quotes: speaker, confidence, evidence and alternatives."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kowairo.analysis import Alternative, Quote
from kowairo.arrays import Bools, Floats
from kowairo.cast.people import Cast
from kowairo.mentions import Reading
from kowairo.mentions.records import Mention
from kowairo.mentions.tags import delivery
from kowairo.speakers.crf import Marginals, Potentials, infer
from kowairo.speakers.cues import Cue
from kowairo.speakers.script import Script
from kowairo.speakers.sieves import Link, Sieve


def evidence(
    reading: Reading, cast: Cast, link: Link | None, speakers: Sequence[int | None], quote: int
) -> tuple[str, ...]:
    """List the signs that agree with `speakers[quote]`."""
    if speakers[quote] is None:
        return ()
    signs = tuple(_signs(reading, cast, link, speakers, quote))
    return signs or ("who is present, and their way of speaking",)


def _signs(
    reading: Reading, cast: Cast, link: Link | None, speakers: Sequence[int | None], quote: int
) -> Iterator[str]:
    document, speaker = reading.document, speakers[quote]
    paragraphs = document.quote_paragraphs

    def words(mention: Mention, verb: int | None = None) -> str:
        first, stop = mention.first, mention.stop
        if verb is not None and first - 3 < verb < stop + 3:
            first, stop = min(first, verb), max(stop, verb + 1)
        return f"“{document.book.words(document.span(first, stop))}”"

    def fits(mention: Mention) -> bool:
        named = cast.who(mention)
        return named is None or named == speaker or cast.people[named].described

    def near(other: int, most: int) -> bool:
        return 0 <= other < len(speakers) and 0 < abs(paragraphs[other] - paragraphs[quote]) <= most

    tag = reading.tags[quote]
    if tag and fits(tag.subject):
        yield f"{'label' if document.quotes[quote].label else 'tag'} {words(tag.subject, tag.verb)}"
    elif (
        link and link.sieve in (Sieve.SINGLE_MENTION, Sieve.PARAGRAPH_FINAL) and fits(link.mention)
    ):
        yield f"{words(link.mention)} in the same paragraph"
    joined = document.quotes[quote].continued or paragraphs[quote - 1] == paragraphs[quote]
    if quote and speakers[quote - 1] == speaker and joined:
        yield "carries on the speech before"
    for other, which in ((quote - 1, "before"), (quote + 1, "after")):
        for mention in reading.calls[other] if near(other, 2) else ():
            if cast.who(mention) == speaker:
                yield f"called {words(mention)} in the line {which}"
                break
    if not (tag and tag.adjacent):
        for step, which in ((-1, "last"), (1, "next")):
            if (
                near(quote + 2 * step, 3)
                and speakers[quote + 2 * step] == speaker != speakers[quote + step]
            ):
                yield f"turn-taking: also speaks the {which} line but one"


_HOPELESS = 0.1
_WORTH_LISTING, _WORTH_MEETING = 0.02, 0.25
"""The least probability of a listed alternative: a speaker, and one who has no other line."""
_ALTERNATIVES = 4
_SURE_ADDRESSEE = 0.35


class Odds(NamedTuple):
    """People and their probabilities, the likeliest first."""

    speakers: Sequence[tuple[int, float]]
    addressees: Sequence[tuple[int, float]] = ()


def decide(
    reading: Reading,
    cast: Cast,
    links: Sequence[Link | None],
    odds: Mapping[int, Odds],
    others: Iterable[int | None] = (),
) -> dict[int, Quote]:
    """Fill in the quotes that have odds. `others` are the speakers of all quotes so far, if any."""
    quotes = reading.document.quotes
    speakers: list[int | None] = list(others) or [None] * len(quotes)
    for index, found in odds.items():
        speakers[index] = next((p for p, chance in found.speakers[:1] if chance >= _HOPELESS), None)
    ids = [person.character.id for person in cast.people]
    speaking = set(speakers) | {n for n, person in enumerate(cast.people) if person.listed}
    decided = {}
    for index, found in odds.items():
        speaker, tag = speakers[index], reading.tags[index]
        rivals = [
            (p, chance)
            for p, chance in found.speakers
            if p != speaker and chance >= (_WORTH_LISTING if p in speaking else _WORTH_MEETING)
        ]
        listeners = (
            p for p, chance in found.addressees if p != speaker and chance >= _SURE_ADDRESSEE
        )
        decided[index] = replace(
            quotes[index],
            speaker=None if speaker is None else ids[speaker],
            confidence=0.0 if speaker is None else round(found.speakers[0][1], 4),
            addressee=next((ids[p] for p in listeners), None),
            delivery=delivery(reading.document, tag) if tag else None,
            evidence=evidence(reading, cast, links[index], speakers, index),
            alternatives=tuple(Alternative(ids[p], round(c, 4)) for p, c in rivals[:_ALTERNATIVES]),
        )
    return decided


_FACT, _SURELY_THERE = 100.0, 0.25
_REACH, _MARGIN = 30, 10
"""The quotes on each side of a confirmed one that are decided again, and weighed beyond those."""
_VOUCHED, _FADE = 0.4, 8
"""The log weight that a confirmed speaker gains in the quotes around, and how soon it fades."""
_LISTED = 5
_DUPLICATE_DOUBT = 0.5
"""Below 1, since a line of the lesser person is often still theirs if the two are one."""
_TAKES_PART = (Cue.TAGGED, Cue.CALLED, Cue.LISTENS, Cue.INTRODUCED, Cue.NARRATES)
_UNPROVEN = 0.3
"""The least probability for someone with none of those cues, who may only be spoken of."""


class Calibration(NamedTuple):
    """What turns the CRF's marginals into confidences."""

    inverse_temperature: float
    ceiling: float


class Decoder:
    def __init__(self, script: Script, potentials: Potentials, calibration: Calibration) -> None:
        self._script, self._potentials, self._calibration = script, potentials, calibration
        self._numbers = script.cast.numbers
        _, person, cue = script.cues.hits.T
        self._offered = np.ones(len(script.cast.people), bool)
        self._in_dialogue = np.zeros(len(script.cast.people), bool)
        self._in_dialogue[person[np.isin(cue, _TAKES_PART)]] = True
        # Someone who may be another person under a second name is no surer than that.
        self._distinct = np.ones(len(script.cast.people), np.float32)
        for (lesser, _), chance in script.cast.duplicates.items():
            if not script.cast.people[lesser].listed:
                self._distinct[lesser] = min(self._distinct[lesser], 1 - _DUPLICATE_DOUBT * chance)
        reading = script.reading
        for row, (quote, tag) in enumerate(zip(reading.document.quotes, reading.tags, strict=True)):
            if quote.label and tag and (named := script.cast.who(tag.subject)) is not None:
                _fix(potentials, row, named)

    def offer_only(self, ids: Container[str]) -> None:
        """Keep everyone else out of the quotes, though they may still explain a line away."""
        self._offered &= [person.character.id in ids for person in self._script.cast.people]

    def settle(self) -> list[Quote]:
        """Decide every quote."""
        odds = dict(enumerate(self._odds(infer(self._potentials), self._in_dialogue)))
        return list(self._decide(odds, ()).values())

    def reconsider(self, quotes: Sequence[Quote], around: int, within: range) -> dict[int, Quote]:
        """Decide again those quotes of `within` that lie near one, given the confirmed ones."""
        first, stop = max(around - _REACH - _MARGIN, 0), around + _REACH + _MARGIN
        potentials = Potentials(*(table[first:stop].copy() for table in self._potentials))
        speakers = [self._numbers.get(quote.speaker or "") for quote in quotes]
        boosts = np.zeros_like(potentials.speaks)
        for row, quote in enumerate(quotes[first:stop]):
            if quote.is_fixed:
                # A line confirmed as nobody's goes to the stranger, in the last column.
                person = self._numbers.get(quote.speaker or "", -1)
                _fix(potentials, row, person)
                distances = np.abs(np.arange(len(potentials.speaks)) - row)
                vouched = _VOUCHED * np.exp(-distances / _FADE)
                np.maximum(boosts[:, person], vouched, out=boosts[:, person])
        marginals = infer(potentials._replace(speaks=potentials.speaks + boosts))
        odds = self._odds(marginals, self._in_dialogue | boosts[:, :-1].any(0))
        near = (q for q in within if abs(q - around) < _REACH and not quotes[q].is_fixed)
        return self._decide({q: odds[q - first] for q in near}, speakers)

    def _decide(self, odds: dict[int, Odds], others: Sequence[int | None]) -> dict[int, Quote]:
        script = self._script
        return decide(script.reading, script.cast, script.links, odds, others)

    def _odds(self, marginals: Marginals, proven: Bools) -> list[Odds]:
        ranked = (self._ranked(share, proven) for share in marginals)
        return [Odds(*sides) for sides in zip(*ranked, strict=True)]

    def _ranked(self, share: Floats, proven: Bools) -> list[list[tuple[int, float]]]:
        power, ceiling = self._calibration
        # As when the calibration is fitted, all who are too unlikely to list count as one.
        quote, person = np.divmod(np.flatnonzero(share >= _WORTH_LISTING), share.shape[1])
        quote, person = quote[person < len(proven)], person[person < len(proven)]
        likely = share[quote, person]
        rest = (1 - np.bincount(quote, likely, len(share))).clip(0)
        totals = np.bincount(quote, likely**power, len(share)) + rest**power
        chances = ceiling * likely**power / totals[quote]
        is_offered = self._offered[person] & (proven[person] | (chances >= _UNPROVEN))
        order = np.lexsort([-chances, quote])
        order = order[is_offered[order]]
        listed = list(
            zip(
                person[order].tolist(),
                (chances * self._distinct[person])[order].tolist(),
                strict=True,
            )
        )
        edges = np.searchsorted(quote[order], np.arange(len(share) + 1)).tolist()
        return [listed[first:stop][:_LISTED] for first, stop in pairwise(edges)]


def _fix(potentials: Potentials, row: int, person: int) -> None:
    """Make a speaker a fact, which also shows that they are there for the quotes around."""
    potentials.speaks[row] = -_FACT
    potentials.speaks[row, person] = 0
    near = potentials.presence[max(row - _MARGIN, 0) : row + _MARGIN, person]
    np.maximum(near, _SURELY_THERE, out=near)
