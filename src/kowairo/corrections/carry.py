"""Carrying corrections over to a new analysis of the same book."""

from collections.abc import Iterator
from dataclasses import replace

from kowairo.analysis import Analysis, Character
from kowairo.analysis.corrections import AnchoredCorrection, CastCorrection, Corrections
from kowairo.book import Span
from kowairo.cast.names import key
from kowairo.corrections import cast, lines, passages
from kowairo.voices import overrides

_MOSTLY = 0.6


def count(analysis: Analysis) -> int:
    """Count an analysis's corrections, whether or not they fit."""
    facts = analysis.corrections
    kinds = (facts.cast, facts.speech, facts.narration, facts.voices, facts.unplaced)
    return sum(map(len, kinds)) + sum(quote.confirmed for quote in analysis.quotes)


def carry_over(old: Analysis, fresh: Analysis) -> Analysis:
    """Return a fresh analysis with an older one's corrections. Those that do not fit are kept."""
    wanted = [*_passages(old), *old.corrections.unplaced]
    places = list(zip(wanted, passages.locate(wanted, fresh.text), strict=True))
    speaking = {passage.speaker for passage, span in places if span}
    facts = Corrections(cast=old.corrections.cast, voices=old.corrections.voices)
    new = _recast(old, replace(fresh, corrections=facts, stale_voices=True), speaking)
    new, ids = _with_speakers(old, new, speaking.union(*(c.people for c in facts.voices)))
    new = cast.redirect(new, {was: id for was, id in ids.items() if was and id and was != id})
    unplaced = []
    speakers: dict[int, str | None] = {}
    # Spans come first, since they renumber the quotes.
    for passage, span in sorted(places, key=lambda place: place[0].kind == "speaker"):
        parts = lines.in_paragraphs(new, span) if span else []
        if passage.kind != "speaker" and parts:
            for part in parts:
                mark = lines.mark_speech if passage.kind == "speech" else lines.mark_narration
                new = mark(new, part)
        elif span and passage.speaker in ids and (found := _quotes_at(new, span, speakers)):
            speakers |= dict.fromkeys(found, ids[passage.speaker])
        else:
            unplaced.append(passage)
    new = replace(new, corrections=replace(new.corrections, unplaced=tuple(unplaced)))
    return cast.ranked(lines.assign(new, speakers))


def misfits(analysis: Analysis) -> list[str]:
    """Describe each correction that no longer fits the book."""
    present = {character.id for character in analysis.characters}
    gone = [record.name for record in analysis.corrections.cast if record.id not in present]
    return [
        *(f"{name}, who is no longer in the book" for name in gone),
        *(
            f"{overrides.describe(analysis, voice)}, for someone who is no longer in the book"
            for voice in analysis.corrections.voices
            if not voice.people <= present
        ),
        *map(_describe, analysis.corrections.unplaced),
    ]


def _describe(passage: AnchoredCorrection) -> str:
    words = " ".join(passage.words.split())
    words = words if len(words) <= 70 else f"{words[:69]}…"
    if passage.kind == "speaker":
        return f"“{words}”, given to {passage.speaker_name or 'an unknown speaker'}"
    return f"“{words}”, marked as {passage.kind}"


def _passages(analysis: Analysis) -> Iterator[AnchoredCorrection]:
    def lifted(span: Span) -> AnchoredCorrection:
        before = analysis.text[max(0, span.start - passages.CONTEXT) : span.start]
        after = analysis.text[span.end : span.end + passages.CONTEXT]
        words = span.of(analysis.text)
        return AnchoredCorrection(
            kind="speech", words=words, before=before, after=after, start=span.start
        )

    yield from map(lifted, analysis.corrections.speech)
    yield from (replace(lifted(span), kind="narration") for span in analysis.corrections.narration)
    names: dict[str | None, str] = {c.id: c.name for c in analysis.characters}
    for quote in analysis.quotes:
        if quote.confirmed:
            passage = lifted(Span(quote.start, quote.end))
            name = names.get(quote.speaker)
            yield replace(passage, kind="speaker", speaker=quote.speaker, speaker_name=name)


def _recast(old: Analysis, new: Analysis, speaking: set[str | None]) -> Analysis:
    """Make the characters that the user edited what the user made them."""
    records = old.corrections.cast
    known = {c.id for c in old.characters} | {record.id for record in records}
    for record in records:
        names = set(map(key, (record.name, *record.aliases)))
        found = [
            c
            for c in new.characters
            if c.id == record.id
            or (c.id not in known and (c.id in record.merged or key(c.name) in names))
        ]
        if found or record.id in speaking or _is_in_book(record, old, new):
            new = cast.redirect(new, {c.id: record.id for c in found if c.id != record.id})
            new = cast.put(new, _corrected(record, found))
    return new


def _corrected(record: CastCorrection, found: list[Character]) -> Character:
    whole = cast.joined(Character(id=record.id, name=record.name), found)
    learned = (a for c in found for a in c.aliases if a not in record.disowned)
    aliases = cast.unique([*record.aliases, *learned])
    return replace(whole, aliases=aliases, gender=record.gender, age=record.age)


def _is_in_book(person: Character | CastCorrection, old: Analysis, new: Analysis) -> bool:
    """Whether the book still names someone, or never did: the user may have made the name up."""
    names = (person.name, *person.aliases)
    was_present = any(character.id == person.id for character in old.characters)
    return any(name in new.text for name in names) or (
        was_present and not any(name in old.text for name in names)
    )


def _with_speakers(
    old: Analysis, new: Analysis, speaking: set[str | None]
) -> tuple[Analysis, dict[str | None, str | None]]:
    """Map old ids to new ones, bringing back any corrected speaker that this run missed."""
    ids: dict[str | None, str | None] = {None: None} | {c.id: c.id for c in new.characters}
    for person in old.characters:
        if person.id in speaking and person.id not in ids:
            names = set(map(key, (person.name, *person.aliases)))
            heirs = [c for c in new.characters if key(c.name) in names]
            heirs = heirs or [c for c in new.characters if key(person.name) in map(key, c.aliases)]
            if len(heirs) == 1:
                ids[person.id] = heirs[0].id
            elif _is_in_book(person, old, new):
                new = replace(new, characters=(*new.characters, replace(person, sentences=())))
                ids[person.id] = person.id
    return new, ids


def _quotes_at(analysis: Analysis, span: Span, taken: dict[int, str | None]) -> list[int]:
    """Return the quotes that lie mostly within a span and that no other correction has claimed."""
    found = []
    for index in lines.touching(analysis.quotes, span):
        quote = analysis.quotes[index]
        overlap = min(span.end, quote.end) - max(span.start, quote.start)
        if index not in taken and overlap >= _MOSTLY * (quote.end - quote.start):
            found.append(index)
    return found
