"""Project Gutenberg's header and licence, which wrap its books in every format."""

import re

from kowairo.book import Span

_LONGEST_HEADER = 30_000
_MARKER = re.compile(
    r"\n[ \t]{0,80}+(?:"
    r"(?P<start>\*{0,3} ?START OF (?:THE|THIS) PROJECT GUTENBERG(?:[^*]{0,400}\*{3}|.*)"
    r"|\*END\*? ?THE SMALL PRINT.*)"
    r"|(?P<header>\*{0,3}(?:The )?Project Gutenberg(?:['’]s)? E-?(?:book|text)\b)"
    r"|\*{0,3} ?End of (?:the |this )?Project Gutenberg)",
    re.I,
)


def bodies(text: str) -> list[Span]:
    """The stretches of `text` outside any header or licence: several, if books were joined."""
    found = []
    start: int | None = 0
    header = None
    # With a line end put in front, a match starts at the offset of its own line in `text`.
    for marker in _MARKER.finditer("\n" + text):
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
