"""Windows with their answers, drawn afresh in each epoch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kowairo.arrays import Bools
from kowairo.speakers import windows
from kowairo.speakers.stream import RESERVED
from kowairo.speakers.windows import CANDIDATES, LENGTH, PRIOR_FEATURES, Window
from kowairo.training.examples import Example

_LIKELIEST, _SAMPLED = 7, 2
_DROPPED_WORDS = 0.08
_DROPPED_SHARES = 0.3


class Lesson(NamedTuple):
    view: Window
    targets: Bools
    """[events, candidates, speaker + addressee]; all false where there is no answer."""


def draw(books: Sequence[Example], chance: np.random.Generator) -> list[Lesson]:
    """Return windows that cover the books once, shuffled."""
    lessons = []
    for book in books:
        offset = int(chance.integers(LENGTH // 4, LENGTH + LENGTH // 4))
        for first in windows.tiling(book.sheet, LENGTH, offset):
            view = windows.window(book.sheet, first)
            lesson = _roughened(view, _targets(book, view), chance)
            if lesson.targets[..., 0].any():
                lessons.append(lesson)
    return [lessons[index] for index in chance.permutation(len(lessons))]


def _targets(book: Example, view: Window) -> Bools:
    people, present = view.people[1:], view.people[1:] >= 0
    right = book.answers[view.quotes][:, people] & present[:, None]
    unnamed = ~right[..., 0].any(1, keepdims=True)
    right[..., 0] |= book.stand_ins[view.quotes][:, people] & present & unnamed
    stranger = book.answers[view.quotes, -1] & ~right.any(1)
    targets = np.zeros((LENGTH, CANDIDATES, 2), bool)
    at = book.sheet.timeline.of_quote[view.quotes] - view.first
    targets[at] = np.concatenate([stranger[:, None], right], 1)
    pronouns = book.pronouns[view.first : view.first + LENGTH, None]
    targets[: len(pronouns), :, 0] |= (pronouns == view.people) & (pronouns >= 0)
    return targets


def _roughened(view: Window, targets: Bools, chance: np.random.Generator) -> Lesson:
    """Hide some words, and at times the chain's conclusions, so that none is leaned on.

    Only a sample of the unlikely candidates is kept, which is a third less work.
    """
    rest = _LIKELIEST + np.sort(chance.permutation(CANDIDATES - _LIKELIEST)[:_SAMPLED])
    slots = np.r_[:_LIKELIEST, rest]
    cells = view.cells[:, slots]
    cells[..., 3:PRIOR_FEATURES] *= chance.random() > _DROPPED_SHARES
    hidden = chance.random(len(view.words)) < _DROPPED_WORDS
    words = np.where(hidden, RESERVED.index("<rare>"), view.words)
    return Lesson(
        view._replace(people=view.people[slots], cells=cells, words=words), targets[:, slots]
    )
