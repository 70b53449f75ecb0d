"""The lines of an English book, paired with those of its Japanese translation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kowairo.align.lines import LineBuilder, Links
from kowairo.align.records import AlignedLine, Alignment, Bead
from kowairo.analysis import Analysis
from kowairo.book import Book
from kowairo.files.memo import NO_MEMO, Memo

__all__ = ["AlignedLine", "Alignment", "Bead", "align"]

_PARTIAL = 1.1
"""With this many English segments for each Japanese one, the draft may be of part of the book."""


def align(
    analysis: Analysis,
    japanese: Book,
    beads: Sequence[Bead] | None = None,
    *,
    memo: Memo = NO_MEMO,
) -> Alignment:
    """Pair the speech of a Japanese translation with the English, and carry the speakers across.

    `beads` says which paragraphs translate which, where the caller knows. A `memo` keeps the slow
    part, which does not depend on who speaks.
    """
    quotes = [quote.spans for quote in analysis.quotes]
    cast = [(character.id, character.name, character.aliases) for character in analysis.characters]
    inputs = analysis.text, analysis.paragraphs, quotes, cast, japanese, beads
    memo = memo.given(*inputs)
    links, beads, names = memo("pairing", _Pairing, lambda: _pair(analysis, japanese, beads))
    builder = LineBuilder(links, analysis.quotes, japanese.text)
    lines = memo(analysis.quotes, list[AlignedLine], builder.lines)
    return Alignment(beads=beads, lines=tuple(lines), names=names)


class _Pairing(NamedTuple):
    links: Links
    beads: tuple[Bead, ...]
    names: dict[str, tuple[str, ...]]


def _pair(analysis: Analysis, japanese: Book, beads: Sequence[Bead] | None) -> _Pairing:
    # These import SciPy, which is slow and is not needed when the pairing is in the memo.
    from kowairo.align import lexicon
    from kowairo.align.bitext import Bitext, find_beads, is_as_good, link, translated, trust
    from kowairo.align.evidence import weigh
    from kowairo.align.names import find_names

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
    names = find_names(analysis, bitext, beads, known)
    return _Pairing(bitext.links(shares, confidence), tuple(beads), names)
