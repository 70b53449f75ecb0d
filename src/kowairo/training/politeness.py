"""Fit the regressions that choose between です・ます and the plain style in a flat draft.

python -m kowairo.training.politeness PAIRS_DIR -o WEIGHTS_DIR --cache CACHE_DIR [--folds 0 1]

Published translations are flattened after their opening, and the regressions learn to say which
lines the translator had made polite.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from kowairo.analysis import Character
from kowairo.evaluate.pairs import PairedWork, list_pairs, load_pair
from kowairo.japanese import honorifics
from kowairo.japanese.clauses import Clause
from kowairo.japanese.grammar import ENDINGS
from kowairo.japanese.speech import Edit, apply
from kowairo.japanese.styles import Style, nearest_ending, prepare, restyle
from kowairo.networks import Cues, Logistic
from kowairo.revoice.habits import Habits, is_sure
from kowairo.revoice.lines import POLITE, TRAITS, UNMARKED, Line, ParsedSpeech
from kowairo.revoice.politeness import Standing, formality, wording
from kowairo.revoice.reading import read_lines
from kowairo.training import pair_arguments, pair_manifest, save_manifest
from kowairo.training.stations import Example, fit, save
from kowairo.voices.inference import give_voices

_POLITE = Style(polite=True)
_SPEECHES = range(20, 1301)
_FEWEST_AUTHORS, _FEWEST_LINES = 5, 25
"""That a word must be seen in."""
_GROUPS = 4
_OPENINGS = 0, 0.15, 1 / 3, 0.6
"""The shares of a work that are left as the translator wrote them."""


def flatten(reading: ParsedSpeech) -> Iterator[Edit]:
    """Yield the edits that leave 私, あなた, さん and です・ます, and no particle but ね and か."""
    speech, done = reading.speech, 0
    for clause in prepare(speech, reading.clauses, _POLITE).clauses:
        if clause.predicate.is_polite and clause.predicate.kind != "request":
            lowered = honorifics.everyday(speech, clause)
            clause = lowered if lowered and lowered.start >= done else clause
        # ございます and おります are written anew, as あります and います.
        clause = clause._replace(predicate=clause.predicate._replace(honorific=True))
        yield restyle(clause, _POLITE, _flat_ending(clause))
        done = clause.end
    for pronoun in reading.pronouns:
        yield Edit(
            pronoun.start, pronoun.end, pronoun.replaced(UNMARKED[TRAITS[pronoun.person - 1]])
        )
    for before, word in zip(speech.words, speech.words[1:], strict=False):
        is_name = before.tag.detail == "固有名詞" or "ァ" <= before.surface[-1] <= "ー"
        if is_name and word.surface in ("様", "さま", "君", "くん", "ちゃん"):
            yield Edit(word.start, word.end, "さん")


def _flat_ending(clause: Clause) -> str:
    ending = nearest_ending(clause, _POLITE)
    if clause.mood == "ask" and clause.slot != "link":
        return "か"
    return {"tell": "", "agree": "ね"}.get(ENDINGS[ending].mood, ending)


class Work(NamedTuple):
    slug: str
    author: str
    cast: dict[str, Character]
    lines: list[Line]
    """Those whose speaker is sure, as published."""
    wordings: list[Cues]
    """Of the same lines, flattened."""
    is_open: list[bool]
    """Whether revoicing may make each of them plain."""


def prepared(work: PairedWork) -> Work:
    found = read_lines(work.analysis, work.japanese, replace(work.alignment, beads=()))
    lines = list(filter(is_sure, found))
    flat = [
        replace(
            line, passages=tuple(ParsedSpeech(apply(p.text, flatten(p))) for p in line.passages)
        )
        for line in lines
    ]
    cast = {character.id: character for character in give_voices(work.analysis).characters}
    is_open = [bool(a.styles) and not b.is_respectful for a, b in zip(lines, flat, strict=True)]
    return Work(work.pair.slug, work.pair.author, cast, lines, list(map(wording, flat)), is_open)


def fit_wording(works: Sequence[Work]) -> Logistic:
    """Each work has a bias of its own, so that a word's weight shows a contrast within works."""
    authors = defaultdict(set)
    for work in works:
        for cue in set().union(*work.wordings):
            authors[cue].add(work.author)
    common = {cue for cue, each in authors.items() if len(each) >= _FEWEST_AUTHORS}
    examples = [
        Example(
            {cue: value for cue, value in cues.items() if cue in common} | {work.slug: 3.0},
            [sum(line.styles) / len(line.styles)],
        )
        for work in works
        for line, cues in zip(work.lines, work.wordings, strict=True)
        if line.styles
    ]
    model = fit(examples, [POLITE], 20, _FEWEST_LINES)
    rows = [row for row, cue in enumerate(model.cues) if cue in common]
    return Logistic([model.cues[row] for row in rows], [POLITE], model.weights[[*rows, -1]])


def pair_examples(work: Work, model: Logistic) -> Iterator[Example]:
    """Each pair comes with and without its wording, and with and without the sheet's guess."""
    scores = [formality(cues, model) for cues in work.wordings]
    for share, weighed in product(_OPENINGS, (scores, [0.0] * len(scores))):
        first = int(share * len(work.lines))
        rest = work.lines[first:]
        standing = Standing(work.cast, Habits(work.lines[:first]), rest, weighed[first:])
        styles: defaultdict[tuple[str, str | None], Counter[bool]] = defaultdict(Counter)
        for line, is_open in zip(rest, work.is_open[first:], strict=True):
            if is_open and line.speaker:
                styles[line.speaker, line.listener].update(line.styles)
        for (speaker, other), counts in styles.items():
            voice = work.cast[speaker].voice
            assert voice
            for guess in voice.ja.toward.get(other or "", voice.ja).politeness, 0.5:
                polite, weight = counts[True] / counts.total(), counts.total() ** 0.7
                yield Example(standing.cues(speaker, other, guess), [polite], weight)


def fit_pairs(works: Sequence[Work]) -> Logistic:
    """Each work's wording is scored by a regression that has not seen its author."""
    authors, examples = sorted({work.author for work in works}), list[Example]()
    for group in (authors[number::_GROUPS] for number in range(_GROUPS)):
        model = fit_wording([work for work in works if work.author not in group])
        examples += (e for w in works if w.author in group for e in pair_examples(w, model))
    return fit(examples, [POLITE], 10)


def main() -> None:
    args = pair_arguments(__doc__)
    works = [
        prepared(load_pair(pair, args.cache))
        for pair in list_pairs(args.pairs)
        if pair.fold in args.folds and pair.speeches in _SPEECHES and not pair.old_kana
    ]
    save({"wording": fit_wording(works), "pairs": fit_pairs(works)}, args.output)
    manifest = pair_manifest("politeness", args.folds) | {"works": [work.slug for work in works]}
    save_manifest(manifest, args.output / "manifest.json")


if __name__ == "__main__":
    main()
