"""Train the voice model, and print the paper's table for it."""

import argparse
import logging
import sys
from pathlib import Path

from kowairo.errors import KowairoError
from kowairo.training.voices import EPOCHS, Recipe


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m kowairo.training.voices", description=__doc__)
    parser.add_argument("pairs", type=Path, metavar="PAIRS_DIR", help="<slug>/en.txt and ja.txt")
    parser.add_argument("aozora", type=Path, metavar="AOZORA_DIR", help="Japanese *.txt works")
    parser.add_argument("--backtranslated", type=Path, metavar="DIR", help="English for AOZORA_DIR")
    parser.add_argument(
        "--keys", type=Path, metavar="FILE", help="model-labelled casts of works beside PAIRS_DIR"
    )
    parser.add_argument("-o", "--output", type=Path, metavar="WEIGHTS_DIR")
    parser.add_argument("--work", type=Path, default=Path("build/voices"), help="for checkpoints")
    parser.add_argument("--english", metavar="NAME", help="such as google-bert/bert-base-uncased")
    parser.add_argument(
        "--japanese", metavar="NAME", help="such as tohoku-nlp/bert-base-japanese-v3"
    )
    parser.add_argument("--epochs", type=int, default=EPOCHS, help="of pre-training")
    parser.add_argument("--device", default="cpu", help="for tuning, such as cuda")
    parser.add_argument("--workers", type=int, help="models trained at once (default: one a core)")
    options = vars(parser.parse_args())
    output = options.pop("output")
    data = {"backtranslated": "data/backtranslated", "keys": "data/keys/training.jsonl"}
    given = "".join(f" --{name} {path}" for name, path in data.items() if options[name])
    command = (
        f"{parser.prog} PAIRS_DIR AOZORA_DIR{given} -o WEIGHTS_DIR --epochs {options['epochs']}"
    )
    recipe = Recipe(command=command, **options)
    if output and not (recipe.is_small and recipe.device == "cpu"):
        parser.error("Kowairo runs only the small encoders, trained on the CPU; leave out -o")
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    try:
        sys.stdout.write(recipe.run(output))
    except KowairoError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
