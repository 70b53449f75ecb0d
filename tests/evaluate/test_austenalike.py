import csv

import numpy as np

from kowairo.analysis import Analysis, Character
from measures import austenalike

NAMES = {"A": [f"a{n}" for n in range(12)], "B": [f"b{n}" for n in range(12)]}
EVERYONE = [*NAMES["A"], *NAMES["B"]]


def scores(folder, partner, silent=()):
    """Score people who stand in order round a circle, against the scholars' `partner` for each."""
    (folder / "character_map.tsv").write_text(
        "".join(f"{novel}\t{name}\t{name}\n" for novel in NAMES for name in NAMES[novel])
    )
    with (folder / "expert-benchmark.csv").open("w", newline="") as file:
        rows = [
            (one, other, 9 * (j == i) + (j == partner(i) % 24))
            for i, one in enumerate(EVERYONE)
            for j, other in enumerate(EVERYONE)
        ]
        csv.writer(file).writerows([("Character", "Character2", "Count"), *rows])
    books = {
        novel: Analysis(
            text="",
            chapters=(),
            paragraphs=(),
            quotes=(),
            characters=tuple(Character(id=n, name="Nobody", aliases=(n.upper(),)) for n in names),
        )
        for novel, names in NAMES.items()
    }
    places = {
        name: np.array([np.cos(i * np.pi / 12), np.sin(i * np.pi / 12)])
        for i, name in enumerate(EVERYONE)
        if name not in silent
    }
    return austenalike.score(austenalike.load(folder), books, lambda analysis: places)


def test_a_partner_must_be_among_the_ten_nearest(tmp_path):
    assert scores(tmp_path, lambda i: i + 5).top_ten == (1, 1, 1)
    assert scores(tmp_path, lambda i: i + 6).top_ten == (0, 0, 0)


def test_the_silent_are_misses_only_when_everyone_counts(tmp_path):
    found = scores(tmp_path, lambda i: i + 1, silent=["a1"])
    assert (found.people, found.top_ten.value, found.of_everyone) == (23, 1, 22 / 24)
