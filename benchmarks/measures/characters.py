"""How well vectors tell a novel's characters apart by their lines.

This is the chapterwise test of Michel, Epure, Hennequin and Cerisara (2024), "Distinguishing
Fictional Voices".
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kowairo import readers
from kowairo.arrays import Floats, Ints
from kowairo.evaluate import Estimate, bootstrap, pdnc
from kowairo.voices.style import Portrait, name_hider

Embedder = Callable[[Sequence[Portrait]], Floats]

SMALLEST_QUERY = 6
"""In quotes, as in the authors' code."""


class Line(NamedTuple):
    speaker: str
    chapter: int
    words: str


class Trial(NamedTuple):
    """A query (one character's lines in one chapter) against each character's other chapters.

    Both arrays have an entry for each target, with the true speaker first.
    """

    similarities: Floats
    sizes: Ints
    """The words of each target."""

    def auc(self) -> float | None:
        return _auc(self.similarities)

    def auc_size_matched(self) -> float | None:
        """Keep only the targets with between half and twice the words of the true speaker."""
        own = self.sizes[0]
        return _auc(self.similarities[(self.sizes <= 2 * own) & (2 * self.sizes >= own)])

    def auc_size_baseline(self) -> float | None:
        """Score a baseline that ranks the targets by their number of words."""
        return _auc(self.sizes)


def gold_lines(folder: Path) -> list[Line]:
    """Return the quotes of a PDNC novel's major and intermediate characters, with names masked."""
    novel, principals = pdnc.load(folder), pdnc.principals(folder)
    hide = name_hider(novel.cast)
    starts = [chapter.span.start for chapter in readers.from_text(novel.text).chapters]
    quotes = (list(spans) for _, spans in groupby(novel.spans, lambda s: s.quote or s.span))
    return [
        Line(
            speaker,
            bisect_right(starts, spans[0].span.start),
            hide(" ".join(gold.span.of(novel.text) for gold in spans)),
        )
        for spans in quotes
        if (speaker := spans[0].speaker) and speaker in principals
    ]


def trials(lines: Sequence[Line], embed: Embedder) -> Iterator[Trial]:
    """Yield a trial for each character who says enough in a chapter, and speaks in another."""
    whole = _by_speaker(lines)
    vectors = _embedded(whole, embed)
    for chapter in sorted({line.chapter for line in lines}):
        here = _by_speaker(line for line in lines if line.chapter == chapter)
        rest = _by_speaker(line for line in lines if line.chapter != chapter)
        queries = {w: said for w, said in here.items() if len(said) >= SMALLEST_QUERY and w in rest}
        if not queries:
            continue
        targets = vectors | _embedded({who: rest[who] for who in here if who in rest}, embed)
        sizes = {who: sum(words.count(" ") + 1 for words in said) for who, said in rest.items()}
        for who, query in _embedded(queries, embed).items():
            order = [who, *(other for other in rest if other != who)]
            similarities = np.stack([targets[other] for other in order]) @ query
            yield Trial(similarities, np.array([sizes[other] for other in order]))


def mean_auc(
    novels: Iterable[Sequence[Trial]], measure: Callable[[Trial], float | None] = Trial.auc
) -> Estimate:
    """Return, in percent, the mean over the novels of each novel's mean over its trials."""
    scores = ([auc for trial in novel if (auc := measure(trial)) is not None] for novel in novels)
    return bootstrap([(100 * sum(own) / len(own), 1) for own in scores if own])


def _by_speaker(lines: Iterable[Line]) -> dict[str, list[str]]:
    said = defaultdict(list)
    for line in lines:
        said[line.speaker].append(line.words)
    return dict(said)


def _embedded(said: dict[str, list[str]], embed: Embedder) -> dict[str, Floats]:
    return dict(zip(said, embed([Portrait(lines) for lines in said.values()]), strict=True))


def _auc(scores: Floats | Ints) -> float | None:
    own, others = scores[0], scores[1:]
    return float(np.mean((others < own) + (others == own) / 2)) if len(others) else None
