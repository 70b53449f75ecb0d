"""Bringing a library up to date with a folder of books, and saying how far that has come."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from kowairo.errors import KowairoError
from kowairo.files import StrPath
from kowairo.library import parts, publishing
from kowairo.library.catalogue import name_books
from kowairo.library.cluster import run_jobs
from kowairo.library.folder import Folder, find_books
from kowairo.library.jobs import Job, Outcome
from kowairo.library.parts import fingerprint, stamp


@dataclass(frozen=True, slots=True, kw_only=True)
class Status:
    done: int
    """Of the books that this run has to do, those that are over, failures included."""
    total: int
    failed: int
    share: float
    """Of the work, from 0 to 1, going by the sizes of the files."""
    seconds_left: float | None
    """None until there is a pace to go by."""
    workers: int
    """The books that can be done at once."""


Progress = Callable[[Status], None]


class Meter:
    def __init__(self, sizes: Mapping[str, int], progress: Progress) -> None:
        self._sizes, self._progress = sizes, progress
        self._total = sum(sizes.values())
        self._done = self._failed = self._passed = self._analysed = self._workers = 0
        self._began = time.monotonic()

    def count(self, book: str, *, analysed: bool, failed: bool) -> None:
        self._done += 1
        self._failed += failed
        self._passed += self._sizes[book]
        # A refused PDF, or a book that was only touched, says nothing about the pace.
        self._analysed += self._sizes[book] * analysed
        self.tick(self._workers)

    def tick(self, workers: int) -> None:
        now = time.monotonic()
        if not self._workers and not self._done:
            self._began = now  # Nor does the wait for a cluster's first worker.
        self._workers = workers
        pace = (now - self._began) / self._analysed if self._analysed else None
        self._progress(
            Status(
                done=self._done,
                total=len(self._sizes),
                failed=self._failed,
                share=self._passed / max(self._total, 1),
                seconds_left=None if pace is None else pace * (self._total - self._passed),
                workers=workers,
            )
        )


class BookNote(NamedTuple):
    source: str
    """The book's path from the books folder."""
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Built:
    """What a run did."""

    books: dict[str, Path]
    """The analysis of each source that is in the tables."""
    analysed: int
    """How many of those this run analysed; the rest were finished already."""
    failures: tuple[BookNote, ...]
    notes: tuple[BookNote, ...]
    """What became of the corrections to the books that were done again."""
    remarks: tuple[BookNote, ...]
    """Of the books analysed now, each encoding that was guessed and the parts left out."""
    removed: tuple[Path, ...]
    """The analyses whose books have gone. They are kept, but are no longer in the tables."""
    other_files: int
    """How many files were passed over as not books."""


def build_library(
    books: StrPath,
    output: StrPath,
    *,
    fast: bool = False,
    scheduler: str | None = None,
    workers: int | None = None,
    timeout: float = 600,
    progress: Progress = lambda status: None,
) -> Built:
    """Analyse every book under a folder that is not done yet, and write the tables and the map.

    The work is shared among `workers` processes (by default one to a core), or given to the Dask
    cluster at the address `scheduler`. A book that takes more than `timeout` seconds is a failure.
    """
    _check_options(scheduler, workers, timeout)
    found = find_books(Path(books), Path(output))
    folder, model = Folder(Path(output).absolute()), fingerprint()
    publishing.check(folder)
    with folder.claimed():
        names, removed = name_books(folder, found.books)
        make = partial(Job, top=Path(books).absolute(), folder=folder, model=model, fast=fast)
        jobs = (make(book=names[s], path=path.absolute()) for s, path in found.books.items())
        due = [job for job in jobs if not _is_finished(job)]
        by_name = _run(due, progress, scheduler, workers, timeout) if due else {}
        outcomes = {source: by_name.get(name, Outcome()) for source, name in names.items()}
        causes = found.closed | {s: o.failure for s, o in outcomes.items() if o.failure}
        listed = [{"source": source, "cause": _text(causes[source])} for source in sorted(causes)]
        good = {source: name for source, name in names.items() if source not in causes}
        publishing.publish(folder, good, model, listed)
    return Built(
        books={source: folder.analysis(name) for source, name in good.items()},
        analysed=sum(outcome.analysed for outcome in outcomes.values()),
        failures=tuple(BookNote(entry["source"], entry["cause"]) for entry in listed),
        notes=tuple(BookNote(s, text) for s, o in outcomes.items() for text in o.messages),
        remarks=tuple(BookNote(s, text) for s, o in outcomes.items() for text in o.remarks),
        removed=tuple(map(folder.analysis, removed)),
        other_files=found.other_files,
    )


def _check_options(scheduler: str | None, workers: int | None, timeout: float) -> None:
    if workers is not None and scheduler is not None:
        raise KowairoError("A cluster has its own workers; give a scheduler or a number, not both.")
    if workers is not None and workers < 1:
        raise KowairoError(f"The number of workers must be 1 or more, not {workers}.")
    if not timeout > 0:
        raise KowairoError(f"The timeout must be more than 0 seconds, not {timeout:g}.")


def _is_finished(job: Job) -> bool:
    receipt = parts.receipt(job.folder.part(job.book))
    return (
        receipt is not None
        and (receipt.model, receipt.fast) == (job.model, job.fast)
        and receipt.book == stamp(job.path)
        and receipt.analysis == stamp(job.folder.analysis(job.book))
    )


def _run(
    jobs: list[Job], progress: Progress, scheduler: str | None, workers: int | None, timeout: float
) -> dict[str, Outcome]:
    sizes = {job.book: stamp(job.path).size for job in jobs}
    meter, outcomes = Meter(sizes, progress), {}

    def report(job: Job, outcome: Outcome) -> None:
        if outcome.is_fatal:
            raise KowairoError(outcome.failure)
        outcomes[job.book] = outcome
        meter.count(job.book, analysed=outcome.analysed, failed=outcome.failure is not None)

    # The longest go first, so that no worker is left with a long one at the end.
    ordered = sorted(jobs, key=lambda job: -sizes[job.book])
    run_jobs(ordered, report, meter.tick, scheduler=scheduler, workers=workers, timeout=timeout)
    return outcomes


def _text(cause: str) -> str:
    """Spell out the bytes of a file name that is not UTF-8."""
    return cause.encode(errors="backslashreplace").decode()
