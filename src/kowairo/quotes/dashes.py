"""Speech that opens with a dash and has no closing mark."""

import re
from collections.abc import Sequence

from kowairo.book import Span
from kowairo.quotes import tags
from kowairo.quotes.piece import Piece

_DASH = r"(?:[—―–]|--?)(?![—―–-])[^\S\n]*(?=[^\W\d]|[.…‘'*¿¡])"
_OPENING = re.compile(_DASH)
_NEXT_TURN = re.compile(rf"(?<=[.!?:…])[^\S\n]*\n[^\S\n]*{_DASH}(?![a-z])")
# Some books fence the tag with dashes too: —Not yet —said Nora—. Wait.
_FENCED_TAG = re.compile(r"\s*[—―–]\s*(?=[a-zA-Z])[^—―–]{3,120}(?:[—―–][.,;:]?|$)")


def votes(text: str, paragraphs: Sequence[Span]) -> int:
    """Count the paragraphs that read as dash dialogue, and not as items of a list."""
    dashed = [p for p in paragraphs if _OPENING.match(text, *p) and tags.ends_in_stop(text, p)]
    if all(text[p.start] == "-" for p in dashed) and not any(
        len(spans := _speech(text, p)) > 1 or (spans and spans[0].end < p.end) for p in dashed
    ):
        return 0
    return len(dashed)


def find(text: str, paragraph: Span) -> list[list[Piece]]:
    """Return a paragraph's turns, of which it has several only where its lines each start one."""
    starts = [m.end() for m in _NEXT_TURN.finditer(text, *paragraph)]
    ends = [m.start() for m in _NEXT_TURN.finditer(text, *paragraph)] + [paragraph.end]
    if opening := _OPENING.match(text, *paragraph):
        starts.insert(0, opening.end())
    else:
        ends.pop(0)
    turns = (_speech(text, Span(*turn)) for turn in zip(starts, ends, strict=True))
    return [[Piece(span) for span in turn] for turn in turns if turn]


def _speech(text: str, turn: Span) -> list[Span]:
    spans, start = [], turn.start
    for fence in _FENCED_TAG.finditer(text, turn.start + 1, turn.end):
        if tags.follows(text, Span(start, fence.start()), turn):
            spans += tags.split(text, Span(start, fence.start()))
            start = fence.end()
    return spans + tags.split(text, Span(start, turn.end))
