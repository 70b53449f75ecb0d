"""Keeping a model ready to decide conversations again, while the cast and spans change."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Protocol

from kowairo.analysis import Analysis


class Redecider(Protocol):
    def redecide(self, analysis: Analysis, around: Iterable[int]) -> Analysis: ...


Model = Callable[[Analysis], Redecider]


def shipped_model(analysis: Analysis) -> Redecider:
    # Imported here, on the background thread, so that the page does not wait for the libraries.
    from kowairo.pipeline import Decider

    return Decider(analysis)


class Teacher:
    """Prepares a model in the background, and again whenever what it was prepared from changes."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._worker = ThreadPoolExecutor(max_workers=1)
        self._basis: object = None
        self._prepared: Future[Redecider] = Future()

    def prepare(self, analysis: Analysis) -> Future[Redecider]:
        basis = (
            analysis.text,
            analysis.method,
            [quote.spans for quote in analysis.quotes],
            {c.id: (c.name, c.aliases, c.gender) for c in analysis.characters},
        )
        if basis != self._basis:
            self._prepared.cancel()
            # The model outlives confirmations, which can be undone, so it is not prepared on them.
            quotes = tuple(replace(quote, confirmed=False) for quote in analysis.quotes)
            self._prepared = self._worker.submit(self._model, replace(analysis, quotes=quotes))
            self._basis = basis
        return self._prepared
