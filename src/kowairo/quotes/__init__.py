"""Finding the speech in a book, whatever its convention."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kowairo.analysis import Quote
from kowairo.book import Book, Reflowed, Span, overlapping
from kowairo.english.sentences import SENTENCE_END
from kowairo.quotes import japanese, marked, messages, tags, unmarked
from kowairo.quotes.marks import DOUBLE, Piece, QuoteStyle, trimmed

_SAMPLE = 40


def find_quotes(book: Book) -> list[Quote]:
    """Return a book's quotes in reading order, with no speakers yet."""
    if book.language == "ja":
        return japanese.find(book)
    reflowed = Reflowed(book)
    text = reflowed.text
    chapters = [list(chapter.values()) for chapter in reflowed.paragraphs_by_chapter()]
    votes = [marked.votes(text, part[:: len(part) // _SAMPLE + 1]) for part in chapters]
    overall: Counter[QuoteStyle] = sum(votes, Counter())
    usual = max(overall, key=overall.__getitem__, default=DOUBLE)
    quotes: list[Quote] = []
    chat = messages.find(text, [paragraph for part in chapters for paragraph in part])
    for paragraphs, local in zip(chapters, votes, strict=True):
        # A collection may change its convention from one story to the next.
        style = max(local, key=local.__getitem__) if local.total() > 4 > 4 * local[usual] else usual
        quotes += _english(text, paragraphs, marked.find(text, paragraphs, style), chat)
    if book.artifacts:
        return [part for quote in quotes for part in _in_book(book, reflowed, quote)]
    return quotes


def _in_book(book: Book, reflowed: Reflowed, quote: Quote) -> Iterator[Quote]:
    """Move a quote from the reflowed text to the book's, and cut it where a page ends."""
    spans = [reflowed.original_span(span) for span in quote.spans]
    quote = replace(quote, label=quote.label and reflowed.original_span(quote.label))
    for page in overlapping(book.paragraphs, Span(spans[0].start, spans[-1].end)):
        cut = (Span(max(start, page.start), min(end, page.end)) for start, end in spans)
        if own := tuple(kept for span in cut if (kept := trimmed(book.text, span))):
            artifacts = overlapping(book.artifacts, Span(own[0].start, own[-1].end))
            yield replace(quote, spans=own, artifacts=tuple(artifacts))
            quote = replace(quote, continued=True)


def _english(
    text: str, paragraphs: Sequence[Span], found: list[list[Piece]], chat: dict[Span, messages.Log]
) -> Iterator[Quote]:
    leading = sum(
        bool(pieces) and pieces[0].span.start - paragraph.start < 3
        for paragraph, pieces in zip(paragraphs, found, strict=True)
    )
    play = unmarked.find_play(text, paragraphs) if leading < len(paragraphs) / 5 else {}
    dashed = unmarked.votes(text, paragraphs) > leading / 2
    for index, (paragraph, pieces) in enumerate(zip(paragraphs, found, strict=True)):
        if play:
            turns = play[index]
        elif log := chat.get(paragraph):
            before = [piece for piece in pieces if piece.span.end <= log.span.start]
            after = [piece for piece in pieces if piece.span.start > log.span.end]
            turns = _turns(text, before, paragraph) + log.turns + _turns(text, after, paragraph)
        elif not (dashed and (turns := unmarked.find_dashed(text, paragraph))):
            turns = _turns(text, pieces, paragraph)
        for turn in turns:
            spans = tuple(piece.span for piece in turn)
            yield Quote(spans=spans, continued=turn[0].continued, label=turn[0].label)


def _turns(text: str, pieces: list[Piece], paragraph: Span) -> list[list[Piece]]:
    """Gather the pieces of speeches that a tag or an action breaks."""
    turns: list[list[Piece]] = []
    for piece in pieces:
        if turns and _same_speech(text, turns[-1][-1].span, piece.span, paragraph):
            turns[-1].append(piece)
        else:
            turns.append([piece])
    return turns


def _same_speech(text: str, first: Span, second: Span, paragraph: Span) -> bool:
    gap = text[first.end + 1 : second.start - 1].strip()
    if not any(c.isalpha() for c in gap):
        return False
    breaks = len(SENTENCE_END.findall(gap))
    if text[second.start].islower() and not breaks:
        return True
    if breaks or (text[second.end - 1] != "." and tags.follows(text, second, paragraph)):
        return False
    is_tag = tags.follows(text, first, paragraph)
    if gap[-1] in ".!?":
        return is_tag or not gap[0].islower() or text[first.end - 1] == ","
    if gap[0].isupper() and text[first.end - 1] in ".!?":
        return False
    return is_tag and not tags.has_second_speaker(gap)
