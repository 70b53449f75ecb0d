"""Find a book's dialogue and cast, and say who speaks each line."""

import argparse
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import kowairo
from kowairo.cli.display import print_table, progress_bar, say

_SHOWN, _ASKED = 30, 4
_LONG_BYTES = 100_000
_WITH_ARTICLE = {"child": "a child", "adult": "an adult"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "book", type=Path, metavar="BOOK", help="text, EPUB, HTML, Markdown or DOCX"
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="OUT.json",
        help="the analysis file (default: the book's name with .kowairo.json, in this folder)",
    )
    parser.add_argument("--cast", type=Path, metavar="CAST.json", help="characters that you know")
    parser.add_argument("--fast", action="store_true", help="quicker, and a little less accurate")
    add_method(parser)
    parser.add_argument(
        "--encoding", metavar="NAME", help="of a book that is not Unicode, such as cp1252 or cp932"
    )
    for option, effect in (("--include", "put into"), ("--exclude", "take out of")):
        parser.add_argument(
            option,
            action="append",
            default=[],
            metavar="PART",
            help=f"a part to {effect} the story, by its title or first words; kept on a rerun",
        )


def add_method(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--method",
        choices=("learned", "label-free", "paper"),
        default="learned",
        help="label-free uses no trained weights and no cast list; paper is the published method "
        "that it improves on, and needs the paper extra (default: learned)",
    )


def run(args: argparse.Namespace) -> None:
    from kowairo.processes import ahead, limit_blas_threads

    limit_blas_threads()
    output = args.output or Path(f"{args.book.stem}.kowairo.json")
    order = _Order(str(args.book), str(output), args.encoding, args.include, args.exclude)
    # A novel is read by a second process, while this one imports the libraries and the weights.
    is_long = args.book.is_file() and args.book.stat().st_size > _LONG_BYTES
    read = ahead(_read, order) if is_long else lambda: None

    from kowairo import readers
    from kowairo.corrections.saving import save_over
    from kowairo.files import storage

    storage.check_output(output, args.book, *filter(None, [args.cast]))
    with progress_bar() as progress:
        from kowairo import pipeline

        progress("Reading", 0.0)
        if is_long:
            pipeline.warm_up(args.fast, args.method)
        book, quotes = read() or _read(order)
        analysis = pipeline.attribute(
            book, quotes, cast=args.cast, fast=args.fast, method=args.method, progress=progress
        )
    analysis, messages = save_over(analysis, output)
    _report(analysis)
    say(*readers.remarks(book, args.book), *_choices(book), *messages, f"Wrote {output}")


class _Order(NamedTuple):
    book: str
    output: str
    encoding: str | None
    include: list[str]
    exclude: list[str]


def _read(order: _Order) -> "tuple[kowairo.Book, list[kowairo.Quote]]":
    """Read the book with the choices made now, and those that its last analysis records."""
    from kowairo import readers
    from kowairo.errors import KowairoError
    from kowairo.files import storage
    from kowairo.quotes import find_quotes
    from kowairo.readers import parts

    path, earlier = Path(order.book), storage.choices(Path(order.output))
    choices = parts.revised(earlier, order.include, order.exclude)
    if order.encoding:
        book = readers.read(path, order.encoding, include=choices.include, exclude=choices.exclude)
    else:
        book = readers.reread(path, replace(choices, encoding=earlier.encoding))
    for name in parts.unmatched(book):
        if name in (*order.include, *order.exclude):
            raise KowairoError(f"No part of {path} has the title or first words “{name}”.")
    return book, find_quotes(book)


def _choices(book: "kowairo.Book") -> list[str]:
    from kowairo.readers.parts import unmatched

    choices, lost = book.choices, unmatched(book)
    lines = [f"Read as {book.encoding}, as you asked."] * bool(book.encoding and choices.encoding)
    for verb, names in (("Put in", choices.include), ("Taken out", choices.exclude)):
        if found := [f"“{name}”" for name in names if name not in lost]:
            lines.append(f"{verb}, as you asked: {', '.join(found)}.")
    if book.left_out and not (choices.include or choices.exclude):
        lines.append("To put a part in or out, name it with --include or --exclude.")
    return lines + [f"The part “{name}” that you once named is no longer there." for name in lost]


def _report(analysis: "kowairo.Analysis") -> None:
    lines = Counter(quote.speaker for quote in analysis.quotes)
    doubtful = Counter(quote.speaker for quote in analysis.quotes if quote.doubtful)
    speakers = [character for character in analysis.characters if lines[character.id]]
    rows = [
        (
            c.name,
            lines[c.id],
            doubtful[c.id],
            ", ".join(trait for trait in (c.gender, c.age) if trait != "unknown"),
            ", ".join([alias for alias in c.aliases if alias != c.name][:3]),
        )
        for c in speakers[:_SHOWN]
    ]
    if rest := [c.id for c in speakers[_SHOWN:]]:
        totals = (sum(counts[id] for id in rest) for counts in (lines, doubtful))
        rows.append((f"{len(rest)} more", next(totals), next(totals), "", ""))
    if speakers:
        rows += [("(no speaker)", lines[None], doubtful[None], "", "")] * bool(lines[None])
        print_table(["Character", "Lines", "Doubtful", "", "Also called"], rows, sys.stderr)
        say("")
    say(
        f"Lines of speech: {lines.total():,}. Speakers: {len(speakers):,}. "
        f"Doubtful lines: {doubtful.total():,}.",
        *analysis.notes,
        *_questions(analysis),
    )


def _questions(analysis: "kowairo.Analysis") -> list[str]:
    from kowairo.corrections.queue import open_questions

    cast = {character.id: character for character in analysis.characters}
    lines = []
    for question in open_questions(analysis)[:_ASKED]:
        who, other = cast[question.character], cast.get(question.other or "")
        if question.kind == "duplicate" and other:
            asked = f"Are {who.name} and {other.name} two people?"
        elif question.kind == "narrator":
            title = analysis.chapters[question.chapters[0]].title
            asked = f"Does {who.name} take over as narrator at “{title}”?"
        elif (value := getattr(who, question.kind)) == "unknown":
            asked = f"Is {who.name}'s {question.kind} left open?"
        else:
            asked = f"Is {who.name} {_WITH_ARTICLE.get(value, value)}?"
        odds = f"{question.confidence:.0%} sure ({question.evidence})"
        lines.append(f"  {asked} {odds}; {question.lines:,} lines.")
    return ["Worth checking first, with `kowairo review`:", *lines] if lines else []
