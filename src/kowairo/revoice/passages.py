"""The stretches of a draft that may be revoiced, and those that are left in doubt."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from kowairo.align.records import AlignedLine, Alignment
from kowairo.analysis import DOUBTFUL_BELOW, Analysis
from kowairo.book import Book, Span
from kowairo.japanese.clauses import Clause, clauses
from kowairo.japanese.pronouns import Pronoun, pronouns
from kowairo.japanese.speech import CLOSERS, Speech
from kowairo.revoice.records import Flag

_NEAR = 300
"""The characters within which one line tells whom the next is said to."""
_UNMARKED_QUOTATION = 0.25
_TAG = re.compile("(?:言っ|尋ね|答え|叫ん|訊い|続け|つぶやい|呟い|ささやい)[ただ](?:。|$)")
_BLANK = re.compile(r"\s")


class ParsedSpeech:
    """A text with its clauses and pronouns found."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.speech = Speech(text)
        self.clauses: Sequence[Clause] = clauses(self.speech)
        self.pronouns: Sequence[Pronoun] = list(pronouns(self.speech))


@dataclass(frozen=True, slots=True)
class Utterance:
    """What one pair of quotation marks holds, from a speaker who is not in doubt."""

    start: int
    reading: ParsedSpeech
    line: AlignedLine
    speaker: str
    addressee: str | None

    @property
    def pair(self) -> tuple[str, str | None]:
        return self.speaker, self.addressee

    def span(self, start: int, end: int) -> Span:
        """Return where a stretch of the passage lies in the draft."""
        return Span(self.start + start, self.start + end)


def find_passages(
    analysis: Analysis, draft: Book, alignment: Alignment
) -> tuple[list[Utterance], list[Flag]]:
    voiced = {character.id for character in analysis.characters if character.voice}
    passages, flags = [], []
    lines = alignment.lines
    for index, line in enumerate(lines):
        doubt = _doubt(analysis, line, voiced)
        if not doubt and any(_runs_into_narration(draft.text, span) for span in line.spans):
            doubt = "Its closing mark is missing, and it seems to run into the narration."
        readings = [] if doubt else [ParsedSpeech(span.of(draft.text)) for span in line.spans]
        if not doubt and _quotes_without_marks(line, readings):
            doubt = "It quotes someone, and no marks show where."
        if doubt or line.speaker is None:
            flags += [Flag(span=span, reason=doubt) for span in line.spans]
            continue
        addressee = line.addressee or _listener(lines, index)
        passages += [
            Utterance(span.start, reading, line, line.speaker, addressee)
            for span, reading in zip(line.spans, readings, strict=True)
        ]
    return passages, flags


def _doubt(analysis: Analysis, line: AlignedLine, voiced: set[str]) -> str:
    if not line.quotes:
        return "No English line was found for it."
    if not line.marked:
        return "It has no quotation marks, and may be narration."
    if line.confidence < DOUBTFUL_BELOW:
        return "It is not sure which English line this translates."
    if line.speaker is None or line.speaker not in voiced:
        return "Its speaker is unknown."
    if all(analysis.quotes[index].doubtful for index in line.quotes):
        return "Its speaker is doubtful."
    return ""


def _runs_into_narration(text: str, span: Span) -> bool:
    is_open = text.endswith(tuple(CLOSERS), 0, span.start)
    is_closed = text.startswith(tuple(CLOSERS.values()), span.end)
    return is_open and not is_closed and bool(_TAG.search(text, *span))


def _quotes_without_marks(line: AlignedLine, readings: Sequence[ParsedSpeech]) -> bool:
    """Return whether the English has an inner quotation that the Japanese does not set off."""
    blanked = sum(
        len(_BLANK.findall(reading.speech.text)) - len(_BLANK.findall(reading.text))
        for reading in readings
    )
    return line.quoted - blanked / sum(len(r.text) for r in readings) > _UNMARKED_QUOTATION


def _listener(lines: Sequence[AlignedLine], index: int) -> str | None:
    """Return whom a line with no addressee must be said to, from the lines on either side."""
    line = lines[index]
    for other in (*lines[max(0, index - 1) : index], *lines[index + 1 : index + 2]):
        gap = max(
            other.spans[0].start - line.spans[-1].end, line.spans[0].start - other.spans[-1].end
        )
        if gap <= _NEAR and other.speaker == line.speaker and other.addressee:
            return other.addressee
        if gap <= _NEAR and other.addressee == line.speaker and other.speaker:
            return other.speaker
    return None
