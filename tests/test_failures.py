"""A full disk, Ctrl-C, a closed pipe or too little memory, for every command that writes."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import kowairo
from kowairo import files
from kowairo.cli import main
from kowairo.export import FORMATS
from kowairo.files import outputs

EXAMPLES = Path(__file__).parents[1] / "examples"
WRITERS = [
    "analyze book.txt -o out.json",
    *(f"export book.json --to {to} -o out" for to in FORMATS),
    *(
        f"translate book.json --draft draft.txt -o out.{suffix}"
        for suffix in ("txt", "md", "docx", "epub", "html", "xlf")
    ),
]


@pytest.fixture(scope="module")
def lantern():
    return kowairo.analyze(EXAMPLES / "the-lantern.txt")


@pytest.fixture
def folder(tmp_path, monkeypatch, lantern):
    monkeypatch.chdir(tmp_path)
    shutil.copy(EXAMPLES / "the-lantern.txt", "book.txt")
    shutil.copy(EXAMPLES / "the-lantern.draft.ja.txt", "draft.txt")
    kowairo.save(lantern, "book.json")
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("command", WRITERS)
def test_earlier_output_stays_whole(folder, monkeypatch, capsys, command):
    writes, inputs = [], contents(folder)
    monkeypatch.setattr(os, "fsync", writes.append)
    assert main(command.split()) == 0
    for path in contents(folder).keys() - inputs.keys():
        path.write_text("earlier")
        outputs.record(path, outputs.digest(path))
    before, count = contents(folder), len(writes)
    for failure, status in ((OSError(28, "No space left on device"), 1), (KeyboardInterrupt, 130)):

        def fail_at_the_last(descriptor, failure=failure):
            writes.append(descriptor)
            if len(writes) % count == 0:
                raise failure

        monkeypatch.setattr(os, "fsync", fail_at_the_last)
        capsys.readouterr()
        assert main(command.split()) == status
        assert len(capsys.readouterr().err.splitlines()) == 1
        assert contents(folder) == before


@pytest.mark.parametrize("command", WRITERS[1:])
def test_our_output_is_replaced_until_it_is_edited(folder, capsys, command):
    inputs = contents(folder)
    assert main(command.split()) == 0
    written = contents(folder).keys() - inputs.keys()
    kowairo.save(replace(kowairo.load("book.json"), title="Another title"), "book.json")
    assert main(command.split()) == 0
    assert contents(folder).keys() - inputs.keys() == written
    with max(written).open("ab") as file:
        file.write(b"my own work")
    before = contents(folder)
    assert main(command.split()) == 1
    assert "has been changed since Kowairo wrote it" in capsys.readouterr().err
    assert contents(folder) == before


@pytest.mark.parametrize("command", WRITERS[1:])
def test_output_with_no_record_is_replaced_and_kept(folder, monkeypatch, tmp_path_factory, command):
    """The first release kept no records, so nothing shows whether its output was edited."""
    inputs = contents(folder)
    assert main(command.split()) == 0
    written = contents(folder).keys() - inputs.keys()
    for path in written:
        path.write_bytes(path.read_bytes() + b"\n")
    before = contents(folder)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("elsewhere")))
    assert main(command.split()) == 0
    for path in written:
        assert Path(f"{path}.1.bak").read_bytes() == before[path] != path.read_bytes()


@pytest.mark.parametrize(
    "command",
    [
        "translate book.json --draft draft.txt -o book.txt",
        "translate book.json --draft draft.txt -o diary.txt",
        "export book.json --to jsonl -o book.txt",
        "export book.json --to alexandria -o other.json",
        "export book.json --to jsonl -o copy.json",
        "export book.json --to csv -o link.csv",
        "export book.json --to audiobook-creator -o script.jsonl",
    ],
)
def test_the_users_own_files_are_refused(folder, capsys, command):
    Path("diary.txt").write_text("今日は雨が降ったので、家で本を読んでいました。\n" * 9, "utf-8")
    Path("character_gender_map.json").write_text("{}")
    Path("link.csv").symlink_to("book.txt")
    kowairo.save(kowairo.load("book.json"), "other.json")
    shutil.copy("book.json", "copy.json")
    before = contents(folder)
    assert main(command.split()) == 1
    assert "is left as it is" in capsys.readouterr().err
    assert contents(folder) == before


def test_saving_an_analysis_spares_other_files_and_hand_edits(folder, lantern):
    with pytest.raises(kowairo.KowairoError, match="not a Kowairo analysis"):
        kowairo.save(lantern, "book.txt")
    edited = Path("book.json").read_bytes().replace(b'"female"', b'"male"')
    Path("book.json").write_bytes(edited)
    kowairo.save(lantern, "book.json")
    kowairo.save(lantern, "book.json")
    assert [path.read_bytes() for path in folder.glob("*.bak")] == [edited]


def test_saving_keeps_a_copy_only_of_corrections_that_it_drops(folder, lantern):
    first, *rest = lantern.quotes
    corrected = replace(lantern, quotes=(replace(first, confirmed=True), *rest))
    for analysis in (corrected, replace(corrected, title="Renamed"), lantern, lantern):
        kowairo.save(analysis, "book.json")
    [copy] = folder.glob("*.bak")
    assert kowairo.load(copy).title == "Renamed"


def test_a_state_folder_that_cannot_be_written_stops_nothing(folder, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(folder / "book.txt"))
    for _ in range(2):
        assert main(["export", "book.json", "--to", "csv", "-o", "out.csv"]) == 0
    assert not list(folder.glob("*.bak"))


@pytest.mark.skipif(os.name == "nt", reason="there they go only by age")
def test_the_next_write_deletes_a_killed_runs_temporary_file_and_no_live_one(folder):
    killed = "import os, kowairo; os.fsync = lambda _: os._exit(9); kowairo.export_analysis"
    subprocess.run([sys.executable, "-c", f"{killed}('book.json', 'csv', 'out.csv')"])
    [abandoned] = folder.glob(".*.partial")
    old, recent = (folder / f".{digit * 32}.partial" for digit in "01")
    old.touch(), recent.touch(), os.utime(old, (0, 0))
    with files.partial_files([folder / "slow.csv"]) as live:
        files.write_bytes(folder / "quick.csv", b"")
        assert set(folder.glob(".*.partial")) == {recent, *live.values()}


def run(command, **options):
    arguments = [sys.executable, "-m", "kowairo", *command.split()]
    return subprocess.run(arguments, stderr=subprocess.PIPE, text=True, **options)


def test_a_real_limit_on_file_size(folder):
    resource = pytest.importorskip("resource")
    before = contents(folder)
    done = run(
        "analyze book.txt -o book.json",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert done.stderr == "kowairo: Cannot write book.json: file too large.\n"
    assert contents(folder) == before


@pytest.mark.skipif(os.name == "nt", reason="needs /dev/stdout")
@pytest.mark.parametrize(
    "command",
    ["voices book.json", "voices book.json --json", "export book.json --to csv -o /dev/stdout"],
)
def test_a_closed_pipe_is_no_error(folder, command):
    reader, writer = os.pipe()
    os.close(reader)
    done = run(command, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


def test_japanese_reaches_a_pipe_in_any_locale(folder):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = run("voices book.json", stdout=subprocess.PIPE, env=environment, encoding="utf-8")
    assert "です・ます" in done.stdout


def test_too_little_memory_gets_one_sentence(folder, monkeypatch, capsys):
    monkeypatch.setattr("kowairo.readers.read", lambda *_, **__: bytes(sys.maxsize // 2))
    assert main(["analyze", "book.txt"]) == 1
    assert "not enough memory" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("analyze missing.txt -o missing/out.json", "its folder does not exist"),
        ("analyze missing.txt -o .", "it is a folder"),
        ("analyze book.json", "it is an analysis, not a book"),
        ("analyze \x1b[2J.txt", "Cannot read [2J.txt"),
    ],
)
def test_a_mistake_is_named_before_any_work(folder, capsys, command, cause):
    assert main(command.split()) == 1
    assert cause in capsys.readouterr().err


def test_a_file_far_too_large_is_not_read(folder, monkeypatch):
    monkeypatch.setattr(files, "LARGEST", 100)
    with pytest.raises(kowairo.KowairoError, match="larger than the limit"):
        kowairo.load("book.json")
