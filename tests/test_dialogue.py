from dataclasses import replace

import pytest

from kowairo.dialogue import chapter_names, choose_chapters, conversations, ties, utterance
from kowairo.errors import KowairoError

from . import story


def test_chapters_and_long_narration_end_a_conversation():
    assert conversations(story.analysis()) == [range(5), range(5, 10)]
    paused = story.SOURCE.replace("“{tom?:Ask", "It rained. " * 100 + "\n\n“{tom?:Ask")
    assert conversations(story.analysis(paused)) == [range(3), range(3, 5), range(5, 10)]
    assert conversations(story.analysis("# One\n\nNobody spoke.")) == []


def test_a_line_with_no_addressee_goes_to_the_neighbouring_turn():
    analysis = story.analysis()
    bare = replace(analysis, quotes=tuple(replace(q, addressee=None) for q in analysis.quotes))
    assert ties(bare) == {
        ("nora", "tom"): 3,
        ("tom", "nora"): 2,
        ("miss-vale", "tom"): 1,
        ("tom", "miss-vale"): 3,
    }


@pytest.mark.parametrize(
    ("titles", "numbers"),
    [
        (["Letter 1", "Letter 2", "Chapter 1", "Chapter 2"], ["", "", "1", "2"]),
        (["Prologue", "CHAPTER XIV. The Quay", "XIX: Ebb", "20 Flood"], ["", "14", "19", "20"]),
        (["Chapter Nine", "Chapter Twenty-One: I Row", "I Go Ashore"], ["9", "21", ""]),
        (["Book I: Chapter I", "Chapter II", "Book II: Chapter I"], ["1.1", "1.2", "2.1"]),
        (["To the Reader", "I At the Inn", "II I Go Ashore"], ["", "1", "2"]),
        (["The Quay", "One More Crossing", "Civil War"], ["1", "2", "3"]),
    ],
)
def test_a_chapter_goes_by_the_books_own_number(titles, numbers):
    book = story.analysis("".join(f"# {title}\n\nIt rained.\n\n" for title in titles))
    assert chapter_names(book) == list(zip(numbers, titles, strict=True))


@pytest.mark.parametrize(
    ("source", "alone"),
    [
        ("“{tom:Twelve,}” he said. “{+:You told me.}”", "Twelve. You told me."),
        ("“{tom:You,}” he said, “{+:are late.}”", "You, are late."),
        ("“{tom:Well,}” he said, “{+:I am late.}”", "Well, I am late."),
        ("“{tom:She said ‘go,’}” said\nTom.", "She said ‘go.’"),
        ("“{tom:It went like this,}\n\n“{tom>:La la.}”", "It went like this,"),
    ],
)
def test_an_utterance_loses_the_comma_that_belongs_to_its_tag(source, alone):
    analysis = story.analysis(f"# One\n\n{source}")
    assert utterance(analysis, analysis.quotes[0]) == alone


def chaptered(*titles):
    return story.analysis("\n\n".join(f"# {title}\n\nRain." for title in titles))


@pytest.mark.parametrize(
    ("choice", "indexes"),
    [("2", [2]), ("1-2, 4", [1, 2, 4]), ("３–", [3, 4]), ("prologue-1", [0, 1]), ("-01", [0, 1])],
)
def test_chapters_are_chosen_by_the_books_own_numbers(choice, indexes):
    book = chaptered("Prologue", "Chapter I", "Chapter II", "Chapter III", "Chapter IV")
    assert choose_chapters(book, choice) == indexes


def test_a_volume_is_chosen_whole_or_in_part():
    book = chaptered("Chapter 1", "Chapter 2", "Chapter 1", "Chapter 2")
    assert choose_chapters(book, "2") == [2, 3]
    assert choose_chapters(book, "1.2-2.1") == [1, 2]


@pytest.mark.parametrize("choice", ["", "0", "3", "2-1", "1-9", "one"])
def test_a_choice_of_no_chapters_is_refused(choice):
    with pytest.raises(KowairoError, match="run from 1 to 2"):
        choose_chapters(chaptered("Chapter 1", "Chapter 2"), choice)
