"""Finding in the book the people of the user's cast list."""

from collections.abc import Sequence

from kowairo.analysis import Character
from kowairo.cast import naming
from kowairo.cast.identity import Identity
from kowairo.cast.referents import Referents, is_vague
from kowairo.cast.usage import Form, Usage
from kowairo.english import lexicon
from kowairo.english.mentions import description_name
from kowairo.english.names import name_of


def identities(listed: Sequence[Character], usages: dict[Form, Usage]) -> list[Identity]:
    """Give each form to the first who claims it; a name is a better claim than an alias."""
    people = [Identity(listed=character) for character in listed]
    pairs = list(zip(listed, people, strict=True))
    claims = [
        (form, person) for character, person in pairs for form in _forms(character.name, usages)
    ]
    claims += [
        (form, person)
        for character, person in pairs
        for alias in character.aliases
        for form in _forms(alias, usages)
        if not is_vague(form)
    ]
    for form, person in dict(reversed(claims)).items():
        person.forms[form] = usages.get(form) or Usage(described=form[0])
    return people


def recognise_passers_by(who: Referents, people: Sequence[Identity]) -> Referents:
    """Let "the man" of some chapter be the one that an earlier analysis listed under his id."""
    by_id = {person.listed.id: person for person in people if person.listed}
    known = {
        person: by_id.get(naming.natural_id(person), person)
        for person in set(who.values())
        if person.chapter is not None
    }
    return {token: known.get(person, person) for token, person in who.items()}


def is_narrator(person: Identity) -> bool:
    listed = person.listed
    return listed is not None and naming.NARRATOR.lower() in map(
        str.lower, (listed.name, *listed.aliases)
    )


def _forms(text: str, usages: dict[Form, Usage]) -> list[Form]:
    """Return the forms in which the book may have a name that the user gave."""
    name = name_of(text)
    words = text.lower().replace(",", " ").split()
    forms: list[Form] = [(False, name)] if name.parts or name.title else []
    if len(words) > 1 and words[0] in lexicon.DETERMINERS:
        description = True, description_name(words)
        if description in usages:
            return [description, *(form for form in forms if form in usages)]
    return forms
