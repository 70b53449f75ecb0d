"""What a translator can decide, from Python or from the page.

A paragraph of the draft is given by the offset `at` which it starts.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, Protocol

import msgspec

from kowairo.analysis.decisions import Anchor, Decision, Suggestion, Verdict
from kowairo.errors import KowairoError
from kowairo.translation.decisions.verdicts import WORD_KINDS
from kowairo.translation.records import DraftParagraph, Item


class Paragraphs(Protocol):
    def paragraph(self, at: int) -> DraftParagraph: ...

    def decision(self, at: int) -> Decision:
        """Return what is decided about a paragraph, which may be nothing yet."""

    def basis(self, at: int, kind: str) -> int: ...

    def anchors(self, at: int, english: Sequence[int]) -> tuple[Anchor, ...]: ...


class Acted(NamedTuple):
    decisions: dict[int, Decision]
    summary: str


def word_of(suggestion: Suggestion) -> str:
    """Return the one word that a suggestion puts in, if another could stand for it."""
    words = [each.new for each in suggestion.replacements]
    word = min(words, key=len, default="")
    return word if suggestion.kind in WORD_KINDS and all(word in w for w in words) else ""


class _Act(msgspec.Struct, frozen=True, tag_field="act", tag=True, forbid_unknown_fields=True):
    """On the wire, each act is an object whose `act` is its class's name."""


class _OnOne(_Act, frozen=True):
    at: int

    @property
    def paragraphs(self) -> list[int]:
        return [self.at]


class Judge(_Act, frozen=True):
    """Accept or reject suggestions, each given by its paragraph and `Item.id`, or reopen them.

    With `word`, they are accepted with that word in place of the one suggested.
    """

    suggestions: Sequence[tuple[int, str]]
    verdict: Literal["accept", "reject", "reopen"]
    word: str | None = None

    @property
    def paragraphs(self) -> list[int]:
        return list(dict.fromkeys(at for at, _ in self.suggestions))

    def apply(self, desk: Paragraphs) -> Acted:
        decisions = {}
        for at in self.paragraphs:
            decision, items = desk.decision(at), desk.paragraph(at).items
            if decision.locked or decision.text is not None:
                raise KowairoError("That line is locked; unlock it first.")
            wanted = {name for start, name in self.suggestions if start == at}
            chosen = [item for item in items if item.id in wanted]
            if len(chosen) < len(wanted):
                raise KowairoError("That suggestion has just changed; read it again.")
            verdicts = [item.verdict for item in items if item.verdict and item not in chosen]
            for item in chosen if self.verdict != "reopen" else ():
                verdicts.append(self._verdict(item, desk.basis(at, item.suggestion.kind)))
            decisions[at] = replace(decision, verdicts=tuple(verdicts))
        if not (count := len(self.suggestions)):
            raise KowairoError("No suggestion was chosen.")
        verb = "Edited" if self.word is not None else f"{self.verdict.capitalize()}ed"
        return Acted(
            decisions, f"{verb} {f'{count:,} suggestions' if count > 1 else 'a suggestion'}"
        )

    def _verdict(self, item: Item, basis: int) -> Verdict:
        suggestion = item.suggestion
        made = suggestion.replacements if self.verdict == "accept" else ()
        if self.verdict == "accept" and not made:
            raise KowairoError("There is no wording to accept here; edit the line, or leave it.")
        if self.word is not None and made:
            old, new = word_of(suggestion), self.word.strip()
            if not (old and new and new.isprintable()):
                raise KowairoError("Give one word, or edit the whole line.")
            made = tuple(each._replace(new=each.new.replace(old, new, 1)) for each in made)
        return Verdict(suggestion=suggestion, made=made, basis=basis)


class Write(_OnOne, frozen=True):
    """Word a paragraph by hand, which also locks it. None takes the wording back."""

    text: str | None

    def apply(self, desk: Paragraphs) -> Acted:
        decision = desk.decision(self.at)
        if self.text is None:
            return Acted({self.at: replace(decision, text=None)}, "Took back an edit")
        # A blank line would make two paragraphs of one.
        text = "\n".join(line for line in self.text.strip().splitlines() if line.strip())
        if not text:
            raise KowairoError("A line cannot be empty; to cut one, cut it from the draft.")
        return Acted({self.at: replace(decision, text=text)}, "Edited a line")


class Lock(_OnOne, frozen=True):
    """Keep a paragraph as it now reads, whatever is suggested later."""

    locked: bool = True

    def apply(self, desk: Paragraphs) -> Acted:
        decision = replace(desk.decision(self.at), locked=self.locked)
        if self.locked and decision.text is None:
            verdicts = (
                item.verdict or Verdict(suggestion=item.suggestion, made=item.made, basis=_LOCKED)
                for item in desk.paragraph(self.at).items
                if item.verdict or item.made
            )
            decision = replace(decision, verdicts=tuple(verdicts))
        elif not self.locked:
            own = tuple(verdict for verdict in decision.verdicts if verdict.basis != _LOCKED)
            decision = replace(decision, verdicts=own)
        return Acted({self.at: decision}, "Locked a line" if self.locked else "Unlocked a line")


_LOCKED = -1
"""The basis of a verdict that only a lock has given."""


class SetPairing(_OnOne, frozen=True):
    """Say which English paragraphs, by index, one translates. None leaves it to the aligner."""

    english: Sequence[int] | None

    def apply(self, desk: Paragraphs) -> Acted:
        paired = None if self.english is None else desk.anchors(self.at, self.english)
        summary = "Paired a line" if paired is not None else "Took back a pairing"
        return Acted({self.at: replace(desk.decision(self.at), paired=paired)}, summary)


class Forget(_Act, frozen=True):
    """Discard the decisions that no longer fit, or `only` those at some indexes of their list."""

    only: Sequence[int] | None = None


Act = Judge | Write | Lock | SetPairing | Forget
