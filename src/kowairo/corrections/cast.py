"""Changing who is in the cast."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from kowairo.analysis import Alternative, Analysis, Character, Quote
from kowairo.analysis.corrections import CastCorrection, Trait
from kowairo.cast.names import key, tidy, unique_ids
from kowairo.errors import KowairoError
from kowairo.voices import overrides


def new_id(analysis: Analysis, name: str) -> str:
    taken = {c.id for c in analysis.characters} | {c.id for c in analysis.corrections.cast}
    return unique_ids([name], taken)[0]


def checked_names(analysis: Analysis, owner: str, names: Iterable[str]) -> tuple[str, ...]:
    """Tidy names for the character with the id `owner`, refusing one that is someone else's."""
    own = {key(n) for c in analysis.characters if c.id == owner for n in (c.name, *c.aliases)}
    others = {key(c.name): c.name for c in analysis.characters if key(c.name) not in own}
    tidied = unique(map(tidy, names))
    for name in tidied:
        if not name:
            raise KowairoError("A name cannot be empty.")
        if key(name) in others:
            raise KowairoError(f"There is already a character called {others[key(name)]}.")
    return tidied


def owners(analysis: Analysis, owner: str, names: Iterable[str]) -> dict[str, Character]:
    """Return whose alias each name is, of those that are new to the character `owner`."""
    own = {key(n) for c in analysis.characters if c.id == owner for n in c.aliases}
    others = {key(alias): c for c in analysis.characters for alias in c.aliases}
    return {name: others[key(name)] for name in names if key(name) in others.keys() - own}


def unique(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))


def put(analysis: Analysis, character: Character) -> Analysis:
    """Add or replace a character, taking their new names away from anyone else."""
    known = {c.id: c for c in analysis.characters}
    had = known[character.id].aliases if character.id in known else ()
    gained = set(map(key, character.aliases)) - set(map(key, had))
    cast = {c.id: _without(c, gained) for c in analysis.characters} | {character.id: character}
    return replace(analysis, characters=tuple(cast.values()))


def fix(
    analysis: Analysis,
    character: Character,
    merged: Iterable[str] = (),
    settled: Iterable[Trait] = (),
) -> Analysis:
    """Put a character in the cast, and record that this is how the user wants them."""
    edited = put(analysis, character)
    before = {c.id: c.aliases for c in analysis.characters}
    records = {record.id: record for record in analysis.corrections.cast}
    absorbed = [records.pop(id, CastCorrection(id=id, name="", settled=())) for id in merged]
    for c in edited.characters:
        if c.id == character.id or c.aliases != before[c.id]:
            earlier = [records[c.id]] if c.id in records else []
            earlier += absorbed if c.id == character.id else []
            stated = settled if c.id == character.id else ()
            records[c.id] = _record(c, earlier, before.get(c.id, ()), stated)
    facts = edited.corrections
    removed = tuple(record for record in facts.removed if key(record.name) != key(character.name))
    return replace(
        edited, corrections=replace(facts, cast=tuple(records.values()), removed=removed)
    )


def drop(analysis: Analysis, id: str) -> Analysis:
    """Take a character out of the cast, with all that was set for them. Their lines are open."""

    def freed(quote: Quote) -> Quote:
        if quote.speaker == id:
            quote = replace(quote, speaker=None, confidence=0.0, confirmed=False, evidence=())
        return replace(
            quote,
            addressee=None if quote.addressee == id else quote.addressee,
            addressee_confirmed=quote.addressee_confirmed
            and quote.confirmed
            and quote.addressee != id,
            alternatives=tuple(other for other in quote.alternatives if other.speaker != id),
        )

    facts = analysis.corrections
    return replace(
        analysis,
        characters=tuple(c for c in analysis.characters if c.id != id),
        chapters=tuple(
            replace(c, narrator=None) if c.narrator == id else c for c in analysis.chapters
        ),
        quotes=tuple(map(freed, analysis.quotes)),
        questions=tuple(q for q in analysis.questions if id not in (q.character, q.other)),
        corrections=replace(
            facts,
            cast=tuple(record for record in facts.cast if record.id != id),
            voices=tuple(voice for voice in facts.voices if id not in voice.people),
            distinct=tuple(pair for pair in facts.distinct if id not in pair),
            unplaced=tuple(anchor for anchor in facts.unplaced if anchor.speaker != id),
        ),
    )


def narrate(analysis: Analysis, indexes: Iterable[int], narrator: str | None) -> Analysis:
    """Fix who says "I" in the narration of some chapters."""
    chapters, narrated = list(analysis.chapters), set(analysis.corrections.narrated)
    for index in indexes:
        chapters[index] = replace(chapters[index], narrator=narrator)
        narrated.add(chapters[index].span.start)
    facts = replace(analysis.corrections, narrated=tuple(sorted(narrated)))
    return replace(analysis, chapters=tuple(chapters), corrections=facts)


def pairs(given: Iterable[Iterable[str]], ids: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
    """Return pairs of ids in one order and once each, with the keys of `ids` changed to values."""
    ordered = (sorted(ids.get(id, id) for id in pair) for pair in given)
    return tuple(dict.fromkeys((first, second) for first, second in ordered if first != second))


def joined(first: Character, others: Iterable[Character]) -> Character:
    """Return one character with the names and sentences of several."""
    people = [first, *others]
    names = (name for c in people[1:] for name in (c.name, *c.aliases))
    return replace(
        first,
        aliases=unique([*first.aliases, *names]),
        gender=next((c.gender for c in people if c.gender != "unknown"), "unknown"),
        age=next((c.age for c in people if c.age != "unknown"), "unknown"),
        sentences=tuple(sorted({span for c in people for span in c.sentences})),
    )


def redirect(analysis: Analysis, ids: Mapping[str, str]) -> Analysis:
    """Drop the characters whose ids are the keys, and give all that was theirs to the values."""

    def new(id: str | None) -> str | None:
        return ids.get(id, id) if id else None

    # A doubt about someone's gender or age is no doubt about whoever they are merged into.
    staying = {c.id for c in analysis.characters} - ids.keys()
    questions = tuple(
        replace(q, character=ids.get(q.character, q.character), other=new(q.other))
        for q in analysis.questions
        if q.kind in ("duplicate", "narrator") or ids.get(q.character) not in staying
    )
    facts = analysis.corrections
    unplaced = tuple(replace(p, speaker=new(p.speaker)) for p in facts.unplaced)
    return replace(
        analysis,
        characters=tuple(c for c in analysis.characters if c.id not in ids),
        chapters=tuple(replace(c, narrator=new(c.narrator)) for c in analysis.chapters),
        quotes=tuple(_redirected(quote, ids) for quote in analysis.quotes),
        questions=tuple(q for q in questions if q.character != q.other),
        corrections=replace(
            facts,
            unplaced=unplaced,
            voices=overrides.redirected(facts.voices, ids),
            distinct=pairs(facts.distinct, ids),
        ),
    )


def ranked(analysis: Analysis) -> Analysis:
    """Put those with the most lines first."""
    lines = Counter(quote.speaker for quote in analysis.quotes)
    cast = sorted(analysis.characters, key=lambda character: -lines[character.id])
    return replace(analysis, characters=tuple(cast))


def _without(character: Character, keys: set[str]) -> Character:
    return replace(character, aliases=tuple(a for a in character.aliases if key(a) not in keys))


def _record(
    c: Character, earlier: list[CastCorrection], had: Iterable[str], stated: Iterable[Trait]
) -> CastCorrection:
    merged = (id for record in earlier for id in (record.id, *record.merged) if id != c.id)
    disowned = [*had, *(alias for record in earlier for alias in record.disowned)]
    return CastCorrection(
        id=c.id,
        name=c.name,
        aliases=c.aliases,
        gender=c.gender,
        age=c.age,
        merged=unique(merged),
        disowned=unique(alias for alias in disowned if alias not in c.aliases),
        settled=tuple(sorted(set(stated).union(*(record.settled for record in earlier)))),
    )


def _redirected(quote: Quote, ids: Mapping[str, str]) -> Quote:
    if not ids.keys() & {quote.speaker, quote.addressee, *(a.speaker for a in quote.alternatives)}:
        return quote
    speaker, addressee = (
        ids.get(id, id) if id else None for id in (quote.speaker, quote.addressee)
    )
    odds: dict[str, float] = {}
    for id, probability in quote.alternatives:
        odds[ids.get(id, id)] = odds.get(ids.get(id, id), 0.0) + probability
    # After a merge, the probabilities of one person's two names add up.
    confidence = min(1.0, quote.confidence + odds.pop(speaker or "", 0.0))
    alternatives = sorted(map(Alternative._make, odds.items()), key=lambda a: -a.probability)
    return replace(
        quote,
        speaker=speaker,
        confidence=confidence,
        addressee=None if addressee == speaker else addressee,
        alternatives=tuple(alternatives),
    )
