"""What the text itself says of each quote's speaker, through its names, pronouns and descriptions.

Tables are [quotes, people + 1]. The last column is a stranger: someone whom the cast lacks.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from math import prod
from typing import NamedTuple

import numpy as np

from kowairo.arrays import Floats, Ints
from kowairo.cast.people import Cast
from kowairo.english import lexicon
from kowairo.english.tokens import NARRATION, PassageTable
from kowairo.mentions import Reading
from kowairo.mentions.records import GENDER_CODES, GrammaticalRole, Mention, MentionKind
from kowairo.speakers.cues import Cue, Cues
from kowairo.speakers.sieves import Link, Sieve

_PROMINENCE = {
    GrammaticalRole.SUBJECT: 1.0,
    GrammaticalRole.OBJECT: 0.3,
    GrammaticalRole.POSSESSOR: 0.3,
    GrammaticalRole.VOCATIVE: 0.0,
}
_SENTENCE, _PARAGRAPH, _SPEECH = 0.3, 0.6, 0.3
"""Decay of a person's prominence over a sentence, a paragraph, and a paragraph of speech."""
_RECALL, _DESCRIBED_RECALL = 30.0, 4.0
"""Weight of prominence in resolving a pronoun, and a description."""
_FORGOTTEN = 12
"""After this many passages, prominence has decayed to almost nothing."""
_OTHER_GENDER, _NO_GENDER = 0.005, 0.15
_ONE_IN = 6.0
"""The likelihood ratio of a mention for its person: about the number of people in a scene."""
_VAGUE = lexicon.GENERIC_NOUNS | lexicon.FACELESS_NOUNS | lexicon.KIN_NOUNS
_OWN_VAGUE, _OWN, _OWN_NEW = 0.7, 15.0, 40.0
"""Weight for a description's being a separate person: "the girl", "the ferryman", "a girl"."""


def gender_fits(cast: Cast) -> Floats:
    """Return, for each gender code of a word, how well each person fits it, a stranger last."""
    codes = np.array([*(GENDER_CODES[person.gender] for person in cast.people), 0])
    fits = np.ones((4, len(codes)), np.float32)
    for code in (1, 2, -1):
        fits[code] = np.select([codes == code, codes == 0], [1, _NO_GENDER], _OTHER_GENDER)
    return fits


def resolve(reading: Reading, cast: Cast, wanted: Sequence[int]) -> Floats:
    """Return how much likelier some of the narration's mentions make each person.

    The mentions are distinct indexes. The narration is followed in order, remembering who is
    prominent.
    """
    document, by_gender = reading.document, gender_fits(cast)
    rows = {index: row for row, index in enumerate(wanted)}
    lifts = np.zeros((len(rows), len(cast.people) + 1), np.float32)
    prominence, reached = np.zeros(len(cast.people) + 1, np.float32), 0
    decays, is_named = _decays(document.table), [not p.described for p in cast.people]

    @cache
    def fitting(gender: str, kind: MentionKind, narrator: int | None) -> tuple[Floats, Floats]:
        fits = by_gender[GENDER_CODES[gender]].copy()
        if narrator is not None:
            fits[narrator] = _OTHER_GENDER
        return fits, fits * (_RECALL if kind == MentionKind.PRONOUN else _DESCRIBED_RECALL)

    for index in np.flatnonzero(document.token_quotes[reading.table.first] == NARRATION).tolist():
        mention, row = reading.mentions[index], rows.get(index)
        if mention.passage > reached:
            prominence *= prod(decays[max(reached, mention.passage - _FORGOTTEN) : mention.passage])
            reached = mention.passage
        person = cast.who(mention)
        if person is not None and is_named[person]:
            prominence[person] += _PROMINENCE[mention.role]
            if row is not None:
                lifts[row, person] = 1
            continue
        narrator = cast.narrators[document.passages[mention.passage].chapter]
        fits, recall = fitting(mention.gender, mention.kind, narrator)
        recalled, total = recall * prominence, float(recall.dot(prominence)) + _ONE_IN / 2
        if person is not None:
            is_new = document.lower[mention.first] in ("a", "an", "another")
            own = _OWN_NEW if is_new else _OWN_VAGUE if mention.name.parts[-1] in _VAGUE else _OWN
            recalled[person] += own
            total += own
        if row is not None:
            lifts[row] = (fits + recalled) / total
        prominence += recalled * (_PROMINENCE[mention.role] / total)
    return _ONE_IN * lifts


def _decays(passages: PassageTable) -> list[float]:
    """Return the share of prominence that is kept over each passage."""
    is_told = passages.quote == NARRATION
    kept = np.where(is_told, _SENTENCE, 1.0)
    is_last = passages.paragraph != np.roll(passages.paragraph, -1)
    kept[is_last] *= np.where(is_told & np.roll(is_told, 1), _PARAGRAPH, _SPEECH)[is_last]
    return list(kept.tolist())


_CUES = {
    # As a sighting; then as a log weight for speaking, and for listening.
    Cue.TAGGED: (1.0, 0.0, 0.0),
    Cue.ACTS: (0.8, 0.0, 0.0),
    Cue.NARRATED: (0.3, 0.0, 0.0),
    Cue.PASSED_OVER: (0.03, 0.0, 0.0),
    Cue.CALLED: (0.6, -3.0, 2.3),
    Cue.SPOKEN_OF: (0.0, -2.5, -1.2),
    Cue.NAMESAKE_CALLED: (0.0, -0.5, 1.0),
    Cue.LISTENS: (0.4, -2.0, 3.0),
    Cue.INTRODUCED: (0.5, 2.0, 0.0),
    Cue.RELATED: (0.5, 0.0, 0.0),
    Cue.RELATED_CALLED: (0.4, -0.5, 1.0),
    Cue.NARRATES: (0.15, 0.0, 0.3),
}
_TRUST = {
    # The sieves that look at other quotes are left to turn-taking, which weighs both directions.
    Sieve.TRIGRAM: 0.9998,
    Sieve.DEPENDENCY: 0.99,
    Sieve.SINGLE_MENTION: 0.2,
    Sieve.PARAGRAPH_FINAL: 0.2,
}
_LEADS_IN, _ACTS_BEFORE, _ACTS_AFTER = 0.8, 0.7, 0.7
_DESCRIBED = 0.1
"""Weight of a sighting of someone nameless, who is often a named person after all."""
_CALL_GENDER = 0.4
_ASKED, _ANSWERS = 2.0, 1.0
"""Log weights for someone called at the end of a question: as listener, and as next speaker."""


class Seeds(NamedTuple):
    sightings: Floats
    speaks: Floats
    listens: Floats


def find_seeds(
    reading: Reading, cast: Cast, links: list[Link | None], cues: Cues, of_quote: Ints
) -> Seeds:
    sightings, speaks, listens = _cued(cast, cues, of_quote)
    fits = np.log(gender_fits(cast))
    for genders in cues.genders[of_quote, 1:].astype(np.int64).T:
        listens += _CALL_GENDER * fits[genders]
    paragraphs = reading.document.quote_paragraphs
    for quote, person in _asked(reading, cast):
        listens[quote, person] += _ASKED
        if paragraphs[quote + 1 : quote + 2] == [paragraphs[quote] + 1]:
            speaks[quote + 1, person] += _ANSWERS
    anchors = [
        (quote, mention, trust)
        for quote, link in enumerate(links)
        for mention, trust in _anchors(reading, quote, link)
    ]
    mentions, rows = np.unique(reading.indexes(m for _, m, _ in anchors), return_inverse=True)
    trusts = np.array([trust for *_, trust in anchors])[:, None]
    lifts = resolve(reading, cast, mentions.tolist())[rows]
    weights = np.log((1 - trusts).astype(np.float32) + trusts.astype(np.float32) * lifts)
    for (quote, *_), weight in zip(anchors, weights, strict=True):
        speaks[quote] += weight
    return Seeds(sightings, speaks, listens)


def _cued(cast: Cast, cues: Cues, of_quote: Ints) -> Floats:
    """Return the three tables of `Seeds`, as far as the names in the text fill them."""
    values = np.array([_CUES.get(cue, (0, 0, 0)) for cue in Cue], np.float32)
    hits = cues.hits[np.lexsort(cues.hits.T[::-1])]
    event, person, cue = hits[np.diff(hits, axis=0, prepend=-1).any(1)].T  # Each counts once.
    quote = np.searchsorted(of_quote, event).clip(max=len(of_quote) - 1)
    # A narrator is marked at every event, and counts once a quote.
    counted = (cue != Cue.NARRATES) | (of_quote[quote] == event)
    tables = np.zeros((3, len(of_quote), len(cast.people) + 1), np.float32)
    for table, value in zip(tables, values.T, strict=True):
        np.add.at(table, (quote, person), value[cue] * counted)
    tables[0, :, :-1] *= [_DESCRIBED if person.described else 1 for person in cast.people]
    return tables


def _asked(reading: Reading, cast: Cast) -> Iterator[tuple[int, int]]:
    """Yield the quotes that end like "Is it late, Nora?", each with the person asked."""
    document = reading.document
    for quote, (*_, last) in enumerate(document.quote_passages):
        for mention in reading.by_passage[last][-1:]:
            closes = document.lower[mention.stop : mention.stop + 2] == ["?", ""]
            if (
                closes
                and mention.role == GrammaticalRole.VOCATIVE
                and (person := cast.who(mention)) is not None
            ):
                yield quote, person


def _anchors(reading: Reading, quote: int, link: Link | None) -> Iterator[tuple[Mention, float]]:
    """Yield the mentions that may be a quote's speaker, and how far to trust each."""
    document, tag = reading.document, reading.tags[quote]
    if link and link.sieve in _TRUST:
        yield link.mention, _TRUST[link.sieve]
    if tag is None:
        for step, trust in ((-1, _ACTS_BEFORE), (1, _ACTS_AFTER)):
            beside = document.narration_beside(document.quote_passages[quote][0], step)
            if beside is not None and (actor := reading.main_subjects[beside]):
                yield actor, trust
    elif link is None or link.sieve > Sieve.DEPENDENCY:
        yield tag.subject, _LEADS_IN
