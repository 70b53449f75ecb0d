from pathlib import Path

import pytest

import kowairo
from kowairo.cast.names import find_character
from kowairo.cli import main
from kowairo.corrections.edits import Assign, Describe

from .. import story
from .test_carry import CORRECTED, confirmed, people
from .test_edits import STORY, edited

FORMAT_1 = Path(__file__).with_name("format-1.json")
WITH_VOICES = Path(__file__).with_name("format-1-voices.json")
"""Written by earlier releases. Every later one must read them, so they are never regenerated."""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "ferry.json"


def test_a_format_1_file_gives_up_every_kind_of_correction(path):
    path.write_bytes(FORMAT_1.read_bytes())
    saved, messages = kowairo.save_over(STORY, path, model=story.TurnTaker)
    assert messages == ["Corrections carried over: 11 of 11."]
    assert (confirmed(saved), people(saved)) == (confirmed(CORRECTED), people(CORRECTED))
    assert kowairo.load(path) == saved


def test_a_format_1_file_with_voices_keeps_them_and_what_was_set(path):
    path.write_bytes(WITH_VOICES.read_bytes())
    stored = kowairo.load(path)
    [sheet] = kowairo.voice_sheets(path, "Tom")
    assert stored.has_current_voices and sheet.ja == find_character(stored, "Tom").voice.ja
    saved, messages = kowairo.save_over(STORY, path, model=story.TurnTaker)
    assert messages == ["Corrections carried over: 13 of 13."] and saved.has_current_voices
    for ja in (sheet.ja, find_character(saved, "Tom").voice.ja):
        assert (ja.first_person, ja.politeness, ja.endings) == ("おいら", 0.1, ("よ", "ぜ"))
        assert (ja.toward["nora"].first_person, ja.toward["nora"].suffix) == ("おいら", "ちゃん")


def test_carried_corrections_teach_the_new_analysis(path):
    kowairo.save(edited(Assign([1], "Nora")), path)
    saved, _ = kowairo.save_over(STORY, path, model=story.TurnTaker)
    assert story.speakers(saved)[:5] == ["nora", "nora", "tom", "nora", "tom"]


def test_only_a_file_with_no_corrections_gives_way_to_another_book(path):
    other = story.analysis("# Inland\n\nNothing here has ever seen the sea, and nobody minds.")
    kowairo.save(CORRECTED, path)
    with pytest.raises(kowairo.KowairoError, match="corrections to another book"):
        kowairo.save_over(other, path)
    assert kowairo.load(path) == CORRECTED
    kowairo.save(STORY, path)
    assert kowairo.save_over(other, path).analysis == kowairo.load(path) == other
    assert kowairo.load(path.with_name("ferry.json.2.bak")) == STORY
    assert kowairo.save_over(other, path) == (other, [])


@pytest.mark.parametrize(
    "content",
    [
        b'{"characters": [{"name": "Nora"}]}',
        b'{"format_version": 1, "characters": [{"name": "Nora"}]}',
        "Notes on the ferry".encode("utf-16"),
    ],
)
def test_a_file_that_is_no_analysis_is_never_replaced(path, content):
    path.write_bytes(content)
    with pytest.raises(kowairo.KowairoError, match="not a Kowairo analysis"):
        kowairo.save_over(STORY, path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [content]


def test_corrections_in_the_new_analysis_join_those_in_the_file(path):
    kowairo.save(edited(Assign([1], "Nora"), Describe("Tom", age="old")), path)
    new = edited(Assign([9], "Tom"), Describe("Nora", age="old"))
    saved, _ = kowairo.save_over(new, path, model=story.TurnTaker)
    assert confirmed(saved) == [("It w", "nora"), ("Mind", "tom")]
    assert {record.id for record in saved.corrections.cast} == {"tom", "nora"}


@pytest.mark.parametrize("content", [FORMAT_1.read_bytes()[:-200], b'{"format_version": 99}'])
def test_an_analysis_that_cannot_be_read_is_kept_aside(path, content):
    path.write_bytes(content)
    [message] = kowairo.save_over(STORY, path).messages
    assert message.endswith("ferry.json.1.bak.")
    assert path.with_name("ferry.json.1.bak").read_bytes() == content


def test_analyze_keeps_corrections_to_an_edited_book_and_lists_the_rest(path, capsys):
    book = path.with_name("ferry.txt")
    command = ["analyze", str(book), "-o", str(path)]
    book.write_text(STORY.text, encoding="utf-8")
    assert main(command) == 0
    editor = kowairo.Editor(path)
    editor.apply(Assign([0, 3], "Miss Vale"))
    editor.apply(Describe("Nora", name="Eleanor"))
    revised = STORY.text.replace("an hour", "two hours").replace("Ask the harbour master", "Guess")
    book.write_text(revised, encoding="utf-8")
    assert main(command) == 0
    assert "“Ask the harbour master.”, given to Miss Vale" in capsys.readouterr().err
    analysis = kowairo.load(path)
    assert confirmed(analysis) == [("You ", find_character(analysis, "Miss Vale").id)]
    assert find_character(analysis, "Nora").name == "Eleanor"


def test_an_undone_confirmation_does_not_come_back(path):
    kowairo.save(STORY, path)
    editor = kowairo.Editor(path)
    editor.apply(Assign([2], "Tom"))
    editor.undo()
    editor.apply(Assign([1], "Tom"))
    assert [index for index, quote in enumerate(editor.analysis.quotes) if quote.confirmed] == [1]
