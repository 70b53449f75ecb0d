"""The edits that a user can make, from Python or from the review page.

Quotes are given by index, and characters by id, name or alias.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec

from kowairo.analysis import Age, Analysis, Character, Gender
from kowairo.analysis.corrections import CastCorrection, Trait
from kowairo.analysis.voices import SETTINGS
from kowairo.book import Span
from kowairo.cast.names import find_character, key
from kowairo.corrections import cast, lines, misfits
from kowairo.dialogue import chapter_indexes
from kowairo.errors import KowairoError
from kowairo.voices import overrides
from kowairo.voices.overrides import checked

_TRAITS: tuple[Trait, ...] = ("gender", "age")


class Edited(NamedTuple):
    analysis: Analysis
    summary: str
    around: Sequence[int] = ()
    """The indexes of the quotes whose conversations should be decided again."""


class NameTaken(KowairoError):
    """A name is another character's alias, and the edit did not say to take it from them."""


class _Edit(msgspec.Struct, frozen=True, tag_field="edit", tag=True, forbid_unknown_fields=True):
    """On the wire, each edit is an object whose `edit` is its class's name."""


class Assign(_Edit, frozen=True):
    """Fix the speaker of some quotes. None says that nobody can tell.

    With `whole`, the unconfirmed paragraphs of the same speeches are fixed too.
    """

    quotes: Sequence[int]
    speaker: str | None
    whole: bool = True

    def apply(self, analysis: Analysis) -> Edited:
        indexes = _chosen(analysis, self.quotes, self.whole)
        if not indexes:
            raise KowairoError("No line was chosen.")
        speaker = None if self.speaker is None else find_character(analysis, self.speaker)
        id, name = (speaker.id, speaker.name) if speaker else (None, "an unknown speaker")
        same = all(analysis.quotes[index].speaker == id for index in indexes)
        count = _count(indexes, "line")
        summary = f"Confirmed {count} as" if same else f"Gave {count} to"
        return Edited(_assigned(analysis, indexes, id), f"{summary} {name}", indexes)


class SetListener(_Edit, frozen=True):
    """Fix whom some quotes are said to. This also confirms their speakers."""

    quotes: Sequence[int]
    listener: str

    def apply(self, analysis: Analysis) -> Edited:
        indexes = _chosen(analysis, self.quotes, whole=False)
        listener = find_character(analysis, self.listener)
        speakers = {index: analysis.quotes[index].speaker for index in indexes}
        if not speakers or None in speakers.values():
            raise KowairoError("Say who speaks first.")
        if listener.id in speakers.values():
            raise KowairoError(f"{listener.name} is the speaker; choose someone else.")
        edited = lines.address(lines.assign(analysis, speakers), indexes, listener.id)
        summary = f"Addressed {_count(indexes, 'line')} to {listener.name}"
        return Edited(misfits.without_answered(edited, indexes), summary, indexes)


class Add(_Edit, frozen=True):
    """Add a character, and give them some quotes as `Assign` does.

    A name that is someone's alias is taken from them, or without `take` is refused.
    """

    name: str
    aliases: Sequence[str] = ()
    gender: Gender = "unknown"
    age: Age = "unknown"
    quotes: Sequence[int] = ()
    whole: bool = True
    take: bool = True

    def apply(self, analysis: Analysis) -> Edited:
        id, indexes = cast.new_id(analysis, self.name), _chosen(analysis, self.quotes, self.whole)
        names = cast.checked_names(analysis, id, [self.name, *self.aliases])
        taking = _taking(analysis, id, names, self.take)
        person = Character(id=id, name=names[0], aliases=names, gender=self.gender, age=self.age)
        known = [trait for trait in _TRAITS if getattr(self, trait) != "unknown"]
        edited = _assigned(cast.fix(analysis, person, settled=known), indexes, id)
        return Edited(edited, f"Added {person.name}{taking}", indexes)


class Describe(_Edit, frozen=True):
    """Change a character's name, aliases, gender or age. Their id stays. `take` is as in `Add`."""

    character: str
    name: str | None = None
    aliases: Sequence[str] | None = None
    gender: Gender | None = None
    age: Age | None = None
    take: bool = True

    def apply(self, analysis: Analysis) -> Edited:
        old = find_character(analysis, self.character)
        [name] = cast.checked_names(
            analysis, old.id, [old.name if self.name is None else self.name]
        )
        aliases = old.aliases if self.aliases is None else self.aliases
        new = replace(
            old,
            name=name,
            aliases=cast.checked_names(analysis, old.id, aliases),
            gender=self.gender or old.gender,
            age=self.age or old.age,
        )
        taking = _taking(analysis, old.id, new.aliases, self.take)
        is_evidence = (new.gender, new.aliases) != (old.gender, old.aliases)
        summary = f"Edited {name}" if name == old.name else f"Renamed {old.name} to {name}"
        around = _lines_of(analysis, old.id) if is_evidence else []
        stated = [trait for trait in _TRAITS if getattr(self, trait)]
        return Edited(cast.fix(analysis, new, settled=stated), summary + taking, around)


class Remove(_Edit, frozen=True):
    """Take someone out of the cast. The model decides their lines again, even confirmed ones."""

    character: str

    def apply(self, analysis: Analysis) -> Edited:
        old = find_character(analysis, self.character)
        edited = cast.drop(analysis, old.id)
        removed = (*edited.corrections.removed, CastCorrection(id=old.id, name=old.name))
        edited = replace(edited, corrections=replace(edited.corrections, removed=removed))
        return Edited(edited, f"Removed {old.name}", _lines_of(analysis, old.id))


class Merge(_Edit, frozen=True):
    """Say that some characters are the same person as `into`, who gets their lines and names."""

    characters: Sequence[str]
    into: str

    def apply(self, analysis: Analysis) -> Edited:
        target = find_character(analysis, self.into)
        found = (find_character(analysis, name) for name in self.characters)
        others = {other.id: other for other in found if other.id != target.id}
        if not others:
            raise KowairoError("A merge needs two different characters.")
        edited = cast.redirect(analysis, dict.fromkeys(others, target.id))
        edited = cast.fix(edited, cast.joined(target, others.values()), merged=others)
        names = ", ".join(other.name for other in others.values())
        return Edited(edited, f"Merged {names} into {target.name}")


class Distinguish(_Edit, frozen=True):
    """Say that two characters are different people, so that their merge is not suggested."""

    character: str
    other: str

    def apply(self, analysis: Analysis) -> Edited:
        first, second = (find_character(analysis, name) for name in (self.character, self.other))
        if first.id == second.id:
            raise KowairoError(f"Both of these names are {first.name}.")
        facts = analysis.corrections
        facts = replace(facts, distinct=cast.pairs([*facts.distinct, (first.id, second.id)], {}))
        summary = f"Kept {first.name} and {second.name} apart"
        return Edited(replace(analysis, corrections=facts), summary)


class Split(_Edit, frozen=True):
    """Give some of a character's aliases, quotes or narrated `chapters` to someone else.

    That is the character whose name or id is `name`, or else a new one of that name and `gender`.
    """

    character: str
    name: str
    aliases: Sequence[str] = ()
    gender: Gender = "unknown"
    quotes: Sequence[int] = ()
    chapters: Sequence[int] = ()

    def apply(self, analysis: Analysis) -> Edited:
        old = find_character(analysis, self.character)
        if key(old.name) in map(key, [self.name, *self.aliases]) or self.name == old.id:
            raise KowairoError(f"{old.name} keeps that name; give the new character another.")
        if any(self.name == c.id or key(self.name) == key(c.name) for c in analysis.characters):
            other = find_character(analysis, self.name)
            if not (self.aliases or self.quotes or self.chapters):
                raise KowairoError(f"Choose the names or the chapters to give to {other.name}.")
            described = Describe(other.id, aliases=[*other.aliases, *self.aliases])
            edited = described.apply(analysis).analysis if self.aliases else analysis
        else:
            edited = Add(self.name, self.aliases, self.gender).apply(analysis).analysis
            other = edited.characters[-1]
        indexes = _chosen(analysis, self.quotes, whole=True)
        edited = _assigned(edited, indexes, other.id)
        if self.chapters:
            edited = Narrate(self.chapters, other.id).apply(edited).analysis
        summary = f"Split {other.name} from {old.name}"
        return Edited(edited, summary, [*indexes, *_lines_of(analysis, old.id)])


class Narrate(_Edit, frozen=True):
    """Say who tells some chapters, given by index. None says that nobody in the cast does."""

    chapters: Sequence[int]
    narrator: str | None

    def apply(self, analysis: Analysis) -> Edited:
        indexes = _in_range(self.chapters, len(analysis.chapters), "chapter")
        if not indexes:
            raise KowairoError("No chapter was chosen.")
        teller = None if self.narrator is None else find_character(analysis, self.narrator)
        id, name = (teller.id, teller.name) if teller else (None, "nobody")
        changed = {index for index in indexes if analysis.chapters[index].narrator != id}
        around = [i for i, chapter in enumerate(chapter_indexes(analysis)) if chapter in changed]
        summary = f"Made {name} the narrator of {_count(indexes, 'chapter')}"
        return Edited(cast.narrate(analysis, indexes, id), summary, around)


class MarkSpeech(_Edit, frozen=True):
    """Make the text between two offsets a quote.

    Without a `speaker`, one who was confirmed there stays, or else the model chooses.
    """

    start: int
    end: int
    speaker: str | None = None

    def apply(self, analysis: Analysis) -> Edited:
        parts = _parts(analysis, self.start, self.end)
        for number, part in enumerate(parts):
            if self.speaker is None and len(lines.confirmed_speakers(analysis, part)) > 1:
                raise KowairoError(
                    "These words hold confirmed lines of different speakers; say who speaks them."
                )
            analysis = lines.mark_speech(analysis, part, continued=number > 0)
            analysis = misfits.without_marked(analysis, part)
        indexes = lines.touching(analysis.quotes, Span(parts[0].start, parts[-1].end))
        if self.speaker is not None:
            analysis = Assign(indexes, self.speaker, whole=False).apply(analysis).analysis
        return Edited(analysis, "Marked a passage as speech", indexes)


class MarkNarration(_Edit, frozen=True):
    """Say that nobody speaks the text between two offsets."""

    start: int
    end: int

    def apply(self, analysis: Analysis) -> Edited:
        for part in _parts(analysis, self.start, self.end):
            analysis = misfits.without_marked(lines.mark_narration(analysis, part), part)
        at = lines.touching(analysis.quotes, Span(self.start, self.end)).start
        around = [index for index in (at - 1, at) if 0 <= index < len(analysis.quotes)]
        return Edited(analysis, "Marked a passage as narration", around)


class SetVoice(_Edit, frozen=True):
    """Say how a character speaks Japanese, to everyone or `toward` one person.

    This replaces what was set before for the same people and `from_chapter`: a field left out is
    the model's again.
    """

    character: str
    toward: str | None = None
    first_person: str | None = None
    second_person: str | None = None
    politeness: float | str | None = None
    endings: Sequence[str] | str | None = None
    suffix: str | None = None
    calls: str | None = None
    as_drafted: bool | str | None = None
    role: str | None = None
    strength: str | None = None
    from_chapter: str | int | None = None

    def apply(self, analysis: Analysis) -> Edited:
        typed = {name: getattr(self, name) for name in SETTINGS}
        new = checked(analysis, self.character, self.toward, typed, self.from_chapter)
        facts = analysis.corrections
        kept = [c for c in facts.voices if c.scope != new.scope]
        facts = replace(facts, voices=(*kept, new) if new.settings() else tuple(kept))
        summary = f"{'Set' if new.settings() else 'Reset'} {overrides.describe(analysis, new)}"
        return Edited(replace(analysis, corrections=facts), summary)


class Discard(_Edit, frozen=True):
    """Forget the corrections that no longer fit the book, or `only` those at some indexes."""

    only: Sequence[int] | None = None

    def apply(self, analysis: Analysis) -> Edited:
        listed = misfits.misfits(analysis)
        chosen = range(len(listed)) if self.only is None else self.only
        unwanted = [listed[i].correction for i in _in_range(chosen, len(listed), "correction")]
        summary = f"Discarded {_count(unwanted, 'correction')} that no longer fit"
        return Edited(misfits.without(analysis, unwanted), summary)


Edit = (
    Assign
    | SetListener
    | Add
    | Describe
    | Remove
    | Merge
    | Distinguish
    | Split
    | Narrate
    | MarkSpeech
    | MarkNarration
    | SetVoice
    | Discard
)


def _in_range(indexes: Iterable[int], count: int, noun: str) -> list[int]:
    checked = sorted(set(indexes))
    for index in checked:
        if not 0 <= index < count:
            raise KowairoError(f"There is no {noun} {index}; this book has {count}.")
    return checked


def _chosen(analysis: Analysis, quotes: Iterable[int], whole: bool) -> list[int]:
    """Check some quotes' indexes, and with `whole` add those of the rest of their speeches."""
    indexes = set(_in_range(quotes, len(analysis.quotes), "quote"))
    speeches = lines.open_speeches(analysis.quotes) if whole else []
    return sorted(indexes.union(*filter(indexes.intersection, speeches)))


def _assigned(analysis: Analysis, indexes: Sequence[int], speaker: str | None) -> Analysis:
    return misfits.without_answered(
        lines.assign(analysis, dict.fromkeys(indexes, speaker)), indexes
    )


def _taking(analysis: Analysis, id: str, names: Iterable[str], is_allowed: bool) -> str:
    """Say, as the end of a summary, which names a character takes from others."""
    owners = cast.owners(analysis, id, names).items()
    if owners and not is_allowed:
        raise NameTaken(" ".join(f"“{name}” is a name of {c.name}." for name, c in owners))
    return "".join(f", taking “{name}” from {c.name}" for name, c in owners)


def _parts(analysis: Analysis, start: int, end: int) -> list[Span]:
    if parts := lines.in_paragraphs(analysis, Span(start, end)):
        return parts
    raise KowairoError(f"There are no words of the story between offsets {start} and {end}.")


def _lines_of(analysis: Analysis, id: str) -> list[int]:
    return [index for index, quote in enumerate(analysis.quotes) if quote.speaker == id]


def _count(items: Sequence[object], noun: str) -> str:
    return f"a {noun}" if len(items) == 1 else f"{len(items)} {noun}s"
