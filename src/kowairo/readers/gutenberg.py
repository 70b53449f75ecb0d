"""Project Gutenberg's header and licence, which wrap its books in every format."""

import re

from kowairo.book import Span

_MARKER = re.compile(
    r"\n[ \t]{0,80}(?:"
    r"(?P<start>\*{3} ?START OF (?:THE|THIS) PROJECT GUTENBERG[^*]{0,400}\*{3}"
    r"|\*END\*? ?THE SMALL PRINT.*)"
    r"|\*{3} ?END OF (?:THE|THIS) PROJECT GUTENBERG|End of (?:the |this )?Project Gutenberg)",
    re.I,
)


def bodies(text: str) -> list[Span]:
    """The stretches of `text` outside any header or licence: several, if books were joined."""
    found = []
    start: int | None = 0
    for marker in _MARKER.finditer("\n" + text):
        if marker["start"]:
            start = marker.end() - 1
        elif start is not None:
            found.append(Span(start, max(start, marker.start())))
            start = None
    return found if start is None else [*found, Span(start, len(text))]
