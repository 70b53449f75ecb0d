"""The network's input: a window of events, set against the people most likely to be there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kowairo.arrays import Floats, Ints
from kowairo.english.reading import Reading
from kowairo.people import Cast
from kowairo.speakers import habits
from kowairo.speakers.cues import REMEMBERED, Cue, Cues, find_cues
from kowairo.speakers.events import Timeline, find_events, timeline
from kowairo.speakers.habits import HABITS, Bags, Guesses, Habits
from kowairo.speakers.sieves import Link
from kowairo.speakers.stream import Stream, stream

LENGTH = 96
CANDIDATES = 12
CELL_FEATURES = 1 + len(Cue) + 2 * len(REMEMBERED) + 6 + 10 + HABITS
"""The first is whether the user has fixed this candidate as the speaker."""

_REACH = 160
_PRESENCE = np.zeros(len(Cue))
_PRESENCE[[Cue.TAGGED, Cue.ACTS, Cue.NARRATED, Cue.CALLED]] = 8, 2, 0.8, 3
_PRESENCE[[Cue.SPOKEN_OF, Cue.PASSED_OVER, Cue.INTRODUCED, Cue.NARRATES]] = 0.15, 0.3, 4, 1
_PRESENCE[[Cue.NAMESAKE, Cue.NAMESAKE_CALLED, Cue.LISTENS]] = 0.15, 0.15, 2


@dataclass(frozen=True)
class Script:
    """Everything about a book that does not depend on a guess at its speakers."""

    timeline: Timeline
    stream: Stream
    cues: Cues
    bags: Bags


class Window(NamedTuple):
    first: int
    people: Ints
    """[CANDIDATES], padded with -1."""
    cells: Floats
    """[events, CANDIDATES, CELL_FEATURES]"""
    shared: Floats
    neighbours: Ints
    """Indexes into the window, counted from 1; 0 is outside it."""
    words: Ints
    marks: Ints
    anchors: Ints


def prepare(
    reading: Reading, cast: Cast, links: list[Link | None], vocabulary: Mapping[str, int]
) -> Script:
    events = list(find_events(reading, cast))
    line = timeline(reading, cast, events, links)
    return Script(
        line,
        stream(reading, cast, events, vocabulary),
        find_cues(reading, cast, events, links),
        habits.collect(reading, events, line),
    )


def learn_habits(script: Script, guesses: Guesses) -> Habits:
    return habits.learn(script.bags, guesses, script.timeline, len(script.cues.traits))


def first_guesses(script: Script) -> Guesses:
    """Guess only what tags and forms of address say outright."""
    events = len(script.timeline)
    speaker, addressee = np.full(events + 1, -1), np.full(events, -1)
    t, person, cue = script.cues.hits.T
    named = script.cues.traits[person, 2] == 0
    for wanted, guess in ((Cue.TAGGED, speaker), (Cue.ACTS, speaker), (Cue.CALLED, addressee)):
        guess[t[named & (cue == wanted)]] = person[named & (cue == wanted)]
    for side in (1, 2):
        beside = speaker[script.timeline.neighbours[:, side]]
        addressee = np.where((addressee < 0) & (beside != speaker[:-1]), beside, addressee)
    speaker = speaker[:-1]
    return Guesses(
        speaker, (speaker >= 0).astype(np.float32), addressee, (addressee >= 0).astype(np.float32)
    )


def window(
    script: Script, learned: Habits, first: int, fixed: Ints, room: int = CANDIDATES
) -> Window:
    """Return the window that starts at an event. `fixed` is each event's sure speaker, or -1."""
    line = script.timeline
    stop = min(first + LENGTH, len(line))
    hits = script.cues.hits
    hits = hits[slice(*np.searchsorted(hits[:, 0], [first - _REACH, stop + _REACH]))]
    people, presence = _candidates(script, learned, hits, first, stop, fixed[first:stop])
    people, presence = people[:room], presence[:room]
    agreement = script.cues.genders[first:stop, None] * script.cues.traits[people, :1]
    traits = np.c_[script.cues.traits[people], np.log1p(presence) / 3]
    cells = np.zeros((stop - first, room, CELL_FEATURES), np.float32)
    cells[:, : len(people)] = np.concatenate(
        [
            (fixed[first:stop, None] == people)[..., None],
            *_cue_features(hits, people, first, stop),
            agreement > 0,
            agreement < 0,
            np.broadcast_to(traits, (stop - first, *traits.shape)),
            learned.scores[first:stop][:, learned.profile[people]],
        ],
        axis=-1,
    )
    neighbours = line.neighbours[first:stop]
    anchors = script.stream.anchors[first:stop]
    text = slice(max(anchors.min() - 8, 0), anchors.max() + 9)
    return Window(
        first,
        np.pad(people, (0, room - len(people)), constant_values=-1),
        cells,
        line.shared[first:stop],
        np.where((neighbours >= first) & (neighbours < stop), neighbours - first + 1, 0),
        script.stream.words[text],
        script.stream.marks[text],
        anchors - text.start,
    )


def batch(windows: Sequence[Window]) -> dict[str, Floats | Ints]:
    """Stack windows into the network's inputs, padding with zeros."""
    inputs = {"present": np.stack([w.people >= 0 for w in windows]).astype(np.float32)}
    for name in ("cells", "shared", "neighbours", "words", "marks", "anchors"):
        parts = [getattr(w, name) for w in windows]
        stacked = np.zeros((len(parts), max(map(len, parts)), *parts[0].shape[1:]), parts[0].dtype)
        for row, part in zip(stacked, parts, strict=True):
            row[: len(part)] = part
        inputs[name] = stacked
    return inputs


def _candidates(
    script: Script, learned: Habits, hits: Ints, first: int, stop: int, fixed: Ints
) -> tuple[Ints, Floats]:
    t, person, cue = hits.T
    outside = np.maximum(first - t, t - stop + 1).clip(0)
    weight = _PRESENCE[cue] * np.where(outside, 0.5 * np.exp(-outside / 50), 1)
    described = script.cues.traits[person, 2] > 0
    weight *= np.where(described & ((cue != Cue.TAGGED) | (outside > 24)), 0.25, 1)
    presence = np.bincount(person, weight, len(script.cues.traits)).astype(np.float32)
    # Someone who is only ever "her father" in this scene is still a candidate.
    referred = learned.scores[first:stop, :, -3:-1].sum((0, 2))[learned.profile]
    rank = presence + referred + script.cues.traits[:, 4] / 2 + 1e-3 * script.cues.traits[:, 5]
    rank[fixed[fixed >= 0]] = np.inf
    people = np.argsort(-rank, kind="stable")[:CANDIDATES]
    return people, presence[people]


def _cue_features(hits: Ints, people: Ints, first: int, stop: int) -> list[Floats]:
    """Return each cue at each event, and how near the last and the next of some cues are."""
    row, slot = np.nonzero(hits[:, 1:2] == people)
    counts = np.zeros((stop - first + 2 * _REACH, len(people), len(Cue)), np.float32)
    np.add.at(counts, (hits[row, 0] - first + _REACH, slot, hits[row, 2]), 1)
    at = np.arange(len(counts), dtype=np.float32)[:, None, None]
    seen = counts[..., REMEMBERED] > 0
    last = np.maximum.accumulate(np.where(seen, at, -np.inf))[_REACH - 1 : -_REACH - 1]
    coming = np.minimum.accumulate(np.where(seen, at, np.inf)[::-1])[::-1][_REACH + 1 : -_REACH + 1]
    here = at[_REACH:-_REACH]
    return [
        np.sqrt(counts[_REACH:-_REACH].clip(0, 4)),
        (here - last) ** -0.4,
        (coming - here) ** -0.4,
    ]
