"""Analyse every book under a folder, and write tables and a map of the voices."""

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from kowairo.cli.display import printable, progress_bar
from kowairo.errors import KowairoError

if TYPE_CHECKING:
    from kowairo.library.building import Built, Status

_LOG_SECONDS = 15
_MOST_LEFT_OUT = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("books", type=Path, metavar="BOOKS_DIR", help="a folder of books")
    parser.add_argument(
        "-o", "--output", required=True, type=Path, metavar="DIR", help="the library's folder"
    )
    parser.add_argument("--fast", action="store_true", help="quicker, and a little less accurate")
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="use this Dask cluster, such as tcp://host:8786"
    )
    parser.add_argument(
        "--workers", type=int, metavar="N", help="books at a time here (default: one to a core)"
    )
    parser.add_argument(
        "--timeout",
        type=float,
        default=600,
        metavar="SECONDS",
        help="give up on a book after this long (default: 600)",
    )


def run(args: argparse.Namespace) -> None:
    from kowairo.library.building import build_library

    with _progress() as progress:
        built = build_library(
            args.books,
            args.output,
            fast=args.fast,
            scheduler=args.scheduler,
            workers=args.workers,
            timeout=args.timeout,
            progress=progress,
        )
    for line in _report(built, args.output):
        print(printable(line), file=sys.stderr)
    if not built.books:
        raise KowairoError(f"None of the books under {args.books} could be analysed.")


@contextmanager
def _progress() -> Iterator[Callable[["Status"], None]]:
    """Move a bar on a terminal. A log, which is where a long run's messages go, gets lines."""
    last_kind, last_time = None, 0.0

    def log(status: "Status") -> None:
        nonlocal last_kind, last_time
        kind = status.workers > 0, status.seconds_left is None, status.done == status.total
        if kind != last_kind or time.monotonic() - last_time >= _LOG_SECONDS:
            last_kind, last_time = kind, time.monotonic()
            print(_describe(status), file=sys.stderr, flush=True)

    with progress_bar() as bar:
        yield (lambda status: bar(_describe(status), status.share)) if sys.stderr.isatty() else log


def _describe(status: "Status") -> str:
    said = [f"{status.done:,} of {status.total:,} books"]
    if status.failed:
        said.append(f"{status.failed:,} failed")
    if status.done == status.total:
        said.append("writing the tables and the map")
    elif not status.workers:
        said.append("waiting for a worker")
    elif status.seconds_left is not None:
        said.append(f"about {_duration(status.seconds_left)} left")
    return ", ".join(said)


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def _report(built: "Built", output: Path) -> Iterator[str]:
    # Nearly every book has a title page or a licence, which would bury the other messages.
    left_out = [remark for remark in built.remarks if remark.text.startswith("Left out")]
    unsaid = set(left_out[_MOST_LEFT_OUT:])
    yield from (f"{r.source}: {r.text}" for r in (*built.remarks, *built.notes) if r not in unsaid)
    if unsaid:
        yield f"More books with parts left out: {len(unsaid):,}. See left_out in each analysis."
    yield from (f"Failed: {source}: {cause}" for source, cause in built.failures)
    yield (
        f"Analysed: {built.analysed:,}. Already done: {len(built.books) - built.analysed:,}. "
        f"Failed: {len(built.failures):,}."
        + f" Files that are not books: {built.other_files:,}."
        * bool(built.other_files)
    )
    if built.removed:
        yield (
            f"Books that have gone: {len(built.removed):,}. They are out of the tables, but their "
            f"analyses are kept, such as {output / 'analyses' / built.removed[0].name}."
        )
    if built.books:
        yield f"The tables are in {output}, and the map is {output / 'map.html'}"
