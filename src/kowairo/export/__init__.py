"""Writing an analysis in the formats that other tools read."""

from __future__ import annotations

import os
import re
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypedDict, Unpack

from kowairo import files
from kowairo.errors import KowairoError

if TYPE_CHECKING:
    from collections.abc import Mapping

    from kowairo.analysis import Analysis

Folder = dict[str, bytes]


class ScriptOptions(TypedDict, total=False):
    chapters: str | None
    """Such as "3-5,8", by the book's own numbers."""
    drop_tags: bool
    """Leave out what only says who speaks, such as a bare "she said"."""
    walk_ons: int
    """Those with at most this many lines share a few voices."""
    one_narrator: bool
    """The narrator reads first-person narration too, and not the character who tells it."""


class Format(NamedTuple):
    summary: str
    writer: str
    """The function that renders it, named so that listing the formats imports none of them."""
    suffix: str = ""
    """Empty where the format is a folder of files."""
    option: str = ""
    """The keyword of `render` that this format takes."""
    is_script: bool = False
    """Whether it is read aloud, and so takes the options of an audiobook too."""


FORMATS = {
    "jsonl": Format("The whole story as segments, with offsets", "datasets.jsonl", ".jsonl"),
    "csv": Format("One row a line, for spreadsheets", "datasets.spreadsheet", ".csv"),
    "html": Format("The review page as one read-only file", "html.render", ".html"),
    "alexandria": Format(
        "A script for Alexandria", "audiobooks.alexandria", ".json", is_script=True
    ),
    "audiobook-creator": Format(
        "A script for Audiobook Creator", "audiobooks.audiobook_creator", is_script=True
    ),
    "ssml": Format("SSML for Azure and Google", "ssml.render", "", "voices", is_script=True),
    "polly": Format("Requests for Amazon Polly", "ssml.polly", ".jsonl", "voices", is_script=True),
    "tei": Format("TEI P5, for digital editions", "tei.render", ".xml"),
    "booknlp": Format("BookNLP's four tables", "booknlp.render"),
    "gexf": Format("The dialogue network, for Gephi", "datasets.gexf", ".gexf"),
    "graphml": Format("The dialogue network as GraphML", "datasets.graphml", ".graphml"),
    "chat": Format(
        "One character's conversations as chats", "datasets.chat", ".jsonl", "character"
    ),
    "xliff": Format("The text and its voices, for translators' tools", "xliff.render", ".xlf"),
}

_XML = r'<\?xml version="1.0" encoding="UTF-8"\?>\n'
_SIGNATURES = {
    "jsonl": r'\{"speaker":[^\n]*?,"kind":"',
    "csv": "\ufeffquote,chapter,chapter_title,speaker,",
    "html": r"<!doctype html>.*<title>Kowairo</title>",
    "alexandria": r'\[\n  \{\n    "speaker": "[^\n]*\n    "text": ',
    "audiobook-creator": r'\{"speaker":"[^\n]*?","line":|\{\n  "legend": \{\n    "1": ',
    "ssml": _XML + r'<speak version="1.0" xmlns="[^"]+" xml:lang="[\w-]+">\n  <voice name=',
    "polly": r'\{"VoiceId":',
    "tei": _XML + "<TEI .*marked with Kowairo",
    "booknlp": r'paragraph_ID\t|quote_start\t|COREF\t|\{"characters":\[(?:\{"agent":\[\]|\])',
    "gexf": _XML + r'<gexf [^\n]*\n  <graph defaultedgetype="directed">',
    "graphml": _XML + r'<graphml [^\n]*\n  <key id="label" for="node"',
    "chat": r'\{"messages":\[\{"role":"user","content":',
    "xliff": _XML + r'<xliff version="1.2" [^\n]*\n  <file original="[^\n]*" datatype="plaintext"',
}


def render(
    analysis: Analysis,
    to: str,
    *,
    character: str | None = None,
    voices: Mapping[str, str] | None = None,
    **script: Unpack[ScriptOptions],
) -> bytes | Folder:
    """Return an analysis in a format: one file's content, or a folder's files by name."""
    if to not in FORMATS:
        raise KowairoError(f"There is no format called {to!r}; choose from {', '.join(FORMATS)}.")
    given = {"character": character, "voices": voices}
    options: dict[str, object] = {name: value for name, value in given.items() if value is not None}
    unwanted = options.keys() - {FORMATS[to].option}
    if FORMATS[to].is_script:
        from kowairo.export.narration import AudiobookOptions

        options["options"] = AudiobookOptions(**script)
    else:
        unwanted |= {name for name, value in script.items() if value}
    if unwanted:
        raise KowairoError(f"The {to} format takes no {min(unwanted).replace('_', '-')} option.")
    used = {id for quote in analysis.quotes for id in (quote.speaker, quote.addressee) if id}
    if strangers := used - {character.id for character in analysis.characters}:
        raise KowairoError(f"A quote names {min(strangers)!r}, which is no character's id.")
    if (FORMATS[to].is_script or to == "chat") and not (analysis.emphasis or analysis.scene_breaks):
        from kowairo.readers.typography import annotated

        analysis = annotated(analysis)  # The first release stored neither.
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
    **script: Unpack[ScriptOptions],
) -> list[Path]:
    """Write an analysis, or an analysis file, in one of `FORMATS`. Return the files written.

    `character` is the assistant of a `chat`. `voices` gives `ssml` and `polly` an engine's voice
    for each character, as a mapping or a JSON file. Audiobook scripts take `ScriptOptions` too.
    """
    from kowairo.files import outputs, storage

    inputs = [Path(given) for given in (analysis, voices) if isinstance(given, str | os.PathLike)]
    if isinstance(voices, str | os.PathLike):
        from kowairo.export.ssml import read_voices

        voices = read_voices(Path(voices))
    content = render(storage.opened(analysis), to, character=character, voices=voices, **script)
    path = Path(output)
    targets = {path: content} if isinstance(content, bytes) else _in_folder(content, path)
    for target in targets:
        files.refuse_overwrite(target, *inputs)
    # A leftover from a longer export would be read aloud as part of this one.
    stale = list(path.glob("[0-9][0-9][0-9]*-[0-9][0-9][0-9]*.ssml")) if to == "ssml" else []
    if script.get("chapters"):
        chosen = {target.name.partition("-")[0] for target in targets}
        stale = [old for old in stale if old.name.partition("-")[0] in chosen]
    outputs.write(targets, signature=lambda old: has_signature(old, to), stale=stale)
    return list(targets)


def has_signature(path: Path, to: str) -> bool:
    """Whether a file begins as every export in a format does."""
    from kowairo.files.outputs import head

    return re.match(_SIGNATURES[to], head(path).decode(errors="replace"), re.S) is not None


def _in_folder(content: Folder, output: Path) -> dict[Path, bytes]:
    """Place files in the folder `output`, or beside it if it names the one file of its type."""
    alike = [name for name in content if Path(name).suffix == output.suffix == ".jsonl"]
    if alike and not output.is_dir():
        return {output if n in alike else output.with_name(n): data for n, data in content.items()}
    files.make_folder(output)
    return {output / name: data for name, data in content.items()}
