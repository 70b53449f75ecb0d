"""The figures of docs/evaluation/label-free.md: the paper's two tables on Emma, then all of PDNC.

    python benchmarks/label_free.py DATA_DIR [--only emma|pdnc]

DATA_DIR holds `quoteli3/austen_emma.xml` and `pdnc/`. Emma needs the `paper` extra.
"""

import argparse
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path

import numpy as np

from kowairo import pipeline, readers
from kowairo.arrays import Floats
from kowairo.book import Span
from kowairo.cast.discovery import find_cast
from kowairo.evaluate import pdnc
from kowairo.evaluate.speakers import Judgement, judge, summarise
from kowairo.mentions import Reading, read
from kowairo.speakers import prior
from kowairo.speakers.script import prepare
from kowairo.speakers.sieves import Link, Sieve, sift
from measures import quoteli3
from measures.quoteli3 import Annotated, score_clusters

PAPER_TABLE_1 = (71.5, 56.7, 62.5, 56.7)
PAPER_TABLE_2 = {
    "emb": (72.54, 68.75, 70.59, 25.34, 9.03, 13.32, 4.11, 15.28, 6.48, 30.13),
    "+ wc": (64.57, 61.19, 62.83, 24.89, 4.93, 8.23, 3.41, 12.68, 5.38, 25.48),
    "+ gen": (67.33, 63.80, 65.52, 25.66, 5.51, 9.08, 3.76, 13.97, 5.92, 26.84),
    "+ near": (79.14, 75.00, 77.01, 37.80, 7.75, 12.86, 7.52, 27.96, 11.86, 33.91),
    "+ in": (80.52, 76.30, 78.35, 38.89, 9.75, 15.60, 7.55, 28.07, 11.91, 35.29),
    "+ men-emb": (79.44, 75.29, 77.31, 44.70, 10.19, 16.60, 8.64, 32.12, 13.62, 35.84),
}
SEEDS = range(5)
HELD_OUT_FOLD = 0
PDNC_FIGURES = ("right", "explicit", "anaphoric", "implicit", "sure80", "calibration")
BANDS = ((0.0, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1.0))

Row = Sequence[object]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument("--only", choices=("emma", "pdnc"))
    args = parser.parse_args()
    if args.only != "pdnc":
        report_emma(quoteli3.load(args.data / "quoteli3" / "austen_emma.xml"))
    if args.only != "emma":
        report_pdnc(args.data / "pdnc")


def report_emma(emma: Annotated) -> None:
    from kowairo.speakers.paper import PaperMethod
    from kowairo.speakers.paper.features import Parser

    parser = Parser(emma.book)
    parsed = read(emma.book, emma.quotes, subject_of=parser.subject_of)
    paper = PaperMethod(parsed, find_cast(parsed), parser)
    quick = read(emma.book, emma.quotes)
    print(f"Quotes: {len(emma.gold)}. Speakers: {len({gold.speaker for gold in emma.gold})}.")
    print(f"k: {len(paper.entities)}.\n")
    show(
        ["Table 1", "precision", "recall", "F1", "accuracy"],
        [
            ("the paper", *PAPER_TABLE_1),
            ("ours, with the parser", *mention_figures(emma, parsed, paper.links)),
            ("ours, with word order alone", *mention_figures(emma, quick, sift(quick))),
        ],
    )
    show(["sieve", "quotes", "precision"], sieve_rows(emma, parsed, paper.links))

    def clustered(*features: Floats) -> Row:
        points = paper.embed(features)
        runs = [cluster_figures(emma, paper.cluster(points, seed).tolist()) for seed in SEEDS]
        return np.mean(runs, 0).tolist()

    rows: list[Row] = []
    for count, (name, published) in enumerate(PAPER_TABLE_2.items(), 1):
        ours = clustered(*paper.features[:count])
        rows += [(f"{name}, the paper", *published), (f"{name}, ours", *ours)]
    emb, _, _, near, within, men_emb = paper.features
    improved = prior.decoder(prepare(quick, find_cast(quick))).settle()
    rows += [
        ("all but wc and gen, ours", *clustered(emb, near, within, men_emb)),
        ("one single cluster", *cluster_figures(emma, [0] * len(emma.quotes))),
        ("`--method label-free`", *cluster_figures(emma, [quote.speaker for quote in improved])),
    ]
    measures = [f"{m} {part}" for m in ("MUC", "B³", "CEAFe") for part in ("P", "R", "F1")]
    show(["Table 2", *measures, "average F1"], rows, digits=2)


def mention_figures(emma: Annotated, reading: Reading, links: Iterable[Link | None]) -> list[float]:
    spans: list[Span | None] = [
        reading.document.span(link.mention.first, link.mention.stop) if link else None
        for link in links
    ]
    score, accuracy = emma.score_mentions(spans)
    return [*score, score.f1, accuracy]


def sieve_rows(emma: Annotated, reading: Reading, links: Sequence[Link | None]) -> Iterable[Row]:
    for sieve in Sieve:
        own = [link if link and link.sieve == sieve else None for link in links]
        linked = sum(map(bool, emma.for_gold(own)))
        yield sieve.name.lower().replace("_", " "), linked, mention_figures(emma, reading, own)[0]


def cluster_figures(emma: Annotated, clusters: Sequence[Hashable]) -> list[float]:
    scores = score_clusters([gold.speaker for gold in emma.gold], emma.for_gold(clusters))
    return [*(value for score in scores for value in (*score, score.f1)), scores.average_f1]


def report_pdnc(folder: Path) -> None:
    judged: dict[str, Judgement] = {}
    for novel in map(pdnc.load, pdnc.novels(folder)):
        analysis = pipeline.analyze(readers.from_text(novel.text), method="label-free")
        judged[novel.name] = judge(novel, analysis)
    fold = pdnc.folds(folder)
    held_out = [j for name, j in judged.items() if fold[name] == HELD_OUT_FOLD]
    tuned_on = [j for name, j in judged.items() if fold[name] != HELD_OUT_FOLD]
    groups = {name: [judgement] for name, judgement in judged.items()} | {
        f"all {len(judged)} novels": list(judged.values()),
        f"the {len(held_out)} of Emma's fold": held_out,
        f"the {len(tuned_on)} used for tuning": tuned_on,
    }
    rows = [(name, *map(summarise(group).get, PDNC_FIGURES)) for name, group in groups.items()]
    show(["PDNC", *PDNC_FIGURES], rows)
    show(
        ["confidence", "spans, Emma's fold", "right", "spans, other folds", "right"],
        [(f"{a} to {b}", *band(held_out, a, b), *band(tuned_on, a, b)) for a, b in BANDS],
    )


def band(judgements: Iterable[Judgement], low: float, high: float) -> tuple[int, float]:
    """Return how many spans have a confidence in some range, and the percentage that are right."""
    verdicts = (verdict for judgement in judgements for verdict in judgement.verdicts)
    hits = [verdict.right for verdict in verdicts if low <= verdict.confidence < high]
    return len(hits), 100 * sum(hits) / max(len(hits), 1)


def show(headings: Sequence[str], rows: Iterable[Row], digits: int = 1) -> None:
    """Print a Markdown table, as it stands in the docs."""
    for row in (headings, ["---", *["--:"] * (len(headings) - 1)], *rows):
        cells = (f"{cell:.{digits}f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |")
    print(flush=True)


if __name__ == "__main__":
    main()
