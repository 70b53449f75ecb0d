"""Final particles and honorific verbs, for lines that have no voice of their own.

The voice model's guess for each sentence is the prior, and the translator's own endings in that
kind of sentence outweigh it. Each sentence is decided alone, so that no line depends on another.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

from kowairo.japanese import honorifics
from kowairo.japanese.grammar import WORDS
from kowairo.japanese.masks import Masked, mask_endings, mask_voice
from kowairo.japanese.styles import Style, describe, may_follow, role_endings, suits
from kowairo.revoice.habits import ANYONE, Habits, sentence_kind
from kowairo.revoice.rewrite import PassagePlan, Plan, Rewrite
from kowairo.voices.model import Turn

Fill = Callable[[Sequence[Turn]], list[list[dict[str, float]]]]
"""Gives the probabilities of the words for each mask of each turn."""

_GUESS_WORTH, _DRAFT_WORTH = 12.0, 3.0
"""Pseudo-counts: of the guess against everyone's endings, and of both against the speaker's."""
_NEEDED = {False: (0.5, 0.35), True: (0.6, 0.5)}
"""The probability of a particle at which a sentence gets one, by whether it is polite and whether
it ends the speech. A plain speech that ends on a bare verb sounds like narration."""
_NEAR_MOODS = {"agree": "tell", "wonder": "ask"}
_UNSEEN = 1e-4


def set_honorifics(rewrites: Sequence[Rewrite], fill: Fill) -> None:
    """Raise a verb whose subject is the speaker or the listener, where the model prefers that."""
    turns, waiting = [], []
    for rewrite in (r for r in rewrites if r.target.is_full and r.style.polite):
        for part in rewrite.parts:
            raised = [honorifics.courteous(part.passage.speech, plan.clause) for plan in part.plans]
            if not any(raised):
                continue
            speech, placed = rewrite.preview(part)
            masked = mask_voice(speech.words)
            verbs = {
                speech.words[mask.first].start: number
                for number, mask in enumerate(masked.masks)
                if mask.kind == "verb"
            }
            turns.append(_turn(masked, rewrite))
            rows = zip(part.plans, placed, raised, strict=True)
            waiting.append([(p, new, verbs[at]) for p, (at, _), new in rows if new and at in verbs])
    for turn, plans, answers in zip(turns, waiting, fill(turns), strict=True):
        for plan, clause, mask in plans:
            odds, everyday = answers[mask], turn.speech.masks[mask].usual
            if odds.get(clause.predicate.polite.rpartition("ま")[0], 0) > odds.get(everyday, 0):
                plan.clause = clause


def _turn(masked: Masked, rewrite: Rewrite) -> Turn:
    return Turn(masked, rewrite.line.speaker or "", rewrite.line.listener, rewrite.line.english)


def set_endings(rewrites: Sequence[Rewrite], habits: Habits, fill: Fill) -> None:
    for rewrite in rewrites:
        if (asked := rewrite.target.endings) is not None:
            _set_asked(rewrite, asked)
    free = [r for r in rewrites if r.target.is_full and r.target.endings is None]
    for rewrite, part, index, guess in _guesses(free, fill):
        plan, style = part.plans[index], rewrite.style
        kind = sentence_kind(plan.clause, polite=style.polite)
        own, everyone = (habits.of(who, "ending", kind) for who in (rewrite.line.speaker, ANYONE))
        if style.manner == "masculine":  # The other speakers' uses of の are mostly women's.
            everyone = Counter({e: count for e, count in everyone.items() if e != "の"})
        odds = _odds(_options(plan, style, own), guess, own, everyone)
        # わ。わ。わ。 is a caricature.
        beside = {other.ending for other in part.plans[max(0, index - 1) : index + 2]} - {
            plan.ending
        }
        if plan.clause.mood == "tell" and not plan.ending:
            is_last = part is rewrite.parts[-1] and plan is part.plans[-1]
            others = {ending: p for ending, p in odds.items() if ending and ending not in beside}
            if others and sum(others.values()) >= _NEEDED[style.polite][is_last]:
                plan.ending = max(others, key=others.__getitem__)
        elif own.total() > 1 or (plan.clause.mood == "ask" and style.manner == "masculine"):
            plan.ending = max(odds, key=odds.__getitem__)
    for rewrite in (r for r in rewrites if r.style.role and r.target.endings is None):
        _set_by_role(rewrite)


def _set_by_role(rewrite: Rewrite) -> None:
    """Give a line its role's particles. A light role adds one to only some speeches."""
    plans, style = [plan for part in rewrite.parts for plan in part.plans], rewrite.style
    assert style.role
    turn = sum(rewrite.line.quotes[:1]) % 3
    closes = style.role.strength != "light" or turn < (1 if style.polite else 2)
    clauses, endings = [plan.clause for plan in plans], [plan.ending for plan in plans]
    for plan, ending in zip(
        plans, role_endings(clauses, endings, style, closes=closes), strict=True
    ):
        plan.ending = ending


def _odds(
    options: Sequence[str], guess: Mapping[str, float], own: Counter[str], everyone: Counter[str]
) -> dict[str, float]:
    odds = {ending: guess.get(ending, 0) + _UNSEEN for ending in options}
    for counts, worth in (Counter[str](), 1.0), (everyone, _GUESS_WORTH), (own, _DRAFT_WORTH):
        mass, seen = sum(odds.values()), sum(counts[ending] for ending in options)
        # However long the draft, its other speakers count for no more than the guess.
        scale = min(1.0, worth / (seen or 1)) if counts is everyone else 1.0
        odds = {e: scale * counts[e] + worth * p / mass for e, p in odds.items()}
    return {ending: p / sum(odds.values()) for ending, p in odds.items()}


def _has_choice(plan: Plan) -> bool:
    clause = plan.clause
    return (
        clause.place == "final" and not clause.link and clause.addressed and clause.slot != "phrase"
    )


def _guesses(
    rewrites: Sequence[Rewrite], fill: Fill
) -> Iterator[tuple[Rewrite, PassagePlan, int, dict[str, float]]]:
    """Yield the model's odds for the ending of each plan that has a choice."""
    turns, waiting = [], []
    for rewrite in rewrites:
        for part in (part for part in rewrite.parts if any(map(_has_choice, part.plans))):
            speech, placed = rewrite.preview(part)
            masked = mask_endings(speech)
            ends = {
                speech.words[mask.stop - 1].end: number
                for number, mask in enumerate(masked.masks)
                if mask.kind == "ending"
            }
            turns.append(_turn(masked, rewrite))
            waiting.append((rewrite, part, [ends.get(span.end) for span in placed]))
    for (rewrite, part, masks), answers in zip(waiting, fill(turns), strict=True):
        for index, mask in enumerate(masks):
            if mask is not None and _has_choice(part.plans[index]):
                yield rewrite, part, index, answers[mask]


def _options(plan: Plan, style: Style, own: Counter[str]) -> list[str]:
    """Return the endings that a clause may have. The first is the one that it has."""
    clause = plan.clause
    if clause.mood == "ask":
        is_open = (clause.has_question_mark or clause.asks_what) and not clause.protests
        is_turned = clause.predicate.is_polite and not style.polite
        table = (
            WORDS["question_endings"] if is_open and style.manner == "masculine" else frozenset()
        )
        # A question with no か needs its mark.
        shown = {e for e in own if e.startswith("か") or clause.has_question_mark}
        more = (
            (table | shown) if is_turned and not clause.protests and not clause.is_loud else set()
        )
    elif clause.mood == "agree":
        more = set(own)
    elif clause.is_statement:
        guessed = WORDS["polite_endings" if style.polite else "plain_endings"]
        # After a verb or an adjective, さ sounds dismissive, so it is never guessed there.
        shrugs = {"さ"} if clause.slot in ("verb", "inflected") else set()
        more = {*(guessed - shrugs), *own} - {""}
    else:
        more = set()
    fits = (e for e in sorted(more) if may_follow(clause, style, e) and suits(e, style))
    return list(dict.fromkeys([plan.ending, *fits]))


def _set_asked(rewrite: Rewrite, asked: Sequence[str]) -> None:
    """Put the user's endings in place of others, and at the end of two speeches in three."""
    plans = [plan for part in rewrite.parts for plan in part.plans if _has_choice(plan)]
    turn, last = sum(rewrite.line.quotes[:1]), None
    statements = [plan for plan in plans if plan.clause.is_statement]
    for number, plan in enumerate(plans):
        fits = [e for e in asked if e and e != last and _may_be_asked(plan, rewrite.style, e)]
        is_statement = any(plan is each for each in statements)
        if plan.ending in asked:
            pass
        elif is_statement:
            is_due = plan.ending or (plan is statements[-1] and turn % 3 < 2)
            plan.ending = fits[(turn // 3 + number) % len(fits)] if fits and is_due else ""
        elif fits and plan.clause.mood != "tell":
            plan.ending = fits[0]
        last = plan.ending


def _may_be_asked(plan: Plan, style: Style, ending: str) -> bool:
    """A user who asks for ね or かしら wants them in plain statements and questions."""
    clause, mood = plan.clause, describe(ending).mood
    if _NEAR_MOODS.get(mood) == clause.mood:
        clause = clause._replace(mood=mood)
    return may_follow(clause, style, ending)
