"""The figures of docs/evaluation/voices.md that the recipe does not print.

python benchmarks/voices.py PAIRS_DIR WORK_DIR [--data DATA_DIR] [--plot FILE.png]

The plot needs matplotlib.
"""

import argparse
from collections import Counter, defaultdict
from functools import partial
from itertools import accumulate, combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from characters import report_pdnc
from scipy.stats import mannwhitneyu

from kowairo.analysis import Analysis, Character, Quote
from kowairo.book import Span
from kowairo.evaluate import bootstrap, pairs
from kowairo.evaluate.voices import ENOUGH_LINES, evaluate_voices, first_persons, spoken_lines
from kowairo.japanese import morphology
from kowairo.japanese.masks import mask_voice
from kowairo.voices import inference, model, style
from kowairo.voices.similar import project
from measures import austenalike


class Speaker(NamedTuple):
    pair: pairs.Pair
    character: Character
    lines: list[str]
    voice: np.ndarray
    embedding: np.ndarray
    lines_only: np.ndarray
    """The embedding from their lines alone, with gender and titles withheld."""


def accuracy(folder, work, listed):
    scores = evaluate_voices(folder, folds=work / "folds", cache=work / "pairs")
    groups = defaultdict(lambda: defaultdict(lambda: np.zeros(2)))
    for pair in listed:
        for name, count in scores.works[pair.slug].items():
            groups[name][pair.group] += count
    print(scores.overall)
    del groups["lines"]
    for name, counts in groups.items():
        print(f"  {name}:", bootstrap([(100 * a, n) for a, n in counts.values() if n]).shown())
    for name in "first_person_by_gender", "first_person_always_watashi":
        ours, theirs = groups["first_person"], groups[name]
        gains = [(100 * (a - theirs[group][0]), n) for group, (a, n) in ours.items() if n]
        print(f"  gain over {name}:", bootstrap(gains).shown())


def two_translators(works):
    versions = defaultdict(list)
    for work in works:
        versions[work.analysis.text].append(work)
    for fewest in ENOUGH_LINES, 5:
        counts = []
        for same in versions.values():
            for one, other in combinations([first_persons(work, fewest) for work in same], 2):
                if both := one.keys() & other.keys():
                    counts.append((100 * sum(one[who] == other[who] for who in both), len(both)))
        total = sum(n for _, n in counts)
        print(
            f"Two translators, {total} characters with {fewest} lines:", bootstrap(counts).shown()
        )


def held_out_speakers(works, folds):
    """Yield each person once, from the volume in which they say the most."""
    found = {}
    for work in works:
        lines = defaultdict(list)
        for tie, text, _ in spoken_lines(work):
            lines[tie.speaker].append(text)
        if chosen := [c for c in work.analysis.characters if len(lines[c.id]) >= ENOUGH_LINES]:
            trained = model.load(folds / str(work.pair.fold))
            voiced, portraits = trained.read(work.analysis), style.portraits(work.analysis)
            whole = inference.embeddings(voiced)
            lines_only = from_lines_alone([portraits[c.id] for c in chosen], trained)
            for c, own in zip(chosen, lines_only, strict=True):
                row, key = voiced.features.ids.index(c.id), (work.pair.group, c.id)
                if key not in found or len(found[key].lines) < len(lines[c.id]):
                    vectors = voiced.own[row], whole[row], own
                    found[key] = Speaker(work.pair, c, lines[c.id], *vectors)
    return list(found.values())


def gender_auc(speakers, scores):
    genders = np.array([speaker.character.gender for speaker in speakers])
    women, men = scores[genders == "female"], scores[genders == "male"]
    auc = mannwhitneyu(women, men).statistic / len(women) / len(men)
    return 100 * max(auc, 1 - auc)


def variance_between(rows, keys):
    """Return the share of the variance that lies between groups, less what chance gives (ε²)."""
    _, groups = np.unique(keys, return_inverse=True)
    within = sum(
        np.square(own - own.mean(0)).sum() for own in (rows[groups == g] for g in set(groups))
    )
    total = np.square(rows - rows.mean(0)).sum()
    return 100 * (1 - within / (len(rows) - groups.max() - 1) / (total / (len(rows) - 1)))


def gender_auc_by_group(speakers, scores):
    """Return the AUC, with an interval from resampling whole groups of works."""
    groups = np.array([speaker.pair.group for speaker in speakers])
    members = {group: np.flatnonzero(groups == group) for group in np.unique(groups)}

    def statistic(drawn):
        rows = np.concatenate([members[group] for group in drawn])
        return gender_auc([speakers[row] for row in rows], scores[rows])

    return bootstrap(list(members), statistic, samples=500)


def report_components(speakers, part):
    rows = np.stack([getattr(speaker, part) for speaker in speakers])
    projected = project(rows, 3)
    print(f"\n{part}: {len(speakers)} speakers")
    for number, scores in enumerate(projected.T, 1):
        auc = gender_auc_by_group(speakers, scores).shown()
        print(f"  component {number}: {100 * scores.var() / rows.var(0).sum():.0f}%, AUC {auc}")
    for name in "author", "group", "translator":
        keys = [getattr(speaker.pair, name) for speaker in speakers]
        print(f"  between {name}s: {variance_between(rows, keys):.0f}%")
    print(
        f"  between genders: {variance_between(rows, [s.character.gender for s in speakers]):.0f}%"
    )
    return projected


def report_extremes(speakers, scores):
    ranked = [speakers[index] for index in np.argsort(scores)]
    for end in ranked, ranked[::-1]:
        print("; ".join(f"{s.character.name} ({s.pair.slug})" for s in end[:10]))
        masked = (mask_voice(morphology.words(line)) for s in end[:30] for line in s.lines)
        words = Counter(m.usual for x in masked for m in x.masks if m.answer and m.kind != "verb")
        print(", ".join(f"{w} {100 * n / words.total():.0f}" for w, n in words.most_common(14)))


def plot(speakers, projected, path):
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(7, 4.5), layout="constrained")
    for gender, marker in ("female", "o"), ("male", "^"), ("unknown", "x"):
        chosen = [speaker.character.gender == gender for speaker in speakers]
        axes.scatter(*projected[chosen, :2].T, s=16, marker=marker, alpha=0.6, label=gender)
    axes.set(xlabel="first component", ylabel="second component")
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)


def from_lines_alone(portraits, trained):
    """Embed people of whom nothing is known but what they say."""
    lines = [(str(who), line) for who, each in enumerate(portraits) for line in each.lines]
    starts = accumulate((len(line) for _, line in lines), initial=0)
    analysis = Analysis(
        text="".join(line for _, line in lines),
        chapters=(),
        paragraphs=(),
        characters=tuple(Character(id=str(who), name="?") for who in range(len(portraits))),
        quotes=tuple(
            Quote(spans=(Span(start, start + len(line)),), speaker=who)
            for (who, line), start in zip(lines, starts, strict=False)
        ),
    )
    return inference.embeddings(trained.read(analysis))


def report_similarity(data, weights):
    report_pdnc(data / "pdnc", partial(from_lines_alone, trained=model.load(weights)))

    def stored(analysis):
        cast = inference.give_voices(analysis, weights).characters
        return {c.id: np.array(c.voice.embedding) for c in cast if c.voice}

    benchmark = austenalike.load(data / "austenalike")
    print(austenalike.score(benchmark, austenalike.analyses(data / "pdnc"), stored))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, metavar="PAIRS_DIR")
    parser.add_argument("work", type=Path, metavar="WORK_DIR", help="as the recipe left it")
    parser.add_argument("--data", type=Path, help="holds pdnc/ and austenalike/")
    parser.add_argument("--fold", default="2", help="for --data: one that held PDNC's novels out")
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()
    listed = [pair for pair in pairs.list_pairs(args.pairs) if not pair.old_kana]
    accuracy(args.pairs, args.work, listed)
    works = [pairs.load_pair(pair, args.work / "pairs") for pair in listed]
    two_translators(works)
    speakers = held_out_speakers(works, args.work / "folds")
    report_components(speakers, "embedding")
    report_components(speakers, "lines_only")
    projected = report_components(speakers, "voice")
    report_extremes(speakers, projected[:, 0])
    if args.plot:
        plot(speakers, projected, args.plot)
    if args.data:
        report_similarity(args.data, args.work / "folds" / args.fold)


if __name__ == "__main__":
    main()
