"""Write an analysis in a format that another tool reads."""

import argparse
from pathlib import Path

from kowairo.cli.display import say
from kowairo.export import FORMATS, export_analysis

_WALK_ON_LINES = 5
_NEXT_STEPS = {
    "alexandria": "Copy it into Alexandria's folder as annotated_script.json, and move any "
    "chunks.json out of there.",
    "audiobook-creator": "Copy both into Audiobook Creator's folder, and choose Multi-Voice.",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.epilog = "formats:\n" + "\n".join(
        f"  {name:19}{entry.summary}{'' if entry.suffix else ' (a folder)'}"
        for name, entry in FORMATS.items()
    )
    parser.add_argument("analysis", type=Path, metavar="ANALYSIS", help="an analysis file")
    parser.add_argument("--to", required=True, metavar="FORMAT", help="one of the formats below")
    parser.add_argument(
        "-o", "--output", required=True, type=Path, metavar="PATH", help="the file or folder"
    )
    parser.add_argument(
        "--character", metavar="NAME", help="for chat: the assistant (default: who speaks most)"
    )
    parser.add_argument(
        "--voices", type=Path, metavar="FILE", help="for ssml and polly: each character's voice"
    )
    group = parser.add_argument_group("for audiobook scripts")
    group.add_argument("--chapters", metavar="3-5,8", help="only these, by the book's own numbers")
    group.add_argument("--drop-tags", action="store_true", help='leave out a bare "she said"')
    group.add_argument(
        "--walk-ons",
        type=int,
        nargs="?",
        const=_WALK_ON_LINES,
        default=0,
        metavar="N",
        help=f"fold those with at most N lines (default: {_WALK_ON_LINES}) into a few voices",
    )
    group.add_argument(
        "--one-narrator", action="store_true", help="the narrator reads first-person narration too"
    )


def run(args: argparse.Namespace) -> None:
    from kowairo.processes import limit_blas_threads

    limit_blas_threads()
    paths = export_analysis(
        args.analysis,
        args.to,
        args.output,
        character=args.character,
        voices=args.voices,
        chapters=args.chapters,
        drop_tags=args.drop_tags,
        walk_ons=args.walk_ons,
        one_narrator=args.one_narrator,
    )
    written = f"{len(paths)} files to {paths[0].parent}" if len(paths) > 1 else args.output
    say(f"Wrote {written}.")
    if args.to in _NEXT_STEPS:
        say(_NEXT_STEPS[args.to])
    if FORMATS[args.to].option == "voices" and args.voices is None:
        say("The voices are named after the characters; give an engine's own names with --voices.")
