import pytest
from hypothesis import given
from hypothesis import strategies as st

from kowairo.japanese.clauses import clauses
from kowairo.japanese.grammar import Verb
from kowairo.japanese.speech import Speech
from kowairo.japanese.styles import Style, in_style, prepare

POLITE, PLAIN = Style(polite=True), Style(False, "masculine")
MAN, WOMAN = Style(False, "masculine", casual=True), Style(False, "feminine", casual=True)


def rows(table):
    return [tuple(line.split()) for line in table.strip().split("\n")]


@pytest.mark.parametrize(
    ("polite", "plain"),
    rows("""
    手紙を書きます。 手紙を書く。
    町へ行きました。 町へ行った。
    実験を行いました。 実験を行った。
    川で泳ぎました。 川で泳いだ。
    本を読みませんでした。 本を読まなかった。
    馬を買いません。 馬を買わない。
    誰も来ません。 誰も来ない。
    勉強しましょう。 勉強しよう。
    一緒に食べましょう。 一緒に食べよう。
    時間がありません。 時間がない。
    雨ではありませんでした。 雨ではなかった。
    高くありません。 高くない。
    とても寒かったです。 とても寒かった。
    家に帰りたいです。 家に帰りたい。
    彼は医者でした。 彼は医者だった。
    疲れているんです。 疲れているんだ。
    明日は晴れるでしょう。 明日は晴れるだろう。
    来るかもしれません。 来るかもしれない。
    そこでしています。 そこでしている。
    知ってますよ。 知ってるよ。
    ここで待ってください。 ここで待ってくれ。
    行きたいですが、時間がありません。 行きたいが、時間がない。
    わかりました、ジョン。 わかった、ジョン。
    もう食べましたか？ もう食べたか？
    どこへ行くんですか？ どこへ行くんだ？
    ありがとうございます。 ありがとう。
    """),
)
def test_both_directions(polite, plain):
    assert in_style(polite, PLAIN) == plain
    assert in_style(plain, POLITE) == polite


@pytest.mark.parametrize(
    ("polite", "man", "woman"),
    rows("""
    それは本当です。 それは本当だ。 それは本当よ。
    忘れたのです。 忘れたんだ。 忘れたの。
    そうなんですよ。 そうなんだよ。 そうなのよ。
    いい天気ですね。 いい天気だね。 いい天気ね。
    あの人は誰ですか？ あの人は誰だ？ あの人は誰？
    なんですか？ なんだ？ なんなの？
    あれは船ですか。 あれは船か。 あれは船なの？
    何を見ていますか。 何を見ている？ 何を見ているの？
    お金はありませんか。 お金はないか。 お金はない？
    いいではありませんか。 いいじゃないか。 いいじゃないの。
    来るでしょうか。 来るだろうか。 来るかしら。
    泣かないでください。 泣かないでくれ。 泣かないで。
    水をください。 水をくれ。 水をちょうだい。
    少々お待ちください。 少々待ってくれ。 少々待って。
    ご安心ください。 安心してくれ。 安心して。
    手伝っていただけますか？ 手伝ってもらえるか？ 手伝ってもらえる？
    ここでお待ちしております。 ここで待っている。 ここで待っている。
    彼をご存知ですか？ 彼を知っているか？ 彼を知っている？
    おっしゃることは分かります。 言うことは分かる。 言うことは分かる。
    鍵はございません。 鍵はない。 鍵はない。
    雨ですので、帰ります。 雨なので、帰る。 雨なので、帰る。
    すみませんが、急ぎますから。 すまないが、急ぐから。 悪いけど、急ぐから。
    もう帰りますわ。 もう帰る。 もう帰るわ。
    病気のようです。 病気のようだ。 病気のようだわ。
    """),
)
def test_a_man_and_a_woman(polite, man, woman):
    assert (in_style(polite, MAN), in_style(polite, WOMAN)) == (man, woman)


def test_a_speaker_of_whom_nothing_is_known_asks_as_anyone_would():
    text = "入ってもいいですか？どの本ですか？待ってください。"
    assert in_style(text, Style(polite=False)) == "入ってもいい？どの本？待って。"


@pytest.mark.parametrize(
    ("plain", "polite"),
    rows("""
    これは私の本よ。 これは私の本ですよ。
    昨日会ったの。 昨日会いました。
    行かないの？ 行かないんですか？
    何だい？ 何ですか？
    負けないぜ。 負けませんよ。
    ちょっと待って。 ちょっと待ってください。
    """),
)
def test_casual_speech_becomes_polite(plain, polite):
    assert in_style(plain, POLITE) == polite


@pytest.mark.parametrize(
    "text",
    [
        "そこへ行くな。",
        "おお神よ。",
        "しまった！",
        "なんて美しい日だ！",
        "知るか！",
        "好きにするがいい。",
        "私が買った、あの本を。",
        "仕事に手間取って。",
        "行くと彼に。",
        "『もう帰る』と。",
        "早く行け。",
    ],
)
def test_what_is_not_said_to_a_listener_or_is_no_main_clause_stays_plain(text):
    assert in_style(text, POLITE) == text


@pytest.mark.parametrize(
    "text", ["いただきます。", "どういたしまして。", "晴れますように。", "行きますと言った。"]
)
def test_set_phrases_prayers_and_reports_stay_polite(text):
    assert in_style(text, MAN) == text


@pytest.mark.parametrize("marks", ["『』", "「」", "“”", '""'])
def test_a_quotation_keeps_its_own_style(marks):
    quoted = f"母は{marks[0]}私は行きません。{marks[1]}と"
    assert in_style(f"{quoted}言いました。", MAN) == f"{quoted}言った。"


def test_a_quotation_that_is_left_open_keeps_its_style():
    assert in_style("こうです。『行きます。", MAN) == "こうだ。『行きます。"
    assert in_style("行きます』と言いました。", MAN) == "行きます』と言った。"


def test_respect_for_someone_else_survives():
    assert in_style("王様がそうおっしゃいました。", MAN) == "王様がそうおっしゃった。"


def test_a_verb_that_could_be_either_of_two_is_left_and_named():
    speech = Speech("明日そちらへ参ります。")
    fit, _, left = prepare(speech, clauses(speech), MAN)
    assert not fit
    assert [span.of(speech.text) for span in left] == ["参ります"]


def test_a_line_end_does_not_end_a_clause():
    assert in_style("本当です\nか。", MAN) == "本当です\nか。"
    assert in_style("私が見た\n人。", POLITE) == "私が見た\n人。"


@pytest.mark.parametrize(
    ("entry", "past"), [("問う", "問うた"), ("死ぬ", "死んだ"), ("見-る", "見た"), ("くる", "きた")]
)
def test_the_past_of_irregular_verbs(entry, past):
    assert Verb.of(entry).inflect("past", polite=False) == past


PIECES = "私 は 行き ます ません です でした の ん だ な か ね よ "
PIECES += "お 待ち ください て で ない 。 ？ 、 『 』 \n"


@given(st.lists(st.sampled_from(PIECES.split(" ")), max_size=14).map("".join))
def test_any_text_keeps_its_lines_and_quotation_marks(text):
    for style in (POLITE, PLAIN, MAN, WOMAN):
        result = in_style(text, style)
        assert [c for c in result if c in "『』\n"] == [c for c in text if c in "『』\n"]
