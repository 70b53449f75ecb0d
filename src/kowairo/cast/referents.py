"""Whom each name, description and "I" stands for, where its form alone does not say.

A narrator is called by name in the dialogue and is missing from the narration. Each chapter is
scored for each such person, and the best path through the chapters changes narrator seldom.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import product

from kowairo.cast.identity import Form, Identity, Usage, form_of
from kowairo.english import lexicon
from kowairo.english.tokens import NARRATION
from kowairo.mentions import Reading
from kowairo.mentions.records import GrammaticalRole, Mention, MentionKind
from kowairo.mentions.syntax import is_introduced

Referents = dict[int, Identity]
"""From the first token of a mention."""

_ANYWHERE = -1
_SCENE_GAP = 30
"""In paragraphs."""


def resolve(reading: Reading, people: Sequence[Identity]) -> Referents:
    owner = {form: person for person in people for form in person.forms}
    referents = {
        mention.first: person
        for mention in reading.mentions
        if (form := form_of(mention)) and (person := owner.get(form))
    }
    return referents | _office_holders(reading, referents) | _passers_by(reading, owner)


def is_vague(form: Form) -> bool:
    """Whether a description picks out someone only within a scene: the man, her mother."""
    described, name = form
    nouns = lexicon.GENERIC_NOUNS if name.title else lexicon.GENERIC_NOUNS | lexicon.KIN_NOUNS
    return described and name.parts[-1] in nouns


def _office_holders(reading: Reading, referents: Referents) -> Referents:
    """Give "the doctor" to the Dr. of those chapters, and "the lion" to the Lion."""
    passages = reading.document.passages
    holders: defaultdict[tuple[str, int], defaultdict[Identity, float]]
    holders = defaultdict(lambda: defaultdict(float))
    roles = {person: _roles(person) for person in set(referents.values())}
    for mention in reading.mentions:
        person = referents.get(mention.first) if mention.kind == MentionKind.NAME else None
        name, passage = mention.name, passages[mention.passage]
        # Someone who is only spoken of is not "the captain" of this scene.
        takes_part = mention.role in (GrammaticalRole.SUBJECT, GrammaticalRole.VOCATIVE)
        if person and name.parts and (takes_part or passage.quote == NARRATION):
            chapter = passage.chapter
            reach = (
                (_ANYWHERE, *range(max(chapter - 2, 0), chapter + 3)) if takes_part else [chapter]
            )
            for (role, share), near in product(roles[person].items(), reach):
                weight = 1 if role == name.title else share**2
                holders[role, near][person] += weight * (3 if near == chapter else 1)
    chiefs = {
        key: _chief(weights) for key, weights in holders.items() if sum(weights.values()) >= 1
    }
    found: Referents = {}
    for mention in reading.mentions:
        word = (mention.name.title, *mention.name.parts)[-1]
        is_title = mention.kind == MentionKind.NAME and not mention.name.parts
        if is_title or (
            mention.kind == MentionKind.DESCRIPTION and not is_vague(Form(True, mention.name))
        ):
            role = lexicon.TITLES.get(word, word)
            everyone = holders[role, _ANYWHERE]
            only = next(iter(everyone)) if len(everyone) == 1 and not is_title else None
            if person := chiefs.get((role, passages[mention.passage].chapter), only):
                found[mention.first] = person
    return found


def _chief(weights: Mapping[Identity, float]) -> Identity | None:
    """Return whoever has over two thirds of the weight."""
    person = max(weights, key=weights.__getitem__)
    return person if 3 * weights[person] > 2 * sum(weights.values()) else None


def _roles(person: Identity) -> dict[str, float]:
    """Return a person's offices, or the kind of creature that they are, and how often so called."""
    if offices := person.titles & lexicon.OFFICES:
        titled = Counter[str]()
        for form, usage in person.forms.items():
            titled[form.name.title] += usage.total
        return {office: titled[office] / person.count() for office in offices}
    return {name.parts[-1]: 1.0 for name in person.names if name.parts and person.takes_article}


def _passers_by(reading: Reading, owner: dict[Form, Identity]) -> Referents:
    """Make a new person of "the man" in each stretch of the book where he is heard of."""
    passages = reading.document.passages
    runs: defaultdict[Form, list[list[Mention]]] = defaultdict(list)
    for mention in reading.mentions:
        if (form := form_of(mention)) and is_vague(form) and form not in owner:
            here = passages[mention.passage]
            last = passages[runs[form][-1][-1].passage] if runs[form] else None
            if not last or (
                here.chapter > last.chapter and here.paragraph > last.paragraph + _SCENE_GAP
            ):
                runs[form].append([])
            runs[form][-1].append(mention)
    found: Referents = {}
    for form, stretches in runs.items():
        for run in stretches:
            if any(mention.role == GrammaticalRole.SUBJECT for mention in run):
                chapter = passages[run[0].passage].chapter if len(stretches) > 1 else None
                person = Identity({form: Usage(total=len(run))}, chapter=chapter)
                found |= {mention.first: person for mention in run}
    return found


Resolver = Callable[[Mention], Identity | None]

_CHANGE = 6.0


def first_person_chapters(reading: Reading) -> list[bool]:
    """Say of each chapter whether its narrator takes part in the story."""
    document = reading.document
    count = len(document.book.chapters)
    own, others, tags, all_tags = ([0] * count for _ in range(4))
    for mention in reading.mentions:
        if mention.role == GrammaticalRole.SUBJECT:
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
        document.passages[tag.subject.passage].paragraph: tag.subject.kind == MentionKind.NARRATOR
        for tag in reading.tags
        if tag and tag.adjacent
    }
    for mention in reading.mentions:
        if (
            mention.kind != MentionKind.NARRATOR
            and (person := who(mention))
            and _can_narrate(mention)
        ):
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
