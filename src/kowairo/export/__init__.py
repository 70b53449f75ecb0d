"""Writing an analysis in the formats that other tools read."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kowairo import files
from kowairo.errors import KowairoError

if TYPE_CHECKING:
    from collections.abc import Mapping

    from kowairo.analysis import Analysis

Folder = dict[str, bytes]


class Format(NamedTuple):
    summary: str
    writer: str
    """The function that renders it, named so that listing the formats imports none of them."""
    suffix: str = ""
    """Empty where the format is a folder of files."""
    option: str = ""
    """The keyword of `render` that this format takes."""


FORMATS = {
    "jsonl": Format("The whole story as segments, with offsets", "datasets.jsonl", ".jsonl"),
    "csv": Format("One row a line, for spreadsheets", "datasets.spreadsheet", ".csv"),
    "html": Format("The review page as one read-only file", "html.render", ".html"),
    "alexandria": Format("A script for Alexandria", "audiobooks.alexandria", ".json"),
    "audiobook-creator": Format("A script for Audiobook Creator", "audiobooks.audiobook_creator"),
    "ssml": Format("A script for speech engines", "ssml.render", option="voices"),
    "tei": Format("TEI P5, for digital editions", "tei.render", ".xml"),
    "booknlp": Format("BookNLP's four tables", "booknlp.render"),
    "gexf": Format("The dialogue network, for Gephi", "datasets.gexf", ".gexf"),
    "graphml": Format("The dialogue network as GraphML", "datasets.graphml", ".graphml"),
    "chat": Format(
        "One character's conversations as chats", "datasets.chat", ".jsonl", "character"
    ),
    "xliff": Format("The text and its voices, for translators' tools", "xliff.render", ".xlf"),
}


def render(
    analysis: Analysis,
    to: str,
    *,
    character: str | None = None,
    voices: Mapping[str, str] | None = None,
) -> bytes | Folder:
    """Return an analysis in a format: one file's content, or a folder's files by name."""
    if to not in FORMATS:
        raise KowairoError(f"There is no format called {to!r}; choose from {', '.join(FORMATS)}.")
    given = {"character": character, "voices": voices}
    options = {name: value for name, value in given.items() if value is not None}
    if unwanted := options.keys() - {FORMATS[to].option}:
        raise KowairoError(f"The {to} format takes no {min(unwanted)}.")
    used = {id for quote in analysis.quotes for id in (quote.speaker, quote.addressee) if id}
    if strangers := used - {character.id for character in analysis.characters}:
        raise KowairoError(f"A quote names {min(strangers)!r}, which is no character's id.")
    module, function = FORMATS[to].writer.split(".")
    writer = getattr(import_module(f"{__name__}.{module}"), function)
    content: bytes | Folder = writer(analysis, **options)
    return content


def export_analysis(
    analysis: Analysis | files.StrPath,
    to: str,
    output: files.StrPath,
    *,
    character: str | None = None,
    voices: Mapping[str, str] | files.StrPath | None = None,
) -> list[Path]:
    """Write an analysis, or an analysis file, in one of `FORMATS`. Return the files written.

    `character` is the assistant of a `chat`. `voices` gives `ssml` an engine's voice for each
    character, as a mapping or a JSON file.
    """
    from kowairo.export import output as disk
    from kowairo.files import storage

    inputs = [Path(given) for given in (analysis, voices) if isinstance(given, disk.PATH)]
    if isinstance(analysis, disk.PATH):
        analysis = storage.load(analysis)
    if isinstance(voices, disk.PATH):
        from kowairo.export.ssml import read_voices

        voices = read_voices(Path(voices))
    content = render(analysis, to, character=character, voices=voices)
    return disk.write(content, Path(output), inputs)
