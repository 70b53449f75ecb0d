"""What a translator has shown of each voice, and whose voice a line is in."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from math import exp, log
from weakref import WeakKeyDictionary

from kowairo.analysis import DOUBTFUL_BELOW
from kowairo.analysis.voices import Habit
from kowairo.japanese.clauses import Clause
from kowairo.japanese.styles import describe
from kowairo.revoice.lines import Line, word_of

ANYONE = "*"
"""In place of a speaker or a listener, for the sum over all of them."""
MARKED = "marked"
_NONE = Counter[str]()
_Key = tuple[str | None, str, str | None]


class Habits:
    """Counts of each form of each trait, by speaker and by listener.

    Besides the traits of `lines.Use`, plain speech has a `manner`, a `contraction` (んだ or のだ)
    and a `conjunction` (けど or が). An `ending` has a kind of sentence in place of the listener,
    and an `idiom` has one of `roles.SIGNS`.
    """

    def __init__(self, lines: Iterable[Line] = (), earlier: Iterable[Habit] = ()) -> None:
        self._counts: defaultdict[tuple[str, str, str | None], Counter[str]] = defaultdict(Counter)
        self._listeners: defaultdict[tuple[str, str], dict[str | None, Counter[str]]]
        self._listeners = defaultdict(dict)
        self._words: dict[_Key, Counter[str]] = {}
        self._ranked: dict[_Key, list[tuple[str, int]]] = {}
        seen = Counter((x.speaker, x.is_narration, each) for x in lines for each in shown(x))
        for (who, is_narration, (trait, other, form)), count in seen.items():
            self._add(who or "", trait, other, form, count, pooled=not is_narration)
        for speaker, trait, other, counts, _ in earlier:
            for form, count in counts.items():
                self._add(speaker, trait, other, form, count, pooled=":" not in (other or ""))

    def _add(
        self, speaker: str, trait: str, other: str | None, form: str, count: int, *, pooled: bool
    ) -> None:
        for who in speaker, ANYONE:
            for whom in (other, ANYONE)[: 1 + pooled]:
                self._counts[who, trait, whom][form] += count
        self._listeners[speaker, trait][other] = self._counts[speaker, trait, other]

    def by_listener(self, speaker: str, trait: str) -> Mapping[str | None, Counter[str]]:
        return self._listeners.get((speaker, trait), {})

    def of(self, speaker: str | None, trait: str, other: str | None = ANYONE) -> Counter[str]:
        """Return the count of each form. The caller must not change it."""
        return self._counts.get((speaker or "", trait, other), _NONE)

    def by_word(self, speaker: str | None, trait: str, other: str | None = ANYONE) -> Counter[str]:
        """Return the same, with the spellings of each word added up."""
        if (key := (speaker, trait, other)) not in self._words:
            self._words[key] = by_word(self.of(*key))
        return self._words[key]

    def ranked(self, speaker: str | None, trait: str, other: str | None) -> list[tuple[str, int]]:
        """Return each form with its count, the commonest first."""
        if (key := (speaker, trait, other)) not in self._ranked:
            self._ranked[key] = self.of(*key).most_common()
        return self._ranked[key]

    def listed(self) -> Iterator[Habit]:
        for (speaker, trait, other), counts in self._counts.items():
            if ANYONE not in (speaker, other):
                yield Habit(speaker, trait, other, dict(counts.most_common()))


def by_word(counts: Mapping[str, float]) -> Counter[str]:
    """Add up the spellings of each word."""
    words: Counter[str] = Counter()
    for form, count in counts.items():
        words[word_of(form)] += count  # type: ignore[assignment]
    return words


def by_style(trait: str) -> str:
    """Name the table of a pronoun that has the line's style in place of the listener."""
    return f"{trait}_by_style"


def sentence_kind(clause: Clause, *, polite: bool) -> str:
    """Name the kind of sentence within which endings are counted: "plain noun tell"."""
    mood = "ask" if clause.mood == "ask" else "tell"
    return f"{'polite' if polite else 'plain'} {clause.slot} {mood}"


def ending_of(clause: Clause) -> str:
    """Return the final particle, counting the の of 行くのよ as part of it."""
    if clause.mood == "ask" and clause.predicate.text == "だ" and not clause.ending:
        return "か"  # 誰だ？ is the blunt question, which the grammar writes for か.
    is_bare = clause.slot == "explanation" and not clause.predicate.text
    return "の" * (is_bare and clause.ending in ("", "よ", "ね")) + clause.ending


def manner_of(clause: Clause) -> str:
    """Return whether a plain sentence ends as a woman's does in fiction, or as a man's."""
    if (manner := describe(clause.ending).manner) != "neutral":
        return manner
    if clause.slot not in ("noun", "explanation") or clause.mood == "ask":
        return "neutral"
    return "masculine" if clause.predicate.text else "feminine"


_SHOWN: WeakKeyDictionary[Line, tuple[tuple[str, str | None, str], ...]] = WeakKeyDictionary()


def shown(line: Line) -> tuple[tuple[str, str | None, str], ...]:
    """Return each trait that a line shows, toward whom, and its form."""
    if (found := _SHOWN.get(line)) is None:
        found = _SHOWN[line] = tuple(_traits(line))
    return found


def _traits(line: Line) -> Iterator[tuple[str, str | None, str]]:
    yield from ((use.trait, use.other, use.form) for use in line.uses)
    for style in (use.form for use in line.uses if use.trait == "politeness"):
        yield from ((by_style(use.trait), style, use.form) for use in line.uses if use.pronoun)
    for passage in () if line.is_narration else line.passages:
        yield from (("idiom", name, MARKED if is_so else "usual") for name, is_so in passage.idioms)
        for clause in passage.clauses:
            if clause.link.startswith(("が", "け")) and not clause.predicate.is_polite:
                yield "conjunction", None, "が" if clause.link == "が" else "けど"
    for clause in line.finals:
        predicate = clause.predicate
        yield "ending", sentence_kind(clause, polite=predicate.is_polite), ending_of(clause)
        if not predicate.is_polite:
            if (manner := manner_of(clause)) != "neutral":
                yield "manner", None, manner
            if predicate.text and predicate.lead in ("の", "ん"):
                yield "contraction", None, predicate.lead


def is_sure(line: Line) -> bool:
    return bool(line.speaker) and not line.obstacle and line.certainty >= DOUBTFUL_BELOW


_WEIGHTS = {"first_person": 1.0, "second_person": 0.6, "politeness": 0.6, "manner": 0.8}
_WEIGHTS |= {"ending": 0.3}
"""Naive Bayes counts the traits of a line as independent, and these make up for it."""
_PRIOR_USES = 2.0
_NEIGHBOURS = 3


def fit(line: Line, speaker: str, habits: Habits, leaving: Collection[str] = ()) -> float:
    """Return the log odds that a line is in this speaker's voice, as against anyone's.

    The line's own counts are taken out of `habits`, and the traits in `leaving` are not weighed.
    """
    return sum(odds for trait, odds in _odds(line, speaker, habits) if trait not in leaving)


@lru_cache(maxsize=16)
def _odds(line: Line, speaker: str, habits: Habits) -> list[tuple[str, float]]:
    """Return what each form adds to `fit`. A long speech has many uses, and all ask the same."""
    in_own, found = is_sure(line) and speaker == line.speaker, []
    for trait, form, count, size, usual in _weighed(line, habits):
        theirs = habits.of(speaker, trait)
        seen, uses = theirs.get(form, 0), sum(theirs.values())
        if in_own:
            seen, uses = max(0, seen - count), max(0, uses - size)
        share = (seen + _PRIOR_USES * usual) / (uses + _PRIOR_USES)
        found.append((trait, _WEIGHTS[trait] * log(share / usual)))
    return found


@lru_cache(maxsize=1)
def _weighed(line: Line, habits: Habits) -> list[tuple[str, str, int, int, float]]:
    """Return each form that `fit` weighs: its count, its whole trait's, and its usual share."""
    own: dict[tuple[str, str], int] = {}
    sizes = dict.fromkeys(_WEIGHTS, 0)
    for trait, _, form in shown(line):
        if trait in sizes:
            own[trait, form] = own.get((trait, form), 0) + 1
            sizes[trait] += 1
    is_counted, found = is_sure(line), []
    for (trait, form), count in own.items():
        everyone = habits.of(ANYONE, trait)
        usual = (max(0, everyone[form] - is_counted * count) + 0.5) / (everyone.total() + 2)
        found.append((trait, form, count, sizes[trait], usual))
    return found


def english_odds(lines: Sequence[Line], index: int) -> dict[str, float]:
    """Return the probability of each speaker by the English. The sum may be less than 1."""
    line = lines[index]
    listed = line.rivals | ({line.speaker: line.certainty} if line.speaker else {})
    around = lines[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS + 1]
    present = [who for x in around if not x.is_narration and (who := x.speaker)]
    unlisted = dict.fromkeys(who for who in present if who not in listed)
    rest = max(0.01, 1 - sum(listed.values()))
    return dict.fromkeys(unlisted, rest / (len(unlisted) + 1)) | listed


def likely_speakers(lines: Sequence[Line], index: int, habits: Habits) -> dict[str, float]:
    """Return the probability of each speaker, from the English and from the line's voice."""
    priors = english_odds(lines, index)
    odds = {who: prior * exp(fit(lines[index], who, habits)) for who, prior in priors.items()}
    # Some of the doubt is about people who are not among these, and whose voices are unknown.
    total = sum(odds.values()) + max(1e-6, 1 - sum(priors.values()))
    return {who: odd / total for who, odd in odds.items()}
