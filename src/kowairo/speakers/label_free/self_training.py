"""Learning each cluster's habits from the quotes that it holds most surely: the explicit ones."""

import numpy as np

from kowairo.arrays import Floats, Ints
from kowairo.speakers import habits
from kowairo.speakers.chain import Shares
from kowairo.speakers.events import Timeline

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


def learn(bags: habits.Bags, timeline: Timeline, shares: Shares) -> habits.Habits:
    guesses = habits.Guesses(*_guess(timeline, shares.speaks), *_guess(timeline, shares.listens))
    return habits.learn(bags, guesses, timeline, shares.speaks.shape[1] - 1)


def lessons(learnt: habits.Habits, timeline: Timeline) -> tuple[Floats, Floats]:
    """Return [quotes, people + 1] log weights for speaking and for listening."""
    weights = (learnt.scores[timeline.of_quote] @ _WEIGHTS)[:, np.r_[learnt.profile, -1]]
    return weights[..., 0], weights[..., 1]


def _guess(timeline: Timeline, share: Floats) -> tuple[Ints, Floats]:
    who, weight = np.full(len(timeline), -1), np.zeros(len(timeline), np.float32)
    who[timeline.of_quote] = share[:, :-1].argmax(1)
    weight[timeline.of_quote] = share[:, :-1].max(1) ** 2
    return who, weight
