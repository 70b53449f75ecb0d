from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kowairo.readers import from_text, html, markdown
from kowairo.readers.limits import Unreadable
from kowairo.readers.story import assemble

TEXT = [
    *("\n", "\n\n", "\n\n\n\n", "\r\n", "   ", "\t", "\xa0", "* * *", "THE END", "by Anonymous"),
    *("CHAPTER I", "II.", "PART ONE", "CONTENTS", "PREFACE", "NOTES", "[Illustration: ", "]"),
    *("“Go,” she said.", "it rained on the river all day and", "Fog", "「船だ」", "Title: Fog"),
    "\n*** START OF THE PROJECT GUTENBERG EBOOK ***",
    "\n*** END OF THE PROJECT GUTENBERG EBOOK ***",
]
AOZORA = [*"《》｜※［］〔〕\n船", "［＃", "［＃中見出し］", "U+D800", "2-99-1", "1-0-0", "\n底本："]
TAGS = ["p", "div", "h1", "h2", "hgroup", "br", "hr", "pre", "table", "tr", "td", "dt", "dd", "q"]
MARKUP = [
    *(f"<{slash}{tag}>" for tag in TAGS for slash in ("", "/")),
    *('<a href="#n">1</a>', '<p id="n">', '<img alt="W">', "\n# ", "\n> ", "\n- ", "[^1]"),
]


def texts(pieces):
    return st.lists(st.sampled_from(pieces), max_size=40).map("".join)


def check_layout(book):
    assert book.paragraphs
    headings = [chapter.heading for chapter in book.chapters if chapter.heading]
    chapters = [chapter.span for chapter in book.chapters]
    for spans in (sorted([*book.paragraphs, *headings]), book.paragraphs, chapters):
        assert all(a.end <= b.start for a, b in pairwise(spans))
    for span in book.paragraphs:
        assert 0 <= span.start < span.end <= len(book.text)
        assert span.of(book.text) == span.of(book.text).strip()
        assert any(start <= span.start and span.end <= end for start, end in chapters)


@given(texts(TEXT))
def test_plain_text_is_unchanged_and_its_spans_are_in_order(text):
    text = f"*** START OF THE PROJECT GUTENBERG EBOOK ***\nWe left.\n{text}"
    book = from_text(text)
    assert book.text == text.replace("\r\n", "\n")
    check_layout(book)


@given(texts(AOZORA))
def test_broken_aozora_notation_is_still_read(text):
    book = from_text(f"霧《きり》が出た。\n{text}")
    assert book.text.encode().startswith("霧が出た。".encode())
    check_layout(book)


@pytest.mark.parametrize("reader", [html, markdown])
@given(source=texts(TEXT + MARKUP))
def test_tag_soup_is_read_or_has_no_text(reader, source):
    try:
        check_layout(assemble(reader.parse(source)))
    except Unreadable as error:
        assert "no text" in str(error)


words = st.text("abcdefgh", min_size=1, max_size=9)
sentences = st.lists(words, min_size=2, max_size=30).map(lambda w: " ".join(w).capitalize() + ".")


@given(st.lists(st.tuples(sentences, st.sampled_from([" ", "\n", "\n\n", "\n  "])), min_size=1))
def test_no_word_of_prose_is_dropped_or_repeated(paragraphs, pieces):
    text = "".join(sentence + gap for sentence, gap in pieces)
    assert " ".join(paragraphs(from_text(text))).split() == text.split()
