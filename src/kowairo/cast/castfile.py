"""The cast list that a user writes, or an earlier analysis used as one."""

from dataclasses import dataclass, replace
from pathlib import Path

from kowairo import files
from kowairo.analysis import Age, Character, Gender
from kowairo.cast.names import unique_ids
from kowairo.errors import KowairoError
from kowairo.readers.decoding import read_json

_GENDERS: dict[str, Gender] = {
    **dict.fromkeys(["female", "f", "woman"], "female"),
    **dict.fromkeys(["male", "m", "man"], "male"),
    **dict.fromkeys(["unknown", "", "u", "x", "other", "nonbinary", "non-binary"], "unknown"),
}
_AGES: dict[str, Age] = {"child": "child", "adult": "adult", "old": "old"}


@dataclass
class _Entry:
    name: str
    aliases: list[str] | str | None = None
    gender: str | None = None
    age: str | int | None = None
    id: str | int | None = None


@dataclass
class _File:
    characters: list[_Entry]


def load_cast(path: files.StrPath) -> list[Character]:
    """Read `{"characters": [{"name", "aliases", "gender"}]}`. Only the names are required."""
    entries = read_json(Path(path), _File, "a cast file").characters
    cast = [_character(entry, path) for entry in entries]
    given = [character.id for character in cast if character.id]
    if len(set(given)) < len(given):
        twice = next(id for id in given if given.count(id) > 1)
        raise KowairoError(f"{path} gives the id {twice!r} to two characters.")
    made = iter(unique_ids((character.name for character in cast if not character.id), given))
    return [replace(character, id=character.id or next(made)) for character in cast]


def _character(entry: _Entry, path: files.StrPath) -> Character:
    if not entry.name.strip():
        raise KowairoError(f"{path} has a character with an empty name.")
    gender = _GENDERS.get((entry.gender or "").strip().lower())
    if gender is None:
        raise KowairoError(
            f"{path} gives {entry.name} the gender {entry.gender!r}; use female, male or unknown."
        )
    aliases = entry.aliases.split(",") if isinstance(entry.aliases, str) else entry.aliases or []
    return Character(
        id="" if entry.id is None else str(entry.id).strip(),
        name=entry.name.strip(),
        aliases=tuple(alias.strip() for alias in aliases if alias.strip()),
        gender=gender,
        age=_AGES.get(str(entry.age).strip().lower(), "unknown"),
    )
