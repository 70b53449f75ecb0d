"""Gathering the forms of name into people with the trained networks."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from kowairo.analysis import Character
from kowairo.cast import listing, merging
from kowairo.cast.attributes import GENDERS, Attributes, Featurizer, PersonEvidence
from kowairo.cast.identity import Identity
from kowairo.cast.model import CastModel
from kowairo.cast.people import Cast, Person
from kowairo.cast.referents import is_vague
from kowairo.cast.usage import Form, Usage, is_narrator_form, survey
from kowairo.english import lexicon
from kowairo.mentions import Reading
from kowairo.mentions.records import Agreement, Mention, MentionKind

_MOST_FORMS = 1500
"""The tables of pairs grow as the square of this. Rarer forms are not merged."""
_MAYBE_PERSON, _PERSON = 0.1, 0.3
"""The probability of being a person that a name needs to be compared, and to stand alone."""
_STEADY, _STRAY = 0.5, 5
_SURE_GENDER, _WORTH_DOUBTING = 0.8, 0.05


class Gathered(NamedTuple):
    people: list[Identity]
    duplicates: Mapping[tuple[Identity, Identity], float] = {}
    """The chance that two who were left apart are one person, the less mentioned first."""


def candidate_forms(usages: Mapping[Form, Usage]) -> dict[Form, Usage]:
    """Return the names, and the descriptions that may be a speaker's, the commonest first.

    "The captain" is left to whoever bears that title in each part of the book.
    """
    shared = lexicon.FACELESS_NOUNS | _offices(usages)
    return {
        form: usage
        for form, usage in sorted(usages.items(), key=lambda item: -item[1].total - item[1].tags)
        if not form.described
        or is_narrator_form(form)
        or ((usage.tags or (usage.subject and usage.apposed)) and form.name.parts[-1] not in shared)
    }


def _offices(forms: Iterable[Form]) -> set[str]:
    """Return the words for the offices that someone holds: "captain", if there is a Captain Roe."""
    held = lexicon.OFFICES & {form.name.title for form in forms if form.name.parts}
    return {word for word, title in lexicon.TITLES.items() if title in held}


def tagged_evidence(
    reading: Reading, groups: Iterable[Mapping[Form, Usage]]
) -> list[PersonEvidence]:
    """Return the evidence for some groups of forms, with the lines that tags give them."""
    tagged: defaultdict[int, list[int]] = defaultdict(list)
    for quote, tag in enumerate(reading.tags):
        if tag:
            tagged[tag.subject.first].append(quote)
    return [
        PersonEvidence(
            forms, [q for u in forms.values() for m in u.mentions for q in tagged.get(m.first, ())]
        )
        for forms in groups
    ]


class Gatherer:
    def __init__(self, reading: Reading, listed: Sequence[Character], model: CastModel) -> None:
        self._reading, self._listed, self._model = reading, listed, model
        self._contexts = Featurizer(reading, model.vocabulary)

    def _attributes(self, evidence: Sequence[PersonEvidence]) -> Attributes:
        return self._model.attributes(self._contexts.features(evidence))

    def gather(self, tellers: Sequence[Form | None], pinned: Mapping[Form, Form]) -> Gathered:
        """Cluster the forms. `pinned` are narrators' forms, each with a form of their name."""
        usages = survey(self._reading, tellers)
        usages |= {form: Usage(total=1) for form in tellers if form and form not in usages}
        listed = listing.identities(self._listed, usages)
        if unnamed := next(filter(listing.is_narrator, listed), None):
            own = [f for f in dict.fromkeys(filter(None, tellers)) if f not in pinned][:1]
            unnamed.forms |= {form: usages[form] for form in own}
        owners = {form: person for person in listed for form in person.forms}
        forms = {form: person.forms[form] for form, person in owners.items()}
        forms |= candidate_forms(usages)
        # An alias such as "the captain" would draw every captain into its entry of the list.
        offices = _offices(usages)
        for form, person in owners.items():
            words = form.name.parts if form.described else (form.name.title, *form.name.parts)
            if words[-1] in offices and any(name.parts for name in person.names):
                del forms[form]
        if not forms:
            return Gathered(listed)
        found = self._attributes(tagged_evidence(self._reading, ({f: u} for f, u in forms.items())))
        vouched = [
            f in owners or f.described or u.tags > 0 or f in pinned.values()
            for f, u in forms.items()
        ]
        is_kept = vouched | (found.person > _MAYBE_PERSON)
        rows, kept = np.flatnonzero(is_kept), list(compress(forms, is_kept))
        people = [owners.get(form) or Identity({form: forms[form]}) for form in kept]
        for form, name in pinned.items():
            if name in kept:
                people[kept.index(form)] = person = people[kept.index(name)]
                person.forms[form] = forms[form]
        compared = {form: forms[form] for form in kept[:_MOST_FORMS]}
        attributes = Attributes(*(table[rows[:_MOST_FORMS]] for table in found))
        duplicates = self._merge(compared, attributes, people)
        likelihood = dict(zip(forms, found.person.tolist(), strict=True))
        everyone = [
            p for p in dict.fromkeys([*listed, *people]) if p.listed or _is_someone(p, likelihood)
        ]
        for person in everyone:
            person.told = {
                f: person.forms.pop(f) for f in list(person.forms) if is_narrator_form(f)
            }
        return Gathered(everyone, duplicates)

    def _merge(
        self, forms: Mapping[Form, Usage], attributes: Attributes, people: Sequence[Identity]
    ) -> dict[tuple[Identity, Identity], float]:
        """Merge the identities of the forms in place, and return the doubts that remain."""
        first: dict[Identity, int] = {}
        labels = np.array([first.setdefault(p, n) for n, p in enumerate(people[: len(forms)])], int)
        holders = {label: person for person, label in first.items()}

        def absorb(major: int, minor: int) -> bool:
            keep, drop = sorted(
                (holders[major], holders[minor]), key=lambda p: (not p.listed, p.is_stub)
            )
            is_second_narrator = all(any(map(is_narrator_form, p.forms)) for p in (keep, drop))
            if is_second_narrator or (drop.listed and not listing.may_repeat(drop, keep)):
                return False
            keep.absorb(drop)
            holders[major] = keep
            return True

        if len(forms) < 2:
            return {}
        table = merging.FormTable(forms)
        clusters = merging.cluster(table, attributes, self._model.judge, labels, absorb)
        merits = self._model.merits(table.names(clusters.labels, attributes))
        # "Nora Came" of a heading is met once, and has an everyday word in it.
        merits -= _STRAY * np.array([u.total == 1 and u.has_common_word for u in forms.values()])
        for _, form, label in sorted(
            zip(merits.tolist(), forms, clusters.labels.tolist(), strict=True)
        ):
            person = holders[label]
            if not form.described or not (person.names or is_narrator_form(form)):
                person.shown = form
        return {
            (holders[minor], holders[major]): chance
            for major, minor, chance in clusters.doubts
            if chance > _WORTH_DOUBTING
        }

    def described(self, cast: Cast) -> list[Person]:
        """Return the people with the gender and the age that the text gives before any speaker."""
        if not cast.people:
            return []
        forms = (p.identity.forms | p.identity.told for p in cast.people)
        evidence = tagged_evidence(self._reading, forms)
        for own in evidence:
            if not own.shows_gender():
                own.references += _calls_in_replies(self._reading, own.lines)
        found = self._attributes(evidence)
        people = []
        for person, chance, genders, ages in zip(cast.people, *found, strict=True):
            given = person.character.gender
            likeliest = (
                GENDERS[int(genders.argmax())] if genders.max() > _SURE_GENDER else "unknown"
            )
            pronouns = PersonEvidence(person.identity.forms).pronouns()
            if genders[2:].sum() > 0.5 and 2 * pronouns["neutral"] > max(pronouns.total(), 1):
                likeliest = "neutral"
            gender: Agreement = likeliest if given == "unknown" else given
            female = genders[0] - genders[1] if given == "unknown" else 2 * (given == "female") - 1
            people.append(
                person._replace(gender=gender, chances=(chance, female, ages[0], ages[2]))
            )
        return people


def _calls_in_replies(reading: Reading, lines: Sequence[int]) -> list[Mention]:
    """Return each "sir" or "Mother" in the paragraph after one of some lines."""
    paragraphs, own = reading.document.quote_paragraphs, set(lines)
    return [
        mention
        for quote in lines
        if quote + 1 not in own and paragraphs[quote + 1 : quote + 2] == [paragraphs[quote] + 1]
        for mention in reading.calls[quote + 1]
        if mention.kind == MentionKind.DESCRIPTION
    ]


def _is_someone(person: Identity, likelihood: Mapping[Form, float]) -> bool:
    """Whether a cluster is one person. A description may be a new one in each scene."""
    if any(map(is_narrator_form, person.forms)):
        return True
    best = max((likelihood[form] for form in person.forms), default=0.0)
    if not person.names:
        return best > _STEADY and person.count("tags") > 1 + any(map(is_vague, person.forms))
    return best > _PERSON or person.count("tags") > 0
