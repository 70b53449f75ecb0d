"""The edits that a user can make, from Python or from the review page.

Quotes are given by index, and characters by id, name or alias.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec

from kowairo.analysis import Age, Analysis, Character, Gender
from kowairo.analysis.voices import VOICE_FIELDS
from kowairo.book import Span
from kowairo.cast.names import find_character, key
from kowairo.corrections import cast, lines
from kowairo.errors import KowairoError
from kowairo.voices import overrides
from kowairo.voices.overrides import checked


class Edited(NamedTuple):
    analysis: Analysis
    summary: str
    around: Sequence[int] = ()
    """The indexes of the quotes whose conversations should be decided again."""


class _Edit(msgspec.Struct, frozen=True, tag_field="edit", tag=True, forbid_unknown_fields=True):
    """On the wire, each edit is an object whose `edit` is its class's name."""


class Assign(_Edit, frozen=True):
    """Fix the speaker of some quotes, and of the unconfirmed paragraphs of the same speeches.

    None says that nobody can tell.
    """

    quotes: Sequence[int]
    speaker: str | None

    def apply(self, analysis: Analysis) -> Edited:
        indexes = _whole(analysis, self.quotes)
        if not indexes:
            raise KowairoError("No line was chosen.")
        speaker = None if self.speaker is None else find_character(analysis, self.speaker)
        id, name = (speaker.id, speaker.name) if speaker else (None, "an unknown speaker")
        same = all(analysis.quotes[index].speaker == id for index in indexes)
        summary = f"Confirmed {_count(indexes)} as" if same else f"Gave {_count(indexes)} to"
        edited = lines.assign(analysis, dict.fromkeys(indexes, id))
        return Edited(edited, f"{summary} {name}", indexes)


class Add(_Edit, frozen=True):
    """Add a character, and give them some quotes."""

    name: str
    aliases: Sequence[str] = ()
    gender: Gender = "unknown"
    age: Age = "unknown"
    quotes: Sequence[int] = ()

    def apply(self, analysis: Analysis) -> Edited:
        id, indexes = cast.new_id(analysis, self.name), _whole(analysis, self.quotes)
        names = cast.checked_names(analysis, id, [self.name, *self.aliases])
        person = Character(id=id, name=names[0], aliases=names, gender=self.gender, age=self.age)
        edited = lines.assign(cast.fix(analysis, person), dict.fromkeys(indexes, id))
        return Edited(edited, f"Added {person.name}", indexes)


class Describe(_Edit, frozen=True):
    """Change a character's name, aliases, gender or age. Their id stays."""

    character: str
    name: str | None = None
    aliases: Sequence[str] | None = None
    gender: Gender | None = None
    age: Age | None = None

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
        is_evidence = (new.gender, new.aliases) != (old.gender, old.aliases)
        summary = f"Edited {name}" if name == old.name else f"Renamed {old.name} to {name}"
        around = _lines_of(analysis, old.id) if is_evidence else []
        return Edited(cast.fix(analysis, new), summary, around)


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


class Split(_Edit, frozen=True):
    """Make a second person out of some of a character's aliases or quotes."""

    character: str
    name: str
    aliases: Sequence[str] = ()
    gender: Gender = "unknown"
    quotes: Sequence[int] = ()

    def apply(self, analysis: Analysis) -> Edited:
        old = find_character(analysis, self.character)
        if key(old.name) in map(key, [self.name, *self.aliases]):
            raise KowairoError(f"{old.name} keeps that name; give the new character another.")
        added = Add(self.name, self.aliases, self.gender, quotes=self.quotes).apply(analysis)
        summary = f"Split {added.analysis.characters[-1].name} from {old.name}"
        return Edited(added.analysis, summary, [*added.around, *_lines_of(analysis, old.id)])


class MarkSpeech(_Edit, frozen=True):
    """Make the text between two offsets a quote. Without a `speaker`, the model chooses one."""

    start: int
    end: int
    speaker: str | None = None

    def apply(self, analysis: Analysis) -> Edited:
        parts = _parts(analysis, self.start, self.end)
        for number, part in enumerate(parts):
            analysis = lines.mark_speech(analysis, part, continued=number > 0)
        indexes = lines.touching(analysis.quotes, Span(parts[0].start, parts[-1].end))
        if self.speaker is not None:
            analysis = Assign(indexes, self.speaker).apply(analysis).analysis
        return Edited(analysis, "Marked a passage as speech", indexes)


class MarkNarration(_Edit, frozen=True):
    """Say that nobody speaks the text between two offsets."""

    start: int
    end: int

    def apply(self, analysis: Analysis) -> Edited:
        for part in _parts(analysis, self.start, self.end):
            analysis = lines.mark_narration(analysis, part)
        at = lines.touching(analysis.quotes, Span(self.start, self.end)).start
        around = [index for index in (at - 1, at) if 0 <= index < len(analysis.quotes)]
        return Edited(analysis, "Marked a passage as narration", around)


class SetVoice(_Edit, frozen=True):
    """Say how a character speaks Japanese, to everyone or `toward` one person.

    This replaces what was set before for the same people: a field left out is the model's again.
    """

    character: str
    toward: str | None = None
    first_person: str | None = None
    second_person: str | None = None
    politeness: float | str | None = None
    endings: Sequence[str] | str | None = None
    suffix: str | None = None

    def apply(self, analysis: Analysis) -> Edited:
        typed = {name: getattr(self, name) for name in VOICE_FIELDS}
        new = checked(analysis, self.character, self.toward, typed)
        facts = analysis.corrections
        kept = [c for c in facts.voices if (c.character, c.toward) != (new.character, new.toward)]
        facts = replace(facts, voices=(*kept, new) if new.settings() else tuple(kept))
        summary = f"{'Set' if new.settings() else 'Reset'} {overrides.describe(analysis, new)}"
        return Edited(replace(analysis, corrections=facts), summary)


class Discard(_Edit, frozen=True):
    """Forget the corrections that no longer fit the book."""

    def apply(self, analysis: Analysis) -> Edited:
        present = {character.id for character in analysis.characters}
        facts = analysis.corrections
        corrections = replace(
            facts,
            cast=tuple(record for record in facts.cast if record.id in present),
            voices=tuple(voice for voice in facts.voices if voice.people <= present),
            unplaced=(),
        )
        summary = "Discarded the corrections that no longer fit"
        return Edited(replace(analysis, corrections=corrections), summary)


Edit = Assign | Add | Describe | Merge | Split | MarkSpeech | MarkNarration | SetVoice | Discard


def _whole(analysis: Analysis, quotes: Iterable[int]) -> list[int]:
    """Check some quotes' indexes, and add those of the rest of their speeches."""
    indexes = set(quotes)
    for index in indexes:
        if not 0 <= index < len(analysis.quotes):
            raise KowairoError(f"There is no quote {index}; this book has {len(analysis.quotes)}.")
    return sorted(
        indexes.union(*filter(indexes.intersection, lines.open_speeches(analysis.quotes)))
    )


def _parts(analysis: Analysis, start: int, end: int) -> list[Span]:
    if parts := lines.in_paragraphs(analysis, Span(start, end)):
        return parts
    raise KowairoError(f"There are no words of the story between offsets {start} and {end}.")


def _lines_of(analysis: Analysis, id: str) -> list[int]:
    return [index for index, quote in enumerate(analysis.quotes) if quote.speaker == id]


def _count(indexes: Sequence[int]) -> str:
    return "a line" if len(indexes) == 1 else f"{len(indexes)} lines"
