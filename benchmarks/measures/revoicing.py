"""Drafts made from a human translation by taking its voices out, and how far they come back."""

import random
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from kowairo.align.records import Alignment
from kowairo.analysis import Analysis
from kowairo.analysis.voices import Voice, VoiceSheet
from kowairo.book import Book, Span
from kowairo.japanese import morphology
from kowairo.japanese.masks import mask_voice
from kowairo.japanese.speech import Edit, apply
from kowairo.revoice.habits import is_sure
from kowairo.revoice.lines import Line, ParsedSpeech, Use, word_of
from kowairo.revoice.records import Change

_SCRAMBLED = ("私", "僕", "俺", "あたし", "わたくし", "わし")


class Draft(NamedTuple):
    book: Book
    alignment: Alignment

    def edited(self, edits: Iterable[Edit]) -> "Draft":
        """Return the draft with edits inside its lines and paragraphs, and every span moved."""
        ordered = sorted(edits)
        starts = [edit.start for edit in ordered]
        shifts = [0, *accumulate(len(new) - (end - start) for start, end, new in ordered)]

        def moved(span: Span) -> Span:
            return Span(*(at + shifts[bisect_left(starts, at)] for at in span))

        book = replace(
            self.book,
            text=apply(self.book.text, ordered),
            chapters=tuple(
                replace(c, span=moved(c.span), heading=None) for c in self.book.chapters
            ),
            paragraphs=tuple(map(moved, self.book.paragraphs)),
        )
        lines = (replace(x, spans=tuple(map(moved, x.spans))) for x in self.alignment.lines)
        return Draft(book, replace(self.alignment, lines=tuple(lines)))

    def revoiced(self, changes: Iterable[Change]) -> "Draft":
        return self.edited(Edit(*change.span, change.new) for change in changes)

    def spoiled(self, spoil: Callable[[ParsedSpeech], Iterable[Edit]], first: int = 0) -> "Draft":
        """Return the draft with the edits that `spoil` makes to each line, from the `first` on."""
        return self.edited(
            Edit(span.start + start, span.start + end, new)
            for line in self.alignment.lines[first:]
            for span in line.spans
            for start, end, new in spoil(ParsedSpeech(span.of(self.book.text)))
        )

    def lines(self) -> list[str]:
        return [line.words(self.book.text) for line in self.alignment.lines]


def scramble(reading: ParsedSpeech) -> Iterator[Edit]:
    """Yield an edit for each first person, which draws one at random with the text as the seed."""
    rng = random.Random(reading.text)
    for pronoun in reading.pronouns:
        if pronoun.person == 1:
            yield Edit(pronoun.start, pronoun.end, pronoun.replaced(rng.choice(_SCRAMBLED)))


_WRONG = {
    "first_person": ("私", "僕", "俺", "あたし", "わたくし", "わし"),
    "second_person": ("あなた", "君", "お前", "あんた"),
    "suffix": ("", "さん", "様", "君", "ちゃん"),
}
_HABIT_USES, _HABIT_SHARE, _ONE_IN = 5, 0.8, 25


def plant(lines: Sequence[Line], seed: str) -> Iterator[tuple[Use, Edit]]:
    """Yield slips: another word for one in 25 of the uses that follow a habit, one to a line.

    A habit is a form in 80% of five or more uses: a speaker's first person, their second person to
    one listener, or their suffix for one name. Only lines whose speaker is sure count.
    """
    rng, groups, taken = random.Random(seed), defaultdict(list), set()
    for line in lines:
        for use in line.uses:
            if is_sure(line) and not line.is_narration and use.trait in _WRONG:
                other = None if use.trait == "first_person" else use.other
                groups[line.speaker, use.trait, other].append((line, use))
    for (_, trait, other), uses in groups.items():
        [(form, count)] = Counter(use.form for _, use in uses).most_common(1)
        is_habit = len(uses) >= _HABIT_USES and count >= _HABIT_SHARE * len(uses)
        for line, use in uses if is_habit and (other or trait == "first_person") else ():
            if use.form == form and line not in taken and rng.randrange(_ONE_IN) == 0:
                taken.add(line)
                wrong = rng.choice([word for word in _WRONG[trait] if word != word_of(form)])
                yield use, Edit(*use.span, use.written_as(wrong))


def masked_words(line: str) -> Counter[str]:
    """Return the words of a line that the speaker-embeddings paper masks."""
    return Counter(mask.usual for mask in mask_voice(morphology.words(line)).masks if mask.answer)


def agreement(ours: Sequence[Counter[str]], theirs: Sequence[Counter[str]]) -> tuple[int, int]:
    """Return twice the words that lines share, and all their words: the two parts of an F1."""
    pairs = list(zip(ours, theirs, strict=True))
    return sum(2 * (a & b).total() for a, b in pairs), sum((a + b).total() for a, b in pairs)


def without_guess(analysis: Analysis) -> Analysis:
    """Give everyone the sheet that a flat draft has already, so that no voice weights enter."""
    sheet = VoiceSheet(first_person="私", second_person="あなた", politeness=0.5, endings=())
    cast = (replace(c, voice=Voice(embedding=(), ja=sheet)) for c in analysis.characters)
    return replace(analysis, characters=tuple(cast))
