"""The paper's Table 2: each setting's accuracy on the masks of works that it never saw."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch

from kowairo.arrays import Ints
from kowairo.evaluate import bootstrap
from kowairo.evaluate.voices import Count, judge
from kowairo.japanese.masks import Mask
from kowairo.training.voices.corpus import BACK_TRANSLATED, Dataset
from kowairo.training.voices.english import Speakers
from kowairo.training.voices.fitting import Examples
from kowairo.training.voices.japanese import MaskedLM

Scores = dict[str, dict[str, Count]]
"""By group of works, and by measure."""
Tables = dict[tuple[str, str], Scores]
"""By the heading of a table, and the name of a row."""

_VIEWS = {"the Japanese line alone": False, "with the line's English": True}


def shuffled(dataset: Dataset, *, within_work: bool) -> Ints:
    """Return for each line the tie of another, drawn from its own work or from its own fold."""
    keys = dataset.line_sources if within_work else dataset.folds.cpu().numpy()[dataset.line_ties]
    order = np.random.default_rng(0).random(len(keys))
    ties = np.empty_like(dataset.line_ties)
    ties[keys.argsort(kind="stable")] = dataset.line_ties[np.lexsort([order, keys])]
    return ties


@torch.no_grad()
def score(
    tuned: tuple[MaskedLM, Speakers],
    dataset: Dataset,
    paired: tuple[Examples, Sequence[Mask]],
    answers: Mapping[str, str],
    fold: int,
    rows: Mapping[str, Ints | None],
) -> Tables:
    """Score a fold. Each of `rows` has the tie to give with each line, or None for no speaker."""
    (lm, speakers), (examples, gold) = tuned, paired
    groups: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for number, source in enumerate(dataset.sources):
        if source.pair and source.pair.fold == fold and source.lines:
            corpus = "Back-translations" if source.era == BACK_TRANSLATED else "Human pairs"
            groups[corpus, source.pair.group].append(number)
    owners = dataset.line_sources[examples.lines[examples.paper_masks]]
    tables: Tables = defaultdict(dict)
    for (corpus, group), sources in groups.items():
        chosen = examples.paper_masks[np.isin(owners, sources)]
        batches = list(examples.prepared.batches(chosen, lm.japanese.batch))
        outputs = torch.cat([lm.japanese.read(examples.prepared, batch) for batch in batches])
        masks = np.concatenate(batches)
        english, hidden = examples.english(masks), [gold[mask] for mask in masks]
        for row, ties in rows.items():
            voices = torch.zeros(len(masks), lm.width)
            if ties is not None:
                voices = speakers.of(dataset, torch.as_tensor(ties[examples.lines[masks]]))
            for view, is_given in _VIEWS.items():
                odds = lm.fill(outputs, voices, english if is_given else None).softmax(1)
                tables[f"{corpus}, {view}", row][group] = judge(hidden, odds.cpu().numpy(), answers)
    return tables


def report(tables: Tables, control: str) -> str:
    parts = []
    for heading in sorted({heading for heading, _ in tables}, reverse=True):
        rows = {row: scores for (own, row), scores in tables.items() if own == heading}
        parts.append(f"## {heading}\n\n{_table(rows, control)}")
    return "\n".join(parts)


def _table(rows: Mapping[str, Scores], control: str) -> str:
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
