"""Reading and writing files without ever leaving one half written.

These calls replace whatever is there. To write where the user says, use `files.outputs`.
"""

import os
import platform
import re
import sys
import time
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from kowairo.errors import KowairoError

StrPath = str | os.PathLike[str]

MEGABYTE = 1_000_000
LARGEST = 1000 * MEGABYTE
"""Of any file that is read whole, such as an analysis."""

_HOST = f"{zlib.crc32(os.fsencode(platform.node())):08x}"
_PARTIAL = re.compile(r"\.[0-9a-f]{32}\.partial")
_ABANDONED_SECONDS = 3600
_LOCK_ATTEMPTS = 25


class WriteError(KowairoError):
    """The disk would not take a file: it is full, say, or read-only."""


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > LARGEST:
            limit = f"{LARGEST // MEGABYTE:,} MB"
            raise KowairoError(f"Cannot read {path}: it is larger than the limit of {limit}.")
        return path.read_bytes()
    except OSError as error:
        raise KowairoError(f"Cannot read {path}: {cause(error)}.") from error


def write_bytes(path: Path, content: bytes) -> None:
    """Replace `path` in one step, so that a crash or a full disk leaves the old file whole."""
    with writing(path):
        if is_stream(path):
            path.write_bytes(content)
            return
        with partial_files([path]) as partials:
            partials[path].write_bytes(content)
            sync(partials[path], path)
            partials[path].replace(path.resolve())


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise WriteError(f"Cannot make the folder {path}: {cause(error)}.") from error


def is_stream(path: Path) -> bool:
    """Whether `path` is a pipe or a device, which is written to and never replaced."""
    return path.exists() and not path.is_file()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Report any failure of the disk as a failure to write `path`."""
    try:
        yield
    except BrokenPipeError:
        raise  # Whoever reads the pipe has seen enough, which is no mistake.
    except OSError as error:
        raise WriteError(f"Cannot write {path}: {cause(error)}.") from error


@contextmanager
def partial_files(paths: Iterable[Path]) -> Iterator[dict[Path, Path]]:
    """Give a temporary file beside each path, and at the end delete those not renamed."""
    partials = {p: p.resolve().with_name(f".{_HOST}{uuid.uuid4().hex[8:]}.partial") for p in paths}
    with ExitStack() as stack:
        for folder in {partial.parent for partial in partials.values()}:
            _sweep(folder, stack)
        for path, partial in partials.items():
            with writing(path):
                # Private from the start if the file that it replaces is.
                partial.touch(path.stat().st_mode | 0o600 if path.exists() else 0o666)
            stack.callback(partial.unlink, missing_ok=True)
        yield partials


def sync(partial: Path, path: Path) -> None:
    """Make a finished temporary file ready to replace `path`: on the disk, and with its mode."""
    with partial.open("r+b") as file:
        os.fsync(file.fileno())
    if path.exists():
        partial.chmod(path.stat().st_mode)


def _sweep(folder: Path, stack: ExitStack) -> None:
    """Delete the temporary files that killed runs left, and lock the folder until `stack` ends.

    Every writer holds a shared lock on the folder, so an exclusive one proves that this machine's
    temporary files are abandoned. Locks may not reach other machines, so theirs go by age.
    """
    with ExitStack() as sweeping, suppress(OSError):
        is_alone = _lock(folder, sweeping, exclusive=True)
        for name in filter(_PARTIAL.fullmatch, os.listdir(folder)):  # noqa: PTH208
            age = time.time() - (folder / name).stat().st_mtime
            if (is_alone and name.startswith(f".{_HOST}")) or age > _ABANDONED_SECONDS:
                (folder / name).unlink()
    for _ in range(_LOCK_ATTEMPTS):
        if _lock(folder, stack, exclusive=False) is not False:
            return
        time.sleep(0.02)


def _lock(folder: Path, stack: ExitStack, *, exclusive: bool) -> bool | None:
    """Return whether the lock was free, or None where folders cannot be locked."""
    if sys.platform == "win32":
        return None
    import fcntl

    try:
        descriptor = os.open(folder, os.O_RDONLY)
        stack.callback(os.close, descriptor)
        # Never blocks: the user's own `flock FOLDER kowairo …` would be waited for without end.
        fcntl.flock(descriptor, (fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH) | fcntl.LOCK_NB)
    except OSError as error:
        return False if isinstance(error, BlockingIOError) else None
    return True


def check_output(output: Path, *inputs: Path) -> None:
    """Refuse a file that cannot be written, before any work is spent on it."""
    refuse_overwrite(output, *inputs)
    if output.is_dir() or not output.parent.is_dir():
        reason = "it is a folder" if output.is_dir() else "its folder does not exist"
        raise KowairoError(f"Cannot write {output}: {reason}.")


def refuse_overwrite(output: Path, *inputs: Path) -> None:
    """Raise if `output` is one of `inputs`, under whatever name."""
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise KowairoError(f"{output} is the input file; choose another name for the output.")


def cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


def as_cell(value: str | None) -> str:
    """Keep a spreadsheet from running a cell as a formula."""
    text = " ".join((value or "").split())
    return f"'{text}" if text.startswith(tuple("=+-@＝＋－＠")) else text
