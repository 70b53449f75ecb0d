"""Whether one person would speak to another in です・ます, where a flat draft has it for everyone.

Even a flat line has words that go with one style: お and いいえ, or 奴 and おい. One logistic
regression scores each line by its words. Another weighs the scores of a pair's lines, against those
of the whole draft, with the translator's counts and the voice sheet. `training/politeness.py` fits
both to published translations.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from math import log, sqrt
from pathlib import Path
from statistics import fmean, pvariance

from kowairo.analysis import Character
from kowairo.japanese import morphology
from kowairo.networks import Cues, Logistic
from kowairo.revoice.habits import Habits
from kowairo.revoice.lines import PLAIN, POLITE, Line

SHIPPED = Path(__file__).parent.parent / "weights" / "politeness"
_PRIOR_LINES = 4
_BY_CHANCE, _TELLING = 0.2, 0.4
"""The variance of formality in a word-for-word draft, where it says nothing, and in a person's."""


@cache
def trained(name: str) -> Logistic:
    return Logistic.load(SHIPPED / f"{name}.npz")


def wording(line: Line) -> Cues:
    """Return the words of a line and their forms, but for names and numbers."""
    tags = {tag for passage in line.passages for tag in morphology.tags(passage.speech.text)}
    words = [t for t in tags if t.pos != "記号" and t.detail not in ("固有名詞", "数")]
    names = {name for t in words for name in (t.lemma, f"pos:{t.pos}", f"form:{t.form}")}
    return dict.fromkeys(sorted(names), 2 / (len(names) + 4) ** 0.25)


def formality(cues: Cues, model: Logistic) -> float:
    """Return the log odds that a line with this wording was meant to be polite."""
    return logit(model(cues)[POLITE])


def logit(probability: float) -> float:
    return log((probability + 0.02) / (1.02 - probability))


class Standing:
    """The evidence on how each speaker of a draft stands to each listener."""

    def __init__(
        self,
        cast: Mapping[str, Character],
        believed: Habits,
        lines: Sequence[Line],
        formalities: Sequence[float],
    ) -> None:
        """`lines` are the draft's flat ones, each with its formality."""
        self._cast, self._believed = cast, believed
        self._shown = {speaker: self._toward_all(speaker) for speaker in cast}
        self._everyone = sum(self._shown.values(), Counter())
        self._excess: defaultdict[tuple[str | None, ...], list[float]] = defaultdict(list)
        usual, spread = (fmean(formalities), pvariance(formalities)) if formalities else (0, 0)
        self._trust = min(1, max(0, spread - _BY_CHANCE) / (_TELLING - _BY_CHANCE))
        for line, score in zip(lines, formalities, strict=True):
            for group in (line.speaker, line.listener), (line.speaker, "*"), ("*", line.listener):
                self._excess[group].append(self._trust * (score - usual))

    def _toward_all(self, speaker: str) -> Counter[str]:
        """Count a speaker's styles. Much talk to one friend says little of the other listeners."""
        total = Counter[str]()
        for counts in self._believed.by_listener(speaker, "politeness").values():
            total.update({style: n / sqrt(counts.total()) for style, n in counts.items()})
        return total

    def cues(self, speaker: str, other: str | None, guess: float) -> Cues:
        """`guess` is the sheet's politeness."""
        pair, own = self._believed.of(speaker, "politeness", other), self._shown[speaker]
        is_new = 1 / (1 + pair.total() / 3)
        listener = self._cast.get(other or "")
        # Gender shows how a translator's habits extend. The sheet has weighed it for a whole draft.
        by_gender = is_new * bool(self._everyone)
        return {
            "shown to this listener" if other else "shown to nobody": _log_odds(pair),
            "shown to anyone, for a new pair": _log_odds(own) * is_new,
            "shown by everyone, for a new speaker": _log_odds(self._everyone) / (2 + own.total()),
            "guess, for a new pair": logit(guess) * is_new,
            "guess, where wording says nothing": logit(guess) * is_new * (1 - self._trust),
            "wording": self._formality(speaker, other),
            "wording, for a new pair": self._formality(speaker, other) * is_new,
            "wording to anyone": self._formality(speaker, "*"),
            "wording of the replies": self._formality(other, speaker),
            "wording of all to this listener": self._formality("*", other),
            "from a woman": by_gender * (self._cast[speaker].gender == "female"),
            "to a woman": by_gender * bool(listener and listener.gender == "female"),
        }

    def _formality(self, speaker: str | None, other: str | None) -> float:
        scores = self._excess.get((speaker, other), ())
        return sum(scores) / (len(scores) + _PRIOR_LINES)


def _log_odds(counts: Counter[str]) -> float:
    return log((counts[POLITE] + 0.7) / (counts[PLAIN] + 0.7))
