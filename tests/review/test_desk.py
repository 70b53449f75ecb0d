"""The translator's desk in a browser: each kind of decision, through a restart and a revision."""

import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import Error, expect

import kowairo
from kowairo.corrections.editor import Editor
from kowairo.corrections.edits import Add, SetVoice
from kowairo.review.server import Review
from kowairo.voices.file import read_voices

from .. import drafted, story
from .conftest import press

BREAD, ROPE, DOG, LETTER, KEY, MOON = "パンと", "庭で", "黒い犬", "手紙", "鍵", "月が"


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, playwright):
    program = shutil.which(request.param) or shutil.which(f"{request.param}-esr")
    if program is None:
        pytest.skip(f"needs {request.param} on PATH")
    # This channel drives an ordinary Firefox, through WebDriver BiDi.
    channel = "moz-firefox" if request.param == "firefox" else None
    with getattr(playwright, request.param).launch(executable_path=program, channel=channel) as it:
        try:
            it.new_context().close()
        except Error as error:
            pytest.skip(f"this Playwright cannot drive {program}: {error.message}")
        yield it


@pytest.fixture
def files(tmp_path):
    return drafted.write(tmp_path)


@pytest.fixture
def start(files, visit):
    """Start a server, after stopping the last, and open its page."""
    with ExitStack() as running:

        def start(draft=files[1]):
            running.close()
            editor = Editor(files[0], model=story.TurnTaker)
            server = Review(editor, port=0, desk=draft and kowairo.Desk(editor, draft))
            page = visit(running.enter_context(server).url, ".parallel" if draft else ".row")
            running.callback(page.close)
            return page

        yield start


def line(page, words, view="#desk"):
    return page.locator(f"{view} [data-at]", has_text=words).first


def choose(page, words):
    line(page, words).click(position={"x": 4, "y": 12})
    expect(line(page, words)).to_have_class("chosen")


def new_words(page, words, view="#desk"):
    return line(page, words, view).locator("ins")


def key(page, name, done):
    """Press a key, and wait until what it has done can be undone."""
    page.keyboard.press(name)
    expect(page.locator("#undo")).to_have_attribute("title", done)


def decisions(files):
    return kowairo.load(files[0]).corrections.decisions


def pick(page, shortcut, name, done):
    page.keyboard.press(shortcut)
    page.get_by_label("Name", exact=True).fill(name)
    key(page, "Enter", done)


def outlives(page, start, files, check):
    """Check a page, again after a restart, and again once the draft has been revised."""
    check(page)
    check(start())
    revised = drafted.DRAFT.replace("船は", "冬だった。\n\n船は").replace("綱を", "長い綱を")
    files[1].write_text(revised.replace("牛乳", "ミルク"), "utf-8")
    check(page := start())
    expect(line(page, ROPE)).to_contain_text("長い綱")
    expect(page.locator("#desk .misfits")).to_have_count(0)
    return kowairo.translate(files[0], draft=files[1]).text


def test_each_verdict_outlives_a_restart_and_a_revised_draft(start, files):
    page = start()
    choose(page, BREAD)
    key(page, "r", "Rejected a suggestion")
    choose(page, "知って")
    key(page, "Enter", "Accepted a suggestion")
    choose(page, ROPE)
    page.keyboard.press("e")
    page.get_by_label("In place of 僕").fill("俺")
    key(page, "Enter", "Edited a suggestion")
    choose(page, MOON)
    page.keyboard.press("w")
    page.get_by_label("The Japanese").fill("夜になり、月が出た。")
    key(page, "Enter", "Edited a line")
    choose(page, LETTER)
    key(page, "l", "Locked a line")

    def check(page):
        expect(line(page, BREAD).locator("mark.rejected")).to_have_text("私")
        expect(page.locator("#desk ins.accepted")).to_have_text(["俺", "あたし", "あたし"])
        expect(line(page, MOON)).to_have_attribute("data-fixed", "edited")
        expect(line(page, LETTER)).to_have_attribute("data-fixed", "locked")

    text = outlives(page, start, files, check)
    assert all(
        words in text for words in ("「私はパンとミルク", "「俺は庭で", "夜になり、月が出た。")
    )


def test_each_mended_cause_outlives_a_restart_and_a_revised_draft(start, files):
    editor = Editor(files[0], model=story.TurnTaker)
    editor.apply(Add("Ann"))
    editor.apply(SetVoice("Tom", "Ann", first_person="おいら"))
    page = start()
    choose(page, LETTER)
    key(page, "l", "Locked a line")
    page.keyboard.press("v")
    page.locator("dialog").get_by_label("First person").fill("わたくし")
    key(page, "Enter", "Set the voice of Nora")
    choose(page, DOG)
    pick(page, "s", "Nora", "Gave a line to Nora")
    choose(page, ROPE)
    pick(page, "t", "Ann", "Addressed a line to Ann")
    choose(page, KEY)
    page.keyboard.press("p")
    page.keyboard.press("Space")
    key(page, "Enter", "Paired a line")

    def check(page):
        for words, new in (ROPE, ["おいら"]), (LETTER, ["あたし"]), (DOG, ["わたくし"]), (KEY, []):
            expect(new_words(page, words)).to_have_text(new)

    text = outlives(page, start, files, check)
    assert all(words in text for words in ("「おいらは庭で", "「わたくしは教会", "「私は家の鍵"))


def test_verdicts_outlive_a_restart_and_one_that_no_longer_fits_is_listed(start, files):
    page = start()
    choose(page, BREAD)
    key(page, "Shift+R", "Rejected 4 suggestions")
    key(page, "Shift+A", "Accepted 3 suggestions")
    page = start()
    expect(page.locator("#desk ins.accepted")).to_have_text(["僕"] * 3)
    files[1].write_text(
        drafted.DRAFT.replace("私は母に手紙を書きました", "便りを出したわ"), "utf-8"
    )
    page.get_by_text("1 decision no longer fits").click()
    expect(page.locator("#desk .misfits")).to_contain_text("you rejected 私 → あたし")
    expect(page.locator("#desk mark.rejected")).to_have_count(3)
    press(page, "Discard")
    expect(page.locator("#desk .misfits")).to_have_count(0)
    assert len(decisions(files)) == 6


def test_the_mouse_alone_decides_and_undoes(start, files):
    page = start()
    for name in "Start deciding", "Accept", "Reject":
        press(page, name)
    expect(page.locator("#desk-progress")).to_contain_text("2 decided")
    press(page, "Undo")
    expect(page.locator("#desk-progress")).to_contain_text("1 decided")
    expect(line(page, "知って")).to_have_class("chosen")
    assert [BREAD in decision.japanese.text for decision in decisions(files)] == [True]


def test_an_input_method_sets_off_nothing(start, files):
    page = start()
    choose(page, BREAD)
    composing = """(element, key) => [{ isComposing: true }, { keyCode: 229 }].forEach((more) =>
        element.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, ...more })))"""
    for name in "r", "Enter":
        page.locator("#desk .rows").evaluate(composing, name)
    page.keyboard.press("w")
    page.get_by_label("The Japanese").press_sequentially("arlu")
    page.get_by_label("The Japanese").evaluate(composing, "Enter")
    press(page, "Cancel")
    key(page, "l", "Locked a line")
    assert [(d.locked, d.text, len(d.verdicts)) for d in decisions(files)] == [(True, None, 1)]


def test_a_second_tab_keeps_up_and_an_open_edit_does_not_overwrite_it(start, visit):
    page = start()
    choose(page, MOON)
    page.keyboard.press("w")
    page.get_by_label("The Japanese").fill("月が昇った。")
    other = visit(page.url, ".parallel")
    choose(other, MOON)
    other.keyboard.press("w")
    other.get_by_label("The Japanese").fill("月が沈んだ。")
    key(other, "Enter", "Edited a line")
    page.bring_to_front()
    press(page, "Save")
    expect(page.locator("dialog .problem")).to_contain_text("月が沈んだ。")


def test_a_voice_is_tried_on_a_characters_lines_and_set_in_the_grid(start, files):
    page = start()
    press(page, "By character")
    page.locator(".people button", has_text="Tom").click()
    press(page, "俺")
    expect(page.locator("#people ins")).to_have_text(["俺"] * 3)
    expect(page.locator(".keeping")).to_contain_text("This changes 3 of 3 lines.")
    assert kowairo.load(files[0]).corrections.voices == drafted.VOICES
    press(page, "Keep it")
    expect(page.locator("#undo")).to_have_attribute("title", "Set the voice of Tom")
    press(page, "Who calls whom what")
    press(page, "Tom to Nora")
    page.locator("dialog").get_by_label("Second person").fill("君")
    press(page, "Save")
    expect(page.get_by_role("button", name="Tom to Nora").locator(".set").first).to_have_text("君")
    assert "「俺は庭で" in kowairo.translate(files[0], draft=files[1]).text


def test_a_draft_is_chosen_on_the_page_and_remembered(start, tmp_path):
    page = start(draft=None)
    press(page, "Translation")
    chooser = page.locator("#desk").get_by_label("Choose a Japanese draft…")
    (tmp_path / "elsewhere").mkdir()
    for name, text in ("notes.txt", "Buy milk and bread."), ("訳.txt", drafted.DRAFT):
        (tmp_path / "elsewhere" / name).write_text(text, "utf-8")
    chooser.set_input_files(tmp_path / "elsewhere" / "notes.txt")
    expect(page.locator("#toast")).to_contain_text("notes.txt is in English")
    chooser.set_input_files(tmp_path / "elsewhere" / "訳.txt")
    expect(new_words(page, BREAD)).to_have_text(["あたし"])
    assert [path.name for path in (tmp_path / "ferry.drafts").iterdir()] == ["訳.txt"]
    press(page := start(draft=None), "Translation")
    expect(page.locator(".draft-name")).to_have_text("訳.txt")


def test_the_keyboard_alone_reaches_a_characters_sheet_and_comes_back(start):
    page = start()
    for name in "]", "j":
        page.keyboard.press(name)
    expect(page.locator("#people .verdict")).to_have_text("Tom")
    page.keyboard.press("Tab")
    expect(page.get_by_label("Listener", exact=True)).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("[")
    page.keyboard.press("Enter")
    expect(page.locator("#suggestion")).to_be_visible()


def test_a_glossary_and_a_voices_file_are_chosen_on_the_page(start, tmp_path):
    (tmp_path / "terms.csv").write_text("Nora,ノーラ\n", "utf-8")
    (tmp_path / "series.toml").write_text('[Tom]\nfirst_person = "俺"\n', "utf-8")
    page = start()
    press(page, "Files…")
    for label, name in ("Glossary", "terms.csv"), ("Voices", "series.toml"):
        group = page.get_by_role("group", name=label)
        group.get_by_label("Choose…").set_input_files(tmp_path / name)
        expect(group).to_contain_text(name)
    press(page, "Close")
    expect(new_words(page, BREAD)).to_have_text(["あたし", "ノーラ"])
    choose(page, ROPE)
    page.keyboard.press("v")
    page.locator("dialog").get_by_label("First person").fill("わし")
    press(page, "Save")
    expect(page.locator("dialog .problem")).to_contain_text("series.toml sets this first person")
    press(page, "Cancel")
    expect(new_words(page, ROPE)).to_have_text(["俺"])
    press(page, "Files…")
    page.get_by_role("group", name="Voices").get_by_text("Remove").click()
    expect(new_words(page, ROPE)).to_have_text(["僕"])


def test_the_draft_is_searched_and_exported(start, browser, files):
    page = start()
    page.get_by_role("searchbox").fill("あたしは")
    expect(page.locator("#found")).to_have_text("1 of 4")
    if browser.browser_type.name == "firefox":
        return  # Its driver does not report downloads.
    press(page, "Export")
    page.get_by_label("Plain text").check()
    with page.expect_download() as download:
        press(page, "Download")
    assert "「あたしはパン" in download.value.path().read_text("utf-8")
    for label in "Voice sheets", "Voices for the next volume":
        press(page, "Export")
        page.get_by_label(label).check()
        with page.expect_download() as download:
            press(page, "Download")
        download.value.save_as(saved := files[0].with_name(download.value.suggested_filename))
        found = read_voices(saved, kowairo.load(files[0])).corrections
        assert {each.first_person for each in found} == {"あたし", "僕"}


def test_the_read_only_page_shows_only_what_is_drafted_and_keeps_text_as_text(files, visit):
    markup = "</script><b>雨</b>"
    marked = drafted.DRAFT.replace("綱", "綱《つな》［＃「綱」に傍点］")
    files[1].write_text(marked.replace("雨", markup), "utf-8")
    kowairo.translate(files[0], output := files[1].with_suffix(".html"), draft=files[1])
    page = visit(output.as_uri(), ".parallel")
    expect(page.locator(".undrafted")).to_have_text([f"No draft of “Chapter {n}”" for n in (1, 3)])
    expect(line(page, "船は", "main")).to_contain_text(markup)
    expect(page.locator("em > ruby")).to_have_text("綱つな")
    page.get_by_label("Only changed or flagged").check()
    expect(page.locator(".parallel:visible")).to_have_count(7)
    expect(page.locator(".parallel:visible").first).to_contain_text("you have set あたし")
    expect(page.locator(".draft-name")).to_have_text("7 changes, 0 flags")
    assert "old tree" not in output.read_text("utf-8")
