from dataclasses import replace

import pytest

from kowairo.dialogue import chapter_names, conversations, ties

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
