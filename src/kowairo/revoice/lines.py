"""A line of a draft, with the words that show its speaker's voice."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from kowairo.book import Span
from kowairo.japanese.clauses import Clause, clauses, politeness
from kowairo.japanese.grammar import WORDS
from kowairo.japanese.lexicon import SUFFIXES, usual_spelling
from kowairo.japanese.pronouns import AFTER_A_PERSON, Pronoun, pronouns
from kowairo.japanese.roles import idioms
from kowairo.japanese.speech import Speech
from kowairo.japanese.styles import has_role
from kowairo.patterns import regex

Trait = Literal["first_person", "second_person", "suffix", "politeness"]
TRAITS: tuple[Trait, ...] = ("first_person", "second_person", "suffix", "politeness")
POLITE, PLAIN = "polite", "plain"
UNMARKED: dict[Trait, str] = dict(zip(TRAITS, ("私", "あなた", "さん", POLITE), strict=True))
"""What a machine writes when it knows nothing of the speaker."""
NARRATION = ":narration"
"""The listener of narration. No character's id has a colon."""

_WITH_SUFFIX = regex("(.+?)(さん|さま|様)?")
_HONOURED = regex("(?:[^神同模有]様|[ァ-ー]さま|陛下|殿下|閣下)(?:[、。？！?!]|$)")
_HONORIFIC = regex(
    "なさ[るっれ]|おっしゃ[るっ]|いらっしゃ[るっ]|申し?[あ上]げ|おいでで|[ご御]自身|お[一-鿿][ぁ-ん]{1,2}にな[るっり]"
)
_SIR = regex(
    r"\b(?:[Ss]ir|[Mm]adame?|ma.am|[Mm]y [Ll](?:ord|ady)"
    r"|[Yy]our (?:Majesty|Highness|Honou?r))\b(?! [A-Z])"
)
_TITLE = regex(
    r"(?<!\S)[.,“”\"'‘’]*"
    r"(?:M|Mrs?|Miss|Ms|Madame?|Monsieur|Mademoiselle|Lady|Lord|Sir|Dr|Master)"
    r"[.,“”\"'‘’]*(?!\S)"
)


class ParsedSpeech:
    """What one pair of quotation marks holds, parsed."""

    def __init__(self, text: str, start: int = 0) -> None:
        self.text, self.start = text, start
        self.speech = Speech(text)

    @cached_property
    def clauses(self) -> Sequence[Clause]:
        return clauses(self.speech)

    @cached_property
    def pronouns(self) -> Sequence[Pronoun]:
        return list(pronouns(self.speech))

    @cached_property
    def idioms(self) -> Sequence[tuple[str, bool]]:
        return idioms(self.speech.text)

    @cached_property
    def has_role(self) -> bool:
        return has_role(self.speech)

    def span(self, start: int, end: int) -> Span:
        """Return where a stretch of the passage lies in the draft."""
        return Span(self.start + start, self.start + end)


class Use(NamedTuple):
    """One use of a pronoun or of a name, or the style of a whole line."""

    trait: Trait
    form: str
    """As it is written, in the singular. A bare name has the empty suffix."""
    span: Span
    """In the draft. That of a suffix takes in the name."""
    other: str | None
    """The listener's id or, for a suffix, the name as it is written."""
    pronoun: Pronoun | None = None
    named: str | None = None
    """For a suffix, the id of the person named."""

    def written_as(self, form: str) -> str:
        """Return what would stand in `span` with another form."""
        return self.pronoun.replaced(form) if self.pronoun else f"{self.other}{form}"


@lru_cache(maxsize=1024)
def word_of(form: str) -> str:
    """Return one spelling for each form of a pronoun or a suffix: お前様 for おまえさま."""
    if form in SUFFIXES or not (parts := _WITH_SUFFIX.fullmatch(form)):
        return SUFFIXES.get(form, form)
    return usual_spelling(parts[1]) + SUFFIXES.get(parts[2], "")


@dataclass(frozen=True, kw_only=True, eq=False)
class Line:
    """A speech, with all its parts around the tags; or a paragraph of first-person narration."""

    passages: tuple[ParsedSpeech, ...]
    speaker: str | None
    listener: str | None = None
    certainty: float = 1.0
    """The probability that the speaker is right."""
    rivals: dict[str, float] = field(default_factory=dict)
    """The others who may have spoken it, with their probabilities."""
    confirmed: bool = False
    """Whether the user has fixed the speaker."""
    matched: float = 1.0
    """The probability that it translates `english`."""
    english: str = ""
    quotes: tuple[int, ...] = ()
    """The indexes of the English quotes that it translates."""
    chapter: int = 0
    """As an index into the English book's."""
    is_narration: bool = False
    obstacle: str = ""
    """Why nothing in it can be changed, whoever speaks."""
    uses: tuple[Use, ...] = ()

    @cached_property
    def span(self) -> Span:
        last = self.passages[-1]
        return Span(self.passages[0].start, last.start + len(last.text))

    @property
    def texts(self) -> list[tuple[str, int]]:
        """Each passage's words and where they start, as a key for a memo."""
        return [(passage.text, passage.start) for passage in self.passages]

    @cached_property
    def styles(self) -> list[bool]:
        """Whether each sentence that shows a style is polite."""
        return (
            [] if self.is_narration else [s for p in self.passages for s in politeness(p.clauses)]
        )

    @cached_property
    def finals(self) -> list[Clause]:
        """The clauses that end its sentences."""
        passages = () if self.is_narration else self.passages
        found = (clause for passage in passages for clause in passage.clauses)
        return [c for c in found if c.place == "final" and c.predicate.kind != "phrase"]

    @cached_property
    def repeats(self) -> Counter[tuple[Trait, str]]:
        """How often it has each form of each trait."""
        return Counter((use.trait, use.form) for use in self.uses)

    @cached_property
    def is_titled(self) -> bool:
        """Whether a suffix may translate a Mr. or a Miss."""
        return bool(_TITLE.search(self.english))

    @cached_property
    def defers(self) -> bool:
        """Whether it honours its listener in a way that no machine does by default."""
        verbs = tuple(WORDS["deferential"])
        in_verb = any(c.predicate.is_polite and c.text.startswith(verbs) for c in self.finals)
        return in_verb or any(_HONOURED.search(passage.speech.text) for passage in self.passages)

    @cached_property
    def is_respectful(self) -> bool:
        """Whether it has a sign of respect that plain speech would lose, or jar with."""
        is_honorific = any(_HONORIFIC.search(passage.speech.text) for passage in self.passages)
        return self.defers or is_honorific or bool(_SIR.search(self.english))

    @cached_property
    def has_role(self) -> bool:
        """Whether it is in a style that the grammar cannot write, such as 余 or じゃ."""
        return any(passage.has_role for passage in self.passages)

    def passage_of(self, use: Use) -> ParsedSpeech:
        return next(each for each in reversed(self.passages) if each.start <= use.span.start)

    def stands_apart(self, use: Use) -> bool:
        """Return whether a pronoun is a word of its own, unlike the わたし of わたし算."""
        passage = self.passage_of(use)
        end = use.span.end - passage.start
        if not use.pronoun or AFTER_A_PERSON.match(passage.text, end):
            return True
        following = passage.speech.word(passage.speech.index(end))
        return following is None or following.tag.pos != "名詞"

    def said_by(self, speaker: str | None, listener: str | None, certainty: float) -> "Line":
        uses = tuple(u if u.trait == "suffix" else u._replace(other=listener) for u in self.uses)
        return replace(self, speaker=speaker, listener=listener, certainty=certainty, uses=uses)
