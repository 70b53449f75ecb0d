"""Mending an alignment where the translator has said which English a paragraph translates."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from kowairo.align import align
from kowairo.align.records import Alignment, Bead, gather
from kowairo.analysis import Analysis
from kowairo.book import Book
from kowairo.corrections.lines import touching
from kowairo.translation.layout import cover


def paired(
    analysis: Analysis, draft: Book, alignment: Alignment, pins: Mapping[int, range]
) -> Alignment:
    """Give each Japanese paragraph in `pins` its English, and align again what that displaces."""
    if not pins:
        return alignment
    fixed = [Bead(english, range(n, n + 1)) for n, english in pins.items() if english]
    kept = [bead for bead in alignment.beads if all(bead) and _stands(bead, alignment, pins)]
    sizes = len(analysis.paragraphs), len(draft.paragraphs)
    parts = [_part(analysis, draft, bead, is_bead=True) for bead in fixed]
    settled = set(pins).union(*(bead.japanese for bead in kept))
    had = {n for bead in alignment.beads if bead.english for n in bead.japanese}
    for gap in _gaps(gather(_links([*kept, *fixed]), *sizes), settled):
        if not had.isdisjoint(gap.japanese):
            parts.append(_part(analysis, draft, gap, is_bead=False))
    parts += [_part(analysis, draft, Bead(e, range(n, n + 1))) for n, e in pins.items() if not e]
    beads = [bead for part in parts for bead in part.beads]
    redone = [draft.paragraphs[n] for bead in beads for n in bead.japanese]
    lines = [
        line for line in alignment.lines if not any(a <= line.spans[0].start < b for a, b in redone)
    ]
    lines += [line for part in parts for line in part.lines]
    unpaired = {n for n, english in pins.items() if not english}
    return replace(
        alignment,
        beads=tuple(_parted(gather(_links([*kept, *beads]), *sizes), unpaired)),
        lines=tuple(sorted(lines, key=lambda line: line.spans[0])),
    )


def _stands(bead: Bead, alignment: Alignment, pins: Mapping[int, range]) -> bool:
    """Whether a bead agrees with every pin. A paragraph that had no English may join it."""
    for n, english in pins.items():
        if n in bead.japanese:
            return False
        is_before = bead.japanese.stop <= n
        is_clear = (
            bead.english.stop <= english.start if is_before else english.stop <= bead.english.start
        )
        if english and not is_clear:
            is_adjacent = n in (bead.japanese.start - 1, bead.japanese.stop)
            is_shared = english.start < bead.english.stop and bead.english.start < english.stop
            was_alone = any(n in other.japanese and not other.english for other in alignment.beads)
            if not (is_adjacent and is_shared and was_alone):
                return False
    return True


def _links(beads: Sequence[Bead]) -> list[tuple[int, int]]:
    return sorted({(i, j) for bead in beads for i in bead.english for j in bead.japanese})


def _gaps(beads: Sequence[Bead], settled: set[int]) -> Iterator[Bead]:
    """Yield each run of paragraphs that lies between settled ones."""
    i = j = 0
    end = beads[-1].english.stop, beads[-1].japanese.stop
    edges = [b for b in beads if not settled.isdisjoint(b.japanese)]
    for bead in [*edges, Bead(range(end[0], end[0]), range(end[1], end[1]))]:
        if j < bead.japanese.start:
            yield Bead(range(i, bead.english.start), range(j, bead.japanese.start))
        i, j = bead.english.stop, bead.japanese.stop


def _parted(beads: Sequence[Bead], unpaired: set[int]) -> Iterator[Bead]:
    """Undo the guess that two lone paragraphs are a pair, where the translator says otherwise."""
    for bead in beads:
        if bead.english and len(bead.japanese) == 1 and bead.japanese.start in unpaired:
            yield Bead(range(bead.english.start, bead.english.start), bead.japanese)
            yield Bead(bead.english, range(bead.japanese.stop, bead.japanese.stop))
        else:
            yield bead


def _part(analysis: Analysis, draft: Book, part: Bead, *, is_bead: bool = False) -> Alignment:
    """Align some paragraphs on their own, and return the result in the whole books' indexes."""
    english = analysis.paragraphs[part.english.start : part.english.stop]
    japanese = draft.paragraphs[part.japanese.start : part.japanese.stop]
    quotes = touching(analysis.quotes, cover(english)) if english else range(0)
    found = align(
        replace(analysis, paragraphs=english, quotes=analysis.quotes[quotes.start : quotes.stop]),
        replace(draft, paragraphs=japanese),
        [Bead(range(len(english)), range(len(japanese)))] if is_bead else None,
    )
    beads = (
        Bead(*(range(a.start + b.start, a.start + b.stop) for a, b in zip(part, bead, strict=True)))
        for bead in found.beads
    )
    lines = (replace(x, quotes=tuple(quotes.start + n for n in x.quotes)) for x in found.lines)
    return replace(found, beads=tuple(beads), lines=tuple(lines))
