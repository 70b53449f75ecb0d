"""One Japanese spelling for each name: finding the names, their file, and holding a draft to it."""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from kowairo import files
from kowairo.analysis import Analysis
from kowairo.book import Span
from kowairo.cast.names import key
from kowairo.english import lexicon
from kowairo.english.tokens import Document, parse
from kowairo.errors import KowairoError
from kowairo.mentions.finder import find_mentions
from kowairo.mentions.names import name_of
from kowairo.mentions.records import Mention, MentionKind
from kowairo.readers.blocks import one_line
from kowairo.readers.decoding import read_text
from kowairo.revoice.records import Change
from kowairo.translation.records import Edit, Respelling, Row

_AROUND = 3


def find_names(analysis: Analysis) -> dict[str, str]:
    """Return the names, the commonest first, each with a few words in which it occurs.

    A person's name is taken a word at a time, so that a family shares one spelling. A place, or
    a name such as "the White Rabbit", is taken whole. Outside the cast, a name counts only if it
    recurs, and is not also a common word of the book.
    """
    aliases = [name for c in analysis.characters for name in (c.name, *c.aliases)]
    cast = {part for alias in aliases for part in name_of(alias).parts}
    document = parse(analysis, analysis.quotes)
    counts: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for mention in find_mentions(document, aliases):
        if mention.kind == MentionKind.NAME:
            for name in _terms(document, mention, cast):
                counts[name] += 1
                if name not in examples:
                    examples[name] = _example(document, mention)
    ordinary = set(document.words)
    return {
        name: examples[name]
        for name, count in counts.most_common()
        if name.lower() in cast or (count > 1 and name.lower() not in ordinary)
    }


def _terms(document: Document, mention: Mention, cast: set[str]) -> Iterator[str]:
    parts = mention.name.parts
    places = [at for at in range(mention.first, mention.stop) if document.lower[at] in parts]
    if not places:
        return
    is_whole = document.lower[mention.first - 1] == "the" or parts[-1] in lexicon.PLACE_WORDS
    if is_whole or cast.isdisjoint(parts):
        first = mention.first if is_whole else places[0]
        terms = [one_line(document.span(first, mention.stop).of(document.book.text))]
    else:
        terms = [document.words[at] for at in places]
    for term in terms:
        if len(term) > 1 and term[0].isupper() and term.lower() not in lexicon.PERSON_NOUNS:
            yield term.title() if term.isupper() else term


def _example(document: Document, mention: Mention) -> str:
    passage = document.passages[mention.passage]
    first = max(passage.first, mention.first - _AROUND)
    stop = min(passage.stop, mention.stop + _AROUND)
    return one_line(document.span(first, stop).of(document.book.text))


_HEADER = (
    "# A name, a tab and its spelling; after further tabs, any other spellings to be replaced.\n"
    "# Edit freely: lines are only ever added. A name with no spelling is left to the model.\n"
)
_LINE = re.compile(r"(?P<name>[^\t,;=:→>\u3000-\U0010ffff]*)[\s,;=:→>]*(?P<spellings>.*)")
_SEPARATOR = re.compile(r"[\t,;、]")
_COLUMN_NAMES = ("english", "name", "source", "original name")
_REMARKS = re.compile("note|comment|remark|description|gender|備考|メモ|説明|性別", re.I)
_WORD = re.compile(r"[^\W_]+")


class Entry(NamedTuple):
    name: str
    spelling: str
    others: tuple[str, ...] = ()


class Glossary:
    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self._entries = {_words(entry.name): entry for entry in entries}
        self._longest = max(map(len, self._entries), default=0)
        self._firsts = {words[0] for words in self._entries}
        self.spellings = {entry.spelling for entry in self._entries.values()}

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, name: str) -> bool:
        return _words(name) in self._entries

    def found_in(self, text: str) -> Iterator[Entry]:
        """Yield the entry for each mention in an English text, preferring the longest name."""
        typed = _WORD.findall(unicodedata.normalize("NFC", text))
        words = [key(word) for word in typed]
        free = 0
        for at in (at for at, word in enumerate(words) if word in self._firsts):
            for length in range(self._longest, 0, -1) if at >= free else ():
                entry = self._entries.get(tuple(words[at : at + length]))
                # Will is a name, and will is not.
                if entry and not (entry.name[0].isupper() and typed[at].islower()):
                    free = at + length
                    yield from [entry] * bool(entry.spelling)
                    break


def load(path: Path) -> Glossary:
    entries: dict[tuple[str, ...], Entry] = {}
    columns = None
    for number, line in enumerate(read_text(path).split("\n"), 1):
        line = unicodedata.normalize("NFKC", line).replace('"', "").strip()
        if not line.strip(",;") or line.startswith("#"):
            continue
        entry = _entry(line, columns)
        words = _words(entry.name)
        if not any(map(str.isalpha, entry.name)):
            raise KowairoError(f"Line {number} of {path} must start with the English name.")
        if " ".join(words) in _COLUMN_NAMES and entry.spelling.isascii():
            # A spreadsheet's remarks must not be taken for spellings to replace.
            columns = next((n for n, c in enumerate(entry.others, 1) if _REMARKS.match(c)), None)
            continue
        if entries.setdefault(words, entry).spelling != entry.spelling:
            raise KowairoError(f"{path} spells {entry.name!r} in two ways; remove one of them.")
    return Glossary(entries.values())


def extend(path: Path, spellings: Mapping[str, str]) -> Glossary:
    """Add the names that the file lacks, as it stands now, and return all of it."""
    text, known = (read_text(path), load(path)) if path.exists() else (_HEADER, Glossary())
    # A spreadsheet opens a .csv file by its commas, and reads UTF-8 only after a byte-order mark.
    separator, mark = (",", "\ufeff") if path.suffix.lower() == ".csv" else ("\t", "")
    lines = [f"{name}{separator}{new}\n" for name, new in spellings.items() if name not in known]
    if lines or not path.exists():
        text += "\n" * (text[-1:] not in ("", "\n"))
        files.write_bytes(path, (mark + text + "".join(lines)).encode())
    return load(path)


def _entry(line: str, columns: int | None) -> Entry:
    """Read a name, and the first `columns` cells after it."""
    parts = _LINE.match(line)
    assert parts is not None
    cells = _SEPARATOR.split(parts["spellings"].partition("#")[0].replace("=", "＝"))
    spelling, *others = map(str.strip, cells[:columns])
    return Entry(parts["name"].strip(" -"), spelling, tuple(filter(None, others)))


def _words(name: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(key(name)))


_LETTER = "ァ-ヺーA-Za-z"
_KATAKANA_WORD = re.compile("[ァ-ヺ][ァ-ヺー]+")
_SOUNDS = {
    "ヴァ": "バ",
    "ヴィ": "ビ",
    "ヴェ": "ベ",
    "ヴォ": "ボ",
    "ヴ": "ブ",
    "ヂ": "ジ",
    "ヅ": "ズ",
}
_LENGTHENING = re.compile(
    "[ーッ]|(?<=[エケセテネヘメレゲゼデベペェ])イ|(?<=[オコソトノホモヨロゴゾドボポォョ])ウ"
    "|(?<=[イキシチニヒミリギジビピィ])[イィ]"
)
_FULL_SIZE = str.maketrans("ァィゥェォヤ", "アイウエオア")


def respell(
    english: str, japanese: str, rows: Sequence[Row], glossary: Glossary
) -> Iterator[Respelling]:
    """Yield, in order, each name that is in English, in a listed spelling or in a near one."""
    if not glossary:
        return
    named = [Counter(glossary.found_in(row.english.of(english))) for row in rows]
    # ビール is no misspelling of ビル in a book that uses it where Bill is not named.
    innocent = set(glossary.spellings)
    for row, entries in zip(rows, named, strict=True):
        sounds = {_sound(entry.spelling) for entry in entries}
        if row.english.start < row.english.end:
            innocent |= {
                w
                for w in _KATAKANA_WORD.findall(japanese, *row.japanese)
                if _sound(w) not in sounds
            }
    for row, entries in zip(rows, named, strict=True):
        words, wrong = Counter(_KATAKANA_WORD.findall(japanese, *row.japanese)), dict[str, Entry]()
        for entry, count in entries.items():
            wrong |= dict.fromkeys((entry.name, *entry.others), entry)
            if words[entry.spelling] < count:
                sound = _sound(entry.spelling)
                near = (w for w in words if w not in innocent and _sound(w) == sound)
                wrong |= dict.fromkeys(near, entry)
        yield from _replacements(japanese, row.japanese, wrong)


def merge(
    text: str, changes: Sequence[Change], respellings: Sequence[Respelling]
) -> tuple[Edit, ...]:
    """Put both in order. A name that revoicing has rewritten or added is respelled there."""
    spellings = {respelling.span.of(text): respelling.new for respelling in respellings}
    edits: list[Edit] = [
        replace(
            change, new=_KATAKANA_WORD.sub(lambda word: spellings.get(word[0], word[0]), change.new)
        )
        for change in changes
    ]
    starts = [change.span.start for change in changes]
    for respelling in respellings:
        before = bisect_left(starts, respelling.span.end)
        if not before or changes[before - 1].span.end <= respelling.span.start:
            edits.append(respelling)
    return tuple(sorted(edits, key=lambda edit: edit.span))


def _replacements(text: str, span: Span, wrong: dict[str, Entry]) -> Iterator[Respelling]:
    if not wrong:
        return
    # The right spellings are matched too, so that a wrong one inside them is passed over.
    words = sorted({*wrong, *(entry.spelling for entry in wrong.values())}, key=len, reverse=True)
    pattern = re.compile(f"(?<![{_LETTER}])(?:{'|'.join(map(re.escape, words))})(?![{_LETTER}])")
    for found in pattern.finditer(text, *span):
        if (entry := wrong.get(found[0])) and entry.spelling != found[0]:
            reason = f"The glossary spells {entry.name} as {entry.spelling}."
            yield Respelling(span=Span(*found.span()), new=entry.spelling, reason=reason)


def _sound(word: str) -> str:
    """Return one form for the spellings that differ only in length, or in b and v."""
    word = re.sub("|".join(_SOUNDS), lambda found: _SOUNDS[found[0]], word)
    return _LENGTHENING.sub("", word).translate(_FULL_SIZE)
