"""What is known about a book: its cast, its quotes and who speaks them."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Literal, NamedTuple

from kowairo.analysis.consultation import ANSWERED
from kowairo.analysis.corrections import Age as Age
from kowairo.analysis.corrections import Corrections
from kowairo.analysis.corrections import Gender as Gender
from kowairo.analysis.voices import Voice
from kowairo.book import Book, Chapter, Span, mended

FORMAT_VERSION = 1
DOUBTFUL_BELOW = 0.7
_START = attrgetter("span.start")

Progress = Callable[[str, float], None]
"""A long call's callback: what is being done, and how much of the work is over, from 0 to 1."""


def quietly(stage: str, done: float) -> None:
    """The `Progress` that shows nothing."""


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
    """In a play or a chat, the name that heads the speech."""
    artifacts: tuple[Span, ...] = ()
    """Those of the book's artifacts that touch the speech, such as the breaks in its words."""
    confirmed: bool = False
    """Whether the user has fixed the speaker."""
    addressee_confirmed: bool = False
    """Whether they have fixed the addressee as well."""

    @property
    def start(self) -> int:
        return self.spans[0].start

    @property
    def end(self) -> int:
        return self.spans[-1].end

    @property
    def doubtful(self) -> bool:
        return self.confidence < DOUBTFUL_BELOW

    @property
    def is_fixed(self) -> bool:
        """Whether the user or a consulted model gave the speaker, so it is not decided again."""
        return self.confirmed or any(sign.startswith(ANSWERED) for sign in self.evidence)

    def chapter_index(self, book: Book) -> int:
        return bisect_right(book.chapters, self.start, key=_START) - 1

    def chapter(self, book: Book) -> Chapter:
        """Return the chapter of `book` that holds this quote."""
        return book.chapters[self.chapter_index(book)]

    def words(self, text: str) -> str:
        """Return what is said, on one line."""
        parts = [mended(text, span, self.artifacts) for span in self.spans]
        return " ".join(" ".join(parts).split())


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """A doubt about the cast, which one answer would settle for many lines."""

    kind: Literal["gender", "age", "duplicate", "narrator"]
    character: str
    other: str | None = None
    """Whom `character` may be, or the narrator before them."""
    chapters: tuple[int, ...] = ()
    """The indexes of the chapters that a narrator is taken to tell."""
    confidence: float
    """The chance that the analysis is right as it stands."""
    evidence: str
    lines: int
    """How many lines the answer bears on."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Analysis(Book):
    """A book and everything known about it."""

    format_version: int = FORMAT_VERSION
    kowairo_version: str | None = None
    """The release that analysed the book. The first release did not record it."""
    method: str = "learned"
    characters: tuple[Character, ...]
    """Those with the most lines come first."""
    quotes: tuple[Quote, ...]
    """In reading order; their spans never overlap."""
    questions: tuple[Question, ...] = ()
    """Those that are likeliest to change the most lines come first."""
    corrections: Corrections = Corrections()
    notes: tuple[str, ...] = ()
    """What the user should know about this result, a sentence each."""
    stale_voices: bool = False
    """True for the moment between a correction and its voices; see `voices.inference`."""

    @property
    def has_current_voices(self) -> bool:
        silent = {character.id for character in self.characters if not character.voice}
        return not self.stale_voices and silent.isdisjoint(q.speaker for q in self.quotes)


def excerpt(analysis: Analysis, within: Sequence[Span]) -> Analysis:
    """Return an analysis whose story is only the paragraphs within some spans. Offsets stay."""
    quotes = tuple(q for q in analysis.quotes if any(a <= q.start < b for a, b in within))
    return replace(analysis.narrowed(within), quotes=quotes)
