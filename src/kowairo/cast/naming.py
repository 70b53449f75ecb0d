"""What to call a character."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from kowairo.analysis import Character
from kowairo.cast.identity import Identity
from kowairo.cast.usage import Form, Usage
from kowairo.people import Person

NARRATOR = "Narrator"


def people(identities: Sequence[Identity]) -> list[Person]:
    kept = [person.listed.id for person in identities if person.listed]
    made = iter(
        unique_ids((natural_id(person) for person in identities if not person.listed), kept)
    )
    return [
        Person(
            Character(
                id=person.listed.id if person.listed else next(made),
                name=name(person),
                aliases=aliases(person),
                gender=person.gender,
                age=person.listed.age if person.listed else "unknown",
            ),
            names=tuple(person.names),
            described=bool(person.forms) and not person.names,
            listed=person.listed is not None,
        )
        for person in identities
    ]


def name(person: Identity) -> str:
    """Return the fullest name by which a person usually goes."""
    if person.listed:
        return person.listed.name
    total = person.count()

    def merit(item: tuple[Form, Usage]) -> tuple[bool, bool, int]:
        (described, form), usage = item
        is_full = len(form.parts) > 1 and usage.total >= min(1 + total // 40, 3)
        weight = 3 if form.is_titled_surname else 1
        return not described and bool(form.parts), is_full, weight * usage.total

    return _spellings(*max(person.forms.items(), key=merit))[0] if person.forms else NARRATOR


def aliases(person: Identity) -> tuple[str, ...]:
    """Return every name that a person goes by, the user's first and then the commonest."""
    used = sorted(person.forms.items(), key=lambda item: -item[1].total)
    found = [
        spelling for form, usage in used if usage.total for spelling in _spellings(form, usage)
    ]
    return tuple(
        dict.fromkeys([*person.listed.aliases, *found] if person.listed else found or [NARRATOR])
    )


def natural_id(person: Identity) -> str:
    return _slug(name(person)) + ("" if person.chapter is None else f"-{person.chapter + 1}")


def unique_ids(names: Iterable[str], reserved: Iterable[str] = ()) -> list[str]:
    """Return an id for each name. It depends on nothing but the name and its namesakes."""
    taken, ids = set(reserved), []
    for stem in map(_slug, names):
        candidate, number = stem, 1
        while candidate in taken:
            number += 1
            candidate = f"{stem}-{number}"
        taken.add(candidate)
        ids.append(candidate)
    return ids


def _slug(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold())
    letters = "".join(c for c in letters if not unicodedata.combining(c) and c not in "'’")
    return "-".join(re.findall(r"[^\W_]+", letters)).removeprefix("the-") or "character"


def _spellings(form: Form, usage: Usage) -> list[str]:
    described, words = form
    if described:
        return [" ".join([words.title or "the", *words.parts])]
    article = "the " if 2 * usage.with_article > usage.total else ""
    return list(
        dict.fromkeys(article + _in_title_case(s) for s, _ in usage.spellings.most_common())
    )


def _in_title_case(spelling: str) -> str:
    return " ".join(word.capitalize() if word.isupper() else word for word in spelling.split())
