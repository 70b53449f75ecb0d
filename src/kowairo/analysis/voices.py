"""How a character would speak Japanese, and what the user has set instead."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kowairo.analysis.consultation import ROLES as ROLES

STRENGTHS = ("light", "medium", "full")

VOICE_FIELDS = (
    "role",
    "strength",
    "first_person",
    "second_person",
    "politeness",
    "endings",
    "suffix",
    "calls",
)
SETTINGS = (*VOICE_FIELDS, "as_drafted")
"""All that a user can set."""


def base_role(role: str) -> str:
    """Return `rough` for its variant `rough-sailor`, and for itself."""
    return role.partition("-")[0]


@dataclass(frozen=True, slots=True, kw_only=True)
class VoiceCorrection:
    """How the user wants a character to speak. A field that is None is left to the model."""

    character: str
    toward: str | None = None
    """The id of the one person to whom this applies, or None for everyone."""
    from_chapter: str | None = None
    """The number or title of the chapter from which it applies, or None for the whole book."""
    role: str | None = None
    strength: str | None = None
    first_person: str | None = None
    second_person: str | None = None
    politeness: float | None = None
    endings: tuple[str, ...] | None = None
    suffix: str | None = None
    calls: str | None = None
    as_drafted: bool | None = None

    @property
    def scope(self) -> tuple[str, str | None, str | None]:
        """Who, toward whom and from when. An analysis stores one correction for each."""
        return self.character, self.toward, self.from_chapter

    @property
    def people(self) -> set[str]:
        return {self.character, self.toward or self.character}

    def settings(self) -> dict[str, Any]:
        """Return the fields that are set, by name."""
        return {name: value for name in SETTINGS if (value := getattr(self, name)) is not None}


class Later(NamedTuple):
    """A setting that holds from one chapter on."""

    start: int
    """Of that chapter, as an offset into the book's text."""
    correction: VoiceCorrection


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
    calls: str = ""
    """The form of address, with any name left in English: "Smollett船長", "お母さん". It takes the
    place of あなた. Empty where the English shows none."""
    rank: float = 0.0
    """How far the other stands above the speaker, from -1 to 1."""
    closeness: float = 0.5
    """From 0, for two who are both formal, to 1."""
    lines: int = 0
    """The lines spoken to this person."""
    endings: tuple[str, ...] | None = None
    role: str | None = None
    strength: str | None = None
    """These three only where the user has set them for this person; otherwise the sheet's hold."""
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
    role: str = "neutral"
    """One of `ROLES`, or a variant of one, such as `rough-sailor`."""
    strength: str = "light"
    roles: dict[str, float] = field(default_factory=dict)
    """For each likely role, the probability that it suits them. Several may."""
    first_persons: dict[str, float] = field(default_factory=dict)
    second_persons: dict[str, float] = field(default_factory=dict)
    ending_shares: dict[str, float] = field(default_factory=dict)
    """The share of sentences with each ending; the empty one is no particle."""
    toward: dict[str, Address] = field(default_factory=dict)
    """By id, for each person whom they speak to or name."""
    suffix: str | None = None
    calls: str | None = None
    """These two only where the user has set one toward everybody."""
    as_drafted: bool = False
    """Whether the user wants their lines left as the draft has them."""
    fixed: tuple[str, ...] = ()
    """The fields that the user has set. They hold toward everyone for whom they are not set."""
    later: tuple[Later, ...] = ()
    """In the order of the chapters. `overrides.sheet_at` applies them."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Voice:
    embedding: tuple[float, ...]
    """Of unit length, so that the dot product of two is their likeness."""
    ja: VoiceSheet


class Habit(NamedTuple):
    """How often a translator gave one character each form of one trait."""

    speaker: str
    trait: str
    other: str | None
    """A listener's id for pronouns and politeness, a name for a suffix, or a kind of sentence."""
    counts: dict[str, int]
    is_this_book: bool = False
    """Whether it was saved from a draft of the book at hand, which may be the very same draft."""
