"""The six features of a quote (section 4.3 of the paper), with spaCy for its CoreNLP and GloVe."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import spacy
from sklearn.decomposition import PCA
from spacy.language import Language
from spacy.tokens import Doc, Token

from kowairo.arrays import Floats
from kowairo.book import Book, Span
from kowairo.cast.people import Cast
from kowairo.english.tokens import NARRATION, Document
from kowairo.errors import KowairoError
from kowairo.mentions import Reading
from kowairo.mentions.names import Name
from kowairo.mentions.records import Mention, MentionKind
from kowairo.speakers.sieves import Link

MODEL = "en_core_web_md"
_DIMENSIONS = 50
_SHARING = ("conj", "advcl", "xcomp")
"""A verb in one of these relations, with no subject of its own, has that of its head."""


class Parser:
    """Parses a book's paragraphs as they are asked for."""

    def __init__(self, book: Book) -> None:
        self._book = book
        self._nlp, self._vectors = _load()
        self._parsed: dict[Span, Doc] = {}

    def tokens(self, span: Span) -> list[Token]:
        """Return the tokens of a span that lies within one paragraph."""
        paragraphs = self._book.paragraphs
        paragraph = paragraphs[bisect_right(paragraphs, span.start, key=lambda p: p.start) - 1]
        if paragraph not in self._parsed:
            self._parsed[paragraph] = self._nlp(paragraph.of(self._book.text).replace("\n", " "))
        start, end = (offset - paragraph.start for offset in span)
        return [t for t in self._parsed[paragraph] if t.idx < end and t.idx + len(t) > start]

    def subject_of(
        self, document: Document, mentions: Sequence[Mention], verb: int
    ) -> Mention | None:
        """Return the mention that holds a verb's nominal subject: a `SubjectFinder`."""
        subjects = _subjects(self.tokens(document.span(verb, verb + 1))[0])
        for mention in mentions:
            if any(t in subjects for t in self.tokens(document.span(mention.first, mention.stop))):
                return mention
        return None

    def embed(self, tokens: Iterable[Token]) -> Floats:
        """Return the mean vector of some words, or zeros if none has one."""
        found = (self._nlp.vocab.vectors.find(key=token.lower) for token in tokens)
        rows = [row for row in found if row >= 0]
        mean: Floats = self._vectors[rows].sum(0) / max(len(rows), 1)
        return mean


def _subjects(verb: Token) -> list[Token]:
    own = [child for child in verb.children if child.dep_ == "nsubj"]
    return own if own or verb.dep_ not in _SHARING else _subjects(verb.head)


@cache
def _load() -> tuple[Language, Floats]:
    """Return the pipeline, and its word vectors cut down to the size of the paper's."""
    try:
        nlp = spacy.load(MODEL, exclude=["ner", "lemmatizer"])
    except OSError as error:
        raise KowairoError(
            f"The paper's method needs a spaCy model: python -m spacy download {MODEL}."
        ) from error
    return nlp, PCA(_DIMENSIONS, random_state=0).fit_transform(nlp.vocab.vectors.data)


_FORMAL = ("NOUN", "PROPN", "ADJ", "ADP", "ARTICLE")
_CONTEXTUAL = ("PRON", "VERB", "AUX", "ADV", "INTJ")
_SENTENCES = 2


class Features(NamedTuple):
    """Each is [quotes, its own width]. They have the paper's names and order."""

    emb: Floats
    wc: Floats
    gen: Floats
    near: Floats
    within: Floats
    """The paper's "in"."""
    men_emb: Floats


def entities(reading: Reading, cast: Cast) -> dict[Name, int]:
    """Number the people's names. As in the paper, two names of one person are two entities."""
    names = (
        m.name for m in reading.mentions if m.kind == MentionKind.NAME and cast.who(m) is not None
    )
    return {name: number for number, name in enumerate(dict.fromkeys(names))}


def entity_of(mention: Mention | None, numbers: dict[Name, int]) -> int | None:
    return numbers.get(mention.name) if mention and mention.kind == MentionKind.NAME else None


def describe(
    reading: Reading, links: Sequence[Link | None], numbers: dict[Name, int], parser: Parser
) -> Features:
    document = reading.document
    rows = []
    for index, (quote, link) in enumerate(zip(document.quotes, links, strict=True)):
        tokens = [token for span in quote.spans for token in parser.tokens(span)]
        words = [token for token in tokens if not (token.is_punct or token.is_space)]
        linked = [link.mention] if link else []
        mention = [t for m in linked for t in parser.tokens(document.span(m.first, m.stop))]
        rows.append(
            (
                parser.embed(words),
                [len(words)],
                [f_measure([_word_class(word) for word in words])],
                _bag(_nearby(reading, index), numbers),
                _bag([*reading.in_quote(index), *linked], numbers),
                parser.embed(mention),
            )
        )
    return Features(*(np.array(column, np.float32) for column in zip(*rows, strict=True)))


def f_measure(classes: Sequence[str]) -> float:
    """Return Heylighen and Dewaele's formality, from 0 to 100, given each word's class.

    The paper prints a plus for every term, which would only count the words of these classes.
    """
    counts = Counter(classes)
    balance = sum(counts[c] for c in _FORMAL) - sum(counts[c] for c in _CONTEXTUAL)
    return (100 * balance / max(len(classes), 1) + 100) / 2


def _word_class(word: Token) -> str:
    return "ARTICLE" if word.lower_ in ("a", "an", "the") else word.pos_


def _nearby(reading: Reading, quote: int) -> Iterator[Mention]:
    """Yield the mentions in the narration of a quote's paragraph, up to two sentences away."""
    passages, own = reading.document.passages, reading.document.quote_passages[quote]
    for index in range(max(own[0] - _SENTENCES, 0), min(own[-1] + _SENTENCES + 1, len(passages))):
        passage = passages[index]
        if passage.quote == NARRATION and passage.paragraph == passages[own[0]].paragraph:
            yield from reading.by_passage[index]


def _bag(mentions: Iterable[Mention], numbers: dict[Name, int]) -> Floats:
    bag = np.zeros(len(numbers), np.float32)
    for mention in mentions:
        if (entity := entity_of(mention, numbers)) is not None:
            bag[entity] += 1
    return bag
