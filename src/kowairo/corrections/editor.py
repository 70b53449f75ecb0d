"""An analysis file, open for correction."""

import uuid
from collections import deque
from pathlib import Path
from typing import NamedTuple

from kowairo import storage
from kowairo.analysis import Analysis
from kowairo.corrections import cast
from kowairo.corrections.edits import Edit
from kowairo.corrections.locking import locked
from kowairo.corrections.teacher import Model, Teacher, shipped_model
from kowairo.errors import KowairoError
from kowairo.files import StrPath

_UNDO_DEPTH = 500
_AT_ONCE = 6
"""The quotes decided again in one go when nobody is waiting, so that the next edit gets a turn."""


class Change(NamedTuple):
    """A quote whose speaker was changed by the model, because of a correction elsewhere."""

    quote: int
    before: str | None
    after: str | None


class Outdated(KowairoError):
    """The file was changed by someone else after the edit was chosen."""


class _Step(NamedTuple):
    analysis: Analysis
    summary: str = ""
    """The edit that led here."""
    changes: tuple[Change, ...] = ()
    pending: tuple[int, ...] = ()
    """The quotes whose conversations are yet to be decided again."""


class Editor:
    """Applies edits to an analysis file, saving each at once. Use it from one thread at a time."""

    revision: str
    """A token that changes whenever the analysis does."""
    _step: _Step
    _signature: tuple[int, int, int] | None

    def __init__(self, path: StrPath, *, model: Model = shipped_model) -> None:
        self.path = Path(path)
        self._teacher = Teacher(model)
        self._past: deque[_Step] = deque(maxlen=_UNDO_DEPTH)
        self._future: deque[_Step] = deque()
        self._load()

    @property
    def analysis(self) -> Analysis:
        return self._step.analysis

    @property
    def changes(self) -> tuple[Change, ...]:
        """What the latest edit taught the model about other lines."""
        return self._step.changes

    @property
    def is_deciding(self) -> bool:
        return bool(self._step.pending)

    @property
    def undoable(self) -> str | None:
        """The edit that `undo` would take back, in words."""
        return self._step.summary if self._past else None

    @property
    def redoable(self) -> str | None:
        return self._future[-1].summary if self._future else None

    def apply(self, edit: Edit, *, wait: bool = True) -> tuple[Change, ...]:
        """Save an edit, decide its conversations again, and return the other lines that changed.

        With `wait=False`, deciding that would take long is left for later calls of `refresh`.
        """
        with locked(self.path):
            self._require_current()
            before = self._step
            analysis, summary, around = edit.apply(before.analysis)
            waiting = {before.analysis.quotes[index].start for index in before.pending}
            backlog = (i for i, quote in enumerate(analysis.quotes) if quote.start in waiting)
            pending = tuple(dict.fromkeys([*around, *backlog]))
            self._save(_Step(cast.ranked(analysis), summary, pending=pending))
            self._past.append(before)
            self._future.clear()
        self.refresh(wait=wait)
        return self.changes

    def undo(self) -> None:
        """Take back the latest edit, with all that it taught."""
        self._travel(self._past, self._future, "There is nothing to undo.")

    def redo(self) -> None:
        self._travel(self._future, self._past, "There is nothing to redo.")

    def prepare(self) -> None:
        """Start preparing the model now, so that the next edit need not wait for it."""
        self._teacher.prepare(self.analysis)

    def refresh(self, *, wait: bool = True) -> None:
        """Go on deciding, and take in what another program has written to the file."""
        if self._step.pending and (wait or self._teacher.prepare(self.analysis).done()):
            self._decide(len(self._step.pending) if wait else _AT_ONCE)
        if self._signature != self._stat():
            self._load()

    def _decide(self, count: int) -> None:
        # Cleared first, so that a model which fails is reported once and not at every refresh.
        step, self._step = self._step, self._step._replace(pending=())
        model = self._teacher.prepare(step.analysis).result()
        decided = cast.ranked(model.redecide(step.analysis, step.pending[:count]))
        former = [quote.speaker for quote in step.analysis.quotes]
        for change in step.changes:
            former[change.quote] = change.before
        changes = tuple(
            Change(index, former[index], quote.speaker)
            for index, quote in enumerate(decided.quotes)
            if quote.speaker != former[index]
        )
        with locked(self.path):
            if self._signature == self._stat():
                self._save(_Step(decided, step.summary, changes, step.pending[count:]))

    def _travel(self, source: deque[_Step], target: deque[_Step], refusal: str) -> None:
        with locked(self.path):
            self._require_current()
            if not source:
                raise KowairoError(refusal)
            present = self._step
            self._save(source[-1])
            source.pop()
            target.append(present)

    def _require_current(self) -> None:
        if self._signature != self._stat():
            self._load()
            raise Outdated(
                f"{self.path} was changed by another program, so it was read again; "
                "check that the edit is still wanted and repeat it."
            )

    def _load(self) -> None:
        signature = self._stat()
        self._step = _Step(storage.load(self.path))
        self._signature, self.revision = signature, uuid.uuid4().hex
        # Undoing past someone else's work would erase it.
        self._past.clear()
        self._future.clear()

    def _save(self, step: _Step) -> None:
        storage.save(step.analysis, self.path)
        self._step, self._signature, self.revision = step, self._stat(), uuid.uuid4().hex

    def _stat(self) -> tuple[int, int, int] | None:
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size
