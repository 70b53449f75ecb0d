"""What is known about a book: its cast, its quotes and who speaks them."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from kowairo.book import Book, Span

FORMAT_VERSION = 1
DOUBTFUL_BELOW = 0.7
VOICE_FIELDS = ("first_person", "second_person", "politeness", "endings", "suffix")

Gender = Literal["female", "male", "unknown"]
Age = Literal["child", "adult", "old", "unknown"]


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
    fixed: tuple[str, ...] = ()
    """The fields that the user has set. They hold toward everyone for whom they are not set."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Voice:
    embedding: tuple[float, ...]
    """Of unit length, so that the dot product of two is their likeness."""
    ja: VoiceSheet


@dataclass(frozen=True, slots=True, kw_only=True)
class Character:
    """One person, under every name that the book gives them."""

    id: str
    name: str
    aliases: tuple[str, ...] = ()
    gender: Gender = "unknown"
    age: Age = "unknown"
    sentences: tuple[Span, ...] = ()
    """The narration sentences of which this character is the subject."""
    voice: Voice | None = field(default=None, hash=False)
    """Everyone who speaks or narrates has one."""


class Alternative(NamedTuple):
    """Someone else who may have spoken a quote."""

    speaker: str
    probability: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Quote:
    """One speech within one paragraph. A tag in its middle breaks it into several spans."""

    spans: tuple[Span, ...]
    """The spoken words, without their quotation marks."""
    speaker: str | None = None
    """A character's id, or None where the book gives no way to tell."""
    confidence: float = 0.0
    addressee: str | None = None
    delivery: str | None = None
    """How the tag says that it was spoken: "whispered", "angrily"."""
    evidence: tuple[str, ...] = ()
    alternatives: tuple[Alternative, ...] = ()
    continued: bool = False
    """Whether this carries on the previous quote, in a speech of several paragraphs."""
    label: Span | None = None
    """In a play, the name that heads the speech."""
    confirmed: bool = False
    """Whether the user has fixed the speaker."""

    @property
    def start(self) -> int:
        return self.spans[0].start

    @property
    def end(self) -> int:
        return self.spans[-1].end

    @property
    def doubtful(self) -> bool:
        return self.confidence < DOUBTFUL_BELOW

    def words(self, text: str) -> str:
        """Return what is said, on one line."""
        return " ".join(word for span in self.spans for word in span.of(text).split())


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

    @property
    def people(self) -> set[str]:
        return {self.character, self.toward or self.character}

    def settings(self) -> dict[str, Any]:
        """Return the fields that are set, by name."""
        return {name: value for name in VOICE_FIELDS if (value := getattr(self, name)) is not None}


@dataclass(frozen=True, slots=True, kw_only=True)
class AnchoredCorrection:
    """A correction that holds its own words, so that it can be found in another edition."""

    kind: Literal["speaker", "speech", "narration"]
    words: str
    before: str = ""
    after: str = ""
    start: int = 0
    """Where the words stood in the edition that was corrected."""
    speaker: str | None = None
    speaker_name: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Corrections:
    """What the user has fixed, besides the speakers of the quotes marked `confirmed`.

    These are facts, not a history of edits, so the stored form does not depend on the editor.
    """

    cast: tuple[CastCorrection, ...] = ()
    speech: tuple[Span, ...] = ()
    narration: tuple[Span, ...] = ()
    voices: tuple[VoiceCorrection, ...] = ()
    unplaced: tuple[AnchoredCorrection, ...] = ()
    """Corrections that the present text has no place for. Every new run tries them again."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Analysis(Book):
    """A book and everything known about it."""

    format_version: int = FORMAT_VERSION
    method: str = "learned"
    characters: tuple[Character, ...]
    """Those with the most lines come first."""
    quotes: tuple[Quote, ...]
    """In reading order; their spans never overlap."""
    corrections: Corrections = Corrections()
    notes: tuple[str, ...] = ()
    """What the user should know about this result, a sentence each."""
    stale_voices: bool = False
    """True for the moment between a correction and its voices; see `voices.current`."""

    @property
    def has_current_voices(self) -> bool:
        silent = {character.id for character in self.characters if not character.voice}
        return not self.stale_voices and silent.isdisjoint(q.speaker for q in self.quotes)
