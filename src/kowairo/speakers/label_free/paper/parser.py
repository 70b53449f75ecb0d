"""spaCy in place of the paper's CoreNLP and GloVe: subjects, parts of speech and word vectors."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cache

import spacy
from sklearn.decomposition import PCA
from spacy.language import Language
from spacy.tokens import Doc, Token

from kowairo.arrays import Floats
from kowairo.book import Book, Span
from kowairo.english.document import Document
from kowairo.english.mentions import Mention
from kowairo.errors import KowairoError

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
