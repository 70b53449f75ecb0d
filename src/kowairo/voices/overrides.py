"""The user's voice settings: read as people type them, and applied to the voice sheets."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import msgspec

from kowairo.analysis import Analysis, Character
from kowairo.analysis.consultation import Role as RoleName
from kowairo.analysis.voices import (
    ROLES,
    SETTINGS,
    STRENGTHS,
    Address,
    Later,
    VoiceCorrection,
    VoiceSheet,
)
from kowairo.cast.names import find_character, key
from kowairo.dialogue import chapter_names, choose_chapters, numeral_value
from kowairo.errors import KowairoError
from kowairo.japanese.roles import LABELS, Role, role_of
from kowairo.patterns import regex
from kowairo.voices.address import in_role

_JAPANESE = regex(r"[々〆ぁ-ゖゝゞァ-ヺー-ヾ㐀-䶿一-鿿]+")
_ADDRESS = regex(r"[\w・＝=.'’ 〆々ー-]{1,40}")
_ROLES = {name: name for name in ROLES} | {label: name for name, label in LABELS.items()}
_ROLE_NAMES = ", ".join(f"{name} ({LABELS[name]})" for name in ROLES)
_STRENGTHS = {
    word: name for name, label in zip(STRENGTHS, "弱中強", strict=True) for word in (name, label)
}
_NOTHING = {"", "none", "bare", "なし", "呼び捨て"}
_POLITENESS = {
    **dict.fromkeys(["polite", "formal", "true", "です・ます", "ですます", "敬語"], 1.0),
    **dict.fromkeys(["plain", "informal", "casual", "false", "タメ口"], 0.0),
}


def checked(
    analysis: Analysis,
    character: str,
    toward: str | None,
    typed: Mapping[str, object],
    from_chapter: str | int | None = None,
) -> VoiceCorrection:
    """Make a correction from names and values as people type them."""
    speaker = find_character(analysis, character)
    listener = None if toward is None else find_character(analysis, toward)
    if listener == speaker:
        raise KowairoError(f"{speaker.name} cannot be their own addressee.")
    settings = read_settings(speaker.name, typed)
    chapter = None
    if from_chapter not in (None, ""):
        number, title = chapter_names(analysis)[_chapter(analysis, str(from_chapter))]
        chapter = number or title
    other = listener.id if listener else None
    return VoiceCorrection(character=speaker.id, toward=other, from_chapter=chapter, **settings)


def _chapter(analysis: Analysis, name: str) -> int:
    """Return the index of a chapter, named by its title or as 12, XII, Chapter 12 or 第十二章."""
    with suppress(KowairoError):
        return choose_chapters(analysis, name)[0]
    bare = re.sub(r"(?i)^chapter |^第|章$", "", name.strip())
    with suppress(KowairoError):
        return choose_chapters(analysis, str(numeral_value(bare) or bare))[0]
    raise KowairoError(f"The book has no chapter {name!r}; give one chapter's number or title.")


def read_settings(name_of_speaker: str, typed: Mapping[str, object]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for label, value in typed.items():
        name = re.sub(r"[\s-]+", "_", key(label))
        if name not in _READERS:
            raise KowairoError(f"A voice has no {label!r}; use {', '.join(_READERS)}.")
        read, wanted = _READERS[name]
        try:
            settings[name] = None if value is None else read(value)
        except ValueError as error:
            cause = f"{name_of_speaker}'s {name.replace('_', ' ')} cannot be “{value}”"
            raise KowairoError(f"{cause}; give {wanted}.") from error
    return settings


def _word(value: object) -> str:
    """Keep the spelling, since ボク and 僕 are different voices on the page."""
    word = unicodedata.normalize("NFKC", str(value)).strip().lstrip("-~〜")
    if not _JAPANESE.fullmatch(word):
        raise ValueError
    return word


def _suffix(value: object) -> str:
    return "" if key(str(value)) in _NOTHING else _word(value)


def _endings(value: object) -> tuple[str, ...]:
    words = value if isinstance(value, list | tuple) else re.split(r"[\s,，、・/]+", str(value))
    return tuple(dict.fromkeys(filter(None, map(_suffix, words))))


def _politeness(value: object) -> float:
    text = key(str(value))
    share = _POLITENESS.get(text, -1.0)
    with suppress(ValueError):
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    if not 0 <= share <= 1:
        raise ValueError
    return share


def _one_of(names: Mapping[str, str]) -> Callable[[object], str]:
    def read(value: object) -> str:
        if (text := key(str(value))) not in names:
            raise ValueError
        return names[text]

    return read


def _role(value: object) -> str:
    """Read a role by its English or Japanese name, with any variant after a hyphen."""
    base, *variant = re.split(r"\s*[-‐‑–−]\s*", key(str(value)))
    try:
        return str(msgspec.convert("-".join([_ROLES.get(base, base), *variant]), RoleName))
    except msgspec.ValidationError as error:
        raise ValueError(f"there is no role {value!r}") from error


def _calls(value: object) -> str:
    text = unicodedata.normalize("NFKC", str(value)).strip()
    if key(text) in _NOTHING:
        return ""
    if not _ADDRESS.fullmatch(text):
        raise ValueError
    return text


def _switch(value: object) -> bool:
    if (text := key(str(value))) not in ("true", "yes", "false", "no"):
        raise ValueError
    return text in ("true", "yes")


_READERS: dict[str, tuple[Callable[[object], object], str]] = {
    "role": (_role, f"one of {_ROLE_NAMES}, or a variant such as rough-sailor"),
    "strength": (_one_of(_STRENGTHS), "light, medium or full"),
    "first_person": (_word, "one word in Japanese, such as 僕"),
    "second_person": (_word, "one word in Japanese, such as あなた"),
    "politeness": (_politeness, "polite, plain, or a share such as 40%"),
    "endings": (_endings, "particles in Japanese, such as よ、ね"),
    "suffix": (_suffix, "one word in Japanese, such as さん, or none for the bare name"),
    "calls": (_calls, "a form of address, such as 先生 or ワトソン君, or none for the pronoun"),
    "as_drafted": (_switch, "true or false"),
}


_USUAL_SUFFIX = "さん"


def override(analysis: Analysis, corrections: Sequence[VoiceCorrection]) -> Analysis:
    """Apply corrections to the sheets. Of two that set the same field, the later one holds.

    What is set for a character holds toward everyone for whom it is not set, here or earlier.
    The tables of probabilities stay the model's. A correction that names someone absent, or
    someone who has no voice, does nothing.
    """
    cast = {character.id: character for character in analysis.characters}
    for correction in corrections:
        character = cast.get(correction.character)
        if character and character.voice and correction.people <= cast.keys():
            sheet = character.voice.ja
            if correction.from_chapter is None:
                sheet = _corrected(sheet, correction, character.gender)
            elif (chapter := first_chapter(analysis, correction)) is not None:
                start = analysis.chapters[chapter].span.start
                later = sorted((*sheet.later, Later(start, correction)), key=lambda x: x.start)
                sheet = replace(sheet, later=tuple(later))
            cast[character.id] = replace(character, voice=replace(character.voice, ja=sheet))
    return replace(analysis, characters=tuple(cast.values()))


def first_chapter(analysis: Analysis, correction: VoiceCorrection) -> int | None:
    """Return the index of the chapter from which a correction holds; None if the book lacks it."""
    with suppress(KowairoError):
        return _chapter(analysis, correction.from_chapter) if correction.from_chapter else 0
    return None


def sheet_at(character: Character, offset: int) -> VoiceSheet | None:
    """Return a character's sheet as it stands at some place in the book."""
    if character.voice is None:
        return None
    sheet = character.voice.ja
    for start, correction in sheet.later:
        if start <= offset:
            sheet = _corrected(sheet, correction, character.gender)
    return sheet


def _corrected(sheet: VoiceSheet, correction: VoiceCorrection, gender: str) -> VoiceSheet:
    settings, before = correction.settings(), sheet
    if correction.toward:
        address = sheet.toward.get(correction.toward) or _as_to_anyone(sheet)
        address = replace(address, **settings, fixed=_both(address.fixed, settings))
        sheet = replace(sheet, toward=sheet.toward | {correction.toward: address})
    else:
        own = "endings", "role", "strength"
        toward = {
            other: replace(address, **_without(settings, *own, *address.fixed))
            for other, address in sheet.toward.items()
        }
        sheet = replace(sheet, **settings, toward=toward, fixed=_both(sheet.fixed, settings))
    if settings.keys().isdisjoint(("role", "strength", "politeness")):
        return sheet
    return fitted_to_role(sheet, gender, before)


def role_toward(sheet: VoiceSheet, listener: str | None, gender: str) -> Role:
    way = sheet.toward.get(listener or "") or sheet
    return role_of(way.role or sheet.role, way.strength or sheet.strength, gender)


def fitted_to_role(sheet: VoiceSheet, gender: str, before: VoiceSheet | None = None) -> VoiceSheet:
    """Give a sheet the pronouns, politeness and endings of its role, where the user set none.

    A role that differs from the one `before` brings its usual pronouns.
    """

    def fitted(other: str | None, way: VoiceSheet | Address) -> dict[str, Any]:
        role = role_toward(sheet, other, gender)
        is_new = before is not None and role_toward(before, other, gender).name != role.name
        is_free = role.is_polite is None or "politeness" in (*sheet.fixed, *way.fixed)
        share = way.politeness if is_free else float(bool(role.is_polite))
        polite = share >= 0.5
        values = {
            "politeness": share,
            "first_person": role.pronoun("first_person", way.first_person, afresh=is_new),
            "second_person": role.pronoun(
                "second_person", way.second_person, polite=polite, afresh=is_new
            ),
        }
        if isinstance(way, Address):
            values["calls"] = in_role(way.calls, role.name) if is_new else way.calls
        elif (tell := role.endings("tell", polite=polite)) is not None:
            agree = role.endings("agree", polite=polite) or ["ね"]
            asks = [each for each in role.endings("ask", polite=polite) or () if each != "か"]
            values["endings"] = (*tell[:3], agree[0], *asks[:1])
        return _without(values, *sheet.fixed, *way.fixed)

    toward = {other: replace(way, **fitted(other, way)) for other, way in sheet.toward.items()}
    return replace(sheet, **fitted(None, sheet), toward=toward)


def _as_to_anyone(sheet: VoiceSheet) -> Address:
    return Address(
        first_person=sheet.first_person,
        second_person=sheet.second_person,
        politeness=sheet.politeness,
        suffix=_USUAL_SUFFIX if sheet.suffix is None else sheet.suffix,
        calls=sheet.calls or "",
        as_drafted=sheet.as_drafted,
    )


def _without(settings: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name not in names}


def _both(fixed: Iterable[str], more: Iterable[str]) -> tuple[str, ...]:
    names = {*fixed, *more}
    return tuple(name for name in SETTINGS if name in names)


def describe(analysis: Analysis, correction: VoiceCorrection) -> str:
    names = {character.id: character.name for character in analysis.characters}
    people = filter(None, (correction.character, correction.toward))
    when = f" from chapter {correction.from_chapter}" if correction.from_chapter else ""
    return f"the voice of {' toward '.join(names.get(id, id) for id in people)}{when}"


def redirected(
    corrections: Iterable[VoiceCorrection], ids: Mapping[str, str]
) -> tuple[VoiceCorrection, ...]:
    """Give the corrections of the keys of `ids` to the values, whose own settings come first."""
    heirs: dict[tuple[str, str | None, str | None], VoiceCorrection] = {}
    for old in sorted(corrections, key=lambda c: c.character in ids or c.toward in ids):
        character = ids.get(old.character, old.character)
        toward = old.toward and ids.get(old.toward, old.toward)
        own = heirs.get((character, toward, old.from_chapter), VoiceCorrection(character=character))
        if character != toward:
            heirs[character, toward, old.from_chapter] = replace(
                old, character=character, toward=toward, **own.settings()
            )
    return tuple(heirs.values())
