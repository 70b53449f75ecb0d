"""The shape of a book's talk: its conversations, and who speaks to whom."""

from bisect import bisect_right
from collections import Counter
from itertools import groupby

from kowairo.analysis import Analysis

_LONGEST_PAUSE = 1000
"""The characters of narration that a conversation survives."""


def chapter_indexes(analysis: Analysis) -> list[int]:
    """Return the index of each quote's chapter."""
    starts = [chapter.span.start for chapter in analysis.chapters]
    return [bisect_right(starts, quote.start) - 1 for quote in analysis.quotes]


def conversations(analysis: Analysis) -> list[range]:
    """Return the runs of quote indexes that no chapter break or long narration interrupts."""
    quotes, chapters = analysis.quotes, chapter_indexes(analysis)
    starts = [
        i
        for i, quote in enumerate(quotes)
        if i == 0
        or chapters[i] != chapters[i - 1]
        or quote.start - quotes[i - 1].end > _LONGEST_PAUSE
    ]
    return [range(a, b) for a, b in zip(starts, [*starts[1:], len(quotes)], strict=False)]


def ties(analysis: Analysis) -> Counter[tuple[str, str]]:
    """Count the lines from each speaker to each listener.

    A line with no addressee is taken to answer the turn before it, or else to prompt the next.
    """
    counts: Counter[tuple[str, str]] = Counter()
    for conversation in conversations(analysis):
        quotes = analysis.quotes[conversation.start : conversation.stop]
        turns = [(who, list(lines)) for who, lines in groupby(quotes, lambda q: q.speaker)]
        speakers = [None, *(who for who, _ in turns), None]
        for (speaker, lines), before, after in zip(turns, speakers, speakers[2:], strict=False):
            for line in lines:
                listener = line.addressee or before or after
                if speaker and listener and listener != speaker:
                    counts[speaker, listener] += 1
    return counts
