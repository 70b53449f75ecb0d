"""The lines of an English book, paired with those of its Japanese translation."""

from collections.abc import Sequence

import numpy as np

from kowairo.align import lexicon
from kowairo.align.bitext import Bitext, find_beads, is_as_good, link, translated, trust
from kowairo.align.evidence import weigh
from kowairo.align.lines import Liner
from kowairo.align.names import find_names
from kowairo.align.records import AlignedLine, Alignment, Bead
from kowairo.analysis import Analysis
from kowairo.book import Book

__all__ = ["AlignedLine", "Alignment", "Bead", "align"]

_PARTIAL = 1.1
"""With this many English segments for each Japanese one, the draft may be of part of the book."""


def align(analysis: Analysis, japanese: Book, beads: Sequence[Bead] | None = None) -> Alignment:
    """Pair the speech of a Japanese translation with the English, and carry the speakers across.

    `beads` says which paragraphs translate which, where the caller knows.
    """
    known = lexicon.load()
    bitext = Bitext(analysis, analysis.quotes, japanese)
    evidence = weigh(bitext.english_terms, bitext.japanese_terms, known)
    if beads is None and len(bitext.english) > _PARTIAL * len(bitext.japanese) > 0:
        kept = translated(evidence)
        bitext.keep(kept)
        evidence = evidence.only(kept, np.arange(len(bitext.japanese)))
    matches = bitext.match(evidence, beads)
    is_known = beads is not None
    sizes = len(analysis.paragraphs), len(japanese.paragraphs)
    if not is_known and sizes[0] == sizes[1]:
        # A machine's draft usually has the same paragraphs as its source.
        parallel = [Bead(range(n, n + 1), range(n, n + 1)) for n in range(sizes[0])]
        bound = bitext.match(evidence, parallel)
        if is_as_good(bound, matches, bitext.japanese):
            beads, matches = parallel, bound
    confidence = trust(matches, bitext.japanese)
    if is_known:
        confidence[:] = 1
    shares = bitext.match_speech(evidence, matches, beads)
    if beads is None:
        whole = link(matches, bitext.english, bitext.japanese)
        beads = find_beads(whole, bitext.english, bitext.japanese, sizes)
    lines = Liner(bitext, analysis.quotes, japanese.text, shares, confidence).lines()
    return Alignment(
        beads=tuple(beads), lines=tuple(lines), names=find_names(analysis, bitext, beads, known)
    )
