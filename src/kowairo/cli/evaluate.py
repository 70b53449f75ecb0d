"""Score Kowairo on a corpus with known answers."""

import argparse
import json
import sys
from pathlib import Path

from kowairo.cli.analyze import add_method
from kowairo.cli.display import print_table, progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    tasks = parser.add_subparsers(required=True, metavar="TASK")
    speakers = tasks.add_parser(
        "speakers", help="who speaks each line, on a folder in PDNC's layout"
    )
    speakers.add_argument("folder", type=Path, metavar="PDNC_DIR")
    speakers.add_argument("--json", action="store_true", help="print the figures as JSON")
    speakers.add_argument("--with-cast", action="store_true", help="give it each novel's cast list")
    speakers.add_argument("--fast", action="store_true", help="score the quick model")
    add_method(speakers)
    speakers.add_argument(
        "--folds",
        type=Path,
        metavar="DIR",
        help="score each novel with the weights in DIR/<its fold>",
    )


def run(args: argparse.Namespace) -> None:
    from kowairo.evaluate.speakers import evaluate_speakers

    with progress_bar() as progress:
        scores = evaluate_speakers(
            args.folder,
            with_cast=args.with_cast,
            fast=args.fast,
            method=args.method,
            folds=args.folds,
            progress=progress,
        )
    if args.json:
        extra = {"novels": scores.novels, "seen_in_training": scores.seen_in_training}
        print(json.dumps(scores.overall | extra, indent=1))
    else:
        rows = [*scores.novels.items(), ("all", scores.overall)]
        print_table(["novel", *scores.overall], [(n, *f.values()) for n, f in rows], sys.stdout)
    if scores.seen_in_training:
        print(
            f"The weights were trained on {len(scores.seen_in_training)} of these novels, "
            "so this is not a measure of accuracy; see --folds.",
            file=sys.stderr,
        )
