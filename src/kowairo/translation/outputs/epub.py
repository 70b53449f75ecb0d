"""An EPUB 3 book, with a file for each chapter."""

import io
import uuid
import zipfile
from datetime import UTC, datetime
from xml.etree.ElementTree import Element, SubElement, indent

from kowairo.export.output import xml_file
from kowairo.translation import layout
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
"""


def render(translation: Translation) -> bytes:
    title = translation.draft.title.strip() or translation.analysis.title.strip() or "無題"
    parts = {f"part-{n:03}.xhtml": p for n, p in enumerate(layout.parts(translation.draft), 1)}
    members = {name: _page(translation, part, title) for name, part in parts.items()}
    members["nav.xhtml"] = _navigation(parts, title)
    members["package.opf"] = _package(translation, list(parts), title)
    members["style.css"] = _STYLE
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/epub+zip", zipfile.ZIP_STORED)
        archive.writestr("META-INF/container.xml", _CONTAINER)
        for name, data in members.items():
            archive.writestr(f"EPUB/{name}", data)
    return content.getvalue()


def _html(title: str) -> tuple[Element, Element]:
    root = Element("html", {"xmlns": "http://www.w3.org/1999/xhtml", "xml:lang": "ja"}, lang="ja")
    root.set("xmlns:epub", "http://www.idpf.org/2007/ops")
    head = SubElement(root, "head")
    SubElement(head, "title").text = title
    SubElement(head, "link", rel="stylesheet", type="text/css", href="style.css")
    return root, SubElement(root, "body")


def _page(translation: Translation, part: layout.Part, title: str) -> bytes:
    root, body = _html(part.title or title)
    section = SubElement(body, "section", {"epub:type": "chapter"} if part.is_chapter else {})
    for block in part.blocks:
        text = translation.revoiced(block.span)
        is_title = text == title and not part.is_chapter
        element = SubElement(
            section, "h1" if is_title else "h2" if block.kind == "heading" else "p"
        )
        if block.kind == "aside" and not is_title:
            element.set("class", "aside")
        elif block.kind == "paragraph" and layout.is_indented(text):
            element.set("class", "indented")
        element.text, *lines = text.split("\n")
        element.tail = "\n"
        for line in lines:
            SubElement(element, "br").tail = line
    return xml_file(root)


def _navigation(parts: dict[str, layout.Part], title: str) -> bytes:
    root, body = _html("目次")
    entries = SubElement(SubElement(body, "nav", {"epub:type": "toc"}), "ol")
    for name, part in parts.items():
        if part.is_chapter:
            SubElement(SubElement(entries, "li"), "a", href=name).text = part.title or title
    indent(root)
    return xml_file(root)


def _package(translation: Translation, pages: list[str], title: str) -> bytes:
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
    for page in pages:
        SubElement(manifest, "item", {"media-type": _XHTML}, id=page, href=page)
        SubElement(spine, "itemref", idref=page)
    indent(root)
    return xml_file(root)
