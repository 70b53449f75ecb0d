"""Each book's name in the library, which it keeps from run to run and when it is moved."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

import msgspec

from kowairo import files
from kowairo.cast.names import key
from kowairo.files.outputs import digest
from kowairo.library import parts
from kowairo.library.folder import Folder
from kowairo.library.parts import stamp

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
