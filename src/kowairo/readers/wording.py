"""Telling a sentence from a title by its wording alone."""

import re


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


OPENING_MARKS = "\"'“‘„«»‹›「『—―"
CLOSING_MARKS = "\"'”’“»«›‹」』"
_STOPS = ".!?…:—―-。！？．"
_WRAPPERS = CLOSING_MARKS + ")]）_* \t"
_WORD = re.compile(r"[^\W\d_][^\W\d_'’]*(?:['’-][^\W\d_]+)*")
_TAGGED_SPEECH = re.compile(
    r"""[,?!]["'”’»«]\s+(?!etc|and\b)(?:[A-Z][\w.]*\s+){0,3}[a-z]"""
    r"|^[—―] ?\w.{0,200}[,?!] [a-z]|」と|^[「『]"
)
_MINOR_WORDS = word_set(
    "a about after an and are as at be but by de etc for from in into is nor of off on or out over "
    "the to under up upon was with without"
)


def ends_sentence(text: str) -> bool:
    return text.endswith(("”", '"', "」", "』")) or text.rstrip(_WRAPPERS).endswith(tuple(_STOPS))


def opens_speech(text: str) -> bool:
    return text.startswith(tuple(OPENING_MARKS))


def has_dialogue(text: str) -> bool:
    """Whether `text` holds a speech with a tag after it, or opens with a dash or a 「."""
    return bool(_TAGGED_SPEECH.search(text))


def is_capitalised(text: str) -> bool:
    """Whether `text` is set like a title: in capitals, or With Each Main Word Capitalised."""
    words = _WORD.findall(text)
    return (
        bool(words)
        and words[0][0].isupper()
        and all(word[0].isupper() or word in _MINOR_WORDS for word in words)
    )


def is_sentence(text: str) -> bool:
    """Whether `text` reads as running prose or speech, rather than as a title or a list."""
    if is_capitalised(text[:400]):
        return has_dialogue(text) or (opens_speech(text) and len(text.split()) < 4)
    return opens_speech(text) or ends_sentence(text) or (len(text) > 200 and ". " in text)
