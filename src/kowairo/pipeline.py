"""The order of the stages, for a new analysis and for deciding again after a correction."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Literal, get_args

from kowairo import dialogue, readers
from kowairo.analysis import Analysis, Character, Quote
from kowairo.book import Book
from kowairo.cast import find_cast
from kowairo.cast.joining import by_weights
from kowairo.cast.portraits import portray
from kowairo.castfile import load_cast
from kowairo.english.reading import Reading, read
from kowairo.errors import KowairoError
from kowairo.files import StrPath
from kowairo.people import Cast
from kowairo.quotes import find_quotes
from kowairo.readers.language import name_of
from kowairo.speakers import learned, model
from kowairo.speakers.decoder import Decoder
from kowairo.speakers.label_free import clustering
from kowairo.speakers.script import prepare

Progress = Callable[[str, float], None]
"""Told what is being done, and how much of the whole work is over, from 0 to 1."""

Method = Literal["learned", "label-free", "paper"]

_JAPANESE = "This book is in Japanese: its quotes are found, but speakers only in English books."


def _quietly(stage: str, done: float) -> None:
    pass


def analyze(
    book: StrPath | Book,
    *,
    cast: StrPath | Sequence[Character] | None = None,
    fast: bool = False,
    method: Method = "learned",
    weights: Path = model.SHIPPED,
    progress: Progress = _quietly,
) -> Analysis:
    """Find a book's quotes and its cast, and say who speaks each line.

    `cast` is a cast file or a list of characters; whoever it lacks is still found. `fast` trades
    a little accuracy for speed. `method="label-free"` uses no trained weights and takes no cast;
    `"paper"` is the published method that it improves on. Raises `KowairoError` for a file that
    cannot be analysed.
    """
    _check_method(method, has_cast=cast is not None)
    listed = (
        load_cast(cast)
        if isinstance(cast, str) or not isinstance(cast, Sequence | None)
        else cast or ()
    )
    progress("Reading", 0.0)
    book = book if isinstance(book, Book) else readers.read(book)
    if book.language not in ("en", "ja"):
        raise KowairoError(f"This book is in {name_of(book.language)}; Kowairo analyses English.")
    quotes = find_quotes(book)
    if book.language == "ja":
        return replace(_assemble(book, tuple(listed), quotes, notes=(_JAPANESE,)), method=method)
    progress("Finding the cast", 0.08)
    if method != "learned":
        return replace(_without_labels(book, quotes, method, progress), method=method)
    reading = read(book, quotes, _names(listed))
    trained = model.load(weights)
    people = find_cast(reading, listed, by_weights(trained.manifest.judge))
    if quotes and people.people:
        progress("Finding speakers", 0.25)
        decoder = learned.decoder(
            prepare(reading, people),
            trained,
            fast,
            lambda done: progress("Finding speakers", 0.4 + 0.55 * done),
        )
        quotes = decoder.settle()
    return _finish(reading, people, quotes)


def _check_method(method: str, has_cast: bool) -> None:
    if method not in get_args(Method):
        raise KowairoError(f"There is no method {method!r}; choose {', '.join(get_args(Method))}.")
    if has_cast and method != "learned":
        raise KowairoError(f"The {method} method finds the cast itself, so it takes no cast list.")


def _without_labels(
    book: Book, quotes: Sequence[Quote], method: Method, progress: Progress
) -> Analysis:
    if method == "paper":
        # Imported here, since it needs an extra.
        from kowairo.speakers.label_free.paper.clusters import PaperMethod
        from kowairo.speakers.label_free.paper.parser import Parser

        parser = Parser(book)
        reading = read(book, quotes, subject_of=parser.subject_of)
    else:
        parser, reading = None, read(book, quotes)
    people = find_cast(reading)
    progress("Finding speakers", 0.5)
    if quotes and people.people:
        clusters = (
            PaperMethod(reading, people, parser)
            if parser
            else clustering.decoder(prepare(reading, people))
        )
        quotes = clusters.settle()
    return _finish(reading, people, quotes)


class Decider:
    """Decides conversations again once the user has confirmed some speakers.

    It is prepared from an analysis's text, spans and cast, and serves until one of those changes.
    """

    def __init__(self, analysis: Analysis, weights: Path = model.SHIPPED) -> None:
        self._decoder: Decoder | None = None
        if analysis.language == "en" and analysis.quotes and analysis.characters:
            reading = read(analysis, analysis.quotes, _names(analysis.characters))
            script = prepare(
                reading, find_cast(reading, analysis.characters).only_listed().as_found()
            )
            if analysis.method == "learned":
                self._decoder = learned.decoder(script, model.load(weights), fast=False)
            else:
                self._decoder = clustering.decoder(script)

    def redecide(self, analysis: Analysis, around: Iterable[int]) -> Analysis:
        """Decide again the unconfirmed quotes in conversation with those at some indexes."""
        if self._decoder is None:
            return analysis
        quotes = list(analysis.quotes)
        conversations = dialogue.conversations(analysis)
        done: set[int] = set()
        for index in sorted(around):
            if not {index - 4, index + 4} <= done:
                within = next(run for run in conversations if index in run)
                for number, quote in self._decoder.reconsider(quotes, index, within).items():
                    quotes[number] = quote
                    done.add(number)
        return replace(analysis, quotes=tuple(quotes))


def _names(characters: Iterable[Character]) -> list[str]:
    return [name for character in characters for name in (character.name, *character.aliases)]


def _finish(reading: Reading, cast: Cast, quotes: Sequence[Quote]) -> Analysis:
    book = reading.document.book
    chapters = tuple(
        replace(chapter, narrator=None if teller is None else cast.people[teller].character.id)
        for chapter, teller in zip(book.chapters, cast.narrators, strict=True)
    )
    return _assemble(replace(book, chapters=chapters), portray(reading, cast, quotes), quotes)


def _assemble(
    book: Book,
    characters: tuple[Character, ...],
    quotes: Sequence[Quote],
    notes: tuple[str, ...] = (),
) -> Analysis:
    layout = {field.name: getattr(book, field.name) for field in fields(Book)}
    return Analysis(**layout, characters=characters, quotes=tuple(quotes), notes=notes)
