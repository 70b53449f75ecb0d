"""The paper's Table 2: each setting's accuracy on the masks of works that it never saw."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch

from kowairo.arrays import Ints
from kowairo.evaluate import bootstrap
from kowairo.evaluate.voices import Count, judge
from kowairo.japanese import morphology
from kowairo.japanese.masks import mask_voice
from kowairo.training.voices.corpus import Dataset
from kowairo.training.voices.english import Speakers
from kowairo.training.voices.fitting import Examples
from kowairo.training.voices.japanese import MaskedLM

Scores = dict[str, dict[str, Count]]
"""By group of works, and by measure."""


def shuffled(dataset: Dataset, *, within_work: bool) -> Ints:
    """Return for each line the tie of another, drawn from its own work or from its own fold."""
    keys = dataset.line_sources if within_work else dataset.folds.cpu().numpy()[dataset.line_ties]
    order = np.random.default_rng(0).random(len(keys))
    ties = np.empty_like(dataset.line_ties)
    ties[keys.argsort(kind="stable")] = dataset.line_ties[np.lexsort([order, keys])]
    return ties


@torch.no_grad()
def score(
    tuned: tuple[MaskedLM, Speakers | None],
    dataset: Dataset,
    examples: Examples,
    answers: Mapping[str, str],
    fold: int,
    line_ties: Ints,
) -> Scores:
    lm, speakers = tuned
    groups: defaultdict[str, list[int]] = defaultdict(list)
    for number, source in enumerate(dataset.sources):
        if source.pair and source.pair.fold == fold and source.lines:
            groups[source.pair.group].append(number)

    def judged(sources: list[int]) -> dict[str, Count]:
        lines = np.flatnonzero(np.isin(dataset.line_sources, sources))
        chosen = examples.paper_masks[np.isin(examples.lines[examples.paper_masks], lines)]
        parts = []
        for batch in np.array_split(chosen, len(chosen) // lm.japanese.batch + 1):
            ties = torch.as_tensor(line_ties[examples.lines[batch]])
            voices = (
                speakers.neutral(speakers.own(dataset, ties), dataset.ties[ties])
                if speakers
                else None
            )
            parts.append(lm.fill(lm.japanese.read(examples.prepared, batch), voices))
        gold = [
            m for line in lines for m in mask_voice(morphology.words(dataset.lines[line])).masks
        ]
        return judge(gold, torch.cat(parts).softmax(1).cpu().numpy(), answers)

    return {group: judged(sources) for group, sources in groups.items()}


def table(rows: Mapping[str, Scores], control: str) -> str:
    """Return Markdown: each percentage, then each gain over the control, with 95% intervals."""
    measures = list(next(iter(rows[control].values())))

    def lines(base: Scores | None) -> Iterator[Sequence[str]]:
        yield ["gain over the control" if base else "accuracy", *measures]
        yield ["---", *("--:" for _ in measures)]
        for name, scores in rows.items():
            yield [name, *(_cell(scores, base, measure) for measure in measures)]

    counts = [str(sum(each[m][1] for each in rows[control].values())) for m in measures]
    blocks = [[*lines(None), ["masks", *counts]], list(lines(rows[control]))]
    return "\n".join("".join(f"| {' | '.join(row)} |\n" for row in block) for block in blocks)


def _cell(scores: Scores, base: Scores | None, measure: str) -> str:
    parts = [
        (
            100.0 * (counts[measure][0] - (base[group][measure][0] if base else 0)),
            counts[measure][1],
        )
        for group, counts in scores.items()
        if counts[measure][1]
    ]
    return "{:.2f} ({:.1f} to {:.1f})".format(*bootstrap(parts)) if parts else ""
