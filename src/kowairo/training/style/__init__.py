"""Training the English style encoder on novels whose speakers Kowairo itself has labelled."""

import io
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
import torch

from kowairo import files, readers
from kowairo.errors import KowairoError
from kowairo.training import save_manifest, steps
from kowairo.training.steps import analysed
from kowairo.training.style import dataset
from kowairo.training.style.dataset import Cell, cells, make_example
from kowairo.training.style.network import StyleNetwork, basis, fit, term_statistics
from kowairo.voices import style
from kowairo.voices.style import Vocabulary

WIDTH, EPOCHS = 224, 3
_log = logging.getLogger(__name__)
_CREDITS = ["Public-domain novels from Project Gutenberg, with speakers model-labelled by Kowairo"]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    novels: Path
    work: Path
    command: str
    leave_out: Sequence[str] = ()
    """Patterns for the names of files to skip."""
    unseen: Sequence[Path] = ()
    """Books with which no training novel may share text."""
    width: int = WIDTH
    epochs: int = EPOCHS

    def run(self, output: Path) -> None:
        novels = dict(self._cells())
        if not novels:
            raise KowairoError(f"{self.novels} has no *.txt novel with dialogue to learn from.")
        terms = dataset.build_vocabulary(
            [[line for cell in novel for line in cell.portrait.lines] for novel in novels.values()]
        )
        examples = [make_example(novel, terms) for novel in novels.values()]
        examples = [each for each in examples if len(each.queries)]
        torch.manual_seed(0)
        network = StyleNetwork(basis(examples, self.width), term_statistics(examples))
        fit(network, examples, self.epochs)
        save(network, terms, output)
        manifest = {"command": self.command, "credits": _CREDITS, "novels": list(novels)}
        save_manifest(manifest, output / style.MANIFEST)

    def _cells(self) -> Iterator[tuple[str, list[Cell]]]:
        known = steps.fingerprint(readers.read(path).text for path in self.unseen)
        for path in sorted(self.novels.glob("*.txt")):
            if any(fnmatch(path.name, pattern) for pattern in self.leave_out):
                continue
            analysis = analysed(self.work, path)
            if steps.overlaps(analysis.text, known):
                _log.info("leaving out %s, which shares text with an unseen book", path.name)
                continue
            found = cells(analysis)
            if 1 < len({cell.speaker for cell in found}) < len(found):
                yield path.stem, found


def save(network: StyleNetwork, terms: Vocabulary, folder: Path) -> None:
    files.make_folder(folder)
    stored = io.BytesIO()
    np.savez(stored, allow_pickle=False, pairs=terms.pairs, **network.arrays())
    files.write_bytes(folder / style.ARRAYS, stored.getvalue())
    files.write_bytes(folder / style.WORDS, "\n".join([*terms.words, ""]).encode())
