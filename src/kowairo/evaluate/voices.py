"""How well the voice model predicts the words that a translator gave each character."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kowairo.arrays import Bools, Floats
from kowairo.errors import KowairoError
from kowairo.evaluate.pairs import PairedWork, list_pairs, load_pair
from kowairo.files import StrPath
from kowairo.japanese import morphology
from kowairo.japanese.masks import Mask, mask_voice
from kowairo.japanese.speech import Speech
from kowairo.voices import model
from kowairo.voices.features import Tie
from kowairo.voices.inference import give_voices
from kowairo.voices.model import Turn, by_word, tie_of_each_mask
from kowairo.voices.sheets import FIRST_PERSON, tally

Count = tuple[int, int]
"""Those right, and all."""


def judge(
    masks: Sequence[Mask], probabilities: Floats, answers: Mapping[str, str]
) -> dict[str, Count]:
    """Count the masks filled rightly, by kind.

    The spellings of a word are one answer, except in the `exact` figures, which are the paper's.
    `first_person` is a choice among all the answers, and `which_first_person` among the first
    persons. `honorific` is one between a verb and its counterpart.
    """
    words, merged = by_word(probabilities, answers)
    numbers = {word: number for number, word in enumerate(words)}
    truth = np.array([numbers.get(answers.get(m.answer, m.usual), -1) for m in masks], int)
    wrong = np.array([numbers.get(m.wrong or "?", -1) for m in masks], int)
    is_empty = np.array([not mask.answer for mask in masks], bool)
    is_first = np.array([mask.usual in FIRST_PERSON.options for mask in masks], bool)
    right = merged.argmax(1) == truth
    exact = np.array(list(answers))[probabilities.argmax(1)] == [mask.answer for mask in masks]
    among_firsts = (merged * np.isin(words, FIRST_PERSON.options)).argmax(1) == truth
    rows = np.arange(len(masks))
    preferred = (truth >= 0) & (merged[rows, truth] > merged[rows, wrong])

    def count(hits: Bools, counted: Bools) -> Count:
        return int(hits[counted].sum()), int(counted.sum())

    return {
        "exact_empty": count(exact, is_empty),
        "exact_non_empty": count(exact, ~is_empty),
        "empty": count(right, is_empty),
        "non_empty": count(right, ~is_empty),
        "first_person": count(right, is_first),
        "which_first_person": count(among_firsts, is_first),
        "honorific": count(preferred, wrong >= 0),
    }


ENOUGH_LINES = 20
"""What a character needs for their first person to be scored."""


@dataclass(frozen=True, kw_only=True)
class VoiceScores:
    overall: dict[str, float | None]
    """`lines` and `characters` are counts, and the rest percentages: None if of nothing."""
    works: dict[str, dict[str, Count]]
    left_out: list[str]
    """The works in old kana."""
    seen_in_training: list[str]


def evaluate_voices(
    folder: StrPath,
    *,
    folds: StrPath | None = None,
    cache: StrPath | None = None,
    progress: Callable[[str, float], None] = lambda stage, done: None,
) -> VoiceScores:
    """Score the shipped model on a folder of `<slug>/en.txt` and `<slug>/ja.txt`.

    With `folds`, each work is scored by the weights in `folds/<its fold>`. `cache` is a folder
    that keeps the analysed and aligned works.
    """
    pairs = list_pairs(folder)
    works, seen = {}, []
    for number, pair in enumerate(pairs):
        progress(pair.slug, number / len(pairs))
        if not pair.old_kana:
            weights = Path(folds, str(pair.fold)) if folds else model.SHIPPED
            works[pair.slug] = score(load_pair(pair, cache), weights)
            seen += [pair.slug] * (pair.slug in model.load(weights).manifest.works)
    if not works:
        raise KowairoError(f"Every work in {folder} is in old kana, which IPAdic misreads.")
    totals = {
        name: np.sum([counts.get(name, (0, 0)) for counts in works.values()], 0).tolist()
        for name in max(works.values(), key=len)
    }
    lines, _ = totals.pop("lines")
    percentages = {k: round(100 * hits / n, 2) if n else None for k, (hits, n) in totals.items()}
    return VoiceScores(
        overall={"lines": lines, "characters": totals["first_person"][1], **percentages},
        works=works,
        left_out=[pair.slug for pair in pairs if pair.old_kana],
        seen_in_training=seen,
    )


def score(work: PairedWork, weights: Path) -> dict[str, Count]:
    turns = [
        Turn(mask_voice(morphology.words(x.text)), *x.tie, x.english) for x in spoken_lines(work)
    ]
    quotes = len(work.analysis.quotes)
    counts = {"lines": (len(turns), 1), "aligned": (round(work.aligned_share * quotes), quotes)}
    trained = model.load(weights)
    hidden = [mask for turn in turns for mask in turn.speech.masks]
    voices = np.zeros((0, 0), np.float32)
    if turns:
        voiced = trained.read(work.analysis)
        voices = voiced.neutral[tie_of_each_mask(voiced.features, turns)]
    for label, given in ("", voices), ("_no_speaker", 0 * voices):
        judged = judge(hidden, trained.fill(turns, given), trained.manifest.answers)
        counts[f"non_empty{label}"], counts[f"empty{label}"] = judged["non_empty"], judged["empty"]
        counts[f"first_person_masks{label}"] = judged["first_person"]
    return counts | _score_first_persons(work, weights)


class Spoken(NamedTuple):
    tie: Tie
    text: str
    english: str


def spoken_lines(work: PairedWork) -> Iterator[Spoken]:
    """Yield the Japanese lines that are surely paired, and whose speaker is not in doubt."""
    for line in work.sure_lines():
        quotes = [work.analysis.quotes[number] for number in line.quotes]
        if line.speaker and not any(quote.doubtful for quote in quotes):
            english = " ".join(quote.words(work.analysis.text) for quote in quotes)
            yield Spoken(Tie(line.speaker, line.addressee), line.words(work.japanese.text), english)


def first_persons(work: PairedWork, fewest_lines: int = ENOUGH_LINES) -> dict[str, str]:
    """Return the first person that the translator most often gave each character."""
    lines: Counter[str] = Counter()
    uses: defaultdict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(FIRST_PERSON.options)))
    for tie, text, _ in spoken_lines(work):
        lines[tie.speaker] += 1
        uses[tie.speaker] += tally(Speech(text))[FIRST_PERSON.columns]
    return {
        who: FIRST_PERSON.options[counts.argmax()]
        for who, counts in uses.items()
        if lines[who] >= fewest_lines and counts.any()
    }


def _score_first_persons(work: PairedWork, weights: Path) -> dict[str, Count]:
    truth, by_gender = first_persons(work), model.load(weights).manifest.first_person_by_gender
    cast = [c for c in give_voices(work.analysis, weights).characters if c.id in truth]
    guesses: dict[str, Sequence[str | None]] = {
        "first_person": [c.voice.ja.first_person if c.voice else None for c in cast],
        "first_person_by_gender": [by_gender[c.gender] for c in cast],
        "first_person_always_watashi": ["私" for _ in cast],
    }
    return {
        name: (sum(truth[c.id] == guess for c, guess in zip(cast, made, strict=True)), len(cast))
        for name, made in guesses.items()
    }
