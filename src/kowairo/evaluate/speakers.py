"""Scoring who speaks each line against the annotations of novels in PDNC's layout."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from kowairo import pipeline, readers
from kowairo.analysis import Analysis, Quote
from kowairo.book import Span
from kowairo.errors import KowairoError
from kowairo.evaluate import pdnc
from kowairo.evaluate.pdnc import GoldSpan, Novel, by_name, plain
from kowairo.files import StrPath
from kowairo.speakers.learned import SHIPPED, load

_MOSTLY = 0.8


class SpanVerdict(NamedTuple):
    """What became of one gold span."""

    gold: GoldSpan
    quote: int | None
    right: bool
    named: bool
    confidence: float


@dataclass(frozen=True)
class Judgement:
    """One novel's verdicts, and the counts behind its precision and its number of speakers."""

    verdicts: list[SpanVerdict]
    pairing: dict[str, str]
    """Our characters' ids, each to the gold character that it is taken for."""
    true_spans: int
    our_spans: int
    our_speakers: int
    gold_speakers: int


def align(novel: Novel, quotes: Sequence[Quote]) -> tuple[list[int | None], int]:
    """Return the index of our quote for each gold span, and how many of our spans are speech."""
    is_letter = np.fromiter(map(str.isalnum, novel.text), bool, len(novel.text))

    def at_letters(values: NDArray[np.int64], span: Span) -> NDArray[np.int64]:
        inside, letters = values[slice(*span)], is_letter[slice(*span)]
        return inside[letters] if letters.any() else inside

    speech = np.zeros(len(novel.text), np.int64)
    for gold in novel.spans:
        speech[slice(*gold.span)] = 1
    true = [
        (span, index)
        for index, quote in enumerate(quotes)
        for span in quote.spans
        if at_letters(speech, span).mean() >= _MOSTLY
    ]
    owner = np.full(len(novel.text), -1)
    for number, (span, _) in enumerate(true):
        owner[slice(*span)] = number
    matches: list[int | None] = []
    for gold in novel.spans:
        owners = at_letters(owner, gold.span)
        ours = owners[owners >= 0]
        covered = len(ours) > 0 and len(ours) / len(owners) >= _MOSTLY
        matches.append(true[np.bincount(ours).argmax()][1] if covered else None)
    return matches, len(true)


def judge(novel: Novel, analysis: Analysis) -> Judgement:
    quotes = analysis.quotes
    matches, true_spans = align(novel, quotes)
    scored = [
        (gold, gold.speaker, index, None if index is None else quotes[index].speaker)
        for gold, index in zip(novel.spans, matches, strict=True)
        if gold.speaker is not None
    ]
    names = sorted({speaker for _, speaker, _, _ in scored})
    pairing = _pair(Counter((ours, speaker) for _, speaker, _, ours in scored if ours), names)
    who = by_name(novel.cast)
    called = {character.id: who.get(plain(character.name)) for character in analysis.characters}
    verdicts = [
        SpanVerdict(
            gold,
            index,
            right=pairing.get(ours or "") == speaker,
            named=called.get(ours or "") == speaker,
            confidence=0.0 if index is None else quotes[index].confidence,
        )
        for gold, speaker, index, ours in scored
    ]
    our_spans = sum(len(quote.spans) for quote in quotes)
    our_speakers = len({quote.speaker for quote in quotes} - {None})
    return Judgement(verdicts, pairing, true_spans, our_spans, our_speakers, len(names))


def _pair(together: Counter[tuple[str, str]], names: list[str]) -> dict[str, str]:
    ids = sorted({ours for ours, _ in together})
    table = np.array([[together[ours, name] for name in names] for ours in ids], ndmin=2)
    return {ids[i]: names[j] for i, j in zip(*linear_sum_assignment(-table), strict=True)}


def summarise(judgements: Sequence[Judgement]) -> dict[str, float]:
    """Return the figures of docs/evaluation/speakers.md, all percentages but `speakers`."""
    verdicts = [verdict for judgement in judgements for verdict in judgement.verdicts]
    ranked = sorted(verdicts, key=lambda verdict: -verdict.confidence)
    excess = [0.0] * 10
    for verdict in verdicts:
        excess[min(int(verdict.confidence * 10), 9)] += verdict.confidence - verdict.right

    def percent(hits: Sequence[bool]) -> float:
        return 100 * sum(hits) / max(len(hits), 1)

    def total(field: str) -> int:
        return sum(getattr(judgement, field) for judgement in judgements)

    figures = {
        "found": percent([v.quote is not None for v in verdicts]),
        "precision": 100 * total("true_spans") / max(total("our_spans"), 1),
        "right": percent([v.right for v in verdicts]),
        "named": percent([v.named for v in verdicts]),
        **{
            kind.lower(): percent([v.right for v in verdicts if v.gold.kind == kind])
            for kind in ("Explicit", "Anaphoric", "Implicit")
        },
        "sure80": percent([v.right for v in ranked[: len(ranked) * 4 // 5]]),
        "calibration": 100 * sum(map(abs, excess)) / max(len(verdicts), 1),
        "speakers": total("our_speakers") / max(total("gold_speakers"), 1),
    }
    return {name: round(value, 1) for name, value in figures.items()}


class Scores(NamedTuple):
    overall: dict[str, float]
    novels: dict[str, dict[str, float]]
    seen_in_training: list[str]
    """The novels that the weights were trained on: their scores are not accuracy."""


def evaluate_speakers(
    folder: StrPath,
    *,
    with_cast: bool = False,
    fast: bool = False,
    method: pipeline.Method = "learned",
    folds: StrPath | None = None,
    progress: Callable[[str, float], None] = lambda novel, done: None,
) -> Scores:
    """Score the shipped weights, or each novel with the weights in `folds` that never saw it."""
    learned = method == "learned"
    if folds is not None and not learned:
        raise KowairoError(f"The {method} method has no weights, so it takes no folds.")
    paths = pdnc.novels(Path(folder))
    weights = _weights(Path(folder), paths, folds)
    judgements: dict[str, Judgement] = {}
    for number, (path, chosen) in enumerate(weights.items()):
        progress(path.name, number / len(weights))
        novel = pdnc.load(path)
        cast = novel.cast if with_cast else None
        analysis = pipeline.analyze(
            readers.from_text(novel.text), cast=cast, fast=fast, method=method, weights=chosen
        )
        judgements[novel.name] = judge(novel, analysis)
    return Scores(
        summarise(list(judgements.values())),
        {name: summarise([judgement]) for name, judgement in judgements.items()},
        [
            path.name
            for path, chosen in weights.items()
            if learned and path.name in load(chosen).manifest.novels
        ],
    )


def _weights(folder: Path, paths: list[Path], folds: StrPath | None) -> Mapping[Path, Path]:
    if folds is None:
        return dict.fromkeys(paths, SHIPPED)
    fold_of = pdnc.folds(folder)
    chosen = {path: Path(folds, str(fold_of.get(path.name))) for path in paths}
    trained = {path: weights for path, weights in chosen.items() if weights.is_dir()}
    if not trained:
        raise KowairoError(f"{folds} has no folder of weights for any fold of {folder}.")
    return trained
