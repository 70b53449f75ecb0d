"""The lists in data/ and the NOTICE cover what the shipped weights were trained on."""

import csv
import json
import runpy
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE, CHECK = ROOT / "src" / "kowairo", ROOT / "data" / "check.py"
SCRIPT = runpy.run_path(str(CHECK))
rows, checksums = SCRIPT["rows"], SCRIPT["checksums"]()


def manifest(model):
    return json.loads((PACKAGE / "weights" / model / "manifest.json").read_bytes())


def check(folder):
    return subprocess.run([sys.executable, CHECK, folder], capture_output=True, text=True)


def test_every_training_text_is_listed():
    with (PACKAGE / "training" / "voices" / "model-labelled.tsv").open(encoding="utf-8") as file:
        labelled = {row["book"] for row in csv.DictReader(file, delimiter="\t")}
    used = [
        *(f"novels/{name}.txt" for name in (*manifest("style")["novels"], *labelled)),
        *(f"pairs/{slug}/ja.txt" for slug in manifest("voices")["works"]),
        *(f"pdnc/{row['novel']}/novel_text.txt" for row in rows("folds.tsv")),
    ]
    assert [name for name in used if not checksums.get(name)] == []


def test_the_notice_credits_every_translation_under_cc_by():
    notice = (ROOT / "NOTICE").read_text(encoding="utf-8")
    licensed = [row for row in rows("pairs.tsv") if row["ja_licence"].startswith("CC BY")]
    assert licensed
    for row in licensed:
        [block] = (block for block in notice.split("\n\n") if row["ja_source"] in block)
        heading = block.splitlines()[0]
        assert row["translator"] in heading.replace(" ", "") and heading.endswith(row["ja_licence"])


def test_the_check_names_changed_and_missing_files(tmp_path):
    assert "holds none of the corpora" in check(tmp_path).stderr
    (tmp_path / "quoteli3").mkdir()
    (tmp_path / "quoteli3" / "austen_emma.xml").write_text("<doc/>")
    result = check(tmp_path)
    assert result.returncode == 1
    assert result.stdout.splitlines()[:2] == [
        "quoteli3: 1 different, 2 missing",
        "  different: quoteli3/austen_emma.xml",
    ]


def test_the_check_passes_the_corpora_that_we_used(shared):
    result = check(shared / "data")
    assert result.returncode == 0 and "pdnc: 69 same" in result.stdout
