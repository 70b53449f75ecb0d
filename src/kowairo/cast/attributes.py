"""What all the contexts of a name say of its bearer: whether it is a person, their gender and age.

The network reads bags of words (around the mentions, in the person's lines, in what they are
called) and a row of counts. Of a name it sees only the title, the last letters, and any
word that is also an everyday one.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from kowairo.arrays import Floats, Ints, ranges
from kowairo.cast.ages import AGES, StatedAge, stated_ages
from kowairo.cast.usage import Form, Usage, is_narrator_form
from kowairo.english import lexicon
from kowairo.english.tokens import NARRATION
from kowairo.mentions import Reading
from kowairo.mentions.records import Agreement, Mention, MentionKind

GENDERS: tuple[Agreement, ...] = ("female", "male", "neutral", "unknown")
PRONOUN_COLUMNS, REFERENCE_COLUMNS, TITLE_COLUMNS = slice(0, 8), slice(8, 10), [14, 15, 17, 18]
"""Where the counts hold the pronouns, and the gendered references, titles and nouns."""
_SAMPLED_MENTIONS, _SAMPLED_LINES, _INTRODUCTIONS = 160, 80, 3
_SENTENCE_REACH, _INTRODUCTION_REACH, _LINE_LENGTH = 10, 40, 24
ENDING_BUCKETS = 2000


class BagKind(IntEnum):
    BEFORE = 0
    AFTER = auto()
    SECOND_AFTER = auto()
    SENTENCE = auto()
    INTRODUCTION = auto()
    SPOKEN = auto()
    CALLS = auto()
    CALLED = auto()
    """What others call them, and the descriptions that stand for them."""
    RESUMED = auto()
    """The descriptions beside their name, or that take it up."""
    NAME = auto()
    ENDING = auto()


@dataclass
class PersonEvidence:
    """All that is known of one person, or of one form of a name."""

    forms: Mapping[Form, Usage]
    lines: list[int] = field(default_factory=list)
    """The indexes of their quotes."""
    references: list[Mention] = field(default_factory=list)
    """The pronouns and descriptions in their lines' tags, and what others call them."""

    def pronouns(self) -> Counter[Agreement]:
        """Count the pronouns that take up their name in the narration."""
        counts: Counter[Agreement] = Counter()
        for usage in self.forms.values():
            if usage.pronouns:
                counts.update(usage.pronouns)
        return counts

    def shows_gender(self) -> bool:
        """Whether any pronoun, title, noun or known given name is female or male."""
        signs = {mention.gender for mention in self.references}
        for form, usage in self.forms.items():
            noun = lexicon.PERSON_NOUNS.get((form.name.title, *form.name.parts)[-1], "unknown")
            signs |= {*usage.pronouns, noun if _is_noun(form, usage) else form.name.gender}
        return not signs.isdisjoint(["female", "male"])

    def tag_pronouns(self) -> Counter[Agreement]:
        return Counter(m.gender for m in self.references if m.kind == MentionKind.PRONOUN)


class Features(NamedTuple):
    """The network's input. `bags`, `words` and `weights` are sparse, in order of bag."""

    counts: Floats
    """[people, counts]"""
    bags: Ints
    """A person's row times len(Bag), plus the kind of bag."""
    words: Ints
    weights: Floats


class Attributes(NamedTuple):
    """Probabilities, a row for each person."""

    person: Floats
    gender: Floats
    """[people, GENDERS]"""
    age: Floats
    """[people, AGES]"""


class Featurizer:
    """Turns the evidence about people in one book into features."""

    def __init__(self, reading: Reading, vocabulary: Mapping[str, int]) -> None:
        self._reading, self._vocabulary = reading, vocabulary
        document = reading.document
        numbers = np.fromiter(map(vocabulary.get, document.types, repeat(0)), np.int64)
        self._words, mentions = numbers[document.type_numbers], reading.table
        # Pronouns are counted apart, so that training can swap one kind for another.
        hidden = (mentions.kind == MentionKind.NAME) | (mentions.kind == MentionKind.PRONOUN)
        self._words[ranges(mentions.first[hidden], mentions.stop[hidden])] = 0
        self._narration = self._words * (document.token_quotes == NARRATION)
        self._bounds = np.c_[document.table.first, document.table.stop]
        self._topics = np.full(max(len(vocabulary), ENDING_BUCKETS), -1)
        for topic, words in enumerate(lexicon.AGE_TOPICS):
            self._topics[[vocabulary[word] for word in words if word in vocabulary]] = topic
        self._stated = dict(stated_ages(reading))

    def features(self, people: Sequence[PersonEvidence]) -> Features:
        size = max(len(self._vocabulary), ENDING_BUCKETS)
        found = [*self._around_mentions(people), self._spoken(people), self._listed(people)]
        cells = [((row * len(BagKind) + kind) * size + word)[word > 0] for row, kind, word in found]
        keys, counts = np.unique(np.concatenate(cells), return_counts=True)
        bags, weights = keys // size, np.log1p(counts)
        weights /= np.sqrt(np.bincount(bags, weights**2) + 1)[bags]
        dense = self._counts(people)
        topics = np.zeros((2, len(people) * len(BagKind), len(lexicon.AGE_TOPICS)), np.float32)
        topic = self._topics[keys % size]
        for table, values in zip(topics, (weights, counts), strict=True):
            np.add.at(table, (bags[topic >= 0], topic[topic >= 0]), values[topic >= 0])
        shares, totals = topics.reshape(2, len(people), len(BagKind), -1)[:, :, : BagKind.ENDING]
        dense = np.c_[dense, np.c_[np.sqrt(shares), np.log1p(totals) / 3].reshape(len(people), -1)]
        return Features(dense, bags, keys % size, weights.astype(np.float32))

    def _around_mentions(self, people: Sequence[PersonEvidence]) -> list[tuple[Ints, Ints, Ints]]:
        firsts = [[m.first for u in p.forms.values() for m in u.mentions] for p in people]
        sizes, mentions = np.array(list(map(len, firsts))), self._reading.table
        keys = np.arange(len(people)).repeat(sizes) * len(self._words)
        keys += np.fromiter(chain.from_iterable(firsts), np.int64)
        row, start = np.divmod(np.sort(keys), len(self._words))
        index, opening = np.searchsorted(mentions.first, start), (sizes.cumsum() - sizes)[row]
        is_told = (self._narration[start - 1] > 0) | (self._narration[mentions.stop[index]] > 0)
        told_before = is_told.cumsum() - is_told
        is_first = is_told & (told_before - told_before[opening] < _INTRODUCTIONS)
        is_sampled = (np.arange(len(row)) - opening) % (1 + sizes[row] // _SAMPLED_MENTIONS) == 0
        row, index, is_first = (part[is_first | is_sampled] for part in (row, index, is_first))
        start, stop, passage = mentions.first[index], mentions.stop[index], mentions.passage[index]
        last = len(self._words) - 1
        near = (start[:, None] + np.arange(-_SENTENCE_REACH, _SENTENCE_REACH + 2)).clip(0, last)
        inside = (near >= self._bounds[passage, :1]) & (near < self._bounds[passage, 1:])
        wide = start[is_first, None] + np.arange(-_INTRODUCTION_REACH // 2, _INTRODUCTION_REACH)
        return [
            (row, np.array(BagKind.BEFORE), self._words[start - 1]),
            (row, np.array(BagKind.AFTER), self._words[stop]),
            (row, np.array(BagKind.SECOND_AFTER), self._words[stop + 1]),
            (row[:, None], np.array(BagKind.SENTENCE), self._words[near] * inside),
            (
                row[is_first, None],
                np.array(BagKind.INTRODUCTION),
                self._narration[wide.clip(0, last)],
            ),
        ]

    def _spoken(self, people: Sequence[PersonEvidence]) -> tuple[Ints, Ints, Ints]:
        passages = self._reading.document.quote_passages
        table = [
            (row, passages[quote][-1])
            for row, person in enumerate(people)
            for quote in person.lines[:: 1 + len(person.lines) // _SAMPLED_LINES]
        ]
        row, passage = np.array(table, np.int64).reshape(-1, 2).T
        at = np.minimum(
            self._bounds[passage, :1] + np.arange(_LINE_LENGTH), self._bounds[passage, 1:]
        )
        return row[:, None], np.array(BagKind.SPOKEN), self._words[at]

    def _listed(self, people: Sequence[PersonEvidence]) -> tuple[Ints, Ints, Ints]:
        """Return the words of people's names, what they call others and what they are called."""
        rows, kinds, words = list[int](), list[int](), list[int]()

        def add(row: int, kind: BagKind, numbers: Iterable[int]) -> None:
            words.extend(numbers)
            rows.extend([row] * (len(words) - len(rows)))
            kinds.extend([kind] * (len(words) - len(kinds)))

        def add_words(row: int, kind: BagKind, own: Sequence[str]) -> None:
            add(row, kind, map(self._vocabulary.get, own, repeat(0)))

        for row, person in enumerate(people):
            calls = [mention for quote in person.lines for mention in self._reading.calls[quote]]
            for kind, mentions in (BagKind.CALLS, calls), (BagKind.CALLED, person.references):
                if mentions:
                    add_words(row, kind, [word for m in mentions for word in self._telling(m)])
            for (is_described, (title, parts)), usage in person.forms.items():
                for others, weight in (usage.resumed, 1), (usage.apposed, 2):
                    for other, count in others.items():
                        if other.described:
                            add_words(row, BagKind.RESUMED, other.name.parts * weight * count)
                add_words(row, BagKind.NAME, (title, *parts) * min(usage.total, 8))
                if parts and not is_described and not title:
                    endings = (zlib.crc32(parts[0][-n:].encode()) for n in (1, 2, 3))
                    add(row, BagKind.ENDING, (ending % ENDING_BUCKETS for ending in endings))
        return np.array(rows, np.int64), np.array(kinds, np.int64), np.array(words, np.int64)

    def _telling(self, mention: Mention) -> Sequence[str]:
        if mention.kind == MentionKind.NAME:
            return [mention.name.title]
        words = self._reading.document.lower[mention.first : mention.stop]
        return words if mention.kind == MentionKind.DESCRIPTION else ()

    def _counts(self, people: Sequence[PersonEvidence]) -> Floats:
        """Return the counts on a log scale, and shares of each person's mentions."""
        table = np.zeros((len(people), len(_TALLIED)), np.float32)
        for row, person in zip(table, people, strict=True):
            for what, count in self._tally(person).items():
                if what in _TALLIED:
                    row[_TALLIED[what]] = count

        def of(*names: str) -> Floats:
            return table[:, [_TALLIED[name] for name in names]]

        columns = [
            np.log1p(of(*_SIGNS_OF_GENDER)),
            np.sqrt(of(*_BY_GENDER, *_COUNTED[1:], *FORM_KINDS, "word") / (of("total") + 1e-3)),
            np.log1p(of(*_COUNTED)) / 2,
            2 * np.log1p(of(*_STATED_AGES)),
            np.array([person.shows_gender() for person in people]),
            np.log1p([len(person.lines) for person in people]) / 2,
            np.full(len(people), np.log1p(len(self._words) / 10_000)),
        ]
        return np.column_stack(columns).astype(np.float32)

    def _tally(self, person: PersonEvidence) -> dict[str, int]:
        tally: defaultdict[str, int] = defaultdict(int)
        for form, usage in person.forms.items():
            name, total = form.name, usage.total
            for what in _COUNTED:
                if count := getattr(usage, what):
                    tally[what] += count
            for gender, count in usage.pronouns.items():
                tally[f"pronoun {gender}"] += count
            for kind in kinds_of_form(form, usage):
                tally[kind] += total
            if name.parts and not form.described and not name.is_titled_surname:
                listed = lexicon.GIVEN_NAMES.get(name.parts[0])
                tally[f"{listed} {'given' if len(name.parts) > 1 else 'alone'}"] += total
            tally["word"] += total * all(part in self._vocabulary for part in name.parts)
            tally[f"title {lexicon.TITLE_GENDER.get(name.title)}"] += total
            if _is_noun(form, usage):
                tally[f"noun {lexicon.PERSON_NOUNS.get((name.title, *name.parts)[-1])}"] += total
        for age, is_plain in self.stated_ages(person):
            tally[f"{age} {is_plain}"] += 1
        for mention in person.references:
            what = "tag pronoun" if mention.kind == MentionKind.PRONOUN else "reference"
            tally[f"{what} {mention.gender}"] += 1
        return tally

    def stated_ages(self, person: PersonEvidence) -> list[StatedAge]:
        """Return the ages that are given just after someone's name, or in their own lines."""
        if not self._stated:
            return []
        places = [m.first for usage in person.forms.values() for m in usage.mentions]
        passages, own = self._reading.document.passages, self._reading.document.quote_passages
        places += [passages[index].first - 1 for quote in person.lines for index in own[quote]]
        return [self._stated[place] for place in places if place in self._stated]


_COUNTED = (
    *("total", "narrated", "subject", "tags", "called", "answered"),
    *("introduced", "with_article", "as_place"),
)
_BY_GENDER = [
    f"{first} {second}"
    for first, second in [
        *((gender, where) for gender in ("female", "male") for where in ("given", "alone")),
        *((what, gender) for what in ("title", "noun") for gender in ("female", "male", "unknown")),
    ]
]
FORM_KINDS = (
    *("narrator", "described", "vague", "kin", "bare title", "titled", "full", "one word", "given"),
    *("everyday", "plural", "place", "mr", "married", "unmarried", "grand", "office", "familiar"),
)
_SIGNS_OF_GENDER = [
    *(f"{what} {gender}" for what in ("pronoun", "tag pronoun") for gender in GENDERS),
    *("reference female", "reference male"),
]
_STATED_AGES = [f"{age} {is_plain}" for age in AGES for is_plain in (True, False)]
_TALLIED = {
    what: column
    for column, what in enumerate(
        [*_COUNTED, *_BY_GENDER, *FORM_KINDS, "word", *_SIGNS_OF_GENDER, *_STATED_AGES]
    )
}


def _is_noun(form: Form, usage: Usage) -> bool:
    """Whether a form is a common noun: the ferryman, the Lion, Mom."""
    is_kin = not form.name.title and lexicon.KIN_NOUNS.issuperset(form.name.parts)
    return form.described or usage.takes_article or is_kin


def kinds_of_form(form: Form, usage: Usage) -> list[str]:
    """Return those of FORM_KINDS that a form is."""
    if is_narrator_form(form):
        return ["narrator"]
    title, parts = form.name
    last, named = (title, *parts)[-1], not form.described
    signs = [
        False,
        form.described,
        last in lexicon.GENERIC_NOUNS or last in lexicon.FACELESS_NOUNS,
        last in lexicon.KIN_NOUNS,
        not parts,
        named and bool(title and parts),
        named and len(parts) > 1,
        named and len(parts) == 1 and not title,
        named and bool(parts) and parts[0] in lexicon.GIVEN_NAMES,
        named and usage.has_common_word,
        last.endswith("s"),
        last in lexicon.PLACE_WORDS,
        title in ("mr", "monsieur"),
        title in lexicon.MARRIED_TITLES,
        title in lexicon.UNMARRIED_TITLES,
        title in lexicon.GRAND_TITLES,
        title in lexicon.OFFICES,
        named and last.endswith(("y", "ie")),
    ]
    return [kind for kind, sign in zip(FORM_KINDS, signs, strict=True) if sign]
