"""Keeping the reader's place, and the exported book."""

import json
import re
import sys
import textwrap
from dataclasses import replace
from pathlib import Path
from queue import Queue
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect

from kowairo import export_analysis, review_analysis
from kowairo.corrections.carry import carry_over
from kowairo.corrections.edits import Assign, Describe, SetVoice
from kowairo.export import render
from kowairo.files import storage
from kowairo.review.page import book
from kowairo.voices.inference import with_current_voices

from .. import story
from .conftest import STORY, click_line, press

VERSE = "The tide comes in,\nThe tide goes out,\nAnd no one knows\nWhat it is about."
PROSE = "The ferry left at noon with a cargo of apples and wet sheep, as it always did. " * 4
LONG = "".join(
    f"# Chapter {n}\n\n" + f"{PROSE}\n\n“{{tom?:Buoy {n}.}}”\n\n“{{nora:Aye.}}”\n\n" * 4
    for n in range(1, 31)
)


@pytest.fixture
def open_export(visit, tmp_path):
    def open_tab(source):
        [file] = export_analysis(story.analysis(source), "html", tmp_path / "book.html")
        return visit(file.as_uri())

    return open_tab


def go_to_chapter(page, number):
    page.locator("#chapters").get_by_text(f"Chapter {number}", exact=True).click()
    heading = page.locator("#book h2", has_text=f"Chapter {number}")
    expect(heading).to_be_in_viewport()
    return heading


def test_a_reload_keeps_the_place_the_view_the_queue_and_the_theme(server, visit, path):
    storage.save(story.analysis(LONG), path)
    page = visit(server.url)
    page.keyboard.press("n")
    page.keyboard.press("n")
    upcoming = page.locator("#queue").text_content()
    heading = go_to_chapter(page, 20)
    press(page, "Switch between light and dark")
    press(page, "Cast")
    page.reload()
    expect(page.locator("#cast")).to_be_visible()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    press(page, "Book")
    expect(heading).to_be_in_viewport()
    expect(page.locator("#progress")).to_contain_text("Skip this line")
    assert page.locator("#queue").text_content() == upcoming


def test_showing_everyone_again_keeps_the_place(server, visit, path):
    storage.save(story.analysis(LONG), path)
    page = visit(server.url)
    heading = go_to_chapter(page, 20)
    page.locator("#speakers").get_by_role("button", name="Tom").click()
    press(page, "Show everyone")
    expect(heading).to_be_in_viewport()
    page.locator("#speakers").get_by_role("button", name="Tom").click()
    click_line(page, "Buoy 27")
    press(page, "Show everyone")
    expect(page.locator(".speech.chosen")).to_be_in_viewport()


def test_an_export_says_that_it_is_working(page):
    page.route("**/api/export", lambda route: None)
    press(page, "Export")
    press(page, "Download")
    expect(page.get_by_role("button", name="Working…")).to_be_disabled()


def test_the_pictures_use_the_books_own_chapter_numbers(open_export):
    titles = ["Letter 1", "Letter 2", "Chapter I", "Chapter II"]
    page = open_export("".join(f"# {t}\n\n“{{tom:Ho.}}”\n\n“{{nora:Aye.}}”\n\n" for t in titles))
    press(page, "Pictures")
    labels = page.locator(".tick").evaluate_all("(ticks) => ticks.map((t) => t.firstChild.data)")
    assert labels == ["Letter 1", "Letter 2", "1", "2"]
    expect(page.locator(".network .tie polygon")).to_have_count(2)
    expect(page.locator(".key")).to_contain_text("From speaker to listener")


def test_the_browser_is_started_without_the_token_in_its_arguments(browser, path, monkeypatch):
    opened = Queue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    with review_analysis(path, port=0) as server, browser.new_page() as page:
        address = opened.get()
        launcher = Path(url2pathname(urlsplit(address).path))
        assert urlsplit(server.url).path not in address
        assert sys.platform == "win32" or launcher.stat().st_mode & 0o077 == 0
        page.goto(address, wait_until="commit")
        expect(page.locator("h1")).to_have_text("The Ferry")
    assert not launcher.exists()


@pytest.mark.parametrize("width", [70, 1000])
def test_verse_keeps_its_lines_and_wrapped_prose_does_not(width):
    prose = textwrap.fill(PROSE, width)
    assert book(story.analysis(f"# One\n\n{prose}\n\n{VERSE}\n\n{prose}"))["verse"] == [1]


def test_the_exported_book_sets_verse_and_emphasis(open_export):
    page = open_export(f"{story.SOURCE}\n{VERSE}")
    assert page.locator("#book p").last.inner_text() == VERSE
    expect(page.locator("#book em")).to_have_text("cheaper")
    assert "_" not in page.locator("#book").inner_text()


def test_the_page_mends_words_that_typesetting_broke(visit, tmp_path):
    pasted = story.analysis(story.SOURCE.replace("sandwiches", "sand-\nwiches"))
    pasted = replace(pasted, artifacts=(story.span_of(pasted, "-\n"),))
    [file] = export_analysis(pasted, "html", tmp_path / "book.html")
    assert visit(file.as_uri()).locator("#book p").first.inner_text().endswith("sandwiches.")


def test_the_exported_book_remembers_the_place_and_prints_whole(open_export, visit):
    page = open_export(LONG)
    go_to_chapter(page, 20)
    page.wait_for_function(r"() => /offset.:\d{5}/.test(Object.values(localStorage))")
    later = visit(page.url)
    expect(later.locator("#book h2", has_text="Chapter 20")).to_be_in_viewport()
    assert len(re.findall(rb"/Type /Page\b", later.pdf())) > 15


def test_on_a_phone_the_exported_book_has_a_panel_only_while_a_line_is_chosen(open_export):
    page = open_export(story.SOURCE)
    for selector in ("#progress", "#queue"):
        expect(page.locator(selector)).to_be_hidden()
    page.set_viewport_size({"width": 360, "height": 720})
    click_line(page, "only rope")
    expect(page.locator("#line")).to_contain_text("60% sure")
    press(page, "Close the panel")
    expect(page.locator("#inspector")).to_be_hidden()


def test_the_export_holds_nothing_that_the_author_has_cut():
    old = STORY
    for edit in (
        Assign([3], "Nora"),
        Describe("Miss Vale", age="old"),
        Describe("Tom", aliases=["Tom", "the stowaway"]),
        SetVoice("Nora", "Miss Vale", suffix="閣下"),
        SetVoice("Tom", "Nora", suffix="姫"),
    ):
        old = edit.apply(old).analysis
    source = story.SOURCE.split("# The Crossing")[0].replace("Ask the harbour master", "Guess")
    cast = (replace(story.CAST[0], name="Wat", aliases=("Wat",)), story.CAST[1])
    new = carry_over(old, story.analysis(source.replace("The ferry", "Wat's ferry"), cast))
    new = replace(new, text=f"{new.text}Note to self: drown him.", notes=("Ask my editor.",))
    assert new.corrections.unplaced
    data = re.search('class="embedded">(.*)</script>', render(new, "html").decode())[1]
    for private in ("harbour", "vale", "閣下", "stowaway", "drown", "editor"):
        assert private not in data.lower()
    assert "姫" in data and len(json.loads(data)["state"]["quotes"]) == 5


def test_in_the_export_a_voice_names_its_listeners_by_their_new_ids():
    analysis = with_current_voices(STORY)
    for edit in (
        SetVoice("Tom", "Nora", suffix="姫"),
        SetVoice("Tom", "Nora", from_chapter="2", suffix="様"),
        Describe("Nora", name="Wat"),
    ):
        analysis = with_current_voices(edit.apply(analysis).analysis)
    data = re.search('class="embedded">(.*)</script>', render(analysis, "html").decode())[1]
    sheets = json.loads(data)["state"]["voices"]["sheets"]
    [tom] = (sheet["ja"] for sheet in sheets if sheet["id"] == "tom")
    assert tom["toward"]["wat"]["suffix"] == "姫" and tom["later"][0][1]["toward"] == "wat"
    assert '"nora"' not in data
