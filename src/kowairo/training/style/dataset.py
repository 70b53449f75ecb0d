"""The style encoder's training examples, one for each novel, and its vocabulary."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from kowairo.analysis import Analysis
from kowairo.arrays import Bools, Ints
from kowairo.english import lexicon
from kowairo.voices.style import (
    END,
    Occurrences,
    Portrait,
    Vocabulary,
    name_hider,
    shape,
    spelling,
    tokens,
)

_MIN_CONFIDENCE = 0.5
_FEWEST_LINES = 10
"""Below this a character is minor, as in PDNC."""
_LONGEST_CHAPTER = 40_000
"""In characters. A longer one is taken as several."""


class Cell(NamedTuple):
    """One character's lines and subject sentences in one chapter."""

    speaker: str
    chapter: int
    portrait: Portrait


def cells(analysis: Analysis) -> list[Cell]:
    mask_names = name_hider(analysis.characters)
    starts = [at for chapter in analysis.chapters for at in range(*chapter.span, _LONGEST_CHAPTER)]
    quotes = [quote for quote in analysis.quotes if quote.confidence >= _MIN_CONFIDENCE]
    spoken = Counter(quote.speaker for quote in quotes)
    lines, sentences = defaultdict(list), defaultdict(list)
    for quote in quotes:
        if quote.speaker and spoken[quote.speaker] >= _FEWEST_LINES:
            key = quote.speaker, bisect_right(starts, quote.start)
            lines[key].append(mask_names(quote.words(analysis.text)))
    for character in analysis.characters:
        for span in character.sentences:
            if (key := (character.id, bisect_right(starts, span.start))) in lines:
                sentences[key].append(mask_names(span.of(analysis.text)))
    return [Cell(*key, Portrait(own, sentences[key])) for key, own in lines.items()]


def count(
    groups: Sequence[Sequence[str]], find: Callable[[list[str]], Occurrences], width: int
) -> csr_array:
    """Return how often each of the first `width` terms occurs in each group of texts."""
    texts, terms = find([text for group in groups for text in group])
    rows = np.repeat(np.arange(len(groups)), [len(group) for group in groups])[texts]
    kept = terms < width
    ones = np.ones(kept.sum(), np.float32)
    return csr_array((ones, (rows[kept], terms[kept])), shape=(len(groups), width))


_WORDS, _PAIRS = 12_000, 16_000


def build_vocabulary(novels: Sequence[Sequence[str]]) -> Vocabulary:
    """Return the vocabulary of some novels' lines, with the most widespread words first."""
    novel_frequency, counts = Counter[str](), Counter[str]()
    for lines in novels:
        own = Counter(tokens(lines))
        counts.update(own)
        novel_frequency.update(list(dict.fromkeys(map(spelling, own))))
    lower_case = {spelling(token) for token in counts if not token[0].isupper()}
    names = lexicon.GIVEN_NAMES.keys() - lower_case
    common = (word for word, n in novel_frequency.most_common() if n > 1 and word not in names)
    words = list(dict.fromkeys([END, *common]))[:_WORDS]
    words += [*sorted({shape(token) for token in counts}), "<other>"]
    unpaired = Vocabulary(words, np.zeros(0, np.int64))
    used = [np.unique(unpaired.pairs_of(unpaired.words_of(lines).terms)) for lines in novels]
    pairs, frequencies = np.unique(np.concatenate(used), return_counts=True)
    return Vocabulary(words, np.sort(pairs[np.argsort(-frequencies, kind="stable")[:_PAIRS]]))


SENTENCE_WORDS = 4000
"""Subject sentences use only this many of the commonest words."""
_SMALLEST_QUERY = 3


class Example(NamedTuple):
    """One novel, as a batch for the contrastive loss.

    Its portraits come in three blocks: each cell; for each cell, the rest of its speaker's cells;
    and each speaker's cells all together.
    """

    speakers: Ints
    """Of each cell."""
    line_counts: csr_array
    """[cells, terms], as counts."""
    sentence_counts: csr_array
    """The same for the subject sentences."""
    sizes: Ints
    """The number of words in each portrait."""
    queries: Ints
    """The cells whose speaker is to be picked out."""
    targets: Ints
    """[queries, speakers]: the portraits that leave out the query's chapter."""

    def absent(self) -> Bools:
        """Mark the targets who speak in no other chapter."""
        marks: Bools = self.sizes[self.targets] == 0
        return marks

    def totals(self, counts: csr_array) -> csr_array:
        """Sum some rows, one for each cell, by speaker."""
        cells = np.arange(len(self.speakers))
        return csr_array((np.ones(len(cells), np.float32), (self.speakers, cells))) @ counts

    def log_counts(self, counts: csr_array) -> csr_array:
        """Return log counts for the portraits.

        The second block is stored as its difference from the third, which is as sparse as the
        cell. Leaving out every chapter in turn then costs no more than one pass.
        """
        totals, change = self.totals(counts), counts.copy()
        whole = totals.toarray()[np.repeat(self.speakers, np.diff(counts.indptr)), counts.indices]
        change.data = np.log1p(whole - counts.data) - np.log1p(whole)
        return vstack([counts.log1p(), change, totals.log1p()], format="csr")


def make_example(cells: Sequence[Cell], vocabulary: Vocabulary) -> Example:
    speakers = np.unique([cell.speaker for cell in cells], return_inverse=True)[1]
    chapters = np.array([cell.chapter for cell in cells])
    lines, sentences = zip(*(cell.portrait for cell in cells), strict=True)
    line_counts = count(lines, vocabulary.terms_of, len(vocabulary))
    words = line_counts[:, : len(vocabulary.words)].sum(1)
    totals = np.bincount(speakers, words)
    rest = totals[speakers] - words
    targets = np.tile(2 * len(cells) + np.arange(len(totals)), (chapters.max() + 1, 1))
    targets[chapters, speakers] = len(cells) + np.arange(len(cells))
    queries = np.flatnonzero(
        (np.array([len(own) for own in lines]) >= _SMALLEST_QUERY) & (rest > 0)
    )
    return Example(
        speakers,
        line_counts,
        count(sentences, vocabulary.words_of, SENTENCE_WORDS),
        np.concatenate([words, rest, totals]).astype(np.int64),
        queries,
        targets[chapters[queries]],
    )
