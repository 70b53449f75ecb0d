"""Putting a language model's answers into an analysis, and taking them out again."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import get_args

import msgspec

from kowairo.analysis import Analysis, Character, Question, Quote
from kowairo.analysis.consultation import ANSWERED, Answer, Consultation, Profile
from kowairo.analysis.corrections import Trait
from kowairo.book import Chapter
from kowairo.cast.names import key
from kowairo.corrections import cast, lines
from kowairo.corrections.editor import Model, shipped_model
from kowairo.corrections.heirs import Heirs
from kowairo.corrections.passages import Revision

CONFIDENCE = 0.98


class _Replaced(msgspec.Struct):
    characters: list[Character] = []
    chapters: list[Chapter] = []
    quotes: list[Quote] = []
    questions: list[Question] = []


def recast(analysis: Analysis, profiles: Sequence[Profile]) -> Analysis:
    """Merge duplicates, and set genders and ages. What the user has stated stays as it is."""
    facts = analysis.corrections
    edited = {record.id for record in facts.cast}
    chosen = edited.union(
        (quote.speaker or "" for quote in analysis.quotes if quote.confirmed),
        *(voice.people for voice in facts.voices),
    )
    people = {character.id: character for character in analysis.characters}
    settled = {(record.id, trait) for record in facts.cast for trait in record.settled}
    for profile in (profile for profile in profiles if profile.id in people):
        for trait in get_args(Trait):
            value = getattr(profile, trait)
            if value != "unknown" and (profile.id, trait) not in settled:
                people[profile.id] = replace(people[profile.id], **{trait: value})
    heirs: dict[str, str] = {}
    for profile in profiles:
        heir = heirs.get(profile.same_as, profile.same_as)
        group = {profile.id, heir, *(id for id, to in heirs.items() if to in (profile.id, heir))}
        are_two = any(group.issuperset(pair) for pair in facts.distinct)
        if profile.id in people.keys() - chosen - {heir} and heir in people and not are_two:
            people[heir] = cast.joined(people[heir], [people.pop(profile.id)])
            heirs = {id: heir if to == profile.id else to for id, to in heirs.items()}
            heirs[profile.id] = heir
    return cast.redirect(replace(analysis, characters=tuple(people.values())), heirs)


def apply(analysis: Analysis, said: Consultation, model: Model = shipped_model) -> Analysis:
    """Apply a consultation to an analysis that has none. The voices are left stale.

    Each answer teaches the lines around it, as a reviewer's does. Confirmed lines never change.
    """
    new, parted = _parted(recast(analysis, said.profiles), said.answers)
    new, speakers = _answered(new, said.answers)
    genders = {character.id: character.gender for character in analysis.characters}
    revised = parted | {c.id for c in new.characters if genders.get(c.id) != c.gender}
    # Lines that were decided under a wrong gender or alias are worth deciding again too.
    around = {*speakers, *(i for i, q in enumerate(new.quotes) if q.speaker in revised)}
    if around:
        new = model(new).redecide(lines.assign(new, speakers), sorted(around))
    mark = {"confirmed": False, "confidence": CONFIDENCE, "evidence": (ANSWERED + said.model,)}
    quotes = tuple(replace(q, **mark) if i in speakers else q for i, q in enumerate(new.quotes))  # type: ignore[arg-type]
    replaced = _Replaced(
        [replace(character, voice=None) for character in analysis.characters],
        [old for old, now in zip(analysis.chapters, new.chapters, strict=True) if old != now],
        [old for old, now in zip(analysis.quotes, quotes, strict=True) if old != now],
        list(analysis.questions),
    )
    said = replace(said, replaced=msgspec.json.decode(msgspec.json.encode(replaced)))
    facts = replace(analysis.corrections, consultation=said)
    return cast.ranked(replace(new, quotes=quotes, corrections=facts, stale_voices=True))


def former(analysis: Analysis) -> tuple[list[Character], list[Quote]]:
    """Return the cast before the consultation, and the quotes that it changed as they were."""
    said = analysis.corrections.consultation
    replaced = msgspec.convert(said.replaced if said else {}, _Replaced)
    return replaced.characters, replaced.quotes


def undo(analysis: Analysis) -> Analysis:
    """Take back a consultation. What the user has corrected since then stays."""
    facts = analysis.corrections
    if facts.consultation is None:
        return analysis
    replaced = msgspec.convert(facts.consultation.replaced, _Replaced)
    merged = {id: record.id for record in facts.cast for id in record.merged}
    edited = {record.id for record in facts.cast}
    removed = {record.id for record in facts.removed} - {c.id for c in analysis.characters}
    before = {q.spans: q for q in replaced.quotes if removed.isdisjoint(_people_in(q))}
    quotes = tuple(q if q.confirmed else before.get(q.spans, q) for q in analysis.quotes)
    narrators = {
        chapter.span: chapter.narrator
        for chapter in replaced.chapters
        if chapter.span.start not in facts.narrated
    }
    chapters = [replace(c, narrator=narrators.get(c.span, c.narrator)) for c in analysis.chapters]
    needed = edited.union(
        *map(_people_in, quotes),
        (c.narrator or "" for c in chapters),
        *(voice.people for voice in facts.voices),
    )
    people = {
        c.id: c
        for c in replaced.characters
        if c.id not in merged and (c.id not in removed or c.id in needed)
    }
    people |= {
        c.id: c for c in analysis.characters if c.id in (edited if c.id in people else needed)
    }
    restored = replace(
        analysis,
        characters=tuple(people.values()),
        chapters=tuple(chapters),
        quotes=quotes,
        questions=tuple(
            q for q in replaced.questions if removed.isdisjoint((q.character, q.other))
        ),
        corrections=replace(facts, consultation=None),
        stale_voices=True,
    )
    return cast.ranked(cast.redirect(restored, merged))


def _people_in(quote: Quote) -> set[str]:
    return set(
        filter(None, (quote.speaker, quote.addressee, *(id for id, _ in quote.alternatives)))
    )


def carried(said: Consultation, old: Analysis, new: Analysis) -> Consultation:
    """Return a consultation in terms of a new analysis. Answers on rewritten lines are dropped."""
    people = {c.id: c for c in (*old.characters, *former(old)[0])}
    revision = Revision(old, new)
    heirs = Heirs(people.values(), old, new, revision)
    ids = {id: heir.id for id, person in people.items() if (heir := heirs.of(person))}
    names = {id: person.name for id, person in people.items()} | ids
    profiles = (
        replace(
            profile,
            id=ids[profile.id],
            same_as=ids.get(profile.same_as, ""),
            toward=tuple(
                replace(w, listener=ids[w.listener]) for w in profile.toward if w.listener in ids
            ),
        )
        for profile in said.profiles
        if profile.id in ids
    )
    answers = (
        replace(answer, line=line, speaker=names.get(answer.speaker, answer.speaker))
        for answer in said.answers
        if (line := revision.unchanged(answer.line))
    )
    return replace(said, profiles=tuple(profiles), answers=tuple(answers))


def _parted(analysis: Analysis, answers: Iterable[Answer]) -> tuple[Analysis, set[str]]:
    """Take away the aliases that the model says are other people. Return who lost one."""
    others = {key(answer.speaker) for answer in answers if answer.is_new}
    edited = {record.id for record in analysis.corrections.cast}
    kept = {
        c.id: tuple(alias for alias in c.aliases if key(alias) not in others - {key(c.name)})
        for c in analysis.characters
        if c.id not in edited
    }
    people = tuple(replace(c, aliases=kept.get(c.id, c.aliases)) for c in analysis.characters)
    parted = {c.id for c in analysis.characters if kept.get(c.id, c.aliases) != c.aliases}
    return replace(analysis, characters=people), parted


def _answered(analysis: Analysis, answers: Iterable[Answer]) -> tuple[Analysis, dict[int, str]]:
    """Find each answer's quote and speaker, adding those whom the cast lacks."""
    people = analysis.characters[::-1]
    ids = {key(alias): c.id for c in people for alias in c.aliases}
    ids |= {key(c.name): c.id for c in people} | {c.id: c.id for c in people}
    ids |= {
        id: record.id
        for record in analysis.corrections.cast
        for id in record.merged
        if record.id in ids
    }
    removed = {
        key(name) for r in analysis.corrections.removed for name in (r.id, r.name)
    } - ids.keys()
    speakers = {}
    for answer in (answer for answer in answers if key(answer.speaker) not in removed):
        for index in lines.touching(analysis.quotes, answer.line)[:1]:
            if analysis.quotes[index].confirmed:
                continue
            if (name := key(answer.speaker)) not in ids:
                ids[name] = cast.new_id(analysis, answer.speaker)
                new = Character(id=ids[name], name=answer.speaker)
                analysis = replace(analysis, characters=(*analysis.characters, new))
            speakers[index] = ids[name]
    return analysis, speakers
