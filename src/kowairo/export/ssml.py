"""`ssml`: a folder of documents, each small enough for one request to a speech engine."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent

from kowairo.analysis import Analysis
from kowairo.cast.names import find_character
from kowairo.errors import KowairoError
from kowairo.export import script
from kowairo.export.output import xml_file
from kowairo.readers.decoding import read_json

# Azure allows a request 50 voice elements and ten minutes of sound.
_MOST_VOICES = 50
_MOST_CHARACTERS = {"en": 6000, "ja": 2000}
_LOCALES = {"en": "en-US", "ja": "ja-JP"}
_FALLBACKS = (script.NARRATOR, "female", "male", "unknown")
_SENTENCE = re.compile(r"(?<=[.!?])(?= )|(?<=[。！？])")

_Passage = tuple[str, str]
"""A voice, and what it reads."""


def render(analysis: Analysis, voices: Mapping[str, str] | None = None) -> dict[str, bytes]:
    names = script.labels(analysis, str) if voices is None else _cast_voices(analysis, voices)
    limit = _MOST_CHARACTERS[analysis.language]
    folder = {}
    digits = max(3, len(str(len(analysis.chapters))))
    for chapter, lines in groupby(script.lines(analysis, marks=False), lambda line: line.chapter):
        passages = ((names[n.speaker], text) for n in lines for text in _parts(n.text, limit))
        for part, request in enumerate(_requests(passages, limit), 1):
            document = _document(request, _LOCALES[analysis.language])
            folder[f"{chapter + 1:0{digits}}-{part:03}.ssml"] = document
    return folder


def read_voices(path: Path) -> dict[str, str]:
    voices = read_json(path, dict[str, str], "a JSON map from names to voices")
    return {name: voice.strip() for name, voice in voices.items()}


def _cast_voices(analysis: Analysis, voices: Mapping[str, str]) -> dict[str | None, str]:
    if script.NARRATOR not in voices:
        raise KowairoError(f'The voices need an entry for "{script.NARRATOR}".')
    narrator = voices[script.NARRATOR]
    chosen: dict[str | None, str] = {None: narrator}
    chosen |= {c.id: voices.get(c.gender, narrator) for c in analysis.characters}
    for name, voice in voices.items():
        if name not in _FALLBACKS:
            chosen[find_character(analysis, name).id] = voice
    return chosen


def _parts(text: str, limit: int) -> Iterator[str]:
    """Cut a paragraph that no request could hold, between sentences if it has any."""
    part = ""
    for sentence in _SENTENCE.split(text) if len(text) > limit else [text]:
        if part and len(part) + len(sentence) > limit:
            yield from textwrap.wrap(part, limit)
            part = ""
        part += sentence
    yield from textwrap.wrap(part, limit) if len(part) > limit else [part.strip()]


def _requests(passages: Iterable[_Passage], limit: int) -> Iterator[list[_Passage]]:
    request: list[_Passage] = []
    size = voices = 0
    for voice, text in passages:
        size += len(text)
        voices += not request or voice != request[-1][0]
        if size > limit or voices > _MOST_VOICES:
            yield request
            request, size, voices = [], len(text), 1
        request.append((voice, text))
    yield request


def _document(request: list[_Passage], locale: str) -> bytes:
    attributes = {"version": "1.0", "xmlns": "http://www.w3.org/2001/10/synthesis"}
    root = Element("speak", attributes | {"xml:lang": locale})
    for name, passages in groupby(request, lambda passage: passage[0]):
        voice = SubElement(root, "voice", name=name)
        for _, text in passages:
            SubElement(voice, "p").text = text
    indent(root)
    return xml_file(root)
