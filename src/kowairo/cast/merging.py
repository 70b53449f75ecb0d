"""Agglomerative clustering of the forms of name, by a learned judge of whether two are one person.

Each round describes every pair of clusters that anything links, and merges the likeliest pairs.
The description holds how their words compare, how the book uses them together and apart, and how
well any rival would fit instead.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from itertools import chain
from math import prod
from typing import NamedTuple

import numpy as np

from kowairo.arrays import Bools, Floats, Ints, ranges
from kowairo.cast import rules
from kowairo.cast.attributes import FORM_KINDS, Attributes, kinds_of_form
from kowairo.cast.usage import Form, Usage, is_narrator_form
from kowairo.english import lexicon

Judge = Callable[[Floats], Floats]
"""From a row of features for each pair to the probability that it is one person."""

NAMES, NARRATOR, DESCRIPTION = range(3)
ROUNDS = (
    *((NAMES, p) for p in (0.9, 0.9, 0.8, 0.65, 0.5, 0.35, 0.35)),
    *((NARRATOR, 0.55), (NAMES, 0.5), (DESCRIPTION, 0.8), (DESCRIPTION, 0.6), (DESCRIPTION, 0.5)),
)
"""The kind of pair that each round merges, and the probability that it asks for.

Descriptions come last, so that "the captain" never joins two captains.
"""
_SURE = 0.9
_RELATIONS = (
    *("together", "likely_together", "apposed", "resumed"),
    *("apart", "likely_apart", "conversed", "addressed"),
)
_FOR = 4
"""The relations before this index speak for one person, and the rest against."""
_SIGN_WEIGHTS, _GROUNDS = np.array([0.5, 1, 3, 1]), 3
_COUNTED = (
    "total",
    "narrated",
    "subject",
    "tags",
    "called",
    "answered",
    "introduced",
    "with_article",
)
_SCENE_BINS = 160
_OFFICE = 25
_OTHER_FULL_NAME, _OTHER_TITLE = [14, 15], [22, _OFFICE]
"""The places of some comparisons in `_compare_words`."""
_APPOSED = _RELATIONS.index("apposed")
_WELL_KNOWN = 50
"""In mentions."""
_UNGROUNDED = 0.2
"""Scales the probability of a duplicate where the pair has too few signs to be merged."""
_SHARED_WORDS = 13
"""The first so many comparisons of `_compare_words` are signs that two forms are one person."""


class Pairs(NamedTuple):
    """Pairs of clusters, each known by its first form's index; `major` is mentioned more."""

    major: Ints
    minor: Ints
    features: Floats
    caution: Floats
    """The power to which its probability is raised before a merge."""
    kinds: Ints
    """NAMES if both have a name, or else what the one without a name is; -1 if never merged."""


class Clusters(NamedTuple):
    labels: Ints
    """For each form, the index of one form of its cluster."""
    doubts: list[tuple[int, int, float]]
    """The pairs of clusters that were left apart, with the probability that they are one."""


class FormTable:
    """What a book says of its forms of name, and of each pair of them, as arrays."""

    def __init__(self, usages: Mapping[Form, Usage]) -> None:
        forms, size = list(usages), len(usages)
        self.counts = np.array(
            [[getattr(usage, what) for what in _COUNTED] for usage in usages.values()], np.float32
        ).reshape(size, len(_COUNTED))
        # A name from the user's list may be nowhere in the book.
        self.counts[:, 0] = self.counts[:, 0].clip(1)
        kinds = [kinds_of_form(*item) for item in usages.items()]
        self.kinds = np.array([[k in own for k in FORM_KINDS] for own in kinds], np.float32)
        self._scenes = _scene_counts(list(usages.values()))
        numbers = {form: number for number, form in enumerate(forms)}
        signs = [
            (number, numbers[other], relation, count)
            for number, usage in enumerate(usages.values())
            for relation, name in enumerate(_RELATIONS)
            for other, count in getattr(usage, name).items()
            if other in numbers
        ]
        self.signs = np.array(signs, np.int64).reshape(-1, 4)
        """[n, 4]: two forms, a relation and its count. Each is there in both orders."""
        planes = np.zeros((4, size, size), np.uint8)
        for bit, holds in enumerate(chain(_compare_words(forms), _compare_by_rule(usages))):
            planes[bit // 8] |= holds.view(np.uint8) * np.uint8(1 << bit % 8)
        words = np.stack(list(planes), -1).view("<u4")[..., 0]
        self.words = words | words.T
        """A bit for each comparison of two forms' words."""
        self.bits = bit + 1
        linked = self.words % (1 << _SHARED_WORDS) > 0
        linked |= self.words >> np.uint32(bit) > 0
        linked[tuple(self.signs[self.signs[:, 2] < _FOR, :2].T)] = True
        self.links = np.argwhere(np.triu(linked, 1))

    def pairs(self, labels: Ints, attributes: Attributes) -> Pairs:
        """Describe the linked pairs of some clusters of the forms."""
        size, weight = len(labels), np.sqrt(self.counts[:, :1])
        counts, scenes = _summed(self.counts, labels), self._scenes_of(labels)
        ends = labels[self.links]
        rank = np.argsort(np.argsort(-counts[:, 0], kind="stable"))
        ends = np.where((rank[ends[:, 0]] < rank[ends[:, 1]])[:, None], ends, ends[:, ::-1])
        ends = ends[ends[:, 0] != ends[:, 1]]
        keys = np.sort(ends[:, 0] * size + ends[:, 1])
        keys = keys[np.diff(keys, prepend=-1) > 0]
        major, minor = np.divmod(keys, size)
        mass = _summed(weight, labels) + 1e-6
        traits = np.c_[self.kinds, attributes.person, attributes.gender, attributes.age]
        means = _summed(weight * traits, labels) / mass
        own = np.c_[
            np.log1p(counts) / 2,
            counts[:, 1:] / (counts[:, :1] + 1e-6),
            np.sqrt(means),
            np.log1p(np.bincount(labels, minlength=size)),
        ]
        covered, covering, support = self._words(labels, major, minor)
        covered, covering = covered / counts[minor, :1], covering / counts[major, :1]
        signs = self._signs(labels, keys)
        ours, theirs = scenes.take(major, 0), scenes.take(minor, 0)
        presence = np.vecdot(np.minimum(ours[:, 0], 6), theirs[:, 0]) / counts[minor, 0]
        overlap = np.einsum("pks->pk", np.minimum(ours, theirs, out=ours))
        shares_words = covered[:, :_SHARED_WORDS].max(1)
        # Two people who share many scenes are sure to meet in them.
        unmet = 1 / (1 + 30 * signs[:, _FOR : _FOR + 2] / (overlap[:, :1] + 1))
        claims = np.c_[signs[:, :_FOR], shares_words * (presence + 0.1), shares_words]
        female, male = means[:, len(FORM_KINDS) + 1 :].T[:2]
        columns = [
            own[major],
            own[minor],
            np.sqrt(covered),
            np.sqrt(covering),
            np.log1p(support[:, :_SHARED_WORDS]) / 2,
            unmet,
            unmet[:, :1] * np.log1p(overlap) / 2,
            unmet[:, :1] * np.log1p(overlap) / 2 * (shares_words[:, None] > 0),
            np.log1p(signs),
            np.sqrt(signs / (counts[minor, :1] + 1)),
            np.sqrt(signs / (overlap[:, :1] + 1)).clip(max=2),
            np.log1p(overlap) / 2,
            overlap / (scenes.sum(2)[minor] + 1),
            np.log1p(presence),
            *_shares_of_claims(claims, major, minor, size),
            female[major] * male[minor] + male[major] * female[minor],
            _order(scenes[:, 0], major, minor),
            np.full(len(major), np.log1p(counts[:, 0].sum()) / 4),
        ]
        described, titled, told = (
            means[:, FORM_KINDS.index(k)] for k in ("described", "bare title", "narrator")
        )
        kind = np.where(
            described + titled + told < 0.999, NAMES, np.where(told > 0, NARRATOR, DESCRIPTION)
        )
        kinds = np.maximum(kind[major], kind[minor])
        features = np.hstack([c if c.ndim > 1 else c[:, None] for c in columns], dtype=np.float32)
        # In a short story many people merely never meet, and one chance sign is no ground.
        is_grounded = (shares_words > 0) | (signs[:, :_FOR] @ _SIGN_WEIGHTS >= _GROUNDS)
        # A wrong merge is more work to undo than a split. Two full names, or two titles that are
        # both in real use, are seldom one person, nor are two well-used names with no word in
        # common; "Nora, the cook" nearly always is.
        is_rival = (support[:, _OTHER_FULL_NAME] > 1).any(1)
        is_rival |= (4 * support[:, _OTHER_TITLE] >= counts[major, :1]).any(1)
        # A passing Miss Roe is Dr. Roe only if the book shows the doctor to be a woman.
        is_passing = 4 * counts[minor, 0] < counts[major, 0]
        is_rival |= is_passing & (support[:, _OFFICE] > 0) & (female[minor] - female[major] > 0.5)
        is_known = (counts[minor, 0] > _WELL_KNOWN) | (counts[minor, _COUNTED.index("tags")] > 1)
        is_bold = (shares_words == 0) & is_known & (kinds == NAMES)
        is_defined = (signs[:, _APPOSED] > 0) & (signs[:, _FOR] == 0) & (kinds == DESCRIPTION)
        is_defined &= 8 * signs[:, _APPOSED] >= counts[minor, 0]
        caution = np.select([is_rival, is_bold, is_defined], [4, 2, 0.5], 1).astype(np.float32)
        return Pairs(major, minor, features, caution, np.where(is_grounded, kinds, -1))

    def names(self, labels: Ints, attributes: Attributes) -> Floats:
        """Describe each form as the name to show for its cluster."""
        totals = _summed(self.counts, labels)[labels]
        first, second = np.nonzero(labels[:, None] == labels)
        first, second = first[first != second], second[first != second]
        related = self._by_bit(
            self.words[first, second], self.counts[second, 0], first, len(labels)
        )
        columns = [
            np.log1p(self.counts) / 2,
            np.sqrt(self.counts / (totals + 1)),
            np.log1p(totals[:, 0]) / 2,
            np.sqrt(related / totals[:, :1]),
            self.kinds,
            attributes.person,
        ]
        return np.column_stack(columns).astype(np.float32)

    def _words(self, labels: Ints, major: Ints, minor: Ints) -> tuple[Floats, Floats, Floats]:
        """For each pair and comparison, count the mentions in either cluster of which it holds.

        The minor cluster's come first. Last is the sum of the rarer forms' counts.
        """
        members, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
        stops, totals = sizes.cumsum(), self.counts[:, 0]

        def forms(clusters: Ints) -> Ints:
            return members[ranges(stops[clusters] - sizes[clusters], stops[clusters])]

        def compared(ours: Ints, theirs: Ints) -> tuple[Floats, Ints, Ints, Ints]:
            """Set each form of one cluster against each of the other's."""
            pair, form = np.arange(len(ours)).repeat(sizes[ours]), forms(ours)
            widths = sizes[theirs[pair]]
            first, second = form.repeat(widths), forms(theirs[pair])
            holds = np.bitwise_or.reduceat(self.words[first, second], widths.cumsum() - widths)
            mentions = self._by_bit(holds, totals[form], pair, len(ours))
            return mentions, pair.repeat(widths), first, second

        covering, pair, first, second = compared(major, minor)
        rarer = np.minimum(totals[first], totals[second])
        support = self._by_bit(self.words[first, second], rarer, pair, len(major))
        return compared(minor, major)[0], covering, support

    def _by_bit(self, words: np.ndarray, weights: Floats, rows: Ints, height: int) -> Floats:
        """Return [height, bits]: each weight is added to its row under each bit that is set."""
        bits = np.unpackbits(words.astype("<u4").view(np.uint8), bitorder="little")
        at, bit = np.divmod(np.flatnonzero(bits.view(bool)), 32)
        return _tabulated((rows[at], bit), weights[at], (height, self.bits))

    def _signs(self, labels: Ints, keys: Ints) -> Floats:
        """Count each relation for some pairs, whose sorted keys are major * forms + minor."""
        first, second, relation, count = self.signs.T
        own = labels[first] * len(labels) + labels[second]
        pair = np.searchsorted(keys, own)
        at = np.append(keys, -1)[pair] == own
        return _tabulated((pair[at], relation[at]), count[at], (len(keys), len(_RELATIONS)))

    def _scenes_of(self, labels: Ints) -> Floats:
        """Return [clusters, mentioned + narrated + tagged, bins]: counts along the book."""
        form, kind, scene, count = self._scenes
        shape = len(labels), 3, scene.max(initial=0) + 1
        return _tabulated((labels[form], kind, scene), count, shape)


def cluster(
    table: FormTable,
    attributes: Attributes,
    judge: Judge,
    labels: Ints,
    may_merge: Callable[[int, int], bool] = lambda kept, absorbed: True,
) -> Clusters:
    """Merge clusters, from some first ones. `may_merge` is asked just before each merge."""
    pairs = table.pairs(labels, attributes)
    for kind, threshold in ROUNDS:
        chances, is_due = np.zeros_like(pairs.caution), pairs.kinds == kind
        chances[is_due] = judge(pairs.features[is_due]) ** pairs.caution[is_due]
        heirs = merge(pairs, chances, threshold, len(labels), may_merge)
        if (heirs[labels] != labels).any():
            labels = heirs[labels]
            pairs = table.pairs(labels, attributes)
    chances = judge(pairs.features)
    chances = chances * np.where(pairs.kinds < 0, _UNGROUNDED, 1).astype(np.float32)
    return Clusters(labels, list(zip(*(a.tolist() for a in (*pairs[:2], chances)), strict=True)))


def merge(
    pairs: Pairs,
    chances: Floats,
    threshold: float,
    size: int,
    may_merge: Callable[[int, int], bool],
) -> Ints:
    """Return the cluster that each becomes part of in one round.

    A cluster that has just grown is described out of date, so only a sure pair may add to it.
    """
    heirs, grown = np.arange(size), set()
    for pair in np.argsort(-chances, kind="stable")[: np.count_nonzero(chances > threshold)]:
        major, minor = int(pairs.major[pair]), int(pairs.minor[pair])
        is_free = heirs[major] == major and heirs[minor] == minor and minor not in grown
        if is_free and (major not in grown or chances[pair] > _SURE) and may_merge(major, minor):
            heirs[minor] = major
            grown.add(major)
    return heirs


def _tabulated(cells: tuple[Ints, ...], values: Floats | Ints, shape: tuple[int, ...]) -> Floats:
    """Add up values in the cells of a table."""
    sums = np.zeros(prod(shape), np.float32)
    np.add.at(sums, np.ravel_multi_index(cells, shape), values.astype(np.float32, copy=False))
    return sums.reshape(shape)


def _summed(rows: Floats, labels: Ints, size: int | None = None) -> Floats:
    """Add up the rows that have each label."""
    width = rows.shape[1]
    cells = (labels[:, None] * width + np.arange(width)).ravel()
    height = len(labels) if size is None else size
    return _tabulated((cells,), rows.ravel(), (height * width,)).reshape(height, width)


def _shares_of_claims(claims: Floats, major: Ints, minor: Ints, size: int) -> list[Floats]:
    """Return each pair's share of all the signs that link either of its clusters to anyone."""
    totals = _summed(claims, major, size) + _summed(claims, minor, size) + np.float32(0.5)
    return [np.asarray(claims / totals[side]) for side in (minor, major)]


def _order(scenes: Floats, major: Ints, minor: Ints) -> Floats:
    """Return where the minor cluster starts and ends, from the major's start and end."""
    seen, bins = scenes > 0, scenes.shape[1]
    first, last = seen.argmax(1), bins - 1 - seen[:, ::-1].argmax(1)
    gaps = np.c_[first[minor] - first[major], last[minor] - last[major], last[minor] - first[major]]
    return np.asarray(np.arcsinh(gaps) / 2)


def _scene_counts(usages: list[Usage]) -> tuple[Ints, Ints, Ints, Ints]:
    """Return the columns of a list of counts: the form, the kind, the bin and the count."""
    cells = [
        (form, kind, scene, count)
        for form, usage in enumerate(usages)
        for kind, counts in enumerate((usage.scenes, usage.narrated_in, usage.tagged_in))
        for scene, count in counts.items()
    ]
    form, kind, scene, count = np.array(cells, np.int64).reshape(-1, 4).T
    return form, kind, scene // (scene.max(initial=0) // _SCENE_BINS + 1), count


def _compare_by_rule(usages: Mapping[Form, Usage]) -> tuple[Bools, Bools]:
    """Return [forms, forms] tables of the label-free rules' opinion: two people, and one."""
    owners = {form: n for n, person in enumerate(rules.gather(usages)) for form in person.forms}
    people = np.array([-1 if form.described else owners.get(form, -1) for form in usages])
    both = (people >= 0) & (people[:, None] >= 0)
    return both & (people != people[:, None]), both & (people == people[:, None])


def _compare_words(forms: list[Form]) -> Iterator[Bools]:
    """Yield [forms, forms] tables: first what links two names, then what may part them."""
    from rapidfuzz import distance, process

    numbers: dict[Hashable, int] = {}

    def equal(ours: Iterable[Hashable], theirs: Iterable[Hashable] | None = None) -> Bools:
        """Nothing equals an empty word."""
        a = np.array([numbers.setdefault(w, len(numbers)) if w else -1 for w in ours], np.int32)
        b = a if theirs is None else np.array([numbers.get(w, -1) for w in theirs], np.int32)
        b = np.where(b < 0, -2, b)
        return np.asarray(a[:, None] == b)

    def both(ours: Iterable[object], theirs: Iterable[object] | None = None) -> Bools:
        a = np.array([bool(x) for x in ours], np.bool_)
        b = a if theirs is None else np.array([bool(x) for x in theirs], np.bool_)
        return np.asarray(a[:, None] & b)

    parts = [() if form.described else form.name.parts for form in forms]
    titles = ["" if form.described else form.name.title for form in forms]
    firsts, lasts = ([own[at] if own else "" for own in parts] for at in (0, -1))
    singles = [own[0] if len(own) == 1 else "" for own in parts]
    givens, surnames = ([own[at] if len(own) > 1 else "" for own in parts] for at in (0, -1))
    nouns = [
        (f.name.title, *f.name.parts)[-1] if not own and not is_narrator_form(f) else ""
        for f, own in zip(forms, parts, strict=True)
    ]
    nouns = [lexicon.TITLES.get(noun, noun) for noun in nouns]
    same_first, same_last, same_title = equal(firsts), equal(lasts), equal(titles)
    pets = np.zeros_like(same_first)
    for row, first in enumerate(firsts):
        if own_pets := lexicon.PET_NAMES.get(first):
            pets[row] = [other in own_pets for other in firsts]
    stems = [first.removesuffix("y").removesuffix("ie") for first in firsts]
    joined = [" ".join(own) for own in parts]
    likeness = process.cdist(joined, joined, scorer=distance.Indel.normalized_similarity)
    shared = same_last | same_first
    yield equal(parts)
    yield equal(singles, givens)
    yield equal(singles, surnames)
    yield equal(givens) & equal(surnames)
    yield equal(surnames) & ~equal(givens)
    yield equal(singles, [own[1] if len(own) > 2 else "" for own in parts])
    yield equal(own[:2] if len(own) > 1 else () for own in parts) | equal(
        own[-2:] if len(own) > 1 else () for own in parts
    )
    yield pets
    yield equal(first[:3] for first in firsts) & ~same_first & both(singles, firsts)
    yield (
        equal(stem[-3:] if len(stem) > 2 else "" for stem in stems)
        & ~same_first
        & both(singles, firsts)
        | equal(stems, [f[-len(f) // 2 :] for f in firsts]) & ~same_first
    )
    yield (likeness > 0.79) & (likeness < 1)
    yield equal(nouns, titles) | equal(nouns)
    yield equal(nouns, lasts)
    yield equal(givens) & ~same_last
    yield both(surnames) & ~same_last
    yield both(givens) & ~same_first & ~(pets | pets.T)
    known = [first in lexicon.GIVEN_NAMES for first in firsts]
    yield both(known) & ~same_first & ~(pets | pets.T)
    titled = [own and form.name.is_titled_surname for form, own in zip(forms, parts, strict=True)]
    yield both(titled, [a or b for a, b in zip(titled, surnames, strict=True)]) & ~shared
    yield both(parts) & ~shared & ~equal(firsts, lasts) & ~equal(lasts, firsts)
    yield same_title
    yield both(titles) & ~same_title
    genders = ["unknown" if form.described else form.name.gender for form in forms]
    yield both((g == "female" for g in genders), (g == "male" for g in genders))
    married = [title in lexicon.MARRIED_TITLES for title in titles]
    yield both(married, (title in lexicon.UNMARRIED_TITLES for title in titles))
    yield both(married, (not title for title in titles)) & same_last
    yield both((t in lexicon.GRAND_TITLES for t in titles), parts) & shared & ~same_title
    yield both((t in lexicon.OFFICES for t in titles), titles) & shared & ~same_title
    male_given = [lexicon.GIVEN_NAMES.get(given) == "male" for given in givens]
    yield both((a and b for a, b in zip(married, male_given, strict=True)), parts) & shared
