"""Finding who sounds like a character, across a library."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from kowairo import files
from kowairo.analysis import Analysis
from kowairo.arrays import Bools, Floats
from kowairo.cast.names import find_character
from kowairo.errors import KowairoError
from kowairo.files import StrPath, storage
from kowairo.library.catalogue import Credit, is_same_author, settle_credits
from kowairo.library.folder import Folder
from kowairo.library.parts import fingerprint
from kowairo.library.rows import Sketch, is_reprint, sketches
from kowairo.library.tables import MODEL_KEY, count_characters, read_books, read_voices
from kowairo.voices.inference import give_voices
from kowairo.voices.similar import Neighbour, check_count, embedding_of, in_same_book


class Library:
    """The voices in a folder that `build_library` wrote, in memory for any number of searches."""

    def __init__(self, path: StrPath) -> None:
        folder = Folder(Path(path))
        if not folder.table("books").is_file():
            raise KowairoError(f"{path} is not a finished library; `kowairo library` makes one.")
        try:
            books = read_books(folder, ["title", "author", "sketch"])
            if (books.schema.metadata or {}).get(MODEL_KEY) != fingerprint().encode():
                raise KowairoError(
                    f"{path} was made by another version of Kowairo, whose voices cannot be "
                    "compared with this one's; run `kowairo library` again."
                )
            self._load(folder, books)
        except OSError as error:
            raise KowairoError(
                f"Cannot read the tables in {path}: {files.cause(error)}."
            ) from error
        except pa.ArrowException as error:
            raise KowairoError(
                f"The tables in {path} are damaged; run `kowairo library` again."
            ) from error

    def _load(self, folder: Folder, books: pa.Table) -> None:
        self._names: list[str] = books["book"].to_pylist()
        self._credits = list(map(Credit, books["title"].to_pylist(), books["author"].to_pylist()))
        self._sketches: list[Sketch] = books["sketch"].to_pylist()
        # Filled in place, or the embeddings would be in memory twice.
        self._embeddings: Floats = np.empty((0, 0), np.float32)
        tables: list[pa.Table] = []
        numbers, end = [np.empty(0, np.int64)], 0
        for rows, book_numbers, embeddings in read_voices(folder, books):
            if not tables:
                shape = count_characters(folder), embeddings.shape[1]
                self._embeddings = np.empty(shape, np.float32)
            self._embeddings[end : (end := end + len(rows))] = embeddings
            tables.append(rows)
            numbers.append(book_numbers)
        self._embeddings, self._books = self._embeddings[:end], np.concatenate(numbers)
        self._rows = pa.concat_tables(tables) if tables else pa.table({"notable": []})
        self._is_notable: Bools = self._rows["notable"].to_numpy().astype(bool)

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
        found = list(islice(_once_each(ranked, [*sketched.speakers.values()]), count))
        if not (other_books or other_authors):
            own = in_same_book(analysis, asked, count, minor)
            found += [replace(one, title=credit.title, author=credit.author) for one in own]
        return sorted(found, key=lambda one: -one.likeness)[:count]

    def _credit(self, analysis: Analysis, source: str, editions: list[int]) -> Credit:
        """The library knows a book better than the book knows itself."""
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


def _once_each(
    ranked: Iterator[tuple[Neighbour, Sketch]], met: list[Sketch]
) -> Iterator[Neighbour]:
    """Pass over everyone whose lines are those of someone met before."""
    hashes = {number for sketch in met for number in sketch}
    for neighbour, sketch in ranked:
        if hashes.isdisjoint(sketch) or not any(is_reprint(sketch, other) for other in met):
            met.append(sketch)
            hashes.update(sketch)
            yield neighbour
