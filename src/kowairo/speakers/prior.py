"""The CRF's potentials from the book alone: seeded by names, held by turn-taking, self-trained.

They are the whole of `--method label-free`, and the prior that the learned method corrects.
"""

import numpy as np

from kowairo.arrays import Floats, Ints
from kowairo.speakers import habits, turns
from kowairo.speakers.crf import Marginals, Potentials, infer
from kowairo.speakers.decoder import Calibration, Decoder
from kowairo.speakers.events import Timeline
from kowairo.speakers.habits import HabitScores
from kowairo.speakers.script import Script
from kowairo.speakers.seeds import find_seeds

_WEIGHTS = np.array(
    [
        # For speaking and for listening, in the order of the channels of `habits.learn`.
        (0.1, 0.0),  # the words that someone uses
        (0.05, 0.0),  # the same, smoothed more
        (0.25, 0.0),  # their pairs of words
        (0.5, 0.0),  # whom they speak of
        (0.5, 0.0),  # what they call others
        (0.0, 0.8),  # what they are called
        (0.0, 0.05),  # the words that are said to them
        (0.0, 0.1),  # who is spoken of to them
        (1.0, 0.0),  # how tags describe them
        (0.0, 0.0),  # their share of a description
        (0.0, 1.0),  # their share of a form of address
        (0.2, 0.0),  # their share of the book's speech
    ],
    np.float32,
)


def learn(bags: habits.Bags, timeline: Timeline, marginals: Marginals) -> habits.HabitScores:
    guesses = habits.Guesses(
        *_guess(timeline, marginals.speaks), *_guess(timeline, marginals.listens)
    )
    return habits.learn(bags, guesses, timeline, marginals.speaks.shape[1] - 1)


def habit_potentials(learnt: habits.HabitScores, timeline: Timeline) -> tuple[Floats, Floats]:
    """Return [quotes, people + 1] log weights for speaking and for listening."""
    weights = (learnt.scores[timeline.of_quote] @ _WEIGHTS)[:, np.r_[learnt.profile, -1]]
    return weights[..., 0], weights[..., 1]


def _guess(timeline: Timeline, share: Floats) -> tuple[Ints, Floats]:
    who, weight = np.full(len(timeline), -1), np.zeros(len(timeline), np.float32)
    who[timeline.of_quote] = share[:, :-1].argmax(1)
    weight[timeline.of_quote] = share[:, :-1].max(1) ** 2
    return who, weight


_ROUNDS = 2
_SPOKE = 0.4
"""Weight of a quote that is attributed to someone, as evidence that they are present."""
_CALIBRATION = Calibration(inverse_temperature=0.75, ceiling=0.96)


def decoder(script: Script) -> Decoder:
    return Decoder(script, cluster(script), _CALIBRATION)


def cluster(script: Script, rounds: int = _ROUNDS) -> Potentials:
    """Return all that the book teaches about who says what."""
    clustering = SelfTraining(script)
    potentials = clustering.seeded()
    for _ in range(rounds):
        potentials = clustering.taught_by(potentials)[0]
    return potentials


class SelfTraining:
    def __init__(self, script: Script) -> None:
        reading, self._script = script.reading, script
        self._seeds = find_seeds(
            reading, script.cast, script.links, script.cues, script.timeline.of_quote
        )
        self._transitions, self._fades = turns.transitions(reading), turns.fading(reading)

    def seeded(self) -> Potentials:
        """Return what the text says before anything is learned."""
        sightings, speaks, listens = self._seeds
        return Potentials(
            self._transitions, turns.presence(sightings, self._fades), speaks, listens
        )

    def taught_by(self, guess: Potentials) -> tuple[Potentials, HabitScores]:
        """Add to the seeds who is present and how they talk, as a guess at the speakers has it."""
        seeds, timeline, marginals = self._seeds, self._script.timeline, infer(guess)
        habits = learn(self._script.bags, timeline, marginals)
        speaks, listens = habit_potentials(habits, timeline)
        about = turns.presence(seeds.sightings + _SPOKE * marginals.speaks, self._fades)
        return Potentials(
            self._transitions, about, seeds.speaks + speaks, seeds.listens + listens
        ), habits
