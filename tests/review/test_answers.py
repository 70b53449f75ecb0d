"""The page saves what the user answered, and nothing else."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from kowairo import Editor
from kowairo.analysis import Question
from kowairo.cast.names import find_character
from kowairo.corrections.edits import Describe, SetVoice
from kowairo.files import storage

from .. import story
from .conftest import STORY, click_line, confirmed, names, press


def select_words(page, words):
    page.locator("#book [data-at]", has_text=words).evaluate(
        """(piece, words) => {
            const text = piece.firstChild, at = text.data.indexOf(words);
            getSelection().setBaseAndExtent(text, at, text, at + words.length);
        }""",
        words,
    )
    expect(page.locator("#line")).to_contain_text("Selected words")


def give_to_a_sailor(page):
    click_line(page, "When I was small")
    page.keyboard.press("s")
    page.get_by_label("Name", exact=True).fill("A Sailor")
    page.keyboard.press("Enter")
    expect(page.locator(".question")).to_contain_text("same person")


def settled(page):
    """Wait for whatever the keys so far may have sent, by sending something after them."""
    press(page, "Cast")
    press(page, "Add a character")
    page.get_by_label("Name", exact=True).fill("The Last")
    press(page, "Add")
    expect(page.locator("#cast")).to_contain_text("The Last")


def test_a_double_click_answers_one_line(page, path):
    page.keyboard.press("n")
    button = page.locator("#line .primary")
    button.hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(page.locator("#progress")).to_contain_text("1 confirmed")
        button.hover()
    settled(page)
    assert list(confirmed(path)) == [9]


def test_a_key_pressed_before_the_next_line_shows_does_not_answer_it(page, path):
    held = []
    page.route("**/api/edit", lambda route: held.append(route), times=1)
    page.keyboard.press("n")
    for key in ("Enter", "Enter", "1"):
        page.keyboard.press(key)
    expect(page.locator("#toast")).to_contain_text("ignored")
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    settled(page)
    assert list(confirmed(path)) == [9]


def test_with_words_selected_the_keys_act_on_those_words_alone(page, path):
    click_line(page, "only rope")
    select_words(page, "Come aboard,")
    for key in ("1", "0", "Enter", "s"):
        page.keyboard.press(key)
    page.get_by_label("Name", exact=True).fill("Tom")
    page.keyboard.press("Enter")
    expect(page.locator(".speech.chosen")).to_have_text("Come aboard,")
    assert confirmed(path) == {5: "tom"}


def test_the_merge_question_takes_no_other_answer_and_can_be_put_aside(page, path):
    give_to_a_sailor(page)
    for key in ("1", "0", "x", "Enter", "s", "Escape"):
        page.keyboard.press(key)
    expect(page.locator("#line .verdict")).to_contain_text("A Sailor")
    settled(page)
    assert confirmed(path) == {7: "a-sailor"}


def test_two_people_are_not_asked_about_again(page, path):
    give_to_a_sailor(page)
    page.get_by_role("button", name="No, different people").click()
    expect(page.locator("#changes")).to_contain_text("Kept Tom and A Sailor apart")
    assert storage.load(path).corrections.distinct == (("a-sailor", "tom"),)


@pytest.mark.parametrize(("keys", "lines"), [("0", [8]), ("w0", [7, 8])])
def test_only_the_highlighted_paragraphs_of_a_speech_are_answered(page, path, keys, lines):
    click_line(page, "Father said")
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator(".speech.confirmed.chosen")).to_have_count(len(lines))
    assert list(confirmed(path)) == lines


def test_the_queue_highlights_the_whole_of_a_speech(server, visit, path):
    source = "# One\n\n“{tom?:First.}" + "\n\n“{tom>:And then.}" * 79
    storage.save(story.analysis(source), path)
    page = visit(server.url)
    page.keyboard.press("n")
    expect(page.locator(".speech.chosen")).to_have_count(80)
    expect(page.locator("#line .primary")).to_contain_text("Confirm all 80 as Tom")
    press(page, "Only this one")
    page.keyboard.press("Enter")
    expect(page.locator("#progress")).to_contain_text("1 confirmed")


def test_the_picker_lists_everyone(server, visit, path):
    extras = [replace(story.CAST[0], id=f"x{n}", name=f"Sailor {n}", aliases=()) for n in range(40)]
    storage.save(story.analysis(cast=(*story.CAST, *extras)), path)
    page = visit(server.url)
    click_line(page, "Mind the step")
    page.keyboard.press("s")
    page.keyboard.press("ArrowUp")
    expect(page.locator("dialog [aria-current]")).to_be_in_viewport()
    page.locator("dialog").get_by_text("Sailor 39").click()
    expect(names(page, 1).last).to_have_text("Sailor 39")


def test_a_merge_leaves_nobody_ticked(page):
    press(page, "Cast")
    for name in ("Nora", "Miss Vale"):
        page.get_by_role("checkbox", name=name).check()
    press(page, "Merge ticked")
    press(page, "Merge")
    expect(page.locator("#outcome")).to_contain_text("Merged Miss Vale into Nora")
    expect(page.locator("#cast :checked")).to_have_count(0)


def test_anothers_alias_is_taken_only_when_the_user_agrees(page, path):
    press(page, "Cast")
    press(page, "Add a character")
    page.get_by_label("Name", exact=True).fill("The Deckhand")
    press(page, "Add")
    expect(page.locator(".problem")).to_have_text("“The Deckhand” is a name of Tom.")
    assert storage.load(path) == STORY
    press(page, "Add, and take it")
    expect(page.locator("#outcome")).to_contain_text("taking “The Deckhand” from Tom")


def test_an_open_form_keeps_what_another_tab_has_changed(page, path):
    press(page, "Cast")
    press(page, "Edit Tom")
    Editor(path, model=story.TurnTaker).apply(Describe("tom", name="Thomas", age="old"))
    page.get_by_label("Name", exact=True).fill("Tommy")
    press(page, "Save")
    expect(page.locator(".problem")).to_contain_text("“Thomas”")
    assert find_character(storage.load(path), "tom").name == "Thomas"
    press(page, "Save")
    expect(page.locator("#cast")).to_contain_text("Tommy")
    assert find_character(storage.load(path), "Tommy").age == "old"


def test_an_open_voice_form_keeps_what_another_tab_has_set(page, path):
    press(page, "Voices")
    press(page, "Edit the voice of Tom")
    Editor(path).apply(SetVoice("Tom", second_person="君"))
    page.get_by_label("First person").fill("おいら")
    press(page, "Save")
    expect(page.locator("dialog")).to_have_count(0)
    [voice] = storage.load(path).corrections.voices
    assert voice.settings() == {"first_person": "おいら", "second_person": "君"}


def test_a_split_gives_chapters_and_their_narration_to_someone_in_the_cast(server, visit, path):
    chapters = tuple(replace(chapter, narrator="tom") for chapter in STORY.chapters)
    storage.save(replace(STORY, chapters=chapters), path)
    page = visit(server.url)
    press(page, "Cast")
    press(page, "Split Tom")
    page.get_by_label("Give to").select_option("Miss Vale")
    page.get_by_role("group", name="lines are theirs").get_by_label("The Quay").check()
    page.get_by_role("group", name="they narrate").get_by_label("The Crossing").check()
    press(page, "Split")
    expect(page.locator("#cast tr", has_text="Miss Vale")).to_contain_text("Narrates 1 chapter")
    assert confirmed(path) == {1: "miss-vale", 3: "miss-vale"}
    assert [chapter.narrator for chapter in storage.load(path).chapters] == ["tom", "miss-vale"]


def test_someone_is_removed(page, path):
    press(page, "Cast")
    press(page, "Remove Miss Vale")
    press(page, "Remove")
    expect(page.locator("#cast .name")).to_have_text(["Tom", "Nora"])
    assert storage.load(path).quotes[5].speaker is None


def test_the_cast_shows_the_lines_that_an_edit_changed(server, visit, path):
    quotes = (replace(STORY.quotes[0], speaker="tom", confirmed=True), *STORY.quotes[1:])
    storage.save(replace(STORY, quotes=quotes), path)
    page = visit(server.url)
    press(page, "Cast")
    press(page, "Edit Nora")
    page.get_by_label("Gender").select_option("unknown")
    press(page, "Save")
    expect(page.locator("#outcome")).to_contain_text(re.compile("Edited Nora. 4 other lines"))
    page.locator("#outcome .entry").first.click()
    expect(page.locator(".speech.chosen")).to_contain_text("only rope")


def test_the_queue_asks_about_the_cast_first_and_only_once(server, visit, path):
    known = {"confidence": 0.6, "evidence": "she 6, he 4", "lines": 3}
    questions = (
        Question(kind="gender", character="tom", **known),
        Question(kind="age", character="tom", **known),
        Question(kind="duplicate", character="miss-vale", other="nora", **known),
        Question(kind="narrator", character="tom", other="nora", chapters=(1,), **known),
    )
    storage.save(replace(STORY, questions=questions), path)
    page = visit(server.url)
    page.keyboard.press("n")
    expect(page.locator("#line")).to_contain_text("she 6, he 4")
    for words, key in (
        ("What gender is Tom?", "1"),
        ("How old is Tom?", "n"),
        ("Is Miss Vale the same person as Nora?", "d"),
        ("Who narrates “The Crossing”?", "2"),
    ):
        expect(page.locator(".question")).to_have_text(words)
        page.keyboard.press(key)
    expect(page.locator(".speech.chosen")).to_have_text("Mind the step!")
    expect(page.locator("#queue .doubt")).to_have_text([re.compile("How old is Tom")])
    saved = storage.load(path)
    assert (find_character(saved, "tom").gender, saved.chapters[1].narrator) == ("female", "nora")


def test_the_enter_that_ends_an_input_methods_word_picks_nobody(page, path):
    click_line(page, "only rope")
    page.keyboard.press("s")
    safari = "e => e.dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter', keyCode: 229}))"
    page.get_by_label("Name", exact=True).evaluate(safari)
    page.keyboard.press("Escape")
    settled(page)
    assert confirmed(path) == {}
