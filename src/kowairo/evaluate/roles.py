"""Works whose characters have model-labelled roles, analysed and matched with their keys."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from kowairo import files
from kowairo.analysis import Age, Analysis
from kowairo.readers.decoding import read_text

OPENING = 160_000
"""The characters of a work that are analysed."""
FEWEST_LINES = 3


class Answer(msgspec.Struct, frozen=True):
    """The part of a key's character that concerns their voice. Each list has the best first."""

    name: str
    aliases: tuple[str, ...]
    age: Age
    roles: tuple[str, ...] = ()
    first_persons: tuple[str, ...] = ()


class _Key(msgspec.Struct):
    work: str
    characters: tuple[Answer, ...]


def keyed_works(
    key_file: Path, data: Path, cache: Path | None = None, opening: int | None = OPENING
) -> Iterator[tuple[Analysis, dict[str, Answer]]]:
    """Yield each work's analysis and, by our id, the key's answer for each speaker."""
    for key in msgspec.json.Decoder(_Key).decode_lines(files.read_bytes(key_file)):
        stored = cache and cache / f"{Path(key.work).stem}.json"
        if stored and stored.exists():
            analysis = msgspec.json.decode(files.read_bytes(stored), type=Analysis)
        else:
            analysis = _analysed(data / key.work, opening)
            if stored:
                files.make_folder(stored.parent)
                files.write_bytes(stored, msgspec.json.encode(analysis))
        yield analysis, matched(analysis, key.characters)


def _analysed(path: Path, opening: int | None) -> Analysis:
    from kowairo.pipeline import analyze  # Slow to import, and a cached work does not need it.

    if opening is None or path.suffix != ".txt" or len(text := read_text(path)) <= opening:
        return analyze(path, fast=True)
    with TemporaryDirectory() as folder:
        part = Path(folder) / path.name
        part.write_text(text[: text.rfind("\n\n", 0, opening)], encoding="utf-8")
        return analyze(part, fast=True)


def matched(analysis: Analysis, answers: tuple[Answer, ...]) -> dict[str, Answer]:
    """Give each answer to the speaker with most lines who has one of its unshared names."""
    lines = Counter(quote.speaker for quote in analysis.quotes)
    spellings = [{name.lower() for name in (each.name, *each.aliases)} for each in answers]
    owners = Counter(name for names in spellings for name in names)
    found: dict[str, Answer] = {}
    for answer, names in zip(answers, spellings, strict=True):
        own = {name for name in names if owners[name] == 1}
        for character in analysis.characters if answer.roles else ():
            is_free = lines[character.id] >= FEWEST_LINES and character.id not in found
            if is_free and own & {name.lower() for name in (character.name, *character.aliases)}:
                found[character.id] = answer
                break
    return found
