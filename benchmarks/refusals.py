"""How often a model's refusal passes for a translation, and how often a translation is turned down.

    python benchmarks/refusals.py PAIRS

The translations are the paragraphs that align one to one in the shorter works of PAIRS. The weights
in `translation/refusals.py` were set on half of those works, and on other refusals than
the model-written ones in `refusals.txt`.
"""

import argparse
import csv
import random
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path

from kowairo import Analysis, Book, readers
from kowairo.align import align
from kowairo.translation import replies
from kowairo.translation.engine import Failure

MOST_WORDS, LONGEST_PARAGRAPH, SOURCES = 30_000, 300, 100


def translations(folder: Path) -> Iterator[tuple[str, str]]:
    with (folder / "index.tsv").open(encoding="utf-8") as index:
        works = list(csv.DictReader(index, delimiter="\t"))
    for work in works:
        is_usual = (work["kind"], work["kana"]) == ("prose", "modern")
        if not is_usual or int(work["en_words"]) > MOST_WORDS:
            continue
        english, japanese = (readers.read(folder / work["slug"] / n) for n in ("en.txt", "ja.txt"))
        layout = {field.name: getattr(english, field.name) for field in fields(Book)}
        beads = align(Analysis(**layout, characters=(), quotes=()), japanese).beads
        is_single = [len(bead.english) == len(bead.japanese) == 1 for bead in beads]
        for at, bead in enumerate(beads):
            if all(is_single[max(0, at - 1) : at + 2]):
                source = english.words(english.paragraphs[bead.english.start])
                if any(map(str.isalpha, source)) and len(source) <= LONGEST_PARAGRAPH:
                    yield source, japanese.words(japanese.paragraphs[bead.japanese.start])


def passes(source: str, reply: str) -> bool:
    try:
        return not replies.unfaithful([source], [replies.as_japanese(source, reply)])
    except Failure:
        return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    pairs = list(translations(parser.parse_args().pairs))
    print(f"Translations turned down: {sum(not passes(*p) for p in pairs)} of {len(pairs)}")
    sources = [source for source, _ in random.Random(0).sample(pairs, SOURCES)]
    refusals = Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines()
    for form in ("{}", "「{}」"):
        passed = [passes(source, form.format(text)) for text in refusals for source in sources]
        print(f"Refusals passed, as {form.format('…')}: {sum(passed)} of {len(passed)}")


if __name__ == "__main__":
    main()
