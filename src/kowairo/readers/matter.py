"""The wording of what surrounds a story: prefaces, imprints, captions and indexes."""

import re

_CONTENTS = r"(?:table of |list of |colou?red )?(?:contents|illustrations|plates)|目 ?次"
_APPARATUS = (
    r"(?:(?:author|translator|editor|publisher|transcriber)(?:['’ ]?s|s['’]) |original )?"
    r"(?:preface|foreword|introduction|prefatory note|afterword|dedication|acknowledge?ments?|"
    r"(?:foot|end)notes?|notes|glossary|index|bibliography|colophon|imprint|copyright|"
    r"title ?page|advertisements?)(?: to the [\w ]{1,30} edition)?|"
    r"(?:author|translator|editor|publisher|transcriber)(?:['’ ]?s|s['’]) note|"
    r"about the (?:author|publisher|translator)|(?:also|other books) by [\w .]{1,40}|"
    r"まえがき|あとがき|奥付|解説"
)
_CONTENTS_TITLE = re.compile(rf"(?:{_CONTENTS})[.:]?", re.I)
_MATTER_TITLE = re.compile(rf"(?:the )?(?:{_CONTENTS}|{_APPARATUS})[.:]?", re.I)
_IMPRINT = re.compile(
    r"[\W_]{0,3}(?:(?:title|author|language|release date|note|transcriber['’]?s notes?):|"
    r"(?:(?:this )?e-?(?:text|book) (?:was )?)?(?:produced|prepared|transcribed|scanned) (?:by|from)|"
    r"copyright\b|©|all rights reserved|isbn\b|(?:first )?(?:published|printed) (?:by|in)\b|"
    r"(?:translated|illustrated|edited) by|this is a work of fiction|entered according to act)",
    re.I,
)
_BRACKETED_ASIDE = re.compile(
    r"\[(?:illustration|footnote|sidenote|frontispiece|picture|transcriber)", re.I
)


def names_contents(title: str) -> bool:
    return bool(_CONTENTS_TITLE.fullmatch(title))


def names_matter(title: str) -> bool:
    """Whether a section of this title is about the book, rather than part of its story."""
    return bool(_MATTER_TITLE.fullmatch(title))


def is_imprint(text: str) -> bool:
    return bool(_IMPRINT.match(text)) or "Project Gutenberg" in text or "gutenberg.org" in text


def opens_aside(text: str, start: int) -> bool:
    return bool(_BRACKETED_ASIDE.match(text, start))
