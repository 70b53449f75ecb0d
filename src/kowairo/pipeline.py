"""The order of the stages, for a new analysis and for deciding again after a correction."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Literal, get_args

from kowairo import __version__, dialogue, readers
from kowairo.analysis import Analysis, Character, Progress, Quote, quietly
from kowairo.book import Book, Chapter, Span
from kowairo.cast.castfile import load_cast
from kowairo.cast.characters import finish_characters
from kowairo.cast.discovery import find_cast
from kowairo.cast.listing import is_passer_by
from kowairo.cast.people import Cast
from kowairo.errors import KowairoError
from kowairo.files import StrPath
from kowairo.mentions import Reading, read
from kowairo.quotes import find_quotes
from kowairo.readers.language import name_of
from kowairo.speakers import learned, prior
from kowairo.speakers.decoder import Decoder
from kowairo.speakers.learned import Model
from kowairo.speakers.script import prepare, volumes
from kowairo.voices.inference import give_voices

Method = Literal["learned", "label-free", "paper"]

_JAPANESE = "This book is in Japanese: its quotes are found, but speakers only in English books."


@contextmanager
def _without_collection() -> Iterator[None]:
    """Pause the cycle collector, which would spend a tenth of the time and find nothing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_collection()
def analyze(
    book: StrPath | Book,
    *,
    cast: StrPath | Sequence[Character] | None = None,
    fast: bool = False,
    method: Method = "learned",
    weights: StrPath = learned.SHIPPED,
    progress: Progress = quietly,
) -> Analysis:
    """Find a book's quotes and its cast, and say who speaks each line.

    `cast` is a cast file or a list of characters; whoever it lacks is still found. `fast` trades
    a little accuracy for speed. `method="label-free"` uses no trained weights and takes no cast;
    `"paper"` is the published method that it improves on. Raises `KowairoError` for a file that
    cannot be analysed.
    """
    progress("Reading", 0.0)
    book = book if isinstance(book, Book) else readers.read(book)
    return attribute(
        book,
        find_quotes(book),
        cast=cast,
        fast=fast,
        method=method,
        weights=weights,
        progress=progress,
    )


@_without_collection()
def attribute(
    book: Book,
    found: Sequence[Quote],
    *,
    cast: StrPath | Sequence[Character] | None,
    fast: bool,
    method: Method,
    weights: StrPath = learned.SHIPPED,
    progress: Progress,
) -> Analysis:
    """Do the rest of `analyze`, once a book is read and its quotes are found."""
    _check_method(method, has_cast=cast is not None)
    listed = load_cast(cast) if isinstance(cast, str | PathLike) else cast or ()
    if book.language not in ("en", "ja"):
        raise KowairoError(f"This book is in {name_of(book.language)}; Kowairo analyses English.")
    quotes = list(found)
    if book.language == "ja":
        return replace(_assemble(book, tuple(listed), quotes, method), notes=(_JAPANESE,))
    progress("Finding the cast", 0.05)
    if method == "paper":
        return _by_the_paper(book, quotes)
    trained = learned.load(Path(weights)) if method == "learned" else None
    reading, people = _with_cast(book, quotes, listed, trained)
    for run, decoder in _decoders(reading, people, trained, fast, progress):
        quotes[run.start : run.stop] = decoder.settle()
        del decoder  # Its tables are large, and the next volume's are about to be made.
    analysis = _finish(reading, people, quotes, method, trained)
    if not trained:
        return analysis  # Voices need trained weights, so whatever uses them adds them.
    progress("Finding voices", 0.95)
    return give_voices(replace(analysis, notes=_unused(listed, analysis)))


def warm_up(fast: bool, method: Method) -> None:
    """Load all that `attribute` will need, by analysing one line, while there is time to spare."""
    text = '"Yes," said Ann.'
    whole = Span(0, len(text))
    book = Book(text=text, chapters=(Chapter(title="", span=whole),), paragraphs=(whole,))
    attribute(
        book, [Quote(spans=(Span(1, 5),))], cast=None, fast=fast, method=method, progress=quietly
    )


class Decider:
    """Decides conversations again once the user has confirmed some speakers.

    It is prepared from an analysis's text, spans and cast, and serves until one of those changes.
    """

    def __init__(self, analysis: Analysis, weights: StrPath = learned.SHIPPED) -> None:
        self._decoders: list[tuple[range, Decoder]] = []
        if analysis.language == "en":
            # Passers-by are found again under the same ids; listed, each would claim every "man".
            listed = [c for c in analysis.characters if not is_passer_by(c)]
            trained = learned.load(Path(weights)) if analysis.method == "learned" else None
            reading, cast = _with_cast(analysis, analysis.quotes, listed, trained)
            merged = {id: kept.id for kept in analysis.corrections.cast for id in kept.merged}
            heirs = merged | {character.id: character.id for character in analysis.characters}
            narrators = [chapter.narrator for chapter in analysis.chapters]
            cast = cast.joined(heirs).narrated_by(reading, narrators)
            self._decoders += _decoders(reading, cast, trained)
        for _, decoder in self._decoders:
            decoder.offer_only({character.id for character in analysis.characters})

    def redecide(self, analysis: Analysis, around: Iterable[int]) -> Analysis:
        """Decide again the unconfirmed quotes in conversation with those at some indexes."""
        quotes = list(analysis.quotes)
        conversations = dialogue.conversations(analysis)
        done: set[int] = set()
        for index in sorted(around):
            if not {index - 4, index + 4} <= done:
                within = next(run for run in conversations if index in run)
                decided = self._reconsider(quotes, index, within)
                for number, quote in decided.items():
                    quotes[number] = quote
                done.update(decided)
        return replace(analysis, quotes=tuple(quotes))

    def _reconsider(self, quotes: Sequence[Quote], index: int, within: range) -> dict[int, Quote]:
        for run, decoder in self._decoders:
            if index in run:
                first = run.start
                near = range(max(within.start, first) - first, min(within.stop, run.stop) - first)
                decided = decoder.reconsider(quotes[first : run.stop], index - first, near)
                return {first + number: quote for number, quote in decided.items()}
        return {}


def _unused(listed: Sequence[Character], analysis: Analysis) -> tuple[str, ...]:
    """Name the bare entries with no line: misspelled, perhaps, or taken to be another entry."""
    speakers = {quote.speaker for quote in analysis.quotes}
    spoken = {character.name for character in analysis.characters if character.id in speakers}
    names = ", ".join(c.name for c in listed if not c.aliases and c.name not in spoken)
    return (f"No line was given to these entries of the cast list: {names}.",) if names else ()


def _check_method(method: str, has_cast: bool) -> None:
    if method not in get_args(Method):
        raise KowairoError(f"There is no method {method!r}; choose {', '.join(get_args(Method))}.")
    if has_cast and method != "learned":
        raise KowairoError(f"The {method} method finds the cast itself, so it takes no cast list.")


def _decoders(
    reading: Reading,
    cast: Cast,
    trained: Model | None,
    fast: bool = False,
    progress: Progress = quietly,
) -> Iterator[tuple[range, Decoder]]:
    """Yield a decoder for each volume where anyone might speak; label-free with no model."""

    def report(run: range, done: float) -> None:
        share = (run.start + done * len(run)) / len(reading.tags)
        progress("Finding speakers", 0.3 + 0.65 * share)

    for run, part, people in volumes(reading, cast):
        if run and people.people:
            report(run, 0)
            if trained:
                yield (
                    run,
                    learned.decoder(prepare(part, people), trained, fast, partial(report, run)),
                )
            else:
                yield run, prior.decoder(prepare(part, people))


def _by_the_paper(book: Book, quotes: Sequence[Quote]) -> Analysis:
    try:
        from kowairo.speakers.paper import PaperMethod
        from kowairo.speakers.paper.features import Parser
    except ModuleNotFoundError as error:
        raise KowairoError(
            "The paper's method needs an extra: in Kowairo's folder, run pip install '.[paper]'."
        ) from error

    parser = Parser(book)
    reading = read(book, quotes, subject_of=parser.subject_of)
    people = find_cast(reading)
    if quotes and people.people:
        quotes = PaperMethod(reading, people, parser).settle()
    return _finish(reading, people, quotes, "paper", None)


def _with_cast(
    book: Book, quotes: Sequence[Quote], listed: Sequence[Character], trained: Model | None
) -> tuple[Reading, Cast]:
    names = [name for character in listed for name in (character.name, *character.aliases)]
    reading = read(book, quotes, names, nouns=trained.cast.nouns if trained else ())
    return reading, find_cast(reading, listed, trained.cast if trained else None)


def _finish(
    reading: Reading, cast: Cast, quotes: Sequence[Quote], method: Method, trained: Model | None
) -> Analysis:
    book = reading.document.book
    chapters = tuple(
        replace(chapter, narrator=None if teller is None else cast.people[teller].character.id)
        for chapter, teller in zip(book.chapters, cast.narrators, strict=True)
    )
    characters, questions = finish_characters(
        reading, cast, quotes, trained.cast if trained else None
    )
    analysis = _assemble(replace(book, chapters=chapters), characters, quotes, method)
    return replace(analysis, questions=questions)


def _assemble(
    book: Book, characters: tuple[Character, ...], quotes: Sequence[Quote], method: Method
) -> Analysis:
    layout = {field.name: getattr(book, field.name) for field in fields(Book)}
    return Analysis(
        **layout,
        kowairo_version=__version__,
        method=method,
        characters=characters,
        quotes=tuple(quotes),
    )
