"""Which person each name and description stands for, where its form alone does not say."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import product

from kowairo.cast.identity import Identity
from kowairo.cast.usage import Form, usage_of, with_forms
from kowairo.english import lexicon
from kowairo.english.tokens import NARRATION
from kowairo.mentions import Reading
from kowairo.mentions.names import Name
from kowairo.mentions.records import GrammaticalRole, Mention, MentionKind

Referents = dict[int, Identity]
"""Each mention's person, by the mention's first token."""

_ANYWHERE = -1
_SCENE_GAP, _NEWCOMER_GAP = 40, 4
"""The paragraphs after which "the man", and "a man", is somebody else."""
_PASSING = 12
"""In mentions."""
_VAGUE = lexicon.GENERIC_NOUNS | {"voice"}
_VAGUE_OR_KIN = _VAGUE | lexicon.KIN_NOUNS
_NOUNS = {"female": "woman", "male": "man", "neutral": "person"}
INDEFINITE = ("a", "an", "another", "one")


def resolve(reading: Reading, people: Sequence[Identity]) -> Referents:
    owner = {form: person for person in people for form in person.forms}
    formed = with_forms(reading)
    referents = {mention.first: person for mention, form in formed if (person := owner.get(form))}
    referents |= _office_holders(reading, referents)
    referents |= _passers_by(reading, formed, referents)
    return referents | _unnamed(reading, referents)


def is_vague(form: Form) -> bool:
    """Whether a description picks out someone only within a scene: the man, her mother."""
    described, name = form
    return described and name.parts[-1] in (_VAGUE if name.title else _VAGUE_OR_KIN)


def _office_holders(reading: Reading, referents: Referents) -> Referents:
    """Give "the doctor" to the Dr. of those chapters, and "the lion" to the Lion."""
    passages = reading.document.passages
    holders: defaultdict[tuple[str, int], defaultdict[Identity, float]]
    holders = defaultdict(lambda: defaultdict(float))
    roles = {person: _roles(person) for person in set(referents.values())}
    for mention in reading.of_kind(MentionKind.NAME):
        if not (person := referents.get(mention.first)) or not roles[person]:
            continue
        name, passage = mention.name, passages[mention.passage]
        # Someone who is only spoken of is not "the captain" of this scene.
        takes_part = mention.role in (GrammaticalRole.SUBJECT, GrammaticalRole.VOCATIVE)
        if name.parts and (takes_part or passage.quote == NARRATION):
            chapter = passage.chapter
            reach = (
                (_ANYWHERE, *range(max(chapter - 2, 0), chapter + 3)) if takes_part else [chapter]
            )
            for (role, share), near in product(roles[person].items(), reach):
                weight = 1 if role == name.title else share**2
                holders[role, near][person] += weight * (3 if near == chapter else 1)
    chiefs = {
        key: _chief(weights) for key, weights in holders.items() if sum(weights.values()) >= 1
    }
    found: Referents = {}
    held = {role for role, _ in holders}
    for mention in reading.of_kind(MentionKind.NAME, MentionKind.DESCRIPTION):
        word = mention.name.parts[-1] if mention.name.parts else mention.name.title
        if (role := lexicon.TITLES.get(word, word)) not in held:
            continue
        is_title = mention.kind == MentionKind.NAME and not mention.name.parts
        if is_title or (
            mention.kind == MentionKind.DESCRIPTION and not is_vague(Form(True, mention.name))
        ):
            everyone = holders[role, _ANYWHERE]
            only = next(iter(everyone)) if len(everyone) == 1 and not is_title else None
            person = chiefs.get((role, passages[mention.passage].chapter), only)
            # A well-known Queen keeps her lines beside a passing "Queen of the Isles".
            owner = referents.get(mention.first) if is_title else None
            if person and not (owner and person.count() < min(_PASSING, owner.count() / 5)):
                found[mention.first] = person
    return found


def _chief(weights: Mapping[Identity, float]) -> Identity | None:
    """Return whoever has over two thirds of the weight."""
    person = max(weights, key=weights.__getitem__)
    return person if 3 * weights[person] > 2 * sum(weights.values()) else None


def _roles(person: Identity) -> dict[str, float]:
    """Return a person's offices, or the kind of creature that they are, and how often so called."""
    if offices := person.titles & lexicon.OFFICES:
        titled = Counter[str]()
        for form, usage in person.forms.items():
            titled[form.name.title] += usage.total
        return {office: titled[office] / person.count() for office in offices}
    return {n.parts[-1]: 1.0 for n in person.names if n.parts} if person.takes_article else {}


def _unnamed(reading: Reading, known: Referents) -> Referents:
    """Make a person of a "he" or "she" who speaks before anyone who fits is mentioned."""
    document = reading.document
    spoken = set(document.quote_paragraphs)
    met: set[str] = set()
    runs: dict[str, list[Mention]] = {gender: [] for gender in _NOUNS}
    for mention in reading.mentions:
        if "unknown" in met or met.issuperset(runs):
            break
        passage = document.passages[mention.passage]
        if mention.kind != MentionKind.PRONOUN:
            if passage.quote == NARRATION and (person := known.get(mention.first)):
                met |= {person.gender, "neutral"}
        elif (
            mention.gender in runs
            and mention.gender not in met
            and mention.role == GrammaticalRole.SUBJECT
            and passage.paragraph in spoken
        ):
            runs[mention.gender].append(mention)
    found: Referents = {}
    for gender, run in runs.items():
        person = Identity({Form(True, Name("", (_NOUNS[gender],))): usage_of(reading, run)})
        found |= {mention.first: person for mention in run}
    return found


def _passers_by(
    reading: Reading, formed: Sequence[tuple[Mention, Form]], known: Referents
) -> Referents:
    """Make a new person of "the man" or "the waiter" in each scene where one is heard of."""
    document = reading.document
    runs: defaultdict[Form, list[list[Mention]]] = defaultdict(list)
    nobody = lexicon.FACELESS_NOUNS - _VAGUE
    for mention, form in formed:
        if not form.described or mention.first in known or form.name.parts[-1] in nobody:
            continue
        is_new = document.lower[mention.first] in INDEFINITE
        is_new = is_new and mention.role == GrammaticalRole.SUBJECT
        here = document.passages[mention.passage].paragraph
        last = document.passages[runs[form][-1][-1].passage].paragraph if runs[form] else None
        if last is None or here - last > (_NEWCOMER_GAP if is_new else _SCENE_GAP):
            runs[form].append([])
        runs[form][-1].append(mention)
    found: Referents = {}
    tagged = {tag.subject.first for tag in reading.tags if tag}
    for form, stretches in runs.items():
        acting = [
            run
            for run in stretches
            if any(m.role == GrammaticalRole.SUBJECT or m.first in tagged for m in run)
        ]
        met = Counter[int]()
        for run in acting:
            chapter = document.passages[run[0].passage].chapter
            met[chapter] += 1
            scene = (chapter + 1, met[chapter]) if len(acting) > 1 else None
            person = Identity({form: usage_of(reading, run)}, scene=scene)
            found |= {mention.first: person for mention in run}
    return found
