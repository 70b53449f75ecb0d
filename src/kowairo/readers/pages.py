"""Page numbers and running heads, as text that was pasted from a PDF has them.

A chapter's number or title looks the same, but never stands in the middle of a sentence. So the
lines that do interrupt a sentence are found first, and they show which of the others are alike.
If none does, numbers that count up from one page to the next serve instead.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from kowairo.patterns import regex
from kowairo.readers.headings import lacks_title
from kowairo.readers.wording import ends_sentence, is_capitalised, is_sentence

_FRAME = r"[-–—\[\]()•·|~ ]*+"
_NUMBER = rf"{_FRAME}(?:[Pp]age |PAGE |p\. ?)?(\d{{1,4}})(?: ?(?:of|/) ?\d{{1,4}})?{_FRAME}"
_ALONE = regex(_NUMBER)
_LEADING = regex(rf"{_NUMBER}(?<!\d)(\D.*)")
_TRAILING = regex(rf"(.*?[^\d\s])\s++{_NUMBER}")
_ADDRESS = regex(r"https?://|www\.|©")
_PROSE = regex(r" (?:[a-z]{8}[a-z]*[ ,]|[a-z]+ [a-z]+ [a-z])")
"""A quick test that spares most lines the others."""
_LONGEST_HEAD = 80
_MOST_LINES = 4
"""Between the last line of one page and the first of the next."""
_SHORTEST_FULL_LINE = 30
_SHORTEST_PAGE, _LONGEST_PAGE = 300, 5000
_PAGES_FOR_EACH_INTERRUPTION = 5
_LINES_FOR_EACH_HYPHEN = 30
_PAGES_FOR_EACH_HEAD = 3
"""A head on one page in three, or more, is the book's own and not a chapter's title."""


class _Candidate(NamedTuple):
    line: int
    offset: int
    """How many characters of other lines come before it."""
    number: int | None
    head: str
    cluster: int
    """The same for candidates that follow one another."""
    interrupts: bool


def find(lines: Sequence[str]) -> set[int]:
    """Return the indexes of the page numbers and running heads among stripped, non-empty lines."""
    candidates = _candidates(lines)
    sure = _sure(lines, candidates) or _counted_pages(lines, candidates)
    pages = sum(map(len, lines)) / _LONGEST_PAGE
    if not sure or len({c.cluster for c in sure}) * _PAGES_FOR_EACH_INTERRUPTION < pages:
        return set()
    numbers = _page_numbers(candidates, [c for c in sure if c.number is not None])
    page_ends = {c.cluster for c in numbers}
    known = {c.head for c in sure if c.head}
    found = {c.line for c in (*sure, *numbers)}
    edges = (c for c in candidates if c.head and c.cluster in page_ends)
    heads = [c for c in edges if not lacks_title(lines[c.line])]
    counts = Counter(c.head for c in heads)
    least = max(2, len(page_ends) / _PAGES_FOR_EACH_HEAD)
    found |= {c.line for c in heads if counts[c.head] >= least and c.offset}
    seen: dict[str, int] = {}
    for candidate in candidates:
        # The first of a series is the real title or heading.
        distance = candidate.offset - seen.get(candidate.head, candidate.offset)
        is_repeated = _SHORTEST_PAGE < distance < 3 * _LONGEST_PAGE
        is_at_edge = candidate.head in known or candidate.cluster in page_ends
        is_address = candidate.head.startswith(("www", "http"))
        if candidate.head and is_at_edge and (is_repeated or is_address):
            found.add(candidate.line)
        seen[candidate.head] = candidate.offset
    return found


def _sure(lines: Sequence[str], candidates: list[_Candidate]) -> list[_Candidate]:
    """Return the candidates that cannot be headings or story."""
    repeats = Counter(c.head for c in candidates)
    numbered = {c.cluster for c in candidates if c.number is not None and not c.head}
    titles = {c.head for c in candidates if c.line == 0 and c.number is None}

    def is_sure(c: _Candidate) -> bool:
        line = lines[c.line]
        if c.number is not None and (c.head in titles or (not c.head and "page" in line.lower())):
            return True
        is_head = repeats[c.head] > 1 or (c.number is not None and line.isupper())
        return c.interrupts and (is_head or c.cluster in numbered)

    return list(filter(is_sure, candidates))


def _counted_pages(lines: Sequence[str], candidates: list[_Candidate]) -> list[_Candidate]:
    """In typeset text whose pages end with sentences, return the numbers that count them.

    Sections are counted too, but from 1.
    """
    numbers = [c for c in candidates if c.number is not None]
    if len(numbers) < 2 or numbers[0].number == 1:
        return []
    broken = sum(a[-1] == "-" and a[-2:-1].isalpha() and b[0].islower() for a, b in pairwise(lines))
    counts_up = all(
        (b.number or 0) - (a.number or 0) == 1 and b.offset - a.offset < _LONGEST_PAGE
        for a, b in pairwise(numbers)
    )
    return numbers if counts_up and broken * _LINES_FOR_EACH_HYPHEN >= len(lines) else []


def _candidates(lines: Sequence[str]) -> list[_Candidate]:
    found = []
    parsed = [None if len(s) > _LONGEST_HEAD or _PROSE.search(s) else _parse(s) for s in lines]
    offset = 0
    for is_candidate, group in groupby(range(len(lines)), key=lambda i: parsed[i] is not None):
        run = list(group)
        if not is_candidate:
            offset += sum(len(lines[i]) for i in run)
            continue
        inside = run[0] > 0 and run[-1] + 1 < len(lines) and len(run) <= _MOST_LINES
        interrupts = inside and _runs_on(lines[run[0] - 1], lines[run[-1] + 1])
        found += [_Candidate(i, offset, *p, run[0], interrupts) for i in run if (p := parsed[i])]
    return found


def _parse(line: str) -> tuple[int | None, str] | None:
    """Return the page number and the running head that a line may be, or None for prose."""
    if alone := _ALONE.fullmatch(line):
        return int(alone[1]), ""
    if line[0].islower() and not _ADDRESS.match(line):
        return None
    number, head = None, line
    if leading := _LEADING.fullmatch(line):
        number, head = int(leading[1]), leading[2]
    elif (trailing := _TRAILING.fullmatch(line)) and not lacks_title(line):
        number, head = int(trailing[2]), trailing[1]
    is_title = is_capitalised(head) and not is_sentence(head)
    if _ADDRESS.search(head) or (is_title and (head.isupper() or not ends_sentence(head))):
        return number, " ".join(re.findall(r"\w+", head.casefold()))
    return None


def _runs_on(before: str, after: str) -> bool:
    """Whether one sentence runs from a full line to another."""
    if len(before) < _SHORTEST_FULL_LINE or before.endswith((".", "!", "?", ":")):
        return False
    return after[0].islower() or before[-1].islower()


def _page_numbers(candidates: list[_Candidate], sure: list[_Candidate]) -> list[_Candidate]:
    """Return the candidates whose numbers fit between those that are surely pages'."""
    lines = [c.line for c in sure]
    found = {}
    for candidate in candidates:
        if candidate.number is None or candidate.offset < _SHORTEST_PAGE:
            continue
        after = bisect_left(lines, candidate.line)
        neighbours = sure[max(0, after - 1) : after + 1]
        if neighbours and all(_in_sequence(*sorted([candidate, n])) for n in neighbours):
            found[after, candidate.number] = candidate
    return [*sure, *found.values()]


def _in_sequence(first: _Candidate, second: _Candidate) -> bool:
    pages = (second.number or 0) - (first.number or 0)
    distance = second.offset - first.offset
    return distance / (2 * _LONGEST_PAGE) < pages <= 3 + distance / _SHORTEST_PAGE
