"""Finding the paragraph of each decision, in a draft or a book that may have been revised."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

from kowairo.align.records import Bead
from kowairo.analysis.decisions import Anchor, Decision, Replacement, Verdict
from kowairo.book import Book, Span
from kowairo.japanese.speech import Edit, apply
from kowairo.translation import layout

_JAPANESE_CONTEXT, _ENGLISH_CONTEXT, _LONGEST_CONTEXT = 16, 40, 600
"""In characters. A paragraph as long as its context is unlikely to be written twice by chance."""
_REWORDED = 0.6
_EDGE = "\x1f"


def _squeezed(text: str) -> str:
    return "".join(text.split())


class _Paragraphs:
    """A text's paragraphs without their white space, which changes when a file is saved again."""

    def __init__(self, text: str, spans: Sequence[Span], context: int) -> None:
        self._source, self._spans, self._context = text, spans, context
        self.texts = [_squeezed(span.of(text)) for span in spans]
        self._joined = _EDGE + "\n".join(self.texts) + _EDGE
        self._starts = list(accumulate((len(each) + 1 for each in self.texts), initial=1))
        self._copies = defaultdict(list)
        for index, each in enumerate(self.texts):
            self._copies[each].append(index)

    def anchor(self, index: int) -> Anchor:
        copies = self._copies[self.texts[index]]
        sides = []
        for side in self._before, self._after:
            size = self._context
            while size < _LONGEST_CONTEXT and any(
                side(other, size) == side(index, size) for other in copies if other != index
            ):
                size *= 2
            sides.append(side(index, size))
        text = self._spans[index].of(self._source)
        return Anchor(
            text=text, before=sides[0], after=sides[1], copies=len(copies), copy=copies.index(index)
        )

    def find(self, anchor: Anchor) -> int | None:
        """Return the paragraph that is surely the anchor's, if there is one."""
        text = _squeezed(anchor.text)
        copies = self._copies.get(text, [])
        sides = {index: self._sides(index, anchor) for index in copies}
        both, either = ([i for i in copies if sides[i] >= least] for least in (2, 1))
        if len(copies) == anchor.copies and copies[anchor.copy] in both:
            return copies[anchor.copy]
        if len(both) == 1 and len(anchor.before + anchor.after) < 2 * _LONGEST_CONTEXT:
            return both[0]
        # When one of two like paragraphs is cut, the other may come to have its neighbour.
        if len(either) == 1 and len(copies) >= anchor.copies:
            return either[0]
        if len(copies) == anchor.copies == 1 and len(text) >= self._context:
            return copies[0]
        reworded = [
            index
            for index in self._following(anchor.before)
            if index not in copies
            and self._sides(index, anchor) == 2
            and Indel.normalized_similarity(text, self.texts[index]) >= _REWORDED
        ]
        return reworded[0] if len(reworded) == 1 else None

    def _following(self, before: str) -> Iterator[int]:
        for found in re.finditer(re.escape(before), self._joined):
            if (index := bisect_left(self._starts, found.end())) < len(self.texts):
                yield index

    def _sides(self, index: int, anchor: Anchor) -> int:
        before, after = anchor.before, anchor.after
        return self._joined.endswith(before, 0, self._starts[index]) + self._joined.startswith(
            after, self._starts[index + 1] - 1
        )

    def _before(self, index: int, size: int) -> str:
        return self._joined[max(0, self._starts[index] - size) : self._starts[index]]

    def _after(self, index: int, size: int) -> str:
        end = self._starts[index + 1] - 1
        return self._joined[end : end + size]


class Placed(NamedTuple):
    stored: Decision
    span: Span | None = None
    """Its paragraph in the draft, if that was found."""
    decision: Decision | None = None
    """As much of it as fits that paragraph's present words."""
    fits: bool = False
    """Whether that is all of it."""
    pairing: range | None = None
    """The indexes of the English paragraphs of `Decision.paired`."""
    english: int | None = None


class Placer:
    """Places decisions in one edition of a book and its draft, which `beads` align."""

    def __init__(self, english: Book, draft: Book, beads: Sequence[Bead], name: str = "") -> None:
        self._book, self._draft, self._beads, self._name = english, draft, beads, name
        self.spans = layout.story_blocks(draft)
        self._indexes = {span: index for index, span in enumerate(self.spans)}
        self._place = cache(self._find)

    @cached_property
    def _japanese(self) -> _Paragraphs:
        return _Paragraphs(self._draft.text, self.spans, _JAPANESE_CONTEXT)

    @cached_property
    def _english(self) -> _Paragraphs:
        return _Paragraphs(self._book.text, self._book.paragraphs, _ENGLISH_CONTEXT)

    @cached_property
    def _sources(self) -> dict[Span, int]:
        paired = (bead for bead in self._beads if bead.english)
        return {self._draft.paragraphs[n]: b.english.start for b in paired for n in b.japanese}

    def blank(self, span: Span) -> Decision:
        """Return a decision that is anchored at a paragraph, and says nothing yet."""
        source = self._sources.get(span)
        return Decision(
            japanese=self._japanese.anchor(self._indexes[span]),
            english=None if source is None else self._english.anchor(source),
            draft=self._name,
        )

    def anchors(self, english: Iterable[int]) -> tuple[Anchor, ...]:
        return tuple(map(self._english.anchor, english))

    def place(self, decisions: Sequence[Decision]) -> list[Placed]:
        """Of two decisions that claim a paragraph, one with its very words wins, or the later."""
        placed = list(map(self._place, decisions))
        ranked = sorted(placed, key=lambda p: p.decision is p.stored)
        owners = {p.span: p for p in ranked}
        return [p if owners[p.span] is p else Placed(p.stored, english=p.english) for p in placed]

    def misfits(self, placed: Iterable[Placed]) -> list[Placed]:
        """Return those that do not fit, but for any made on a draft of other chapters."""
        return [
            p
            for p in placed
            if not p.fits
            and (p.span or p.stored.draft == self._name or self._is_drafted(p.english))
        ]

    def _is_drafted(self, paragraph: int | None) -> bool:
        if paragraph is None:
            return True
        start, paragraphs = self._book.paragraphs[paragraph].start, self._book.paragraphs
        [(first, end)] = [c.span for c in self._book.chapters if c.span.start <= start < c.span.end]
        return any(first <= paragraphs[n].start < end for n in self._sources.values())

    def _find(self, stored: Decision) -> Placed:
        english = self._english.find(stored.english) if stored.english else None
        index = self._japanese.find(stored.japanese)
        span = self._beside(english, stored) if index is None else self.spans[index]
        if span is None:
            return Placed(stored, english=english)
        decision, fits = _rebased(stored, span.of(self._draft.text))
        found = [self._english.find(anchor) for anchor in stored.paired or ()]
        if None in found:
            return Placed(stored, span, replace(decision, paired=None), False, None, english)
        paired = [n for n in found if n is not None]
        pairing = range(min(paired, default=0), max(paired, default=-1) + 1)
        return Placed(
            stored, span, decision, fits, None if stored.paired is None else pairing, english
        )

    def _beside(self, english: int | None, stored: Decision) -> Span | None:
        """Return the paragraph that translates the same English in much the same words."""
        if english is None:
            return None
        anchor = stored.japanese
        made = [each for verdict in stored.verdicts for each in verdict.made]
        versions = [_squeezed(t) for t in (anchor.text, stored.text or replaced(anchor.text, made))]
        before, after = anchor.before.rstrip("\n"), anchor.after.lstrip("\n")
        scores = {}
        for bead in (bead for bead in self._beads if english in bead.english):
            for span in self._draft.paragraphs[bead.japanese.start : bead.japanese.stop]:
                text = self._japanese.texts[self._indexes[span]]
                # If the paragraph was cut, its neighbour may have been aligned with its English.
                was_beside = f"{text}\n".startswith(after[: len(text) + 1]) or (
                    f"\n{text}".endswith(before[-len(text) - 1 :])
                )
                if not was_beside:
                    scores[span] = max(Indel.normalized_similarity(v, text) for v in versions)
        best = [
            span for span, score in scores.items() if _REWORDED <= score == max(scores.values())
        ]
        return best[0] if len(best) == 1 else None


def replaced(text: str, replacements: Iterable[Replacement]) -> str:
    return apply(text, (Edit(*each) for each in sorted(replacements)))


def _rebased(decision: Decision, text: str) -> tuple[Decision, bool]:
    """Fit a decision to its paragraph's present words, and say whether all of it holds."""
    old = decision.japanese.text
    if text == old:
        return decision, True
    verdicts, fits = [], True
    distance = Levenshtein.distance(old, text)
    blocks = Levenshtein.opcodes(old, text).as_matching_blocks()
    offsets = {block.a + n: block.b + n for block in blocks for n in range(block.size)}
    for verdict in decision.verdicts:
        # A draft that comes back from Word or a CAT tool already has what was accepted.
        if verdict.made and Levenshtein.distance(replaced(old, verdict.made), text) < distance:
            continue
        if moved := _moved(verdict, offsets, len(text)):
            verdicts.append(moved)
        fits &= moved is not None
    is_back = decision.text is not None and _squeezed(decision.text) == _squeezed(text)
    rebased = replace(
        decision,
        japanese=replace(decision.japanese, text=text),
        verdicts=tuple(verdicts),
        text=text if is_back else None,
    )
    return rebased, fits if decision.text is None else is_back


def _moved(verdict: Verdict, offsets: dict[int, int], length: int) -> Verdict | None:
    """Move a verdict to new offsets, unless the words that it would replace have changed."""
    suggestion, moved = verdict.suggestion, {}
    for each in (*suggestion.replacements, *verdict.made):
        # An insertion goes with the character before it.
        held = range(each.start, each.end) or [max(0, each.start - 1)]
        shifts = {offsets[at] - at if at in offsets else None for at in held}
        if len(shifts) > 1 or (shift := shifts.pop()) is None:
            return None
        moved[each] = Replacement(each.start + shift, each.end + shift, each.new)
    replacements = tuple(moved[each] for each in suggestion.replacements)
    start, end = suggestion.span
    span = Span(offsets.get(start, 0), offsets.get(end - 1, length - 1) + 1)
    span = Span(replacements[0].start, replacements[-1].end) if replacements else span
    suggestion = replace(suggestion, span=span, replacements=replacements)
    return replace(verdict, suggestion=suggestion, made=tuple(moved[m] for m in verdict.made))


def describe(misfit: Placed) -> str:
    """Say what was decided, in full enough words for the translator to do it again."""
    stored = misfit.stored
    text = stored.japanese.text
    parts = [f"you wrote {stored.text}"] * (stored.text is not None)
    for verdict in stored.verdicts if stored.text is None else ():
        words = label(text, verdict.made or verdict.suggestion.replacements)
        parts.append(f"you {'accepted' if verdict.made else 'rejected'} {words or 'a note'}")
    parts += ["you locked it"] * stored.locked + ["you paired it"] * (stored.paired is not None)
    return f"{text[:40]}{'…' * (len(text) > 40)}: {'; '.join(dict.fromkeys(parts))}."


def label(text: str, replacements: Iterable[Replacement]) -> str:
    """Show some replacements, each once: 私 → 僕 ／ +よ."""
    words = (
        f"{old} → {new}" if old and new else f"+{new}" if new else f"−{old}"
        for start, end, new in replacements
        for old in [text[start:end]]
    )
    return " ／ ".join(dict.fromkeys(words))
