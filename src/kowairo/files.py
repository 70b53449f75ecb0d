"""Reading and writing users' files without ever leaving one half written."""

import os
import uuid
from pathlib import Path

from kowairo.errors import KowairoError

StrPath = str | os.PathLike[str]


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise KowairoError(f"Cannot read {path}: {cause(error)}.") from error


def write_bytes(path: Path, content: bytes) -> None:
    """Replace `path` in one step, so that a crash or a full disk leaves the old file whole."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # A pipe or a device must not be replaced.
            return
        target = path.resolve()
        partial = target.with_name(f".{uuid.uuid4().hex}.partial")
        try:
            with partial.open("xb") as file:
                if target.exists():
                    partial.chmod(target.stat().st_mode)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise KowairoError(f"Cannot write {path}: {cause(error)}.") from error


def refuse_overwrite(output: Path, *inputs: Path) -> None:
    """Raise if `output` is one of `inputs`, under whatever name."""
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise KowairoError(f"{output} is the input file; choose another name for the output.")


def cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
