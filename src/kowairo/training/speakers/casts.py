"""Examples for the cast's networks, from works whose casts are keyed."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kowairo.arrays import Bools, Floats, Ints
from kowairo.cast import discovery, gathering, narrators, referents
from kowairo.cast.ages import AGES
from kowairo.cast.attributes import GENDERS, Features, Featurizer, PersonEvidence
from kowairo.cast.characters import spoken_evidence
from kowairo.cast.identity import Identity
from kowairo.cast.listing import forms_of
from kowairo.cast.merging import FormTable
from kowairo.cast.usage import Form, Usage, is_narrator_form, narrator_form, survey
from kowairo.evaluate.keys import Key, KeyedCharacter
from kowairo.evaluate.pdnc import GoldSpan
from kowairo.mentions import Reading
from kowairo.mentions.names import name_of
from kowairo.speakers import prior
from kowairo.speakers.script import prepare

UNLABELLED, OTHER_PERSON, THING, SEVERAL = -1, -2, -3, -4
"""Whom a form stands for, where that is not the index of a keyed character."""
_AGREED = 0.8
_MOST_FORMS = 400


@dataclass
class CastExample:
    work: str
    forms: Features
    table: FormTable
    owners: Ints
    """Each form's character, or one of the negative labels."""
    shown: Bools
    """Whether each form is the name under which its character is keyed."""
    people: list[tuple[Features, Ints, Floats]]
    """Features of forms and of whole people, with their targets and weights.

    A target is [is a person, gender, age], with -1 for no label.
    """


def example(
    key: Key, reading: Reading, gold: Sequence[GoldSpan | None], vocabulary: Mapping[str, int]
) -> CastExample | None:
    told = narrators.first_person_chapters(reading)
    usages = survey(reading, [narrator_form(0) if own else None for own in told])
    forms = dict(list(gathering.candidate_forms(usages).items())[:_MOST_FORMS])
    owners = _owners(key, reading, gold, forms)
    contexts = Featurizer(reading, vocabulary)
    singles = gathering.tagged_evidence(reading, ({form: usage} for form, usage in forms.items()))
    if not singles:
        return None
    features = contexts.features(singles)
    targets = np.array([_target(key, *pair) for pair in zip(singles, owners, strict=True)])
    people = [(features, targets, _weights(singles))]
    identities: defaultdict[int, Identity] = defaultdict(Identity)
    for (form, usage), owner in zip(forms.items(), owners, strict=True):
        if owner >= 0:
            person = identities[owner]
            (person.told if is_narrator_form(form) else person.forms)[form] = usage
    if identities:
        for evidence in _whole_people(reading, list(identities.values()), told):
            targets = np.array(
                [_target(key, *pair) for pair in zip(evidence, identities, strict=True)]
            )
            people.append((contexts.features(evidence), targets, 2 * _weights(evidence)))
    keyed = [forms_of(character.name, forms) for character in key.characters]
    shown = np.array([o >= 0 and f in keyed[o] for f, o in zip(forms, owners, strict=True)])
    return CastExample(key.work, features, FormTable(forms), np.array(owners), shown, people)


def _whole_people(
    reading: Reading, people: list[Identity], told: Sequence[bool]
) -> list[list[PersonEvidence]]:
    """Return the evidence for the keyed people before any speaker is decided, and after."""
    teller = next((person for person in people if person.told), Identity())
    who = referents.resolve(reading, people)
    tellers = [teller if own else None for own in told]
    cast = discovery.assemble(reading, gathering.Gathered(people), who, tellers)
    before = gathering.tagged_evidence(reading, (p.forms | p.told for p in people))
    if not reading.tags:
        return [before]
    quotes = prior.decoder(prepare(reading, cast)).settle()
    return [before, spoken_evidence(reading, cast, quotes)[: len(people)]]


def _owners(
    key: Key, reading: Reading, gold: Sequence[GoldSpan | None], forms: dict[Form, Usage]
) -> list[int]:
    claims: defaultdict[Form, set[int]] = defaultdict(set)
    groups = [
        *((number, (c.name, *c.aliases)) for number, c in enumerate(key.characters)),
        *((OTHER_PERSON, key.others), (THING, key.things), (SEVERAL, key.ambiguous)),
    ]
    for owner, names in groups:
        for name in names:
            for form in forms_of(name, forms):
                if not claims[form] or owner >= 0:
                    claims[form].add(owner)
    numbers = {character.id: number for number, character in enumerate(key.characters)}
    if len(tellers := {id for _, id in key.narrators}) == 1 and (id := tellers.pop()):
        claims[narrator_form(0)] = {numbers[id]}
    speakers = {
        tag.subject.first: numbers[span.speaker]
        for tag, span in zip(reading.tags, gold, strict=True)
        if tag and span and span.speaker
    }
    # The whole text was read, so a name that shares no word with anyone's takes no part.
    known = {
        part
        for c in key.characters
        for name in (c.name, *c.aliases)
        for part in name_of(name).parts
    }
    owners = []
    for form, usage in forms.items():
        votes = Counter(speakers[m.first] for m in usage.mentions if m.first in speakers)
        claimed = claims[form]
        owner = min(claimed) if len(claimed) == 1 else SEVERAL if claimed else UNLABELLED
        if votes and (owner < 0 or votes.total() > 2):
            ((best, count),) = votes.most_common(1)
            owner = best if count >= _AGREED * votes.total() else SEVERAL
        elif owner == UNLABELLED and referents.is_vague(form) and usage.tags > 2:
            owner = SEVERAL
        elif (
            owner == UNLABELLED
            and key.spans
            and not form.described
            and known.isdisjoint(form.name.parts)
        ):
            owner = OTHER_PERSON if form.name.title or form.name.gender != "unknown" else THING
        owners.append(owner)
    return owners


def _target(key: Key, evidence: PersonEvidence, owner: int) -> tuple[int, int, int]:
    is_described = all(form.described for form in evidence.forms)
    if is_described:
        # The first target is then whether the description keeps to one person.
        tags = sum(usage.tags for usage in evidence.forms.values())
        person = -1 if tags < 2 or owner == UNLABELLED else int(owner >= 0)
    else:
        person = -1 if owner == UNLABELLED else int(owner != THING)
    if owner < 0:
        return person, -1, -1
    character = key.characters[owner]
    age = AGES.index(character.age) if character.age in AGES else -1
    return person, _gender(character, evidence), age


def _gender(character: KeyedCharacter, evidence: PersonEvidence) -> int:
    if character.gender != "unknown":
        # With no sign in the text, the answer would be a guess from what old books are like.
        return GENDERS.index(character.gender if evidence.shows_gender() else "unknown")
    pronouns = evidence.pronouns() + evidence.tag_pronouns()
    is_neutral = (
        pronouns["neutral"] + pronouns["unknown"] > 1 + pronouns["female"] + pronouns["male"]
    )
    return GENDERS.index("neutral" if is_neutral else "unknown")


def _weights(people: Sequence[PersonEvidence]) -> Floats:
    mentions = [sum(usage.total for usage in person.forms.values()) for person in people]
    return (np.log1p(mentions) / 3).astype(np.float32)
