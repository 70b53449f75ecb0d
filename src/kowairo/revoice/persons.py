"""First and second persons in speech, and a first-person narrator's pronoun."""

import math
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from kowairo.align.records import Alignment
from kowairo.analysis import Analysis, Character
from kowairo.book import Book, Span
from kowairo.japanese.pronouns import Person, Pronoun, omissions, pronouns
from kowairo.japanese.speech import Edit, Speech, apply
from kowairo.revoice.choices import sheet_of, steady
from kowairo.revoice.records import Change, Kind
from kowairo.revoice.rewrite import Rewrite, WordEdit

KINDS: dict[Person, Kind] = {1: "first person", 2: "second person"}
ENGLISH: dict[Person, re.Pattern[str]] = {
    1: re.compile(r"\b(?:I|[Mm](?:e|y|ine|yself))\b"),
    2: re.compile(r"\b[Yy]ou(?:rs?|rself)?\b"),
}
KEPT: dict[Person, float] = {1: 0.27, 2: 0.26}
"""Japanese pronouns for each English one in human translations: see benchmarks/revoicing.py."""


def set_pronouns(analysis: Analysis, rewrites: Sequence[Rewrite], names: Mapping[str, str]) -> None:
    by_speaker: defaultdict[str, list[Rewrite]] = defaultdict(list)
    for rewrite in rewrites:
        by_speaker[rewrite.passage.speaker].append(rewrite)
    for own in by_speaker.values():
        for who in KINDS:
            _drop(analysis, own, who)
    for rewrite in rewrites:
        passage = rewrite.passage
        for pronoun in passage.reading.pronouns:
            word, kind = rewrite.choice.pronouns[pronoun.person], KINDS[pronoun.person]
            written = passage.reading.text[pronoun.start : pronoun.end]
            is_fixed = kind.replace(" ", "_") in rewrite.choice.fixed
            if new := pronoun.replaced(written, word, respell=is_fixed):
                edit = Edit(pronoun.start, pronoun.end, new)
                toward = f" toward {names[passage.addressee]}" if passage.addressee else ""
                reason = f"{names[passage.speaker]}'s {kind}{toward} is {word}."
                rewrite.words.append(WordEdit(edit, kind, reason))


def _drop(analysis: Analysis, rewrites: Sequence[Rewrite], who: Person) -> None:
    """Drop what one speaker has beyond a translator's share, evenly, and never their first."""
    quotes = {index for rewrite in rewrites for index in rewrite.passage.line.quotes}
    english = sum(
        len(ENGLISH[who].findall(analysis.quotes[n].words(analysis.text))) for n in quotes
    )
    used = [
        (rewrite, pronoun)
        for rewrite in rewrites
        for pronoun in rewrite.passage.reading.pronouns
        if pronoun.person == who and not pronoun.plural
    ]
    excess = len(used) - math.ceil(KEPT[who] * english)
    if excess <= 0:
        return
    safe = [
        (rewrite, edit)
        for rewrite in rewrites
        for reading in [rewrite.passage.reading]
        for pronoun, edit in omissions(reading.speech, reading.pronouns, reading.clauses)
        if pronoun.person == who and pronoun is not used[0][1]
    ]
    reason = "The sentence shows who is meant, and a translator would leave the pronoun out."
    count = min(excess, len(safe))
    for rewrite, edit in (safe[(n + 1) * len(safe) // count - 1] for n in range(count)):
        rewrite.words.append(WordEdit(edit, KINDS[who], reason))


_FIRST_PERSON = re.compile(r"\b(?:I|[Mm](?:e|y|ine|yself)|[Ww]e|us|[Oo]ur(?:s|selves)?)\b")


def narrators_pronouns(
    analysis: Analysis, draft: Book, alignment: Alignment, cast: Mapping[str, Character]
) -> Iterator[Change]:
    found: defaultdict[str, list[tuple[Span, Pronoun]]] = defaultdict(list)
    narration = _without(draft.text, [s for line in alignment.lines for s in line.spans])
    for narrator, paragraph in _narrated(analysis, draft, alignment):
        if cast[narrator].voice:
            found[narrator] += [
                (Span(paragraph.start + pronoun.start, paragraph.start + pronoun.end), pronoun)
                for pronoun in pronouns(Speech(paragraph.of(narration)))
                if pronoun.person == 1
            ]
    for narrator, uses in found.items():
        sheet = sheet_of(cast[narrator])
        is_fixed, word = "first_person" in sheet.fixed, sheet.first_person
        if not is_fixed:
            word = steady([Counter(p.word for _, p in uses)], sheet.first_persons, 1) or word
        reason = f"{cast[narrator].name} narrates as {word}."
        for span, pronoun in uses:
            if new := pronoun.replaced(span.of(draft.text), word, respell=is_fixed):
                yield Change(
                    span=span, new=new, kind="first person", speaker=narrator, reason=reason
                )


def _narrated(analysis: Analysis, draft: Book, alignment: Alignment) -> Iterator[tuple[str, Span]]:
    """Yield the Japanese paragraphs in whose English a narrator speaks of themselves."""
    if not any(chapter.narrator for chapter in analysis.chapters):
        return
    starts = [chapter.span.start for chapter in analysis.chapters]
    narration = _without(analysis.text, [span for quote in analysis.quotes for span in quote.spans])
    for bead in alignment.beads:
        if bead.english:
            start = analysis.paragraphs[bead.english[0]].start
            end = analysis.paragraphs[bead.english[-1]].end
            narrator = analysis.chapters[bisect_right(starts, start) - 1].narrator
            if narrator and _FIRST_PERSON.search(narration, start, end):
                yield from ((narrator, draft.paragraphs[index]) for index in bead.japanese)


def _without(text: str, spans: list[Span]) -> str:
    return apply(text, (Edit(start, end, " " * (end - start)) for start, end in spans))
