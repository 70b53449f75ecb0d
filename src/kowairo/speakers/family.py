"""Guessing from surnames who "her husband" or "his mother" is."""

from bisect import bisect

from kowairo.english.mentions import Kind, Mention
from kowairo.english.reading import Reading
from kowairo.people import Cast

_HEADS = {
    **dict.fromkeys(["mr", "sir", "dr", "lord", "monsieur"], "male"),
    **dict.fromkeys(["mrs", "lady", "madame"], "female"),
}
_SPOUSES = frozenset(["husband", "wife"])
_PARENTS = frozenset(["father", "papa", "pa", "dad", "mother", "mamma", "mama", "ma", "mum", "mom"])
_LOOK_BACK = 6


class Family:
    def __init__(self, reading: Reading, cast: Cast) -> None:
        self._cast = cast
        self._heads: dict[tuple[str, str], int] = {}
        self._surnames: list[set[str]] = []
        for number, person in enumerate(cast.people):
            full = [n for n in person.names if n.is_titled_surname or len(n.parts) > 1]
            self._surnames.append({name.parts[-1] for name in full})
            for name in full:
                if name.title in _HEADS and name.is_titled_surname:
                    self._heads.setdefault((name.parts[0], _HEADS[name.title]), number)
        self._named = [
            m.first for m in reading.mentions if m.kind == Kind.NAME and cast.who(m) is not None
        ]

    def relative(self, mention: Mention) -> int | None:
        """Return the Mr. or Mrs. who shares a surname with the last person named who fits."""
        noun = mention.name.parts[-1] if mention.kind == Kind.DESCRIPTION else ""
        if noun not in _SPOUSES and noun not in _PARENTS:
            return None
        at = bisect(self._named, mention.first)
        for token in reversed(self._named[max(at - _LOOK_BACK, 0) : at]):
            other = self._cast.referents[token]
            for surname in sorted(self._surnames[other]):
                is_head = other in (self._heads.get((surname, g)) for g in ("female", "male"))
                head = self._heads.get((surname, mention.gender))
                if head not in (None, other) and is_head == (noun in _SPOUSES):
                    return head
        return None
