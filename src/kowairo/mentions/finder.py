"""Finding the mentions in a story: its names, pronouns, descriptions and forms of address."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from kowairo.arrays import Ints
from kowairo.english import lexicon
from kowairo.english.tokens import NARRATION, Document, Passage
from kowairo.mentions.names import Name, NameFinder, parse_name
from kowairo.mentions.records import Agreement, GrammaticalRole, Mention, MentionKind
from kowairo.mentions.syntax import is_call, is_tag_subject, role_of

_MODIFIERS = 4
_PRONOUN_WORDS = frozenset(["he", "he'd", "she", "she'd", "i", "i'd", "i'm", "him", "me"])


def end_of_description(document: Document, first: int, nouns: Container[str]) -> int:
    """Return the token after the description that a determiner starts, or 0."""
    words, lower = document.words, document.lower
    stop = 0
    for at in range(first + 1, first + 2 + _MODIFIERS):
        word = lower[at]
        if word in nouns and (word == words[at] or word in lexicon.NATIONALS):
            stop = at + 1
        elif word == "," and not stop and at > first + 1 and lower[first] in ("a", "an"):
            continue
        elif stop or not _may_modify(word):
            break
        elif word != words[at] and word not in lexicon.COMMON_WORDS:
            return 0
    if not stop or (
        lower[stop - 1] in lexicon.FACELESS_NOUNS and not _stands_alone(lower, first, stop)
    ):
        return 0
    # "her sister Nora" is a mention of Nora.
    return 0 if words[stop].istitle() and words[stop] != "I" else stop


def description_name(words: list[str]) -> Name:
    """Cut a description, determiner and all, to the words that identify someone."""
    telling = [word for word in words[1:-1] if word in lexicon.TELLING_MODIFIERS][-1:]
    return Name("my" if words[0] in ("my", "our") else "", (*telling, words[-1]))


def ends_phrase(word: str) -> bool:
    return word in lexicon.FUNCTION_WORDS or lexicon.is_manner_adverb(word)


def speaking_nouns(document: Document) -> Iterator[str]:
    """Yield the nouns that this book lets speak: "said the fox", "the ferryman replied"."""
    words, lower = document.words, document.lower
    for passages in document.quote_passages:
        for index in passages:
            after = document.narration_beside(index, 1)
            if after is not None and lower[document.passages[index].stop - 1] != ".":
                noun = _speaking_noun(lower, document.passages[after])
                if noun and words[noun].islower() and lower[noun] not in lexicon.COMMON_WORDS:
                    yield lower[noun]


def _may_modify(word: str) -> bool:
    if not word[:1].isalpha() or word in _PRONOUN_WORDS:
        return False
    is_tag_verb = word in lexicon.SPEECH_VERBS and lexicon.is_finite_verb(word)
    return word == "very" or not (word in lexicon.FUNCTION_WORDS or is_tag_verb)


def _stands_alone(lower: list[str], first: int, stop: int) -> bool:
    """Tell "the other replied" from "the other door", "her voice" and "in a low voice"."""
    follower = lower[stop]
    if follower.isalpha() and not (lexicon.is_finite_verb(follower) or ends_phrase(follower)):
        return False
    return lower[first] not in lexicon.POSSESSIVES and lower[first - 1] not in lexicon.PREPOSITIONS


def _speaking_noun(lower: list[str], tag: Passage) -> int:
    inverted = lower[tag.first] in lexicon.SPEECH_VERBS and not lower[tag.first].endswith("ing")
    first = tag.first + inverted
    if lower[first] not in lexicon.DETERMINERS:
        return 0
    for at in range(first + 2, min(first + 2 + _MODIFIERS, tag.stop + 1)):
        word, last = lower[at], lower[at - 1]
        if not inverted and word in lexicon.SPEECH_VERBS and lexicon.is_finite_verb(word):
            return at - 1 if word in ("said", "asked", "cried", "replied", "answered") else 0
        if not word[:1].isalpha() or ends_phrase(word) or word.endswith("ing"):
            is_modifier = last in lexicon.TELLING_MODIFIERS or last.endswith(("ed", "ly"))
            goes_on = word == "'s" or (word == "," and lower[first] in ("a", "an"))
            return at - 1 if inverted and not (is_modifier or goes_on) else 0
    return 0


_SUBJECT, _OBJECT, _POSSESSOR = list(GrammaticalRole)[:3]
_NEUTRAL = [
    ("they", "them", "their"),
    ("ey", "em", "eir"),
    ("xe", "xem", "xyr"),
    ("ze", "zir", "hir"),
]
_PRONOUNS: dict[str, tuple[GrammaticalRole, Agreement]] = {
    **dict.fromkeys(["he", "he'd"], (_SUBJECT, "male")),
    **dict.fromkeys(["she", "she'd"], (_SUBJECT, "female")),
    **dict.fromkeys(["i", "i'd", "i'm", "it"], (_SUBJECT, "unknown")),
    "him": (_OBJECT, "male"),
    "her": (_OBJECT, "female"),
    "me": (_OBJECT, "unknown"),
    "his": (_POSSESSOR, "male"),
    "my": (_POSSESSOR, "unknown"),
    **{
        word: (role, "neutral")
        for words in _NEUTRAL
        for word, role in zip(words, GrammaticalRole, strict=False)
    },
}
_FIRST_PERSON = frozenset(["i", "i'd", "i'm", "me", "my"])
_PRONOUN_FORMS = {
    word: (
        MentionKind.NARRATOR if word in _FIRST_PERSON else MentionKind.PRONOUN,
        Name("", (word,)),
    )
    for word in _PRONOUNS
}
_NEUTRAL_TAGS = 0.01
"""A neutral pronoun is followed through a book if it tags this share of the quotes."""
_BEFORE_NESTED_SPEECH = (",", ":", "", "—", ".")


def find_mentions(
    document: Document, known: Iterable[str] = (), nouns: Iterable[str] = ()
) -> list[Mention]:
    """Return every mention in order. In speech, only names and forms of address count.

    `known` are names that the user has vouched for, and `nouns` further nouns for people.
    """
    finder = _Finder(document, known, nouns)
    starts = finder.possible_starts()
    cuts = [*np.searchsorted(starts, document.table.first).tolist(), len(starts)]
    tokens, mentions = starts.tolist(), list[Mention]()
    for index, (passage, (first, stop)) in enumerate(
        zip(document.passages, pairwise(cuts), strict=True)
    ):
        if first < stop:
            find = finder.in_narration if passage.quote == NARRATION else finder.in_speech
            mentions += find(index, tokens[first:stop])
    return mentions


def _unused_pronouns(document: Document) -> set[str]:
    """Return the pronouns that this book seldom uses for one person. They count only in tags."""
    lower = document.lower
    tags = Counter(
        lower[passage.first]
        for passage in document.passages
        if passage.quote == NARRATION and document.words[passage.first].islower()
        if lower[passage.first + 1] in lexicon.SPEECH_VERBS
    )
    least = _NEUTRAL_TAGS * len(document.quotes)
    return {"it", *(word for words in _NEUTRAL if tags[words[0]] <= least for word in words)}


class _Finder:
    def __init__(self, document: Document, known: Iterable[str], nouns: Iterable[str]) -> None:
        self._document, self._lower = document, document.lower
        self._nouns = {*lexicon.PERSON_NOUNS, *nouns, *speaking_nouns(document)}
        self._names = NameFinder(document, known, self._nouns)
        self._unused = _unused_pronouns(document)
        self._labels = dict(quote.label for quote in document.quotes if quote.label)

    def possible_starts(self) -> Ints:
        """Return the few tokens at which a mention may start, and the marks in speech."""
        document = self._document
        nouns = np.flatnonzero(document.typed(self._nouns.__contains__))
        is_before_noun = np.zeros(len(self._lower), bool)
        is_before_noun[(nouns[:, None] - np.arange(1, 2 + _MODIFIERS)).clip(0)] = True
        narrated = document.typed(lexicon.DETERMINERS.__contains__) & is_before_noun
        narrated |= document.typed(_PRONOUNS.__contains__)
        narrated |= np.isin(document.starts, list(self._labels)) & document.typed(bool)
        spoken = document.typed({*lexicon.ADDRESS_TERMS, '"', "'"}.__contains__)
        may_start = np.where(document.token_quotes == NARRATION, narrated, spoken)
        return np.flatnonzero(may_start | self._names.possible_starts(document))

    def in_narration(self, index: int, starts: list[int]) -> Iterator[Mention]:
        free = 0
        for at in starts:
            if at >= free and (found := self._narrated(at, index)):
                yield from found
                free = found[-1].stop

    def in_speech(self, index: int, starts: list[int]) -> Iterator[Mention]:
        lower, free, nested = self._lower, 0, False
        for at in starts:
            if lower[at] in ('"', "'"):
                opens = (
                    lower[at - 1] in _BEFORE_NESTED_SPEECH
                    and self._document.words[at + 1].istitle()
                )
                nested = opens and not nested
            elif at < free:
                continue
            elif (stop := self._names.end_of_name(at)) > at:
                free = stop
                yield from self._spoken_name(at, stop, index, nested)
            elif lower[at] in lexicon.ADDRESS_TERMS and not nested and is_call(lower, at, at + 1):
                gender = lexicon.PERSON_NOUNS.get(lower[at]) or parse_name((lower[at],)).gender
                yield Mention(
                    at,
                    at + 1,
                    index,
                    MentionKind.DESCRIPTION,
                    GrammaticalRole.VOCATIVE,
                    Name("", (lower[at],)),
                    gender,
                )

    def _narrated(self, at: int, index: int) -> list[Mention]:
        document, word = self._document, self._lower[at]
        if self._labels and (end := self._labels.get(document.starts[at])):
            stop = at + 1
            while document.words[stop] and document.starts[stop] < end:
                stop += 1
            if self._lower[at:stop] in (["me"], ["i"]):
                name = Name("", ("i",))
                return [Mention(at, stop, index, MentionKind.NARRATOR, _SUBJECT, name, "unknown")]
            return [self._name(at, stop, index, _SUBJECT)]
        if word in _PRONOUNS and (stop := self._names.end_of_name(at)) > at + 1:
            return [self._name(at, stop, index, role_of(self._lower, at, stop))]
        if word in lexicon.DETERMINERS and (stop := end_of_description(document, at, self._nouns)):
            role = role_of(self._lower, at, stop)
            return self._with_relation(self._description(at, stop, index, role))
        if word in _PRONOUNS:
            return self._pronoun(at, index)
        if (stop := self._names.end_of_name(at)) > at:
            return self._with_relation(self._name(at, stop, index, role_of(self._lower, at, stop)))
        return []

    def _pronoun(self, at: int, index: int) -> list[Mention]:
        word, after = self._lower[at : at + 2]
        role, gender = _PRONOUNS[word]
        kind, name = _PRONOUN_FORMS[word]
        # Most "it"s are no person, and the "his" of "said his lordship" is not the speaker.
        if word in self._unused or role == _POSSESSOR or word == "her":
            in_tag = is_tag_subject(self._lower, at, at + 1)
            if not (in_tag and role == _SUBJECT) if word in self._unused else in_tag:
                return []
        if word == "her" and after.isalpha() and not ends_phrase(after):
            role = _POSSESSOR
        return [Mention(at, at + 1, index, kind, role, name, gender)]

    def _with_relation(self, owner: Mention) -> list[Mention]:
        """Return a mention, and after it the aunt in "Nora's aunt" or "the ferryman's aunt"."""
        if owner.role == GrammaticalRole.POSSESSOR and (
            end := end_of_description(self._document, owner.stop, lexicon.PERSON_NOUNS)
        ):
            role = role_of(self._lower, owner.first, end)
            return [owner, self._description(owner.stop, end, owner.passage, role)]
        return [owner]

    def _spoken_name(self, first: int, stop: int, index: int, nested: bool) -> Iterator[Mention]:
        role = GrammaticalRole.POSSESSOR if self._lower[stop] == "'s" else GrammaticalRole.OBJECT
        if not nested and is_call(self._lower, first, stop):
            role = GrammaticalRole.VOCATIVE
        mention = self._name(first, stop, index, role)
        if mention.name.parts:
            yield mention
        elif role == GrammaticalRole.VOCATIVE:
            # A bare title, "Captain", is a form of address like any other.
            yield replace(
                mention, kind=MentionKind.DESCRIPTION, name=Name("", (self._lower[stop - 1],))
            )

    def _name(self, first: int, stop: int, index: int, role: GrammaticalRole) -> Mention:
        name = parse_name(tuple(self._lower[first:stop]))
        return Mention(first, stop, index, MentionKind.NAME, role, name, name.gender)

    def _description(self, first: int, stop: int, index: int, role: GrammaticalRole) -> Mention:
        name = description_name(self._lower[first:stop])
        gender = lexicon.PERSON_NOUNS.get(name.parts[-1], "unknown")
        return Mention(first, stop, index, MentionKind.DESCRIPTION, role, name, gender)
