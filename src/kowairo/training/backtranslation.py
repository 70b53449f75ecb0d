"""Paired works by back-translation."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from kowairo import files, readers
from kowairo.book import Book
from kowairo.errors import KowairoError
from kowairo.files import StrPath, outputs
from kowairo.japanese.morphology import is_old_kana
from kowairo.readers import decoding
from kowairo.readers.blocks import one_line
from kowairo.training import plays
from kowairo.translation import layout
from kowairo.translation.batches import Translator
from kowairo.translation.cache import Cache
from kowairo.translation.engine import ChatEngine, Engine, Pending
from kowairo.translation.prompts import INTO_ENGLISH, SourceParagraph

MARK = "[untranslated]"
_COLUMNS = (
    *("slug", "title_ja", "author", "translator_ja", "original_language", "en_source"),
    *("ja_source", "kana", "work_group", "paragraphs", "untranslated"),
)


class Work(NamedTuple):
    source: Path
    paragraphs: int = 0
    untranslated: int = 0
    skipped: str = ""
    """Why the file was passed over, if it was."""


def backtranslate(
    folder: StrPath,
    output: StrPath,
    engine: Engine,
    cache: StrPath | None = None,
    progress: Callable[[str, float], None] = lambda stage, done: None,
    *,
    turns: int | None = None,
) -> list[Work]:
    """Translate each Japanese work under `folder`, and write the two texts as a folder of pairs.

    The English has the story's paragraphs, one for one. A second run asks only for what is missing.
    With `turns`, only so many of each speaker's turns in a play are translated, into `<slug>.tsv`.
    """
    if turns is not None and turns < 1:
        raise KowairoError("The number of turns must be 1 or more.")
    output = Path(output)
    sources = _sources(Path(folder), output)
    rows = _earlier_rows(output / "index.tsv")
    files.make_folder(output)
    finished, works = Cache(Path(cache or output / "cache.sqlite")), []

    def is_listed(path: Path) -> bool:
        return path.name == "index.tsv" or path.parent.name in rows

    for slug, source in sources.items():
        try:
            book = _read(source)
        except KowairoError as error:
            works.append(Work(source, skipped=str(error)))
            continue
        if turns and plays.sample(plays.turns_of(book), turns):
            with suppress(Pending):
                lines, failed = plays.translate(
                    book, turns, engine, finished, partial(progress, slug)
                )
                table = plays.as_table(lines).encode()
                outputs.write({output / f"{slug}.tsv": table}, signature=plays.is_table)
                works.append(Work(source, len(lines) + failed, failed))
            continue
        pair = output / slug / "ja.txt", output / slug / "en.txt"
        for path in filter(Path.exists, pair):
            outputs.check(path, signature=is_listed)
        passages = _passages(book)
        outcome = Translator(passages, INTO_ENGLISH, engine, finished).translate(
            partial(progress, slug)
        )
        if len(outcome.translations) + len(outcome.failures) < len(passages):
            continue  # Its requests are pending.
        english = (outcome.translations.get(index, MARK) for index in range(len(passages)))
        works.append(Work(source, len(passages), len(outcome.failures)))
        rows[slug] = _row(slug, book, works[-1], engine)
        texts = decoding.read(source).text, "\n\n".join(english) + "\n"
        contents = dict(zip(pair, texts, strict=True))
        contents[output / "index.tsv"] = "\n".join(["\t".join(_COLUMNS), *rows.values(), ""])
        files.make_folder(output / slug)
        outputs.write({path: text.encode() for path, text in contents.items()}, signature=is_listed)
        if outcome.was_cut_off:
            raise KowairoError(plays.CUT_OFF)
    if isinstance(engine, ChatEngine):
        engine.flush()
    return works


def _passages(book: Book) -> list[SourceParagraph]:
    blocks = (block for part in layout.parts(book) if part.is_chapter for block in part.blocks)
    # A hard-wrapped line of Japanese joins the next with no space.
    return [SourceParagraph(text=one_line(b.span.of(book.text).replace("\n", ""))) for b in blocks]


def _row(slug: str, book: Book, work: Work, engine: Engine) -> str:
    kana = "old" if is_old_kana(book.text) else "modern"
    # The author stands as the translator too, since the habits of the Japanese are theirs.
    credits = (book.title, book.author, book.author, "ja", f"model:{engine.name}", work.source.name)
    cells = (slug, *credits, kana, slug, work.paragraphs, work.untranslated)
    return "\t".join(one_line(str(cell)) for cell in cells)


def _sources(folder: Path, output: Path) -> dict[str, Path]:
    found = [path for path in sorted(folder.rglob("*")) if path.suffix.lower() == ".txt"]
    if not found:
        raise KowairoError(f"{folder} is not a folder that holds .txt files.")
    if output.resolve().is_relative_to(folder.resolve()):
        raise KowairoError(f"{output} is inside {folder}; put the pairs somewhere else.")
    sources: dict[str, Path] = {}
    for path in found:
        slug = one_line("_".join(path.relative_to(folder).with_suffix("").parts))
        if sources.setdefault(slug, path) != path:
            raise KowairoError(f"{path} and {sources[slug]} would both be {slug}; rename one.")
        files.refuse_overwrite(output / slug / "ja.txt", path)
    return sources


def _read(source: Path) -> Book:
    book = readers.read(source)
    if book.language != "ja":
        raise KowairoError(f"{source} is not in Japanese.")
    return book


def _earlier_rows(index: Path) -> dict[str, str]:
    """Keep the works of earlier runs, and never replace the index of other pairs."""
    if not index.exists():
        return {}
    header, *rows = files.read_bytes(index).decode(errors="replace").splitlines() or [""]
    if header.split("\t") != list(_COLUMNS):
        raise KowairoError(f"{index} lists pairs of another kind; choose another folder.")
    return {row.partition("\t")[0]: row for row in rows}
