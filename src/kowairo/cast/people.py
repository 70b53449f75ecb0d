"""The cast as the stages hand it on: everyone who may speak, and which words refer to them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import NamedTuple

import numpy as np

from kowairo.analysis import Character
from kowairo.arrays import Ints
from kowairo.cast.identity import Identity
from kowairo.mentions import Reading
from kowairo.mentions.names import Name
from kowairo.mentions.records import Agreement, Mention, MentionKind


class Person(NamedTuple):
    character: Character
    identity: Identity
    names: tuple[Name, ...]
    gender: Agreement
    chances: tuple[float, ...] = (0, 0, 0, 0)
    """How likely they are to be a person at all, female rather than male, a child, and old."""

    @property
    def described(self) -> bool:
        """Known only by a description, which may turn out to be someone with a name."""
        return bool(self.identity.forms) and not self.names and not self.identity.told

    @property
    def listed(self) -> bool:
        """On the user's cast list."""
        return self.identity.listed is not None


@dataclass(frozen=True)
class Cast:
    """People are referred to by their index in `people`."""

    people: list[Person]
    referents: dict[int, int]
    """The first token of each mention whose person is known, to that person."""
    narrators: list[int | None]
    """One for each chapter."""
    duplicates: dict[tuple[int, int], float] = field(default_factory=dict)
    """For some pairs, the lesser person first, the probability that they are one."""

    def who(self, mention: Mention) -> int | None:
        return self.referents.get(mention.first)

    def who_all(self, reading: Reading) -> Ints:
        """Return each mention's person, or -1. A last -1 makes mention -1 nobody."""
        people = map(self.referents.get, [*reading.table.first.tolist(), -1], repeat(-1))
        return np.fromiter(people, np.int64)

    @property
    def narrator_numbers(self) -> Ints:
        """Each chapter's narrator, or -1."""
        return np.array([-1 if teller is None else teller for teller in self.narrators], np.int64)

    @property
    def numbers(self) -> dict[str, int]:
        return {person.character.id: number for number, person in enumerate(self.people)}

    def joined(self, heirs: Mapping[str, str]) -> "Cast":
        """Return this cast with the mentions of the ids that are keys given to the values."""
        numbers = self.numbers
        heir = [numbers.get(heirs.get(id, id), number) for id, number in numbers.items()]
        return replace(self, referents={token: heir[n] for token, n in self.referents.items()})

    def narrated_by(self, reading: Reading, ids: Sequence[str | None]) -> "Cast":
        """Return this cast with the "I" of each chapter given to the person with an id."""
        numbers, passages = self.numbers, reading.document.passages
        narrators, referents = [numbers.get(id or "") for id in ids], dict(self.referents)
        for mention in reading.of_kind(MentionKind.NARRATOR):
            referents.pop(mention.first, None)
            if (narrator := narrators[passages[mention.passage].chapter]) is not None:
                referents[mention.first] = narrator
        return replace(self, narrators=narrators, referents=referents)
