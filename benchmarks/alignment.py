"""The figures of docs/alignment.md.

python benchmarks/alignment.py PAIRS_DIR [--cache DIR] [--drafts DRAFTS_DIR] [--sample SEED]
"""

import argparse
import csv
import random
from collections import Counter
from pathlib import Path

from scipy.stats import binomtest

from kowairo import analyze, readers
from kowairo.align import align
from kowairo.evaluate.pairs import list_pairs, load_pair

LABELS = Path(__file__).with_name("alignment_sample.tsv")


def coverage(works):
    print("| works | number | English quotes | aligned | Japanese lines | sure lines |")
    print("|---|--:|--:|--:|--:|--:|")
    for title, chosen in ("all", works), ("modern kana", [w for w in works if not w.pair.old_kana]):
        quotes = sum(len(work.analysis.quotes) for work in chosen)
        aligned = sum(work.aligned_share * len(work.analysis.quotes) for work in chosen)
        lines = sum(len(work.alignment.lines) for work in chosen)
        sure = sum(len(work.sure_lines()) for work in chosen)
        share = aligned / quotes
        print(f"| {title} | {len(chosen)} | {quotes:,} | {share:.1%} | {lines:,} | {sure:,} |")


def label_key(work, line):
    """Identify an aligned line by its offsets, so that a label fits only the same pairing."""
    sources = ",".join(str(work.analysis.quotes[n].start) for n in line.quotes)
    return work.pair.slug, str(line.spans[0].start), sources


def precision(works):
    sure = {label_key(work, line) for work in works for line in work.sure_lines()}
    with LABELS.open(encoding="utf-8") as file:
        rows = list(csv.reader(file, delimiter="\t"))[1:]
    verdicts = Counter(row[3] for row in rows if tuple(row[:3]) in sure)
    print(f"\n{verdicts.total()} of the {len(rows)} model-labelled lines are paired as they were.")
    if verdicts:
        low, high = binomtest(verdicts["right"], verdicts.total()).proportion_ci(method="wilson")
        print(f"{dict(verdicts)}; 95% interval for the share right: {low:.1%} to {high:.1%}")


def sample(works, seed):
    """Print 200 sure lines to be labelled."""
    lines = [(work, line) for work in works for line in work.sure_lines()]
    for work, line in random.Random(seed).sample(lines, 200):
        english = " | ".join(work.analysis.quotes[n].words(work.analysis.text) for n in line.quotes)
        print(*label_key(work, line), line.words(work.japanese.text), english, sep="\t")


def drafts(folder):
    counts = Counter()
    for source in sorted(folder.glob("*/en.txt")):
        analysis = analyze(source)
        for path in sorted(set(source.parent.glob("*.txt")) - {source}):
            if path.stem != "reference":
                alignment = align(analysis, readers.read(path))
                counts["drafts"] += 1
                # A line that is a heading only in the English is a bead with no source.
                sourced = [bead for bead in alignment.beads if bead.english]
                counts["one to one"] += all(len(e) == len(j) == 1 for e, j in sourced)
                counts["English quotes"] += len(analysis.quotes)
                counts["aligned"] += len({n for line in alignment.lines for n in line.quotes})
    print("\n" + ", ".join(f"{name}: {count}" for name, count in counts.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--cache", type=Path, help="where aligned works are kept")
    parser.add_argument("--drafts", type=Path)
    parser.add_argument("--sample", type=int, metavar="SEED", help="only print lines to label")
    args = parser.parse_args()
    works = [load_pair(pair, args.cache) for pair in list_pairs(args.pairs)]
    if args.sample is not None:
        sample(works, args.sample)
        return
    coverage(works)
    precision(works)
    if args.drafts:
        drafts(args.drafts)


if __name__ == "__main__":
    main()
