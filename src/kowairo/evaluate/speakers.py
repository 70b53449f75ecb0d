"""Analysing and scoring every novel of a folder in PDNC's layout."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from kowairo import pipeline, readers
from kowairo.errors import KowairoError
from kowairo.evaluate import pdnc
from kowairo.evaluate.attribution import Judgement, judge, summarise
from kowairo.files import StrPath
from kowairo.speakers.model import SHIPPED, load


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
