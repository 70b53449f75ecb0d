"""Finding the paragraphs of text that has lost its paragraph breaks, so that turns stand apart.

A break goes wherever novels that do have breaks usually put one: between two speeches, before a
speech with a tag of its own, and after a speech or its tag when narration follows.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from kowairo.book import Span
from kowairo.patterns import regex
from kowairo.readers.blocks import Block, BlockKind
from kowairo.readers.headings import RUN_IN_HEADING

_STOP = r"[.,!?;:…—–-][_*]?"
_DOUBLE = regex(r'(?P<open>[“«]|(?<![^\s(—])"(?=\S))|(?<![\s(])["”»]')
_SINGLE = regex(r"(?P<open>(?<![^\s(—])['‘](?=[A-Z_*]|(?<=,\s.)\w))|(?<=[.,!?;:…—–_*-])['’]")
_DOUBLE_END, _SINGLE_END = (regex(rf"{_STOP}[{marks}]\s") for marks in ('"”»', "'’"))
_ADJACENT = regex(r"""[.!?…—](?:["”’'»]\s+["“‘'«]|”“|"")[A-Z]""")
_DELETED_BREAK = regex(
    r"""(?<=[a-z]{2}[.!?:])(?=“|"?[A-Z][a-z ’'])|"""
    r"""(?<=[.!?…—]["”])(?=["“][A-Z])|(?<=[.!?…—]”)(?=[A-Z])"""
)
"""Where line ends were deleted, no space follows the end of a paragraph."""
_ENDS_IN_STOP = regex(rf"""{_STOP}['’"”]?\s*$""")
# A capital and at most two more letters before a full stop are an initial or a title.
_SENTENCE_END = regex(
    r"""(?:[!?]|(?<!\b[A-HJ-Z])(?<!\b[A-Z][a-z])(?<!\bMrs)\.)[)_*]*\s+(?![a-z\s])"""
)
_NAMED_TAG = regex(r"\s*(?:[A-Z][\w.]*\s+){1,3}(?:said|says|say|(?:ask|cri|repli|call)(?:ed|s)?)\b")
_RESUMED = regex(r""",["”’'»] [^"“”«.!?]{3,80}[,;] ["“‘'«]""")
_LONGEST_PARAGRAPH = 5000
_RUN_ON_SHARE = 0.25
_MANY_SPEECHES = 20


class _Speech(NamedTuple):
    start: int
    end: int
    """With its marks."""
    stop: str
    is_tagged: bool


def separate(text: str, blocks: list[Block]) -> list[Block]:
    """Split the paragraphs that hold several people's turns, where that is how the text is set."""
    paragraphs = [block for block in blocks if block.role is BlockKind.PARAGRAPH]
    run_on = {block for block in paragraphs if _is_run_on(text, block.span)}
    size, total = (sum(b.span.end - b.span.start for b in some) for some in (run_on, paragraphs))
    # Where the other paragraphs are whole, a short run of speeches is the voices of a crowd.
    if size > total * _RUN_ON_SHARE:
        run_on = set(paragraphs)
    else:
        run_on = {b for b in run_on if len(_ADJACENT.findall(text, *b.span)) > _MANY_SPEECHES}
    resumes = bool(run_on and _RESUMED.search(text))
    return [part for b in blocks for part in (_split(text, b, resumes) if b in run_on else [b])]


def _is_run_on(text: str, span: Span) -> bool:
    if _ADJACENT.search(text, *span):
        return True
    is_long = span.end - span.start > _LONGEST_PARAGRAPH
    return is_long and sum(s.is_tagged for s in _speeches(text, span)) > _MANY_SPEECHES


def _split(text: str, block: Block, resumes: bool) -> Iterator[Block]:
    start, end = block.span
    cuts = {
        edge for heading in RUN_IN_HEADING.finditer(text, start, end) for edge in heading.span(1)
    }
    adjacent = _ADJACENT.findall(text, start, end)
    if 2 * sum(len(found.split()) == 1 for found in adjacent) > len(adjacent):
        cuts.update(_deleted_breaks(text, block.span))
    else:
        for speech, following in pairwise([None, *_speeches(text, block.span), None]):
            gap = Span(speech.end if speech else start, following.start if following else end)
            cuts.update(_breaks(text, gap, speech, following, resumes))
    for first, last in pairwise(sorted({start, *cuts, end})):
        piece = text[first:last]
        if words := piece.strip():
            first += len(piece) - len(piece.lstrip())
            yield block._replace(span=Span(first, first + len(words)))
            block = Block(block.span)


def _deleted_breaks(text: str, span: Span) -> Iterator[int]:
    cut = span.start
    for found in _DELETED_BREAK.finditer(text, *span):
        at = found.start()
        closes_speech = text[at] == '"' and text.count('"', cut, at) % 2 == 1
        cut = at + closes_speech
        yield cut


def _speeches(text: str, span: Span) -> Iterator[_Speech]:
    is_single = len(_SINGLE_END.findall(text, *span)) > len(_DOUBLE_END.findall(text, *span))
    start = None
    for mark in (_SINGLE if is_single else _DOUBLE).finditer(text, *span):
        before = text[max(span.start, mark.start() - 4) : mark.start()]
        stop = _ENDS_IN_STOP.search(before)
        if mark["open"]:
            if start is not None and stop and stop[0][0] in ".!?":
                yield _Speech(start, mark.start(), ".", False)  # It goes on in the next paragraph.
            elif start is not None and is_single:
                continue
            start = mark.start()
        elif start is not None:
            if stop:
                after = text[mark.end() : min(span.end, mark.end() + 60)]
                is_tagged = stop[0][0] == "," or after.lstrip()[:1].islower()
                is_tagged = is_tagged or (stop[0][0] != "." and bool(_NAMED_TAG.match(after)))
                yield _Speech(start, mark.end(), stop[0][0], is_tagged)
            start = None


def _breaks(
    text: str, gap: Span, before: _Speech | None, after: _Speech | None, resumes: bool
) -> Iterator[int]:
    """Yield the paragraph breaks in the narration between two speeches.

    A speech after a tag is most often the same turn, if the author ever `resumes` one so.
    """
    if not gap.of(text).strip():
        if before and before.stop != ",":
            yield gap.end
        return
    ends = [stop.end() for stop in _SENTENCE_END.finditer(text, *gap)]
    is_tag = bool(before and before.is_tagged)
    if before and not is_tag:
        yield gap.start
    elif before and ends and ends[0] < gap.end:
        yield ends[0]
    if after and ends and ends[-1] == gap.end:
        is_answer = bool(before and is_tag and (before.stop == "?" != after.stop or not resumes))
        if after.is_tagged or is_answer or len(ends) > 1 + is_tag:
            yield gap.end
