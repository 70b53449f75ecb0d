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
    ],
)
def test_notation(notation, printed):
    assert resolve(notation) == printed


def test_ordinary_japanese_is_left_as_it_is():
    text = "　彼は《海の歌》を読んだ。\n「面白い」\n"
    assert from_text(text).text == text


plain = st.text("船霧のが「」。", min_size=1, max_size=6)
notations = st.sampled_from(["{}", "{}《ふね》", "｜{}《ふね》", "{0}［＃「{0}」に傍点］"])


@given(st.lists(st.tuples(plain, notations)))
def test_resolving_recovers_the_printed_text(pieces):
    notation = "".join(form.format(text) for text, form in pieces)
    assert resolve(notation) == "".join(text for text, _ in pieces)
