"""The voice recipe: from the corpora to folders of voice weights, and the paper's table."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import TypeVar, get_args

import torch
from torch import Tensor

from kowairo import files, readers
from kowairo.analysis import Gender
from kowairo.evaluate import pairs
from kowairo.evaluate.pairs import Pair, PairedWork
from kowairo.evaluate.roles import keyed_works
from kowairo.evaluate.voices import first_persons
from kowairo.japanese import morphology
from kowairo.japanese.masks import Mask, mask_endings, mask_voice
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
from kowairo.training.voices.fitting import (
    Examples,
    Frozen,
    fine_tune,
    make_examples,
    paired_examples,
    pretrain,
)
from kowairo.training.voices.japanese import MaskedLM, SmallEncoder, answers, pieces
from kowairo.voices.features import WordVectors
from kowairo.voices.model import Manifest

T = TypeVar("T")
WORD_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
EPOCHS = 2

_PRETRAINED, _CONTROL, _ALL = "pre-trained only", "gender only", "everything tuned"
_HUMAN_ONLY = "without the back-translations"
_FROZEN: dict[str, Frozen] = {
    "Japanese body frozen": "body",
    "body and head frozen": "body and head",
}
_SHUFFLES = {"speakers shuffled within a work": True, "speakers shuffled across works": False}
_SAMPLE = 100_000
"""The lines from which the Japanese vocabularies are drawn."""
_CREDITS = [
    "Japanese fiction and plays from Aozora Bunko, public domain in Japan",
    "English works from Project Gutenberg and Standard Ebooks, public domain",
    "Japanese translations from Aozora Bunko, public domain or CC BY; see NOTICE",
    "Model-written English for plays and stories from Aozora Bunko",
    "Model-labelled voices for the characters of public-domain English fiction",
    f"Word vectors distilled from {WORD_ENCODER}, Apache-2.0",
]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    pairs: Path
    aozora: Path
    backtranslated: Path | None = None
    keys: Path | None = None
    """Model-labelled casts, whose works are in the folder that holds `pairs`."""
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
        settings = [_PRETRAINED, _ALL, _CONTROL, *_FROZEN]
        settings += [_HUMAN_ONLY] * bool(self.backtranslated)
        in_parallel(partial(self._scores, setting, fold) for setting in settings for fold in folds)
        if output:
            folders = {None: output} | {fold: self.work / "folds" / str(fold) for fold in folds}
            for fold, folder in folders.items():
                self._export(fold, folder)
        tables: table.Tables = defaultdict(dict)
        for setting in settings:
            for fold in folds:
                for key, scores in self._scores(setting, fold).items():
                    tables[key] |= scores
        made = table.report(tables, _CONTROL)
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

    @property
    def _back_translations(self) -> corpus.BackTranslations | None:
        folder = self.backtranslated
        return corpus.BackTranslations(folder, self.aozora) if folder else None

    def _speakers_in_aozora(self) -> list[list[str]]:
        def make() -> list[list[str]]:
            scored = self._back_translations.held_out() if self._back_translations else []
            texts = [*self.pairs.glob("*/ja.txt"), *scored]
            others = sorted(set(self.aozora.rglob("*.txt")) - set(scored))
            return list(corpus.speakers(others, corpus.long_paragraphs(map(readers.read, texts))))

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
            progress = self.work / f"pretraining-{self.epochs}.pickle"
            pretrain(lm, examples, [len(speaker) for speaker in speakers], self.epochs, progress)
            return lm

        return self._checkpoint(f"pretrained-{self.epochs}", make)

    def _vectors(self) -> WordVectors:
        analyses = (self._work(pair).analysis for pair in self._pairs())
        return self._checkpoint("vectors", lambda: word_vectors(analyses, self.word_encoder))

    def _sources(self) -> list[Source]:
        def human() -> list[Source]:
            vectors = self._vectors()
            return [corpus.translated(self._work(pair), vectors) for pair in self._pairs()]

        def labelled() -> list[Source]:
            assert self.keys
            works = keyed_works(self.keys, self.pairs.parent, self.work / "keyed")
            labels, vectors = corpus.labels(), self._vectors()
            return [
                corpus.labelled(work, labels.get(Path(work.name).stem, {}), vectors)
                for work in works
                if work.people
            ]

        def back_translated() -> list[Source]:
            assert self._back_translations
            folder = self.work / "backtranslated"
            return list(self._back_translations.sources(self._vectors(), folder))

        given = {human: self.pairs, labelled: self.keys, back_translated: self.backtranslated}
        made = (self._checkpoint(f"sources-{f.__name__}", f) for f in given if given[f])
        return list(chain.from_iterable(made))

    @cached_property
    def _everything(self) -> Dataset:
        torch.set_default_device(self.device)
        return Dataset(self._sources())

    def _dataset(self, setting: str) -> Dataset:
        return self._everything.of_gender_alone() if setting == _CONTROL else self._everything

    def _examples(self) -> tuple[Examples, list[Mask]]:
        def make() -> tuple[Examples, list[Mask]]:
            encoder, known = self._pretrained().japanese, list(self._vocabularies()[1])
            return paired_examples(self._everything.lines, encoder, known, self._vectors())

        return self._checkpoint(self._named("examples"), make)

    def _training_ties(self, setting: str, fold: int | None) -> Tensor:
        dataset = self._everything
        is_left_out = (dataset.eras == corpus.BACK_TRANSLATED) & (setting == _HUMAN_ONLY)
        return dataset.is_training(fold) & ~is_left_out

    def _speakers(self, lm: MaskedLM, setting: str, fold: int | None) -> Speakers:
        """Return the English side as it is before fine-tuning on the masks."""
        dataset = self._dataset(setting)
        english: EnglishEncoder = PooledEncoder(dataset, lm.width)
        if self.english and setting != _CONTROL:
            from kowairo.training.voices.pretrained import BertEnglish

            english = BertEnglish(self.english, lm.width)
        speakers = Speakers(dataset, english, lm.width)
        if not self.is_small or setting == _PRETRAINED:
            return speakers

        def make() -> Speakers:
            fit_sheets(speakers, lm, dataset, self._training_ties(setting, fold).nonzero()[:, 0])
            if setting == _CONTROL:
                speakers.english.noise = 0  # Gender is no less sure in a held-out work.
            return speakers

        name = _ALL if setting in _FROZEN else setting
        return self._checkpoint(self._named(f"speakers {name} fold {fold}"), make)

    def _tuned(self, setting: str, fold: int | None) -> tuple[MaskedLM, Speakers]:
        def make() -> tuple[MaskedLM, Speakers]:
            lm, dataset = self._pretrained().to(self.device).eval(), self._dataset(setting)
            torch.manual_seed(0)
            speakers = self._speakers(lm, setting, fold)
            if setting != _PRETRAINED:
                ties, frozen = self._training_ties(setting, fold), _FROZEN.get(setting, "nothing")
                fine_tune(lm, speakers, dataset, self._examples()[0], ties, frozen)
            return lm, speakers

        if self.is_small and setting == _ALL:
            return self._checkpoint(self._named(f"{setting} fold {fold}"), make)
        return make()

    def _scores(self, setting: str, fold: int) -> table.Tables:
        def make() -> table.Tables:
            tuned, dataset = self._tuned(setting, fold), self._dataset(setting)
            rows = {setting: None if setting == _PRETRAINED else dataset.line_ties}
            if setting == _ALL:
                rows["speaker withheld"] = None
                rows |= {k: table.shuffled(dataset, within_work=v) for k, v in _SHUFFLES.items()}
            answers = self._vocabularies()[1]
            return table.score(tuned, dataset, self._examples(), answers, fold, rows)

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
        (lm, speakers), dataset = self._tuned(_ALL, fold), self._everything
        fit_suffixes(speakers, dataset, dataset.is_training(fold).nonzero()[:, 0])
        saving.save(folder, (lm, speakers), self._vectors(), pieces, manifest)
