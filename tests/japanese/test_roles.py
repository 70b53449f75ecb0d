import pytest

from kowairo.analysis.voices import ROLES, STRENGTHS
from kowairo.japanese.clauses import clauses
from kowairo.japanese.roles import role_of
from kowairo.japanese.speech import Speech
from kowairo.japanese.styles import Style, in_style, prepare

DRAFT = "はい、知りません。鳥が飛んでいます。どこへ行くのですか？　待ってください。本当です。"


def said(text, name, strength="full", gender="male"):
    role = role_of(name, strength, gender)
    return in_style(text, Style(bool(role.is_polite), casual=True).in_role(role))


@pytest.mark.parametrize(
    ("name", "gender", "expected"),
    [
        (
            "gentleman",
            "male",
            "うむ、知らないよ。鳥が飛んでいる。どこへ行くのだね？　待ってくれたまえ。本当だよ。",
        ),
        (
            "lady",
            "female",
            "ええ、知りませんわ。鳥が飛んでいます。どこへ行くのですか？　"
            "待ってくださいませ。本当ですわ。",
        ),
        ("boy", "male", "うん、知らないよ。鳥が飛んでる。どこへ行くの？　待ってよ。本当だよ。"),
        ("girl", "female", "うん、知らないわ。鳥が飛んでる。どこへ行くの？　待って。本当よ。"),
        (
            "elder",
            "male",
            "うむ、知らぬわい。鳥が飛んでおる。どこへ行くのじゃ？　待ってくれ。本当じゃぞ。",
        ),
        (
            "rough",
            "male",
            "おう、知らねえぜ。鳥が飛んでる。どこへ行くんだ？　待ってくれ。本当だぜ。",
        ),
        (
            "rough",
            "female",
            "ああ、知らないよ。鳥が飛んでる。どこへ行くんだい？　待っておくれ。本当だよ。",
        ),
        (
            "rustic",
            "male",
            "んだ、知らねえだよ。鳥が飛んでるだ。どこへ行くんだ？　待ってくれ。本当だよ。",
        ),
        (
            "servant",
            "male",
            "はい、知りません。鳥が飛んでおります。どこへ行くのでございますか？　"
            "待ってくださいませ。本当でございます。",
        ),
        ("royal", "male", "うむ、知らぬぞ。鳥が飛んでおる。どこへ行くのだ？　待て。本当であるぞ。"),
        (
            "royal",
            "female",
            "うむ、知らぬぞ。鳥が飛んでおる。どこへ行くのじゃ？　待て。本当じゃぞ。",
        ),
    ],
)
def test_a_role_sets_replies_negatives_questions_requests_and_the_copula(name, gender, expected):
    assert said(DRAFT, name, gender=gender) == expected


@pytest.mark.parametrize("name", ROLES)
def test_a_light_role_is_no_caricature(name):
    text = said(DRAFT, name, "light")
    assert not any(word in text for word in ("じゃ", "ねえ", "おる", "である", "たまえ", "だべ"))


@pytest.mark.parametrize("strength", STRENGTHS)
@pytest.mark.parametrize("gender", ["male", "female"])
@pytest.mark.parametrize("name", ROLES)
def test_a_question_still_asks_and_a_quotation_stays(name, gender, strength):
    text = said("『私は行きません』と言いましたか？", name, strength, gender)
    assert text.startswith("『私は行きません』と") and text.endswith("？")


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("危ないです。", "rough", "危ないぜ。"),
        ("行かなければいけません。", "elder", "行かなければいかんわい。"),
        ("どちらさまです？", "royal", "どちらさまだ？"),
        ("鍵をかけるのですか？", "lady", "鍵をかけるのですか？"),
        ("ご覧になってください。", "gentleman", "見てくれたまえ。"),
        ("どうかされたんですか？", "royal", "どうかされたのか？"),
        ("埋めてくださいね。", "royal", "埋めてくれ。"),
        ("いいですか？", "boy", "いい？"),
        ("かくれてしまうのでした。", "boy", "かくれてしまうのだったよ。"),
        ("どうか待ってください。", "royal", "どうか待ってくれ。"),
    ],
)
def test_a_rule_keeps_off_what_only_looks_like_its_construction(text, name, expected):
    assert said(text, name) == expected


@pytest.mark.parametrize(
    "text",
    [
        "あなたはお勝ちになりました。",
        "ご遠慮なくおっしゃってください。",
        "針など通したら、ずだずだになっちゃいます。",
    ],
)
def test_what_would_clash_with_a_blunt_role_is_left(text):
    speech, style = Speech(text), Style(False).in_role(role_of("rough", "full"))
    assert prepare(speech, clauses(speech), style).left


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("rough", "すまねえ"),
        ("royal", "すまぬ"),
        ("servant", "申し訳ございません"),
        ("girl", "ごめんなさい"),
    ],
)
def test_a_role_apologises_in_its_own_words(name, expected):
    assert said("ごめんなさい！", name) == f"{expected}！"
