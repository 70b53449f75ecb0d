"""Finding in the book the people of the user's cast list."""

from collections.abc import Sequence
from difflib import get_close_matches

from kowairo.analysis import Character
from kowairo.cast import naming
from kowairo.cast.identity import Identity
from kowairo.cast.referents import Referents, is_vague
from kowairo.cast.usage import Form, Usage
from kowairo.english import lexicon
from kowairo.english.descriptions import description_name
from kowairo.english.names import name_of

_ALIKE = 0.85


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
        person.forms[form] = usages.get(form) or Usage()
    unclaimed = {_spelled(form): form for form in usages if not form.described}
    for form, _ in claims:
        unclaimed.pop(_spelled(form), None)
    for character, person in pairs:
        is_found = any(form in usages for form in _forms(character.name, usages))
        if not is_found and (slip := _misspelling(character.name, unclaimed)):
            person.forms[slip] = usages[slip]
    return people


def _spelled(form: Form) -> str:
    return " ".join((form.name.title, *form.name.parts))


def _misspelling(name: str, unclaimed: dict[str, Form]) -> Form | None:
    """Take the name in the book that a long name, found nowhere in it, is a slip for."""
    typed = name_of(name)
    close = get_close_matches(_spelled(Form(False, typed)), unclaimed, 1, _ALIKE)
    if close and len(close[0]) > 8 and unclaimed[close[0]].name.title == typed.title:
        return unclaimed.pop(close[0])
    return None


def recognise_passers_by(who: Referents, people: Sequence[Identity]) -> Referents:
    """Let "the man" of some chapter be the one that an earlier analysis listed under his id."""
    by_id = {person.listed.id: person for person in people if person.listed}
    known = {
        person: by_id.get(naming.natural_id(person), person)
        for person in set(who.values())
        if person.chapter is not None
    }
    return {token: known.get(person, person) for token, person in who.items()}


def is_passer_by(character: Character) -> bool:
    """Whether a character of an earlier analysis is only "the man" of some scene."""
    words = character.name.split(" (")[0].split()
    return words[:1] in (["the"], ["my"]) and is_vague(Form(True, description_name(words)))


def is_narrator(person: Identity) -> bool:
    listed = person.listed
    return listed is not None and naming.NARRATOR.lower() in map(
        str.lower, (listed.name, *listed.aliases)
    )


def _forms(text: str, usages: dict[Form, Usage]) -> list[Form]:
    """Return the forms in which the book may have a name that the user gave."""
    name = name_of(text)
    words = text.lower().replace(",", " ").split()
    forms: list[Form] = [Form(False, name)] if name.parts or name.title else []
    if len(words) > 1 and words[0] in lexicon.DETERMINERS:
        description = Form(True, description_name(words))
        if description in usages:
            return [description, *(form for form in forms if form in usages)]
    return forms
