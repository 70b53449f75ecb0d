"""Which files under a folder are books, and where everything lies in a library's folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from kowairo import files
from kowairo.errors import KowairoError
from kowairo.files import outputs

WORKINGS = outputs.RECORDS.parts[0]


@dataclass(frozen=True, slots=True)
class Folder:
    root: Path

    def analysis(self, book: str) -> Path:
        return self.analyses / f"{book}.json"

    def part(self, book: str) -> Path:
        return self.workings / f"{book}.part"

    def table(self, name: str) -> Path:
        return self.root / f"{name}.parquet"

    @property
    def analyses(self) -> Path:
        return self.root / "analyses"

    @property
    def map(self) -> Path:
        return self.root / "map.html"

    @property
    def failures(self) -> Path:
        return self.root / "failures.json"

    @property
    def workings(self) -> Path:
        """What lets a run take up where the last one stopped."""
        return self.root / WORKINGS

    @property
    def published(self) -> Path:
        """A hash of what the tables and the map were made from, and of their own stamps."""
        return self.workings / "published"

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Make the folder, and keep other runs out of it."""
        lock = FileLock(self.workings / "lock", timeout=0)
        for folder in (self.analyses, self.root / outputs.RECORDS):
            files.make_folder(folder)
        with files.writing(self.root):
            try:
                lock.acquire()
            except Timeout as error:
                message = f"Another Kowairo is building {self.root}; let it end."
                raise KowairoError(message) from error
            try:
                for abandoned in self.workings.glob("[!.]*.partial"):  # The first release's.
                    abandoned.unlink()
                yield
            finally:
                lock.release()


_READABLE = ".txt .text .epub .html .htm .xhtml .md .markdown .mdown .mkd .docx"
_UNREADABLE = ".pdf .mobi .azw .azw3 .kfx .rtf .doc"
"""Books all the same, so each is listed as a failure with the way to convert it."""
_SUFFIXES = frozenset(f"{_READABLE} {_UNREADABLE}".split())
_HIDDEN = (".", "~$")
"""The second is the lock file beside a document that Word has open."""


@dataclass(slots=True)
class Found:
    """Each file is known by its source: its path from the books folder, as text."""

    books: dict[str, Path] = field(default_factory=dict)
    closed: dict[str, str] = field(default_factory=dict)
    """The folders that could not be read, and why."""
    other_files: int = 0


def find_books(top: Path, output: Path) -> Found:
    """Look under a folder, through links, but not into the output or any other library."""
    if not top.is_dir():
        problem = "is a file, not a folder of books" if top.exists() else "does not exist"
        raise KowairoError(f"{top} {problem}.")
    if output.exists() and output.samefile(top):
        raise KowairoError(f"{output} is the books folder; give the library a folder of its own.")
    found, visited = Found(), {output.resolve()}

    def source(path: Path) -> str:
        return os.fsencode(path.relative_to(top).as_posix()).decode(errors="backslashreplace")

    def note(error: OSError) -> None:
        cause = f"Cannot read {error.filename}: {files.cause(error)}."
        if Path(error.filename) == top:
            raise KowairoError(cause) from error
        found.closed[source(Path(error.filename))] = cause

    for name, folders, names in os.walk(top, onerror=note, followlinks=True):
        here = Path(name)
        if here.resolve() in visited or (WORKINGS in folders and here != top):
            folders.clear()
            continue
        visited.add(here.resolve())
        folders[:] = sorted(folder for folder in folders if not folder.startswith(_HIDDEN))
        for path in (here / name for name in sorted(names) if not name.startswith(_HIDDEN)):
            if path.suffix.lower() in _SUFFIXES:
                found.books[source(path)] = path
            else:
                found.other_files += 1
    if not found.books:
        raise KowairoError(f"There are no books under {top} (text, EPUB, HTML, Markdown or DOCX).")
    return found
