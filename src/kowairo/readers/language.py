"""Whether a story is in English or Japanese, or else which language to name in refusing it."""

from kowairo.book import Span
from kowairo.patterns import regex
from kowairo.readers.wording import word_set

# Frequent in English of every kind, and not a common word of its neighbours ("in", "was", "so").
_ENGLISH = word_set(
    "the and that you with said says she his him it not they this have what were there would "
    "from but be your who when asked replied cried are out up been could don't i'm i'll "
    "it's can't ye yer an' wi' did went about how why yes got know"
)
_LEAST_ENGLISH_SHARE = 0.05
_FEWEST_WORDS = 10
_SAMPLES = 60
_SAMPLE_LENGTH = 300

_LATIN_WORD = regex(r"[a-zà-ɏ][a-zà-ɏ']*")
_KANA = regex(r"[ぁ-ヺ]")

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
    other = sum(map(str.isalpha, sample)) - sum(map(len, words))
    # Two characters of Japanese or Chinese say about as much as a word does.
    if other <= 2 * len(words):
        english = sum(word in _ENGLISH for word in words)
        if len(words) < _FEWEST_WORDS or english >= _LEAST_ENGLISH_SHARE * len(words):
            return "en"
    elif 10 * len(_KANA.findall(sample)) > other:
        return "ja"
    import chardet  # Slow to import, and English and Japanese books do not need it.

    return chardet.detect(sample.encode(errors="replace"))["language"] or "und"


def _sample(text: str, paragraphs: tuple[Span, ...]) -> str:
    """Text from all through the story, so that one foreign letter or song cannot decide."""
    chosen = paragraphs[:: max(1, len(paragraphs) // _SAMPLES)]
    length = _SAMPLE_LENGTH * max(1, _SAMPLES // max(1, len(chosen)))
    return "\n".join(text[start : min(end, start + length)] for start, end in chosen)
