"""The voices file: the user's settings and terms, and the voices learned from each volume.

One file serves a whole series, so it may name people who are not in the book at hand.
"""

import json
import re
import tomllib
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from kowairo import files
from kowairo.analysis import Analysis
from kowairo.analysis.voices import Address, Habit, VoiceCorrection, VoiceSheet
from kowairo.cast.names import find_character, find_id, key
from kowairo.errors import KowairoError
from kowairo.patterns import regex
from kowairo.readers import decoding
from kowairo.voices import spreadsheet
from kowairo.voices.overrides import checked, override, read_settings

TOWARD, FROM, TERMS, LEARNED = "toward", "from", "terms", "learned"

_BY_LISTENER = ("first_person", "second_person", "politeness")
_NOBODY = ""
_Learned = dict[str, dict[str, dict[str, dict[str, dict[str, int]]]]]
"""Counts by volume, speaker, trait, listener (see `Habit.other`) and form."""


@dataclass(frozen=True, slots=True, kw_only=True)
class VoicesFile:
    analysis: Analysis
    """The book, with the settings applied."""
    corrections: tuple[VoiceCorrection, ...] = ()
    terms: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By English term, its spelling and then any spellings to replace."""
    learned: tuple[Habit, ...] = ()
    notes: tuple[str, ...] = ()


def read_voices(path: files.StrPath, analysis: Analysis) -> VoicesFile:
    """Read a table for each character, `["Nora"]`, or pair, `["Nora".toward."Tom"]`.

    Either may go on with `.from."5"`, for what holds from that chapter on. A CSV file is read
    as `spreadsheet` writes it.
    """
    if Path(path).suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise KowairoError(f"{path} is a workbook; save its sheet as CSV UTF-8, and name that.")
    text, encoding = decoding.read(path, among=decoding.JAPANESE)
    has_rows = is_spreadsheet(path) or spreadsheet.has_headings(text)
    tables = {} if has_rows else tomllib.loads(as_toml(text, path))
    absent: dict[str, str] = {}
    try:
        terms = {name: _spellings(name, v) for name, v in _table(TERMS, tables, {}).items()}
        learned = tuple(_habits(analysis, tables.pop(LEARNED, {})))
        rows = [
            spreadsheet.SheetRow(name, other, chapter, typed)
            for name, other, table in _entries(tables)
            for chapter, typed in _by_chapter(table)
        ]
        rows += spreadsheet.read_rows(text) if has_rows else ()
        found = [each for row in rows if (each := _correction(analysis, *row, absent))]
    except KowairoError as error:
        raise KowairoError(f"{path}: {error}") from error
    notes = [f"{path}: {cause} Their settings are not used." for cause in absent.values()]
    if encoding:
        notes.append(decoding.remark(path, encoding))
    return VoicesFile(
        analysis=override(analysis, found),
        corrections=tuple(found),
        terms=terms,
        learned=learned,
        notes=tuple(notes),
    )


def is_spreadsheet(path: files.StrPath) -> bool:
    return Path(path).suffix.lower() in spreadsheet.SUFFIXES


def quoted(value: object) -> str:
    """Return a name, a word, a number or a list as TOML spells it."""
    return json.dumps(value, ensure_ascii=False)


def heading(analysis: Analysis, id: str) -> str:
    """Return a character's name, or their id if the name would not lead back to them."""
    character = find_character(analysis, id)
    is_usable = character.name.isprintable() and character.name not in (TERMS, LEARNED)
    return character.name if is_usable and find_id(analysis, character.name) == id else id


def as_toml(text: str, path: files.StrPath) -> str:
    """Return a file as it is if it is valid TOML, and otherwise mended."""
    with suppress(tomllib.TOMLDecodeError, RecursionError):
        tomllib.loads(text)
        return text
    mended = "\n".join(map(_mended, text.split("\n")))
    try:
        tomllib.loads(mended)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise KowairoError(f"{path} is not in TOML ({error}).") from error
    return mended


_CURLY = str.maketrans(dict.fromkeys("“”「」", '"'))
_BARE_HEADING = regex(r"\[([^\"'\[\]][^\"\[\]]*)\]\s*(#.*)?")
_SETTING = regex(r"([A-Za-z][\w .'-]*)=(.*)")
_BARE_VALUE = regex(r"\[?([^\"'\[\]{}#]+)\]?\s*(#.*)?")


def _mended(line: str) -> str:
    """Mend a line that was typed with a Japanese keyboard, in a word processor or unquoted."""
    with suppress(tomllib.TOMLDecodeError, RecursionError):
        tomllib.loads(line)
        if not _BARE_HEADING.fullmatch(line.strip()) or "'" in line:
            return line
    line = unicodedata.normalize("NFKC", line).strip()
    if '"' not in line:
        line = line.translate(_CURLY)
    if found := _BARE_HEADING.fullmatch(line):
        names = re.split(
            rf"\s*\.\s*({TOWARD}|{FROM})\b\s*\.?\s*", found[1].strip(), flags=re.IGNORECASE
        )
        return f"[{'.'.join(map(quoted, filter(None, names)))}] {found[2] or ''}".rstrip()
    if setting := _SETTING.fullmatch(line):
        value = setting[2].strip().replace('"、', '",')
        if bare := _BARE_VALUE.fullmatch(value):
            value = f"{quoted(bare[1].strip())} {bare[2] or ''}".rstrip()
        return f"{quoted(setting[1].strip())} = {value}"
    return line


def _table(name: str, parent: dict[str, Any], default: object = None) -> dict[str, Any]:
    """Take a table out of its parent."""
    value = parent.pop(name, default)
    if not isinstance(value, dict):
        raise KowairoError(
            f'{name!r} needs a heading above it, such as ["Nora"] or ["Nora".{TOWARD}."Tom"].'
        )
    return value


def _named(tables: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each person's table. TOML reads `[Mr. Ashby]` as a table Ashby within a table Mr."""
    for name in list(tables):
        table = _table(name, tables)
        inner = {
            k: v for k, v in table.items() if isinstance(v, dict) and key(k) not in (TOWARD, FROM)
        }
        if len(inner) < len(table) or not table:
            yield name, {k: v for k, v in table.items() if k not in inner}
        yield from ((f"{name}. {rest}", settings) for rest, settings in _named(inner))


def _entries(tables: dict[str, Any]) -> Iterator[tuple[str, str | None, dict[str, Any]]]:
    """Yield a speaker's name, a listener's if there is one, and the settings as they are typed."""
    for name, own in _named(tables):
        others = [_table(label, own) for label in list(own) if key(label) == TOWARD]
        yield name, None, own
        yield from ((name, other, typed) for each in others for other, typed in _named(each))


def _by_chapter(table: dict[str, Any]) -> Iterator[tuple[str | None, dict[str, Any]]]:
    """Yield the settings for the whole book, and then those from each chapter on."""
    later = [table.pop(label) for label in list(table) if key(label) == FROM]
    yield None, table
    for chapters in later:
        if not isinstance(chapters, dict) or not all(
            isinstance(t, dict) for t in chapters.values()
        ):
            raise KowairoError(f'A chapter goes in the heading, as in ["Nora".{FROM}."5"].')
        if any(key(label) == TOWARD for table in chapters.values() for label in table):
            raise KowairoError(f'The chapter goes last, as in ["Nora".{TOWARD}."Tom".{FROM}."5"].')
        yield from chapters.items()


def _correction(
    analysis: Analysis,
    name: str,
    other: str | None,
    chapter: str | None,
    typed: Mapping[str, object],
    absent: dict[str, str],
) -> VoiceCorrection | None:
    """Return what a table sets, if anything. Add to `absent` those whom the book does not have."""
    if not read_settings(name, typed):
        return None
    known = {key(x) for c in analysis.characters for x in (c.id, c.name, *c.aliases)}
    people = [_respaced(each, known) for each in (name, other) if each is not None]
    for person in people:
        try:
            find_character(analysis, person)
        except KowairoError as error:
            if key(person) in known:  # Several people have this name.
                raise
            absent[person] = str(error)
            return None
    return checked(analysis, people[0], people[1] if other is not None else None, typed, chapter)


def _respaced(name: str, known: set[str]) -> str:
    """TOML drops the spaces around a bare dot, so `J.R` and `J. R` come to the same."""
    return (
        name if key(name) in known or key(tight := name.replace(". ", ".")) not in known else tight
    )


def _spellings(term: str, value: object) -> tuple[str, ...]:
    words = re.split(r"\s*[,、]\s*", value.strip()) if isinstance(value, str) else value
    if not isinstance(words, list) or not words or not all(isinstance(w, str) and w for w in words):
        raise KowairoError(f"The term {term!r} needs its Japanese, or a list that starts with it.")
    return tuple(words)


def _volume(analysis: Analysis) -> str:
    """Name a volume by its title and a checksum, so that what it taught is not counted twice."""
    return f"{analysis.title or 'Untitled'} #{zlib.crc32(analysis.text.encode()):08x}"


def _is_listener(trait: str, other: str | None) -> bool:
    return trait in _BY_LISTENER and bool(other) and not (other or "").startswith(":")


def _habits(analysis: Analysis, table: object) -> Iterator[Habit]:
    try:
        volumes = msgspec.convert(table, _Learned)
    except msgspec.ValidationError as error:
        raise KowairoError(
            f"[{LEARNED}] holds only the counts that --save-voices writes."
        ) from error

    @cache
    def id_of(name: str) -> str | None:
        return find_id(analysis, name) or None

    this = _volume(analysis)
    for volume, name, traits in (
        (v, *item) for v, cast in volumes.items() for item in cast.items()
    ):
        for trait, others in traits.items():
            for other, counts in others.items():
                whom = id_of(other) if _is_listener(trait, other) else other or None
                # The absent still show the translator's spelling and style.
                speaker = id_of(name) or f":{name}"
                seen = {form: count for form, count in counts.items() if count > 0}
                yield Habit(speaker, trait, whom, seen, volume == this)


def save_voices(
    path: files.StrPath,
    analysis: Analysis,
    learned: Sequence[Habit],
    terms: Mapping[str, Sequence[str]],
) -> None:
    """Add a volume's learned voices, its settings and its terms to a file, which may be new.

    Whatever the file sets already stays, and so do its comments. What it has learned from this same
    volume is replaced, unless that came from a draft twice as long.
    """
    import tomlkit

    if is_spreadsheet(path):
        raise KowairoError(f"{path} cannot hold a series' voices; give a name that ends in .toml.")
    text, kept = "", VoicesFile(analysis=analysis)
    if Path(path).exists():
        text, encoding = decoding.read(path, among=decoding.JAPANESE)
        if encoding:
            raise KowairoError(f"{path} is in {encoding}; save it as UTF-8, and run this again.")
        kept = read_voices(path, analysis)
    document = tomlkit.parse(as_toml(text, path))
    names = {character.id: heading(analysis, character.id) for character in analysis.characters}
    # What holds from a chapter on belongs to one volume, and is not saved for the series.
    there = {(*c.scope, name) for c in kept.corrections for name in c.settings()}
    for id, other, name, value in _settings(analysis):
        if (id, other, None, name) not in there:
            _place(document, [names[id], *([TOWARD, names[other]] if other else [])])[name] = value
    known = set(map(key, kept.terms))
    for term, spellings in terms.items():
        if key(term) not in known:
            _place(document, [TERMS])[term] = list(spellings) if spellings[1:] else spellings[0]
    if 2 * _size(learned) >= _size(habit for habit in kept.learned if habit.is_this_book):
        volume = _volume(analysis)
        document.get(LEARNED, {}).pop(volume, None)
        speakers: dict[str, dict[str, Any]] = {}
        for speaker, trait, other, counts, _ in learned:
            label = names[other] if other and _is_listener(trait, other) else other or _NOBODY
            row = speakers.setdefault(names[speaker], {}).setdefault(trait, tomlkit.inline_table())
            row[label] = counts
        for name, traits in speakers.items():
            _place(document, [LEARNED, volume, name]).update(traits)
    files.write_bytes(Path(path), tomlkit.dumps(document).encode())


def _size(habits: Iterable[Habit]) -> int:
    return sum(sum(habit.counts.values()) for habit in habits)


def _place(document: Any, steps: Sequence[str]) -> Any:
    """Return the table at a path of keys in a tomlkit document, made if it is not there."""
    import tomlkit

    for step in steps:
        if step not in document:
            document[step] = tomlkit.table()
        document = document[step]
    return document


def _settings(analysis: Analysis) -> Iterator[tuple[str, str | None, str, object]]:
    for character in analysis.characters:
        if character.voice:
            sheet = character.voice.ja
            sources: dict[str | None, VoiceSheet | Address] = {None: sheet}
            sources.update(sheet.toward.items())
            for other, source in sources.items():
                for name in source.fixed:
                    value = getattr(source, name)
                    yield character.id, other, name, list(value) if name == "endings" else value
