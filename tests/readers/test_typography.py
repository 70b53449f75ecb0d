from dataclasses import replace

import docx
import pytest

from kowairo.book import Span
from kowairo.quotes import find_quotes
from kowairo.readers import from_text, read
from kowairo.readers.typography import annotated


def stressed(book):
    return [span.of(book.text) for span in book.emphasis]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.txt", "I did _not_ say *that, ever*."),
        ("a.txt", "I did **not** say _that, ever_."),
        ("a.md", "I did **not** say *that, **ever***."),
        ("a.html", "<p>I did<em> not </em> say <i>that,</i>\n<b>ev&shy;er</b>."),
        (
            "a.html",
            "<style>.s{font-style:italic}</style>"
            "I did <span class=s>not</span> say <i>that, ever</i>.",
        ),
    ],
)
def test_emphasis(name, source, read_file):
    book = read_file(name, source)
    assert stressed(book) == ["not", "that, ever"]
    assert book.runs(book.paragraphs[0]) == [
        ("I did ", False),
        ("not", True),
        (" say ", False),
        ("that, ever", True),
        (".", False),
    ]


def test_emphasis_and_scenes_in_word(tmp_path):
    document = docx.Document()
    document.add_paragraph("I did ").add_run("not.").italic = True
    document.add_paragraph()
    document.add_paragraph("Or ").add_run("did I?", style="Emphasis")
    document.save(tmp_path / "a.docx")
    book = read(tmp_path / "a.docx")
    assert stressed(book) == ["not.", "did I?"]
    assert book.scene_breaks == (Span(book.paragraphs[1].start, book.paragraphs[1].start),)


@pytest.mark.parametrize(
    "text",
    [
        "It was 2 * 3 * 4.",
        "See read_me_first now.",
        "Mr. B____ and Mrs. C____.",
        "F**k, s**t.",
        "The cipher ran †*7‡21(44)9*;6.",
    ],
)
def test_other_marks_are_not_emphasis(text):
    book = from_text(text)
    assert (book.emphasis, book.words(book.paragraphs[0])) == ((), text)


def test_a_number_may_be_stressed():
    assert stressed(from_text("It cost *£1,200!* That was in _1984_.")) == ["£1,200!", "1984"]


def test_a_ships_name_is_not_stressed(read_file):
    assert not read_file("a.html", '<p>The <i epub:type="se:name.vessel">Tern</i> left.').emphasis


@pytest.mark.parametrize("text", ["_“Go,”_ she said.", "“_Go,_” she said.", "“_Go_,” she said."])
def test_marks_on_either_side_of_quotation_marks(text):
    book = from_text(text)
    [span] = find_quotes(book)[0].spans
    assert book.words(span) == "Go," and book.runs(span)[0].emphasised
    assert book.words(Span(span.end + 1, len(text))) == "she said."


SCENE = ["It rained.", "We waited.", "Nobody came."]


@pytest.mark.parametrize(
    ("name", "form", "gap", "ornament"),
    [
        *(("a.txt", "{}\n\n", f"{mark}\n\n", mark) for mark in ("* * *", "#", "~~~", "⁂", "-o0o-")),
        ("a.txt", "{}\n\n", "\n\n", ""),
        ("a.txt", "{}\n", "\n", ""),
        ("a.md", "{}\n\n", "---\n\n", "* * *"),
        ("a.html", "<p>{}</p>", "<hr>", "* * *"),
        ("a.html", "<p>{}</p>", "<p>&nbsp;</p>", ""),
        ("a.html", "<p>{}</p>", '<div class="scene-break"><img src="x.png"></div>', ""),
    ],
)
def test_scene_breaks(name, form, gap, ornament, read_file):
    scene = "".join(map(form.format, SCENE))
    book = read_file(name, scene + gap + scene)
    [found] = book.scene_breaks
    assert (found.start, found.of(book.text)) == (book.paragraphs[3].start, ornament)


def test_blank_paragraphs_throughout_are_only_spacing(read_file):
    assert not read_file("a.html", "<p></p>".join(f"<p>{p}</p>" for p in SCENE * 2)).scene_breaks


def test_a_book_stored_without_them_gets_them_from_its_text():
    book = from_text("It _rained_.\n\n* * *\n\nWe left.")
    assert annotated(replace(book, emphasis=(), scene_breaks=())) == book


@pytest.mark.parametrize(
    "text", ["_Come **at once** to me._", "**Come _at once_ to me.**", "**_Come at once to me._**"]
)
def test_emphasis_inside_emphasis(text):
    book = from_text(f"She read it. {text} So she went.")
    assert book.words(book.paragraphs[0]) == "She read it. Come at once to me. So she went."
    assert "".join(span.of(book.text) for span in book.emphasis) == "Come at once to me."
