"""A paragraph's suggestions, and how it reads once the translator's verdicts are obeyed."""

import zlib
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial
from itertools import product
from typing import NamedTuple

from kowairo.analysis import Analysis
from kowairo.analysis.decisions import Decision, Replacement, Suggestion, Verdict
from kowairo.book import Span
from kowairo.corrections.lines import chapter_at, touching
from kowairo.revoice.records import Finding, Flag
from kowairo.translation import layout
from kowairo.translation.decisions.placing import label
from kowairo.translation.records import Decided, DraftParagraph, Edit, Item, Translation

FLAG = "flag"
WORD_KINDS = {
    "first person": ("first_person",),
    "second person": ("second_person", "calls"),
    "spelling": ("first_person", "second_person", "suffix", "calls"),
    "suffix": ("suffix", "calls"),
    "name": (),
    "term": (),
}
"""The kinds of suggestion that swap one word for another, and the settings that bear on each."""
_STYLE_SETTINGS = ("politeness", "endings")
_OWN = "The translator's own wording."


def suggestions(translation: Translation, spans: Sequence[Span]) -> dict[Span, list[Suggestion]]:
    """Sort the changes, findings and flags into the paragraphs at `spans`."""
    text, found = translation.draft.text, defaultdict(list)

    def home(span: Span) -> Span:
        return spans[max(0, bisect_right(spans, span.start, key=lambda s: s.start) - 1)]

    groups: defaultdict[tuple[object, ...], list[Edit]] = defaultdict(list)
    for change in translation.changes:
        # Politeness is all or nothing, so that no speech is left in two registers.
        kind = "politeness" if change.kind == "honorific" else change.kind
        reason = change.reason if kind in WORD_KINDS else ""
        groups[home(change.span), change.line, kind, reason].append(change)
    for changes in groups.values():
        paragraph = home(changes[0].span)
        found[paragraph].append(_of_changes(changes, paragraph.start))
    for finding in translation.findings:
        paragraph = home(finding.span)
        offered = _of_finding(finding, paragraph, text)
        if not any(_covers(other, offered) for other in found[paragraph]):
            _add_finding(found[paragraph], offered)
    for flag in translation.flags:
        _add_flag(found[home(flag.span)], flag, home(flag.span))
    return {
        span: sorted(each, key=lambda s: (s.kind == FLAG, s.span)) for span, each in found.items()
    }


def _of_changes(changes: Sequence[Edit], base: int) -> Suggestion:
    main = next((change for change in changes if change.kind != "honorific"), changes[0])
    replacements = tuple(
        Replacement(c.span.start - base, c.span.end - base, c.new) for c in changes
    )
    return Suggestion(
        kind="politeness" if main.kind == "honorific" else main.kind,
        span=Span(replacements[0].start, replacements[-1].end),
        replacements=replacements,
        reason=main.reason,
        confidence=min(change.confidence for change in changes),
        speaker=getattr(main, "speaker", None),
        is_made=True,
    )


def _of_finding(finding: Finding, paragraph: Span, text: str) -> Suggestion:
    span = _within(finding.span, paragraph)
    is_word = finding.kind in WORD_KINDS and finding.found == finding.span.of(text)
    edits = [(finding.span, finding.expected)] * is_word + [(c.span, c.new) for c in finding.remedy]
    # A speech of several paragraphs is all changed or none of it, and a verdict is on one.
    is_inside = all(paragraph.start <= at.start and at.end <= paragraph.end for at, _ in edits)
    replacements = sorted(Replacement(*_within(at, paragraph), new) for at, new in edits)
    return Suggestion(
        kind=finding.kind,
        span=span,
        replacements=tuple(replacements) if is_inside else (),
        reason=finding.reason,
        confidence=finding.confidence,
        speaker=finding.speaker,
    )


def _add_finding(found: list[Suggestion], new: Suggestion) -> None:
    """The same slip twice in a paragraph is one suggestion."""
    for index, old in enumerate(found):
        is_twin = (old.kind, old.reason, old.is_made) == (new.kind, new.reason, False)
        if is_twin and new.kind in WORD_KINDS and old.replacements and new.replacements:
            both = tuple(sorted((*old.replacements, *new.replacements)))
            found[index] = replace(old, span=Span(both[0].start, both[-1].end), replacements=both)
            return
    found.append(new)


def _add_flag(found: list[Suggestion], flag: Flag, paragraph: Span) -> None:
    span = _within(flag.span, paragraph)
    if found and (found[-1].kind, found[-1].reason) == (FLAG, flag.reason):
        span = Span(found.pop().span.start, span.end)
    found.append(Suggestion(kind=FLAG, span=span, reason=flag.reason))


def _within(span: Span, paragraph: Span) -> Span:
    return Span(span.start - paragraph.start, min(span.end, paragraph.end) - paragraph.start)


def _covers(other: Suggestion, finding: Suggestion) -> bool:
    if _clash(other.replacements, finding.replacements):
        return True
    return other.is_made and other.kind == finding.kind == "politeness" and _meet(other, finding)


def _clash(first: Sequence[Replacement], second: Sequence[Replacement]) -> bool:
    return any(
        (a.start < b.end and b.start < a.end) or a[:2] == b[:2] for a, b in product(first, second)
    )


def _meet(first: Suggestion, second: Suggestion) -> bool:
    return first.span.start <= second.span.end and second.span.start <= first.span.end


def _is_same(first: Suggestion, second: Suggestion) -> bool:
    is_alike = (first.kind, first.replacements) == (second.kind, second.replacements)
    return is_alike and _meet(first, second)


def basis(analysis: Analysis, english: Span, decision: Decision | None, kind: str) -> int:
    """Return a checksum of what the user has fixed that bears on one kind of suggestion."""
    quotes = [analysis.quotes[n] for n in touching(analysis.quotes, english)]
    narrator = analysis.chapters[chapter_at(analysis, english.start)].narrator
    speakers = {narrator, *(quote.speaker for quote in quotes)}
    unrelated = {*_STYLE_SETTINGS, *WORD_KINDS["spelling"]}
    unrelated.difference_update(WORD_KINDS.get(kind, _STYLE_SETTINGS))
    settings = sorted(
        repr((voice.character, voice.toward, name, value))
        for voice in analysis.corrections.voices
        for name, value in voice.settings().items()
        if voice.character in speakers and name not in unrelated
    )
    confirmed = [quote.speaker for quote in quotes if quote.confirmed]
    confirmed += [quote.addressee for quote in quotes if quote.addressee_confirmed]
    paired = [anchor.text for anchor in (decision and decision.paired) or ()]
    return zlib.crc32(repr((settings, confirmed, paired)).encode())


def read(
    span: Span,
    offered: Sequence[Suggestion],
    decision: Decision | None = None,
    basis_of: Callable[[str], int] = lambda kind: 0,
) -> DraftParagraph:
    """Weigh a paragraph's suggestions against what is decided.

    A verdict lapses only if the user has since changed the speaker, the listener or the voice,
    and something else is suggested for that reason. Their own words never lapse.
    """
    if decision is None:
        return DraftParagraph(span, tuple(map(Item, offered)))
    if decision.text is not None:
        own = tuple(_differences(decision.japanese.text, decision.text))
        whole = Span(0, len(decision.japanese.text))
        wording = Suggestion(kind="edit", span=whole, replacements=own, reason=_OWN, confidence=1)
        return DraftParagraph(
            span, (Item(wording, Verdict(suggestion=wording, made=own)),), decision
        )
    items = []
    for verdict in decision.verdicts:
        old = verdict.suggestion
        same = next((new for new in offered if _is_same(old, new)), None)
        is_own = bool(verdict.made) and verdict.made != old.replacements
        if same or is_own or decision.locked or verdict.basis == basis_of(old.kind):
            items.append(Item(same or old, verdict))
    for new in () if decision.locked else offered:
        is_settled = any(
            _clash(item.made, new.replacements) or _answers(item.suggestion, new)
            for item in items
            if item.verdict
        )
        items += [] if is_settled else [Item(new)]
    ordered = sorted(items, key=lambda item: (item.suggestion.kind == FLAG, item.suggestion.span))
    return DraftParagraph(span, tuple(ordered), decision)


def _answers(old: Suggestion, new: Suggestion) -> bool:
    if old.kind in WORD_KINDS and old.replacements:
        return new.kind in WORD_KINDS and _clash(old.replacements, new.replacements)
    return old.kind == new.kind and _meet(old, new)


def _differences(old: str, new: str) -> Iterator[Replacement]:
    """Yield the replacements that make `new`. Two that are a character apart become one."""
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    i = j = 0
    for a, b, size in blocks:
        is_edge = a == b == 0 or (a + size, b + size) == (len(old), len(new))
        if size > 1 or is_edge:
            if (i, j) != (a, b):
                yield Replacement(i, a, new[j:b])
            i, j = a + size, b + size


def english_of(translation: Translation, span: Span) -> Span:
    """Return the English of the row that holds a paragraph of the draft."""
    rows = translation.drafted_rows
    row = bisect_left(rows, span.end, key=lambda row: row.japanese.end)
    return rows[row].english if row < len(rows) else Span(0, 0)


def read_decided(
    translation: Translation, span: Span, offered: Sequence[Suggestion], decision: Decision
) -> DraftParagraph:
    english = english_of(translation, span)
    return read(span, offered, decision, partial(basis, translation.analysis, english, decision))


def obeyed(translation: Translation, paragraphs: Mapping[Span, DraftParagraph]) -> Translation:
    """Return a translation in which some paragraphs read as the translator has decided."""
    spans = sorted(paragraphs)

    def paragraph_at(span: Span) -> DraftParagraph | None:
        index = bisect_right(spans, span.start, key=lambda s: s.start) - 1
        return paragraphs[spans[index]] if index >= 0 and span.start <= spans[index].end else None

    def stands(record: Finding | Flag) -> bool:
        if not (drafted := paragraph_at(record.span)):
            return True
        start, end = _within(record.span, drafted.span)
        return any(
            item.suggestion.kind == getattr(record, "kind", FLAG)
            and (item.made or not item.verdict)
            and item.suggestion.span.start <= end
            and start <= item.suggestion.span.end
            for item in drafted.items
        )

    changes = [change for change in translation.changes if not paragraph_at(change.span)]
    changes += [
        Decided(
            span=Span(span.start + start, span.start + end),
            new=new,
            reason=item.suggestion.reason,
            kind=item.suggestion.kind,
            confidence=1.0 if item.verdict else item.suggestion.confidence,
            speaker=item.suggestion.speaker,
        )
        for span, drafted in paragraphs.items()
        for item in drafted.items
        for start, end, new in item.made
    ]
    return replace(
        translation,
        changes=tuple(sorted(changes, key=lambda change: change.span)),
        findings=tuple(filter(stands, translation.findings)),
        flags=tuple(filter(stands, translation.flags)),
        decided=dict(paragraphs),
    )


def every_paragraph(translation: Translation) -> dict[Span, DraftParagraph]:
    """Return each paragraph of a finished translation."""
    spans = layout.story_blocks(translation.draft)
    offered = suggestions(translation, spans)
    return {
        span: translation.decided.get(span) or read(span, offered.get(span, ())) for span in spans
    }


class Remark(NamedTuple):
    span: Span
    kind: str
    """Whether it is about a "change", a "finding" or a "flag"."""
    words: str
    """What is changed, as in 私 → 僕."""
    reason: str


def remarks(translation: Translation) -> Iterator[Remark]:
    """Yield one for each suggestion that is made, and each finding or flag that is still open."""
    for span, drafted in every_paragraph(translation).items():
        for item in drafted.items:
            suggestion, made = item.suggestion, item.made
            if made or not item.verdict:
                start, end = (made[0].start, made[-1].end) if made else suggestion.span
                kind = "change" if made else FLAG if suggestion.kind == FLAG else "finding"
                is_own = suggestion.reason == _OWN
                words = "Rewritten" if is_own else label(span.of(translation.draft.text), made)
                where = Span(span.start + start, span.start + end)
                yield Remark(where, kind, words, suggestion.reason)
