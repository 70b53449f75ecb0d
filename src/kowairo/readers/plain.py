"""Plain text, kept exactly as it is: finding its paragraphs, however its lines are wrapped."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise

from msgspec import Struct

from kowairo.book import Span
from kowairo.patterns import regex
from kowairo.readers import pages, wording
from kowairo.readers.blocks import Block, BlockKind, MarkedText
from kowairo.readers.headings import is_numbered
from kowairo.readers.wording import CLOSING_MARKS, ends_sentence, is_capitalised, opens_speech

_WIDEST_WRAP = 140
_NARROWEST_WRAP = 20
_NARROWEST_PAGE = 50
"""Shorter lines that run on, each a paragraph of its own, are verse."""
_HANDLE = regex(r"\w+(?: \([^()]*\d\d[^()]*\))?: ")
"""In a chat log, a line may start with a name in lower case."""
_SPEECH = regex(r"""[.,!?…—]["”»]|(?:^|\s)['‘][A-Z][^\n]{0,500}?[.,!?…—]['’]|^[—―] ?\w""", re.M)
_FIRST_WORD = regex(r"[!-\u2fff]+|.")


class _Line(Struct, frozen=True, gc=False):
    text: str
    start: int
    indent: int
    blanks_before: int


_Rule = Callable[[_Line, _Line], bool]
"""Whether a paragraph ends between two neighbouring lines."""


def split_paragraphs(text: str, region: Span) -> list[Span]:
    lines = _lines(text, region)
    return [_cover(run) for run in _runs(lines, _choose_rule(list(pairwise(lines))))]


def split_lines(text: str) -> list[Span]:
    """Split text whose every line break was typed on purpose, as in verse or between turns."""
    return [_cover(run) for run in _runs(_lines(text, Span(0, len(text))), _breaks_spaced_lines)]


def _runs(lines: Sequence[_Line], breaks: _Rule) -> list[list[_Line]]:
    runs = [[line] for line in lines[:1]]
    for before, after in pairwise(lines):
        if breaks(before, after):
            runs.append([])
        runs[-1].append(after)
    return runs


def _cover(lines: Sequence[_Line]) -> Span:
    return Span(lines[0].start, lines[-1].start + len(lines[-1].text))


def holds_turns(before: str, after: str) -> bool:
    """Whether two lines that were not wrapped are paragraphs: each whole, and one with speech."""
    if separates_speeches(before, after):
        return True
    is_whole = _is_balanced(before) and _is_balanced(after) and ends_sentence(before)
    return is_whole and not after[0].islower() and bool(_SPEECH.search(f"{before}\n{after}"))


def _is_balanced(line: str) -> bool:
    return line.count('"') % 2 == 0 and line.count("“") == line.count("”")


def separates_speeches(before: str, after: str) -> bool:
    """Whether two neighbouring lines are paragraphs, although no blank line parts them."""
    new_speech = before[-1] in CLOSING_MARKS or opens_speech(after)
    whole = _is_balanced(before)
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
    if before.text[-1] == "-" and before.text[-2:-1].isalpha() and first.isalpha():
        return len(before.text) >= _NARROWEST_WRAP
    if first.islower():
        return _NARROWEST_WRAP <= len(before.text) <= _WIDEST_WRAP and not _HANDLE.match(after.text)
    uncased = first.isalpha() and not first.isupper() and not after.indent
    return uncased and len(before.text) >= _NARROWEST_WRAP and before.text[-1].isalpha()


def _breaks_spaced_lines(before: _Line, after: _Line) -> bool:
    """Between blank lines a line break is usually verse, but speeches may be set close."""
    return after.blanks_before > 0 or holds_turns(before.text, after.text)


def _rule_for_wrapped(
    pairs: Sequence[tuple[_Line, _Line]], wraps: Sequence[tuple[_Line, _Line]]
) -> _Rule:
    # The lines that are known to continue a sentence show the file's spacing, margin and width.
    spacing = Counter(after.blanks_before for _, after in wraps).most_common(1)[0][0]
    margin = Counter(after.indent for _, after in wraps).most_common(1)[0][0]
    width = _width(wraps)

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


def _width(wraps: Sequence[tuple[_Line, _Line]]) -> int:
    """Return how many characters are sure to fit a line."""
    lengths = sorted(len(before.text) for before, _ in wraps) or [_WIDEST_WRAP]
    longest = lengths[len(lengths) * 19 // 20]
    # In a proportional font a line is often full although, by count, the next word would fit.
    fitting = sum(len(a.text) + 1 + len(b.text.partition(" ")[0]) <= longest for a, b in wraps)
    return lengths[len(lengths) // 4] if len(wraps) > 20 and 3 * fitting > len(wraps) else longest


def _is_heading(line: _Line) -> bool:
    return is_numbered(line.text) and is_capitalised(line.text)


def _stops_early(before: _Line, after: _Line, width: int) -> bool:
    """Whether `before` was ended on purpose, and not because the line was full."""
    if after.text[0].islower():
        return False
    if _is_heading(before):
        return True
    if not ends_sentence(before.text):
        return len(before.text) < width * 0.6 and not before.text.endswith((",", ";"))
    if (
        opens_speech(after.text)
        or after.text.startswith(("CHAPTER ", "Chapter "))
        or _is_heading(after)
    ):
        return True
    word = _FIRST_WORD.match(after.text)
    return len(before.text) + 1 + len(word[0] if word else "") <= width


def parse(text: str) -> MarkedText:
    # A licence is wrapped in its own way, so it must not vote on the book's paragraph style.
    blocks, at = [], 0
    for body in [*wording.bodies(text), Span(len(text), len(text))]:
        if outside := _lines(text, Span(at, body.start)):
            blocks.append(Block(_cover(outside), BlockKind.MATTER))
        blocks += _blocks(_lines(text, body))
        at = body.end
    return MarkedText(text, blocks)


def has_pages(text: str) -> bool:
    """Whether text has page numbers or running heads, as if it were pasted from a PDF."""
    return bool(pages.find([line.text for line in _lines(text, Span(0, len(text)))]))


def rejoined(document: MarkedText) -> MarkedText:
    """Find the true paragraphs of a document that has one for each line, as a PDF's text does."""
    text = document.text
    lines = [block.span.of(text) for block in document.blocks]
    wraps = sum(
        after[0].islower()
        and _NARROWEST_PAGE < len(before) < _WIDEST_WRAP
        and not ends_sentence(before)
        for before, after in pairwise(lines)
    )
    if wraps < max(3, len(lines) / 4):
        return document
    blocks: list[Block] = []
    for is_prose, group in groupby(document.blocks, lambda b: b == Block(b.span)):
        run = list(group)
        blocks += (
            _blocks(_lines(text, Span(run[0].span.start, run[-1].span.end))) if is_prose else run
        )
    return document._replace(blocks=blocks)


def _blocks(lines: list[_Line]) -> list[Block]:
    """Return the paragraphs, each cut where a page number or a running head interrupts it."""
    furniture = pages.find([line.text for line in lines])
    kept = [line for index, line in enumerate(lines) if index not in furniture]
    tops = {lines[i + 1] for i in furniture if i + 1 < len(lines)}
    pairs = [pair for pair in pairwise(kept) if pair[1] not in tops] if tops else [*pairwise(kept)]
    rule = _choose_rule(pairs)
    width = _width([pair for pair in pairs if _is_wrapped(*pair)]) if tops else 0

    def breaks(before: _Line, after: _Line) -> bool:
        return _stops_early(before, after, width) if after in tops else rule(before, after)

    blocks = [Block(_cover([lines[index]]), BlockKind.ASIDE) for index in furniture]
    for paragraph in _runs(kept, breaks if tops else rule):
        halves = _runs(paragraph, lambda _, after: after in tops) if tops else [paragraph]
        blocks += [Block(_cover(half), resumes=index > 0) for index, half in enumerate(halves)]
    return sorted(blocks, key=lambda block: block.span)
