"""What a run writes, and what the next one does again."""

import errno
import itertools
import json
import os
import shutil

import pytest

from kowairo import Editor, KowairoError, build_library, load
from kowairo.cli import main
from kowairo.corrections.edits import Assign
from kowairo.files import outputs
from kowairo.library import building, jobs
from kowairo.library.building import Meter
from kowairo.library.folder import Folder
from kowairo.library.parts import fingerprint

from .shelf import LANTERN, tables, tale, work_in_process, write


@pytest.fixture
def books(tmp_path, monkeypatch):
    work_in_process(monkeypatch)
    return write(tmp_path / "books", {"one.txt": tale(0), "two.txt": tale(1)})


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def correct(path):
    Editor(path).apply(Assign(quotes=[0], speaker="tom"))


def corrected(out):
    return [(q["book"], q["speaker"]) for q in tables(out)["quotes"] if q["confirmed"]]


def test_the_tables_agree_with_the_analyses(books, out):
    write(books, {"lantern.txt": LANTERN, "silent.txt": "It rained all day, and nobody came.\n"})
    built = build_library(books, out, fast=True)
    analysis, found = load(built.books["lantern.txt"]), tables(out)
    assert built.books["lantern.txt"] == out / "analyses" / "lantern.json"
    assert [book["book"] for book in found["books"]] == ["lantern", "one", "silent", "two"]
    assert found["books"][0]["words"] == len(LANTERN.split())
    assert [(q["speaker"], q["spans"]) for q in found["quotes"] if q["book"] == "lantern"] == [
        (quote.speaker, [list(span) for span in quote.spans]) for quote in analysis.quotes
    ]
    lead = found["characters"][0]
    assert lead["embedding"] == pytest.approx(analysis.characters[0].voice.embedding)
    assert {"book": "one", "speaker": "nora", "listener": "tom", "lines": 6} in found["ties"]


def test_pandas_opens_the_tables(books, out):
    pandas = pytest.importorskip("pandas")
    build_library(books, out)
    for name, rows in tables(out).items():
        assert len(pandas.read_parquet(out / f"{name}.parquet")) == len(rows) > 0
    embedding = pandas.read_parquet(out / "characters.parquet").embedding[0]
    assert embedding @ embedding == pytest.approx(1, abs=0.01)


def test_duckdb_opens_the_tables(books, out):
    duckdb = pytest.importorskip("duckdb")
    build_library(books, out)
    for name, rows in tables(out).items():
        assert duckdb.read_parquet(str(out / f"{name}.parquet")).shape[0] == len(rows) > 0
    people = duckdb.read_parquet(str(out / "characters.parquet"))
    lengths = people.project("list_inner_product(embedding, embedding)").fetchall()
    assert [length for (length,) in lengths] == pytest.approx([1] * 4, abs=0.01)


def test_a_rerun_touches_nothing_and_a_changed_book_is_done_again(books, out):
    build_library(books, out)
    written = {path: path.stat().st_mtime_ns for path in out.rglob("*.*") if path.is_file()}
    os.utime(books / "two.txt")
    assert build_library(books, out).analysed == 0
    for path in (out / "analyses").iterdir():
        assert path.stat().st_mtime_ns == written[path]
    published = (out / "quotes.parquet").stat().st_mtime_ns
    build_library(books, out)
    assert (out / "quotes.parquet").stat().st_mtime_ns == published

    old = (books / "one.txt").stat()
    write(books, {"one.txt": tale(0, first="Dora")})
    os.utime(books / "one.txt", ns=(old.st_atime_ns, old.st_mtime_ns))
    assert build_library(books, out).analysed == 1
    assert "Dora" in [person["name"] for person in tables(out)["characters"]]


def test_corrections_reach_the_tables_and_outlive_every_change(books, out, monkeypatch):
    correct(build_library(books, out).books["one.txt"])
    assert build_library(books, out).analysed == 0
    assert corrected(out) == [("one", "tom")]

    write(books, {"one.txt": tale(0, turns=7)})
    built = build_library(books, out)
    assert built.notes == (("one.txt", "Corrections carried over: 1 of 1."),)
    assert build_library(books, out, fast=True).analysed == 2
    for module in (jobs, building):
        monkeypatch.setattr(module, "fingerprint", lambda: "a later model")
    assert build_library(books, out, fast=True).analysed == 2
    assert corrected(out) == [("one", "tom")]

    (books / "one.txt").rename(books / "renamed.txt")
    assert build_library(books, out, fast=True).analysed == 0
    assert corrected(out) == [("renamed", "tom")]


def test_another_book_never_replaces_corrections(books, out):
    path = build_library(books, out).books["one.txt"]
    correct(path)
    before = path.read_bytes()
    write(books, {"one.txt": LANTERN})
    [failure] = build_library(books, out).failures
    assert "corrections to another book" in failure.text
    assert path.read_bytes() == before
    assert [book["book"] for book in tables(out)["books"]] == ["two"]


def test_the_fingerprint_follows_every_file_of_the_weights(tmp_path):
    for name, content in (("a", "1"), ("b", "1"), ("c", "2")):
        write(tmp_path / name, {"quick.onnx": "same", "voices/model.onnx": content})
    a, b, c = (fingerprint(tmp_path / name) for name in "abc")
    assert a == b != c


def test_a_removed_book_leaves_the_tables_and_comes_back_for_nothing(books, out):
    build_library(books, out)
    whole = tables(out)
    (books / "two.txt").unlink()
    built = build_library(books, out)
    assert built.removed == (out / "analyses" / "two.json",) and built.removed[0].exists()
    assert {row["book"] for rows in tables(out).values() for row in rows} == {"one"}
    write(books, {"two.txt": tale(1)})
    assert build_library(books, out).analysed == 0
    assert tables(out) == whole


def test_whatever_was_deleted_or_damaged_is_made_again(books, out):
    build_library(books, out)
    whole = tables(out)
    (out / "analyses" / "one.json").unlink()
    (out / "analyses" / "two.json").write_text('{"format_version": 1')
    assert build_library(books, out).analysed == 2
    (out / "quotes.parquet").write_text("")
    assert build_library(books, out).analysed == 0
    assert tables(out) == whole
    shutil.rmtree(Folder(out).workings)
    assert build_library(books, out).analysed == 2
    assert tables(out) == whole


@pytest.mark.parametrize("name", ["map.html", "books.parquet", "failures.json"])
@pytest.mark.parametrize("is_built", [False, True])
def test_a_file_that_the_user_made_or_edited_stops_the_run(books, out, name, is_built):
    if is_built:
        build_library(books, out)
    write(out, {name: "my own work"})
    write(books, {"three.txt": tale(2)})
    before = contents(out)
    with pytest.raises(KowairoError, match=f"{name} .* is left as it is"):
        build_library(books, out)
    assert contents(out) == before


@pytest.mark.parametrize("change", ["moved", "first release"])
def test_untouched_output_is_replaced_with_no_copy(books, out, tmp_path, change):
    build_library(books, out)
    if change == "moved":
        out = shutil.copytree(out, tmp_path / "elsewhere")
    else:
        shutil.rmtree(out / outputs.RECORDS)
    write(books, {"three.txt": tale(2)})
    assert len(build_library(books, out).books) == 3
    assert not list(out.rglob("*.bak"))


def test_a_full_disk_at_any_write_fails_the_run_and_leaves_good_tables(books, out, monkeypatch):
    build_library(books, out)
    old = tables(out)
    write(books, {"one.txt": tale(0, turns=7)})
    for room in itertools.count():
        writes = itertools.count()

        def fsync(descriptor, room=room, writes=writes):
            if next(writes) == room:
                raise OSError(errno.ENOSPC, "No space left on device")

        copy = shutil.copytree(out, out.with_name(f"out-{room}"))
        monkeypatch.setattr(os, "fsync", fsync)
        status = main(["library", str(books), "-o", str(copy), "--fast"])
        found = tables(copy)
        assert len(found["books"]) == 2 and not list(copy.rglob("*.partial"))
        assert found == old or len(found["quotes"]) == len(old["quotes"]) + 2
        assert status == (next(writes) > room)
        if not status:
            break
    assert room > 8


def test_namesakes_stay_apart_and_keep_their_names(books, out):
    build_library(books, out)
    names = ["a/one.txt", "b/ONE.txt", "one.md", "a--one.txt", "n" * 250 + ".txt"]
    write(books, {name: tale(number + 2) for number, name in enumerate(names)})
    built = build_library(books, out)
    assert built.analysed == 5 and built.books["one.txt"].name == "one.json"
    assert len({path.name.lower() for path in built.books.values()}) == 7
    for source, path in built.books.items():
        assert load(path).quotes[0].words(load(path).text) in (books / source).read_text()


def test_bad_books_are_listed_with_their_causes(books, out, monkeypatch, capsys):
    write(books, {"empty.txt": "", "scan\x1b[2J.pdf": "%PDF-1.4", "cover.jpg": "", ".hid.txt": ""})
    os.mkfifo(books / "pipe.txt")
    (books / "link.txt").symlink_to(books / "nowhere")
    (books / "loop").symlink_to(books)
    analyze = jobs.analyze
    monkeypatch.setattr(
        jobs, "analyze", lambda book, fast: 1 / 0 if book.text == tale(1) else analyze(book)
    )
    assert main(["library", str(books), "-o", str(out)]) == 0
    causes = {f["source"]: f["cause"] for f in json.loads((out / "failures.json").read_text())}
    assert list(causes) == ["empty.txt", "link.txt", "pipe.txt", "scan\x1b[2J.pdf", "two.txt"]
    words = ["empty", "no such file", "pipe", "PDF", "ZeroDivisionError"]
    assert all(word in cause for word, cause in zip(words, causes.values(), strict=True))
    said = capsys.readouterr().err
    assert "Analysed: 1. Already done: 0. Failed: 5. Files that are not books: 1." in said
    assert "Failed: empty.txt" in said and "\x1b" not in said


def test_a_run_in_which_nothing_works_fails(books, out, capsys):
    write(books, {"one.txt": "", "two.txt": ""})
    assert main(["library", str(books), "-o", str(out)]) == 1
    assert "None of the books" in capsys.readouterr().err


def test_a_file_name_need_not_be_utf8(books, out):
    try:
        write(books, {os.fsdecode(b"caf\xe9.txt"): tale(2), os.fsdecode(b"\xff.txt"): ""})
    except OSError:
        pytest.skip("this file system takes only UTF-8")
    built = build_library(books, out)
    assert "caf\\xe9.txt" in built.books and len(built.failures) == 1


def test_no_library_among_the_books_is_taken_for_books(books):
    for name in ("out", "out", "another"):
        built = build_library(books, books / name)
        assert list(built.books) == ["one.txt", "two.txt"] and not built.failures


@pytest.mark.parametrize(
    ("source", "output", "options", "message"),
    [
        ("nowhere", "out", {}, "does not exist"),
        ("books/one.txt", "out", {}, "is a file"),
        ("books", "books", {}, "a folder of its own"),
        ("books", "books/one.txt", {}, "Cannot make the folder"),
        ("books", "out", {"workers": 0}, "1 or more"),
        ("books", "out", {"timeout": 0}, "more than 0"),
    ],
)
def test_mistakes_are_named(books, tmp_path, source, output, options, message):
    with pytest.raises(KowairoError, match=message):
        build_library(tmp_path / source, tmp_path / output, **options)
    assert not (tmp_path / "out").exists()


def test_one_run_at_a_time(books, out):
    with Folder(out).claimed(), pytest.raises(KowairoError, match="Another Kowairo"):
        build_library(books, out)


def test_the_time_left_goes_by_the_books_that_took_time(monkeypatch):
    clock, seen = [0], []
    monkeypatch.setattr("kowairo.library.building.time.monotonic", lambda: clock[0])
    meter = Meter({"scan": 900, "long": 60, "short": 30}, seen.append)
    clock[0] = 100
    meter.tick(2)
    meter.count("scan", analysed=False, failed=True)
    assert seen[-1].seconds_left is None
    clock[0] = 120
    meter.count("long", analysed=True, failed=False)
    assert (seen[-1].done, seen[-1].failed, seen[-1].seconds_left) == (2, 1, 10)


def test_how_a_book_was_read_is_said_and_can_be_overruled(books, out, capsys):
    book, analysis = books / "one.txt", out / "analyses" / "one.json"
    text = f"{tale(0)}\n\n[Illustration: A lamp.]\n\n“Where is Łucja?” asked Paweł.\n"
    book.write_bytes(text.encode("cp1250"))
    assert main(["library", str(books), "-o", str(out), "--fast"]) == 0
    said = capsys.readouterr().err
    assert "one.txt: It is not Unicode" in said and "one.txt: Left out of the story" in said
    choices = ["--encoding", "cp1250", "--include", "Illustration"]
    assert main(["analyze", str(book), "-o", str(analysis), "--fast", *choices]) == 0
    book.write_bytes(f"{text}\nNobody knew.\n".encode("cp1250"))
    assert not [r for r in build_library(books, out, fast=True).remarks if r.source == "one.txt"]
    assert "Łucja" in load(analysis).text and "Nobody knew." in load(analysis).text
