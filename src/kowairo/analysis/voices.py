"""How a character would speak Japanese, and what the user has set instead."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

VOICE_FIELDS = ("first_person", "second_person", "politeness", "endings", "suffix")
SETTINGS = (*VOICE_FIELDS, "as_drafted")
"""All that a user can set."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Address:
    """How a character would speak Japanese to, and of, one other."""

    first_person: str
    second_person: str
    politeness: float
    suffix: str
    """What follows the other's name: さん, 様, 君, ちゃん, or nothing."""
    suffixes: dict[str, float] = field(default_factory=dict)
    """The probability of each suffix, the likeliest first."""
    lines: int = 0
    """The lines spoken to this person."""
    endings: tuple[str, ...] | None = None
    """Only where the user has set them for this person; otherwise the sheet's hold."""
    as_drafted: bool = False
    fixed: tuple[str, ...] = ()
    """The fields that the user has set for this person, besides those in the sheet's `fixed`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class VoiceSheet:
    """How a character would speak Japanese. Each table of probabilities has the likeliest first."""

    first_person: str
    second_person: str
    politeness: float
    """The share of sentences in the です・ます style."""
    endings: tuple[str, ...]
    """The sentence-final particles that are typical of them."""
    first_persons: dict[str, float] = field(default_factory=dict)
    second_persons: dict[str, float] = field(default_factory=dict)
    ending_shares: dict[str, float] = field(default_factory=dict)
    """The share of sentences with each ending; the empty one is no particle."""
    toward: dict[str, Address] = field(default_factory=dict)
    """By id, for each person whom they speak to or name."""
    suffix: str | None = None
    """Only where the user has set one for everybody's name."""
    as_drafted: bool = False
    """Whether the user wants their lines left as the draft has them."""
    fixed: tuple[str, ...] = ()
    """The fields that the user has set. They hold toward everyone for whom they are not set."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Voice:
    embedding: tuple[float, ...]
    """Of unit length, so that the dot product of two is their likeness."""
    ja: VoiceSheet


@dataclass(frozen=True, slots=True, kw_only=True)
class VoiceCorrection:
    """How the user wants a character to speak. A field that is None is left to the model."""

    character: str
    toward: str | None = None
    """The id of the one person to whom this applies, or None for everyone."""
    first_person: str | None = None
    second_person: str | None = None
    politeness: float | None = None
    endings: tuple[str, ...] | None = None
    suffix: str | None = None
    as_drafted: bool | None = None

    @property
    def people(self) -> set[str]:
        return {self.character, self.toward or self.character}

    def settings(self) -> dict[str, Any]:
        """Return the fields that are set, by name."""
        return {name: value for name in SETTINGS if (value := getattr(self, name)) is not None}


class Habit(NamedTuple):
    """How often a translator gave one character each form of one trait."""

    speaker: str
    trait: str
    other: str | None
    """A listener's id for pronouns and politeness, a name for a suffix, or a kind of sentence."""
    counts: dict[str, int]
    is_this_book: bool = False
    """Whether it was saved from a draft of the book at hand, which may be the very same draft."""
