"""The training data: Aozora's speeches, and books' English features beside their Japanese."""

import copy
import csv
import re
import shutil
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from kowairo import files, readers
from kowairo.analysis import Analysis
from kowairo.arrays import Floats, Ints
from kowairo.book import Book
from kowairo.cast.names import slug
from kowairo.errors import KowairoError
from kowairo.evaluate.pairs import FOLDS, Pair, PairedWork, list_pairs, load_pair
from kowairo.evaluate.roles import KeyedWork
from kowairo.evaluate.voices import Spoken, spoken_lines
from kowairo.japanese import lexicon
from kowairo.japanese.lexicon import NameFinder
from kowairo.japanese.morphology import is_old_kana
from kowairo.japanese.speech import Speech
from kowairo.quotes import find_quotes
from kowairo.readers.decoding import read_text
from kowairo.training import plays
from kowairo.voices import sheets
from kowairo.voices.features import Features, Tie, WordVectors, features
from kowairo.voices.sheets import CHOICES
from kowairo.voices.style import Transcript

_LONG = 40
"""The length of a paragraph that two works do not share by chance."""


def long_paragraphs(books: Iterable[Book]) -> set[str]:
    """Return the paragraphs by which to tell that two books share text."""
    return {p.of(b.text) for b in books for p in b.paragraphs if p.end - p.start >= _LONG}


def speakers(paths: Iterable[Path], held_out: set[str]) -> Iterator[list[str]]:
    """Yield the lines of each speaker, from the works in modern kana that are not held out."""
    for path in paths:
        book = readers.read(path)
        if not is_old_kana(book.text) and len(long_paragraphs([book]) & held_out) < 3:
            yield from _by_speaker(book)


def _by_speaker(book: Book) -> list[list[str]]:
    """In fiction, take every other line of an exchange with no narration to be one speaker's."""
    named = defaultdict(list)
    unnamed: list[list[str]] = []
    end = 0
    for quote in find_quotes(book):
        if quote.label:
            named[quote.label.of(book.text)].append(quote.words(book.text))
            continue
        if not unnamed or book.text[end : quote.start].strip("「」『』\u3000\n "):
            unnamed += [[], []]
        unnamed[-2].append(quote.words(book.text))
        unnamed[-2:] = unnamed[-1], unnamed[-2]
        end = quote.end
    return [*named.values(), *filter(None, unnamed)]


LABELS = Path(__file__).with_name("model-labelled.tsv")
"""Pronouns and politeness that a language model chose; see data/README.md."""

PRESENT_DAY, PERIOD, MODEL_LABELLED, BACK_TRANSLATED = ERAS = range(4)
NO_FOLD = -1

_MAX_TEXTS = 100
_TITLE = re.compile("氏|夫人|お?嬢|の?奥|先生|博士|卿|殿|[爺婆]さん|お[じば]さ[んま]")
"""These count as さん. Otherwise a titled person would be counted only when named bare."""
_PART_OF_A_NAME = re.compile("[・＝一-龥]")
_LABEL_WEIGHT = 8
"""A label counts as this many words of a translation."""


@dataclass(frozen=True)
class Source:
    """One book."""

    pair: Pair | None
    """None for a book whose voices are model-labelled."""
    era: int
    features: Features
    texts: list[list[str]]
    """For each character, their first quotes and subject sentences, in the book's order."""
    tallies: Floats
    """For each tie."""
    lines: Sequence[Spoken] = ()


def translated(work: PairedWork, vectors: WordVectors, era: int | None = None) -> Source:
    found, lines = features(Transcript(work.analysis), vectors), list(spoken_lines(work))
    tallies = _tallies(found, ((tie, text) for tie, text, _ in lines))
    names = NameFinder(work.alignment.names)
    for tie, text, _ in lines:
        for named, match in names.find(text, tie.other):
            suffix, naming = _suffix(match), Tie(tie.speaker, named)
            if suffix is not None and naming in found.ties:
                tallies[found.row(naming), sheets.SUFFIX.column(suffix)] += 1
    if era is None:
        era = PRESENT_DAY if work.pair.present_day else PERIOD
    return Source(work.pair, era, found, _texts(work.analysis, found.ids), tallies, lines)


def _tallies(found: Features, lines: Iterable[tuple[Tie, str]]) -> Floats:
    tallies = np.zeros((len(found.ties), sheets.COLUMNS), np.float32)
    for tie, text in lines:
        tallies[found.row(tie)] += sheets.tally(Speech(text))
    return tallies


_HELD_OUT_PLAYS = 4
"""One play in so many is kept out of pre-training, and so can be scored."""


@dataclass(frozen=True)
class BackTranslations:
    """What `kowairo backtranslate` wrote, less the Japanese, which is found in `aozora` by name."""

    folder: Path
    aozora: Path

    def held_out(self) -> list[Path]:
        """Return the Japanese works that are scored."""
        stories = [path.parent.name for path in self.folder.glob("*/en.txt")]
        tables = [path.stem for path, fold in self._plays() if fold != NO_FOLD]
        return [self._japanese(stem) for stem in (*stories, *tables)]

    def sources(self, vectors: WordVectors, work: Path) -> Iterator[Source]:
        if stories := sorted(self.folder.glob("*/en.txt")):
            shutil.copytree(self.folder, work, dirs_exist_ok=True)
            for stem in (path.parent.name for path in stories):
                files.write_bytes(work / stem / "ja.txt", read_text(self._japanese(stem)).encode())
            for pair in list_pairs(work):
                yield translated(load_pair(pair, work), vectors, BACK_TRANSLATED)
        for path, fold in self._plays():
            book = readers.read(self._japanese(path.stem))
            play = plays.read(path, book)
            found = features(Transcript(play.analysis), vectors)
            stem, author = path.stem, book.author
            pair = Pair(
                stem,
                self.folder,
                stem,
                author,
                author,
                present_day=False,
                old_kana=False,
                fold=fold,
            )
            texts, tallies = _texts(play.analysis, found.ids), _tallies(found, play.turns)
            lines = [Spoken(*line) for line in play.translated]
            yield Source(pair, BACK_TRANSLATED, found, texts, tallies, lines)

    def _plays(self) -> Iterator[tuple[Path, int]]:
        for number, path in enumerate(filter(plays.is_table, sorted(self.folder.glob("*.tsv")))):
            turn, rest = divmod(number, _HELD_OUT_PLAYS)
            yield path, NO_FOLD if rest else turn % FOLDS

    def _japanese(self, stem: str) -> Path:
        # A work's folders are part of its name, if it was not translated from its own folder.
        for path in self.aozora.rglob(f"*{stem.rpartition('_')[2]}.txt"):
            if f"_{stem}".endswith(f"_{path.stem}"):
                return path
        raise KowairoError(f"{self.aozora} lacks {stem}.txt, whose English is in {self.folder}.")


def labels() -> dict[str, dict[str, Floats]]:
    """Return each labelled character's tally, by their book's stem and their name's slug."""
    found: defaultdict[str, dict[str, Floats]] = defaultdict(dict)
    with LABELS.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            found[row["book"]][row["character"]] = _label(_shares(row))
    return found


def labelled(work: KeyedWork, voices: dict[str, Floats], vectors: WordVectors) -> Source:
    """Share each character's labels among their ties, by their lines."""
    analysis = work.analysis
    found = features(Transcript(analysis), vectors)
    lines = np.array(list(found.ties.values()), np.float32)
    spoken = np.bincount(found.speakers, lines)
    given: defaultdict[str, Floats] = defaultdict(lambda: _label(()))
    unclaimed = dict(voices)
    for character in analysis.characters:
        names = (character.id, *map(slug, (character.name, *character.aliases)))
        if name := next((name for name in names if name in unclaimed), None):
            given[character.id] += unclaimed.pop(name)
    for id, entry in work.people.items():
        firsts = map(lexicon.usual_spelling, entry.first_persons)
        given[id] += _label(_split(sheets.FIRST_PERSON, list(firsts)))
    shares = lines / spoken[found.speakers].clip(1)
    tallies = np.array([given[tie.speaker] for tie in found.ties]) * shares[:, None]
    texts = _texts(analysis, found.ids)
    return Source(None, MODEL_LABELLED, found, texts, tallies.astype(np.float32))


def _label(shares: Iterable[tuple[int, float]]) -> Floats:
    tally = np.zeros(sheets.COLUMNS, np.float32)
    for column, share in shares:
        tally[column] = _LABEL_WEIGHT * share
    return tally


def _split(choice: sheets.SheetChoice, words: Sequence[str]) -> Iterator[tuple[int, float]]:
    """A label's first word counts for more than its second."""
    known = [word for word in words if word in choice.options]
    return zip(map(choice.column, known), (0.6, 0.4) if known[1:] else (1,), strict=False)


def _suffix(name: re.Match[str]) -> str | None:
    """Return what follows a name, or None where the name goes on."""
    if name[2]:
        return lexicon.SUFFIXES[name[2]]
    if _TITLE.match(name.string, name.end()):
        return "さん"
    return None if _PART_OF_A_NAME.match(name.string, name.end()) else ""


def _texts(analysis: Analysis, ids: Sequence[str]) -> list[list[str]]:
    found = {
        c.id: [(s.start, s.of(analysis.text)) for s in c.sentences] for c in analysis.characters
    }
    for quote in analysis.quotes:
        if quote.speaker:
            found[quote.speaker].append((quote.start, quote.words(analysis.text)))
    return [[text for _, text in sorted(found[who])[:_MAX_TEXTS]] for who in ids]


def _shares(row: dict[str, str]) -> Iterator[tuple[int, float]]:
    for choice, cell in (sheets.FIRST_PERSON, "first"), (sheets.SECOND_PERSON, "second"):
        yield from _split(choice, row[cell].split("/"))
    polite = (int(row["polite_tenths"]) + 0.5) / 10
    yield sheets.STYLE.column("polite"), polite
    yield sheets.STYLE.column("plain"), 1 - polite


_SMOOTHING = 4
"""Added to a character's total, so that one with this many uses has half weight."""


class Dataset:
    """All the books' features and targets, joined.

    `characters` has a row for each character. The other tensors have one for each tie: a speaker
    and the person whom they address. A tally counts pronouns, politeness, endings and suffixes.
    """

    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources
        self.texts = [texts for source in sources for texts in source.texts]
        features = [source.features for source in sources]
        firsts = np.cumsum([0, *(len(found.ids) for found in features)])
        first_ties = np.cumsum([0, *(len(found.ties) for found in features)])
        self.characters = _joined(found.character_rows for found in features)
        self.ties = _joined(found.tie_rows for found in features)
        self.speakers = _joined(f.speakers + at for f, at in zip(features, firsts, strict=False))
        self.tallies = _joined(source.tallies for source in sources)
        pairs = [source.pair for source in sources for _ in source.features.ties]
        self.folds = torch.tensor([pair.fold if pair else NO_FOLD for pair in pairs])
        self.translators = _numbered(pair and pair.translator for pair in pairs)
        self.eras = torch.tensor([s.era for s in sources for _ in s.features.ties])
        self.lines = [line for source in sources for line in source.lines]
        self.line_sources = np.repeat(np.arange(len(sources)), [len(s.lines) for s in sources])
        self.line_ties: Ints = np.array(
            [
                at + source.features.row(line.tie)
                for source, at in zip(sources, first_ties, strict=False)
                for line in source.lines
            ]
        )

    def of_gender_alone(self) -> "Dataset":
        """Return the control's data: nothing is known of anyone but their gender."""
        control = copy.copy(self)
        control.characters, control.ties = self.characters[:, :2], 0 * self.ties[:, :1]
        return control

    def is_training(self, fold: int | None) -> Tensor:
        """Return whether each tie is training data when a fold is held out. None holds out none."""
        return torch.ones_like(self.folds, dtype=torch.bool) if fold is None else self.folds != fold

    def balanced_tallies(self) -> Tensor:
        """Weigh the tallies so that each person counts about once, in however many volumes."""
        people = _numbered(
            (source.pair.group if source.pair else number, tie.speaker)
            for number, source in enumerate(self.sources)
            for tie in source.features.ties
        )
        totals = torch.zeros_like(self.tallies).index_add(0, people, self.tallies)[people]
        return torch.cat(
            [
                self.tallies[:, c.columns] / (totals[:, c.columns].sum(1, True) + _SMOOTHING)
                for c in CHOICES
            ],
            1,
        )


def _joined(arrays: Iterable[np.ndarray]) -> Tensor:
    return torch.as_tensor(np.concatenate(list(arrays)))


def _numbered(keys: Iterable[Hashable]) -> Tensor:
    numbers: dict[Hashable, int] = {}
    return torch.tensor([numbers.setdefault(key, len(numbers)) for key in keys])
