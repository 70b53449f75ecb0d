"""Captions and footnotes that a transcriber has set in square brackets."""

import re

from kowairo.book import Span
from kowairo.readers.blocks import Block, Role
from kowairo.readers.matter import opens_aside

_LONGEST = 10_000
_BRACKET = re.compile(r"[\[\]]")


def mark_asides(text: str, blocks: list[Block]) -> list[Block]:
    """Mark "[Illustration: ...]" and the like, even where one runs over several paragraphs."""
    marked = []
    aside_end = 0
    for block in blocks:
        start, end = block.span
        if start >= aside_end and opens_aside(text, start):
            aside_end = _closing(text, start) or end
        if start >= aside_end:
            marked.append(block)
            continue
        rest = text[aside_end:end].lstrip()
        if any(map(str.isalpha, rest)):
            marked.append(block._replace(span=Span(end - len(rest), end)))
        else:
            marked.append(block._replace(role=Role.ASIDE))
    return marked


def _closing(text: str, start: int) -> int | None:
    """The offset just past the bracket that closes the one at `start`."""
    depth = 0
    for bracket in _BRACKET.finditer(text, start, start + _LONGEST):
        if depth and opens_aside(text, bracket.start()):
            break  # The first was never closed, and must not swallow the story in between.
        depth += 1 if bracket[0] == "[" else -1
        if not depth:
            return bracket.end()
    return None
