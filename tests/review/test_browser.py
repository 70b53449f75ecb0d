"""The page, used as a person would use it, in real Chromium."""

import json
import re
import zipfile
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from kowairo import Editor, export_analysis
from kowairo.analysis import Character
from kowairo.corrections.carry import carry_over
from kowairo.corrections.edits import Assign, SetVoice
from kowairo.files import storage

from .. import story
from .conftest import EXCHANGE, REPAIRED, STORY, click_line, correct_the_exchange, names, press

MARKUP = "</script><img src=x onerror=alert(1)><!--"

FIRST_PERSON = ".voice-sheet dt:text-is('First person') + dd"


def test_opening_shows_the_story_with_every_line_named(page):
    expect(page).to_have_title("The Ferry · Kowairo")
    expect(names(page)).to_have_text(EXCHANGE)
    expect(names(page, 1)).to_have_text(["Miss Vale", "Tom", "Tom", "Tom", "Unknown"])
    analysis = story.analysis()
    expect(page.locator("#book p")).to_have_text([p.of(analysis.text) for p in analysis.paragraphs])
    click_line(page, "only rope")
    page.keyboard.press("e")
    expect(page.locator("#line li")).to_have_text(["Takes turns", "Otherwise: Nora 40%"])


def test_one_key_repairs_an_exchange_and_shows_what_changed(page, path):
    correct_the_exchange(page)
    expect(page.locator("#changes")).to_contain_text("3 other lines changed")
    expect(page.locator(".label small")).to_have_text(["was Nora", "was Tom", "was Nora"])
    assert story.speakers(storage.load(path))[:5] == [name.lower() for name in REPAIRED]


def test_reloading_keeps_the_correction_the_place_and_the_undo(page, path):
    correct_the_exchange(page)
    page.reload()
    expect(names(page)).to_have_text(REPAIRED)
    expect(page.locator(".speech.chosen")).to_contain_text("only rope")
    page.keyboard.press("Control+z")
    expect(names(page)).to_have_text(EXCHANGE)
    assert storage.load(path) == STORY
    press(page, "Redo")
    expect(names(page)).to_have_text(REPAIRED)


def test_the_queue_is_worked_from_the_keyboard(page, path):
    page.keyboard.press("n")
    expect(page.locator(".speech.chosen")).to_have_text("Mind the step!")
    page.keyboard.press("s")
    page.get_by_label("Name", exact=True).fill("A Sailor")
    for count in range(1, 6):
        page.keyboard.press("Enter")
        expect(page.locator("#progress")).to_contain_text(f"{count} confirmed")
    expect(page.locator("#progress")).to_contain_text("Nothing is left in the queue")
    assert story.speakers(storage.load(path))[9] == "a-sailor"
    assert sum(quote.confirmed for quote in storage.load(path).quotes) == 5


@pytest.mark.parametrize(("key", "speakers"), [("y", 3), ("n", 4)])
def test_a_correction_suggests_a_merge(page, key, speakers):
    click_line(page, "When I was small")
    page.keyboard.press("s")
    page.get_by_label("Name", exact=True).fill("A Sailor")
    page.keyboard.press("Enter")
    expect(page.locator(".question")).to_have_text("Is Tom the same person as A Sailor?")
    page.keyboard.press(key)
    expect(page.locator(".question")).to_have_count(0)
    expect(page.locator("#speakers li")).to_have_count(speakers)


def test_a_voice_is_chosen_on_the_map_edited_and_undone(page, path):
    press(page, "Voices")
    expect(page.locator(".voice-map text")).to_have_text(["Tom", "Nora", "Miss Vale"])
    page.locator(".voice-map text", has_text="Nora").click()
    press(page, "Edit the voice of Nora")
    page.get_by_label("First person").fill("watashi")
    press(page, "Save")
    expect(page.locator(".problem")).to_contain_text("one word in Japanese")
    page.get_by_label("First person").fill("わらわ")
    page.get_by_label("Endings").fill("のう、ぞ")
    page.get_by_label("Their lines in a draft").select_option("Leave them as drafted")
    press(page, "Save")
    sheet = page.locator(".voice-sheet")
    expect(page.locator(FIRST_PERSON)).to_have_text("わらわ✓ set by you")
    expect(sheet).not_to_contain_text("updating")
    ja = storage.load(path).characters[1].voice.ja
    assert (ja.toward["tom"].first_person, ja.endings) == ("わらわ", ("のう", "ぞ"))
    assert ja.as_drafted
    page.keyboard.press("u")
    expect(sheet).not_to_contain_text("わらわ")
    assert storage.load(path) == STORY


def test_a_variant_of_a_role_is_set_and_survives_another_edit(page, path):
    press(page, "Voices")
    press(page, "Edit the voice of Tom")
    page.locator("dialog [name=role]").select_option("rough")
    page.get_by_label("Variant").fill("sailor")
    press(page, "Save")
    expect(page.locator(".voice-sheet")).to_contain_text("rough-sailor")
    press(page, "Edit the voice of Tom")
    page.get_by_label("First person").fill("あっし")
    press(page, "Save")
    expect(page.locator(FIRST_PERSON)).to_contain_text("あっし✓")
    assert storage.load(path).corrections.voices[0].role == "rough-sailor"


def test_a_voice_is_set_toward_one_person_and_left_to_the_model_again(page):
    press(page, "Voices")
    press(page, "Edit the voice of Tom toward Nora")
    page.get_by_label("Second person").fill("姉ちゃん")
    page.get_by_label("After a name").fill("none")
    press(page, "Save")
    row = page.locator(".voice-sheet tr", has_text="Nora")
    expect(row).to_contain_text(re.compile("You: 姉ちゃん ✓.*bare name✓"))
    press(page, "Edit the voice of Tom toward Nora")
    for label, value in (("Second person", "姉ちゃん"), ("After a name", "none")):
        expect(page.get_by_label(label)).to_have_value(value)
        page.get_by_label(label).clear()
    press(page, "Save")
    expect(row).not_to_contain_text("✓")


def test_a_new_speaker_and_a_file_without_voices_get_them(server, visit, path):
    storage.save(story.analysis(), path)
    page = visit(server.url)
    press(page, "Voices")
    expect(page.locator(".all-voices .name")).to_have_count(3)
    assert storage.load(path) == story.analysis()
    press(page, "Book")
    click_line(page, "Mind the step")
    page.keyboard.press("s")
    page.get_by_label("Name", exact=True).fill("A Sailor")
    page.keyboard.press("Enter")
    press(page, "Voices")
    expect(page.locator(".all-voices .name").last).to_have_text("A Sailor")


def test_merging_and_undoing(page, path):
    press(page, "Cast")
    page.get_by_role("checkbox", name="Nora").check()
    page.get_by_role("checkbox", name="Miss Vale").check()
    press(page, "Merge ticked")
    press(page, "Merge")
    expect(page.locator("tbody .name")).to_have_text(["Tom", "Nora"])
    assert storage.load(path).quotes[5].speaker == "nora"
    press(page, "Undo")
    expect(page.locator("tbody .name")).to_have_text(["Tom", "Nora", "Miss Vale"])


def test_renaming_splitting_and_setting_a_gender(page, path):
    press(page, "Cast")
    press(page, "Edit Nora")
    page.get_by_label("Gender").select_option("unknown")
    press(page, "Save")
    press(page, "Edit Tom")
    page.get_by_label("Name", exact=True).fill("Nora")
    press(page, "Save")
    expect(page.locator(".problem")).to_have_text("There is already a character called Nora.")
    page.get_by_label("Name", exact=True).fill("Thomas")
    press(page, "Save")
    press(page, "Split Thomas")
    page.get_by_label("The other person’s name").fill("Deckhand")
    page.get_by_label("the deckhand").check()
    page.get_by_label("The Crossing").check()
    press(page, "Split")
    expect(page.locator("tbody .name")).to_have_count(4)
    saved = storage.load(path)
    assert story.speakers(saved)[6:9] == ["deckhand"] * 3
    assert {(c.name, c.gender) for c in saved.characters} >= {
        ("Thomas", "male"),
        ("Nora", "unknown"),
    }


def test_many_lines_are_reassigned_by_range_or_by_filter(page):
    click_line(page, "only rope")
    click_line(page, "harbour", modifiers=["Shift"])
    page.locator("#line").get_by_role("button", name="Miss Vale").click()
    expect(names(page)).to_have_text(["Nora", *["Miss Vale"] * 3, "Nora"])
    page.locator("#speakers").get_by_role("button", name="Nora").click()
    expect(page.locator(".row:visible")).to_have_count(2)
    press(page, "Choose all")
    page.keyboard.press("0")
    expect(names(page)).to_have_text(["Unknown", *["Miss Vale"] * 3, "Unknown"])


def test_selected_words_become_speech_after_an_emoji_and_a_line_becomes_narration(page, path):
    page.locator("#book p", has_text="Come aboard").evaluate(
        """(p) => {
            const text = p.firstChild.firstChild, at = text.data.indexOf("Come");
            getSelection().setBaseAndExtent(text, at, text, at + "Come aboard, ".length);
        }"""
    )
    page.get_by_role("button", name="Mark as speech").click()
    expect(page.locator(".speech.chosen")).to_have_text("Come aboard,")
    click_line(page, "Mind the step")
    page.keyboard.press("x")
    expect(page.locator(".speech", has_text="Mind the step")).to_have_count(0)
    saved = storage.load(path)
    assert saved.quotes[5].spans == (story.span_of(saved, "Come aboard,"),)


def test_search_steps_through_the_matches(page):
    click_line(page, "Mind the step")
    page.keyboard.press("/")
    page.keyboard.type("ROPE")
    page.keyboard.press("Enter")
    expect(page.locator("#found")).to_have_text("2 of 2")
    expect(page.locator(".chosen")).to_have_count(0)
    for name, found in (("Previous match", "1 of 2"), ("Next match", "2 of 2")):
        press(page, name)
        expect(page.locator("#found")).to_have_text(found)
    assert page.evaluate("[...CSS.highlights.get('match')].map(String)") == ["rope", "rope"]


def test_the_pictures_lead_back_to_the_book(page):
    press(page, "Pictures")
    expect(page.locator(".network .tie title")).to_have_text(
        ["Miss Vale to Tom: 1 line", "Nora to Tom: 3 lines", "Tom to Nora: 5 lines"]
    )
    page.locator(".presence rect").last.click()
    expect(page.locator(".speech.chosen")).to_have_text("Count the buoys with me,")


def test_exporting_downloads_the_corrected_book(page):
    correct_the_exchange(page)
    press(page, "Export")
    page.get_by_label("audiobook-creator").check()
    with page.expect_download() as download:
        press(page, "Download")
    assert re.fullmatch("ferry .+-audiobook-creator.zip", download.value.suggested_filename)
    with zipfile.ZipFile(download.value.path()) as archive:
        lines = map(json.loads, archive.read("speaker_attributed_book.jsonl").splitlines())
    assert [line["speaker"] for line in lines if "the long one" in line["line"]] == ["tom"]


def test_a_second_tab_keeps_up_and_loses_nothing(page, server, visit, path):
    other = visit(server.url)
    correct_the_exchange(page)
    expect(names(other)).to_have_text(REPAIRED)
    click_line(other, "Mind the step")
    other.keyboard.press("1")
    expect(names(page, 1).last).to_have_text("Tom")
    assert [i for i, quote in enumerate(storage.load(path).quotes) if quote.confirmed] == [1, 9]


def test_a_new_edition_is_shown_with_the_corrections_that_no_longer_fit(page, path):
    old = Assign([3], "Nora").apply(story.analysis()).analysis
    source = story.SOURCE.replace("Ask the harbour master.", "I dare not say.")
    storage.save(carry_over(old, story.analysis(source)), path)
    page.get_by_text("1 correction without a place").click()
    expect(page.locator("#misfits li p")).to_have_text(
        "“Ask the harbour master.”, given to Nora (The Quay)"
    )
    press(page, "Show the place")
    expect(page.locator(".speech.chosen")).to_have_text("I dare not say.")
    page.keyboard.press("1")
    expect(page.locator("#misfits")).to_be_empty()


def test_a_correction_without_a_place_is_discarded_alone(page, path):
    old = Assign([2, 3], "Miss Vale").apply(story.analysis()).analysis
    source = re.sub("“.*(long one|harbour).*\n\n", "", story.SOURCE)
    storage.save(carry_over(old, story.analysis(source)), path)
    page.get_by_text("2 corrections without a place").click()
    page.locator("#misfits li", has_text="long one").get_by_text("Discard").click()
    expect(page.locator("#misfits li")).to_have_text([re.compile("harbour")])


def test_a_stopped_server_is_announced(page, server):
    server.close()
    expect(page.get_by_role("alert")).to_contain_text("not answering")


@pytest.mark.parametrize("exported", [False, True])
def test_markup_in_a_book_stays_text(server, visit, path, exported):
    source = story.SOURCE.replace("Mind the step", MARKUP).replace("The Quay", MARKUP)
    cast = [Character(id=c.id, name=MARKUP, aliases=(MARKUP * 2,)) for c in story.CAST]
    storage.save(replace(story.analysis(source, cast), title=MARKUP, author=MARKUP), path)
    [file] = export_analysis(path, "html", path.with_name("page.html"))
    page = visit(file.as_uri() if exported else server.url)
    for selector in ("h1", "#book h2", ".label", "#speakers .name"):
        expect(page.locator(selector).first).to_contain_text(MARKUP)
    for view, selector in (
        ("Cast", "#cast"),
        ("Voices", ".voice-sheet"),
        ("Pictures", "#pictures"),
    ):
        press(page, view)
        expect(page.locator(selector)).to_contain_text(MARKUP)
        expect(page.locator("img")).to_have_count(0)


def test_the_exported_page_can_be_read_but_not_edited(visit, path):
    Editor(path).apply(SetVoice("Tom", first_person="おいら"), wait=False)
    [file] = export_analysis(path, "html", path.with_name("page.html"))
    page = visit(file.as_uri())
    click_line(page, "only rope")
    for key in "1e":
        page.keyboard.press(key)
    expect(page.locator("#line")).to_contain_text("Takes turns")
    expect(page.get_by_role("button", name=re.compile("Confirm|Undo|Export"))).to_have_count(0)
    expect(names(page)).to_have_text(EXCHANGE)
    press(page, "Voices")
    expect(page.locator(".voice-map .node")).to_have_count(3)
    expect(page.locator(FIRST_PERSON)).to_have_text("おいら✓ set in review")
    expect(page.locator(".voice-sheet button")).to_have_count(0)


def test_a_phone_can_correct_a_line_without_scrolling_sideways(page):
    page.set_viewport_size({"width": 360, "height": 720})
    click_line(page, "only rope")
    page.locator("#line").get_by_role("button", name="Nora 40%").click()
    expect(names(page)).to_have_text(REPAIRED)
    for view in ("Book", "Cast", "Voices", "Pictures"):
        press(page, view)
        page.wait_for_selector(":is(.row, #cast table, .voice-sheet, .network):visible")
        for element in ("body", "#reader" if view == "Book" else f"#{view.lower()}"):
            assert page.locator(element).evaluate("(e) => e.scrollWidth <= e.clientWidth")
