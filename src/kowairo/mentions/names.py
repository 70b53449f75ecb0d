"""Recognising names by their capitals, and taking them apart."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kowairo.analysis import Gender
from kowairo.arrays import Bools
from kowairo.english import lexicon
from kowairo.english.tokens import Document, tokenize

SENTENCE_HEADS = frozenset(["", ".", "!", "?", ":", "—", "…", '"', "'", "(", "["])
_LOWER_TITLES = frozenset(["uncle", "aunt", "cousin"])
_NO_NAMES = frozenset(
    ["he", "she", "it", "we", "you", "they", "someone", "somebody", "everyone", "nobody"]
)
_AFTER_VERB = lexicon.DETERMINERS | lexicon.VERB_PARTICLES | {"and", "at", "to", "him", "me", "it"}
_LONGEST = 6


class Name(NamedTuple):
    """A name in lower case, its title in standard form: ("mr", ("walter", "penhale"))."""

    title: str
    parts: tuple[str, ...]

    @property
    def is_titled_surname(self) -> bool:
        """Whether this is of the kind "Mrs. Penhale", and not "Aunt Nora" or "Miss Nora"."""
        if not self.title or len(self.parts) != 1:
            return False
        given = lexicon.GIVEN_NAMES.get(self.parts[0])
        suits = given is not None and self.gender in (given, "unknown")
        return not suits and self.title not in lexicon.GIVEN_NAME_TITLES

    @property
    def gender(self) -> Gender:
        """What the title, or else the given name, tells."""
        by_title = lexicon.TITLE_GENDER.get(self.title, "unknown")
        if by_title != "unknown" or not self.parts or (self.title and len(self.parts) == 1):
            return by_title
        by_noun = lexicon.PERSON_NOUNS.get(self.parts[-1], "unknown")
        return lexicon.GIVEN_NAMES.get(self.parts[0], by_noun)


@lru_cache(maxsize=1 << 14)
def parse_name(words: tuple[str, ...]) -> Name:
    """Take apart a name's lower-case tokens."""
    stems = (_without_honorific(word.rstrip(".")) for word in words if word[0].isalnum())
    parts = [part for stem in stems for part in stem.split("-the-")]
    if len(parts) > 1 and parts[0] in ("the", "a", "an"):
        del parts[0]
    title = ""
    while parts and parts[0] in lexicon.TITLES:
        standard = lexicon.TITLES[parts.pop(0)]
        title = title if title in ("mrs", "miss", "lady") else standard
    names = [
        p
        for p in parts
        if len(p) > 1 and p not in lexicon.NAME_PARTICLES and p not in ("of", "the")
    ] or parts
    return Name(title, tuple(names))


def _without_honorific(word: str) -> str:
    stem, _, suffix = word.rpartition("-")
    return stem if stem and suffix in lexicon.HONORIFICS else word


def name_of(text: str) -> Name:
    return parse_name(tuple(token.lower() for token in tokenize(text)))


class NameFinder:
    """Finds names, judging a capital at the head of a sentence by the rest of the book."""

    def __init__(self, document: Document, known: Iterable[str], nouns: Container[str]) -> None:
        """`known` are names that the user has vouched for, and `nouns` the nouns for people."""
        self._nouns, known = nouns, list(known)
        self._words, self._lower = words, lower = document.words, document.lower
        everywhere = _counted(document, np.ones(len(words), bool))
        within = _counted(document, np.roll(~document.spelled(SENTENCE_HEADS.__contains__), 1))
        self._capitals = {
            word
            for word in everywhere
            if word[:1].isupper()
            and _may_be_name(word, everywhere[word.lower()], within[word.title()])
        }
        vouched = {part for name in known for part in name_of(name).parts} - lexicon.FUNCTION_WORDS
        # Only a word that is never capitalised within a sentence is judged by what follows it.
        unproven = {word for word in self._capitals if not within[word.title()]}
        acting = {words[i] for i in _places(document, unproven) if self._acts(i)}
        self._proper = {
            word
            for word in self._capitals
            if word.lower() in vouched
            or _is_proper(word, everywhere[word.lower()], within[word.title()], word in acting)
        }
        # "said Five" makes a name of a common word.
        self._capitals |= {
            words[i]
            for i in (passage.first + 1 for passage in document.passages)
            if words[i - 1] in ("said", "cried") and words[i].istitle() and len(words[i]) > 2
            if words[i + 1] in (",", ".") and lower[i] not in lexicon.FUNCTION_WORDS
        }
        self._proper |= {
            words[i]
            for i in _places(document, self._capitals)
            if lower[i - 1] in lexicon.SPEECH_VERBS and not words[i - 2]
        }
        self._phrases: dict[str, list[list[str]]] = {}
        phrases = {*_tag_phrases(document), *(tuple(tokenize(name)) for name in known)}
        # Only a name keeps its capital in the middle of a sentence: “Sit down,” Mom said.
        self._proper |= {phrase[0] for phrase in phrases if len(phrase) == 1} & self._capitals
        for phrase in sorted(filter(self._is_phrase, phrases), key=len, reverse=True):
            self._phrases.setdefault(phrase[0], []).append(list(phrase))
        self._starts = set(filter(self._may_start_name, document.spellings))

    def _is_phrase(self, phrase: tuple[str, ...]) -> bool:
        """Whether a name has everyday words in it, and so must be matched whole."""
        return (
            len(phrase) > 0
            and all(word.istitle() for word in phrase)
            and any(word.lower() in lexicon.COMMON_WORDS for word in phrase)
            and phrase[0] not in ("The", "A", "An", "I")
            and (len(phrase) > 1 or phrase[0].lower() not in lexicon.FUNCTION_WORDS | _NO_NAMES)
        )

    def possible_starts(self, document: Document) -> Bools:
        return document.spelled(self._starts.__contains__)

    def _may_start_name(self, word: str) -> bool:
        """Whether `end_of_name` can find a name at a word, anywhere in the book."""
        if word.islower():
            return word in _LOWER_TITLES or word in lexicon.OPENING_PARTICLES
        is_title = word.lower().rstrip(".") in lexicon.TITLES
        return is_title or word in self._capitals or word in self._phrases

    def end_of_name(self, first: int) -> int:
        """Return the token after the name that starts at `first`, or `first` if none does."""
        words, at = self._words, first
        if words[at] not in self._starts:
            return first
        for phrase in self._phrases.get(words[at], ()):
            is_sure = len(phrase) > 1 or words[at - 1] not in SENTENCE_HEADS or self._acts(at)
            if is_sure and words[at : at + len(phrase)] == phrase:
                return at + len(phrase)
        if words[at] in lexicon.OPENING_PARTICLES:
            at = self._after_link(at)
        elif words[at].islower() and words[at] not in _LOWER_TITLES:
            return first
        while self._is_title(at):
            at += 1
        if at == first and words[at] not in self._proper:
            at_head = words[at - 1] in SENTENCE_HEADS
            if at_head or words[at] not in self._capitals or words[at].isupper():
                return first
        titled = at > first
        while at - first < _LONGEST:
            if self._lower[at].rstrip(".") in ("mr", "mrs", "miss", "dr", "sir"):
                break
            if words[at] in self._capitals or (titled and at == first + 1 and self._is_titled(at)):
                at += 1
            elif at > first and (linked := self._after_link(at)) > at:
                at = linked + 1
            else:
                break
        # The "Mr." of "Mr. and Mrs. Hale" names nobody by itself.
        is_stub = at == first + 1 and self._lower[first].rstrip(".") in ("mr", "mrs", "ms")
        return first if is_stub else at

    def _acts(self, at: int) -> bool:
        """Whether the words after a capital are those that follow a name."""
        after = self._lower[at + 1]
        verb = self._lower[at + 2] if lexicon.is_adverb(after) else after
        if after == "'s" or lexicon.is_finite_verb(verb) or verb in lexicon.SPEECH_VERBS:
            return True
        is_present = verb.endswith("s") and verb not in lexicon.COMMON_WORDS and verb.isalpha()
        if is_present and (not self._lower[at + 2].isalpha() or self._lower[at + 2] in _AFTER_VERB):
            return True
        return self._words[at + 1] in self._capitals or (
            after == "," and self._lower[at + 2] == "who"
        )

    def _is_title(self, at: int) -> bool:
        word = self._words[at]
        if word in _LOWER_TITLES:
            after_article = self._lower[at - 1] in lexicon.DETERMINERS
            return not after_article and self._words[at + 1] in self._capitals
        return word[:1].isupper() and self._lower[at].rstrip(".") in lexicon.TITLES

    def _is_titled(self, at: int) -> bool:
        """Whether a common word is a surname here: Mr. Young, Mrs. Will."""
        abbreviated = self._lower[at - 1].rstrip(".") in lexicon.ABBREVIATIONS
        return abbreviated and self._words[at].istitle() and self._lower[at] != "i"

    def _after_link(self, at: int) -> int:
        """Return where a name goes on after "van der" or the "of" of "King of Spain", or `at`."""
        lower, end = self._lower, at
        if lower[at] == "of" and lower[at - 1] in self._nouns:
            end += 1 + (lower[at + 1] == "the")
        while lower[end] in lexicon.NAME_PARTICLES:
            end += 1
        return end if self._words[end] in self._capitals else at


def _counted(document: Document, among: Bools) -> Counter[str]:
    counts = np.bincount(document.spelling_numbers[among]).tolist()
    return Counter({word: n for word, n in zip(document.spellings, counts, strict=False) if n})


def _places(document: Document, words: Container[str]) -> list[int]:
    return np.flatnonzero(document.spelled(words.__contains__)).tolist()


def _tag_phrases(document: Document) -> Iterator[tuple[str, ...]]:
    """Yield the capitalised words between a speech that ends in a comma and a speech verb."""
    words = document.words
    for passages in document.quote_passages:
        after = document.narration_beside(passages[0], 1)
        if after is not None and words[document.passages[passages[0]].stop - 1] == ",":
            first = document.passages[after].first
            inverted = words[first] in lexicon.SPEECH_VERBS
            first = stop = first + inverted
            while words[stop].istitle():
                stop += 1
            if words[stop] in ((",", ".") if inverted else lexicon.SPEECH_VERBS):
                yield tuple(words[first:stop])


def _may_be_name(word: str, in_lower_case: int, within: int) -> bool:
    lower = word.lower().rstrip(".") if len(word) > 2 else word.lower()
    if lower in lexicon.COMMON_WORDS:
        # Will and May are names in a book that capitalises them in mid-sentence.
        return lower in ("will", "may") and within > 0 and word.istitle()
    return len(word) > 1 and (not word.isupper() or word.endswith(".") or in_lower_case == 0)


def _is_proper(word: str, in_lower_case: int, within: int, acts: bool) -> bool:
    lower = word.lower()
    if within:
        return within * (4 if lower in lexicon.GIVEN_NAMES else 1) >= in_lower_case
    if lower in lexicon.GIVEN_NAMES:
        return in_lower_case < 2
    if lower in lexicon.KIN_NOUNS:
        return acts and word.istitle()  # With no "my" or "the", it is a name: "Dad came in."
    is_word = lexicon.is_manner_adverb(lower) or lower.endswith(("ing", "ed"))
    return acts and not (
        in_lower_case or is_word or lower in lexicon.PERSON_NOUNS or word.isupper()
    )
