"""What to call each character, and finding in the book the people of the user's cast list."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from itertools import takewhile
from math import log1p

from kowairo.analysis import Character
from kowairo.cast.identity import Identity
from kowairo.cast.names import slug, unique_ids
from kowairo.cast.referents import Referents, is_vague
from kowairo.cast.usage import Form, Usage
from kowairo.english import lexicon
from kowairo.english.tokens import tokenize
from kowairo.mentions import Reading
from kowairo.mentions.finder import description_name
from kowairo.mentions.names import name_of

NARRATOR = "Narrator"
_KEEPS_CAPITALS = re.compile(r"[IVX]+|.*\d.*")
_PARTS = re.compile(r"^[OD]'|[^-]+")
"""What starts with a capital in O'Malley and Mary-Ann."""


def characters(identities: Sequence[Identity]) -> list[Character]:
    """Give each identity its id and names, and whatever the user's list says of it."""
    kept = [person.listed.id for person in identities if person.listed]
    made = iter(
        unique_ids((natural_id(person) for person in identities if not person.listed), kept)
    )
    return [
        Character(
            id=person.listed.id if person.listed else next(made),
            name=name(person),
            aliases=aliases(person),
            gender=person.listed.gender if person.listed else "unknown",
            age=person.listed.age if person.listed else "unknown",
        )
        for person in identities
    ]


def name(person: Identity) -> str:
    """Return the fullest name by which a person usually goes."""
    if person.listed:
        return person.listed.name
    if not person.forms or (person.told and not person.names):
        return NARRATOR
    form = person.shown or max(person.forms, key=lambda f: _merit(person, f, person.forms[f]))
    spelling = _spellings(form, person.forms[form])[0]
    needs_no_title = form.name.title in ("mr", "miss") and len(form.name.parts) > 1
    return spelling.partition(" ")[2] if needs_no_title else spelling


def _merit(person: Identity, form: Form, usage: Usage) -> tuple[int, float, int]:
    """Rank a name above a role, a full name above a short one, and then by use."""
    parts = form.name.parts
    is_name = not form.described and bool(parts)
    # The "Iron" of "the Iron Heron" is no name of its own.
    is_fragment = any(
        other.takes_article and f.name.parts[1:] and f.name.parts[:1] == parts
        for f, other in person.forms.items()
    )
    is_proper = is_name and (bool(form.name.title) or not (usage.takes_article or is_fragment))
    is_usual = usage.total >= min(1 + person.count() // 40, 3)
    is_full = len(parts) > 1 and is_usual and parts[0] not in lexicon.TELLING_MODIFIERS
    covered = sum(u.total for f, u in person.forms.items() if set(f.name.parts) <= set(parts))
    return (
        is_name + is_proper,
        is_full * covered * log1p(usage.total) / (3 if usage.has_common_word else 1),
        usage.total * (3 if form.name.is_titled_surname else 1),
    )


def aliases(person: Identity) -> tuple[str, ...]:
    """Return every name that a person goes by, the user's first and then the commonest."""
    used = sorted(person.forms.items(), key=lambda item: -item[1].total)
    stray = 2 if person.count() > 20 else 0
    found = [
        spelling
        for form, usage in used
        if usage.total > stray * (usage.has_common_word and not form.name.title)
        for spelling in _spellings(form, usage)
    ]
    return tuple(
        dict.fromkeys([*person.listed.aliases, *found] if person.listed else [*found, name(person)])
    )


def natural_id(person: Identity) -> str:
    chapter, order = person.scene or (0, 1)
    return slug(name(person)) + f"-{chapter}" * (chapter > 0) + f"-{order}" * (order > 1)


def _spellings(form: Form, usage: Usage) -> list[str]:
    described, words = form
    if described:
        nouns = (word.capitalize() if word in lexicon.NATIONALS else word for word in words.parts)
        return [" ".join([words.title or "the", *nouns])]
    article = "the " if usage.takes_article else ""
    return list(
        dict.fromkeys(article + _in_title_case(s) for s, _ in usage.spellings.most_common())
    )


def _in_title_case(spelling: str) -> str:
    return " ".join(
        _PARTS.sub(lambda part: part[0].capitalize(), word)
        if word.isupper() and not _KEEPS_CAPITALS.fullmatch(word)
        else word
        for word in spelling.split()
    ).replace(" 's", "'s")


_ALIKE = 0.85
_AFTER_NOUN = lexicon.PREPOSITIONS | {"who", "whom", "whose"}


def identities(listed: Sequence[Character], usages: Mapping[Form, Usage]) -> list[Identity]:
    """Give each form to the first who claims it.

    A name is a better claim than an alias, and that than "the ferryman" in "the drunken ferryman".
    """
    people = [Identity(listed=character) for character in listed]
    pairs = list(zip(listed, people, strict=True))
    claims = [
        (form, person) for character, person in pairs for form in forms_of(character.name, usages)
    ]
    claims += [
        (form, person)
        for character, person in pairs
        for alias in character.aliases
        for form in forms_of(alias, usages)
        if not is_vague(form)
    ]
    claims += [
        (head, person)
        for character, person in pairs
        for name in (character.name, *character.aliases)
        if (head := _head(_words(name))) and head in usages and not is_vague(head)
    ]
    for form, person in dict(reversed(claims)).items():
        person.forms[form] = usages.get(form) or Usage()
    claimed = {_spelled(form) for form, _ in claims}
    unclaimed: defaultdict[str, dict[str, Form]] = defaultdict(dict)
    for form in usages:
        if not form.described and (spelled := _spelled(form)) not in claimed:
            for end in _ends(form):
                unclaimed[end][spelled] = form
    for character, person in pairs:
        is_found = any(form in usages for form in forms_of(character.name, usages))
        if not is_found and (slip := _misspelling(character.name, unclaimed)):
            person.forms[slip] = usages[slip]
    return people


def _spelled(form: Form) -> str:
    return " ".join((form.name.title, *form.name.parts))


def _ends(form: Form) -> tuple[str, str]:
    """Return the two ends of a name, of which a slip leaves one as it was."""
    letters = " ".join(form.name.parts)
    return f"{letters[:4]}-", f"-{letters[-4:]}"


def _misspelling(name: str, unclaimed: defaultdict[str, dict[str, Form]]) -> Form | None:
    """Take the name in the book that a long name, found nowhere in it, is a slip for."""
    typed = Form(False, name_of(name))
    options = {spelled: form for end in _ends(typed) for spelled, form in unclaimed[end].items()}
    for close in get_close_matches(_spelled(typed), options, 1, _ALIKE):
        if len(close) > 8 and options[close].name.title == typed.name.title:
            for end in _ends(options[close]):
                del unclaimed[end][close]
            return options[close]
    return None


def recognise_passers_by(who: Referents, people: Sequence[Identity]) -> Referents:
    """Let "the man" of some chapter be the one that an earlier analysis listed under his id."""
    by_id = {person.listed.id: person for person in people if person.listed}
    known = {
        person: by_id.get(natural_id(person), person)
        for person in set(who.values())
        if person.scene is not None
    }
    return {token: known.get(person, person) for token, person in who.items()}


def is_passer_by(character: Character) -> bool:
    """Whether a character of an earlier analysis is only "the man" of some scene."""
    name, has_chapter, _ = character.name.partition(" (chapter ")
    # The name leaves out the chapter if no namesake takes part, but the id never does.
    is_local = has_chapter or re.fullmatch(rf"{slug(name)}(-\d+)+", character.id)
    return bool(is_local and name.startswith(("the ", "my "))) or is_vague_name(name)


def is_vague_name(name: str) -> bool:
    words = name.split(" (")[0].split()
    return words[:1] in (["the"], ["my"]) and is_vague(Form(True, description_name(words)))


def is_narrator(person: Identity) -> bool:
    listed = person.listed
    return listed is not None and NARRATOR.lower() in map(str.lower, (listed.name, *listed.aliases))


def may_repeat(stub: Identity, other: Identity) -> bool:
    """Whether an entry of the user's list may be only another's surname or description."""
    if not stub.is_stub or other.is_stub:
        return False
    surnames = {n.parts[-1] for n in other.names if len(n.parts) > 1 or n.is_titled_surname}
    return stub.takes_article or all(name.parts[0] in surnames for name in stub.names)


def forms_of(text: str, usages: Mapping[Form, Usage]) -> list[Form]:
    """Return the forms in which the book may have a name that the user gave."""
    name = name_of(text)
    words = _words(text)
    forms: list[Form] = [Form(False, name)] if name.parts or name.title else []
    if not (description := _head(words)):
        return forms
    found = [form for form in forms if form in usages]
    if description in usages and len(words) == 1 + len(description.name.parts):
        return [description, *found]
    is_person = description.name.parts[-1] in lexicon.PERSON_NOUNS
    return found if is_person and not name.title else forms


def _words(text: str) -> list[str]:
    return [token.lower() for token in tokenize(text) if token != ","]


def _head(words: list[str]) -> Form | None:
    """Return "the old man" for "the old man in the boat"."""
    head = list(takewhile(lambda word: word not in _AFTER_NOUN, words))
    if len(head) > 1 and head[0] in lexicon.DETERMINERS:
        return Form(True, description_name(head))
    return None


def described_in_full(reading: Reading, people: Sequence[Identity]) -> Referents:
    """Return the mentions that spell out a listed description: "the man in the yellow coat"."""
    phrases: defaultdict[Form, list[tuple[list[str], Identity]]] = defaultdict(list)
    for person in people:
        for name in (person.listed.name, *person.listed.aliases) if person.listed else ():
            words = _words(name)
            if (form := _head(words)) and len(words) > 1 + len(form.name.parts):
                phrases[form].append((words[1:], person))
    found = {}
    for mention in reading.mentions if phrases else ():
        for phrase, person in phrases.get(Form(True, mention.name), ()):
            text = reading.document.lower[mention.first + 1 : mention.first + 1 + 2 * len(phrase)]
            if [word for word in text if word != ","][: len(phrase)] == phrase:
                found[mention.first] = person
    return found
