"""The pictures of a book's file, each with its place in the text that was read from it."""

import posixpath
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from lxml.etree import _Element as Element

from kowairo import files
from kowairo.errors import KowairoError
from kowairo.patterns import regex
from kowairo.readers import docx, epub, html
from kowairo.readers.decoding import decode
from kowairo.readers.limits import Archive, Unreadable, open_archive

_KINDS = {
    "png": rb"\x89PNG",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8",
    "webp": rb"RIFF....WEBP",
    "svg+xml": rb"\s*(?:<[?!][^>]*>\s*)*<svg\b(?!.*<script)",
}
_LETTER = regex(r"[^\W_]")
_UNREAD = ("head", "script", "style", "rt", "rp", "instrText", "delText")
_CLUE = 30


class Picture(NamedTuple):
    content: bytes
    kind: str
    """What follows "image/" in its media type."""
    description: str = ""
    at: int = 0
    """The offset of the text that follows it."""


_Pieces = Iterator[str | Picture]


def pictures(path: Path, text: str) -> tuple[Picture | None, list[Picture]]:
    """Return a file's cover and its other pictures. Those that cannot be read are left out."""
    with suppress(Unreadable, KowairoError, OSError):
        if not zipfile.is_zipfile(path):
            return None, _placed(_of_text(path), text)
        with open_archive(path) as archive:
            if epub.CONTAINER in archive:
                return _cover(archive), _placed(_of_epub(archive), text)
            if part := docx.main_part(archive):
                return None, _placed(_of_docx(archive, part), text)
    return None, []


def _picture(read: Callable[[], bytes], description: str = "") -> Picture | None:
    with suppress(Unreadable, KowairoError, OSError, ValueError):
        content = read()
        for kind, signature in _KINDS.items():
            if re.match(signature, content, re.S):
                return Picture(content, kind, description)
    return None


def _walk(root: Element, read: Callable[[str], bytes]) -> _Pieces:
    name = str(root.tag).rpartition("}")[2]
    if name in ("img", "image", "blip"):
        links = (value for key, value in root.items() if key.endswith(("src", "href", "}embed")))
        link = next(links, "")
        if picture := _picture(lambda: read(link), root.get("alt", "")):
            yield picture
    elif isinstance(root.tag, str) and name not in _UNREAD:
        yield root.text or ""
        for child in root:
            yield from _walk(child, read)
    yield root.tail or ""


def _of_page(source: str, read: Callable[[str], bytes]) -> _Pieces:
    for root in html.parse_trees(source):
        yield from _walk(root, read)


def _of_epub(archive: Archive) -> _Pieces:
    for page in epub.spine(*epub.package_of(archive)):

        def read(link: str, page: str = page) -> bytes:
            return archive.read(epub.resolve(page, link))

        yield from _of_page(decode(archive.read(page)).text, read)


def _cover(archive: Archive) -> Picture | None:
    package, path = epub.package_of(archive)
    named = {meta.get("content") for meta in package.iterfind(".//{*}meta[@name='cover']")}
    for item in package.iterfind(".//{*}item"):
        if "cover-image" in item.get("properties", "").split() or item.get("id") in named:
            member = epub.resolve(path, item.get("href", ""))
            return _picture(lambda: archive.read(member))  # noqa: B023
    return None


def _of_docx(archive: Archive, part: str) -> _Pieces:
    folder, name = posixpath.split(part)
    member = f"{folder}/_rels/{name}.rels"
    links = archive.xml(member) if member in archive else ()
    targets = {link.get("Id"): epub.resolve(part, link.get("Target", "")) for link in links}
    return _walk(archive.xml(part), lambda link: archive.read(targets.get(link, "")))


def _of_text(path: Path) -> _Pieces:
    """Read the pictures that HTML or Markdown links, if they lie in its folder or below."""
    folder = path.resolve().parent

    def read(link: str) -> bytes:
        target = (folder / unquote(link)).resolve()
        return files.read_bytes(target) if folder in target.parents and target.is_file() else b""

    if path.suffix.lower() == ".md":
        from markdown_it import MarkdownIt

        yield from _of_page(MarkdownIt().render(decode(files.read_bytes(path)).text), read)
    elif path.suffix.lower() in (".html", ".htm", ".xhtml"):
        yield from _of_page(decode(files.read_bytes(path)).text, read)


def _placed(pieces: _Pieces, text: str) -> list[Picture]:
    """Find each picture's place by the letters after it, or else by those before it."""
    letters: list[str] = []
    found = []
    for piece in pieces:
        if isinstance(piece, str):
            letters += _LETTER.findall(piece)
        else:
            found.append((len(letters), piece))
    if not found:
        return []
    source, offsets = "".join(letters), [letter.start() for letter in _LETTER.finditer(text)]
    ours, placed, cursor = "".join(text[at] for at in offsets), [], 0
    for at, picture in found:
        before, after = source[max(0, at - _CLUE) : at], source[at : at + _CLUE]
        for clue, lead in (before + after, len(before)), (after, 0), (before, len(before)):
            if clue and (start := ours.find(clue, max(0, cursor - lead))) >= 0:
                cursor = start + lead
                placed.append(picture._replace(at=[*offsets[cursor : cursor + 1], len(text)][0]))
                break
    return placed
