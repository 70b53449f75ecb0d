"""Translate Japanese works into English, to make pairs for training the voice model."""

import argparse
import sys
from pathlib import Path

from kowairo.cli.display import progress_bar
from kowairo.cli.translate import add_engine, engine_of, retry_advice
from kowairo.errors import KowairoError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="AOZORA_DIR", help="*.txt works, at any depth")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="PAIRS_DIR")
    parser.add_argument(
        "--turns", type=int, metavar="N", help="of a play, translate only N turns for each speaker"
    )
    add_engine(parser, "cache.sqlite in PAIRS_DIR")


def run(args: argparse.Namespace) -> None:
    from kowairo.training.backtranslation import MARK, backtranslate

    with progress_bar() as progress:
        found = backtranslate(
            args.folder, args.output, engine_of(args), args.cache, progress, turns=args.turns
        )
    for work in found:
        if work.skipped:
            print(f"Skipped: {work.skipped}", file=sys.stderr)
    works = [work for work in found if not work.skipped]
    if not works:
        raise KowairoError(f"{args.folder} holds no Japanese work that can be read.")
    paragraphs = sum(work.paragraphs for work in works)
    print(
        f"Works: {len(works):,}. Paragraphs: {paragraphs:,}. Wrote {args.output}", file=sys.stderr
    )
    if missing := sum(work.untranslated for work in works):
        raise KowairoError(
            f"Paragraphs not translated: {missing:,}. They are marked {MARK}, or left out of a "
            f"play's sample; {retry_advice(args)}"
        )
