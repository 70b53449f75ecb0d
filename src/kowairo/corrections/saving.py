"""Saving a new analysis where an older one, and its corrections, may already lie."""

import itertools
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from kowairo import files, readers
from kowairo.analysis import Analysis, Quote
from kowairo.book import Choices
from kowairo.corrections import carry, cast, consultation, lines
from kowairo.corrections.editor import Model, shipped_model
from kowairo.corrections.misfits import misfits
from kowairo.corrections.passages import is_same_book
from kowairo.errors import KowairoError
from kowairo.files import outputs, storage
from kowairo.files.storage import locked


class Saved(NamedTuple):
    analysis: Analysis
    """What was written: the new analysis with the old corrections."""
    messages: list[str]
    """What became of the corrections, as lines to show the user."""


def save_over(analysis: Analysis, path: files.StrPath, *, model: Model = shipped_model) -> Saved:
    """Save a new analysis of a book, carrying over the corrections in the file that it replaces.

    Raises `KowairoError` if that file is no analysis, or holds corrections to another book.
    """
    path = Path(path)
    with locked(path):
        messages = []
        old = _previous(path)
        if isinstance(old, bytes):
            messages = [f"The old {path} could not be read for corrections, {_kept_aside(path)}."]
        elif old and not is_same_book(old.text, analysis.text):
            if carry.count(old):
                raise KowairoError(
                    f"{path} holds corrections to another book; delete it or choose another output."
                )
            messages = [f"The old {path} is of another book, {_kept_aside(path)}."]
        elif old:
            analysis, messages = _carried(old, analysis, model)
        storage.write(analysis, path)
    return Saved(analysis, messages)


def _carried(old: Analysis, analysis: Analysis, model: Model) -> Saved:
    # Imported here, so that the review page does not wait for the libraries in order to open.
    from kowairo.voices.inference import with_current_voices

    messages = []
    if total := carry.count(old):
        carried = carry.carry_over(old, analysis)
        analysis = with_current_voices(_taught(analysis, carried, model))
        messages = _summary(total, [misfit.description for misfit in misfits(analysis)])
    if said := old.corrections.consultation:
        said = consultation.carried(said, old, analysis)
        analysis = with_current_voices(consultation.apply(analysis, said, model))
        messages.append(f"The answers of {said.model} were carried over.")
    return Saved(analysis, messages)


def is_analysis(path: Path) -> bool:
    """Whether a file is meant as an analysis, and not as a book."""
    if path.suffix.lower() == ".json":
        return True
    with suppress(OSError):  # The reader will name the cause.
        return path.is_file() and outputs.head(path, 2) == b'{"'
    return False


def usual_path(book: Path) -> Path:
    """Return where a book's analysis is kept: in this folder, unless it lies beside the book."""
    here = Path(f"{book.stem}.kowairo.json")
    return (
        book.with_name(here.name)
        if not here.exists() and book.with_name(here.name).exists()
        else here
    )


def analyzed(book: Path, progress: Callable[[str, float], None], *, save: bool) -> Saved:
    """Return a book's analysis with the corrections at its `usual_path`, and with `save` keep it.

    The book is analysed only if it has changed, or if nothing there is worth keeping.
    """
    path, old = usual_path(book), None
    if save:
        storage.check_output(path, book)
    with suppress(KowairoError):
        old = storage.load(path)
    old = old if old and (save or carry.count(old)) else None
    choices = old.choices if old else Choices()
    read = partial(readers.read, book, include=choices.include, exclude=choices.exclude)
    text = read()
    text = read(choices.encoding) if text.encoding and choices.encoding else text
    used = [] if save else [f"Your corrections and decisions in {path} are obeyed."]
    if old and old.text == text.text:
        return Saved(old, used)
    from kowairo.pipeline import analyze

    analysis = analyze(text, progress=progress)
    if save:
        analysis, messages = save_over(analysis, path)
        return Saved(analysis, [*readers.remarks(text, book), *messages])
    if old and is_same_book(old.text, analysis.text):
        analysis, messages = _carried(old, analysis, shipped_model)
        return Saved(analysis, [*used, *messages])
    return Saved(analysis, [])


def _previous(path: Path) -> Analysis | bytes | None:
    """Return the analysis at a path, its bytes if it is damaged, or None if nothing is there."""
    storage.check_output(path)
    if not path.is_file():
        return None
    try:
        return storage.load(path)
    except KowairoError:
        content = files.read_bytes(path)
    # An analysis that was cut down to its characters is a cast file.
    if b'"characters"' in content and b'"text"' not in content:
        raise outputs.refusal(path, "is not a Kowairo analysis")
    return content or None


def _kept_aside(path: Path) -> str:
    """Copy a file to a free name beside it, and say so."""
    copies = (path.with_name(f"{path.name}.{number}.bak") for number in itertools.count(1))
    copy = next(copy for copy in copies if not copy.exists())
    files.write_bytes(copy, files.read_bytes(path))
    outputs.record(path, outputs.digest(path))  # It may now be replaced without a second copy.
    return f"so it is kept as {copy}"


def _taught(fresh: Analysis, corrected: Analysis, model: Model) -> Analysis:
    """Decide again the lines around the carried corrections, as the editor does after an edit."""
    found = {c.id: c for c in fresh.characters}
    was = {quote.start: found.get(quote.speaker or "") for quote in fresh.quotes}
    now = {c.id: c for c in corrected.characters}
    tellers = zip(fresh.chapters, corrected.chapters, strict=True)
    narrated = corrected.corrections.narrated
    retold = [b.span for a, b in tellers if a.narrator != b.narrator and b.span.start in narrated]

    def is_revised(quote: Quote) -> bool:
        before, after = was.get(quote.start), now.get(quote.speaker or "")
        if not (before and after):
            return before is not None
        return before.gender != after.gender or not {*before.aliases} <= {*after.aliases}

    quotes = corrected.quotes
    around = {i for i, quote in enumerate(quotes) if quote.confirmed or is_revised(quote)}
    for span in (*corrected.corrections.speech, *retold):
        around.update(lines.touching(quotes, span))
    return (
        cast.ranked(model(corrected).redecide(corrected, sorted(around))) if around else corrected
    )


def _summary(total: int, lost: list[str]) -> list[str]:
    kept = f"Corrections carried over: {total - len(lost):,} of {total:,}."
    if not lost:
        return [kept]
    return [f"{kept} These no longer fit, and stay in the file:", *(f"  {m}" for m in lost)]
