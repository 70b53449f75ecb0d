"""Train the speaker models: python -m kowairo.training PDNC_DIR NOVELS_DIR -o WEIGHTS_DIR."""

import argparse
from pathlib import Path

from kowairo.training.speakers.recipe import MEMBERS, Member, Recipe


def _member(text: str) -> Member:
    width, depth, free_epochs, labelled_epochs = text.split(",")
    return Member(int(width), int(depth), float(free_epochs), int(labelled_epochs))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m kowairo.training", description=__doc__)
    parser.add_argument("pdnc", type=Path, metavar="PDNC_DIR", help="labelled novels and folds.tsv")
    parser.add_argument("novels", type=Path, metavar="NOVELS_DIR", help="unlabelled *.txt novels")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="WEIGHTS_DIR")
    parser.add_argument("--work", type=Path, default=Path("build/training"), help="for checkpoints")
    parser.add_argument(
        "--member",
        type=_member,
        action="append",
        metavar="WIDTH,DEPTH,FREE_EPOCHS,LABELLED_EPOCHS",
        help="a network to train, in place of the usual ones; the first is the quick model",
    )
    args = parser.parse_args()
    members = args.member or MEMBERS
    options = " ".join("--member {},{},{:g},{}".format(*member) for member in members)
    command = f"{parser.prog} PDNC_DIR NOVELS_DIR -o WEIGHTS_DIR {options}"
    recipe = Recipe(
        pdnc=args.pdnc, novels=args.novels, work=args.work, command=command, members=members
    )
    recipe.run(args.output)


if __name__ == "__main__":
    main()
