import pytest
from hypothesis import given
from hypothesis import strategies as st

from kowairo.readers import from_text
from kowairo.readers.aozora import resolve

WORK = """渡し船
作者不詳

-------------------------------------------------------
【テキスト中に現れる記号について】

《》：ルビ
（例）霧《きり》
-------------------------------------------------------

［＃５字下げ］一［＃「一」は中見出し］

　霧《きり》が出た。
「迷ったの」と妹が聞いた。
［＃改ページ］
［＃中見出し］鐘［＃中見出し終わり］
船頭　まだだ。

底本：「渡し船」
青空文庫作成ファイル：
"""


def test_a_whole_work(read_file, paragraphs, titles):
    book = read_file("a.txt", WORK.replace("\n", "\r\n").encode("cp932"))
    assert (book.title, book.author, book.language) == ("渡し船", "作者不詳", "ja")
    assert titles(book) == ["一", "鐘"]
    assert paragraphs(book) == ["霧が出た。", "「迷ったの」と妹が聞いた。", "船頭　まだだ。"]


@pytest.mark.parametrize(
    ("notation", "printed"),
    [
        ("渡し｜船頭《せんどう》", "渡し船頭"),
        ("まだ［＃「まだ」に傍点］だ", "まだだ"),
        ("森※［＃「區＋鳥」、第3水準1-94-69］外", "森鷗外"),
        ("※［＃「てへん＋劣」、第3水準1-84-77］《むし》る", "挘る"),
        ("※［＃「口＋世」、U+546D、12-3］", "呭"),
        ("※［＃「木＋船」、135-7］", "〓"),
        ("船［＃「※［＃「木＋船」、135-7］」は底本では「舟」］", "船"),
        ("※［＃始め二重山括弧、1-1-52］船※［＃終わり二重山括弧、1-1-53］", "《船》"),
        ("まあ／＼", "まあ〳〵"),
        ("〔cafe'〕と〔中略〕", "caféと〔中略〕"),
        ("〔Cae&sar〕の〔manoe&uvre〕と〔Q&A〕", "Cæsarのmanœuvreと〔Q&A〕"),
    ],
)
def test_notation(notation, printed):
    assert resolve(notation) == printed


@pytest.mark.parametrize(
    "words",
    [
        "船は《かもめ丸》だ",
        "汽船《かもめ丸》",
        "船は《かもめ》だ",
        "《《絶対に》》",
        "今《《すぐ》》だ",
        "魔法《Fire》",
    ],
)
def test_only_readings_leave_their_brackets(words):
    assert from_text(f"霧《きり》と|大砲《Cannon》。{words}").text == f"霧と大砲。{words}\n"


@pytest.mark.parametrize(
    "form",
    [
        "{0}［＃「{0}」は同行中見出し］",
        "［＃窓小見出し］{0}［＃窓小見出し終わり］",
        "{0}［＃「{0}」は窓大見出し］",
    ],
)
def test_a_heading_on_the_line_of_its_text(form, titles, paragraphs):
    book = from_text(f"{form.format('霧')}「出た」と言った。\n{form.format('鐘')}鳴った。\n")
    assert (titles(book), paragraphs(book)) == (["霧", "鐘"], ["「出た」と言った。", "鳴った。"])


def test_ordinary_japanese_is_left_as_it_is():
    text = "　彼は《海の歌》を読んだ。\n「面白い」\n"
    assert from_text(text).text == text


plain = st.text("船霧のが「」。", min_size=1, max_size=6)
notations = st.sampled_from(["{}", "{}船《ふね》", "｜{}《ふね》", "{0}［＃「{0}」に傍点］"])


@given(st.lists(st.tuples(plain, notations)))
def test_resolving_recovers_the_printed_text(pieces):
    notation = "".join(form.format(text) for text, form in pieces)
    assert resolve(notation) == "".join(text + "船" * ("船" in form) for text, form in pieces)


def test_stress_marks_become_emphasis():
    line = "　彼《かれ》はさほど［＃「さほど」に傍点］、［＃傍点］何《なに》も［＃傍点終わり］"
    book = from_text(f"{line}言わない。\n" * 2)
    assert [span.of(book.text) for span in book.emphasis] == ["さほど", "何も"] * 2
