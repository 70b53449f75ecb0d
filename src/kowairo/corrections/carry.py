"""Carrying corrections over to a new analysis of the same book."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, replace

from kowairo.analysis import Analysis, Character, Quote
from kowairo.analysis.corrections import AnchoredCorrection, CastCorrection
from kowairo.book import Span
from kowairo.cast.names import key, unique_ids
from kowairo.corrections import cast, lines
from kowairo.corrections.heirs import Heirs, is_described
from kowairo.corrections.passages import Revision
from kowairo.dialogue import chapter_names
from kowairo.voices import overrides

_CONTEXT = 200
"""The characters that a correction without a place remembers on each side."""
_MOSTLY = 0.6

_Placed = tuple[AnchoredCorrection, Span | None]


def count(analysis: Analysis) -> int:
    """Count an analysis's corrections, whether or not they fit."""
    facts = analysis.corrections
    kinds = (getattr(facts, kind.name) for kind in fields(facts) if kind.name != "consultation")
    return sum(map(len, kinds)) + sum(quote.confirmed for quote in analysis.quotes)


def carry_over(old: Analysis, fresh: Analysis) -> Analysis:
    """Return a fresh analysis with an older one's corrections. Those that do not fit are kept."""
    revision = Revision(old, fresh)
    waiting = [(anchor, revision.restored(anchor)) for anchor in old.corrections.unplaced]
    new, unplaced = _with_marks(old, replace(fresh, stale_voices=True), revision, waiting)
    new, spoken = _confirmed_lines(old, new, revision)
    placed = [
        *spoken,
        *_narrated_chapters(old, new, revision),
        *(place for place in waiting if place[0].kind in ("speaker", "narrator")),
    ]
    new, ids = _recast(old, new, revision, placed)
    present = {None, *(character.id for character in new.characters)}
    for anchor, span in placed:
        speaker = ids.get(anchor.speaker or "", anchor.speaker)
        addressee = ids.get(anchor.addressee or "", anchor.addressee)
        addressee = addressee if addressee in present - {speaker} else None
        anchor = replace(anchor, speaker=speaker, addressee=addressee)
        if span and speaker in present and (fixed := _fixed(new, anchor, span)):
            new = fixed
        else:
            unplaced.append(anchor)
    kept = [*new.corrections.unplaced, *(_moved(anchor, revision) for anchor in unplaced)]
    facts = replace(new.corrections, unplaced=tuple(dict.fromkeys(kept)))
    return cast.ranked(replace(new, corrections=facts))


def _anchor(analysis: Analysis, span: Span, titles: list[str]) -> AnchoredCorrection:
    return AnchoredCorrection(
        kind="speech",
        words=span.of(analysis.text),
        before=analysis.text[max(0, span.start - _CONTEXT) : span.start],
        after=analysis.text[span.end : span.end + _CONTEXT],
        start=span.start,
        chapter=titles[lines.chapter_at(analysis, span.start)],
    )


def _titles(analysis: Analysis) -> list[str]:
    return [name.title for name in chapter_names(analysis)]


def _moved(anchor: AnchoredCorrection, revision: Revision) -> AnchoredCorrection:
    """Keep a correction's offsets pointing at where its words would be."""
    stand_in = Span(anchor.start, anchor.start + anchor.length)
    place = revision.unchanged(stand_in) if anchor.length else None
    place = place or revision.place(anchor.start)
    return replace(anchor, start=place.start, length=place.end - place.start)


def _with_marks(
    old: Analysis, new: Analysis, revision: Revision, waiting: list[_Placed]
) -> tuple[Analysis, list[AnchoredCorrection]]:
    """Mark speech and narration again. Also return the marks that have no place."""
    facts, titles = old.corrections, _titles(old)
    marks = [place for place in waiting if place[0].kind in ("speech", "narration")]
    for span in (*facts.speech, *facts.narration):
        anchor = _anchor(old, span, titles)
        anchor = anchor if span in facts.speech else replace(anchor, kind="narration")
        marks.append((anchor, revision.passage(span, new.quotes)))
    unplaced = []
    for anchor, place in marks:
        parts = lines.in_paragraphs(new, place) if place else []
        for part in parts:
            mark = lines.mark_speech if anchor.kind == "speech" else lines.mark_narration
            new = mark(new, part)
        if not parts:
            unplaced.append(anchor)
    return new, unplaced


def _confirmed_lines(
    old: Analysis, new: Analysis, revision: Revision
) -> tuple[Analysis, list[_Placed]]:
    """Place each confirmed line. One that the new run took for narration is made a quote again."""
    places, titles = revision.quotes(old.quotes, new.quotes), _titles(old)
    names: dict[str | None, str] = {c.id: c.name for c in old.characters}
    placed = []
    for index, quote in enumerate(old.quotes):
        if not quote.confirmed:
            continue
        span = Span(quote.start, quote.end)
        place = places.get(index)
        if place and revision.is_verbatim(span) and not _quotes_at(new, place):
            moved = filter(None, map(revision.unchanged, quote.spans))
            spans = tuple(part for span in moved for part in lines.in_paragraphs(new, span))
            new = lines.insert(new, Quote(spans=spans, continued=quote.continued)) if spans else new
        who, anchor = quote.speaker, _anchor(old, span, titles)
        anchor = replace(anchor, kind="speaker", speaker=who, speaker_name=names.get(who))
        if quote.addressee_confirmed:
            anchor = replace(anchor, addressee=quote.addressee)
        placed.append((anchor, place))
    return new, placed


def _narrated_chapters(old: Analysis, new: Analysis, revision: Revision) -> Iterator[_Placed]:
    """Place each fixed narrator in the chapters that are mostly made of their old chapter."""
    if not old.corrections.narrated:
        return
    names: dict[str | None, str] = {c.id: c.name for c in old.characters}
    titles, sources = _titles(old), Counter[tuple[int, int]]()
    for paragraph in old.paragraphs:
        if place := revision.unchanged(paragraph):
            sources[lines.chapter_at(new, place.start), lines.chapter_at(old, paragraph.start)] += 1
    source = {now: was for (now, was), _ in reversed(sources.most_common())}
    for index, paragraphs in enumerate(old.paragraphs_by_chapter()):
        chapter = old.chapters[index]
        if chapter.span.start in old.corrections.narrated:
            who, anchor = chapter.narrator, _anchor(old, (*paragraphs, chapter.span)[0], titles)
            anchor = replace(anchor, kind="narrator", speaker=who, speaker_name=names.get(who))
            places: list[Span | None] = [
                new.chapters[now].span for now, was in source.items() if was == index
            ]
            yield from ((anchor, place) for place in places or [None])


def _fixed(analysis: Analysis, anchor: AnchoredCorrection, span: Span) -> Analysis | None:
    """Fix a line's speaker or a chapter's narrator, unless another correction says otherwise."""
    speaker = anchor.speaker
    if anchor.kind == "narrator":
        return cast.narrate(analysis, [lines.chapter_at(analysis, span.start)], speaker)
    quotes = analysis.quotes
    found = [
        index
        for index in _quotes_at(analysis, span)
        if not quotes[index].confirmed or quotes[index].speaker == speaker
    ]
    if not found:
        return None
    fixed = lines.assign(analysis, dict.fromkeys(found, speaker))
    return lines.address(fixed, found, anchor.addressee) if anchor.addressee else fixed


def _quotes_at(analysis: Analysis, span: Span) -> list[int]:
    """Return the quotes that lie mostly within a span."""
    found = []
    for index in lines.touching(analysis.quotes, span):
        quote = analysis.quotes[index]
        overlap = min(span.end, quote.end) - max(span.start, quote.start)
        if overlap >= _MOSTLY * (quote.end - quote.start):
            found.append(index)
    return found


def _recast(
    old: Analysis, new: Analysis, revision: Revision, placed: list[_Placed]
) -> tuple[Analysis, dict[str, str]]:
    """Make the cast what the user made it. Also return the new id of each old one that matters."""
    facts, people = old.corrections, _people(old)
    records = {record.id: record for record in facts.cast}
    heirs = Heirs(people.values(), old, new, revision)
    speaking = {id for anchor, span in placed if span for id in (anchor.speaker, anchor.addressee)}
    wanted = {id for anchor, _ in placed for id in (anchor.speaker, anchor.addressee)}.union(
        records, *facts.distinct, *(voice.people for voice in facts.voices)
    )
    ids, own = _matched(
        [person for person in people.values() if person.id in wanted], records, heirs
    )
    new, moves = _with_ids_freed(_without_removed(new, facts.removed, heirs), own)
    ids = {was: moves.get(id, id) for was, id in ids.items()}
    for id, found in own.items():
        person = people[id]
        is_needed = id in speaking or id in records or any(id in v.people for v in facts.voices)
        is_walk_on = id in speaking and is_described(person)
        if found or is_walk_on or (is_needed and _is_in_book(person, old, new)):
            whole = _corrected(person, records.get(id), found, old, new)
            new = cast.put(new, whole)
            if record := records.get(id):
                merged = [*record.merged, *(c.id for c in found[1:] if c.id != id)]
                records[id] = replace(
                    record,
                    name=whole.name,
                    gender=whole.gender,
                    age=whole.age,
                    merged=cast.unique(merged),
                )
    return _with_facts(old, new, records.values(), ids), ids


def _matched(
    people: list[Character], records: Mapping[str, CastCorrection], heirs: Heirs
) -> tuple[dict[str, str], dict[str, list[Character]]]:
    """Return the fresh id of each person who takes one, and who the others are in the fresh cast.

    The others keep their old ids: the user has edited them, or the fresh analysis lacks them.
    """
    ids: dict[str, str] = {}
    own: dict[str, list[Character]] = {}
    wanted = {person.id for person in people}
    for person in people:
        heir = heirs.of(person)
        if record := records.get(person.id):
            own[person.id] = [*filter(None, [heir]), *heirs.claim_parts(person, record.merged)]
            continue
        # Two people to whom the user has given lines stay two, even if this run joins them.
        if not heir and (joint := heirs.absorber(person)) and heirs.origin(joint) not in wanted:
            heir = joint
        if heir:
            ids[person.id] = heir.id
        else:
            own[person.id] = []
    return ids, own


def _people(old: Analysis) -> dict[str, Character]:
    """Return the cast, and those out of the book whom only a correction remembers."""
    facts = old.corrections
    remembered = [
        *(Character(id=id, name="") for voice in facts.voices for id in sorted(voice.people)),
        *(Character(id=a.speaker, name=a.speaker_name or "") for a in facts.unplaced if a.speaker),
        *(Character(id=r.id, name=r.name, aliases=r.aliases, gender=r.gender) for r in facts.cast),
    ]
    present = {character.id: character for character in old.characters}
    return present | {person.id: person for person in remembered if person.id not in present}


def _without_removed(new: Analysis, removed: Iterable[CastCorrection], heirs: Heirs) -> Analysis:
    names = {key(record.name) for record in removed}
    for character in new.characters:
        if key(character.name) in names and not heirs.origin(character):
            new = cast.drop(new, character.id)
    return new


def _with_ids_freed(
    new: Analysis, own: Mapping[str, list[Character]]
) -> tuple[Analysis, dict[str, str]]:
    """Move the lines of each value of `own` to its key. Anyone else with that id gets a new one."""
    parts = {c.id: id for id, found in own.items() for c in found}
    others = [c for c in new.characters if c.id not in parts]
    clashing = [c for c in others if c.id in own]
    spare = unique_ids((c.name for c in clashing), {*own, *(c.id for c in new.characters)})
    moves = {c.id: id for c, id in zip(clashing, spare, strict=True)}
    characters = tuple(replace(c, id=moves.get(c.id, c.id)) for c in others)
    changed = {was: id for was, id in (parts | moves).items() if was != id}
    return replace(cast.redirect(new, changed), characters=characters), parts | moves


def _corrected(
    person: Character,
    record: CastCorrection | None,
    found: list[Character],
    old: Analysis,
    new: Analysis,
) -> Character:
    if not record:
        return replace(person, sentences=(), voice=None)

    def is_gone(name: str) -> bool:
        return bool(found) and name in old.text and name not in new.text

    name = found[0].name if is_gone(record.name) else record.name
    whole = cast.joined(Character(id=record.id, name=name), found)
    learned = (alias for c in found for alias in c.aliases if alias not in record.disowned)
    others = {key(c.name) for c in new.characters if not is_described(c)}
    kept = (alias for alias in record.aliases if not is_gone(alias) and key(alias) not in others)
    aliases = cast.unique([*kept, *learned])
    return replace(
        whole,
        aliases=aliases,
        gender=record.gender if "gender" in record.settled or not found else whole.gender,
        age=record.age if "age" in record.settled or not found else whole.age,
    )


def _is_in_book(person: Character, old: Analysis, new: Analysis) -> bool:
    """Whether the book still names someone, or never did: the user may have made the name up."""
    names = list(filter(None, (person.name, *person.aliases)))
    was_present = any(character.id == person.id for character in old.characters)
    return any(name in new.text for name in names) or (
        was_present and not any(name in old.text for name in names)
    )


def _with_facts(
    old: Analysis, new: Analysis, records: Iterable[CastCorrection], ids: Mapping[str, str]
) -> Analysis:
    """Add the old corrections that concern people to any that the new analysis has itself."""
    facts, own = old.corrections, new.corrections
    voices = (*overrides.redirected(facts.voices, ids), *own.voices)
    return replace(
        new,
        corrections=replace(
            own,
            cast=tuple({record.id: record for record in (*own.cast, *records)}.values()),
            voices=tuple({voice.scope: voice for voice in voices}.values()),
            removed=tuple(dict.fromkeys((*facts.removed, *own.removed))),
            decisions=tuple(dict.fromkeys((*facts.decisions, *own.decisions))),
            distinct=cast.pairs((*facts.distinct, *own.distinct), ids),
        ),
    )
