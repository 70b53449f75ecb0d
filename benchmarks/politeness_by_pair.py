"""Politeness by speaker and listener, and dropped pronouns, against the translator.

python benchmarks/politeness_by_pair.py PAIRS_DIR CACHE_DIR

Each fold of the pairs is scored by regressions fitted to the other three.
"""

import argparse
from collections import defaultdict
from pathlib import Path

from kowairo.evaluate import bootstrap
from kowairo.evaluate.pairs import FOLDS
from kowairo.revoice.omission import KEPT_FROM
from kowairo.training.stations import fit_pairs, paired_works, shown
from kowairo.voices import model
from kowairo.voices.sheets import STYLE
from kowairo.voices.stations import trained

MOST_SENTENCES = 1000
"""No work counts for more than this."""


def network_shares(work, ties):
    voiced = model.load().read(work.analysis)
    return {tie: voiced.shares[voiced.features.row(tie), STYLE.column("polite")] for tie in ties}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("cache", type=Path)
    args = parser.parse_args()
    works = []
    for work in paired_works(args.pairs, args.cache):
        found = shown(work, trained("role"))
        if found.sentences:
            works.append((work.pair, found, network_shares(work, found.sentences)))
    scores = defaultdict(lambda: defaultdict(lambda: [0.0, 0.0]))

    def add(name, pair, right, total, scale=1.0):
        sums = scores[name][pair.group]
        sums[0] += 100 * right * scale
        sums[1] += total * scale

    for fold in range(FOLDS):
        models = fit_pairs([found for pair, found, _ in works if pair.fold != fold])
        for pair, found, network in (row for row in works if row[0].fold == fold):
            scale = min(1, MOST_SENTENCES / sum(c.total() for c in found.sentences.values()))
            for tie, counts in found.sentences.items():
                guesses = {
                    "です・ます for all": 1,
                    "The plain style for all": 0,
                    "The voice network, which has seen these works": network[tie],
                    "Rank and closeness": models["politeness"](found.politeness[tie].cues)[
                        "polite"
                    ],
                    "The best single choice for each pair": counts[True] / counts.total(),
                }
                for name, share in guesses.items():
                    add(name, pair, counts[bool(share >= 0.5)], counts.total(), scale)
            for cues, [kept], weight in found.omission:
                if weight == 1:
                    keeps = models["omission"](cues)["kept"] >= KEPT_FROM
                    add("Pronouns that we would keep", pair, keeps, 1)
                    add(
                        f"The translator {'keeps' if keeps else 'drops'} them too",
                        pair,
                        kept == keeps,
                        1,
                    )
                    add("The translator keeps, of all", pair, kept, 1)
    sentences = sum(c.total() for _, found, _ in works for c in found.sentences.values())
    print(f"{len(works)} works, {sentences:,} sentences\n\n| | % |\n|---|--:|")
    for name, groups in scores.items():
        print(f"| {name} | {bootstrap([tuple(sums) for sums in groups.values()]).shown()} |")


if __name__ == "__main__":
    main()
