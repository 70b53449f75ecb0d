import pytest

from kowairo.errors import KowairoError
from kowairo.evaluate.pairs import list_pairs, load_pair

ENGLISH = """\
“Where is the boat?” asked Margaret.

“I left it under the bridge,” said Thomas.

“Then go and find it before the night comes,” said Margaret.
"""
JAPANESE = """\
「ボートはどこにあるの？」とマーガレットは尋ねた。

「橋の下に置いてきた」とトマスは言った。
"""


def write(folder, *slugs, japanese=JAPANESE):
    for slug in slugs:
        (folder / slug).mkdir()
        (folder / slug / "en.txt").write_text(ENGLISH, encoding="utf-8")
        (folder / slug / "ja.txt").write_text(japanese, encoding="shift_jis")


def test_without_an_index(tmp_path):
    write(tmp_path, "boat", "boat--v2", "mill", "quay")
    write(tmp_path, "well", japanese=JAPANESE.replace("言った", "言つてゐた"))
    pairs = list_pairs(tmp_path)
    assert [pair.group for pair in pairs] == ["boat", "boat", "mill", "quay", "well"]
    assert [pair.fold for pair in pairs] == [0, 0, 1, 2, 3]
    assert [pair.slug for pair in pairs if pair.old_kana] == ["well"]
    assert {pair.translator for pair in pairs} == {""}


def test_an_index_gives_translators_and_a_series_is_one_group(tmp_path):
    write(tmp_path, "margaret-boat", "margaret-mill", "vale-quay")
    rows = [
        "slug\tauthor\ttranslator_ja\twork_group\tseries\ttranslator",
        "margaret-boat\tA. Vale\t甲訳 / 乙 丙改訳\tmargaret-boat\tmargaret\t",
        "margaret-mill\tA. Vale\tおつ へい　やく\tmargaret-mill\tmargaret\t乙丙",
        "vale-quay\tA. Vale\t甲譯\tquay",
    ]
    (tmp_path / "index.tsv").write_text("\r\n".join(rows), encoding="utf-8-sig")
    found = [(pair.group, pair.translator, pair.author) for pair in list_pairs(tmp_path)]
    assert found == [("margaret", "乙丙", "A. Vale")] * 2 + [("quay", "甲", "A. Vale")]


def test_a_work_is_aligned_once(tmp_path):
    write(tmp_path, "boat")
    [pair] = list_pairs(tmp_path)
    work = load_pair(pair, tmp_path / "cache")
    assert [line.speaker for line in work.sure_lines()] == ["margaret", "thomas"]
    assert work.aligned_share == pytest.approx(2 / 3)
    (pair.folder / "en.txt").unlink()
    assert load_pair(pair, tmp_path / "cache") == work


def test_mistakes_are_named(tmp_path):
    with pytest.raises(KowairoError, match="holds no folder"):
        list_pairs(tmp_path)
    write(tmp_path, "boat")
    (tmp_path / "boat.json").write_text("{}")
    with pytest.raises(KowairoError, match="delete it"):
        load_pair(list_pairs(tmp_path)[0], tmp_path)
