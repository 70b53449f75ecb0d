"""The words that the network reads: the edges of each quote, and the words around each mention.

Names are replaced by stand-ins, so that the network learns the craft and not the cast.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from kowairo.arrays import Ints
from kowairo.english.document import NARRATION
from kowairo.english.mentions import Kind, Role
from kowairo.english.reading import Reading
from kowairo.people import Cast
from kowairo.speakers.events import Event

RESERVED = ("<pad>", "<rare>", "<paragraph>", "<female>", "<male>", "<unknown>", "<thing>")
MARKS = 12
ANCHORS = 4
_HEAD, _TAIL, _BEFORE, _AFTER = 14, 8, 4, 7


class Stream(NamedTuple):
    words: Ints
    marks: Ints
    """For each word, whether it is speech, and its part in a mention."""
    anchors: Ints
    """[events, ANCHORS]: where an event starts and ends, and its tag's subject and verb."""


def _masked_words(reading: Reading, cast: Cast) -> list[str | None]:
    """Return the lower-case tokens, with a stand-in for each name and None for its other words."""
    document = reading.document
    words: list[str | None] = list(document.lower)
    for mention in reading.mentions:
        if mention.kind == Kind.NAME:
            person = cast.who(mention)
            kind = "thing" if person is None else cast.people[person].character.gender
            words[mention.first : mention.stop] = [f"<{kind}>"] + [None] * (
                mention.stop - mention.first - 1
            )
    for before, passage in zip(document.passages, document.passages[1:], strict=False):
        if before.paragraph != passage.paragraph:
            words[before.stop] = "<paragraph>"
    return words


def stream(
    reading: Reading, cast: Cast, events: list[Event], vocabulary: Mapping[str, int]
) -> Stream:
    document = reading.document
    words = np.array(
        [-1 if w is None else vocabulary.get(w, 1) for w in _masked_words(reading, cast)]
    )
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
        if role == Role.VOCATIVE:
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
