"""The recipe for the cast and speaker models: from PDNC and keyed works to folders of weights."""

import gc
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import torch

from kowairo import files, pipeline, readers
from kowairo.analysis import Analysis
from kowairo.book import Book
from kowairo.cast import model as cast_model
from kowairo.cast.model import CastModel
from kowairo.evaluate import keys, pdnc
from kowairo.evaluate.keys import Key
from kowairo.evaluate.pdnc import Novel
from kowairo.evaluate.speakers import judge
from kowairo.mentions import read
from kowairo.quotes import find_quotes
from kowairo.speakers import learned
from kowairo.speakers.decoder import Calibration
from kowairo.speakers.learned import Manifest
from kowairo.training import save_manifest
from kowairo.training.networks import encode
from kowairo.training.speakers import cast_fitting, casts, examples, vocabulary
from kowairo.training.speakers.examples import Example
from kowairo.training.speakers.fitting import fit
from kowairo.training.speakers.network import SpeakerNetwork, save_networks
from kowairo.training.steps import checkpoint, in_parallel

T = TypeVar("T")
Work = tuple[list[Example], list[Example]]
"""A work's variants, and its excerpts."""
Outcome = tuple[list[float], bool]
"""A span's raw probabilities, its speaker's first, and whether that speaker is right."""

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
RAW = Calibration(inverse_temperature=1.0, ceiling=1.0)
_PARTS = 4
"""Examples are made and stored in this many parts."""
_COLUMNS = 6
_PDNC = "Project Dialogism Novel Corpus, by Vishnubhotla, Hammond, Hirst and their annotators"
_KEYED = [
    "Public-domain fiction from Project Gutenberg and Standard Ebooks, and the CC0 work Darling "
    "and Date by Silk Rose, model-labelled",
    f"Word vectors distilled from {ENCODER} (Apache-2.0)",
]


class Member(NamedTuple):
    """One network. The first member is the quick model, and all together are the careful one."""

    width: int
    depth: int
    keyed_epochs: int
    """On the keyed works alone. All folds share this step."""
    pdnc_epochs: int
    """On PDNC, with a third of the keyed works each time."""


MEMBERS = (Member(48, 2, 5, 3), Member(64, 3, 4, 3))


@dataclass(frozen=True, kw_only=True)
class Recipe:
    pdnc: Path
    novels: Path
    work: Path
    command: str
    keys: Path | None = None
    """Its works lie beside `novels`. With none, the shipped cast model is kept."""
    members: Sequence[Member] = MEMBERS
    encoder: vocabulary.Encoder = partial(encode, encoder=ENCODER)

    def run(self, output: Path) -> None:
        """Write the weights of each fold to `work/folds/<fold>`, and those of all to `output`."""
        self.prepare()
        folds = sorted(set(pdnc.folds(self.pdnc).values()))
        slowest_first = sorted(self.members, key=lambda m: -m.width * m.depth)
        in_parallel(partial(self.pretrained, member) for member in slowest_first)
        in_parallel(partial(self.tuned, m, fold) for m in slowest_first for fold in (None, *folds))
        manifests = {self._folder(fold): self.export(fold, self._folder(fold)) for fold in folds}
        in_parallel(partial(self._calibration, listed) for listed in (True, False))
        with_cast, without_cast = self._calibration(True), self._calibration(False)
        for folder, manifest in (manifests | {output: self.export(None, output)}).items():
            save_manifest(
                replace(manifest, with_cast=with_cast, without_cast=without_cast),
                folder / learned.MANIFEST,
            )

    def prepare(self) -> None:
        """Train the cast model, and make the speaker networks' examples with it."""
        self.work.mkdir(parents=True, exist_ok=True)
        if self.keys:
            self._vocabulary()
            in_parallel(partial(self._cast_examples, part) for part in range(_PARTS))
        self._cast_file()
        in_parallel(
            partial(make, part)
            for make in (self._pdnc_part, self._keyed_part)
            for part in range(_PARTS)
        )

    def _folder(self, fold: int) -> Path:
        return self.work / "folds" / str(fold)

    def _checkpoint(self, name: str, make: Callable[[], T]) -> T:
        gc.set_threshold(1_000_000)  # Examples are many small records with no cycles.
        return checkpoint(self.work, name, make)

    def _keys(self) -> list[Key]:
        return keys.load(self.keys) if self.keys else []

    def _vocabulary(self) -> vocabulary.Vocabulary:
        def make() -> vocabulary.Vocabulary:
            paths = sorted({self.novels.parent / key.work for key in self._keys()})
            return vocabulary.build([path.read_text("utf-8") for path in paths], self.encoder)

        return self._checkpoint("vocabulary", make)

    def _cast_examples(self, part: int) -> list[casts.CastExample]:
        def make() -> list[casts.CastExample]:
            words, made = self._vocabulary(), []
            numbers = words.numbers
            for key in self._keys()[part::_PARTS]:
                novel, book = keyed_part(key, self.novels.parent)
                quotes = find_quotes(book)
                reading = read(book, quotes, nouns=words.nouns)
                gold = examples.gold_of_quotes(novel, quotes)
                made.append(casts.example(key, reading, gold, numbers))
                for short, own in examples.excerpts(reading) if key.spans else ():
                    reading = read(short, quotes[own.start : own.stop], nouns=words.nouns)
                    made.append(casts.example(key, reading, gold[own.start : own.stop], numbers))
            return [example for example in made if example]

        return self._checkpoint(f"casts-{part}", make)

    def _cast_file(self) -> bytes:
        def make() -> bytes:
            if not self.keys:
                return (learned.SHIPPED / cast_model.FILE).read_bytes()
            found = [example for part in range(_PARTS) for example in self._cast_examples(part)]
            arrays = cast_fitting.fit(found, self._vocabulary())
            file = io.BytesIO()
            halved = {
                k: v.astype(np.float16) if v.dtype == np.float32 else v for k, v in arrays.items()
            }
            np.savez(file, allow_pickle=False, **halved)
            return file.getvalue()

        return self._checkpoint("cast", make)

    def cast(self) -> CastModel:
        return CastModel.load(io.BytesIO(self._cast_file()))

    def _pdnc_part(self, part: int) -> dict[str, Work]:
        def make() -> dict[str, Work]:
            model, novels = self.cast(), map(pdnc.load, pdnc.novels(self.pdnc)[part::_PARTS])
            return {n.name: examples.labelled(n, readers.from_text(n.text), model) for n in novels}

        return self._checkpoint(f"pdnc-{part}", make)

    def _keyed_part(self, part: int) -> list[Work]:
        def make() -> list[Work]:
            model, spoken = self.cast(), [key for key in self._keys() if key.spans][part::_PARTS]
            return [
                examples.labelled(*keyed_part(key, self.novels.parent), model) for key in spoken
            ]

        return self._checkpoint(f"keyed-{part}", make)

    def keyed_works(self) -> list[Work]:
        return [work for part in range(_PARTS) for work in self._keyed_part(part)]

    def pdnc_works(self, without: int | None) -> dict[str, Work]:
        """Return PDNC's novels by name, but for one fold."""
        folds = pdnc.folds(self.pdnc)
        parts = (self._pdnc_part(part) for part in range(_PARTS))
        return {
            name: work for part in parts for name, work in part.items() if folds[name] != without
        }

    def pretrained(self, member: Member) -> SpeakerNetwork:
        def make() -> SpeakerNetwork:
            seed = member.width + member.depth
            torch.manual_seed(seed)
            network = SpeakerNetwork(self.cast().vectors, member.width, member.depth)
            if works := self.keyed_works():
                fit(network, partial(epoch_of, works), member.keyed_epochs, 7e-3, seed)
            return network

        return self._checkpoint("network-{}-{}-{}".format(*member), make)

    def tuned(self, member: Member, fold: int | None) -> SpeakerNetwork:
        def make() -> SpeakerNetwork:
            network, keyed = self.pretrained(member), self.keyed_works()
            novels = list(self.pdnc_works(without=fold).values())

            def dataset(epoch: int) -> list[Example]:
                return epoch_of(novels, epoch) + epoch_of(keyed[epoch % 3 :: 3], 0)

            fit(network, dataset, member.pdnc_epochs, 2.5e-3 if keyed else 6e-3, member.width)
            return network

        return self._checkpoint("network-{}-{}-{}-{}-fold-{}".format(*member, fold), make)

    def export(self, fold: int | None, folder: Path) -> Manifest:
        """Write the weights that never saw a fold, not yet calibrated."""
        folder.mkdir(parents=True, exist_ok=True)
        networks = [self.tuned(member, fold) for member in self.members]
        save_networks(networks[:1], folder / learned.QUICK)
        save_networks(networks, folder / learned.CAREFUL)
        files.write_bytes(folder / cast_model.FILE, self._cast_file())
        manifest = Manifest(
            command=self.command,
            credits=[_PDNC, *_KEYED],
            novels=sorted(name for name, own in pdnc.folds(self.pdnc).items() if own != fold),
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
                found += outcomes(
                    novel, pipeline.analyze(book, cast=cast, weights=self._folder(fold))
                )
            return calibrate(found)

        members = "-".join(str(number) for member in self.members for number in member)
        return self._checkpoint(f"calibration-{members}-{listed}", make)


def keyed_part(key: Key, corpora: Path) -> tuple[Novel, Book]:
    """Return a work's answers, and the work up to the end of the speech that is keyed."""
    book = readers.read(corpora / key.work)
    novel = key.novel(book.text)
    end = novel.spans[-1].span.end if novel.spans else len(book.text)
    paragraphs = tuple(paragraph for paragraph in book.paragraphs if paragraph.start < end)
    chapters = tuple(chapter for chapter in book.chapters if chapter.span.start < end)
    return novel, replace(book, paragraphs=paragraphs, chapters=chapters)


def epoch_of(works: Sequence[Work], epoch: int) -> list[Example]:
    """Return one variant of each work, and a third of its excerpts."""
    return [
        example
        for number, (variants, excerpts) in enumerate(works, epoch)
        for example in (*variants[number % 3 :][:1], *excerpts[number % 3 :: 3])
    ]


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
    return min((Calibration(power / 100, ceiling / 1000) for power, ceiling in grid), key=loss)
