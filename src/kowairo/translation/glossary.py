"""One Japanese spelling for each name and term, and the user's file of them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from kowairo import files
from kowairo.cast.names import key
from kowairo.errors import KowairoError
from kowairo.patterns import regex
from kowairo.readers import decoding

_WORD = regex(r"[^\W_]+")


class Entry(NamedTuple):
    name: str
    spelling: str
    others: tuple[str, ...] = ()
    """Spellings to be replaced."""
    kind: str = ""
    """Such as "person" or "ship", or the user's own remark."""

    @property
    def is_name(self) -> bool:
        return self.name[0].isupper()


class Glossary:
    """Of two entries for one name, the later holds."""

    def __init__(self, entries: Iterable[Entry] = (), notes: Sequence[str] = ()) -> None:
        self._entries = {_words(entry.name): entry for entry in entries if _words(entry.name)}
        self._longest = max(map(len, self._entries), default=0)
        self._firsts = {words[0] for words in self._entries}
        self.spellings = {entry.spelling for entry in self}
        self.notes = tuple(notes)
        """What the user should know about the file."""

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries.values())

    def __contains__(self, name: str) -> bool:
        return _words(name) in self._entries

    def with_terms(self, terms: Mapping[str, Sequence[str]]) -> "Glossary":
        """Add a series' terms, each a spelling and those to replace, where this has no spelling."""
        added = [Entry(name, ways[0], tuple(ways[1:])) for name, ways in terms.items() if ways]
        return Glossary([*self, *added, *(entry for entry in self if entry.spelling)], self.notes)

    def terms(self) -> dict[str, tuple[str, ...]]:
        return {entry.name: (entry.spelling, *entry.others) for entry in self if entry.spelling}

    def found_in(self, text: str) -> Iterator[Entry]:
        """Yield the entry for each mention in an English text, preferring the longest name."""
        typed = _WORD.findall(unicodedata.normalize("NFC", text))
        words = [key(word) for word in typed]
        free = 0
        for at, word in enumerate(words):
            if at < free or self._firsts.isdisjoint((word, word.removesuffix("s"))):
                continue
            for length in range(min(self._longest, len(words) - at), 0, -1):
                entry = self._entry(words[at : at + length])
                # Will is a name, and will is not.
                if entry and not (entry.is_name and typed[at].islower()):
                    free = at + length
                    yield from [entry] * bool(entry.spelling)
                    break

    def _entry(self, words: Sequence[str]) -> Entry | None:
        singular = self._entries.get((*words[:-1], words[-1].removesuffix("s")))
        return self._entries.get(tuple(words), None if singular and singular.is_name else singular)


def _words(name: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(key(name)))


_PREFACE = (
    "# A name, a tab and its spelling; after further tabs, any other spellings to be replaced.\n"
    "# Edit freely: lines are only ever added. A name with no spelling is left to the model.\n"
)
_HEADINGS = {
    "others": ".*(variant|replace|wrong|avoid|misspell|other spelling|alternative"
    "|表記[ゆ揺]れ|誤|置換).*",
    "spelling": r"japanese( name| term| spelling)?|j[ap]|jpn|translat(ion|ed name)|target( term)?"
    "|spelling|katakana|dst|日本語(名|訳|表記)?|訳[語文名]?|和[訳名]|表記|カタカナ(表記)?",
    "name": r"(english|source|original)( name| term)?|en|eng|name|term|word|character|src"
    "|英語(名|表記)?|英[名文]|原[語文名]|用語|名前",
    "kind": "kind|type|category|種[類別]|分類",
}
_JAPANESE = regex("[ぁ-ヺ㐀-鿿]")
_TYPED = regex(r"(?P<name>[^=:→>\u3000-\U0010ffff]*)[\s=:→>]*(?P<spellings>.*)")
_SEVERAL = regex("[,;、/|]")
_LONGEST_NAME = 8
"""In words. A longer line is prose."""


class _Table(NamedTuple):
    entries: list[Entry]
    delimiter: str
    columns: list[str] | None
    """The field of `Entry` in each column, or "" for one that is ignored. None with no header."""


def _read(path: Path) -> decoding.Decoded:
    return decoding.read(path, among=decoding.JAPANESE)


def load(path: Path) -> Glossary:
    text, encoding = _read(path)
    notes = [decoding.remark(path, encoding)] if encoding else []
    return Glossary(_parse(text, path).entries, notes)


def check_extensible(path: Path) -> None:
    """Refuse a file that may be something else, such as a poem, before anything is added to it."""
    text = _read(path).text
    table = _parse(text, path)
    is_spelled = any(_JAPANESE.search(entry.spelling) for entry in table.entries)
    is_table = table.columns or path.suffix.lower() in (".csv", ".tsv")
    if text.strip() and not (is_spelled or is_table or text.startswith(_PREFACE[:40])):
        raise KowairoError(f"{path} does not look like a glossary: it spells nothing in Japanese.")


def extend(path: Path, entries: Sequence[Entry]) -> Glossary:
    """Add the entries that the file lacks, as it stands now, and return all of it."""
    text, encoding = _read(path) if path.exists() else (_PREFACE, None)
    table = _parse(text, path)
    known = Glossary(table.entries)
    new = list(Glossary(entry for entry in entries if entry.name not in known))
    if encoding:
        note = f"{path} is left as it is; save it as UTF-8, and the new names will be added."
        return Glossary([*known, *new], [decoding.remark(path, encoding), *[note] * bool(new)])
    if new or not path.exists():
        lines = io.StringIO()
        writer = csv.writer(lines, delimiter=table.delimiter, lineterminator="\n")
        writer.writerows(_cells(entry, table.columns) for entry in new)
        text += "\n" * (text[-1:] not in ("", "\n"))
        # A spreadsheet reads UTF-8 only after a byte-order mark.
        mark = "\ufeff" * (path.suffix.lower() == ".csv")
        files.write_bytes(path, (mark + text + lines.getvalue()).encode())
    return load(path)


def _cells(entry: Entry, columns: list[str] | None) -> list[str]:
    # A spreadsheet would run a cell that starts like a formula.
    name, spelling, kind = (t.lstrip("=+-@") for t in (entry.name, entry.spelling, entry.kind))
    if columns is None:
        return [name, spelling, *[f"# {kind}"] * bool(kind)]
    return [{"name": name, "spelling": spelling, "kind": kind}.get(field, "") for field in columns]


def _parse(text: str, path: Path) -> _Table:
    text = re.sub(r"(?m)^[ \"]*#.*", "", unicodedata.normalize("NFKC", text))
    delimiter = _delimiter(text, "," if path.suffix.lower() == ".csv" else "\t")
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows = [(reader.line_num, [" ".join(cell.split()) for cell in row]) for row in reader]
    except csv.Error as error:
        raise _mistake(path, reader.line_num, "has a quotation mark out of place") from error
    rows = [(number, cells) for number, cells in rows if any(cells)]
    columns = _columns(rows.pop(0)[1], path) if rows and _is_header(rows[0][1]) else None
    entries: dict[tuple[str, ...], Entry] = {}
    for number, cells in rows:
        entry = _by_header(cells, columns) if columns else _by_position(cells)
        if fault := _fault(entry):
            raise _mistake(path, number, fault)
        if entries.setdefault(_words(entry.name), entry).spelling != entry.spelling:
            raise KowairoError(f"{path} spells {entry.name!r} in two ways; remove one of them.")
    return _Table(list(entries.values()), delimiter, columns)


def _delimiter(text: str, usual: str) -> str:
    """Go by the first line, unless it is typed freely, as in `Nora = ノラ, ノーラ`."""
    if "\t" in text:
        return "\t"
    first = text.strip().partition("\n")[0]
    is_typed = re.match(r'[^,;"]*[=:→>\u3000-\U0010ffff]', first)
    if is_typed and not _is_header(re.split("[,;]", first)):
        return usual
    return max(usual + ",;", key=first.count)


def _field(heading: str) -> str:
    words = re.sub(r"\s*\(.*\)", "", key(heading).strip('"')).replace("_", " ")
    return next((field for field, known in _HEADINGS.items() if re.fullmatch(known, words)), "")


def _is_header(cells: Sequence[str]) -> bool:
    """`English,英語` is an entry, and `Name,Reading` is a header that cannot be used."""
    fields = list(map(_field, cells))
    if "spelling" in fields:
        return "name" in fields or not any(map(_JAPANESE.search, cells)) or fields[0] == "spelling"
    in_one_language = len({bool(_JAPANESE.search(cell)) for cell in cells if cell}) == 1
    return "name" in fields and len(list(filter(None, cells))) > 1 and in_one_language


def _columns(headings: Sequence[str], path: Path) -> list[str]:
    columns = list(map(_field, headings))
    for field, wanted in (("name", "English"), ("spelling", "Japanese")):
        if columns.count(field) != 1:
            raise KowairoError(
                f"The header of {path} ({', '.join(headings)}) does not show which column is the "
                f'{wanted}; head one column, and only one, "{wanted}".'
            )
    return columns


def _by_header(cells: Sequence[str], columns: Sequence[str]) -> Entry:
    # Cells past the header are spellings to replace, unless the last column is a remark.
    beyond = "others" if columns[-1] in ("spelling", "others") else ""
    pairs = list(zip([*columns, *[beyond] * len(cells)], cells, strict=False))
    found = dict(pairs)
    others = (
        other.strip()
        for field, cell in pairs
        if field == "others"
        for other in _SEVERAL.split(cell)
    )
    name, spelling, kind = (found.get(field, "") for field in ("name", "spelling", "kind"))
    return Entry(name, spelling, tuple(filter(None, others)), kind)


def _by_position(cells: Sequence[str]) -> Entry:
    """Read a name, its spelling and those to replace: cells, or a line such as `Nora = ノラ`."""
    line, _, remark = "\t".join(cells).partition("#")
    name, _, rest = line.partition("\t")
    if (typed := _TYPED.match(name)) and typed["spellings"]:
        name, rest = typed["name"], f"{typed['spellings']}\t{rest}"
    spelling, *others = map(str.strip, re.split("[\t,;、]", rest.replace("=", "＝")))
    return Entry(name.strip(" -,;"), spelling, tuple(filter(None, others)), remark.strip())


def _fault(entry: Entry) -> str:
    if not re.search("[A-Za-zÀ-ž]", entry.name) or _JAPANESE.search(entry.name):
        return "must start with the English name, unless a header names the columns"
    if max(len(cell.split()) for cell in (entry.name, entry.spelling)) > _LONGEST_NAME:
        return "is prose, not a name and its spelling"
    is_latin = entry.spelling and not _JAPANESE.search(entry.spelling)
    # NASA may stay as it is.
    if is_latin and not (entry.spelling.isupper() or _words(entry.spelling) == _words(entry.name)):
        return f"has {entry.spelling!r} for the Japanese; put a name that holds a comma in quotes"
    return ""


def _mistake(path: Path, number: int, fault: str) -> KowairoError:
    return KowairoError(f"{path} is not a glossary that can be used. Line {number} {fault}.")
