"""A quick guess at a verb's subject, from word order alone."""

from collections.abc import Callable, Sequence

from kowairo.english import lexicon
from kowairo.english.document import Document
from kowairo.english.mentions import Kind, Mention, Role, verb_before

SubjectFinder = Callable[[Document, Sequence[Mention], int], Mention | None]
"""Given a passage's mentions and a verb's token, returns the mention that is its subject."""

_LINKS = lexicon.COORDINATORS | {"", ",", ";", ":", "—", "the"}


def quick_subject(document: Document, mentions: Sequence[Mention], verb: int) -> Mention | None:
    lower = document.lower
    before = [m for m in mentions if m.stop <= verb and m.role == Role.SUBJECT]
    if not before:
        return inverted_subject(document, mentions, verb)
    for mention in reversed(before):
        # The nearest subject will do, unless its own clause ends before the verb.
        opener = lower[mention.first - 1]
        closed = "," in lower[mention.stop + 1 : verb] or "and" in lower[mention.stop : verb]
        if not closed or opener in _LINKS or lower[mention.stop + 1] == "who":
            return mention
    return main_subject(document, before)


def inverted_subject(document: Document, mentions: Sequence[Mention], verb: int) -> Mention | None:
    """Return the subject that stands after its verb: "said old Nora", "said Nora's aunt"."""
    lower = document.lower
    after = [mention for mention in mentions if mention.first > verb][:2]
    if not after or verb_before(lower, after[0].first) != verb:
        return None
    if after[0].role == Role.POSSESSOR:
        return after[1] if after[1:] and after[1].first == after[0].stop else None
    is_object = lower[after[0].first] in ("him", "her", "me") and after[0].kind != Kind.DESCRIPTION
    return None if is_object else after[0]


def main_subject(document: Document, mentions: Sequence[Mention]) -> Mention | None:
    """Return the subject of a sentence's main clause, given the sentence's mentions."""
    subjects = [mention for mention in mentions if mention.role == Role.SUBJECT]
    for mention in subjects:
        head = mention.first - 1 - (document.lower[mention.first - 1] == "the")
        if document.lower[head] not in lexicon.SUBORDINATORS:
            return mention
    return subjects[0] if subjects else None
