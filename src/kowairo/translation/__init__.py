"""From an English book to a Japanese one: a draft, and then each character's voice."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kowairo import files
from kowairo.analysis import Analysis, Progress, excerpt, quietly
from kowairo.book import Span
from kowairo.corrections.saving import analyzed, is_analysis
from kowairo.dialogue import choose_chapters
from kowairo.errors import KowairoError, Waiting
from kowairo.files import StrPath, storage
from kowairo.readers import decoding, parts
from kowairo.translation import glossary as glossaries
from kowairo.translation import outputs
from kowairo.translation.engine import Engine
from kowairo.translation.glossary import Glossary
from kowairo.translation.records import Draft, Translation
from kowairo.translation.steps import read_draft, revoiced
from kowairo.voices.file import VoicesFile, read_voices
from kowairo.voices.inference import with_current_voices

if TYPE_CHECKING:  # It is slow to import, and the user's own draft does not need it.
    from kowairo.translation.sources import ModelDraft, Workfiles

__all__ = ["Translation", "choose_engine", "translate"]

_WORTH_ASKING_AGAIN = 0.5
"""The confidence of a finding from which the model is asked for its paragraph again."""


def translate(
    book: StrPath | Analysis,
    output: StrPath | None = None,
    *,
    draft: StrPath | None = None,
    draft_encoding: str | None = None,
    server: str | None = None,
    requests: StrPath | None = None,
    model: str | Engine | None = None,
    chapters: str | None = None,
    voices: StrPath | None = None,
    glossary: StrPath | None = None,
    cache: StrPath | None = None,
    cast_only: bool = False,
    rewrite: bool = False,
    clean: bool = False,
    vertical: bool = False,
    progress: Progress = quietly,
) -> Translation:
    """Translate an English book, or its analysis, and write it to `output` if that is given.

    The draft is the file `draft`; or else `model` makes it, on `server`, through files in the
    folder `requests`, or on this machine. `model` may also be an engine, such as a `Server` with
    settings of its own. A model's `glossary`, `cache` and cast file are by default beside the
    output, and named after the book. `chapters` is a choice such as "3-5". With `rewrite`, every
    line is revoiced, even in a draft that has voices of its own. The decisions made at the desk are
    obeyed. A Word file tracks the changes to `draft` unless it is to be `clean`, and an EPUB may be
    `vertical`.

    Raises `Waiting` while request files lack replies, and with `cast_only`, once the cast is
    saved. A paragraph on which the model fails raises nothing: see `Translation.untranslated`.
    """
    if draft is not None and (cast_only or (server, requests, model, cache) != (None,) * 4):
        raise KowairoError("A draft needs no server, model or cache; give one or the other.")
    origin = None if isinstance(book, Analysis) else Path(book)
    target = None if output is None else Path(output)
    inputs = [Path(path) for path in (origin, draft, voices, glossary, cache) if path is not None]
    if target:
        outputs.check(target, inputs)
    for name, is_set, suffix in ("clean", clean, ".docx"), ("vertical", vertical, ".epub"):
        if is_set and not (target and target.suffix.lower() == suffix):
            raise KowairoError(f"--{name} applies only to an output that ends in {suffix}.")
    options = outputs.Options(None if draft is None else Path(draft), origin, clean, vertical)
    if draft is not None:
        made = read_draft(Path(draft), draft_encoding)
        spellings = glossaries.load(Path(glossary)) if glossary else Glossary()
        settings = _with_settings(_analysis(book, progress, names_parts=True), voices)
        analysis, spellings = settings.analysis, spellings.with_terms(settings.terms)
        within = _spans(analysis, chapters)
        translation = revoiced(analysis, made, spellings, settings, rewrite, progress, within)
        return outputs.write(translation, target, options) if target else translation
    from kowairo.translation.sources import ModelDraft

    paths = _workfiles(origin, target, glossary, cache)
    files.check_output(paths.glossary, *map(Path, filter(None, [origin, voices])))
    if model is None or isinstance(model, str):
        model = choose_engine(server, model, requests)
    source = ModelDraft(model, paths)
    analysis = _analysis(book, progress)
    within = _spans(analysis, chapters)
    analysis = source.cast(analysis, _with_settings(analysis, voices), progress)
    settings = _with_settings(analysis, voices)  # Casting may have merged some characters.
    if cast_only:
        raise Waiting(" ".join([*source.notes, "To translate, leave out --cast-only."]))
    translation = by_model(settings.analysis, source, within, progress, settings, rewrite=rewrite)
    return outputs.write(translation, target, options) if target else translation


def by_model(
    analysis: Analysis,
    source: "ModelDraft",
    within: Sequence[Span] | None = None,
    progress: Progress = quietly,
    settings: VoicesFile | None = None,
    *,
    rewrite: bool = False,
) -> Translation:
    """Translate a book that is already cast, or some spans of it, asking again where it drifts."""
    story = excerpt(analysis, within) if within else analysis
    voices = settings or VoicesFile(analysis=analysis)
    checked: list[Translation] = []

    def check(draft: Draft) -> list[tuple[Span, str]]:
        checked.append(revoiced(story, draft, source.glossary, voices, rewrite))
        findings = (f for f in checked[0].findings if f.confidence >= _WORTH_ASKING_AGAIN)
        # A misspelled name is mended here, with no request.
        return [(f.span, f.reason) for f in findings if f.kind not in ("name", "spelling", "term")]

    draft = source.draft(analysis, within, check, progress)
    if checked and checked[0].draft == draft.book:
        notes = (*checked[0].notes, *draft.notes)
        return replace(checked[0], untranslated=draft.untranslated, notes=notes)
    return revoiced(story, draft, source.glossary, voices, rewrite, progress)


def choose_engine(
    server: str | None, model: str | None, requests: StrPath | None = None, **settings: Any
) -> Engine:
    """Return the server or request files, or else a local model. `settings` are a `Server`'s."""
    if server is not None and requests is not None:
        raise KowairoError("Give either --server or --requests, not both.")
    if server is None and (unused := settings.keys() - ({"batch"} if requests else set())):
        raise KowairoError(f"--{min(unused)} applies only with --server.")
    if requests is not None:
        from kowairo.translation.request_files import RequestFiles

        return RequestFiles(requests, model, **settings)
    if server is None:
        from kowairo.translation.local import DEFAULT, LocalModel

        return LocalModel(model or DEFAULT)
    from kowairo.translation.server import Server

    if not (model and model.strip()):
        raise KowairoError("Name the server's model with --model.")
    return Server(server, model, **settings)


def _workfiles(
    book: Path | None, output: Path | None, glossary: StrPath | None, cache: StrPath | None
) -> "Workfiles":
    from kowairo.translation.sources import Workfiles

    stem = (book or output or Path("book")).stem.removesuffix(".kowairo")
    folder = output.parent if output else Path()
    return Workfiles(
        Path(glossary or folder / f"{stem}.glossary.tsv"),
        folder / f"{stem}.cast.toml",
        Path(cache or folder / f"{stem}.cache.sqlite"),
    )


def _spans(analysis: Analysis, chapters: str | None) -> list[Span] | None:
    if chapters is None:
        return None
    return [analysis.chapters[index].span for index in choose_chapters(analysis, str(chapters))]


def _with_settings(analysis: Analysis, voices: StrPath | None) -> VoicesFile:
    return VoicesFile(analysis=analysis) if voices is None else read_voices(voices, analysis)


def _analysis(
    book: StrPath | Analysis, progress: Progress, *, names_parts: bool = False
) -> Analysis:
    """With `names_parts`, log what is left out of a book. A model's draft has its own note."""
    if isinstance(book, Analysis):
        analysis = book
    elif is_analysis(Path(book)):
        analysis = storage.load(book)
    else:
        analysis, messages = analyzed(Path(book), progress, save=False)
        for message in messages:
            logging.getLogger("kowairo").warning("%s", message)
        if analysis.encoding and analysis.language == "en":
            remark = decoding.remark(book, analysis.encoding, "kowairo analyze --encoding")
            logging.getLogger("kowairo").warning(remark)
        if names_parts and analysis.left_out:
            logging.getLogger("kowairo").warning(parts.describe(analysis))
    if analysis.language != "en":
        raise KowairoError(
            "This book is already in Japanese; give the English book, and this one as --draft."
        )
    return with_current_voices(analysis)
