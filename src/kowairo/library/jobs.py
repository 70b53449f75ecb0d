"""The work on one book. A job and its outcome are both small: the files carry the rest."""

import gc
import os
import signal
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from kowairo import files, readers
from kowairo.corrections.saving import save_over
from kowairo.errors import KowairoError
from kowairo.files import storage
from kowairo.files.outputs import digest
from kowairo.library import parts, rows
from kowairo.library.folder import Folder
from kowairo.library.parts import fingerprint, stamp
from kowairo.pipeline import analyze
from kowairo.voices.inference import give_voices, with_current_voices


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    book: str
    path: Path
    top: Path
    """The books folder."""
    folder: Folder
    model: str
    fast: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    analysed: bool = False
    """False too where only the rows had to be made again."""
    messages: tuple[str, ...] = ()
    """What became of the user's corrections."""
    remarks: tuple[str, ...] = ()
    """The encoding that was guessed, and the parts left out of the story."""
    failure: str | None = None
    is_fatal: bool = False
    """Whether the fault is the worker's or the disk's, so that every book would fail alike."""


def do(job: Job) -> Outcome:
    """Bring a book's analysis and part up to date."""
    if problem := _unfitness(job):
        return Outcome(failure=f"The worker on {socket.gethostname()} {problem}.", is_fatal=True)
    try:
        return _update(job)
    except files.WriteError as error:
        return Outcome(failure=str(error), is_fatal=True)
    except OSError as error:
        cause = f"Cannot use {error.filename or job.folder.root}: {files.cause(error)}."
        return Outcome(failure=cause, is_fatal=True)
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
            # The file may have been replaced by one whose voices are another model's.
            analysis = give_voices(storage.load(path))
    if analysis is None:
        part.unlink(missing_ok=True)
        book = readers.reread(job.path, storage.choices(path))
        messages = save_over(analyze(book, fast=job.fast), path).messages
        remarks = readers.remarks(book, "It", "kowairo analyze")
        outcome = Outcome(analysed=True, messages=tuple(messages), remarks=tuple(remarks))
        analysis_stamp, analysis = stamp(path), with_current_voices(storage.load(path))
    receipt = parts.Receipt(
        model=job.model, fast=job.fast, digest=book_digest, book=book_stamp, analysis=analysis_stamp
    )
    parts.write(part, receipt, rows.tabulate(analysis))
    return outcome


def prepare_process(parent: int) -> None:
    """Leave Ctrl-C to the command, and end with the parent process, even during a book."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(0)

    gc.freeze()  # The modules live as long as the process, so the collector need not search them.
    gc.set_threshold(100_000)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
