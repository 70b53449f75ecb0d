"""How a speech tag says that the words were spoken."""

from kowairo.english import lexicon
from kowairo.english.document import Document
from kowairo.english.tags import Tag

_TELLING_VERBS = lexicon.MANNER_VERBS | lexicon.THOUGHT_VERBS


def delivery(document: Document, tag: Tag) -> str | None:
    """Return "whispered angrily" or "in a low voice"; None for a plain "said"."""
    if tag.verb is None:
        return None
    lower, passage = document.lower, document.passages[tag.subject.passage]
    words = [lower[tag.verb]] if lower[tag.verb] in _TELLING_VERBS else []
    if lexicon.is_manner_adverb(lower[tag.verb - 1]):
        words.append(lower[tag.verb - 1])
    at = max(tag.verb + 1, tag.subject.stop)
    if tag.listener and tag.listener.first <= at + 2:
        at = tag.listener.stop
    while lower[at] in (",", "very", "rather", "quite", "more", "somewhat", "almost"):
        at += 1
    if lexicon.is_manner_adverb(lower[at]) and not lower[at + 1].endswith("ing"):
        words.append(lower[at])
    elif lower[at] in ("in", "with"):
        for end in range(at + 1, min(at + 7, passage.stop)):
            if lower[end] in lexicon.DELIVERY_NOUNS and lower[end + 1] != "of":
                words.append(" ".join(lower[at : end + 1]).replace(" ,", ","))
                break
    return " ".join(words) or None
