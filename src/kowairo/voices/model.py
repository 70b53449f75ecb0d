"""A folder of trained voice weights, and filling the masks of a Japanese speech with them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from kowairo.analysis import Analysis, Gender
from kowairo.arrays import Floats, Ints
from kowairo.japanese.masks import Mask, Masked
from kowairo.japanese.morphology import Word
from kowairo.networks import Network, network
from kowairo.voices.features import Features, Tie, WordVectors, features
from kowairo.voices.sheets import SUFFIX

REACH = 24
"""The pieces on either side of a mask that the encoder sees."""
SPECIAL = (PAD := "[PAD]", UNKNOWN := "[UNK]", MASK := "[MASK]", ENDING := "[ENDING]")


def names(piece: Word | Mask) -> tuple[str, str]:
    """Return a piece's name in the vocabulary, and that of its class if it is too rare."""
    if isinstance(piece, Mask):
        return (ENDING if piece.kind == "ending" else MASK), UNKNOWN
    surface, _, tag = piece
    return f"{surface}/{tag.pos}", f"/{tag.pos}/{tag.detail}/{tag.conjugation}/{tag.form}"


@dataclass(frozen=True)
class Contexts:
    pieces: Ints
    """Those of all the speeches, end to end."""
    masks: Ints
    """For each mask: its place among the pieces, and where its speech starts and stops."""

    def windows(self, masks: Ints | slice = slice(None)) -> Ints:
        """Return [masks, 2 * REACH + 1] pieces, padded beyond the speech."""
        place, start, stop = self.masks[masks].T[:, :, None]
        around = place + np.arange(-REACH, REACH + 1)
        inside = (start <= around) & (around < stop)
        return np.where(inside, self.pieces[np.where(inside, around, place)], 0)


def contexts(speeches: Iterable[Masked], vocabulary: Mapping[str, int]) -> Contexts:
    numbers: list[int] = []
    masks = []
    for speech in speeches:
        pieces = speech.pieces()
        start, stop = len(numbers), len(numbers) + len(pieces)
        masks += [(at, start, stop) for at, p in enumerate(pieces, start) if isinstance(p, Mask)]
        for name, kind in map(names, pieces):
            numbers.append(vocabulary.get(name) or vocabulary.get(kind) or vocabulary[UNKNOWN])
    return Contexts(np.array(numbers, np.int64), np.array(masks, np.int64).reshape(-1, 3))


SHIPPED = Path(__file__).parent.parent / "weights" / "voices"
SPEAKERS, MASKS, CONTROL = "speakers.onnx", "masks.onnx", "control.onnx"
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
    def pieces(self) -> dict[str, int]:
        return self._numbered(PIECES)

    def read(self, analysis: Analysis) -> Voiced:
        """Read a book in which someone speaks or narrates."""
        found = features(analysis, self._vectors)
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

    def fill(self, contexts: Contexts, voices: Floats | None) -> Floats:
        """Return each answer's probability in each mask. With no voices, the control gives it."""
        from scipy.special import softmax  # Slow to import, and `analyze` does not need it.

        run = self._network(CONTROL if voices is None else MASKS)
        found = np.zeros((len(contexts.masks), len(self.manifest.answers)), np.float32)
        for at in range(0, len(found), _BATCH):
            part = slice(at, at + _BATCH)
            inputs: dict[str, Floats | Ints] = {"windows": contexts.windows(part)}
            if voices is not None:
                inputs["voices"] = voices[part]
            found[part] = softmax(run(inputs)[0], 1)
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


class Turn(NamedTuple):
    speech: Masked
    speaker: str
    addressee: str | None = None


class Filler:
    """Fills the masks of speeches in one book's voices. The English is read once, when needed."""

    def __init__(self, analysis: Analysis, weights: Path = SHIPPED) -> None:
        self._analysis, self._model = analysis, load(weights)

    @cached_property
    def voiced(self) -> Voiced:
        return self._model.read(self._analysis)

    def __call__(self, turns: Sequence[Turn]) -> list[list[dict[str, float]]]:
        """Return, for each mask of each turn, the likeliest words and their probabilities."""
        if not turns:
            return []
        trained, voiced = self._model, self.voiced
        around = contexts((turn.speech for turn in turns), trained.pieces)
        found = trained.fill(around, voiced.today[tie_of_each_mask(voiced.features, turns)])
        words, rows = by_word(found, trained.manifest.answers)
        tables = (_likeliest(words, row) for row in rows)
        return [[next(tables) for _ in turn.speech.masks] for turn in turns]


def tie_of_each_mask(features: Features, turns: Sequence[Turn]) -> Ints:
    rows = [features.row(Tie(turn.speaker, turn.addressee)) for turn in turns]
    return np.repeat(np.array(rows, np.int64), [len(turn.speech.masks) for turn in turns])


def by_word(probabilities: Floats, answers: Mapping[str, str]) -> tuple[list[str], Floats]:
    """Add up the spellings of each word."""
    words, columns = np.unique(list(answers.values()), return_inverse=True)
    return words.tolist(), probabilities @ np.eye(len(words), dtype=np.float32)[columns]


def _likeliest(words: Sequence[str], row: Floats) -> dict[str, float]:
    kept = np.flatnonzero(row >= _RAREST)
    return {words[at]: float(row[at]) for at in kept[np.argsort(-row[kept])]}
