"""Gathering the forms of a name into one identity for each person.

Names propose a match ("Mr. Penhale" may be "Walter Penhale"), and the book's use of them decides
it: two names that share a sentence or talk to each other are two people, and a name that is called
belongs to whoever answers.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator

from kowairo.cast.identity import Identity
from kowairo.cast.referents import is_vague
from kowairo.cast.usage import Form, Usage
from kowairo.english import lexicon
from kowairo.english.names import BEFORE_GIVEN_NAME, Name

_MARRIED = frozenset(["mrs", "madame", "signora", "frau", "señora", "widow"])
_UNMARRIED = frozenset(["miss", "mademoiselle", "signorina", "fräulein"])
_GRAND = frozenset(["sir", "lord", "lady"])
_PLAIN_TITLES = frozenset(
    [
        "dr",
        "professor",
        "reverend",
        "mr",
        "monsieur",
        "master",
        "comrade",
        "cousin",
        "uncle",
        "aunt",
        "ms",
    ]
)
_MOST_OPTIONS = 24


def gather(usages: dict[Form, Usage], listed: list[Identity]) -> list[Identity]:
    """Return the book's people, those of the user's list first."""
    people = list(listed)
    taken = {form for person in listed for form in person.forms}
    by_word: defaultdict[str, list[Identity]] = defaultdict(list)
    for person in listed:
        _index(by_word, person, person.names)
    names = [form[1] for form in usages if not form[0] and form not in taken]
    firsts = {name.parts[0] for name in names if len(name.parts) > 1}
    lasts = {name.parts[-1] for name in names if len(name.parts) > 1}
    families = {name.parts[0] for name in names if name.is_titled_surname}
    names.sort(
        key=lambda name: (
            _turn(name, usages[False, name], firsts, lasts),
            -usages[False, name].total,
        )
    )
    for name in names:
        usage = usages[False, name]
        new = Identity({(False, name): usage})
        if _is_thing(name, usage, usages):
            continue
        options = [p for word in _keys(name) for p in by_word[word][:_MOST_OPTIONS]]
        if name.title and len(name.parts) == 1:
            options += [p for _, n in usage.together for p in by_word[(*n.parts, "")[0]][:2]]
        if best := _best_match(new, name, dict.fromkeys(options), families):
            best.absorb(new)
            _index(by_word, best, [name])
        elif _is_person(name, usage):
            people.append(new)
            _index(by_word, new, [name])
    people += [
        Identity({form: usage})
        for form, usage in usages.items()
        if form[0] and form not in taken and usage.subject and _is_distinctive(form)
    ]
    return people


def _turn(name: Name, usage: Usage, firsts: set[str], lasts: set[str]) -> int:
    """Order the forms so that the surer ones have gathered their evidence first."""
    if not name.parts:
        return 5
    if len(name.parts) > 1:
        return 6 if len(name.parts) > 2 and usage.total == 1 and len(firsts) > 10 else 0
    word = name.parts[0]
    is_known = word in lexicon.GIVEN_NAMES
    if (word in firsts) + is_known > (word in lasts):
        return 1 if name.title in _GRAND else 2
    return 3 if name.title else 4


def _is_thing(name: Name, usage: Usage, usages: dict[Form, Usage]) -> bool:
    """Whether a name is that of a place, or of a whole family or people."""
    if usage.tags or not name.parts:
        return False
    *rest, last = name.parts
    if last.endswith("s") and last not in lexicon.GIVEN_NAMES and not usage.called:
        singular = False, name._replace(parts=(*rest, last[:-1]))
        if (
            singular in usages
            or last[:-1] in lexicon.COMMON_WORDS
            or 2 * usage.with_article > usage.total
        ):
            return True
    is_place = last in lexicon.PLACE_WORDS and name.parts[0] not in lexicon.GIVEN_NAMES
    return not name.title and (is_place or usage.with_article == usage.total < 4)


def _is_person(name: Name, usage: Usage) -> bool:
    if usage.tags or name.title and name.parts:
        return True
    if 3 * usage.with_article > usage.total or 5 * usage.as_place > usage.total or name.title:
        return False
    if name.parts[0] in lexicon.GIVEN_NAMES:
        return True
    return 4 * (usage.subject + usage.called) >= usage.total and usage.subject + usage.answered > 0


def _is_distinctive(description: Form) -> bool:
    return description[1].parts[-1] not in lexicon.FACELESS_NOUNS and not is_vague(description)


def _keys(name: Name) -> Iterator[str]:
    for part in name.parts:
        yield part
        yield part[:3] + "-"
        yield from sorted(lexicon.PET_NAMES.get(part, ()))
    if not name.parts:
        yield name.title


def _index(by_word: dict[str, list[Identity]], person: Identity, names: Iterable[Name]) -> None:
    for name in names:
        for word in (*_keys(name), name.title):
            if person not in by_word[word][-_MOST_OPTIONS:]:
                by_word[word].append(person)


def _best_match(
    new: Identity, name: Name, options: Iterable[Identity], families: set[str]
) -> Identity | None:
    scored = []
    for person in options:
        fit = _fit(name, person) or _unnamed_fit(new, person)
        if fit and not _genders_clash(new, person, name) and not _is_relative(new, name, person):
            apart, together = new.apart(person), new.together(person)
            smaller = min(new.count(), person.count())
            if apart <= fit * (0.5 + 0.025 * smaller) + together / 2 and (
                fit >= 1 or together > apart
            ):
                support = math.log(_presence(new, person) + 0.02) + math.log1p(together)
                # Of two full names, that of a family in the story is the likelier.
                support += 0.7 * any(full.parts[-1] in families for full in person.full_names)
                scored.append((2 * math.log(fit) + support - math.log1p(apart), person))
    return max(scored, key=lambda pair: pair[0])[1] if scored else None


def _unnamed_fit(new: Identity, person: Identity) -> float:
    """Someone whose surname is never given may be whoever they answer to: Nora, "Miss Penhale"."""
    usual = person.usual_names
    only_given = all(len(n.parts) == 1 and n.parts[0] in lexicon.GIVEN_NAMES for n in usual)
    answers = new.together(person) >= max(3, new.count("answered") / 4)
    return 0.9 * (only_given and answers and new.gender == person.gender)


def _is_relative(new: Identity, name: Name, person: Identity) -> bool:
    """Whether a name that fits someone is, all the same, another of their family."""
    usage = new.forms[False, name]
    for form, other in person.forms.items():
        # The narration keeps to one name for each: Tom is not Sir Thomas.
        rivals = min(usage.narrated, other.narrated)
        if rivals > 8 and (name.title in _GRAND) != (form[1].title in _GRAND):
            return True
        if usage.apart[form] >= max(4, rivals / 30, usage.together[form]):
            return True
    # A pet name that only the narration uses is somebody's own name.
    is_pet = not any(set(name.parts) & set(other.parts) for other in person.names)
    if (
        is_pet
        and name.parts
        and usage.narrated > 2 * usage.called + 2
        and person.count("narrated") > 20
    ):
        return name.parts[0] in lexicon.GIVEN_NAMES
    # Where one sister is "Miss Nora", "Miss Penhale" is the eldest.
    younger = any(n.title == "miss" and not n.is_titled_surname for n in person.names)
    eldest = name.title == "miss" and name.is_titled_surname
    return younger and eldest and new.apart(person) > max(2, new.together(person))


def _presence(new: Identity, person: Identity) -> float:
    """Return how strongly a person is present in the scenes where a new form is used."""
    theirs, ours = person.scenes(), new.scenes()
    near = sum(n * min(theirs[scene], 6) for scene, n in ours.items())
    return near / max(ours.total(), 1) + 0.05 * math.log1p(person.count())


def _genders_clash(new: Identity, person: Identity, name: Name) -> bool:
    genders = {new.gender, person.gender}
    if {"female", "male"} <= genders:
        return name.gender != "unknown" or new.count("subject") > 3
    return False


def _fit(name: Name, person: Identity) -> float:
    """Return how well a name suits a person: 0 not at all, 1 well, and more for a sure match."""
    titles = person.titles
    if not name.parts:
        return 1.0 * (
            name.title in titles and name.title not in ("mr", "mrs", "miss", "sir", "lady")
        )
    if (
        name.title in _MARRIED
        and titles & _UNMARRIED
        or name.title in _UNMARRIED
        and titles & _MARRIED
    ):
        return 0.0
    fit = max((_name_fit(name, other) for other in person.names if other.parts), default=0.0)
    if len(name.parts) > 1 or not name.title or name.title in titles:
        return fit
    if name.title in _MARRIED | _GRAND and name.is_titled_surname:
        return min(fit, 0.5)
    ranks = ({name.title} | titles) - _PLAIN_TITLES - _MARRIED - _UNMARRIED
    return min(fit, 0.5) if len(ranks) > 1 or ranks and titles else fit


def _name_fit(name: Name, other: Name) -> float:
    ours, theirs = name.parts, other.parts
    if _is_wife(name) != _is_wife(other):
        return 0.0
    if len(ours) > 1 and len(theirs) > 1:
        if ours[-1] == theirs[-1] and _same_given(ours[0], theirs[0]):
            return 6.0
        shorter, longer = sorted((ours, theirs), key=len)
        return 3.0 * (shorter in (longer[: len(shorter)], longer[-len(shorter) :]))
    if len(ours) > 1:
        return 0.0 if theirs[0] not in (ours[0], ours[-1]) else 1.0
    word = ours[0]
    if word == theirs[0] and (len(theirs) > 1 or word in lexicon.GIVEN_NAMES):
        if other.title in _GRAND and name.title != other.title:
            return 1.0
        return 1.0 if name.title else 3.0
    if word == theirs[-1]:
        if name.title:
            return 0.0 if name.title in BEFORE_GIVEN_NAME and len(theirs) > 1 else 1.0
        return 0.6 if other.gender == "female" and other.title else 2.0 if other.title else 1.5
    if _same_given(word, theirs[0]):
        return 1.2
    return 0.5 * (word in theirs or _may_be_pet_form(word, theirs[0]))


def _is_wife(name: Name) -> bool:
    """Whether a woman is going by her husband's given name."""
    return (
        name.title in _MARRIED
        and lexicon.GIVEN_NAMES.get(name.parts[0]) == "male"
        and len(name.parts) > 1
    )


def _same_given(a: str, b: str) -> bool:
    return a == b or a in lexicon.PET_NAMES.get(b, ()) or b in lexicon.PET_NAMES.get(a, ())


def _may_be_pet_form(a: str, b: str) -> bool:
    return a[:3] == b[:3] and (a.endswith(("y", "ie")) or b.startswith(a) or a.startswith(b))
