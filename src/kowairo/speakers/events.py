"""A book as the network sees it: a row of events, and the words around each.

An event is a quote, or a mention in nearby narration. Names are replaced by placeholders, so that
the network learns how dialogue is written and not who is in the cast.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from math import log1p
from typing import NamedTuple

import numpy as np

from kowairo.arrays import Bools, Floats, Ints
from kowairo.cast.people import Cast
from kowairo.english.tokens import NARRATION
from kowairo.mentions import Reading
from kowairo.mentions.records import GrammaticalRole, Mention, MentionKind
from kowairo.mentions.syntax import main_subject
from kowairo.speakers.sieves import Link, Sieve

_AFTER_SPEECH, _BEFORE_SPEECH = 4, 10
_GENDER_CODES = {"unknown": 0, "female": 1, "male": -1, "neutral": 2}
SHARED_FEATURES = 53


class Event(NamedTuple):
    passage: int
    quote: int
    """The quote's index, or NARRATION."""
    mention: Mention | None
    """For a quote, the subject of its tag."""


@dataclass(frozen=True)
class Timeline:
    """The events, as arrays."""

    of_quote: Ints
    """Each quote's event."""
    opening: Ints
    """Each event itself, or the first paragraph of the long speech that it carries on."""
    shared: Floats
    """[events, SHARED_FEATURES]: what is true of an event whoever the candidate is."""
    neighbours: Ints
    """[events, 6]: the two turns before and after, and the last and next like subject; or -1."""

    def __len__(self) -> int:
        return len(self.shared)


def gender_code(gender: str) -> int:
    return _GENDER_CODES[gender]


def timeline(
    reading: Reading, cast: Cast, events: list[Event], links: list[Link | None]
) -> Timeline:
    of_quote = np.array([t for t, e in enumerate(events) if e.quote != NARRATION], np.int64)
    shared = np.zeros((len(events), SHARED_FEATURES), np.float32)
    shared[:, :23] = np.reshape(list(_placings(reading, cast, events)), (-1, 23))
    shared[:, 48] = after_scene_break(reading, [event.passage for event in events])
    shared[:, 49:] = _manner(reading)
    shared[of_quote, 23:48] = np.reshape(list(_quote_traits(reading, links)), (-1, 25))
    opening = np.arange(len(events))
    for quote, t in enumerate(of_quote):
        if quote and reading.document.quotes[quote].continued:
            opening[t] = opening[of_quote[quote - 1]]
    return Timeline(of_quote, opening, shared, _neighbours(reading, events, of_quote))


def after_scene_break(reading: Reading, passages: Sequence[int]) -> Bools:
    """Say of some passages, in order, whether a scene break parts each from the one before."""
    document = reading.document
    starts = [document.starts[document.passages[index].first] for index in passages]
    scenes = np.searchsorted([span.start for span in document.book.scene_breaks], starts, "right")
    return np.diff(scenes, prepend=0) > 0


def _manner(reading: Reading) -> list[float]:
    """Describe how a book writes dialogue: how much, and how often with tags or action beats."""
    document, count = reading.document, len(reading.tags) + 5
    untagged = [
        own for own, tag in zip(document.quote_passages, reading.tags, strict=True) if not tag
    ]
    beats = (
        sum(document.narration_beside(own[0], step) is not None for own in untagged)
        for step in (-1, 1)
    )
    return [min(np.log10(count), 2.5) / 2, len(untagged) / count, *(2 * n / count for n in beats)]


def find_events(reading: Reading, cast: Cast) -> Iterator[Event]:
    document = reading.document
    in_tags = {tag.subject.first for tag in reading.tags if tag and tag.adjacent}
    for quote, run in groupby(range(len(document.passages)), lambda i: document.passages[i].quote):
        passages = list(run)
        if quote != NARRATION:
            if passages[0] == document.quote_passages[quote][0]:
                tag = reading.tags[quote]
                yield Event(passages[0], quote, tag.subject if tag else None)
            continue
        told = [
            Event(index, NARRATION, mention)
            for index in passages
            for mention in _telling(reading.by_passage[index], cast, in_tags)
        ]
        if len(told) > _AFTER_SPEECH + _BEFORE_SPEECH:
            del told[_AFTER_SPEECH:-_BEFORE_SPEECH]
        yield from told


def _telling(mentions: list[Mention], cast: Cast, in_tags: set[int]) -> Iterator[Mention]:
    """Yield a sentence's mentions, less those that repeat one or name no person."""
    seen: set[object] = set()
    for mention in mentions:
        person = cast.who(mention)
        key = (
            mention.gender
            if mention.kind == MentionKind.PRONOUN
            else mention.name
            if person is None
            else person
        )
        if person is None and mention.kind in (MentionKind.NAME, MentionKind.NARRATOR):
            continue
        slight = (
            mention.role == GrammaticalRole.POSSESSOR
            and mention.kind != MentionKind.NAME
            and bool(seen)
        )
        if not slight and (key, mention.role) not in seen and mention.first not in in_tags:
            yield mention
        seen.add((key, mention.role))


def _placings(reading: Reading, cast: Cast, events: list[Event]) -> Iterator[list[float]]:
    document = reading.document
    spoken = set(document.quote_paragraphs)
    last = None
    for event in events:
        passage, mention = document.passages[event.passage], event.mention
        last = last or passage._replace(chapter=-1)
        first = mention.first if mention and event.quote == NARRATION else passage.first
        row = [
            event.quote != NARRATION,
            passage.chapter != last.chapter,
            passage.paragraph != last.paragraph,
            min(passage.paragraph - last.paragraph, 6) / 3,
            passage == last,
            log1p(max(passage.first - last.stop, 0)) / 4,
            passage.paragraph in spoken,
            event.passage == 0
            or document.passages[event.passage - 1].paragraph != passage.paragraph,
            first == passage.first,
            cast.narrators[passage.chapter] is not None,
        ] + [0.0] * 13
        if mention:
            row[10 + mention.kind] = row[14 + mention.role] = 1
            row[19 + min(gender_code(mention.gender), 1)] = 1
            row[21] = cast.who(mention) is not None
            row[22] = mention == main_subject(document, reading.by_passage[mention.passage])
        last = passage
        yield row


def _quote_traits(reading: Reading, links: list[Link | None]) -> Iterator[list[float]]:
    document = reading.document
    lower, passages, paragraphs = document.lower, document.passages, document.quote_paragraphs
    earlier: list[set[str]] = [set(), set()]
    for index, (quote, tag, link) in enumerate(
        zip(document.quotes, reading.tags, links, strict=True)
    ):
        own = document.quote_passages[index]
        tokens = list(chain.from_iterable(lower[passages[i].first : passages[i].stop] for i in own))
        words = {word for word in tokens if len(word) > 3}
        mentions = reading.in_quote(index)
        gap = paragraphs[index] - paragraphs[index - 1] if index else 9
        row = [
            quote.continued,
            quote.label is not None,
            len(own) > 1,
            log1p(len(tokens)) / 4,
            tokens[-1:] == ["?"],
            "?" in tokens,
            tokens[-1:] == ["—"],
            gap == 0,
            gap == 1,
            gap == 2,
            document.narration_beside(own[-1], 1) is not None,
            bool(tag and tag.adjacent),
            bool(tag and tag.verb is not None),
            bool(tag and tag.subject.passage < own[0]),
            any(
                m.role == GrammaticalRole.VOCATIVE and m.kind == MentionKind.NAME for m in mentions
            ),
            any(
                m.role == GrammaticalRole.VOCATIVE and m.kind != MentionKind.NAME for m in mentions
            ),
            *(len(words & other) / (2 + min(len(words), len(other))) for other in earlier),
            *(link is not None and link.sieve == sieve for sieve in Sieve),
        ]
        earlier = [words, earlier[0]]
        yield row


def _neighbours(reading: Reading, events: list[Event], of_quote: Ints) -> Ints:
    neighbours = np.full((len(events), 6), -1)
    if not len(of_quote):
        return neighbours
    document = reading.document
    starts = np.array([not quote.continued for quote in document.quotes])
    starts[1:] &= np.diff(document.quote_paragraphs) > 0
    starts[0] = True
    firsts, lasts = of_quote[starts], of_quote[np.roll(starts, -1)]
    at = np.arange(len(events))
    before, after = np.searchsorted(lasts, at), np.searchsorted(firsts, at, "right")
    lasts, firsts = np.r_[-1, -1, lasts], np.r_[firsts, -1, -1]
    neighbours[:, :4] = np.c_[lasts[before], lasts[before + 1], firsts[after], firsts[after + 1]]
    latest: dict[str, int] = {}
    for t, event in enumerate(events):
        if (mention := event.mention) and mention.role == GrammaticalRole.SUBJECT:
            if (previous := latest.get(mention.gender)) is not None:
                neighbours[t, 4], neighbours[previous, 5] = previous, t
            latest[mention.gender] = t
        else:
            neighbours[t, 4] = max(latest.values(), default=-1)
    return neighbours


RESERVED = ("<pad>", "<rare>", "<paragraph>", "<female>", "<male>", "<unknown>", "<thing>")
_ANY_OCCUPATION = "attendant"
"""Stands for a rare noun for a person."""
MARKS = 12
ANCHORS = 4
_HEAD, _TAIL, _BEFORE, _AFTER = 14, 8, 4, 7


class Stream(NamedTuple):
    words: Ints
    marks: Ints
    """For each word, whether it is speech, and its part in a mention."""
    anchors: Ints
    """[events, ANCHORS]: where an event starts and ends, and its tag's subject and verb."""


def _masked_words(reading: Reading, cast: Cast, vocabulary: Mapping[str, int]) -> list[str | None]:
    """Return the lower-case tokens, with a stand-in for each name and None for its other words."""
    document = reading.document
    words: list[str | None] = list(document.lower)
    for mention in reading.mentions:
        if mention.kind == MentionKind.NAME:
            person = cast.who(mention)
            kind = "thing" if person is None else cast.people[person].gender
            kind = "female" if kind == "neutral" else kind
            words[mention.first : mention.stop] = [f"<{kind}>"] + [None] * (
                mention.stop - mention.first - 1
            )
        elif mention.kind == MentionKind.DESCRIPTION and mention.name.parts[-1] not in vocabulary:
            words[mention.stop - 1] = _ANY_OCCUPATION
        elif mention.gender == "neutral":
            # Neutral pronouns are rare in training, and agreement is a separate feature.
            words[mention.first] = "she" if mention.role == GrammaticalRole.SUBJECT else "her"
    for before, passage in zip(document.passages, document.passages[1:], strict=False):
        if before.paragraph != passage.paragraph:
            words[before.stop] = "<paragraph>"
    return words


def stream(
    reading: Reading, cast: Cast, events: list[Event], vocabulary: Mapping[str, int]
) -> Stream:
    document = reading.document
    masked = _masked_words(reading, cast, vocabulary)
    numbers = {word: -1 if word is None else vocabulary.get(word, 1) for word in set(masked)}
    words = np.fromiter(map(numbers.__getitem__, masked), np.int64, len(masked))
    marks = np.zeros(len(words), np.int64)
    keep = np.zeros(len(words), bool)
    for passage in document.passages:
        if passage.quote != NARRATION:
            marks[passage.first : passage.stop] = MARKS // 2
            keep[max(passage.first - _BEFORE - 2, 0) : min(passage.first + _HEAD, passage.stop)] = (
                True
            )
            keep[max(passage.stop - _TAIL, passage.first) : passage.stop + _AFTER] = True
    for first, stop, _, _, role, _, _ in reading.mentions:
        marks[first] += 1 + role
        if role == GrammaticalRole.VOCATIVE:
            keep[first - 1 : stop + 1] = True
    anchors = []
    for event in events:
        passage, mention = document.passages[event.passage], event.mention
        subject = mention.first if mention else passage.first - 1
        if mention:
            keep[max(mention.first - _BEFORE, 0) : mention.stop + _AFTER] = True
        if event.quote == NARRATION:
            assert mention is not None
            anchors.append((subject, mention.stop - 1, subject - 1, mention.stop))
        else:
            tag = reading.tags[event.quote]
            end = document.passages[document.quote_passages[event.quote][-1]].stop
            anchors.append((passage.first, end - 1, subject, tag.verb or end if tag else end))
    keep &= words >= 0
    keep[0] = True
    position = np.cumsum(keep) - 1
    return Stream(words[keep], marks[keep], position[np.array(anchors, int).reshape(-1, ANCHORS)])
