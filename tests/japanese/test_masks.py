import pytest
from hypothesis import given
from hypothesis import strategies as st

from kowairo.japanese.clauses import clauses, politeness
from kowairo.japanese.masks import mask_endings, mask_voice
from kowairo.japanese.morphology import is_old_kana, words
from kowairo.japanese.speech import Speech


@pytest.mark.parametrize(
    ("speech", "masked", "answers"),
    [
        ("僕は漁師です。", "[MASK]は漁師[MASK]。", ["僕", "です"]),
        ("晴れですよ。", "晴れです[MASK]。", ["よ"]),
        ("それは船だ", "[MASK]は船[MASK]", ["それ", "だ"]),
        ("海は広い！", "海は広い[MASK]！", [""]),
        ("船が出ます。急げ。", "船が出[MASK]。急げ[MASK]。", ["ます", ""]),
        ("船ですか？", "船です[MASK]？", ["か"]),
        ("船か馬車です", "船か馬車[MASK]", ["です"]),
        ("……", "……", []),
    ],
)
def test_the_papers_masks(speech, masked, answers):
    found = mask_voice(words(speech))
    assert (found.text(), [mask.answer for mask in found.masks]) == (masked, answers)


@pytest.mark.parametrize(
    ("speech", "answer", "wrong", "usual"),
    [
        ("船長がおっしゃった。", "おっしゃっ", "言っ", "おっしゃっ"),
        ("船長が云った。", "云っ", "おっしゃっ", "言っ"),
        ("魚を食べます。", "食べ", "召し上がり", "食べ"),
        ("魚を食べた。", "食べ", "召し上がっ", "食べ"),
        ("船長に逢った。", "逢っ", "お目にかかっ", "会っ"),
        ("海を見た。", "見", None, "見"),
    ],
)
def test_a_verb_has_its_counterpart_as_the_wrong_answer(speech, answer, wrong, usual):
    (mask,) = [mask for mask in mask_voice(words(speech)).masks if mask.kind == "verb"]
    assert (mask.answer, mask.wrong, mask.usual) == (answer, wrong, usual)


def test_an_ending_is_hidden_whole_and_does_not_show_whether_there_is_one():
    found = mask_endings(Speech("ぼくは漁師です。きれいだわね。"))
    assert found.text() == "[MASK]は漁師です[MASK]。きれいだ[MASK]。"
    assert [mask.usual for mask in found.masks] == ["僕", "", "わね"]


def test_masks_hide_the_pronouns_that_revoicing_finds():
    speech = Speech("アシュビー君、あたくしは彼をあんたに預ける。待っておれ。")
    hidden = [mask.answer for mask in mask_endings(speech).masks if mask.kind == "pronoun"]
    assert hidden == ["あたくし", "あんた"]


def test_the_style_of_each_sentence():
    speech = Speech("船が出ますよ。船が出るぞ。おはよう。待ってください。")
    assert politeness(clauses(speech)) == [True, False, True]


def test_old_kana():
    assert is_old_kana("さうでせう、待つてゐます。")
    assert not is_old_kana("そうでしょう、いつたいへんかと思って待っています。")


@given(st.text(st.sampled_from("私はですよかねだ行っ。！…　 \n\t\x00,a😀"), max_size=40))
def test_words_point_into_the_text_and_masks_never_overlap(text):
    found = words(text)
    assert all(text[word.start : word.end] == word.surface for word in found)
    assert "".join(word.surface for word in found) == "".join(text.replace("\x00", "").split())
    for masked in mask_voice(found), mask_endings(Speech(text)):
        assert all(a.stop <= b.first for a, b in zip(masked.masks, masked.masks[1:], strict=False))
