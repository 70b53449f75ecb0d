"""Shallow syntax from word order alone: a mention's grammatical role, and a verb's subject."""

from collections.abc import Callable, Sequence

from kowairo.english import lexicon
from kowairo.english.tokens import Document
from kowairo.mentions.names import SENTENCE_HEADS
from kowairo.mentions.records import GrammaticalRole, Mention, MentionKind

_CLAUSE_HEADS = (
    SENTENCE_HEADS | {",", ";", ")"} | lexicon.COORDINATORS | lexicon.SUBORDINATORS
) - lexicon.PREPOSITIONS
_TAKE_OBJECTS = (lexicon.PREPOSITIONS - lexicon.SUBORDINATORS) | lexicon.OBJECT_VERBS
_CALL_STARTS = SENTENCE_HEADS | {",", ";", "oh", "o", "ah", "well", "yes", "no", "now", "but"}
_INTRODUCTIONS = (" my name is", " my name was", " my name 's", " call me", " i am", " i'm")
_BEFORE_OWN_NAME = frozenset(words.split()[-1] for words in _INTRODUCTIONS)
_CALL_ENDS = frozenset(["", ".", ",", "!", "?", ";", ":", "—", "…"])
_FOND = frozenset(["my", "dear", "dearest", "darling", "good", "poor", "little", "old", "young"])


def role_of(lower: list[str], first: int, stop: int) -> GrammaticalRole:
    """Guess a mention's part in its sentence. "Nora's voice" counts as Nora."""
    owns = lower[stop] in ("'s", "s") or (lower[stop] == "'" and lower[stop - 1][-1] == "s")
    if owns and lower[stop + 1] != "voice":
        return GrammaticalRole.POSSESSOR
    stop += 2 * owns
    if is_tag_subject(lower, first, stop) or "who" in lower[stop : stop + 2]:
        return GrammaticalRole.SUBJECT
    while lower[first - 1] in _FOND or lower[first - 1] == "the":
        first -= 1
    before, after = lower[first - 1], lower[stop]
    acts = lexicon.is_finite_verb(after) or after in lexicon.TAG_VERBS
    if before in _TAKE_OBJECTS:
        return GrammaticalRole.OBJECT
    if acts or (lexicon.is_adverb(after) and lexicon.is_finite_verb(lower[stop + 1])):
        return GrammaticalRole.SUBJECT
    opens = (
        before in _CLAUSE_HEADS
        or lexicon.is_adverb(before)
        or (before in lexicon.SUBORDINATORS and lower[stop + 1].endswith("ing"))
    )
    return (
        GrammaticalRole.SUBJECT
        if opens and after not in ("", ".", ";", "!", "?")
        else GrammaticalRole.OBJECT
    )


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
    for article in (at - 2, at - 1, at):
        if lower[article] in lexicon.DETERMINERS and all(map(str.isalpha, lower[article:at])):
            at = article - 1
            break
    while lower[at] in _FOND or lower[at] in lexicon.NAME_PARTICLES:
        at -= 1
    return at - (lower[at] in lexicon.VERB_PARTICLES)


def is_introduced(lower: list[str], first: int) -> bool:
    """Whether a name is given as the speaker's own: "my name is Nora", "they call me Nora"."""
    if lower[first - 1] not in _BEFORE_OWN_NAME:
        return False
    return f" {' '.join(lower[max(first - 3, 0) : first])}".endswith(_INTRODUCTIONS)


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


SubjectFinder = Callable[[Document, Sequence[Mention], int], Mention | None]
"""Given a passage's mentions and a verb's token, returns the mention that is its subject."""

_HEARING = frozenset(["heard", "hear", "hearing", "overheard"])
_ASIDES = lexicon.SUBORDINATORS - {
    "when",
    "that",
    "while",
    "whereupon",
    "where",
    "till",
    "until",
    "how",
}
_NEAR = 8


def quick_subject(document: Document, mentions: Sequence[Mention], verb: int) -> Mention | None:
    lower = document.lower
    if agent := _agent(lower, mentions, verb):
        return agent
    before = [m for m in mentions if m.stop <= verb and m.role == GrammaticalRole.SUBJECT]
    if not before:
        return inverted_subject(document, mentions, verb)
    nearest = (m for m in reversed(before[-_NEAR:]) if _governs(lower, m, verb))
    return next(nearest, None) or main_subject(document, before)


def _agent(lower: list[str], mentions: Sequence[Mention], verb: int) -> Mention | None:
    """Return who acts in "heard Nora say", "on his saying" and "was answered by Nora"."""
    for mention in reversed(mentions):
        if verb < mention.first < verb + 4 and lower[mention.first - 1] == "by":
            return mention
        if 0 <= verb - mention.stop < _NEAR and not lexicon.is_finite_verb(lower[verb]):
            heard = not _HEARING.isdisjoint(lower[mention.first - 2 : mention.first])
            if heard or (mention.role == GrammaticalRole.POSSESSOR and verb - mention.stop < 2):
                return mention
    return None


def _governs(lower: list[str], mention: Mention, verb: int) -> bool:
    """Whether a subject reaches as far as a later verb."""
    between, opener = lower[mention.stop : verb], lower[mention.first - 1]
    if not any(map(lexicon.is_finite_verb, between[:2])) or (
        "," not in between and "and" not in between
    ):
        # In "eyeing Ivo and Nora, said", Nora is no subject at all.
        return opener != "and" or lower[mention.first - 2] in ("", ",", ";") or between[:1] != [","]
    shared = "and" in between or "but" in between or not lexicon.is_finite_verb(lower[verb])
    return shared and not (opener in _ASIDES and "," in between)


def inverted_subject(document: Document, mentions: Sequence[Mention], verb: int) -> Mention | None:
    """Return the subject that stands after its verb: "said old Nora", "said Nora's aunt"."""
    lower = document.lower
    after = [mention for mention in mentions if mention.first > verb][:2]
    if not after or verb_before(lower, after[0].first) != verb:
        return None
    if after[0].role == GrammaticalRole.POSSESSOR:
        return after[1] if after[1:] and after[1].first == after[0].stop else None
    is_object = (
        lower[after[0].first] in ("him", "her", "me") and after[0].kind != MentionKind.DESCRIPTION
    )
    return None if is_object else after[0]


def main_subject(document: Document, mentions: Sequence[Mention]) -> Mention | None:
    """Return the subject of a sentence's main clause, given the sentence's mentions."""
    subjects = [mention for mention in mentions if mention.role == GrammaticalRole.SUBJECT]
    for mention in subjects:
        head = mention.first - 1 - (document.lower[mention.first - 1] == "the")
        if document.lower[head] not in lexicon.SUBORDINATORS:
            return mention
    return subjects[0] if subjects else None
