"""The columns of the tables, and the rows that one analysis gives them."""

import heapq
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import pyarrow as pa

from kowairo import dialogue
from kowairo.analysis import Analysis
from kowairo.voices.similar import notable, typical_lines

Sketch = Sequence[int]
"""The lowest hashes of some lines: a sample that any other printing of them draws too."""

_T = TypeVar("_T")
_SIZE = 64
_TELLING_LETTERS = 20
_MOSTLY = 0.5


class Sketches(NamedTuple):
    book: Sketch
    speakers: dict[str, Sketch]


def sketches(analysis: Analysis) -> Sketches:
    hashes: defaultdict[str | None, set[int]] = defaultdict(set)
    for quote in analysis.quotes:
        letters = "".join(filter(str.isalnum, "".join(s.of(analysis.text) for s in quote.spans)))
        if len(letters) >= _TELLING_LETTERS:
            hashes[quote.speaker].add(zlib.crc32(letters.lower().encode()))
    everyone = set[int]().union(*hashes.values()) or {zlib.crc32(analysis.text.encode())}
    return Sketches(_lowest(everyone), {who: _lowest(own) for who, own in hashes.items() if who})


def is_reprint(one: Sketch, other: Sketch) -> bool:
    """Whether most of the lines behind either of two sketches are behind both."""
    shared = {*one}.intersection(other)
    sample = _lowest({*one, *other}) if shared else []
    return len(shared.intersection(sample)) > _MOSTLY * len(sample)


def once_each(ranked: Iterable[tuple[_T, Sketch]], met: list[Sketch]) -> Iterator[_T]:
    """Pass over everyone whose lines are those of someone met before."""
    hashes = {number for sketch in met for number in sketch}
    for person, sketch in ranked:
        if hashes.isdisjoint(sketch) or not any(is_reprint(sketch, other) for other in met):
            met.append(sketch)
            hashes.update(sketch)
            yield person


def _lowest(hashes: Iterable[int]) -> Sketch:
    return heapq.nsmallest(_SIZE, hashes)


_TEXT, _COUNT, _REAL, _FLAG = pa.string(), pa.int32(), pa.float32(), pa.bool_()
_SKETCH = pa.list_(pa.uint32())
_COLUMNS = {
    "books": {
        "title": _TEXT,
        "author": _TEXT,
        "language": _TEXT,
        "words": _COUNT,
        "quotes": _COUNT,
        "speakers": _COUNT,
        "sketch": _SKETCH,
    },
    "characters": {
        "id": _TEXT,
        "name": _TEXT,
        "aliases": pa.list_(_TEXT),
        "gender": _TEXT,
        "age": _TEXT,
        "lines": _COUNT,
        "notable": _FLAG,
        "typical_line": _TEXT,
        "first_person": _TEXT,
        "second_person": _TEXT,
        "politeness": _REAL,
        "endings": pa.list_(_TEXT),
        "embedding": pa.list_(_REAL),
        "sketch": _SKETCH,
    },
    "quotes": {
        "quote": _COUNT,
        "chapter": _COUNT,
        "spans": pa.list_(pa.list_(_COUNT)),
        "text": _TEXT,
        "speaker": _TEXT,
        "addressee": _TEXT,
        "confidence": _REAL,
        "confirmed": _FLAG,
        "delivery": _TEXT,
    },
    "ties": {"speaker": _TEXT, "listener": _TEXT, "lines": _COUNT},
}
SCHEMAS = {name: pa.schema(columns.items()) for name, columns in _COLUMNS.items()}
"""Without the `book` column that leads every table, since a book may be renamed."""

Row = dict[str, object]


def tabulate(analysis: Analysis) -> dict[str, pa.Table]:
    sketched = sketches(analysis)
    rows = {
        "books": [_book(analysis, sketched.book)],
        "characters": list(_characters(analysis, sketched.speakers)),
        "quotes": list(_quotes(analysis)),
        "ties": [
            {"speaker": speaker, "listener": listener, "lines": lines}
            for (speaker, listener), lines in dialogue.ties(analysis).most_common()
        ],
    }
    return {name: pa.Table.from_pylist(rows[name], schema) for name, schema in SCHEMAS.items()}


def _book(analysis: Analysis, sketch: Sketch) -> Row:
    return {
        "title": analysis.title,
        "author": analysis.author,
        "language": analysis.language,
        "words": len(analysis.text.split()),
        "quotes": len(analysis.quotes),
        "speakers": len({quote.speaker for quote in analysis.quotes} - {None}),
        "sketch": sketch,
    }


def _characters(analysis: Analysis, sketched: dict[str, Sketch]) -> Iterator[Row]:
    lines = Counter(quote.speaker for quote in analysis.quotes)
    people = {character.id for character in notable(analysis)}
    typical = typical_lines(analysis)
    for character in analysis.characters:
        row: Row = {
            "id": character.id,
            "name": character.name,
            "aliases": character.aliases,
            "gender": character.gender,
            "age": character.age,
            "lines": lines[character.id],
            "notable": character.id in people,
            "typical_line": typical.get(character.id),
            "sketch": sketched.get(character.id, ()),
        }
        if voice := character.voice:
            row |= {
                "first_person": voice.ja.first_person,
                "second_person": voice.ja.second_person,
                "politeness": voice.ja.politeness,
                "endings": voice.ja.endings,
                "embedding": voice.embedding,
            }
        yield row


def _quotes(analysis: Analysis) -> Iterator[Row]:
    chapters = dialogue.chapter_indexes(analysis)
    for index, quote in enumerate(analysis.quotes):
        yield {
            "quote": index,
            "chapter": chapters[index],
            "spans": quote.spans,
            "text": quote.words(analysis.text),
            "speaker": quote.speaker,
            "addressee": quote.addressee,
            "confidence": quote.confidence,
            "confirmed": quote.confirmed,
            "delivery": quote.delivery,
        }
