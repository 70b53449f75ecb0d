"""Works whose characters have model-labelled roles, analysed and matched with their keys."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import msgspec

from kowairo import files
from kowairo.analysis import Analysis
from kowairo.evaluate import keys
from kowairo.evaluate.keys import KeyedCharacter
from kowairo.readers.decoding import read_text

OPENING = 160_000
"""The characters of a work that are analysed for training."""
FEWEST_LINES = 3


class KeyedWork(NamedTuple):
    name: str
    analysis: Analysis
    people: dict[str, KeyedCharacter]
    """By our id, the key's entry for each speaker who has one."""


def keyed_works(
    key_file: Path, data: Path, cache: Path, opening: int | None = OPENING
) -> Iterator[KeyedWork]:
    """Yield each work once, however many keys it has. `cache` keeps the analyses."""
    casts: dict[str, list[Sequence[KeyedCharacter]]] = {}
    for key in keys.load(key_file):
        casts.setdefault(key.work, []).append(key.characters)
    for work, each in casts.items():
        stored = cache / f"{Path(work).stem}.json"
        if stored.exists():
            analysis = msgspec.json.decode(files.read_bytes(stored), type=Analysis)
        else:
            analysis = _analysed(data / work, opening)
            files.make_folder(cache)
            files.write_bytes(stored, msgspec.json.encode(analysis))
        people = {id: entry for cast in each for id, entry in matched(analysis, cast).items()}
        yield KeyedWork(work, analysis, people)


def _analysed(path: Path, opening: int | None) -> Analysis:
    from kowairo.pipeline import analyze  # Slow to import, and a cached work does not need it.

    if opening is None:
        return analyze(path)
    if path.suffix != ".txt" or len(text := read_text(path)) <= opening:
        return analyze(path, fast=True)
    with TemporaryDirectory() as folder:
        part = Path(folder) / path.name
        part.write_text(text[: text.rfind("\n\n", 0, opening)], encoding="utf-8")
        return analyze(part, fast=True)


def matched(analysis: Analysis, entries: Sequence[KeyedCharacter]) -> dict[str, KeyedCharacter]:
    """Give each entry to the speaker with most lines who has one of its unshared names."""
    lines = Counter(quote.speaker for quote in analysis.quotes)
    spellings = [{name.lower() for name in (each.name, *each.aliases)} for each in entries]
    owners = Counter(name for names in spellings for name in names)
    found: dict[str, KeyedCharacter] = {}
    for entry, names in zip(entries, spellings, strict=True):
        own = {name for name in names if owners[name] == 1}
        for character in analysis.characters if entry.roles else ():
            is_free = lines[character.id] >= FEWEST_LINES and character.id not in found
            if is_free and own & {name.lower() for name in (character.name, *character.aliases)}:
                found[character.id] = entry
                break
    return found
