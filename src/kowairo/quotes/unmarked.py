"""Speech with no quotation marks: after a dash, or after a speaker's name in a play."""

import re
from collections import Counter
from collections.abc import Sequence

from kowairo.book import Span
from kowairo.english import lexicon
from kowairo.english.sentences import ABBREVIATION
from kowairo.patterns import regex
from kowairo.quotes import tags
from kowairo.quotes.marks import Piece, trimmed

_DASH = r"(?:[—―–]|--?)(?![—―–-])[^\S\n]*(?=[^\W\d]|[.…‘'*¿¡])"
_OPENING = regex(_DASH)
_NEXT_TURN = regex(rf"(?<=[.!?:…])[^\S\n]*\n[^\S\n]*{_DASH}(?![a-z])")
# Some books fence the tag with dashes too: —Not yet —said Nora—. Wait.
_FENCED_TAG = regex(r"\s*[—―–]\s*(?=[a-zA-Z])[^—―–]{3,120}(?:[—―–][.,;:]?|$)")


def votes(text: str, paragraphs: Sequence[Span]) -> int:
    """Count the paragraphs that read as dash dialogue, and not as items of a list."""
    dashed = [p for p in paragraphs if _OPENING.match(text, *p) and tags.ends_in_stop(text, p)]
    if all(text[p.start] == "-" for p in dashed) and not any(
        len(spans := _speech(text, p)) > 1 or (spans and spans[0].end < p.end) for p in dashed
    ):
        return 0
    return len(dashed)


def find_dashed(text: str, paragraph: Span) -> list[list[Piece]]:
    """Return a paragraph's turns, of which it has several only where its lines each start one."""
    starts = [m.end() for m in _NEXT_TURN.finditer(text, *paragraph)]
    ends = [m.start() for m in _NEXT_TURN.finditer(text, *paragraph)] + [paragraph.end]
    if opening := _OPENING.match(text, *paragraph):
        starts.insert(0, opening.end())
    else:
        ends.pop(0)
    turns = (_speech(text, Span(*turn)) for turn in zip(starts, ends, strict=True))
    return [[Piece(span) for span in turn] for turn in turns if turn]


def _speech(text: str, turn: Span) -> list[Span]:
    spans, start = [], turn.start
    for fence in _FENCED_TAG.finditer(text, turn.start + 1, turn.end):
        if tags.follows(text, Span(start, fence.start()), turn):
            spans += tags.split(text, Span(start, fence.start()))
            start = fence.end()
    return spans + tags.split(text, Span(start, turn.end))


_LETTER = r"(?:[^\W_]|[\u0300-\u036f])"
_WORD = rf"(?:{ABBREVIATION}|(?:\d\w\w|[A-ZÀ-Þ]{_LETTER}*)(?:['’-]{_LETTER}+)*)"
_LABEL = regex(
    rf"[_*]*(?P<name>{_WORD}(?:[^\S\n](?:{_WORD}|of|the|de|and)){{0,4}})[_*]*"
    r"(?P<mark>[^\S\n]*[.:][_*]*(?=\s|$|[—(\[])|(?=[^\S\n]*[_*]*[(\[])|[^\S\n]*(?=\n|$))"
)
_DIRECTION = regex(r"[_*]*(?:\[[^\[\]]*(?:\]|$)|\([^()]*\))[_*]*[.:]?")
_DIRECTED = regex(r"[^\S\n]*[_*]*(?:\[[^\[\]]*\]|\([^()]*\))[_*]*(?:[.:]|\s+[A-Z])")
_LINE_START = regex(r"^[^\S\n]*(?=\S)", re.M)
_STAGE = regex(r"[_*\[(]|(?:Enter|Re-enter|Exit|Exeunt|ACT|SCENE|Scene|CURTAIN|Curtain)\b")


def find_play(text: str, paragraphs: Sequence[Span]) -> dict[int, list[list[Piece]]]:
    """Return the turns in each of a chapter's paragraphs, if the chapter is set as a play."""
    labels = [_labels(text, paragraph) for paragraph in paragraphs]
    names = Counter(label["name"].casefold() for found in labels for label in found)
    sure = {
        label["name"].casefold()
        for found in labels
        for label in found
        if label["name"].isupper() or ":" in label["mark"] or names[label["name"].casefold()] > 1
    }
    labels = [[label for label in found if label["name"].casefold() in sure] for found in labels]
    turns = sum(map(len, labels))
    if turns < 3 or len(sure) < 2 or turns == len(sure) or turns < len(paragraphs) / 4:
        return {}
    if _is_prose(text, paragraphs, labels):
        return {}
    result: dict[int, list[list[Piece]]] = {}
    speaker, spoken = None, False
    for index, (paragraph, found) in enumerate(zip(paragraphs, labels, strict=True)):
        if not found and (speaker is None or (_STAGE.match(text, *paragraph) and spoken)):
            result[index] = []
            continue
        cuts = [label.start() for label in found] + [paragraph.end]
        parts: list[tuple[re.Match[str] | None, Span]] = [(None, Span(paragraph.start, cuts[0]))]
        parts += [
            (label, Span(label.end(), end)) for label, end in zip(found, cuts[1:], strict=True)
        ]
        result[index] = []
        for label, part in parts:
            if label:
                speaker, spoken = Span(*label.span("name")), False
            if speaker and (spans := without_directions(text, part, _DIRECTION)):
                result[index].append([Piece(span, spoken, speaker) for span in spans])
                spoken = True
    return result


def _direction(text: str, label: re.Match[str]) -> str:
    """Return the direction that follows a label, with the mark after it."""
    return found[0] if (found := _DIRECTED.match(text, label.end())) else ""


def _is_prose(text: str, paragraphs: Sequence[Span], labels: list[list[re.Match[str]]]) -> bool:
    """Whether labels with colons are only messages or a status screen, with narration between."""
    every = [label for found in labels for label in found]
    if 2 * sum(":" in (label["mark"] or _direction(text, label)) for label in every) < len(every):
        return False
    labelled = [p for p, found in zip(paragraphs, labels, strict=True) if found]
    finished = sum(tags.ends_in_stop(text, p) or text[p.end - 1] in ")]" for p in labelled)
    if 2 * finished < len(labelled):
        return True
    if all(label["name"].isupper() for label in every):
        return False
    # A name that has a paragraph to itself is followed by its speech, and not by narration.
    alone = sum(text[p.end - 1] == ":" for p in labelled)
    directions = sum(bool(_STAGE.match(text, *p)) for p in paragraphs)
    return len(paragraphs) - len(labelled) - alone - directions > len(paragraphs) / 10


def _labels(text: str, paragraph: Span) -> list[re.Match[str]]:
    """Find the label that opens a paragraph, and any in capitals that open its later lines."""
    found = []
    for line in _LINE_START.finditer(paragraph.of(text)):
        label = _LABEL.match(text, paragraph.start + line.end(), paragraph.end)
        if label is None or not _is_name(label["name"]):
            continue
        marked = bool(label["mark"].strip())
        if line.start() == 0:
            alone = label.end() == paragraph.end
            is_directed = _DIRECTED.match(text, label.end(), paragraph.end)
            if label["name"].isupper() or is_directed or (marked and not alone):
                found.append(label)
        elif marked and (label["name"].isupper() or ":" in label["mark"]):
            found.append(label)
    return found


def _is_name(name: str) -> bool:
    words = name.casefold().split()
    if words[0] in ("act", "scene", "book", "chapter", "part", "enter") or re.fullmatch(
        "[ivxlc]+", words[0]
    ):
        return False
    if words[-1] in lexicon.ABBREVIATIONS:
        return False
    is_common = all(
        w in lexicon.COMMON_WORDS or w in lexicon.FIELD_NAMES or w == "p" for w in words
    )
    return not is_common or words in (["all"], ["both"])


def without_directions(text: str, part: Span, directions: re.Pattern[str]) -> list[Span]:
    """Return the spoken parts of a turn."""
    spans, start = [], part.start
    for direction in directions.finditer(text, *part):
        spans.append(Span(start, direction.start()))
        start = direction.end()
    spans.append(Span(start, part.end))
    kept = (trimmed(text, span) for span in spans)
    return [span for span in kept if span and any(c.isalnum() for c in span.of(text))]
