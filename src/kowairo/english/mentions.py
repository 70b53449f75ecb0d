"""A mention: some words that may refer to a person."""

from enum import IntEnum
from typing import NamedTuple

from kowairo.analysis import Gender
from kowairo.english.names import Name


class Kind(IntEnum):
    NAME = 0
    PRONOUN = 1
    DESCRIPTION = 2
    NARRATOR = 3
    """The "I" of the narration."""


class Role(IntEnum):
    SUBJECT = 0
    OBJECT = 1
    POSSESSOR = 2
    VOCATIVE = 3


class Mention(NamedTuple):
    first: int
    stop: int
    passage: int
    kind: Kind
    role: Role
    name: Name
    """For a description, its telling words and its noun: ("", ("old", "man"))."""
    gender: Gender
