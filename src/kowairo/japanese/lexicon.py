"""The words in which voices differ, from `words.toml`, and people's names with their suffixes."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from typing import Literal

from kowairo.japanese.morphology import Word

_TABLES = tomllib.loads((files(__package__) / "words.toml").read_text(encoding="utf-8"))


def _spellings(name: str) -> dict[str, str]:
    return {each: word for word, others in _TABLES[name].items() for each in (word, *others)}


# From any spelling to the one that a voice sheet uses.
FIRST_PERSONS = _spellings("first_persons")
SECOND_PERSONS = _spellings("second_persons")
SUFFIXES = _spellings("suffixes")

ENDINGS: list[str] = _TABLES["endings"].split()

HONORIFICS: dict[str, dict[str, list[str]]] = {
    plain.split()[0]: {kind: [verb.split()[0] for verb in verbs] for kind, verbs in kinds.items()}
    for plain, kinds in _TABLES["honorifics"].items()
}
"""For a plain verb, its "respectful" and "humble" counterparts."""

VERBS = {
    each: verb.split()[0]
    for plain, kinds in _TABLES["honorifics"].items()
    for verb in (plain, *(verb for verbs in kinds.values() for verb in verbs))
    for each in verb.split()
}
"""From any spelling of a verb in `HONORIFICS` to the spelling there."""

_USUAL = FIRST_PERSONS | SECOND_PERSONS | _spellings("others")


def usual_spelling(word: str) -> str:
    """Return the one spelling of a pronoun or a particle: 僕 for ぼく."""
    return _USUAL.get(word, word)


Person = Literal[1, 2]

_TAGGED_AS_NOUNS = ("わし", "あっし", "貴様")


def tagged_person(word: Word) -> Person | None:
    """Return the person that IPAdic's tag gives one word. `pronouns.pronouns` corrects the tags."""
    if word.tag.detail != "代名詞" and word.surface not in _TAGGED_AS_NOUNS:
        return None
    if word.surface in FIRST_PERSONS:
        return 1
    return 2 if word.surface in SECOND_PERSONS else None


_KATAKANA = "ァ-ヶー"


class NameFinder:
    def __init__(self, spellings: Mapping[str, Sequence[str]]) -> None:
        """Take, by character id, the words for their names."""
        self._owners: defaultdict[str, list[str]] = defaultdict(list)
        for owner, words in spellings.items():
            for word in words:
                self._owners[word].append(owner)
        names = "|".join(map(re.escape, sorted(self._owners, key=len, reverse=True))) or "(?!)"
        self._pattern = re.compile(
            rf"(?<![{_KATAKANA}])({names})(?![{_KATAKANA}])({'|'.join(SUFFIXES)})?"
        )

    def find(self, text: str, addressee: str | None) -> Iterator[tuple[str, re.Match[str]]]:
        """Yield who is named, with the name and any suffix as the groups of a match.

        A name that several people share counts only for the one who is spoken to.
        """
        for match in self._pattern.finditer(text):
            people = self._owners[match[1]]
            if len(people) == 1:
                yield people[0], match
            elif addressee and addressee in people:
                yield addressee, match
