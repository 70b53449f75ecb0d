import json
import shutil
from pathlib import Path

import numpy as np

from kowairo.cli import main
from kowairo.evaluate.voices import judge
from kowairo.japanese.masks import mask_voice
from kowairo.japanese.morphology import words

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_spellings_are_one_answer_except_in_the_papers_measure():
    answers = {"": "", "僕": "僕", "ぼく": "僕", "私": "私", "それ": "それ"}
    masks = mask_voice(words("僕は走る。ぼくは泳ぐ。")).masks
    probabilities = np.array(
        [
            [0, 0.3, 0.3, 0.4, 0],
            [1, 0, 0, 0, 0],
            [0, 0.1, 0.2, 0, 0.7],
            [0, 0, 0, 1, 0],
        ],
        np.float32,
    )
    assert judge(masks, probabilities, answers) == {
        "exact_empty": (1, 2),
        "exact_non_empty": (0, 2),
        "empty": (1, 2),
        "non_empty": (1, 2),
        "first_person": (1, 2),
        "which_first_person": (2, 2),
        "honorific": (0, 0),
    }


def test_the_command_scores_a_folder_with_no_index(tmp_path, capsys):
    for slug in "lantern", "old", "silent":
        (tmp_path / slug).mkdir()
        shutil.copy(EXAMPLES / "the-lantern.txt", tmp_path / slug / "en.txt")
    shutil.copy(EXAMPLES / "the-lantern.draft.ja.txt", tmp_path / "lantern" / "ja.txt")
    (tmp_path / "old" / "ja.txt").write_text("「さうでせう」と言つてゐた。", encoding="utf-8")
    (tmp_path / "silent" / "en.txt").write_text("The tide went out.", encoding="utf-8")
    (tmp_path / "silent" / "ja.txt").write_text("潮が引いていった。", encoding="utf-8")
    assert main(["evaluate", "voices", str(tmp_path), "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures["lines"] >= 20
    assert figures["aligned"] > 90
    assert min(figures["non_empty"], figures["non_empty_no_speaker"], figures["empty"]) > 30
    assert (figures["first_person"], figures["first_person_by_gender"]) == (None, None)
    assert (figures["left_out"], figures["seen_in_training"]) == (["old"], [])


def test_a_folder_with_no_pairs_is_named(tmp_path, capsys):
    assert main(["evaluate", "voices", str(tmp_path)]) == 1
    assert "no folder with both" in capsys.readouterr().err
