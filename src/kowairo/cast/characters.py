"""The finished characters, once it is known who speaks: their sentences, gender and age."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from kowairo.analysis import Age, Character, Gender, Quote
from kowairo.book import Span
from kowairo.cast.people import Cast, Person
from kowairo.english import lexicon
from kowairo.english.lexicon import GIVEN_NAMES
from kowairo.english.tokens import NARRATION, Document, Passage
from kowairo.mentions import Reading
from kowairo.mentions.names import Name
from kowairo.mentions.records import GrammaticalRole, Mention, MentionKind
from kowairo.mentions.syntax import main_subject

_GROWN_UP, _OLD = 16, 65
_STATED = 6


def title_age(names: Iterable[Name]) -> Age:
    titles = {name.title for name in names if name.title}
    if titles & {"granny", "grandpa"}:
        return "old"
    return (
        "adult" if titles - lexicon.AGELESS_TITLES else "child" if "master" in titles else "unknown"
    )


def age_signs(document: Document, mention: Mention) -> dict[Age, int]:
    """Weigh what one mention, and the words around it, say of its person's age."""
    lower = document.lower
    after = lower[mention.stop : mention.stop + 9]
    after = after[: after.index("")] if "" in after else after
    if after[:1] in ([","], ["was"], ["is"], ["am"]):
        if (years := _years(after)) is not None:
            return {"child" if years < _GROWN_UP else "adult" if years < _OLD else "old": _STATED}
        if {"a", "an", "the"} & set(after[1:3]) and (age := _described(after[2:6])):
            return {age: 2}
    if mention.kind == MentionKind.NAME:
        before = lower[mention.first - 1]
        by_noun = _described([before]) if before not in lexicon.GROWN_WORDS else None
        return {by_noun: 2} if by_noun and before != "old" else {"old": 1} if by_noun else {}
    # "My child" and "old man" are said to people of any age.
    if mention.kind == MentionKind.DESCRIPTION and mention.role != GrammaticalRole.VOCATIVE:
        return {age: 1} if (age := _described(list(mention.name.parts))) else {}
    return {}


def _described(words: list[str]) -> Age | None:
    nouns = [word for word in words if word in lexicon.PERSON_NOUNS]
    if not lexicon.OLD_WORDS.isdisjoint(words) and (nouns or len(words) == 1):
        return "old"
    if "girl" in nouns or "lad" in nouns:
        return "child" if "little" in words or "small" in words else None
    if not lexicon.CHILD_WORDS.isdisjoint(nouns):
        return "child"
    return "adult" if not lexicon.GROWN_WORDS.isdisjoint(nouns) else None


def _years(words: list[str]) -> int | None:
    """Read "was nine years old", "a boy of ten" and "aged 70"."""
    for at, word in enumerate(words):
        parts = word.removesuffix("-year-old").split("-")
        if (word.isdecimal() and len(word) < 4) or all(part in lexicon.NUMBERS for part in parts):
            rest = words[at + 1 : at + 3]
            of_age = words[at - 1] == "of" and words[at - 2] in lexicon.PERSON_NOUNS
            if (
                rest in (["years", "old"], ["years", "of"])
                or of_age
                or words[at - 1] == "aged"
                or word.endswith("-old")
            ):
                return int(word) if word.isdecimal() else sum(lexicon.NUMBERS[p] for p in parts)
    return None


_SURE = 0.75
_NOTABLE = 4
_REMEMBERED = 8
"""The paragraphs over which a pronoun may reach back."""


def finish_characters(
    reading: Reading, cast: Cast, quotes: Sequence[Quote]
) -> tuple[Character, ...]:
    """Return those who take part, the most talkative first."""
    numbers = {person.character.id: number for number, person in enumerate(cast.people)}
    links = dict(_links(reading, cast, quotes, numbers))
    links |= _subjects(reading, cast, links)
    sentences = _sentences(reading, links)
    genders: defaultdict[int, Counter[Gender]] = defaultdict(Counter)
    ages: defaultdict[int, Counter[Age]] = defaultdict(Counter)
    for mention in reading.mentions:
        if (person := links.get(mention.first, cast.who(mention))) is not None:
            genders[person][mention.gender] += mention.kind != MentionKind.NAME
            ages[person].update(age_signs(reading.document, mention))
    lines = Counter(quote.speaker for quote in quotes)
    involved = {
        *lines,
        *(q.addressee for q in quotes),
        *(a.speaker for q in quotes for a in q.alternatives),
    }
    notable = _notable(reading, cast, sentences)
    kept = {
        number: person
        for number, person in enumerate(cast.people)
        if person.listed
        or person.character.id in involved
        or number in cast.narrators
        or number in notable
    }
    names = Counter(person.character.name for person in kept.values())
    characters = [
        replace(
            person.character,
            name=_distinct_name(person, names),
            gender=_gender(person.character.gender, genders[number]),
            age=_age(person.character.age, ages[number], title_age(person.names)),
            sentences=tuple(sentences[number]),
        )
        for number, person in kept.items()
    ]
    return tuple(sorted(characters, key=lambda c: (-lines[c.id], -len(c.sentences))))


def _notable(reading: Reading, cast: Cast, sentences: Mapping[int, list[Span]]) -> set[int]:
    """Return those who do enough to be kept though silent. "Funds" and "Hope" only seem to."""
    words = set(reading.document.words)
    by_name = Counter(cast.who(mention) for _, mention in _main_subjects(reading))

    def is_someone(number: int, name: Name) -> bool:
        if name.title:
            return True
        is_word = name.parts[-1] in words
        return not is_word and (name.parts[0] in GIVEN_NAMES or by_name[number] >= _NOTABLE)

    return {
        number
        for number, own in sentences.items()
        if len(own) >= _NOTABLE and any(is_someone(number, n) for n in cast.people[number].names)
    }


def _distinct_name(person: Person, names: Counter[str]) -> str:
    name = person.character.name
    return (
        name
        if names[name] == 1 or person.chapter is None
        else f"{name} (chapter {person.chapter + 1})"
    )


def _links(
    reading: Reading, cast: Cast, quotes: Sequence[Quote], numbers: dict[str, int]
) -> Iterator[tuple[int, int]]:
    """Yield the pronouns, descriptions and forms of address that a sure speaker explains."""
    for index, (quote, tag) in enumerate(zip(quotes, reading.tags, strict=True)):
        if quote.speaker and quote.confidence >= _SURE:
            if tag and tag.verb is not None and tag.subject.kind != MentionKind.NAME:
                yield tag.subject.first, numbers[quote.speaker]
            for mention in reading.in_quote(index) if quote.addressee else ():
                if mention.role == GrammaticalRole.VOCATIVE and cast.who(mention) is None:
                    yield mention.first, numbers[quote.addressee or ""]


def _subjects(reading: Reading, cast: Cast, links: dict[int, int]) -> dict[int, int]:
    """Return the person of each sentence's subject. A pronoun is the last subject who fits."""
    found = {}
    latest: dict[Gender, tuple[int | None, int]] = {}
    for passage, mention in _main_subjects(reading):
        person = links.get(mention.first, cast.who(mention))
        if person is None and mention.kind == MentionKind.PRONOUN:
            last, when = latest.get(mention.gender, (None, 0))
            person = last if passage.paragraph - when <= _REMEMBERED else None
        gender = mention.gender
        if person is not None:
            found[mention.first] = person
            gender = cast.people[person].character.gender if gender == "unknown" else gender
        if mention.kind != MentionKind.NARRATOR:
            latest[gender] = person, passage.paragraph
    return found


def _sentences(reading: Reading, links: dict[int, int]) -> defaultdict[int, list[Span]]:
    sentences: defaultdict[int, list[Span]] = defaultdict(list)
    for passage, mention in _main_subjects(reading):
        if mention.first in links:
            sentences[links[mention.first]].append(
                reading.document.span(passage.first, passage.stop)
            )
    return sentences


def _main_subjects(reading: Reading) -> Iterator[tuple[Passage, Mention]]:
    document = reading.document
    labels = {quote.label.start for quote in document.quotes if quote.label}
    for passage, mentions in zip(document.passages, reading.by_passage, strict=True):
        is_told = passage.quote == NARRATION and document.starts[passage.first] not in labels
        if is_told and (subject := main_subject(document, mentions)):
            yield passage, subject


def _gender(known: Gender, signs: Counter[Gender]) -> Gender:
    female, male = signs["female"], signs["male"]
    if known != "unknown" or max(female, male) <= 2 * min(female, male):
        return known
    return "female" if female > male else "male"


def _age(known: Age, signs: Counter[Age], by_title: Age) -> Age:
    if known != "unknown":
        return known
    if by_title == "adult":
        return "old" if signs["old"] >= max(3, signs["adult"]) else "adult"
    signs[by_title] += 3
    del signs["unknown"]
    age, count = max(signs.items(), key=lambda item: item[1], default=("unknown", 0))
    return age if count >= 2 and 2 * count > signs.total() else "unknown"
