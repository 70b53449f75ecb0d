"""The word lists of `words.toml` and `names.toml`, as sets and maps."""

import tomllib
from importlib.resources import files

from kowairo.analysis import Gender

_WORDS, _NAMES = (
    tomllib.loads(files("kowairo.english").joinpath(name).read_text(encoding="utf-8"))
    for name in ("words.toml", "names.toml")
)
_GENDERS: tuple[Gender, ...] = ("female", "male", "unknown")


def _words(table: str, key: str) -> frozenset[str]:
    return frozenset(_WORDS[table][key].split())


MANNER_VERBS = _words("verbs", "manner")
THOUGHT_VERBS = _words("verbs", "thought")
SPEECH_VERBS = _words("verbs", "plain") | MANNER_VERBS | THOUGHT_VERBS
TAG_VERBS = SPEECH_VERBS | _words("verbs", "loose")
OBJECT_VERBS = _words("verbs", "before_object")
VERB_PARTICLES = _words("verbs", "particles")
AUXILIARIES = _words("verbs", "auxiliaries")
_FINITE = AUXILIARIES | _words("verbs", "irregular_past") | {"said", "says", "thought", "told"}

ARTICLES = _words("grammar", "articles")
POSSESSIVES = _words("grammar", "possessives")
DETERMINERS = ARTICLES | POSSESSIVES
PREPOSITIONS = _words("grammar", "prepositions")
PLACE_PREPOSITIONS = _words("grammar", "places")
COORDINATORS = _words("grammar", "coordinators")
SUBORDINATORS = _words("grammar", "subordinators")
_ADVERBS = _words("grammar", "adverbs")
_NOT_ADVERBS = _words("grammar", "not_adverbs")
FUNCTION_WORDS = DETERMINERS | PREPOSITIONS | COORDINATORS | SUBORDINATORS | AUXILIARIES | _ADVERBS
COMMON_WORDS = FUNCTION_WORDS | _words("grammar", "common")
NAME_PARTICLES = _words("grammar", "particles")
OPENING_PARTICLES = _words("grammar", "opening_particles")
HONORIFICS = _words("grammar", "honorifics")
PLACE_WORDS = _words("grammar", "place_words")
ABBREVIATIONS = _words("abbreviations", "words")
FIELD_NAMES = _words("fields", "words")

_TITLE_ROWS = [(g, row.split()) for g in _GENDERS for row in _WORDS["titles"][g].splitlines()]
TITLES = {spelling: row[0] for _, row in _TITLE_ROWS for spelling in row}
"""Each spelling of a title, to its standard form."""
TITLE_GENDER = {row[0]: gender for gender, row in _TITLE_ROWS}
MARRIED_TITLES = _words("standing", "married")
UNMARRIED_TITLES = _words("standing", "unmarried")
GRAND_TITLES = _words("standing", "grand")
GIVEN_NAME_TITLES = _words("standing", "before_given_name")
PLAIN_TITLES = _words("standing", "plain")
OFFICES = _words("offices", "words")

PERSON_NOUNS = {word: gender for gender in _GENDERS for word in _words("people", gender)}
GENERIC_NOUNS = _words("people", "generic")
NATIONALS = _words("people", "nationals")
FACELESS_NOUNS = _words("people", "faceless")
KIN_NOUNS = _words("people", "kin")
ADDRESS_TERMS = _words("people", "endearments") | (PERSON_NOUNS.keys() - FACELESS_NOUNS)
AGE_TOPICS = [row.split() for row in _WORDS["age"]["topics"].splitlines()]
YOUNG_NOUNS = frozenset(AGE_TOPICS[0])
OLD_WORDS = frozenset(AGE_TOPICS[5] + AGE_TOPICS[6])
TELLING_MODIFIERS = _words("people", "telling")
DELIVERY_NOUNS = _words("delivery", "nouns")

NUMBERS = {word: n for n, word in enumerate(_WORDS["numbers"]["words"].split(), 1)} | {
    word: 10 * n for n, word in enumerate(_WORDS["numbers"]["tens"].split(), 2)
}

GIVEN_NAMES = {name: g for g in _GENDERS[:2] for name in _NAMES[g].replace(":", "").split()}
PET_NAMES = {
    name: frozenset(pets.split())
    for gender in _GENDERS[:2]
    for name, colon, pets in (row.partition(":") for row in _NAMES[gender].splitlines())
    if colon
}


def is_manner_adverb(word: str) -> bool:
    return word.endswith("ly") and len(word) > 4 and word not in _NOT_ADVERBS


def is_adverb(word: str) -> bool:
    return word in _ADVERBS or is_manner_adverb(word)


def starts_speech_verb(words: list[str], at: int) -> bool:
    """Whether a speech verb, of one word or two ("went on"), starts at a lower-case word."""
    return words[at] in SPEECH_VERBS or (words[at] in TAG_VERBS and words[at + 1] in VERB_PARTICLES)


def is_finite_verb(word: str) -> bool:
    """Guess from its shape whether a lower-case word can follow a subject."""
    return word in _FINITE or (word.endswith("ed") and len(word) > 3)
