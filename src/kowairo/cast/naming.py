"""What to call a character."""

import re
import unicodedata
from collections.abc import Iterable

from kowairo.cast.identity import Identity
from kowairo.cast.usage import Form, Usage
from kowairo.english import lexicon

NARRATOR = "Narrator"


def name_and_aliases(person: Identity) -> tuple[str, tuple[str, ...]]:
    """Return a person's fullest usual name, and every name that they go by."""
    used = sorted(
        (item for item in person.forms.items() if item[1].total), key=lambda i: -i[1].total
    )
    aliases = [spelling for form, usage in used for spelling in _spellings(form, usage)]
    if person.listed:
        name = person.listed.name
        return name, tuple(dict.fromkeys([*person.listed.aliases, *aliases]))
    if not used:
        return NARRATOR, (NARRATOR,)
    total = person.count()

    def merit(item: tuple[Form, Usage]) -> tuple[bool, bool, int]:
        (described, name), usage = item
        usual = usage.total > 1 or total < 40
        proper = not described and bool(name.parts)
        return (
            proper,
            usual and len(name.parts) > 1,
            usage.total
            * (
                1
                + 2
                * bool(
                    name.title and len(name.parts) == 1 and name.parts[0] not in lexicon.GIVEN_NAMES
                )
            ),
        )

    return _spellings(*max(used, key=merit))[0], tuple(dict.fromkeys(aliases))


def unique_ids(names: Iterable[str], reserved: Iterable[str] = ()) -> list[str]:
    """Return an id for each name. It depends on nothing but the name and its namesakes."""
    taken, ids = set(reserved), []
    for name in names:
        letters = unicodedata.normalize("NFKD", name.casefold())
        letters = "".join(c for c in letters if not unicodedata.combining(c) and c not in "'’")
        stem = "-".join(re.findall(r"[^\W_]+", letters)).removeprefix("the-") or "character"
        candidate, number = stem, 1
        while candidate in taken:
            number += 1
            candidate = f"{stem}-{number}"
        taken.add(candidate)
        ids.append(candidate)
    return ids


def _spellings(form: Form, usage: Usage) -> list[str]:
    described, name = form
    if described:
        return [" ".join([name.title or "the", *name.parts])]
    article = "the " if 2 * usage.with_article > usage.total else ""
    return list(
        dict.fromkeys(article + _in_title_case(s) for s, _ in usage.spellings.most_common())
    )


def _in_title_case(spelling: str) -> str:
    return (
        " ".join(
            word.title() if word.isupper() and not word[0].isdigit() else word
            for word in spelling.split()
        )
        .replace("1 ST ", "1st ")
        .replace("2 ND ", "2nd ")
    )
