"""The part that a phrase plays in its sentence, guessed from the words on either side."""

from kowairo.english import lexicon
from kowairo.english.mentions import Role
from kowairo.english.names import SENTENCE_HEADS

_CLAUSE_HEADS = (
    SENTENCE_HEADS | {",", ";", ")"} | lexicon.COORDINATORS | lexicon.SUBORDINATORS
) - lexicon.PREPOSITIONS
_TAKE_OBJECTS = (lexicon.PREPOSITIONS - lexicon.SUBORDINATORS) | lexicon.OBJECT_VERBS
_CALL_STARTS = SENTENCE_HEADS | {",", ";", "oh", "o", "ah", "well", "yes", "no", "now", "but"}
_INTRODUCTIONS = (" my name is", " my name was", " my name 's", " call me", " i am", " i'm")
_CALL_ENDS = frozenset(["", ".", ",", "!", "?", ";", ":", "—", "…"])
_FOND = frozenset(["my", "dear", "dearest", "darling", "good", "poor", "little", "old", "young"])


def role_of(lower: list[str], first: int, stop: int) -> Role:
    """Guess a mention's part in its sentence. "Nora's voice" counts as Nora."""
    owns = lower[stop] in ("'s", "s") or (lower[stop] == "'" and lower[stop - 1][-1] == "s")
    if owns and lower[stop + 1] != "voice":
        return Role.POSSESSOR
    stop += 2 * owns
    if is_tag_subject(lower, first, stop) or "who" in lower[stop : stop + 2]:
        return Role.SUBJECT
    while lower[first - 1] in _FOND or lower[first - 1] == "the":
        first -= 1
    before, after = lower[first - 1], lower[stop]
    acts = lexicon.is_finite_verb(after) or after in lexicon.TAG_VERBS
    if before in _TAKE_OBJECTS:
        return Role.OBJECT
    if acts or (lexicon.is_adverb(after) and lexicon.is_finite_verb(lower[stop + 1])):
        return Role.SUBJECT
    opens = (
        before in _CLAUSE_HEADS
        or lexicon.is_adverb(before)
        or (before in lexicon.SUBORDINATORS and lower[stop + 1].endswith("ing"))
    )
    return Role.SUBJECT if opens and after not in ("", ".", ";", "!", "?") else Role.OBJECT


def is_tag_subject(lower: list[str], first: int, stop: int) -> bool:
    """Whether a phrase and a speech verb, in either order, open their passage."""
    if lower[first - 1] in ("", ",", "—", "(") and lower[stop] in lexicon.SPEECH_VERBS:
        return not lower[first - 1] or not lower[first - 2]
    verb = verb_before(lower, first)
    if lower[verb] not in lexicon.TAG_VERBS and not lower[verb].endswith("ed"):
        return False
    head = verb - 1 - (lexicon.is_adverb(lower[verb - 1]) or lower[verb - 1] in (",", "—", "("))
    return not lower[head] and not lower[verb].endswith("ing")


def verb_before(lower: list[str], first: int) -> int:
    """Return where a verb would stand before a mention, as in "put in the gloomy Nora"."""
    at = first - 1
    for article in range(max(at - 2, 1), at + 1):
        if lower[article] in lexicon.DETERMINERS and all(w.isalpha() for w in lower[article:at]):
            at = article - 1
            break
    while lower[at] in _FOND or lower[at] in lexicon.NAME_PARTICLES:
        at -= 1
    return at - (lower[at] in lexicon.VERB_PARTICLES)


def is_introduced(lower: list[str], first: int) -> bool:
    """Whether a name is given as the speaker's own: "my name is Nora", "they call me Nora"."""
    before = " " + " ".join(lower[max(first - 3, 0) : first])
    return before.endswith(_INTRODUCTIONS)


def is_call(lower: list[str], first: int, stop: int) -> bool:
    """Whether some words are set off as a form of address: "Come in, my dear Nora."."""
    if lower[stop] in ("dear", "darling", "dearest"):
        stop += 1
    if lower[stop] not in _CALL_ENDS:
        return False
    while lower[first - 1] in _FOND:
        first -= 1
    if lower[first] == "poor" or (
        lower[stop] == "," and lower[stop + 1] in ("who", "whom", "whose")
    ):
        return False
    if lower[first - 1] == "," and lower[first - 3] in lexicon.POSSESSIVES:
        return lower[first - 2] not in lexicon.PERSON_NOUNS or lower[first - 4] in _CALL_STARTS
    return lower[first - 1] in _CALL_STARTS or (
        lower[first - 1] == "you" and lower[first - 2] == "thank"
    )
