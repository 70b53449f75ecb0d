"""Each book's title and author: what the book says, or else what its path says.

Many plain texts name no author, but people file them as `Jane Austen/Emma.txt`,
`Emma - Jane Austen.epub` or `Jane-Austen__Emma.txt`.
"""

import re
import string
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from kowairo.english import lexicon

_SEPARATOR = re.compile(r"(__+| [-–—] | by )")
_ASIDE = re.compile(r"\[.*?\]|\(.*?\)|\d{3,4}\??-\d*")
_WORD = re.compile(r"[^\W\d_]+")
_MINOR_WORD = re.compile(r"(?<=\w )(?:A|An|And|At|For|In|Of|On|Or|The|To)(?= )")
_NOBODY = {"anon", "anonymous", "unknown", "various"}
_NOT_IN_NAMES = {"and", "books", "fiction", "library", "my", "novels", "of", "stories", "the"}


class Credit(NamedTuple):
    title: str
    author: str


def settle_credits(printed: Mapping[str, Credit]) -> dict[str, Credit]:
    """From what each source prints, return a title for all and one spelling for each author."""
    known = _by_surname(_tidy(credit.author) for credit in printed.values())
    filed = {source: list(_filed(source)) for source in printed}
    uses = Counter(credit.author for credits in filed.values() for credit in credits)
    # "Summer Reading" looks like a name, but the books filed under it name other authors.
    denied = {
        credit.author
        for source, (_, author) in printed.items()
        for credit in filed[source]
        if _tidy(author) and not is_same_author(author, credit.author)
    }

    def is_known(credit: Credit) -> bool:
        return bool(_fitting(credit.author, known))

    settled = {}
    for source, (title, author) in printed.items():
        # Of "Adam Bede - George Eliot", the author is the half that other files share.
        guesses = sorted(filed[source], key=lambda credit: -uses[credit.author])
        # A path that names one of the library's authors outweighs a misread title page.
        candidates = [
            *filter(is_known, guesses),
            Credit(_spaced(PurePosixPath(source).stem), _tidy(author)),
            *(
                guess
                for guess in guesses
                if guess.author not in denied and _is_name(guess.author) and guess.author != title
            ),
        ]
        best = next((credit for credit in candidates if credit.author), candidates[0])
        name = _tidy(author) if is_same_author(best.author, author) else _tidy(best.author)
        is_filed = best in guesses and _SEPARATOR.search(PurePosixPath(source).stem)
        if not title or (is_filed and _is_misread(title, best.title)):
            title = best.title
        settled[source] = Credit(_in_title_case(title.rstrip(" ,;:")), name)
    counts = Counter(credit.author for credit in settled.values())
    authors = _by_surname(counts)
    spelling = {name: _usual(name, _fitting(name, authors), counts) for name in counts}
    return {source: Credit(title, spelling[author]) for source, (title, author) in settled.items()}


def is_same_author(one: str, other: str) -> bool:
    """Whether two names fit one person: "H. G. Wells", "Wells, Herbert George" and "Wells"."""
    short, long = sorted((_words(one), _words(other)), key=len)
    if not short or short[-1] != long[-1]:
        return False
    first, other_first = short[0], long[0]
    return len(short) == 1 or first in (other_first, other_first[0]) or other_first == first[0]


def _filed(source: str) -> Iterator[Credit]:
    """Yield each way to read a path as a title and an author."""
    path = PurePosixPath(source)
    if len(pieces := _SEPARATOR.split(path.stem)) > 1:
        if pieces[1] != " by ":
            yield Credit(_spaced("".join(pieces[2:])), _spaced(pieces[0]))
        if not pieces[-2].startswith("__"):
            yield Credit(_spaced("".join(pieces[:-2])), _spaced(pieces[-1]))
    elif path.parent.name:
        yield Credit(_spaced(path.stem), _spaced(path.parent.name))


def _spaced(name: str) -> str:
    """Turn `The-Devil-s-Paw` back into words."""
    if " " not in name:
        name = re.sub(r"(?<=\w)-s\b", "'s", name).replace("-", " ")
    return " ".join(name.replace("_", " ").split())


def _is_misread(printed: str, filed: str) -> bool:
    """Whether a printed title is only the start of the file's, or a stranger to it."""
    own, other = (_WORD.findall(title.casefold()) for title in (printed, filed))
    telling = {word for word in other if len(word) > 2} - _NOT_IN_NAMES
    return own == other[: len(own)] != other or (bool(telling) and telling.isdisjoint(own))


def _in_title_case(title: str) -> str:
    if not title.isupper():
        return title
    return _MINOR_WORD.sub(lambda word: word[0].lower(), string.capwords(title))


def _is_name(label: str) -> bool:
    words = label.split()
    is_other = _NOT_IN_NAMES.intersection(_words(label)) or re.search(r"\d", label)
    return 2 <= len(words) <= 5 and words[0].istitle() and words[-1][0].isupper() and not is_other


def _tidy(name: str) -> str:
    name = " ".join(_ASIDE.sub("", name).split()).strip(" ,;")
    surname, _, given = name.partition(", ")
    if given and " " not in surname:
        name = f"{given.partition(',')[0]} {surname}"
    if name.lower().strip(".") in _NOBODY:
        return ""
    return name.title() if name.isupper() else name


@lru_cache(maxsize=65_536)
def _words(name: str) -> tuple[str, ...]:
    plain = unicodedata.normalize("NFKD", _tidy(name).casefold())
    words = _WORD.findall("".join(c for c in plain if not unicodedata.combining(c)))
    while len(words) > 1 and len(words[0]) > 1 and words[0] in lexicon.TITLES:
        del words[0]
    return tuple(words)


def _by_surname(names: Iterable[str]) -> dict[tuple[str, ...], set[str]]:
    grouped = defaultdict(set)
    for name in names:
        grouped[_words(name)[-1:]].add(name)
    return grouped


def _fitting(name: str, names: Mapping[tuple[str, ...], set[str]]) -> list[str]:
    return sorted(n for n in names.get(_words(name)[-1:], ()) if is_same_author(name, n))


def _usual(name: str, fitting: list[str], counts: Counter[str]) -> str:
    """Return the commonest full spelling of a name, unless it fits several people: "Brontë"."""
    if not fitting or not all(is_same_author(a, b) for a in fitting for b in fitting):
        return name
    return max(fitting, key=lambda other: (len(_words(other)) > 1, counts[other]))
