"""Search across books, and the map in real Chromium."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from playwright.sync_api import expect, sync_playwright

from kowairo import KowairoError, Library, analyze, build_library, load, save
from kowairo.cli import main
from kowairo.library import search
from kowairo.library.tables import MODEL_KEY
from kowairo.readers import from_text

from .shelf import tables, tale, work_in_process, write

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
MARKUP = "<img src=x onerror=alert(1)><!--<script>"
ONE_LINE = '"Mind the step as you go out," said Peter.\n'
BOOKS = {
    "Jane Austen - Rope.txt": tale(0),
    "Jane Austen - Rope, reprinted.txt": tale(0).replace('"', "'"),
    "Jane Austen - Kettle.txt": tale(1, first="Emma", second="John"),
    "Mary Shelley - Ladder.txt": tale(2, first="Clara", second="Victor") + ONE_LINE,
    "Mary Shelley - Collected.txt": tale(2, first="Clara", second="Victor")
    + tale(3, first="Agnes", second="Hugh"),
    f"{MARKUP}.txt": tale(4, first="Zoë", second="Mark"),
}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    with pytest.MonkeyPatch.context() as monkeypatch:
        work_in_process(monkeypatch)
        build_library(write(folder / "books", BOOKS), folder)
    return folder


@pytest.fixture(scope="module")
def rope(out):
    return out / "analyses" / "Jane Austen - Rope.json"


OTHER_AUTHORS = ["Agnes", "Clara", "Hugh", "Mark", "Victor", "Zoë"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [*OTHER_AUTHORS, "Emma", "John", "Tom"]),
        ({"other_books": True}, [*OTHER_AUTHORS, "Emma", "John"]),
        ({"other_authors": True}, OTHER_AUTHORS),
        ({"other_authors": True, "minor": True}, [*OTHER_AUTHORS, "Peter"]),
    ],
)
def test_each_person_is_listed_once_and_nobody_is_their_own_neighbour(out, rope, options, expected):
    found = Library(out).similar(rope, " NORA ", count=50, **options)
    assert sorted(neighbour.name for neighbour in found) == sorted(expected)


def test_the_order_is_that_of_the_embeddings_in_the_table(out, rope):
    vectors = {(c["book"], c["id"]): np.array(c["embedding"]) for c in tables(out)["characters"]}
    found = Library(out).similar(rope, "Nora", other_books=True)
    cosines = [vectors[rope.stem, "nora"] @ vectors[one.book, one.id] for one in found]
    assert [one.likeness for one in found] == pytest.approx(sorted(cosines)[::-1], abs=1e-3)
    assert Library(out).similar(rope, "Nora", other_books=True, count=2) == found[:2]


def test_a_book_from_outside_is_known_by_its_lines(out):
    copy, new = (analyze(from_text(tale(number))) for number in (0, 5))
    found = Library(out).similar(copy, "Nora", other_authors=True)
    assert {one.author for one in found} == {"Mary Shelley", ""}
    assert "Nora" in [one.name for one in Library(out).similar(new, "Nora", count=50)]
    with pytest.raises(KowairoError, match="author is not known"):
        Library(out).similar(new, "Nora", other_authors=True)


def test_the_command(out, rope, capsys):
    command = ["similar", str(rope), "Nora", "--library", str(out)]
    assert main(command) == 0
    assert "Kettle (Jane Austen)" in capsys.readouterr().out
    assert main([*command, "--json", "-n", "1"]) == 0
    [nearest] = json.loads(capsys.readouterr().out)
    assert "room" in nearest["typical_line"]


def test_a_library_that_cannot_serve_says_why(out, tmp_path, monkeypatch):
    with pytest.raises(KowairoError, match="not a finished library"):
        Library(tmp_path)
    with pytest.raises(KowairoError, match="damaged"):
        Library(write(tmp_path, {"books.parquet": "not Parquet at all"}))
    monkeypatch.setattr(search, "fingerprint", lambda: "a later model")
    shutil.copytree(out, tmp_path / "copy", ignore=shutil.ignore_patterns("analyses"))
    with pytest.raises(KowairoError, match="another version"):
        Library(tmp_path / "copy")


@pytest.mark.parametrize("is_same_space", [True, False])
def test_another_versions_library_is_searched_in_this_versions_space(
    out, rope, tmp_path, caplog, is_same_space
):
    copy = shutil.copytree(out, tmp_path / "copy")
    table = pq.read_table(copy / "characters.parquet")
    rows = table.to_pylist()
    for row in rows:
        row["embedding"] = row["embedding"][:: 1 if is_same_space else -1]
    schema = table.schema.with_metadata({MODEL_KEY: "an earlier model"})
    pq.write_table(pa.Table.from_pylist(rows, schema), copy / "characters.parquet")
    assert Library(copy).similar(rope, "Nora") == Library(out).similar(rope, "Nora")
    assert ("another model" in caplog.text) != is_same_space


def test_a_library_with_no_voices_finds_nobody(rope, tmp_path, monkeypatch):
    work_in_process(monkeypatch)
    build_library(write(tmp_path / "books", {"a.txt": "It rained, and nobody came.\n"}), tmp_path)
    assert Library(tmp_path).similar(rope, "Nora", other_books=True) == []


@pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium on PATH")
def test_the_map_is_searched_and_asks_for_nothing(out):
    address, problems = (out / "map.html").as_uri(), []
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: request.url == address or problems.append(request.url))
        page.goto(address)
        names = page.locator("#results .name")
        expect(page.locator("#total")).to_have_text("15 voices from 6 books")
        expect(names).to_have_count(14)
        page.fill("#search", "peter")
        expect(names).to_have_text(["Peter"])
        page.check("#minor")
        page.fill("#search", "")
        page.select_option("#colouring", "author")
        page.locator("#legend").get_by_text("Mary Shelley").click()
        expect(names).to_have_count(7)
        page.select_option("#colouring", "gender")
        page.fill("#search", "ZOE (1)")
        page.press("#search", "Enter")
        expect(page.locator("#card")).to_contain_text(MARKUP)
        expect(page.locator("#card code")).to_contain_text(f"'analyses/{MARKUP}.json' zoe")
        page.get_by_text("This book").click()
        expect(names).to_have_count(2)
        assert page.locator("img").count() == 0
    assert not problems


@pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium on PATH")
def test_on_a_phone_a_name_opens_its_card_with_true_neighbours(tmp_path, monkeypatch):
    work_in_process(monkeypatch)
    books = {"Mr Hyde.txt": tale(0, first="Mr. Gray", second="Mr. Hyde"), "b.txt": tale(1)}
    out = tmp_path / "out"
    path = build_library(write(tmp_path / "books", books), out).books["b.txt"]
    analysis = load(path)
    hook = replace(analysis.characters[1], aliases=("Tom", "James Hook"))
    save(replace(analysis, characters=(analysis.characters[0], hook)), path)
    build_library(tmp_path / "books", out)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(viewport={"width": 390, "height": 700}, has_touch=True)
        page.goto((out / "map.html").as_uri())
        for query, name in (("Mr. Hyde", "Mr. Hyde"), ("Captain Hook", hook.name)):
            page.fill("#search", query)
            page.press("#search", "Enter")
            expect(page.locator("#card > .name")).to_have_text(name)
            expect(page.locator("#card > .name")).to_be_in_viewport()
            near = page.locator("#card .people .name").all_text_contents()
            page.get_by_label("Close").click()
        assert near == [one.name for one in Library(out).similar(path, hook.id)]
        page.evaluate("""async () => {
            const { prototype } = (await import(Object.entries(
                JSON.parse(document.querySelector('[type=importmap]').textContent).imports
            ).find(([, url]) => atob(url.split(',')[1]).includes('class Plot'))[0])).Plot;
            const zoom = prototype.zoom;
            window.zoomed = 1;
            prototype.zoom = function (by, ...at) { zoomed *= by; zoom.call(this, by, ...at) };
        }""")
        touch = page.context.new_cdp_session(page)
        for kind, gap in (("touchStart", 30), ("touchMove", 60), ("touchMove", 90)):
            fingers = [{"x": 195 + side * gap, "y": 150, "id": side + 1} for side in (-1, 1)]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        assert page.evaluate("window.zoomed") == pytest.approx(3)
