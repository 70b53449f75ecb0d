"""The analysis file: versioned UTF-8 JSON, and the lock that its writers take."""

import json
import re
import tempfile
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from itertools import chain, pairwise
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from kowairo import files
from kowairo.analysis import FORMAT_VERSION, Analysis
from kowairo.book import Choices, Span
from kowairo.errors import KowairoError
from kowairo.files import outputs

_MARK = b'"format_version"'
_AS_WRITTEN = re.compile(rb'\{"text":".*\}\n')


@dataclass
class _Header:
    format_version: int


def save(analysis: Analysis, path: files.StrPath) -> None:
    """Write an analysis file. An existing one is replaced only by a complete one.

    If that would drop corrections, the old file is kept as `NAME.1.bak`; `save_over` carries them
    over instead.
    """
    path, keep = Path(path), False
    if path.is_file() and path.stat().st_size and not outputs.is_untouched(path):
        try:
            keep = not _corrections(load(path)) <= _corrections(analysis)
        except KowairoError:
            keep = True
    write(analysis, path, keep=keep)


def _corrections(analysis: Analysis) -> set[bytes]:
    kinds = msgspec.to_builtins(analysis.corrections)
    kinds["lines"] = [(q.words(analysis.text), q.speaker) for q in analysis.quotes if q.confirmed]
    return {
        msgspec.json.encode([kind, fact])
        for kind, facts in kinds.items()
        for fact in (facts if isinstance(facts, list | tuple) else filter(None, [facts]))
    }


def check_output(path: Path, *inputs: Path) -> None:
    """Refuse, before any work is spent, a place where an analysis could not be written."""
    files.check_output(path, *inputs)
    content = files.read_bytes(path) if path.is_file() else b""
    # Without its zeros, UTF-16 reads as ASCII does.
    if content and not outputs.is_untouched(path) and _MARK not in content.replace(b"\0", b""):
        raise outputs.refusal(path, "is not a Kowairo analysis")


def write(analysis: Analysis, path: Path, *, keep: bool = False) -> None:
    """Replace an analysis whose corrections the caller has read and accounted for.

    Any other file is refused, and an analysis that was edited by hand is kept as a copy.
    """
    if path.is_file() and not (outputs.is_untouched_analysis(path) or outputs.is_untouched(path)):
        check_output(path)
        # With no record to go by, a layout other than ours shows that an editor has saved it.
        old = files.read_bytes(path)
        keep |= bool(old) and (outputs.is_recorded(path) or not _AS_WRITTEN.fullmatch(old))
    outputs.replace_analysis(path, msgspec.json.encode(analysis) + b"\n", keep=keep)


def load(path: files.StrPath) -> Analysis:
    """Read an analysis file, even one that an editor has saved again in UTF-16 or with a BOM."""
    content = files.read_bytes(Path(path))
    try:
        if (encoding := json.detect_encoding(content)) != "utf-8":
            content = content.decode(encoding).encode()
        version = msgspec.json.decode(content, type=_Header).format_version
        if version > FORMAT_VERSION:
            raise KowairoError(
                f"{path} is in analysis format {version}, and this release of Kowairo reads "
                f"up to format {FORMAT_VERSION}; upgrade Kowairo."
            )
        analysis = msgspec.json.decode(content, type=Analysis)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        is_json = content.lstrip()[:1] in (b"{", b"") or Path(path).suffix.lower() == ".json"
        cause = f" ({error})" if is_json else "; if it is a book, run `kowairo analyze` on it first"
        raise KowairoError(f"{path} is not a Kowairo analysis file{cause}.") from error
    for fault in chain(_misplaced(analysis), _misnamed(analysis)):
        raise KowairoError(f"{path} is damaged: {fault}.")
    return analysis


def choices(path: Path) -> Choices:
    """Return how the user asked for a book to be read, if `path` holds an analysis of it."""
    try:
        return load(path).choices if path.is_file() else Choices()
    except KowairoError:
        return Choices()


def opened(analysis: Analysis | files.StrPath) -> Analysis:
    """Return an analysis that is given either as itself or as its file."""
    return analysis if isinstance(analysis, Analysis) else load(analysis)


def _misplaced(analysis: Analysis) -> Iterator[str]:
    quotes, chapters, facts = analysis.quotes, analysis.chapters, analysis.corrections
    in_order = {
        "chapters": [chapter.span for chapter in chapters],
        "paragraphs": analysis.paragraphs,
        "quotes": [span for quote in quotes for span in quote.spans],
    }
    anywhere = {
        "headings": [chapter.heading for chapter in chapters if chapter.heading],
        "labels": [quote.label for quote in quotes if quote.label],
        "characters": [span for character in analysis.characters for span in character.sentences],
        "layout": [*analysis.emphasis, *analysis.scene_breaks, *analysis.artifacts],
        "parts left out": [part.span for part in analysis.left_out],
        "corrections": [*facts.speech, *facts.narration],
    }
    for name, spans in (in_order | anywhere).items():
        for span in spans:
            if not 0 <= span.start <= span.end <= len(analysis.text):
                yield f"the span {list(span)} in its {name} does not fit its text"
    for name, spans in in_order.items():
        for before, span in pairwise(spans):
            if span.start < before.end:
                yield f"the span {list(span)} in its {name} overlaps or is out of order"
    for index, quote in enumerate(quotes):
        if not quote.spans or not _is_within(quote.start, analysis.paragraphs):
            yield f"quote {index} is in none of its paragraphs"
    for paragraph in analysis.paragraphs:
        if not _is_within(paragraph.start, in_order["chapters"]):
            yield f"the paragraph at {paragraph.start} is in none of its chapters"


def _is_within(offset: int, spans: Sequence[Span]) -> bool:
    index = bisect_right(spans, offset, key=lambda span: span.start)
    return index > 0 and offset < spans[index - 1].end


def _misnamed(analysis: Analysis) -> Iterator[str]:
    ids = Counter(character.id for character in analysis.characters)
    yield from (f"two characters have the id {id!r}" for id, count in ids.items() if count > 1)
    for index, quote in enumerate(analysis.quotes):
        for id in (quote.speaker, quote.addressee, *(other for other, _ in quote.alternatives)):
            if id is not None and id not in ids:
                yield f"quote {index} names {id!r}, which is no character's id"
    for chapter in analysis.chapters:
        if chapter.narrator is not None and chapter.narrator not in ids:
            yield f"a chapter's narrator is {chapter.narrator!r}, which is no character's id"
    voices = [character.voice for character in analysis.characters if character.voice]
    if len({len(voice.embedding) for voice in voices}) > 1:
        yield "its voices' embeddings differ in length"


_PATIENCE = 120


@contextmanager
def locked(path: Path) -> Iterator[None]:
    # The lock lives elsewhere so as to leave no litter in the user's folder.
    name = sha256(bytes(Path.home()) + bytes(path.resolve())).hexdigest()[:24]
    try:
        with FileLock(Path(tempfile.gettempdir(), f"kowairo-{name}.lock"), timeout=_PATIENCE):
            yield
    except Timeout as error:
        raise KowairoError(f"Another Kowairo is still writing {path}; try again.") from error
