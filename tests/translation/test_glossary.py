import pytest

import kowairo
from kowairo import KowairoError, readers
from kowairo.book import Span
from kowairo.cli import main
from kowairo.translation import glossary
from kowairo.translation.glossary import Entry, Glossary
from kowairo.translation.records import Row
from kowairo.translation.respelling import respell
from kowairo.translation.terms import find_names, find_terms


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Nora\tノラ\tノーラ\n", "utf-8"),
        ('English,Japanese\r\n"Nora","ノラ","ノーラ"\r\n,,\r\n', "utf-8-sig"),
        ("# 名前の一覧です。自由に直してください。\r\nNora\tノラ\tノーラ\r\n", "cp932"),
        ("  Nora = ノラ, ノーラ  # The girl\n\n", "utf-16"),
        ("Ｎｏｒａ　ﾉﾗ、ノーラ", "utf-8"),
        ("Nora -> ノラ; ノーラ", "utf-8"),
        ("Nora, ノラ, ノーラ", "utf-8"),
        ("Role;Variants;Japanese;Name\n客;ノーラ;ノラ;Nora", "utf-8"),
        ('訳語,備考,英語,表記ゆれ\nノラ,"少女, 九歳\n主人公",Nora,ノーラ', "utf-8"),
    ],
)
def test_a_glossary_is_read_however_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "names").write_bytes(text.encode(encoding))
    found = glossary.load(tmp_path / "names").found_in("NORA’S English")
    assert [entry[:3] for entry in found] == [("Nora", "ノラ", ("ノーラ",))]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Nora\tノラ\nnora\tノーラ", "two ways"),
        ("\nノラ\tNora", "Line 2"),
        ("Penhale, Nora,ノラ", "in quotes"),
        ("Name,Reading,Role\nNora,ノラ,客", "which column is the Japanese"),
        ("Name,English,Japanese\nノラ,Nora,ノラ", "which column is the English"),
        ('Nora,ノラ\n"Tom,トム\nAnn,アン', "quotation mark"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    (tmp_path / "names").write_text(text, "utf-8")
    with pytest.raises(KowairoError, match=cause):
        glossary.load(tmp_path / "names")


def test_lines_are_only_added(tmp_path):
    path, mine = tmp_path / "names.tsv", "# Mine\nnora = ノーラ\nTom"
    path.write_text(mine, "utf-8")
    names = glossary.extend(
        path, [Entry("Nora", "ノラ"), Entry("Tom", "トム"), Entry("Vale", "ヴェイル")]
    )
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
        [
            Entry("heart", "心臓", ("心",)),
            Entry("Bill", "ビル"),
            Entry("Vale", "ヴェイル", ("谷",)),
            Entry("Ann", "アン"),
        ]
    )
    found = respell(english, japanese, [Row(span, span) for span in spans], names)
    return [(each.span.of(japanese), each.expected) for each in found if each.confidence == 1]


def test_near_listed_and_english_spellings_are_replaced():
    rows = ("Bill Vale", "ビル・ベール"), ("Vale and Ann", "谷とAnn")
    assert respelled(*rows) == [("ベール", "ヴェイル"), ("谷", "ヴェイル"), ("Ann", "アン")]


def test_a_remark_taken_for_a_spelling_of_a_name_is_not_replaced():
    assert not respelled(("Vale is in the valley.", "ヴェイルは谷にいる。"))
    assert not respelled(("Vale left.", "谷を去った。"), ("A valley", "谷"), ("The valley", "谷"))


def test_words_that_only_sound_like_a_name_are_left():
    assert not respelled(("Bill drank beer.", "ビルはビールを飲んだ。"))
    assert not respelled(("Beer, Bill?", "ビールは？"), ("Beer!", "ビールだ！"))
    assert not respelled(("Ann's antenna", "アンテナ"), ("The valley", "谷"))


@pytest.mark.parametrize(
    "japanese", ["心配だ。", "好奇心がある。", "中心に。", "心なしか。", "心が心を呼ぶ。"]
)
def test_only_a_whole_word_that_translates_the_term_is_replaced(japanese):
    assert not respelled(("His heart stopped.", japanese))
    assert respelled(("Their hearts stopped.", "心が止まり、心配した。")) == [("心", "心臓")]


def test_a_term_that_is_missed_is_a_finding():
    row = Row(Span(0, 9), Span(0, 7))
    [found] = respell("His heart", "胸が高鳴った。", [row], Glossary([Entry("heart", "心臓")]))
    assert (found.kind, found.found, found.expected) == ("term", "", "心臓")


def test_a_quoted_comma_is_part_of_the_name_and_an_unknown_column_is_ignored(tmp_path):
    path = tmp_path / "names.csv"
    path.write_text('"Penhale, Nora",ノラ\n', "utf-8")
    assert list(glossary.load(path)) == [Entry("Penhale, Nora", "ノラ")]
    path.write_text("Japanese,English,Role,Kind\nアシュビー,Ashby,客,\n", "utf-8")
    names = glossary.extend(path, [Entry("Gull, Point", "ガル岬", kind="place")])
    assert list(names) == [
        Entry("Ashby", "アシュビー"),
        Entry("Gull, Point", "ガル岬", (), "place"),
    ]


@pytest.mark.parametrize(
    "text", ["The sea\nThe stair\n", "It was late, and the ferry had not come.\n", "海は青い。\n"]
)
def test_nothing_is_added_to_a_file_that_is_no_glossary(folder, server, text, capsys):
    (folder / "book.txt").write_text(text, "utf-8")
    options = ["--server", server.url, "--model", "m", "--glossary", "book.txt"]
    assert main(["translate", "lantern.json", "-o", "out.txt", *options]) == 1
    assert "glossary" in capsys.readouterr().err and not server.requests
    assert (folder / "book.txt").read_text("utf-8") == text


def test_a_file_whose_encoding_was_guessed_is_never_written(folder, server):
    content = "# 名前の一覧です。自由に直してください。\nNora\tノーラ\n".encode("euc_jp")
    (folder / "names.tsv").write_bytes(content)
    for _ in range(2):
        translation = kowairo.translate(
            "lantern.json", server=server.url, model="m", glossary="names.tsv"
        )
        assert translation.terms["Ashby"] == ("アシュビー",) and "ノーラ" in translation.text
    assert (folder / "names.tsv").read_bytes() == content
    assert "save it as UTF-8" in " ".join(translation.notes)


def test_a_series_supplies_what_the_glossary_leaves_open():
    names = Glossary([Entry("Nora", "ノラ"), Entry("Tom", "")])
    terms = names.with_terms({"Nora": ["ノーラ"], "Tom": ["トム", "タム"]}).terms()
    assert terms == {"Nora": ("ノラ",), "Tom": ("トム", "タム")}


def test_a_ship_with_a_common_name_and_the_books_own_words_are_found():
    text = '"Flood the ballast tank," said Ann, and the Prospect dived.\n\n' * 8
    analysis = kowairo.analyze(readers.from_text(text + "It was a poor prospect for a man."))
    assert "Prospect" in find_names(analysis)
    assert "ballast tank" in find_terms(analysis) and "the" not in find_terms(analysis)
