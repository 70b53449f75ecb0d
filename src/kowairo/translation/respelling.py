"""Holding a Japanese draft to a glossary."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kowairo.book import Span
from kowairo.japanese import morphology
from kowairo.patterns import regex
from kowairo.revoice.records import Change, Finding
from kowairo.translation.glossary import Entry, Glossary
from kowairo.translation.records import Edit, Respelling, Row

_SCRIPTS = tuple(map(re.compile, ("[ァ-ヺー]{2}", "[A-Za-z0-9]{2}", "[㐀-鿿々]{2}")))
_FUNCTIONAL = ("助詞", "助動詞", "記号")
_AFTER_A_NAME = regex("氏|様|君|殿|達|たち|嬢|夫人|先生|博士|船長|艦長|号")
_KATAKANA_WORD = regex("[ァ-ヺ][ァ-ヺー]+")
_FOREIGN = regex("[ァ-ヺー・＝ -~]+")
_EXPLAINED = 0.5
"""The share of a spelling's uses for which the English must have the name."""
_SOUNDS = {
    "ヴァ": "バ",
    "ヴィ": "ビ",
    "ヴェ": "ベ",
    "ヴォ": "ボ",
    "ヴ": "ブ",
    "ヂ": "ジ",
    "ヅ": "ズ",
}
_LENGTHENING = regex(
    "[ーッ]|(?<=[エケセテネヘメレゲゼデベペェ])イ|(?<=[オコソトノホモヨロゴゾドボポォョ])ウ"
    "|(?<=[イキシチニヒミリギジビピィ])[イィ]"
)
_FULL_SIZE = str.maketrans("ァィゥェォヤ", "アイウエオア")
_MISSED_TERM, _MISSED_NAME, _SURPLUS = 0.4, 0.15, 0.3
"""Confidences. A name is often rightly left out, and a term may be used in another sense."""


def respell(
    english: str, japanese: str, rows: Sequence[Row], glossary: Glossary
) -> Iterator[Finding]:
    """Yield, in order, what departs from the glossary. Those of confidence 1 are to be replaced.

    They are the words that are in English, in a listed spelling or in a near one.
    """
    if not glossary:
        return
    named = [Counter(glossary.found_in(row.english.of(english))) for row in rows]
    # ビール is no misspelling of ビル in a book that uses it where Bill is not named.
    innocent = set(glossary.spellings)
    for row, entries in zip(rows, named, strict=True):
        sounds = {_sound(entry.spelling) for entry in entries}
        if row.english.start < row.english.end:
            words = _KATAKANA_WORD.findall(japanese, *row.japanese)
            innocent |= {word for word in words if _sound(word) not in sounds}
    ordinary = _ordinary_words(japanese, rows, named, glossary)
    for row, entries in zip(rows, named, strict=True):
        if entries and row.japanese.start < row.japanese.end:
            yield from _in_row(japanese, row.japanese, entries, innocent, ordinary)


def _ordinary_words(
    japanese: str, rows: Sequence[Row], named: Sequence[Counter[Entry]], glossary: Glossary
) -> set[str]:
    """Return the listed spellings of names that mostly stand for something else.

    A file with no header may have a remark, such as 客, where the spellings to replace belong.
    """
    found = set()
    for entry in (entry for entry in glossary if entry.is_name):
        for word in (word for word in entry.others if not _FOREIGN.fullmatch(word)):
            explained = 0
            for row, entries in zip(rows, named, strict=True):
                if entries[entry]:
                    left = max(0, entries[entry] - japanese.count(entry.spelling, *row.japanese))
                    explained += min(left, japanese.count(word, *row.japanese))
            if explained < _EXPLAINED * japanese.count(word):
                found.add(word)
    return found


def _in_row(
    text: str, span: Span, entries: Counter[Entry], innocent: set[str], ordinary: set[str]
) -> list[Finding]:
    row, wrong = span.of(text), dict[str, Entry]()
    words = Counter(_KATAKANA_WORD.findall(row))
    for entry, count in entries.items():
        wrong |= dict.fromkeys((entry.name, *entry.others), entry)
        if words[entry.spelling] < count:
            sound = _sound(entry.spelling)
            near = (word for word in words if word not in innocent and _sound(word) == sound)
            wrong |= dict.fromkeys(near, entry)
    # The right spellings are matched too, so that a wrong one inside them is passed over.
    right = {entry.spelling for entry in entries}
    pattern = "|".join(map(re.escape, sorted({*wrong, *right}, key=len, reverse=True)))
    hits = [
        (found, wrong[found[0]])
        for found in re.finditer(pattern, row)
        if found[0] not in right and _is_whole(row, *found.span())
    ]
    counts = Counter(entry for _, entry in hits)
    findings = []
    for found, entry in hits:
        # If the Japanese has a common word more often than the English, some mean something else.
        is_sure = entry.is_name or counts[entry] + row.count(entry.spelling) <= entries[entry]
        is_sure = is_sure and found[0] not in ordinary
        where = Span(span.start + found.start(), span.start + found.end())
        findings.append(_finding(where, entry, found[0], 1.0 if is_sure else _SURPLUS))
    for entry in entries:
        if entry not in counts and entry.spelling not in row and entry.kind != "person":
            findings.append(
                _finding(span, entry, "", _MISSED_NAME if entry.is_name else _MISSED_TERM)
            )
    return findings


def _finding(span: Span, entry: Entry, found: str, confidence: float) -> Finding:
    missing = ", which is not here" * (not found)
    return Finding(
        span=span,
        kind="name" if found and entry.is_name else "term",
        found=found,
        expected=entry.spelling,
        confidence=confidence,
        reason=f"The glossary spells {entry.name} as {entry.spelling}{missing}.",
    )


def _is_whole(text: str, start: int, end: int) -> bool:
    """Whether a stretch is a word of its own: 心 is not in 心配 or 好奇心, nor アン in アンテナ."""
    edges = [start, *[end] * (not _AFTER_A_NAME.match(text, end))]
    if any(script.match(text, at - 1) for at in edges if at for script in _SCRIPTS):
        return False
    if _FOREIGN.fullmatch(text, start, end):
        return True  # MeCab cuts a foreign name where it likes.
    words = morphology.words(text)
    if any(word.start < at < word.end for word in words for at in (start, end)):
        return False
    # Anything but a particle, さん or a plural after it makes a compound, as in 心強い.
    after = (word for word in words if word.start == end and word.tag.pos not in _FUNCTIONAL)
    return all(word.tag.finer == "人名" or _AFTER_A_NAME.match(word.surface) for word in after)


def merge(text: str, changes: Sequence[Change], findings: Sequence[Finding]) -> tuple[Edit, ...]:
    """Put both in order. A name that revoicing has rewritten or added is respelled there."""
    respellings = [
        Respelling(span=each.span, new=each.expected, reason=each.reason, kind=each.kind)
        for each in findings
        if each.confidence == 1
    ]
    spellings = {respelling.span.of(text): respelling.new for respelling in respellings}
    edits: list[Edit] = [
        replace(
            change, new=_KATAKANA_WORD.sub(lambda word: spellings.get(word[0], word[0]), change.new)
        )
        for change in changes
    ]
    starts = [change.span.start for change in changes]
    for respelling in respellings:
        before = bisect_left(starts, respelling.span.end)
        if not before or changes[before - 1].span.end <= respelling.span.start:
            edits.append(respelling)
    return tuple(sorted(edits, key=lambda edit: edit.span))


def _sound(word: str) -> str:
    """Return one form for the spellings that differ only in length, or in b and v."""
    word = re.sub("|".join(_SOUNDS), lambda found: _SOUNDS[found[0]], word)
    return _LENGTHENING.sub("", word).translate(_FULL_SIZE)
