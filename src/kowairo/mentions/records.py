"""A mention: some words that may refer to a person."""

from enum import IntEnum
from typing import Literal, NamedTuple

from kowairo.analysis import Gender
from kowairo.mentions.names import Name

Agreement = Gender | Literal["neutral"]
"""The pronouns that go with someone. They, it and ey are neutral."""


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


class Mention(NamedTuple):
    first: int
    stop: int
    passage: int
    kind: MentionKind
    role: GrammaticalRole
    name: Name
    """For a description, its telling words and its noun: ("", ("old", "man"))."""
    gender: Agreement
