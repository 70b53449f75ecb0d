"""The translation in an XLIFF file, as it comes back from a translator's tool."""

import re
from collections.abc import Iterator

from lxml import etree
from lxml.etree import _Element as Element

from kowairo.readers import aozora, limits
from kowairo.readers.blocks import BlockKind, MarkedText, Writer
from kowairo.readers.limits import Unreadable

_CODES = ("bpt", "ept", "ph", "it", "sub")
"""These hold the source format's own markup, and no words."""


def parse(text: str) -> MarkedText:
    """Read the targets of XLIFF 1.2 or 2, without alternatives, notes or untranslated units."""
    limits.check_count(text.count("<"), limits.TAGS, "tags")
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True)
    try:
        root = etree.fromstring(text.lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise Unreadable(
            f"it is corrupt (the XLIFF is malformed at line {error.lineno})"
        ) from error
    writer = Writer()
    for unit in root.iter("{*}trans-unit", "{*}unit"):
        targets = unit.findall("{*}target") or unit.findall("{*}segment/{*}target")
        words = "".join(piece for target in targets for piece in _words(target))
        is_heading = unit.get("restype") == "heading"
        for paragraph in re.split(r"\n\s*\n", words):
            text, ruby = aozora.with_ruby(paragraph, published=False)
            kind = BlockKind.HEADING if is_heading else BlockKind.PARAGRAPH
            writer.add(text, kind, is_heading, ruby=ruby)
    document = writer.document()
    if not document.blocks:
        raise Unreadable("it is an XLIFF file with no translation in it yet")
    return document


def _words(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        is_deleted = child.get("mtype") == "x-sdl-deleted"
        if isinstance(child.tag, str) and etree.QName(child).localname not in _CODES:
            yield from () if is_deleted else _words(child)
        yield child.tail or ""
