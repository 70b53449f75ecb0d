"""What the user has corrected in an analysis, as it is stored."""

from dataclasses import dataclass
from typing import Literal

from kowairo.analysis.consultation import Consultation
from kowairo.analysis.decisions import Decision
from kowairo.analysis.voices import VoiceCorrection
from kowairo.book import Span

Gender = Literal["female", "male", "unknown"]
Age = Literal["child", "adult", "old", "unknown"]
Trait = Literal["gender", "age"]


@dataclass(frozen=True, slots=True, kw_only=True)
class CastCorrection:
    """A character as the user left them. It outlives a run that does not find them."""

    id: str
    name: str
    aliases: tuple[str, ...] = ()
    gender: Gender = "unknown"
    age: Age = "unknown"
    merged: tuple[str, ...] = ()
    """The ids of the characters who turned out to be this one."""
    disowned: tuple[str, ...] = ()
    """The aliases that the user took away."""
    settled: tuple[Trait, ...] = ("gender", "age")
    """What the user has stated; a new run decides the rest. The first release did not say."""


@dataclass(frozen=True, slots=True, kw_only=True)
class AnchoredCorrection:
    """A correction that holds its own words, so that it can be found in another edition."""

    kind: Literal["speaker", "speech", "narration", "narrator"]
    words: str
    """For a narrator, the chapter's first paragraph."""
    before: str = ""
    after: str = ""
    start: int = 0
    """Where the words would stand in the present text."""
    length: int = 0
    """The length of the new text that stands there instead; 0 where the words were only cut."""
    chapter: str = ""
    """The title of the chapter that held the words."""
    speaker: str | None = None
    speaker_name: str | None = None
    addressee: str | None = None
    """Only if the user fixed it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Corrections:
    """What the user has fixed, besides the speakers of the quotes marked `confirmed`.

    These are facts, not a history of edits, so the stored form does not depend on the editor.
    """

    cast: tuple[CastCorrection, ...] = ()
    speech: tuple[Span, ...] = ()
    narration: tuple[Span, ...] = ()
    voices: tuple[VoiceCorrection, ...] = ()
    narrated: tuple[int, ...] = ()
    """The start of each chapter whose narrator the user has fixed."""
    removed: tuple[CastCorrection, ...] = ()
    """Those who were taken out of the cast."""
    distinct: tuple[tuple[str, str], ...] = ()
    """Pairs of ids that the user has said are two people."""
    unplaced: tuple[AnchoredCorrection, ...] = ()
    """Corrections that the present text has no place for. Every new run tries them again."""
    decisions: tuple[Decision, ...] = ()
    """What the translator has decided at the desk, about any draft of the book."""
    consultation: Consultation | None = None
    """A language model's answers. They are not the user's, and never override those."""
