"""The tables of docs/evaluation/style.md.

python benchmarks/characters.py DATA_DIR
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np

from kowairo.evaluate import pdnc
from kowairo.voices import style
from kowairo.voices.style import unit
from measures import austenalike, characters
from measures.characters import Trial

MEASURES = {
    "AUC": Trial.auc,
    "size-matched AUC": Trial.auc_size_matched,
    "AUC of size alone": Trial.auc_size_baseline,
}


def vectors(analysis, embed):
    portraits = style.portraits(analysis)
    return dict(zip(portraits, embed(list(portraits.values())), strict=True))


def ablations(embed):
    """Return embedders by name. Each is given all the portraits of one novel."""
    rng = np.random.default_rng(0)

    def with_novel(portraits):
        rows = embed(portraits)
        return unit(rows + unit(rows.mean(0, keepdims=True)))

    def novel_alone(portraits):
        return unit(rng.normal(size=256) + 0.1 * rng.normal(size=(len(portraits), 256)))

    return {
        "lines and sentences": embed,
        "lines alone": lambda portraits: embed([p._replace(sentences=()) for p in portraits]),
        "sentences alone": lambda portraits: embed([p._replace(lines=()) for p in portraits]),
        "plus the novel's mean": with_novel,
        "the novel alone": novel_alone,
    }


def report_pdnc(folder, embed):
    novels = {
        path.name: list(characters.trials(characters.gold_lines(path), embed))
        for path in pdnc.novels(folder)
    }
    print(f"PDNC: {sum(map(len, novels.values()))} queries in {len(novels)} novels")
    for name, measure in MEASURES.items():
        print(f"  {name}:", characters.mean_auc(novels.values(), measure).shown())
    print(" ", ", ".join(f"{n} {characters.mean_auc([t]).value:.1f}" for n, t in novels.items()))


def report_austenalike(data, embed):
    benchmark, books = austenalike.load(data / "austenalike"), austenalike.analyses(data / "pdnc")
    for name, variant in ablations(embed).items():
        scores = austenalike.score(benchmark, books, partial(vectors, embed=variant))
        print(
            f"AustenAlike, {name}: {scores.top_ten.shown(2)} of {scores.people} people;",
            f"other novels only {scores.other_novels.shown(2)};",
            f"of all {len(benchmark.pairings)} {scores.of_everyone:.2f}",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds pdnc/ and austenalike/")
    parser.add_argument("--weights", type=Path, default=style.SHIPPED)
    args = parser.parse_args()
    embed = partial(style.embed, weights=args.weights)
    report_pdnc(args.data / "pdnc", embed)
    report_austenalike(args.data, embed)


if __name__ == "__main__":
    main()
