"""Discovering a book's cast: by trained networks, or by rule where none may be used."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kowairo.analysis import Character
from kowairo.cast import listing, narrators, referents, rules
from kowairo.cast.gathering import Gathered, Gatherer
from kowairo.cast.identity import Identity
from kowairo.cast.model import CastModel
from kowairo.cast.people import Cast, Person
from kowairo.cast.usage import Form, narrator_form, survey
from kowairo.mentions import Reading
from kowairo.mentions.records import MentionKind

Teller = Identity | int | None
"""Who says "I" in a chapter: a person with a name, the number of a story with none, or nobody."""


def find_cast(
    reading: Reading, listed: Sequence[Character] = (), model: CastModel | None = None
) -> Cast:
    """Return everyone who may speak. Those `listed` by the user come first, as they were given."""
    told = narrators.first_person_chapters(reading)
    if model is None:
        return _by_rule(reading, listed, told)
    gatherer = Gatherer(reading, listed, model)
    gathered = gatherer.gather([narrator_form(0) if own else None for own in told], {})
    who = referents.resolve(reading, gathered.people)
    # Each narrator needs an "I" of their own, which is known only now that people have names.
    tellers = _tellers(reading, who, told)
    distinct = dict.fromkeys(teller for teller in tellers if teller is not None)
    forms: dict[Teller, Form] = {teller: narrator_form(n) for n, teller in enumerate(distinct)}
    pinned = {
        form: _commonest_name(teller)
        for teller, form in forms.items()
        if isinstance(teller, Identity)
    }
    is_nameless = any(person.told and not person.names for person in gathered.people)
    if len(forms) > 1 or (pinned and is_nameless):
        gathered = gatherer.gather([forms.get(teller) for teller in tellers], pinned)
        who = referents.resolve(reading, gathered.people)
    who = listing.recognise_passers_by(who, gathered.people)
    who |= listing.described_in_full(reading, gathered.people)
    owners = {form: person for person in gathered.people for form in person.told}
    cast = assemble(
        reading, gathered, who, [None if t is None else owners[forms[t]] for t in tellers]
    )
    return replace(cast, people=gatherer.described(cast))


def _commonest_name(person: Identity) -> Form:
    """Return a person's commonest form, but not "the doctor" while there is a name."""
    forms = person.forms
    return max(forms, key=lambda f: (not f.described and bool(f.name.parts), forms[f].total))


def _by_rule(reading: Reading, listed: Sequence[Character], told: Sequence[bool]) -> Cast:
    people = rules.gather(survey(reading), listed)
    who = listing.recognise_passers_by(referents.resolve(reading, people), people)
    nameless = defaultdict(Identity, enumerate(filter(listing.is_narrator, people)))
    tellers = [nameless[t] if isinstance(t, int) else t for t in _tellers(reading, who, told)]
    return assemble(reading, Gathered(people), who, tellers)


def _tellers(reading: Reading, who: referents.Referents, told: Sequence[bool]) -> list[Teller]:
    if not any(told):
        return [None] * len(told)
    stories = narrators.stories(reading, lambda mention: who.get(mention.first))
    named = narrators.find_narrators(reading, lambda mention: who.get(mention.first), told, stories)
    return [
        (name or story) if own else None
        for name, story, own in zip(named, stories, told, strict=True)
    ]


def assemble(
    reading: Reading,
    gathered: Gathered,
    who: referents.Referents,
    tellers: Sequence[Identity | None],
) -> Cast:
    """Number the people, and give each chapter's "I" to its narrator."""
    everyone = list(dict.fromkeys([*gathered.people, *who.values(), *filter(None, tellers)]))
    number = {person: index for index, person in enumerate(everyone)}
    found = {token: number[person] for token, person in who.items()}
    for mention in reading.of_kind(MentionKind.NARRATOR):
        if teller := tellers[reading.document.passages[mention.passage].chapter]:
            found[mention.first] = number[teller]
    return Cast(
        people=[
            Person(character, person, tuple(person.names), person.gender)
            for character, person in zip(listing.characters(everyone), everyone, strict=True)
        ],
        referents=found,
        narrators=[number[teller] if teller else None for teller in tellers],
        duplicates={(number[a], number[b]): p for a, b, p in _duplicates(gathered, everyone)},
    )


def _duplicates(
    gathered: Gathered, everyone: Sequence[Identity]
) -> Iterator[tuple[Identity, Identity, float]]:
    """Yield the doubtful pairs. Doubt about a description passes to whoever bears it in a scene."""
    kept = set(gathered.people)
    bearers: defaultdict[Form, list[Identity]] = defaultdict(list)
    for person in everyone:
        for form in () if person in kept else person.forms:
            bearers[form].append(person)
    for pair, chance in gathered.duplicates.items():
        lesser, greater = pair if pair[1] in kept else pair[::-1]
        if greater in kept:
            for person in [lesser] if lesser in kept else bearers[next(iter(lesser.forms))]:
                yield person, greater, chance
