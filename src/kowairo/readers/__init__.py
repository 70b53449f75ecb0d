"""From a file, in whatever format, to a `Book`. The content decides which reader is used.

Each reader is imported when it is needed, since a parser takes longer to load than a text to read.
"""

import re
import stat
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from kowairo.book import Book, Choices
from kowairo.errors import KowairoError
from kowairo.files import StrPath, cause
from kowairo.patterns import regex
from kowairo.readers import aozora, limits, parts, plain
from kowairo.readers.blocks import MarkedText
from kowairo.readers.decoding import decode, normalise, remark
from kowairo.readers.limits import Unreadable
from kowairo.readers.story import assemble

_HEAD_BYTES = 1024
_CONVERT = "convert it to EPUB or plain text first"
_FOREIGN = (
    (rb"\s*%PDF-", f"it is a PDF; {_CONVERT}"),
    (rb"\{\\rtf", f"it is an RTF file; {_CONVERT}"),
    (
        rb"\xd0\xcf\x11\xe0",
        "it is an old Word .doc or a password-locked Office file; save it as a plain .docx",
    ),
    (rb".{60}(?:BOOKMOBI|TEXtREAd)|TPZ\d", f"it is a Kindle (MOBI or AZW) book; {_CONVERT}"),
    (rb'\{\s*"(?:format_version|text)":', "it is an analysis, not a book"),
    (rb"\xeaDRMION", "it is a Kindle book that is locked with DRM"),
    (rb"\s*(?:<[?!][^>]*>\s*)*<svg\b", "it is an image, not text"),
)
_HTML_START = regex(
    r"\s*+(?:<\?xml[^>]*+>\s*+)?(?:<!--.*?-->\s*+)*+<(?:!doctype html|html|head|body)\b",
    re.I | re.S,
)
_XLIFF_START = regex(r"\s*+(?:<[?!][^>]*+>\s*+)*+<(?:\w++:)?xliff\b")
_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd")
_ARCHIVE_SUFFIXES = (".epub", ".docx")


def parse_file(path: Path, encoding: str | None = None) -> MarkedText:
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        raise Unreadable("it is a folder, not a file")
    if not stat.S_ISREG(status.st_mode):
        raise Unreadable("it is a device or a pipe, not a file")
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    for signature, reason in _FOREIGN:
        if re.match(signature, head, re.S):
            raise Unreadable(reason)
    is_archive = head.startswith(limits.ZIP_SIGNATURE)
    limit = limits.ARCHIVE_BYTES if is_archive else limits.TEXT_BYTES
    if status.st_size > limit:
        raise Unreadable(f"it is larger than the limit of {limit // limits.MEGABYTE} MB")
    if is_archive:
        return plain.rejoined(_parse_archive(path, encoding))
    text, taken = decode(path.read_bytes(), encoding)
    return _parse_by_suffix(text, path.suffix.lower())._replace(encoding=taken)


def parse_text(text: str) -> MarkedText:
    if not text.strip():
        raise Unreadable("it is empty")
    return aozora.parse(text) if aozora.is_notated(text) else plain.parse(text)


def _parse_by_suffix(text: str, suffix: str) -> MarkedText:
    if not text.strip():
        return parse_text(text)
    if suffix in _ARCHIVE_SUFFIXES:
        raise Unreadable(f"it is corrupt (a {suffix} file must be a zip archive, and this is not)")
    if _XLIFF_START.match(text):
        from kowairo.readers import xliff

        return xliff.parse(text)
    if suffix in _HTML_SUFFIXES or _HTML_START.match(text):
        from kowairo.readers import html

        return plain.rejoined(html.parse(text))
    if suffix in _MARKDOWN_SUFFIXES and not plain.has_pages(text):
        from kowairo.readers import markdown

        return markdown.parse(text)
    if text.startswith("<?xml"):
        raise Unreadable(f"it is XML, but not XHTML; {_CONVERT}")
    return parse_text(text)


def _parse_archive(path: Path, encoding: str | None) -> MarkedText:
    from kowairo.readers import docx, epub
    from kowairo.readers.limits import open_archive

    with open_archive(path) as archive:
        if epub.CONTAINER in archive:
            return epub.parse(archive, encoding)
        if part := docx.main_part(archive):
            return docx.parse(archive, part)
    raise Unreadable("it is a zip archive, but neither an EPUB nor a DOCX, or a corrupt one")


__all__ = ["from_text", "read", "remarks", "reread"]


def read(
    path: StrPath,
    encoding: str | None = None,
    *,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
) -> Book:
    """Read a plain-text, Aozora Bunko, EPUB, HTML, Markdown or DOCX book, or an XLIFF's targets.

    `encoding` overrules the detected one. `include` and `exclude` name parts to put into the story
    or take out of it, each by its title or its first words.

    Raises `KowairoError` for a file that is missing, empty, corrupt, locked or of another kind.
    """
    choices = Choices(encoding=encoding, include=_names(include), exclude=_names(exclude))
    try:
        return assemble(parse_file(Path(path), encoding), choices)
    except Unreadable as error:
        raise KowairoError(f"Cannot read {path}: {error}.") from error
    except OSError as error:
        raise KowairoError(f"Cannot read {path}: {cause(error)}.") from error


def _names(names: Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def reread(path: StrPath, choices: Choices) -> Book:
    """Read a book with earlier choices. Their encoding lapses once it is saved as Unicode."""
    read_as = partial(read, path, include=choices.include, exclude=choices.exclude)
    if choices.encoding:
        with suppress(KowairoError):
            if not (book := read_as(None)).encoding:
                return book
    return read_as(choices.encoding)


def remarks(book: Book, path: StrPath = "The book", command: str = "") -> list[str]:
    """Return what the user should check: an encoding that was guessed, and the parts left out.

    `command` is the one that takes `--encoding`, where that is not the one being run.
    """
    found = []
    if book.encoding and not book.choices.encoding:
        found.append(remark(path, book.encoding, f"{command} --encoding".strip()))
    if book.left_out:
        found.append(parts.describe(book))
    return found


def from_text(text: str) -> Book:
    """Read plain text, or Aozora Bunko notation, that is already in memory."""
    try:
        return assemble(parse_text(normalise(text)))
    except Unreadable as error:
        raise KowairoError(f"Cannot read the text: {error}.") from error
