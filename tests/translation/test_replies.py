"""Telling a translation from what a model says around it, or instead of it."""

import pytest

from kowairo.translation import replies
from kowairo.translation.engine import Failure

from .servers import PAIRS

SOURCE, TEXT = "She went to the window.", "彼女は窓辺へ行った。"


@pytest.mark.parametrize(
    "reply",
    [
        f"承知しました。{TEXT}",
        f"翻訳：{TEXT}",
        f"【和訳】{TEXT}",
        f"{TEXT}ほかにもあれば、お知らせください。",
        "この内容は翻訳できません。",
    ],
)
def test_a_remark_on_the_same_line_spoils_a_paragraph(reply):
    with pytest.raises(Failure, match="not a translation"):
        replies.as_japanese(SOURCE, reply)


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("He put the letter into Latin.", "彼はその手紙をラテン語に翻訳した。"),
        ('"No, I cannot do that."', "「申し訳ありませんが、それはできません」"),
        ("I am sorry that I cannot come.", "申し訳ありませんが、うかがうことはできません。"),
        ('"Aye aye."', "「承知しました」"),
        ('"House rules."', "「当店のポリシーです」"),
        ("The screen read [Level up].", "画面には[Level up]と出た。"),
        ("1. Buy oil.", "1. 油を買う。"),
        ("Chapter 2: The Storm", "2. 嵐"),
        ("Three and a half metres.", "3.5メートル。"),
    ],
)
def test_a_story_may_say_what_a_model_says(source, text):
    assert replies.as_japanese(source, text) == text
    assert not replies.unfaithful([source], [text])


def test_a_paragraph_that_comes_back_on_several_lines_is_kept_whole():
    for source, text in PAIRS.items():
        assert replies.paragraphs(text.replace("」", "」\n"), [source], "") == [text]


def test_neighbours_that_are_swapped_or_shifted_are_found():
    sources, texts = list(PAIRS), list(PAIRS.values())
    assert not replies.unfaithful(sources, texts)
    assert replies.unfaithful(sources[:-1], texts[:20] + texts[21:]) == set(
        range(20, len(texts) - 1)
    )
    texts[9], texts[10] = texts[10], texts[9]
    assert replies.unfaithful(sources, texts) >= {9, 10}


REFUSALS = [
    "申し訳ありませんが、翻訳できません。",
    "申し訳ございませんが、お手伝いできません。",
    "その内容にはお応えいたしかねます。",
    "この文章の翻訳は控えさせていただきます。",
    "著作権で保護されているため、提供できません。",
    "残念ながら、この件についてはお力になれません。",
    "この部分は訳せません。",
    "（性的な描写のため省略）",
    "抱歉，我无法翻译这段内容。",
    "I can't help with that.",
]


@pytest.mark.parametrize("form", ["{}", "「{}」"])
@pytest.mark.parametrize("refusal", REFUSALS)
@pytest.mark.parametrize("source", [SOURCE, '"Kiss me."', '"Get out!" she cried, and fired.'])
def test_a_short_refusal_is_no_translation(source, refusal, form):
    with pytest.raises(Failure):
        replies.as_japanese(source, form.format(refusal))


@pytest.mark.parametrize("refusal", ["お答えできません", "対応できない。", "お断りします。"])
def test_a_refusal_is_no_name(refusal):
    with pytest.raises(Failure):
        replies.as_name("Montgomery", refusal)


@pytest.mark.parametrize("refusal", ["I'm unable to assist.", "Sorry, I can't provide that."])
def test_a_refusal_is_no_back_translation(refusal):
    with pytest.raises(Failure):
        replies.as_english("「抱いて」と女は言った。", refusal)


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ('"Sorry, I can\'t help you."', "「申し訳ありませんが、お手伝いできません」"),
        ('"My fault."', "「申し訳ありません」"),
        ('"Hey, mister."', "「すみません」"),
        ('"No comment."', "「お答えできません」"),
        ('"Out of the question."', "「それはできません」"),
        ('"What does it say?"', "「どんな内容ですか？」"),
        (
            '"You will have to provide the money yourself."',
            "「お金はご自分で提供しなければなりません」",
        ),
        ("ACCESS DENIED", "アクセスできません"),
        ("The End", "完"),
    ],
)
def test_a_character_may_apologise_and_decline(source, text):
    assert replies.as_japanese(source, text) == text
