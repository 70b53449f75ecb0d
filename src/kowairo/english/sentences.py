"""Where an English sentence ends."""

from kowairo.english import lexicon
from kowairo.patterns import regex

_ABBREVIATIONS = sorted(form for a in lexicon.ABBREVIATIONS for form in (a.title(), a.upper()))
ABBREVIATION = rf"(?:{'|'.join(_ABBREVIATIONS)})\."
FULL_STOP = "[.!?]" + "".join(rf"(?<!\b{a}\.)" for a in [*_ABBREVIATIONS, "[A-HJ-Z]"])
"""A pattern for a mark that ends a sentence, as that of "Capt." or of an initial does not."""
SENTENCE_END = regex(rf"{FULL_STOP}[\"”’')_*]*\s+(?=[\"“‘'(_*]*[A-ZÀ-Þ])")
