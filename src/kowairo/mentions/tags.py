"""Speech tags: the clause beside a quote that says who spoke it, to whom and how."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kowairo.english import lexicon
from kowairo.english.tokens import NARRATION, Document
from kowairo.mentions.records import GrammaticalRole, Mention, MentionKind
from kowairo.mentions.syntax import SubjectFinder, inverted_subject, main_subject

_REACH = 14
_NEW_CLAUSE = ("and", "but", "when", "while", "whereupon", "for", "though")
_CONJUNCTIONS = lexicon.COORDINATORS | lexicon.SUBORDINATORS
_STOPS = (".", "!", "?", "…", "—")


class Tag(NamedTuple):
    subject: Mention
    verb: int | None
    """The speech verb's token. A play's label has none, nor has an action that runs into speech."""
    adjacent: bool
    """Whether the quote, the subject and the verb stand side by side."""
    listener: Mention | None = None


def find_tag(
    document: Document,
    by_passage: Sequence[Sequence[Mention]],
    quote: int,
    subject_of: SubjectFinder,
) -> Tag | None:
    if document.quotes[quote].label:
        return _label(document, by_passage, quote)
    found = [
        tag
        for passage, leads in _tag_passages(document, quote)
        if (tag := _tag_in(document, by_passage[passage], passage, leads, subject_of))
    ]
    return min(
        found,
        key=lambda tag: (tag.verb is None, not tag.adjacent, tag.subject.kind != MentionKind.NAME),
        default=None,
    )


def _label(document: Document, by_passage: Sequence[Sequence[Mention]], quote: int) -> Tag | None:
    label = document.quotes[quote].label
    assert label is not None
    for passage in range(document.quote_passages[quote][0], -1, -1):
        if document.starts[document.passages[passage].first] <= label.start:
            named = (m for m in by_passage[passage] if document.starts[m.first] == label.start)
            return next((Tag(mention, None, adjacent=True) for mention in named), None)
        if document.passages[passage].quote not in (NARRATION, quote):
            break
    return None


def _tag_passages(document: Document, quote: int) -> Iterator[tuple[int, bool]]:
    """Yield the narration that shares a sentence with a quote, and whether it leads into it."""
    for index in document.quote_passages[quote]:
        after = document.narration_beside(index, 1)
        if after is not None and _trails(document, after):
            yield after, False
    first = document.quote_passages[quote][0]
    if first and document.passages[first - 1].quote == NARRATION and _leads(document, first - 1):
        yield first - 1, True


def _trails(document: Document, index: int) -> bool:
    """Whether the narration after a quote is part of the quote's sentence."""
    lower, passages = document.lower, document.passages
    speech, narration = passages[index - 1], passages[index]
    next_quote = passages[min(index + 1, len(passages) - 1)].quote
    leads_on = lower[narration.stop - 1] in (",", ":") and next_quote not in (
        NARRATION,
        speech.quote,
    )
    stop = lower[speech.stop - 1]
    if stop not in _STOPS or document.words[narration.first].islower():
        joint = lower[narration.first + (lower[narration.first] in (";", ",", "—"))]
        return joint not in _NEW_CLAUSE and lower[narration.first + 1] != "which"
    if (
        document.words[narration.first] in ("He", "She")
        and document.words[narration.first + 2].isalpha()
    ):
        return False
    opening = range(narration.first, min(narration.first + 5, narration.stop))
    speaks = any(lexicon.starts_speech_verb(lower, at) for at in opening)
    return speaks and not leads_on and (stop != "." or narration.stop - narration.first < 6)


def _leads(document: Document, index: int) -> bool:
    """Whether the narration before a quote introduces it."""
    lower, passages = document.lower, document.passages
    narration = passages[index]
    last = lower[narration.stop - 1]
    same_paragraph = narration.paragraph == passages[index + 1].paragraph
    before = passages[max(index - 1, 0)]
    after_speech = before.quote != NARRATION and before.paragraph == narration.paragraph
    if last == "—" and lower[narration.stop - 2] in _STOPS:
        # The sentence was over, and the dash is only a pause.
        return False
    if last in (",", ":", "—") or (same_paragraph and last not in (*_STOPS, "'", ")")):
        return True
    closing = range(max(narration.first, narration.stop - _REACH), narration.stop)
    speaks = any(lexicon.starts_speech_verb(lower, at) for at in closing)
    return speaks and not after_speech and last not in _STOPS


def _tag_in(
    document: Document,
    mentions: Sequence[Mention],
    index: int,
    leads: bool,
    subject_of: SubjectFinder,
) -> Tag | None:
    lower, passage = document.lower, document.passages[index]
    runs_on = document.words[passage.first].islower() or lower[passage.first - 2] == ","
    joined = lower[passage.first] in _CONJUNCTIONS
    if (not leads or passage.stop - passage.first < 6) and (
        owner := _speech_owner(lower, mentions, passage.first)
    ):
        return Tag(owner, passage.first, False)
    tokens = range(passage.first, passage.stop)
    for verb in tokens[::-1][: 2 * _REACH] if leads else tokens[:_REACH]:
        word = lower[verb]
        # Hard against a quote that ends in a comma, any verb will do: "chattered Nora".
        loose = word in lexicon.TAG_VERBS or (runs_on and word.endswith("ed") and not joined)
        loose = loose and not leads and verb - passage.first < 5
        if (
            not (loose or lexicon.starts_speech_verb(lower, verb))
            or lower[verb - 1] in lexicon.ARTICLES
        ):
            continue
        if subject := _beside(document, mentions, verb):
            first, stop = min(verb, subject.first), max(verb + 1, subject.stop)
            if passage.stop - stop <= 2 if leads else first - passage.first <= 1 and not joined:
                return Tag(subject, verb, True, _listener(lower, mentions, subject, verb))
        if subject := subject_of(document, mentions, verb) or _set_off(lower, mentions, verb):
            return Tag(subject, verb, False, _listener(lower, mentions, subject, verb))
    owners = (
        m for m in mentions if m.role == GrammaticalRole.POSSESSOR and m.kind == MentionKind.NAME
    )
    if leads and (owner := next((m for m in owners if passage.stop - m.stop < 6), None)):
        return Tag(owner, None, False)
    actor = main_subject(document, mentions) if runs_on or leads else None
    return Tag(actor, None, False) if actor else None


def _beside(document: Document, mentions: Sequence[Mention], verb: int) -> Mention | None:
    """Return the subject that stands next to a verb, on either side."""
    for mention in mentions:
        if mention.role == GrammaticalRole.SUBJECT and mention.stop == verb:
            return mention
    if any(m.role == GrammaticalRole.SUBJECT and m.stop < verb for m in mentions):
        return None
    return inverted_subject(document, mentions, verb)


def _set_off(lower: list[str], mentions: Sequence[Mention], verb: int) -> Mention | None:
    """Return the name in "At that moment Nora, turning round, said"."""
    named = (m for m in mentions[:1] if m.kind == MentionKind.NAME and m.stop < verb)
    return next((m for m in named if lower[m.stop] == lower[verb - 1] == ","), None)


def _speech_owner(lower: list[str], mentions: Sequence[Mention], first: int) -> Mention | None:
    """Return the owner of the words in "was her reply", "came Nora's voice" and "from Nora"."""
    opening = first + (lower[first] in ("was", "came"))
    for mention in mentions[:1]:
        if (
            mention.role == GrammaticalRole.POSSESSOR
            and opening > first
            and mention.first == opening
        ):
            return mention
        if lower[opening] == "from" and mention.first <= opening + 2:
            return mention
    return None


def _listener(
    lower: list[str], mentions: Sequence[Mention], subject: Mention, verb: int
) -> Mention | None:
    for mention in mentions:
        if (
            mention.role == GrammaticalRole.OBJECT
            and verb < mention.first < verb + _REACH
            and mention != subject
        ):
            before = mention.first - 1 - (lower[mention.first - 1] == "the")
            if before == verb or lower[before] in ("to", "at", "addressing", "toward", "towards"):
                return mention
    return None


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
