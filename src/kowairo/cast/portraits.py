"""The finished characters, once it is known who speaks: their sentences, their age and gender."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kowairo.analysis import Age, Character, Gender, Quote
from kowairo.book import Span
from kowairo.cast.ages import age_signs, title_age
from kowairo.english.document import NARRATION
from kowairo.english.mentions import Kind, Mention, Role
from kowairo.english.reading import Reading
from kowairo.english.subjects import main_subject
from kowairo.people import Cast

_SURE = 0.75
_NOTABLE = 4
_REMEMBERED = 6


def portray(reading: Reading, cast: Cast, quotes: Sequence[Quote]) -> tuple[Character, ...]:
    """Return those who take part, the most talkative first."""
    numbers = {person.character.id: number for number, person in enumerate(cast.people)}
    links = dict(_links(reading, cast, quotes, numbers))
    sentences = _sentences(reading, cast, links)
    genders: defaultdict[int, Counter[Gender]] = defaultdict(Counter)
    ages: defaultdict[int, Counter[Age]] = defaultdict(Counter)
    for mention in reading.mentions:
        if (person := links.get(mention.first, cast.who(mention))) is not None:
            genders[person][mention.gender] += mention.kind != Kind.NAME
            ages[person].update(age_signs(reading.document, mention))
    lines = Counter(quote.speaker for quote in quotes)
    involved = {
        *lines,
        *(q.addressee for q in quotes),
        *(a.speaker for q in quotes for a in q.alternatives),
    }
    characters = [
        replace(
            person.character,
            gender=_gender(person.character.gender, genders[number]),
            age=_age(person.character.age, ages[number], title_age(person.names)),
            sentences=tuple(sentences[number]),
        )
        for number, person in enumerate(cast.people)
        if person.listed
        or person.character.id in involved
        or number in cast.narrators
        or not person.described
        and len(sentences[number]) >= _NOTABLE
    ]
    return tuple(sorted(characters, key=lambda c: (-lines[c.id], -len(c.sentences))))


def _links(
    reading: Reading, cast: Cast, quotes: Sequence[Quote], numbers: dict[str, int]
) -> Iterator[tuple[int, int]]:
    """Yield the pronouns, descriptions and forms of address that a sure speaker explains."""
    for index, (quote, tag) in enumerate(zip(quotes, reading.tags, strict=True)):
        if quote.speaker and quote.confidence >= _SURE:
            if tag and tag.verb is not None and tag.subject.kind != Kind.NAME:
                yield tag.subject.first, numbers[quote.speaker]
            for mention in reading.in_quote(index) if quote.addressee else ():
                if mention.role == Role.VOCATIVE and cast.who(mention) is None:
                    yield mention.first, numbers[quote.addressee or ""]


def _sentences(reading: Reading, cast: Cast, links: dict[int, int]) -> defaultdict[int, list[Span]]:
    """Give each sentence of narration to its subject. A pronoun is the last subject who fits."""
    document = reading.document
    sentences: defaultdict[int, list[Span]] = defaultdict(list)
    labels = {quote.label.start for quote in document.quotes if quote.label}
    latest: dict[Gender, tuple[int | None, int]] = {}

    def resolve(mention: Mention, paragraph: int) -> int | None:
        person = links.get(mention.first, cast.who(mention))
        if person is None and mention.kind in (Kind.PRONOUN, Kind.DESCRIPTION):
            person, when = latest.get(mention.gender, (None, 0))
            if mention.kind == Kind.DESCRIPTION or paragraph - when > _REMEMBERED:
                person = None
        gender = mention.gender if person is None else cast.people[person].character.gender
        if mention.kind != Kind.NARRATOR:
            latest[gender if mention.gender == "unknown" else mention.gender] = person, paragraph
        return person

    for passage, mentions in zip(document.passages, reading.by_passage, strict=True):
        subject = main_subject(document, mentions) if passage.quote == NARRATION else None
        person = resolve(subject, passage.paragraph) if subject else None
        if person is not None and document.starts[passage.first] not in labels:
            sentences[person].append(document.span(passage.first, passage.stop))
    return sentences


def _gender(known: Gender, signs: Counter[Gender]) -> Gender:
    female, male = signs["female"], signs["male"]
    if known != "unknown" or max(female, male) <= 2 * min(female, male):
        return known
    return "female" if female > male else "male"


def _age(known: Age, signs: Counter[Age], by_title: Age) -> Age:
    if known != "unknown":
        return known
    if by_title == "adult":
        return "old" if signs["old"] >= max(2, signs["adult"] / 2) else "adult"
    signs[by_title] += 3
    del signs["unknown"]
    age, count = max(signs.items(), key=lambda item: item[1], default=("unknown", 0))
    return age if count >= 2 and 2 * count > signs.total() else "unknown"
