"""Linking the paragraphs that two editions share, by Heckel's algorithm, which follows moves.

A paragraph that each edition has once is linked, and so are the equal ones that adjoin a link.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

DISTINCTIVE = 14
"""The letters at which some words are unlikely to have been written twice by chance."""

Words = tuple[str, ...]


def link(old: Sequence[Words], new: Sequence[Words]) -> tuple[dict[int, int], set[int]]:
    """Link equal paragraphs. Also return the old ones that have two equally good matches."""
    if old == new:
        return {index: index for index in range(len(old))}, set()
    links: dict[int, int] = {}
    contested: set[int] = set()
    # A paragraph with a twin may be unique once the twin is linked, or together with the next.
    for size, is_last in ((1, False), (1, False), (2, False), (3, False), (1, True)):
        here, there = (
            _unique(old, {*links, *contested}, size),
            _unique(new, {*links.values()}, size),
        )
        seeds = {
            (here[run] + n, there[run] + n)
            for run in here.keys() & there
            if (_is_rare(run[0], old, new) if is_last else sum(map(letters, run)) >= DISTINCTIVE)
            for n in range(size)
        }
        _settle(seeds, links, contested)
        taken = set(links.values())
        neighbours = set()
        for step, ends in ((1, (-1, -1)), (-1, (len(old), len(new)))):
            for a, b in [ends, *links.items()]:
                a, b = a + step, b + step
                while 0 <= a < len(old) and 0 <= b < len(new) and old[a] == new[b]:
                    if a in links or a in contested or b in taken:
                        break
                    neighbours.add((a, b))
                    a, b = a + step, b + step
        _settle(neighbours, links, contested)
    return links, contested


def _unique(keys: Sequence[Words], used: set[int], size: int) -> dict[tuple[Words, ...], int]:
    """Return where each run of unused paragraphs starts, if it occurs only once."""
    runs = defaultdict(list)
    for start in range(len(keys) - size + 1):
        if used.isdisjoint(range(start, start + size)):
            runs[tuple(keys[start : start + size])].append(start)
    return {run: starts[0] for run, starts in runs.items() if len(starts) == 1}


def _is_rare(words: Words, *editions: Sequence[Words]) -> bool:
    """Whether a short paragraph is no stock phrase: no other paragraph has its words in a row."""
    return len(words) > 2 and all(
        sum(words[0] in key and words in grams(key, len(words)) for key in keys) == 1
        for keys in editions
    )


def _settle(pairs: set[tuple[int, int]], links: dict[int, int], contested: set[int]) -> None:
    """Link the pairs that no other pair contradicts."""
    olds, news = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    for a, b in pairs:
        if olds[a] == news[b] == 1:
            links[a] = b
        else:
            contested.add(a)


def letters(words: Iterable[str]) -> int:
    return sum(map(len, words))


def grams(words: Sequence[str], length: int) -> Iterator[Words]:
    return zip(*(words[offset:] for offset in range(length)), strict=False)
