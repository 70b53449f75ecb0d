"""From an English book to a Japanese one: a draft, and then each character's voice."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from kowairo import files
from kowairo.align import align
from kowairo.align.records import Alignment
from kowairo.analysis import Analysis
from kowairo.book import Span
from kowairo.errors import KowairoError
from kowairo.files import StrPath, storage
from kowairo.revoice import revoice
from kowairo.translation import layout, outputs
from kowairo.translation.drafts import check_match, with_chapters, with_title
from kowairo.translation.engine import Engine
from kowairo.translation.glossary import Glossary, merge, respell
from kowairo.translation.records import Draft, Progress, Translation
from kowairo.translation.sources import MARK, DraftFile, ModelDraft, Source
from kowairo.voices.inference import with_current_voices
from kowairo.voices.overrides import load_voices, override

__all__ = ["Translation", "choose_engine", "translate"]


def translate(
    book: StrPath | Analysis,
    output: StrPath | None = None,
    *,
    draft: StrPath | None = None,
    server: str | None = None,
    model: str | Engine | None = None,
    voices: StrPath | None = None,
    glossary: StrPath | None = None,
    cache: StrPath | None = None,
    progress: Progress = lambda stage, done: None,
) -> Translation:
    """Translate an English book, or its analysis, and write it to `output` if that is given.

    The draft is the file `draft`; or else `model` makes it, on `server` or on this machine.
    `model` may also be an engine, such as a `Server` with settings of its own. A model's
    `glossary` and `cache` are by default beside the output, and named after the book.
    A paragraph on which the model fails raises nothing: see `Translation.untranslated`.
    """
    if draft is not None and (server, model, cache) != (None, None, None):
        raise KowairoError("A draft needs no server, model or cache; give one or the other.")
    origin = None if isinstance(book, Analysis) else Path(book)
    target = None if output is None else Path(output)
    inputs = [Path(path) for path in (origin, draft, voices, glossary, cache) if path is not None]
    if target:
        outputs.check(target, inputs)
    source: Source
    if draft is not None:
        source = DraftFile(Path(draft), Path(glossary) if glossary else None)
    else:
        stem = (origin or target or Path("book")).stem.removesuffix(".kowairo")
        folder = target.parent if target else Path()
        names = Path(glossary or folder / f"{stem}.glossary.tsv")
        files.refuse_overwrite(names, *filter(None, [origin, Path(voices) if voices else None]))
        engine = choose_engine(server, model) if model is None or isinstance(model, str) else model
        source = ModelDraft(engine, names, Path(cache or folder / f"{stem}.cache.sqlite"))
    analysis = _analysis(book, progress)
    if voices is not None:
        analysis = override(analysis, load_voices(voices, analysis))
    made = source.draft(analysis, progress)
    translation = _revoiced(analysis, made, source.glossary, progress)
    return outputs.write(translation, target, made.path) if target else translation


def choose_engine(server: str | None, model: str | None, **settings: Any) -> Engine:
    """Return the server, if one is named, or else a local model. `settings` are a `Server`'s."""
    if server is None:
        from kowairo.translation.local import DEFAULT, LocalModel

        if settings:
            raise KowairoError(f"--{min(settings)} applies only with --server.")
        return LocalModel(model or DEFAULT)
    from kowairo.translation.server import Server

    if not (model and model.strip()):
        raise KowairoError("Name the server's model with --model.")
    return Server(server, model, **settings)


def _analysis(book: StrPath | Analysis, progress: Progress) -> Analysis:
    if isinstance(book, Analysis):
        analysis = book
    elif _is_analysis(Path(book)):
        analysis = storage.load(book)
    else:
        from kowairo.pipeline import analyze

        analysis = analyze(book, progress=progress)
    if analysis.language != "en":
        raise KowairoError(
            "This book is already in Japanese; give the English book, and this one as --draft."
        )
    return with_current_voices(analysis)


def _is_analysis(path: Path) -> bool:
    if path.suffix.lower() == ".json":
        return True
    with suppress(OSError):  # The reader will name the cause.
        if path.is_file():
            with path.open("rb") as file:
                return file.read(2) == b'{"'
    return False


def _revoiced(
    analysis: Analysis, draft: Draft, glossary: Glossary, progress: Progress
) -> Translation:
    progress("Aligning", 0)
    japanese = draft.book
    alignment = align(analysis, japanese, draft.beads)
    notes = []
    if draft.path:
        if (cut := with_chapters(japanese, analysis, alignment.beads)) is not japanese:
            japanese, alignment = cut, align(analysis, cut)
        notes = check_match(analysis, japanese, alignment, draft.path)
        japanese = with_title(japanese)
    progress("Revoicing", 0.5)
    revoicing = revoice(analysis, japanese, _without_english(alignment, japanese.text))
    rows = tuple(layout.rows(analysis, japanese, alignment.beads))
    translated = [row for row in rows if MARK not in row.japanese.of(japanese.text)]
    respellings = respell(analysis.text, japanese.text, translated, glossary)
    return Translation(
        analysis=analysis,
        draft=japanese,
        rows=rows,
        changes=merge(japanese.text, revoicing.changes, list(respellings)),
        flags=tuple(sorted(revoicing.flags, key=lambda flag: flag.span)),
        report=revoicing.report,
        untranslated=draft.untranslated,
        notes=(*draft.notes, *notes),
    )


def _without_english(alignment: Alignment, text: str) -> Alignment:
    """Leave out the speech of the paragraphs that were not translated."""
    if MARK not in text:
        return alignment

    def is_marked(span: Span) -> bool:
        return text.startswith(MARK, text.rfind("\n", 0, span.start) + 1)

    lines = tuple(line for line in alignment.lines if not any(map(is_marked, line.spans)))
    return replace(alignment, lines=lines)
