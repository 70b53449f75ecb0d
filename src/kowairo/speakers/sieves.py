"""The seven sieves of Tohda and Yoshinaga, after Muzny and others: each quote to a mention.

A quote falls to the next sieve only when the ones above find nothing for it. They use no trained
weights. The subject finder of the second sieve is the one that the reading was made with.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

from kowairo.english import lexicon
from kowairo.english.tokens import NARRATION
from kowairo.mentions import Reading
from kowairo.mentions.records import GrammaticalRole, Mention, MentionKind


class Sieve(IntEnum):
    TRIGRAM = 0
    DEPENDENCY = 1
    SINGLE_MENTION = 2
    VOCATIVE = 3
    PARAGRAPH_FINAL = 4
    CONVERSATION = 5
    LOOSE_CONVERSATION = 6


class Link(NamedTuple):
    mention: Mention
    sieve: Sieve


def sift(reading: Reading) -> list[Link | None]:
    """Return each quote's mention, and the sieve that found it."""
    sifter = _Sifter(reading)
    rules: list[Callable[[int], Mention | None]] = [
        sifter.trigram,
        sifter.dependency,
        sifter.single_mention,
        sifter.vocative,
        sifter.paragraph_final,
        sifter.conversation,
        sifter.loose_conversation,
    ]
    links = sifter.links
    for sieve, rule in zip(Sieve, rules, strict=True):
        for quote, link in enumerate(links):
            if link is None and (mention := rule(quote)):
                links[quote] = Link(mention, sieve)
    return links


class _Sifter:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.document = document = reading.document
        self.links: list[Link | None] = [None] * len(document.quotes)
        self.narrated: dict[int, list[Mention]] = {}
        for passage, mentions in zip(document.passages, reading.by_passage, strict=True):
            if passage.quote == NARRATION:
                people = (m for m in mentions if m.role != GrammaticalRole.POSSESSOR)
                self.narrated.setdefault(passage.paragraph, []).extend(people)
        self.turns: list[list[int]] = []
        """The quotes of each turn: those of one paragraph, or of one long speech."""
        self.turn_of: list[int] = []
        for quote, paragraph in enumerate(document.quote_paragraphs):
            same = quote > 0 and paragraph == document.quote_paragraphs[quote - 1]
            if not self.turns or not (same or document.quotes[quote].continued):
                self.turns.append([])
            self.turns[-1].append(quote)
            self.turn_of.append(len(self.turns) - 1)

    def trigram(self, quote: int) -> Mention | None:
        tag = self.reading.tags[quote]
        return tag.subject if tag and tag.adjacent else None

    def dependency(self, quote: int) -> Mention | None:
        tag = self.reading.tags[quote]
        return tag.subject if tag and tag.verb is not None else None

    def single_mention(self, quote: int) -> Mention | None:
        mentions = self.narrated.get(self.document.quote_paragraphs[quote], [])
        return mentions[0] if len(mentions) == 1 else None

    def vocative(self, quote: int) -> Mention | None:
        turn = self.turn_of[quote]
        if self._gap(turn) != 1:
            return None
        calls = [
            mention
            for mention in self.reading.in_quote(self.turns[turn - 1][-1])
            if mention.role == GrammaticalRole.VOCATIVE
            and (mention.kind == MentionKind.NAME or mention.name.parts[-1] in lexicon.KIN_NOUNS)
        ]
        return calls[-1] if calls else None

    def paragraph_final(self, quote: int) -> Mention | None:
        passages = self.document.passages
        first, *_ = own = self.document.quote_passages[quote]
        if (
            own[-1] + 1 < len(passages)
            and passages[own[-1] + 1].paragraph == passages[first].paragraph
        ):
            return None
        before = self.document.narration_beside(first, -1)
        mentions = [] if before is None else self.reading.by_passage[before]
        return next((m for m in reversed(mentions) if m.role != GrammaticalRole.POSSESSOR), None)

    def conversation(self, quote: int) -> Mention | None:
        """Alternate through turns that follow one another with no narration."""
        turn = self.turn_of[quote]
        if quote != self.turns[turn][0] and self.document.quotes[quote].continued:
            return self._mention(quote - 1)
        alone = self.document.quote_paragraphs[quote] not in self.narrated
        return (
            self._two_back(turn) if alone and self._gap(turn) == self._gap(turn - 1) == 1 else None
        )

    def loose_conversation(self, quote: int) -> Mention | None:
        """Alternate although a paragraph of narration comes between."""
        turn = self.turn_of[quote]
        if quote != self.turns[turn][0]:
            return self._mention(quote - 1)
        return self._two_back(turn) if max(self._gap(turn), self._gap(turn - 1)) <= 2 else None

    def _gap(self, turn: int) -> float:
        """Return how many paragraphs on from the turn before a turn starts."""
        if turn < 1:
            return float("inf")
        paragraphs = self.document.quote_paragraphs
        return paragraphs[self.turns[turn][0]] - paragraphs[self.turns[turn - 1][-1]]

    def _two_back(self, turn: int) -> Mention | None:
        return next(filter(None, map(self._mention, reversed(self.turns[turn - 2]))), None)

    def _mention(self, quote: int) -> Mention | None:
        link = self.links[quote]
        return link.mention if link else None
