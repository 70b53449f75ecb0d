"""A finished book's rows, with the stamps of the file and the model that they were made from.

The rows are one Arrow stream for each table, so that the tables are put together without opening
an analysis.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import pyarrow as pa

from kowairo import __version__, files
from kowairo.files.outputs import digest
from kowairo.library.rows import SCHEMAS


class Stamp(NamedTuple):
    """A file with the same stamp is unchanged. One with another may only have been touched."""

    size: int = 0
    modified: int = 0
    changed: int = 0
    """Unlike `modified`, this is not kept by a copy that replaces the file."""


def stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return Stamp()
    return Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@cache
def fingerprint(package: Path = Path(__file__).parents[1]) -> str:
    """Name this Kowairo by its version and all its files: code, word lists and weights."""
    listing = sorted(
        f"{path.relative_to(package).as_posix()} {digest(path)}"
        for path in package.rglob("*")
        if path.is_file() and not path.name.startswith(".") and path.parent.name != "__pycache__"
    )
    return f"{__version__}+{hashlib.sha256(str(listing).encode()).hexdigest()[:16]}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Receipt:
    model: str
    fast: bool
    digest: str
    """Of the book's file."""
    book: Stamp
    analysis: Stamp


def write(path: Path, receipt: Receipt, tables: dict[str, pa.Table]) -> None:
    sink = pa.BufferOutputStream()
    sink.write(msgspec.json.encode(receipt) + b"\n")
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    for name, schema in SCHEMAS.items():
        with pa.ipc.new_stream(sink, schema, options=options) as stream:
            stream.write_table(tables[name])
    files.write_bytes(path, sink.getvalue().to_pybytes())


def receipt(path: Path) -> Receipt | None:
    try:
        with path.open("rb") as file:
            return msgspec.json.decode(file.readline(), type=Receipt)
    except (OSError, ValueError):
        return None


def tables(path: Path) -> Iterator[tuple[str, pa.Table]]:
    """Yield a book's rows table by table, those of `books` first."""
    with path.open("rb") as file:
        file.readline()
        for name in SCHEMAS:
            yield name, pa.ipc.open_stream(file).read_all()
