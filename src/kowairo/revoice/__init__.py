"""Checking the voices of a Japanese draft, mending its slips, and giving a flat draft voices.

The order of authority is what the user has set, then what the translator has shown, and only then
the model's guess. `reading` makes `lines` of the draft, `belief` finds where it is flat, `habits`
counts the voices in the rest, and `slips` finds what breaks them. `targets` decides on each line
with the help of `choices`, and `rewrite` and `endings` write it.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from kowairo.align.records import Alignment
from kowairo.analysis import Analysis
from kowairo.analysis.voices import Habit
from kowairo.book import Book
from kowairo.files import StrPath
from kowairo.files.memo import NO_MEMO, Memo
from kowairo.japanese.parsing import Parse
from kowairo.japanese.speech import Edit, apply
from kowairo.revoice.belief import uneven_from
from kowairo.revoice.choices import Choice
from kowairo.revoice.endings import Fill, set_endings, set_honorifics
from kowairo.revoice.lines import PLAIN, POLITE, UNMARKED, Line, ParsedSpeech, Use
from kowairo.revoice.reading import Reader, narration_styles, read_lines
from kowairo.revoice.records import Change, CharacterReport, Finding, Flag, Revoicing
from kowairo.revoice.report import explain, finding, report, variant_names
from kowairo.revoice.rewrite import Rewrite, Target, gap_after_question
from kowairo.revoice.targets import Planner
from kowairo.voices import model
from kowairo.voices.features import Tie

__all__ = ["Change", "Finding", "Flag", "Revoicer", "Revoicing", "revoice"]

_BATCH = 1000
"""The lines that are rewritten together. The model's inputs and answers take much memory."""


def revoice(
    analysis: Analysis,
    draft: Book,
    alignment: Alignment,
    *,
    rewrite: bool = False,
    earlier: Sequence[Habit] = (),
    weights: StrPath | None = model.SHIPPED,
) -> Revoicing:
    """Return a draft's slips, and the changes that put each line in its speaker's voice.

    With `rewrite`, no part of the draft is believed. `earlier` is what other volumes have taught.
    The analysis must have its voices, made with the same `weights`. With None for these, the model
    proposes no particle and no honorific.
    """
    revoicer = Revoicer(
        analysis, draft, alignment, rewrite=rewrite, earlier=earlier, weights=weights
    )
    return revoicer.revoice()


class Revoicer:
    """A draft that has been read, so that a few of its lines can be revoiced again quickly."""

    def __init__(
        self,
        analysis: Analysis,
        draft: Book,
        alignment: Alignment,
        *,
        rewrite: bool = False,
        earlier: Sequence[Habit] = (),
        weights: StrPath | None = model.SHIPPED,
        memo: Memo = NO_MEMO,
        parsed: Mapping[str, Parse] = {},
    ) -> None:
        """With a `memo`, a line is revoiced again only if something that it depends on changes."""
        self._analysis, self._draft, self._alignment = analysis, draft, alignment
        self._rewrite, self._reader = rewrite, Reader(alignment.names, memo)
        english = _without_voices(analysis)
        lines = read_lines(analysis, draft, alignment, memo, parsed)
        of_draft = memo.given(draft, [line.spans for line in alignment.lines])
        narration = of_draft(
            "styles", list[tuple[int, bool]], lambda: narration_styles(draft, alignment)
        )
        self._planner = Planner(
            analysis,
            lines,
            earlier,
            alignment.names,
            rewrite=rewrite,
            uneven_from=uneven_from(narration),
            memo=memo,
            inputs=(english, draft, alignment, rewrite, earlier),
        )
        self._gap = gap_after_question(draft.text)
        self._memo = memo.given(self._gap, {c.id: c.name for c in analysis.characters})
        self._variants = tuple(variant_names(draft.text, alignment.names))
        self._fill: Fill = _no_guess
        if weights is not None:
            self._fill = model.Filler(analysis, Path(weights), memo.given(english, str(weights)))
        endings = [habit for habit in self._planner.habits.listed() if habit.trait == "ending"]
        self._guessed = self._memo.given(str(weights), endings)
        """For the lines whose particles and honorifics are guessed."""

    def prepare(self) -> None:
        """Have the voice model read the English now, and not when a line first needs it."""
        if isinstance(self._fill, model.Filler):
            _ = self._fill.voiced

    def amended(self, analysis: Analysis, alignment: Alignment) -> "Revoicer":
        """Return a copy for other voice settings, or other speakers or pairings of the same lines.

        What was learned from the draft stays, so the result is only a preview.
        """
        lines = list(self._planner.lines)
        known = set(self._alignment.lines)
        others = tuple(line for line in alignment.lines if line not in known)
        repaired = read_lines(analysis, self._draft, replace(alignment, lines=others, beads=()))
        by_span = {line.span: line for line in repaired}
        for index, line in enumerate(lines):
            lines[index] = line = by_span.get(line.span, line)
            if any(analysis.quotes[n] != self._analysis.quotes[n] for n in line.quotes):
                quote = max((analysis.quotes[n] for n in line.quotes), key=lambda q: q.confidence)
                lines[index] = line.said_by(quote.speaker, quote.addressee, quote.confidence)
        other = copy(self)
        other._memo = other._guessed = NO_MEMO
        other._reader = Reader(alignment.names, NO_MEMO)
        other._analysis, other._planner = analysis, self._planner.amended(analysis, lines)
        return other

    def report(
        self, edits: Sequence[Edit], only: Callable[[Line], bool] | None = None
    ) -> tuple[CharacterReport, ...]:
        """Return the report for some edits to the draft, in order, in place of revoicing's own."""
        lines = list(filter(only, self._planner.lines))
        return report(lines, [self._read_again(line, _edited(line, edits)) for line in lines])

    def _read_again(self, line: Line, passages: tuple[ParsedSpeech, ...]) -> Line:
        is_same = line.is_narration or passages == line.passages
        return line if is_same else self._reader.with_uses(replace(line, passages=passages))

    def revoice(self, only: Callable[[Line], bool] | None = None) -> Revoicing:
        """With `only`, return the changes, flags and findings of those lines, and no report."""
        analysis, planner = self._analysis, self._planner
        names = {character.id: character.name for character in analysis.characters}
        lines, targets, flags = planner.lines, {}, []
        findings = list(self._variants)
        for index, line in enumerate(lines):
            if only and not only(line):
                continue
            target = planner.target(index)
            if isinstance(target, str):
                flags += _flags(line, target)
            elif target.forms or target.style or target.dropped or target.calls:
                targets[index] = target
            if not planner.is_left(line):
                departures = _departures(line, target, planner.slips[index])
                findings += [self._finding(line, *each, names) for each in departures.items()]
        changes, results = [], list(lines)
        wanted = list(targets.items())
        batches = (dict(wanted[at : at + _BATCH]) for at in range(0, len(wanted), _BATCH))
        outcomes = (each for batch in batches for each in self._rewritten(batch, names))
        for index, (made, obstacle), passages in outcomes:
            changes += made
            if reason := obstacle or targets[index].doubt:
                flags += _flags(lines[index], reason)
            if not only:
                results[index] = self._read_again(lines[index], passages)
        return Revoicing(
            changes=tuple(sorted(changes, key=lambda change: change.span)),
            flags=tuple(sorted(flags, key=lambda flag: flag.span)),
            report=() if only else report(lines, results),
            findings=tuple(sorted(findings, key=lambda found: (-found.confidence, found.span))),
            learned=() if only else tuple(planner.learned.listed()),
            notes=() if self._rewrite or only else tuple(_notes(analysis, planner)),
        )

    def _finding(self, line: Line, use: Use, choice: Choice, names: Mapping[str, str]) -> Finding:
        found = finding(line, use, choice, names, self._draft.text)
        if use.trait != "politeness" or choice.source == "user" or line.is_narration:
            return found
        style = self._planner.chooser.style(line, polite=choice.form == POLITE)
        target = Target(politeness=choice, style=style)
        remedy = self._memo(
            ("remedy", _inputs(line, target)),
            list[Change],
            lambda: Rewrite(line, target, {}, self._gap).finish()[0],
        )
        return replace(found, remedy=tuple(remedy))

    def usual_forms(self) -> Iterator[tuple[str, str | None, str, str]]:
        """Yield each speaker, listener, trait and the form that a flat line of theirs takes."""
        chooser = self._planner.chooser
        lines = {(x.speaker, x.listener): x for x in self._planner.lines if not x.is_narration}
        for (speaker, listener), line in lines.items():
            if speaker and chooser.sheet(speaker):
                style = chooser.politeness_as_set(line)
                style = style or chooser.guess(line, "politeness", listener)
                yield speaker, listener, "politeness", style.form
                for trait in "first_person", "second_person":
                    flat = Use(trait, UNMARKED[trait], line.span, listener)
                    choice = chooser.form(line, flat, polite=style.form == POLITE, titled=False)
                    yield speaker, listener, trait, (choice or flat).form

    def _rewritten(
        self, targets: Mapping[int, Target], names: Mapping[str, str]
    ) -> Iterator[tuple[int, "_Outcome", tuple[ParsedSpeech, ...]]]:
        """Yield the index of each line, what becomes of it, and the passages that it then has."""
        rewrites, keepers = {}, {}
        for index, target in targets.items():
            line, memo = self._planner.lines[index], self._memo
            inputs = _inputs(line, target)
            if target.is_full:
                memo, inputs = self._guessed, (inputs, self._voice(line))
            if known := memo.find(inputs, _Outcome):
                edits = sorted(Edit(*change.span, change.new) for change in known.changes)
                yield index, known, _edited(line, edits)
            else:
                rewrites[index] = Rewrite(line, target, _reasons(line, target, names), self._gap)
                keepers[index] = partial(memo.keep, inputs)
        unhindered = [each for each in rewrites.values() if not each.obstacle]
        set_honorifics(unhindered, self._fill)
        set_endings(unhindered, self._planner.habits, self._fill)
        for index, each in rewrites.items():
            made, passages = each.finish()
            yield index, keepers[index](_Outcome(made, each.obstacle)), passages

    def _voice(self, line: Line) -> object:
        """Return all that the model's guesses owe to the rest of the book."""
        tie = Tie(line.speaker or "", line.listener)
        return self._fill.voice(tie) if isinstance(self._fill, model.Filler) else None


class _Outcome(NamedTuple):
    changes: list[Change]
    obstacle: str


def _inputs(line: Line, target: Target) -> object:
    """Return all that a rewrite reads of a line and its target."""
    said = line.texts, line.speaker, line.listener, line.is_narration, line.english, line.quotes
    # Two equal sets may be printed in different orders.
    return said, repr(replace(target, dropped=frozenset())), sorted(target.dropped)


def _without_voices(analysis: Analysis) -> Analysis:
    """Leave out the sheets, which reach a line only through its target, and the verdicts."""
    cast = tuple(replace(character, voice=None) for character in analysis.characters)
    corrections = replace(analysis.corrections, voices=(), decisions=())
    return replace(analysis, characters=cast, corrections=corrections, stale_voices=False)


def _edited(line: Line, edits: Sequence[Edit]) -> tuple[ParsedSpeech, ...]:
    """Return a line's passages with those of some ordered edits that fall in them."""

    def edited(passage: ParsedSpeech) -> ParsedSpeech:
        start, end = passage.span(0, len(passage.text))
        own = edits[bisect_left(edits, (start,)) : bisect_left(edits, (end + 1,))]
        shifted = [Edit(a - start, min(b, end) - start, new) for a, b, new in own]
        return ParsedSpeech(apply(passage.text, shifted), start) if own else passage

    return tuple(map(edited, line.passages))


def _no_guess(turns: Sequence[model.Turn]) -> list[list[dict[str, float]]]:
    return [[{"": 1.0}] * len(turn.speech.masks) for turn in turns]


def _flags(line: Line, reason: str) -> list[Flag]:
    passages = () if line.is_narration else line.passages
    return [Flag(span=each.span(0, len(each.text)), reason=reason) for each in passages]


def _style_of(line: Line, choice: Choice) -> Use:
    """Return a line's style as a use, which departs from the choice if any sentence does."""
    is_polite = all(line.styles) if choice.form == POLITE else any(line.styles)
    return Use("politeness", POLITE if is_polite else PLAIN, line.span, line.listener)


def _reasons(line: Line, target: Target, names: Mapping[str, str]) -> dict[Use | None, str]:
    reasons: dict[Use | None, str] = {
        use: explain(line, use, choice, names) for use, choice in target.forms.items()
    }
    if choice := target.politeness:
        reasons[None] = explain(line, _style_of(line, choice), choice, names)
    return reasons


def _departures(line: Line, target: Target | str, slips: Mapping[Use, Choice]) -> dict[Use, Choice]:
    """Return where a line departs from a setting or a habit. To depart from a guess is no fault."""
    found = dict(slips)
    if isinstance(target, Target):
        wanted = dict(target.forms)
        if (choice := target.politeness) and (use := _style_of(line, choice)).form != choice.form:
            wanted[use] = choice
        found |= {use: choice for use, choice in wanted.items() if choice.source != "model"}
    return found


def _notes(analysis: Analysis, planner: Planner) -> Iterator[str]:
    rows = zip(planner.flat, planner.lines, strict=True)
    spoken = [(is_flat, line) for is_flat, line in rows if not line.is_narration]
    runs = [
        [line for _, line in run] for is_flat, run in groupby(spoken, lambda r: r[0]) if is_flat
    ]
    if planner.uneven:
        yield (
            "The narration wavers between です・ます and the plain style, as a machine's does, so "
            "each voice there is made steady. For a full rewrite, give --rewrite."
        )
    elif spoken and not runs:
        yield (
            "The draft has voices of its own, so only sure slips and your settings change it. "
            "For a full rewrite, give --rewrite."
        )
    elif runs and len(runs[0]) == len(spoken):
        yield "The draft does not tell its speakers apart, so its speech is revoiced throughout."
    else:
        for run in runs:
            first, last = (analysis.chapters[line.chapter].title for line in (run[0], run[-1]))
            where = f"in {first}" if first == last else f"from {first} to {last}"
            yield (
                f"{len(run):,} lines{f' {where}' if first and last else ''} do not tell their "
                "speakers apart, and take the voices that the rest of the draft shows."
            )
    for trait in sorted(planner.drifting - {"politeness"}):
        yield f"Each speaker's {trait.replace('_', ' ')} varies at random, so one is chosen."
