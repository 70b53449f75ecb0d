"""Which lines are most worth a reviewer's time."""

from kowairo.analysis import Analysis
from kowairo.corrections.lines import open_speeches
from kowairo.dialogue import conversations

_SURE = 0.98
_REACH = 0.5
"""The share of a neighbour's doubt that checking a line is expected to settle."""


def queue(analysis: Analysis) -> list[int]:
    """Return the indexes of the unconfirmed quotes worth checking, the most useful first.

    A line is worth its own chance of being wrong, and more if it stands among other doubtful
    lines, since those are decided again with it. A speech of several paragraphs is listed once.
    """
    doubts = [0.0 if quote.confirmed else 1 - quote.confidence for quote in analysis.quotes]
    worth = doubts.copy()
    for conversation in conversations(analysis):
        for direction in (conversation, reversed(conversation)):
            behind = 0.0
            for index in direction:
                worth[index] += min(behind, doubts[index])
                behind = _REACH * (doubts[index] + min(behind, doubts[index]))
    speeches = [s for s in open_speeches(analysis.quotes) if max(doubts[i] for i in s) > 1 - _SURE]
    speeches.sort(key=lambda speech: -sum(worth[index] for index in speech))
    return [speech.start for speech in speeches]
