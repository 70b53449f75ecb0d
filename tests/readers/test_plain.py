import textwrap

import pytest

from kowairo.readers import from_text

STORY = [
    "The ferry left the quay at six, and by seven the fog had closed in so thickly that nobody "
    "on deck could see the water, let alone the far bank of the river.",
    "“Are we lost?” asked Nora, who had been counting the strokes of the bell ever since the "
    "lamps of the town went out behind them.",
    "“Not yet,” said the pilot.",
    "He turned the wheel a little to the left and listened again for the bell, which seemed to "
    "come from every side at once and then from none.",
]
BODY = "\n\n".join(STORY)


def wrapped(indent=""):
    return [textwrap.fill(paragraph, 60, initial_indent=indent) for paragraph in STORY]


LAYOUTS = {
    "blank lines": BODY,
    "one a line": "\n".join(STORY),
    "tabs": "\t" + "\n\t".join(STORY),
    "wrapped": "\n\n".join(wrapped()),
    "wrapped, indents": "\n".join(wrapped("   ")),
    "wrapped, unmarked": "\n".join(wrapped()),
    "double-spaced": "\n\n".join(wrapped()).replace("\n", "\n\n"),
    "double-spaced, indents": "\n".join(wrapped("   ")).replace("\n", "\n\n"),
    "spaces on blank lines": "\n \t\n".join(wrapped()),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_paragraphs(layout, paragraphs):
    book = from_text(LAYOUTS[layout])
    assert book.text == LAYOUTS[layout]
    assert [" ".join(paragraph.split()) for paragraph in paragraphs(book)] == STORY
    assert len(book.chapters) == 1


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encodings_and_line_ends(read_file, encoding, line_end):
    text = "“Café?” said Renée.\n\n“It’s £3,” said André.\n"
    assert read_file("a.TXT", text.replace("\n", line_end).encode(encoding)).text == text


@pytest.mark.parametrize("encoding", ["cp932", "euc_jp", "iso2022_jp", "utf-16"])
def test_japanese_encodings(read_file, paragraphs, encoding):
    lines = ["「船はもう出たのか」と兄が聞いた。", "「まだよ」と妹は答えた。"]
    book = read_file("船 の話.txt", "\r\n".join(lines).encode(encoding))
    assert (paragraphs(book), book.language) == (lines, "ja")


def test_an_accent_late_in_a_long_file_is_noticed(read_file):
    text = "It rained all day and all night.\n\n" * 10_000 + "“Café,” she said."
    assert read_file("a.txt", text.encode()).text == text
    assert read_file("a.txt", text.encode("cp1252")).encoding is not None


def test_verse_stays_one_paragraph(paragraphs):
    verse = "“The tide is out!\nThe boats are in,\nThe night is long.”"
    assert paragraphs(from_text(f"{BODY}\n\n{verse}"))[-1] == verse


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("CHAPTER I.", "CHAPTER II."),
        ("Chapter One\nThe Fog", "Chapter Twenty-Two\n\nThe far bank"),
        ("I", "II"),
        ("1. The Fog", "2. The Bell"),
        ("Prologue", "BOOK THE FIRST"),
        ("Chapter 1: In which we set out", "Chapter 2\n\nIntroduction"),
        ("第一章", "第二章　霧"),
        ("\n\nTHE FOG", "\n\nTHE BELL"),
    ],
)
def test_headings(first, second, paragraphs, titles):
    book = from_text(f"{BODY}\n\n{first}\n\n{BODY}\n\n{second}\n\n{BODY}")
    assert titles(book) == ["", " ".join(first.split()), " ".join(second.split())]
    assert paragraphs(book) == STORY * 3


def test_a_heading_with_the_text_directly_under_it(paragraphs, titles):
    book = from_text(f"Chapter 1\n{BODY}\n\nChapter 2\n{BODY}")
    assert (titles(book), paragraphs(book)) == (["Chapter 1", "Chapter 2"], STORY * 2)


def test_a_part_heading_joins_its_first_chapter():
    book = from_text(f"PART I\n\nCHAPTER I\n\n{BODY}\n\nPART II\n\nCHAPTER I\n\n{BODY}")
    headings = [chapter.heading.of(book.text) for chapter in book.chapters]
    assert headings == ["PART I\n\nCHAPTER I", "PART II\n\nCHAPTER I"]


@pytest.mark.parametrize(
    "lines",
    [
        ["Part one of the plan had failed."],
        ["I. . . I don’t know."],
        ["1. Buy Bread.", "2. Row Home."],
        ["* * *"],
        ["NO LANDING HERE"],
        ["C. Marsh"],
    ],
)
def test_lines_that_are_not_headings(lines, paragraphs):
    story = [*STORY, *lines, *STORY]
    assert paragraphs(from_text("\n\n".join(story))) == story


def test_a_play_keeps_its_first_speech(paragraphs):
    speeches = ["NORA: Are we lost?", "PILOT: Not yet."]
    assert paragraphs(from_text("\n\n".join(["ACT I", *speeches]))) == speeches


@pytest.mark.parametrize(
    "contents",
    [
        "CONTENTS\n\n CHAPTER I. The Fog\n CHAPTER II. The Bell",
        "Contents\n\nCHAPTER I\n\nThe Fog\n\nCHAPTER II\n\nThe Bell",
        "CONTENTS\n\nI. The Fog ..... 1\n\nII. The Bell ..... 9",
        "PREFACE\n\nThis book was written at sea, and I ask the reader to forgive it.",
    ],
)
def test_what_surrounds_the_story_is_kept_but_not_story(contents, paragraphs, titles):
    text = (
        "The Project Gutenberg eBook of The Ferry\n\nTitle: The Ferry\n\nAuthor: Anonymous\n\n"
        "*** START OF THE PROJECT GUTENBERG EBOOK THE FERRY ***\n\n"
        f"THE FERRY\n\nby Anonymous\n\n{contents}\n\nCHAPTER I\n\n{BODY}\n\n"
        f"CHAPTER II\n\n{BODY}\n\nTHE END\n\nPrinted by the harbour press.\n\n"
        "*** END OF THE PROJECT GUTENBERG EBOOK THE FERRY ***\n\n“Licence,” it said.\n"
    )
    book = from_text(text)
    assert (book.text, book.title, book.author) == (text, "The Ferry", "Anonymous")
    assert titles(book) == ["CHAPTER I", "CHAPTER II"]
    assert paragraphs(book) == [*STORY, *STORY, "THE END"]


@pytest.mark.parametrize("heading", ["CONTENTS\n\nThe Fog\n\nThe Bell", "INTRODUCTION"])
def test_a_story_without_a_heading_is_not_taken_for_front_matter(heading, paragraphs):
    book = from_text(f"{heading}\n\n{BODY}\n\nCHAPTER II\n\n{BODY}")
    assert paragraphs(book) == STORY * 2


def test_joined_gutenberg_books_are_all_read(paragraphs):
    one = (
        f"Header.\n\n*** START OF THIS PROJECT GUTENBERG EBOOK ***\n\n{BODY}\n\n"
        "*** END OF THIS PROJECT GUTENBERG EBOOK ***\n\nThe licence.\n\n"
    )
    assert paragraphs(from_text(one * 3)) == STORY * 3


@pytest.mark.parametrize(
    "aside",
    [
        "[Illustration]",
        "[Illustration: “Not yet,” said the pilot.\n\nSee page [4].]",
        "[Footnote 1: The bell is still there.]",
        "[Illustration: never closed",
    ],
)
def test_bracketed_asides_are_left_out(aside, paragraphs):
    assert paragraphs(from_text(f"{BODY}\n\n{aside}\n\n{BODY}\n\n[Illustration]")) == STORY * 2


@pytest.mark.parametrize("opening", ["", "I\n\n"])
def test_a_short_opening_in_a_long_book_is_story(opening, paragraphs):
    chapters = "".join(f"\n\n{number}\n\n{BODY}" for number in ["II", "I"] * 40)
    book = from_text(f"{opening}{STORY[0]} {STORY[3]}{chapters}")
    assert paragraphs(book)[0].startswith(STORY[0])
