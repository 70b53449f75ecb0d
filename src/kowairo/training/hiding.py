"""Free labels: hide who a tag says is speaking, and learn to restore them."""

import dataclasses
import random

from kowairo.book import Book, Span
from kowairo.english.mentions import Kind
from kowairo.english.reading import Reading
from kowairo.english.tags import Tag
from kowairo.people import Cast

_PRONOUNS = {"female": "she", "male": "he"}
_BARE_TAG = 3


def hide_tags(reading: Reading, cast: Cast, share: float, seed: int) -> tuple[Book, set[int]]:
    """Return the book with some tags erased or cut to a pronoun, and the quotes that they tagged.

    Every offset stays as it was, so the quotes and their labels still fit.
    """
    chance = random.Random(seed)
    document = reading.document
    letters = list(document.book.text)
    hidden = set()
    for quote, tag in enumerate(reading.tags):
        if tag and tag.adjacent and tag.verb is not None and chance.random() < share:
            edits = _erase(reading, quote, tag) if chance.random() < 0.65 else []
            for span, words in edits or _to_pronoun(reading, cast, tag):
                letters[slice(*span)] = words.ljust(span.end - span.start)
                hidden.add(quote)
    return dataclasses.replace(document.book, text="".join(letters)), hidden


def _erase(reading: Reading, quote: int, tag: Tag) -> list[tuple[Span, str]]:
    document = reading.document
    passage = document.passages[tag.subject.passage]
    own = document.quote_passages[quote]
    extra = passage.stop - passage.first - (tag.subject.stop - tag.subject.first)
    if extra > _BARE_TAG or tag.subject.passage < own[0]:
        return []
    edits = [(document.span(passage.first, passage.stop), "")]
    comma = document.passages[tag.subject.passage - 1].stop - 1
    if document.words[comma] == "," and document.words[passage.stop - 1] == ".":
        edits.append((document.span(comma, comma + 1), "."))
    return edits


def _to_pronoun(reading: Reading, cast: Cast, tag: Tag) -> list[tuple[Span, str]]:
    document, subject = reading.document, tag.subject
    person = cast.who(subject)
    if subject.kind != Kind.NAME or person is None or tag.verb is None:
        return []
    pronoun = _PRONOUNS.get(cast.people[person].character.gender)
    span = document.span(min(tag.verb, subject.first), max(tag.verb + 1, subject.stop))
    words = f"{pronoun} {document.words[tag.verb]}"
    return [(span, words)] if pronoun and len(words) <= span.end - span.start else []
