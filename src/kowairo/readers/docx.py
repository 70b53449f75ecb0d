"""Word documents, read as they stand with every tracked change accepted.

The body is rewritten as HTML, so that headings, tables and line breaks are handled in one place.
"""

import re
from html import escape

from lxml.etree import _Element as Element

from kowairo.readers import html
from kowairo.readers.blocks import MarkedText, Writer, one_line
from kowairo.readers.limits import Archive
from kowairo.readers.wording import word_set

_RELATIONSHIPS = "_rels/.rels"
_USUAL_BODY = "word/document.xml"
_STYLES = "word/styles.xml"
_PROPERTIES = "docProps/core.xml"

# "Fallback" repeats its neighbour for older programs, and "rt" is ruby.
_UNREAD = word_set("del moveFrom Fallback rt pPr rPr sdtPr tblPr sectPr")
_CHARACTERS = {"tab": " ", "br": "<br>", "cr": "<br>", "noBreakHyphen": "-"}
_TAGS = {"tbl": "table", "tr": "tr", "tc": "td"}
_HEADING_STYLE = re.compile(r"heading ([1-9])")
_ASIDE_STYLE = re.compile(r"toc \w+|caption|subtitle|author|date")
_OFF = ("0", "false", "off", "none")


def main_part(archive: Archive) -> str | None:
    """The name of the member that holds the text, if the archive is a Word document."""
    if _USUAL_BODY in archive:
        return _USUAL_BODY
    links = archive.xml(_RELATIONSHIPS) if _RELATIONSHIPS in archive else ()
    targets = (link.get("Target", "").lstrip("/") for link in links)
    return next((target for target in targets if target.startswith("word/")), None)


def parse(archive: Archive, part: str) -> MarkedText:
    styles = archive.xml(_STYLES).findall("{*}style") if _STYLES in archive else []
    by_id = {_attribute(style, "styleId"): style for style in styles}
    converter = _Converter({name: _style_tag(style, by_id) for name, style in by_id.items()})
    writer = Writer()
    html.write_page(converter.convert(archive.xml(part)), writer, {})
    title = author = ""
    if _PROPERTIES in archive:
        properties = archive.xml(_PROPERTIES)
        title, author = (properties.findtext(f"{{*}}{name}") or "" for name in ("title", "creator"))
    return writer.document(one_line(title), one_line(author))


class _Converter:
    """WordprocessingML to HTML. `openings` gives the opening tag for each paragraph style."""

    def __init__(self, openings: dict[str, str]) -> None:
        self._openings = openings
        self._unfinished: list[str] = []
        self._text_boxes: list[str] = []

    def convert(self, document: Element) -> str:
        body = self._children(document)
        return body + f"<p>{''.join(self._unfinished)}</p>"

    def _children(self, element: Element) -> str:
        return "".join(map(self._element, element.iterchildren("*")))

    def _element(self, element: Element) -> str:
        name = str(element.tag).rpartition("}")[2]
        if name == "t":
            return escape(element.text or "", quote=False)
        if name in _UNREAD or (name == "r" and _is_on(element.find("{*}rPr/{*}vanish"))):
            return ""
        if name == "p":
            return self._paragraph(element)
        if name == "txbxContent":
            # A box floats beside its paragraph, and must not cut a sentence in two.
            self._text_boxes.append(_Converter(self._openings).convert(element))
            return ""
        if tag := _TAGS.get(name):
            return f"<{tag}>{self._children(element)}</{tag}>"
        return _CHARACTERS.get(name) or self._children(element)

    def _paragraph(self, paragraph: Element) -> str:
        self._unfinished.append(self._children(paragraph))
        if _runs_on(paragraph):
            return ""
        style = _attribute(paragraph.find("{*}pPr/{*}pStyle"), "val")
        opening = _outline_tag(paragraph) or self._openings.get(style, "p")
        content, boxes = "".join(self._unfinished), "".join(self._text_boxes)
        self._unfinished, self._text_boxes = [], []
        return f"<{opening}>{content}</{opening.split()[0]}>{boxes}"


def _runs_on(paragraph: Element) -> bool:
    """Whether a paragraph is a drop cap, or its end is a tracked deletion."""
    drop_cap = _attribute(paragraph.find("{*}pPr/{*}framePr"), "dropCap")
    return drop_cap in ("drop", "margin") or any(
        paragraph.find(f"{{*}}pPr/{{*}}rPr/{{*}}{name}") is not None for name in ("del", "moveFrom")
    )


def _style_tag(style: Element, styles: dict[str, Element]) -> str:
    """The opening tag for a style. Built-in names are English whatever Word's language."""
    name = _attribute(style.find("{*}name"), "val").lower()
    if _ASIDE_STYLE.fullmatch(name):
        return 'p class="toc"'
    parent = styles.get(_attribute(style.find("{*}basedOn"), "val"), style)
    for source in (style, parent):
        heading = _HEADING_STYLE.fullmatch(_attribute(source.find("{*}name"), "val").lower())
        if tag := _outline_tag(source) or (heading and _heading_tag(int(heading[1]))):
            return tag
    return "h1" if name == "title" else "p"


def _outline_tag(element: Element) -> str:
    """Outline levels 0 to 8 are headings, and 9 is body text."""
    level = _attribute(element.find("{*}pPr/{*}outlineLvl"), "val")
    if level == "9":
        return "p"
    return _heading_tag(int(level) + 1) if re.fullmatch("[0-8]", level) else ""


def _heading_tag(level: int) -> str:
    return f"h{min(level + 1, 6)}"  # The book's title takes h1.


def _is_on(switch: Element | None) -> bool:
    return switch is not None and _attribute(switch, "val") not in _OFF


def _attribute(element: Element | None, name: str) -> str:
    """An attribute in its element's namespace, which differs in the format's two editions."""
    if element is None:
        return ""
    return element.get(str(element.tag).rpartition("}")[0] + "}" + name, "")
