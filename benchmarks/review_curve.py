"""Accuracy against lines checked, with PDNC's gold answers playing the reviewer.

    python benchmarks/review_curve.py PDNC_DIR FOLDS_DIR

Each novel is analysed with no cast list, by the weights in FOLDS_DIR/<fold> that never saw it. The
reviewer only answers single lines, adding a character where the speaker is missing from the cast.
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
from kowairo.corrections.edits import Assign
from kowairo.corrections.queue import queue
from kowairo.evaluate import pdnc
from kowairo.evaluate.attribution import Judgement, judge
from kowairo.pipeline import Decider, analyze

Order = Callable[[Analysis], Iterator[int]]
RUNS = ("Queue", "Queue, no re-deciding", "Random order", "Random order, no re-deciding")


def by_queue(analysis: Analysis) -> Iterator[int]:
    yield from queue(analysis)
    yield from sorted(range(len(analysis.quotes)), key=lambda i: analysis.quotes[i].confidence)


def at_random(analysis: Analysis) -> Iterator[int]:
    yield from random.Random(0).sample(range(len(analysis.quotes)), len(analysis.quotes))


def answers(analysis: Analysis, judgement: Judgement) -> tuple[Analysis, dict[int, str]]:
    """Return the analysis with every true speaker in its cast, and each annotated line's answer."""
    ours = {gold: id for id, gold in judgement.pairing.items()}
    votes: dict[int, Counter[str]] = defaultdict(Counter)
    for verdict in judgement.verdicts:
        if verdict.quote is not None and verdict.gold.speaker:
            votes[verdict.quote][ours.get(verdict.gold.speaker, f"+{verdict.gold.speaker}")] += 1
    right = {index: counts.most_common(1)[0][0] for index, counts in votes.items()}
    # They get no names, so the model learns nothing of them until the reviewer gives them a line.
    missing = sorted({id for id in right.values() if id.startswith("+")})
    added = (Character(id=id, name="") for id in missing)
    return replace(analysis, characters=(*analysis.characters, *added)), right


def review(
    analysis: Analysis,
    right: dict[int, str],
    order: Order,
    decider: Decider | None,
    shares: list[int],
) -> Iterator[Analysis]:
    """Yield the analysis as each percentage of its annotated lines has been checked."""
    checked: set[int] = set()
    for share in shares:
        while len(checked) < len(right) * share // 100:
            index = next(i for i in order(analysis) if i in right and i not in checked)
            checked.add(index)
            analysis = Assign([index], right[index]).apply(analysis).analysis
            if decider:
                analysis = decider.redecide(analysis, [index])
        yield analysis


def errors(path: Path, weights: Path, shares: list[int]) -> Counter[tuple[str, int]]:
    """Count a novel's wrong spans in each run at each share, and under ("", 0) all its spans."""
    novel = pdnc.load(path)
    analysis = analyze(readers.from_text(novel.text), weights=weights)
    judgement = judge(novel, analysis)
    analysis, right = answers(analysis, judgement)
    decider = Decider(analysis, weights=weights)
    counts = Counter({("", 0): len(judgement.verdicts)})
    settings = ((order, model) for order in (by_queue, at_random) for model in (decider, None))
    for run, (order, model) in zip(RUNS, settings, strict=True):
        for share, state in zip(shares, review(analysis, right, order, model, shares), strict=True):
            counts[run, share] = sum(not v.right for v in judge(novel, state).verdicts)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pdnc", type=Path)
    parser.add_argument("folds", type=Path)
    parser.add_argument("--shares", type=int, nargs="+", default=[2, 5, 10, 20], metavar="PERCENT")
    parser.add_argument("--novels", nargs="+", metavar="NAME", help="default: all with weights")
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    shares = sorted({0, 10, *args.shares})
    weights = {name: args.folds / str(fold) for name, fold in pdnc.folds(args.pdnc).items()}
    names = args.novels or [name for name, folder in weights.items() if folder.is_dir()]
    with ProcessPoolExecutor(args.jobs) as pool:
        jobs = [pool.submit(errors, args.pdnc / name, weights[name], shares) for name in names]
        wrong = sum((job.result() for job in jobs), Counter())
    print(f"{len(names)} novels, {wrong['', 0]:,} spans\n")
    print("| lines checked |", *(f"{share}% |" for share in shares), "errors removed at 10% |")
    print("|---" * (len(shares) + 2) + "|")
    for run in RUNS:
        cells = (f"{100 - 100 * wrong[run, share] / wrong['', 0]:.1f} |" for share in shares)
        print(f"| {run} |", *cells, f"{1 - wrong[run, 10] / wrong[run, 0]:.0%} |")


if __name__ == "__main__":
    main()
