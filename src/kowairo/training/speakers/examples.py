"""The speaker network's training examples, from works whose speakers are known."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kowairo.analysis import Character, Quote
from kowairo.arrays import Bools, Ints
from kowairo.book import Book, Chapter, Span
from kowairo.cast.discovery import find_cast
from kowairo.cast.model import CastModel
from kowairo.cast.people import Cast
from kowairo.english.tokens import NARRATION
from kowairo.evaluate.pdnc import GoldSpan, Novel, by_name, plain
from kowairo.evaluate.speakers import align
from kowairo.mentions import Reading, read
from kowairo.quotes import find_quotes
from kowairo.speakers.script import Script, prepare
from kowairo.speakers.windows import BookFeatures, FeatureBuilder
from kowairo.training.speakers.augmentation import hide_genders, hide_tags, sure_pronouns

_EXCERPTS, _QUOTES_PER_EXCERPT, _EXCERPT_PARAGRAPHS = 24, 35, (6, 12, 20, 40)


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
        reading, events = script.reading, script.events
        is_told = events.quote == NARRATION
        tokens = reading.table.first[events.mention[is_told]]
        people = np.full(len(is_told), -1)
        people[is_told] = [pronouns.get(reading.document.starts[token], -1) for token in tokens]
        return cls(features, answers, stand_ins, people)


def labelled(novel: Novel, book: Book, model: CastModel) -> tuple[list[Example], list[Example]]:
    """Return a work in three variants, and some excerpts that stand in for very short stories."""
    quotes = find_quotes(book)
    gold = gold_of_quotes(novel, quotes)

    def cast_of(book: Book, part: range, listed: Sequence[Character] = ()) -> tuple[Reading, Cast]:
        names = [name for character in listed for name in (character.name, *character.aliases)]
        reading = read(book, [quotes[q] for q in part], names, nouns=model.nouns)
        return reading, find_cast(reading, listed, model)

    def example(reading: Reading, cast: Cast, part: range, blur: float = 0) -> list[Example]:
        answers = [gold[q] for q in part]
        return (
            [_example(novel, reading, cast, answers, model.vocabulary, blur)] if cast.people else []
        )

    every = range(len(quotes))
    reading, cast = cast_of(book, every)
    variants = [
        *example(reading, cast, every),
        *example(*cast_of(hide_tags(reading, cast, 0.35), every), every, blur=0.2),
        *example(*cast_of(book, every, novel.cast), every, blur=0.5),
    ]
    parts = excerpts(reading)
    return variants, [
        made for short, part in parts for made in example(*cast_of(short, part), part)
    ]


def excerpts(reading: Reading) -> Iterator[tuple[Book, range]]:
    """Yield stretches of a book that stand in for very short stories, each with its quotes."""
    book, paragraphs = reading.document.book, reading.document.quote_paragraphs
    count = min(len(paragraphs) // _QUOTES_PER_EXCERPT, _EXCERPTS)
    whole = Chapter(title="", span=Span(0, len(book.text)))
    for number in range(count):
        first = max(paragraphs[number * len(paragraphs) // count] - 2, 0)
        stop = first + _EXCERPT_PARAGRAPHS[(number + len(paragraphs)) % len(_EXCERPT_PARAGRAPHS)]
        short = dataclasses.replace(book, chapters=(whole,), paragraphs=book.paragraphs[first:stop])
        if part := range(*np.searchsorted(paragraphs, [first, stop])):
            yield short, part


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
        if span.addressees:
            answers[quote, :-1, 1] = np.isin(identities, span.addressees)
            answers[quote, -1, 1] = True
    numbers = {person.character.id: number for number, person in enumerate(cast.people)}
    pronouns = {at: numbers[id] for at, id in sure_pronouns(reading, cast).items()}
    script = prepare(hide_genders(reading, blur), cast)
    return Example.of(
        script, FeatureBuilder(script, vocabulary).after(), answers, stand_ins, pronouns
    )
