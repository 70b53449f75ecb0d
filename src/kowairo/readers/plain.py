"""Plain text, kept exactly as it is: finding its paragraphs, however its lines are wrapped."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from kowairo.book import Span
from kowairo.readers import wording
from kowairo.readers.blocks import Block, MarkedText
from kowairo.readers.wording import CLOSING_MARKS, ends_sentence, opens_speech

_WIDEST_WRAP = 140
_NARROWEST_WRAP = 20
_HANDLE = re.compile(r"\w+(?: \([^()]*\d\d[^()]*\))?: ")
"""In a chat log, a line may start with a name in lower case."""
_FIRST_WORD = re.compile(r"[!-\u2fff]+|.")


class _Line(NamedTuple):
    text: str
    start: int
    indent: int
    blanks_before: int


_Rule = Callable[[_Line, _Line], bool]
"""Whether a paragraph ends between two neighbouring lines."""


def split_paragraphs(text: str, region: Span) -> list[Span]:
    lines = _lines(text, region)
    if not lines:
        return []
    pairs = list(pairwise(lines))
    breaks = _choose_rule(pairs)
    edges = [pair for pair in pairs if breaks(*pair)]
    firsts = [lines[0], *(after for _, after in edges)]
    lasts = [*(before for before, _ in edges), lines[-1]]
    return [
        Span(first.start, last.start + len(last.text))
        for first, last in zip(firsts, lasts, strict=True)
    ]


def separates_speeches(before: str, after: str) -> bool:
    """Whether two neighbouring lines are paragraphs, although no blank line parts them."""
    new_speech = before[-1] in CLOSING_MARKS or opens_speech(after)
    whole = before.count('"') % 2 == 0 and before.count("“") == before.count("”")
    finished = ends_sentence(before) and not after[0].islower()
    return finished and ((new_speech and whole) or len(before) > _WIDEST_WRAP or before[-1] == "。")


def _lines(text: str, region: Span) -> list[_Line]:
    lines = []
    offset, blanks = region.start, 0
    for raw in region.of(text).split("\n"):
        if content := raw.strip():
            indent = len(raw) - len(raw.lstrip())
            lines.append(_Line(content, offset + indent, indent, blanks))
        blanks = 0 if content else blanks + 1
        offset += len(raw) + 1
    return lines


def _choose_rule(pairs: Sequence[tuple[_Line, _Line]]) -> _Rule:
    wraps = [pair for pair in pairs if _is_wrapped(*pair)]
    endless = sum(len(line.text) > _WIDEST_WRAP for line, _ in pairs)
    if len(wraps) > max(len(pairs) / 10, 2 * endless):
        return _rule_for_wrapped(pairs, wraps)
    if 2 * sum(after.blanks_before > 0 for _, after in pairs) >= len(pairs):
        return _breaks_spaced_lines
    return lambda before, after: after.blanks_before > 0 or not _is_wrapped(before, after)


def _is_wrapped(before: _Line, after: _Line) -> bool:
    """Whether the line break falls in the middle of a sentence."""
    first = after.text[0]
    if first.islower():
        return _NARROWEST_WRAP <= len(before.text) <= _WIDEST_WRAP and not _HANDLE.match(after.text)
    uncased = first.isalpha() and not first.isupper() and not after.indent
    return uncased and len(before.text) >= _NARROWEST_WRAP and before.text[-1].isalpha()


def _breaks_spaced_lines(before: _Line, after: _Line) -> bool:
    """Between blank lines a line break is usually verse, but speeches may be set close."""
    return after.blanks_before > 0 or separates_speeches(before.text, after.text)


def _rule_for_wrapped(
    pairs: Sequence[tuple[_Line, _Line]], wraps: Sequence[tuple[_Line, _Line]]
) -> _Rule:
    # The lines that are known to continue a sentence show the file's spacing, margin and width.
    spacing = Counter(after.blanks_before for _, after in wraps).most_common(1)[0][0]
    margin = Counter(after.indent for _, after in wraps).most_common(1)[0][0]
    width = sorted(len(before.text) for before, _ in wraps)[len(wraps) * 19 // 20]

    def by_gap(_: _Line, after: _Line) -> bool:
        return after.blanks_before > spacing

    def by_indent(before: _Line, after: _Line) -> bool:
        # A run of indented lines is verse or a letter, until one of them comes to an end.
        ended = before.indent <= margin or ends_sentence(before.text) or by_length(before, after)
        return after.indent > margin and ended

    def by_length(before: _Line, after: _Line) -> bool:
        return _stops_early(before, after, width)

    close = [pair for pair in pairs if not by_gap(*pair)]
    unmarked = [pair for pair in close if ends_sentence(pair[0].text) and by_length(*pair)]
    if 2 * len(unmarked) <= len(pairs) - len(close):
        return by_gap
    indented = 2 * sum(by_indent(*pair) for pair in unmarked) > len(unmarked)
    rule = by_indent if indented else by_length
    # Where paragraphs are indented, a heading at the margin still stands apart.
    return lambda before, after: (
        by_gap(before, after)
        or rule(before, after)
        or (len(before.text) < width / 2 and after.indent <= margin and by_length(before, after))
    )


def _stops_early(before: _Line, after: _Line, width: int) -> bool:
    """Whether `before` ends of its own accord, and not because the line was full."""
    if after.text[0].islower():
        return False
    if not ends_sentence(before.text):
        return len(before.text) < width * 0.6 and not before.text.endswith((",", ";"))
    if before.text[-1] in CLOSING_MARKS and opens_speech(after.text):
        return True
    if after.text.startswith(("—", "―", "CHAPTER ", "Chapter ")):
        return True
    word = _FIRST_WORD.match(after.text)
    return len(before.text) + 1 + len(word[0] if word else "") <= width


def parse(text: str) -> MarkedText:
    # A licence is wrapped in its own way, so it must not vote on the book's paragraph style.
    spans = [span for body in wording.bodies(text) for span in split_paragraphs(text, body)]
    return MarkedText(text, [Block(span) for span in spans])
