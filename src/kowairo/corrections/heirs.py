"""Recognising the people of one analysis in the next, whatever their ids and names are now.

An id is no evidence: another release, or another edition, may give it to someone else. People are
recognised by their names, and by the lines and sentences that were theirs and are now another's.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from kowairo.analysis import Analysis, Character, Quote
from kowairo.cast.names import key, slug
from kowairo.corrections import lines
from kowairo.corrections.passages import Revision
from kowairo.dialogue import chapter_indexes

SURE_LINE = 0.8
_SAME_NAME, _OTHERS_ALIAS, _SHARED_ALIAS = 1.0, 0.7, 0.3
"""What names count for, beside the share of lines that two people have in common (0 to 1)."""
_LINES_ALONE = 0.6
"""Below `_OTHERS_ALIAS`, since the user may have given one person the lines of another."""


def names(person: Character) -> set[str]:
    return {key(name) for name in (person.name, *person.aliases)}


def is_described(person: Character) -> bool:
    """Whether someone goes by a description, such as "the ferryman", and not by a name."""
    return person.name.islower() or key(person.name) == "narrator"


def converse(quotes: Iterable[Quote], first: str, second: str) -> bool:
    """Whether the model is sure that each of two characters speaks to the other."""
    pair = {first, second}
    sure = (quote for quote in quotes if quote.confidence > SURE_LINE and not quote.confirmed)
    return pair == {quote.speaker for quote in sure if {quote.speaker, quote.addressee} == pair}


class Heirs:
    """Who each person of an old analysis is in a fresh one."""

    def __init__(
        self, people: Iterable[Character], old: Analysis, fresh: Analysis, revision: Revision
    ) -> None:
        self._old, self._fresh = old, fresh
        self._shared: Counter[tuple[str, str]] = Counter()
        self._had: Counter[str] = Counter()
        self._has: Counter[str] = Counter()
        self._met: defaultdict[str, set[int]] = defaultdict(set)
        """The fresh chapters in which each old person spoke."""
        self._meets: defaultdict[str | None, set[int]] = defaultdict(set)
        self._count(revision)
        scored = [(self._score(p, c), p.id, c) for p in people for c in fresh.characters]
        self._heirs: dict[str, Character] = {}
        self._origins: dict[str, str] = {}
        for _, id, heir in sorted((s for s in scored if s[0]), key=lambda s: -s[0]):
            if id not in self._heirs and heir.id not in self._origins:
                self._heirs[id], self._origins[heir.id] = heir, id

    def of(self, person: Character) -> Character | None:
        """Return the one who is this person and is nobody else."""
        return self._heirs.get(person.id)

    def origin(self, heir: Character) -> str | None:
        """Return the old id of someone in the fresh analysis."""
        return self._origins.get(heir.id)

    def absorber(self, person: Character) -> Character | None:
        """Return the one character into whom the fresh analysis has merged this person."""
        found = [
            c
            for c in self._fresh.characters
            if key(person.name) in names(c) and not self._is_ruled_out(person, c)
        ]
        return found[0] if len(found) == 1 else None

    def claim_parts(self, person: Character, merged: Iterable[str]) -> list[Character]:
        """Return those whom the fresh analysis tells apart from a person whom the user made one."""
        merged, own, heir, quotes = set(merged), names(person), self.of(person), self._fresh.quotes
        nouns = {name.split(" (")[0].split()[-1] for name in own if name}
        parts = []
        for c in self._fresh.characters:
            if c.id in self._origins:
                continue
            was_theirs = 2 * self._shared[person.id, c.id] > self._has[c.id]
            was_merged = c.id in merged or slug(c.name) in merged
            if key(c.name) in own:
                is_other = self._is_ruled_out(person, c) or (
                    heir and converse(quotes, heir.id, c.id)
                )
                is_part = not (self._is_elsewhere(person, c) if was_merged else is_other)
            else:
                is_alike = own & names(c) or (is_described(c) and nouns & {*key(c.name).split()})
                is_part = was_theirs and bool(was_merged or (merged and is_alike))
            if is_part:
                self._origins[c.id] = person.id
                parts.append(c)
        return parts

    def _count(self, revision: Revision) -> None:
        chapters = chapter_indexes(self._fresh)
        for quote, chapter in zip(self._fresh.quotes, chapters, strict=True):
            self._meets[quote.speaker].add(chapter)
        for index, span in revision.quotes(self._old.quotes, self._fresh.quotes).items():
            if (quote := self._old.quotes[index]).speaker:
                found = lines.touching(self._fresh.quotes, span)
                self._met[quote.speaker].update(chapters[index] for index in found)
                self._shared.update(
                    (quote.speaker, speaker)
                    for index in found[:1]
                    if (speaker := self._fresh.quotes[index].speaker)
                )
        self._shared.update(self._subjects(revision))
        for (was, now), count in self._shared.items():
            self._had[was] += count
            self._has[now] += count

    def _subjects(self, revision: Revision) -> Iterator[tuple[str, str]]:
        """Yield the old and the fresh subject of each sentence of narration that has both."""
        subjects = {span.end: c.id for c in self._fresh.characters for span in c.sentences}
        for person in self._old.characters:
            for sentence in person.sentences:
                if (span := revision.unchanged(sentence)) and span.end in subjects:
                    yield person.id, subjects[span.end]

    def _score(self, person: Character, c: Character) -> float:
        shared, had, has = self._shared[person.id, c.id], self._had[person.id], self._has[c.id]
        overlap = 2 * shared / (had + has) if shared else 0.0
        if key(person.name) == key(c.name):
            by_name = _SAME_NAME
        elif key(person.name) in names(c) or key(c.name) in names(person):
            by_name = _OTHERS_ALIAS
        elif not person.name and person.id == c.id:
            return _SHARED_ALIAS  # Only a voice setting remembers this person, by id alone.
        elif shared and names(person) & names(c):
            by_name = _SHARED_ALIAS
        else:
            is_mutual = 2 * shared > max(had, has)
            return _LINES_ALONE * overlap if is_mutual and self._may_be_renamed(person, c) else 0.0
        return 0.0 if self._is_elsewhere(person, c) else by_name + overlap

    def _may_be_renamed(self, person: Character, c: Character) -> bool:
        """Two names that both editions use are two people, whoever had the other's lines."""
        return (
            is_described(person)
            or is_described(c)
            or person.name not in self._old.text
            or self._old.text.count(person.name) > 5 * self._fresh.text.count(person.name)
        )

    def _is_elsewhere(self, person: Character, c: Character) -> bool:
        """Whether these share only a description, which each has in other chapters."""
        met, meets = self._met[person.id], self._meets[c.id]
        return is_described(c) and bool(met and meets) and met.isdisjoint(meets)

    def _is_ruled_out(self, person: Character, c: Character) -> bool:
        return {person.gender, c.gender} == {"female", "male"} or self._is_elsewhere(person, c)
