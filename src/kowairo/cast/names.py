"""Characters' ids, and finding a character by whatever the user calls them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from kowairo.analysis import Analysis, Character
from kowairo.errors import KowairoError


def tidy(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


def key(name: str) -> str:
    """Return one spelling for the ways to type a name."""
    return tidy(unicodedata.normalize("NFKC", name)).casefold().replace("’", "'")


def find_character(analysis: Analysis, name: str) -> Character:
    """Return the character with this id, or else this name, or else this alias.

    Last comes the id that an alias would make: another run may have shown them by that name.
    """
    cast, wanted = analysis.characters, key(name)
    found = (
        [c for c in cast if c.id == name]
        or [c for c in cast if key(c.name) == wanted]
        or [c for c in cast if wanted in map(key, (c.id, *c.aliases))]
        or [c for c in cast if name in map(slug, c.aliases)]
    )
    if not found:
        raise KowairoError(f"Nobody in this book is called {name!r}{_hint(cast, wanted)}")
    if len(found) > 1:
        ids = ", ".join(character.id for character in found)
        raise KowairoError(f"Several characters are called {name!r}; use one of the ids {ids}.")
    return found[0]


def find_id(analysis: Analysis, name: str) -> str:
    """Return the id of the one character so called, or "" if there is none or are several."""
    try:
        return find_character(analysis, name).id
    except KowairoError:
        return ""


def _hint(cast: Sequence[Character], wanted: str) -> str:
    # Those with the most lines come first, and so win a name that several have.
    owners = {key(name): c.name for c in reversed(cast) for name in (c.name, *c.aliases)}
    near = get_close_matches(wanted, owners, n=1, cutoff=0.75)
    near = near or [name for name in reversed(owners) if wanted in name.split()]
    return f"; did you mean {owners[near[0]]!r}?" if near else "."


def unique_ids(names: Iterable[str], reserved: Iterable[str] = ()) -> list[str]:
    """Return an id for each name. It depends on nothing but the name and its namesakes."""
    taken, ids = set(reserved), []
    for stem in map(slug, names):
        candidate, number = stem, 1
        while candidate in taken:
            number += 1
            candidate = f"{stem}-{number}"
        taken.add(candidate)
        ids.append(candidate)
    return ids


def slug(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold())
    letters = "".join(c for c in letters if not unicodedata.combining(c) and c not in "'’")
    return "-".join(re.findall(r"[^\W_]+", letters)).removeprefix("the-") or "character"
