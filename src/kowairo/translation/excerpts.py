"""Taking some chapters from the translation of a draft that has others too.

The whole draft is revoiced first, so that a chapter reads as it would in the finished book.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

from kowairo.align.records import Bead
from kowairo.analysis import excerpt
from kowairo.book import Book, Span
from kowairo.errors import KowairoError
from kowairo.japanese.speech import Edit
from kowairo.revoice import Revoicer
from kowairo.translation.layout import cover
from kowairo.translation.records import Row, Translation


def has_others(english: Book, beads: Sequence[Bead], within: Sequence[Span]) -> bool:
    """Whether a draft translates most of some chapter that is not `within`."""
    drafted = {english.paragraphs[n] for bead in beads if bead.japanese for n in bead.english}
    chapters = zip(english.chapters, english.paragraphs_by_chapter(), strict=True)
    return any(
        2 * len(drafted.intersection(paragraphs)) > len(paragraphs)
        for chapter, paragraphs in chapters
        if not _starts_in(chapter.span, within)
    )


def narrowed(translation: Translation, within: Sequence[Span], revoicer: Revoicer) -> Translation:
    """Keep what translates the English `within`. The draft's text stays, and so do its offsets."""
    marked = zip(translation.rows, _wanted(translation.rows, within), strict=True)
    runs = [[row for row, _ in run] for wanted, run in groupby(marked, itemgetter(1)) if wanted]
    drafted = ([row.japanese for row in run if row.japanese.end] for run in runs)
    chosen = tuple(cover(spans) for spans in drafted if spans)
    if not chosen:
        raise KowairoError("The draft has none of those chapters; leave out --chapters.")
    changes = tuple(change for change in translation.changes if _starts_in(change.span, chosen))
    edits = [Edit(*change.span, change.new) for change in changes]
    return replace(
        translation,
        analysis=excerpt(translation.analysis, within),
        draft=translation.draft.narrowed(chosen),
        chosen=chosen,
        rows=tuple(row for run in runs for row in run),
        changes=changes,
        flags=tuple(flag for flag in translation.flags if _starts_in(flag.span, chosen)),
        findings=tuple(found for found in translation.findings if _starts_in(found.span, chosen)),
        decided={span: d for span, d in translation.decided.items() if _starts_in(span, chosen)},
        report=revoicer.report(edits, lambda line: _starts_in(line.span, chosen)),
    )


def _wanted(rows: Sequence[Row], within: Sequence[Span]) -> Iterator[bool]:
    """A row with no English goes with the one before, or from a heading on, with the next."""
    is_wanted, waiting = False, 0
    for row in rows:
        if row.english.end:
            is_wanted = _starts_in(row.english, within)
            yield from [is_wanted] * (waiting + 1)
            waiting = 0
        elif waiting or row.is_heading:
            waiting += 1
        else:
            yield is_wanted
    yield from [False] * waiting


def _starts_in(span: Span, within: Sequence[Span]) -> bool:
    return any(start <= span.start <= end for start, end in within)
