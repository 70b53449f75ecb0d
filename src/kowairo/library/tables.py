"""The Parquet tables: writing them from the books' parts, and reading them back."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from kowairo.arrays import Floats, Ints
from kowairo.library import parts
from kowairo.library.credits import Credit, settle_credits
from kowairo.library.folder import Folder
from kowairo.library.rows import SCHEMAS

MODEL_KEY = b"kowairo.model"
_GROUP_BYTES, _GROUP_BOOKS = 8_000_000, 1000


class _Writer:
    """Gathers small tables into row groups of a size that readers like."""

    def __init__(self, writer: pq.ParquetWriter) -> None:
        self._writer = writer
        self._held: list[pa.Table] = []
        self._bytes = 0

    def add(self, table: pa.Table) -> None:
        self._held.append(table)
        self._bytes += table.nbytes
        if self._bytes >= _GROUP_BYTES or len(self._held) >= _GROUP_BOOKS:
            self.flush()

    def flush(self) -> None:
        if self._held:
            self._writer.write_table(pa.concat_tables(self._held))
        self._held, self._bytes = [], 0


def write_tables(
    folder: Folder, names: Mapping[str, str], model: str, paths: Mapping[str, Path]
) -> None:
    """Write the tables of some sources, each under its name, to `paths`."""
    credits = settle_credits({source: _printed(folder, name) for source, name in names.items()})
    schemas = {name: _schema(name, model) for name in SCHEMAS}
    with ExitStack() as stack:
        writers = {
            name: _Writer(
                stack.enter_context(pq.ParquetWriter(path, schemas[name], compression="zstd"))
            )
            for name, path in paths.items()
        }
        for source, book in names.items():
            known = {"book": book, "source": source, **credits[source]._asdict()}
            for name, table in parts.tables(folder.part(book)):
                writers[name].add(_completed(table, schemas[name], known))
        for writer in writers.values():
            writer.flush()


def _printed(folder: Folder, book: str) -> Credit:
    _, books = next(parts.tables(folder.part(book)))
    [row] = books.to_pylist()
    return Credit(row["title"], row["author"])


def _schema(name: str, model: str) -> pa.Schema:
    leading = ["book", "source"] if name == "books" else ["book"]
    return pa.schema(
        [*((column, pa.string()) for column in leading), *SCHEMAS[name]], {MODEL_KEY: model}
    )


def _completed(table: pa.Table, schema: pa.Schema, known: Mapping[str, str]) -> pa.Table:
    """Fill in the columns that depend on the library, and not on the book alone."""
    columns = [
        pa.repeat(pa.scalar(known[name], pa.string()), len(table)) if name in known else table[name]
        for name in schema.names
    ]
    return pa.Table.from_arrays(columns, schema=schema)


_COLUMNS = ["book", "id", "name", "aliases", "gender", "lines", "notable", "typical_line", "sketch"]


class Voices(NamedTuple):
    """Some of the characters who have a voice."""

    rows: pa.Table
    books: Ints
    """Each one's row in the table of books."""
    embeddings: Floats


def read_books(path: Path, columns: Sequence[str]) -> pa.Table:
    with pq.ParquetFile(path) as file:
        return file.read(["book", *columns])


def read_voices(path: Path, books: pa.Table) -> Iterator[Voices]:
    """Yield all the voices, one row group at a time."""
    names = books["book"].combine_chunks()
    with pq.ParquetFile(path) as file:
        for group in range(file.num_row_groups):
            rows = file.read_row_group(group, [*_COLUMNS, "embedding"], use_threads=False)
            rows = rows.filter(rows["embedding"].is_valid())
            if len(rows):
                yield Voices(
                    rows.select(_COLUMNS),
                    pc.index_in(rows["book"], names).to_numpy().astype("int64"),
                    pc.list_flatten(rows["embedding"]).to_numpy().reshape(len(rows), -1),
                )


def gather_voices(path: Path, books: pa.Table) -> Voices:
    """Return all the voices at once."""
    tables: list[pa.Table] = []
    embeddings: Floats = np.empty((0, 0), np.float32)
    numbers, end = [np.empty(0, np.int64)], 0
    for group in read_voices(path, books):
        if not tables:
            # Filled in place, or the embeddings would be in memory twice.
            embeddings = np.empty((count_characters(path), group.embeddings.shape[1]), np.float32)
        embeddings[end : (end := end + len(group.rows))] = group.embeddings
        tables.append(group.rows)
        numbers.append(group.books)
    rows = pa.concat_tables(tables) if tables else pa.table({"notable": []})
    return Voices(rows, np.concatenate(numbers), embeddings[:end])


def count_characters(path: Path) -> int:
    return int(pq.read_metadata(path).num_rows)


def model_of(path: Path) -> str:
    """Return the fingerprint of the Kowairo that wrote a table, or nothing if none did."""
    try:
        return str((pq.read_schema(path).metadata or {}).get(MODEL_KEY, b"").decode())
    except (OSError, pa.ArrowException):
        return ""
