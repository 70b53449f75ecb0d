"""Train the cast and speaker models."""

import argparse
from pathlib import Path

from kowairo.training.speakers.recipe import MEMBERS, Member, Recipe


def _member(text: str) -> Member:
    width, depth, keyed_epochs, pdnc_epochs = text.split(",")
    return Member(int(width), int(depth), round(float(keyed_epochs)), int(pdnc_epochs))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m kowairo.training", description=__doc__)
    parser.add_argument("pdnc", type=Path, metavar="PDNC_DIR", help="labelled novels and folds.tsv")
    parser.add_argument("novels", type=Path, metavar="NOVELS_DIR", help="*.txt novels")
    parser.add_argument(
        "--keys",
        type=Path,
        metavar="FILE",
        help="keys to works in NOVELS_DIR and the folders beside it",
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="WEIGHTS_DIR")
    parser.add_argument("--work", type=Path, default=Path("build/training"), help="for checkpoints")
    parser.add_argument(
        "--member",
        type=_member,
        action="append",
        metavar="WIDTH,DEPTH,KEYED_EPOCHS,PDNC_EPOCHS",
        help="a network to train, in place of the usual ones; the first is the quick model",
    )
    args = parser.parse_args()
    members = args.member or MEMBERS
    options = " ".join("--member {},{},{},{}".format(*member) for member in members)
    keys = f"--keys {args.keys.name} " if args.keys else ""
    command = f"{parser.prog} PDNC_DIR NOVELS_DIR -o WEIGHTS_DIR {keys}{options}"
    recipe = Recipe(
        pdnc=args.pdnc,
        novels=args.novels,
        work=args.work,
        keys=args.keys,
        command=command,
        members=members,
    )
    recipe.run(args.output)


if __name__ == "__main__":
    main()
