"""What is story and what is not, and how the user overrules it."""

import json

import pytest

from kowairo import load
from kowairo.cli import main
from kowairo.readers import from_text, read, remarks

TALK = ["“Are we lost?” asked Nora.", "“Not yet,” said the pilot."] * 6
WINTER = "The winter was hard. Nora sold the boat, and the pilot took work at the quarry."


def markdown(*chapters):
    return "\n\n".join(line for title, *lines in chapters for line in (f"# {title}", *lines))


@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize(
    "title",
    ["Notes", "Dedication", "Introduction", "Index", "Glossary", "Cover", "Licence", "Plates"],
)
def test_a_chapter_may_be_titled_like_matter(title, place, read_file, titles, paragraphs):
    chapters = [("Fog", *TALK), ("Bell", *TALK)]
    chapters.insert(place, (title, WINTER))
    book = read_file("a.md", markdown(*chapters))
    assert titles(book) == [chapter[0] for chapter in chapters]
    assert WINTER in paragraphs(book)


def test_a_last_chapter_called_the_end(paragraphs):
    book = from_text("\n\n".join(["CHAPTER I", *TALK * 5, "CHAPTER II", "THE END", WINTER]))
    assert paragraphs(book)[-1] == WINTER


CODE = [
    "By using the Work, You accept the terms of this Creative Commons Public License.",
    "## 1. Definitions",
    '"Licensor" means whoever offers the Work under this License.',
    '"Share," as used here, means to give copies to the public.',
    "## 2. Grant",
    "The Licensor gives no warranty of any kind.",
]


@pytest.mark.parametrize("place", [0, 2])
@pytest.mark.parametrize(
    "matter",
    [
        ("Notes", "1. The bell was taken down when the new bridge was opened to traffic."),
        ("Dedication", "For my mother, who taught me to row and never once lost her temper."),
        ("Introduction", "This story was written at sea, and the reader must forgive its haste."),
        ("License", "This work is licensed under a Creative Commons Attribution 4.0 licence."),
        ("Your rights", *CODE),
    ],
    ids=lambda matter: matter[0],
)
def test_matter_is_left_out_and_named(matter, place, read_file, titles, paragraphs):
    chapters = [("Fog", *TALK), ("Bell", *TALK)]
    chapters.insert(place, matter)
    book = read_file("a.md", markdown(*chapters))
    assert (titles(book), paragraphs(book)) == (["Fog", "Bell"], TALK * 2)
    assert [part.title for part in book.left_out] == [matter[0]]
    assert matter[0] in remarks(book)[0]


@pytest.mark.parametrize(
    "line",
    [
        "[Illustration skill has reached level 2]",
        "[Illustration: Level 2 → Level 3]",
        "[Transcriber class acquired]",
        "[Picture Memory unlocked.]",
        "[Footnotes are for cowards, he thought.]",
        "She had put her songs under a Creative Commons licence, and nobody had sung them.",
        "“This work is licensed under Creative Commons,” he read.",
    ],
)
def test_lines_that_are_story(line, paragraphs):
    assert line in paragraphs(from_text("\n\n".join([*TALK, line, *TALK])))


@pytest.mark.parametrize(
    "note",
    [
        ["A/N: Sorry, exams! “Post it,” said my sister."],
        ["Author’s note: I own nothing."],
        ["Chapter Notes", "Sorry!", "Exams.", "See the end of the chapter for more notes"],
        ["Chapter Summary", "Fog happens."],
        ["This story is released under CC BY-SA 4.0."],
    ],
)
def test_an_authors_note_in_plain_text(note, paragraphs):
    end = ["Chapter End Notes", "Kudos welcome.", "See you on Friday."]
    header = ["Rating: General Audiences", "Fandom: Original Work", "Summary", "“Lost?” she said."]
    text = "\n\n".join([*header, *["Chapter 1", *note, *TALK, *end, "Chapter 2", *TALK, *end]])
    assert paragraphs(from_text(text)) == TALK * 2


@pytest.mark.parametrize(
    "terms",
    [
        ["“Licensed Material” means the work, and “You” means whoever uses it."],
        ["You are free to:", "Share: copy and redistribute it.", "No other terms may be added."],
    ],
)
def test_a_short_licence_in_plain_text(terms, paragraphs):
    notice = (
        "This work is licensed under a Creative\nCommons Attribution 4.0 International License."
    )
    assert paragraphs(from_text("\n\n".join([*TALK, WINTER, notice, *terms]))) == [*TALK, WINTER]


@pytest.mark.parametrize(
    ("sheet", "markup"),
    [
        (".x { display: none }", '<p class="a x">Stolen.</p>'),
        ("div > p.x, #y { visibility: hidden }", '<div id="y"><p>Stolen.</p></div>'),
        (
            "@media screen { .x { DISPLAY : none !important } } p.x { display: block }",
            '<p class="x">No.</p>',
        ),
        ("a:::b { color } .x { display: none }", '<p><span class="x">Stolen.</span></p>'),
        ("", '<div class="notes module"><h3>Notes:</h3><p>Kudos!</p></div>'),
        ("", "<p>Chapter Notes</p><blockquote><p>Sorry.</p><p>Exams.</p></blockquote>"),
    ],
)
def test_what_a_page_hides_or_sets_apart(sheet, markup, make_epub, paragraphs):
    page = f'<link rel="stylesheet" href="../OPS/s.css"/><p>We left.</p>{markup}<p>It rained.</p>'
    book = read(make_epub({"a.xhtml": page}, extra={"OPS/s.css": sheet}))
    assert paragraphs(book) == ["We left.", "It rained."]


@pytest.mark.parametrize(
    "sheet",
    [
        "@media print { p { display: none } }",
        ".x { display: none } p.x { display: block }",
        ".x::before { display: none }",
        "/* .x { display: none } */",
    ],
)
def test_what_a_style_sheet_does_not_hide(sheet, read_file, paragraphs):
    page = f'<style>{sheet}</style><p>We left.</p><p class="x">It rained.</p>'
    assert paragraphs(read_file("a.html", page)) == ["We left.", "It rained."]


@pytest.mark.parametrize("heading", ["#Chapter Twelve", "##Chapter Twelve", "**Chapter Twelve**"])
def test_a_heading_that_was_typed_carelessly(heading, read_file, titles, paragraphs):
    source = markdown(("Chapter Eleven", *TALK, "#blessed", *TALK, heading, *TALK))
    book = read_file("a.md", source)
    assert titles(book) == ["Chapter Eleven", "Chapter Twelve"]
    assert "#blessed" in paragraphs(book)


PREFACE = "This book was found in a drawer."
CAPTION = "[Illustration: The quay]"
BOOK = "\n\n".join(
    ["PREFACE", PREFACE, "CHAPTER I", *TALK, CAPTION, WINTER, "Buy my maps.", "They are cheap."]
    + ["CHAPTER II", *TALK]
)


def test_parts_are_put_in_and_out(tmp_path, titles, paragraphs):
    (path := tmp_path / "a.txt").write_text(BOOK, encoding="utf-8")
    assert [part.title for part in read(path).left_out] == ["PREFACE", CAPTION]
    book = read(
        path, include=["preface", "Illustration"], exclude=["Chapter II", "Buy my ... cheap"]
    )
    assert titles(book) == ["PREFACE", "CHAPTER I"]
    assert paragraphs(book) == [PREFACE, *TALK, CAPTION, WINTER]
    assert [part.title for part in book.left_out] == ["Buy my maps. They are cheap.", "CHAPTER II"]


def test_choices_survive_a_rerun_until_they_are_changed(tmp_path, capsys, titles):
    book, output = tmp_path / "a.txt", tmp_path / "a.json"
    book.write_text(BOOK, encoding="utf-8")

    def run(*options):
        code = main(["analyze", str(book), "-o", str(output), "--fast", *options])
        return code, titles(load(output)), capsys.readouterr().err

    assert "Left out of the story: “PREFACE” (8 words)" in run()[2]
    assert run("--include", "Preface", "--exclude", "chapter ii")[1] == ["PREFACE", "CHAPTER I"]
    book.write_text(BOOK.replace("Nora", "Edith"), encoding="utf-8")
    _, found, said = run()
    assert found == ["PREFACE", "CHAPTER I"] and "Put in, as you asked: “Preface”" in said
    assert run("--include", "Chapter II")[1] == ["PREFACE", "CHAPTER I", "CHAPTER II"]
    code, _, said = run("--exclude", "Epilogue")
    assert code == 1 and "No part" in said


def test_an_analysis_from_before_these_fields_opens(tmp_path):
    stored = {"format_version": 1, "text": "Go.", "paragraphs": [[0, 3]], "characters": []}
    stored |= {"chapters": [{"title": "", "span": [0, 3]}], "quotes": [{"spans": [[0, 3]]}]}
    (tmp_path / "a.json").write_text(json.dumps(stored))
    analysis = load(tmp_path / "a.json")
    assert (analysis.left_out, analysis.quotes[0].words(analysis.text)) == ((), "Go.")


@pytest.mark.parametrize(
    ("place", "chapter"),
    [
        (1, ("Notes", "Milk. Eggs. Call Tom.", "She had found them all over the house.")),
        (1, ("Notes", "In 1987 Nora had been an editor, and his notes were in every margin.")),
        (2, ("Dedication", "To stay was the hardest thing that Nora ever did, and she did it.")),
        (0, ("Dedication", "For three winters Nora rowed the ferry alone, and lost nobody.")),
    ],
)
def test_story_that_looks_like_matter(place, chapter, read_file, titles):
    chapters = [("Fog", *TALK), ("Bell", *TALK)]
    chapters.insert(place, chapter)
    assert titles(read_file("a.md", markdown(*chapters))) == [title for title, *_ in chapters]


def test_numbered_notes_between_chapters(read_file, titles):
    notes = ("Notes", "1. The bell was taken down when the new bridge was opened.")
    book = read_file("a.md", markdown(("Fog", *TALK), notes, ("Bell", *TALK)))
    assert titles(book) == ["Fog", "Bell"]


def test_notes_on_both_sides_of_a_short_chapter(paragraphs):
    chapter = ["Notes:", "Updates on Fridays.", *TALK[:2], "Notes:", "Kudos welcome."]
    lines = ["Fandom: Original Work", "Chapter 1", *chapter, "Chapter 2", *TALK * 20]
    assert paragraphs(from_text("\n\n".join([*lines, "Chapter 3", *chapter]))) == [
        *TALK[:2],
        *TALK * 20,
        *TALK[:2],
    ]


def test_a_labelled_note_at_the_head_of_a_chapter(read_file, paragraphs):
    chapter = ("Chapter 1", "**Author’s Note:**", "Thanks for all the follows!", *TALK)
    assert paragraphs(read_file("a.md", markdown(chapter))) == TALK


def test_an_imported_style_sheet(make_epub, paragraphs):
    page = '<link rel="stylesheet" href="a.css"/><p class="x">Stolen.</p><p class="y">We left.</p>'
    sheets = {
        "OPS/a.css": '@import url("more/b.css"); .y { display: block }',
        "OPS/more/b.css": '@import "../a.css"; .x, .y { display: none }',
    }
    assert paragraphs(read(make_epub({"a.xhtml": page}, extra=sheets))) == ["We left."]
