"""A book's title and author, as its opening pages give them."""

import re

from kowairo.readers.blocks import one_line
from kowairo.readers.matter import is_imprint, names_matter
from kowairo.readers.wording import is_capitalised

_FIELD = re.compile(r"^(Title|Author): *(\S.*)", re.M)
_BANNER = re.compile(r"(?:The )?Project Gutenberg(?:['’]s)?(?: E-?(?:book|text),?(?: of)?)? ", re.I)
_BYLINE = re.compile(r"(?:^|\n|, )[ _*]{0,80}+by\s{1,80}+(?P<author>[^\n]{3,60}+)$", re.I | re.M)


def is_byline(paragraph: str) -> bool:
    match = _BYLINE.search(paragraph)
    return bool(match and _is_name(match["author"]))


def find_credits(front: str) -> tuple[str, str]:
    """The title and author in the text before a story, each "" where it is not given."""
    fields = dict(reversed(_FIELD.findall(front)))
    title, author = split_byline(front)
    first = front.lstrip().partition("\n")[0].strip(" _*")
    if not title and is_capitalised(first) and not (is_imprint(first) or names_matter(first)):
        title = first
    return one_line(fields.get("Title", title)), one_line(fields.get("Author", author))


def split_byline(text: str) -> tuple[str, str]:
    """Title and author from "Emma, by Jane Austen", on one line or several."""
    match = _BYLINE.search(text)
    if not match or not _is_name(match["author"]):
        return "", ""
    lines = (_BANNER.sub("", line).strip(" \t_*.,") for line in text[: match.start()].split("\n"))
    titles = (line for line in lines if line[:1].isalnum() and not is_imprint(line))
    return next(titles, ""), match["author"].strip(" _*.")


def _is_name(text: str) -> bool:
    return is_capitalised(text) and not text.endswith((",", "!", "?"))
