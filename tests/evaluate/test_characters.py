import csv

import numpy as np

from kowairo.voices import style
from measures import characters
from measures.characters import Line, Trial


def test_no_target_holds_a_line_of_the_querys_chapter():
    lines = [
        Line(who, chapter, f"{who} {chapter}")
        for who, counts in {"a": (6, 2, 0), "b": (5, 0, 1), "c": (9, 0, 0), "d": (0, 3, 0)}.items()
        for chapter, count in enumerate(counts)
        for _ in range(count)
    ]

    def by_chapter(portraits):
        return np.array([[sum(s[-1] == c for s in p.lines) for c in "012"] for p in portraits])

    # b says too little to be asked about, and c speaks in no other chapter.
    (trial,) = characters.trials(lines, by_chapter)
    assert trial.similarities.tolist() == [0, 0, 0]
    assert trial.sizes.tolist() == [4, 2, 6]


def test_the_measures_of_a_trial():
    trial = Trial(np.array([0.5, 0.9, 0.5, 0.1, 0.2]), np.array([100, 500, 60, 200, 10]))
    assert trial.auc() == 2.5 / 4
    assert trial.auc_size_matched() == 1.5 / 2
    assert trial.auc_size_baseline() == 2 / 4
    assert Trial(np.array([0.5, 0.1]), np.array([100, 10])).auc_size_matched() is None


def test_each_novel_counts_once():
    right, wrong = (Trial(np.array(pair), np.array([1, 1])) for pair in ([1, 0], [0, 1]))
    assert characters.mean_auc([[right] * 9, [wrong], []]) == (50, 0, 100)


def test_gold_lines_join_a_broken_speech_and_leave_out_minor_people(tmp_path):
    text = '"Come, Tom," said Nora, "it is late."\n\n"Aye," said Tom.\n'
    tables = {
        "character_info.csv": [
            ("Main Name", "Aliases", "Gender", "Category"),
            ("Nora", "{'Nora'}", "F", "major"),
            ("Tom", "{'Tom'}", "M", "minor"),
        ],
        "quotation_info.csv": [
            ("quoteID", "quoteByteSpans", "speaker", "quoteType"),
            ("Q0", [[1, 11], [25, 36]], "Nora", "Explicit"),
            ("Q1", [[40, 44]], "Tom", "Explicit"),
        ],
    }
    (tmp_path / "novel_text.txt").write_text(text)
    for name, rows in tables.items():
        with (tmp_path / name).open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    assert characters.gold_lines(tmp_path) == [Line("Nora", 1, "Come, Xx, it is late.")]


def test_the_shipped_encoder_tells_unseen_characters_apart(shared):
    names = ["TheSignOfTheFour", "WinnieThePooh", "ARoomWithAView"]
    novels = (characters.gold_lines(shared / "data" / "pdnc" / name) for name in names)
    assert characters.mean_auc(list(characters.trials(n, style.embed)) for n in novels).value > 84
