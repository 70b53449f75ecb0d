"""A mention: some words that may refer to a person."""

from enum import IntEnum
from typing import Literal, NamedTuple

from msgspec import Struct

from kowairo.analysis import Gender
from kowairo.arrays import Ints
from kowairo.mentions.names import Name

Agreement = Gender | Literal["neutral"]
"""The pronouns that go with someone. They, it and ey are neutral."""
GENDER_CODES = {"unknown": 0, "female": 1, "male": -1, "neutral": 2}


class MentionKind(IntEnum):
    NAME = 0
    PRONOUN = 1
    DESCRIPTION = 2
    NARRATOR = 3
    """The "I" of the narration."""


class GrammaticalRole(IntEnum):
    SUBJECT = 0
    OBJECT = 1
    POSSESSOR = 2
    VOCATIVE = 3


class Mention(Struct, frozen=True, order=True, gc=False):
    first: int
    stop: int
    passage: int
    kind: MentionKind
    role: GrammaticalRole
    name: Name
    """For a description, its telling words and its noun: ("", ("old", "man"))."""
    gender: Agreement


class MentionTable(NamedTuple):
    """The fields of all a book's mentions, as columns."""

    first: Ints
    stop: Ints
    passage: Ints
    kind: Ints
    role: Ints
    name: Ints
    """Equal for equal names."""
    gender: Ints
    """As in GENDER_CODES."""
