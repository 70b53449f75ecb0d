"""The user's voice settings: read as people type them, and applied to the voice sheets."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from kowairo.analysis import Analysis
from kowairo.analysis.voices import SETTINGS, Address, VoiceCorrection, VoiceSheet
from kowairo.cast.names import find_character, key
from kowairo.errors import KowairoError

_JAPANESE = re.compile(r"[々〆ぁ-ゖゝゞァ-ヺー-ヾ㐀-䶿一-鿿]+")
_NOTHING = {"", "none", "bare", "なし", "呼び捨て"}
_POLITENESS = {
    **dict.fromkeys(["polite", "formal", "true", "です・ます", "ですます", "敬語"], 1.0),
    **dict.fromkeys(["plain", "informal", "casual", "false", "タメ口"], 0.0),
}


def checked(
    analysis: Analysis, character: str, toward: str | None, typed: Mapping[str, object]
) -> VoiceCorrection:
    """Make a correction from names and values as people type them."""
    speaker = find_character(analysis, character)
    listener = None if toward is None else find_character(analysis, toward)
    if listener == speaker:
        raise KowairoError(f"{speaker.name} cannot be their own addressee.")
    settings = read_settings(speaker.name, typed)
    return VoiceCorrection(
        character=speaker.id, toward=listener.id if listener else None, **settings
    )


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


def _switch(value: object) -> bool:
    if (text := key(str(value))) not in ("true", "yes", "false", "no"):
        raise ValueError
    return text in ("true", "yes")


_READERS: dict[str, tuple[Callable[[object], object], str]] = {
    "first_person": (_word, "one word in Japanese, such as 僕"),
    "second_person": (_word, "one word in Japanese, such as あなた"),
    "politeness": (_politeness, "polite, plain, or a share such as 40%"),
    "endings": (_endings, "particles in Japanese, such as よ、ね"),
    "suffix": (_suffix, "one word in Japanese, such as さん, or none for the bare name"),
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
            sheet = _corrected(character.voice.ja, correction)
            cast[character.id] = replace(character, voice=replace(character.voice, ja=sheet))
    return replace(analysis, characters=tuple(cast.values()))


def _corrected(sheet: VoiceSheet, correction: VoiceCorrection) -> VoiceSheet:
    settings = correction.settings()
    if correction.toward:
        address = sheet.toward.get(correction.toward) or _as_to_anyone(sheet)
        address = replace(address, **settings, fixed=_both(address.fixed, settings))
        return replace(sheet, toward=sheet.toward | {correction.toward: address})
    toward = {
        other: replace(address, **_without(settings, "endings", *address.fixed))
        for other, address in sheet.toward.items()
    }
    fixed = _both(sheet.fixed, settings)
    return replace(sheet, **settings, toward=toward, fixed=fixed)


def _as_to_anyone(sheet: VoiceSheet) -> Address:
    return Address(
        first_person=sheet.first_person,
        second_person=sheet.second_person,
        politeness=sheet.politeness,
        suffix=_USUAL_SUFFIX if sheet.suffix is None else sheet.suffix,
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
    return "the voice of " + " toward ".join(names.get(id, id) for id in people)


def redirected(
    corrections: Iterable[VoiceCorrection], ids: Mapping[str, str]
) -> tuple[VoiceCorrection, ...]:
    """Give the corrections of the keys of `ids` to the values, whose own settings come first."""
    heirs: dict[tuple[str, str | None], VoiceCorrection] = {}
    for old in sorted(corrections, key=lambda c: c.character in ids or c.toward in ids):
        character = ids.get(old.character, old.character)
        toward = old.toward and ids.get(old.toward, old.toward)
        own = heirs.get((character, toward), VoiceCorrection(character=character))
        if character != toward:
            heirs[character, toward] = replace(
                old, character=character, toward=toward, **own.settings()
            )
    return tuple(heirs.values())
