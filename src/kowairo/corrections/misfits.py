"""The corrections that no longer fit the book: listing them, and letting them go."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

from rapidfuzz import fuzz, utils

from kowairo.analysis import Analysis
from kowairo.analysis.corrections import AnchoredCorrection, CastCorrection
from kowairo.analysis.voices import VoiceCorrection
from kowairo.book import Span
from kowairo.corrections import lines
from kowairo.dialogue import chapter_names
from kowairo.voices import overrides

_LONGEST = 70
_NEARBY = 3000
"""The characters within which a line may be the same one, reworded."""
_ALIKE, _SAME = 50, 90
"""The similarity, out of 100, of a line reworded nearby and of one that has moved."""


class Misfit(NamedTuple):
    correction: CastCorrection | VoiceCorrection | AnchoredCorrection
    description: str
    place: Span | None = None
    """What now stands where its words did; empty if they were only cut."""


def misfits(analysis: Analysis) -> list[Misfit]:
    facts, present = analysis.corrections, {character.id for character in analysis.characters}
    return [
        *(
            Misfit(record, f"{record.name}, who is no longer in the book")
            for record in facts.cast
            if record.id not in present
        ),
        *(
            Misfit(
                v, f"{overrides.describe(analysis, v)}, for someone who is no longer in the book"
            )
            for v in facts.voices
            if not v.people <= present
        ),
        *(
            Misfit(v, f"{overrides.describe(analysis, v)}, which is no longer in the book")
            for v in facts.voices
            if v.people <= present and overrides.first_chapter(analysis, v) is None
        ),
        *(Misfit(a, _describe(analysis, a), _place(a)) for a in facts.unplaced),
    ]


def without(analysis: Analysis, unwanted: Collection[object]) -> Analysis:
    facts = analysis.corrections
    corrections = replace(
        facts,
        cast=tuple(record for record in facts.cast if record not in unwanted),
        voices=tuple(voice for voice in facts.voices if voice not in unwanted),
        unplaced=tuple(anchor for anchor in facts.unplaced if anchor not in unwanted),
    )
    return replace(analysis, corrections=corrections)


def without_answered(analysis: Analysis, quotes: Iterable[int]) -> Analysis:
    """Drop the corrections for the former wordings of some quotes that were just confirmed."""
    answered: list[AnchoredCorrection] = []
    for index in quotes:
        waiting = (a for a in analysis.corrections.unplaced if a.kind == "speaker")
        fits = {a: fit for a in waiting if a not in answered and (fit := _fit(analysis, a, index))}
        answered += [max(fits, key=fits.__getitem__)] if fits else []
    return without(analysis, answered)


def without_marked(analysis: Analysis, span: Span) -> Analysis:
    """Drop the marks for the former wording of a passage that was just marked."""
    return without(
        analysis,
        [
            anchor
            for anchor in analysis.corrections.unplaced
            if anchor.kind in ("speech", "narration")
            and _is_reworded(anchor, span, _likeness(anchor, span.of(analysis.text)))
        ],
    )


def _fit(analysis: Analysis, anchor: AnchoredCorrection, index: int) -> float:
    """Return how surely a quote has taken the place of a corrected line, or 0 if it has not."""
    quote = analysis.quotes[index]
    span = Span(quote.start, quote.end)
    likeness = _likeness(anchor, span.of(analysis.text))
    instead = lines.touching(analysis.quotes, _place(anchor)) if anchor.length else range(0)
    if quote.speaker == anchor.speaker:
        is_answer = index in instead or _is_reworded(anchor, span, likeness)
    else:
        is_answer = list(instead) == [index]
    return 1 + likeness if is_answer else 0


def _is_reworded(anchor: AnchoredCorrection, span: Span, likeness: float) -> bool:
    is_near = abs(span.start - anchor.start) < _NEARBY
    return likeness >= _ALIKE if is_near else likeness >= _SAME and len(anchor.words) > 20


def _likeness(anchor: AnchoredCorrection, words: str) -> float:
    return fuzz.ratio(*(utils.default_process(text).split() for text in (anchor.words, words)))


def _place(anchor: AnchoredCorrection) -> Span:
    return Span(anchor.start, anchor.start + anchor.length)


def _describe(analysis: Analysis, anchor: AnchoredCorrection) -> str:
    # The first release did not record the chapter.
    chapter = anchor.chapter or "".join(
        name.title
        for name in chapter_names(analysis)[lines.chapter_at(analysis, anchor.start) :][:1]
    )
    if anchor.kind == "narrator":
        return f"{chapter}, narrated by {anchor.speaker_name or 'nobody in the cast'}"
    words = " ".join(anchor.words.split())
    words = words if len(words) <= _LONGEST else f"{words[: _LONGEST - 1]}…"
    if anchor.kind == "speaker":
        return f"“{words}”, given to {anchor.speaker_name or 'an unknown speaker'} ({chapter})"
    return f"“{words}”, marked as {anchor.kind} ({chapter})"
