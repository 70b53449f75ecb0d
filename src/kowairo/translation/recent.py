"""The draft that each analysis last had at the desk, and its revoicing, so that it reopens quickly.

Both lie in the user's state folder. Nothing is lost with them: the decisions are in the analysis.
"""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from platformdirs import user_state_path

from kowairo import files
from kowairo.analysis import Analysis
from kowairo.book import Book
from kowairo.errors import KowairoError
from kowairo.revoice import Revoicing
from kowairo.translation.steps import Aligned


@dataclass(frozen=True, kw_only=True)
class Files:
    """The arguments of a `Desk`."""

    draft: str
    draft_encoding: str | None = None
    voices: str | None = None
    glossary: str | None = None
    rewrite: bool = False

    @property
    def paths(self) -> list[Path]:
        return [Path(name) for name in (self.draft, self.voices, self.glossary) if name]


class Cached(NamedTuple):
    aligned: Aligned
    revoicing: Revoicing
    digest: str
    """Of the speakers, voices and pairings that it was made for."""
    texts: str


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()


def _place(analysis: Path, suffix: str) -> Path:
    name = hashlib.sha256(os.fsencode(analysis.resolve())).hexdigest()[:32]
    return user_state_path("kowairo", appauthor=False) / "desk" / f"{name}.{suffix}"


def last_files(analysis: Path) -> Files | None:
    with suppress(OSError, msgspec.DecodeError):
        found = msgspec.json.decode(_place(analysis, "files").read_bytes(), type=Files)
        return found if all(path.is_file() for path in found.paths) else None
    return None


def remember(analysis: Path, opened: Files) -> None:
    _write(_place(analysis, "files"), opened)


def _write(path: Path, value: object) -> None:
    with suppress(OSError, KowairoError, UnicodeError):
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        files.write_bytes(path, msgspec.json.encode(value, enc_hook=lambda r: (r.start, r.stop)))


def _ranged(kind: type, value: Any) -> range:
    return range(*value)


class RevoicingCache:
    def __init__(self, path: Path, opened: Files, analysis: Analysis, draft: Book) -> None:
        self._path, self._text = path, draft.text
        quotes = [quote.spans for quote in analysis.quotes]
        voices = opened.voices and hashlib.sha256(Path(opened.voices).read_bytes()).hexdigest()
        english = analysis.text, analysis.paragraphs, quotes
        self._texts = digest([version("kowairo"), english, draft, opened, voices])

    def read(self) -> Cached | None:
        with suppress(OSError, msgspec.DecodeError):
            content = _place(self._path, "cache").read_bytes()
            cached = msgspec.json.decode(content, type=Cached, dec_hook=_ranged)
            if cached.texts == self._texts:
                draft = replace(cached.aligned.draft, text=self._text)
                return cached._replace(aligned=cached.aligned._replace(draft=draft))
        return None

    def write(self, aligned: Aligned, revoicing: Revoicing, inputs: object) -> None:
        aligned = aligned._replace(draft=replace(aligned.draft, text=""))
        _write(_place(self._path, "cache"), Cached(aligned, revoicing, digest(inputs), self._texts))
