"""Seeing speech tags ("said Nora") in raw text, to tell speech from what surrounds it."""

import re

from kowairo.book import Span
from kowairo.english import lexicon
from kowairo.english.sentences import ABBREVIATION, FULL_STOP, SENTENCE_END
from kowairo.patterns import regex
from kowairo.quotes.marks import Marked, trimmed

_PAST = "|".join(sorted(v for v in lexicon.SPEECH_VERBS if lexicon.is_finite_verb(v)))
_TITLE = rf"(?:{ABBREVIATION}|[A-Z]\.|uncle|aunt|old|little|young)"
_NAME = rf"(?:{_TITLE}\s+)?[A-ZÀ-Þ][\w\u0300-\u036f’'-]+(?:\s+[A-ZÀ-Þ][\w\u0300-\u036f’'-]+){{0,2}}"
_PHRASE = r"(?:the|a|an|his|her|my|their|one|another)\s+(?:[\w’'-]+\s+){0,3}?[\w’'-]+"
_SUBJECT = rf"(?:he|she|I|they|we|it|someone|somebody|{_NAME}|{_PHRASE})"
_TAG_AFTER = regex(
    rf"[_*]*[\"”’'»«›‹」』]?[\s,—–-]*(?:(?P<verb>[a-z]+)\s+(?:(?:in|on|out|up)\s+)?{_SUBJECT}\b)?"
)
_SUBJECT_FIRST = regex(rf"[_*]*[\"”’'»«›‹」』]?[\s,—–-]*{_SUBJECT}\s+(?:\w+ly\s+|had\s+|would\s+)?")
_RUN_ON_TAG = regex(
    rf"(?:(?<=[,!?…])|(?<=\.\.\.))\s+(?:(?:{_PAST})\s+{_SUBJECT}"
    rf"|(?!I\b){_SUBJECT}\s+(?:\w+ly\s+)?(?:{_PAST}|went\s+on|broke\s+in|put\s+in))\b"
)
_TAG_END = regex(rf"(?:[,:;]|{FULL_STOP})\s+")
_ACTION = regex(r"(?:and\s+)?(?:\w+ing|\w+ly|with|in\s+an?|as|who|while|when|after)\b")
_NARRATED = regex(rf"(?:He|She|They|{_NAME})\s+(?:\w+ly\s+)?(?:\w+ed|took|stood|rose|sat)\b")
_WORD = regex(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_PERSONAL = frozenset(["i", "you", "me", "my", "your", "we", "our", "i'm", "i’m", "we'll", "we’ll"])
_ANSWERS = frozenset(["yes", "no", "oh", "ah", "hello", "thanks", "well"])
_STOPS = frozenset(".,!?;:…—–―-。！？")
_OPENING = "\"“„'‘`«»‹›「『_* \n\xa0\u202f"
_NAMING = frozenset(
    ["called", "call", "calls", "calling", "named", "entitled", "termed", "word", "as"]
)


def ends_in_stop(text: str, span: Span) -> bool:
    return span.of(text).rstrip("_*'’\"”) ")[-1:] in _STOPS


def follows(text: str, span: Span, within: Span) -> bool:
    """Whether a tag comes straight after a quotation."""
    end = min(within.end, span.end + 120)
    inverted = _TAG_AFTER.match(text, span.end, end)
    if inverted and inverted["verb"] in lexicon.TAG_VERBS:
        return True
    subject = _SUBJECT_FIRST.match(text, span.end, end)
    if subject is None:
        return False
    return lexicon.starts_speech_verb([*_WORD.findall(text, subject.end(), end)[:2], "", ""], 0)


def names(text: str, name: str) -> bool:
    """Whether any tag in a text has this name for its subject."""
    for found in re.finditer(re.escape(name), text):
        before = _WORD.findall(text, max(0, found.start() - 20), found.start())[-1:]
        after = _WORD.findall(text, found.end(), found.end() + 20)[:1]
        if text[found.end() : found.end() + 1] != ":" and lexicon.SPEECH_VERBS & {*before, *after}:
            return True
    return False


def is_personal(words: str) -> bool:
    """Whether words have an "I" or a "you", or open as an answer does."""
    found = re.findall("[a-z]+", words.lower())
    return not _PERSONAL.isdisjoint(found) or not _ANSWERS.isdisjoint(found[:1])


def resumes(text: str, tag: Span) -> bool:
    """Whether a tag says that the same speaker is going on."""
    words = _WORD.findall(text, *tag)[:4]
    return not {"continued", "added", "went", "resumed", "concluded", "finished"}.isdisjoint(words)


def subject_words(narration: str) -> set[str]:
    """Return the words of some narration that may say who speaks: names and pronouns."""
    words = (w.lower() for w in _WORD.findall(narration) if w.istitle() or w in ("he", "she"))
    return {
        w
        for w in words
        if w in ("he", "she", "i") or not (w in lexicon.COMMON_WORDS or w in lexicon.TITLES)
    }


def is_speech(text: str, quotation: Marked, paragraph: Span, previous: Span | None) -> bool:
    """Tell speech from scare quotes, titles and cited words. `previous` is the last speech."""
    span = quotation.span
    lead = text[max(paragraph.start, span.start - 80) : span.start].rstrip(_OPENING)
    stopped = ends_in_stop(text, span)
    opens_sentence = not lead or lead[-1] in '.!?"”’»'
    if opens_sentence and stopped:
        return True
    words = _WORD.findall(span.of(text))
    personal = not _PERSONAL.isdisjoint(map(str.lower, words))
    if opens_sentence:
        rest = text[span.end + 1 : min(paragraph.end, span.end + 40)].lstrip()
        runs_on = rest[:1].islower() and not personal and len(words) < 6
        return not runs_on or follows(text, span, paragraph)
    if not words:
        return False
    before = [word.lower() for word in _WORD.findall(lead)[-12:]] or [""]
    capital = words[0][0].isupper()
    is_title = all(w[0].isupper() or w in lexicon.FUNCTION_WORDS for w in words)
    exclaimed = capital and (words[0].lower() in _ANSWERS or text[span.end - 1] in "!?")
    if lead[-1] in ",:;—–-―()":
        introduced = previous is not None or not lexicon.SPEECH_VERBS.isdisjoint(before)
        is_sentence = not is_title and len(words) > (2 if stopped else 5)
        return (
            introduced or exclaimed or is_sentence or (stopped and follows(text, span, paragraph))
        )
    if before[-1] in _NAMING:
        return exclaimed and before[-1].startswith("call") and text[span.end - 1] == "!"
    if is_title and len(words) > 1 and not (stopped or personal):
        return False
    if exclaimed:
        return True
    if previous and text[previous.end - 1] not in ".!?" and (stopped or len(words) > 3):
        return before[-1] not in lexicon.ARTICLES
    if not lexicon.SPEECH_VERBS.isdisjoint(before[-2:]) and before[-1] not in ("as", "of", "the"):
        return stopped or personal or capital
    if is_title or not stopped:
        return personal and not is_title and len(words) > 3
    return personal or len(words) > (2 if capital else 7)


def split(text: str, span: Span) -> list[Span]:
    """Cut the tags out of speech that has no closing mark."""
    pieces, start = [], span.start
    while tag := _RUN_ON_TAG.search(text, start, span.end):
        if text[tag.end() : tag.end() + 6].startswith((" that ", " he ", " she ", " it ")):
            break
        pieces.append(Span(start, tag.start()))
        start = _end_of_tag(text, tag.end(), span.end)
    pieces.append(Span(start, span.end))
    return [piece for piece in (trimmed(text, piece) for piece in pieces) if piece]


def _end_of_tag(text: str, at: int, end: int) -> int:
    while stop := _TAG_END.search(text, at, end):
        at = stop.end()
        if stop[0][0] in ".!?":
            while _NARRATED.match(text, at, end):
                sentence = SENTENCE_END.search(text, at, end)
                at = sentence.end() if sentence else end
            return at
        if not _ACTION.match(text, at, end):
            return at
    return end


def has_second_speaker(gap: str) -> bool:
    """Whether the words between two quotations may hand the turn to someone else."""
    verbs = [word for word in _WORD.findall(gap) if word in lexicon.SPEECH_VERBS]
    return len(verbs) > 1 or ";" in gap[:-1]
