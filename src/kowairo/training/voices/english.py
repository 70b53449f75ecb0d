"""The English side: word vectors, and from a character and a listener to a voice vector."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping

import numpy as np
import torch
from torch import Tensor, nn

from kowairo.analysis import Analysis
from kowairo.arrays import Floats
from kowairo.english import lexicon
from kowairo.training.networks import encode, zeroed
from kowairo.training.voices.corpus import ERAS, MODEL_LABELLED, Dataset
from kowairo.training.voices.japanese import MaskedLM, log_probabilities
from kowairo.voices import features
from kowairo.voices.features import WordVectors
from kowairo.voices.sheets import FIRST_PERSON, SUFFIX
from kowairo.voices.style import Transcript, name_hider

_WORDS, _WIDTH = 8000, 64


def word_vectors(analyses: Iterable[Analysis], encoder: str) -> WordVectors:
    """Distil vectors for the most widespread words, down-weighting those frequent in speech."""
    prevalence: Counter[str] = Counter()
    spoken: Counter[str] = Counter()
    for analysis in analyses:
        said = Counter(
            w
            for talk in features.find_talks(Transcript(analysis)).values()
            for w in talk.said.elements()
        )
        spoken += said
        prevalence.update({word: count.bit_length() for word, count in said.items()})
        prevalence.update(set(features.words(name_hider(analysis.characters)(analysis.text))))
    needed = [features.BY_GIVEN_NAME, features.BY_SURNAME, *lexicon.TITLES, *lexicon.PERSON_NOUNS]
    words = list(dict.fromkeys([*dict(prevalence.most_common(_WORDS)), *needed]))
    shares = np.array([spoken[word] for word in words]) / spoken.total()
    weights = (1 + 1000 * shares) ** -0.5
    vectors = _distil(words, encoder)
    vectors -= np.average(vectors, 0, shares * weights)
    table = np.column_stack([vectors * weights[:, None], weights]).astype(np.float16)
    return WordVectors({word: n for n, word in enumerate(words)}, table.astype(np.float32))


def _distil(words: list[str], encoder: str) -> Floats:
    """Encode each word alone, and keep the leading components at a mean length of one."""
    vectors = encode(words, encoder)
    vectors -= vectors.mean(0)
    vectors = vectors @ np.linalg.svd(vectors, full_matrices=False)[2][:_WIDTH].T
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1).mean(), np.float32)


_BY_GENDER = 0.7
"""Scale of the features crossed with gender; a lower one regularises them more."""
_PENALTIES = {"english": 60, "addressee": 200, "translators": 2, "eras": 300}
_SUFFIX_PENALTY = 3
_FINE_TUNING_RATE, _FINE_TUNING_NOISE = 1e-5, 0.5
_LABELLED_WEIGHT = 0.5
"""A model favours other first persons than translators do, so more weight fits them worse."""
_FIRST_PERSON_WEIGHT = 2


class EnglishEncoder(nn.Module):
    learning_rate: float
    """For fine-tuning on the masks."""
    noise = 0.0
    """Gaussian noise added in fine-tuning, to mimic its larger error on unseen characters."""

    def read(self, dataset: Dataset, characters: Tensor) -> Tensor:
        raise NotImplementedError


class PooledEncoder(EnglishEncoder):
    """A linear map of `Features.character_rows`, which pool all that a character says and does."""

    learning_rate = 1e-3

    def __init__(self, dataset: Dataset, width: int) -> None:
        super().__init__()
        self.mean = nn.Buffer(dataset.characters.mean(0))
        self.map = zeroed(nn.Linear(2 * len(self.mean), width, bias=False))

    def forward(self, rows: Tensor) -> Tensor:
        centred, gender = rows - self.mean, (rows[:, :1] - rows[:, 1:2]).sign()
        return self.map(torch.cat([centred, _BY_GENDER * gender * centred], 1))  # type: ignore[no-any-return]

    def read(self, dataset: Dataset, characters: Tensor) -> Tensor:
        return self.forward(dataset.characters[characters])


class Speakers(nn.Module):
    """A tie's voice is the sum of vectors for the speaker, addressee, translator and era."""

    def __init__(self, dataset: Dataset, english: EnglishEncoder, width: int) -> None:
        super().__init__()
        self.english = english
        self.mean = nn.Buffer(dataset.ties.mean(0))
        self.addressee = zeroed(nn.Linear(len(self.mean), width))
        self.translators = zeroed(nn.Embedding(int(dataset.translators.max()) + 1, width))
        self.eras = zeroed(nn.Embedding(len(ERAS), width))
        self.suffixes = zeroed(nn.Linear(len(self.mean) + width, len(SUFFIX.options)))

    def own(self, dataset: Dataset, ties: Tensor) -> Tensor:
        characters, inverse = torch.unique(dataset.speakers[ties], return_inverse=True)
        return self.english.read(dataset, characters)[inverse]

    def neutral(self, own: Tensor, rows: Tensor) -> Tensor:
        """Return the voices when nothing is known of the translator."""
        return own + self.addressee(rows - self.mean)  # type: ignore[no-any-return]

    def of(self, dataset: Dataset, ties: Tensor) -> Tensor:
        """Return the neutral voices of some ties, which may repeat."""
        distinct, inverse = torch.unique(ties, return_inverse=True)
        return self.neutral(self.own(dataset, distinct), dataset.ties[distinct])[inverse]

    def offsets(self, dataset: Dataset, ties: Tensor) -> tuple[Tensor, Tensor]:
        """Return the era's and the translator's vectors, to be added to the neutral voices."""
        return self.eras(dataset.eras[ties]), self.translators(dataset.translators[ties])

    def suffix_scores(self, voices: Tensor, rows: Tensor) -> Tensor:
        return self.suffixes(torch.cat([rows - self.mean, voices], 1))  # type: ignore[no-any-return]


def fit_sheets(speakers: Speakers, lm: MaskedLM, dataset: Dataset, ties: Tensor) -> None:
    """Fit the English side so that the frozen sheet head predicts each character's tallies.

    Training on the masks alone would overfit the few leads who speak most of the lines.
    """
    tallies = dataset.balanced_tallies()[:, : SUFFIX.start]
    tallies[dataset.eras == MODEL_LABELLED] *= _LABELLED_WEIGHT
    tallies[:, FIRST_PERSON.columns] *= _FIRST_PERSON_WEIGHT
    ties = ties[tallies[ties].any(1)]
    tallies, rows = tallies[ties], dataset.ties[ties]

    def loss() -> Tensor:
        voices = speakers.neutral(speakers.own(dataset, ties), rows)
        voices = sum(speakers.offsets(dataset, ties), voices)
        return -(log_probabilities(lm.sheet(voices)) * tallies).sum()

    _minimise(loss, {speakers.get_submodule(name): each for name, each in _PENALTIES.items()})
    speakers.english.learning_rate, speakers.english.noise = _FINE_TUNING_RATE, _FINE_TUNING_NOISE


def fit_suffixes(speakers: Speakers, dataset: Dataset, ties: Tensor) -> None:
    """Fit the head for name suffixes, with the voices frozen. Each tie counts about once."""
    ties = ties[dataset.tallies[ties, SUFFIX.columns].any(1)]
    tallies, rows = dataset.tallies[ties, SUFFIX.columns], dataset.ties[ties]
    tallies = tallies / (tallies.sum(1, keepdim=True) + 1)
    voices = speakers.neutral(speakers.own(dataset, ties), rows).detach()
    _minimise(
        lambda: -(speakers.suffix_scores(voices, rows).log_softmax(1) * tallies).sum(),
        {speakers.suffixes: _SUFFIX_PENALTY},
    )


def _minimise(loss: Callable[[], Tensor], penalties: Mapping[nn.Module, float]) -> None:
    """Fit some modules by L-BFGS, each with its own L2 penalty."""
    weights = {weight: each for module, each in penalties.items() for weight in module.parameters()}
    optimizer = torch.optim.LBFGS(
        list(weights), max_iter=120, history_size=15, line_search_fn="strong_wolfe"
    )

    def penalised() -> Tensor:
        squares = (each * w.square().sum() / 2 for w, each in weights.items() if w.ndim > 1)
        value = sum(squares, loss())
        optimizer.zero_grad()
        value.backward(inputs=list(weights))  # type: ignore[no-untyped-call]
        return value

    optimizer.step(penalised)  # type: ignore[no-untyped-call]
