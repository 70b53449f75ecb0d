"""The cast as the stages hand it on: everyone who may speak, and which words refer to them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from kowairo.analysis import Character
from kowairo.mentions.names import Name
from kowairo.mentions.records import Mention


class Person(NamedTuple):
    character: Character
    names: tuple[Name, ...]
    described: bool
    """Known only by a description, which may turn out to be someone with a name."""
    listed: bool
    """On the user's cast list."""
    chapter: int | None
    """Where this one is met, of several who share a vague description."""


@dataclass(frozen=True)
class Cast:
    """People are referred to by their index in `people`."""

    people: list[Person]
    referents: dict[int, int]
    """The first token of each mention whose person is known, to that person."""
    narrators: list[int | None]
    """One for each chapter."""

    def who(self, mention: Mention) -> int | None:
        return self.referents.get(mention.first)

    def joined(self, heirs: Mapping[str, str]) -> "Cast":
        """Return this cast with the mentions of the ids that are keys given to the values."""
        ids = [person.character.id for person in self.people]
        numbers = {id: number for number, id in enumerate(ids)}
        heir = [numbers.get(heirs.get(id, id), number) for number, id in enumerate(ids)]
        return replace(self, referents={token: heir[n] for token, n in self.referents.items()})

    def as_found(self) -> "Cast":
        """Return this cast as if nobody were listed, for a list that is only an earlier result."""
        return replace(self, people=[person._replace(listed=False) for person in self.people])
