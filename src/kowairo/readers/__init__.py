"""From a file, in whatever format, to a `Book`."""

from pathlib import Path

from kowairo.book import Book
from kowairo.files import StrPath, read_bytes
from kowairo.readers import plain
from kowairo.readers.decoding import decode, normalise
from kowairo.readers.story import assemble

__all__ = ["from_text", "read"]


def read(path: StrPath) -> Book:
    return from_text(decode(read_bytes(Path(path))))


def from_text(text: str) -> Book:
    return assemble(plain.parse(normalise(text)))
