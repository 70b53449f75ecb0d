"""Who says "I" in each chapter.

A narrator is called by name in the dialogue and is missing from the narration. Each chapter is
scored for each such person, and the best path through the chapters changes narrator seldom.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from kowairo.cast.identity import Identity
from kowairo.english import lexicon
from kowairo.english.document import NARRATION
from kowairo.english.mentions import Kind, Mention, Role
from kowairo.english.reading import Reading
from kowairo.english.roles import is_introduced

Resolver = Callable[[Mention], Identity | None]

_CHANGE = 6.0


def first_person_chapters(reading: Reading) -> list[bool]:
    """Say of each chapter whether its narrator takes part in the story."""
    document = reading.document
    count = len(document.book.chapters)
    own, others, tags, all_tags = ([0] * count for _ in range(4))
    for mention in reading.mentions:
        if mention.role == Role.SUBJECT:
            counts = own if mention.kind == Kind.NARRATOR else others
            counts[document.passages[mention.passage].chapter] += 1
    for tag in reading.tags:
        if tag and tag.adjacent:
            chapter = document.passages[tag.subject.passage].chapter
            all_tags[chapter] += 1
            tags[chapter] += tag.subject.kind == Kind.NARRATOR
    in_earnest = 40 * sum(tags) > sum(all_tags) or sum(own) > sum(others) / 3
    if not in_earnest:
        return [12 * tags[c] > all_tags[c] for c in range(count)]
    return [tags[c] > 0 or (30 if own[c] > 1 else 8) * own[c] > others[c] for c in range(count)]


def find_narrators(
    reading: Reading, who: Resolver, first_person: Sequence[bool]
) -> list[Identity | None]:
    """Return each chapter's narrator, or None where the book does not name one."""
    scores = _scores(reading, who)
    chapters = [c for c, told in enumerate(first_person) if told]
    hopefuls = Counter[Identity]()
    for chapter in chapters:
        hopefuls.update({p: s for p, s in scores[chapter].items() if s > 0})
    states: list[Identity | None] = [None, *(person for person, _ in hopefuls.most_common(16))]
    totals = [0.0, *[-0.9] * (len(states) - 1)]
    origins = []
    for chapter in chapters:
        best = max(range(len(states)), key=totals.__getitem__)
        origins.append([s if t >= totals[best] - _CHANGE else best for s, t in enumerate(totals)])
        totals = [
            max(total, totals[best] - _CHANGE) + (scores[chapter].get(state, 0) if state else 0)
            for state, total in zip(states, totals, strict=True)
        ]
    narrators: list[Identity | None] = [None] * len(first_person)
    state = max(range(len(states)), key=totals.__getitem__)
    for chapter, origin in zip(reversed(chapters), reversed(origins), strict=True):
        narrators[chapter], state = states[state], origin[state]
    return narrators


def _scores(reading: Reading, who: Resolver) -> list[dict[Identity, float]]:
    document = reading.document
    scores: list[dict[Identity, float]] = [{} for _ in document.book.chapters]
    spoke = {
        document.passages[tag.subject.passage].paragraph: tag.subject.kind == Kind.NARRATOR
        for tag in reading.tags
        if tag and tag.adjacent
    }
    for mention in reading.mentions:
        if mention.kind != Kind.NARRATOR and (person := who(mention)) and _can_narrate(mention):
            chapter = document.passages[mention.passage].chapter
            scores[chapter][person] = scores[chapter].get(person, 0) + _sign(
                reading, mention, spoke
            )
    for part, score in zip(document.book.chapters, scores, strict=True):
        for person in score:
            score[person] += _CHANGE * _heads(part.title, person)
    return scores


def _can_narrate(mention: Mention) -> bool:
    return (
        mention.kind != Kind.NAME
        or not set(mention.name.parts) <= lexicon.ADDRESS_TERMS
        or bool(mention.name.title)
    )


def _sign(reading: Reading, mention: Mention, spoke: dict[int, bool]) -> float:
    """Weigh one mention as evidence that its person narrates."""
    document = reading.document
    passage = document.passages[mention.passage]
    before = document.lower[max(mention.first - 3, 0) : mention.first]
    own_turn = spoke.get(passage.paragraph, False)
    apposed = before[1:] == ["i", ","] and before[0] not in lexicon.TAG_VERBS
    if is_introduced(document.lower, mention.first) or (
        apposed and document.lower[mention.stop] == ","
    ):
        return 2 * _CHANGE if passage.quote == NARRATION or own_turn else 0.0
    if passage.quote == NARRATION:
        if before[1:] == ["called", "me"]:
            return 1.0
        return -1.5 if mention.role == Role.SUBJECT else -0.4
    if mention.role != Role.VOCATIVE:
        return -0.3 * own_turn
    if own_turn:
        return -2.0
    return 1.5 if spoke.get(passage.paragraph - 1) or spoke.get(passage.paragraph + 1) else 0.4


def _heads(title: str, person: Identity) -> bool:
    """Whether a chapter's title gives it to a person: "Nora's Diary", "Told by the Doctor"."""
    words = re.findall(r"[^\W\d_]+", title.lower())
    if not re.search(r"narrat|diary|journal|told by|statement|account", title.lower()):
        words = [w for w in words if w != "chapter"] if len(words) < 4 else []
        return any(list(name.parts) == words for name in person.names if name.parts)
    words = [lexicon.TITLES.get(word, word) for word in words[:8]]
    return any(
        (name.title in lexicon.OFFICES and name.title in words)
        or not set(name.parts).isdisjoint(words)
        for name in person.names
    )
