"""Data augmentation: hiding tags and genders, so that the network learns the subtler cues."""

import dataclasses
import random

import numpy as np
from msgspec import structs

from kowairo.arrays import numbered
from kowairo.book import Book, Span
from kowairo.cast.people import Cast
from kowairo.mentions import Reading
from kowairo.mentions.records import GrammaticalRole, Mention, MentionKind
from kowairo.mentions.tags import Tag
from kowairo.speakers.seeds import resolve

_PRONOUNS = {"female": "she", "male": "he"}
_BARE_TAG = 3
_BY_ROLE = {
    GrammaticalRole.SUBJECT: "he",
    GrammaticalRole.OBJECT: "him",
    GrammaticalRole.POSSESSOR: "his",
}
_SCENE = 60
_CLEAR_LEAD = 4


def hide_tags(reading: Reading, cast: Cast, share: float) -> Book:
    """Return the book with some tags erased or cut to a pronoun.

    Every offset stays as it was, so the quotes and their labels still fit.
    """
    chance = random.Random(0)
    document = reading.document
    letters = list(document.book.text)
    for quote, tag in enumerate(reading.tags):
        if tag and tag.adjacent and tag.verb is not None and chance.random() < share:
            edits = _erase(reading, quote, tag) if chance.random() < 0.65 else []
            for span, words in edits or _to_pronoun(reading, cast, tag):
                letters[slice(*span)] = words.ljust(span.end - span.start)
    return dataclasses.replace(document.book, text="".join(letters))


def hide_genders(reading: Reading, share: float) -> Reading:
    """Return a reading in which, in some scenes, every pronoun is a "he" of unknown gender."""
    chance = random.Random(0)
    document, lower = reading.document, list(reading.document.lower)
    hidden = [chance.random() < share for _ in range(len(document.book.paragraphs) // _SCENE + 1)]
    changed = {}
    for mention in reading.mentions:
        scene = document.passages[mention.passage].paragraph // _SCENE
        if mention.kind == MentionKind.PRONOUN and mention.gender != "unknown" and hidden[scene]:
            changed[mention] = structs.replace(mention, gender="unknown")
            lower[mention.first] = _BY_ROLE[mention.role]
    types, numbers = numbered(lower)
    document = dataclasses.replace(document, lower=lower, types=types, type_numbers=numbers)

    def swap(mentions: list[Mention]) -> list[Mention]:
        return [changed.get(mention, mention) for mention in mentions]

    tags = [
        t
        and t._replace(subject=swap([t.subject])[0], listener=t.listener and swap([t.listener])[0])
        for t in reading.tags
    ]
    return Reading(document, swap(reading.mentions), list(map(swap, reading.by_passage)), tags)


def sure_pronouns(reading: Reading, cast: Cast) -> dict[int, str]:
    """Return the ids of the narration's pronouns that only one person fits, by their offsets."""
    named = np.array([*(bool(person.names) for person in cast.people), False])
    pronouns = np.flatnonzero(reading.table.kind == MentionKind.PRONOUN).tolist()
    found = {}
    for index, lift in zip(pronouns, resolve(reading, cast, pronouns), strict=True):
        second, best = np.argpartition(lift, (-2, -1))[-2:]
        if named[best] and lift[best] > _CLEAR_LEAD * lift[second]:
            start = reading.document.starts[reading.mentions[index].first]
            found[start] = cast.people[best].character.id
    return found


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
    if subject.kind != MentionKind.NAME or person is None or tag.verb is None:
        return []
    pronoun = _PRONOUNS.get(cast.people[person].gender)
    span = document.span(min(tag.verb, subject.first), max(tag.verb + 1, subject.stop))
    words = f"{pronoun} {document.words[tag.verb]}"
    return [(span, words)] if pronoun and len(words) <= span.end - span.start else []
