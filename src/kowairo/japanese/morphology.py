"""Words, by MeCab with IPAdic, and the historical spelling that it misreads."""

from functools import cache, lru_cache
from sys import intern
from typing import Any, NamedTuple

from kowairo.patterns import regex

_PIECE = regex(r"[^\s\x00。]{1,500}。?|。")
"""MeCab skips white space, stops at a NUL, and takes quadratic time over a long unknown word."""


class Tag(NamedTuple):
    """IPAdic's description of a word. A field that does not apply is "*"."""

    pos: str
    detail: str
    finer: str
    finest: str
    conjugation: str
    form: str
    lemma: str


class Word(NamedTuple):
    surface: str
    start: int
    tag: Tag

    @property
    def end(self) -> int:
        return self.start + len(self.surface)


def words(text: str) -> list[Word]:
    """Return the words of a text in order, with their offsets. White space is left out."""
    found = []
    for piece in _PIECE.finditer(text):
        at = piece.start()
        for surface, tag in _cut(piece[0]):
            found.append(tuple.__new__(Word, (surface, at, tag)))  # Twice as fast as Word().
            at += len(surface)
    return found


def tags(text: str) -> list[Tag]:
    """Return the tags of a text's words, where their places do not matter."""
    return [tag for piece in _PIECE.findall(text) for _, tag in _cut(piece)]


@lru_cache(maxsize=1 << 15)
def _cut(piece: str) -> tuple[tuple[str, Tag], ...]:
    """Cached, since revoicing reads a speech several times, and changes few of its sentences."""
    return tuple(map(_parse, _tagger().parse(piece).split("\n")[:-1]))


@cache
def _tagger() -> Any:
    import fugashi
    import ipadic

    return fugashi.GenericTagger(ipadic.MECAB_ARGS)


@lru_cache(maxsize=1 << 17)
def _parse(row: str) -> tuple[str, Tag]:
    surface, features = row.split("\t")
    *grammar, lemma = features.split(",")[:7]
    return surface, Tag._make([*map(intern, grammar), surface if lemma == "*" else lemma])


_OLD = regex("[ゐゑ]|せう|さう|つ[てた]")


def is_old_kana(text: str) -> bool:
    """Return whether a text spells でしょう as でせう, or only 待って as 待つて."""
    return len(_OLD.findall(text)) > text.count("っ")
