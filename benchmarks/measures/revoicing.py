"""Drafts made from a human translation by taking its voices out, and how far they come back."""

import random
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from kowairo.align.records import Alignment
from kowairo.book import Book, Span
from kowairo.japanese import honorifics, morphology
from kowairo.japanese.clauses import Clause
from kowairo.japanese.grammar import ENDINGS
from kowairo.japanese.masks import mask_voice
from kowairo.japanese.speech import Edit, apply
from kowairo.japanese.styles import Style, nearest_ending, prepare, restyle
from kowairo.revoice.choices import UNMARKED
from kowairo.revoice.passages import ParsedSpeech
from kowairo.revoice.records import Change

_POLITE = Style(polite=True)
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

    def spoiled(self, spoil: Callable[[ParsedSpeech], Iterable[Edit]]) -> "Draft":
        """Return the draft with the edits that `spoil` makes to each stretch of speech."""
        return self.edited(
            Edit(span.start + start, span.start + end, new)
            for line in self.alignment.lines
            for span in line.spans
            for start, end, new in spoil(ParsedSpeech(span.of(self.book.text)))
        )

    def lines(self) -> list[str]:
        return [line.words(self.book.text) for line in self.alignment.lines]


def flatten(reading: ParsedSpeech) -> Iterator[Edit]:
    """Yield the edits that leave 私, あなた, さん and です・ます, and no particle but ね and か."""
    speech, done = reading.speech, 0
    for clause in prepare(speech, reading.clauses, _POLITE).clauses:
        if clause.predicate.is_polite and clause.predicate.kind != "request":
            lowered = honorifics.everyday(speech, clause)
            clause = lowered if lowered and lowered.start >= done else clause
        # ございます and おります are written anew, as あります and います.
        clause = clause._replace(predicate=clause.predicate._replace(honorific=True))
        yield restyle(clause, _POLITE, _flat_ending(clause))
        done = clause.end
    for pronoun in reading.pronouns:
        written = reading.text[pronoun.start : pronoun.end]
        if new := pronoun.replaced(written, UNMARKED[pronoun.person]):
            yield Edit(pronoun.start, pronoun.end, new)
    for before, word in zip(speech.words, speech.words[1:], strict=False):
        is_name = before.tag.detail == "固有名詞" or "ァ" <= before.surface[-1] <= "ー"
        if is_name and word.surface in ("様", "さま", "君", "くん", "ちゃん"):
            yield Edit(word.start, word.end, "さん")


def _flat_ending(clause: Clause) -> str:
    ending = nearest_ending(clause, _POLITE)
    if clause.mood == "ask" and clause.slot != "link":
        return "か"
    return {"tell": "", "agree": "ね"}.get(ENDINGS[ending].mood, ending)


def scramble(reading: ParsedSpeech) -> Iterator[Edit]:
    """Yield an edit for each first person, which draws one at random with the text as the seed."""
    rng = random.Random(reading.text)
    for pronoun in reading.pronouns:
        if pronoun.person == 1:
            written = reading.text[pronoun.start : pronoun.end]
            new = pronoun.replaced(written, rng.choice(_SCRAMBLED)) or written
            yield Edit(pronoun.start, pronoun.end, new)


def masked_words(line: str) -> Counter[str]:
    """Return the words of a line that the speaker-embeddings paper masks."""
    return Counter(mask.usual for mask in mask_voice(morphology.words(line)).masks if mask.answer)


def agreement(ours: Sequence[Counter[str]], theirs: Sequence[Counter[str]]) -> tuple[int, int]:
    """Return twice the words that lines share, and all their words: the two parts of an F1."""
    pairs = list(zip(ours, theirs, strict=True))
    return sum(2 * (a & b).total() for a, b in pairs), sum((a + b).total() for a, b in pairs)
