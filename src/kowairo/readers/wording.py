"""Telling sentences from titles, and a story from its front and back matter, by wording alone."""

import re

from kowairo.book import Span
from kowairo.patterns import regex


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


OPENING_MARKS = "\"'“‘„«»‹›「『—―"
CLOSING_MARKS = "\"'”’“»«›‹」』"
_STOPS, _OPENINGS = tuple(".!?…:—―-。！？．"), tuple(OPENING_MARKS)
_WRAPPERS = CLOSING_MARKS + ")]）_* \t"
_WORD = regex(r"[^\W\d_][^\W\d_'’]*(?:['’-][^\W\d_]+)*")
_TAGGED_SPEECH = regex(
    r"""[,?!]["'”’»«]\s+(?!etc|and\b)(?:[A-Z][\w.]*\s+){0,3}[a-z]"""
    r"|^[—―] ?\w.{0,200}[,?!] [a-z]|」と|^[「『]"
)
_MINOR_WORDS = word_set(
    "a about after an and are as at be but by de etc for from in into is nor of off on or out over "
    "the to under up upon was with without"
)


def ends_sentence(text: str) -> bool:
    return text.endswith(("”", '"', "」", "』")) or text.rstrip(_WRAPPERS).endswith(_STOPS)


def opens_speech(text: str) -> bool:
    return text.startswith(_OPENINGS)


def has_dialogue(text: str) -> bool:
    """Whether `text` holds a speech with a tag after it, or opens with a dash or a 「."""
    return bool(_TAGGED_SPEECH.search(text))


def is_capitalised(text: str) -> bool:
    """Whether `text` is set like a title: in capitals, or With Each Main Word Capitalised."""
    words = map(re.Match.group, _WORD.finditer(text))
    return next(words, "")[:1].isupper() and all(
        word[0].isupper() or word in _MINOR_WORDS for word in words
    )


def is_sentence(text: str) -> bool:
    """Whether `text` reads as running prose or speech, rather than as a title or a list."""
    if is_capitalised(text[:400]):
        return has_dialogue(text) or (opens_speech(text) and len(text.split()) < 4)
    return opens_speech(text) or ends_sentence(text) or (len(text) > 200 and ". " in text)


_OWNER = r"(?:original )?(?:author|translator|editor|publisher|transcriber)(?:['’ ]?s|s['’]) "
_LISTS = (
    r"(?:(?:table|list) of |colou?red |brief )?(?:contents|illustrations|plates)|"
    r"list of chapters|cover|(?:half[ -]?)?title(?: ?page)?|目 ?次|表紙"
)
_NOTES = rf"(?:foot|end) ?notes?|notes|{_OWNER}notes?"
_ESSAYS = (
    rf"(?:{_OWNER})?(?:preface|foreword|introduction|afterword|dedication)"
    r"(?: to the [\w ]{1,30} edition)?|(?:preface|dedication) to .{1,80}|to (?:my|the) readers?|"
    r"(?:prefatory|introductory) note|acknowledge?ments?|epigraph|glossary|index|bibliography|"
    r"colophon|imprint|copyright(?: page| notice)?|advertisements?|"
    r"(?:creative commons )?licen[cs](?:e|ing)(?: information)?|about this (?:e-?)?book|"
    r"about the (?:author|publisher|translator)|(?:also|other books|praise) (?:by|for) .{1,40}|"
    r"まえがき|あとがき|奥付|解説"
)
_TITLE = regex(rf"(?:the )?(?:(?P<list>{_LISTS})|(?P<notes>{_NOTES})|{_ESSAYS})[.:]?", re.I)
_END = regex(r"[\W_]{0,5}(?:THE END|The End|FINIS|Finis)[\W_]{0,5}")
_IMPRINT = regex(
    r"[\W_]{0,3}(?:"
    r"(?:title|author|year|language|release date|licen[cs]e|text|illustrations?|translation):"
    rf"|{_OWNER}notes?:"
    r"|(?:(?:this )?e-?(?:text|book) (?:was )?)?(?:produced|prepared|transcribed|scanned) "
    r"(?:by|from)\b|copyright\b|author of\b|©|all rights reserved|isbn\b|this is a work of fiction"
    r"|(?:first )?(?:published|printed) (?:by|in)\b|(?:translated|illustrated|edited) by"
    r"|entered according to act)",
    re.I,
)
_ORDINARY = regex(
    r"(?:the )?(?:notes|dedication|introduction|index|glossary|advertisements?|imprint|"
    r"licen[cs]e|cover|title|plates|illustrations|contents|acknowledge?ment|copyright)[.:]?",
    re.I,
)
_EDITORIAL = regex(
    r"\b(?:(?:this|these|following|present|my) (?:little )?(?:e-?books?|books?|story|stories|novel|"
    r"volumes?|work|tales?|translation|chapter|series|pages|fic)|readers?|authors?|editors?|"
    r"translat(?:or|ion)s?|editions?|publish\w+|dedicat(?:e|ed) (?:this|it|to)|inscribed?|"
    r"thanks? (?:to|for|you)|pp?\. ?\d+|(?:chapter|page|vol\.) [\divx]+|1[5-9]\d\d|20\d\d|"
    r"https?)\b",
    re.I,
)
# Not "For three years she…" or "To stay was hard".
_DEDICATION = regex(
    r"[\W_]{0,3}(?:(?:to|for)\W+(?:(?-i:(?:the )?[A-Z])|(?:my|our|all|those|you)\b|"
    r"(?:\w+,? ){1,3}(?:who|of (?-i:[A-Z])))|in (?:loving )?memory|dedicated\b)",
    re.I,
)


def is_ordinary_title(title: str) -> bool:
    """Whether the name of some front or back matter could as well be a chapter's."""
    return bool(_ORDINARY.fullmatch(title))


def count_editorial(text: str) -> int:
    """Count the phrases with which a text speaks of a book: "this novel", "the reader", "p. 12"."""
    return len(_EDITORIAL.findall(text))


def is_dedication(text: str) -> bool:
    return bool(_DEDICATION.match(text))


def names_matter(title: str) -> bool:
    """Whether a section of this title is about the book, rather than part of its story."""
    return bool(_TITLE.fullmatch(title))


def names_list(title: str) -> bool:
    """Whether a section of this title holds no prose of its own, as a table of contents."""
    return bool((match := _TITLE.fullmatch(title)) and match["list"])


def names_notes(title: str) -> bool:
    return bool((match := _TITLE.fullmatch(title)) and match["notes"])


def names_end(line: str) -> bool:
    return bool(_END.fullmatch(line))


def is_imprint(line: str) -> bool:
    sites = ("Project Gutenberg", "gutenberg.org", "on the Archive of Our Own at")
    return bool(_IMPRINT.match(line)) or any(site in line for site in sites)


_LONGEST_HEADER = 30_000
_MARKER = regex(
    r"\n[ \t]{0,80}+(?:"
    r"(?P<start>\*{0,3} ?START OF (?:THE|THIS) PROJECT GUTENBERG(?:[^*]{0,400}\*{3}|.*)"
    r"|\*END\*? ?THE SMALL PRINT.*)"
    r"|(?P<header>\*{0,3}(?:The )?Project Gutenberg(?:['’]s)? E-?(?:book|text)\b)"
    r"|\*{0,3} ?End of (?:the |this )?Project Gutenberg)",
    re.I,
)
_RUN_IN_MARKER = regex(r" \*\*\*(?= ?(?:START|END) OF)", re.I)
"""In text that has lost its line breaks."""


def bodies(text: str) -> list[Span]:
    """The stretches of `text` outside any header or licence: several, if books were joined."""
    found = []
    start: int | None = 0
    header = None
    # With a line end put in front, a match starts at the offset of its own line in `text`.
    for marker in _MARKER.finditer(_RUN_IN_MARKER.sub("\n***", "\n" + text)):
        here = marker.start()
        if marker["header"]:
            if header is None or here - header > _LONGEST_HEADER:
                header = here
            continue
        if start is not None:
            end = _header_start(start, header, here) if marker["start"] else here
            found.append(Span(start, max(start, end)))
        start = marker.end() - 1 if marker["start"] else None
        header = None
    return found if start is None else [*found, Span(start, len(text))]


def _header_start(body: int, header: int | None, marker: int) -> int:
    """Where the header that ends at `marker` begins. Some editions move it behind the story."""
    if header is not None and marker - header <= _LONGEST_HEADER:
        return header
    return 0 if body == 0 and marker <= _LONGEST_HEADER else marker
