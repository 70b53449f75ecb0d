"""Finding who sounds like a character, across a library."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from kowairo import files
from kowairo.analysis import Analysis
from kowairo.arrays import Bools, Floats, Ints
from kowairo.cast.names import find_character
from kowairo.errors import KowairoError
from kowairo.files import StrPath, storage
from kowairo.library.credits import Credit, is_same_author, settle_credits
from kowairo.library.folder import Folder
from kowairo.library.parts import fingerprint
from kowairo.library.rows import Sketch, is_reprint, once_each, sketches
from kowairo.library.tables import gather_voices, model_of, read_books
from kowairo.voices.inference import give_voices
from kowairo.voices.similar import Neighbour, check_count, embedding_of, in_same_book

_SAME_SPACE = 0.002
"""The most that rounding, or another processor, moves a component of an embedding."""
_log = logging.getLogger("kowairo")


class Library:
    """The voices in a folder that `build_library` wrote, in memory for any number of searches."""

    def __init__(self, path: StrPath) -> None:
        folder = Folder(Path(path))
        if not folder.table("books").is_file():
            raise KowairoError(f"{path} is not a finished library; `kowairo library` makes one.")
        try:
            books = read_books(folder.table("books"), ["title", "author", "sketch"])
            self._names: list[str] = books["book"].to_pylist()
            self._sketches: list[Sketch] = books["sketch"].to_pylist()
            titles, authors = books["title"].to_pylist(), books["author"].to_pylist()
            self._credits = list(map(Credit, titles, authors))
            self._rows, self._books, self._embeddings = gather_voices(
                folder.table("characters"), books
            )
        except OSError as error:
            raise KowairoError(
                f"Cannot read the tables in {path}: {files.cause(error)}."
            ) from error
        except pa.ArrowException as error:
            raise KowairoError(
                f"The tables in {path} are damaged; delete them and run `kowairo library` again."
            ) from error
        self._is_notable: Bools = self._rows["notable"].to_numpy().astype(bool)
        if len(self) and model_of(folder.table("characters")) != fingerprint():
            self._convert(folder)

    def _convert(self, folder: Folder) -> None:
        """Bring another version's embeddings into this one's space, unless they are in it already.

        Weights, features or code may differ, so one book is embedded again and compared.
        """
        books, sizes = np.unique(self._books, return_counts=True)
        rows, probe = self._embedded_again(folder, books[sizes.argmin()])
        stored = self._embeddings[rows]
        if probe.shape == stored.shape and np.abs(probe - stored).max() < _SAME_SPACE:
            return
        _log.warning(
            "%s was made with another model, so its voices are worked out again for each search; "
            "run `kowairo library` again to store them.",
            folder.root,
        )
        self._embeddings = np.zeros((len(self), probe.shape[1]), np.float32)
        for book in books:
            rows, embeddings = self._embedded_again(folder, book)
            self._embeddings[rows] = embeddings

    def _embedded_again(self, folder: Folder, book: int) -> tuple[Ints, Floats]:
        """Return a book's rows, and their embeddings by this version, from the book's analysis."""
        rows = np.flatnonzero(self._books == book)
        try:
            cast = give_voices(storage.load(folder.analysis(self._names[book]))).characters
            voices = {c.id: c.voice.embedding for c in cast if c.voice}
            ids = self._rows["id"].take(rows).to_pylist()
            return rows, np.array([voices[id] for id in ids], np.float32)
        except (KowairoError, KeyError) as error:
            raise KowairoError(
                f"{folder.root} was made by another version of Kowairo, and its analyses are "
                "missing or have changed since; run `kowairo library` again."
            ) from error

    def __len__(self) -> int:
        return len(self._books)

    def similar(
        self,
        analysis: Analysis | StrPath,
        character: str,
        *,
        count: int = 10,
        minor: bool = False,
        other_books: bool = False,
        other_authors: bool = False,
    ) -> list[Neighbour]:
        """Return those who sound most like a character of any book, the nearest first.

        Someone whose story the library has twice is listed once, and the character's own book is
        known by `analysis` alone. `other_books` leaves that out, and `other_authors` all its
        author's books. `minor` lets in passers-by and those with few lines.
        """
        check_count(count)
        source = "" if isinstance(analysis, Analysis) else Path(analysis).name
        analysis = storage.opened(analysis)
        # The file may be older than the library, and two models' embeddings do not compare.
        analysis = give_voices(analysis)
        asked = find_character(analysis, character)
        sketched = sketches(analysis)
        editions = [n for n, other in enumerate(self._sketches) if is_reprint(sketched.book, other)]
        credit = self._credit(analysis, source, editions)
        allowed = (
            self._by_others(credit.author) if other_authors else np.ones(len(self._names), bool)
        )
        allowed[editions] = False
        wanted = np.array(embedding_of(asked), np.float32)
        ranked = self._ranked(wanted, allowed, minor)
        found = list(islice(once_each(ranked, [*sketched.speakers.values()]), count))
        if not (other_books or other_authors):
            own = in_same_book(analysis, asked, count, minor)
            found += [replace(one, title=credit.title, author=credit.author) for one in own]
        return sorted(found, key=lambda one: -one.likeness)[:count]

    def _credit(self, analysis: Analysis, source: str, editions: list[int]) -> Credit:
        """Prefer the library's title and author, which were settled across all its books."""
        printed = {source.replace(".kowairo.", "."): Credit(analysis.title, analysis.author)}
        known = [*(self._credits[n] for n in editions), *settle_credits(printed).values()]
        return max(known, key=lambda credit: bool(credit.author))

    def _by_others(self, author: str) -> Bools:
        if not author:
            raise KowairoError(
                "This book's author is not known, and so cannot be left out; put the name in "
                "the file's, as in 'Jane Austen - Emma'."
            )
        authors = {credit.author for credit in self._credits}
        same = {other for other in authors if is_same_author(author, other)}
        return np.array([credit.author not in same for credit in self._credits], bool)

    def _ranked(
        self, wanted: Floats, books: Bools, minor: bool
    ) -> Iterator[tuple[Neighbour, Sketch]]:
        """Yield the characters of some books, the nearest first."""
        rows = np.flatnonzero(books[self._books] & (self._is_notable | minor))
        if not len(rows):
            return
        likeness = self._embeddings @ wanted
        for row in rows[np.argsort(-likeness[rows], kind="stable")]:
            [found] = self._rows.slice(row, 1).to_pylist()
            neighbour = Neighbour(
                **{column: found[column] for column in ("id", "name", "gender", "lines", "book")},
                **self._credits[self._books[row]]._asdict(),
                typical_line=found["typical_line"] or "",
                likeness=float(likeness[row]),
            )
            yield neighbour, found["sketch"]
