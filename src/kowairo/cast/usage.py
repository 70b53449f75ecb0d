"""How a book uses each name, and the evidence that two names are one person or two."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from kowairo.english import lexicon
from kowairo.english.tokens import NARRATION, Document
from kowairo.mentions import Reading
from kowairo.mentions.names import Name
from kowairo.mentions.records import Agreement, GrammaticalRole, Mention, MentionKind
from kowairo.mentions.syntax import is_introduced

_SUBJECT, _, _POSSESSOR, _VOCATIVE = GrammaticalRole
_WORDED = (MentionKind.NAME, MentionKind.DESCRIPTION)
_FIRST = attrgetter("first")
_SCENE_PARAGRAPHS = 30
_NEAR = 12
"""In tokens."""
_CROWD = 8
"""A paragraph with more speakers is no turn: it does not show who answers a call."""
_ARTICLES = ("the", "a", "an")
_APPOSITIONS = frozenset(
    ["", "the", ", the", "was", "was the", ", or", ", alias", ", otherwise", "("]
) | {"became", "had become", "was now", ", now", ", known as", ", better known as", ", née"}
_GENDERED: dict[str, Agreement] = {
    **dict.fromkeys(["he", "his", "himself"], "male"),
    **dict.fromkeys(["she", "her", "herself"], "female"),
    **dict.fromkeys(["its", "itself"], "unknown"),
    **dict.fromkeys(["they", "their", "themself", "ey", "eir", "xe", "xyr", "ze"], "neutral"),
}
_OWN = frozenset(["head", "eyes", "hand", "hands", "face", "voice", "own", "way", "lips", "feet"])
_TO_ONESELF = frozenset(
    [
        *("shook", "rolled", "cleared", "crossed", "folded", "bit", "pursed", "narrowed", "sipped"),
        *("wrinkled", "shrugged", "checked", "clenched", "gritted", "finished", "adjusted"),
        *("lowered", "raised", "tossed", "tilted", "chewed", "resumed", "drummed", "licked"),
    ]
)
"""After these verbs, as before the nouns of _OWN, "her" is nearly always the subject's own."""


class Form(NamedTuple):
    """One way of referring to someone: a name, or the words of a description."""

    described: bool
    name: Name


Forms = dict[int, Form]
"""By the first token of each mention."""

_counter: Callable[[], Counter[Any]] = partial(Counter.__new__, Counter)
"""Makes an empty counter in a tenth of the usual time. A large cast needs tens of thousands."""


@dataclass(slots=True)
class Usage:
    """The counts for one form of a name, or for one description."""

    mentions: list[Mention] = field(default_factory=list)
    spellings: Counter[str] = field(default_factory=_counter)
    has_common_word: bool = False
    """Whether the book also writes a word of it in lower case."""
    total: int = 0
    narrated: int = 0
    subject: int = 0
    tags: int = 0
    called: int = 0
    answered: int = 0
    """How often it is called beside a turn whose tag names the speaker."""
    introduced: int = 0
    with_article: int = 0
    as_place: int = 0
    pronouns: Counter[Agreement] = field(default_factory=_counter)
    scenes: Counter[int] = field(default_factory=_counter)
    narrated_in: Counter[int] = field(default_factory=_counter)
    tagged_in: Counter[int] = field(default_factory=_counter)
    apposed: Counter[Form] = field(default_factory=_counter)
    """The forms set beside it, as in "Mr. Ashby, the inspector"."""
    resumed: Counter[Form] = field(default_factory=_counter)
    """The forms that are the subject just before or after it, or two turns away."""
    apart: Counter[Form] = field(default_factory=_counter)
    """Signs that another form is someone else: they share a sentence, or talk to each other."""
    together: Counter[Form] = field(default_factory=_counter)
    """Signs that another form is the same person: one is called, and the other answers."""

    conversed: Counter[Form] = field(default_factory=_counter)
    """Of the signs in `apart`, the turns on which the two follow each other."""
    addressed: Counter[Form] = field(default_factory=_counter)
    """Of those signs, the speeches in which one calls the other."""
    likely_apart: Counter[Form] = field(default_factory=_counter)
    likely_together: Counter[Form] = field(default_factory=_counter)
    """The same signs from all turns, with a rough guess at the speakers of the untagged ones."""

    @property
    def takes_article(self) -> bool:
        return 2 * self.with_article > self.total


def narrator_form(number: int) -> Form:
    """Return the form that stands for the "I" of one of a book's narrators."""
    return Form(True, Name("i", (str(number),)))


def is_narrator_form(form: Form) -> bool:
    return form.name.title == "i"


def with_forms(reading: Reading) -> list[tuple[Mention, Form]]:
    """Return the names and the descriptions, each with its form. A call such as "sir" has none."""
    table = reading.table
    described = (table.kind == MentionKind.DESCRIPTION) & (table.role != _VOCATIVE)
    has_form = described | (table.kind == MentionKind.NAME)
    mentions, keys = reading.where(has_form), (2 * table.name + described)[has_form]
    keys, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
    forms = [Form(bool(key % 2), mentions[at].name) for key, at in zip(keys, firsts, strict=True)]
    return list(zip(mentions, map(forms.__getitem__, numbers.tolist()), strict=True))


def survey(reading: Reading, narrators: Sequence[Form | None] = ()) -> dict[Form, Usage]:
    """Count how every name and description is used, and the "I" of each chapter that has a form."""
    passages, words = reading.document.passages, set(reading.document.spellings)
    formed = with_forms(reading)
    for mention in reading.of_kind(MentionKind.NARRATOR) if any(narrators) else ():
        if form := narrators[passages[mention.passage].chapter]:
            formed.append((mention, form))
    forms: Forms = {}
    groups: defaultdict[Form, list[Mention]] = defaultdict(list)
    for mention, form in sorted(formed, key=lambda pair: pair[0].first):
        forms[mention.first] = form
        groups[form].append(mention)
    usages = {form: usage_of(reading, mentions) for form, mentions in groups.items()}
    for form, usage in usages.items():
        usage.has_common_word = not words.isdisjoint(form.name.parts)
    _compare_sentences(reading, forms, usages)
    _compare_turns(reading, forms, usages)
    _compare_likely_turns(reading, forms, usages)
    _compare_subjects(reading, forms, usages)
    return usages


def usage_of(reading: Reading, mentions: Iterable[Mention]) -> Usage:
    document, usage = reading.document, Usage(list(mentions))
    words, lower = document.words, document.lower
    spellings, scenes, narrated_in = [], [], []
    for mention in usage.mentions:
        first, role, passage = mention.first, mention.role, document.passages[mention.passage]
        spellings.append(" ".join(words[first : mention.stop]))
        scenes.append(passage.paragraph // _SCENE_PARAGRAPHS)
        if passage.quote == NARRATION:
            narrated_in.append(scenes[-1])
        if lower[first - 1]:
            usage.introduced += is_introduced(lower, first)
            usage.with_article += _has_article(document, mention)
            usage.as_place += lower[first - 1] in lexicon.PLACE_PREPOSITIONS and role != _POSSESSOR
        if role is _VOCATIVE:
            usage.called += 1
        elif role is _SUBJECT:
            usage.subject += 1
            if mention.kind != MentionKind.NARRATOR and (gender := _next_pronoun(reading, mention)):
                usage.pronouns[gender] += 1
    usage.total, usage.narrated = len(scenes), len(narrated_in)
    usage.spellings.update(spellings)
    usage.scenes.update(scenes)
    usage.narrated_in.update(narrated_in)
    return usage


def _has_article(document: Document, mention: Mention) -> bool:
    """Whether a name comes after "the" or "a", with or without an adjective."""
    if document.lower[mention.first - 1] in _ARTICLES:
        return True
    if document.lower[mention.first - 2] not in _ARTICLES or mention.name.title:
        return False
    before = document.words[mention.first - 1]
    return before in lexicon.TELLING_MODIFIERS or before.endswith(("y", "ful", "ous"))


def _next_pronoun(reading: Reading, mention: Mention) -> Agreement | None:
    """Return the gender of the pronoun that takes up a subject, before anyone else comes in."""
    document = reading.document
    index = mention.passage
    own, stop = reading.by_passage[index], min(document.passages[index].stop, mention.stop + _NEAR)
    place = bisect(own, mention.first, key=_FIRST)
    for rival in own[place : place + _NEAR]:
        if rival.kind in _WORDED:
            stop = min(stop, rival.first)
            break
    for at in range(mention.stop, stop):
        word = document.lower[at]
        if word in _GENDERED and (word != "her" or _is_own(document.lower, at)):
            return _GENDERED[word]
        if word in ("him", "her"):
            return None
    if stop < document.passages[index].stop or place > 1:
        return None
    following = document.passages[index + 1 : index + 3]
    paragraph = document.passages[index].paragraph
    told = [p for p in following if p.quote == NARRATION and p.paragraph == paragraph]
    return _GENDERED.get(document.lower[told[0].first]) if told else None


def _is_own(lower: list[str], her: int) -> bool:
    after = lower[her + 1]
    is_noun = after.isalpha() and after not in lexicon.FUNCTION_WORDS
    return after in _OWN or (is_noun and lower[her - 1] in _TO_ONESELF)


def _compare_sentences(reading: Reading, forms: Forms, usages: dict[Form, Usage]) -> None:
    document = reading.document
    for passage, mentions in zip(document.passages, reading.by_passage, strict=True):
        if len(mentions) < 2:
            continue
        named = [(m, form) for m in mentions if (form := forms.get(m.first))]
        for index, (first, a) in enumerate(named):
            for second, b in named[index + 1 : index + 4]:
                if a == b or second.first - first.stop > _NEAR:
                    continue
                between = document.lower[first.stop : second.first]
                if " ".join(between) in _APPOSITIONS:
                    _note(usages, "apposed", a, b)
                elif (
                    passage.quote == NARRATION and (between != [","] or a.described == b.described)
                ) or between == ["and"]:
                    _note(usages, "apart", a, b)


def _compare_turns(reading: Reading, forms: Forms, usages: dict[Form, Usage]) -> None:
    document = reading.document
    speakers = [forms.get(t.subject.first) if t and t.adjacent else None for t in reading.tags]
    paragraphs = document.quote_paragraphs
    turns: defaultdict[int, set[Form]] = defaultdict(set)
    for paragraph, speaker in zip(paragraphs, speakers, strict=True):
        if speaker:
            usages[speaker].tags += 1
            usages[speaker].tagged_in[paragraph // _SCENE_PARAGRAPHS] += 1
            turns[paragraph].add(speaker)
    for paragraph, turn in turns.items():
        if len(turn) == 1 and len(next_turn := turns.get(paragraph + 1, set())) == 1:
            for a, b in combinations(turn | next_turn, 2):
                _note(usages, "apart", a, b)
                _note(usages, "conversed", a, b)

    def beside(paragraph: int) -> set[Form]:
        around = (turns.get(paragraph + step, ()) for step in (-1, 1))
        found = {form for turn in around if len(turn) <= _CROWD for form in turn}
        return found - turns.get(paragraph, set())

    for quote, (paragraph, speaker) in enumerate(zip(paragraphs, speakers, strict=True)):
        for mention in reading.in_quote(quote) if speaker else reading.calls[quote]:
            if not (form := forms.get(mention.first)):
                continue
            if speaker and _is_other(speaker, form, mention.role):
                _note(usages, "apart", speaker, form)
                if mention.role is _VOCATIVE:
                    _note(usages, "addressed", speaker, form)
            if mention.role is _VOCATIVE and (others := beside(paragraph)):
                usages[form].answered += 1
                for other in others - {form}:
                    _note(usages, "together", form, other)


def _compare_likely_turns(reading: Reading, forms: Forms, usages: dict[Form, Usage]) -> None:
    paragraphs = reading.document.quote_paragraphs
    turns = _likely_turns(reading, forms)
    for paragraph, speaker in turns.items():
        if (other := turns.get(paragraph + 1, speaker)) != speaker:
            _note(usages, "likely_apart", speaker, other)
    for quote, paragraph in enumerate(paragraphs):
        own = turns.get(paragraph)
        for mention in reading.calls[quote]:
            if form := forms.get(mention.first):
                if own and own != form:
                    _note(usages, "likely_apart", own, form)
                for beside in dict.fromkeys(turns.get(paragraph + step) for step in (-1, 1)):
                    if beside and beside not in (own, form):
                        _note(usages, "likely_together", form, beside)


def _likely_turns(reading: Reading, forms: Forms) -> dict[int, Form]:
    """Guess each paragraph's speaker: its tag or first subject, or else who spoke two before."""
    document = reading.document
    actors: dict[int, Form] = {}
    for mention in reading.in_role(_SUBJECT):
        if mention.first in forms:
            actors.setdefault(document.passages[mention.passage].paragraph, forms[mention.first])
    for paragraph, tag in zip(document.quote_paragraphs, reading.tags, strict=True):
        if tag and tag.subject.first in forms:
            actors[paragraph] = forms[tag.subject.first]
    spoken = dict.fromkeys(document.quote_paragraphs)
    turns = {paragraph: actors[paragraph] for paragraph in spoken if paragraph in actors}
    for paragraph in spoken:
        if paragraph not in turns and paragraph - 1 in spoken and paragraph - 2 in turns:
            turns[paragraph] = turns[paragraph - 2]
    return turns


def _compare_subjects(reading: Reading, forms: Forms, usages: dict[Form, Usage]) -> None:
    """Note where the narration takes up a subject again under another name."""
    passages = reading.document.passages
    last: dict[int, tuple[int, Form]] = {}
    for mention in reading.in_role(_SUBJECT):
        if form := forms.get(mention.first):
            paragraph = passages[mention.passage].paragraph
            passage, other = last.get(paragraph) or last.get(paragraph - 2) or (0, form)
            if other != form and passage != mention.passage:
                _note(usages, "resumed", form, other)
            last[paragraph] = mention.passage, form


def _is_other(speaker: Form, named: Form, role: GrammaticalRole) -> bool:
    """Whether a name in a speech is someone else's. People do speak of themselves in full."""
    own = set(speaker.name.parts)
    in_full = role != _VOCATIVE and own and own < set(named.name.parts)
    return speaker != named and not in_full


def _note(usages: dict[Form, Usage], relation: str, a: Form, b: Form) -> None:
    getattr(usages[a], relation)[b] += 1
    getattr(usages[b], relation)[a] += 1
