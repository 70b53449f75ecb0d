"""What a language model has said about a book's cast and speakers, as it is stored."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import msgspec

from kowairo.book import Span

ANSWERED = "answered by the model "
"""With the model's name, the evidence of a line whose speaker it gave."""

ROLES = (
    "neutral", "gentleman", "lady", "boy", "girl", "elder", "rough", "rustic", "servant", "royal"
)  # fmt: skip
Role = Annotated[
    str,
    msgspec.Meta(
        pattern=rf"\A(?:{'|'.join(ROLES)})(?:-\w+(?:[ '-]\w+)*)?\Z",
        max_length=50,
        # Not every server can enforce a pattern, so a model is offered only the base roles.
        extra_json_schema={"enum": list(ROLES)},
    ),
]
"""One of `ROLES`, or a variant of one, such as `rough-sailor`."""
Politeness = Literal["plain", "polite", "mixed"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Relation:
    """How a character would speak Japanese to one other. An empty field is left open."""

    listener: str
    calls: str = ""
    """The form of address, with any name left in English: "Noraちゃん", "船長"."""
    second_person: str = ""
    politeness: Politeness = "mixed"


@dataclass(frozen=True, slots=True, kw_only=True)
class Profile:
    """Who a character is. Other characters are named by their ids."""

    id: str
    same_as: str = ""
    """The character of whom this one is a duplicate."""
    gender: Literal["female", "male", "unknown"] = "unknown"
    age: Literal["child", "adult", "old", "unknown"] = "unknown"
    role: Role = "neutral"
    station: str = ""
    """Their place in the story's world, and how they stand to the others."""
    voice: str = ""
    first_person: str = ""
    toward: tuple[Relation, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    line: Span
    """From the start of a quote to its end."""
    speaker: str
    """A character's id, or the name of someone whom the cast lacked."""
    is_new: bool = False
    """Whether `speaker` is another person than whoever has that name as an alias."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Consultation:
    model: str
    setting: str = ""
    """The book's place, time and tone."""
    profiles: tuple[Profile, ...] = ()
    answers: tuple[Answer, ...] = ()
    replaced: dict[str, Any] = field(default_factory=dict, hash=False)
    """The characters, chapters and quotes as they were before, in their stored form."""
