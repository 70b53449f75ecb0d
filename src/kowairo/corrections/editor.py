"""An analysis file open for correction, and the slow work that it does in the background."""

import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Protocol

from kowairo.analysis import Analysis, excerpt
from kowairo.analysis.decisions import Decision
from kowairo.book import Span, overlapping
from kowairo.corrections import cast, lines
from kowairo.corrections.edits import Edit, Merge
from kowairo.corrections.queue import suggested_merge
from kowairo.errors import KowairoError
from kowairo.files import StrPath, storage
from kowairo.files.storage import locked


class Redecider(Protocol):
    def redecide(self, analysis: Analysis, around: Iterable[int]) -> Analysis: ...


Model = Callable[[Analysis], Redecider]


def shipped_model(analysis: Analysis) -> Redecider:
    # Imported here, on the background thread, so that the page does not wait for the libraries.
    from kowairo.pipeline import Decider

    return Decider(analysis)


def _voiced(analysis: Analysis) -> Analysis:
    from kowairo.voices.inference import with_current_voices

    return with_current_voices(analysis)


def _with_decisions(analysis: Analysis, decisions: Iterable[Decision]) -> Analysis:
    corrections = replace(analysis.corrections, decisions=tuple(decisions))
    return replace(analysis, corrections=corrections)


def _unconfirmed(analysis: Analysis) -> Analysis:
    return replace(analysis, quotes=tuple(replace(q, confirmed=False) for q in analysis.quotes))


_NEARBY = 20_000
"""The characters on each side of a correction that a `_LocalModel` reads."""


class _LocalModel:
    """A model that has read only the pages around some corrections, and so is soon prepared.

    It knows the speakers less well than the analysis did. So it decides the lines both with and
    without the confirmed ones, and changes a speaker only where those make the difference.
    """

    def __init__(self, model: Model, analysis: Analysis, within: Span) -> None:
        self._within = [within]
        self._part = _unconfirmed(excerpt(analysis, self._within))
        self._model = model(self._part)

    def redecide(self, analysis: Analysis, around: Iterable[int]) -> Analysis:
        first = lines.touching(analysis.quotes, self._within[0]).start
        around, quotes = [index - first for index in around], list(analysis.quotes)
        taught = self._model.redecide(excerpt(analysis, self._within), around).quotes
        untaught = self._model.redecide(self._part, around).quotes
        for index, (new, other) in enumerate(zip(taught, untaught, strict=True), first):
            old = quotes[index]
            is_surer = new.speaker == old.speaker and new.confidence > old.confidence
            if is_surer or new.speaker not in (old.speaker, other.speaker):
                quotes[index] = new
        return replace(analysis, quotes=tuple(quotes))


def _surroundings(analysis: Analysis, around: Sequence[int]) -> Span | None:
    """Return the paragraphs near some quotes, if they are a small part of the book."""
    quotes = [analysis.quotes[index] for index in around]
    wanted = Span(min(q.start for q in quotes) - _NEARBY, max(q.end for q in quotes) + _NEARBY)
    if 2 * (wanted.end - wanted.start) > len(analysis.text):
        return None
    paragraphs = overlapping(analysis.paragraphs, wanted)
    held = lines.touching(analysis.quotes, Span(paragraphs[0].start, paragraphs[-1].end))
    # A quote may run on past a paragraph that the end of a page has cut.
    start = min(paragraphs[0].start, analysis.quotes[held[0]].start)
    return Span(start, max(paragraphs[-1].end, analysis.quotes[held[-1]].end))


class BackgroundJobs:
    """Does each job in the background, and again whenever what it was done for changes."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._worker = ThreadPoolExecutor(max_workers=1)
        self._local_worker = ThreadPoolExecutor(max_workers=1)
        self._local: tuple[object, Span, Future[Redecider]] = None, Span(0, 0), Future()
        self._basis: object = None
        self._prepared: Future[Redecider] = Future()
        self._unvoiced: Analysis | None = None
        self._voiced: Future[Analysis] = Future()

    def voice(self, analysis: Analysis) -> Future[Analysis]:
        if (analysis := _with_decisions(analysis, ())) != self._unvoiced:
            self._voiced.cancel()
            self._unvoiced, self._voiced = analysis, self._worker.submit(_voiced, analysis)
        return self._voiced

    def ready(self, analysis: Analysis, around: Sequence[int]) -> Future[Redecider] | None:
        """Return a model that can decide some quotes now. The whole book's takes seconds."""
        is_prepared = self._basis == _basis(analysis) and self._prepared.done()
        if is_prepared or not all(analysis.quotes[index].confirmed for index in around):
            model = self.prepare(analysis)
        else:
            model = self.prepare_near(analysis, around)
        # Making the voices would hold the GIL.
        return model if model.done() and not self._voiced.running() else None

    def prepare(self, analysis: Analysis) -> Future[Redecider]:
        if (basis := _basis(analysis)) != self._basis:
            self._prepared.cancel()
            # Confirmations can be undone while the model is in use, so it is built without them.
            self._prepared = self._worker.submit(self._model, _unconfirmed(analysis))
            self._basis = basis
        return self._prepared

    def prepare_near(self, analysis: Analysis, around: Sequence[int]) -> Future[Redecider]:
        if (within := _surroundings(analysis, around)) is None:
            return self.prepare(analysis)
        basis, read, model = self._local
        if basis != _basis(analysis) or not read.start <= within.start <= within.end <= read.end:
            model.cancel()
            model = self._local_worker.submit(_LocalModel, self._model, analysis, within)
            self._local = _basis(analysis), within, model
        return model


def _basis(analysis: Analysis) -> object:
    """Return all that a prepared model depends on."""
    return (
        analysis.text,
        analysis.method,
        [quote.spans for quote in analysis.quotes],
        [chapter.narrator for chapter in analysis.chapters],
        {c.id: (c.name, c.aliases, c.gender) for c in analysis.characters},
    )


def _pending(analysis: Analysis, around: Sequence[int]) -> tuple[int, ...]:
    """Leave out the middle of a confirmed speech, around which there is nothing to decide."""
    quotes = analysis.quotes
    fixed = {index for index in around if quotes[index].confirmed}
    joined = {index for index in fixed if quotes[index].continued and index - 1 in fixed}
    return tuple(index for index in dict.fromkeys(around) if not {index, index + 1} <= joined)


_UNDO_DEPTH = 500
_AT_ONCE = 40
"""The quotes decided again in one go when nobody is waiting, so that the next edit gets a turn."""
_LULL = 0.5
"""The seconds without a change after which voices are made, when nobody is waiting for them."""


class SpeakerChange(NamedTuple):
    """A quote whose speaker was changed by the model, because of a correction elsewhere."""

    quote: int
    before: str | None
    after: str | None


class Outdated(KowairoError):
    """The file was changed by someone else after the edit was chosen."""


class Report(NamedTuple):
    """The other lines that one edit has changed so far."""

    summary: str
    changes: tuple[SpeakerChange, ...] = ()
    pending: tuple[int, ...] = ()
    """The quotes whose conversations are yet to be decided again."""

    def renumbered(self, before: Analysis, after: Analysis) -> "Report":
        """Return this report after a later edit, which may have added or removed quotes."""
        indexes = {quote.start: index for index, quote in enumerate(after.quotes)}
        new = {i: indexes[q.start] for i, q in enumerate(before.quotes) if q.start in indexes}
        return Report(
            self.summary,
            tuple(c._replace(quote=new[c.quote]) for c in self.changes if c.quote in new),
            tuple(new[index] for index in self.pending if index in new),
        )


class _Step(NamedTuple):
    analysis: Analysis
    edit: Edit | None = None
    """The edit that led here."""
    reports: tuple[Report, ...] = ()
    """Those of the earlier edits that were unfinished when it was made, and then its own."""
    wants_voices: bool = False

    @property
    def report(self) -> Report:
        return self.reports[-1] if self.reports else Report("")


class Editor:
    """Applies edits to an analysis file, saving each at once. Use it from one thread at a time."""

    revision: str
    """A token that changes with each edit, undo or new reading of the file."""
    version: str
    """A token that also changes with what the models then make of it."""
    _step: _Step
    _changed_at: float
    _signature: tuple[int, int, int] | None

    def __init__(self, path: StrPath, *, model: Model = shipped_model) -> None:
        self.path = Path(path)
        self._background = BackgroundJobs(model)
        self._past: deque[_Step] = deque(maxlen=_UNDO_DEPTH)
        self._future: deque[_Step] = deque()
        self._load()

    @property
    def analysis(self) -> Analysis:
        return self._step.analysis

    @property
    def changes(self) -> tuple[SpeakerChange, ...]:
        """What the latest edit taught the model about other lines."""
        return self._step.report.changes

    @property
    def reports(self) -> tuple[Report, ...]:
        """What the latest edit changed, after the same for any that were still being decided."""
        return self._step.reports

    @property
    def is_deciding(self) -> bool:
        return any(report.pending for report in self.reports)

    @property
    def is_busy(self) -> bool:
        """Whether `refresh` has work left: conversations to decide again, or voices to make."""
        return self.is_deciding or self._step.wants_voices

    @property
    def suggestion(self) -> Merge | None:
        """The merge that the latest edit hints at, for the user to accept or ignore."""
        if not (self._past and self._step.edit):
            return None
        return suggested_merge(self._past[-1].analysis, self._step.edit, self.analysis)

    @property
    def undoable(self) -> str | None:
        """The edit that `undo` would take back, in words."""
        return self._step.report.summary if self._past else None

    @property
    def redoable(self) -> str | None:
        return self._future[-1].report.summary if self._future else None

    def apply(self, edit: Edit, *, wait: bool = True) -> tuple[SpeakerChange, ...]:
        """Save an edit, decide its conversations again, and return the other lines that changed.

        The voices are made again too. With `wait=False`, what would take long is left for later
        calls of `refresh`, and until then the file says that its voices are stale.
        """
        with locked(self.path):
            self._require_current()
            before = self._step
            analysis, summary, around = edit.apply(before.analysis)
            reports = [r.renumbered(before.analysis, analysis) for r in before.reports if r.pending]
            reports.append(Report(summary, pending=_pending(analysis, around)))
            analysis = replace(cast.ranked(analysis), stale_voices=True)
            self._advance(_Step(analysis, edit, tuple(reports), wants_voices=True))
        self.refresh(wait=wait)
        return self.changes

    def keep(self, decisions: Iterable[Decision], summary: str) -> None:
        """Save all the decisions about drafts, as one step that can be undone."""
        with locked(self.path):
            self._require_current()
            before, changed_at = self._step, self._changed_at
            reports = (*(report for report in before.reports if report.pending), Report(summary))
            analysis = _with_decisions(before.analysis, decisions)
            self._advance(_Step(analysis, None, reports, before.wants_voices))
            self._changed_at = changed_at  # The voices do not depend on it, and need not wait.

    def _advance(self, step: _Step) -> None:
        before = self._step
        self._save(step)
        self.revision = self.version
        self._past.append(before)
        self._future.clear()

    def undo(self, *, wait: bool = True) -> None:
        """Take back the latest edit, with all that it taught."""
        self._travel(self._past, self._future, "There is nothing to undo.")
        self.refresh(wait=wait)

    def redo(self, *, wait: bool = True) -> None:
        self._travel(self._future, self._past, "There is nothing to redo.")
        self.refresh(wait=wait)

    def prepare(self, *, only_near: Sequence[int] = ()) -> None:
        """Start preparing the model, so that the next edit need not wait for it.

        With `only_near`, it reads only the text around those quotes, and is ready far sooner.
        """
        if only_near:
            self._background.prepare_near(self.analysis, only_near)
        elif not self.is_deciding:
            self._background.prepare(self.analysis)

    def refresh(self, *, wait: bool = True) -> None:
        """Take in what another program has written to the file, and go on with the work left."""
        if self._signature != self._stat():
            self._load()
        while wait and self.is_deciding:
            self._decide(wait=True)
        if self.is_deciding:
            self._decide(wait=False)
        is_lull = time.monotonic() - self._changed_at > _LULL
        is_due = self._step.wants_voices and not self.is_deciding
        if is_due and (wait or (is_lull and self._background.voice(self.analysis).done())):
            self._voice()

    def _decide(self, *, wait: bool) -> None:
        """Decide some quotes of one edit: in the order of the edits, but bulk edits last."""
        step, reports = self._step, list(self.reports)
        count = len(step.analysis.quotes) if wait else _AT_ONCE
        waiting = (number for number, report in enumerate(reports) if report.pending)
        number = min(waiting, key=lambda number: len(reports[number].pending) > count)
        report, jobs = reports[number], self._background
        model = jobs.prepare(step.analysis) if wait else jobs.ready(step.analysis, report.pending)
        if model is None:
            return
        # Cleared first, so that a model which fails is reported once and not at every refresh.
        self._step = step._replace(reports=tuple(r._replace(pending=()) for r in reports))
        decided = cast.ranked(model.result().redecide(step.analysis, report.pending[:count]))
        earlier = {change.quote: change for change in report.changes}
        for index, (old, new) in enumerate(zip(step.analysis.quotes, decided.quotes, strict=True)):
            if old.speaker != new.speaker:
                first = earlier[index].before if index in earlier else old.speaker
                earlier[index] = SpeakerChange(index, first, new.speaker)
        changes = sorted(change for change in earlier.values() if change.before != change.after)
        reports[number] = Report(report.summary, tuple(changes), report.pending[count:])
        self._amend(step._replace(analysis=decided, reports=tuple(reports)))

    def _voice(self) -> None:
        step = self._step = self._step._replace(wants_voices=False)
        result = self._background.voice(step.analysis).result()
        voiced = step._replace(analysis=replace(result, corrections=step.analysis.corrections))
        if step.analysis.stale_voices:
            self._amend(voiced)
        else:
            # A file that never had voices is shown with them, and is not written for that alone.
            self._adopt(voiced)

    def _amend(self, step: _Step) -> None:
        with locked(self.path):
            if self._signature == self._stat():
                self._save(step)

    def _travel(self, source: deque[_Step], target: deque[_Step], refusal: str) -> None:
        with locked(self.path):
            self._require_current()
            if not source:
                raise KowairoError(refusal)
            present = self._step
            self._save(source[-1])
            source.pop()
            target.append(present)
            self.revision = self.version

    def _require_current(self) -> None:
        if self._signature != self._stat():
            self._load()
            raise Outdated(
                f"{self.path} was changed by another program, so it was read again; "
                "check that the edit is still wanted and repeat it."
            )

    def _load(self) -> None:
        signature = self._stat()
        analysis = storage.load(self.path)
        self._adopt(_Step(analysis, wants_voices=not analysis.has_current_voices))
        self._signature, self.revision = signature, self.version
        # Undoing past someone else's work would erase it.
        self._past.clear()
        self._future.clear()

    def _save(self, step: _Step) -> None:
        storage.write(step.analysis, self.path)
        self._signature = self._stat()
        self._adopt(step)

    def _adopt(self, step: _Step) -> None:
        self._step, self.version, self._changed_at = step, uuid.uuid4().hex, time.monotonic()

    def _stat(self) -> tuple[int, int, int] | None:
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size
