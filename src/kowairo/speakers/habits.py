"""What the book itself teaches, given a first guess at its speakers.

Each person has words that they use, words that are used to them and descriptions that stand for
them. An event is scored only by the parts of the book that lie away from
it, so that a wrong guess cannot vouch for itself.
"""

from typing import NamedTuple

import numpy as np

from kowairo.arrays import Floats, Ints, bag_sums, ranges
from kowairo.english.tokens import NARRATION
from kowairo.mentions import Reading
from kowairo.mentions.records import GrammaticalRole, MentionKind
from kowairo.speakers.events import Events, Timeline

HABITS = 12
_BLOCK, _FOLDS = 48, 8
_PROFILED = 40
_CARRIED_ON = 0.5


class Guesses(NamedTuple):
    """For each event, a person (or -1) and how far to trust that."""

    speaker: Ints
    speaker_weight: Floats
    addressee: Ints
    addressee_weight: Floats


class Bag(NamedTuple):
    """Things that occur at events, in the order of the events. Each is there at least twice."""

    events: Ints
    cells: Ints
    """Each distinct pair of a key and a fold, as key * _FOLDS + fold."""
    cell_of: Ints
    present: Ints
    """The distinct events; `event_of` has each entry's index among them."""
    event_of: Ints


class Bags(NamedTuple):
    words: Bag
    pairs: Bag
    names: Bag
    calls: Bag
    descriptions: Bag
    quotes: Bag
    """One and the same key at every quote."""


class HabitScores(NamedTuple):
    scores: Floats
    """[events, profiles + 1, HABITS]. The last profile is that of anyone who has none."""
    profile: Ints
    """Each person's profile."""


def collect(reading: Reading, events: Events, timeline: Timeline) -> Bags:
    document, mentions, of_quote = reading.document, reading.table, timeline.of_quote
    folds, types = timeline.opening // _BLOCK % _FOLDS, document.type_numbers
    # The empty token after each passage is taken too, so that pairs show how speeches end.
    first, stop, *_, quote = (part[document.table.quote != NARRATION] for part in document.table)
    spoken, said_at = ranges(first, stop + 1), of_quote[quote].repeat(stop + 1 - first)
    quotes = document.token_quotes[mentions.first]
    is_call = mentions.role == GrammaticalRole.VOCATIVE
    names, calls = (
        _repeated(of_quote[quotes[chosen]], mentions.name[chosen], folds)
        for chosen in ((quotes != NARRATION) & ~is_call, is_call)
    )
    is_worded = (mentions.kind == MentionKind.NAME) | (mentions.kind == MentionKind.DESCRIPTION)
    described = np.flatnonzero(np.r_[is_worded, False][events.mention])
    subjects = events.mention[described]
    owners = (document.typed("his".__eq__) + 2 * document.typed("her".__eq__))[mentions.first]
    return Bags(
        _repeated(said_at, types[spoken], folds),
        _repeated(said_at, types[spoken] * len(document.types) + types[spoken - 1], folds),
        names,
        calls,
        _repeated(described, 3 * mentions.name[subjects] + owners[subjects], folds),
        _bag(of_quote, np.zeros_like(of_quote), folds),
    )


def learn(bags: Bags, guesses: Guesses, timeline: Timeline, people: int) -> HabitScores:
    is_quote = np.zeros(len(timeline), np.float32)
    is_quote[timeline.of_quote] = 1
    spoken = guesses.speaker_weight * is_quote
    known = guesses.speaker >= 0
    lines = np.bincount(guesses.speaker[known], spoken[known], people)
    profiled = np.argsort(-lines, kind="stable")[: min(_PROFILED, np.count_nonzero(lines))]
    width = len(profiled) + 1
    profile = np.full(people + 1, width - 1)
    profile[profiled] = np.arange(width - 1)
    speaker, addressee = profile[guesses.speaker], profile[guesses.addressee]
    heard = guesses.addressee_weight * is_quote
    # Each row: a bag, whose it is, their weights, the smoothing by channel, its share's channel.
    tallies: list[tuple[Bag, Ints, Floats, dict[int, float], int | None]] = [
        (bags.words, speaker, spoken, {0: 8, 1: 60}, None),
        (bags.pairs, speaker, spoken, {2: 8}, None),
        (bags.names, speaker, spoken, {3: 3}, None),
        (bags.calls, speaker, spoken, {4: 2}, None),
        (bags.calls, addressee, heard, {5: 2}, 10),
        (bags.words, addressee, heard, {6: 20}, None),
        (bags.names, addressee, heard, {7: 3}, None),
        (bags.descriptions, speaker, guesses.speaker_weight, {8: 2}, 9),
        (bags.quotes, speaker, spoken, {}, 11),
    ]
    scores = np.zeros((len(speaker), width, HABITS), np.float32)
    for bag, who, weight, smoothings, share in tallies:
        if len(bag.events):
            counts, prior = _counts_elsewhere(bag, who, weight, width)
            totals = counts.sum(1, keepdims=True)
            for channel, smoothing in smoothings.items():
                # How much likelier each profile is for an event, given its keys.
                lift = np.log((counts / prior + smoothing) / (totals + smoothing))
                scores[bag.present, :, channel] = np.arcsinh(_by_event(bag, lift, 0.25))
            if share is not None:
                # How much of the use of an event's keys goes with each profile.
                scores[bag.present, :, share] = _by_event(bag, counts / (totals + 1), 1)
    scores[timeline.of_quote, :, -1] **= 0.5
    scores[:, -1] = 0
    # The paragraphs of one long speech are not so many separate witnesses.
    scores[timeline.opening != np.arange(len(timeline))] *= _CARRIED_ON
    return HabitScores(scores, profile[:-1])


def _bag(events: Ints, keys: Ints, folds: Ints) -> Bag:
    cells = np.unique(keys * _FOLDS + folds[events], return_inverse=True)
    return Bag(events, *cells, *np.unique(events, return_inverse=True))


def _repeated(events: Ints, keys: Ints, folds: Ints) -> Bag:
    """Count a key once an event, and drop those that only one event has."""
    _, keys = np.unique(keys, return_inverse=True)
    size = keys.max(initial=0) + 1
    entries = np.sort(events * size + keys)
    events, keys = np.divmod(entries[np.diff(entries, prepend=-1) > 0], size)
    is_repeated = np.bincount(keys) > 1
    kept = is_repeated[keys]
    return _bag(events[kept], (is_repeated.cumsum() - 1)[keys[kept]], folds)


def _counts_elsewhere(bag: Bag, who: Ints, weight: Floats, width: int) -> tuple[Floats, Floats]:
    """Return how often each cell's key goes with each profile, and each profile's share of all."""
    keys, folds = np.divmod(bag.cells, _FOLDS)
    person, weights = who[bag.events], weight[bag.events]

    def table(rows: Ints, height: int) -> Floats:
        counts = np.bincount(rows * width + person, weights, height * width)
        return counts.reshape(height, width).astype(np.float32)

    elsewhere = table(keys[bag.cell_of], keys[-1] + 1)[keys] - table(bag.cell_of, len(keys))
    by_fold = table(folds[bag.cell_of], _FOLDS)
    totals = by_fold.sum(0) - by_fold + 1
    return np.maximum(elsewhere, 0), (totals / totals.sum(1, keepdims=True))[folds]


def _by_event(bag: Bag, values: Floats, power: float) -> Floats:
    """Sum the values of each event's cells, over a power of their number."""
    weights = (np.bincount(bag.event_of).astype(np.float32) ** -power)[bag.event_of]
    return bag_sums(values, bag.cell_of, weights, bag.event_of, len(bag.present))
