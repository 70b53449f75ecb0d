"""The voice recipe: from three corpora to folders of voice weights, and the paper's table."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeVar, get_args

import torch

from kowairo import files, readers
from kowairo.analysis import Gender
from kowairo.evaluate import pairs
from kowairo.evaluate.pairs import Pair, PairedWork
from kowairo.evaluate.voices import first_persons
from kowairo.japanese import morphology
from kowairo.japanese.masks import mask_endings, mask_voice
from kowairo.japanese.speech import Speech
from kowairo.training import steps
from kowairo.training.voices import corpus, saving, table
from kowairo.training.voices.corpus import Dataset, Source
from kowairo.training.voices.english import (
    EnglishEncoder,
    PooledEncoder,
    Speakers,
    fit_sheets,
    fit_suffixes,
    word_vectors,
)
from kowairo.training.voices.fitting import Examples, Frozen, fine_tune, make_examples, pretrain
from kowairo.training.voices.japanese import MaskedLM, SmallEncoder, answers, pieces
from kowairo.voices.features import WordVectors
from kowairo.voices.model import Manifest

T = TypeVar("T")
WORD_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
EPOCHS = 3

_PRETRAINED, _CONTROL, _ALL = "pre-trained only", "tuned with no speaker", "everything tuned"
_FROZEN: dict[str, Frozen] = {
    _ALL: "nothing",
    "Japanese body frozen": "body",
    "body and head frozen": "body and head",
}
_SHUFFLES = {"speakers shuffled within a work": True, "speakers shuffled across works": False}
_SAMPLE = 60_000
"""The lines from which the Japanese vocabularies are drawn."""
_CREDITS = [
    "Japanese fiction and plays from Aozora Bunko, public domain in Japan",
    "English works from Project Gutenberg and Standard Ebooks, public domain",
    "Japanese translations from Aozora Bunko, public domain or CC BY; see NOTICE",
    "Model-labelled voices for the characters of public-domain English novels",
    f"Word vectors distilled from {WORD_ENCODER}, Apache-2.0",
]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    pairs: Path
    aozora: Path
    novels: Path | None
    work: Path
    command: str
    english: str | None = None
    japanese: str | None = None
    """The names of pretrained encoders, in place of our small ones."""
    word_encoder: str = WORD_ENCODER
    epochs: int = EPOCHS
    device: str = "cpu"
    workers: int | None = None

    @property
    def is_small(self) -> bool:
        return not (self.english or self.japanese)

    def run(self, output: Path | None) -> str:
        """Return the table, and write the weights: each fold's to `work/folds/<fold>`."""
        files.make_folder(self.work)
        in_parallel = partial(steps.in_parallel, workers=self.workers)
        in_parallel([self._sources, self._pretrained])
        in_parallel([self._examples])
        folds = sorted({pair.fold for pair in self._pairs()})
        if output:
            folders = {None: output} | {fold: self.work / "folds" / str(fold) for fold in folds}
            in_parallel(partial(self._tuned, s, f) for f in folders for s in (_ALL, _CONTROL))
            for fold, folder in folders.items():
                self._export(fold, folder)
        settings = [_PRETRAINED, _CONTROL, *_FROZEN]
        in_parallel(partial(self._scores, setting, fold) for setting in settings for fold in folds)
        rows: defaultdict[str, table.Scores] = defaultdict(dict)
        for setting in settings:
            for fold in folds:
                for name, scores in self._scores(setting, fold).items():
                    rows[name] |= scores
        made = table.table(rows, _CONTROL)
        files.write_bytes(self.work / f"{self._named('table')}.md", made.encode())
        return made

    def _named(self, name: str) -> str:
        """Return a checkpoint's name, with those of any pretrained encoders added."""
        encoders = [Path(each).name for each in (self.english, self.japanese) if each]
        return "-".join([*name.split(), *encoders])

    def _checkpoint(self, name: str, make: Callable[[], T]) -> T:
        return steps.checkpoint(self.work, name, make)

    def _pairs(self) -> list[Pair]:
        return [pair for pair in pairs.list_pairs(self.pairs) if not pair.old_kana]

    def _work(self, pair: Pair) -> PairedWork:
        return pairs.load_pair(pair, self.work / "pairs")

    def _speakers_in_aozora(self) -> list[list[str]]:
        def make() -> list[list[str]]:
            held_out = corpus.long_paragraphs(map(readers.read, self.pairs.glob("*/ja.txt")))
            return list(corpus.speakers(sorted(self.aozora.rglob("*.txt")), held_out))

        return self._checkpoint("aozora", make)

    def _vocabularies(self) -> tuple[list[str], dict[str, str]]:
        def make() -> tuple[list[str], dict[str, str]]:
            lines = [line for speaker in self._speakers_in_aozora() for line in speaker]
            sample = lines[:: len(lines) // _SAMPLE or 1]
            masked = [mask_voice(morphology.words(line)) for line in sample]
            endings = (mask_endings(Speech(line)) for line in sample)
            return pieces(masked), answers([*masked, *endings])

        return self._checkpoint("vocabularies", make)

    def _pretrained(self) -> MaskedLM:
        pieces, known = self._vocabularies()
        if self.japanese:
            from kowairo.training.voices.pretrained import BertJapanese

            bert = BertJapanese(self.japanese, list(known))
            return MaskedLM(bert, bert.width).eval()

        def make() -> MaskedLM:
            torch.manual_seed(0)
            lm, speakers = MaskedLM(SmallEncoder(pieces, len(known))), self._speakers_in_aozora()
            examples = make_examples(chain.from_iterable(speakers), lm.japanese, list(known))
            pretrain(lm, examples, [len(speaker) for speaker in speakers], self.epochs)
            return lm

        return self._checkpoint(f"pretrained-{self.epochs}", make)

    def _vectors(self) -> WordVectors:
        analyses = (self._work(pair).analysis for pair in self._pairs())
        return self._checkpoint("vectors", lambda: word_vectors(analyses, self.word_encoder))

    def _sources(self) -> list[Source]:
        def make() -> list[Source]:
            vectors = self._vectors()
            made = [corpus.translated(self._work(pair), vectors) for pair in self._pairs()]
            labels = corpus.labels()
            for path in sorted(self.novels.glob("*.txt")) if self.novels else ():
                if path.stem in labels:
                    analysis = steps.analysed(self.work, path)
                    made.append(corpus.labelled(analysis, labels[path.stem], vectors))
            return made

        return self._checkpoint("sources", make)

    def _examples(self) -> Examples:
        def make() -> Examples:
            lines = Dataset(self._sources()).lines
            return make_examples(lines, self._pretrained().japanese, list(self._vocabularies()[1]))

        return self._checkpoint(self._named("examples"), make)

    def _speakers(self, lm: MaskedLM, dataset: Dataset, fold: int | None) -> Speakers:
        """Return the English side as it is before fine-tuning on the masks."""
        english: EnglishEncoder = PooledEncoder(dataset, lm.width)
        if self.english:
            from kowairo.training.voices.pretrained import BertEnglish

            english = BertEnglish(self.english, lm.width)
        speakers = Speakers(dataset, english, lm.width)
        if not self.is_small:
            return speakers

        def make() -> Speakers:
            fit_sheets(speakers, lm, dataset, dataset.is_training(fold).nonzero()[:, 0])
            return speakers

        return self._checkpoint(f"speakers-fold-{fold}", make)

    def _tuned(self, setting: str, fold: int | None) -> tuple[MaskedLM, Speakers | None]:
        def make() -> tuple[MaskedLM, Speakers | None]:
            lm, examples = self._pretrained().to(self.device), self._examples()
            torch.set_default_device(self.device)
            torch.manual_seed(0)
            dataset, masks = Dataset(self._sources()), examples.labelled()
            speakers = self._speakers(lm, dataset, fold) if setting in _FROZEN else None
            allowed = (
                dataset.is_training(fold).cpu().numpy()[dataset.line_ties[examples.lines[masks]]]
            )
            if setting != _PRETRAINED:
                fine_tune(
                    lm,
                    speakers,
                    dataset,
                    examples,
                    masks[allowed],
                    _FROZEN.get(setting, "nothing"),
                )
            return lm, speakers

        is_shipped = self.is_small and setting in (_ALL, _CONTROL)
        return (
            self._checkpoint(self._named(f"{setting} fold {fold}"), make) if is_shipped else make()
        )

    def _scores(self, setting: str, fold: int) -> dict[str, table.Scores]:
        def make() -> dict[str, table.Scores]:
            tuned, dataset = self._tuned(setting, fold), Dataset(self._sources())
            rows = {setting: dataset.line_ties}
            if setting == _ALL:
                rows |= {k: table.shuffled(dataset, within_work=v) for k, v in _SHUFFLES.items()}
            score = partial(table.score, tuned, dataset, self._examples(), self._vocabularies()[1])
            return {name: score(fold, ties) for name, ties in rows.items()}

        return self._checkpoint(self._named(f"scores {setting} fold {fold}"), make)

    def _first_persons(self) -> list[tuple[int, Gender, str]]:
        def make() -> list[tuple[int, Gender, str]]:
            return [
                (work.pair.fold, character.gender, chosen[character.id])
                for work in map(self._work, self._pairs())
                for chosen in [first_persons(work)]
                for character in work.analysis.characters
                if character.id in chosen
            ]

        return self._checkpoint("first-persons", make)

    def _export(self, fold: int | None, folder: Path) -> None:
        chosen = {gender: Counter({"私": 0}) for gender in get_args(Gender)}
        for own, gender, first_person in self._first_persons():
            chosen[gender][first_person] += own != fold
        pieces, known = self._vocabularies()
        manifest = Manifest(
            command=self.command,
            credits=_CREDITS,
            works=[pair.slug for pair in self._pairs() if pair.fold != fold],
            first_person_by_gender={g: counts.most_common(1)[0][0] for g, counts in chosen.items()},
            answers=known,
        )
        (lm, speakers), (control, _) = self._tuned(_ALL, fold), self._tuned(_CONTROL, fold)
        assert speakers
        dataset = Dataset(self._sources())
        fit_suffixes(speakers, dataset, dataset.is_training(fold).nonzero()[:, 0])
        saving.save(folder, (lm, speakers), control, self._vectors(), pieces, manifest)
