"""A translation's finished words, with the emphasis and the ruby that go with them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, takewhile
from os.path import commonprefix
from typing import NamedTuple

from kowairo.book import Ruby, Span, overlapping
from kowairo.translation.records import Edit, Translation

_MARKS = ("_", "*")
_KURU = {"く": "[るれ]", "こ": "[いずぬんね]|な(?!さ|がら)|よう|させ|られ", "き": ""}
"""What follows 来 in each of its readings. No other verb's stem changes its sound."""


class Piece(NamedTuple):
    text: str
    emphasised: bool = False
    reading: str = ""


def around_ruby(translation: Translation) -> Translation:
    """Narrow each change that touches ruby to what differs, so that an unchanged stem keeps it."""
    text, bases = translation.draft.text, [ruby.span for ruby in translation.draft.ruby]

    def narrowed(change: Edit) -> Edit:
        start, end = change.span
        if not any(a < end and start < b for a, b in overlapping(bases, change.span)):
            return change
        old, new = text[start:end], change.new
        head = len(commonprefix([old, new]))
        tail = len(commonprefix([old[head:][::-1], new[head:][::-1]]))
        return replace(change, span=Span(start + head, end - tail), new=new[head : len(new) - tail])

    changes = tuple(map(narrowed, translation.changes))
    return replace(translation, changes=changes) if bases else translation


def stale_ruby(translation: Translation) -> set[Ruby]:
    """Return the draft's ruby that would be the wrong reading of the finished words."""
    text, stale = translation.draft.text, set()
    changed = [change.span for change in translation.changes]
    for ruby in translation.draft.ruby:
        start, end = ruby.span
        near = overlapping(changed, ruby.span)
        if any(a < end and start < b for a, b in near):
            stale.add(ruby)
        elif near and text[start:end] == "来" and ruby.reading in _KURU:
            after = translation.revoiced(Span(end, end + 3))
            if ruby.reading != next(sound for sound, p in _KURU.items() if re.match(p, after)):
                stale.add(ruby)
    return stale


def readings(translation: Translation) -> dict[Span, str]:
    """Return the ruby that still holds, in order."""
    stale = stale_ruby(translation)
    return dict(ruby for ruby in translation.draft.ruby if ruby not in stale)


def unmarked_emphasis(translation: Translation) -> list[Span]:
    """Return the draft's emphasis, but for any that its text shows already as `*x*`."""
    text = translation.draft.text
    return [s for s in translation.draft.emphasis if text[s.end : s.end + 1] not in _MARKS]


class Inline:
    """Cuts the finished text where ruby or `emphasis` starts or ends."""

    def __init__(self, translation: Translation, emphasis: Sequence[Span] = ()) -> None:
        self._translation, self._emphasis = translation, emphasis
        self._readings = readings(translation)
        self._bases = list(self._readings)

    def pieces(self, span: Span) -> Iterator[Piece]:
        """Yield a stretch of the draft as it finally reads, without the marks of `_x_`."""
        text, stressed = self._translation.draft.text, overlapping(self._emphasis, span)
        bases = {at: base for base in overlapping(self._bases, span) for at in range(*base)}
        if not stressed and not bases:
            yield Piece(self._translation.revoiced(span))
            return
        characters: list[tuple[int, Span | None, str]] = []
        at = span.start
        for piece in self._translation.pieces(span):
            if isinstance(piece, str):
                characters += ((n, bases.get(n), each) for n, each in enumerate(piece, at))
                at += len(piece)
            else:
                # An added ending is emphasised with the word before it.
                characters.append((at - (piece.span.end == at), None, piece.new))
                at = piece.span.end
        marks = {
            n
            for start, end in stressed
            for side in (range(start - 1, start - 4, -1), range(end, end + 3))
            for n in takewhile(lambda n: text[n : n + 1] in _MARKS, side)
        }

        def style(character: tuple[int, Span | None, str]) -> tuple[bool, Span | None]:
            at, base, _ = character
            start, end = base or (at, at + 1)
            return any(a < end and start < b for a, b in stressed), base

        kept = (each for each in characters if each[0] not in marks)
        for (is_emphasised, base), run in groupby(kept, style):
            words = "".join(each[2] for each in run)
            yield Piece(words, is_emphasised, self._readings[base] if base else "")

    def notated(self, span: Span) -> str:
        """Return a stretch as plain text, with ruby in Aozora Bunko's notation."""
        pieces = self.pieces(span)
        return "".join(f"｜{text}《{ruby}》" if ruby else text for text, _, ruby in pieces)
