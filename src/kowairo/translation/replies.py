"""Taking a model's reply apart, and judging whether it translates its source."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache

import numpy as np

from kowairo.align import lexicon
from kowairo.arrays import viterbi
from kowairo.book import Span
from kowairo.patterns import regex
from kowairo.readers.blocks import EMPHASIS_END, EMPHASIS_START, without_emphasis
from kowairo.translation import refusals
from kowairo.translation.engine import EMPTY, CutShort, Failure, without_thought

_FENCE = regex(r"```\w*|-{3,}")
_NUMBER = regex(r"\**(?:[\[［【(（](\d{1,3})[\]］】)）]|(\d{1,3})[.．)、:：](?!\d))\**\s*")
_LABEL = regex(r"(?:<[^<>]{1,200}>|>|[①-⑳]|\d{1,3} )\s*")
_TOKEN = regex(r"<[|｜]?[^<>]{1,40}[|｜]>|</?(?:s|eos|(?:end|start)_of_turn)>|\[/INST\]")
_FOREIGN = regex(r"[<>\[\]{}|`→]|[A-Za-z][a-z]{3,}")
"""Markup and English words. In a translation, they can only have come from its source."""
_CONTROL = regex("[\x00-\x08\x0e-\x1f\x7f-\x9f]")
_KANA = regex("[ぁ-ヺ]")
_JAPANESE = regex("[ぁ-ヺー㐀-鿿々]")
_LATIN = regex("[A-Za-z]")
_FULL_STOP = regex(r"[.!?。！？][\"”’'」』]*\Z")
_SPEECH = regex('「[^」]*」?|『[^』]*』|“[^”]*”?|"[^"]*"')
_SENTENCE = regex(r"[^。！？：:】\n]+[。！？：:】]*")
_REMARKS = [
    (re.compile(said, re.I), re.compile(cause, re.I))
    for said, cause in {
        "翻訳|[和英]訳|訳文|日本語訳|訳しま|\\btranslat": "translat|interpret|render|english|訳",
        "ご依頼|ご要望|リクエスト|ガイドライン|ポリシー": "request|wish|ask|order|polic|guideline",
        "(?:申し訳|すみません|ごめん).*(?:できません|かねます)": "sorry|afraid|regret|apolog",
        "承知(?:いた)?しました|お知らせください|お申し付け": "certainly|very well|yes|know|tell",
        "I can(?:'|’|no)t (?:help|assist) with": "手伝|助け",
        r"[（(［](?:(?:訳者?)?注[：:]|※|(?:以下|以降)?(?:省略|中略|略)[）)］])": r"[(\[*]|note",
    }.items()
]
"""How a model speaks of its task, each with the words of a source that would account for it."""
_TO_THE_USER = regex(
    r"(?:ます|ません|ました|です|ください|でしょう)か?[。！？：）)]*\Z|\A[（(]?[※注]"
)
"""Narration is asked for in the plain style, so the polite style suggests a remark."""
_JUDGED_FROM = 40
"""A shorter text, such as a heading, may fairly come back at any length and with no full stop."""
_LONGEST_NAME = 25
_NOT_A_NAME = regex(r"、|(?:ま[すせ]ん?|です|ください|でき[なぬ]い?)[。」]*\Z")


def by_number(texts: Iterable[tuple[int, str]], sources: Sequence[str], joiner: str) -> list[str]:
    """Return the text for each source, by its number from 1. One that is missing is empty."""
    lines: dict[int, list[str]] = {}
    for number, text in dict.fromkeys(texts):
        lines.setdefault(number, []).extend(_lines(text))
    return [_without_remarks(s, lines.get(n, ()), joiner) for n, s in enumerate(sources, 1)]


def paragraphs(reply: str, sources: Sequence[str], joiner: str) -> list[str]:
    """Return a plain reply's translation of each source, without any remarks around them."""
    lines, count = _lines(without_thought(reply)), len(sources)
    if not lines:
        raise Failure(EMPTY)
    if count == 1:
        return [_without_remarks(sources[0], lines, joiner)]
    numbers, found = [], []
    for line in lines:
        if number := _NUMBER.match(line):
            numbers.append(int(number[1] or number[2]))
            found.append([line[number.end() :]])
        elif found:
            found[-1].append(line)
    if not numbers and len(lines) == count:
        return lines
    if numbers != list(range(1, count + 1)):
        raise Failure("the reply had the wrong number of paragraphs")
    return [_without_remarks(*pair, joiner) for pair in zip(sources, found, strict=True)]


def _lines(text: str) -> list[str]:
    lines = map(str.strip, _TOKEN.sub("", _CONTROL.sub("", text)).splitlines())
    return [line for line in lines if line and not _FENCE.fullmatch(line)]


def _without_remarks(source: str, lines: Sequence[str], joiner: str) -> str:
    """Drop the first and last lines for as long as they say nothing that is in the source."""
    lines = list(filter(None, lines))
    for edge in (0, -1):
        while len(lines) > 1 and _is_aside(source, lines[edge], joiner.join(lines)):
            del lines[edge]
    return joiner.join(lines)


def _is_aside(source: str, line: str, whole: str) -> bool:
    if _is_about_the_task(source, line) or line.rstrip("*").endswith((":", "：")):
        return True
    if _JAPANESE.search(whole) and not _JAPANESE.search(source + line) and _foreign(source, line):
        return True
    if not _SPEECH.sub("", line):
        return False
    gain = _log_odds(source, whole.replace(line, "", 1)) - _log_odds(source, whole)
    if _TO_THE_USER.search(line):
        return gain > 0
    is_partly_polite = any(map(_TO_THE_USER.search, _SENTENCE.findall(_SPEECH.sub("\n", line))))
    return gain > (-_SUSPECT_ODDS if is_partly_polite else _slack(line, line))


def _foreign(source: str, reply: str) -> bool:
    return any(found.casefold() not in source.casefold() for found in _FOREIGN.findall(reply))


def _slack(source: str, text: str) -> float:
    """Return how far below zero the log odds of a free but true translation may fall."""
    if _TO_THE_USER.search(text) and not _SPEECH.search(text):
        return 2 + len(source) / 50
    return 6 + len(source) / 25


def _is_about_the_task(source: str, reply: str) -> bool:
    """A refusal or a preamble is too short for its words alone to give it away."""
    sentences = _SENTENCE.findall(_SPEECH.sub("\n", reply))
    # A story may speak of translating too, but in the plain style, and not as a label.
    addressed = [
        s for s in sentences if _TO_THE_USER.search(s) or s.isascii() or s[-1] in "：:】）)］"
    ]
    unexplained = [said for said, cause in _REMARKS if not cause.search(source)]
    return any(said.search("".join(addressed)) for said in unexplained)


def _is_refusal(source: str, reply: str) -> bool:
    """Whether a reply is likelier a refusal than a translation, in 「」 or not."""
    odds = refusals.log_odds(source, reply)
    return odds > _FREEST and odds > _log_odds(source, reply)


def _bare(source: str, reply: str) -> str:
    """Return a paragraph without the number or the label that it was sent with."""
    reply = _TOKEN.sub("", without_thought(reply)).strip()
    reply = reply if "*" in source else reply.replace("**", "")
    for mark in (_NUMBER, _LABEL, _NUMBER):
        # "Chapter 1: The Storm" may rightly become "1. 嵐".
        is_own = mark.match(source) or (
            mark is _NUMBER and len(source) < 80 and _HEADING.match(source)
        )
        if not is_own and (found := mark.match(reply)):
            reply = reply[found.end() :]
    if _is_about_the_task(source, reply) or _is_refusal(source, reply):
        raise Failure(UNFAITHFUL)
    return reply


UNFAITHFUL = "the reply was not a translation of the paragraph"
_HEADING = regex(r"(?:chapter |part )?(?:\d+|[IVXLC]+[.:])", re.I)
_REACH = 2
"""The most paragraphs by which a reply is looked for out of place."""
_SWITCH = 5.0
"""The cost, in log odds, of a change in how far replies stand from their sources."""
_SUSPECT_ODDS = -2.0
"""The log odds that a text needs when there is other reason to doubt it."""
_FREEST = -8.0
"""A free translation scores as low as this, so lower log odds are no further sign of a refusal."""
_UNEXPLAINED, _SHARED_NAME = 0.5, 2.0
_LENGTH_RATIO, _LENGTH_SPREAD = 0.46, 0.3


def unfaithful(
    sources: Sequence[str], texts: Sequence[str], stock: Collection[str] = ()
) -> set[int]:
    """Return the places of the texts that translate a neighbour of their source, or nothing here.

    A text in `stock` has been given for other sources too, so it gets no benefit of the doubt.
    Shifts come in runs, so the likeliest offset of each text is found by the Viterbi algorithm.
    """
    offsets = np.arange(-_REACH, _REACH + 1)
    scores = np.zeros((len(texts), len(offsets)))
    for place, text in enumerate(texts):
        for column, at in enumerate((place + offsets).tolist() if text else ()):
            is_there = 0 <= at < len(sources)
            scores[place, column] = _log_odds(sources[at], text) if is_there else -np.inf
    start = (-_SWITCH * (offsets != 0)).tolist()
    found = set()
    for place, state in enumerate(viterbi(start, scores.tolist(), [_SWITCH] * len(texts))):
        source, text = sources[place], texts[place]
        least = _SUSPECT_ODDS if text in stock else -_slack(source, text)
        if state != _REACH or scores[place, _REACH] < least:
            found.add(place)
    return found


def _log_odds(source: str, text: str) -> float:
    """Return the log odds that a text translates a source, from their words and their lengths.

    This is IBM model 1 in both directions, with the aligner's lexicon. Unlike the aligner, which
    only compares places, it also counts the words that nothing on the other side explains.
    """
    english, japanese = sorted((source, text), key=lambda side: len(_JAPANESE.findall(side)))
    known, sides = lexicon.load(), (_english_terms(english), _japanese_terms(japanese))
    links = [
        (term, other, count)
        for term in sides[0]
        for other, count in known.links.get(term, {}).items()
        if other in sides[1]
    ]
    counts, odds = (known.english, known.japanese), 0.0
    for own, other in ((0, 1), (1, 0)):
        explained: defaultdict[str, float] = defaultdict(float)
        for *pair, count in links:
            explained[pair[own]] += sides[other][pair[other]] * count / counts[other][pair[other]]
        scale = _totals()[own] / (sides[other].total() + 1)
        for term, uses in sides[own].items():
            if term in counts[own]:
                lift = scale * explained[term] / counts[own][term]
                odds += uses * math.log(_UNEXPLAINED + (1 - _UNEXPLAINED) * lift) / 2
    shared = sum(term.startswith(lexicon.SHARED) for term in sides[0].keys() & sides[1].keys())
    excess = math.log((len(japanese) + 5) / (len(english) * _LENGTH_RATIO + 5)) / _LENGTH_SPREAD
    return odds + _SHARED_NAME * shared - min(excess**2 / 2, _SWITCH)


@cache
def _totals() -> tuple[int, int]:
    return sum(lexicon.load().english.values()), sum(lexicon.load().japanese.values())


@lru_cache(maxsize=512)
def _english_terms(text: str) -> Counter[str]:
    return Counter(lexicon.english_terms(text, [Span(0, len(text))])[0])


@lru_cache(maxsize=512)
def _japanese_terms(text: str) -> Counter[str]:
    return Counter(lexicon.japanese_terms(text, [Span(0, len(text))])[0])


def as_japanese(source: str, reply: str) -> str:
    reply = _bare(source, reply)
    japanese, latin = len(_JAPANESE.findall(reply)), len(_LATIN.findall(reply))
    # Names and foreign phrases may stay as they are, and a word of them is several letters.
    if reply and (not japanese or latin > max(2 * japanese, 12) or _is_half_done(source, reply)):
        raise Failure("the reply was still in English")
    if not _KANA.search(reply) and (japanese > 15 or _is_chinese(reply)):
        raise Failure("the reply was not in Japanese")
    if _foreign(source, reply):
        raise Failure("the reply had markup or English words that are not in the paragraph")
    _check_length(source, reply, 0.18, 1.2)
    return reply


_STRESS = r"《《([^《》]+)》》|《《|》》"


def with_stress(source: str, text: str) -> tuple[str, list[Span]]:
    """Return a translation without the model's marks of emphasis, and the words that they mark."""
    pattern = _STRESS if "*" in source else rf"{_STRESS}|\*([^*]+)\*"
    marked = re.sub(
        pattern,
        lambda found: f"{EMPHASIS_START}{found[n]}{EMPHASIS_END}" if (n := found.lastindex) else "",
        text.replace(EMPHASIS_START, "").replace(EMPHASIS_END, ""),
    )
    return without_emphasis(marked)


def as_english(source: str, reply: str) -> str:
    reply = _bare(source, reply)
    if 10 * len(_JAPANESE.findall(reply)) > len(_LATIN.findall(reply)):
        raise Failure("the reply was still in Japanese")
    # Before a speech in the next paragraph, 言った。 rightly becomes "he said,".
    _check_length(source, re.sub(",$", ":", reply), 0.8, 6)
    return reply


def as_name(source: str, reply: str) -> str:
    """Return the name without the brackets, the full stop or the English that may come with it."""
    name = "・".join(re.findall(f"(?:{_JAPANESE.pattern}|[・＝])+", _bare(source, reply)))
    if not 0 < len(name) <= min(_LONGEST_NAME, len(source) + 3) or _NOT_A_NAME.search(reply):
        raise Failure("the reply was not a name in Japanese")
    return name


def _is_chinese(text: str) -> bool:
    """Whether a text with no kana has Chinese commas, or characters that Japanese lacks."""
    characters = "".join(_JAPANESE.findall(text))
    return "，" in text or b"?" in characters.encode("euc_jis_2004", "replace")


def _is_half_done(source: str, reply: str) -> bool:
    """Whether much of the source is there word for word."""
    copied = (run for run in re.findall(r"[ -~’“”]{40,}", reply) if run.strip() in source)
    return sum(map(len, copied)) > len(source) / 3


def _check_length(source: str, reply: str, least: float, most: float) -> None:
    if not reply:
        raise Failure(EMPTY)
    if len(reply) > most * len(source) + _JUDGED_FROM:
        raise Failure("the reply was far too long")
    # Not every server says so when it stops a reply.
    breaks_off = _FULL_STOP.search(source) and (reply[-1].isalnum() or reply[-1] in "、,")
    if len(source) > _JUDGED_FROM and (breaks_off or len(reply) < least * len(source)):
        raise CutShort
