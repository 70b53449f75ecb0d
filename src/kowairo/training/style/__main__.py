"""Train the English style encoder: python -m kowairo.training.style NOVELS_DIR -o WEIGHTS_DIR."""

import argparse
import logging
import shlex
from pathlib import Path

import torch

from kowairo.errors import KowairoError
from kowairo.training.style import EPOCHS, Recipe


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m kowairo.training.style", description=__doc__)
    parser.add_argument("novels", type=Path, metavar="NOVELS_DIR", help="unlabelled *.txt novels")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="WEIGHTS_DIR")
    parser.add_argument("--work", type=Path, default=Path("build/style"), help="for the analyses")
    parser.add_argument(
        "--leave-out", nargs="+", default=[], metavar="PATTERN", help="file names to skip"
    )
    parser.add_argument(
        "--unseen",
        nargs="+",
        type=Path,
        default=[],
        metavar="BOOK",
        help="test books: a novel that shares text with one is skipped",
    )
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    command = [parser.prog, f"NOVELS_DIR -o WEIGHTS_DIR --epochs {args.epochs}"]
    if args.leave_out:
        command += ["--leave-out", shlex.join(args.leave_out)]
    if args.unseen:
        # The manifest is published, so it holds the shape of each path and not the path.
        shapes = (f"{path.resolve().parent.parent.name}/*/{path.name}" for path in args.unseen)
        command += ["--unseen", *dict.fromkeys(shapes)]
    recipe = Recipe(
        novels=args.novels,
        work=args.work,
        command=" ".join(command),
        leave_out=args.leave_out,
        unseen=args.unseen,
        epochs=args.epochs,
    )
    try:
        recipe.run(args.output)
    except KowairoError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
