"""The network's input: a window of events, set against the people most likely to be there."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kowairo.arrays import Floats, Ints
from kowairo.speakers.crf import TRANSITIONS, Marginals, Potentials, infer
from kowairo.speakers.cues import REMEMBERED, TRAITS, Cue, Cues
from kowairo.speakers.events import SHARED_FEATURES, Stream, Timeline, stream
from kowairo.speakers.habits import HABITS, HabitScores
from kowairo.speakers.prior import SelfTraining
from kowairo.speakers.script import Script

LENGTH = 96
CANDIDATES = 13
"""The most in a window. The first is a stranger: anyone who is not among the others."""
PRIOR_SCALE = 4.0
PRIOR_FEATURES = 7
CELL_FEATURES = PRIOR_FEATURES + len(Cue) + 2 * len(REMEMBERED) + 7 + TRAITS + 2 + HABITS
"""The first three are the label-free CRF's log weights, over PRIOR_SCALE."""
EVENT_FEATURES = TRANSITIONS + SHARED_FEATURES
"""The first are likewise its log weights for the transitions."""

_FEWEST_PEOPLE = 4
_REACH = 160
_REMEMBERED = np.array(REMEMBERED)
_PRESENCE = np.zeros(len(Cue))
_PRESENCE[[Cue.TAGGED, Cue.ACTS, Cue.NARRATED, Cue.CALLED]] = 8, 2, 0.8, 3
_PRESENCE[[Cue.SPOKEN_OF, Cue.PASSED_OVER, Cue.INTRODUCED, Cue.NARRATES]] = 0.15, 0.3, 4, 1
_PRESENCE[[Cue.NAMESAKE, Cue.NAMESAKE_CALLED, Cue.LISTENS]] = 0.15, 0.15, 2
_PRESENCE[[Cue.RELATED, Cue.RELATED_CALLED]] = 2, 1
_PRESENCE[[Cue.PERHAPS, Cue.PROBABLY, Cue.PERHAPS_CALLED]] = 0.5, 2, 0.5


@dataclass(frozen=True)
class BookFeatures:
    """A whole book's arrays, with what the label-free method made of it."""

    timeline: Timeline
    cues: Cues
    stream: Stream
    prior: Potentials
    marginals: Marginals
    habits: HabitScores


class Window(NamedTuple):
    first: int
    quotes: slice
    people: Ints
    """The candidates, the likeliest first."""
    cells: Floats
    """[events, candidates, CELL_FEATURES]"""
    shared: Floats
    neighbours: Ints
    """Indexes into the window, counted from 1; 0 is outside it."""
    words: Ints
    marks: Ints
    anchors: Ints

    def inputs(self) -> dict[str, Floats | Ints]:
        """Return the network's inputs, as a batch of one. Training pads `people` with -1."""
        inputs = {name: getattr(self, name)[None] for name in self._fields[3:]}
        return {"present": (self.people[None] >= 0).astype(np.float32), **inputs}


class FeatureBuilder:
    """Makes a book's features for each pass of a network."""

    def __init__(self, script: Script, vocabulary: Mapping[str, int]) -> None:
        self._script, self._clustering = script, SelfTraining(script)
        self._words = stream(script.reading, script.cast, script.events, vocabulary)

    def after(self, last: Potentials | None = None) -> BookFeatures:
        """Return the features as learned from the last pass, or else from the seeds."""
        prior, habits = self._clustering.taught_by(last or self._clustering.seeded())
        script = self._script
        return BookFeatures(script.timeline, script.cues, self._words, prior, infer(prior), habits)


def tiling(features: BookFeatures, stride: int, offset: int = 0) -> list[int]:
    """Return the first events of windows that cover a book's quotes."""
    last = max(len(features.timeline) - LENGTH, 0)
    return sorted({0, *range(offset, last, stride), last})


def window(features: BookFeatures, first: int, least_claim: float = -np.inf) -> Window:
    """Return the window that starts at an event, without those whose claim to it is too weak."""
    line = features.timeline
    stop = min(first + LENGTH, len(line))
    quotes = slice(*np.searchsorted(line.of_quote, [first, stop]).tolist())
    at = line.of_quote[quotes] - first
    hits = features.cues.hits
    hits = hits[slice(*np.searchsorted(hits[:, 0], [first - _REACH, stop + _REACH]))]
    people, presence = _candidates(features, hits, first, stop, quotes, least_claim)
    people = np.append(len(features.cues.traits), people)
    cells = np.zeros((stop - first, len(people), CELL_FEATURES), np.float32)
    cells[at, :, :PRIOR_FEATURES] = _prior_features(features, quotes, people)
    wanted, own = features.cues.genders[first:stop, None], features.cues.traits[people[1:]]
    gender, is_told = own[:, :1], (wanted != 0) & (own[:, :1] != 0)
    column = PRIOR_FEATURES
    for part in (
        *_cue_features(hits, people[1:], first, stop),
        is_told & (wanted == gender),
        is_told & (wanted != gender),
        (wanted[..., :1] < 2) * wanted[..., :1] * own[:, -3:-2],
        np.column_stack(
            [gender.clip(max=1), own[:, 1:], np.log1p(presence) / 3, np.ones(len(own))]
        ),
        features.habits.scores[first:stop].take(features.habits.profile[people[1:]], 1),
    ):
        cells[:, 1:, column : column + part.shape[-1]] = part
        column += part.shape[-1]
    transitions = np.zeros((stop - first, TRANSITIONS), np.float32)
    transitions[at] = np.log(features.prior.transitions[quotes]) / PRIOR_SCALE
    neighbours = line.neighbours[first:stop]
    anchors = features.stream.anchors[first:stop]
    text = slice(max(anchors.min() - 8, 0), anchors.max() + 9)
    return Window(
        first,
        quotes,
        people,
        cells,
        np.hstack([transitions, line.shared[first:stop]]),
        np.where((neighbours >= first) & (neighbours < stop), neighbours - first + 1, 0),
        features.stream.words[text],
        features.stream.marks[text],
        anchors - text.start,
    )


def _candidates(
    features: BookFeatures, hits: Ints, first: int, stop: int, quotes: slice, least_claim: float
) -> tuple[Ints, Floats]:
    """Return the people with the best claims, and their presence. One line makes a claim of 6."""
    t, person, cue = hits.T
    outside = np.maximum(first - t, t - stop + 1).clip(0)
    weight = _PRESENCE[cue] * np.where(outside, 0.5 * np.exp(-outside / 50), 1)
    # A description is a likely speaker only where it stands beside speech.
    beside = features.timeline.shared[np.minimum(t + 1, len(features.timeline) - 1), 0] > 0
    likely = ((cue == Cue.TAGGED) | beside & (cue == Cue.ACTS)) & (outside < 12)
    traits = features.cues.traits
    weight *= np.where((traits[person, 2] > 0) & ~likely, 0.15, 1)
    presence = np.bincount(person, weight, len(traits)).astype(np.float32)
    # Someone who is only ever "her father" in this scene is still a candidate.
    referred = features.habits.scores[first:stop, :, -3:-1].sum((0, 2))[features.habits.profile]
    lines = features.marginals.speaks[quotes, :-1].sum(0)
    claims = presence + referred + 6 * lines + traits[:, 4] / 2
    count = min(max(np.count_nonzero(claims >= least_claim), _FEWEST_PEOPLE), CANDIDATES - 1)
    people = np.argsort(-claims, kind="stable")[:count]
    return people, presence[people]


def _prior_features(features: BookFeatures, quotes: slice, people: Ints) -> Floats:
    presence, *parts = (table[quotes, people] for table in features.prior[1:])
    logs = [
        (x - x.max(1, keepdims=True)).clip(-12) / PRIOR_SCALE for x in (np.log(presence), *parts)
    ]
    marginals = [share[quotes, people] for share in features.marginals]
    return np.stack([*logs, *marginals, *(share**0.25 for share in marginals)], -1)


def _cue_features(hits: Ints, people: Ints, first: int, stop: int) -> list[Floats]:
    """Return each cue at each event, and how near the last and the next of some cues are."""
    row, slot = np.nonzero(hits[:, 1:2] == people)
    events, at, cue = stop - first, hits[row, 0] - first, hits[row, 2]
    # The first and the last row stand for all that comes before and after the window.
    place = (at + 1).clip(0, events + 1)
    counts = np.zeros((events + 2, len(people), len(Cue)), np.float32)
    np.add.at(counts, (place, slot, cue), np.float32(1))
    hit, kind = np.nonzero(cue[:, None] == _REMEMBERED)
    cell, at = (place[hit], slot[hit], kind), at[hit].astype(np.float32)
    last = np.full((events + 2, len(people), len(REMEMBERED)), -np.inf, np.float32)
    coming = -last
    np.maximum.at(last, cell, at)
    np.minimum.at(coming, cell, at)
    here = np.arange(events, dtype=np.float32)[:, None, None]
    return [
        np.sqrt(np.minimum(counts[1:-1], 4)),
        (here - np.maximum.accumulate(last)[:-2]) ** -0.4,
        (np.minimum.accumulate(coming[::-1])[::-1][2:] - here) ** -0.4,
    ]
