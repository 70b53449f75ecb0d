"""Politeness on CoCoA-MT (Nădejde and others, 2022): each reference is put in the other register.

Its scorer marks the phrases in which a line's two references differ. A translation is formal if it
holds a formal phrase and no informal one, informal the other way round, and otherwise not judged.
"""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from kowairo import files
from kowairo.errors import KowairoError
from kowairo.japanese.styles import Style, in_style

Register = Literal["formal", "informal"]

_PHRASE = re.compile(r"\[F\](.*?)\[/F\]")
_TAG = re.compile(r"\[/?F\]")


class Line(NamedTuple):
    """Both references, with their phrases marked."""

    formal: str
    informal: str

    def text(self, register: Register) -> str:
        return _TAG.sub("", getattr(self, register))

    def judge(self, translation: str) -> Register | None:
        formal, informal = (any(p in translation for p in _PHRASE.findall(each)) for each in self)
        return None if formal == informal else "formal" if formal else "informal"


class Score(NamedTuple):
    accuracy: float
    """The percentage of the judged lines that are in the register asked for."""
    judged: int
    references_judged: int
    """The lines that can be judged of that register's own references."""


def read_lines(folder: Path, split: Literal["train", "test"]) -> list[Line]:
    paths = sorted(folder.glob(f"formality-control.{split}.*.en-ja.formal.annotated"))
    if not paths:
        raise KowairoError(f"{folder} holds no {split} lines of CoCoA-MT.")
    return [
        Line(formal.strip(), informal.strip())
        for path in paths
        for other in [path.with_name(path.name.replace(".formal.", ".informal."))]
        for formal, informal in zip(_rows(path), _rows(other), strict=True)
    ]


def score(lines: Sequence[Line], register: Register) -> Score:
    """Rewrite the references of the other register into this one."""
    source: Register = "informal" if register == "formal" else "formal"
    style = Style(polite=register == "formal")
    verdicts = Counter(line.judge(in_style(line.text(source), style)) for line in lines)
    judged = len(lines) - verdicts[None]
    references = sum(line.judge(line.text(register)) is not None for line in lines)
    return Score(100 * verdicts[register] / max(1, judged), judged, references)


def _rows(path: Path) -> list[str]:
    return files.read_bytes(path).decode().rstrip("\n").split("\n")
