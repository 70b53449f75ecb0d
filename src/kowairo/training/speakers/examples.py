"""Training examples, from labelled novels and from the sure answers of the label-free method.

The label-free method reads the whole text, and its sure answers become the labels. The network is
shown less: half of the tags are hidden, and in many scenes "she" cannot be told from "he".
"""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kowairo.analysis import Character, Quote
from kowairo.arrays import Bools, Ints
from kowairo.book import Book
from kowairo.cast.discovery import find_cast
from kowairo.cast.people import Cast
from kowairo.english.tokens import NARRATION
from kowairo.evaluate.pdnc import GoldSpan, Novel, by_name, plain
from kowairo.evaluate.speakers import align
from kowairo.mentions import Reading, read
from kowairo.quotes import find_quotes
from kowairo.readers import from_text
from kowairo.speakers.crf import infer
from kowairo.speakers.prior import cluster
from kowairo.speakers.script import Script, prepare
from kowairo.speakers.windows import BookFeatures, FeatureBuilder
from kowairo.training.speakers.augmentation import hide_genders, hide_tags, sure_pronouns

_EXCERPTS, _EXCERPT_PARAGRAPHS = 24, (4, 8, 16, 40)


@dataclass
class Example:
    features: BookFeatures
    answers: Bools
    """[quotes, people + 1, speaker + addressee]: who is right. Last is someone not in the cast."""
    stand_ins: Bools
    """[quotes, people]: descriptions that are right where no right name is among the candidates."""
    pronouns: Ints
    """[events]: the person of each pronoun in the narration, where that is sure; or -1."""

    @classmethod
    def of(
        cls,
        script: Script,
        features: BookFeatures,
        answers: Bools,
        stand_ins: Bools,
        pronouns: Mapping[int, int],
    ) -> "Example":
        starts = script.reading.document.starts
        people = [
            pronouns.get(starts[mention.first], -1) if mention and quote == NARRATION else -1
            for _, quote, mention in script.events
        ]
        return cls(features, answers, stand_ins, np.array(people))


def labelled(novel: Novel, vocabulary: Mapping[str, int]) -> tuple[list[Example], list[Example]]:
    """Return a novel in four variants, and some excerpts that stand in for very short stories."""
    book = from_text(novel.text)
    quotes = find_quotes(book)
    gold = gold_of_quotes(novel, quotes)
    reading = read(book, quotes)
    fewer_tags = hide_tags(reading, find_cast(reading), 0.35)

    def example(
        book: Book, part: range, listed: Sequence[Character] = (), blur: float = 0
    ) -> list[Example]:
        names = [name for character in listed for name in (character.name, *character.aliases)]
        reading = read(book, [quotes[q] for q in part], names)
        cast = find_cast(reading, listed)
        answers = [gold[q] for q in part]
        return [_example(novel, reading, cast, answers, vocabulary, blur)] if cast.people else []

    every = range(len(quotes))
    variants = (
        example(book, every)
        + example(book, every, novel.cast)
        + example(fewer_tags, every, blur=0.3)
    )
    variants += example(book, every, novel.cast, blur=0.8)
    excerpts = []
    paragraphs = reading.document.quote_paragraphs
    for number in range(_EXCERPTS):
        first = max(paragraphs[number * len(quotes) // _EXCERPTS] - 1, 0)
        stop = first + _EXCERPT_PARAGRAPHS[number % len(_EXCERPT_PARAGRAPHS)]
        short = dataclasses.replace(
            book, chapters=book.chapters[:1], paragraphs=book.paragraphs[first:stop]
        )
        excerpts += example(short, range(*np.searchsorted(paragraphs, [first, stop])))
    return variants, excerpts


def gold_of_quotes(novel: Novel, quotes: Sequence[Quote]) -> list[GoldSpan | None]:
    gold: list[GoldSpan | None] = [None] * len(quotes)
    for span, quote in zip(novel.spans, align(novel, quotes)[0], strict=True):
        if quote is not None and gold[quote] is None:
            gold[quote] = span
    return gold


def _identify(
    novel: Novel, reading: Reading, cast: Cast, gold: Sequence[GoldSpan | None]
) -> list[str | None]:
    """Say which of the annotators' characters each named person of ours is."""
    who = by_name(novel.cast)
    votes: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for tag, span in zip(reading.tags, gold, strict=True):
        tagged = cast.who(tag.subject) if tag and tag.adjacent else None
        if tagged is not None and span and span.speaker:
            votes[tagged][span.speaker] += 1
    for number, person in enumerate(cast.people):
        for rank, name in enumerate((person.character.name, *person.character.aliases)):
            if (known := who.get(plain(name))) and not person.described:
                votes[number][known] += 1000 if person.listed and not rank else 1 + (rank < 2)
    return [
        votes[number].most_common(1)[0][0]
        if votes[number] and (person.listed or not person.described)
        else None
        for number, person in enumerate(cast.people)
    ]


def _descriptions(
    novel: Novel, reading: Reading, cast: Cast, gold: Sequence[GoldSpan | None]
) -> defaultdict[str, list[tuple[int, int]]]:
    """Return, for each gold character, the paragraphs where a description of ours may be them."""
    passages = reading.document.passages
    found: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    by_noun: defaultdict[str, set[str]] = defaultdict(set)
    for name, character in by_name(novel.cast).items():
        for word in name.split():
            by_noun[word].add(character)
    speakers = {
        t.subject: span.speaker for t, span in zip(reading.tags, gold, strict=True) if t and span
    }
    for mention in reading.mentions:
        person = cast.who(mention)
        if person is not None and cast.people[person].described:
            tagged = speakers.get(mention)
            for character in {tagged} if tagged else by_noun[mention.name.parts[-1]]:
                found[character].append((passages[mention.passage].paragraph, person))
    return found


def _example(
    novel: Novel,
    reading: Reading,
    cast: Cast,
    gold: Sequence[GoldSpan | None],
    vocabulary: Mapping[str, int],
    blur: float,
) -> Example:
    identities = np.array([name or "" for name in _identify(novel, reading, cast, gold)], str)
    answers = np.zeros((len(gold), len(cast.people) + 1, 2), bool)
    stand_ins = np.zeros((len(gold), len(cast.people)), bool)
    described = _descriptions(novel, reading, cast, gold)
    paragraphs = reading.document.quote_paragraphs
    for quote, span in enumerate(gold):
        if span is None:
            continue
        answers[quote, -1, 0] = True
        if span.speaker:
            answers[quote, :-1, 0] = identities == span.speaker
            stand_ins[
                quote, [p for at, p in described[span.speaker] if abs(at - paragraphs[quote]) < 30]
            ] = True
        answers[quote, :-1, 1] = np.isin(identities, span.addressees)
        answers[quote, -1, 1] = True
    numbers = {person.character.id: number for number, person in enumerate(cast.people)}
    pronouns = {at: numbers[id] for at, id in sure_pronouns(reading, cast).items()}
    script = prepare(hide_genders(reading, blur), cast)
    return Example.of(
        script, FeatureBuilder(script, vocabulary).after(), answers, stand_ins, pronouns
    )


_FEWEST_QUOTES = 200
_SURE_TAGGED, _SURE = 0.9, 0.98


def example(text: str, vocabulary: Mapping[str, int]) -> Example | None:
    book = from_text(text)
    quotes = find_quotes(book)
    if len(quotes) < _FEWEST_QUOTES:
        return None
    whole = read(book, quotes)
    known = find_cast(whole)
    marginals = np.stack(infer(cluster(prepare(whole, known), rounds=1)), -1)
    reading = read(hide_tags(whole, known, 0.5), quotes)
    cast = find_cast(reading, [person.character for person in known.people if person.names])
    cast = cast.as_found()
    theirs = {person.character.id: number for number, person in enumerate(known.people)}
    bar = np.array([_SURE_TAGGED if tag else _SURE for tag in whole.tags])[:, None, None]
    columns = [theirs.get(person.character.id, -1) for person in cast.people]
    answers = (marginals > bar)[:, [*columns, -1]]
    answers[:, np.array([*columns, -1]) < 0] = False
    ours = {person.character.id: number for number, person in enumerate(cast.people)}
    pronouns = {at: ours.get(id, -1) for at, id in sure_pronouns(whole, known).items()}
    script = prepare(hide_genders(reading, 0.6), cast)
    return Example.of(
        script,
        FeatureBuilder(script, vocabulary).after(),
        answers,
        np.zeros_like(answers[:, :-1, 0]),
        pronouns,
    )
