"""Final particles and honorific verbs, where the voice model expects them of a speaker.

Taking the likeliest ending of each sentence would give nearly none, and sampling would give another
book at each run. So each speaker gets the expected number, in the sentences that rank highest.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path

from kowairo.analysis import Analysis
from kowairo.japanese import honorifics
from kowairo.japanese.grammar import WORDS
from kowairo.japanese.masks import mask_endings, mask_voice
from kowairo.japanese.styles import describe, may_follow, suits
from kowairo.revoice.rewrite import Plan, Rewrite
from kowairo.voices.model import Turn, fill


def set_honorifics(analysis: Analysis, rewrites: Sequence[Rewrite], weights: Path) -> None:
    turns, waiting = [], []
    for rewrite in rewrites:
        speech = rewrite.passage.reading.speech
        if not rewrite.choice.style.polite:
            continue
        raised = [honorifics.courteous(speech, plan.clause) for plan in rewrite.plans]
        if any(raised):
            words, placed = rewrite.preview()
            masked = mask_voice(words)
            verbs = {
                words[m.first].start: n for n, m in enumerate(masked.masks) if m.kind == "verb"
            }
            turns.append(Turn(masked, *rewrite.passage.pair))
            waiting.append(
                [
                    (plan, clause, verbs[start])
                    for plan, (start, _), clause in zip(rewrite.plans, placed, raised, strict=True)
                    if clause and start in verbs
                ]
            )
    for turn, plans, answers in zip(turns, waiting, fill(analysis, turns, weights), strict=True):
        for plan, clause, mask in plans:
            odds, everyday = answers[mask], turn.speech.masks[mask].usual
            honorific = clause.predicate.polite.rpartition("ま")[0]
            if odds.get(honorific, 0) > odds.get(everyday, 0):
                plan.clause = clause


_ASKED_SHARE = 1 / 3
"""The least share of sentences that get an ending which the user has asked for."""
_NEAR_MOODS = {"agree": "tell", "wonder": "ask"}
_UNSEEN = 1e-4
_RATE = 1.3
"""Makes up for the requests, guesses and exclamations to which no particle can safely be added."""


@dataclass(slots=True)
class Place:
    rewrite: Rewrite
    index: int
    """Among the passage's plans."""
    odds: dict[str, float]
    """The probability of each ending that may stand here, that of none among them."""

    @property
    def plan(self) -> Plan:
        return self.rewrite.plans[self.index]

    @property
    def neighbours(self) -> set[str]:
        """The endings of the clauses on either side, since わ。わ。わ。 is a caricature."""
        return {plan.ending for plan in self.rewrite.plans[max(0, self.index - 1) : self.index + 2]}

    @property
    def chance(self) -> float:
        return 1 - self.odds[""]


def set_endings(analysis: Analysis, rewrites: Sequence[Rewrite], weights: Path) -> None:
    statements: defaultdict[tuple[str, tuple[str, ...] | None], list[Place]] = defaultdict(list)
    for place in _places(analysis, rewrites, weights):
        plan, asked = place.plan, place.rewrite.choice.endings
        best = max(place.odds, key=lambda ending: (bool(ending and asked), place.odds[ending]))
        if plan.clause.mood == "tell" and (
            not plan.ending or asked is None or plan.ending in asked
        ):
            statements[place.rewrite.passage.speaker, asked].append(place)
        else:
            plan.ending = best
    for (_, asked), places in statements.items():
        _share_out(places, ceil(_ASKED_SHARE * len(places)) if asked else 0)


def _share_out(places: Sequence[Place], least: int) -> None:
    """Add endings to one speaker's statements, until they have the expected number of each."""
    wanted: defaultdict[str, float] = defaultdict(float)
    for place in places:
        for ending, probability in place.odds.items():
            wanted[ending] += probability
    used = Counter(place.plan.ending for place in places)
    missing = max(least, round(_RATE * (len(places) - wanted[""]))) - (len(places) - used[""])
    for place in sorted(places, key=lambda place: -place.chance):
        if missing <= 0:
            return
        options = [ending for ending in place.odds if ending and ending not in place.neighbours]
        if options and not place.plan.ending:
            best = max(options, key=lambda e: place.odds[e] * (wanted[e] + 1) / (used[e] + 1))
            place.plan.ending = best
            used[best] += 1
            missing -= 1


def _places(analysis: Analysis, rewrites: Sequence[Rewrite], weights: Path) -> Iterator[Place]:
    turns, waiting = [], []
    for rewrite in rewrites:
        if not any(_options(rewrite, plan) for plan in rewrite.plans):
            continue
        words, placed = rewrite.preview()
        masked = mask_endings(words)
        ends = {words[m.stop - 1].end: n for n, m in enumerate(masked.masks) if m.kind == "ending"}
        turns.append(Turn(masked, *rewrite.passage.pair))
        waiting.append(
            (rewrite, [(n, ends[span.end]) for n, span in enumerate(placed) if span.end in ends])
        )
    for (rewrite, plans), answers in zip(waiting, fill(analysis, turns, weights), strict=True):
        for index, mask in plans:
            if options := _options(rewrite, rewrite.plans[index]):
                yield Place(rewrite, index, _odds(answers[mask], options, rewrite.choice.endings))


def _odds(
    answer: dict[str, float], options: Sequence[str], asked: Sequence[str] | None
) -> dict[str, float]:
    odds = {ending: answer.get(ending, 0) + _UNSEEN for ending in options}
    if asked and (own := [ending for ending in options if ending]):
        # The user's endings stand wherever the model expects any.
        odds |= dict.fromkeys(own, (1 + _UNSEEN - answer.get("", 0)) / len(own))
    total = sum(odds.values())
    return {ending: probability / total for ending, probability in odds.items()}


def _options(rewrite: Rewrite, plan: Plan) -> list[str]:
    """Return the endings that a clause may have, or none if it has no choice."""
    clause, style, asked = plan.clause, rewrite.choice.style, rewrite.choice.endings
    if clause.place != "final" or clause.link or not clause.addressed:
        return []
    if asked is not None:
        fits = [e for e in asked if e and _may_be_asked(rewrite, plan, e)]
        if clause.mood == "tell":
            return ["", *fits] if clause.is_statement else []
        return fits if plan.ending not in asked else []
    if clause.mood == "ask":
        # The draft's own plain questions are left as they are.
        is_open = (clause.has_question_mark or clause.asks_what) and not clause.protests
        changed = clause.predicate.is_polite and not style.polite and is_open
        table = WORDS["question_endings"] if changed and style.manner == "masculine" else ()
        return [e for e in sorted(table) if may_follow(clause, style, e)]
    if not clause.is_statement:
        return []
    table = WORDS["polite_endings"] if style.polite else WORDS["plain_endings"]
    return ["", *(e for e in sorted(table) if may_follow(clause, style, e) and suits(e, style))]


def _may_be_asked(rewrite: Rewrite, plan: Plan, ending: str) -> bool:
    """A user who asks for ね or かしら wants them in plain statements and questions."""
    clause, mood = plan.clause, describe(ending).mood
    if _NEAR_MOODS.get(mood) == clause.mood:
        clause = clause._replace(mood=mood)
    return may_follow(clause, rewrite.choice.style, ending)
