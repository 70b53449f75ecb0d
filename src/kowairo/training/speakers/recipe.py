"""The speaker recipe: from two corpora to calibrated folders of weights."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch

from kowairo import files, pipeline, readers
from kowairo.analysis import Analysis
from kowairo.evaluate import pdnc
from kowairo.evaluate.pdnc import Novel
from kowairo.evaluate.speakers import judge
from kowairo.speakers import learned
from kowairo.speakers.decoder import Calibration
from kowairo.speakers.learned import Manifest
from kowairo.training import steps
from kowairo.training.networks import save_manifest
from kowairo.training.speakers import examples
from kowairo.training.speakers.examples import Example
from kowairo.training.speakers.fitting import fit
from kowairo.training.speakers.judge import Pair, labelled_pairs
from kowairo.training.speakers.judge import fit as fit_judge
from kowairo.training.speakers.network import SpeakerNetwork, build, save_networks
from kowairo.training.steps import checkpoint, in_parallel

RAW = Calibration(inverse_temperature=1.0, ceiling=1.0)
_COLUMNS = 6

Outcome = tuple[list[float], bool]
"""A span's raw probabilities, its speaker's first, and whether that speaker is right."""


def outcomes(novel: Novel, analysis: Analysis) -> list[Outcome]:
    found = []
    for verdict in judge(novel, analysis).verdicts:
        if verdict.quote is not None and (quote := analysis.quotes[verdict.quote]).speaker:
            chances = [quote.confidence, *(rival.probability for rival in quote.alternatives)]
            chances.append(max(1 - sum(chances), 0))
            found.append((chances + [0] * (_COLUMNS - len(chances)), verdict.right))
    return found


def calibrate(found: Sequence[Outcome]) -> Calibration:
    """Return the calibration with the least log loss."""
    chances, right = (np.array(column) for column in zip(*found, strict=True))

    def loss(calibration: Calibration) -> float:
        tempered = chances**calibration.inverse_temperature
        confidence = calibration.ceiling * tempered[:, 0] / tempered.sum(1)
        return float(-np.log(np.where(right, confidence, 1 - confidence)).sum())

    grid = product(range(50, 125, 5), range(950, 1000, 3))
    return min(
        (
            Calibration(inverse_temperature / 100, ceiling / 1000)
            for inverse_temperature, ceiling in grid
        ),
        key=loss,
    )


T = TypeVar("T")
_PARTS = 8
"""The unlabelled novels are stored, and shuffled, in this many parts."""
_CREDITS = [
    "Project Dialogism Novel Corpus, by Vishnubhotla, Hammond, Hirst and their annotators",
    "Public-domain novels from Project Gutenberg, model-labelled by the label-free method",
]


class Member(NamedTuple):
    """One network. The first member is the quick model, and all together are the careful one."""

    width: int
    depth: int
    free_epochs: float
    labelled_epochs: int


MEMBERS = (Member(48, 2, 2.5, 3), Member(48, 2, 0, 7))
"""The second never sees free labels, and so makes other mistakes. Larger ones do no better."""


@dataclass(frozen=True, kw_only=True)
class Recipe:
    pdnc: Path
    novels: Path
    work: Path
    command: str
    members: Sequence[Member] = MEMBERS

    def run(self, output: Path) -> None:
        """Write the weights of each fold to `work/folds/<fold>`, and those of all to `output`."""
        self.work.mkdir(parents=True, exist_ok=True)
        in_parallel([self._vocabulary, self._pairs])
        names = [path.name for path in pdnc.novels(self.pdnc)]
        in_parallel(partial(self._labelled, name) for name in names)
        if any(member.free_epochs for member in self.members):
            in_parallel(partial(self._free_part, part) for part in range(_PARTS))
        folds = sorted(set(pdnc.folds(self.pdnc).values()))
        slowest_first = sorted(self.members, key=lambda m: -m.width * m.depth * m.free_epochs)
        in_parallel(partial(self._pretrained, member) for member in slowest_first)
        in_parallel(
            partial(self._tuned, m, fold) for m in self.members[::-1] for fold in (None, *folds)
        )
        manifests = {self._folder(fold): self.export(fold, self._folder(fold)) for fold in folds}
        in_parallel(partial(self._calibration, listed) for listed in (True, False))
        with_cast, without_cast = self._calibration(True), self._calibration(False)
        for folder, manifest in (manifests | {output: self.export(None, output)}).items():
            save_manifest(
                replace(manifest, with_cast=with_cast, without_cast=without_cast),
                folder / learned.MANIFEST,
            )

    def _folder(self, fold: int) -> Path:
        return self.work / "folds" / str(fold)

    def _checkpoint(self, name: str, make: Callable[[], T]) -> T:
        return checkpoint(self.work, name, make)

    def unlabelled(self) -> list[Path]:
        """Return the unlabelled novels, less any that shares text with a labelled one."""

        def make() -> list[Path]:
            known = steps.fingerprint(pdnc.load(path).text for path in pdnc.novels(self.pdnc))
            paths = sorted(self.novels.glob("*.txt"))
            return [path for path in paths if not steps.overlaps(_text(path), known)]

        return self._checkpoint("unlabelled", make)

    def _vocabulary(self) -> tuple[list[str], Any]:
        return self._checkpoint(
            "vocabulary", lambda: build([_text(p) for p in self.unlabelled()[::2]])
        )

    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self._vocabulary()[0])}

    def _pairs(self) -> dict[str, list[Pair]]:
        paths = pdnc.novels(self.pdnc)
        return self._checkpoint(
            "pairs", lambda: {p.name: labelled_pairs(pdnc.load(p)) for p in paths}
        )

    def _labelled(self, name: str) -> tuple[list[Example], list[Example]]:
        return self._checkpoint(
            f"labelled-{name}",
            lambda: examples.labelled(pdnc.load(self.pdnc / name), self._numbers()),
        )

    def _free_part(self, part: int) -> list[Example]:
        def make() -> list[Example]:
            numbers, paths = self._numbers(), self.unlabelled()[part::_PARTS]
            return [made for path in paths if (made := examples.example(_text(path), numbers))]

        return self._checkpoint(f"free-{part}", make)

    def _pretrained(self, member: Member) -> SpeakerNetwork:
        def make() -> SpeakerNetwork:
            seed = member.width + member.depth
            torch.manual_seed(seed)
            words, vectors = self._vocabulary()
            network = SpeakerNetwork(len(words), member.width, member.depth)
            network.text.words.weight.data[:] = torch.from_numpy(vectors)
            if parts := round(member.free_epochs * _PARTS):
                fit(
                    network, lambda part: self._free_part((seed + part) % _PARTS), parts, 7e-3, seed
                )
            return network

        return self._checkpoint("network-{}-{}-{}".format(*member), make)

    def _tuned(self, member: Member, fold: int | None) -> SpeakerNetwork:
        def make() -> SpeakerNetwork:
            network = self._pretrained(member)
            network.text.words.requires_grad_(False)
            books = [self._labelled(name) for name in self._outside(fold)]

            def dataset(epoch: int) -> list[Example]:
                return [
                    example
                    for number, (variants, excerpts) in enumerate(books)
                    for example in (
                        variants[(epoch + number) % len(variants)],
                        *excerpts[epoch % 3 :: 3],
                    )
                ]

            rate = 1.5e-3 if member.free_epochs else 6e-3
            fit(network, dataset, member.labelled_epochs, rate, member.width)
            return network

        return self._checkpoint("network-{}-{}-{}-{}-fold-{}".format(*member, fold), make)

    def _outside(self, fold: int | None) -> list[str]:
        return [name for name, own in pdnc.folds(self.pdnc).items() if own != fold]

    def export(self, fold: int | None, folder: Path) -> Manifest:
        """Write the weights that never saw a fold, not yet calibrated."""
        folder.mkdir(parents=True, exist_ok=True)
        networks = [self._tuned(member, fold) for member in self.members]
        save_networks(networks[:1], folder / learned.QUICK)
        save_networks(networks, folder / learned.CAREFUL)
        files.write_bytes(folder / learned.VOCABULARY, "\n".join(self._vocabulary()[0]).encode())
        novels, pairs = self._outside(fold), self._pairs()
        manifest = Manifest(
            command=self.command,
            credits=_CREDITS,
            novels=sorted(novels),
            judge=fit_judge([pair for name in novels for pair in pairs[name]]),
            with_cast=RAW,
            without_cast=RAW,
        )
        save_manifest(manifest, folder / learned.MANIFEST)
        return manifest

    def _calibration(self, listed: bool) -> Calibration:
        def make() -> Calibration:
            found = []
            for name, fold in pdnc.folds(self.pdnc).items():
                novel = pdnc.load(self.pdnc / name)
                book, cast = readers.from_text(novel.text), novel.cast if listed else None
                analysis = pipeline.analyze(book, cast=cast, weights=self._folder(fold))
                found += outcomes(novel, analysis)
            return calibrate(found)

        members = "-".join(str(number) for member in self.members for number in member)
        return self._checkpoint(f"calibration-{members}-{listed}", make)


def _text(path: Path) -> str:
    return readers.read(path).text
