import re

import pytest

from kowairo.readers import read


@pytest.mark.parametrize(
    ("name", "chapters", "language"),
    [
        ("alice_excerpt.docx", 1, "en"),
        ("alice_gutenberg.epub", 12, "en"),
        ("alice_gutenberg_single_straight.txt", 12, "en"),
        ("kallu_in_big_trouble_ccby.md", 1, "en"),
        ("kusamakura_idpf.epub", 14, "ja"),  # This edition prints its third chapter twice.
        ("moby_dick_idpf.epub", 136, "en"),
        ("portrait_joyce_dash.txt", 5, "en"),
        ("study_in_scarlet_gutenberg.htm", 15, "en"),  # Part I has a subtitle of its own.
        ("treasure_island_standardebooks.epub", 34, "en"),
        ("wizard_of_oz.md", 24, "en"),
    ],
)
def test_real_books(shared, paragraphs, name, chapters, language):
    book = read(shared / "data" / "books" / name)
    assert (len(book.chapters), book.language) == (chapters, language)
    assert not re.search("Gutenberg|CC-BY|\u2060|底本", "".join(paragraphs(book)))


@pytest.mark.parametrize("name", ["epub_markup.epub", "japanese_ruby.html"])
def test_marked_up_cases_match_their_plain_twins(shared, paragraphs, name):
    path = shared / "data" / "cases" / name
    assert paragraphs(read(path)) == paragraphs(read(path.with_suffix(".txt")))
