"""Cutting English into sentences and tokens."""

import re
import unicodedata
from functools import lru_cache

from kowairo.english import lexicon

_ABBREVIATIONS = sorted(form for a in lexicon.ABBREVIATIONS for form in (a.title(), a.upper()))
_NOT_AFTER_ABBREVIATION = "".join(rf"(?<!\b{a}\.)" for a in [*_ABBREVIATIONS, "[A-HJ-Z]"])
SENTENCE_END = re.compile(rf"[.!?]{_NOT_AFTER_ABBREVIATION}[\"”’')_*]*\s+(?=[\"“‘'(_*]*[A-ZÀ-Þ])")

_LETTERS = r"[^\W\d_]+(?:[\u0300-\u036f\xad]+[^\W\d_]*)*"
TOKEN = re.compile(
    r"[a-z]++(?=[ ,.\n])|"  # Most tokens need nothing more, and this is much the quickest test.
    rf"(?:{'|'.join(_ABBREVIATIONS)}|[A-HJ-Z](?=\.\s*[A-Z]))\."
    rf"|{_LETTERS}(?:(?:-|['’ʼ](?![sS]\b)){_LETTERS})*"
    r"|['’ʼ][sS]\b|\d+(?:st|nd|rd|th|ST|ND|RD|TH)?|-{2,}|[—–―]+|\.(?:\s?\.){2,}|[^\s_*\u200b-\u200d\u2060\ufeff]"
)
_PLAIN = str.maketrans("’ʼ‘`“”„«»‹›「」『』", "''''" + '"' * 11, "\xad")


@lru_cache(maxsize=1 << 17)
def normal(token: str) -> str:
    """Return one spelling for the many ways to type a token."""
    if token[0] in "—–―-":
        return "—"
    if token == "…" or (token[0] == "." and len(token) > 1):
        return "…"
    return unicodedata.normalize("NFC", token.translate(_PLAIN))


def tokenize(text: str) -> list[str]:
    return [normal(token) for token in TOKEN.findall(text)]
