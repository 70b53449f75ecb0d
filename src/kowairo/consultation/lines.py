"""The round on speakers: excerpts around the doubtful lines, abridged to fit a budget."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from kowairo.analysis import Analysis, Quote
from kowairo.analysis.consultation import Answer, Profile
from kowairo.book import Span, mended
from kowairo.cast.names import key, tidy
from kowairo.corrections.lines import touching
from kowairo.corrections.queue import queue
from kowairo.translation.engine import Request

_INSTRUCTIONS = """\
Say who speaks in these excerpts from a novel. Each line of speech has a mark before it. {7 ?} \
asks for the speaker. {8 tom} is a program's guess, which is right nine times in ten. {9 tom!} \
is certain. … stands for words that were cut. Read each excerpt as a whole: go by the tags, by who \
is present and addressed, by turn-taking, and by what each person would know and say.
Reply with JSON only: {"lines":[{"n":7,"speaker":"id"},…]}, with every line marked ?, and every \
guess that is wrong. Give an id from the cast. For someone who is not in it, give + and their name \
or a short description ("+the porter"), always in the same words. Do the same for someone whose \
name the program has wrongly listed under another person, such as a relative. Leave a line out if \
you cannot tell.

# Cast"""
_SHOWN_FROM = 0.95
"""A less sure guess is not shown, since a model tends to agree with what it is told."""
_BEFORE, _AFTER = 3, 2
_FIXED_COST = 150
"""In characters. It favours one long excerpt, which is easier to follow, over several."""
_SPEECH, _NARRATION = (100, 50), (80, 110)
"""The characters that are kept at the start and at the end of a long stretch."""
_REQUEST_CHARACTERS = 24_000
_MOST_PEOPLE, _LONGEST_NAME = 90, 60


class _Line(msgspec.Struct):
    n: int
    speaker: str | None


class _Reply(msgspec.Struct):
    lines: list[_Line]


class LinesRequest(NamedTuple):
    request: Request
    quotes: list[int]
    """The index of the quote with each number, from 1."""


def questions(analysis: Analysis, profiles: Sequence[Profile], room: int) -> list[LinesRequest]:
    """Return requests of at most `room` characters in all."""
    system = "\n".join([_INSTRUCTIONS, *_cast(analysis, profiles)])
    # One more copy of the instructions is allowed for, since excerpts do not pack perfectly.
    copies = 1 + round(room / _REQUEST_CHARACTERS)
    chosen = _choose(analysis, room - copies * len(system))
    chapters = [chapter.span.start for chapter in analysis.chapters]
    groups: list[list[int]] = [[] for _ in range(copies)]
    total, filled, group = sum(chosen.values()), 0, 0
    for paragraph in sorted(chosen):
        is_overdue = filled * copies / total > group + 1.5
        if paragraph - 1 not in chosen or is_overdue:
            group = filled * copies // total
        groups[group].append(paragraph)
        filled += chosen[paragraph]
    found = []
    for paragraphs in filter(None, groups):
        quotes: list[int] = []
        text = []
        for paragraph in paragraphs:
            if paragraph - 1 not in paragraphs:
                chapter = bisect_right(chapters, analysis.paragraphs[paragraph].start)
                text.append(_heading(chapter))
            text.append(_marked(analysis, paragraph, quotes))
        request = Request("\n".join(text).strip(), 200 + 25 * len(quotes), system, _Reply)
        found.append(LinesRequest(request, quotes))
    return found


def answers(
    analysis: Analysis, asked: Sequence[LinesRequest], replies: Sequence[object]
) -> Iterator[Answer]:
    for question, reply in zip(asked, replies, strict=True):
        for line in reply.lines if isinstance(reply, _Reply) else ():
            speaker = tidy("".join(filter(str.isprintable, line.speaker or ""))).rstrip("!")
            is_new, speaker = speaker.startswith("+"), speaker.lstrip("+ ")[:_LONGEST_NAME]
            is_nobody = key(speaker) in ("", "?", "unknown", "none", "null", "nobody")
            if 0 < line.n <= len(question.quotes) and not is_nobody:
                quote = analysis.quotes[question.quotes[line.n - 1]]
                yield Answer(line=Span(quote.start, quote.end), speaker=speaker, is_new=is_new)


def _cast(analysis: Analysis, profiles: Sequence[Profile]) -> Iterator[str]:
    stations = {profile.id: profile.station for profile in profiles}
    narrators = {chapter.narrator for chapter in analysis.chapters}
    for person in analysis.characters[:_MOST_PEOPLE]:
        names = ", ".join(list(dict.fromkeys([person.name, *person.aliases]))[:4])
        facts = (names, 'narrates as "I"' * (person.id in narrators), stations.get(person.id))
        yield f"{person.id}: {'; '.join(filter(None, facts))}"


def _heading(chapter: int) -> str:
    return f"\n# From section {chapter}"


def _choose(analysis: Analysis, room: int) -> dict[int, int]:
    """Return the paragraphs to send, with their sizes.

    Each line in the review queue offers the paragraphs around it. The offer with the most
    expected errors for each new character is taken, for as long as there is room.
    """
    quotes, paragraphs = analysis.quotes, analysis.paragraphs
    starts = [span.start for span in paragraphs]
    errors = np.zeros(len(paragraphs))
    for quote in quotes:
        errors[bisect_right(starts, quote.start) - 1] += len(quote.spans) * (1 - quote.confidence)
    # Line numbers are counted as three digits.
    sizes = np.array([len(_marked(analysis, p, [0] * 99)) + 1 for p in range(len(paragraphs))])
    is_offered = np.zeros(len(paragraphs), bool)
    is_offered[[bisect_right(starts, quotes[index].start) - 1 for index in queue(analysis)]] = True
    is_free = np.ones(len(paragraphs), bool)

    def around(values: NDArray[Any]) -> NDArray[Any]:
        return np.convolve(values, np.ones(_BEFORE + 1 + _AFTER))[_AFTER : _AFTER + len(values)]

    while True:
        is_new_excerpt = around(~is_free) == 0
        costs = around(sizes * is_free) + is_new_excerpt * len(f"{_heading(999)}\n")
        worth = (around(errors * is_free) + errors * is_free) / (
            costs + _FIXED_COST * is_new_excerpt + 1
        )
        worth *= is_offered & (costs <= room)
        if not worth.any():
            return {p: int(sizes[p]) for p in np.flatnonzero(~is_free).tolist()}
        best = int(worth.argmax())
        room -= costs[best]
        is_free[max(0, best - _BEFORE) : best + _AFTER + 1] = False


def _marked(analysis: Analysis, paragraph: int, numbered: list[int]) -> str:
    """Return a paragraph with a mark before each quote, and add those quotes to `numbered`."""
    whole = analysis.paragraphs[paragraph]
    parts, at = [], whole.start
    for index in touching(analysis.quotes, whole):
        quote = analysis.quotes[index]
        numbered.append(index)
        mark = f"{{{len(numbered)} {_guess(quote)}}}"
        for span in quote.spans:
            parts += [_abridged(analysis, Span(at, span.start), _NARRATION), mark]
            parts.append(_abridged(analysis, span, _SPEECH))
            at, mark = span.end, ""
    parts.append(_abridged(analysis, Span(at, whole.end), _NARRATION))
    return " ".join("".join(parts).split())


def _guess(quote: Quote) -> str:
    if quote.confirmed:
        return f"{quote.speaker or 'unknown'}!"
    return quote.speaker if quote.speaker and quote.confidence >= _SHOWN_FROM else "?"


def _abridged(analysis: Analysis, span: Span, kept: tuple[int, int]) -> str:
    text, (head, tail) = mended(analysis.text, span, analysis.artifacts), kept
    if len(text) <= head + tail + 30:
        return text
    return f"{text[:head].rpartition(' ')[0]} … {text[-tail:].partition(' ')[2]}"
