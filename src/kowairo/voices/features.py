"""What the English says of each voice and each tie, as the rows that the voice network reads."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from itertools import chain, repeat

import numpy as np

from kowairo.analysis import Character
from kowairo.arrays import Floats, Ints, bag_sums
from kowairo.english import lexicon
from kowairo.patterns import regex
from kowairo.voices.style import Portrait, Transcript
from kowairo.voices.style import Tie as Tie

BY_GIVEN_NAME, BY_SURNAME = "<given name>", "<surname>"
"""Stand among the words for a name that is used without a title."""

_WORD = regex(r"[a-z]++(?:'[a-z]++)?+|[!?]")
_CALL = regex(r"[,.!?] ((?:[a-z']++ ){0,3}[a-z']++)(?=[,.!?;\n]|$)")
_NAME = regex(r"[A-ZÀ-Þ][^\W\d_]*\.?(?: [A-ZÀ-Þ][^\W\d_]+)*")
_STANDINGS = lexicon.ADDRESS_TERMS | lexicon.TITLES.keys()
_NOT_IN_CALLS = (lexicon.FUNCTION_WORDS | {"i", "we", "he", "she"}) - {"my", "your"}


@dataclass
class Talk:
    """The English of one tie."""

    lines: int = 0
    said: Counter[str] = field(default_factory=Counter)
    calls: Counter[str] = field(default_factory=Counter)
    """The words of forms of address, such as "my dear sir"."""
    names: Counter[str] = field(default_factory=Counter)
    """The titles before the other's name, or `BY_GIVEN_NAME` or `BY_SURNAME`."""

    def add(self, other: "Talk") -> None:
        """Take in all but what is `said`, which is long and is pooled by itself."""
        self.lines += other.lines
        self.calls.update(other.calls)
        self.names.update(other.names)


def words(text: str) -> list[str]:
    return _WORD.findall(_plain(text))


def find_talks(transcript: Transcript) -> dict[Tie, Talk]:
    """Return the ties of everyone who speaks or narrates. Each has one to nobody in particular."""
    found: defaultdict[Tie, Talk] = defaultdict(Talk)
    found.update({Tie(id, None): Talk() for id in transcript.portraits})
    cast = transcript.analysis.characters
    owners = {name: c.id for c in cast[::-1] for name in (c.name, *c.aliases)}
    naming = cache(partial(_naming, owners))
    for tie, line in transcript.lines:
        found[tie].lines += 1
        for other, form in filter(None, map(naming, _NAME.findall(line))):
            if other != tie.speaker:
                found[Tie(tie.speaker, other)].names[form] += 1
    for tie, lines in transcript.hidden.items():
        talk, text = found[tie], _plain("\n, ".join(lines))
        talk.said, talk.calls = Counter(_WORD.findall(text)), Counter(_calls(text))
    return dict(found)


def description(character: Character) -> Counter[str]:
    """Return the words of someone's names that say what they are: Sir, aunt, the old fox."""
    found: Counter[str] = Counter()
    for name in {character.name.partition(" (")[0], *character.aliases}:
        parts = name.split()
        is_a_kind = len(parts) == 2 and parts[0].lower() == "the"
        for part in parts:
            found.update(w for w in words(part) if is_a_kind or part.islower() or w in _STANDINGS)
    del found["the"]
    return found


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")


def _calls(line: str) -> Iterator[str]:
    for phrase in _CALL.findall(f", {line}"):
        parts = phrase.split()
        if parts[-1] in _STANDINGS and _NOT_IN_CALLS.isdisjoint(parts):
            yield from parts


def _naming(owners: Mapping[str, str], run: str) -> tuple[str, str] | None:
    """Return whom some capitalised words name, and in what form."""
    parts = run.split()
    # A sentence's first word, or a title that no alias has, may stand before the name.
    for start in range(min(2, len(parts))):
        if owner := owners.get(" ".join(parts[start:]).removesuffix(".")):
            lowered = [part.lower().removesuffix(".") for part in parts]
            title = next((word for word in lowered if word in lexicon.TITLES), None)
            is_given = lowered[start] in lexicon.GIVEN_NAMES
            return owner, title or (BY_GIVEN_NAME if is_given else BY_SURNAME)
    return None


_MANY, _FEW = 50, 2
"""The weight of words at which a mean is half trusted: in running text, and in forms of address."""


@dataclass(frozen=True)
class WordVectors:
    numbers: Mapping[str, int]
    table: Floats
    """A row for each word: its weighted vector, and last its weight."""

    def pool(self, bags: Sequence[Counter[str]], doubt: float) -> Floats:
        """Return the mean vector of each bag, shrunk toward nothing if it has few words."""
        return _means(self.sums(bags), doubt)

    def sums(self, bags: Sequence[Counter[str]]) -> Floats:
        rows = np.fromiter(map(self.numbers.get, chain(*bags), repeat(-1)), np.int64)
        counts = np.fromiter(chain(*map(dict.values, bags)), np.float32)
        owners, known = np.arange(len(bags)).repeat(list(map(len, bags))), rows >= 0
        return bag_sums(self.table, rows[known], counts[known], owners[known], len(bags))


def _means(sums: Floats, doubt: float) -> Floats:
    return sums[:, :-1] / (sums[:, -1:] + doubt)


@dataclass(frozen=True)
class Features:
    ids: list[str]
    """Of everyone who speaks, narrates, or is spoken to or named."""
    ties: dict[Tie, int]
    """The number of lines of each, in the order of the rows."""
    styles: Floats
    character_rows: Floats
    tie_rows: Floats
    naming_rows: Floats
    """The same, with someone whom the speaker never names taken to be named as others do."""
    speakers: Ints
    """For each tie, as an index into `ids`."""

    def row(self, tie: Tie) -> int:
        """Return a tie's row, or that of its speaker's lines to nobody in particular."""
        return self._rows.get(tie, self._rows[Tie(tie.speaker, None)])

    @cached_property
    def _rows(self) -> dict[Tie, int]:
        return {tie: row for row, tie in enumerate(self.ties)}


def features(transcript: Transcript, vectors: WordVectors) -> Features:
    analysis, portraits, talks = transcript.analysis, transcript.portraits, find_talks(transcript)
    involved = {who for tie in talks for who in tie}
    cast = [character for character in analysis.characters if character.id in involved]
    numbers = {character.id: number for number, character in enumerate(cast)}
    drawn = [portraits.get(c.id) or Portrait(()) for c in cast]
    styles = np.array([transcript.styles[c.id] for c in cast])
    given: defaultdict[str | None, Talk] = defaultdict(Talk)
    taken: defaultdict[str | None, Talk] = defaultdict(Talk)
    for tie, talk in talks.items():
        given[tie.speaker].add(talk)
        taken[tie.other].add(talk)
    narrators = {chapter.narrator for chapter in analysis.chapters}
    deeds = [Counter(words(" ".join(portrait.sentences))) for portrait in drawn]
    traits = np.array([_traits(c, c.id in narrators, given[c.id].lines) for c in cast], np.float32)
    kinds = np.hstack([traits, 2 * vectors.pool([description(c) for c in cast], 1)])
    speakers = np.array([numbers[tie.speaker] for tie in talks], np.int64)
    by_tie = vectors.sums([talk.said for talk in talks.values()])
    by_speaker = np.zeros((len(cast), by_tie.shape[1]), np.float32)
    np.add.at(by_speaker, speakers, by_tie)
    character_rows = [
        kinds,
        3 * styles,
        15 * vectors.pool(deeds, _MANY),
        15 * _means(by_speaker, _MANY),
        _manners([given[c.id] for c in cast], vectors),
        _manners([taken[c.id] for c in cast], vectors),
    ]
    others = np.array([numbers[tie.other or tie.speaker] for tie in talks], np.int64)
    is_someone = (speakers != others)[:, None]
    silence = Talk()
    replies = [talks.get(Tie(tie.other or "", tie.speaker), silence) for tie in talks]
    said = 15 * _means(by_tie, 3 * _MANY)
    sizes = np.log1p([[talk.lines] for talk in talks.values()], dtype=np.float32) / 2
    before, after = [kinds[others] * is_someone, sizes, said], _manners(replies, vectors)
    as_named = [
        replace(talk, names=talk.names or taken[tie.other].names or _titles(cast[other]))
        for (tie, talk), other in zip(talks.items(), others, strict=True)
    ]
    tie_rows, naming_rows = (
        np.hstack([*before, _manners(each, vectors), after])
        for each in (list(talks.values()), as_named)
    )
    lines = {tie: talk.lines for tie, talk in talks.items()}
    return Features(
        list(numbers), lines, styles, np.hstack(character_rows), tie_rows, naming_rows, speakers
    )


def _titles(character: Character) -> Counter[str]:
    return Counter(word for word in words(character.name) if word in lexicon.TITLES)


def _traits(character: Character, narrates: bool, lines: int) -> list[float]:
    return [
        *(3.0 * (character.gender == gender) for gender in ("male", "female")),
        *(2.0 * (character.age == age) for age in ("child", "adult", "old")),
        2.0 * narrates,
        np.log1p(lines) / 2,
    ]


def _manners(talks: Sequence[Talk], vectors: WordVectors) -> Floats:
    calls, names = [talk.calls for talk in talks], [talk.names for talk in talks]
    return 2 * np.hstack([vectors.pool(calls, _FEW), vectors.pool(names, _FEW)])
