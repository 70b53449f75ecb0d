"""The label-free method's cast: gathering the forms of each name by rule.

Names propose a match ("Mr. Penhale" may be "Walter Penhale"), and the book's use of them decides
it: two names that share a sentence or talk to each other are two people, and a name that is called
belongs to whoever answers.
"""

import math
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import combinations

from kowairo.analysis import Character
from kowairo.cast.identity import Identity
from kowairo.cast.listing import identities
from kowairo.cast.referents import is_vague
from kowairo.cast.usage import Form, Usage
from kowairo.english import lexicon
from kowairo.english.lexicon import GIVEN_NAMES, GRAND_TITLES, MARRIED_TITLES, UNMARRIED_TITLES
from kowairo.mentions.names import Name

_DOUBTFUL = 0.5
"""A fit below 1 holds only if the book bears it out."""


def _best_match(
    new: Identity, name: Name, options: Iterable[Identity], families: set[str]
) -> Identity | None:
    """Return the person to whom `new`, which has the one form `name`, belongs, if any."""
    scores = {}
    for person in options:
        fit = _fit(new, name, person) or _unnamed_fit(new, person)
        if fit and _is_borne_out(new, person, fit) and _may_be(new, name, person):
            use = math.log1p(new.together(person)) - math.log1p(new.apart(person))
            # Of two full names, that of a family in the story is the likelier.
            family = 0.7 * any(full.parts[-1] in families for full in person.full_names)
            scores[person] = (
                2 * math.log(fit) + math.log(_presence(new, person) + 0.02) + use + family
            )
    return max(scores, key=scores.__getitem__, default=None)


def _is_borne_out(new: Identity, person: Identity, fit: float) -> bool:
    apart, together = new.apart(person), new.together(person)
    allowed = fit * (0.5 + 0.025 * min(new.count(), person.count())) + together / 2
    return apart <= allowed and (fit >= 1 or together > apart)


def _may_be(new: Identity, name: Name, person: Identity) -> bool:
    if _genders_clash(new, person, name) or _is_relative(new, name, person):
        return False
    return _may_meet(new, name, person)


def _may_meet(new: Identity, name: Name, person: Identity) -> bool:
    """Refuse a match on a given name or a title with someone who is only alluded to elsewhere."""
    surnames = {
        other.parts[-1] for other in person.names if other.is_titled_surname or other.parts[1:]
    }
    if name.parts and name.parts[-1] in surnames and name.parts[-1] not in GIVEN_NAMES:
        return True
    ours, theirs = new.scenes(), person.scenes()
    same_word = any(set(name.parts) & set(other.parts) for other in person.names)
    return (same_word and min(new.count(), person.count()) > 2) or any(
        s + step in theirs for s in ours for step in (-1, 0, 1)
    )


def _unnamed_fit(new: Identity, person: Identity) -> float:
    """Someone whose surname is never given may be whoever they answer to: Nora, "Miss Penhale"."""
    if new.together(person) < max(3, new.count("answered") / 4):
        return 0.0
    only_given = all(len(n.parts) == 1 and n.parts[0] in GIVEN_NAMES for n in person.usual_names)
    return 0.9 * (only_given and new.gender == person.gender)


def _is_relative(new: Identity, name: Name, person: Identity) -> bool:
    """Whether a name that fits someone is, all the same, another of their family."""
    usage = new.forms[Form(False, name)]
    for form, other in person.forms.items():
        # The narration keeps to one name for each: Tom is not Sir Thomas.
        rivals = min(usage.narrated, other.narrated)
        if rivals > 8 and (name.title in GRAND_TITLES) != (form.name.title in GRAND_TITLES):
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
        return name.parts[0] in GIVEN_NAMES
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


def _fit(new: Identity, name: Name, person: Identity) -> float:
    """Return how well a name suits a person: 0 not at all, 1 well, and more for a sure match."""
    titles = person.titles
    if not name.parts:
        return 1.0 * (
            name.title in titles and name.title not in ("mr", "mrs", "miss", "sir", "lady")
        )
    if (name.title in MARRIED_TITLES and titles & UNMARRIED_TITLES) or (
        name.title in UNMARRIED_TITLES and titles & MARRIED_TITLES
    ):
        return 0.0
    if len(name.parts) > 1 and any(
        name.parts[-1] not in other.parts and other.parts[-1] not in name.parts
        for other in person.full_names
    ):
        return 0.0
    fit = max((_name_fit(name, other) for other in person.names if other.parts), default=0.0)
    if len(name.parts) > 1 or not name.title or name.title in titles:
        return fit
    if name.title in MARRIED_TITLES | GRAND_TITLES and name.is_titled_surname:
        return (
            fit
            if name.title in MARRIED_TITLES and _is_the_wife(new, person)
            else min(fit, _DOUBTFUL)
        )
    if titles & MARRIED_TITLES and name.is_titled_surname and not person.full_names:
        return min(fit, _DOUBTFUL)
    ranks = ({name.title} | titles) - lexicon.PLAIN_TITLES - MARRIED_TITLES - UNMARRIED_TITLES
    # A captain may now and then be called Mr.; a Mr. who is named as often is someone else.
    now_and_then = name.title in lexicon.PLAIN_TITLES and 4 * new.count() < person.count()
    return min(fit, _DOUBTFUL) if len(ranks) > 1 or (ranks and titles and not now_and_then) else fit


def _is_the_wife(new: Identity, person: Identity) -> bool:
    """Whether "Mrs. Hale" is Ada Hale and not her mother.

    She is if the book never calls her Ada, or if the two share many scenes and never meet.
    """
    only_in_full = len(person.full_names) == len(person.names)
    never_meet = not new.apart(person) and (new.scenes() & person.scenes()).total() >= 8
    return not person.titles and (only_in_full or never_meet)


def _name_fit(name: Name, other: Name) -> float:
    ours, theirs = name.parts, other.parts
    if _has_husbands_name(name) != _has_husbands_name(other):
        return 0.0
    if len(ours) > 1 and len(theirs) > 1:
        if ours[-1] == theirs[-1] and _same_given(ours[0], theirs[0]):
            return 6.0
        shorter, longer = sorted((ours, theirs), key=len)
        return 3.0 * (shorter in (longer[: len(shorter)], longer[-len(shorter) :]))
    if len(ours) > 1:
        return 0.0 if theirs[0] not in (ours[0], ours[-1]) else 1.0
    word = ours[0]
    if word == theirs[0] and (len(theirs) > 1 or word in GIVEN_NAMES):
        if other.title in GRAND_TITLES and name.title != other.title:
            return 1.0
        return 1.4 if name.title else 3.0
    if word == theirs[-1]:
        if name.title:
            return 0.0 if name.title in lexicon.GIVEN_NAME_TITLES and len(theirs) > 1 else 1.0
        return 0.6 if other.gender == "female" and other.title else 2.0 if other.title else 1.5
    if _same_given(word, theirs[0]):
        return 1.2
    return _DOUBTFUL * (word in theirs or _may_be_pet_form(word, theirs[0]))


def _has_husbands_name(name: Name) -> bool:
    return (
        name.title in MARRIED_TITLES
        and GIVEN_NAMES.get(name.parts[0]) == "male"
        and len(name.parts) > 1
    )


def _same_given(a: str, b: str) -> bool:
    return a == b or a in lexicon.PET_NAMES.get(b, ()) or b in lexicon.PET_NAMES.get(a, ())


def _may_be_pet_form(a: str, b: str) -> bool:
    return a[:3] == b[:3] and (a.endswith(("y", "ie")) or b.startswith(a) or a.startswith(b))


_MOST_OPTIONS, _COMPARED = 24, 70


def gather(usages: Mapping[Form, Usage], listed: Sequence[Character] = ()) -> list[Identity]:
    """Return the book's people, after those `listed`, who are an earlier result as corrected."""
    people = identities(listed, usages)
    taken = {form for person in people for form in person.forms}
    by_word: defaultdict[str, list[Identity]] = defaultdict(list)
    for person in people:
        _index(by_word, person, person.names)
    names = {form.name: usage for form, usage in usages.items() if not form.described}
    free = [name for name in names if Form(False, name) not in taken]
    firsts = {name.parts[0] for name in free if len(name.parts) > 1}
    lasts = {name.parts[-1] for name in free if len(name.parts) > 1}
    families = {name.parts[0] for name in free if name.is_titled_surname}
    for name in sorted(free, key=lambda n: (_turn(n, names[n], firsts, lasts), -names[n].total)):
        usage = names[name]
        new = Identity({Form(False, name): usage})
        if _is_thing(name, usage, names):
            continue
        keys = _keys(name, with_stems=len(name.parts) == 1)
        options = [p for word in keys for p in by_word[word][:_MOST_OPTIONS]]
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
        if form.described and form not in taken and usage.subject and _is_distinctive(form)
    ]
    return _join(people)


def _turn(name: Name, usage: Usage, firsts: set[str], lasts: set[str]) -> int:
    """Order the forms so that the surer ones have gathered their evidence first."""
    if not name.parts:
        return 5
    if len(name.parts) > 1:
        # In a long book, a long name met once may be two run together.
        is_odd = usage.total == 1 and (
            len(name.parts) > 2 or usage.has_common_word or name.title in lexicon.OFFICES
        )
        return 6 if is_odd and len(firsts) > 10 else 0
    word = name.parts[0]
    is_known = word in GIVEN_NAMES
    if (word in firsts) + is_known > (word in lasts):
        return 1 if name.title in GRAND_TITLES else 2
    return 3 if name.title else 4


def _is_thing(name: Name, usage: Usage, names: Container[Name]) -> bool:
    """Whether a name is that of a place, or of a whole family or people."""
    if usage.tags or not name.parts:
        return False
    *rest, last = name.parts
    if last.endswith("s") and last not in GIVEN_NAMES and not usage.called:
        singular = name._replace(parts=(*rest, last[:-1]))
        if singular in names or last[:-1] in lexicon.COMMON_WORDS or usage.takes_article:
            return True
    is_place = last in lexicon.PLACE_WORDS or (
        3 * usage.as_place > usage.total and not usage.called
    )
    is_place = is_place and name.parts[0] not in GIVEN_NAMES
    return not name.title and (is_place or usage.with_article == usage.total < 4)


def _is_person(name: Name, usage: Usage) -> bool:
    if usage.tags or 4 * usage.introduced > usage.total or (name.title and name.parts):
        return True
    if 3 * usage.with_article > usage.total or 5 * usage.as_place > usage.total or name.title:
        return False
    if name.parts[0] in GIVEN_NAMES:
        return True
    return 4 * (usage.subject + usage.called) >= usage.total and usage.subject + usage.answered > 0


def _is_distinctive(description: Form) -> bool:
    return description.name.parts[-1] not in lexicon.FACELESS_NOUNS and not is_vague(description)


def _keys(name: Name, with_stems: bool = True) -> Iterator[str]:
    """Yield the words to file a name under. A stem finds the owner of a one-word pet name."""
    for part in name.parts:
        yield part
        if with_stems:
            yield part[:3] + "-"
        yield from sorted(lexicon.PET_NAMES.get(part, ()))
    if not name.parts:
        yield name.title


def _index(by_word: dict[str, list[Identity]], person: Identity, names: Iterable[Name]) -> None:
    for name in names:
        for word in (*_keys(name), name.title):
            if person not in by_word[word][-_MOST_OPTIONS:]:
                by_word[word].append(person)


def _join(people: list[Identity]) -> list[Identity]:
    """Join those with no word in common, where one plainly answers to the other's name."""
    known = [person for person in people if person.names and person.count() > 2]
    known.sort(key=lambda person: -person.count() - 4 * person.count("tags"))
    for a, b in combinations(known[:_COMPARED], 2):
        together = a.together(b)
        if together >= 4 and not b.listed and {a.gender, b.gender} != {"female", "male"}:
            chances = min(max(p.count("answered"), p.count("tags") / 3) for p in (a, b))
            answers = together >= 0.4 * chances and a.apart(b) <= together // 3
            family = _surnames(a) & _surnames(b)
            if (
                answers
                and not (a.full_names and b.full_names)
                and not (family and a.titles and b.titles)
            ):
                a.absorb(b)
    return [person for person in people if person.forms or person.listed]


def _surnames(person: Identity) -> set[str]:
    return {n.parts[-1] for n in person.usual_names if len(n.parts) > 1 or n.is_titled_surname}
