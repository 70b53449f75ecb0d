"""Roles, forms of address and dropped pronouns, in a draft."""

from dataclasses import replace

import pytest

from kowairo.analysis.voices import VoiceCorrection
from kowairo.book import Span

from .test_revoice import checked, model, paired, revoiced, says, talk  # noqa: F401

pytestmark = pytest.mark.usefixtures("model")


def tom(**settings):
    return VoiceCorrection(character="tom", **settings)


def guessing(analysis, **fields):
    """Give Tom's sheet other guesses: `calls` toward Miss Vale, and the rest toward everyone."""
    first, *others = analysis.characters
    sheet = first.voice.ja
    way = replace(sheet.toward["miss-vale"], calls=fields.pop("calls", ""))
    sheet = replace(sheet, **fields, toward=sheet.toward | {"miss-vale": way})
    first = replace(first, voice=replace(first.voice, ja=sheet))
    return replace(analysis, characters=(first, *others))


def to_miss_vale(line, calls, *corrections, english="Words.", reply="miss-vale"):
    rows = [*says("tom", line, english=english), *says(reply, "雨です。")]
    analysis, draft = paired(*rows, to=["miss-vale", "tom"])
    return revoiced(guessing(analysis, calls=calls), draft, *corrections)[0][0].strip("「」")


def test_one_setting_gives_a_whole_role_even_to_a_draft_with_voices():
    rows = [*talk(8), *says("tom", "ぼくは知らないんだ。鳥が飛んでいるだろう。")]
    lines, _ = checked(rows, tom(role="elder", strength="medium"))
    assert lines[0] == "「わしの傘はお前の家にあるのじゃよ。」"
    assert lines[-1].endswith("わしは知らんのじゃぞ。鳥が飛んでおるじゃろう。」")
    assert lines[1] == rows[1][1]


def test_a_role_keeps_the_translators_pronouns_if_they_suit_it():
    assert checked(talk(8), tom(role="boy"))[1].changes == ()


def test_a_guessed_role_gives_way_to_the_translator():
    def last_line(*rows):
        analysis, draft = paired(*rows, *says("tom", "待っています。") * 30)
        return revoiced(guessing(analysis, role="rough"), draft, rewrite=not rows)[0][-1]

    assert "待ってる" in last_line() and "待っている" in last_line(*talk(10))


def test_a_line_in_another_roles_endings_is_left_and_flagged():
    lines, result = checked([*talk(8), *says("tom", "わしは船長じゃ。")], tom(role="boy"))
    assert lines[-1] == "「わしは船長じゃ。」" and "another role" in result.flags[0].reason


@pytest.mark.parametrize(
    ("endings", "draft", "expected"),
    [
        (("のう",), "本当です。", "本当だのう。"),
        (("ですわ",), "道です。", "道ですわ。"),
        (("じゃ",), "雨でした。道ですから、夜です。", "雨じゃった。道じゃから、夜じゃ。"),
    ],
)
def test_any_ending_that_is_set_comes_out_grammatical(endings, draft, expected):
    assert revoiced(*paired(*says("tom", draft)), tom(endings=endings))[0] == [f"「{expected}」"]


def test_a_setting_holds_from_its_chapter_on():
    analysis, draft = paired(*says("tom", "私が行きます。", "私が行きます。"))
    [whole], cut = analysis.chapters, analysis.paragraphs[1].start
    chapters = (
        replace(whole, span=Span(0, cut - 1)),
        replace(whole, title="Two", span=Span(cut, whole.span.end), heading=None),
    )
    later = tom(from_chapter="Two", first_person="わし")
    lines, _ = revoiced(replace(analysis, chapters=chapters), draft, later)
    assert lines == ["「俺が行く。」", "「わしが行く。」"]


@pytest.mark.parametrize(
    ("line", "calls", "expected"),
    [
        ("あなたの傘です。", "先生", "先生の傘です。"),
        ("あなたの傘です。", "Vale先生", "ヴェイル先生の傘です。"),
        ("あなたの傘です。", "Quigley先生", "あなたの傘です。"),
        ("あなたの傘です。", "Valeさん", "あなたの傘です。"),
        ("ヴェイルさん。あなたの傘です。", "Valeさん", "ヴェイルさん。ヴェイルさんの傘です。"),
        ("あなたたちの傘です。", "先生", "あなたたちの傘です。"),
        ("あなたの傘です、先生。", "先生", "あなたの傘です、先生。"),
        ("傘です、お母さん。", "おふくろ", "傘です、おふくろ。"),
    ],
)
def test_a_form_of_address_stands_for_one_you(line, calls, expected):
    assert to_miss_vale(line, calls) == expected


@pytest.mark.parametrize("doubt", [{"reply": "nora"}, {"english": "It is for you two."}])
def test_no_form_of_address_goes_where_the_listener_is_in_doubt(doubt):
    assert to_miss_vale("あなたの傘です。", "先生", **doubt) == "あなたの傘です。"


def test_the_users_form_of_address_holds_for_the_pronoun_and_for_the_name():
    setting = tom(toward="miss-vale", calls="ヴェイル君")
    line = "ヴェイルさん、雨です。あなたの傘です。"
    assert to_miss_vale(line, "先生", setting) == "ヴェイル君、雨です。ヴェイル君の傘です。"
    assert to_miss_vale(line, "先生", replace(setting, calls="")).endswith("あなたの傘です。")


@pytest.mark.parametrize(
    ("english", "expected"),
    [
        ("I have lost my umbrella.", "「傘をなくした。」"),
        ("_I_ have lost my umbrella.", "「俺は傘をなくした。」"),
    ],
)
def test_pronouns_go_unless_the_english_stresses_them(english, expected):
    rows = says("tom", *["私は私の傘をなくしました。"] * 6, english=english)
    assert set(revoiced(*paired(*rows))[0]) == {expected}
