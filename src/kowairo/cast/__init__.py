"""Discovering a book's cast by rule, with no trained weights."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from kowairo.analysis import Character
from kowairo.cast import aliases, naming, narrators
from kowairo.cast.identity import Identity
from kowairo.cast.usage import Form, Usage, form_of, survey
from kowairo.english import lexicon
from kowairo.english.mentions import Kind, Mention
from kowairo.english.names import name_of
from kowairo.english.reading import Reading
from kowairo.people import Cast, Person


def find_cast(reading: Reading, listed: Sequence[Character] = ()) -> Cast:
    """Return everyone who may speak. Those `listed` by the user come first, as they were given."""
    usages = survey(reading)
    people = aliases.gather(usages, _listed_identities(listed, usages))
    referents = _referents(reading, people)
    told = narrators.first_person_chapters(reading)
    tellers = narrators.find_narrators(reading, lambda m: referents.get(m.first), told)
    declared = (
        p for p in people if p.listed and naming.NARRATOR in (p.listed.name, *p.listed.aliases)
    )
    unnamed = next(declared, Identity())
    tellers = [
        (teller or unnamed) if own else None for teller, own in zip(tellers, told, strict=True)
    ]
    if unnamed in tellers and unnamed not in people:
        people.append(unnamed)
    for mention in reading.mentions:
        teller = tellers[reading.document.passages[mention.passage].chapter]
        if mention.kind == Kind.NARRATOR and teller:
            referents[mention.first] = teller
    number = {person: index for index, person in enumerate(people)}
    return Cast(
        people=_people(people),
        referents={token: number[person] for token, person in referents.items()},
        narrators=[number[teller] if teller else None for teller in tellers],
    )


def _listed_identities(listed: Sequence[Character], usages: dict[Form, Usage]) -> list[Identity]:
    people = [Identity(listed=character) for character in listed]
    claims = [(c.name, p) for c, p in zip(listed, people, strict=True)]
    claims += [(alias, p) for c, p in zip(listed, people, strict=True) for alias in c.aliases]
    taken: set[Form] = set()
    for text, person in claims:
        for form in _forms(text, usages):
            if form not in taken:
                taken.add(form)
                person.forms[form] = usages.get(form) or Usage(described=form[0])
    return people


def _forms(text: str, usages: dict[Form, Usage]) -> list[Form]:
    """Return the forms in which the book may have a name that the user gave."""
    name = name_of(text)
    words = text.lower().replace(",", " ").split()
    forms: list[Form] = [(False, name)] if name.parts or name.title else []
    if len(words) > 1 and words[0] in lexicon.DETERMINERS:
        telling = [word for word in words[1:-1] if word in lexicon.TELLING_MODIFIERS][-1:]
        owner = "my" if words[0] in ("my", "our") else ""
        description = True, name._replace(title=owner, parts=(*telling, words[-1]))
        if description in usages:
            forms = [description, *(form for form in forms if form in usages)]
    return forms


def _referents(reading: Reading, people: Sequence[Identity]) -> dict[int, Identity]:
    """Map the first token of each name and description to the person that it stands for."""
    owner = {form: person for person in people for form in person.forms}
    passages = reading.document.passages
    referents: dict[int, Identity] = {}
    holders: defaultdict[tuple[str, int], Counter[Identity]] = defaultdict(Counter)
    for mention in reading.mentions:
        if (form := form_of(mention)) and (person := owner.get(form)):
            referents[mention.first] = person
            name, chapter = mention.name, passages[mention.passage].chapter
            if mention.kind == Kind.NAME:
                role = name.title if name.title in lexicon.OFFICES else ""
                if not name.title and 2 * person.count("with_article") > person.count():
                    role = name.parts[-1]
                for near in range(chapter - 2, chapter + 3) if role else ():
                    holders[role, near][person] += 3 if near == chapter else 1
    for mention in reading.mentions:
        if (role := _role_word(mention)) and (
            found := holders.get((role, passages[mention.passage].chapter))
        ):
            person, weight = found.most_common(1)[0]
            if 3 * weight > 2 * found.total():
                referents[mention.first] = person
    return referents


def _role_word(mention: Mention) -> str | None:
    """Return the office or the kind of creature by which a description calls someone."""
    if mention.kind != Kind.DESCRIPTION or mention.name.parts[-1] in lexicon.GENERIC_NOUNS:
        return None
    return lexicon.TITLES.get(mention.name.parts[-1], mention.name.parts[-1])


def _people(identities: Sequence[Identity]) -> list[Person]:
    named = [naming.name_and_aliases(person) for person in identities]
    kept = [person.listed.id if person.listed else "" for person in identities]
    ids = iter(
        naming.unique_ids((n for (n, _), id in zip(named, kept, strict=True) if not id), kept)
    )
    return [
        Person(
            Character(
                id=id or next(ids),
                name=name,
                aliases=also,
                gender=person.gender,
                age=person.listed.age if person.listed else "unknown",
            ),
            names=tuple(person.names),
            described=bool(person.forms) and not person.names,
            listed=person.listed is not None,
        )
        for person, id, (name, also) in zip(identities, kept, named, strict=True)
    ]
