"""The wording of what surrounds a story: prefaces, imprints, captions and indexes."""

import re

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
    r"colophon|imprint|copyright(?: page)?|advertisements?|"
    r"about the (?:author|publisher|translator)|(?:also|other books|praise) (?:by|for) .{1,40}|"
    r"まえがき|あとがき|奥付|解説"
)
_TITLE = re.compile(rf"(?:the )?(?:(?P<list>{_LISTS})|(?P<notes>{_NOTES})|{_ESSAYS})[.:]?", re.I)
_END = re.compile(r"[\W_]{0,5}(?:THE END|The End|FINIS|Finis)[\W_]{0,5}")
_IMPRINT = re.compile(
    r"[\W_]{0,3}(?:"
    r"(?:title|author|year|language|release date|licen[cs]e|text|illustrations?|translation):"
    rf"|{_OWNER}notes?:"
    r"|(?:(?:this )?e-?(?:text|book) (?:was )?)?(?:produced|prepared|transcribed|scanned) "
    r"(?:by|from)\b|copyright\b|author of\b|©|all rights reserved|isbn\b|this is a work of fiction"
    r"|(?:first )?(?:published|printed) (?:by|in)\b|(?:translated|illustrated|edited) by"
    r"|entered according to act)",
    re.I,
)
_ASIDE = re.compile(r"\[(?:illustration|footnote|sidenote|frontispiece|picture|transcriber)", re.I)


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
    return bool(_IMPRINT.match(line)) or "Project Gutenberg" in line or "gutenberg.org" in line


def opens_aside(text: str, start: int) -> bool:
    return bool(_ASIDE.match(text, start))
