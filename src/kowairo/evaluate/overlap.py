"""Telling whether two texts are in part the same, so that test text stays out of training."""

import re
from collections.abc import Iterable

_RUN = 8


def fingerprint(texts: Iterable[str]) -> set[str]:
    """Return the runs of words that follow "the", which any two copies of a text agree on."""
    runs = set()
    for text in texts:
        words = re.findall(r"[a-z]{2,}", text.lower())
        runs |= {" ".join(words[at : at + _RUN]) for at, word in enumerate(words) if word == "the"}
    return runs


def overlaps(text: str, known: set[str]) -> bool:
    own = fingerprint([text])
    return 50 * len(own & known) > len(own)
