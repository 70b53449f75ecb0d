"""One line on its way into a voice. It changes as a whole, or not at all."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from kowairo.book import Span
from kowairo.japanese.clauses import Clause
from kowairo.japanese.grammar import WORDS
from kowairo.japanese.pronouns import omissions
from kowairo.japanese.speech import Edit, Speech, apply
from kowairo.japanese.styles import Style, nearest_ending, prepare, restyle
from kowairo.patterns import regex
from kowairo.revoice.address import kin_edits
from kowairo.revoice.choices import Choice
from kowairo.revoice.lines import Line, ParsedSpeech, Use, word_of
from kowairo.revoice.records import Change, ChangeKind

_ENDS_POLITELY = regex(
    "(?:です|でした|(?<!いただき)(?<!入り)ます|ません)[かねよ]{0,2}(?:[。！？!?]|$)"
)
_GOZAIMASU = regex("(?<!ありがとう)(?<!おはよう)(?<!おめでとう)(?:ござ|御座)い")
_RUNS_ON = regex(r"\w")


def gap_after_question(text: str) -> str:
    """Return the space that a draft leaves between a question mark and the next sentence."""
    gaps = Counter(re.findall(r"[？！]([ 　]?)(?![とっ])\w", text))
    return max(gaps, key=gaps.__getitem__, default="")


@dataclass(frozen=True, kw_only=True)
class Target:
    """The voice that a line is to have. What it leaves out stays as it is drafted."""

    forms: Mapping[Use, Choice] = field(default_factory=dict)
    politeness: Choice | None = None
    style: Style | None = None
    is_full: bool = False
    """Whether the line has no voice of its own, so that it may gain particles and honorifics."""
    endings: tuple[str, ...] | None = None
    """Those that the user has set."""
    dropped: frozenset[int] = frozenset()
    """Where each pronoun starts that is left out, if the sentence shows who is meant."""
    calls: Choice | None = None
    """The form of address."""
    doubt: str = ""
    """Why the line is flagged although it changes."""


@dataclass(slots=True)
class Plan:
    """A clause, and the final particle that it is to have."""

    clause: Clause
    ending: str


class WordEdit(NamedTuple):
    edit: Edit
    """In the passage."""
    kind: ChangeKind
    reason: str
    confidence: float


@dataclass(slots=True)
class PassagePlan:
    passage: ParsedSpeech
    words: list[WordEdit] = field(default_factory=list)
    plans: list[Plan] = field(default_factory=list)


def kind_of(use: Use, form: str) -> ChangeKind:
    if word_of(form) == word_of(use.form):
        return "spelling"
    kinds: dict[str, ChangeKind] = {
        "first_person": "first person",
        "second_person": "second person",
    }
    return kinds.get(use.trait, "suffix" if use.trait == "suffix" else "politeness")


class Rewrite:
    def __init__(
        self, line: Line, target: Target, reasons: Mapping[Use | None, str], gap: str = ""
    ) -> None:
        """`reasons` has a sentence for each of the target's forms, and under None for its style.

        `gap` follows a new question mark within a speech.
        """
        self._gap = gap
        self.line, self.target, self._reasons = line, target, reasons
        self.parts = [PassagePlan(passage) for passage in line.passages]
        self.obstacle = ""
        """Why the line cannot take the whole voice, and so takes none of it."""
        firsts = {word_of(c.form) for u, c in target.forms.items() if u.trait == "first_person"}
        self._is_rough = not firsts.isdisjoint(WORDS["rough"])
        self.style = target.style or Style(polite=True)
        for part in self.parts:
            self._set_words(part)
            self._set_style(part)

    def _set_words(self, part: PassagePlan) -> None:
        passage, target = part.passage, self.target
        if target.dropped:
            reason = (
                "The sentence shows who is meant, and a translator would leave the pronoun out."
            )
            for pronoun, edit in omissions(passage.speech, passage.pronouns, passage.clauses):
                if passage.start + pronoun.start in target.dropped:
                    kind: ChangeKind = "first person" if pronoun.person == 1 else "second person"
                    part.words.append(WordEdit(edit, kind, reason, 0.7))
        if calls := target.calls:
            reason = f"This speaker calls this listener {calls.form}."
            for edit in kin_edits(passage, calls.form):
                part.words.append(WordEdit(edit, "second person", reason, calls.confidence))
        for use, choice in target.forms.items():
            start, end = (at - passage.start for at in use.span)
            if 0 <= start < len(passage.text) and choice.form != use.form:
                edit, kind = (
                    Edit(start, end, use.written_as(choice.form)),
                    kind_of(use, choice.form),
                )
                part.words.append(WordEdit(edit, kind, self._reasons[use], choice.confidence))

    def _set_style(self, part: PassagePlan) -> None:
        passage, target, style = part.passage, self.target, self.style
        if target.style:
            clauses, words, left = prepare(passage.speech, passage.clauses, style)
            is_turned = any(polite != style.polite for polite in self.line.styles)
            if left and (is_turned or not style.polite):
                form = "polite" if style.polite else "plain"
                self.obstacle = f"No safe {form} form was found for {left[0].of(passage.text)}."
            whose = "This speaker's role" if style.role else "Plain speech"
            reason = f"{whose} takes {'this' if style.role else 'the everyday'} word."
            part.words += [WordEdit(edit, "honorific", reason, self._confidence) for edit in words]
        else:
            clauses = [clause for clause in passage.clauses if self._clashes(clause)]
        for clause in clauses:
            if self._clashes(clause):  # Written anew, ございます is あります or です.
                clause = clause._replace(predicate=clause.predicate._replace(honorific=True))
                part.plans.append(Plan(clause, nearest_ending(clause, style)))
            elif self._may_touch(clause):
                part.plans.append(Plan(clause, nearest_ending(clause, style)))

    def _clashes(self, clause: Clause) -> bool:
        is_phrase = clause.predicate.kind == "phrase"
        return self._is_rough and not is_phrase and bool(_GOZAIMASU.search(clause.text))

    def _may_touch(self, clause: Clause) -> bool:
        stays_polite = self.style.polite and set(self.line.styles) == {True}
        if stays_polite and clause.text in ("だから", "でも") and not self.style.role:
            return False  # These go well enough with です・ます.
        is_open = self.target.is_full or self.target.endings is not None or self.style.role
        return bool(is_open) or clause.predicate.is_polite != self.style.polite

    @property
    def _confidence(self) -> float:
        return self.target.politeness.confidence if self.target.politeness else 1.0

    def _word_edits(self, part: PassagePlan) -> Iterator[WordEdit]:
        """Yield the edits to words, but for any that a clause or an earlier one has taken."""
        taken = {at for plan in part.plans for at in range(plan.clause.start, plan.clause.end)}
        for word in part.words:
            place = range(word.edit.start, word.edit.end)
            if taken.isdisjoint(place):
                taken.update(place)
                yield word

    def preview(self, part: PassagePlan) -> tuple[Speech, list[Span]]:
        """Return a passage as it now stands, for the model to read, and where each plan lies.

        A name that is called at the end of a sentence is cut off from it, as the model looks for
        final particles only before a stop.
        """
        edits: list[tuple[Edit, bool]] = [(word.edit, False) for word in self._word_edits(part)]
        for plan in part.plans:
            edits.append((restyle(plan.clause, self.style, plan.ending), True))
            if plan.clause.vocative:
                end = plan.clause.end
                edits.append((Edit(end, end + 1, plan.clause.mark or "。"), False))
        placed, shift = [], 0
        for (start, end, new), is_plan in sorted(edits):
            if is_plan:
                placed.append(Span(start + shift, start + shift + len(new.rstrip("？"))))
            shift += len(new) - (end - start)
        return Speech(apply(part.passage.text, (edit for edit, _ in edits))), placed

    def finish(self) -> tuple[list[Change], tuple[ParsedSpeech, ...]]:
        """Return the changes and the passages that they make; or none, and set `obstacle`."""
        changes, results = [], []
        for part in self.parts:
            passage, edits = part.passage, [*self._word_edits(part), *self._clause_edits(part)]
            edits = [w for w in edits if w.edit.new != passage.text[w.edit.start : w.edit.end]]
            text = apply(passage.text, (word.edit for word in edits))
            results.append(ParsedSpeech(text, passage.start) if edits else passage)
            changes += [
                Change(
                    span=passage.span(start, end),
                    new=new,
                    kind=kind,
                    speaker=self.line.speaker or "",
                    reason=reason,
                    confidence=confidence,
                    line=self.line.span,
                )
                for (start, end, new), kind, reason, confidence in edits
            ]
        if changes and not self.obstacle:
            self.obstacle = self._clash(results)
        return ([], self.line.passages) if self.obstacle else (changes, tuple(results))

    def _clash(self, results: list[ParsedSpeech]) -> str:
        """Read the result again, and return what in it does not go with the rest."""
        if self._is_rough and any(_GOZAIMASU.search(each.speech.text) for each in results):
            return "Its ございます has no safe form that goes with the speaker's first person."
        styles = Line(passages=tuple(results), speaker=None).styles if self.target.style else []
        is_plain = self.target.style and not self.style.polite
        if is_plain and any(_ENDS_POLITELY.search(each.speech.text) for each in results):
            styles = [True]
        if any(polite != self.style.polite for polite in styles):
            return "It would be left partly polite and partly plain."
        return ""

    def _clause_edits(self, part: PassagePlan) -> Iterator[WordEdit]:
        for plan in part.plans:
            clause, style = plan.clause, self._reasons.get(None, "This speaker is not so formal.")
            kind: ChangeKind = "honorific" if clause.predicate.honorific else "politeness"
            if kind == "politeness" and clause.predicate.is_polite == self.style.polite:
                kind, style = "ending", "This ending is nearer to the speaker's voice."
            edit = restyle(clause, self.style, plan.ending)
            if edit.new.endswith("？") and _RUNS_ON.match(part.passage.text, edit.end):
                edit = edit._replace(new=edit.new + self._gap)
            yield WordEdit(edit, kind, style, self._confidence)
