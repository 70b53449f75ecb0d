import pytest

from kowairo.japanese.clauses import clauses
from kowairo.japanese.pronouns import omissions, pronouns
from kowairo.japanese.speech import Edit, Speech, apply


def swapped(text, first, second):
    edits = []
    for p in pronouns(Speech(text)):
        edits.append(Edit(p.start, p.end, p.replaced(first if p.person == 1 else second)))
    return apply(text, edits)


@pytest.mark.parametrize(
    ("text", "first", "second", "expected"),
    [
        ("私たちとあなた方は違う", "俺", "お前", "俺たちとお前たちは違う"),
        ("僕らは君らを待つ", "私", "あなた", "私たちはあなたたちを待つ"),
        ("私どもはあなた様を待つ", "僕", "君", "僕たちは君を待つ"),
        ("僕らしくない", "私", "あなた", "私らしくない"),
        ("ジム、君に話がある", "私", "あなた", "ジム、あなたに話がある"),
        ("わたしはこれを彼にわたした", "僕", "君", "僕はこれを彼にわたした"),
    ],
)
def test_number_survives_and_only_persons_change(text, first, second, expected):
    assert swapped(text, first, second) == expected


@pytest.mark.parametrize(
    "text",
    [
        "ワトソン君、諸君を呼べ",
        "私立の学校の下僕",
        "我が君の命",
        "ああ、おいたわしや",
        "待っておれと言え",
        "こりゃあたしかに奇妙な虫だ",
        "『私は君だ』",
    ],
)
def test_what_only_looks_like_a_pronoun_stays(text):
    assert swapped(text, "わし", "お前") == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("私はそう思います。", "そう思います。"),
        ("あなたは何を見ましたか？", "何を見ましたか？"),
        ("私は家を出ました。私は走りました。", "家を出ました。走りました。"),
        ("母が来ました。私は家を出ました。", "母が来ました。私は家を出ました。"),
        ("私は私の傘をなくしました。", "傘をなくしました。"),
        ("私は私の傘を私の机の上に置きました。", "傘を机の上に置きました。"),
        ("私は私の傘を置きましたが、今はありません。", "私は傘を置きましたが、今はありません。"),
        ("私は彼に私の傘を返すでしょう。", "私は彼に私の傘を返すでしょう。"),
        ("私は私の目で見ました。", "私の目で見ました。"),
        ("私の母とあなたの母は違います。", "私の母とあなたの母は違います。"),
        ("あなたの名前を教えてください。", "名前を教えてください。"),
        ("あなたの傘を見つけました、船長。", "傘を見つけました、船長。"),
        ("あなたの妹を呼んでください。", "あなたの妹を呼んでください。"),
        ("あなたの娘を見ました、船長。", "あなたの娘を見ました、船長。"),
        ("私の母は医者です。", "母は医者です。"),
        ("私の前に立ってください。", "私の前に立ってください。"),
        ("私に教えてください。", "教えてください。"),
        ("あなたは帽子をなくしました、トムさん。", "帽子をなくしました、トムさん。"),
        ("私は医者です。", "私は医者です。"),
        ("私たちはそう思います。", "私たちはそう思います。"),
        ("私は行きたいが、彼は行かないと思う。", "私は行きたいが、彼は行かないと思う。"),
        ("あなたは嘘をつきました。", "あなたは嘘をつきました。"),
    ],
)
def test_a_topic_is_dropped_only_where_it_is_plain_who_is_meant(text, expected):
    speech = Speech(text)
    edits = (edit for _, edit in omissions(speech, list(pronouns(speech)), clauses(speech)))
    assert apply(text, edits) == expected
