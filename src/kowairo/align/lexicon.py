"""The terms of a segment in either language, and the table of those that translate each other."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path

from kowairo import files
from kowairo.book import Span
from kowairo.japanese import morphology
from kowairo.patterns import regex

SHIPPED = Path(__file__).parent.parent / "weights" / "align" / "lexicon.tsv"


@dataclass(frozen=True, slots=True)
class Lexicon:
    """Counts in the aligned sentences that it was learned from."""

    english: dict[str, int]
    japanese: dict[str, int]
    links: dict[str, dict[str, int]]
    """How often each English term was translated by each Japanese one."""


def save(lexicon: Lexicon, path: Path) -> None:
    """Write a row for each term: its language, itself, its count, and any translations."""
    rows = [
        "\t".join(["en", term, str(count), *(f"{j} {n}" for j, n in lexicon.links[term].items())])
        for term, count in sorted(lexicon.english.items())
    ]
    rows += [f"ja\t{term}\t{count}" for term, count in sorted(lexicon.japanese.items())]
    files.write_bytes(path, "".join(row + "\n" for row in rows).encode())


@cache
def load(path: Path = SHIPPED) -> Lexicon:
    lexicon = Lexicon({}, {}, {})
    for row in files.read_bytes(path).decode().splitlines():
        language, term, count, *links = row.split("\t")
        if language == "en":
            lexicon.english[term] = int(count)
            lexicon.links[term] = {j: int(n) for j, n in map(str.split, links)}
        else:
            lexicon.japanese[term] = int(count)
    return lexicon


_ROWS = {
    "": "アイウエオ",
    "k": "カキクケコ",
    "g": "ガギグゲゴ",
    "s": "サシスセソ",
    "z": "ザジズゼゾ",
    "t": "タチツテト",
    "d": "ダヂヅデド",
    "n": "ナニヌネノ",
    "h": "ハヒフヘホ",
    "b": "バビブベボ",
    "p": "パピプペポ",
    "m": "マミムメモ",
    "y": "ヤ・ユ・ヨ",
    "r": "ラリルレロ",
    "w": "ワヰ・ヱヲ",
    "<": "ァィゥェォ",
    "<y": "ャ・ュ・ョ",
    "v": "ヷヸヴヹヺ",
}
_KANA = str.maketrans(
    {k: start + v for start, row in _ROWS.items() for k, v in zip(row, "aiueo", strict=True)}
    | {"ン": "n", "ー": "", "ッ": "", "・": "", "フ": "fu"}
)
_KANA_RULES = [(r"(?<![a-z])u<|(?<=[aiueo])u<", "w"), (r"[aiueo]?<", ""), ("ry", "ri")]
_LATIN_RULES = [
    (r"^k(?=n)|^w(?=r)|(?<=[iu])gh|(?<=[^aeiou])e(?=s?$)", ""),
    (r"ph", "f"),
    (r"t?s?ch(?![rl])", "ty"),
    (r"ch|ck|kh|q", "k"),
    (r"c(?=[eiy])|th(?!om)", "s"),
    (r"sh", "sy"),
    (r"c", "k"),
    (r"x", "ks"),
    (r"zh|j|d?g(?=e$|eo)", "z"),
    (r"(?<=[aeiou])[rwh](?![aeiouy])|(?<=[wt])h", ""),
    (r"y(?![aeiou])", "i"),
    (r"m(?=[bp])", "n"),
]
_ALIKE = str.maketrans("lvz", "rbs")
WEAK = regex("[aiueoyw]")
_DOUBLED = regex(r"(.)\1+")


@lru_cache(maxsize=1 << 15)
def spelling(name: str) -> str:
    """Return a rough sound, such as "watson" for Watson and "watoson" for ワトソン."""
    if any("ァ" <= letter <= "ヺ" for letter in name):
        sound, rules = name.translate(_KANA), _KANA_RULES
    else:
        plain = unicodedata.normalize("NFKD", name.lower())
        sound, rules = re.sub("[^a-z]", "", plain), _LATIN_RULES
    for pattern, replacement in rules:
        sound = re.sub(pattern, replacement, sound)
    return _DOUBLED.sub(r"\1", sound.translate(_ALIKE))


@lru_cache(maxsize=1 << 15)
def key(name: str) -> str:
    """Return the first consonants of a name, which spelling in katakana seldom changes."""
    sound = spelling(name)
    firm = _DOUBLED.sub(r"\1", WEAK.sub("", sound[1:]).replace("r", ""))
    return (WEAK.sub("a", sound[:1]) + firm)[:4]


SHARED = "#"
"""Starts a term that is the same in both languages: a number, or the sound of a name."""
KATAKANA = regex("[ァ-ヺ][ァ-ヺー]+")

_ENGLISH = regex(r"n['’]t\b|[^\W\d_]++(?!['’])|[^\W\d_]+?(?=n['’]t\b)|[^\W\d_]+|\d+|[?!]")
"""The second branch only saves time: it takes most words before the slow third is tried."""
_ENDING = regex(r"(?<=\w{3})(?:ing|ed|ly|ies|es|(?<!s)s|e|y)$")
_EMPTY = frozenset(["the", "a", "an", "of", "to", "s", "and", "that", "in", "is", "was", "be"])
_STEM = 7
_WHOLE = regex(rf"({KATAKANA.pattern}|[A-Za-zＡ-Ｚａ-ｚ]{{2,}}|\d+|[?!？！])")
_GRAMMAR = frozenset({"助詞", "助動詞", "記号"})
_TELLING = frozenset(
    {"ない", "ぬ", "ん", "まい", "たい", "う", "か", "から", "けれど", "だけ", "まで", "ば", "より"}
)


def english_terms(text: str, spans: Sequence[Span]) -> list[list[str]]:
    words = set(chain.from_iterable(span.of(text).split() for span in spans))
    tokens = {word: _ENGLISH.findall(word) for word in words}
    seen = set(chain.from_iterable(tokens.values()))
    own = {token: _english(token, is_name=token.lower() not in seen) for token in seen}
    terms = {word: [term for token in tokens[word] for term in own[token]] for word in words}
    return [[term for word in span.of(text).split() for term in terms[word]] for span in spans]


def japanese_terms(text: str, spans: Sequence[Span]) -> list[list[str]]:
    return [_japanese(span.of(text)) for span in spans]


def _english(token: str, is_name: bool) -> tuple[str, ...]:
    if token.isdecimal():
        return (SHARED + token,)
    if is_name and len(token) > 2:
        return (SHARED + key(token),)
    word = "not" if token in ("n't", "n’t") else token.lower()
    return () if word in _EMPTY else (_ENDING.sub("", word)[:_STEM],)


def _japanese(sentence: str) -> list[str]:
    # MeCab cuts a foreign name into pieces that it knows, so katakana are taken whole.
    parts = _WHOLE.split(sentence)
    terms = [term for word in parts[1::2] for term in _whole(word)]
    return terms + [
        tag.lemma
        for tag in morphology.tags("※".join(parts[::2]))
        if (tag.pos not in _GRAMMAR and tag.lemma[0].isalnum()) or tag.lemma in _TELLING
    ]


@lru_cache(maxsize=1 << 15)
def _whole(word: str) -> tuple[str, ...]:
    word = unicodedata.normalize("NFKC", word)
    if word.isdecimal():
        return (SHARED + word,)
    return (word,) if word in "?!" else (word, SHARED + key(word))
