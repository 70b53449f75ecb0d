"""Which language a story is in."""

import re

import chardet

from kowairo.book import Span
from kowairo.readers.wording import word_set

# Frequent in English of every kind, and not a common word of its neighbours ("in", "was", "so").
_ENGLISH = word_set(
    "the and that you with said says she his him it not they this have what were there would "
    "from but be your who when asked replied cried are out up been could don't i'm i'll "
    "it's can't ye yer an' wi'"
)
# Letter statistics mistake these for one another in a few lines, where common words do not.
_NEIGHBOURS = {
    "de": word_set("der die das und ich nicht sie er ist ein eine zu den dem du sagte fragte"),
    "es": word_set("el la los las y que de en un una no se por con del al es dijo preguntó"),
    "fr": word_set("le la les et que de un une je il elle ne pas est vous tu au du dit demanda"),
    "it": word_set("il la le e che di un una non per con è al del si ha disse chiese rispose"),
    "nl": word_set("de het een en ik niet je hij ze van dat is op naar te zei vroeg"),
    "pt": word_set("o a os e que de um uma não com do da ao em ele ela você disse perguntou"),
}
_LEAST_NEIGHBOUR_SHARE = 0.2
_LEAST_ENGLISH_SHARE = 0.05
_FEWEST_WORDS = 10
_SAMPLES = 60
_SAMPLE_LENGTH = 300

_LATIN_WORD = re.compile(r"[a-zà-ɏ][a-zà-ɏ']*")
_KANA = re.compile(r"[ぁ-ヺ]")
_RUSSIAN_LETTER = re.compile("[ыэё]")
_NON_RUSSIAN_LETTER = re.compile("[ієїўјљњәқғ]")

_NAMES = dict(
    entry.split(":")
    for entry in word_set(
        "ar:Arabic be:Belarusian bg:Bulgarian br:Breton cs:Czech cy:Welsh da:Danish de:German "
        "el:Greek en:English eo:Esperanto es:Spanish et:Estonian fa:Persian fi:Finnish fr:French "
        "ga:Irish gd:Gaelic he:Hebrew hr:Croatian hu:Hungarian id:Indonesian is:Icelandic "
        "it:Italian ja:Japanese kk:Kazakh ko:Korean lt:Lithuanian lv:Latvian mk:Macedonian "
        "ms:Malay mt:Maltese nl:Dutch no:Norwegian pl:Polish pt:Portuguese ro:Romanian "
        "ru:Russian sk:Slovak sl:Slovene sr:Serbian sv:Swedish tg:Tajik th:Thai tr:Turkish "
        "uk:Ukrainian ur:Urdu vi:Vietnamese zh:Chinese"
    )
)


def name_of(code: str) -> str:
    """The English name of the language with this ISO 639-1 code."""
    return _NAMES.get(code, "an unknown language")


def identify(text: str, paragraphs: tuple[Span, ...]) -> str:
    """The ISO 639-1 code of a story's language, or "und". Too little to judge by is English."""
    sample = _sample(text, paragraphs).lower().replace("’", "'")
    words = _LATIN_WORD.findall(sample)
    latin = sum(map(len, words))
    other = sum(map(str.isalpha, sample)) - latin
    # Two characters of Japanese or Chinese say about as much as a word does.
    if other <= 2 * len(words):
        english = sum(word in _ENGLISH for word in words)
        if len(words) < _FEWEST_WORDS or english >= _LEAST_ENGLISH_SHARE * len(words):
            return "en"
        if neighbour := _neighbour(words):
            return neighbour
    elif 10 * len(_KANA.findall(sample)) > other:
        return "ja"
    elif _RUSSIAN_LETTER.search(sample) and not _NON_RUSSIAN_LETTER.search(sample):
        return "ru"  # The statistics below confuse short Russian with its neighbours.
    return chardet.detect(sample.encode(errors="replace"))["language"] or "und"


def _neighbour(words: list[str]) -> str | None:
    counts = {code: sum(word in common for word in words) for code, common in _NEIGHBOURS.items()}
    best, second = sorted(counts, key=lambda code: -counts[code])[:2]
    clear = counts[best] > counts[second] and len(_NEIGHBOURS[best].intersection(words)) >= 3
    return best if clear and counts[best] >= _LEAST_NEIGHBOUR_SHARE * len(words) else None


def _sample(text: str, paragraphs: tuple[Span, ...]) -> str:
    """Text from all through the story, so that one foreign letter or song cannot decide."""
    chosen = paragraphs[:: max(1, len(paragraphs) // _SAMPLES)]
    length = _SAMPLE_LENGTH * max(1, _SAMPLES // max(1, len(chosen)))
    return "\n".join(text[start : min(end, start + length)] for start, end in chosen)
