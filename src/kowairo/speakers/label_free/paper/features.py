"""The six features of a quote, from section 4.3 of the paper."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Token

from kowairo.arrays import Floats
from kowairo.english.document import NARRATION
from kowairo.english.mentions import Kind, Mention
from kowairo.english.names import Name
from kowairo.english.reading import Reading
from kowairo.people import Cast
from kowairo.speakers.label_free.paper.parser import Parser
from kowairo.speakers.sieves import Link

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
    names = (m.name for m in reading.mentions if m.kind == Kind.NAME and cast.who(m) is not None)
    return {name: number for number, name in enumerate(dict.fromkeys(names))}


def entity_of(mention: Mention | None, numbers: dict[Name, int]) -> int | None:
    return numbers.get(mention.name) if mention and mention.kind == Kind.NAME else None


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
