"""Reading and writing users' files without ever leaving one half written."""

import os
import uuid
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from kowairo.errors import KowairoError

StrPath = str | os.PathLike[str]

MEGABYTE = 1_000_000
LARGEST = 1000 * MEGABYTE
"""Of any file that is read whole, such as an analysis."""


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
    write_together({path: content})


def write_together(contents: Mapping[Path, bytes]) -> None:
    """Replace several files, but none until all are safely on the disk."""
    partials = {}
    with ExitStack() as cleanup:
        try:
            for path, content in contents.items():
                if path.exists() and not path.is_file():
                    path.write_bytes(content)  # A pipe or a device must not be replaced.
                    continue
                partials[path] = path.resolve().with_name(f".{uuid.uuid4().hex}.partial")
                with partials[path].open("xb") as file:
                    cleanup.callback(partials[path].unlink, missing_ok=True)
                    if path.exists():
                        partials[path].chmod(path.stat().st_mode)
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
            for path, partial in partials.items():
                partial.replace(path.resolve())
        except BrokenPipeError:
            raise  # Whoever reads the pipe has seen enough, which is no mistake.
        except OSError as error:
            raise KowairoError(f"Cannot write {path}: {cause(error)}.") from error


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
