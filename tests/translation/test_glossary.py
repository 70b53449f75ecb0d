import pytest

import kowairo
from kowairo import KowairoError, readers
from kowairo.book import Span
from kowairo.translation import glossary
from kowairo.translation.glossary import Entry, Glossary, find_names, respell
from kowairo.translation.records import Row


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Nora\tノラ\tノーラ\n", "utf-8"),
        ('English,Japanese\r\n"Nora","ノラ","ノーラ"\r\n,,\r\n', "utf-8-sig"),
        ("# 名前の一覧です。自由に直してください。\r\nNora\tノラ\tノーラ\r\n", "cp932"),
        ("  Nora = ノラ, ノーラ  # The girl\n\n", "utf-16"),
        ("Ｎｏｒａ　ﾉﾗ、ノーラ", "utf-8"),
        ("Nora -> ノラ; ノーラ", "utf-8"),
    ],
)
def test_a_glossary_is_read_however_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "names").write_bytes(text.encode(encoding))
    found = glossary.load(tmp_path / "names").found_in("NORA’S English")
    assert list(found) == [Entry("Nora", "ノラ", ("ノーラ",))]


@pytest.mark.parametrize(
    ("text", "cause"), [("Nora\tノラ\nnora\tノーラ", "two ways"), ("\nノラ\tNora", "Line 2")]
)
def test_a_mistake_is_named(tmp_path, text, cause):
    (tmp_path / "names").write_text(text, "utf-8")
    with pytest.raises(KowairoError, match=cause):
        glossary.load(tmp_path / "names")


def test_lines_are_only_added(tmp_path):
    path, mine = tmp_path / "names.tsv", "# Mine\nnora = ノーラ\nTom"
    path.write_text(mine, "utf-8")
    names = glossary.extend(path, {"Nora": "ノラ", "Tom": "トム", "Vale": "ヴェイル"})
    assert path.read_text("utf-8") == f"{mine}\nVale\tヴェイル\n"
    assert [entry.spelling for entry in names.found_in("Nora, Tom, Vale")] == ["ノーラ", "ヴェイル"]


def test_the_longest_name_is_found_and_no_common_word():
    names = Glossary([Entry("Will", "ウィル"), Entry("Will Hall", "ウィル館")])
    found = names.found_in("Will will go to Will\nHall with William.")
    assert [entry.name for entry in found] == ["Will", "Will Hall"]


def test_people_are_listed_by_the_word_and_places_whole():
    text = (
        '"Come to Baker Street," said Mr. John Vale.\n\n"I hate Baker Street," said Mrs. Vale.\n\n'
        '"So do I," said the White Rabbit. Then the White Rabbit went to Paris on Sunday.'
    )
    names = find_names(kowairo.analyze(readers.from_text(text)))
    assert set(names) == {"John", "Vale", "Baker Street", "White Rabbit"}


def respelled(*rows):
    """Return what is replaced, in rows of English and Japanese of up to 40 characters."""
    english, japanese = ("".join(row[side].ljust(40) for row in rows) for side in (0, 1))
    spans = [Span(40 * n, 40 * n + 39) for n in range(len(rows))]
    names = Glossary(
        [Entry("Bill", "ビル"), Entry("Vale", "ヴェイル", ("谷",)), Entry("Ann", "アン")]
    )
    found = respell(english, japanese, [Row(span, span) for span in spans], names)
    return [(each.span.of(japanese), each.new) for each in found]


def test_near_listed_and_english_spellings_are_replaced():
    rows = ("Bill Vale", "ビル・ベール"), ("Vale and Ann", "谷とAnn")
    assert respelled(*rows) == [("ベール", "ヴェイル"), ("谷", "ヴェイル"), ("Ann", "アン")]


def test_words_that_only_sound_like_a_name_are_left():
    assert not respelled(("Bill drank beer.", "ビルはビールを飲んだ。"))
    assert not respelled(("Beer, Bill?", "ビールは？"), ("Beer!", "ビールだ！"))
    assert not respelled(("Ann's antenna", "アンテナ"), ("The valley", "谷"))
