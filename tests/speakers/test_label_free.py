import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import kowairo
from kowairo import KowairoError, readers
from kowairo.cli import main
from kowairo.evaluate import pdnc
from kowairo.evaluate.speakers import judge, summarise
from kowairo.pipeline import Decider

EXAMPLE = Path(__file__).parents[2] / "examples" / "the-lantern.txt"
OPENING = "Nora came into the room where Tom and Edith were sitting by the fire."

WATCHED_RUN = """
import sys
from dataclasses import replace

import onnxruntime

# The runtime opens its files in native code, which the hook cannot see.
onnxruntime.InferenceSession = None
sys.addaudithook(lambda event, args: event == "open" and print(args[0]))
from kowairo import load
from kowairo.cli import main
from kowairo.pipeline import Decider

book, output = sys.argv[1:]
assert main(["analyze", book, "-o", output, "--method", "label-free"]) == 0
analysis = load(output)
quotes = (replace(analysis.quotes[0], confirmed=True), *analysis.quotes[1:])
Decider(analysis).redecide(replace(analysis, quotes=quotes), [0])
assert not {"sklearn", "spacy", "torch"} & set(sys.modules)
"""


def analyze(*paragraphs):
    return kowairo.analyze(readers.from_text("\n\n".join(paragraphs)), method="label-free")


def speakers(analysis):
    return [quote.speaker for quote in analysis.quotes]


def test_turns_alternate_on_both_sides_of_the_tags():
    analysis = analyze(
        OPENING, '"Is it late?"', '"Very," said Tom.', '"Then go," said Nora.', '"No."', '"Why?"'
    )
    assert speakers(analysis) == ["nora", "tom", "nora", "tom", "nora"]
    assert analysis.quotes[2].confidence > max(0.9, analysis.quotes[4].confidence)
    assert analysis.quotes[2].addressee == "tom"
    assert analysis.quotes[2].evidence[0] == "tag “said Nora”"


def test_whoever_is_called_answers():
    analysis = analyze(
        OPENING,
        '"It is late," said Tom.',
        '"Are you tired, Edith?" asked Nora.',
        '"Not at all."',
    )
    assert speakers(analysis) == ["tom", "nora", "edith"]


def test_a_pronoun_takes_up_the_subject_before_it():
    analysis = analyze(
        OPENING,
        '"It is late," said Nora.',
        '"So it is," said Tom.',
        'Edith shut her book. "I am going up," she said.',
    )
    assert speakers(analysis)[-1] == "edith"


def test_a_speech_of_several_paragraphs_keeps_its_speaker():
    analysis = analyze(
        OPENING, '"Tell us," said Tom.', '"It began," said Nora, "in May.', '"It ended in June."'
    )
    assert speakers(analysis) == ["tom", "nora", "nora"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Nobody spoke in the house that night.", []),
        ('"Is there anybody in the house?"', [None]),
        ('"It is cold in here," said Nora.', ["nora"]),
    ],
)
def test_the_smallest_books(text, expected):
    assert speakers(analyze(text)) == expected


def test_a_confirmed_speaker_turns_the_lines_after_it():
    analysis = analyze(
        OPENING,
        '"Good night," said Edith.',
        '"It is late," said Tom.',
        '"Then go," said Nora.',
        *('"No."', '"Why not?"', '"It is raining."', '"So it is."'),
    )
    assert speakers(analysis)[3:] == ["tom", "nora", "tom", "nora"]
    quotes = list(analysis.quotes)
    quotes[3] = replace(quotes[3], speaker="edith", confirmed=True)
    decided = Decider(analysis).redecide(replace(analysis, quotes=tuple(quotes)), [3])
    assert speakers(decided) == ["edith", "tom", "nora", "edith", "nora", "edith", "nora"]
    assert decided.quotes[3] == quotes[3]


def test_nothing_trained_is_opened(tmp_path):
    output = tmp_path / "lantern.json"
    run = subprocess.run(
        [sys.executable, "-c", WATCHED_RUN, EXAMPLE, output], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    package = Path(kowairo.__file__).parent
    opened = {Path(line) for line in run.stdout.splitlines()}
    data = {p for p in opened if p.is_relative_to(package) and ".py" not in p.name}
    assert {path.relative_to(package).parts[0] for path in data} == {
        "english",
        "japanese",
        "voices",
    }
    assert {path.suffix for path in data} == {".toml"}
    assert kowairo.load(output).method == "label-free"


def test_a_cast_list_is_refused(tmp_path, capsys):
    cast = tmp_path / "cast.json"
    cast.write_text(json.dumps({"characters": [{"name": "Nora"}]}), encoding="utf-8")
    options = ["--method", "label-free", "--cast", str(cast), "-o", str(tmp_path / "out.json")]
    assert main(["analyze", str(EXAMPLE), *options]) == 1
    assert "takes no cast list" in capsys.readouterr().err


def test_an_unknown_method_and_folds_of_weights_are_refused(tmp_path):
    with pytest.raises(KowairoError, match="no method 'magic'"):
        kowairo.analyze(EXAMPLE, method="magic")
    with pytest.raises(KowairoError, match="takes no folds"):
        kowairo.evaluate_speakers(tmp_path, method="label-free", folds=tmp_path)


def test_a_novel_that_played_no_part_in_tuning(shared):
    novel = pdnc.load(shared / "data" / "pdnc" / "Persuasion")
    analysis = kowairo.analyze(readers.from_text(novel.text), method="label-free")
    figures = summarise([judge(novel, analysis)])
    assert figures["right"] > 80
    assert figures["calibration"] < 8
