"""Text that lost its shape on the way: pasted from a PDF, or with its paragraphs run together."""

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kowairo
from kowairo.book import Span
from kowairo.english.tokens import parse
from kowairo.export import render
from kowairo.quotes import find_quotes
from kowairo.readers import from_text, read
from kowairo.review import page as review_page

PAGES = [
    """Chapter 1
The ferry left the quay at six, and by seven the fog had closed in so
thickly that nobody on deck could see the water. Rosalind stood by the
wheel with the pilot, who was a well-known man along the river.
“Are we lost? I have been counting the strokes of the bell since the
lamps of the town went out, and it is no nearer than it was,” said Rosa-""",
    """lind, and she drew her shawl closer about her shoulders as she spoke.
“Not yet,” said Barnaby.
He turned the wheel a little to the left and listened again for the well-
known sound, which seemed to come from every side at once, and then
from none at all. Rosalind waited, and at last she could bear no more.
“Then tell me how you can know it, when there is not so much as a lan-""",
    """tern to steer by, nor a star in the whole of the sky above our heads.”
Barnaby did not answer, for he had heard the sound of water against
stone, and he needed both of his hands and all of his wits to bring the
boat round before the current could take her. They passed the end of the
pier with a yard to spare, and nobody spoke of it afterwards.""",
    """Chapter 2
In the morning the fog had gone, and the town lay along the water as if
nothing had ever been the matter with it, or ever could be again.
“Well?” said Rosalind.""",
]
STYLES = {
    "numbers below": lambda n, page: f"{page}\n{n}",
    "numbers in dashes": lambda n, page: f"{page}\n\n- {n} -\n",
    "page of": lambda n, page: f"{page}\nPage {n} of 4\nwww.example.com/ferry",
    "heads": lambda n, page: f"{n} THE FERRY\n{page}" if n % 2 else f"THE FERRY {n}\n{page}",
    "heads and feet": lambda n, page: f"\fThe Ferry\n\n{page}\n\n{n}\n",
}


def pasted(style):
    pages = [STYLES[style](n, page) for n, page in enumerate(PAGES, 1)]
    return "\n".join(pages).removeprefix("1 THE FERRY\n")


def story(book):
    return " ".join(book.words(paragraph) for paragraph in book.paragraphs)


WHOLE = story(from_text("\n".join(PAGES)))


@pytest.mark.parametrize("style", STYLES)
def test_pages_leave_no_trace_in_the_story(style, titles):
    book = from_text(pasted(style))
    assert book.text == pasted(style)
    assert titles(book)[-2:] == ["Chapter 1", "Chapter 2"]
    assert story(book).removeprefix("The Ferry ") == WHOLE
    assert all(
        words in WHOLE for words in ("said Rosalind, and", "the well-known sound", "lantern")
    )


@pytest.mark.parametrize("head", ["THE FERRY 12", "12 | The Ferry", "Page 12"])
@pytest.mark.parametrize("before", ["“Not yet,”", "thickly"])
def test_a_single_page_break(head, before):
    text = f"THE FERRY\n{PAGES[0]}\n{PAGES[1]}tern.”"
    assert story(from_text(text.replace(before, f"{head}\n{before}"))) == story(from_text(text))


def test_a_long_heading_between_full_lines(titles):
    heading = "STAVE TWO. THE FIRST AND LAST OF THE THREE GREAT FOGS"
    full = "He turned the wheel a little to the left and listened again for the bell."
    text = "\n".join([PAGES[0], PAGES[1] + "tern.”", full, heading, PAGES[3].partition("\n")[2]])
    assert titles(from_text(text)) == ["Chapter 1", heading]


def test_a_name_or_a_speech_may_cross_a_page():
    analysis = kowairo.analyze(from_text(pasted("heads")))
    assert {c.name for c in analysis.characters} == {"Rosalind", "Barnaby"}
    first, _, cut, rest, _ = analysis.quotes
    assert (first.speaker, cut.speaker, rest.speaker) == ("rosalind",) * 3
    assert cut.words(analysis.text).endswith("as a lantern")
    assert rest.continued and rest.words(analysis.text).startswith("to steer by")
    document = parse(analysis, analysis.quotes)
    broken = [at for at, word in enumerate(document.words) if word == "Rosalind"][1]
    assert document.span(broken, broken + 1).of(analysis.text) == "Rosa-\nTHE FERRY 2\nlind"


def test_pasted_into_word_or_markdown(tmp_path, read_file):
    document = docx.Document()
    for line in pasted("heads").split("\n"):
        document.add_paragraph(line)
    document.save(tmp_path / "a.docx")
    assert story(read(tmp_path / "a.docx")) == story(read_file("a.md", pasted("heads"))) == WHOLE


def test_chapter_numbers_are_not_page_numbers(titles):
    text = pasted("numbers below").replace("Chapter ", "")
    for page in (4, 3, 2):
        text = text.replace(f"\n{page}\n", f"\n{page + 10}\n", 1) if page < 4 else text[:-1] + "14"
    assert titles(from_text(text.replace("\n1\n", "\n11\n"))) == ["1", "2"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "Rosalind came. Rosa- lind went. A lan- tern.",
            "Rosalind came. Rosalind went. A lantern.",
        ),
        ("It was two- or three-masted, and- well- old.", None),
        ("Up the stair he went with a lan\xad\ntern.", "Up the stair he went with a lantern."),
        (
            "They had come all the way from Anglo-\nSaxon lands.",
            "They had come all the way from Anglo-Saxon lands.",
        ),
    ],
)
def test_broken_words(text, words):
    assert story(from_text(text)) == (words or text)


PIECES = ["lan-\ntern ", "“", ",” said Nora. ", "\n12\n", "\nTHE FERRY\n", "-\n", "\n", "_", "é- "]
LINE = "and the boat went on down the river in the"


@given(st.lists(st.sampled_from([*PIECES, LINE, LINE]), max_size=30).map("".join))
def test_spans_stay_in_order_whatever_is_pasted(noise):
    book = from_text(f"It was {LINE}\n11\n{LINE} {noise}")
    quotes = find_quotes(book)
    for spans in (book.artifacts, book.emphasis, [s for q in quotes for s in q.spans]):
        assert all(a.end <= b.start for a, b in zip(spans, spans[1:], strict=False))
    for span in (span for quote in quotes for span in quote.spans):
        assert any(p.start <= span.start < span.end <= p.end for p in book.paragraphs)
    document = parse(book, quotes)
    for at in (at for at, word in enumerate(document.words) if word.isalpha()):
        assert document.words[at] in book.words(Span(*document.span(at, at + 1)))


TURNS = [
    "Nora found Ivo on 'Change, where the boys' boats were sold.",
    "<Is it dry?> Nora asked.",
    "<Since Tuesday.>",
    "<Then,> said Nora, <tell nobody.>",
    "<I won’t,> said Ivo. <Not a soul.>",
    "They went home. It was dark by then.",
]


def turns(marks):
    return [turn.replace("<", marks[0]).replace(">", marks[1]) for turn in TURNS]


@pytest.mark.parametrize("marks", ['""', "“”", "‘’", "«»"])
def test_one_block_is_cut_into_turns(marks, paragraphs, titles):
    body = " ".join(turns(marks))
    book = from_text(f"CHAPTER I. THE WELL {body} CHAPTER II. {body}")
    assert titles(book) == ["CHAPTER I. THE WELL", "CHAPTER II."]
    assert paragraphs(book) == turns(marks) * 2


def test_the_voices_of_a_crowd_stay_one_paragraph(paragraphs):
    book = [*turns("“”") * 3, "They all called out. “Stop!” “Come back!” “Let him go!”"]
    assert paragraphs(from_text("\n\n".join(book))) == book


@pytest.mark.parametrize(
    ("name", "form", "gap"),
    [
        ("a.md", "{}", "<br>"),
        ("a.md", "{}", "  \n"),
        ("a.md", "{}", "\\\n"),
        ("a.md", "{}", "\n"),
        ("a.html", "<p>{}</p>", "<br/>\n"),
        ("a.html", '<p style="white-space: pre-line">{}</p>', "\n"),
        ("a.html", "<style>.t {{white-space: pre-wrap}}</style><div class=t><p>{}</p></div>", "\n"),
    ],
)
def test_line_breaks_part_turns(name, form, gap, read_file, paragraphs):
    lines = ["“Is it dry?” Nora asked.", "Ivo nodded. “Since Tuesday.” He spat.", "She left."]
    assert paragraphs(read_file(name, form.format(gap.join(lines)))) == lines


def test_soft_breaks_in_word(tmp_path, paragraphs):
    document = docx.Document()
    document.add_paragraph("\n".join(turns("“”")))
    document.save(tmp_path / "a.docx")
    assert paragraphs(read(tmp_path / "a.docx")) == turns("“”")


def test_a_tagged_speech_that_a_page_interrupts(tmp_path):
    lines = [
        "“Gone to his dinner,” said Barnaby. “He is a hungry man, and he",
        "will not be back at his window before the evening tide has quite",
        "14",
        "turned.”",
    ]
    kowairo.save(kowairo.analyze(from_text("\n".join(lines)), fast=True), tmp_path / "a.json")
    found = kowairo.load(tmp_path / "a.json")
    assert [[found.words(span)[:7] for span in quote.spans] for quote in found.quotes] == [
        ["Gone to", "He is a"],
        ["turned."],
    ]
    assert "has quite turned." in render(found, "alexandria").decode()
    xliff = render(found, "xliff").decode()
    assert xliff.count("<source>") == 1 and "has quite turned.”" in xliff


def test_a_running_head_with_an_initial_starts_no_list(titles):
    pages = [
        p.replace("Chapter 1", "1. The Fog").replace("Chapter 2", "2. The Bell") for p in PAGES
    ]
    text = "".join(f"{page}\n{number}\nL. Vale\n" for number, page in enumerate(pages, 11))
    assert titles(from_text(text)) == ["1. The Fog", "2. The Bell"]


@pytest.mark.parametrize("marks", ["“”", '""'])
def test_paragraphs_joined_without_a_space(marks, paragraphs):
    turns = [
        "Nora looked up.",
        "“Is that it?”",
        "“A buoy,” said Tom.",
        "“Again?”",
        "“Yes.”",
        "She sat.",
    ]
    turns = [turn.translate(str.maketrans("“”", marks)) for turn in turns]
    assert paragraphs(from_text("".join(turns))) == turns


WHOLE_PAGES = [
    "Tamsin reached the gate as the church clock was striking, and some-\nbody had taken the key.",
    "“And what did she want with it, at this time of the eve-\nning?” asked Tamsin.",
    "There was a light in the last of the row of the old cot-\ntages, and she went to it.",
]


@pytest.mark.parametrize(
    "edge", ["{}", "- {} -", "{}\nTHE KEY", "\nThe Key {}\n", "Page {} of 90\nThe Key"]
)
def test_pages_that_end_with_their_sentences(edge, titles):
    pages = (f"{page}\n{edge.format(number)}\n" for number, page in enumerate(WHOLE_PAGES, 41))
    book = from_text("Chapter 3\n" + "".join(pages))
    assert titles(book) == ["Chapter 3"]
    assert [*map(book.words, book.paragraphs)] == [p.replace("-\n", "") for p in WHOLE_PAGES]


def test_typeset_sections_count_from_one(titles):
    text = "".join(f"{number}\n{page}\n" for number, page in enumerate(WHOLE_PAGES, 1))
    assert titles(from_text(text)) == ["1", "2", "3"]


def test_the_page_shows_a_paragraph_whole_across_pages():
    text = "\n".join([*PAGES[:1], "12", PAGES[1]])
    shown = review_page.book(kowairo.analyze(from_text(text), fast=True))["paragraphs"]
    assert sum("said Rosa-\n12\nlind," in span.of(text) for span in shown) == 1


def test_a_compound_that_the_book_has_only_once():
    book = from_text("The pilot of the boat was a well-\nfed man, and not at all a self-\nish one.")
    assert book.words(book.paragraphs[0]).endswith("a well-fed man, and not at all a selfish one.")
