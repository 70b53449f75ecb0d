"""The finished characters, once it is known who speaks, and the doubts that remain about them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Literal

import numpy as np

from kowairo.analysis import Age, Character, Gender, Question, Quote
from kowairo.arrays import Floats
from kowairo.book import Span
from kowairo.cast.ages import AGES
from kowairo.cast.attributes import Featurizer, PersonEvidence
from kowairo.cast.model import CastModel
from kowairo.cast.people import Cast, Person
from kowairo.english import lexicon
from kowairo.english.tokens import NARRATION, Passage
from kowairo.mentions import Reading
from kowairo.mentions.records import Agreement, GrammaticalRole, Mention, MentionKind

_SURE = 0.75
_NOTABLE = 4
"""The sentences in which someone who never speaks must act, to be kept."""
_REMEMBERED = 8
"""The paragraphs over which a pronoun may reach back."""
_GENDERS: tuple[Gender, ...] = ("female", "male", "unknown")
_WORTH_ASKING = 0.5
"""A question is kept if it is expected to put this many lines right."""
_ASKED_BELOW = 0.9
_AGE_ODDS = np.array([5, 1, 4], np.float32)
"""Factors on the odds of each age. On unseen books the network finds too few young and old."""
_WELL_SEEN = 20
"""The mentions at which those odds count in full. On less, they make walk-ons young or old."""
_OFTEN = 5
_AGE_MATTERS = 0.3
"""A wrong age spoils a line less than a wrong person or gender does."""


def finish_characters(
    reading: Reading, cast: Cast, quotes: Sequence[Quote], model: CastModel | None
) -> tuple[tuple[Character, ...], tuple[Question, ...]]:
    """Return those who take part, the most talkative first, and the questions about them."""
    evidence = spoken_evidence(reading, cast, quotes)
    links = {m.first: n for n, own in enumerate(evidence) for m in own.references}
    sentences = _sentences(reading, cast, links)
    lines = Counter(quote.speaker for quote in quotes)
    involved = {*lines, *(q.addressee for q in quotes)}
    involved |= {alternative.speaker for quote in quotes for alternative in quote.alternatives}
    kept = [
        number
        for number, person in enumerate(cast.people)
        if person.listed
        or person.character.id in involved
        or number in cast.narrators
        or (len(sentences[number]) >= _NOTABLE and _is_named_person(person, model))
    ]
    names = Counter(cast.people[number].character.name for number in kept)
    characters = [
        replace(
            cast.people[number].character,
            name=_distinct_name(cast, number, names),
            sentences=tuple(sentences[number]),
        )
        for number in kept
    ]
    questions = [*_duplicates(cast, lines, set(kept)), *_narrators(reading, cast, quotes)]
    if model and kept:
        contexts = Featurizer(reading, model.vocabulary)
        found = model.attributes(contexts.features([evidence[number] for number in kept]))
        for row, number in enumerate(kept):
            genders = np.r_[found.gender[row, :2], found.gender[row, 2:].sum()]
            characters[row], doubts = _described(
                characters[row], genders, found.age[row], evidence[number], contexts
            )
            questions += [replace(doubt, lines=lines[doubt.character]) for doubt in doubts]
    else:
        for row, number in enumerate(kept):
            gender = _voted_gender(cast.people[number].gender, evidence[number])
            characters[row] = replace(characters[row], gender=gender)
    return (
        tuple(sorted(characters, key=lambda c: (-lines[c.id], -len(c.sentences)))),
        tuple(
            sorted((q for q in questions if _stake(q) >= _WORTH_ASKING), key=_stake, reverse=True)
        ),
    )


def spoken_evidence(reading: Reading, cast: Cast, quotes: Sequence[Quote]) -> list[PersonEvidence]:
    """Return each person's evidence, with their sure lines and what they are called in those."""
    numbers = cast.numbers
    evidence = [PersonEvidence(p.identity.forms | p.identity.told) for p in cast.people]
    for index, (quote, tag) in enumerate(zip(quotes, reading.tags, strict=True)):
        if quote.speaker and quote.confidence >= _SURE:
            own = evidence[numbers[quote.speaker]]
            own.lines.append(index)
            if tag and tag.verb is not None and tag.subject.kind != MentionKind.NAME:
                own.references.append(tag.subject)
            for mention in reading.calls[index] if quote.addressee else ():
                if cast.who(mention) is None:
                    evidence[numbers[quote.addressee or ""]].references.append(mention)
    return evidence


def _is_named_person(person: Person, model: CastModel | None) -> bool:
    if model:
        return bool(person.names) and person.chances[0] > _SURE
    forms = person.identity.forms.items()
    return any(not f.described and (f.name.title or not u.has_common_word) for f, u in forms)


def _distinct_name(cast: Cast, number: int, names: Counter[str]) -> str:
    person = cast.people[number]
    name, scene = person.character.name, person.identity.scene
    if number in cast.narrators and not person.listed:
        scene = cast.narrators.index(number) + 1, 1
    if names[name] == 1 or scene is None:
        return name
    return f"{name} (chapter {scene[0]}{f', no. {scene[1]}' * (scene[1] > 1)})"


def _described(
    character: Character,
    genders: Floats,
    ages: Floats,
    evidence: PersonEvidence,
    contexts: Featurizer,
) -> tuple[Character, list[Question]]:
    """Fill in the gender and the age that the user has not given, with any doubt about them."""
    doubts: list[tuple[Literal["gender", "age"], float, str]] = []
    if character.gender == "unknown":
        character = replace(character, gender=_GENDERS[genders.argmax()])
        counts = evidence.pronouns() + evidence.tag_pronouns()
        words: Mapping[Agreement, str] = {"female": "she", "male": "he", "neutral": "they"}
        signs = [f"{words[g]} {count}" for g, count in counts.most_common() if g in words]
        doubts.append(("gender", genders.max(), ", ".join(signs) or "no pronoun refers to them"))
    if character.age == "unknown":
        stated = contexts.stated_ages(evidence)
        odds: Floats = np.power(_AGE_ODDS, 1 if stated else _how_well_seen(evidence))
        ages = ages * odds / (ages @ odds)
        age: Age = AGES[ages.argmax()] if ages.max() > 0.5 else "unknown"
        character = replace(character, age=age)
        nouns = Counter(
            m.name.parts[-1] for m in evidence.references if m.kind == MentionKind.DESCRIPTION
        )
        signs = [f"“{noun}” {count}" for noun, count in nouns.most_common(3)]
        signs += [f"an age is given ({a})" for a in dict(stated)]
        sure = (
            min(ages.max(), _SURE) if age == "adult" and _is_called_young(evidence) else ages.max()
        )
        doubts.append(("age", sure, ", ".join(signs) or "only how they talk and are spoken of"))
    return character, [
        Question(
            kind=kind,
            character=character.id,
            confidence=round(float(chance), 2),
            evidence=text,
            lines=0,
        )
        for kind, chance, text in doubts
        if chance < _ASKED_BELOW
    ]


def _how_well_seen(evidence: PersonEvidence) -> float:
    """Return how much there is to judge an age by, from 0 to 1. "Grandma" is enough by itself."""
    names = [form.name for form in evidence.forms] + [m.name for m in evidence.references]
    words = {word for name in names for word in (name.title, *name.parts)}
    if not words.isdisjoint(lexicon.YOUNG_NOUNS | lexicon.OLD_WORDS):
        return 1
    return min(sum(usage.total for usage in evidence.forms.values()) / _WELL_SEEN, 1)


def _is_called_young(evidence: PersonEvidence) -> bool:
    """Whether others often say "boy" or "child" to someone. A narrator may show no other sign."""
    calls = [m.name.parts[-1] for m in evidence.references if m.role == GrammaticalRole.VOCATIVE]
    young = sum(call in lexicon.YOUNG_NOUNS for call in calls)
    return young >= max(_OFTEN, len(calls) / 3)


def _voted_gender(known: Agreement, evidence: PersonEvidence) -> Gender:
    if known in ("female", "male"):
        return "female" if known == "female" else "male"
    signs = Counter(mention.gender for mention in evidence.references)
    female, male = signs["female"], signs["male"]
    if max(female, male) <= 2 * min(female, male):
        return "unknown"
    return "female" if female > male else "male"


def _stake(question: Question) -> float:
    return (
        (1 - question.confidence) * question.lines * (_AGE_MATTERS if question.kind == "age" else 1)
    )


def _duplicates(cast: Cast, lines: Counter[str | None], kept: set[int]) -> Iterator[Question]:
    for (lesser, greater), chance in cast.duplicates.items():
        one, other = cast.people[lesser], cast.people[greater]
        if (
            {lesser, greater} <= kept
            and 1 - chance < _ASKED_BELOW
            and not (one.listed and other.listed)
        ):
            a, b = one.identity, other.identity
            shared = {w for n in a.names for w in n.parts} & {w for n in b.names for w in n.parts}
            signs = [f"both are called {word.title()}" for word in sorted(shared)]
            if answers := a.linked("likely_together", b):
                signs.append(f"one answers to the other's name ({answers})")
            signs.append(f"they appear apart ({a.apart(b)})" if a.apart(b) else "they never meet")
            yield Question(
                kind="duplicate",
                character=one.character.id,
                other=other.character.id,
                confidence=round(1 - chance, 2),
                evidence=", ".join(signs),
                lines=min(lines[p.character.id] for p in (one, other)),
            )


def _narrators(reading: Reading, cast: Cast, quotes: Sequence[Quote]) -> Iterator[Question]:
    """Ask about each change of narrator, by how often the old and the new one are called."""
    document = reading.document
    if len(set(cast.narrators) - {None}) < 2:
        return
    calls = Counter(
        (document.passages[mention.passage].chapter, cast.who(mention))
        for mention in reading.in_role(GrammaticalRole.VOCATIVE)
    )
    lines = Counter(
        (document.passages[own[0]].chapter, quote.speaker)
        for own, quote in zip(document.quote_passages, quotes, strict=True)
    )
    told = [
        (chapter, teller) for chapter, teller in enumerate(cast.narrators) if teller is not None
    ]
    runs = [(teller, tuple(c for c, _ in run)) for teller, run in groupby(told, lambda t: t[1])]
    for (before, _), (teller, chapters) in zip(runs, runs[1:], strict=False):
        new, old = (cast.people[number].character for number in (teller, before))
        ours, theirs = (sum(calls[c, number] for c in chapters) for number in (teller, before))
        # The earlier narrator can tell these chapters only if their narration leaves them out.
        acts = sum(
            document.passages[m.passage].chapter in chapters and m.role == GrammaticalRole.SUBJECT
            for usage in cast.people[before].identity.forms.values()
            for m in usage.mentions
        )
        yield Question(
            kind="narrator",
            character=new.id,
            other=old.id,
            chapters=chapters,
            confidence=round((ours + acts + 2) / (ours + acts + 3 + theirs / (1 + acts)), 2),
            evidence=f"{new.name} is called {ours} times; {old.name} is called {theirs} "
            f"and acts {acts}",
            lines=sum(lines[chapter, new.id] for chapter in chapters),
        )


def _sentences(reading: Reading, cast: Cast, links: dict[int, int]) -> defaultdict[int, list[Span]]:
    """Return the sentences of which each is the subject. A pronoun is the last subject who fits."""
    sentences: defaultdict[int, list[Span]] = defaultdict(list)
    latest: dict[Agreement, tuple[int | None, int]] = {}
    for passage, mention in _main_subjects(reading):
        person = links.get(mention.first, cast.who(mention))
        if person is None and mention.kind == MentionKind.PRONOUN:
            last, when = latest.get(mention.gender, (None, 0))
            person = last if passage.paragraph - when <= _REMEMBERED else None
        gender = mention.gender
        if person is not None:
            sentences[person].append(reading.document.span(passage.first, passage.stop))
            gender = cast.people[person].gender if gender == "unknown" else gender
        if mention.kind != MentionKind.NARRATOR:
            latest[gender] = person, passage.paragraph
    return sentences


def _main_subjects(reading: Reading) -> Iterator[tuple[Passage, Mention]]:
    document = reading.document
    labels = {quote.label.start for quote in document.quotes if quote.label}
    for passage, subject in zip(document.passages, reading.main_subjects, strict=True):
        if subject and passage.quote == NARRATION and document.starts[passage.first] not in labels:
            yield passage, subject
