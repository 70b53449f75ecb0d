"""Speech in a Japanese book: any marks, even mismatched ones, and plays."""

from collections import Counter
from collections.abc import Iterator, Sequence

from kowairo.analysis import Quote
from kowairo.book import Book, Span
from kowairo.patterns import regex
from kowairo.quotes import unmarked
from kowairo.quotes.marks import trimmed

_CLOSER = {"「": "」", "｢": "｣", "『": "』", "“": "”", "〝": "〟", '"': '"', "＂": "＂"}
_OPENERS = "".join(_CLOSER)
_ESCAPED = "&quot;"
"""Some translation services leave this for a straight mark."""
MARK = regex(f"[{_OPENERS}{''.join(_CLOSER.values())}]|{_ESCAPED}")
_STRAIGHT = '"＂'
_STOP = regex("[。．！？!?…―]")
_LAST_SENTENCE = regex("(?<![^。！？!?])[^。！？!?]+[。！？!?]*$")
_AS_NOUN = regex(
    "[をのがはにでもやへだ]|な[るのどん]|から|より|こそ|という[^。と]|といふ[^。と]|と[呼書題称名]"
)
_SPOKEN = regex("(?:[よねわぞぜさかなだたいて]|です|ます|ません|う)$|、")
_SUBJECT = regex("[^。、]{1,12}[はがも]")
_LABEL = regex(r"([^\s「」『』（）()。、！？：:]{1,14})(?:[\u3000：:]\s*|(?=（))")
_DIRECTION = regex(r"（[^（）]*）。?|\([^()]*\)|〔[^〔〕]*〕|［[^［］]*］")
_LOOK_AHEAD = 40
_REACH = 400
"""How far a mark's partner is sought."""


def find(book: Book) -> list[Quote]:
    """Return a quote for each marked speech in each paragraph, and each turn of a play."""
    turns = _turns(book.text, book.paragraphs)
    if turns:
        return turns
    return [quote for part in book.paragraphs_by_chapter() for quote in _marked(book.text, part)]


def inner(text: str, speech: Span) -> list[Span]:
    """Return what is quoted as speech within a speech."""
    return [s for s, _ in _scan(text, speech, "") if _is_speech(text, s, speech)]


def is_unclosed(text: str, quote: Quote) -> bool:
    """Whether no mark shows where a speech ends, so that narration may follow within it."""
    after = text[quote.end : quote.end + 10].lstrip(" \u3000")
    is_closed = MARK.match(after) and not after.startswith(("「", "『", "“"))
    return quote.label is None and not is_closed


def sounds_spoken(words: str) -> bool:
    """Whether words have the punctuation or the ending of a sentence."""
    return bool(_STOP.search(words) or _SPOKEN.search(words))


def _marked(text: str, paragraphs: Sequence[Span]) -> Iterator[Quote]:
    left_open = ""
    for index, paragraph in enumerate(paragraphs):
        resumes = text[paragraph.start] == left_open
        ahead = paragraphs[index : index + _LOOK_AHEAD]
        carried = left_open if left_open and not resumes and _closes(text, ahead, left_open) else ""
        found = list(_scan(text, paragraph, carried))
        for number, (span, _) in enumerate(found):
            continued = number == 0 and (resumes or bool(carried))
            if continued or _is_speech(text, span, paragraph):
                yield Quote(spans=(span,), continued=continued)
        left_open = found[-1][1] if found else ""


def _closes(text: str, paragraphs: Sequence[Span], opener: str) -> bool:
    """Whether a closing mark comes before any new opening one."""
    start, end = paragraphs[0].start, paragraphs[-1].end
    closing = text.find(_CLOSER[opener], start, end)
    return opener not in _STRAIGHT and closing >= 0 and text.find(opener, start, closing) < 0


def _scan(text: str, paragraph: Span, carried: str) -> Iterator[tuple[Span, str]]:
    """Yield the outermost quotations, each with its opening mark if it is left open."""
    opener, start, depth = carried, paragraph.start, 0
    for match in MARK.finditer(text, *paragraph):
        mark, at = match[0].replace(_ESCAPED, '"'), match.start()
        words = None
        if not opener:
            if mark in _OPENERS and match.end() < paragraph.end:
                opener = mark
            elif last := _LAST_SENTENCE.search(text[max(start, at - _REACH) : at]):
                words = Span(at - len(last[0]), at)
        elif mark == _CLOSER[opener] and depth:
            depth -= 1
            continue
        elif mark == _CLOSER[opener]:
            words, opener = Span(start, at), ""
        else:
            ahead = text[at + 1 : min(at + _REACH, paragraph.end)]
            if mark == opener and ahead.count(_CLOSER[opener]) > ahead.count(opener) + depth + 1:
                depth += 1
                continue
            if mark != opener and not _stands_in(mark, opener, text[start:at], ahead):
                continue
            words, opener, depth = Span(start, at), opener if mark == opener else "", 0
        if words and (span := trimmed(text, words)):
            yield span, ""
        start = match.end()
    if opener and (span := trimmed(text, Span(start, paragraph.end))):
        yield span, opener


def _stands_in(mark: str, opener: str, before: str, ahead: str) -> bool:
    """Whether a mark of another kind closes a quotation, as machines often have it do."""
    ahead = ahead.partition(opener)[0]
    if _CLOSER[opener] in ahead:
        return False
    if mark in _STRAIGHT:
        return mark not in before and ahead.count(mark) % 2 == 0
    return mark in "」”" and {"」": "「", "”": "“"}[mark] not in before


def _is_speech(text: str, span: Span, paragraph: Span) -> bool:
    """Tell speech from a title or a scare quote, which the sentence uses as a noun."""
    words, after = span.of(text), text[span.end + 1 : min(span.end + 16, paragraph.end)]
    if not after or _STOP.search(words):
        return True
    if after[0] in "、・『" and len(words) < 12 and span.start > paragraph.start + 1:
        return sounds_spoken(words)
    if not _AS_NOUN.match(after):
        return True
    return sounds_spoken(words) and bool(after[0] == "と" or _SUBJECT.match(after))


def _turns(text: str, paragraphs: Sequence[Span]) -> list[Quote]:
    """Return the turns of a play, each of which starts with a name and a space or a colon."""
    labels = [_LABEL.match(text, *paragraph) for paragraph in paragraphs]
    names = Counter(label[1] for label in labels if label)
    recurring = [count for count in names.values() if count > 1]
    if len(recurring) < 2 or sum(recurring) < len(paragraphs) * 0.4:
        return []
    turns = []
    for paragraph, label in zip(paragraphs, labels, strict=True):
        if label and (names[label[1]] > 1 or label[0].endswith("\u3000")):
            rest = Span(label.end(), paragraph.end)
            if rest.of(text).startswith("「") and rest.of(text).endswith("」"):
                rest = Span(rest.start + 1, rest.end - 1)
            if spans := unmarked.without_directions(text, rest, _DIRECTION):
                turns.append(Quote(spans=tuple(spans), label=Span(*label.span(1))))
    return turns
