"""Word documents, read as they stand with every tracked change accepted.

The body is rewritten as HTML, so that headings, tables and line breaks are handled in one place.
"""

import email
import email.policy
import posixpath
import re
from html import escape

from lxml import etree
from lxml.etree import _Element as Element

from kowairo.patterns import regex
from kowairo.readers import html
from kowairo.readers.blocks import MarkedText, Writer, one_line
from kowairo.readers.decoding import decode
from kowairo.readers.docx_styles import Numbering, Styles, attribute
from kowairo.readers.limits import ZIP_SIGNATURE, Archive, Unreadable
from kowairo.readers.wording import word_set

_RELATIONSHIPS = "_rels/.rels"
_USUAL_BODY = "word/document.xml"
_PROPERTIES = "docProps/core.xml"

# "Fallback" repeats its neighbour for older programs, and "rt" is read with its base word.
_UNREAD = word_set("del moveFrom Fallback rt pPr rPr sdtPr tblPr sectPr")
_CHARACTERS = {"tab": " ", "br": "<br>", "cr": "<br>", "noBreakHyphen": "-"}
_TAGS = {"tbl": "table", "tr": "tr", "tc": "td"}
_RUN_STYLE, _PARAGRAPH_STYLE = "{*}rPr/{*}rStyle", "{*}pPr/{*}pStyle"
_DASHES = ("-", "–", "—", "―")
# An equation field sets ruby over its base word: EQ \* jc2 \o\ad(\s\up 9(ふね),船)
_OVERSTRUCK = regex(r"\s*EQ\b.*?\\o(?:\s*\\a\w)?\s*\(.*[,;]([^,;]*)\)\s*", re.I | re.S)
_RAISED = regex(r"\\up\s*\d+\s*\(([^()]*)\)", re.I)
_SYMBOL_FONTS = {
    "symbol": dict(
        zip(
            "abgdezhqiklmnxoprstufcywDQLPSFYW\xbe\xbc\xb7\xa7\xa8\xa9\xaa\xae\xac\xb4\xa2\xa5\xd3",
            "αβγδεζηθικλμνξοπρστυφχψωΔΘΛΠΣΦΨΩ—…•♣♦♥♠→←×′∞©",
            strict=True,
        )
    ),
    "wp typographicsymbols": dict(zip("A@>=BC", "“”‘’–—", strict=True)),
    "wingdings": dict(zip("JKL\xe0\xdf\xfc", "☺😐☹→←✓", strict=True)),
}
_ORNAMENT = "❖"
_DEEPEST_INSERT = 4


def main_part(archive: Archive) -> str | None:
    """The name of the member that holds the text, if the archive is a Word document."""
    if _USUAL_BODY in archive:
        return _USUAL_BODY
    links = archive.xml(_RELATIONSHIPS) if _RELATIONSHIPS in archive else ()
    targets = (link.get("Target", "").lstrip("/") for link in links)
    return next((target for target in targets if target.startswith("word/")), None)


def parse(archive: Archive, part: str) -> MarkedText:
    writer = Writer()
    html.write_page(_Converter(archive, part).convert(archive.xml(part)), writer, {})
    title = author = ""
    if _PROPERTIES in archive:
        properties = archive.xml(_PROPERTIES)
        title, author = (properties.findtext(f"{{*}}{name}") or "" for name in ("title", "creator"))
    return writer.document(one_line(title), one_line(author))


class _Converter:
    """WordprocessingML to HTML. `depth` counts the documents that this one is inserted in."""

    def __init__(self, archive: Archive, part: str, depth: int = 0) -> None:
        self._archive, self._part, self._depth = archive, part, depth
        self._styles = Styles(archive)
        self._numbering = Numbering(archive, self._styles)
        self._unfinished: list[str] = []
        self._text_boxes: list[str] = []
        self._instructions: list[str] = []
        """Of the fields that are open."""
        self._in_hidden_style = False

    def convert(self, container: Element) -> str:
        outer = self._unfinished, self._text_boxes, self._in_hidden_style
        self._unfinished, self._text_boxes = [], []
        body = self._children(container)
        body += f"<p>{''.join(self._unfinished)}</p>" * bool(self._unfinished)
        self._unfinished, self._text_boxes, self._in_hidden_style = outer
        return body

    def _children(self, element: Element) -> str:
        return "".join(map(self._element, element.iterchildren("*")))

    def _element(self, element: Element) -> str:
        match name := str(element.tag).rpartition("}")[2]:
            case "t":
                return escape(element.text or "", quote=False)
            case "r":
                return self._run(element)
            case "p":
                return self._paragraph(element)
            case "ruby":
                reading = "".join(t.text or "" for t in element.iterfind("{*}rt//{*}t"))
                return _ruby(self._children(element), reading)
            case "sym":
                return escape(_symbol(element))
            case "fldChar" | "instrText":
                return self._field(element, name)
            case "fldSimple":
                return self._children(element) or _base_word(attribute(element, "instr"))
            case "altChunk":
                return self._inserted(element)
            case "txbxContent":
                # A box floats beside its paragraph, and must not cut a sentence in two.
                box = self.convert(element)
                self._text_boxes.append(box)
                return ""
        if tag := _TAGS.get(name):
            return f"<{tag}>{self._children(element)}</{tag}>"
        return "" if name in _UNREAD else _CHARACTERS.get(name) or self._children(element)

    def _run(self, run: Element) -> str:
        if run.find("{*}rPr") is None:
            return "" if self._in_hidden_style else self._children(run)
        hidden, *stressed = (self._styles.switch(run, _RUN_STYLE, n) for n in ("vanish", "i", "b"))
        if hidden or (hidden is None and self._in_hidden_style):
            return ""
        stressed.append(attribute(run.find("{*}rPr/{*}em"), "val") not in ("", "none"))  # 傍点
        return f"<em>{self._children(run)}</em>" if any(stressed) else self._children(run)

    def _field(self, element: Element, name: str) -> str:
        step = attribute(element, "fldCharType")
        if step == "begin":
            self._instructions.append("")
        elif self._instructions and name == "instrText":
            self._instructions[-1] += element.text or ""
        elif self._instructions and step == "end":
            return _base_word(self._instructions.pop())
        return ""

    def _paragraph(self, paragraph: Element) -> str:
        self._in_hidden_style = bool(self._styles.switch(paragraph, _PARAGRAPH_STYLE, "vanish"))
        words = self._children(paragraph)
        self._unfinished.append(words)
        if _runs_on(paragraph) or (self._in_hidden_style and not words):
            return ""
        opening, number = self._styles.tag(paragraph), self._numbering.next(paragraph)
        content, boxes = "".join(self._unfinished), "".join(self._text_boxes)
        self._unfinished, self._text_boxes = [], []
        # The number of a list item is not its words, but Word also makes a list of dash dialogue.
        is_worded = bool(re.search(r"[^\W\d]{4}|[章話]", number))
        if number and (opening[0] == "h" or is_worded or number in _DASHES or not content.strip()):
            content = f"{escape(number)} {content}" if number.isprintable() else content
        return f"<{opening}>{content}</{opening.split()[0]}>{boxes}"

    def _inserted(self, chunk: Element) -> str:
        """Return a file that a program put into the document, and Word has not yet converted."""
        folder, name = posixpath.split(self._part)
        links = self._archive.xml(f"{folder}/_rels/{name}.rels")
        own = {value for key, value in chunk.items() if key.endswith("}id")}
        target = next((link.get("Target", "") for link in links if link.get("Id") in own), "")
        member = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
        content = self._archive.read(member)
        if content.startswith(ZIP_SIGNATURE) and self._depth < _DEEPEST_INSERT:
            inner = self._archive.nested(content)
            if part := main_part(inner):
                return _Converter(inner, part, self._depth + 1).convert(inner.xml(part))
        if content.startswith((b"{\\rtf", ZIP_SIGNATURE)) or member.endswith(".xml"):
            raise Unreadable("part of its text is an inserted file; open it in Word, and save it")
        if member.endswith((".mht", ".mhtml")):
            page = email.message_from_bytes(content, policy=email.policy.default).get_body()
            payload = page.get_payload(decode=True) if page else b""
            content = payload if isinstance(payload, bytes) else b""
        source = decode(content).text
        if member.endswith(".txt"):
            return f"<pre>{escape(source)}</pre>"
        bodies = (body for root in html.parse_styled(source) for body in root.iter("body"))
        return "".join(_as_division(body) for body in bodies)


def _as_division(body: Element) -> str:
    body.tag = "div"
    return etree.tostring(body, encoding="unicode", method="html")


def _base_word(instruction: str) -> str:
    found, raised = _OVERSTRUCK.fullmatch(instruction), _RAISED.search(instruction)
    return _ruby(escape(found[1]), raised[1] if raised else "") if found else ""


def _ruby(base: str, reading: str) -> str:
    return f"<ruby>{base}<rt>{escape(reading)}</rt></ruby>" if base and reading else base


def _symbol(symbol: Element) -> str:
    """Return the character that a symbol stands for, which Word gives as a place in a font."""
    digits, font = attribute(symbol, "char"), attribute(symbol, "font").lower()
    if not re.fullmatch("[0-9A-Fa-f]{2,4}", digits):
        return ""
    code = int(digits, 16)
    code -= 0xF000 * (code >> 8 == 0xF0)
    if known := _SYMBOL_FONTS.get(font, {}).get(chr(code)):
        return known
    character = bytes([code]).decode("cp1252", "replace") if code < 0x100 else chr(code)
    return _ORNAMENT if "ding" in font or not character.isprintable() else character


def _runs_on(paragraph: Element) -> bool:
    """Whether a paragraph is a drop cap, or its end is a tracked deletion."""
    drop_cap = attribute(paragraph.find("{*}pPr/{*}framePr"), "dropCap")
    return drop_cap in ("drop", "margin") or any(
        paragraph.find(f"{{*}}pPr/{{*}}rPr/{{*}}{name}") is not None for name in ("del", "moveFrom")
    )
