"""Finding the words that may refer to a person: names, pronouns and descriptions."""

from collections.abc import Container, Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from kowairo.analysis import Gender
from kowairo.english import lexicon
from kowairo.english.document import NARRATION, Document, Passage
from kowairo.english.names import SENTENCE_HEADS, Name, NameFinder, parse_name


class Kind(IntEnum):
    NAME = 0
    PRONOUN = 1
    DESCRIPTION = 2
    NARRATOR = 3
    """The "I" of the narration."""


class Role(IntEnum):
    SUBJECT = 0
    OBJECT = 1
    POSSESSOR = 2
    VOCATIVE = 3


class Mention(NamedTuple):
    first: int
    stop: int
    passage: int
    kind: Kind
    role: Role
    name: Name
    """For a description, its telling words and its noun: ("", ("old", "man"))."""
    gender: Gender


_PRONOUNS: dict[str, tuple[Kind, Role, Gender]] = {
    **dict.fromkeys(["he", "he'd"], (Kind.PRONOUN, Role.SUBJECT, "male")),
    **dict.fromkeys(["she", "she'd"], (Kind.PRONOUN, Role.SUBJECT, "female")),
    **dict.fromkeys(["i", "i'd", "i'm"], (Kind.NARRATOR, Role.SUBJECT, "unknown")),
    "him": (Kind.PRONOUN, Role.OBJECT, "male"),
    "her": (Kind.PRONOUN, Role.OBJECT, "female"),
    "me": (Kind.NARRATOR, Role.OBJECT, "unknown"),
    "his": (Kind.PRONOUN, Role.POSSESSOR, "male"),
    "my": (Kind.NARRATOR, Role.POSSESSOR, "unknown"),
}
_CLAUSE_HEADS = (
    SENTENCE_HEADS | {",", ";", ")"} | lexicon.COORDINATORS | lexicon.SUBORDINATORS
) - {"after", "before", "since", "until", "till"}
_TAKE_OBJECTS = lexicon.PREPOSITIONS - lexicon.SUBORDINATORS | {
    "saw",
    "heard",
    "found",
    "left",
    "watched",
    "made",
    "had",
}
_CALL_STARTS = SENTENCE_HEADS | {",", ";", "oh", "o", "ah", "well", "yes", "no", "now", "but"}
_CALL_ENDS = frozenset(["", ".", ",", "!", "?", ";", ":", "—", "…"])
_FOND = frozenset(["my", "dear", "dearest", "darling", "good", "poor", "little", "old", "young"])
_MODIFIERS = 4


def find_mentions(document: Document, known: Iterable[str] = ()) -> list[Mention]:
    """Return every mention in order. In speech, only names and forms of address count.

    `known` are names that the user has vouched for.
    """
    names = NameFinder(document, known)
    nouns = lexicon.PERSON_NOUNS.keys() | set(_speaking_nouns(document))
    labels = {quote.label.start: quote.label.end for quote in document.quotes if quote.label}
    mentions: list[Mention] = []
    for index, passage in enumerate(document.passages):
        if passage.quote != NARRATION:
            mentions += _in_speech(document, index, names)
        else:
            mentions += _in_narration(document, index, names, nouns, labels)
    return mentions


def _in_narration(
    document: Document, index: int, names: NameFinder, nouns: set[str], labels: dict[int, int]
) -> Iterator[Mention]:
    words, lower, passage = document.words, document.lower, document.passages[index]
    free = passage.first
    for at in range(passage.first, passage.stop):
        if at < free:
            continue
        word = lower[at]
        if labels and (end := labels.get(document.starts[at])):
            free = next(
                i for i in range(at, passage.stop + 1) if document.starts[i] >= end or not words[i]
            )
            name = parse_name(lower[at:free])
            yield Mention(at, free, index, Kind.NAME, Role.SUBJECT, name, name.gender)
        elif word in lexicon.DETERMINERS and (stop := _end_of_description(document, at, nouns)):
            yield _description(document, at, stop, index)
            free = stop
        elif word in _PRONOUNS and not (
            word in lexicon.POSSESSIVES and _is_tag_subject(lower, at, at + 1)
        ):
            kind, role, gender = _PRONOUNS[word]
            if word == "her" and lower[at + 1].isalpha() and not _ends_phrase(lower[at + 1]):
                role = Role.POSSESSOR
            yield Mention(at, at + 1, index, kind, role, Name("", (word,)), gender)
        elif word == "it" and _is_tag_subject(lower, at, at + 1):
            yield Mention(
                at, at + 1, index, Kind.PRONOUN, Role.SUBJECT, Name("", ("it",)), "unknown"
            )
        elif (word != words[at] or word in lexicon.TITLES) and (stop := names.end_of_name(at)) > at:
            yield from (found := _name_and_relation(document, at, stop, index))
            free = found[-1].stop


def _name_and_relation(document: Document, first: int, stop: int, passage: int) -> list[Mention]:
    """Return a name, and after it the aunt in "Nora's aunt"."""
    lower, name = document.lower, parse_name(document.lower[first:stop])
    role = _role(lower, first, stop)
    end = _end_of_description(document, stop, lexicon.PERSON_NOUNS) if role == Role.POSSESSOR else 0
    found = [Mention(first, stop, passage, Kind.NAME, role, name, name.gender)]
    if end:
        found.append(
            _description(document, stop, end, passage)._replace(role=_role(lower, first, end))
        )
    return found


def _in_speech(document: Document, index: int, names: NameFinder) -> Iterator[Mention]:
    words, lower, passage = document.words, document.lower, document.passages[index]
    free, nested = passage.first, False
    for at in range(passage.first, passage.stop):
        word = lower[at]
        if word in ('"', "'"):
            nested = (
                not nested and lower[at - 1] in (",", ":", "", "—", ".") and words[at + 1].istitle()
            )
        elif at < free:
            continue
        elif (word != words[at] or word in lexicon.TITLES) and (stop := names.end_of_name(at)) > at:
            name, free = parse_name(lower[at:stop]), stop
            calls = not nested and _is_call(document, at, stop)
            if name.parts or calls:
                kind = Kind.NAME if name.parts else Kind.DESCRIPTION
                role = (
                    Role.VOCATIVE
                    if calls
                    else Role.POSSESSOR
                    if lower[stop] == "'s"
                    else Role.OBJECT
                )
                name = name if name.parts else Name("", (lower[stop - 1],))
                gender = name.gender if kind == Kind.NAME else parse_name(lower[at:stop]).gender
                yield Mention(at, stop, index, kind, role, name, gender)
        elif word in lexicon.ADDRESS_TERMS and not nested and _is_call(document, at, at + 1):
            gender = lexicon.PERSON_NOUNS.get(word) or parse_name([word]).gender
            yield Mention(
                at, at + 1, index, Kind.DESCRIPTION, Role.VOCATIVE, Name("", (word,)), gender
            )


def _is_call(document: Document, first: int, stop: int) -> bool:
    """Whether some words are set off as a form of address: "Come in, my dear Nora."."""
    lower = document.lower
    if lower[stop] in ("dear", "darling", "dearest"):
        stop += 1
    if lower[stop] not in _CALL_ENDS:
        return False
    while lower[first - 1] in _FOND:
        first -= 1
    if lower[first] == "poor" or lower[stop] == "," and lower[stop + 1] in ("who", "whom", "whose"):
        return False
    if lower[first - 1] == "," and lower[first - 3] in lexicon.POSSESSIVES:
        return lower[first - 2] not in lexicon.PERSON_NOUNS or lower[first - 4] in _CALL_STARTS
    return (
        lower[first - 1] in _CALL_STARTS
        or lower[first - 1] == "you"
        and lower[first - 2] == "thank"
    )


def _ends_phrase(word: str) -> bool:
    return word in lexicon.FUNCTION_WORDS or lexicon.is_manner_adverb(word)


def _end_of_description(document: Document, first: int, nouns: Container[str]) -> int:
    """Return the token after the description that a determiner starts, or 0."""
    words, lower = document.words, document.lower
    stop = 0
    for at in range(first + 1, first + 2 + _MODIFIERS):
        word = lower[at]
        if word in nouns and (word == words[at] or word in lexicon.NATIONALS):
            stop = at + 1
        elif word == "," and not stop and at > first + 1 and lower[first] in ("a", "an"):
            continue
        elif not word[:1].isalpha() or stop or word in lexicon.FUNCTION_WORDS and word != "very":
            break
        elif word in _PRONOUNS or word in lexicon.SPEECH_VERBS and lexicon.is_finite_verb(word):
            break
        elif word != words[at] and word not in lexicon.COMMON_WORDS:
            return 0
    if stop and lower[stop - 1] in lexicon.FACELESS_NOUNS:
        follower = lower[stop]
        if follower.isalpha() and not (lexicon.is_finite_verb(follower) or _ends_phrase(follower)):
            return 0
        if lower[first] in lexicon.POSSESSIVES or lower[first - 1] in lexicon.PREPOSITIONS:
            return 0
    # "her sister Nora" is a mention of Nora.
    return 0 if stop and words[stop].istitle() and words[stop] != "I" else stop


def description_name(words: list[str]) -> Name:
    """Cut a description, determiner and all, to the words that identify someone."""
    telling = [word for word in words[1:-1] if word in lexicon.TELLING_MODIFIERS][-1:]
    return Name("my" if words[0] in ("my", "our") else "", (*telling, words[-1]))


def _description(document: Document, first: int, stop: int, passage: int) -> Mention:
    lower = document.lower
    noun, name = lower[stop - 1], description_name(lower[first:stop])
    gender = lexicon.PERSON_NOUNS.get(noun, "unknown")
    return Mention(first, stop, passage, Kind.DESCRIPTION, _role(lower, first, stop), name, gender)


def _role(lower: list[str], first: int, stop: int) -> Role:
    """Guess a mention's part in its sentence. "Nora's voice" counts as Nora."""
    owns = lower[stop] in ("'s", "s") or lower[stop] == "'" and lower[stop - 1][-1] == "s"
    if owns and lower[stop + 1] != "voice":
        return Role.POSSESSOR
    stop += 2 * owns
    if _is_tag_subject(lower, first, stop) or "who" in lower[stop : stop + 2]:
        return Role.SUBJECT
    while lower[first - 1] in _FOND or lower[first - 1] == "the":
        first -= 1
    before, after = lower[first - 1], lower[stop]
    acts = lexicon.is_finite_verb(after) or after in lexicon.TAG_VERBS
    if before in _TAKE_OBJECTS:
        return Role.OBJECT
    if acts or lexicon.is_adverb(after) and lexicon.is_finite_verb(lower[stop + 1]):
        return Role.SUBJECT
    opens = before in _CLAUSE_HEADS or lexicon.is_adverb(before) and not lower[first - 2]
    return Role.SUBJECT if opens and after not in ("", ".", ";", "!", "?") else Role.OBJECT


def _is_tag_subject(lower: list[str], first: int, stop: int) -> bool:
    """Whether a phrase and a speech verb, in either order, open their passage."""
    if lower[first - 1] in ("", ",", "—", "(") and lower[stop] in lexicon.SPEECH_VERBS:
        return not lower[first - 1] or not lower[first - 2]
    verb = verb_before(lower, first)
    if lower[verb] not in lexicon.TAG_VERBS and not lower[verb].endswith("ed"):
        return False
    head = verb - 1 - (lexicon.is_adverb(lower[verb - 1]) or lower[verb - 1] in (",", "—", "("))
    return not lower[head] and not lower[verb].endswith("ing")


def verb_before(lower: list[str], first: int) -> int:
    """Return where a verb would stand before a mention, as in "put in the gloomy Nora"."""
    at = first - 1
    for article in range(max(at - 2, 1), at + 1):
        if lower[article] in lexicon.DETERMINERS and all(w.isalpha() for w in lower[article:at]):
            at = article - 1
            break
    while lower[at] in _FOND or lower[at] in lexicon.NAME_PARTICLES:
        at -= 1
    return at - (lower[at] in lexicon.VERB_PARTICLES)


def _speaking_nouns(document: Document) -> Iterator[str]:
    """Yield the nouns that this book lets speak: "said the fox", "the ferryman replied"."""
    words, lower = document.words, document.lower
    for passages in document.quote_passages:
        for index in passages:
            after = document.narration_beside(index, 1)
            if after is not None and lower[document.passages[index].stop - 1] != ".":
                noun = _speaking_noun(lower, document.passages[after])
                if noun and words[noun].islower() and lower[noun] not in lexicon.COMMON_WORDS:
                    yield lower[noun]


def _speaking_noun(lower: list[str], tag: Passage) -> int:
    inverted = lower[tag.first] in lexicon.SPEECH_VERBS and not lower[tag.first].endswith("ing")
    first = tag.first + inverted
    if lower[first] not in lexicon.DETERMINERS:
        return 0
    for at in range(first + 2, min(first + 2 + _MODIFIERS, tag.stop + 1)):
        word = lower[at]
        if not inverted and word in lexicon.SPEECH_VERBS and lexicon.is_finite_verb(word):
            return at - 1 if word in ("said", "asked", "cried", "replied", "answered") else 0
        if not word[:1].isalpha() or _ends_phrase(word) or word.endswith("ing"):
            listed = word == "," and lower[first] in ("a", "an")
            return (
                at - 1
                if inverted and not listed and word != "'s" and not _is_modifier(lower[at - 1])
                else 0
            )
    return 0


def _is_modifier(word: str) -> bool:
    return word in lexicon.TELLING_MODIFIERS or word.endswith(("ed", "ly"))
