"""Signs in the text of whether someone is a child, an adult or old."""

from collections.abc import Iterable

from kowairo.analysis import Age
from kowairo.english import lexicon
from kowairo.english.document import Document
from kowairo.english.mentions import Kind, Mention, Role
from kowairo.english.names import Name

_GROWN_UP, _OLD = 16, 65
_STATED = 6


def title_age(names: Iterable[Name]) -> Age:
    titles = {name.title for name in names if name.title}
    if titles & {"granny", "grandpa"}:
        return "old"
    return (
        "adult" if titles - lexicon.AGELESS_TITLES else "child" if "master" in titles else "unknown"
    )


def age_signs(document: Document, mention: Mention) -> dict[Age, int]:
    """Weigh what one mention, and the words around it, say of its person's age."""
    lower = document.lower
    after = lower[mention.stop : mention.stop + 9]
    after = after[: after.index("")] if "" in after else after
    if after[:1] in ([","], ["was"], ["is"], ["am"]):
        if (years := _years(after)) is not None:
            return {"child" if years < _GROWN_UP else "adult" if years < _OLD else "old": _STATED}
        if {"a", "an", "the"} & set(after[1:3]) and (age := _described(after[2:6])):
            return {age: 2}
    if mention.kind == Kind.NAME:
        before = lower[mention.first - 1]
        by_noun = _described([before]) if before not in lexicon.GROWN_WORDS else None
        return {by_noun: 2} if by_noun and before != "old" else {"old": 1} if by_noun else {}
    # "My child" and "old man" are said to people of any age.
    if mention.kind == Kind.DESCRIPTION and mention.role != Role.VOCATIVE:
        return {age: 1} if (age := _described(list(mention.name.parts))) else {}
    return {}


def _described(words: list[str]) -> Age | None:
    nouns = [word for word in words if word in lexicon.PERSON_NOUNS]
    if not lexicon.OLD_WORDS.isdisjoint(words) and (nouns or len(words) == 1):
        return "old"
    if "girl" in nouns or "lad" in nouns:
        return "child" if "little" in words or "small" in words else None
    if not lexicon.CHILD_WORDS.isdisjoint(nouns):
        return "child"
    return "adult" if not lexicon.GROWN_WORDS.isdisjoint(nouns) else None


def _years(words: list[str]) -> int | None:
    """Read "was nine years old", "a boy of ten" and "aged 70"."""
    for at, word in enumerate(words):
        parts = word.removesuffix("-year-old").split("-")
        if (word.isdecimal() and len(word) < 4) or all(part in lexicon.NUMBERS for part in parts):
            rest = words[at + 1 : at + 3]
            of_age = words[at - 1] == "of" and words[at - 2] in lexicon.PERSON_NOUNS
            if (
                rest in (["years", "old"], ["years", "of"])
                or of_age
                or words[at - 1] == "aged"
                or word.endswith("-old")
            ):
                return int(word) if word.isdecimal() else sum(lexicon.NUMBERS[p] for p in parts)
    return None
