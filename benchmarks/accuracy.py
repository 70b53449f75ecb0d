"""The tables of docs/evaluation/speakers.md.

python benchmarks/accuracy.py DATA_DIR {pdnc,sealed,development,other,edits} [--folds DIR]

The sealed books give totals only, so that their errors inform nothing.
"""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from kowairo import analyze, readers
from kowairo.evaluate import bootstrap, keys, litbank, pdnc
from kowairo.evaluate.speakers import judge, summarise
from kowairo.pipeline import Decider
from kowairo.speakers.learned import SHIPPED
from measures import quoteli3

KEYS = Path(__file__).parents[1] / "data" / "keys"
MODES = {
    "default": {},
    "default, with the cast": {"cast": True},
    "`--fast`": {"fast": True},
}
SURE = 0.9


def score(novel, cast=False, book=None, **options):
    """Return a work's judgement, the causes of its errors, and its main characters' verdicts."""
    book = book or readers.from_text(novel.text)
    analysis = analyze(book, cast=novel.cast if cast else None, **options)
    judgement = judge(novel, analysis)
    wrong = (verdict for verdict in judgement.verdicts if not verdict.right)
    causes = Counter(cause(verdict, judgement, analysis) for verdict in wrong)
    return judgement, causes, keys.judge_cast(novel, analysis, judgement)


def score_keyed(key, data, **options):
    book = readers.read(data / key.work)
    return score(key.novel(book.text), book=book, **options)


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


def percent(hits):
    return round(100 * sum(hits) / max(len(hits), 1), 1)


def interval(judgements):
    """Return the middle 95% of `right`, resampling the works."""
    found = bootstrap([(sum(v.right for v in j.verdicts), len(j.verdicts)) for j in judgements])
    return f"{100 * found.low:.1f} to {100 * found.high:.1f}"


def out_of_fold(pool, args):
    folder = args.data / "pdnc"
    folds = {n: args.folds / str(fold) for n, fold in pdnc.folds(folder).items()}
    runs = {}
    for mode, options in MODES.items():
        jobs = {
            n: pool.submit(score, pdnc.load(folder / n), weights=w, **options)
            for n, w in folds.items()
        }
        runs[mode] = {name: job.result() for name, job in jobs.items()}
    table(
        "PDNC, out of fold", {m: summarise([r[0] for r in run.values()]) for m, run in runs.items()}
    )
    default, with_cast = runs["default"], runs["default, with the cast"]
    print("95% interval of `right`:", interval(j for j, _, _ in default.values()), "\n")
    novels = {
        name: summarise([default[name][0]])
        | {f"{k}, with the cast": summarise([with_cast[name][0]])[k] for k in ("right", "named")}
        for name in sorted(default)
    }
    columns = ["right", "explicit", "anaphoric", "implicit", "speakers"]
    table("novel", novels, [*columns, "right, with the cast", "named, with the cast"])
    spans = sum(len(judgement.verdicts) for judgement, _, _ in default.values())
    causes = sum((found for _, found, _ in default.values()), Counter())
    table("cause", {c: {"points lost": round(100 * n / spans, 1)} for c, n in causes.most_common()})


def keyed(pool, args):
    works = [key for key in keys.load(KEYS / f"{args.part}.jsonl") if key.spans]
    runs = {
        mode: list(
            pool.map(partial(score_keyed, data=args.data, weights=args.weights, **options), works)
        )
        for mode, options in MODES.items()
    }
    groups = {"default": runs.pop("default")}
    for corpus in sorted({key.work.split("/")[0] for key in works}):
        groups[f"of which {corpus}"] = [
            r
            for key, r in zip(works, groups["default"], strict=True)
            if key.work.startswith(corpus)
        ]
    lines, casts = {}, {}
    for name, results in (groups | runs).items():
        judgements = [judgement for judgement, _, _ in results]
        verdicts = [verdict for judgement in judgements for verdict in judgement.verdicts]
        lines[name] = summarise(judgements) | {
            "spans": len(verdicts),
            "95% interval": interval(judgements),
            "sure": percent([v.confidence >= SURE for v in verdicts]),
            "right when sure": percent([v.right for v in verdicts if v.confidence >= SURE]),
        }
        main = [verdict for _, _, cast in results for verdict in cast]
        traits = ("wholly_right", "once", "gender", "age", "named")
        casts[name] = {"characters": len(main)} | {
            trait.replace("_", " "): percent([getattr(v, trait) for v in main]) for trait in traits
        }
    columns = ["spans", "found", "right", "95% interval", "named", "sure", "right when sure"]
    table(args.part, lines, [*columns, "calibration"])
    table("main characters", {name: casts[name] for name in groups})
    pairs = zip(groups["default"], runs["default, with the cast"], strict=True)
    changes = [summarise([b[0]])["right"] - summarise([a[0]])["right"] for a, b in pairs]
    harmed = sum(change < -0.5 for change in changes)
    print(
        f"Works that a cast list makes over 0.5 worse: {harmed}; the worst by {-min(changes):.1f}"
    )


def other_corpora(pool, args):
    from kowairo.training import steps

    data = args.data
    paths = [*data.glob("novels/*.txt"), *data.glob("pdnc/*/novel_text.txt")]
    seen = steps.fingerprint(path.read_text(encoding="utf-8") for path in paths)
    excerpts = map(litbank.load, sorted(data.glob("litbank/quotations/tsv/*.txt")))
    unseen = [e for e in excerpts if e.spans and not steps.overlaps(e.text, seen)]
    corpora = {
        "The Steppe": [quoteli3.load(data / "quoteli3" / "chekhov_steppe.xml").as_novel("Steppe")],
        f"LitBank, {len(unseen)} excerpts": unseen,
        "GUM": [pdnc.load(path) for path in pdnc.novels(data / "gum")],
    }
    rows = {
        name: summarise([r[0] for r in pool.map(partial(score, weights=args.weights), texts)])
        for name, texts in corpora.items()
    }
    table("shipped weights", rows, ["found", "precision", "right", "sure80", "calibration"])


def correct_genders(name, data, folds):
    """Return the change in `right` when every gender is set rightly and all is decided again."""
    novel, weights = pdnc.load(data / "pdnc" / name), folds / str(pdnc.folds(data / "pdnc")[name])
    analysis = analyze(readers.from_text(novel.text), weights=weights)
    before = judge(novel, analysis)
    gold = {character.id: character.gender for character in novel.cast}
    characters = tuple(
        replace(c, gender=gold.get(before.pairing.get(c.id), c.gender)) for c in analysis.characters
    )
    edited = replace(analysis, characters=characters)
    after = Decider(edited, weights).redecide(edited, range(len(edited.quotes)))
    return summarise([judge(novel, after)])["right"] - summarise([before])["right"]


def edits(pool, args):
    names = list(pdnc.folds(args.data / "pdnc"))
    changes = list(pool.map(partial(correct_genders, data=args.data, folds=args.folds), names))
    table("novel", {n: {"change": round(c, 1)} for n, c in zip(names, changes, strict=True)})


def main():
    parts = {
        "pdnc": out_of_fold,
        "sealed": keyed,
        "development": keyed,
        "other": other_corpora,
        "edits": edits,
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--folds", type=Path, default=Path("build/training/folds"))
    parser.add_argument("--weights", type=Path, default=SHIPPED)
    args = parser.parse_args()
    with ProcessPoolExecutor(2) as pool:
        parts[args.part](pool, args)


if __name__ == "__main__":
    main()
