"""Books with answers, ready for the network."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kowairo.analysis import Character, Quote
from kowairo.arrays import Bools
from kowairo.book import Book
from kowairo.cast import find_cast
from kowairo.english.mentions import Kind
from kowairo.english.reading import Reading, read
from kowairo.evaluate.attribution import align
from kowairo.evaluate.pdnc import GoldSpan, Novel, by_name, plain
from kowairo.people import Cast
from kowairo.quotes import find_quotes
from kowairo.readers import from_text
from kowairo.speakers.habits import Guesses
from kowairo.speakers.sieves import sift
from kowairo.speakers.windows import Script, prepare
from kowairo.training.hiding import hide_tags

_EXCERPTS, _EXCERPT_PARAGRAPHS = 24, (4, 8, 16, 40)


@dataclass
class Example:
    script: Script
    answers: Bools
    """[quotes, people + 1, speaker + addressee]: who is right. Last is someone not in the cast."""
    stand_ins: Bools
    """[quotes, people]: descriptions that are right where no right name is among the candidates."""
    guesses: Guesses | None = None
    """What the network made of this book when it last saw it."""


def unlabelled(text: str, vocabulary: Mapping[str, int], seed: int) -> Example | None:
    """Make an example of any novel, by hiding half of its tags."""
    book = from_text(text)
    quotes = find_quotes(book)
    whole = read(book, quotes)
    book, hidden = hide_tags(whole, find_cast(whole), 0.5, seed)
    reading = read(book, quotes)
    cast = find_cast(reading)
    owner = {name: number for number, person in enumerate(cast.people) for name in person.names}
    speakers = np.full(len(quotes), -1)
    for quote, tag in enumerate(whole.tags):
        if tag and tag.adjacent and tag.subject.kind == Kind.NAME:
            speakers[quote] = owner.get(tag.subject.name, -1)
        elif tag and tag.adjacent and tag.subject.kind == Kind.NARRATOR:
            narrator = cast.narrators[whole.document.passages[tag.subject.passage].chapter]
            speakers[quote] = -1 if narrator is None else narrator
    if sum(speakers[quote] >= 0 for quote in hidden) < 10:
        return None
    answers = np.zeros((len(quotes), len(cast.people) + 1, 2), bool)
    known = np.flatnonzero(speakers >= 0)
    answers[known, speakers[known], 0] = True
    # Whoever has the turn beside a line is taken to be its addressee.
    turn = np.flatnonzero(
        (np.diff(reading.document.quote_paragraphs) == 1) & (np.diff(speakers) != 0)
    )
    for quote, other in ((turn, turn + 1), (turn + 1, turn)):
        told = speakers[other] >= 0
        answers[quote[told], speakers[other[told]], 1] = True
    script = prepare(reading, cast, sift(reading), vocabulary)
    return Example(script, answers, np.zeros_like(answers[:, :-1, 0]))


def labelled(novel: Novel, vocabulary: Mapping[str, int]) -> tuple[list[Example], list[Example]]:
    """Return a novel in three guises, and some excerpts that stand in for very short stories."""
    book = from_text(novel.text)
    quotes = find_quotes(book)
    gold = gold_of_quotes(novel, quotes)
    reading = read(book, quotes)
    fewer_tags, _ = hide_tags(reading, find_cast(reading), 0.35, seed=0)

    def example(book: Book, part: range, listed: Sequence[Character] = ()) -> Example:
        names = [name for character in listed for name in (character.name, *character.aliases)]
        reading = read(book, [quotes[q] for q in part], names)
        cast = find_cast(reading, listed)
        return _example(novel, reading, cast, [gold[q] for q in part], vocabulary)

    every = range(len(quotes))
    guises = [example(book, every), example(book, every, novel.cast), example(fewer_tags, every)]
    excerpts = []
    paragraphs = reading.document.quote_paragraphs
    for number in range(_EXCERPTS):
        first = max(paragraphs[number * len(quotes) // _EXCERPTS] - 1, 0)
        stop = first + _EXCERPT_PARAGRAPHS[number % len(_EXCERPT_PARAGRAPHS)]
        short = dataclasses.replace(
            book, chapters=book.chapters[:1], paragraphs=book.paragraphs[first:stop]
        )
        excerpts.append(example(short, range(*np.searchsorted(paragraphs, [first, stop]))))
    return guises, [excerpt for excerpt in excerpts if len(excerpt.script.cues.traits)]


def gold_of_quotes(novel: Novel, quotes: Sequence[Quote]) -> list[GoldSpan | None]:
    gold: list[GoldSpan | None] = [None] * len(quotes)
    for span, quote in zip(novel.spans, align(novel, quotes)[0], strict=True):
        if quote is not None and gold[quote] is None:
            gold[quote] = span
    return gold


def identify(
    novel: Novel, reading: Reading, cast: Cast, gold: Sequence[GoldSpan | None]
) -> list[str | None]:
    """Say which of the annotators' characters each named person of ours is."""
    who = by_name(novel.cast)
    votes: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for tag, span in zip(reading.tags, gold, strict=True):
        person = cast.who(tag.subject) if tag and tag.adjacent else None
        if person is not None and span and span.speaker:
            votes[person][span.speaker] += 1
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


def _example(
    novel: Novel,
    reading: Reading,
    cast: Cast,
    gold: Sequence[GoldSpan | None],
    vocabulary: Mapping[str, int],
) -> Example:
    identities = np.array([name or "" for name in identify(novel, reading, cast, gold)], str)
    answers = np.zeros((len(gold), len(cast.people) + 1, 2), bool)
    stand_ins = np.zeros((len(gold), len(cast.people)), bool)
    described: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    for quote, (tag, span) in enumerate(zip(reading.tags, gold, strict=True)):
        person = cast.who(tag.subject) if tag else None
        if person is not None and cast.people[person].described and span and span.speaker:
            described[span.speaker].append((quote, person))
    for quote, span in enumerate(gold):
        if span is None:
            continue
        answers[quote, -1, 0] = True
        if span.speaker:
            answers[quote, :-1, 0] = identities == span.speaker
            stand_ins[quote, [p for q, p in described[span.speaker] if abs(q - quote) < 30]] = True
        answers[quote, :-1, 1] = np.isin(identities, span.addressees)
        answers[quote, -1, 1] = True
    return Example(prepare(reading, cast, sift(reading), vocabulary), answers, stand_ins)
