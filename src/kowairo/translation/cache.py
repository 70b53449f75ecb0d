"""A model's finished paragraphs and terms, kept so that nothing is paid for twice."""

import hashlib
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec

from kowairo.errors import KowairoError

_KEYS_AT_ONCE = 500


def key_of(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()


class Cache:
    """An SQLite file. Each write is one transaction, so threads and runs may share it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        tables = {name for (name,) in self._run("SELECT name FROM sqlite_master")}
        # SQLite takes a file of one byte for an empty database.
        is_foreign = "paragraphs" not in tables if tables else 0 < path.stat().st_size < 512
        if is_foreign:
            raise KowairoError(f"Cannot use {path} as the cache: it holds something else.")
        self._run("CREATE TABLE IF NOT EXISTS paragraphs (key TEXT PRIMARY KEY, text TEXT)")

    def get(self, keys: Sequence[str]) -> dict[str, str]:
        found: dict[str, str] = {}
        for at in range(0, len(keys), _KEYS_AT_ONCE):
            some = keys[at : at + _KEYS_AT_ONCE]
            marks = ",".join("?" * len(some))
            found.update(self._run(f"SELECT * FROM paragraphs WHERE key IN ({marks})", some))
        return found

    def put(self, texts: Mapping[str, str]) -> None:
        if texts:
            self._run("INSERT OR REPLACE INTO paragraphs VALUES (?, ?)", *texts.items())

    def _run(self, statement: str, *rows: Sequence[str]) -> list[Any]:
        try:
            with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
                return [found for row in rows or [()] for found in database.execute(statement, row)]
        except sqlite3.Error as error:
            raise KowairoError(f"Cannot use {self._path} as the cache: {error}.") from error
