"""Learn the aligner's lexicon: python -m kowairo.training.lexicon PAIRS_DIR -o lexicon.tsv.

It starts from nothing. Short works are aligned by lengths, names and layout alone; their sure
sentences give a first lexicon, which aligns every work, and so on.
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
_SURE = 0.5
_LONGEST = 30
_ITERATIONS = 6
_NULL = 0.02
_FEWEST = 2
_RAREST = 0.015


class Example(NamedTuple):
    """The terms of two sentences that translate each other."""

    english: list[str]
    japanese: list[str]
    group: str


def examples(bitext: Bitext, group: str, known: Lexicon) -> Iterable[Example]:
    matches = bitext.match(weigh(bitext.english_terms, bitext.japanese_terms, known))
    sure = matches.probabilities > _SURE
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
    there = back = np.ones(len(codes))
    for _ in range(_ITERATIONS):
        forward, backward = _shares(there[link], second), _shares(back[link], first)
        agreed = np.sqrt(forward * backward)
        counts = np.bincount(link, agreed)
        there = counts / (english.counts[sources] + 3)
        back = counts / (japanese.counts[targets] + 3)
    groups = np.unique([s.group for s in sentences], return_inverse=True)[1][english.sentences]
    firm = agreed > 0.2
    spread = np.unique(link[firm] * len(sentences) + groups[first[firm]]) // len(sentences)
    is_kept = (np.bincount(spread, minlength=len(codes)) >= _FEWEST) & (counts > _FEWEST - 0.5)
    kept = np.flatnonzero(
        is_kept & (np.maximum(there, back) > 2 * _RAREST) & (there * back > _RAREST**2)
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


def _shares(weights: NDArray[np.float64], tokens: NDArray[np.int32]) -> NDArray[np.float64]:
    """Share each token among those that may explain it, and chance."""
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
