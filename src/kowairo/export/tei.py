"""`tei`: the story as TEI P5, with its speech in `said` and its cast in `listPerson`."""

import re
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent

from kowairo.analysis import Analysis, Quote
from kowairo.dialogue import chapter_names
from kowairo.export import script
from kowairo.export.output import xml_file


def render(analysis: Analysis) -> bytes:
    ids = _xml_ids(analysis)
    root = Element("TEI", {"xmlns": "http://www.tei-c.org/ns/1.0", "xml:lang": analysis.language})
    root.append(_header(analysis, ids))
    body = SubElement(SubElement(root, "text"), "body")
    names = chapter_names(analysis)
    speech: list[tuple[Element, Quote]] = []
    for chapter, blocks in groupby(script.blocks(analysis), lambda block: block.chapter):
        number = names[chapter].number
        division = SubElement(body, "div", {"type": "chapter"} | ({"n": number} if number else {}))
        division.text = division.tail = "\n"
        for block in blocks:
            element = SubElement(division, "head" if block.is_heading else "p")
            element.tail = "\n"
            speech += _fill(element, block.segments, analysis.text)
    _describe(speech, ids)
    return xml_file(root)


def _xml_ids(analysis: Analysis) -> dict[str, str]:
    """Keep each character's id if it is a plain XML name; full stops mark the ones made here."""
    return {
        c.id: c.id if re.fullmatch(r"[A-Za-z][\w-]*", c.id, re.ASCII) else f"person.{number}"
        for number, c in enumerate(analysis.characters, 1)
    }


def _header(analysis: Analysis, ids: dict[str, str]) -> Element:
    header = Element("teiHeader")
    description = SubElement(header, "fileDesc")
    titles = SubElement(description, "titleStmt")
    SubElement(titles, "title").text = analysis.title or "Untitled"
    if analysis.author:
        SubElement(titles, "author").text = analysis.author
    SubElement(SubElement(description, "publicationStmt"), "p").text = "Unpublished."
    source = "Converted from an electronic text; speech and speakers marked with Kowairo."
    SubElement(SubElement(description, "sourceDesc"), "p").text = source
    if analysis.characters:
        people = SubElement(
            SubElement(SubElement(header, "profileDesc"), "particDesc"), "listPerson"
        )
        for character in analysis.characters:
            known = {"sex": character.gender, "age": character.age}
            attributes = {key: value for key, value in known.items() if value != "unknown"}
            person = SubElement(people, "person", {"xml:id": ids[character.id]} | attributes)
            SubElement(person, "persName").text = character.name
            for alias in character.aliases:
                if alias != character.name:
                    SubElement(person, "persName", type="alias").text = alias
    indent(header)
    header.tail = "\n"
    return header


def _fill(
    element: Element, segments: list[script.Segment], text: str
) -> list[tuple[Element, Quote]]:
    """Write a paragraph, leaving its quotation marks outside the `said` elements."""
    spoken = [(segment.words, segment.quote) for segment in segments if segment.quote]
    cuts = [words.start for words, _ in spoken] + [segments[-1].span.end]
    element.text = text[segments[0].span.start : cuts[0]]
    speech = []
    for (words, quote), until in zip(spoken, cuts[1:], strict=True):
        said = SubElement(element, "said")
        said.text, said.tail = words.of(text), text[words.end : until]
        speech.append((said, quote))
    return speech


def _describe(speech: list[tuple[Element, Quote]], ids: dict[str, str]) -> None:
    """Say who speaks, and chain the parts of a speech that a tag or a paragraph break divides."""
    for index, (said, quote) in enumerate(speech):
        said.set("xml:id", f"said.{index}")
        for attribute, person in (("who", quote.speaker), ("toWhom", quote.addressee)):
            if person:
                said.set(attribute, f"#{ids[person]}")
        if quote.speaker:
            said.set("cert", "low" if quote.doubtful else "high")
        earlier, before = speech[index - 1]
        if index and (before is quote or (quote.continued and before.speaker == quote.speaker)):
            earlier.set("next", f"#said.{index}")
            said.set("prev", f"#said.{index - 1}")
