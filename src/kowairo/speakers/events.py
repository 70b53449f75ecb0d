"""A book as the network sees it: a row of events, and the words around each.

An event is a quote, or a mention in nearby narration. Names are replaced by placeholders, so that
the network learns how dialogue is written and not who is in the cast.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kowairo.arrays import Bools, Floats, Ints, ranges
from kowairo.cast.people import Cast
from kowairo.english.tokens import NARRATION, Document
from kowairo.mentions import Reading
from kowairo.mentions.records import GENDER_CODES, GrammaticalRole, MentionKind
from kowairo.speakers.sieves import Link, Sieve

_AFTER_SPEECH, _BEFORE_SPEECH = 4, 10
SHARED_FEATURES = 53


class Events(NamedTuple):
    """A column for each field, in reading order."""

    passage: Ints
    quote: Ints
    """The quote's index, or NARRATION."""
    mention: Ints
    """An index into the reading's mentions. For a quote it is the subject of its tag, or -1."""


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


def timeline(reading: Reading, cast: Cast, events: Events, links: list[Link | None]) -> Timeline:
    of_quote = np.flatnonzero(events.quote != NARRATION)
    is_continued = np.array([quote.continued for quote in reading.document.quotes], bool)
    shared = np.zeros((len(events.quote), SHARED_FEATURES), np.float32)
    shared[:, :10] = _placings(reading, cast, events)
    shared[events.mention >= 0, 10:23] = _mention_traits(reading, cast, events.mention)
    shared[of_quote, 23:48] = np.c_[is_continued, _quote_traits(reading, links)]
    shared[:, 48] = after_scene_break(reading.document, events.passage)
    shared[:, 49:] = _manner(reading)
    opening = np.arange(len(shared))
    opening[of_quote] = of_quote[np.maximum.accumulate(np.arange(len(of_quote)) * ~is_continued)]
    return Timeline(of_quote, opening, shared, _neighbours(reading, events, of_quote, is_continued))


def after_scene_break(document: Document, passages: Ints) -> Bools:
    """Say of some passages, in order, whether a scene break parts each from the one before."""
    starts = np.asarray(document.starts)[document.table.first[passages]]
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


def find_events(reading: Reading, cast: Cast) -> Events:
    """Return the quotes, and the first and last few mentions in the narration between them."""
    document, told = reading.document, _telling(reading, cast)
    passages = reading.table.passage[told]
    stretch = np.cumsum(document.table.quote != NARRATION)[passages]
    place = np.arange(len(told))
    is_near = place - np.searchsorted(stretch, stretch) < _AFTER_SPEECH
    is_near |= np.searchsorted(stretch, stretch, "right") - place <= _BEFORE_SPEECH
    quotes = [document.quote_ends[0], np.arange(len(reading.tags)), reading.tag_table.subject]
    mentions = np.stack([passages, np.full_like(told, NARRATION), told])
    events = np.hstack([quotes, mentions[:, is_near]])
    return Events(*events[:, np.argsort(events[0], kind="stable")])


def _telling(reading: Reading, cast: Cast) -> Ints:
    """Return the narration's mentions, less those that name no person or repeat in a sentence."""
    _, _, passage, kind, role, name, gender = reading.table
    person, tags = cast.who_all(reading)[:-1], reading.tag_table
    is_nobody = (person < 0) & ((kind == MentionKind.NAME) | (kind == MentionKind.NARRATOR))
    told = np.flatnonzero((reading.document.table.quote[passage] == NARRATION) & ~is_nobody)
    # A pronoun is known by its gender, and any other mention by its person or else its words.
    basis = np.select([kind == MentionKind.PRONOUN, person >= 0], [0, 1], 2)
    keys = np.stack([passage, role, basis, np.choose(basis, [gender + 1, person, name])])[:, told]
    cells = np.ravel_multi_index(keys, keys.max(1, initial=0) + 1)
    is_kept = np.zeros(len(told), bool)
    is_kept[np.unique(cells, return_index=True)[1]] = True
    is_slight = (role[told] == GrammaticalRole.POSSESSOR) & (kind[told] != MentionKind.NAME)
    is_kept &= ~is_slight | (np.diff(passage[told], prepend=-1) > 0)
    return told[is_kept & ~np.isin(told, tags.subject[tags.adjacent])]


def _placings(reading: Reading, cast: Cast, events: Events) -> Floats:
    """Describe where each event stands, and how far from the one before."""
    passages, at = reading.document.table, events.passage
    last = np.r_[at[:1], at[:-1]]
    is_first = np.arange(len(at)) == 0
    paragraph, is_quote = passages.paragraph[at], events.quote != NARRATION
    opens_passage = is_quote.copy()
    opens_passage[~is_quote] = (
        reading.table.first[events.mention[~is_quote]] == passages.first[at[~is_quote]]
    )
    columns = [
        is_quote,
        is_first | (passages.chapter[at] != passages.chapter[last]),
        paragraph != passages.paragraph[last],
        np.minimum(paragraph - passages.paragraph[last], 6) / 3,
        ~is_first & (at == last),
        np.log1p((passages.first[at] - passages.stop[last]).clip(0)) / 4,
        np.isin(paragraph, reading.document.quote_paragraphs),
        (at == 0) | (passages.paragraph[at - 1] != paragraph),
        opens_passage,
        cast.narrator_numbers[passages.chapter[at]] >= 0,
    ]
    return np.column_stack(columns)


def _mention_traits(reading: Reading, cast: Cast, mentions: Ints) -> Bools:
    """Describe some mentions, passing over any that is -1."""
    table, mentions = reading.table, mentions[mentions >= 0]
    columns = [
        table.kind[mentions, None] == np.arange(len(MentionKind)),
        table.role[mentions, None] == np.arange(len(GrammaticalRole)),
        table.gender[mentions, None].clip(max=1) == np.arange(-1, 2),
        cast.who_all(reading)[mentions] >= 0,
        reading.indexes(reading.main_subjects)[table.passage[mentions]] == mentions,
    ]
    return np.column_stack(columns)


def _quote_traits(reading: Reading, links: list[Link | None]) -> Floats:
    document, mentions, tags = reading.document, reading.table, reading.tag_table
    (first, last), count = document.quote_ends, len(document.quotes)
    spoken = np.flatnonzero(document.token_quotes != NARRATION)
    quotes = document.token_quotes[spoken]
    sizes = np.bincount(quotes, minlength=count)
    final = np.r_[0, spoken][sizes.cumsum() * (sizes > 0)]
    is_question = document.typed("?".__eq__)
    is_call = mentions.role == GrammaticalRole.VOCATIVE
    is_name = mentions.kind == MentionKind.NAME

    def holding(tokens: Ints) -> Bools:
        return np.isin(np.arange(count), document.token_quotes[tokens])

    columns = [
        [quote.label is not None for quote in document.quotes],
        last > first,
        np.log1p(sizes) / 4,
        is_question[final],
        holding(np.flatnonzero(is_question)),
        document.typed("—".__eq__)[final],
        np.diff(document.quote_paragraphs, prepend=-9)[:, None] == np.arange(3),
        [document.narration_beside(passage, 1) is not None for passage in last.tolist()],
        tags.adjacent,
        tags.verb >= 0,
        (tags.subject >= 0) & (np.r_[mentions.passage, 0][tags.subject] < first),
        holding(mentions.first[is_call & is_name]),
        holding(mentions.first[is_call & ~is_name]),
        *_echoes(document),
        np.array([link.sieve if link else -1 for link in links])[:, None] == np.arange(len(Sieve)),
    ]
    return np.column_stack(columns)


def _echoes(document: Document) -> list[Floats]:
    """Return the share of each quote's longer words that are in the last, and the last but one."""
    count, width = len(document.quotes), len(document.types)
    chosen = (document.token_quotes != NARRATION) & document.typed(lambda word: len(word) > 3)
    cells = np.sort(document.token_quotes[chosen] * width + document.type_numbers[chosen])
    cells = cells[np.diff(cells, prepend=-1) > 0]
    sizes, shares = np.bincount(cells // width, minlength=count), []
    for back in 1, 2:
        earlier = cells - back * width
        repeated = cells[cells[np.searchsorted(cells, earlier)] == earlier]
        fewer = np.minimum(sizes, np.roll(sizes, back))
        shares.append(np.bincount(repeated // width, minlength=count) / (2 + fewer))
    return [share.astype(np.float32) for share in shares]


def _neighbours(reading: Reading, events: Events, of_quote: Ints, is_continued: Bools) -> Ints:
    neighbours = np.full((len(events.quote), 6), -1)
    if not len(of_quote):
        return neighbours
    starts = ~is_continued
    starts[1:] &= np.diff(reading.document.quote_paragraphs) > 0
    starts[0] = True
    firsts, lasts = of_quote[starts], of_quote[np.roll(starts, -1)]
    at = np.arange(len(neighbours))
    before, after = np.searchsorted(lasts, at), np.searchsorted(firsts, at, "right")
    lasts, firsts = np.r_[-1, -1, lasts], np.r_[firsts, -1, -1]
    neighbours[:, :4] = np.c_[lasts[before], lasts[before + 1], firsts[after], firsts[after + 1]]
    # A subject is linked to those of its gender, and any other event to the last of all.
    is_subject = np.r_[reading.table.role == GrammaticalRole.SUBJECT, False][events.mention]
    neighbours[:, 4] = np.where(is_subject, -1, np.maximum.accumulate(np.where(is_subject, at, -1)))
    for code in GENDER_CODES.values():
        alike = at[is_subject][reading.table.gender[events.mention[is_subject]] == code]
        neighbours[alike[1:], 4], neighbours[alike[:-1], 5] = alike[:-1], alike[1:]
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


def _masked_words(reading: Reading, cast: Cast, vocabulary: Mapping[str, int]) -> Ints:
    """Return the tokens' numbers, with a stand-in for each name and -1 for its other words."""
    document, (first, stop, _, kind, role, _, gender) = reading.document, reading.table
    rare = RESERVED.index("<rare>")

    def numbers(*words: str) -> Ints:
        return np.array([vocabulary.get(word, rare) for word in words])

    words = numbers(*document.types)[document.type_numbers]
    # Neutral pronouns are rare in training, and agreement is a separate feature.
    is_neutral = gender == GENDER_CODES["neutral"]
    is_subject = role[is_neutral] == GrammaticalRole.SUBJECT
    words[first[is_neutral]] = np.where(is_subject, *numbers("she", "her"))
    nouns = stop[kind == MentionKind.DESCRIPTION] - 1
    words[nouns[words[nouns] == rare]] = numbers(_ANY_OCCUPATION)
    is_name = kind == MentionKind.NAME
    kinds = [*("female" if p.gender == "neutral" else p.gender for p in cast.people), "thing"]
    people = cast.who_all(reading)[:-1][is_name]
    words[ranges(first[is_name], stop[is_name])] = -1
    words[first[is_name]] = numbers(*(f"<{each}>" for each in kinds))[people]
    words[document.table.stop[:-1][np.diff(document.table.paragraph) != 0]] = numbers("<paragraph>")
    return words


def stream(reading: Reading, cast: Cast, events: Events, vocabulary: Mapping[str, int]) -> Stream:
    """Return the words at the edges of each speech, and around each call and each event."""
    document, mentions = reading.document, reading.table
    words = _masked_words(reading, cast, vocabulary)
    marks = (document.token_quotes != NARRATION) * (MARKS // 2)
    marks[mentions.first] += 1 + mentions.role
    first, stop = (column[document.table.quote != NARRATION] for column in document.table[:2])
    calls, subjects = mentions.role == GrammaticalRole.VOCATIVE, events.mention[events.mention >= 0]
    keep = np.zeros(len(words), bool)
    for starts, stops in (
        (first - _BEFORE - 2, np.minimum(first + _HEAD, stop)),
        (np.maximum(stop - _TAIL, first), stop + _AFTER),
        (mentions.first[calls] - 1, mentions.stop[calls] + 1),
        (mentions.first[subjects] - _BEFORE, mentions.stop[subjects] + _AFTER),
    ):
        keep[ranges(starts.clip(0), stops.clip(max=len(keep)))] = True
    keep &= words >= 0
    keep[0] = True
    return Stream(words[keep], marks[keep], (np.cumsum(keep) - 1)[_anchors(reading, events)])


def _anchors(reading: Reading, events: Events) -> Ints:
    passages, mentions, tags = reading.document.table, reading.table, reading.tag_table
    is_told = events.quote == NARRATION
    anchors = np.empty((len(is_told), ANCHORS), np.int64)
    first, stop = mentions.first[events.mention[is_told]], mentions.stop[events.mention[is_told]]
    anchors[is_told] = np.c_[first, stop - 1, first - 1, stop]
    opening, closing = reading.document.quote_ends
    first, stop = passages.first[opening], passages.stop[closing]
    subject = np.where(tags.subject < 0, first - 1, np.r_[mentions.first, 0][tags.subject])
    anchors[~is_told] = np.c_[first, stop - 1, subject, np.where(tags.verb < 0, stop, tags.verb)]
    return anchors
