"""The process that analyses books for one thread of a Dask worker, a job at a time."""

import os
import pickle
import socket
import sys
import threading
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import BinaryIO

from kowairo.corrections.saving import save_over
from kowairo.errors import KowairoError
from kowairo.files import storage
from kowairo.library import parts, rows
from kowairo.library.jobs import Job, Outcome
from kowairo.library.parts import digest, fingerprint, stamp
from kowairo.pipeline import analyze
from kowairo.voices.inference import with_current_voices

_IDLE_SECONDS = 300
"""After this the process ends, in case whoever began the run was killed."""


def do(job: Job) -> Outcome:
    """Bring a book's analysis and part up to date."""
    if problem := _unfitness(job):
        return Outcome(failure=f"The worker on {socket.gethostname()} {problem}.", is_fatal=True)
    try:
        return _update(job)
    except KowairoError as error:
        return Outcome(failure=str(error))
    except Exception as error:
        return Outcome(failure=f"Kowairo failed on this book: {error!r}.")


def _unfitness(job: Job) -> str | None:
    if job.model != fingerprint():
        return f"has another Kowairo ({fingerprint()}, not {job.model}); install the same on all"
    for path, sign in ((job.top, job.top), (job.folder.root, job.folder.workings)):
        if not sign.is_dir():
            return f"cannot see {path}; every machine needs both folders at the same paths"
    return None


def _update(job: Job) -> Outcome:
    path, part = job.folder.analysis(job.book), job.folder.part(job.book)
    # Each file is stamped before it is read, so that a change meanwhile shows at the next run.
    book_stamp, book_digest = stamp(job.path), digest(job.path)
    old, analysis, outcome = parts.receipt(part), None, Outcome()
    analysis_stamp = stamp(path)
    if old and (old.model, old.fast, old.digest) == (job.model, job.fast, book_digest):
        with suppress(KowairoError):
            analysis = storage.load(path)
    if analysis is None:
        part.unlink(missing_ok=True)
        messages = save_over(analyze(job.path, fast=job.fast), path).messages
        outcome = Outcome(analysed=True, messages=tuple(messages))
        analysis_stamp, analysis = stamp(path), storage.load(path)
    receipt = parts.Receipt(
        model=job.model, fast=job.fast, digest=book_digest, book=book_stamp, analysis=analysis_stamp
    )
    parts.write(part, receipt, rows.tabulate(with_current_voices(analysis)))
    return outcome


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not get among the answers.
    jobs: SimpleQueue[Job] = SimpleQueue()
    threading.Thread(target=_listen, args=(jobs,), daemon=True).start()
    _send(answers, Outcome())
    with suppress(Empty):
        while True:
            _send(answers, do(jobs.get(timeout=_IDLE_SECONDS)))
    os._exit(0)


def _listen(jobs: SimpleQueue[Job]) -> None:
    """Pass jobs on, and end the process with its worker, even in the middle of a book."""
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _send(answers: BinaryIO, outcome: Outcome) -> None:
    pickle.dump(outcome, answers)
    answers.flush()


if __name__ == "__main__":
    _serve()
