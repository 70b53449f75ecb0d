import pytest

from kowairo.align.lexicon import key


@pytest.mark.parametrize(
    ("latin", "katakana"),
    [
        ("Margaret", "マーガレット"),
        ("Philip", "フィリップ"),
        ("Charles", "チャールズ"),
        ("Victor", "ヴィクター"),
        ("Elizabeth", "エリザベス"),
        ("Chloé", "クロエ"),
        ("Jane", "ジェーン"),
    ],
)
def test_a_name_has_one_key_in_both_scripts(latin, katakana):
    assert key(latin) == key(katakana) != key("Thomas")
