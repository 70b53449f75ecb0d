"""Politeness by speaker and listener, and dropped pronouns, against the translator.

python benchmarks/politeness_by_pair.py data/keys DATA_DIR CACHE_DIR RIVAL_DIR

Each fold of the pairs is scored by regressions fitted to the other three. The works in old kana are
in no training data, and are scored by the shipped weights. RIVAL_DIR has, as SLUG.json, what
another release's `kowairo voices --json` prints for each cached analysis.
"""

import argparse
from collections import defaultdict
from pathlib import Path

from roles import printed_sheets

from kowairo.evaluate import bootstrap
from kowairo.evaluate.pairs import FOLDS, list_pairs, load_pair
from kowairo.revoice.omission import KEPT_FROM
from kowairo.training.stations import fit_pairs, labelled, paired_works, read_keyed, shown
from kowairo.voices.stations import trained

MOST_SENTENCES = 1000
"""No work counts for more than this."""


class Scores:
    def __init__(self):
        self._sums = defaultdict(lambda: defaultdict(lambda: [0.0, 0.0]))

    def add(self, name, pair, right, total=1):
        sums = self._sums[name][pair.group]
        sums[0] += 100 * right
        sums[1] += total

    def politeness(self, pair, found, rival, models):
        scale = min(1, MOST_SENTENCES / sum(c.total() for c in found.sentences.values()))
        rows = zip(found.sentences.items(), found.examples["politeness"], strict=True)
        for (tie, counts), example in rows:
            guesses = {
                "です・ます for all": 1,
                "The plain style for all": 0,
                "The rival": rival[tie],
            }
            guesses |= {name: each(example.cues)["polite"] for name, each in models.items()}
            guesses["The best single choice for each pair"] = counts[True] / counts.total()
            rights = {name: scale * counts[bool(p >= 0.5)] for name, p in guesses.items()}
            rights["Our lead over the rival"] = rights["Ours"] - rights["The rival"]
            for name, right in rights.items():
                self.add(name, pair, right, scale * counts.total())

    def omission(self, pair, found, omission):
        """Only a line's one pronoun of a kind can be paired with the Japanese."""
        for cues, [kept], _ in (e for e in found.examples["omission"] if e.weight == 1):
            keeps = omission(cues)["kept"] >= KEPT_FROM
            self.add("Pronouns that the translator keeps", pair, kept)
            self.add("Pronouns that we would keep", pair, keeps)
            self.add(f"Of those that we {'keep' if keeps else 'drop'}, they keep", pair, kept)

    def show(self, title, works):
        sentences = sum(c.total() for _, found, _ in works for c in found.sentences.values())
        print(f"\n| {title}: {len(works)} works, {sentences:,} sentences | % |\n|---|--:|")
        for name, groups in self._sums.items():
            print(f"| {name} | {bootstrap([tuple(sums) for sums in groups.values()]).shown()} |")


def read(works, rival):
    for work in works:
        found = shown(work, trained("role"))
        if found.sentences:
            sheets = printed_sheets(rival / f"{work.pair.slug}.json")
            ways = {
                t: sheets[t.speaker].toward.get(t.other) or sheets[t.speaker]
                for t in found.sentences
            }
            yield work.pair, found, {tie: way.politeness for tie, way in ways.items()}


def out_of_fold(works, labels):
    scores = Scores()
    for fold in range(FOLDS):
        others = [found.examples for pair, found, _ in works if pair.fold != fold]
        sources = {
            "Ours": [labels, *others],
            "From translators alone": others,
            "From labels alone": [labels],
        }
        models = {name: fit_pairs(each, "politeness") for name, each in sources.items()}
        omission = fit_pairs(others, "omission")
        for pair, found, rival in (row for row in works if row[0].fold == fold):
            scores.politeness(pair, found, rival, models)
            scores.omission(pair, found, omission)
    scores.show("Out of fold", works)


def unseen(works):
    scores = Scores()
    for row in works:
        scores.politeness(*row, {"Ours": trained("politeness")})
    scores.show("In old kana", works)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "keys", "data", "cache", "rival":
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    pairs, cache = args.data / "pairs", args.cache / "pairs"
    books = list(read_keyed(args.keys / "training.jsonl", args.data, args.cache / "keyed"))
    labels = labelled(books, args.keys / "relations.tsv", trained("role"))
    out_of_fold(list(read(paired_works(pairs, cache), args.rival)), labels)
    old = (load_pair(pair, cache) for pair in list_pairs(pairs) if pair.old_kana and pair.speeches)
    unseen(list(read(old, args.rival)))


if __name__ == "__main__":
    main()
