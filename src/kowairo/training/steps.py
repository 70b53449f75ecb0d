"""What the recipes share: checkpoints, parallel steps, and keeping test text out of training."""

import logging
import multiprocessing
import os
import pickle
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

import torch

from kowairo import files, pipeline
from kowairo.analysis import Analysis
from kowairo.files import storage

T = TypeVar("T")
_log = logging.getLogger(__name__)


def checkpoint(work: Path, name: str, make: Callable[[], T]) -> T:
    path = work / f"{name}.pickle"
    if path.exists():
        return pickle.loads(path.read_bytes())  # type: ignore[no-any-return]
    _log.info("making %s", name)
    made = make()
    files.write_bytes(path, pickle.dumps(made))
    return made


def analysed(work: Path, novel: Path) -> Analysis:
    kept = work / "analyses" / f"{novel.stem}.json"
    if not kept.exists():
        _log.info("analysing %s", novel.name)
        kept.parent.mkdir(parents=True, exist_ok=True)
        storage.save(pipeline.analyze(novel, fast=True), kept)
    return storage.load(kept)


def in_parallel(steps: Iterable[Callable[[], object]], workers: int | None = None) -> None:
    """Run steps for their checkpoints. Networks this small train best one to a core."""
    if workers == 1:
        for step in steps:
            step()
        return
    # Each worker has a core to itself, so threads in NumPy would only get in each other's way.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with multiprocessing.get_context("spawn").Pool(workers, _start_worker) as pool:
        pool.map(_call, list(steps), chunksize=1)


def _start_worker() -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(processName)s %(message)s")
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)


def _call(step: Callable[[], object]) -> None:
    step()


_RUN = 8


def fingerprint(texts: Iterable[str]) -> set[str]:
    """Return the runs of words that follow "the", which any two copies of a text agree on."""
    runs = set()
    for text in texts:
        words = re.findall(r"[a-z]{2,}", text.lower())
        runs |= {" ".join(words[at : at + _RUN]) for at, word in enumerate(words) if word == "the"}
    return runs


def overlaps(text: str, known: set[str]) -> bool:
    own = fingerprint([text])
    return 50 * len(own & known) > len(own)
