"""The tables of docs/accuracy.md, from the work folder of a training run.

python benchmarks/accuracy.py DATA_DIR NOVELS_DIR LITBANK_DIR WORK_DIR
"""

import argparse
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

from kowairo import analyze, readers
from kowairo.evaluate import litbank, pdnc
from kowairo.evaluate.speakers import judge, summarise
from kowairo.speakers.learned import MANIFEST
from kowairo.training import steps
from measures import quoteli3

NO_JUDGE = "the same, with no cast judge"
MODES = {
    "default": {},
    "default, with the cast": {"cast": True},
    "`--fast`": {"fast": True},
    "`--fast`, with the cast": {"fast": True, "cast": True},
}


def score(novel, cast=False, **options):
    """Return a novel's judgement, and the causes of its errors."""
    analysis = analyze(readers.from_text(novel.text), cast=novel.cast if cast else None, **options)
    judgement = judge(novel, analysis)
    wrong = (verdict for verdict in judgement.verdicts if not verdict.right)
    return judgement, Counter(cause(verdict, judgement, analysis) for verdict in wrong)


def cause(verdict, judgement, analysis):
    if verdict.quote is None:
        return "quote not found"
    ours = analysis.quotes[verdict.quote].speaker
    if verdict.gold.speaker not in judgement.pairing.values():
        return "speaker missing from the cast, or merged with another"
    if ours and ours not in judgement.pairing:
        return "given to a duplicate, or to someone who never speaks"
    return {
        "Explicit": "a tag with a name, misread",
        "Anaphoric": "a pronoun or a description, misread",
    }.get(verdict.gold.kind, "no tag: a lost turn, or someone joining in")


def table(title, rows, columns=None):
    columns = columns or list(next(iter(rows.values())))
    print(f"| {title} |", " | ".join(columns), "|\n|---|" + "--:|" * len(columns))
    for name, figures in rows.items():
        print(f"| {name} |", " | ".join(str(figures[column]) for column in columns), "|")
    print(flush=True)


def interval(judgements):
    """Return the middle 95% of `right`, resampling the novels."""
    counts = np.array([(sum(v.right for v in j.verdicts), len(j.verdicts)) for j in judgements])
    totals = np.random.default_rng(0).choice(counts, (2000, len(counts))).sum(1)
    return "{:.1f} to {:.1f}".format(*np.percentile(100 * totals[:, 0] / totals[:, 1], [2.5, 97.5]))


def out_of_fold(pool, folder, folds, **options):
    jobs = {
        name: pool.submit(score, pdnc.load(folder / name), weights=folds / str(fold), **options)
        for name, fold in pdnc.folds(folder).items()
    }
    results = {name: job.result() for name, job in jobs.items()}
    causes = sum((found for _, found in results.values()), Counter())
    return {name: judgement for name, (judgement, _) in results.items()}, causes


def headline(pool, folder, folds):
    runs = {mode: out_of_fold(pool, folder, folds, **options) for mode, options in MODES.items()}
    table(
        "PDNC, out of fold",
        {mode: summarise(list(run.values())) for mode, (run, _) in runs.items()},
    )
    (default, causes), (with_cast, _) = list(runs.values())[:2]
    print("95% interval of `right`:", interval(default.values()), "\n")
    novels = {
        name: summarise([default[name]])
        | {"named, with the cast": summarise([with_cast[name]])["named"]}
        for name in sorted(default)
    }
    table(
        "novel",
        novels,
        ["right", "explicit", "anaphoric", "implicit", "speakers", "named, with the cast"],
    )
    spans = sum(len(judgement.verdicts) for judgement in default.values())
    table("cause", {c: {"points lost": round(100 * n / spans, 1)} for c, n in causes.most_common()})


def ablation(pool, folder, novels, work):
    from kowairo.training.networks import save_manifest
    from kowairo.training.speakers.recipe import MEMBERS, Recipe

    quick, labelled_only = MEMBERS
    parts = {
        "free labels only": quick._replace(labelled_epochs=0),
        "PDNC only": labelled_only,
        "free labels, then PDNC (`--fast`)": quick,
        NO_JUDGE: quick,
    }
    runs = {"the CRF alone": out_of_fold(pool, folder, work / "folds", method="label-free")[0]}
    for name, member in parts.items():
        recipe = Recipe(pdnc=folder, novels=novels, work=work, command="", members=[member])
        with tempfile.TemporaryDirectory() as folds:
            for fold in set(pdnc.folds(folder).values()):
                weights = Path(folds, str(fold))
                manifest = recipe.export(fold, weights)
                if name == NO_JUDGE:
                    never = [-9.0] + [0.0] * (len(manifest.judge) - 1)
                    save_manifest(replace(manifest, judge=never), weights / MANIFEST)
            runs[name] = out_of_fold(pool, folder, Path(folds), fast=True)[0]
    rows = {name: summarise(list(run.values())) for name, run in runs.items()}
    table("one pass", rows, ["right", "explicit", "anaphoric", "implicit"])


def other_corpora(pool, data, novels, litbank_folder):
    paths = [*novels.glob("*.txt"), *data.glob("pdnc/*/novel_text.txt")]
    seen = steps.fingerprint(path.read_text(encoding="utf-8") for path in paths)
    excerpts = map(litbank.load, sorted(litbank_folder.glob("quotations/tsv/*.txt")))
    unseen = [e for e in excerpts if e.spans and not steps.overlaps(e.text, seen)]
    corpora = {
        "The Steppe": [quoteli3.load(data / "quoteli3" / "chekhov_steppe.xml").as_novel("Steppe")],
        f"LitBank, {len(unseen)} excerpts": unseen,
    }
    rows = {}
    for name, texts in corpora.items():
        for mode, options in (("default", {}), ("label-free", {"method": "label-free"})):
            judgements = [
                job.result()[0] for job in [pool.submit(score, t, **options) for t in texts]
            ]
            rows[f"{name}, {mode}"] = summarise(judgements)
    table("shipped weights", rows, ["found", "precision", "right", "sure80", "calibration"])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("data", "novels", "litbank", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--only", choices=("headline", "ablation", "other"))
    args = parser.parse_args()
    with ProcessPoolExecutor(2) as pool:
        if args.only in (None, "headline"):
            headline(pool, args.data / "pdnc", args.work / "folds")
        if args.only in (None, "other"):
            other_corpora(pool, args.data, args.novels, args.litbank)
        if args.only in (None, "ablation"):
            ablation(pool, args.data / "pdnc", args.novels, args.work)


if __name__ == "__main__":
    main()
