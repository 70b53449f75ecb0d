"""How strongly words say that two segments match, within the band of pairs that is searched.

This is IBM model 1 in both directions, as a log ratio against the words' being there by chance.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, repeat

import numpy as np
from scipy.sparse import csr_array

from kowairo.align.lexicon import SHARED, Lexicon
from kowairo.arrays import Floats, Ints
from kowairo.processes import cores

_WIDEST = 150


class Corridor:
    """Cell (i, j) stands for having used up i English units and j Japanese ones.

    Row i has the cells `low[i] <= j < high[i]`. They are numbered row by row, so that an array
    with a value for each grows in step with the book.
    """

    def __init__(self, low: Ints, high: Ints) -> None:
        self.low = np.minimum.accumulate(low[::-1])[::-1]
        # Each row must overlap the next, so that a way leads from the first cell to the last.
        self.high = np.maximum.accumulate(np.maximum(high, np.append(self.low[1:], 0) + 1))
        widths = self.high - self.low
        self.starts = np.concatenate([[0], np.cumsum(widths)])
        self.rows = np.repeat(np.arange(len(widths)), widths)
        self._origins = self.starts[:-1] - self.low
        self.columns = np.arange(len(self.rows)) - self._origins.repeat(widths)

    def __len__(self) -> int:
        return len(self.rows)

    @classmethod
    def between(cls, low: Ints, high: Ints) -> "Corridor":
        """Return a corridor whose wide stretches are cut down to a band about their diagonals."""
        is_narrow = high - low <= 2 * _WIDEST
        rows = np.flatnonzero(is_narrow[1:-1]) + 1
        line = np.interp(
            np.arange(len(low)),
            [0, *rows, len(low) - 1],
            [0, *(low[rows] + high[rows]) // 2, high[-1] - 1],
        )
        middle = line.astype(np.int64).clip(low, high)
        start = np.where(is_narrow, low, np.maximum(low, middle - _WIDEST))
        start[0] = 0
        return cls(start, np.where(is_narrow, high, np.minimum(high, middle + _WIDEST)))

    @classmethod
    def through(cls, rows: Ints, columns: Ints, margin: int) -> "Corridor":
        """Join points that run from (0, 0) to the last cell, by the rectangles between them."""
        each = np.arange(rows[-1] + 1)
        before = np.maximum(np.searchsorted(rows, each - margin, "left") - 1, 0)
        after = np.minimum(np.searchsorted(rows, each + margin, "right"), len(rows) - 1)
        return cls.between(columns[before], columns[after] + 1)

    def neighbours(self, cells: Ints, moves: Ints) -> Ints:
        """Return [move, cell]: where each (down, right) leads, or `len(self)` if it is outside."""
        rows, counts = np.unique(self.rows[cells], return_counts=True)  # The cells are in order.
        wanted = rows + moves[:, :1]
        rows = wanted.clip(0, len(self.low) - 1)
        low, high = self.low[rows], np.where(rows == wanted, self.high[rows], self.low[rows])
        columns = self.columns[cells] + moves[:, 1:]
        inside = (columns >= low.repeat(counts, 1)) & (columns < high.repeat(counts, 1))
        return np.where(inside, self._origins[rows].repeat(counts, 1) + columns, len(self))


Terms = Sequence[Sequence[str]]
Shape = tuple[int, int]
"""So many English units against so many Japanese ones."""

_DOUBT = 0.15
"""The least share of a word's occurrences that is put down to chance."""
_PRIOR_TERMS = 2000
"""The length of text at which a book's own word frequencies count as much as the lexicon's."""
_SHARED_COUNT = 20
_BLOCK = 96


@dataclass(frozen=True, slots=True)
class _Side:
    bags: csr_array
    """[unit, term]: counts."""
    table: csr_array
    """[term, the other side's term]: how much the one raises the odds of the other."""
    floors: Floats
    """[unit]: the log ratio if nothing on the other side explains any of its terms."""
    sizes: Floats

    def pooled(self, edges: Ints) -> "_Side":
        count = len(self.sizes)
        shape = len(edges) - 1, count
        sums = csr_array((np.ones(count, np.float32), np.arange(count), edges), shape)
        return _Side(sums @ self.bags, self.table, sums @ self.floors, sums @ self.sizes)

    def only(self, chosen: Ints) -> "_Side":
        return _Side(self.bags[chosen], self.table, self.floors[chosen], self.sizes[chosen])


@dataclass(frozen=True, slots=True)
class Evidence:
    english: _Side
    japanese: _Side

    def pooled(self, english_edges: Ints, japanese_edges: Ints) -> "Evidence":
        """Return the evidence for larger units, each from one edge to the next."""
        return Evidence(self.english.pooled(english_edges), self.japanese.pooled(japanese_edges))

    def only(self, english: Ints, japanese: Ints) -> "Evidence":
        return Evidence(self.english.only(english), self.japanese.only(japanese))

    def scores(self, corridor: Corridor, shapes: Sequence[Shape]) -> Floats:
        """Return [shape, cell]: the log ratio for the units that end at the cell."""
        reach = max(map(max, shapes))
        result = np.zeros((len(shapes), len(corridor)), np.float32)

        def fill(top: int) -> None:
            bottom = min(top + _BLOCK, len(corridor.low))
            rows = range(max(0, top - reach), bottom - 1)
            columns = range(max(0, corridor.low[top] - reach), corridor.high[bottom - 1] - 1)
            forward = _running(self.english, rows, self.japanese, columns, reach)
            backward = _running(self.japanese, columns, self.english, rows, reach)
            cells = slice(corridor.starts[top], corridor.starts[bottom])
            i, j = corridor.rows[cells] - rows.start, corridor.columns[cells] - columns.start
            for score, (m, n) in zip(result, shapes, strict=True):
                there, back = forward[m - 1], backward[n - 1]
                score[cells] = there[j, i] - there[np.maximum(j - n, 0), i]
                score[cells] += back[i, j] - back[np.maximum(i - m, 0), j]

        with ThreadPoolExecutor(cores()) as pool:
            list(pool.map(fill, range(0, len(corridor.low), _BLOCK)))
        result /= 2
        return result


def weigh(english: Terms, japanese: Terms, lexicon: Lexicon) -> Evidence:
    """Return the evidence in the terms of two books' segments."""
    english_seen, japanese_seen = (dict.fromkeys(chain(*side)) for side in (english, japanese))
    links = [
        (term, other, count)
        for term in english_seen
        for other, count in (
            [(term, _SHARED_COUNT * 0.8)]
            if term[0] == SHARED
            else lexicon.links.get(term, {}).items()
        )
        if other in japanese_seen
    ]
    english_ids = {term: n for n, term in enumerate(dict.fromkeys(link[0] for link in links))}
    japanese_ids = {term: n for n, term in enumerate(dict.fromkeys(link[1] for link in links))}
    joint = csr_array(
        (
            np.array([link[2] for link in links], np.float32),
            ([english_ids[link[0]] for link in links], [japanese_ids[link[1]] for link in links]),
        ),
        shape=(len(english_ids), len(japanese_ids)),
    )
    first = _Vocabulary(english, english_ids, lexicon.english, joint.sum(axis=1))
    second = _Vocabulary(japanese, japanese_ids, lexicon.japanese, joint.sum(axis=0))
    return Evidence(first.side(joint, second), second.side(joint.T, first))


class _Vocabulary:
    def __init__(
        self, units: Terms, ids: dict[str, int], counts: dict[str, int], linked: Floats
    ) -> None:
        numbers = np.fromiter(map(ids.get, chain.from_iterable(units), repeat(-1)), np.int32)
        known = np.flatnonzero(numbers >= 0)
        terms, edges = numbers[known], np.searchsorted(known, np.cumsum([0, *map(len, units)]))
        self.bags = csr_array(
            (np.ones(len(terms), np.float32), terms, edges), shape=(len(units), len(ids))
        )
        self.counts = np.array([counts.get(term, _SHARED_COUNT) for term in ids], np.float32)
        usual = self.counts / max(sum(counts.values()), 1e5)
        seen = np.bincount(terms, minlength=len(ids))
        self.chances = (seen + _PRIOR_TERMS * usual) / (len(terms) + _PRIOR_TERMS)
        self.unexplained = _DOUBT + (1 - _DOUBT) * (1 - linked / self.counts).clip(min=0)

    def side(self, joint: csr_array, other: "_Vocabulary") -> _Side:
        scale = (1 - _DOUBT) / (other.chances * other.unexplained)
        table = csr_array(joint * (1 / self.counts)[:, None] * scale[None, :], dtype=np.float32)
        floors = (self.bags @ np.log(self.unexplained)).astype(np.float32)
        return _Side(self.bags, table, floors, self.bags.sum(axis=1))


def _rows(matrix: csr_array, rows: range) -> tuple[Floats, Ints, Ints]:
    """Return the data, indices and indptr of some rows. To slice the matrix is much slower."""
    edges = matrix.indptr[rows.start : rows.start + len(rows) + 1]
    cells = slice(edges[0], edges[-1])
    return matrix.data[cells], matrix.indices[cells], edges - edges[0]


def _running(source: _Side, given: range, target: _Side, told: range, reach: int) -> Floats:
    """Return [m - 1, t, s]: the log ratio of the first t `told`, given the m before `given[s]`."""
    counts, wanted, edges = _rows(target.bags, told)
    is_told = np.zeros(target.bags.shape[1], bool)
    is_told[wanted] = True
    numbers, width = is_told.cumsum(dtype=np.int32) - 1, np.count_nonzero(is_told)
    bags = csr_array((counts, numbers[wanted], edges), shape=(len(told), width))
    # For the whole book at once, this product would take more memory than all else.
    raised = csr_array(_rows(source.bags, given), (len(given), source.bags.shape[1])) @ source.table
    kept = np.flatnonzero(is_told[raised.indices])
    units = np.arange(len(given)).repeat(np.diff(raised.indptr))
    lifts = np.zeros((width, len(given)), np.float32)
    lifts[numbers[raised.indices[kept]], units[kept]] = raised.data[kept]
    sizes = source.sizes[given.start : given.stop]
    floors = target.floors[told.start : told.stop, None]
    result = np.zeros((reach, len(told) + 1, len(given) + 1), np.float32)
    window, ratios, size = np.zeros_like(lifts), np.empty_like(lifts), np.ones_like(sizes)
    for back in range(min(reach, len(given))):
        window[:, back:] += lifts[:, : len(given) - back]
        size[back:] += sizes[: len(given) - back]
        np.divide(window, size, out=ratios)
        ratios += 1
        np.log(ratios, out=ratios)  # Several times as fast as log1p.
        np.cumsum(bags @ ratios + floors, axis=0, out=result[back, 1:, 1:])
    return result
