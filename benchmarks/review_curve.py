"""Accuracy against lines checked, with PDNC's gold answers playing the reviewer.

    python benchmarks/review_curve.py PDNC_DIR FOLDS_DIR

Each novel is analysed with no cast list, by the weights in FOLDS_DIR/<fold> that never saw it. The
reviewer answers single lines, adding a character where the speaker is missing from the cast. In one
run they first merge duplicate characters, and each merge counts as a line checked.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

from kowairo import readers
from kowairo.analysis import Analysis, Character
from kowairo.corrections.edits import Assign, Merge
from kowairo.corrections.queue import queue
from kowairo.evaluate import pdnc
from kowairo.evaluate.attribution import judge
from kowairo.pipeline import Decider, analyze

Order = Callable[[Analysis], Iterator[int]]
RUNS = ("Merges, then the queue", "Queue", "Queue, no re-deciding", "Random order")


def by_queue(analysis: Analysis) -> Iterator[int]:
    yield from queue(analysis)
    yield from sorted(range(len(analysis.quotes)), key=lambda i: analysis.quotes[i].confidence)


def at_random(analysis: Analysis) -> Iterator[int]:
    yield from random.Random(0).sample(range(len(analysis.quotes)), len(analysis.quotes))


class Reviewer:
    """Knows who speaks each annotated line of an analysis."""

    def __init__(self, novel: pdnc.Novel, analysis: Analysis, weights: Path) -> None:
        judgement = judge(novel, analysis)
        ours = {gold: id for id, gold in judgement.pairing.items()}
        votes: dict[int, Counter[str]] = defaultdict(Counter)
        for gold, quote, *_ in judgement.verdicts:
            if quote is not None and gold.speaker:
                votes[quote][ours.get(gold.speaker, f"+{gold.speaker}")] += 1
        self.answers = {index: counts.most_common(1)[0][0] for index, counts in votes.items()}
        # Missing speakers get no names, so the model knows only the lines that they are given.
        missing = sorted({id for id in self.answers.values() if id.startswith("+")})
        added = (Character(id=id, name="") for id in missing)
        self.analysis = replace(analysis, characters=(*analysis.characters, *added))
        self.decider = Decider(self.analysis, weights=weights)

    def duplicates(self) -> list[Merge]:
        """Merge away each speaker of three lines or more, two thirds of them one other's."""
        truth: dict[str | None, Counter[str]] = defaultdict(Counter)
        for index, answer in self.answers.items():
            truth[self.analysis.quotes[index].speaker][answer] += 1
        owners = {
            id: owner
            for id, counts in truth.items()
            for owner, lines in counts.most_common(1)
            if id and owner != id and counts.total() >= 3 and 3 * lines >= 2 * counts.total()
        }
        return [Merge([id], into=o) for id, o in owners.items() if o in truth and o not in owners]

    def check(
        self, order: Order, shares: list[int], *, redecide: bool = True, spent: int = 0
    ) -> Iterator[Analysis]:
        """Yield the analysis as each percentage of its annotated lines has been checked."""
        analysis = self.analysis
        for share in shares:
            while spent < len(self.answers) * share // 100:
                open_lines = (i for i in order(analysis) if not analysis.quotes[i].confirmed)
                if (index := next((i for i in open_lines if i in self.answers), None)) is None:
                    break
                analysis, _, around = Assign([index], self.answers[index]).apply(analysis)
                analysis = self.decider.redecide(analysis, around) if redecide else analysis
                spent += 1
            yield analysis


def errors(path: Path, weights: Path, shares: list[int]) -> Counter[tuple[str, int]]:
    """Count a novel's wrong spans in each run at each share, and under ("", 0) all its spans."""
    novel = pdnc.load(path)
    analysis = merged = analyze(readers.from_text(novel.text), weights=weights)
    reviewer = Reviewer(novel, analysis, weights)
    merges = reviewer.duplicates()
    for merge in merges:
        merged = merge.apply(merged).analysis
    runs = (
        Reviewer(novel, merged, weights).check(by_queue, shares, spent=len(merges)),
        reviewer.check(by_queue, shares),
        reviewer.check(by_queue, shares, redecide=False),
        reviewer.check(at_random, shares),
    )
    verdicts = judge(novel, analysis).verdicts
    counts = Counter({("", 0): len(verdicts)})
    for name, states in zip(RUNS, runs, strict=True):
        counts[name, 0] = sum(not verdict.right for verdict in verdicts)
        for share, state in zip(shares, states, strict=True):
            counts[name, share] = sum(not verdict.right for verdict in judge(novel, state).verdicts)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pdnc", type=Path)
    parser.add_argument("folds", type=Path)
    parser.add_argument("--shares", type=int, nargs="+", default=[2, 5, 10], metavar="PERCENT")
    parser.add_argument("--novels", nargs="+", metavar="NAME", help="default: all with weights")
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    shares = sorted({10, *args.shares} - {0})
    weights = {name: args.folds / str(fold) for name, fold in pdnc.folds(args.pdnc).items()}
    names = args.novels or [name for name, folder in weights.items() if folder.is_dir()]
    with ProcessPoolExecutor(args.jobs) as pool:
        jobs = [pool.submit(errors, args.pdnc / name, weights[name], shares) for name in names]
        wrong = sum((job.result() for job in jobs), Counter())
    shares = [0, *shares]
    print(f"{len(names)} novels, {wrong['', 0]:,} spans\n")
    print("| lines checked |", *(f"{share}% |" for share in shares), "errors removed at 10% |")
    print("|---" * (len(shares) + 2) + "|")
    for run in RUNS:
        cells = (f"{100 - 100 * wrong[run, share] / wrong['', 0]:.1f} |" for share in shares)
        print(f"| {run} |", *cells, f"{1 - wrong[run, 10] / wrong[run, 0]:.0%} |")


if __name__ == "__main__":
    main()
