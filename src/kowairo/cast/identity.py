"""How a book uses each form of a name, and one person as the forms that are gathered for them."""

from bisect import bisect
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from kowairo.analysis import Character, Gender
from kowairo.english import lexicon
from kowairo.english.tokens import NARRATION, Document
from kowairo.mentions import Reading
from kowairo.mentions.names import Name
from kowairo.mentions.records import GrammaticalRole, Mention, MentionKind
from kowairo.mentions.syntax import is_introduced

_SCENE_PARAGRAPHS = 30
_NEAR = 12
"""In tokens."""
_CROWD = 8
"""A paragraph with more speakers is no turn: it does not show who answers a call."""
_ARTICLES = ("the", "a", "an")
_APPOSITIONS = frozenset(
    ["", "the", ", the", "was", "was the", ", or", ", alias", ", otherwise", "("]
)
_GENDERED: dict[str, Gender] = {
    **dict.fromkeys(["he", "his", "himself"], "male"),
    **dict.fromkeys(["she", "her", "herself"], "female"),
    **dict.fromkeys(["its", "itself"], "unknown"),
}
_OWN = frozenset(["head", "eyes", "hand", "hands", "face", "voice", "own", "way", "lips", "feet"])


class Form(NamedTuple):
    """One way of referring to someone: a name, or the words of a description."""

    described: bool
    name: Name


@dataclass
class Usage:
    """The counts for one form of a name, or for one description."""

    spellings: Counter[str] = field(default_factory=Counter)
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
    pronouns: Counter[Gender] = field(default_factory=Counter)
    scenes: Counter[int] = field(default_factory=Counter)
    narrated_in: Counter[int] = field(default_factory=Counter)
    tagged_in: Counter[int] = field(default_factory=Counter)
    apposed: Counter[Form] = field(default_factory=Counter)
    """The forms set beside it, as in "Mr. Ashby, the inspector"."""
    resumed: Counter[Form] = field(default_factory=Counter)
    """The forms that are the subject just before or after it, or two turns away."""
    apart: Counter[Form] = field(default_factory=Counter)
    """Signs that another form is someone else: they share a sentence, or talk to each other."""
    together: Counter[Form] = field(default_factory=Counter)
    """Signs that another form is the same person: one is called, and the other answers."""

    @property
    def takes_article(self) -> bool:
        return 2 * self.with_article > self.total


def form_of(mention: Mention) -> Form | None:
    if mention.kind == MentionKind.NAME:
        return Form(False, mention.name)
    if mention.kind == MentionKind.DESCRIPTION and mention.role != GrammaticalRole.VOCATIVE:
        return Form(True, mention.name)
    return None


def survey(reading: Reading) -> dict[Form, Usage]:
    """Count how every name and description is used."""
    usages: dict[Form, Usage] = {}
    words = set(reading.document.words)
    for mention in reading.mentions:
        if form := form_of(mention):
            if form not in usages:
                usages[form] = Usage(has_common_word=not words.isdisjoint(mention.name.parts))
            _count(reading, mention, usages[form])
    _compare_sentences(reading, usages)
    _compare_turns(reading, usages)
    _compare_subjects(reading, usages)
    return usages


def _count(reading: Reading, mention: Mention, usage: Usage) -> None:
    document = reading.document
    passage = document.passages[mention.passage]
    before = document.lower[mention.first - 1]
    usage.spellings[" ".join(document.words[mention.first : mention.stop])] += 1
    usage.total += 1
    usage.narrated += passage.quote == NARRATION
    usage.called += mention.role == GrammaticalRole.VOCATIVE
    usage.introduced += is_introduced(document.lower, mention.first)
    usage.with_article += _has_article(document, mention)
    usage.as_place += (
        before in lexicon.PLACE_PREPOSITIONS and mention.role != GrammaticalRole.POSSESSOR
    )
    usage.scenes[passage.paragraph // _SCENE_PARAGRAPHS] += 1
    if passage.quote == NARRATION:
        usage.narrated_in[passage.paragraph // _SCENE_PARAGRAPHS] += 1
    if mention.role == GrammaticalRole.SUBJECT:
        usage.subject += 1
        if gender := _next_pronoun(reading, mention):
            usage.pronouns[gender] += 1


def _has_article(document: Document, mention: Mention) -> bool:
    """Whether a name comes after "the" or "a", with or without an adjective."""
    further, before = document.lower[mention.first - 2], document.words[mention.first - 1]
    is_adjective = before in lexicon.TELLING_MODIFIERS or before.endswith(("y", "ful", "ous"))
    return before.lower() in _ARTICLES or (
        further in _ARTICLES and is_adjective and not mention.name.title
    )


def _next_pronoun(reading: Reading, mention: Mention) -> Gender | None:
    """Return the gender of the pronoun that takes up a subject, before anyone else comes in."""
    document = reading.document
    index = mention.passage
    place = bisect(reading.by_passage[index], mention)
    rivals = (m.first for m in reading.by_passage[index][place : place + _NEAR] if form_of(m))
    stop = min(next(rivals, document.passages[index].stop), mention.stop + _NEAR)
    for at in range(mention.stop, stop):
        word = document.lower[at]
        if word in _GENDERED and (word != "her" or document.lower[at + 1] in _OWN):
            return _GENDERED[word]
        if word in ("him", "her"):
            return None
    if stop < document.passages[index].stop or place > 1:
        return None
    following = document.passages[index + 1 : index + 3]
    paragraph = document.passages[index].paragraph
    told = [p for p in following if p.quote == NARRATION and p.paragraph == paragraph]
    return _GENDERED.get(document.lower[told[0].first]) if told else None


def _compare_sentences(reading: Reading, usages: dict[Form, Usage]) -> None:
    document = reading.document
    for passage, mentions in zip(document.passages, reading.by_passage, strict=True):
        named = [(m, form) for m in mentions if (form := form_of(m))]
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


def _compare_turns(reading: Reading, usages: dict[Form, Usage]) -> None:
    document = reading.document
    speakers = [form_of(tag.subject) if tag and tag.adjacent else None for tag in reading.tags]
    paragraphs = document.quote_paragraphs
    turns: defaultdict[int, set[Form]] = defaultdict(set)
    for paragraph, speaker in zip(paragraphs, speakers, strict=True):
        if speaker:
            usages[speaker].tags += 1
            usages[speaker].tagged_in[paragraph // _SCENE_PARAGRAPHS] += 1
            turns[paragraph].add(speaker)
    for paragraph, forms in turns.items():
        if len(forms) == 1 and len(next_turn := turns.get(paragraph + 1, set())) == 1:
            for a, b in combinations(forms | next_turn, 2):
                _note(usages, "apart", a, b)
    for quote, paragraph in enumerate(paragraphs):
        own = turns.get(paragraph, set())
        around = (turns.get(paragraph + step, ()) for step in (-1, 1))
        beside = {form for turn in around if len(turn) <= _CROWD for form in turn} - own
        for mention in reading.in_quote(quote):
            if mention.kind != MentionKind.NAME:
                continue
            form = Form(False, mention.name)
            if (speaker := speakers[quote]) and _is_other(speaker, mention):
                _note(usages, "apart", speaker, form)
            if mention.role == GrammaticalRole.VOCATIVE and beside:
                usages[form].answered += 1
                for other in beside - {form}:
                    _note(usages, "together", form, other)


def _compare_subjects(reading: Reading, usages: dict[Form, Usage]) -> None:
    """Note where the narration takes up a subject again under another name."""
    passages = reading.document.passages
    last: dict[int, tuple[int, Form]] = {}
    for mention in reading.mentions:
        if mention.role == GrammaticalRole.SUBJECT and (form := form_of(mention)):
            paragraph = passages[mention.passage].paragraph
            passage, other = last.get(paragraph) or last.get(paragraph - 2) or (0, form)
            if other != form and passage != mention.passage:
                _note(usages, "resumed", form, other)
            last[paragraph] = mention.passage, form


def _is_other(speaker: Form, mention: Mention) -> bool:
    """Whether a name in a speech is someone else's. People do speak of themselves in full."""
    own = set(speaker.name.parts)
    in_full = mention.role != GrammaticalRole.VOCATIVE and own and own < set(mention.name.parts)
    return speaker != Form(False, mention.name) and not in_full


def _note(usages: dict[Form, Usage], relation: str, a: Form, b: Form) -> None:
    getattr(usages[a], relation)[b] += 1
    getattr(usages[b], relation)[a] += 1


@dataclass(eq=False)
class Identity:
    forms: dict[Form, Usage] = field(default_factory=dict)
    listed: Character | None = None
    """The entry of the user's cast list that this is."""
    chapter: int | None = None
    """Where this one is met, of several who share a vague description."""
    _scenes: dict[str, Counter[int]] = field(default_factory=dict)

    @property
    def names(self) -> list[Name]:
        return [name for described, name in self.forms if not described]

    @property
    def usual_names(self) -> list[Name]:
        """The names that are more than a slip or a joke."""
        rare = 0 if self.listed else min(self.count() // 40, 3)
        return [
            name for name in self.names if self.forms[Form(False, name)].total > rare or not rare
        ]

    @property
    def titles(self) -> set[str]:
        return {name.title for name in self.usual_names} - {""}

    @property
    def full_names(self) -> list[Name]:
        return [name for name in self.names if len(name.parts) > 1]

    @property
    def is_stub(self) -> bool:
        """Whether this is an entry of the user's list with one word or description, and no more."""
        if not self.listed or set(self.listed.aliases) - {self.listed.name}:
            return False
        return all(not name.title and len(name.parts) == 1 for name in self.names)

    @property
    def takes_article(self) -> bool:
        return 2 * self.count("with_article") > self.count()

    def count(self, what: str = "total") -> int:
        return sum(getattr(usage, what) for usage in self.forms.values())

    def linked(self, relation: str, other: "Identity") -> int:
        """Count the signs of one of `Usage`'s relations between two identities."""
        counts = (getattr(usage, relation) for usage in self.forms.values())
        return sum(found[form] for found in counts if found for form in other.forms)

    def apart(self, other: "Identity") -> int:
        return self.linked("apart", other)

    def together(self, other: "Identity") -> int:
        return self.linked("together", other)

    def scenes(self, how: str = "scenes") -> Counter[int]:
        if how not in self._scenes:
            self._scenes[how] = Counter()
            for usage in self.forms.values():
                self._scenes[how].update(getattr(usage, how))
        return self._scenes[how]

    @cached_property
    def gender(self) -> Gender:
        if self.listed and self.listed.gender != "unknown":
            return self.listed.gender
        votes: Counter[Gender] = Counter()
        its = 0
        for (described, name), usage in self.forms.items():
            votes.update(usage.pronouns)
            its += usage.pronouns["unknown"]
            if described:
                votes[lexicon.PERSON_NOUNS.get(name.parts[-1], "unknown")] += 3 * usage.total
            else:
                if usage.takes_article and not name.title:
                    votes[lexicon.PERSON_NOUNS.get(name.parts[-1], "unknown")] += 3 * usage.total
                    continue
                titled = lexicon.TITLE_GENDER.get(name.title, "unknown") != "unknown"
                votes[name.gender] += 20 * usage.total + 20 if titled else 3 + usage.total // 8
        female, male = votes["female"], votes["male"]
        if max(female, male) > 2 * min(female, male) + its:
            return "female" if female > male else "male"
        return "unknown"

    def absorb(self, other: "Identity") -> None:
        """Take over another's forms, which leaves them with none."""
        self.forms |= other.forms
        other.forms = {}
        self._scenes.clear()
        vars(self).pop("gender", None)
