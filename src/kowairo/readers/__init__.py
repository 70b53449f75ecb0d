"""From a file, in whatever format, to a `Book`."""

from pathlib import Path

from kowairo.book import Book
from kowairo.errors import KowairoError
from kowairo.files import StrPath, cause
from kowairo.readers.decoding import normalise
from kowairo.readers.formats import parse_file, parse_text
from kowairo.readers.refusal import Unreadable
from kowairo.readers.story import assemble

__all__ = ["from_text", "read"]


def read(path: StrPath) -> Book:
    """Read a plain-text, Aozora Bunko, EPUB, HTML, Markdown or DOCX book.

    Raises `KowairoError` for a file that is missing, empty, corrupt, locked or of another kind.
    """
    try:
        return assemble(parse_file(Path(path)))
    except Unreadable as error:
        raise KowairoError(f"Cannot read {path}: {error}.") from error
    except OSError as error:
        raise KowairoError(f"Cannot read {path}: {cause(error)}.") from error


def from_text(text: str) -> Book:
    """Read plain text, or Aozora Bunko notation, that is already in memory."""
    try:
        return assemble(parse_text(normalise(text)))
    except Unreadable as error:
        raise KowairoError(f"Cannot read the text: {error}.") from error
