"""What is to be done about each line of a draft: which voice it takes, or why it is left."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from statistics import fmean

from kowairo.analysis import DOUBTFUL_BELOW, Analysis
from kowairo.analysis.voices import Habit
from kowairo.book import Span
from kowairo.files.memo import NO_MEMO, Memo
from kowairo.revoice import belief
from kowairo.revoice.address import Addresser
from kowairo.revoice.choices import Choice, Chooser
from kowairo.revoice.habits import Habits, english_odds, is_sure, likely_speakers
from kowairo.revoice.lines import PLAIN, POLITE, Line, Use, word_of
from kowairo.revoice.omission import unneeded
from kowairo.revoice.rewrite import Target
from kowairo.revoice.slips import Slip, find_slips, is_reported

SURE = 0.7
"""The confidence from which a slip is mended. Below it, the slip is only pointed out."""
_HABIT = {"first_person": 2}
"""The other uses that it takes to mend a slip. Other traits vary more, and take four."""
_SHOWN, _WEAK_SHOWN = 0.1, 0.28
"""The confidence from which a slip is pointed out: more for politeness, or on one use."""
_OVERRULING = 0.75
_ONE_MANNER = 0.75
"""The share of a line's likely speakers who must all be feminine in manner, or all not."""
_PLAINLY = 0.9
"""The probability at which a line's voice overrules the English on who speaks."""

_Voices = dict[int, dict[str, float]]
"""By line, the probability of each speaker."""


class Planner:
    """Reads a whole draft once, and then answers for each line on its own."""

    def __init__(
        self,
        analysis: Analysis,
        lines: Sequence[Line],
        earlier: Sequence[Habit],
        spellings: Mapping[str, Sequence[str]],
        *,
        rewrite: bool,
        uneven_from: int | None = None,
        memo: Memo = NO_MEMO,
        inputs: object = None,
    ) -> None:
        """With a `memo`, `inputs` must be all that the lines are made from, and `earlier`."""
        self._memo, whole = memo, memo.given(inputs)
        self._unneeded: dict[int, frozenset[int]] = {}
        self._names = {character.id: character.name for character in analysis.characters}
        self.flat = [True] * len(lines)
        if not rewrite:
            self.flat = whole("flat", list[bool], lambda: belief.flat_lines(lines))
        self.uneven = {
            index
            for index, line in enumerate(lines)
            if uneven_from is not None and line.span.start >= uneven_from and not self.flat[index]
        }
        """The lines of a machine that gave voices, but lost them from line to line."""
        self.flat = [is_flat or index in self.uneven for index, is_flat in enumerate(self.flat)]
        self.drifting = belief.drifting(self._sure(lines, flat=False))
        if "politeness" in self.drifting:
            self.flat = [True] * len(lines)
        self._voices = whole("voices", _Voices, lambda: self._likely_speakers(lines, earlier))
        self.lines = [self._settled(index, line) for index, line in enumerate(lines)]
        believed = [self._without_drift(line) for line in self._sure(self.lines, flat=False)]
        self.learned = Habits(believed)
        self.habits = Habits(believed, earlier) if earlier else self.learned
        self.chooser, self._spellings = self._chooser(analysis), spellings
        self._respectful = {
            (line.speaker, line.listener)
            for line in (self.lines[index] for index in self.uneven)
            if line.is_respectful or line.is_titled
        }
        self._dropped = belief.overused(self._sure(self.lines, flat=True))
        self.slips: defaultdict[int, dict[Use, Choice]] = defaultdict(dict)
        """By line, each use that breaks a habit, and what was probably meant."""
        # Counts saved from this book may hold the very slips that are looked for.
        others = [habit for habit in earlier if not habit.is_this_book]
        habits = self.habits if others == [*earlier] else Habits(believed, others)
        self._find_slips(habits, whole, flat=False)
        self._find_slips(Habits(self._sure(self.lines, flat=True)), whole, flat=True)

    def amended(self, analysis: Analysis, lines: list[Line]) -> "Planner":
        """Return a copy with other voice sheets, in which some lines have other speakers."""
        same = {index for index, line in enumerate(lines) if line is self.lines[index]}
        other = copy(self)
        other.lines, other._voices = lines, {i: v for i, v in self._voices.items() if i in same}
        other.slips = defaultdict(dict, {i: s for i, s in self.slips.items() if i in same})
        other._memo, other._unneeded = NO_MEMO, {}
        other._names = self._names | {c.id: c.name for c in analysis.characters}
        other.chooser = other._chooser(analysis)
        return other

    def _likely_speakers(self, lines: Sequence[Line], earlier: Sequence[Habit]) -> _Voices:
        habits = Habits(self._sure(lines, flat=False), earlier)
        return {
            index: likely_speakers(lines, index, habits)
            for index, line in enumerate(lines)
            if not (self.flat[index] or self.drifting or line.obstacle)
            and not (line.confirmed or line.is_narration)
        }

    def _chooser(self, analysis: Analysis) -> Chooser:
        unbelieved = self._sure(self.lines, flat=None if self.drifting else True)
        chooser = Chooser(
            analysis, self.habits, unbelieved, uneven=bool(self.uneven), memo=self._memo
        )
        chooser.share_out([line for line in self.lines if is_sure(line)])
        return chooser

    def _sure(self, lines: Sequence[Line], *, flat: bool | None) -> list[Line]:
        rows = zip(lines, self.flat, strict=True)
        return [line for line, is_flat in rows if is_sure(line) and flat in (None, is_flat)]

    def _without_drift(self, line: Line) -> Line:
        kept = tuple(use for use in line.uses if use.trait not in self.drifting)
        return replace(line, uses=kept) if self.drifting else line

    def _settled(self, index: int, line: Line) -> Line:
        """Let the Japanese settle a speaker whom the English leaves in doubt."""
        odds = self._voices.get(index)
        if not odds or line.certainty >= DOUBTFUL_BELOW:
            return line
        best = max(odds, key=odds.__getitem__)
        needed = DOUBTFUL_BELOW if best == line.speaker else _PLAINLY
        return _given_to(line, best, odds[best]) if odds[best] >= needed else line

    def _find_slips(self, habits: Habits, memo: Memo, *, flat: bool) -> None:
        indexes = [index for index, is_flat in enumerate(self.flat) if is_flat == flat]
        lines = [self.lines[index] for index in indexes]
        found = defaultdict(list)
        for slip in memo(flat, list[Slip], lambda: list(find_slips(lines, habits))):
            found[slip.line, slip.use.trait, slip.use.form, slip.use.other].append(slip)
        # The same form twice in a line is one slip, to be mended in both places or in neither.
        for (at, trait, _, other), slips in found.items():
            form, confidence = slips[0].expected, round(fmean(s.confidence for s in slips), 3)
            speaker = lines[at].speaker
            seen = habits.of(speaker, trait, other)[form]
            if trait == "first_person" or not seen:
                seen = max(seen, habits.of(speaker, trait)[form])
            if confidence >= (_WEAK_SHOWN if trait == "politeness" or seen < 2 else _SHOWN):
                choice = Choice(form, confidence, "translator", seen)
                self.slips[indexes[at]] |= {slip.use: choice for slip in slips}

    def is_left(self, line: Line) -> bool:
        """Return whether the user wants a line as it is drafted."""
        return bool(self.chooser.setting(line, "as_drafted"))

    def target(self, index: int) -> Target | str:
        """Return the voice that a line is to have, or a sentence on why it is left."""
        line = self.lines[index]
        if self.is_left(line):
            return Target()
        if not (is_sure(line) or self.flat[index] or self._matters(index)):
            return Target()
        if line.obstacle:
            return line.obstacle
        if not self.chooser.sheet(line.speaker):
            return "Its speaker is unknown."
        if self.flat[index]:
            return self._addressed(index, self._whoever_speaks(index, line))
        if line.certainty < DOUBTFUL_BELOW:
            return _DOUBTFUL
        mended = {
            use: choice
            for use, choice in self.slips[index].items()
            if choice.confidence >= SURE
            and choice.seen >= _HABIT.get(use.trait, 4)
            and line.stands_apart(use)
        }
        if line.is_narration:
            mended = {use: c for use, c in mended.items() if not is_reported(line, use)}
        if not any(use.trait != "politeness" for use in mended):
            mended = {}  # A shift of register alone may be meant.
            odds = self._voices.get(index, {})
            if others := [who for who, p in odds.items() if p >= _PLAINLY and who != line.speaker]:
                names = self._names[others[0]], self._names[line.speaker or ""]
                return "Its voice is that of {}, though the English points to {}.".format(*names)
        return self._addressed(index, self._believed(line, mended))

    def _addressed(self, index: int, target: Target | str) -> Target | str:
        """Add the form of address. A guessed one gives way to the translator's own pronoun."""
        line, addresser = self.lines[index], Addresser(self.chooser, self.lines, self._spellings)
        calls = addresser.calls(index, line, guesses=self.flat[index] and not line.has_role)
        if isinstance(target, str) or not calls:
            return target
        is_shown = self.habits.of(line.speaker, "second_person", line.listener)
        for_you = calls.source == "user" or not is_shown
        forms = addresser.forms(line, calls, target.forms, for_you=for_you)
        return replace(target, forms=forms, calls=calls)

    def _matters(self, index: int) -> bool:
        """Return whether anything might change in a believed line, if it were not in doubt."""
        speakers = english_odds(self.lines, index)
        sheets = filter(None, map(self.chooser.sheet, speakers))
        is_set = any(s.fixed or s.later or any(a.fixed for a in s.toward.values()) for s in sheets)
        return is_set or bool(self.drifting or self.slips[index])

    def _believed(self, line: Line, mended: dict[Use, Choice]) -> Target | str:
        """Mend the sure slips of a line that has a voice, and obey the user."""
        chooser, forms = self.chooser, {}
        politeness = None if line.is_narration else chooser.politeness_as_set(line)
        for use in line.uses:
            if use.trait == "politeness":
                politeness = politeness or mended.get(use)
                continue
            choice = chooser.as_set(line, use) or mended.get(use)
            if not choice and use.trait in self.drifting:
                choice = chooser.form(line, use, polite=all(line.styles), titled=line.is_titled)
            if choice and choice.form != use.form:
                forms[use] = choice
        if line.has_role and any(_leaves_role(use, choice) for use, choice in forms.items()):
            return _ROLE
        endings = None if line.is_narration else chooser.endings(line)
        role = None if line.is_narration else chooser.role_as_set(line)
        if role and line.has_role and role.name not in ("elder", "royal"):
            return _OLD_STYLE
        if role and not politeness and len(set(line.styles)) != 1:
            politeness = chooser.guess(line, "politeness", line.listener)
        polite = politeness.form == POLITE if politeness else all(line.styles)
        is_styled = politeness or role or (endings is not None and len(set(line.styles)) == 1)
        style = chooser.style(line, polite=polite) if is_styled else None
        return Target(forms=forms, politeness=politeness, style=style, endings=endings)

    def _whoever_speaks(self, index: int, line: Line) -> Target | str:
        """A doubtful speaker is no obstacle if enough of those who may speak would say it alike."""
        target = self._flat(index, line)
        if line.certainty >= DOUBTFUL_BELOW:
            return target
        rivals = english_odds(self.lines, index).items()
        others = [_given_to(line, who, p) for who, p in rivals if who != line.speaker]
        others = [x for x in others if self.chooser.sheet(x.speaker) and not self.is_left(x)]
        options = [(line.certainty, target), *((x.certainty, self._flat(index, x)) for x in others)]
        if sum(p for p, each in options if _outline(each) == _outline(target)) >= DOUBTFUL_BELOW:
            return target
        known = [(p, each) for p, each in options if isinstance(each, Target)]
        return _in_common(line, known, self.chooser.plain_from) or _DOUBTFUL

    def _flat(self, index: int, line: Line) -> Target | str:
        chooser = self.chooser
        if line.has_role:
            return self._believed(line, {})
        politeness, keeps_style = chooser.politeness_as_set(line), False
        if not politeness:
            politeness = chooser.guess(line, "politeness", line.listener)
            keeps_style = index in self.uneven and self._may_stand(line, politeness)
            is_cry = any(c.is_loud and not c.predicate.is_polite for c in line.finals)
            if is_cry if politeness.form == POLITE else line.is_respectful:
                return self._believed(line, {})
        polite = any(line.styles) if keeps_style and line.styles else politeness.form == POLITE
        forms = {
            use: choice
            for use in line.uses
            if use.trait != "politeness"
            and (choice := chooser.form(line, use, polite=polite, titled=line.is_titled))
            and choice.form != use.form
        }
        if line.is_narration:
            return Target(forms=forms)
        dropped = self._unneeded_in(index) - self._showing_settings(line)
        if keeps_style and chooser.endings(line) is None and not chooser.role_as_set(line):
            return Target(forms=forms, dropped=dropped)
        return Target(
            forms=forms,
            politeness=politeness,
            style=chooser.style(line, polite=polite, guesses=True),
            is_full=True,
            endings=chooser.endings(line),
            dropped=dropped,
        )

    def _unneeded_in(self, index: int) -> frozenset[int]:
        if index not in self._unneeded:
            lines = self.lines[max(0, index - 1) : index + 2]
            around = [(x.span, x.speaker, x.english, x.is_narration) for x in lines]
            inputs = "unneeded", self.lines[index].texts, around, sorted(self._dropped)
            self._unneeded[index] = self._memo(
                inputs, frozenset[int], lambda: unneeded(self.lines, index, self._dropped)
            )
        return self._unneeded[index]

    def _showing_settings(self, line: Line) -> set[int]:
        """Return where a line first has each pronoun that the user has set, so that it is seen."""
        starts = {use.trait: use.span.start for use in reversed(line.uses) if use.pronoun}
        return {start for trait, start in starts.items() if self.chooser.setting(line, trait)}

    def _may_stand(self, line: Line, choice: Choice) -> bool:
        """Return whether a line of an uneven draft keeps its style and its endings.

        The machine chose the plain style by reading the scene, so it takes much to overrule that.
        """
        if choice.form != POLITE:
            return not any(line.styles) or (line.speaker, line.listener) in self._respectful
        return all(line.styles) or choice.confidence < (0.5 if any(line.styles) else _OVERRULING)


_DOUBTFUL = "Its speaker is doubtful."
_ROLE = "Another first person would not go with its endings."
_OLD_STYLE = "It has the endings of another role, such as じゃ, which cannot be taken out safely."


def _leaves_role(use: Use, choice: Choice) -> bool:
    """Return whether a change would take わし away and leave its じゃ standing."""
    is_other = word_of(use.form) == "わし" != word_of(choice.form)
    return is_other and choice.source != "user"


def _given_to(line: Line, speaker: str, certainty: float) -> Line:
    listener = line.speaker if speaker == line.listener else line.listener
    return line.said_by(speaker, listener, certainty)


def _outline(target: Target | str) -> object:
    """Return what two targets share if they write a line alike, the choice of particles aside."""
    if isinstance(target, str):
        return target
    style = target.style and (target.style.polite, target.style.manner == "feminine")
    return {use.span: choice.form for use, choice in target.forms.items()}, style, target.endings


def _in_common(line: Line, options: Sequence[tuple[float, Target]], needed: float) -> Target | None:
    """Return the plain style, with no particle added, if whoever speaks would probably have it.

    `options` has the probability of each speaker, and their target. A pronoun changes only if
    enough of them agree.
    """
    styled = [(p, t.politeness, t.style) for p, t in options if t.politeness and t.style]
    chance = sum(p * (c.confidence if c.form == PLAIN else 1 - c.confidence) for p, c, _ in styled)
    known = sum(p for p, _ in options)
    plain = [(p, style) for p, _, style in styled if not style.polite]
    if not plain or known < DOUBTFUL_BELOW or chance < needed * known:
        return None
    style = max(plain, key=lambda row: row[0])[1]._replace(role=None)
    alike = (p for p, _, s in styled if (s.manner == "feminine") == (style.manner == "feminine"))
    if sum(alike) < _ONE_MANNER * sum(p for p, _, _ in styled):
        if any(c.slot not in ("verb", "inflected") or c.mood == "ask" for c in line.finals):
            return None
        style = style._replace(manner="neutral")
    votes: defaultdict[tuple[Span, str], list[tuple[float, Choice]]] = defaultdict(list)
    for p, target in options:
        for use, chosen in target.forms.items():
            votes[use.span, chosen.form].append((p, chosen))
    agreed = {at: v[0][1] for (at, _), v in votes.items() if sum(p for p, _ in v) >= DOUBTFUL_BELOW}
    return Target(
        forms={
            u: agreed[u.span] for u in line.uses if u.trait != "politeness" and u.span in agreed
        },
        politeness=Choice(PLAIN, round(chance / known, 3), "model"),
        style=style,
        dropped=options[0][1].dropped,
        doubt="Its speaker is doubtful, so it has only what its likely speakers would all say.",
    )
