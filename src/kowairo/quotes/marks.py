"""Pairing quotation marks, and the pieces of speech that every scanner returns.

Every paragraph is scanned on its own, so a missing mark costs that paragraph and no more.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kowairo.book import Span
from kowairo.patterns import regex


class Piece(NamedTuple):
    """An unbroken run of speech."""

    span: Span
    continued: bool = False
    label: Span | None = None


class QuoteStyle(NamedTuple):
    """The marks that open and close speech."""

    opening: str
    closing: str


DOUBLE = QuoteStyle('"“„‟', '"”“')
SINGLE = QuoteStyle("'‘`‚", "'’")
GUILLEMETS = QuoteStyle("«‹", "»›")
REVERSED_GUILLEMETS = QuoteStyle("»›", "«‹")
CORNERS = QuoteStyle("「｢", "」｣")
WHITE_CORNERS = QuoteStyle("『", "』")
STYLES = (DOUBLE, SINGLE, GUILLEMETS, REVERSED_GUILLEMETS, CORNERS, WHITE_CORNERS)

_MARKS = {style: regex(f"[{style.opening}{style.closing}]") for style in STYLES}
_LEAD_IN = "([{—–-―_*:\"“'‘"
_STOPS = ".,!?;:…—–-―"
# Words that start or end with an apostrophe.
_CLIPPED = regex(
    r"(?:em|im|er|ere|e|is|ad|as|ave|ow|ouse|ome|ead|eard|un|uns|n|a|o|s|d|ll|m|t|tis|twas|twere|"
    r"twill|twould|tain|taint|twasn|tisn|twon|cause|cos|bout|round|til|till|fore|neath|tween|spect|"
    r"specially|most|deed)\b(?![’']?[-,!?])|(?:em|im|un|\d\ds?)\b",
    re.IGNORECASE,
)


class Marked(NamedTuple):
    """Words between quotation marks."""

    span: Span
    opened: bool = True
    closed: bool = True


def scan(text: str, paragraph: Span, style: QuoteStyle, inside: bool = False) -> list[Marked]:
    """Return a paragraph's outermost quotations. It may begin `inside` an open one."""
    sides = [
        (mark.start(), side)
        for mark in _MARKS[style].finditer(text, *paragraph)
        if (side := _side(text, mark.start(), paragraph, style)) != "none"
    ]
    found = _pair(text, sides, paragraph, style, inside) if sides or inside else ()
    return [
        m if span is m.span else m._replace(span=span)
        for m in found
        if (span := trimmed(text, m.span))
    ]


def trimmed(text: str, span: Span) -> Span | None:
    """Return a span without its outer white space, or None if that leaves nothing."""
    words = span.of(text)
    if words and words == words.strip():
        return span
    start = span.start + len(words) - len(words.lstrip())
    end = span.start + len(words.rstrip())
    return Span(start, end) if start < end else None


def _side(text: str, at: int, paragraph: Span, style: QuoteStyle) -> str:
    """Say whether a mark can "open", "close", do "either", "maybe" close, or do "none"."""
    mark = text[at]
    before = text[at - 1] if at > paragraph.start else " "
    after = text[at + 1] if at + 1 < paragraph.end else " "
    if style is SINGLE:
        return _single_side(text, at, before, after)
    if style is not DOUBLE:
        return "open" if mark in style.opening else "close"
    if mark in "„‟" or at == paragraph.start:
        return "open"
    if before.isspace() == after.isspace() and mark != '"' and not after.isalnum():
        return "open" if mark == "“" and before not in ".,!?" else "close"
    if before.isspace():
        return "either" if after.isspace() else "open"
    if after.isspace() or after in ",;:)]?!":
        return "maybe" if before.isdigit() and mark == '"' else "close"
    if mark != '"':
        return "open" if mark == "“" else "close"
    return "either"


def _single_side(text: str, at: int, before: str, after: str) -> str:
    if before.isalnum() and after.isalnum():
        return "none"
    if before.isspace() or before in _LEAD_IN:
        if after.isspace() or after in ",;)?!":
            return "close" if text[at] in SINGLE.closing else "open"
        if text[at] == "’":
            return "none" if after.isalnum() else "close"
        clipped = _CLIPPED.match(text, at + 1)
        if clipped and (after.islower() or after.isdigit()):
            return "none" if len(clipped[0]) > 1 or (text[at] == "'" and after != "a") else "open"
        if clipped and clipped[0].lower().startswith(("tis", "tw", "tain")):
            return "clipped"
        return "open" if before.isspace() or (after.isalnum() and before in "\"“'‘([") else "either"
    if before.isalnum():
        return "maybe"
    return "none" if after.isalnum() and before not in _STOPS else "close"


def _pair(
    text: str, sides: Sequence[tuple[int, str]], paragraph: Span, style: QuoteStyle, inside: bool
) -> Iterator[Marked]:
    start = paragraph.start if inside else None
    opened, depth, free_from = not inside, 0, paragraph.start
    settled = _next_sure_sides(sides)
    for index, (at, side) in enumerate(sides):
        if side == "clipped":
            # The apostrophe of 'Tis may do duty as the opening mark too.
            if start is not None or settled[index] != "close":
                continue
            side = "open"
        if side == "maybe":
            # A plural possessive or a dropped g, if a surer mark will close the speech.
            if start is None or settled[index] in ("close", "either"):
                continue
            if not _best_close(text, sides, index, start):
                continue
            side = "close"
        if start is None:
            if side != "close":
                start, opened = at + 1, True
            elif free_from == paragraph.start and style is not SINGLE and text[at - 1] in _STOPS:
                yield Marked(Span(free_from, at), opened=False)
                free_from = at + 1
        elif side == "open":
            if not opened and at == start:
                start, opened = at + 1, True
            elif _nests(sides, index, depth):
                depth += 1
            elif index + 1 < len(sides) and sides[index + 1][1] != "open":
                yield Marked(Span(start, at), opened, closed=False)
                start, opened = at + 1, True
            elif text[max(start, at - 2)] in _STOPS:
                # A closing mark typed after a space.
                yield Marked(Span(start, at), opened)
                start, free_from = None, at + 1
        elif depth:
            depth -= 1
        else:
            yield Marked(Span(start, at), opened)
            start, free_from = None, at + 1
    if start is not None:
        yield Marked(Span(start, paragraph.end), opened, closed=False)


def _next_sure_sides(sides: Sequence[tuple[int, str]]) -> list[str]:
    following, result = "", []
    for _, side in reversed(sides):
        result.append(following)
        if side not in ("maybe", "clipped"):
            following = side
    return result[::-1]


def _best_close(text: str, sides: Sequence[tuple[int, str]], index: int, start: int) -> bool:
    """Whether a mark that follows a letter ends the quotation, when no surer mark does."""
    at = sides[index][0]
    if text[at - 1] != "s" and text[at - 2 : at] not in ("in", "an", " o", "th"):
        return True
    is_last = index + 1 == len(sides) or sides[index + 1][1] != "maybe"
    return is_last and (at - start < 60 or text[at + 1 : at + 2] in _STOPS)


def _nests(sides: Sequence[tuple[int, str]], index: int, depth: int) -> bool:
    """Whether enough closing marks follow for this opening mark to lie within the open one."""
    balance = depth + 2
    for _, side in sides[index + 1 : index + 12]:
        balance += 1 if side == "open" else -1
        if balance == 0:
            return True
    return False
