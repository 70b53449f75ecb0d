"""Each book's lasting name in the library, and its title and author.

Half of all plain texts name no author, and title pages spell one in many ways. But people file
books as `Austen/Emma.txt`, `Emma - Jane Austen.epub` or `Jane-Austen__Emma.txt`, and the books
that do name their author show which part of such a path is one.
"""

import itertools
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import msgspec

from kowairo import files
from kowairo.cast.names import key
from kowairo.english import lexicon
from kowairo.library import parts
from kowairo.library.folder import Folder
from kowairo.library.parts import digest, stamp
from kowairo.readers.wording import is_capitalised, word_set

_LONGEST_NAME = 200
"""In bytes. File systems allow 255, and a name takes suffixes."""


def name_books(folder: Folder, books: Mapping[str, Path]) -> tuple[dict[str, str], list[str]]:
    """Return each source's name, and the names of the analyses whose books have gone."""
    path = folder.workings / "catalogue"
    known = _read(path)
    names = {source: known[source] for source in books if source in known}
    gone = {source: name for source, name in known.items() if source not in books}
    new = {source: book for source, book in books.items() if source not in known}
    moved = _moved(folder, new, gone)
    stems = Counter(key(PurePosixPath(source).stem) for source in books)
    # Keys, since the library may lie on a disk that does not tell Emma from emma.
    taken = {key(name) for name in names.values()}
    for source in sorted(new, key=lambda source: (source not in moved, source)):
        free = (name for name in _names(source, stems) if key(name) not in taken)
        # A new file may take the name of one that has gone: it is most likely another edition.
        names[source] = (
            _move(folder, gone.pop(moved[source]), free) if source in moved else next(free)
        )
        taken.add(key(names[source]))
    gone = {s: n for s, n in gone.items() if key(n) not in taken and folder.analysis(n).exists()}
    if gone | names != known:
        files.write_bytes(path, msgspec.json.encode(gone | names))
    return dict(sorted(names.items())), sorted(gone.values())


def _read(path: Path) -> dict[str, str]:
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, str])
    except (FileNotFoundError, ValueError):
        return {}


def _names(source: str, stems: Counter[str]) -> Iterator[str]:
    """Yield the names for a book, the best first: its file's, and then with what sets it apart."""
    path = PurePosixPath(source)
    whole = "--".join(path.parts)
    names = [path.stem] if stems[key(path.stem)] == 1 else []
    names += [whole.removesuffix(path.suffix)] if len(path.parts) > 1 else []
    for name in itertools.chain(names, [whole], (f"{whole}-{n}" for n in itertools.count(2))):
        yield name.encode()[-_LONGEST_NAME:].decode(errors="ignore")


def _moved(folder: Folder, new: Mapping[str, Path], gone: Mapping[str, str]) -> dict[str, str]:
    """Return the old source of each new book that has only been moved or renamed."""
    by_size: defaultdict[int, dict[str, str]] = defaultdict(dict)
    for source, name in gone.items() if new else ():
        if receipt := parts.receipt(folder.part(name)):
            by_size[receipt.book.size][receipt.digest] = source
    moved = {}
    for source, book in new.items():
        if (alike := by_size.get(stamp(book).size)) and (old := alike.pop(digest(book), None)):
            moved[source] = old
    return moved


def _move(folder: Folder, old: str, names: Iterator[str]) -> str:
    """Give a book's files the first name under which they replace nothing."""
    name = next(name for name in names if name == old or not folder.analysis(name).exists())
    for place in (folder.analysis, folder.part):
        if place(old).exists():
            place(old).replace(place(name))
    return name


_SEPARATOR = re.compile(r"__+| [-–—] | by ")
_ASIDE = re.compile(r"\[.*?\]|\(.*?\)|\d{3,4}\??-\d*|,? \b(?:jr|sr|esq)\b\.?", re.I)
_LETTERS = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_NOBODY = word_set("anon anonymous unknown various")
_SHELVES = word_set("books classics ebooks fiction gutenberg library my novels stories tales texts")
_MINOR_WORDS = word_set("a an and at for from in of on or the to")


class Credit(NamedTuple):
    title: str
    author: str


class _Label(NamedTuple):
    """A part of a path that may be an author."""

    text: str
    in_file_name: bool


def settle_credits(printed: Mapping[str, Credit]) -> dict[str, Credit]:
    """From what each source prints, return a title for all and one spelling for each author."""
    labels = {source: _labels(source) for source in printed}
    shelves: defaultdict[_Label, list[str]] = defaultdict(list)
    for source, credit in printed.items():
        for label in labels[source]:
            shelves[label].append(_tidy_author(credit.author))
    authors = {label: _author_of_shelf(label, named) for label, named in shelves.items()}

    def merit(label: _Label) -> tuple[bool, bool, int]:
        return authors[label] in shelves[label], label.in_file_name, len(shelves[label])

    merits = {label: merit(label) for label, author in authors.items() if author}
    settled = {}
    for source, credit in printed.items():
        filed = _spaced(PurePosixPath(source).stem)
        if likely := [label for label in labels[source] if label in merits]:
            best = max(likely, key=lambda label: merits[label])
            title = _title(credit.title, labels[source][best], is_meant=best.in_file_name)
            settled[source] = Credit(title, authors[best])
        else:
            settled[source] = Credit(_title(credit.title, filed), _tidy_author(credit.author))
    spelling = _one_spelling(credit.author for credit in settled.values())
    return {source: Credit(title, spelling[author]) for source, (title, author) in settled.items()}


def is_same_author(one: str, other: str) -> bool:
    """Whether two names fit one person: "H. G. Wells", "Wells, Herbert George" and "Wells"."""
    short, long = sorted((_name_words(one), _name_words(other)), key=len)
    if not short or short[-1] != long[-1]:
        return False
    middle = iter(long[1:-1])
    return len(short) == 1 or (
        _fits(short[0], long[0])
        and all(any(_fits(word, fuller) for fuller in middle) for word in short[1:-1])
    )


def _fits(one: str, other: str) -> bool:
    return one == other or one == other[0] or other == one[0]


@lru_cache(maxsize=65_536)
def _name_words(name: str) -> tuple[str, ...]:
    plain = unicodedata.normalize("NFKD", _tidy_author(name).casefold().replace("’", "'"))
    words = _LETTERS.findall("".join(c for c in plain if not unicodedata.combining(c)))
    while len(words) > 1 and len(words[0]) > 1 and words[0] in lexicon.TITLES:
        del words[0]
    return tuple(words)


def _labels(source: str) -> dict[_Label, str]:
    """Return the labels in a path, each with the title that is left if it is the author."""
    path, labels = PurePosixPath(source), {}
    if len(pieces := _SEPARATOR.split(path.stem)) > 1:
        if " by " not in path.stem:
            labels[_Label(_spaced(pieces[0]), True)] = _spaced(" ".join(pieces[1:]))
        if "__" not in path.stem:
            labels[_Label(_spaced(pieces[-1]), True)] = _spaced(" ".join(pieces[:-1]))
    return labels | {_Label(_spaced(name), False): _spaced(path.stem) for name in path.parts[:-1]}


def _spaced(name: str) -> str:
    """Turn `The-Devil-s-Paw` back into words."""
    if " " not in name:
        name = re.sub(r"(?<=\w)-s\b", "'s", name).replace("-", " ")
    return " ".join(name.replace("_", " ").split())


def _author_of_shelf(label: _Label, printed: list[str]) -> str:
    """Return the author whom a label stands for, if the books under it do not say otherwise."""
    named = Counter(filter(None, printed))
    agreeing = Counter({name: n for name, n in named.items() if is_same_author(label.text, name)})
    if agreeing and 2 * agreeing.total() >= named.total():
        usual = min(agreeing, key=lambda name: (-agreeing[name], name))
        # A folder of Brontës is not one author.
        return usual if all(is_same_author(usual, name) for name in agreeing) else ""
    # A name in the files' own names outweighs pen names, unless most of the books agree on one.
    allowed = len(printed) // 2 if label.in_file_name else 0
    is_denied = (
        max(Counter(_name_words(n)[-1:] for n in named.elements()).values(), default=0) > allowed
    )
    return _tidy_author(label.text) if _looks_like_a_name(label.text) and not is_denied else ""


def _looks_like_a_name(label: str) -> bool:
    words = label.lower().split()
    is_other = {*words} & (_SHELVES | _MINOR_WORDS - {"a"}) or re.search(r"\d", label)
    return 2 <= len(words) <= 5 and is_capitalised(label) and not is_other


def _tidy_author(name: str) -> str:
    name = " ".join(_ASIDE.sub("", name).split()).strip(" ,;")
    surname, _, given = name.partition(", ")
    if given and " " not in surname:
        name = f"{given.partition(',')[0]} {surname}"
    if name.lower().removesuffix(" author").strip(".") in _NOBODY:
        return ""
    return name.title() if name.isupper() else name


def _one_spelling(authors: Iterable[str]) -> dict[str, str]:
    """Map each name to the commonest that fits it, unless it fits two different people."""
    counts = Counter(authors)
    spelling = {name: name for name in counts}
    by_surname: defaultdict[tuple[str, ...], list[list[str]]] = defaultdict(list)
    for name in sorted(counts, key=lambda name: (-len("".join(_name_words(name))), name)):
        people = by_surname[_name_words(name)[-1:]]
        fitting = [names for names in people if is_same_author(names[0], name)]
        if len(fitting) == 1:
            fitting[0].append(name)
        else:
            people.append([name])
    for names in (names for people in by_surname.values() for names in people):
        full = [name for name in names if len(_name_words(name)) > 1] or names
        spelling |= dict.fromkeys(names, max(full, key=lambda name: counts[name]))
    return spelling


def _title(printed: str, filed: str, is_meant: bool = False) -> str:
    """Prefer the book's own title, unless it is a caption or breaks off.

    A file's name that `is_meant` as a title also beats a piece of itself, and a stranger to it.
    """
    own, other = (_LETTERS.findall(title.casefold()) for title in (printed, filed))
    is_broken = not printed or printed.endswith("]") or own[-1:] in (["the"], ["of"])
    is_piece = own != other and " ".join(own) in " ".join(other)
    telling = {word for word in other if len(word) > 2} - _MINOR_WORDS
    if is_broken or (is_meant and (is_piece or (telling and telling.isdisjoint(own)))):
        return filed
    printed = printed.rstrip(" ,;:")
    return _in_title_case(printed) if printed.isupper() else printed


def _in_title_case(title: str) -> str:
    def recase(word: re.Match[str]) -> str:
        lower = word[0].lower()
        is_minor = lower in _MINOR_WORDS and title[: word.start()].rstrip()[-1:].isalpha()
        return lower if is_minor else lower.capitalize()

    return _LETTERS.sub(recase, title)
