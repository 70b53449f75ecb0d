"""How much input is accepted, in a file or a zip member. More is refused, never cut short."""

import io
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from kowairo.files import MEGABYTE as MEGABYTE

if TYPE_CHECKING:
    from lxml.etree import _Element as Element


class Unreadable(Exception):
    """Why a file cannot be read, worded to follow "Cannot read FILE: "."""


ARCHIVE_BYTES = 500 * MEGABYTE
"""An EPUB or DOCX file, pictures and all."""
TEXT_BYTES = 50 * MEGABYTE
"""A text, HTML or Markdown file: about eight million words."""
UNPACKED_BYTES = 100 * MEGABYTE
"""The text and markup that is unpacked from one archive. Pictures are never unpacked."""
LINES = 3_000_000
TAGS = 4_000_000
"""In a file, or in all of an archive. A line or a tag takes far more memory than its bytes."""
MARKDOWN_NESTING = 32
"""Quotations and lists inside one another."""


def check_count(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise Unreadable(f"it has more than the limit of {limit:,} {things}")


ZIP_SIGNATURE = b"PK\x03\x04"
_ENCRYPTED_FLAG = 0x1
_UTF8_FLAG = 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)


class Archive:
    def __init__(self, file: zipfile.ZipFile, outermost: "Archive | None" = None) -> None:
        self._file = file
        self._outermost: Archive = outermost or self
        self._members = {_key(_name(member)): member for member in file.infolist()}
        self._members |= {_name(member): member for member in file.infolist()}
        self._allowance = UNPACKED_BYTES
        self._tags = 0

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._members

    def read(self, name: str) -> bytes:
        member = self._members.get(name) or self._members.get(_key(name))
        if member is None:
            raise Unreadable(f"it is corrupt ({name} is missing from the archive)")
        content = self._unpack(member)
        self._outermost._tags += content.count(b"<")
        check_count(self._outermost._tags, TAGS, "tags")
        return content

    def nested(self, content: bytes) -> "Archive":
        """Open an archive that was a member of this one, and counts towards its limits."""
        return Archive(zipfile.ZipFile(io.BytesIO(content)), self._outermost)

    def xml(self, name: str) -> "Element":
        from lxml import etree  # Slow to import, and plain text does not need it.

        parser = etree.XMLParser(
            resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
        )
        try:
            return etree.fromstring(self.read(name).lstrip(b" \t\r\n"), parser)
        except etree.XMLSyntaxError as error:
            raise Unreadable(f"it is corrupt ({name} is malformed or nested too deep)") from error

    def with_member(self, name: str, content: bytes) -> bytes:
        """Return a copy of the whole archive in which one member is replaced."""
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as file:
            for member in self._file.infolist():
                is_it = _key(_name(member)) == _key(name)
                file.writestr(member, content if is_it else self._unpack(member))
        return copy.getvalue()

    def _unpack(self, member: zipfile.ZipInfo) -> bytes:
        if member.flag_bits & _ENCRYPTED_FLAG:
            raise Unreadable("it is locked with a password")
        # Both formats allow only these methods, and zipfile unpacks the others without a bound.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable("it is corrupt (packed by a method that its format forbids)")
        self._outermost._allowance -= member.file_size
        if self._outermost._allowance < 0:
            limit = UNPACKED_BYTES // MEGABYTE
            raise Unreadable(f"its text unpacks to more than the limit of {limit} MB")
        with self._file.open(member) as stream:
            return stream.read(member.file_size)


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    try:
        with zipfile.ZipFile(path) as file:
            yield Archive(file)
    except _DAMAGE as error:
        raise Unreadable("it is corrupt (the archive is damaged or incomplete)") from error


def _name(member: zipfile.ZipInfo) -> str:
    """EPUB's names are always UTF-8, but zipfile reads them as CP437 unless a flag says so."""
    if member.flag_bits & _UTF8_FLAG:
        return member.filename
    return member.orig_filename.encode("cp437").decode(errors="replace").replace("\\", "/")


def _key(name: str) -> str:
    """Books made on Windows or macOS are often careless of case and of composed accents."""
    return unicodedata.normalize("NFC", name).casefold()
