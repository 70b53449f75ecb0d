"""Scoring who speaks each line against a novel's annotations."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from kowairo.analysis import Analysis, Quote
from kowairo.book import Span
from kowairo.evaluate.pdnc import GoldSpan, Novel, by_name, plain

_MOSTLY = 0.8


class Verdict(NamedTuple):
    """What became of one gold span."""

    gold: GoldSpan
    quote: int | None
    right: bool
    named: bool
    confidence: float


@dataclass(frozen=True)
class Judgement:
    """One novel's verdicts, and the counts behind its precision and its number of speakers."""

    verdicts: list[Verdict]
    pairing: dict[str, str]
    """Our characters' ids, each to the gold character that it is taken for."""
    true_spans: int
    our_spans: int
    our_speakers: int
    gold_speakers: int


def align(novel: Novel, quotes: Sequence[Quote]) -> tuple[list[int | None], int]:
    """Return the index of our quote for each gold span, and how many of our spans are speech."""
    is_letter = np.fromiter(map(str.isalnum, novel.text), bool, len(novel.text))

    def at_letters(values: NDArray[np.int64], span: Span) -> NDArray[np.int64]:
        inside, letters = values[slice(*span)], is_letter[slice(*span)]
        return inside[letters] if letters.any() else inside

    speech = np.zeros(len(novel.text), np.int64)
    for gold in novel.spans:
        speech[slice(*gold.span)] = 1
    true = [
        (span, index)
        for index, quote in enumerate(quotes)
        for span in quote.spans
        if at_letters(speech, span).mean() >= _MOSTLY
    ]
    owner = np.full(len(novel.text), -1)
    for number, (span, _) in enumerate(true):
        owner[slice(*span)] = number
    matches: list[int | None] = []
    for gold in novel.spans:
        owners = at_letters(owner, gold.span)
        ours = owners[owners >= 0]
        covered = len(ours) > 0 and len(ours) / len(owners) >= _MOSTLY
        matches.append(true[np.bincount(ours).argmax()][1] if covered else None)
    return matches, len(true)


def judge(novel: Novel, analysis: Analysis) -> Judgement:
    quotes = analysis.quotes
    matches, true_spans = align(novel, quotes)
    scored = [
        (gold, gold.speaker, index, None if index is None else quotes[index].speaker)
        for gold, index in zip(novel.spans, matches, strict=True)
        if gold.speaker is not None
    ]
    names = sorted({speaker for _, speaker, _, _ in scored})
    pairing = _pair(Counter((ours, speaker) for _, speaker, _, ours in scored if ours), names)
    who = by_name(novel.cast)
    called = {character.id: who.get(plain(character.name)) for character in analysis.characters}
    verdicts = [
        Verdict(
            gold,
            index,
            right=pairing.get(ours or "") == speaker,
            named=called.get(ours or "") == speaker,
            confidence=0.0 if index is None else quotes[index].confidence,
        )
        for gold, speaker, index, ours in scored
    ]
    our_spans = sum(len(quote.spans) for quote in quotes)
    our_speakers = len({quote.speaker for quote in quotes} - {None})
    return Judgement(verdicts, pairing, true_spans, our_spans, our_speakers, len(names))


def _pair(together: Counter[tuple[str, str]], names: list[str]) -> dict[str, str]:
    ids = sorted({ours for ours, _ in together})
    table = np.array([[together[ours, name] for name in names] for ours in ids], ndmin=2)
    return {ids[i]: names[j] for i, j in zip(*linear_sum_assignment(-table), strict=True)}


def summarise(judgements: Sequence[Judgement]) -> dict[str, float]:
    """Return the figures of docs/accuracy.md, all percentages but `speakers`."""
    verdicts = [verdict for judgement in judgements for verdict in judgement.verdicts]
    ranked = sorted(verdicts, key=lambda verdict: -verdict.confidence)
    excess = [0.0] * 10
    for verdict in verdicts:
        excess[min(int(verdict.confidence * 10), 9)] += verdict.confidence - verdict.right

    def percent(hits: Sequence[bool]) -> float:
        return 100 * sum(hits) / max(len(hits), 1)

    def total(field: str) -> int:
        return sum(getattr(judgement, field) for judgement in judgements)

    figures = {
        "found": percent([v.quote is not None for v in verdicts]),
        "precision": 100 * total("true_spans") / max(total("our_spans"), 1),
        "right": percent([v.right for v in verdicts]),
        "named": percent([v.named for v in verdicts]),
        **{
            kind.lower(): percent([v.right for v in verdicts if v.gold.kind == kind])
            for kind in ("Explicit", "Anaphoric", "Implicit")
        },
        "sure80": percent([v.right for v in ranked[: len(ranked) * 4 // 5]]),
        "calibration": 100 * sum(map(abs, excess)) / max(len(verdicts), 1),
        "speakers": total("our_speakers") / max(total("gold_speakers"), 1),
    }
    return {name: round(value, 1) for name, value in figures.items()}
