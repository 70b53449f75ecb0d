"""Telling a sentence from a title by its wording alone."""

import re

OPENING_MARKS = "\"'“‘„«»‹›「『—―"
CLOSING_MARKS = "\"'”’“»«›‹」』"
_STOPS = ".!?…:—―-。！？．"
_WRAPPERS = CLOSING_MARKS + ")]）_* \t"
_WORD = re.compile(r"[^\W\d_][^\W\d_'’]*(?:['’-][^\W\d_]+)*")
_MINOR_WORDS = frozenset(
    "a about after an and are as at be but by de for from in into is nor of off on or out over "
    "the to under up upon was with without".split()
)


def ends_sentence(text: str) -> bool:
    return text.endswith(("”", '"', "」", "』")) or text.rstrip(_WRAPPERS).endswith(tuple(_STOPS))


def opens_speech(text: str) -> bool:
    return text.startswith(tuple(OPENING_MARKS))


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
    if opens_speech(text) and not text.isupper():
        return True
    if is_capitalised(text[:400]):
        return False
    return ends_sentence(text) or (len(text) > 200 and ". " in text)
