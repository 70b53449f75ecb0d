"""Who calls whom what: the forms of address in the English, and their Japanese."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from functools import cache, partial
from importlib.resources import files
from typing import NamedTuple

from kowairo.analysis import Character
from kowairo.english import lexicon
from kowairo.japanese.lexicon import SUFFIXES
from kowairo.patterns import regex
from kowairo.voices.features import Tie
from kowairo.voices.style import Transcript

_TABLES = tomllib.loads((files(__package__) / "addresses.toml").read_text(encoding="utf-8"))


_STRAY = 12
"""A term in fewer than one of this many lines may have been said to somebody else."""


def _by_word(table: Mapping[str, str]) -> dict[str, str]:
    return {word: japanese for words, japanese in table.items() for word in words.split()}


_ALONE, _WITH_NAME = _by_word(_TABLES["alone"]), _by_word(_TABLES["with_name"])
_DEFERENCE = {role: _by_word(table) for role, table in _TABLES["deference"].items()}
_VARIANTS = {
    word: frozenset([usual, *(own[usual] for own in _TABLES["roles"].values() if usual in own)])
    for table in _TABLES["roles"].values()
    for usual, own_word in table.items()
    for word in (usual, own_word)
}
_TERMS = lexicon.ADDRESS_TERMS | _ALONE.keys() | {"son", "mate", "kid", "buddy", "pal"}
_NOT_NAMES = (_TERMS | lexicon.TITLES.keys()) - {"grace"}

LATIN_NAME = regex(r"[A-Za-zÀ-ž][A-Za-zÀ-ž'’. -]*")
"""The part of a form of address that is still in English."""

_WORD = r"(?:(?:Mrs?|Ms|Dr|Capt|Col|Prof|M)\.|[^\W\d_][\w'-]*+)"
_PHRASE = regex(
    r"[,.!?;—](?:(?<!\.)\s*|(?<![A-Z]r\.)(?<!Mrs\.)\s+)"
    rf"((?:{_WORD} ){{0,3}}{_WORD})(?=[,.!?;—]|$)"
)
"""Up to four words between two marks. A line is searched with a comma put before it."""
_FILLERS, _AFTER_MY = (frozenset(_TABLES[name].split()) for name in ("fillers", "after_my"))


class Vocative(NamedTuple):
    title: str = ""
    """A title in its standard form, or a word such as "sir" or "mother", in lower case."""
    name: str = ""


def vocatives(transcript: Transcript) -> dict[Tie, Counter[Vocative]]:
    """Return what each speaker calls each listener. A name counts for its owner."""
    analysis = transcript.analysis
    owners: defaultdict[str, set[str]] = defaultdict(set)
    for character in analysis.characters:
        for word in " ".join((character.name, *character.aliases)).split():
            if word[0].isupper() and word.lower().rstrip(".") not in _NOT_NAMES:
                owners[word].add(character.id)
    cast = {character.id: character for character in analysis.characters}
    found: defaultdict[Tie, Counter[Vocative]] = defaultdict(Counter)
    vocative_in = cache(partial(_vocative, owners))
    for (speaker, listener), line in transcript.lines:
        phrases = _PHRASE.findall("," + line.replace("’", "'"))
        for vocative in filter(None, map(vocative_in, phrases)):
            people = owners[vocative.name.rpartition(" ")[2]] if vocative.name else {listener}
            fitting = [id for id in people if id and _may_be(cast[id], vocative.title)]
            other = listener if listener in fitting else fitting[0] if len(fitting) == 1 else None
            if other and other != speaker:
                found[Tie(speaker, other)][vocative] += 1
    return found


def _vocative(names: Container[str], phrase: str) -> Vocative | None:
    words = phrase.split()
    is_only_dear = words[-1].lower() in ("dear", "dearest") and words[0].lower() != "oh"
    words = [word for word in words if word.lower() not in _FILLERS] or ["dear"] * is_only_dear
    first = words[0].lower().rstrip(".") if words else ""
    is_term = first not in _AFTER_MY or phrase.lower() in (f"my {first}", f"your {first}")
    if len(words) == 1 and first in _TERMS and is_term:
        return Vocative(first)
    title = lexicon.TITLES.get(first, "")
    name = words[bool(title) :]
    return Vocative(title, " ".join(name)) if name and all(w in names for w in name) else None


def _may_be(character: Character, title: str) -> bool:
    standard = lexicon.TITLES.get(title, title)
    gender = lexicon.TITLE_GENDER.get(standard) or lexicon.PERSON_NOUNS.get(title, "unknown")
    return "unknown" in (gender, character.gender) or gender == character.gender


def suffix_in(form: str) -> str | None:
    """Return the さん of "Ashbyさん", as a sheet spells it; None where there is no such suffix."""
    return SUFFIXES.get(LATIN_NAME.sub("", form)) if LATIN_NAME.match(form) else None


def variants(form: str) -> frozenset[str]:
    """Return a form of address with those that other roles have for it: お母さん, おふくろ."""
    return _VARIANTS.get(form, frozenset([form]))


def in_role(form: str, role: str) -> str:
    """Return a role's own word for a form of address, or the usual one."""
    own = _TABLES["roles"].get(role, {})
    usual = (
        word for table in _TABLES["roles"].values() for word in table if word in variants(form)
    )
    return next((str(own.get(word, word)) for word in usual), form)


def word_for_captain(text: str) -> str:
    table, opening = _TABLES["captain"], f" {text[:200_000]}"
    ships, armies = (
        len(re.findall(f"[^a-z](?:{table[kind].replace(' ', '|')})(?![a-z])", opening))
        for kind in ("ships", "armies")
    )
    return str(table["ashore"]) if armies > ships else _ALONE["captain"]


def form_of_address(
    used: Counter[Vocative], lines: int, role: str, suffix: str, listener: str
) -> str:
    """Return the Japanese for a speaker's commonest way of calling someone, or nothing.

    `suffix` is what follows a bare name in this speaker's mouth. Where the speaker calls them
    nothing, a title in `listener`, their name, gives the form.
    """
    forms: Counter[str] = Counter()
    own = _TABLES["roles"].get(role, {})
    for (title, name), count in used.items():
        if not name:
            deference = _DEFERENCE.get(role, {}).get(title)
            word, is_habit = deference or _ALONE.get(title, ""), count > lines / _STRAY
            # "Sir" is said far more often than the title that Japanese would have for it.
            forms[own.get(word, word)] += count * is_habit * (1 if deference else 4)
        elif not title or title in _WITH_NAME:
            word = _WITH_NAME.get(title, suffix)
            is_served = role == "servant" and title and word == "さん"
            part = _called_by(title, name.split())
            forms[part + ("さま" if is_served else own.get(word, word))] += 4 * count
    del forms[""]
    return next((form for form, count in forms.most_common(1) if count), _by_title(listener))


def _by_title(name: str) -> str:
    first, *rest = name.split() or [""]
    title = lexicon.TITLES.get(first.lower().rstrip("."), "")
    word = _WITH_NAME.get(title, "さん")
    is_named = rest and all(part.isalpha() and part.istitle() for part in rest)
    return _called_by(title, rest) + word if is_named and word != "さん" else ""


def _called_by(title: str, name: Sequence[str]) -> str:
    """Sir Walter Carey is Walter, and Captain John Smollett is Smollett."""
    return name[0 if title in ("", "sir", "uncle", "aunt") else -1]
