"""The map of all the voices: one HTML file that asks the network for nothing."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from kowairo.arrays import Floats
from kowairo.library.rows import Sketch, once_each
from kowairo.library.tables import Voices, count_characters, read_books, read_voices
from kowairo.review import page
from kowairo.voices.similar import placer

_PAGE = Path(__file__).with_name("static") / "map.html"
_SAMPLE = 12_000
"""The most characters that the axes are fitted on."""
_NEIGHBOURS = 5
_CANDIDATES = 25
"""More than are listed, since reprints of one person are passed over."""
_MOST_COMPARED = 100_000
"""The characters beyond which no neighbours are listed: the work grows as their square."""
_BLOCK = 256


def write_map(books_table: Path, characters: Path, output: Path) -> None:
    books = read_books(books_table, ["title", "author"])
    voices = (("voices", columns) for columns in _voices(characters, books))
    with output.open("wb") as file:
        file.writelines(page.bundle(_PAGE, chain([("books", books.to_pydict())], voices)))


class _Notables:
    """The notable characters, among whom everyone's nearest neighbours are found."""

    def __init__(self, groups: Iterator[Voices]) -> None:
        self._numbers: list[int] = []
        self._sketches: list[Sketch] = []
        kept, start = [], 0
        for rows, _, embeddings in groups:
            chosen = np.flatnonzero(rows["notable"].to_numpy())
            self._numbers += (start + chosen).tolist()
            self._sketches += rows["sketch"].take(chosen).to_pylist()
            kept.append(embeddings[chosen])
            start += len(rows)
        self._embeddings = np.concatenate(kept) if kept else np.empty((0, 0), np.float32)

    def nearest(self, voices: Voices, start: int) -> Iterator[list[int]]:
        """Yield for each voice its neighbours' numbers and likenesses (in hundredths), in turn."""
        sketches, count = voices.rows["sketch"].to_pylist(), min(_CANDIDATES, len(self._numbers))
        if not count:
            yield from ([] for _ in sketches)
            return
        for first in range(0, len(sketches), _BLOCK):
            block = voices.embeddings[first : first + _BLOCK] @ self._embeddings.T
            for row, likeness in enumerate(block, first):
                best = np.argpartition(-likeness, count - 1)[:count]
                ranked = (
                    ((self._numbers[n], round(100 * float(likeness[n]))), self._sketches[n])
                    for n in best[np.argsort(-likeness[best], kind="stable")]
                    if self._numbers[n] != start + row
                )
                yield list(chain(*islice(once_each(ranked, [sketches[row]]), _NEIGHBOURS)))


def _voices(characters: Path, books: pa.Table) -> Iterator[dict[str, object]]:
    place = placer(_sample(characters, books))
    is_small = count_characters(characters) <= _MOST_COMPARED
    notables, start = _Notables(read_voices(characters, books) if is_small else iter(())), 0
    for voices in read_voices(characters, books):
        x, y = np.rint(10_000 * place(voices.embeddings)).astype(int).T.tolist()
        shown = voices.rows.drop_columns(["book", "sketch"]).to_pydict()
        shown["aliases"] = [
            [alias for alias in aliases if alias != name]
            for name, aliases in zip(shown["name"], shown["aliases"], strict=True)
        ]
        near = list(notables.nearest(voices, start))
        yield shown | {"book": voices.books.tolist(), "x": x, "y": y, "near": near}
        start += len(voices.rows)


def _sample(characters: Path, books: pa.Table) -> Floats:
    """Return embeddings from all over the library: the notable characters', if there are enough."""
    step = count_characters(characters) // _SAMPLE + 1
    drawn = [
        (voices.embeddings[::step].copy(), voices.rows["notable"].to_numpy()[::step])
        for voices in read_voices(characters, books)
    ]
    if not drawn:
        return np.zeros((1, 1), np.float32)
    embeddings, is_notable = map(np.concatenate, zip(*drawn, strict=True))
    return embeddings[is_notable] if is_notable.sum() >= 10 else embeddings
