"""The training data: Aozora's speeches, and books' English features beside their Japanese."""

import csv
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from kowairo import readers
from kowairo.analysis import Analysis
from kowairo.arrays import Floats, Ints
from kowairo.book import Book
from kowairo.evaluate.pairs import Pair, PairedWork
from kowairo.evaluate.voices import spoken_lines
from kowairo.japanese import lexicon
from kowairo.japanese.lexicon import NameFinder
from kowairo.japanese.morphology import is_old_kana
from kowairo.japanese.speech import Speech
from kowairo.quotes import find_quotes
from kowairo.voices import sheets
from kowairo.voices.features import Features, Tie, WordVectors, features
from kowairo.voices.sheets import CHOICES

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

PRESENT_DAY, PERIOD, MODEL_LABELLED = ERAS = range(3)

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
    lines: Sequence[tuple[int, str]] = ()
    """Each Japanese line, as (its tie's row, its text)."""


def translated(work: PairedWork, vectors: WordVectors) -> Source:
    found = features(work.analysis, vectors)
    tallies = np.zeros((len(found.ties), sheets.COLUMNS), np.float32)
    names, lines = NameFinder(work.alignment.names), []
    for tie, text in spoken_lines(work):
        lines.append((found.row(tie), text))
        tallies[found.row(tie)] += sheets.tally(Speech(text))
        for named, match in names.find(text, tie.other):
            suffix, naming = _suffix(match), Tie(tie.speaker, named)
            if suffix is not None and naming in found.ties:
                tallies[found.row(naming), sheets.SUFFIX.column(suffix)] += 1
    era = PRESENT_DAY if work.pair.present_day else PERIOD
    return Source(work.pair, era, found, _texts(work.analysis, found.ids), tallies, lines)


def labels() -> dict[str, dict[str, Floats]]:
    """Return a tally for each labelled character, by the stem of their book and their id."""
    found: defaultdict[str, dict[str, Floats]] = defaultdict(dict)
    with LABELS.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            tally = np.zeros(sheets.COLUMNS, np.float32)
            for column, share in _shares(row):
                tally[column] = _LABEL_WEIGHT * share
            found[row["book"]][row["character"]] = tally
    return found


def labelled(analysis: Analysis, voices: dict[str, Floats], vectors: WordVectors) -> Source:
    """Share each character's label among their ties, by their lines."""
    found = features(analysis, vectors)
    lines = np.array(list(found.ties.values()), np.float32)
    shares = lines / np.bincount(found.speakers, lines)[found.speakers].clip(1)
    nothing = np.zeros(sheets.COLUMNS)
    tallies = np.array([voices.get(tie.speaker, nothing) for tie in found.ties]) * shares[:, None]
    return Source(
        None, MODEL_LABELLED, found, _texts(analysis, found.ids), tallies.astype(np.float32)
    )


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
        options = row[cell].split("/")
        for option, share in zip(options, (0.6, 0.4) if options[1:] else (1,), strict=True):
            yield choice.column(option), share
    polite = (int(row["polite_tenths"]) + 0.5) / 10
    yield sheets.STYLE.column("polite"), polite
    yield sheets.STYLE.column("plain"), 1 - polite


NO_FOLD = -1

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
        self.lines = [text for source in sources for _, text in source.lines]
        self.line_sources = np.repeat(np.arange(len(sources)), [len(s.lines) for s in sources])
        self.line_ties: Ints = np.array(
            [at + row for s, at in zip(sources, first_ties, strict=False) for row, _ in s.lines]
        )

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
