"""People whom the narration describes and does not name: "the old ferryman", "her mother"."""

from collections.abc import Container, Iterator

from kowairo.english import lexicon
from kowairo.english.document import Document, Passage
from kowairo.english.names import Name

_MODIFIERS = 4
_PRONOUNS = frozenset(["he", "he'd", "she", "she'd", "i", "i'd", "i'm", "him", "me"])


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
    if not word[:1].isalpha() or word in _PRONOUNS:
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
