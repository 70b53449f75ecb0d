import json
import subprocess
import sys
from pathlib import Path

import pytest

import kowairo
from kowairo import files, readers
from kowairo.cli import main

EXAMPLE = Path(__file__).parents[1] / "examples" / "the-lantern.txt"


def test_it_reports_the_cast_and_the_path(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["analyze", str(EXAMPLE)]) == 0
    out, err = capsys.readouterr()
    assert out == ""
    assert "Captain Penhale" in err
    assert "Doubtful" in err
    assert err.endswith("Wrote the-lantern.kowairo.json\n")
    stored = json.loads(Path("the-lantern.kowairo.json").read_bytes())
    assert stored["format_version"] == 1
    assert stored["text"] == EXAMPLE.read_text(encoding="utf-8")
    assert kowairo.load("the-lantern.kowairo.json") == kowairo.analyze(EXAMPLE)


def test_a_name_stays_text_in_the_table(tmp_path, capsys):
    name = "[red]Nora[/]\x1b[2J"
    cast = tmp_path / "cast.json"
    cast.write_text(json.dumps({"characters": [{"name": name, "aliases": ["Nora"]}]}))
    main(["analyze", str(EXAMPLE), "--cast", str(cast), "-o", str(tmp_path / "out.json")])
    assert "[red]Nora[/][2J" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no such file"),
        (b"", "empty"),
        (b"%PDF-1.7\n", "PDF"),
        (
            "« Il est déjà tard, et nous ne sommes pas encore à la maison », dit Marie. "
            "Son frère ne lui répondit pas, car il était très fatigué.".encode(),
            "French",
        ),
    ],
)
def test_bad_input_gets_one_sentence_and_spares_the_output(tmp_path, capsys, content, cause):
    book, output = tmp_path / "book.txt", tmp_path / "out.json"
    kowairo.save(kowairo.analyze(EXAMPLE), output)
    earlier = output.read_bytes()
    if content is not None:
        book.write_bytes(content)
    assert main(["analyze", str(book), "-o", str(output)]) == 1
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message
    assert output.read_bytes() == earlier


def test_the_output_is_never_the_input(tmp_path, capsys):
    book = tmp_path / "book.txt"
    book.write_text('"Yes," said Nora.')
    (tmp_path / "link.json").symlink_to(book)
    assert main(["analyze", str(book), "-o", str(tmp_path / "link.json")]) == 1
    assert "is the input" in capsys.readouterr().err
    assert book.read_text() == '"Yes," said Nora.'


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "out.json").write_text("earlier")
    monkeypatch.setattr(files.os, "fsync", fail)
    with pytest.raises(kowairo.KowairoError, match="no space left"):
        files.write_bytes(tmp_path / "out.json", b"later")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_japanese_book_gets_quotes_and_a_line_saying_why_no_more(tmp_path, capsys):
    book = tmp_path / "本.txt"
    book.write_text("「明日は港へ行こう」と太郎が言った。\n", encoding="utf-8")
    assert main(["analyze", str(book), "-o", str(tmp_path / "out.json")]) == 0
    assert "Japanese" in capsys.readouterr().err
    assert [quote.speaker for quote in kowairo.load(tmp_path / "out.json").quotes] == [None]


def test_a_newer_format_is_refused_by_name(tmp_path):
    (tmp_path / "new.json").write_text('{"format_version": 99}')
    with pytest.raises(kowairo.KowairoError, match="format 99"):
        kowairo.load(tmp_path / "new.json")


def test_an_analysis_needs_no_torch_and_is_the_same_in_every_process(tmp_path):
    script = (
        "import sys, kowairo; kowairo.save(kowairo.analyze(sys.argv[1]), sys.argv[2]);"
        "assert 'torch' not in sys.modules"
    )
    for name in "ab":
        subprocess.run([sys.executable, "-c", script, EXAMPLE, tmp_path / name], check=True)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


@pytest.fixture
def read_ahead(tmp_path, monkeypatch):
    """Have every book read by a second process, and list the books that this one reads."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    monkeypatch.setattr("kowairo.cli.analyze._LONG_BYTES", 0)
    read, real = [], readers.read

    def noted(path, *args, **options):
        read.append(path)
        return real(path, *args, **options)

    monkeypatch.setattr(readers, "read", noted)
    return read


def test_a_second_process_reads_a_book_as_the_first_would(read_ahead, monkeypatch):
    book = str(Path(__file__).parents[1] / "examples" / "the-lantern.txt")
    assert main(["analyze", book, "-o", "two.json"]) == 0
    assert not read_ahead
    monkeypatch.setattr("sys.executable", "no-such-python")
    assert main(["analyze", book, "-o", "one.json"]) == 0
    assert read_ahead
    assert Path("two.json").read_bytes() == Path("one.json").read_bytes()


def test_a_fault_that_the_second_process_meets_is_named(read_ahead, capsys):
    Path("book.txt").write_text('"Late," said Nora.')
    assert main(["analyze", "book.txt", "--exclude", "Preface"]) == 1
    assert "No part of book.txt has the title" in capsys.readouterr().err
