"""Check and correct an analysis, or a Japanese draft, in the browser."""

import argparse
import gc
import sys
from contextlib import suppress
from pathlib import Path

from kowairo.cli.display import progress_bar, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "analysis",
        type=Path,
        metavar="BOOK_OR_ANALYSIS",
        help="an analysis file, or a book, which is analysed first into BOOK.kowairo.json",
    )
    parser.add_argument("--port", type=int, help="the port to use (default: 8730, or any free one)")
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")
    desk = parser.add_argument_group("the translator's desk (the options are those of translate)")
    desk.add_argument(
        "--draft", type=Path, metavar="JAPANESE_FILE", help="the translation to work on"
    )
    desk.add_argument("--draft-encoding", metavar="NAME", help="if it is guessed wrongly")
    desk.add_argument("--voices", type=Path, metavar="FILE", help="a series' voices and terms")
    desk.add_argument("--glossary", type=Path, metavar="FILE", help="the spelling of each name")
    desk.add_argument("--rewrite", action="store_true", help="suggest a voice for every line")


def run(args: argparse.Namespace) -> None:
    from kowairo.processes import limit_blas_threads

    limit_blas_threads()
    # A keystroke's request must not wait on the thread that is preparing the model.
    sys.setswitchinterval(0.0005)
    # Nor on the cycle collector, whose full pass over a novel takes a tenth of a second.
    gc.set_threshold(100_000, 20, 100)
    with progress_bar() as progress:
        from kowairo.review.server import review_analysis

        running = review_analysis(
            args.analysis,
            draft=args.draft,
            draft_encoding=args.draft_encoding,
            voices=args.voices,
            glossary=args.glossary,
            rewrite=args.rewrite,
            port=args.port,
            browser=not args.no_browser,
            progress=progress,
        )
    with running, suppress(KeyboardInterrupt):
        print(running.url, flush=True)
        say(f"Your work is saved to {running.path} at once. Ctrl-C stops.")
        running.wait()
