"""The network's vocabulary and its starting word vectors, from the company that words keep."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch

from kowairo.arrays import Floats
from kowairo.english.tokens import tokenize
from kowairo.speakers.stream import RESERVED
from kowairo.training.network import EMBEDDING

_WORDS, _CONTEXTS = 9000, 1000
_MIN_BOOKS = 5


def build(texts: Sequence[str]) -> tuple[list[str], Floats]:
    """Return the words that many books write in lower case, and a vector for each."""
    books = [tokenize(text) for text in texts]
    counts, spread = Counter[str](), Counter[str]()
    for tokens in books:
        counts.update(tokens)
        spread.update(set(tokens))
    common = (w for w, _ in counts.most_common() if spread[w] >= min(_MIN_BOOKS, len(texts)))
    plain = (w.lower() for w in common if w == w.lower() or w == "I" or w.startswith("I'"))
    words = list(dict.fromkeys([*RESERVED, "", *plain]))[:_WORDS]
    number = {word: index for index, word in enumerate(words)}
    ids = np.array([number.get(token.lower(), 1) for tokens in books for token in tokens])
    company = np.concatenate([_positive_pmi(ids, shift, len(words)) for shift in (-2, -1, 1, 2)], 1)
    torch.manual_seed(0)
    left, values, _ = torch.svd_lowrank(torch.from_numpy(company), EMBEDDING + 16, niter=4)
    vectors = (left * values.sqrt())[:, :EMBEDDING]
    vectors = torch.nn.functional.normalize(vectors - vectors.mean(0)) * EMBEDDING**0.5 / 2
    vectors[: len(RESERVED) + 1] = torch.randn(len(RESERVED) + 1, EMBEDDING) / 2
    return words, vectors.numpy()


def _positive_pmi(ids: np.ndarray, shift: int, words: int) -> Floats:
    context = np.minimum(np.roll(ids, shift), _CONTEXTS - 1)
    counts = np.bincount(ids * _CONTEXTS + context, minlength=words * _CONTEXTS).reshape(words, -1)
    expected = counts.sum(1, keepdims=True) * (counts.sum(0) / counts.sum())
    result: Floats = np.log((counts + 0.1) / (expected + 0.5)).clip(0).astype(np.float32)
    return result
