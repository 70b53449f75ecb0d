"""Who says "I" in each chapter.

A narrator is called by name in the dialogue and is missing from the narration. Each chapter is
scored for each such person, and the best path through the chapters changes narrator seldom.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, chain

from kowairo.arrays import viterbi
from kowairo.cast.identity import Identity
from kowairo.english import lexicon
from kowairo.english.tokens import NARRATION
from kowairo.mentions import Reading
from kowairo.mentions.names import Name
from kowairo.mentions.records import GrammaticalRole, Mention, MentionKind
from kowairo.mentions.syntax import is_introduced

Resolver = Callable[[Mention], Identity | None]

_CHANGE = 6.0
"""What a change of narrator costs within one story."""
_NUMBERED = re.compile(r"(?:chapter|part|book)\b|[ivxlc]+\b\W*$|\d", re.IGNORECASE)
_SHARED_CAST, _FEWEST_MENTIONS = 0.1, 15


def first_person_chapters(reading: Reading) -> list[bool]:
    """Say of each chapter whether its narrator takes part in the story."""
    document = reading.document
    count = len(document.book.chapters)
    own, others, tags, all_tags = ([0] * count for _ in range(4))
    for mention in reading.in_role(GrammaticalRole.SUBJECT):
        counts = own if mention.kind == MentionKind.NARRATOR else others
        counts[document.passages[mention.passage].chapter] += 1
    for tag in reading.tags:
        if tag and tag.adjacent:
            chapter = document.passages[tag.subject.passage].chapter
            all_tags[chapter] += 1
            tags[chapter] += tag.subject.kind == MentionKind.NARRATOR
    in_earnest = 40 * sum(tags) > sum(all_tags) or sum(own) > sum(others) / 3
    if not in_earnest:
        return [12 * tags[c] > all_tags[c] for c in range(count)]
    return [tags[c] > 0 or (30 if own[c] > 1 else 8) * own[c] > others[c] for c in range(count)]


def stories(reading: Reading, who: Resolver) -> list[int]:
    """Number each chapter's story. In an anthology, a new title brings a new set of people."""
    document = reading.document
    met = [Counter[Identity]() for _ in document.book.chapters]
    for mention in reading.in_role(GrammaticalRole.SUBJECT):
        if mention.kind == MentionKind.NAME and (person := who(mention)):
            met[document.passages[mention.passage].chapter][person] += 1
    starts, earlier = [], Counter[Identity]()
    for number, chapter in enumerate(document.book.chapters):
        later = sum(met[number : number + 3], Counter[Identity]())
        sides = (earlier, met[number] if met[number].total() >= _FEWEST_MENTIONS else later)
        common = sides[0].keys() & sides[1].keys()
        is_new = not _NUMBERED.match(chapter.title) and all(
            side.total() >= _FEWEST_MENTIONS
            and sum(side[person] for person in common) < _SHARED_CAST * side.total()
            for side in sides
        )
        starts.append(is_new)
        earlier = met[number] + (Counter() if is_new else earlier)
    return list(accumulate(map(int, starts)))


def find_narrators(
    reading: Reading, who: Resolver, first_person: Sequence[bool], story: Sequence[int]
) -> list[Identity | None]:
    """Return each chapter's narrator, or None where the book does not name one."""
    scores = _scores(reading, who)
    narrators: list[Identity | None] = [None] * len(first_person)
    # What it costs to give a narrator any name. In much dialogue, one stray call proves nothing.
    naming = min(0.9 + len(reading.tags) / 60, 2.5)
    for number in set(story):
        chapters = [c for c, told in enumerate(first_person) if told and story[c] == number]
        for chapter, narrator in zip(
            chapters, _best_path([scores[c] for c in chapters], naming), strict=True
        ):
            narrators[chapter] = narrator
    return narrators


def _best_path(scores: Sequence[dict[Identity, float]], naming: float) -> list[Identity | None]:
    hopefuls = Counter[Identity]()
    for score in scores:
        hopefuls.update({p: s for p, s in score.items() if s > 0 and p.names})
    states: list[Identity | None] = [None, *(person for person, _ in hopefuls.most_common(16))]
    start = [0.0, *[-naming] * (len(states) - 1)]
    rows = [[score.get(state, 0) if state else 0 for state in states] for score in scores]
    return [states[state] for state in viterbi(start, rows, [_CHANGE] * len(rows))]


def _scores(reading: Reading, who: Resolver) -> list[dict[Identity, float]]:
    document = reading.document
    scores: list[dict[Identity, float]] = [{} for _ in document.book.chapters]
    spoke = {
        document.passages[tag.subject.passage].paragraph: tag.subject.kind == MentionKind.NARRATOR
        for tag in reading.tags
        if tag and tag.adjacent
    }
    for mention in reading.mentions:
        if (
            (person := who(mention))
            and mention.kind != MentionKind.NARRATOR
            and _can_narrate(mention)
        ):
            chapter = document.passages[mention.passage].chapter
            scores[chapter][person] = scores[chapter].get(person, 0) + _sign(
                reading, mention, spoke
            )
    # In the book's order, which breaks ties. A set's would differ from run to run.
    everyone = {person: person.names for person in dict.fromkeys(chain(*scores))}
    for part, score in zip(document.book.chapters, scores, strict=True):
        for person in _heading(part.title, everyone):
            # A chapter may also be named after someone whom its narrator describes.
            score[person] = score.get(person, 0) + _CHANGE * (1 if score.get(person, 0) < 0 else 2)
    return scores


def _can_narrate(mention: Mention) -> bool:
    return (
        mention.kind != MentionKind.NAME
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
        return -1.5 if mention.role == GrammaticalRole.SUBJECT else -0.4
    if mention.role != GrammaticalRole.VOCATIVE:
        return -0.3 * own_turn
    if own_turn:
        return -2.0
    return 1.5 if spoke.get(passage.paragraph - 1) or spoke.get(passage.paragraph + 1) else 0.4


def _heading(title: str, people: Mapping[Identity, Sequence[Name]]) -> list[Identity]:
    """Return those to whom a chapter's title gives it: "Two: Nora", "Told by the Doctor"."""
    words = re.findall(r"[^\W\d_]+", title.lower())
    parts = tuple(w for w in words if w not in lexicon.NUMBERS and not _NUMBERED.fullmatch(w))
    if not re.search(r"narrat|diary|journal|told by|statement|account", " ".join(words)):
        found = [p for p, names in people.items() for name in names if name.parts == parts]
        return list(dict.fromkeys(found)) if parts else []
    opening = {lexicon.TITLES.get(word, word) for word in words[:8] if word in parts}
    offices = opening & lexicon.OFFICES
    return [
        person
        for person, names in people.items()
        if any(name.title in offices or not opening.isdisjoint(name.parts) for name in names)
    ]
