"""The voice sheets of a book, as a reader wants them and as a voices file to start from."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kowairo import files
from kowairo.analysis import Age, Analysis, Gender
from kowairo.analysis.voices import VOICE_FIELDS, Address, Voice, VoiceSheet
from kowairo.cast.names import find_character
from kowairo.errors import KowairoError
from kowairo.files import StrPath, storage
from kowairo.voices.file import FROM, TOWARD, heading, is_spreadsheet, quoted, read_voices
from kowairo.voices.inference import with_current_voices
from kowairo.voices.spreadsheet import sheet_bytes

_ENOUGH_LINES = 5
_POLITENESS_SHIFT = 0.15


@dataclass(frozen=True, slots=True, kw_only=True)
class CharacterSheet:
    """A character, and how they would speak Japanese."""

    id: str
    name: str
    gender: Gender
    age: Age
    lines: int
    ja: VoiceSheet
    changes: dict[str, tuple[str, ...]]
    """By addressee's id, the fields of `ja.toward` that really differ from the usual."""


def voice_sheets(
    analysis: Analysis | StrPath, character: str | None = None, *, voices: StrPath | None = None
) -> list[CharacterSheet]:
    """Return the sheet of everyone who speaks or narrates, those with the most lines first.

    `character` picks one by name, alias or id, and `voices` is a file of overrides to apply.
    """
    analysis = storage.opened(analysis)
    analysis = with_current_voices(analysis)
    if voices is not None:
        settings = read_voices(voices, analysis)
        analysis = settings.analysis
        for note in settings.notes:
            logging.getLogger(__name__).warning("%s", note)
    if character is None:
        return stored_sheets(analysis)
    wanted = find_character(analysis, character)
    if not wanted.voice:
        raise KowairoError(f"{wanted.name} speaks no line in this book, and so has no voice.")
    return [sheet for sheet in stored_sheets(analysis) if sheet.id == wanted.id]


def stored_sheets(analysis: Analysis) -> list[CharacterSheet]:
    lines = Counter(quote.speaker for quote in analysis.quotes)
    return [
        CharacterSheet(
            id=c.id,
            name=c.name,
            gender=c.gender,
            age=c.age,
            lines=lines[c.id],
            ja=c.voice.ja,
            changes={
                other: fields
                for other, address in c.voice.ja.toward.items()
                if (fields := _changes(c.voice.ja, address))
            },
        )
        for c in analysis.characters
        if c.voice
    ]


def _changes(usual: VoiceSheet, address: Address) -> tuple[str, ...]:
    differs = {
        "first_person": address.first_person != usual.first_person,
        "second_person": address.second_person != usual.second_person,
        "politeness": abs(address.politeness - usual.politeness) >= _POLITENESS_SHIFT,
        **dict.fromkeys(("endings", "role", "strength"), False),
    }
    is_evident = address.lines >= _ENOUGH_LINES
    return tuple(f for f in differs if f in address.fixed or (is_evident and differs[f]))


_MOST_ADDRESSEES = 3
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")
_PREFACE = f"""\
# Voices for `kowairo translate --voices FILE`. To set a value, remove its # and edit it.
#
#   role        neutral, gentleman, lady, boy, girl, elder, rough, rustic, servant or royal;
#               or a variant of one, such as "rough-sailor"
#   strength    light, medium or full
#   politeness  "polite", "plain", or the share of sentences in です・ます, from 0 to 1
#   endings     sentence-final particles; [] is none
#   suffix      what follows the other's name; "" is the bare name
#   calls       the form of address, which stands in for あなた: "先生", "ワトソン君"
#   as_drafted  true leaves their lines as the draft has them
#
# What is set under ["A"] holds toward everyone, unless it is set under ["A".{TOWARD}."B"].
# What is set under ["A".{FROM}."5"] holds from chapter 5 on.
"""


def write_starter(
    analysis: Analysis, sheets: Sequence[CharacterSheet], path: files.StrPath
) -> None:
    """Write a voices file for some sheets. It changes nothing until it is edited.

    A name that ends in .csv or .tsv gets a spreadsheet, with the grid and sample lines.
    """
    if Path(path).is_file():
        raise KowairoError(f"{path} exists already; delete it or choose another name.")
    suffix = Path(path).suffix.lower()
    if suffix in _WORKBOOKS:
        raise KowairoError(f"Cannot write {path}; a spreadsheet's name must end in .csv or .tsv.")
    if is_spreadsheet(path):
        delimiter = "\t" if suffix == ".tsv" else ","
        files.write_bytes(Path(path), as_spreadsheet(analysis, sheets, delimiter))
        return
    lines = [_PREFACE.rstrip(), *(line for sheet in sheets for line in _tables(analysis, sheet))]
    files.write_bytes(Path(path), "\n".join([*lines, ""]).encode())


def as_spreadsheet(
    analysis: Analysis, sheets: Sequence[CharacterSheet], delimiter: str = ","
) -> bytes:
    voices = {sheet.id: Voice(embedding=(), ja=sheet.ja) for sheet in sheets}
    cast = tuple(replace(c, voice=voices.get(c.id)) for c in analysis.characters)
    wanted = {id for sheet in sheets for id in (sheet.id, *sheet.ja.toward)}
    wanted |= {later.toward for s in sheets for _, later in s.ja.later if later.toward}
    headings = {c.id: heading(analysis, c.id) for c in cast if c.id in wanted}
    return sheet_bytes(replace(analysis, characters=cast), headings, delimiter)


def _tables(analysis: Analysis, sheet: CharacterSheet) -> Iterator[str]:
    name, toward = quoted(heading(analysis, sheet.id)), sheet.ja.toward
    yield from ("", f"[{name}]", *_settings(sheet.ja))
    closest = sorted(toward, key=lambda other: -toward[other].lines)[:_MOST_ADDRESSEES]
    for other in dict.fromkeys([*closest, *sheet.changes]):
        table = f"[{name}.{TOWARD}.{quoted(heading(analysis, other))}]"
        yield from ("", table, *_settings(toward[other]))


def _settings(manner: VoiceSheet | Address) -> Iterator[str]:
    for field in VOICE_FIELDS:
        value = getattr(manner, field)
        if field == "politeness" and field not in manner.fixed:
            value = "polite" if value >= 0.5 else "plain"  # A share would be obeyed as a mixture.
        if value is not None and (field, value) != ("calls", ""):
            yield f"# {field} = {quoted(value)}"
