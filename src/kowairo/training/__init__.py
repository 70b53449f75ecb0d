"""Making the shipped weights. Nothing else in the package imports torch."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import msgspec

from kowairo import files


def save_manifest(manifest: object, path: Path) -> None:
    files.write_bytes(path, msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")


def pair_arguments(description: str | None) -> argparse.Namespace:
    """Parse the command line of a recipe that learns from some folds of a folder of pairs."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--folds", type=int, nargs="+", default=[0, 1])
    return parser.parse_args()


def pair_manifest(recipe: str, folds: Sequence[int]) -> dict[str, object]:
    """Return the command and the credits of such a recipe."""
    chosen = " ".join(map(str, folds))
    return {
        "command": f"python -m kowairo.training.{recipe} PAIRS_DIR -o WEIGHTS_DIR --folds {chosen}",
        "credits": ["Japanese translations from Aozora Bunko, public domain or CC BY"],
    }
