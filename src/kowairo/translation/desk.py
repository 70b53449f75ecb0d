"""A draft open at the translator's desk, and the slow work that is done for it in the background.

Revoicing a whole novel takes seconds. So after a change of speaker, voice or pairing, the
paragraphs in view are revoiced at once as a preview, and the whole follows as `translate` does it.
"""

import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from kowairo.analysis import Analysis, Character, Progress, quietly
from kowairo.analysis.decisions import Anchor, Decision, Suggestion
from kowairo.book import Span, overlapping
from kowairo.corrections.editor import Editor
from kowairo.corrections.edits import SetVoice
from kowairo.errors import KowairoError
from kowairo.files import StrPath
from kowairo.revoice import Revoicer, Revoicing
from kowairo.translation import glossary as glossaries
from kowairo.translation import layout, recent, steps
from kowairo.translation.decisions import verdicts
from kowairo.translation.decisions.acts import Act, Forget
from kowairo.translation.decisions.pairing import paired
from kowairo.translation.decisions.placing import Placed
from kowairo.translation.records import DraftParagraph, Translation
from kowairo.translation.respelling import merge
from kowairo.voices.file import VoicesFile, read_voices
from kowairo.voices.inference import give_voices, with_current_voices
from kowairo.voices.overrides import override

_Pins = Mapping[int, range]


class _Work(NamedTuple):
    """The revoicing of the whole draft."""

    inputs: object
    aligned: steps.Aligned
    revoicing: Revoicing
    translation: Translation
    revoicer: Revoicer | None = None
    """None if the rest was read from the last session's cache."""
    cast: tuple[Character, ...] = ()
    """With the voices that the model gives them, before the user's settings."""
    usual: tuple[tuple[str, str | None, str, str], ...] = ()


def _inputs(analysis: Analysis, pins: _Pins) -> object:
    """Return all that revoicing depends on, besides the two texts."""
    people = analysis.quotes, analysis.characters, analysis.chapters, analysis.corrections.voices
    return *people, [(n, english.start, english.stop) for n, english in pins.items()]


class Desk:
    """Applies a translator's decisions to a draft, and saves each in the analysis file at once.

    Speakers and voices are changed, and everything is undone, through `editor`. The other
    arguments are as for `translate`. Use it from one thread at a time.
    """

    edition: int
    """Changes when the draft or the book is revised, and the offsets with it."""
    suggested: Translation
    """The translation with no verdict obeyed. Its changes may lag; `paragraphs` do not."""
    _signature: object
    _job: Future[_Work] | None
    _previewed: dict[Span, Sequence[Suggestion]]
    """Suggestions that are newer than those of the whole draft."""
    _is_previewed: set[Span]
    """The paragraphs among those that follow the very latest change."""

    def __init__(
        self,
        analysis: Editor | StrPath,
        draft: StrPath,
        *,
        draft_encoding: str | None = None,
        voices: StrPath | None = None,
        glossary: StrPath | None = None,
        rewrite: bool = False,
        progress: Progress = quietly,
    ) -> None:
        self.editor = analysis if isinstance(analysis, Editor) else Editor(analysis)
        if self.editor.analysis.language != "en":
            raise KowairoError("The desk needs an English book, and the Japanese as its draft.")
        self.files = recent.Files(
            draft=str(Path(draft).absolute()),
            draft_encoding=draft_encoding,
            voices=str(Path(voices).absolute()) if voices else None,
            glossary=str(Path(glossary).absolute()) if glossary else None,
            rewrite=rewrite,
        )
        self._worker = ThreadPoolExecutor(max_workers=1)
        self._stats: dict[Path, tuple[int, int]] = {}
        self._pins: _Pins = {}
        self._failure: tuple[object, KowairoError] = None, KowairoError()
        """Why the revised files could not be opened, so that they are not read at every call."""
        self._open(progress)
        recent.remember(self.editor.path, self.files)

    @property
    def is_working(self) -> bool:
        """Whether the suggestions out of view are yet to follow the latest change."""
        return self._work.inputs != _inputs(self.editor.analysis, self._pins)

    @property
    def names(self) -> Mapping[str, Sequence[str]]:
        """By id, the words for each character's name in the draft."""
        return self._alignment.names

    @property
    def usual_forms(self) -> Sequence[tuple[str, str | None, str, str]]:
        """See `Revoicer.usual_forms`. A draft that has just been reopened has none yet."""
        return self._work.usual

    @property
    def settings(self) -> VoicesFile:
        """What the voices file sets, which overrules what is set in the analysis."""
        return self._settings

    @property
    def misfits(self) -> list[Placed]:
        """The decisions that no longer fit the draft."""
        return self._placer.misfits(self._placed)

    @property
    def paragraphs(self) -> list[DraftParagraph]:
        """Each paragraph of the draft, with its suggestions and verdicts."""
        return [self.paragraph(span.start) for span in self._placer.spans]

    def paragraph(self, at: int) -> DraftParagraph:
        span = self._span(at)
        offered = self._previewed.get(span, self._offered.get(span, ()))
        decision = self._decisions.get(span)
        key = offered, decision, decision and self._state
        if (known := self._paragraphs.get(span)) is None or known[0] != key:
            known = self._paragraphs[span] = key, self._read(self.suggested, span, offered)
        return known[1]

    def decision(self, at: int) -> Decision:
        span = self._span(at)
        blank = self._placer.blank(span)
        known = self._decisions.get(span, blank)
        return replace(known, japanese=blank.japanese, english=blank.english, draft=blank.draft)

    def basis(self, at: int, kind: str) -> int:
        span = self._span(at)
        english, decision = verdicts.english_of(self.suggested, span), self._decisions.get(span)
        return verdicts.basis(self.editor.analysis, english, decision, kind)

    def anchors(self, at: int, english: Sequence[int]) -> tuple[Anchor, ...]:
        if self._span(at) not in self.suggested.draft.paragraphs:
            raise KowairoError("A heading goes with its chapter, and cannot be paired.")
        if not all(0 <= n < len(self.editor.analysis.paragraphs) for n in english):
            raise KowairoError("The book has no such paragraph.")
        return self._placer.anchors(sorted({min(english), max(english)}) if english else ())

    def decide(self, act: Act) -> None:
        """Save a decision, as one step that `editor.undo` takes back."""
        if isinstance(act, Forget):
            self.refresh(wait=False)
            listed = [p for n, p in enumerate(self.misfits) if act.only is None or n in act.only]
            old = {p.stored for p in listed}
            new = [self.decision(p.span.start) for p in listed if p.span]
            summary = "Discarded what no longer fit"
        else:
            self.refresh(act.paragraphs, wait=False)
            decisions, summary = act.apply(self)
            old = {p.stored for p in self._placed if p.span and p.span.start in decisions}
            new = list(decisions.values())
        kept = [p.stored for p in self._placed if p.stored not in old]
        self.editor.keep([*kept, *(d for d in new if not d.is_empty)], summary)
        self._follow()

    def refresh(self, in_view: Collection[int] = (), *, wait: bool = True) -> None:
        """Take in what has changed. Without `wait`, only the paragraphs `in_view` follow now."""
        if wait:
            self.editor.refresh()
        if (signature := self._sign()) != self._signature:
            if signature == self._failure[0]:
                raise self._failure[1]
            try:
                self._open()
            except KowairoError as error:
                self._failure = signature, error
                raise
        self._follow()
        while True:
            if self._job and (wait or self._job.done()):
                self._collect()
            is_due = self.is_working and not self.editor.is_busy
            if not self._job and (is_due or not self._work.revoicer):
                analysis, pins = self.editor.analysis, self._pins
                self._job = self._worker.submit(self._revoice, analysis, pins, self._work)
            if not (wait and self._job):
                break
        if not self.is_working:
            self._previewed, self._is_previewed = {}, set()
        elif spans := {self._spans[at] for at in in_view if at in self._spans} - self._is_previewed:
            self._previewed |= self._preview(self.editor.analysis, spans)
            self._is_previewed |= spans

    def try_voice(self, voice: SetVoice, paragraphs: Iterable[int]) -> list[DraftParagraph]:
        """Return how some paragraphs would read with a voice, which is not saved."""
        analysis = voice.apply(self.editor.analysis).analysis
        offered = self._preview(analysis, set(map(self._span, paragraphs)))
        translation = replace(self.suggested, analysis=analysis)
        return [self._read(translation, span, each) for span, each in sorted(offered.items())]

    def translation(self) -> Translation:
        """Return the translation as it now stands, just as `translate` would make it."""
        self.refresh()
        assert self._work.revoicer
        made = self._work.translation
        analysis = replace(made.analysis, corrections=self.editor.analysis.corrections)
        return steps.decided(replace(made, analysis=analysis), self._placer, self._work.revoicer)

    def _span(self, at: int) -> Span:
        if at not in self._spans:
            raise KowairoError(f"No paragraph of the draft starts at offset {at}.")
        return self._spans[at]

    def _read(
        self, translation: Translation, span: Span, offered: Sequence[Suggestion]
    ) -> DraftParagraph:
        if decision := self._decisions.get(span):
            return verdicts.read_decided(translation, span, offered, decision)
        return verdicts.read(span, offered)

    def _sign(self) -> object:
        """Return a signature of the inputs on which the alignment depends."""
        analysis, stats = self.editor.analysis, []
        for path in self.files.paths:
            # A file that is being saved, or has gone, stays open as it was read.
            with suppress(OSError):
                self._stats[path] = (status := path.stat()).st_mtime_ns, status.st_size
            stats.append(self._stats.get(path))
        return analysis.text, analysis.paragraphs, [q.spans for q in analysis.quotes], stats

    def _open(self, progress: Progress = quietly) -> None:
        analysis, files, signature = self.editor.analysis, self.files, self._sign()
        progress("Aligning", 0)
        draft = steps.read_draft(Path(files.draft), files.draft_encoding)
        glossary = (
            glossaries.load(Path(files.glossary)) if files.glossary else glossaries.Glossary()
        )
        settings = VoicesFile(analysis=analysis)
        settings = read_voices(files.voices, analysis) if files.voices else settings
        cache = recent.RevoicingCache(self.editor.path, files, analysis, draft.book)
        cached = cache.read()
        self._memo = steps.memo_of(draft)
        aligned = cached.aligned if cached else steps.align_draft(analysis, draft, self._memo)
        self._draft, self._settings, self._cache = draft, settings, cache
        self._glossary = glossary.with_terms(settings.terms)
        self._placer = aligned.placer(analysis)
        self._spans = {span.start: span for span in self._placer.spans}
        pins = aligned.pins(self._placer.place(analysis.corrections.decisions))
        inputs = _inputs(analysis, pins)
        if cached:
            inputs = inputs if cached.digest == recent.digest(inputs) else None
            work = self._assembled(analysis, pins, aligned, cached.revoicing, inputs)
        else:
            progress("Revoicing", 0.5)
            work = self._revoice(analysis, pins, aligned)
        self._job = None
        self._previewed = {}
        self._paragraphs: dict[Span, tuple[object, DraftParagraph]] = {}
        self._signature = signature
        self.edition = zlib.crc32(
            f"{aligned.draft.text}{analysis.text}{analysis.paragraphs}".encode()
        )
        self._adopt(work)

    def _collect(self) -> None:
        job, self._job = self._job, None
        assert job
        self._adopt(job.result())

    def _adopt(self, work: _Work) -> None:
        self._work, self._offered = work, verdicts.suggestions(work.translation, self._placer.spans)
        self._followed: Analysis | None = None
        self._follow()

    def _follow(self) -> None:
        """Place the decisions of the analysis as it now stands, and lay the rows out by them."""
        analysis, before = self.editor.analysis, self._followed
        if analysis is before:
            return
        self._followed, aligned = analysis, self._work.aligned
        self._placed = self._placer.place(analysis.corrections.decisions)
        self._decisions = {p.span: p.decision for p in self._placed if p.span and p.decision}
        pins = aligned.pins(self._placed)
        if before is None or pins != self._pins:
            self._alignment = paired(analysis, aligned.draft, aligned.alignment, pins)
            self._rows = tuple(layout.rows(analysis, aligned.draft, self._alignment.beads))
        if before is None or _inputs(before, self._pins) != _inputs(analysis, pins):
            self._is_previewed = set()
            self._state = object()
            self.suggested = replace(self._work.translation, analysis=analysis, rows=self._rows)
        self._pins = pins

    def _with_settings(self, analysis: Analysis) -> Analysis:
        return override(analysis, self._settings.corrections)

    def _revoice(self, analysis: Analysis, pins: _Pins, last: _Work | steps.Aligned) -> _Work:
        cache, inputs = self._cache, _inputs(analysis, pins)
        if isinstance(last, steps.Aligned):
            aligned = last
        elif last.inputs and last.translation.analysis.quotes == analysis.quotes:
            aligned = last.aligned
        else:
            aligned = steps.align_draft(analysis, self._draft, self._memo)
        voiced = self._with_settings(with_current_voices(analysis))
        alignment = paired(voiced, aligned.draft, aligned.alignment, pins)
        rewrite, earlier = self.files.rewrite, self._settings.learned
        revoicer = Revoicer(voiced, aligned.draft, alignment, rewrite=rewrite, earlier=earlier)
        work = self._assembled(voiced, pins, aligned, revoicer.revoice(), inputs)
        cache.write(aligned, work.revoicing, inputs)
        revoicer.prepare()
        unset = replace(analysis, corrections=replace(analysis.corrections, voices=()))
        cast, usual = give_voices(unset).characters, tuple(revoicer.usual_forms())
        return work._replace(revoicer=revoicer, cast=cast, usual=usual)

    def _assembled(
        self,
        analysis: Analysis,
        pins: _Pins,
        aligned: steps.Aligned,
        revoicing: Revoicing,
        inputs: object,
    ) -> _Work:
        alignment = paired(analysis, aligned.draft, aligned.alignment, pins)
        made = steps.suggested(analysis, aligned.draft, alignment, revoicing, self._glossary)
        notes = (*self._glossary.notes, *self._settings.notes, *aligned.notes, *made.notes)
        return _Work(inputs, aligned, revoicing, replace(made, notes=notes))

    def _preview(self, analysis: Analysis, spans: set[Span]) -> dict[Span, Sequence[Suggestion]]:
        if not self._work.revoicer:
            self.refresh(wait=False)
            if self._job:
                self._collect()
        work, ordered = self._work, sorted(spans)
        assert work.revoicer
        voices = {character.id: character.voice for character in work.cast}
        cast = tuple(replace(c, voice=voices.get(c.id)) for c in analysis.characters)
        voiced = override(replace(analysis, characters=cast), analysis.corrections.voices)
        revoicer = work.revoicer.amended(self._with_settings(voiced), self._alignment)
        found = revoicer.revoice(lambda line: bool(overlapping(ordered, line.span)))
        names = [f for f in work.translation.findings if f.kind in ("name", "term")]
        made = replace(
            work.translation,
            changes=merge(work.aligned.draft.text, found.changes, names),
            findings=(*(f for f in found.findings if f.kind != "name"), *names),
            flags=found.flags,
        )
        offered = verdicts.suggestions(made, self._placer.spans)
        return {span: offered.get(span, ()) for span in spans}
