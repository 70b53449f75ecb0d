"""What a translator, human or not, should be told about the voices in a stretch of a book."""

import re
from bisect import bisect_left, bisect_right
from typing import NamedTuple

from kowairo.analysis import Analysis, Character, Quote
from kowairo.book import Span
from kowairo.voices.overrides import role_toward, sheet_at

_I = re.compile(r"\b(?:I|[Mm]y|me)\b")
_PLAIN_BELOW, _POLITE_FROM = 0.35, 0.65


class Brief(NamedTuple):
    speaker: str | None
    who: str
    """Such as "Nora to Tom"."""
    voice: str
    """The voice sheet toward that listener, in a sentence; empty if there is none."""
    doubtful: bool = False
    listener: str | None = None
    narrates: bool = False

    @property
    def label(self) -> str:
        return f"{self.who} (doubtful)" if self.doubtful and self.speaker else self.who


class Briefing:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._cast: dict[str | None, Character] = {c.id: c for c in analysis.characters}
        self._quote_starts = [quote.start for quote in analysis.quotes]
        self._chapter_starts = [chapter.span.start for chapter in analysis.chapters]

    def briefs(self, span: Span) -> list[Brief]:
        """Return each voice once, in order. A narrator counts only where they say "I"."""
        first, stop = (bisect_left(self._quote_starts, at) for at in span)
        quotes = self._analysis.quotes[first:stop]
        return list(dict.fromkeys([*map(self._speaker, quotes), *self._narrator(span, quotes)]))

    def is_narrator(self, id: str) -> bool:
        return any(chapter.narrator == id for chapter in self._analysis.chapters)

    def _speaker(self, quote: Quote) -> Brief:
        speaker, listener = self._cast.get(quote.speaker), self._cast.get(quote.addressee)
        if speaker is None:
            return Brief(None, "an unknown speaker", "", doubtful=True)
        who = f"{speaker.name} to {listener.name}" if listener else speaker.name
        voice = _voice(speaker, listener, quote.start)
        return Brief(speaker.id, who, voice, quote.doubtful, quote.addressee)

    def _narrator(self, span: Span, quotes: tuple[Quote, ...]) -> list[Brief]:
        chapter = self._analysis.chapters[bisect_right(self._chapter_starts, span.start) - 1]
        teller = self._cast.get(chapter.narrator)
        if not (teller and (sheet := sheet_at(teller, span.start))):
            return []
        edges = [span.start, *(at for quote in quotes for s in quote.spans for at in s), span.end]
        narration = zip(edges[::2], edges[1::2], strict=True)
        if not any(_I.search(self._analysis.text, start, end) for start, end in narration):
            return []
        voice = f"{_description(teller)}, narrating: first person {sheet.first_person}."
        return [Brief(teller.id, f"{teller.name}, narrating", voice, narrates=True)]


def _description(character: Character) -> str:
    traits = ", ".join(t for t in (character.gender, character.age) if t != "unknown")
    return f"{character.name} ({traits})" if traits else character.name


def _voice(speaker: Character, listener: Character | None, offset: int) -> str:
    if not (sheet := sheet_at(speaker, offset)):
        return ""
    address = sheet.toward.get(listener.id) if listener else None
    way = address or sheet
    facts = [f"first person {way.first_person}", f"second person {way.second_person}"]
    if way.politeness < _PLAIN_BELOW:
        facts.append("plain style")
    elif way.politeness < _POLITE_FROM:
        facts.append("a mixture of plain style and です・ます")
    else:
        facts.append("polite style (です・ます)")
    if endings := sheet.endings if way.endings is None else way.endings:
        facts.append(f"typical endings {'、'.join(endings)}")
    if (role := role_toward(sheet, listener.id if listener else None, speaker.gender)).table:
        facts.append(f"{role.strength} role language of the type {role.full_name}")
    if way.calls and ("calls" in way.fixed or "suffix" not in (*sheet.fixed, *way.fixed)):
        facts.append(f"addresses them as {way.calls}")
    elif way.suffix is not None:
        facts.append(f"{way.suffix or 'nothing'} after the listener's name")
    toward = f" to {listener.name}" if listener else ""
    return f"{_description(speaker)}{toward}: {'; '.join(facts)}."
