"""A book and its translation, aligned coarse to fine: long stretches first, then segments."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array, csr_array

from kowairo.align import lexicon, segments
from kowairo.align.evidence import Corridor, Evidence
from kowairo.align.lines import Links
from kowairo.align.matching import Matches, Places, match
from kowairo.align.records import Bead, gather
from kowairo.align.segments import SegmentKind, Segments
from kowairo.analysis import Quote
from kowairo.arrays import Floats, Ints, sigmoid
from kowairo.book import Book
from kowairo.quotes import japanese as japanese_quotes

_SHORTEST = 40
"""The terms in a passage at the finest level."""
_STEP = 6
_MOST_PASSAGES = 300
"""With more than this, not every passage is tried against every other."""
_OUTLINE_MARGIN = 5


def outline(evidence: Evidence) -> Corridor:
    """Return a corridor of segments that holds the alignment."""
    rows, columns = _anchors(evidence, _SHORTEST)
    return Corridor.through(rows, columns, _OUTLINE_MARGIN)


_LEAP = 60
"""English segments that two anchors lie apart, beyond what their Japanese could translate."""
_FEWEST_ANCHORS = 3
_REACH = 12


def translated(evidence: Evidence) -> Ints:
    """Return the English segments, without the long stretches that a partial draft leaves out.

    Among thousands of segments, some would suit a chapter's last lines better than their own do.
    """
    rows, columns = _anchors(evidence, _SHORTEST)
    leaps = np.flatnonzero(np.diff(rows) > 2 * np.diff(columns) + _LEAP) + 1
    # The first and the last point are the ends of the books, and no evidence of a translation.
    runs = [run[(run > 0) & (run < len(rows) - 1)] for run in np.split(np.arange(len(rows)), leaps)]
    runs = [run for run in runs if len(run) >= _FEWEST_ANCHORS]
    is_kept = np.full(rows[-1], not (len(leaps) and runs))
    for number, run in enumerate(runs):
        before = columns[run[0]] - (columns[runs[number - 1][-1]] if number else 0)
        after = columns[runs[number + 1][0] if number + 1 < len(runs) else -1] - columns[run[-1]]
        start = max(0, rows[run[0]] - 2 * before - _REACH)
        is_kept[start : rows[run[-1]] + 2 * after + _REACH] = True
    return np.flatnonzero(is_kept)


def _anchors(evidence: Evidence, size: int) -> tuple[Ints, Ints]:
    """Return the middles of passages that translate each other, and both ends of the books."""
    english, japanese = _edges(evidence.english.sizes, size), _edges(evidence.japanese.sizes, size)
    if max(len(english), len(japanese)) > _MOST_PASSAGES:
        rows, columns = _anchors(evidence, size * _STEP)
        rows, columns = np.searchsorted(english, rows), np.searchsorted(japanese, columns)
        corridor = Corridor.through(rows, columns, 2 * _STEP)
    else:
        corridor = Corridor(np.zeros_like(english), np.full_like(english, len(japanese)))
    scores = evidence.pooled(english, japanese).scores(corridor, [(1, 1)])[0]
    cells = _best_chain(corridor, _gains(corridor, scores))
    rows, columns = (
        np.concatenate([[0], (edges[at - 1] + edges[at]) // 2, edges[-1:]])
        for edges, at in ((english, corridor.rows[cells]), (japanese, corridor.columns[cells]))
    )
    return rows, columns


def _edges(sizes: Floats, size: int) -> Ints:
    passage = np.cumsum(sizes + 1, dtype=np.float64) // size
    return np.concatenate([[0], np.flatnonzero(np.diff(passage)) + 1, [len(sizes)]])


def _gains(corridor: Corridor, scores: Floats) -> Floats:
    """Return each cell's score less the mean and the standard deviation of its row."""
    rows, widths = corridor.rows, np.diff(corridor.starts)
    excess = scores - (np.bincount(rows, scores) / widths)[rows]
    gains = excess - np.sqrt(np.bincount(rows, excess**2) / widths)[rows]
    return np.where((rows > 0) & (corridor.columns > 0), gains, 0).astype(np.float32)


def _best_chain(corridor: Corridor, gains: Floats) -> Ints:
    """Return the cells, at most one in a row or a column and in order, that gain the most."""
    diagonal, above = corridor.neighbours(np.arange(len(corridor)), np.array([(-1, -1), (-1, 0)]))
    best = np.zeros(len(corridor) + 1)
    best[-1] = -np.inf
    for start, end in zip(corridor.starts[1:-1], corridor.starts[2:], strict=True):
        taken = best[diagonal[start:end]] + gains[start:end]
        best[start:end] = np.maximum.accumulate(np.maximum(taken, best[above[start:end]]))
    chain, cell = [], len(corridor) - 1
    while cell >= corridor.starts[1]:
        if best[cell] == best[above[cell]]:
            cell = above[cell]
        elif best[cell] == best[diagonal[cell]] + gains[cell]:
            chain += [cell] if gains[cell] > 0 else []
            cell = diagonal[cell]
        else:
            cell -= 1
    return np.array(chain[::-1], np.int64)


_NEARBY = 5
_MUCH_BETTER = 15
_ALLOWANCE = 0.3
_LEAST_SHARE = 0.4
"""Two paragraphs are in one bead if this much of either translates the other."""


def link(matches: Matches, english: Segments, japanese: Segments) -> csr_array:
    """Return [Japanese, English]: the expected share of each segment that is from each other."""
    members = []
    for runs, count in ((matches.english, len(english)), (matches.japanese, len(japanese))):
        sizes = runs[:, 1] - runs[:, 0]
        edges = np.append(0, np.cumsum(sizes))
        indexes = np.arange(edges[-1]) + np.repeat(runs[:, 0] - edges[:-1], sizes)
        members.append(csr_array((np.ones(edges[-1]), indexes, edges), shape=(len(runs), count)))
    weights = matches.probabilities / (members[0] @ english.lengths)
    return csr_array(members[1].T @ (members[0] * english.lengths[None, :] * weights[:, None]))


def trust(matches: Matches, japanese: Segments) -> Floats:
    """Return how sure it is that the passage round each segment is a translation at all.

    Lengths and layout will pair any two texts, so this rests on the words alone.
    """
    totals = _running_evidence(matches, japanese)
    at = np.arange(len(japanese))
    nearby = totals[(at + _NEARBY + 1).clip(max=len(japanese))] - totals[(at - _NEARBY).clip(0)]
    doubt = min(1, len(japanese) / (2 * _NEARBY + 1))
    odds = (nearby - 3 * doubt) / (2.5 * doubt + 1e-9)
    return sigmoid(odds).astype(np.float32)


def find_beads(
    links: csr_array, english: Segments, japanese: Segments, sizes: tuple[int, int]
) -> list[Bead]:
    """Return the beads of two books that have `sizes` paragraphs."""
    return gather(_paragraph_links(links, english, japanese), *sizes)


def _paragraph_links(
    links: csr_array, english: Segments, japanese: Segments
) -> list[tuple[int, int]]:
    """Return the English and Japanese paragraphs that share much of their text, in order."""
    if not links.nnz:
        return []
    cells = links.tocoo()
    shared = coo_array(
        (
            cells.data * japanese.lengths[cells.row],
            (english.paragraphs[cells.col], japanese.paragraphs[cells.row]),
        )
    )
    shared.sum_duplicates()
    ratio = shared.sum() / (links.sum(axis=0).clip(max=1) @ english.lengths)
    sizes = np.minimum(
        np.bincount(english.paragraphs, english.lengths)[shared.row] * ratio,
        np.bincount(japanese.paragraphs, japanese.lengths)[shared.col],
    )
    strong = shared.data > _LEAST_SHARE * sizes
    return sorted(zip(shared.row[strong].tolist(), shared.col[strong].tolist(), strict=True))


def is_as_good(bound: Matches, free: Matches, japanese: Segments) -> bool:
    """Whether no stretch of the book is matched much better freely than within given beads."""
    lead = _running_evidence(free, japanese) - _running_evidence(bound, japanese)
    # A free matching always scores a little higher, which must not add up over a long book.
    lead = lead - _ALLOWANCE * np.arange(len(lead), dtype=np.float32)
    return bool((lead - np.minimum.accumulate(lead)).max() < _MUCH_BETTER)


def _running_evidence(matches: Matches, japanese: Segments) -> Floats:
    gains = matches.probabilities * matches.evidence
    return np.cumsum(np.bincount(matches.japanese[:, 1], gains, len(japanese) + 1))


_SEEMS = 0.4
_FIRM = 2.0
"""The log likelihood ratio of its words from which a match is used as an anchor."""
_SLACK = 3
_MARGIN = 6
_ASTRAY = 1.0
_NEVER = 1e3


class Bitext:
    def __init__(self, english: Book, quotes: Sequence[Quote], japanese: Book) -> None:
        self.japanese_quotes = japanese_quotes.find(japanese)
        self.english = segments.cut(english, quotes, english=True)
        self.japanese = segments.cut(japanese, self.japanese_quotes, english=False)
        self.english_terms = lexicon.english_terms(english.text, self.english.spans)
        self.japanese_terms = lexicon.japanese_terms(japanese.text, self.japanese.spans)

    def keep(self, english: Ints) -> None:
        """Leave all the other English segments out of the alignment."""
        self.english = self.english.only(english)
        self.english_terms = [self.english_terms[n] for n in english]

    def match(self, evidence: Evidence, beads: Sequence[Bead] | None = None) -> Matches:
        """Pair the segments, within their beads if those are known."""
        if beads is None:
            return match(self.english, self.japanese, evidence, outline(evidence))
        english, japanese = self.bead_numbers(beads)
        places = Places(english, japanese, japanese, _NEVER)
        return match(self.english, self.japanese, evidence, places.corridor(0), places)

    def match_speech(
        self, evidence: Evidence, first: Matches, beads: Sequence[Bead] | None = None
    ) -> csr_array:
        """Pair the speech again without the narration, and return the links between segments.

        A tag may come before, within or after a speech, so it can pull a first matching astray.
        Narration stays only where it seems to stand for speech in the other book.
        """
        shares = link(first, self.english, self.japanese)
        english_speech = self.english.kinds >= SegmentKind.SPEECH
        japanese_speech = self.japanese.kinds >= SegmentKind.SPEECH
        english = np.flatnonzero(english_speech | (japanese_speech @ shares > _SEEMS))
        japanese = np.flatnonzero(japanese_speech | (shares @ english_speech > _SEEMS))
        if beads is None:
            earliest, latest = self._bounds(first)
            places = Places(english, earliest[japanese], latest[japanese], _ASTRAY)
        else:
            sources, targets = self.bead_numbers(beads)
            places = Places(sources[english], targets[japanese], targets[japanese], _NEVER)
        parts = self.english.only(english), self.japanese.only(japanese)
        corridor = places.corridor(_MARGIN if beads is None else 0)
        second = match(*parts, evidence.only(english, japanese), corridor, places)
        cells = link(second, *parts).tocoo()
        return csr_array((cells.data, (japanese[cells.row], english[cells.col])), shares.shape)

    def links(self, shares: csr_array, trusted: Floats) -> Links:
        """Sum [Japanese, English] shares of segments by the English quotes that they are in."""
        sources: list[dict[int, float]] = [{} for _ in self.japanese.spans]
        cells = shares.tocoo()
        quotes = self.english.quotes[cells.col].tolist()
        for row, quote, share in zip(cells.row.tolist(), quotes, cells.data.tolist(), strict=True):
            sources[row][quote] = sources[row].get(quote, 0) + share
        inner = shares @ (self.english.kinds == SegmentKind.INNER).astype(np.float64)
        return Links(self.japanese, self.japanese_quotes, sources, inner, trusted)

    def _bounds(self, matches: Matches) -> tuple[Ints, Ints]:
        """Return the English segments between which each Japanese one has its source."""
        firm = (matches.probabilities > 0.7) & (matches.evidence > _FIRM)
        english, japanese = matches.english[firm], matches.japanese[firm]
        each = np.arange(len(self.japanese))
        before = np.append(0, english[:, 0])[np.searchsorted(japanese[:, 0], each, "right")]
        after = np.append(english[:, 1], len(self.english))
        return before - _SLACK, after[np.searchsorted(japanese[:, 1], each, "right")] + _SLACK

    def bead_numbers(self, beads: Sequence[Bead]) -> tuple[Ints, Ints]:
        """Return the bead of each English segment, and of each Japanese one."""
        return (
            np.searchsorted([b.english.stop for b in beads], self.english.paragraphs, "right"),
            np.searchsorted([b.japanese.stop for b in beads], self.japanese.paragraphs, "right"),
        )
