"""Checking the voices of a Japanese draft, mending its slips, and giving a flat draft voices.

The order of authority is what the user has set, then what the translator has shown, and only then
the model's guess. `lines` reads the draft, `belief` finds where it is flat, `habits` counts the
voices in the rest, and `slips` finds what breaks them. `targets` decides on each line with the help
of `choices`, and `rewrite` and `endings` write it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from kowairo.align.records import Alignment
from kowairo.analysis import Analysis
from kowairo.analysis.voices import Habit
from kowairo.book import Book
from kowairo.files import StrPath
from kowairo.japanese.lexicon import NameFinder
from kowairo.revoice.choices import Choice
from kowairo.revoice.endings import set_endings, set_honorifics
from kowairo.revoice.lines import PLAIN, POLITE, Line, Use, read_lines, with_uses
from kowairo.revoice.records import Change, Finding, Flag, Revoicing
from kowairo.revoice.report import explain, finding, report, variant_names
from kowairo.revoice.rewrite import Rewrite, Target
from kowairo.revoice.targets import Planner
from kowairo.voices import model

__all__ = ["Change", "Finding", "Flag", "Revoicing", "revoice"]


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
    names = {character.id: character.name for character in analysis.characters}
    planner = Planner(analysis, read_lines(analysis, draft, alignment), earlier, rewrite=rewrite)
    lines, rewrites, flags = planner.lines, {}, []
    findings = list(variant_names(draft.text, alignment.names))
    for index, line in enumerate(lines):
        target = planner.target(index)
        if isinstance(target, str):
            flags += _flags(line, target)
        elif target.forms or target.style:
            rewrites[index] = Rewrite(line, target, _reasons(line, target, names))
        if not planner.is_left(line):
            departures = _departures(line, target, planner.slips[index])
            findings += [finding(line, *each, names, draft.text) for each in departures.items()]
    fill = _no_guess if weights is None else model.Filler(analysis, Path(weights))
    unhindered = [each for each in rewrites.values() if not each.obstacle]
    set_honorifics(unhindered, fill)
    set_endings(unhindered, planner.habits, fill)
    changes, results, finder = [], list(lines), NameFinder(alignment.names)
    for index, each in rewrites.items():
        made, passages = each.finish()
        changes += made
        flags += _flags(each.line, each.obstacle) if each.obstacle else []
        if made and not each.line.is_narration:
            results[index] = with_uses(replace(each.line, passages=passages), finder)
    return Revoicing(
        changes=tuple(sorted(changes, key=lambda change: change.span)),
        flags=tuple(sorted(flags, key=lambda flag: flag.span)),
        report=report(lines, results),
        findings=tuple(sorted(findings, key=lambda found: (-found.confidence, found.span))),
        learned=tuple(planner.learned.listed()),
        notes=() if rewrite else tuple(_notes(analysis, planner)),
    )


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
    if spoken and not runs:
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
