"""Parsing the speech of a novel in a second process, while the first does other work."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from kowairo.japanese.clauses import Clause, clauses
from kowairo.japanese.pronouns import Pronoun, pronouns
from kowairo.japanese.roles import idioms
from kowairo.japanese.speech import Speech
from kowairo.japanese.styles import has_role
from kowairo.processes import ahead


class Parse(NamedTuple):
    clauses: Sequence[Clause]
    pronouns: Sequence[Pronoun]
    idioms: Sequence[tuple[str, bool]]
    has_role: bool


def _parse(texts: Sequence[str]) -> list[Parse]:
    return [
        Parse(clauses(speech), list(pronouns(speech)), idioms(speech.text), has_role(speech))
        for speech in map(Speech, texts)
    ]


def parse_ahead(texts: Sequence[str]) -> Callable[[], dict[str, Parse]]:
    """Start to parse some speeches, and return a function that waits for the result.

    That is empty if no process can be spared or started.
    """
    parsed = ahead(_parse, texts)
    return lambda: dict(zip(texts, parsed() or (), strict=False))
