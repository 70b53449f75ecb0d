"""The cast as the stages hand it on: everyone who may speak, and which words refer to them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from kowairo.analysis import Character
from kowairo.english.mentions import Mention
from kowairo.english.names import Name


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

    def as_found(self) -> "Cast":
        """Return this cast as if nobody were listed, for a list that is only an earlier result."""
        return replace(self, people=[person._replace(listed=False) for person in self.people])
