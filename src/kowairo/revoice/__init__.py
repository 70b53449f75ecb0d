"""Rewriting the speech of a Japanese draft in each speaker's voice, and reporting on it."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from kowairo.align.records import Alignment
from kowairo.analysis import Analysis
from kowairo.book import Book
from kowairo.japanese.speech import apply
from kowairo.revoice.choices import choose, styles_shown
from kowairo.revoice.endings import set_endings, set_honorifics
from kowairo.revoice.passages import ParsedSpeech, Utterance, find_passages
from kowairo.revoice.persons import narrators_pronouns, set_pronouns
from kowairo.revoice.records import Change, CharacterReport, Consistency, Kind, Revoicing
from kowairo.revoice.rewrite import Plan, Rewrite, WordEdit
from kowairo.revoice.suffixes import set_suffixes
from kowairo.voices import inference

Said = tuple[str | None, ParsedSpeech]
"""A listener, and what is said to them."""


def report(passages: Sequence[Utterance], results: Sequence[str]) -> tuple[CharacterReport, ...]:
    """Compare each passage with its rewritten text. Those with the most lines come first."""
    lines: defaultdict[str, set[int]] = defaultdict(set)
    before: defaultdict[str, list[Said]] = defaultdict(list)
    after: defaultdict[str, list[Said]] = defaultdict(list)
    for passage, result in zip(passages, results, strict=True):
        old = passage.reading
        lines[passage.speaker].add(passage.line.spans[0].start)
        before[passage.speaker].append((passage.addressee, old))
        after[passage.speaker].append(
            (passage.addressee, old if result == old.text else ParsedSpeech(result))
        )
    return tuple(
        CharacterReport(
            id=id, lines=len(lines[id]), before=_measure(before[id]), after=_measure(after[id])
        )
        for id in sorted(lines, key=lambda id: -len(lines[id]))
    )


def commonest_share(uses: Iterable[tuple[Hashable, Hashable]]) -> float | None:
    """Return the share of (group, word) pairs whose word is the commonest of its group."""
    counts = Counter(uses)
    best: dict[Hashable, int] = {}
    for (group, _), count in counts.items():
        best[group] = max(count, best.get(group, 0))
    return sum(best.values()) / counts.total() if counts else None


def _measure(said: Sequence[Said]) -> Consistency:
    first, second = (
        [(to, p.word) for to, reading in said for p in reading.pronouns if p.person == who]
        for who in (1, 2)
    )
    return Consistency(
        first_persons=dict(Counter(word for _, word in first).most_common()),
        second_persons=dict(Counter(word for _, word in second).most_common()),
        first_person=commonest_share(first),
        second_person=commonest_share(second),
        politeness=commonest_share((to, s) for to, reading in said for s in styles_shown(reading)),
    )


__all__ = ["Revoicing", "revoice"]


def revoice(
    analysis: Analysis, draft: Book, alignment: Alignment, *, weights: Path = inference.SHIPPED
) -> Revoicing:
    """Return the changes that put each line of a draft in its speaker's voice.

    The analysis must have its voices, made with the same `weights`.
    """
    cast = {character.id: character for character in analysis.characters}
    names = {character.id: character.name for character in analysis.characters}
    passages, flags = find_passages(analysis, draft, alignment)
    choices = choose(passages, cast)
    rewrites = [Rewrite(passage, choices[passage.pair]) for passage in passages]
    set_pronouns(analysis, rewrites, names)
    set_suffixes(analysis, rewrites, alignment.names, cast)
    for rewrite in rewrites:
        rewrite.set_style()
    set_honorifics(analysis, rewrites, weights)
    set_endings(analysis, rewrites, weights)
    changes, results = list(narrators_pronouns(analysis, draft, alignment, cast)), []
    for rewrite in rewrites:
        passage, edits = rewrite.passage, list(_edits(rewrite, names))
        results.append(apply(passage.reading.text, (word.edit for word in edits)))
        flags += rewrite.flags
        changes += [
            Change(
                span=passage.span(start, end), new=new, kind=kind, speaker=passage.speaker,
                reason=reason,
            )
            for (start, end, new), kind, reason in edits
        ]  # fmt: skip
    return Revoicing(
        changes=tuple(sorted(changes, key=lambda change: change.span)),
        flags=tuple(sorted(flags, key=lambda flag: flag.span)),
        report=report(passages, results),
    )


def _edits(rewrite: Rewrite, names: Mapping[str, str]) -> Iterator[WordEdit]:
    yield from rewrite.word_edits()
    for plan in rewrite.plans:
        edit = rewrite.edit(plan)
        if edit.new != rewrite.passage.reading.text[edit.start : edit.end]:
            yield WordEdit(edit, *_explain(rewrite, plan, names))


def _explain(rewrite: Rewrite, plan: Plan, names: Mapping[str, str]) -> tuple[Kind, str]:
    passage, polite = rewrite.passage, rewrite.choice.style.polite
    speaker = names[passage.speaker]
    listener = f" to {names[passage.addressee]}" if passage.addressee else ""
    style = f"{speaker} speaks {'politely' if polite else 'plainly'}{listener}"
    is_new = plan.ending not in ("", plan.clause.ending) and plan.clause.mood != "ask"
    ending = f", and would end this with {plan.ending}" if is_new else ""
    if plan.clause.predicate.honorific:
        verb = "an honorific verb" if polite else "no honorific verb"
        return "honorific", f"{style}, with {verb}{ending}."
    if plan.clause.predicate.is_polite != polite:
        return "politeness", f"{style}{ending}."
    return "ending", f"This ending is nearer to {speaker}'s voice."
