"""Results kept from one run to the next, in the user's cache folder.

Each is stored under a digest of all that it depends on, and a change to the package voids them all,
so a stale result is never found. A file that is lost or damaged costs only time.
"""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec
import numpy as np
from platformdirs import user_cache_path

from kowairo import files
from kowairo.errors import KowairoError

T = TypeVar("T")

_FILES_KEPT = 8
_PACKAGE = Path(__file__).parent.parent


class Memo:
    """A memo with no file computes everything, and keeps nothing."""

    def __init__(self, file: Path | None = None) -> None:
        self._file, self._scope = file, b""
        self._old: dict[bytes, bytes] = {}
        self._used: dict[bytes, bytes] = {}
        if file:
            with suppress(OSError, msgspec.DecodeError):
                made_by, old = _decoder(tuple[bytes, dict[bytes, bytes]]).decode(file.read_bytes())
                self._old = old if made_by == _installation() else {}

    @classmethod
    def about(cls, path: Path) -> "Memo":
        """Return the memo for the work done on one of the user's files."""
        name = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:32]
        return cls(user_cache_path("kowairo", appauthor=False) / "drafts" / f"{name}.memo")

    @property
    def is_new(self) -> bool:
        """Whether it has a file, and nothing in it from this installation."""
        return bool(self._file) and not self._old

    def given(self, *inputs: object) -> "Memo":
        """Return a view of this memo for results that all depend on some inputs."""
        view = copy(self)
        view._scope = self._key(inputs) if self._file else b""
        return view

    def find(self, inputs: object, kind: type[T]) -> T | None:
        if self._old and (stored := self._old.get(key := self._key(inputs))):
            with suppress(msgspec.DecodeError):
                found: T = _decoder(cast(Any, kind)).decode(stored)
                self._used[key] = stored
                return found
        return None

    def keep(self, inputs: object, result: T) -> T:
        if self._file:
            self._used[self._key(inputs)] = _ENCODER.encode(result)
        return result

    def __call__(self, inputs: object, kind: type[T], compute: Callable[[], T]) -> T:
        found = self.find(inputs, kind)
        return self.keep(inputs, compute()) if found is None else found

    def save(self) -> None:
        """Store the results that this run has used, and delete the oldest other files."""
        if not self._file or self._used.keys() == self._old.keys():
            return
        with suppress(OSError, KowairoError):
            self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
            files.write_bytes(self._file, _ENCODER.encode((_installation(), self._used)))
            memos = sorted(self._file.parent.glob("*.memo"), key=lambda p: p.stat().st_mtime)
            for path in memos[:-_FILES_KEPT]:
                path.unlink()

    def _key(self, inputs: object) -> bytes:
        return hashlib.sha256(self._scope + _ENCODER.encode(inputs)).digest()[:16]


def _encoded(value: object) -> object:
    if isinstance(value, range):
        return value.start, value.stop
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.tobytes()
    raise NotImplementedError(type(value))


def _decoded(kind: type, value: Any) -> object:
    return range(*value) if kind is range else np.frombuffer(value[1], value[0])


_ENCODER = msgspec.msgpack.Encoder(enc_hook=_encoded)


@cache
def _decoder(kind: Any) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(kind, dec_hook=_decoded)


@cache
def _installation() -> bytes:
    """Return a digest that changes with any of the package's code, tables or weights."""
    found = (p for p in _PACKAGE.rglob("*.*") if p.parent.name != "__pycache__")
    rows = sorted((os.fsencode(p), (status := p.stat()).st_size, status.st_mtime_ns) for p in found)
    return hashlib.sha256(_ENCODER.encode(rows)).digest()


NO_MEMO = Memo()
