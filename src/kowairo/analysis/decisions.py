"""What a translator has decided about the paragraphs of a draft, as it is stored.

The draft is not stored, so each decision holds the words by which its paragraph is found again.
"""

from dataclasses import dataclass
from typing import NamedTuple

from kowairo.book import Span


@dataclass(frozen=True, slots=True, kw_only=True)
class Anchor:
    """A paragraph, with enough of the text on each side to tell it from any with the same words."""

    text: str
    before: str
    after: str
    copies: int = 1
    """How many paragraphs had these words."""
    copy: int = 0
    """Which of them this was."""


class Replacement(NamedTuple):
    """Offsets count from the start of the paragraph."""

    start: int
    end: int
    new: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Suggestion:
    """The changes that one reason calls for in one line, or a finding, or a flag."""

    kind: str
    """That of a change or a finding, or "flag"."""
    span: Span
    """From the start of the paragraph."""
    replacements: tuple[Replacement, ...] = ()
    reason: str
    confidence: float = 0.0
    speaker: str | None = None
    is_made: bool = False
    """Whether the replacements are made unless the translator rejects them."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    suggestion: Suggestion
    made: tuple[Replacement, ...]
    """The suggestion's own replacements, the translator's instead, or none if it is rejected."""
    basis: int = 0
    """A checksum of the speakers and voice settings that the user had fixed at the time."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision:
    """All that is decided about one paragraph of a draft."""

    japanese: Anchor
    english: Anchor | None = None
    """The first paragraph that it was aligned with."""
    draft: str = ""
    """The name of the draft's file."""
    verdicts: tuple[Verdict, ...] = ()
    text: str | None = None
    """The translator's own wording of the whole paragraph."""
    locked: bool = False
    """Whether the verdicts are final, and nothing more is to be suggested."""
    paired: tuple[Anchor, ...] | None = None
    """The English paragraphs that the translator says it translates, which may be none."""

    @property
    def is_empty(self) -> bool:
        return not (self.verdicts or self.locked) and self.text is None and self.paired is None
