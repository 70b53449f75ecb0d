"""EPUB 2 and 3: the spine's pages in order, with chapter titles from the navigation."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from urllib.parse import unquote

from lxml.etree import _Element as Element

from kowairo.patterns import regex
from kowairo.readers import html
from kowairo.readers.blocks import MarkedText, Writer, one_line
from kowairo.readers.decoding import Decoded, decode
from kowairo.readers.html_semantics import types
from kowairo.readers.limits import Archive, Unreadable

CONTAINER = "META-INF/container.xml"
_ENCRYPTION = "META-INF/encryption.xml"
_FONT_OBFUSCATION = ("http://www.idpf.org/2008/embedding", "http://ns.adobe.com/pdf/enc#RC")
_GUIDE_TITLES = {
    "acknowledgements": "Acknowledgements",
    "colophon": "Colophon",
    "copyright-page": "Copyright",
    "dedication": "Dedication",
    "foreword": "Foreword",
    "notes": "Notes",
    "preface": "Preface",
    "title-page": "Title page",
    "toc": "Contents",
}

_IMPORT = regex(r"""@import\s*(?:url\(\s*)?["']?([^"'()\s;]+)["']?\s*\)?\s*;""")
_Link = tuple[str, str, str]
"""The file that links, the address as it is written there, and the link's text."""


def parse(archive: Archive, encoding: str | None = None) -> MarkedText:
    package, path = package_of(archive)
    pages = spine(package, path)
    if _is_locked(archive):
        raise Unreadable("it is locked with DRM; use a DRM-free copy")
    labels: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for base, href, label in _links(archive, package, path):
        labels[resolve(base, href)][unquote(href.partition("#")[2])] = label
    writer = Writer()
    taken = None

    @cache
    def style_sheet(name: str) -> str:
        return archive.read(name).decode("utf-8-sig", "replace") if name in archive else ""

    def linked(page: str, href: str) -> str:
        sheets = [resolve(page, href)]
        for name in sheets:
            imported = (resolve(name, found) for found in _IMPORT.findall(style_sheet(name)))
            sheets += [other for other in dict.fromkeys(imported) if other not in sheets][::-1]
        # A sheet overrules those that it imports.
        return "\n".join(map(style_sheet, reversed(sheets)))

    for page in pages:
        writer.label = labels[page].get("", writer.label)
        source = _page(archive, page, encoding)
        html.write_page(source.text, writer, labels[page], partial(linked, page))
        taken = taken or source.encoding
    title = one_line(package.findtext(".//{*}title") or "")
    return writer.document(title, one_line(_author(package)))._replace(encoding=taken)


def package_of(archive: Archive) -> tuple[Element, str]:
    """The package document, and its name."""
    rootfile = archive.xml(CONTAINER).find(".//{*}rootfile")
    if rootfile is None:
        raise Unreadable("it is corrupt (the EPUB names no package file)")
    path = resolve("", rootfile.get("full-path", ""))
    return archive.xml(path), path


def _author(package: Element) -> str:
    """The first creator who is called the author, or else who has no other role."""
    refined = {
        meta.get("refines", "").lstrip("#"): (meta.text or "").strip()
        for meta in reversed(package.findall(".//{*}meta[@property='role']"))
    }
    by_role: dict[str, str] = {}
    for creator in package.iterfind(".//{*}creator"):
        own = (value for key, value in creator.items() if key.rpartition("}")[2] == "role")
        role = next(own, refined.get(creator.get("id", ""), ""))
        by_role.setdefault(role.lower(), creator.text or "")
    return next((by_role[role] for role in ("aut", "author", "", "cre") if role in by_role), "")


def resolve(base: str, href: str) -> str:
    path = unquote(href.partition("#")[0])
    if not path:
        return base
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), path)).lstrip("/")


def spine(package: Element, path: str) -> list[str]:
    """The pages of the reading order, each once."""
    items = {item.get("id"): item for item in package.iterfind(".//{*}item")}
    references = package.findall(".//{*}itemref")
    pages = []
    for reference in [r for r in references if r.get("linear") != "no"] or references:
        item = items.get(reference.get("idref"))
        if item is None:
            raise Unreadable(f"it is corrupt (its page {reference.get('idref')!r} is missing)")
        if not item.get("media-type", "").startswith("image/"):
            pages.append(resolve(path, item.get("href", "")))
    return list(dict.fromkeys(pages))


def _is_locked(archive: Archive) -> bool:
    if _ENCRYPTION not in archive:
        return False
    return not all(
        (method := data.find("{*}EncryptionMethod")) is not None
        and method.get("Algorithm") in _FONT_OBFUSCATION
        for data in archive.xml(_ENCRYPTION).iterfind(".//{*}EncryptedData")
    )


def _page(archive: Archive, name: str, encoding: str | None = None) -> Decoded:
    content = archive.read(name)
    try:
        return decode(content, encoding)
    except Unreadable as error:
        if encoding:
            raise
        raise Unreadable(f"it is corrupt or locked with DRM ({name} is not text)") from error


def _links(archive: Archive, package: Element, path: str) -> Iterator[_Link]:
    """Every named place in the book, the more trusted sources last."""
    for reference in package.iterfind("{*}guide/{*}reference"):
        if title := _GUIDE_TITLES.get(reference.get("type", "")):
            yield path, reference.get("href", ""), title
    files = {}
    for item in package.iterfind(".//{*}item"):
        if "nav" in item.get("properties", "").split():
            files["nav"] = resolve(path, item.get("href", ""))
        elif item.get("media-type") == "application/x-dtbncx+xml":
            files["ncx"] = resolve(path, item.get("href", ""))
    file = files.get("nav") or files.get("ncx")
    if file and file in archive:
        # The forgiving parser serves the NCX too: a stray "&" there should not cost the book.
        for root in html.parse_trees(_page(archive, file).text):
            yield from ((file, href, one_line(text)) for href, text in _entries(root))


def _entries(root: Element) -> Iterator[tuple[str, str]]:
    for point in root.iter("navpoint"):
        if (content := point.find("content")) is not None:
            yield content.get("src", ""), point.findtext("navlabel/text") or ""
    contents = (nav for nav in root.iter("nav") if "toc" in types(nav))
    if (nav := next(contents, None)) is not None:
        for link in nav.iter("a"):
            yield link.get("href", ""), link.xpath("string()")
