import csv
import importlib.util
import json

import pytest

import kowairo
from kowairo.cli import main
from kowairo.evaluate import pdnc
from kowairo.evaluate.speakers import judge, summarise
from kowairo.training.steps import fingerprint, overlaps

TEXT = '"Late," said Nora.\n\n"Yes," said Felix.\n\n"Again," said Nora.\n\n"Hush," said Alice.\n'


def write_novel(folder, speakers):
    folder.mkdir()
    (folder / "novel_text.txt").write_text(TEXT)
    cast = [("Nora Hale", "{'Nora'}", "F"), ("Felix", "['Felix']", "M"), ("_group", "[]", "X")]
    spans = [[[TEXT.index(w), TEXT.index(w) + len(w)]] for w in ("Late,", "Yes,", "Again,")]
    quotes = [(span, who, "Explicit") for span, who in zip(spans, speakers, strict=True)]
    for name, rows in (
        ("character_info.csv", [("Main Name", "Aliases", "Gender"), *cast]),
        ("quotation_info.csv", [("quoteByteSpans", "speaker", "quoteType"), *quotes]),
    ):
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows(rows)


def test_the_command_scores_any_folder_in_the_layout(tmp_path, capsys):
    write_novel(tmp_path / "Tale", ["Nora", "Felix", "Felix"])
    assert main(["evaluate", "speakers", str(tmp_path), "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    expected = {"found": 100, "precision": 75, "right": 66.7, "named": 66.7, "speakers": 1.5}
    assert {name: figures[name] for name in expected} == expected
    assert figures["seen_in_training"] == []


def test_a_folder_in_another_layout_is_refused(tmp_path):
    with pytest.raises(kowairo.KowairoError, match="no novels"):
        kowairo.evaluate_speakers(tmp_path)


def test_two_copies_of_a_text_overlap_however_they_are_typed():
    text = "The rain had stopped by the time that they reached the quay, and the boat was gone."
    known = fingerprint([text])
    assert overlaps(text.upper().replace(" ", "\n"), known)
    assert not overlaps("The river rises in the hills and reaches the sea after a while.", known)


def test_our_figures_are_the_reference_scorers(shared, tmp_path):
    spec = importlib.util.spec_from_file_location("score", shared / "tools" / "score.py")
    reference = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(reference)
    folder = shared / "data" / "pdnc" / "WinnieThePooh"
    analysis = kowairo.analyze(folder / "novel_text.txt", fast=True)
    kowairo.save(analysis, tmp_path / "out.json")
    theirs = reference.judge(folder, json.loads((tmp_path / "out.json").read_bytes()))
    assert summarise([judge(pdnc.load(folder), analysis)]) == reference.summarise([theirs])
