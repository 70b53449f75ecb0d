"""Saving a new analysis where an older one, and its corrections, may already lie."""

import itertools
from pathlib import Path
from typing import NamedTuple

from kowairo import files
from kowairo.analysis import Analysis
from kowairo.corrections import carry, cast, lines
from kowairo.corrections.editor import Model, shipped_model
from kowairo.corrections.passages import is_same_book
from kowairo.errors import KowairoError
from kowairo.files import storage
from kowairo.files.storage import locked
from kowairo.voices.inference import with_current_voices


class Saved(NamedTuple):
    analysis: Analysis
    """What was written: the new analysis with the old corrections."""
    messages: list[str]
    """What became of the corrections, as lines to show the user."""


def save_over(analysis: Analysis, path: files.StrPath, *, model: Model = shipped_model) -> Saved:
    """Save a new analysis of a book, carrying over the corrections in the file that it replaces."""
    path = Path(path)
    with locked(path):
        old, messages = _previous(path)
        if old and (total := carry.count(old)):
            if not is_same_book(old.text, analysis.text):
                raise KowairoError(
                    f"{path} holds corrections to another book; delete it or choose another output."
                )
            carried = carry.carry_over(old, analysis)
            analysis = with_current_voices(_taught(analysis, carried, model))
            messages = _summary(total, carry.misfits(analysis))
        storage.save(analysis, path)
    return Saved(analysis, messages)


def _previous(path: Path) -> tuple[Analysis | None, list[str]]:
    """Read the analysis that is about to be replaced. One that cannot be read is copied aside."""
    if not path.is_file():
        return None, []
    try:
        return storage.load(path), []
    except KowairoError:
        content = files.read_bytes(path)
    # Without its zeros, UTF-16 reads as ASCII does.
    if b'"format_version"' not in content.replace(b"\0", b""):
        return None, []
    copies = (path.with_name(f"{path.name}.{number}.bak") for number in itertools.count(1))
    copy = next(copy for copy in copies if not copy.exists())
    files.write_bytes(copy, content)
    return None, [f"The old {path} could not be read for corrections, so it is kept as {copy}."]


def _taught(fresh: Analysis, corrected: Analysis, model: Model) -> Analysis:
    """Decide again wherever the same corrections, made by hand, would have."""
    found = {c.id: c for c in fresh.characters}
    revised = {
        c.id
        for c in corrected.characters
        if c.id in found
        and (c.gender != found[c.id].gender or {*found[c.id].aliases} - {*c.aliases})
    }
    quotes = corrected.quotes
    around = {i for i, quote in enumerate(quotes) if quote.confirmed or quote.speaker in revised}
    around.update(i for span in corrected.corrections.speech for i in lines.touching(quotes, span))
    return (
        cast.ranked(model(corrected).redecide(corrected, sorted(around))) if around else corrected
    )


def _summary(total: int, misfits: list[str]) -> list[str]:
    kept = f"Corrections carried over: {total - len(misfits):,} of {total:,}."
    if not misfits:
        return [kept]
    return [f"{kept} These no longer fit, and stay in the file:", *(f"  {m}" for m in misfits)]
