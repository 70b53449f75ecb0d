"""The steps from a draft to its translation, which `translate` and the desk share."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from kowairo import readers
from kowairo.align import align
from kowairo.align.records import Alignment
from kowairo.analysis import Analysis, Progress, excerpt, quietly
from kowairo.book import Book, Span
from kowairo.errors import KowairoError
from kowairo.files.memo import NO_MEMO, Memo
from kowairo.japanese.parsing import parse_ahead
from kowairo.japanese.speech import Edit
from kowairo.quotes import japanese as japanese_quotes
from kowairo.readers import decoding
from kowairo.readers.language import name_of
from kowairo.revoice import Revoicer, Revoicing
from kowairo.translation import excerpts, layout
from kowairo.translation.decisions import verdicts
from kowairo.translation.decisions.pairing import paired
from kowairo.translation.decisions.placing import Placed, Placer, describe
from kowairo.translation.drafts import check_match, unwrapped, with_chapters, with_title
from kowairo.translation.glossary import Glossary
from kowairo.translation.records import MARK, Draft, Translation
from kowairo.translation.respelling import merge, respell
from kowairo.voices.file import VoicesFile


class Aligned(NamedTuple):
    """A draft, and its alignment as it is before the translator's pairings."""

    draft: Book
    alignment: Alignment
    notes: tuple[str, ...]
    name: str = ""

    def placer(self, analysis: Analysis) -> Placer:
        return Placer(analysis, self.draft, self.alignment.beads, self.name)

    def pins(self, placed: Sequence[Placed]) -> dict[int, range]:
        spans = {p.span: p.pairing for p in placed if p.span and p.pairing is not None}
        paragraphs = enumerate(self.draft.paragraphs if spans else ())
        return {index: spans[span] for index, span in paragraphs if span in spans}


def read_draft(path: Path, encoding: str | None) -> Draft:
    book = readers.read(path, encoding=encoding)
    if book.language != "ja":
        raise KowairoError(f"The draft {path} is in {name_of(book.language)}, not Japanese.")
    notes = [decoding.remark(path, book.encoding, "--draft-encoding")] if book.encoding else []
    return Draft(book=unwrapped(book), path=path, notes=tuple(notes))


_WORTH_KEEPING = 20_000
"""In characters. The work on a shorter draft takes a fraction of a second."""


def memo_of(draft: Draft) -> Memo:
    """Return what the last run made of a draft's file."""
    is_long = len(draft.book.text) >= _WORTH_KEEPING
    return Memo.about(draft.path) if draft.path and is_long else NO_MEMO


def _speeches(book: Book) -> list[str]:
    return [span.of(book.text) for quote in japanese_quotes.find(book) for span in quote.spans]


def align_draft(analysis: Analysis, draft: Draft, memo: Memo = NO_MEMO) -> Aligned:
    japanese = draft.book
    alignment = align(analysis, japanese, draft.beads, memo=memo)
    if not draft.path:
        return Aligned(japanese, _without_english(alignment, japanese.text), draft.notes)
    japanese, alignment = with_chapters(japanese, analysis, alignment)
    notes = (*draft.notes, *check_match(analysis, japanese, alignment, draft.path))
    spoken = _without_english(alignment, japanese.text)
    return Aligned(with_title(japanese), spoken, notes, draft.path.name)


def _with_other_chapters(
    analysis: Analysis, draft: Draft, within: Sequence[Span], memo: Memo
) -> Aligned | None:
    """Align a draft with the whole book, if it has more chapters than those `within`."""
    try:
        aligned = align_draft(analysis, draft, memo)
    except KowairoError:  # A short draft may be lost in the book, and still match its chapter.
        return None
    return aligned if excerpts.has_others(analysis, aligned.alignment.beads, within) else None


def _without_english(alignment: Alignment, text: str) -> Alignment:
    """Leave out the speech of the paragraphs that were not translated."""
    if MARK not in text:
        return alignment

    def is_marked(span: Span) -> bool:
        return text.startswith(MARK, text.rfind("\n", 0, span.start) + 1)

    lines = tuple(line for line in alignment.lines if not any(map(is_marked, line.spans)))
    return replace(alignment, lines=lines)


def suggested(
    analysis: Analysis, draft: Book, alignment: Alignment, revoicing: Revoicing, glossary: Glossary
) -> Translation:
    """Return the translation that revoicing and the glossary suggest, with no verdict obeyed."""
    rows = tuple(layout.rows(analysis, draft, alignment.beads))
    translated = [row for row in rows if MARK not in row.japanese.of(draft.text)]
    names = list(respell(analysis.text, draft.text, translated, glossary))
    taken = {finding.span for finding in names}
    others = (f for f in revoicing.findings if f.kind != "name" or f.span not in taken)
    return Translation(
        analysis=analysis,
        draft=draft,
        rows=rows,
        changes=merge(draft.text, revoicing.changes, names),
        findings=tuple(sorted((*others, *names), key=lambda f: (-f.confidence, f.span))),
        terms=glossary.terms(),
        flags=tuple(sorted(revoicing.flags, key=lambda flag: flag.span)),
        report=revoicing.report,
        learned=revoicing.learned,
        notes=revoicing.notes,
    )


def decided(translation: Translation, placer: Placer, revoicer: Revoicer) -> Translation:
    """Obey the decisions that the translation's analysis holds."""
    placed = placer.place(translation.analysis.corrections.decisions)
    found = {p.span: p.decision for p in placed if p.span and p.decision}
    notes = []
    if found:
        offered = verdicts.suggestions(translation, placer.spans)
        read = {
            span: verdicts.read_decided(translation, span, offered.get(span, ()), decision)
            for span, decision in found.items()
        }
        translation = verdicts.obeyed(translation, read)
        report = revoicer.report([Edit(*change.span, change.new) for change in translation.changes])
        translation = replace(translation, report=report)
        notes.append(f"Paragraphs that follow your decisions at the desk: {len(found):,}.")
    if misfits := placer.misfits(placed):
        notes.append("These decisions no longer fit the draft; `kowairo review` lists them too:")
        notes += [f"  {describe(misfit)}" for misfit in misfits]
    return replace(translation, notes=(*translation.notes, *notes))


def revoiced(
    analysis: Analysis,
    draft: Draft,
    glossary: Glossary,
    voices: VoicesFile,
    rewrite: bool,
    progress: Progress = quietly,
    within: Sequence[Span] | None = None,
) -> Translation:
    """`within` are the English chapters that are wanted, whether or not the draft has others."""
    progress("Aligning", 0)
    memo = memo_of(draft)
    ahead = parse_ahead(_speeches(draft.book)) if memo.is_new else None
    aligned = _with_other_chapters(analysis, draft, within, memo) if within else None
    if within and not aligned:
        analysis, within = excerpt(analysis, within), None
    aligned = aligned or align_draft(analysis, draft, memo)
    japanese, placer = aligned.draft, aligned.placer(analysis)
    pins = aligned.pins(placer.place(analysis.corrections.decisions))
    alignment = paired(analysis, japanese, aligned.alignment, pins)
    progress("Revoicing", 0.5)
    revoicer = Revoicer(
        analysis,
        japanese,
        alignment,
        rewrite=rewrite,
        earlier=voices.learned,
        memo=memo,
        parsed=ahead() if ahead else {},
    )
    translation = suggested(analysis, japanese, alignment, revoicer.revoice(), glossary)
    notes = (*glossary.notes, *voices.notes, *aligned.notes, *translation.notes)
    translation = replace(translation, untranslated=draft.untranslated, notes=notes)
    translation = decided(translation, placer, revoicer)
    memo.save()
    return excerpts.narrowed(translation, within, revoicer) if within else translation
