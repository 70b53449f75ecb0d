"""Check and correct an analysis in the browser."""

import argparse
import sys
from contextlib import suppress
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("analysis", type=Path, metavar="ANALYSIS", help="an analysis file")
    parser.add_argument("--port", type=int, help="the port to use (default: 8730, or any free one)")
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")


def run(args: argparse.Namespace) -> None:
    from kowairo.review.server import review_analysis

    # A keystroke's request must not wait on the thread that is preparing the model.
    sys.setswitchinterval(0.0005)
    running = review_analysis(args.analysis, port=args.port, browser=not args.no_browser)
    with running, suppress(KeyboardInterrupt):
        print(running.url, flush=True)
        print(f"Corrections are saved to {args.analysis} at once. Ctrl-C stops.", file=sys.stderr)
        running.wait()
