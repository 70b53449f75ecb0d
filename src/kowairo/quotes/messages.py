"""Text messages and chat logs inside prose: "Ingrid: on my way".

Status screens, letterheads and lists have the same shape ("Level: 4"), so a line is a message only
if its label is a person's, or takes turns with others in what reads as talk.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from kowairo.book import Span
from kowairo.english import lexicon
from kowairo.english.sentences import FULL_STOP
from kowairo.patterns import regex
from kowairo.quotes import tags
from kowairo.quotes.marks import Piece, trimmed
from kowairo.quotes.unmarked import without_directions

_CLOCK = r"\d\d?[:.]\d\d(?::\d\d)?(?:\s?[AaPp]\.?[Mm]\.?)?"
_TIME = rf"(?:[\[(][^\n\])]{{0,24}}?{_CLOCK}[\])]|(?:[\d/.-]{{6,10}},? )?{_CLOCK})"
_NAME = r"[^\W\d_][\w.'’-]{0,30}(?: [^\W_][\w.'’-]{0,20}){0,2}(?<!_)"
_LINE = regex(
    rf"[_*>\s]*+(?:{_TIME}[ ,–—-]*+)?[_*]*+(?:[<\[]@?(?P<fenced>{_NAME})(?:>:?|\]:)"
    rf"|@?(?P<name>{_NAME})[_*]*+(?:,? ?{_TIME}| \([^()\n]{{1,20}}\))?[_*]*+ ?:)"
    r"[_*]*+[^\S\n]++(?=\S)"
)
_ATTACHMENT = regex(r"\[[^\[\]]*\]|^\([^()]*\)")
_SHORTEST_WRAP, _LONGEST_WRAP = 55, 100
# A line too short to have been wrapped, above one that starts a sentence.
_NARRATION = regex(rf"^.{{1,{_SHORTEST_WRAP}}}(?=\n\s*[A-Z\"“‘])", re.M)
_LINE_END = regex(rf"(?:{FULL_STOP}|[:…\"”])\s*$")
_WORD = regex(r"[^\W\d_]+")
_OWN_LABELS = frozenset(["me", "you", "unknown", "unknown number"])
_MESSAGING = regex(
    r"\b(?:phone|screen|text(?:s|ed|ing)?|messag\w+|chat|buzzed|pinged|vibrated|typ(?:ed|ing))\b",
    re.I,
)
_FIRST_PERSON = regex(r"\b(?:i|im|me|my)\b", re.I)
_NEARBY = 300
_QUOTED = regex(r"[\"“][^\"“”]+[\"”]|['‘].+['’](?=\s*$)", re.S)


class Log(NamedTuple):
    """The messages of one paragraph, and the stretch that holds them and their labels."""

    span: Span
    turns: list[list[Piece]]


class _Line(NamedTuple):
    paragraph: int
    label: Span
    name: str
    start: int
    message: Span


def find(text: str, paragraphs: Sequence[Span]) -> dict[Span, Log]:
    """Return the messages of each paragraph that has any."""

    @cache
    def is_person(name: str) -> bool:
        return _is_person(text, name)

    runs = list(_runs(text, paragraphs))
    senders = {line.name for run in runs if _is_exchange(text, run, is_person) for line in run}
    found: dict[Span, Log] = {}
    for run in runs:
        for line in run:
            if line.name in senders or _is_lone_message(text, line, is_person):
                spans = without_directions(text, line.message, _ATTACHMENT) or [line.message]
                paragraph = paragraphs[line.paragraph]
                (start, _), turns = found.get(paragraph, (Span(line.start, 0), []))
                turns.append([Piece(span, label=line.label) for span in spans])
                found[paragraph] = Log(Span(start, line.message.end), turns)
    return found


def _runs(text: str, paragraphs: Sequence[Span]) -> Iterator[list[_Line]]:
    """Yield the labelled lines, in runs that at most one paragraph of narration interrupts."""
    run: list[_Line] = []
    for index, paragraph in enumerate(paragraphs):
        lines = _lines(text, paragraph, index)
        if lines and run and index > run[-1].paragraph + 2:
            yield run
            run = []
        run += lines
    if run:
        yield run


def _lines(text: str, paragraph: Span, index: int) -> list[_Line]:
    words = paragraph.of(text)
    if ":" not in words and ">" not in words:
        return []
    labels: list[re.Match[str]] = []
    at, may_start, quoted = paragraph.start, True, 0
    for line in words.split("\n"):
        label = _LINE.match(text, at, at + len(line)) if labels or may_start else None
        if label and _is_label(label["fenced"] or label["name"]):
            labels.append(label)
        at += len(line) + 1
        # In wrapped prose any word may come to stand first on a line.
        quoted += sum(map(line.count, '"“”'))
        is_last = line.endswith(":") or not _SHORTEST_WRAP < len(line) <= _LONGEST_WRAP
        may_start = is_last and bool(_LINE_END.search(line)) and quoted % 2 == 0
    if not labels:
        return []
    narration = _NARRATION.search(text, labels[-1].start(), paragraph.end)
    ends = [
        *(label.start() for label in labels[1:]),
        narration.end() if narration else paragraph.end,
    ]
    lines = []
    for label, end in zip(labels, ends, strict=True):
        name = Span(*label.span("fenced" if label["fenced"] else "name"))
        if message := trimmed(text, _unwrapped(text, label.end(), end)):
            lines.append(_Line(index, name, name.of(text), label.start(), message))
    return lines


def _unwrapped(text: str, start: int, end: int) -> Span:
    """Return a message, which ends at its closing quotation mark if it has one."""
    quoted = _QUOTED.match(text, start, end)
    return Span(start + 1, quoted.end() - 1) if quoted else Span(start, end)


def _is_label(name: str) -> bool:
    words = name.casefold().split()
    if " ".join(words) in _OWN_LABELS:
        return True
    if len(words) > 1 and not all(word[0].isupper() for word in name.split()):
        return False
    return lexicon.FIELD_NAMES.isdisjoint(words) and not lexicon.COMMON_WORDS.issuperset(words)


def _is_person(text: str, name: str) -> bool:
    first = name.casefold().split()[0].rstrip(".")
    if name.casefold() in _OWN_LABELS or first in lexicon.GIVEN_NAMES:
        return True
    if not name[0].isupper():
        return False
    return first in lexicon.KIN_NOUNS or first in lexicon.TITLES or tags.names(text, name.title())


def _is_talk(message: str) -> bool:
    """Whether words read as something said, and not as a value or a description."""
    words = _WORD.findall(message)
    if not words or not message.strip("_*")[:1].isalpha():
        return tags.is_personal(message)
    if tags.is_personal(message) or message.endswith(("?", "!")):
        return True
    is_list = all(word[0].isupper() for word in words) and not message.endswith(".")
    return not is_list and words[0].lower() not in lexicon.DETERMINERS


def _is_exchange(text: str, run: list[_Line], is_person: Callable[[str], bool]) -> bool:
    names = Counter(line.name for line in run)
    if len(run) < 2 or 2 * sum(_is_talk(line.message.of(text)) for line in run) < len(run):
        return False
    if len(names) > 1 and 2 * sum(n for n in names.values() if n > 1) > len(run):
        return any(map(is_person, names)) or any(
            tags.is_personal(line.message.of(text)) or _is_announced(text, line) for line in run
        )
    people = sum(map(is_person, names))
    return 2 * people >= len(names) and any(_stands_alone(text, line) for line in run)


def _is_lone_message(text: str, line: _Line, is_person: Callable[[str], bool]) -> bool:
    """Whether a line is a known person's message, or says "I" just after a phone has buzzed."""
    if not _stands_alone(text, line):
        return False
    is_own_words = _is_announced(text, line) and _FIRST_PERSON.search(line.message.of(text))
    return bool(is_own_words) or is_person(line.name)


def _is_announced(text: str, line: _Line) -> bool:
    return bool(_MESSAGING.search(text, max(0, line.start - _NEARBY), line.start))


def _stands_alone(text: str, line: _Line) -> bool:
    """Whether a line is plainly a message, even with no other near it."""
    message = line.message.of(text)
    if len(message) > _NEARBY:
        return False
    if _is_announced(text, line):
        return True
    is_typed = message[0].islower() and not message.endswith(".")
    return _is_talk(message) and (is_typed or tags.is_personal(message) or message[-1] in "?!")
