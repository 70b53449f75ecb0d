"""The cast round's answer as a TOML file, which the user may edit before the book is paid for."""

import logging
import tomllib
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

import msgspec

from kowairo.analysis import Analysis
from kowairo.analysis.consultation import Consultation, Profile, Relation
from kowairo.analysis.voices import VoiceCorrection
from kowairo.cast.names import find_character, find_id, key
from kowairo.errors import KowairoError
from kowairo.readers.decoding import read_text
from kowairo.voices.file import as_toml, quoted
from kowairo.voices.overrides import checked, read_settings

_CHOICES = ("gender", "age", "politeness")
_PREFACE = """\
# A language model's guesses about the cast. Edit freely: this file is never written again.
# What you change becomes an order, and only that speaker's lines are translated again.
# To have the cast described afresh, delete the file.
"""


def render(analysis: Analysis, cast: Consultation) -> str:
    """Characters go by name, or by id where two share one."""
    names = [character.name for character in analysis.characters]
    called = {c.id: c.name if names.count(c.name) == 1 else c.id for c in analysis.characters}
    lines = [_PREFACE, f"setting = {quoted(cast.setting)}"]
    for profile in (profile for profile in cast.profiles if profile.id in called):
        table = quoted(called[profile.id])
        fields = asdict(profile) | {"same_as": called.get(profile.same_as, "")}
        lines += ["", f"[{table}]", *_settings(fields, "id", "toward")]
        lines += [
            f"toward.{quoted(called[way.listener])} = "
            f"{{ {', '.join(_settings(asdict(way), 'listener'))} }}"
            for way in profile.toward
            if way.listener in called
        ]
    return "\n".join(lines) + "\n"


def _settings(fields: dict[str, Any], *omitted: str) -> list[str]:
    return [f"{name} = {quoted(v)}" for name, v in fields.items() if v and name not in omitted]


def load(path: Path, analysis: Analysis) -> Consultation:
    text = as_toml(read_text(path), path)
    try:
        cast = parse(text, analysis)
    except KowairoError as error:
        raise KowairoError(f"{path}: {error}") from error
    except msgspec.ValidationError as error:
        raise KowairoError(f"{path} is not a cast file that can be used ({error}).") from error
    for name in dict.fromkeys(_names(tomllib.loads(text))):
        try:
            find_character(analysis, name)
        except KowairoError as error:
            logging.getLogger("kowairo").warning("%s: %s That entry is not used.", path, error)
    return cast


def _names(tables: dict[str, Any]) -> Iterator[str]:
    for name, table in tables.items():
        if name != "setting":
            yield from filter(None, (name, str(table.get("same_as", "")), *table.get("toward", ())))


def parse(text: str, analysis: Analysis) -> Consultation:
    """Whoever is not in the book is passed over, since the analysis may have been corrected."""

    id_of = partial(find_id, analysis)

    tables = tomllib.loads(text)
    setting, profiles = str(tables.pop("setting", "")), dict[str, Profile]()
    for name, table in tables.items():
        ways = [
            _record(Relation, name, _table(other, way) | {"listener": id_of(other)})
            for other, way in _table("toward", _table(name, table).pop("toward", {})).items()
        ]
        id, same_as = id_of(name), id_of(str(table["same_as"])) if table.get("same_as") else ""
        profile = _record(Profile, name, table | {"id": id, "same_as": same_as * (same_as != id)})
        toward = tuple(way for way in ways if way.listener not in ("", id))
        profiles.setdefault(id, replace(profile, toward=toward))
    profiles.pop("", None)
    return Consultation(model="", setting=setting, profiles=tuple(profiles.values()))


def _table(name: str, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise KowairoError(f"{name!r} is given one value, where a table of settings belongs.")
    return value


def _record(shape: Any, owner: str, fields: dict[str, Any]) -> Any:
    kinds = shape.__annotations__
    for name, value in fields.items():
        if name not in kinds:
            known = ", ".join(each for each in kinds if each not in ("id", "listener"))
            raise KowairoError(f"{owner} has no setting {name!r}; use {known}.")
        if name == "role":
            fields[name] = read_settings(owner, {name: value})[name]
        elif name in _CHOICES:
            fields[name], choices = key(str(value)), get_args(kinds[name])
            if fields[name] not in choices:
                wanted = ", ".join(choices)
                raise KowairoError(f"{owner}'s {name} cannot be “{value}”; give one of {wanted}.")
    return msgspec.convert(fields, shape)


def edits(
    analysis: Analysis, original: Consultation, edited: Consultation
) -> tuple[list[VoiceCorrection], dict[tuple[str, str | None], list[str]]]:
    """Return what the user has changed: as voice settings, and the rest as orders, by pair."""
    before = {profile.id: profile for profile in original.profiles}
    settings, orders = [], {}
    for profile in edited.profiles:
        old = before.get(profile.id, Profile(id=profile.id))
        ways = {way.listener: way for way in old.toward}
        pairs: list[tuple[str | None, Any, Any]] = [(None, old, profile)]
        pairs += [
            (w.listener, ways.get(w.listener, Relation(listener=w.listener)), w)
            for w in profile.toward
        ]
        for listener, was, now in pairs:
            changed = dict(_changes(was, now))
            typed = {
                name: changed.pop(name)
                for name in ("first_person", "second_person", "politeness")
                if changed.get(name, "mixed") != "mixed"
            }
            if typed:
                settings.append(checked(analysis, profile.id, listener, typed))
            if changed:
                orders[profile.id, listener] = [f"{name}: {new}" for name, new in changed.items()]
    return settings, orders


def _changes(old: Any, new: Any) -> Iterator[tuple[str, str]]:
    for name, value in asdict(new).items():
        if name not in ("toward", "same_as") and value and value != getattr(old, name):
            yield name, value
