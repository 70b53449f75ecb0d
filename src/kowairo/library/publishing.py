"""Replacing a library's tables and map together, and never a file of the user's."""

import hashlib
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec
import pyarrow as pa

from kowairo import files
from kowairo.export.output import json_file
from kowairo.files import outputs
from kowairo.library.folder import Folder
from kowairo.library.mapping import write_map
from kowairo.library.parts import stamp
from kowairo.library.rows import SCHEMAS
from kowairo.library.tables import model_of, read_books, write_tables

_SIGNATURE = re.compile(
    rb'.*<title>Map of voices \S+ Kowairo<|\[\]\n\Z|\[\n  \{\n    "source"', re.S
)
"""Of the map, and of the list of failures."""


def check(folder: Folder) -> None:
    """Refuse, before any book is analysed, a folder where publishing would be refused."""
    if not folder.root.is_dir():
        return
    unchecked = [folder.failures]
    if _is_as_published(folder):
        # The first release kept no records of its outputs, but their stamps prove as much.
        files.make_folder(folder.root / outputs.RECORDS)
        for path in _outputs(folder):
            if not outputs.is_recorded(path):
                outputs.record(path, outputs.digest(path))
    else:
        unchecked += _outputs(folder)
    for path in unchecked:
        outputs.check(path, signature=_is_ours)


def publish(folder: Folder, names: Mapping[str, str], model: str, failures: object) -> None:
    """Write the tables and the map, unless they were written from these very parts."""
    if not _is_current(folder, names, model):
        with outputs.staged(_outputs(folder), signature=_is_ours) as partials:
            tables = {name: partials[folder.table(name)] for name in SCHEMAS}
            write_tables(folder, names, model, tables)
            write_map(tables["books"], tables["characters"], partials[folder.map])
        files.write_bytes(folder.published, _state(folder, names, model))
    outputs.write({folder.failures: json_file(failures)}, signature=_is_ours)


def _outputs(folder: Folder) -> list[Path]:
    return [folder.map, *map(folder.table, SCHEMAS)]


def _is_ours(path: Path) -> bool:
    return bool(model_of(path) or _SIGNATURE.match(outputs.head(path)))


def _is_as_published(folder: Folder) -> bool:
    """Whether nothing has touched the outputs, or their parts, since the last run wrote them."""
    table = folder.table("books")
    with suppress(OSError, pa.ArrowException, KeyError):
        books = read_books(table, ["source"]).to_pylist()
        return _is_current(folder, {row["source"]: row["book"] for row in books}, model_of(table))
    return False


def _is_current(folder: Folder, names: Mapping[str, str], model: str) -> bool:
    path = folder.published
    return path.exists() and path.read_bytes() == _state(folder, names, model)


def _state(folder: Folder, names: Mapping[str, str], model: str) -> bytes:
    made_from = [(source, name, stamp(folder.part(name))) for source, name in names.items()]
    written = list(map(stamp, _outputs(folder)))
    return hashlib.sha256(msgspec.json.encode([model, made_from, written])).digest()
