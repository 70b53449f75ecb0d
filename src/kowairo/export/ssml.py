"""`ssml` and `polly`: the story in SSML, cut into requests that speech engines accept."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

from kowairo.analysis import Analysis
from kowairo.book import Run
from kowairo.cast.names import find_character, key
from kowairo.errors import KowairoError
from kowairo.export.narration import EXTRA_NAMES, NARRATOR, Audiobook, AudiobookOptions, ScriptLine
from kowairo.export.output import XML_DECLARATION, json_lines, xml_text
from kowairo.readers.decoding import read_json

_MOST_BYTES = 5000
"""Google's limit for a request, tags included. It is well within Azure's ten minutes of sound."""
_MOST_VOICES = 50
"""Azure's limit on the `voice` elements of a request."""
_MOST_POLLY_BYTES = 3000
"""Polly's limit is in characters and leaves out the tags, so this is always within it."""
_LONGEST_VOICE = 200
_LOCALES = {"en": "en-US", "ja": "ja-JP"}
_FALLBACKS = (NARRATOR, "female", "male", "unknown")
_PAUSE = '<break time="1500ms"/>'
_EMPHASIS = "<emphasis>{}</emphasis>"
_POLLY_EMPHASIS = '<prosody rate="85%" volume="loud">{}</prosody>'
"""Polly's neural voices refuse `emphasis`."""
_CUTS = (r"(?<=[.!?] )|(?<=[。！？])", r"(?<= )|(?<=、)", r"(?<=.)")
"""Where to cut a paragraph that no request could hold, the best places first."""


class _Paragraph(NamedTuple):
    voice: str
    markup: str


def render(
    analysis: Analysis, options: AudiobookOptions, voices: Mapping[str, str] | None = None
) -> dict[str, bytes]:
    """Return a folder of documents, each one request to Azure or Google."""
    lines, names = _cast(analysis, options, voices)
    head = (
        f'{XML_DECLARATION}<speak version="1.0" xmlns="http://www.w3.org/2001/10/synthesis" '
        f'xml:lang="{_LOCALES[analysis.language]}">\n'
    )
    tail, folder = "</speak>\n", {}
    digits = max(3, len(str(len(analysis.chapters))))
    for chapter, its_lines in groupby(lines, lambda line: line.chapter):
        requests = _requests(its_lines, names, _MOST_BYTES - len(head + tail), _EMPHASIS)
        for part, request in enumerate(requests, 1):
            folder[f"{chapter + 1:0{digits}}-{part:03}.ssml"] = (
                head + _voice_elements(request) + tail
            ).encode()
    return folder


def polly(
    analysis: Analysis, options: AudiobookOptions, voices: Mapping[str, str] | None = None
) -> bytes:
    """Return the parameters of each call to Amazon Polly, which takes one voice at a time."""
    lines, names = _cast(analysis, options, voices)
    return json_lines(
        {
            "VoiceId": voice,
            "TextType": "ssml",
            "Text": f"<speak>{''.join(paragraph.markup for paragraph in request)}</speak>",
        }
        for (_, voice), turn in groupby(lines, lambda line: (line.chapter, names[line.speaker]))
        for request in _requests(turn, names, _MOST_POLLY_BYTES, _POLLY_EMPHASIS)
    )


def read_voices(path: Path) -> dict[str, str]:
    voices = read_json(path, dict[str, str], "a JSON map from names to voices")
    return {name: voice.strip() for name, voice in voices.items()}


def _cast(
    analysis: Analysis, options: AudiobookOptions, voices: Mapping[str, str] | None
) -> tuple[list[ScriptLine], dict[str | None, str]]:
    """Return the lines, and the voice of each speaker."""
    if voices is None:
        audiobook = Audiobook(analysis, options)
        return audiobook.lines(), audiobook.labels(lambda name: name[:_LONGEST_VOICE])
    if any(len(voice) > _LONGEST_VOICE for voice in voices.values()):
        raise KowairoError(f"A voice's name may have at most {_LONGEST_VOICE} characters.")
    general = {key(name): voice for name, voice in voices.items()}
    if NARRATOR not in general:
        raise KowairoError(f'The voices need an entry for "{NARRATOR}".')
    named = {
        find_character(analysis, name).id: voice
        for name, voice in voices.items()
        if key(name) not in (*_FALLBACKS, *map(key, EXTRA_NAMES))
    }
    audiobook, narrator = Audiobook(analysis, options, named), general[NARRATOR]
    chosen: dict[str | None, str] = {None: narrator}
    for c in audiobook.cast:
        # The one who tells the whole story is the narrator, and not just another man or woman.
        usual = narrator if audiobook.tellers == {c.id} else general.get(c.gender, narrator)
        chosen[c.id] = named.get(c.id) or general.get(key(c.name), usual)
    return audiobook.lines(), chosen


def _requests(
    lines: Iterable[ScriptLine], names: Mapping[str | None, str], limit: int, emphasis: str
) -> Iterator[list[_Paragraph]]:
    """Group the lines' paragraphs so that the `voice` elements of a group fit `limit` bytes."""
    request: list[_Paragraph] = []
    size = voices = 0
    for line in lines:
        voice = names[line.speaker]
        frame = _frame_size(voice)
        texts = list(_fitted(line.runs, limit - frame - len(f"<p></p>{_PAUSE}"), emphasis))
        for number, text in enumerate(texts, 1):
            markup = f"<p>{text.strip()}</p>" + _PAUSE * (line.ends_scene and number == len(texts))
            is_new_voice = not request or voice != request[-1].voice
            size += _size(markup) + (frame if is_new_voice else len("    \n"))
            voices += is_new_voice
            if size > limit or voices > _MOST_VOICES:
                yield request
                request, size, voices = [], _size(markup) + frame, 1
            request.append(_Paragraph(voice, markup))
    yield request


def _fitted(runs: Sequence[Run], limit: int, emphasis: str) -> Iterator[str]:
    """Yield a paragraph as markup, in pieces of at most `limit` bytes."""

    def marked(run: Run) -> str:
        return (emphasis if run.emphasised else "{}").format(escape(xml_text(run.text)))

    def atoms(run: Run, level: int) -> Iterator[str]:
        # Plain text is cut into sentences anyway, so that a piece can end between any two.
        if _size(marked(run)) <= limit and (level or run.emphasised):
            yield marked(run)
            return
        for text in filter(None, re.split(_CUTS[level], run.text)):
            yield from atoms(run._replace(text=text), level + 1)

    if _size(whole := "".join(map(marked, runs))) <= limit:
        yield whole
        return
    piece = ""
    for atom in (atom for run in runs for atom in atoms(run, 0)):
        if _size(piece + atom) > limit:
            yield piece
            piece = ""
        piece += atom
    yield piece


def _voice_elements(paragraphs: Iterable[_Paragraph]) -> str:
    rows = []
    for voice, spoken in groupby(paragraphs, lambda paragraph: paragraph.voice):
        rows.append(f"  <voice name={quoteattr(xml_text(voice))}>\n")
        rows += (f"    {paragraph.markup}\n" for paragraph in spoken)
        rows.append("  </voice>\n")
    return "".join(rows)


@lru_cache
def _frame_size(voice: str) -> int:
    return _size(_voice_elements([_Paragraph(voice, "")]))


def _size(text: str) -> int:
    return len(text.encode())
