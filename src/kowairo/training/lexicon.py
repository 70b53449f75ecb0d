"""Learn the aligner's lexicon: python -m kowairo.training.lexicon PAIRS_DIR -o lexicon.tsv.

It is self-trained. Short works are aligned by lengths, names and layout alone; their confident
sentence pairs give a first lexicon, which aligns every work, and so on.
"""

import argparse
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kowairo import readers
from kowairo.align import lexicon
from kowairo.align.bitext import Bitext
from kowairo.align.evidence import weigh
from kowairo.align.lexicon import SHARED, Lexicon
from kowairo.arrays import Ints
from kowairo.evaluate.pairs import list_pairs
from kowairo.quotes import find_quotes

_SHORT = 700
"""In English sentences."""
_MIN_CONFIDENCE = 0.5
_LONGEST = 30
"""In terms. Longer sentence pairs are skipped."""
_ITERATIONS = 6
_NULL = 0.02
_MIN_COUNT = 2
_MIN_PROBABILITY = 0.015


class Example(NamedTuple):
    """The terms of two sentences that translate each other."""

    english: list[str]
    japanese: list[str]
    group: str


def examples(bitext: Bitext, group: str, known: Lexicon) -> Iterable[Example]:
    matches = bitext.match(weigh(bitext.english_terms, bitext.japanese_terms, known))
    sure = matches.probabilities > _MIN_CONFIDENCE
    for (a, b), (c, d) in zip(matches.english[sure], matches.japanese[sure], strict=True):
        english, japanese = (
            [term for term in chain(*run) if term[0] != SHARED]
            for run in (bitext.english_terms[a:b], bitext.japanese_terms[c:d])
        )
        if 0 < len(english) <= _LONGEST and 0 < len(japanese) <= _LONGEST:
            yield Example(english, japanese, group)


def learn(sentences: Sequence[Example]) -> Lexicon:
    """Run IBM model 1 both ways, counting a link only as far as the two agree.

    A link must be seen in two groups of works, which keeps any one book's cast out.
    """
    english, japanese = (
        _Tokens([s.english for s in sentences]),
        _Tokens([s.japanese for s in sentences]),
    )
    # Every English token against every Japanese token of its sentence.
    partners = japanese.lengths[english.sentences]
    first = np.repeat(np.arange(len(partners), dtype=np.int32), partners)
    offsets = (japanese.starts[english.sentences] - np.cumsum(partners) + partners).astype(np.int32)
    second = np.arange(len(first), dtype=np.int32) + offsets[first]
    width = len(japanese.terms)
    codes, link = np.unique(english.ids[first] * width + japanese.ids[second], return_inverse=True)
    sources, targets = np.divmod(codes, width)
    p_japanese = p_english = np.ones(len(codes))
    for _ in range(_ITERATIONS):
        forward = _posteriors(p_japanese[link], second)
        backward = _posteriors(p_english[link], first)
        agreed = np.sqrt(forward * backward)
        counts = np.bincount(link, agreed)
        p_japanese = counts / (english.counts[sources] + 3)
        p_english = counts / (japanese.counts[targets] + 3)
    groups = np.unique([s.group for s in sentences], return_inverse=True)[1][english.sentences]
    is_likely = agreed > 0.2
    sightings = np.unique(link[is_likely] * len(sentences) + groups[first[is_likely]])
    group_counts = np.bincount(sightings // len(sentences), minlength=len(codes))
    is_kept = (group_counts >= _MIN_COUNT) & (counts > _MIN_COUNT - 0.5)
    kept = np.flatnonzero(
        is_kept
        & (np.maximum(p_japanese, p_english) > 2 * _MIN_PROBABILITY)
        & (p_japanese * p_english > _MIN_PROBABILITY**2)
    )
    result = Lexicon({}, {}, {})
    for index in kept[np.argsort(-counts[kept], kind="stable")]:
        source, target = english.terms[sources[index]], japanese.terms[targets[index]]
        result.english[source] = int(english.counts[sources[index]])
        result.japanese[target] = int(japanese.counts[targets[index]])
        result.links.setdefault(source, {})[target] = round(counts[index])
    return result


class _Tokens:
    def __init__(self, sentences: Sequence[list[str]]) -> None:
        self.terms = sorted(set(chain(*sentences)))
        ids = {term: number for number, term in enumerate(self.terms)}
        self.ids: Ints = np.array([ids[term] for term in chain(*sentences)])
        self.counts = np.bincount(self.ids)
        self.lengths: Ints = np.array([len(sentence) for sentence in sentences])
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.sentences = np.repeat(np.arange(len(sentences)), self.lengths)


def _posteriors(weights: NDArray[np.float64], tokens: NDArray[np.int32]) -> NDArray[np.float64]:
    """The E step: normalise each token's links, with some mass left for the null word."""
    return weights / (np.bincount(tokens, weights) + _NULL)[tokens]


def train(works: Sequence[tuple[Bitext, str]], rounds: int) -> Lexicon:
    short = [work for work in works if len(work[0].english) < _SHORT] or works
    known = Lexicon({}, {}, {})
    for chosen in [short, short, *[works] * rounds]:
        known = learn([e for bitext, group in chosen for e in examples(bitext, group, known)])
    return known


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m kowairo.training.lexicon", description=__doc__)
    parser.add_argument("pairs", type=Path, metavar="PAIRS_DIR")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE")
    parser.add_argument("--rounds", type=int, default=1, help="passes over every work")
    args = parser.parse_args()
    works = []
    for pair in list_pairs(args.pairs):
        english, japanese = (readers.read(pair.folder / name) for name in ("en.txt", "ja.txt"))
        works.append((Bitext(english, find_quotes(english), japanese), pair.group))
    lexicon.save(train(works, args.rounds), args.output)


if __name__ == "__main__":
    main()
