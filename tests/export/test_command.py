import json

import pytest

from kowairo import export_analysis
from kowairo.cli import main
from kowairo.export import FORMATS
from kowairo.files import storage

from .. import story


@pytest.fixture
def path(tmp_path):
    storage.save(story.analysis(), tmp_path / "ferry.json")
    return tmp_path / "ferry.json"


@pytest.mark.parametrize("to", FORMATS)
def test_every_format_is_written(path, to, capsys):
    output = path.with_name("out 出力")
    assert main(["export", str(path), "--to", to, "-o", str(output)]) == 0
    assert output.is_file() if FORMATS[to].suffix else any(output.iterdir())
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--to pdf -o out", "no format called 'pdf'"),
        ("--to csv -o ferry.json", "is the input file"),
        ("--to ssml -o ferry.json", "Cannot make the folder"),
        ("--to csv -o missing/out.csv", "Cannot write"),
        ("--to csv -o out --character Tom", "takes no character"),
        ("--to csv -o out --drop-tags", "takes no drop-tags"),
        ("--to polly -o out --chapters 7", "run from 1 to 2"),
        ("--to chat -o out --character Tim", "Nobody in this book is called 'Tim'"),
        ("--to ssml -o out --voices ferry.json", "not a JSON map"),
    ],
)
def test_a_mistake_gets_one_sentence(path, arguments, cause, capsys, monkeypatch):
    monkeypatch.chdir(path.parent)
    assert main(["export", "ferry.json", *arguments.split()]) == 1
    [message] = capsys.readouterr().err.splitlines()
    assert cause in message
    assert storage.load(path) == story.analysis()


def test_a_voice_file_may_be_utf16(path):
    voices = path.with_name("voices.json")
    voices.write_text(json.dumps({"narrator": "en-GB-Reader"}), encoding="utf-16")
    written = export_analysis(path, "ssml", path.with_name("ssml"), voices=voices)
    assert 'name="en-GB-Reader"' in written[0].read_text(encoding="utf-8")


def test_a_new_ssml_export_removes_only_its_own_leftovers(tmp_path):
    export_analysis(story.analysis("\n\n".join(["# One\n\nRain."] * 4)), "ssml", tmp_path)
    for name in ("004-001.ssml", "009-001.ssml", "intro.ssml"):
        (tmp_path / name).write_bytes((tmp_path / "001-001.ssml").read_bytes() + b"<!-- mine -->")
    export_analysis(story.analysis(), "ssml", tmp_path)
    names = sorted(path.name for path in tmp_path.iterdir())
    assert names == ["001-001.ssml", "002-001.ssml", "004-001.ssml", "009-001.ssml", "intro.ssml"]


def test_chapters_may_be_exported_to_one_folder_in_turn(tmp_path):
    for chapter in "12":
        export_analysis(story.analysis(), "ssml", tmp_path, chapters=chapter)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["001-001.ssml", "002-001.ssml"]


def test_audiobook_creator_may_be_given_its_script_as_the_output(tmp_path):
    written = export_analysis(story.analysis(), "audiobook-creator", tmp_path / "script.jsonl")
    assert written == [tmp_path / "script.jsonl", tmp_path / "character_gender_map.json"]
