"""`xliff`: XLIFF 1.2 for translators' tools, with the speaker and voice of each paragraph."""

from collections.abc import Iterable
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent

from kowairo.analysis import Analysis
from kowairo.book import Span, mended
from kowairo.export.briefing import Briefing
from kowairo.export.output import xml_file
from kowairo.readers.blocks import one_line
from kowairo.voices.inference import with_current_voices


class Unit(NamedTuple):
    source: Span
    is_heading: bool = False
    target: str = ""
    notes: tuple[tuple[str, str], ...] = ()
    """Each with its kind, to follow the speakers and their voices."""
    draft: str = ""
    """What the target was before it was revoiced."""
    is_settled: bool = False
    """Whether the translator has locked or worded it."""


def render(analysis: Analysis) -> bytes:
    headings = [Unit(chapter.heading, True) for chapter in analysis.chapters if chapter.heading]
    units = sorted([*headings, *map(Unit, analysis.whole_paragraphs())])
    return document(with_current_voices(analysis), units)


def document(analysis: Analysis, units: Iterable[Unit]) -> bytes:
    root = Element("xliff", version="1.2", xmlns="urn:oasis:names:tc:xliff:document:1.2")
    file = SubElement(root, "file", original=analysis.title or "book", datatype="plaintext")
    file.set("source-language", analysis.language)
    if analysis.language != "ja":
        file.set("target-language", "ja")
    body, briefing = SubElement(file, "body"), Briefing(analysis)
    for number, unit in enumerate(units, 1):
        element = SubElement(body, "trans-unit", id=str(number))
        if unit.is_heading:
            element.set("restype", "heading")
        source = mended(analysis.text, unit.source, analysis.artifacts)
        SubElement(element, "source").text = one_line(source)
        if unit.target:
            # Tools import the state "translated" as confirmed.
            state = "translated" if unit.is_settled else "needs-review-translation"
            SubElement(element, "target", state=state).text = unit.target
            if "\n" in unit.target:
                element.set("xml:space", "preserve")
        briefs = briefing.briefs(unit.source)
        notes = [
            note for brief in briefs for note in (("speaker", brief.label), ("voice", brief.voice))
        ]
        for kind, words in dict.fromkeys([*notes, *unit.notes]):
            if words:
                SubElement(element, "note", {"from": kind}).text = words
        if unit.target and unit.draft not in ("", unit.target):
            other = SubElement(
                element, "alt-trans", alttranstype="previous-version", origin="draft"
            )
            SubElement(other, "source").text = one_line(source)
            SubElement(other, "target").text = unit.draft
    indent(root)
    return xml_file(root)
