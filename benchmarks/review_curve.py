"""Accuracy against lines checked, with PDNC's gold answers playing the reviewer.

    python benchmarks/review_curve.py PDNC_DIR FOLDS_DIR

Each novel is analysed with no cast list, by the weights in FOLDS_DIR/<fold> that never saw it. The
reviewer answers single lines, adding a character where the speaker is missing from the cast. Each
merge that the page suggests costs as much as a line, whether it is accepted or refused.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from kowairo import readers
from kowairo.analysis import Analysis, Character
from kowairo.corrections.editor import BackgroundJobs
from kowairo.corrections.edits import Assign, Merge
from kowairo.corrections.queue import queue, suggested_merge
from kowairo.evaluate import pdnc
from kowairo.evaluate.speakers import judge
from kowairo.pipeline import Decider, analyze


def by_queue(analysis: Analysis) -> Iterator[int]:
    yield from queue(analysis)
    yield from sorted(range(len(analysis.quotes)), key=lambda i: analysis.quotes[i].confidence)


def at_random(analysis: Analysis) -> Iterator[int]:
    yield from random.Random(0).sample(range(len(analysis.quotes)), len(analysis.quotes))


class Run(NamedTuple):
    order: Callable[[Analysis], Iterator[int]] = by_queue
    merges: bool = True
    redecides: bool = True


RUNS = {
    "Queue, no suggested merges": Run(merges=False),
    "Queue, no re-deciding or merges": Run(merges=False, redecides=False),
    "Random order": Run(at_random),
    "Queue": Run(),
}


class Reviewer:
    """A simulated reviewer, who answers from the novel's gold speakers."""

    def __init__(self, novel: pdnc.Novel, analysis: Analysis, weights: Path) -> None:
        judgement = judge(novel, analysis)
        found = [(v.quote, v.gold.speaker) for v in judgement.verdicts if v.quote is not None]
        together = Counter((analysis.quotes[index].speaker, gold) for index, gold in found)
        spans = Counter(analysis.quotes[index].speaker for index, _ in found)
        # Keep the scorer's match of two speakers only if over a third of our spans agree.
        pairs = judgement.pairing.items()
        ours = {gold: id for id, gold in pairs if 3 * together[id, gold] > spans[id]}
        votes: dict[int, Counter[str]] = defaultdict(Counter)
        for index, gold in found:
            votes[index][ours.get(gold, f"+{gold}")] += 1
        self.answers = {index: counts.most_common(1)[0][0] for index, counts in votes.items()}
        # Missing speakers get no names, so the model knows only the lines that they are given.
        missing = sorted({id for id in self.answers.values() if id.startswith("+")})
        added = (Character(id=id, name="") for id in missing)
        self.analysis = replace(analysis, characters=(*analysis.characters, *added))
        self.background = BackgroundJobs(partial(Decider, weights=weights))

    def accepts(self, merge: Merge, analysis: Analysis) -> bool:
        """Accept if the speaker matches no gold one, and two thirds of their lines agree."""
        [id] = merge.characters
        owners = [owner for i, owner in self.answers.items() if analysis.quotes[i].speaker == id]
        return id not in self.answers.values() and 3 * owners.count(merge.into) >= 2 * len(owners)

    def next_line(self, run: Run, analysis: Analysis) -> int | None:
        """Lines that PDNC leaves out are neither answered nor scored."""
        lines = (index for index in run.order(analysis) if index in self.answers)
        return next((index for index in lines if not analysis.quotes[index].confirmed), None)

    def work(self, run: Run) -> Iterator[Analysis]:
        """Yield the analysis after each action."""
        analysis = self.analysis
        while True:
            before = analysis
            if (index := self.next_line(run, before)) is None:
                yield analysis
                continue
            edit = Assign([index], self.answers[index])
            analysis, _, around = edit.apply(before)
            if run.redecides:
                analysis = self.background.prepare(analysis).result().redecide(analysis, around)
            yield analysis
            if run.merges and (merge := suggested_merge(before, edit, analysis)):
                if self.accepts(merge, before):
                    analysis = merge.apply(analysis).analysis
                yield analysis


def errors(
    path: Path, weights: Path, shares: list[int], runs: list[str]
) -> Counter[tuple[str, int]]:
    """Count a novel's wrong spans in each run at each share, and under ("", 0) all its spans."""
    novel = pdnc.load(path)
    reviewer = Reviewer(novel, analyze(readers.from_text(novel.text), weights=weights), weights)
    budgets = {share: len(reviewer.answers) * share // 100 for share in shares}
    counts: Counter[tuple[str, int]] = Counter()
    for name in runs:
        states = chain([reviewer.analysis], reviewer.work(RUNS[name]))
        for spent, state in enumerate(islice(states, max(budgets.values()) + 1)):
            for share in (share for share in shares if budgets[share] == spent):
                verdicts = judge(novel, state).verdicts
                counts["", 0] = len(verdicts)
                counts[name, share] = sum(not verdict.right for verdict in verdicts)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pdnc", type=Path)
    parser.add_argument("folds", type=Path)
    parser.add_argument("--shares", type=int, nargs="+", default=[2, 5, 10], metavar="PERCENT")
    parser.add_argument("--novels", nargs="+", metavar="NAME", help="default: all with weights")
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=list(RUNS), metavar="RUN")
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    shares, folds = sorted({0, 10, *args.shares}), pdnc.folds(args.pdnc)
    weights = {name: args.folds / str(fold) for name, fold in folds.items()}
    names = args.novels or [name for name, folder in weights.items() if folder.is_dir()]
    by_fold: dict[int, Counter[tuple[str, int]]] = defaultdict(Counter)
    with ProcessPoolExecutor(args.jobs) as pool:
        jobs = [pool.submit(errors, args.pdnc / n, weights[n], shares, args.runs) for n in names]
        for name, job in zip(names, jobs, strict=True):
            by_fold[folds[name]] += job.result()
    wrong = sum(by_fold.values(), Counter())
    print(f"{len(names)} novels, {wrong['', 0]:,} spans\n")
    headings = [*(f"{share}%" for share in shares), "errors removed at 10%", "in each fold"]
    print("| lines checked |", *(f"{heading} |" for heading in headings))
    print("|---" * (len(headings) + 1) + "|")
    for run in args.runs:
        cells = (f"{100 - 100 * wrong[run, share] / wrong['', 0]:.1f} |" for share in shares)
        parts = [wrong, *(by_fold[fold] for fold in sorted(by_fold))]
        whole, *each = (100 - 100 * part[run, 10] / part[run, 0] for part in parts)
        print(f"| {run} |", *cells, f"{whole:.1f}% |", ", ".join(f"{e:.0f}" for e in each), "|")


if __name__ == "__main__":
    main()
