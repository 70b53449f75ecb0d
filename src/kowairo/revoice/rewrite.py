"""A passage on its way into a voice."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from kowairo.book import Span
from kowairo.japanese import morphology
from kowairo.japanese.clauses import Clause
from kowairo.japanese.morphology import Word
from kowairo.japanese.speech import Edit, apply
from kowairo.japanese.styles import nearest_ending, prepare, restyle
from kowairo.revoice.choices import Choice
from kowairo.revoice.passages import Utterance
from kowairo.revoice.records import Flag, Kind


class WordEdit(NamedTuple):
    edit: Edit
    kind: Kind
    reason: str


@dataclass(slots=True)
class Plan:
    """A clause, and the final particle that it is to have."""

    clause: Clause
    ending: str


@dataclass(slots=True)
class Rewrite:
    passage: Utterance
    choice: Choice
    words: list[WordEdit] = field(default_factory=list)
    plans: list[Plan] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)

    def set_style(self) -> None:
        """Plan every clause that can safely take the chosen style, and flag the polite rest."""
        reading, style = self.passage.reading, self.choice.style
        clauses, words, left = prepare(reading.speech, reading.clauses, style)
        self.plans = [Plan(clause, nearest_ending(clause, style)) for clause in clauses]
        reason = "Plain speech takes the everyday word."
        self.words += [WordEdit(edit, "honorific", reason) for edit in words]
        reason = "No safe plain form was found for it."
        self.flags = [Flag(span=self.passage.span(*span), reason=reason) for span in left]

    def edit(self, plan: Plan) -> Edit:
        return restyle(plan.clause, self.choice.style, plan.ending)

    def word_edits(self) -> Iterator[WordEdit]:
        """Yield the edits to words, but for any that a clause or an earlier one has taken."""
        taken = {at for plan in self.plans for at in range(plan.clause.start, plan.clause.end)}
        for word in self.words:
            place = range(word.edit.start, word.edit.end)
            if taken.isdisjoint(place):
                taken.update(place)
                yield word

    def preview(self) -> tuple[list[Word], list[Span]]:
        """Return the passage as it now stands, for the model to read, and where each plan lies.

        A name that is called at the end of a sentence is cut off from it, as the model looks for
        final particles only before a stop.
        """
        edits: list[tuple[Edit, Plan | None]] = [(word.edit, None) for word in self.word_edits()]
        for plan in self.plans:
            edits.append((self.edit(plan), plan))
            if plan.clause.vocative:
                end = plan.clause.end
                edits.append((Edit(end, end + 1, plan.clause.mark or "。"), None))
        placed, shift = [], 0
        for (start, end, new), owner in sorted(edits, key=lambda item: item[0]):
            if owner:
                placed.append(Span(start + shift, start + shift + len(new.rstrip("？"))))
            shift += len(new) - (end - start)
        text = apply(self.passage.reading.text, (edit for edit, _ in edits))
        return morphology.words(text), placed
