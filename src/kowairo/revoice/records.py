"""What revoicing finds in a draft, and what it does to it. Spans point into the draft's text."""

from dataclasses import dataclass
from typing import Literal

from kowairo.analysis.voices import Habit
from kowairo.book import Span

ChangeKind = Literal[
    "first person",
    "second person",
    "spelling",
    "suffix",
    "politeness",
    "honorific",
    "ending",
    "name",
    "term",
]
"""`spelling` is that of a pronoun or a suffix, and `term` is a glossary's."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    span: Span
    """What is replaced. It never crosses a line end."""
    new: str
    kind: ChangeKind
    speaker: str
    reason: str
    """One sentence, for the translator."""
    confidence: float = 1.0
    line: Span | None = None
    """The line that holds it. The changes of one line belong together, and depend on no others."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """A place where the draft departs from a setting, from the glossary, or from its own habit."""

    span: Span
    kind: ChangeKind
    found: str
    expected: str
    confidence: float
    reason: str
    """One sentence, with what is there, what is usual and how often."""
    speaker: str | None = None
    listener: str | None = None
    remedy: tuple[Change, ...] = ()
    """For politeness, the changes that would put the line in the usual style, if that is safe."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Flag:
    """Speech that was left as it is, because its speaker or its rewrite is doubtful."""

    span: Span
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Consistency:
    """How steadily a character speaks. A share is None where their lines do not show it."""

    first_persons: dict[str, int]
    second_persons: dict[str, int]
    first_person: float | None
    """The share of first persons that are the commonest one toward the same addressee."""
    second_person: float | None
    politeness: float | None
    """The share of sentences that are in the commoner style toward the same addressee."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Reversal:
    """A character's usual form toward one listener, where revoicing has made it another."""

    listener: str | None
    name: str | None
    """For a suffix, the name that it follows. It then holds toward any listener."""
    kind: ChangeKind
    before: str
    after: str
    uses: int
    """Of `before`, in the draft."""


@dataclass(frozen=True, slots=True, kw_only=True)
class CharacterReport:
    id: str
    lines: int
    """The character's lines in the English that the draft translates, as `analyze` counts them."""
    before: Consistency
    after: Consistency
    reversals: tuple[Reversal, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Revoicing:
    changes: tuple[Change, ...]
    """In order; they never overlap."""
    flags: tuple[Flag, ...]
    report: tuple[CharacterReport, ...]
    findings: tuple[Finding, ...] = ()
    """The surest come first."""
    learned: tuple[Habit, ...] = ()
    """What the believed part of the draft shows of each voice."""
    notes: tuple[str, ...] = ()
    """How far the draft was believed, a sentence each."""
