"""An EPUB 3 book, with a file for each chapter."""

import io
import uuid
import zipfile
from bisect import bisect_right
from collections import deque
from contextlib import suppress
from datetime import UTC, datetime
from hashlib import sha256
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent

from kowairo import readers
from kowairo.corrections.passages import is_same_book
from kowairo.errors import KowairoError
from kowairo.export.output import xml_file
from kowairo.patterns import regex
from kowairo.translation import layout
from kowairo.translation.outputs import Options
from kowairo.translation.outputs.emphasis import emphasis
from kowairo.translation.outputs.inline import Inline
from kowairo.translation.outputs.pictures import Picture, pictures
from kowairo.translation.records import Translation

_XHTML = "application/xhtml+xml"
_CONTAINER = b"""<?xml version="1.0" encoding="UTF-8"?>
<container version="1.0" xmlns="urn:oasis:names:tc:opendocument:xmlns:container">
  <rootfiles>
    <rootfile full-path="EPUB/package.opf" media-type="application/oebps-package+xml"/>
  </rootfiles>
</container>
"""
_STYLE = b"""body { font-family: serif; line-height: 1.8; }
h1, h2 { font-weight: normal; margin: 2em 0 1.5em; }
p { margin: 0; text-align: justify; }
p.indented { text-indent: 1em; }
p.aside { margin: 1em 0; font-size: 0.9em; }
em { font-style: normal; -epub-text-emphasis-style: sesame; text-emphasis-style: sesame; }
figure { margin: 1em; text-align: center; }
img { max-width: 100%; max-height: 100%; }
"""
_VERTICAL_STYLE = b"""html { -epub-writing-mode: vertical-rl; writing-mode: vertical-rl; }
h1, h2 { margin: 2em 1em 0 2em; }
p.aside { margin: 0 1em; }
.upright { -epub-text-combine: horizontal; text-combine-upright: all; }
"""
_UPRIGHT = regex(r"(?<![ -~])([0-9]{1,2}|[!?]{1,2})(?![ -~])")
"""What a vertical line sets upright in one square (縦中横), and not on its side."""
_ILLUSTRATED = (".epub", ".docx", ".html", ".htm", ".xhtml", ".md")


def render(translation: Translation, options: Options) -> bytes:
    title = translation.draft.title.strip() or translation.analysis.title.strip() or "無題"
    parts = {f"part-{n:03}.xhtml": p for n, p in enumerate(layout.printed(translation), 1)}
    cover, pictures = _pictures(translation, options)
    pages = _Pages(translation, pictures, options.vertical)
    members = {name: pages.page(part, title) for name, part in parts.items()}
    images = pages.images | ({_name("cover", cover): cover} if cover else {})
    members |= {name: picture.content for name, picture in images.items()}
    members["nav.xhtml"] = _navigation(parts, title)
    members["package.opf"] = _package(translation, list(parts), images, title, options.vertical)
    members["style.css"] = _STYLE + _VERTICAL_STYLE * options.vertical
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/epub+zip", zipfile.ZIP_STORED)
        archive.writestr("META-INF/container.xml", _CONTAINER)
        for name, data in members.items():
            archive.writestr(f"EPUB/{name}", data)
    return content.getvalue()


def _name(stem: str, picture: Picture) -> str:
    return f"{stem}.{picture.kind.removesuffix('+xml')}"


def _pictures(translation: Translation, options: Options) -> tuple[Picture | None, list[Picture]]:
    """Return the draft's cover and pictures or else the English book's, at offsets of the draft."""
    cover, own = pictures(options.draft, translation.draft.text) if options.draft else (None, [])
    english = translation.analysis
    if book := options.book and _source(options.book, english.text):
        their_cover, theirs = pictures(book, english.text)
        cover = cover or their_cover
        rows = [row for row in translation.rows if row.english.end]
        for picture in [] if own else theirs:
            # It goes before the translation of the text that follows it, or after the last.
            at = bisect_right(rows, picture.at, key=lambda row: row.english.end)
            before, after = (rows[n].japanese if 0 <= n < len(rows) else None for n in (at - 1, at))
            if after and after.end and picture.at >= english.chapters[0].span.start:
                own.append(picture._replace(at=after.start))
            elif before and before.end and (after or picture.at <= rows[-1].english.end + 2):
                own.append(picture._replace(at=before.end))
    if translation.chosen:
        own = [p for p in own if any(start <= p.at <= end for start, end in translation.chosen)]
    return cover, sorted(own, key=lambda picture: picture.at)


def _source(book: Path, text: str) -> Path | None:
    """Return the book's file. An analysis does not name it, so it is looked for beside that."""
    if book.suffix.lower() in _ILLUSTRATED:
        return book
    for suffix in _ILLUSTRATED:
        beside = book.with_name(book.stem.removesuffix(".kowairo") + suffix)
        with suppress(KowairoError):
            if is_same_book(readers.read(beside).text, text):
                return beside
    return None


def _html(title: str) -> tuple[Element, Element]:
    root = Element("html", {"xmlns": "http://www.w3.org/1999/xhtml", "xml:lang": "ja"}, lang="ja")
    root.set("xmlns:epub", "http://www.idpf.org/2007/ops")
    head = SubElement(root, "head")
    SubElement(head, "title").text = title
    SubElement(head, "link", rel="stylesheet", type="text/css", href="style.css")
    return root, SubElement(root, "body")


class _Pages:
    """Writes the pages, which must be asked for in order."""

    def __init__(self, translation: Translation, pictures: list[Picture], vertical: bool) -> None:
        self._translation, self._waiting, self._vertical = translation, deque(pictures), vertical
        self._inline = Inline(translation, emphasis(translation))
        self._end = len(translation.draft.text.rstrip())
        self.images: dict[str, Picture] = {}

    def page(self, part: layout.Section, title: str) -> bytes:
        root, body = _html(part.title or title)
        section = SubElement(body, "section", {"epub:type": "chapter"} if part.is_chapter else {})
        for block in part.blocks:
            self._figures(section, block.span.end - 1)
            text = self._translation.revoiced(block.span)
            is_title = text == title and not part.is_chapter
            element = SubElement(
                section, "h1" if is_title else "h2" if block.kind == "heading" else "p"
            )
            if block.kind == "aside" and not is_title:
                element.set("class", "aside")
            elif block.kind == "paragraph" and layout.is_indented(text):
                element.set("class", "indented")
            for is_emphasised, run in groupby(
                self._inline.pieces(block.span), attrgetter("emphasised")
            ):
                parent = SubElement(element, "em") if is_emphasised else element
                for words, _, reading in run:
                    self._write(SubElement(parent, "ruby") if reading else parent, words)
                    if reading:
                        SubElement(parent[-1], "rt").text = reading
            element.tail = "\n"
            text, end = self._translation.draft.text, block.span.end
            self._figures(section, len(text) if end >= self._end else end)
        return xml_file(root)

    def _figures(self, section: Element, until: int) -> None:
        while self._waiting and self._waiting[0].at <= until:
            picture = self._waiting.popleft()
            name = _name(f"image-{sha256(picture.content).hexdigest()[:12]}", picture)
            self.images[name] = picture
            SubElement(SubElement(section, "figure"), "img", src=name, alt=picture.description)

    def _write(self, parent: Element, text: str) -> None:
        for number, line in enumerate(text.split("\n")):
            if number:
                SubElement(parent, "br")
            for place, words in enumerate(_UPRIGHT.split(line) if self._vertical else [line]):
                if place % 2:
                    SubElement(parent, "span", {"class": "upright"}).text = words
                elif len(parent):
                    parent[-1].tail = (parent[-1].tail or "") + words
                else:
                    parent.text = (parent.text or "") + words


def _navigation(parts: dict[str, layout.Section], title: str) -> bytes:
    root, body = _html("目次")
    entries = SubElement(SubElement(body, "nav", {"epub:type": "toc"}), "ol")
    for name, part in parts.items():
        if part.is_chapter:
            SubElement(SubElement(entries, "li"), "a", href=name).text = part.title or title
    indent(root)
    return xml_file(root)


def _package(
    translation: Translation,
    pages: list[str],
    images: dict[str, Picture],
    title: str,
    vertical: bool,
) -> bytes:
    root = Element("package", {"xmlns": "http://www.idpf.org/2007/opf", "xml:lang": "ja"})
    root.attrib |= {"version": "3.0", "unique-identifier": "id"}
    metadata = SubElement(root, "metadata", {"xmlns:dc": "http://purl.org/dc/elements/1.1/"})
    # Taken from the source, so that a reading app knows a new run for the same book.
    identity = uuid.uuid5(uuid.NAMESPACE_OID, translation.analysis.text)
    SubElement(metadata, "dc:identifier", id="id").text = identity.urn
    SubElement(metadata, "dc:title").text = title
    SubElement(metadata, "dc:language").text = "ja"
    if author := translation.draft.author.strip() or translation.analysis.author.strip():
        SubElement(metadata, "dc:creator").text = author
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    SubElement(metadata, "meta", property="dcterms:modified").text = now
    manifest, spine = SubElement(root, "manifest"), SubElement(root, "spine")
    SubElement(manifest, "item", {"media-type": "text/css"}, id="style", href="style.css")
    navigation = {"media-type": _XHTML, "properties": "nav"}
    SubElement(manifest, "item", navigation, id="nav", href="nav.xhtml")
    if vertical:
        spine.set("page-progression-direction", "rtl")
        SubElement(metadata, "meta", name="primary-writing-mode", content="vertical-rl")
    for name, picture in images.items():
        item = SubElement(
            manifest, "item", {"media-type": f"image/{picture.kind}"}, id=name, href=name
        )
        if name.startswith("cover."):
            item.set("properties", "cover-image")
    for page in pages:
        SubElement(manifest, "item", {"media-type": _XHTML}, id=page, href=page)
        SubElement(spine, "itemref", idref=page)
    indent(root)
    return xml_file(root)
