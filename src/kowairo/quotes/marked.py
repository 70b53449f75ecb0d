"""Speech in quotation marks: the book's convention, and speeches of several paragraphs."""

from collections import Counter
from collections.abc import Sequence

from kowairo.book import Span
from kowairo.patterns import regex
from kowairo.quotes import tags
from kowairo.quotes.marks import STYLES, Marked, Piece, QuoteStyle, scan

_OPENERS = regex(f"[{''.join(style.opening for style in STYLES)}]")
_LOOK_AHEAD = 8


def votes(text: str, paragraphs: Sequence[Span]) -> Counter[QuoteStyle]:
    """Count, for each style, the paragraphs whose first quotation is a whole speech in it."""
    counts: Counter[QuoteStyle] = Counter()
    for paragraph in paragraphs:
        if (first := _first_speech(text, paragraph)) is not None:
            counts[first] += 1
    return counts


def find(text: str, paragraphs: Sequence[Span], usual: QuoteStyle) -> list[list[Piece]]:
    """Return each paragraph's speech."""
    result: list[list[Piece]] = []
    style, left_open = usual, False
    for index, paragraph in enumerate(paragraphs):
        resumes = left_open and text[paragraph.start] in style.opening
        unmarked = left_open and not resumes and _closes_soon(text, paragraphs, index, style)
        if not (resumes or unmarked):
            style = _style_of(text, paragraph, usual)
        marked = scan(text, paragraph, style, inside=unmarked)
        if marked and resumes:
            resumes = not _was_slip(text, paragraphs, result, marked[0])
        pieces: list[Piece] = []
        for number, quotation in enumerate(marked):
            goes_on = number == 0 and (resumes or unmarked)
            previous = pieces[-1].span if pieces else None
            if goes_on or tags.is_speech(text, quotation, paragraph, previous):
                spans = [quotation.span]
                if not quotation.closed and not goes_on:
                    spans = _before_tag(text, quotation.span, paragraphs, index, style)
                pieces += [Piece(span, continued=goes_on) for span in spans]
        left_open = bool(pieces) and pieces[-1].span.end == paragraph.end
        result.append(pieces)
    return result


def _first_speech(text: str, paragraph: Span) -> QuoteStyle | None:
    marks = set(_OPENERS.findall(text, *paragraph))
    firsts = [
        (found[0].span.start, style)
        for style in STYLES
        if not marks.isdisjoint(style.opening)
        and (found := [m for m in scan(text, paragraph, style) if m.opened])
        and (found[0].closed or found[0].span.start == paragraph.start + 1)
    ]
    return min(firsts)[1] if firsts else None


def _style_of(text: str, paragraph: Span, usual: QuoteStyle) -> QuoteStyle:
    """Keep to the usual style, unless the paragraph plainly speaks in another."""
    first = _OPENERS.search(text, *paragraph)
    if first is None or first[0] in usual.opening:
        return usual
    style = _first_speech(text, paragraph) or usual
    if style is usual:
        return usual
    quotation = scan(text, paragraph, style)[0]
    whole = quotation.span.start == paragraph.start + 1 and tags.ends_in_stop(text, quotation.span)
    is_tagged = tags.follows(text, quotation.span, paragraph)
    return style if quotation.closed and (whole or is_tagged) else usual


def _closes_soon(text: str, paragraphs: Sequence[Span], index: int, style: QuoteStyle) -> bool:
    """Whether an open speech runs on, with no new opening mark, to a closing one."""
    for paragraph in paragraphs[index : index + _LOOK_AHEAD]:
        if any(m.opened for m in scan(text, paragraph, style)[:1]):
            return False
        first = scan(text, paragraph, style, inside=True)[:1]
        if first and first[0].closed:
            return tags.ends_in_stop(text, first[0].span)
    return False


def _was_slip(
    text: str, paragraphs: Sequence[Span], found: list[list[Piece]], first: Marked
) -> bool:
    """Whether the last paragraph only lacks its closing mark, and a new speaker has begun."""
    last, index = found[-1][-1], len(found)
    tag = Span(first.span.end, min(paragraphs[index].end, first.span.end + 50))
    if (
        last.continued
        or not (first.closed and tags.follows(text, first.span, tag))
        or tags.resumes(text, tag)
    ):
        return False
    speaker = tags.subject_words(tag.of(text))

    def tagged(number: int) -> set[str]:
        edges = [
            paragraphs[number].start,
            *(e for piece in found[number] for e in piece.span),
            paragraphs[number].end,
        ]
        return tags.subject_words(
            " ".join(text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        )

    if own := tagged(index - 1):
        return own.isdisjoint(speaker)
    # With no tag of its own, it is a turn between two of this speaker's.
    return index > 1 and bool(found[-2]) and not tagged(index - 2).isdisjoint(speaker)


def _before_tag(
    text: str, span: Span, paragraphs: Sequence[Span], index: int, style: QuoteStyle
) -> list[Span]:
    """End a speech whose closing mark is missing at its tag, unless it is a long story."""
    goes_on = index + 1 < len(paragraphs) and text[paragraphs[index + 1].start] in style.opening
    if goes_on and span.end == paragraphs[index].end and span.end - span.start > 200:
        return [span]
    if any(text.find(mark, *span) >= 0 for mark in '"“‘'):
        return [span]
    return tags.split(text, span)[:1]
