"""A Word document."""

import io
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from docx import Document
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph
from lxml.etree import XMLSyntaxError
from lxml.etree import _Element as Element

from kowairo.export.output import xml_text
from kowairo.readers.limits import Unreadable, open_archive
from kowairo.translation import layout
from kowairo.translation.outputs import in_place
from kowairo.translation.outputs.inline import Inline, Piece, unmarked_emphasis
from kowairo.translation.outputs.tracked import track
from kowairo.translation.records import Translation

_FONTS = {"Normal": "Yu Mincho", "Title": "Yu Gothic", "Heading 1": "Yu Gothic"}
_SIZE = 10.5
_LONGEST_PROPERTY = 255
_RUBY = (
    f'<w:ruby {nsdecls("w")}><w:rubyPr><w:rubyAlign w:val="distributeSpace"/><w:hps w:val="10"/>'
    '<w:hpsRaise w:val="18"/><w:hpsBaseText w:val="21"/><w:lid w:val="ja-JP"/></w:rubyPr>'
    "<w:rt/><w:rubyBase/></w:ruby>"
)
"""Word's own settings for text of `_SIZE`, in half points."""


def tracked(translation: Translation) -> bytes:
    """Return a new document of the draft, in which the changes are tracked."""
    return track(translation, render(replace(translation, changes=())))


def tracked_in(translation: Translation, draft: Path) -> bytes:
    """Return the user's own document, in which the changes are tracked."""
    try:
        with open_archive(draft) as archive:
            content = track(translation, archive.with_member("", b""))  # Within the size limit.
    except (Unreadable, KeyError, XMLSyntaxError) as error:
        raise in_place.Unpatchable(in_place.MISPLACED) from error
    return in_place.checked(content, translation, draft)


def render(translation: Translation) -> bytes:
    book, document = translation.draft, Document()
    facts = document.core_properties
    facts.title, facts.author = (xml_text(t)[:_LONGEST_PROPERTY] for t in (book.title, book.author))
    facts.language, facts.comments, facts.last_modified_by = "ja-JP", "", ""
    facts.created = facts.modified = datetime.now(UTC)
    [section] = document.sections
    section.page_width, section.page_height = Mm(210), Mm(297)
    for name, font in _FONTS.items():
        style = document.styles[name]
        style.font.name, style.font.color.rgb = font, RGBColor(0, 0, 0)
        # The template's theme fonts would outrank these.
        style.element.rPr.rFonts.attrib.clear()
        for script in ("w:ascii", "w:hAnsi", "w:eastAsia"):
            style.element.rPr.rFonts.set(qn(script), font)
    normal = document.styles["Normal"]
    normal.font.size, normal.paragraph_format.space_after = Pt(_SIZE), Pt(0)
    normal.element.rPr.append(OxmlElement("w:lang", {qn("w:eastAsia"): "ja-JP"}))
    # Appending searches the whole body each time, and inserting does not.
    end, inline = document.add_paragraph(), Inline(translation, unmarked_emphasis(translation))
    for number, part in enumerate(layout.printed(translation)):
        for place, block in enumerate(part.blocks):
            text = xml_text(translation.revoiced(block.span))
            style = "Heading 1" if block.kind == "heading" else None
            paragraph = end.insert_paragraph_before("", "Title" if text == book.title else style)
            for piece in inline.pieces(block.span):
                _add(paragraph, piece)
            if number and not place:
                paragraph.paragraph_format.page_break_before = True
            if block.kind == "paragraph" and layout.is_indented(text):
                paragraph.paragraph_format.first_line_indent = Pt(_SIZE)
    document.element.body.remove(end._p)
    content = io.BytesIO()
    document.save(content)
    return content.getvalue()


def _add(paragraph: Paragraph, piece: Piece) -> None:
    run = paragraph.add_run(xml_text(piece.text))._r
    if piece.emphasised:
        Element.append(run.get_or_add_rPr(), OxmlElement("w:em", {qn("w:val"): "comma"}))
    if piece.reading:
        ruby, reading = parse_xml(_RUBY), paragraph.add_run(xml_text(piece.reading))
        reading.font.size = Pt(_SIZE / 2)
        ruby[1].append(reading._r)
        ruby[2].append(run)
        Element.append(paragraph.add_run()._r, ruby)
