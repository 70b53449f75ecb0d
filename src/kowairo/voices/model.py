"""A folder of trained voice weights, and filling the masks of a Japanese speech with them."""

from array import array
from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from kowairo.analysis import Analysis, Gender
from kowairo.arrays import Floats, Ints, softmax
from kowairo.files.memo import NO_MEMO, Memo
from kowairo.japanese.masks import Mask, Masked
from kowairo.japanese.morphology import Word
from kowairo.japanese.speech import sentences
from kowairo.networks import Network, network
from kowairo.voices.features import Features, Tie, WordVectors, features, words
from kowairo.voices.sheets import SUFFIX
from kowairo.voices.style import Transcript

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SPECIAL = (PAD := "[PAD]", UNKNOWN := "[UNK]", MASK := "[MASK]", ENDING := "[ENDING]")
LONGEST = 96
"""The most pieces that the encoder reads at once. A longer speech is cut into even parts."""
_PADDING = 4
"""A part is padded to a multiple of this, so that its batch never changes what is made of it."""


def names(piece: Word | Mask) -> tuple[str, str, str]:
    """Return the vocabulary's names for a piece, its grammatical class and its first character."""
    if isinstance(piece, Mask):
        return (ENDING if piece.kind == "ending" else MASK), PAD, PAD
    surface, _, tag = piece
    kind = f"/{tag.pos}/{tag.detail}/{tag.finer}/{tag.conjugation}/{tag.form}"
    return f"{surface}/{tag.pos}", kind, surface[0]


@dataclass(frozen=True)
class Contexts:
    pieces: Ints
    """Those of all the speeches, end to end, with a column for each of their `names`."""
    masks: Ints
    """For each mask: its place among the pieces, and where its part starts and stops."""

    @classmethod
    def of(cls, parts: Iterable[tuple[Sequence[int], Sequence[int]]], columns: int) -> "Contexts":
        """Take each part's numbers, piece by piece, and the places of its masks."""
        numbers, masks = array("i"), array("q")
        for own, places in parts:
            start = len(numbers) // columns
            numbers.extend(own)
            masks.extend(n for at in places for n in (start + at, start, len(numbers) // columns))
        return cls(np.array(numbers).reshape(-1, columns), np.array(masks).reshape(-1, 3))

    def batches(self, masks: Ints, size: int) -> Iterator[Ints]:
        """Divide masks among batches of about `size` pieces, whose parts are of one length.

        The order of the masks is kept within a length, and those of a part must be adjacent.
        """
        lengths = self._lengths(masks)
        for length in np.unique(lengths):
            own = masks[lengths == length]
            firsts = np.flatnonzero(np.diff(self.masks[own, 1], prepend=-1))
            count = min(len(firsts), -(-len(firsts) * length // size))
            yield from np.split(own, [part[0] for part in np.array_split(firsts, count)[1:]])

    def inputs(self, batch: Ints) -> tuple[Ints, Ints]:
        """Return a batch's pieces, as [parts, length, columns], and each mask's flat place."""
        place, start, stop = self.masks[batch].T
        starts, firsts, rows = np.unique(start, return_index=True, return_inverse=True)
        length = self._lengths(batch).max()
        around = starts[:, None] + np.arange(length)
        inside = around < stop[firsts, None]
        pieces = self.pieces[around * inside] * inside[:, :, None]
        return pieces.astype(np.int64), rows * length + place - start

    def _lengths(self, masks: Ints) -> Ints:
        lengths: Ints = self.masks[masks, 2] - self.masks[masks, 1]
        return lengths + -lengths % _PADDING


def parts_of(speeches: Iterable[Masked]) -> Iterator[list[Word | Mask]]:
    for speech in speeches:
        pieces = speech.pieces()
        count = -(-len(pieces) // LONGEST)
        for n in range(count):
            yield pieces[n * len(pieces) // count : (n + 1) * len(pieces) // count]


def contexts(speeches: Iterable[Masked], vocabulary: Mapping[str, int]) -> Contexts:
    unknown = vocabulary[UNKNOWN]
    parts = (
        (
            [vocabulary.get(name, unknown) for piece in part for name in names(piece)],
            [at for at, piece in enumerate(part) if isinstance(piece, Mask)],
        )
        for part in parts_of(speeches)
    )
    return Contexts.of(parts, 3)


class Turn(NamedTuple):
    speech: Masked
    speaker: str = ""
    addressee: str | None = None
    english: str = ""
    """What the speech translates, if that is known."""


SOURCE_WORDS = 768
"""The model knows this many of the most widespread words in a line's English."""
_SLACK = 6
"""The words over which a weight fades, beyond the English that lies level with a sentence."""


def source_words(turns: Iterable[Turn], numbers: Mapping[str, int]) -> "csr_array":
    """Return, for each mask, the weight of each English word near its sentence."""
    from scipy.sparse import csr_array  # Slow to import, and `analyze` does not need it.

    columns, weights, ends = array("i"), array("f"), [0]
    rows: list[int] = []
    for (japanese, masks), *_, line in turns:
        english = [numbers.get(word, SOURCE_WORDS) for word in words(line)]
        cuts = [0, *(each.first for each in sentences(japanese) if each.first), len(japanese)]
        rows += [len(ends) - 1 + bisect(cuts[1:-1], mask.first) for mask in masks]
        scale = len(english) / max(1, len(japanese))
        for first, stop in pairwise(cuts):
            near = _near(english, first * scale, stop * scale)
            size = (1 + sum(near.values()) / 10) ** 0.5
            columns.extend(near)
            weights.extend(weight / size for weight in near.values())
            ends.append(len(columns))
    return csr_array((weights, columns, ends), (len(ends) - 1, SOURCE_WORDS), np.float32)[rows]


def _near(english: Sequence[int], start: float, stop: float) -> dict[int, float]:
    found: dict[int, float] = {}
    for at in range(max(0, int(start) - _SLACK), min(len(english), int(stop) + _SLACK)):
        weight = 1 - max(0, start - at - 0.5, at + 0.5 - stop) / _SLACK
        if english[at] < SOURCE_WORDS and weight > found.get(english[at], 0):
            found[english[at]] = weight
    return found


SHIPPED = Path(__file__).parent.parent / "weights" / "voices"
SPEAKERS, MASKS = "speakers.onnx", "masks.onnx"
WORDS, VECTORS, PIECES, MANIFEST = "words.txt", "words.npy", "pieces.txt", "manifest.json"

_BATCH = 4096


@dataclass(frozen=True, kw_only=True)
class Manifest:
    command: str
    credits: list[str]
    works: list[str]
    """The translations that the weights have seen."""
    first_person_by_gender: dict[Gender, str]
    """The best guess from gender alone, on those translations."""
    answers: dict[str, str]
    """What a mask can hold, in the order of the scores, each with its usual spelling."""


class Voiced(NamedTuple):
    """What the English network makes of a book."""

    features: Features
    own: Floats
    """For each character, their place in the space of Japanese voices."""
    neutral: Floats
    """For each tie, the voice when nothing is known of the translator."""
    today: Floats
    """For each tie, the voice in present-day Japanese."""
    shares: Floats
    """For each tie, today's probability of each option in `sheets.CHOICES`."""


class VoiceModel:
    """Each part is loaded when it is first needed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @cached_property
    def manifest(self) -> Manifest:
        return msgspec.json.decode((self._folder / MANIFEST).read_bytes(), type=Manifest)

    @cached_property
    def _pieces(self) -> dict[str, int]:
        return self._numbered(PIECES)

    def read(self, analysis: Analysis) -> Voiced:
        """Read a book in which someone speaks or narrates."""
        return self.read_transcript(Transcript(analysis))

    def read_transcript(self, transcript: Transcript) -> Voiced:
        found = features(transcript, self._vectors)
        inputs: dict[str, Floats | Ints] = {
            "characters": found.character_rows,
            "ties": found.tie_rows,
            "speakers": found.speakers,
        }
        run = self._network(SPEAKERS)
        voiced = Voiced(found, *run(inputs))
        # Suffixes are learned only where a name is used, so they are asked for as if one were.
        *_, shares = run(inputs | {"ties": found.naming_rows})
        voiced.shares[:, SUFFIX.columns] = shares[:, SUFFIX.columns]
        return voiced

    def fill(self, turns: Sequence[Turn], voices: Floats) -> Floats:
        """Return each answer's probability in each mask. A voice of zeros is no speaker."""
        around = contexts((turn.speech for turn in turns), self._pieces)
        source, run = source_words(turns, self._vectors.numbers), self._network(MASKS)
        found = np.zeros((len(around.masks), len(self.manifest.answers)), np.float32)
        for batch in around.batches(np.arange(len(found)), _BATCH):
            pieces, places = around.inputs(batch)
            given = {"voices": voices[batch], "source": source[batch].toarray()}
            found[batch] = softmax(run({"pieces": pieces, "places": places, **given})[0])
        return found

    @cached_property
    def _vectors(self) -> WordVectors:
        table = np.load(self._folder / VECTORS).astype(np.float32)
        return WordVectors(self._numbered(WORDS), table)

    def _network(self, name: str) -> Network:
        return _network(self._folder / name)

    def _numbered(self, name: str) -> dict[str, int]:
        rows = (self._folder / name).read_text(encoding="utf-8").split("\n")
        return {row: number for number, row in enumerate(rows)}


_network = lru_cache(maxsize=6)(network)


@lru_cache(maxsize=2)
def load(folder: Path = SHIPPED) -> VoiceModel:
    return VoiceModel(folder)


_RAREST = 0.001
_Number = TypeVar("_Number", bound=np.number)


class Filler:
    """Fills the masks of speeches in one book's voices. The English is read once, when needed."""

    def __init__(self, analysis: Analysis, weights: Path = SHIPPED, memo: Memo = NO_MEMO) -> None:
        """`memo` must be given the analysis and the weights."""
        self._analysis, self._model, self._memo = analysis, load(weights), memo

    @cached_property
    def voiced(self) -> Voiced:
        return self._model.read(self._analysis)

    def __call__(self, turns: Sequence[Turn]) -> list[list[dict[str, float]]]:
        """Return, for each mask of each turn, the likeliest words and their probabilities."""
        if not turns:
            return []
        voices = [self.voice(Tie(turn.speaker, turn.addressee)) for turn in turns]
        found = self._model.fill(turns, _for_each_mask(np.array(voices), turns))
        spellings, rows = by_word(found, self._model.manifest.answers)
        tables = (_likeliest(spellings, row) for row in rows)
        return [[next(tables) for _ in turn.speech.masks] for turn in turns]

    def voice(self, tie: Tie) -> Floats:
        return self._memo(tie, np.ndarray, lambda: self.voiced.today[self.voiced.features.row(tie)])


def tie_of_each_mask(features: Features, turns: Sequence[Turn]) -> Ints:
    rows = [features.row(Tie(turn.speaker, turn.addressee)) for turn in turns]
    return _for_each_mask(np.array(rows, np.int64), turns)


def _for_each_mask(values: NDArray[_Number], turns: Sequence[Turn]) -> NDArray[_Number]:
    return values.repeat([len(turn.speech.masks) for turn in turns], axis=0)


def by_word(probabilities: Floats, answers: Mapping[str, str]) -> tuple[list[str], Floats]:
    """Add up the spellings of each word."""
    words, columns = np.unique(list(answers.values()), return_inverse=True)
    return words.tolist(), probabilities @ np.eye(len(words), dtype=np.float32)[columns]


def _likeliest(words: Sequence[str], row: Floats) -> dict[str, float]:
    kept = np.flatnonzero(row >= _RAREST)
    kept = kept[np.argsort(-row[kept])]
    return {words[at]: p for at, p in zip(kept.tolist(), row[kept].tolist(), strict=True)}
