from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kowairo import analyze, readers
from kowairo.align import Bead, align
from kowairo.book import Book, Chapter, Span
from kowairo.files.memo import Memo

ENGLISH = [
    "The rain fell all night, and in the morning the river had risen to the garden wall.",
    "“Where is the boat, Thomas?” asked Margaret.",
    "“I left it under the bridge,” said Thomas. “The rope was too short.”",
    "“Then go and find it before Father comes home.”",
    "Thomas put on his hat and opened the door. A cold wind blew into the room.",
    "“Yes,” he said, “but you must give me some bread first. I am hungry.”",
    "Margaret laughed and said, “There is bread on the table, and milk in the kitchen.”",
    "He ate quickly, and ran down the hill toward the water.",
]
JAPANESE = [
    "雨は一晩じゅう降り、朝になると川は庭の塀まで上がっていた。",
    "「ボートはどこなの、トマス？」とマーガレットは尋ねた。",
    "「橋の下に置いてきたよ」とトマスは言った。「綱が短すぎたんだ」",
    "「それならお父さんが家に帰る前に見つけに行って」",
    "トマスは帽子をかぶって戸を開けた。冷たい風が部屋に吹きこんだ。",
    "「うん、でも先にパンをくれなくちゃ。おなかがすいた」と彼は言った。",
    "「パンはテーブルの上よ、牛乳は台所にあるわ」とマーガレットは笑って言った。",
    "彼は急いで食べると、水のほうへ丘を駆けおりた。",
]
LINES = [
    ("ボートはどこなの、トマス？", "margaret"),
    ("橋の下に置いてきたよ", "thomas"),
    ("綱が短すぎたんだ", "thomas"),
    ("それならお父さんが家に帰る前に見つけに行って", "margaret"),
    ("うん、でも先にパンをくれなくちゃ。おなかがすいた", "thomas"),
    ("パンはテーブルの上よ、牛乳は台所にあるわ", "margaret"),
]
SPEAKERS = ["margaret", "thomas", "margaret", "thomas", "margaret"]
ONE_TO_ONE = tuple(Bead(range(n, n + 1), range(n, n + 1)) for n in range(len(ENGLISH)))


def book(paragraphs):
    text, spans = "", []
    for paragraph in paragraphs:
        spans.append(Span(len(text), len(text) + len(paragraph)))
        text += paragraph + "\n"
    chapter = Chapter(title="", span=Span(0, len(text)))
    return Book(text=text, language="ja", chapters=(chapter,), paragraphs=tuple(spans))


def analysed(paragraphs, speakers):
    analysis = analyze(readers.from_text("\n\n".join(paragraphs)), method="label-free")
    pairs = zip(analysis.quotes, speakers, strict=True)
    return replace(analysis, quotes=tuple(replace(q, speaker=s) for q, s in pairs))


@pytest.fixture(scope="module")
def english():
    return analysed(ENGLISH, SPEAKERS)


def lines(english, paragraphs, beads=None):
    japanese = book(paragraphs)
    return [(n.words(japanese.text), n.speaker) for n in align(english, japanese, beads).lines]


def changed(**paragraphs):
    return [paragraphs.get(f"p{n}", old) for n, old in enumerate(JAPANESE)]


def test_a_draft_with_the_same_paragraphs(english):
    alignment = align(english, book(JAPANESE))
    assert alignment.beads == ONE_TO_ONE
    assert [line.quotes for line in alignment.lines] == [(0,), (1,), (1,), (2,), (3,), (4,)]
    assert min(line.confidence for line in alignment.lines) > 0.8
    assert alignment.names == {"margaret": ("マーガレット",), "thomas": ("トマス",)}
    assert lines(english, JAPANESE) == lines(english, JAPANESE, ONE_TO_ONE) == LINES


@pytest.mark.parametrize("marks", ["『』", "“”", '""', '「"', '"」', ("&quot;", "&quot;")])
def test_other_marks(english, marks):
    draft = [p.replace("「", marks[0]).replace("」", marks[1]) for p in JAPANESE]
    assert lines(english, draft) == LINES


def test_tags_in_paragraphs_of_their_own(english):
    draft = "\n".join(JAPANESE).replace("」と", "」\nと").replace("。「", "。\n「").split("\n")
    assert lines(english, draft) == LINES
    assert Bead(range(2, 3), range(3, 6)) in align(english, book(draft)).beads


def test_merged_paragraphs(english):
    assert lines(english, ["".join(JAPANESE[:4]), "".join(JAPANESE[4:])]) == LINES


def test_an_abridgement(english):
    assert lines(english, JAPANESE[:2] + JAPANESE[4:]) == LINES[:1] + LINES[4:]


def test_a_translators_notes_have_no_source(english):
    notes = [
        "この作品は戦争の翌年に雑誌で発表された。",
        "作者は「金のために書いた。」と述べている。",
    ]
    draft = notes + JAPANESE
    assert lines(english, draft) == [("金のために書いた。", None), *LINES]
    assert not any(bead.english for bead in align(english, book(draft)).beads[:2])


def test_two_speakers_within_one_pair_of_marks_are_parted(english):
    merged = (
        "「橋の下に置いてきたよ。綱が短すぎたんだ。それならお父さんが家に帰る前に見つけに行って」"
    )
    found = lines(english, [*JAPANESE[:2], merged, *JAPANESE[4:]])
    assert found[1:3] == [("橋の下に置いてきたよ。綱が短すぎたんだ。", "thomas"), LINES[3]]


def test_speech_that_has_lost_its_marks(english):
    japanese = book(changed(p3=JAPANESE[3].strip("「」")))
    found = align(english, japanese).lines
    assert [(line.words(japanese.text), line.speaker) for line in found] == LINES
    assert [line.marked for line in found] == [True, True, True, False, True, True]


def test_speech_made_indirect_is_narration(english):
    draft = changed(p3="彼女は父が家に帰る前に見つけに行けと言った。")
    assert lines(english, draft) == LINES[:3] + LINES[4:]


def test_a_missing_closing_mark_does_not_swallow_the_tag(english):
    assert lines(english, changed(p1=JAPANESE[1].replace("」", ""))) == LINES


def test_given_beads_are_kept_to(english):
    beads = (Bead(range(2), range(0)), Bead(range(0), range(2)), *ONE_TO_ONE[2:])
    assert align(english, book(JAPANESE), beads).beads == beads
    assert lines(english, JAPANESE, beads) == [(LINES[0][0], None), *LINES[1:]]


def test_an_unrelated_text_has_no_sure_line(english):
    other = [
        "「会議は来週の予定です」",
        "「資料を印刷しましたか？」",
        "部長は黙って書類を読んだ。",
    ] * 3
    assert max(line.confidence for line in align(english, book(other)).lines) < 0.5


def test_words_quoted_within_a_speech_are_not_the_speakers():
    story = "“I met the doctor in the street. ‘Your mother is very ill,’ he told me. I ran home.”"
    analysis = analysed([ENGLISH[0], story], ["thomas"])
    told = ["「通りで医者に会った」", "「お母さんがひどい病気です」", "「ぼくは家へ走った」"]
    assert [s for _, s in lines(analysis, [JAPANESE[0], *told])] == ["thomas", None, "thomas"]


def test_a_play():
    turns = ["NORA. Where is the money?", "TOM. [Sitting] I gave it to my mother."]
    turns += ["NORA. Open the window.", "TOM. No, the night is cold."]
    analysis = analysed(turns, ["nora", "tom"] * 2)
    draft = ["ノラ　お金はどこ？", "トム　（座りながら）母にあげたよ。"]
    draft += ["ノラ　窓を開けて。", "トム　いや、（首を振る）夜は寒い。"]
    assert lines(analysis, draft) == [
        ("お金はどこ？", "nora"),
        ("母にあげたよ。", "tom"),
        ("窓を開けて。", "nora"),
        ("いや、夜は寒い。", "tom"),
    ]


def test_a_repetitive_draft_stays_in_step():
    assert lines(analysed(ENGLISH * 60, SPEAKERS * 60), JAPANESE * 60) == LINES * 60


def test_a_long_book_is_found_again_after_a_missing_part():
    days = range(150)
    source = [p for n in days for p in [f"{n} men, {n + 200} sheep, {n + 400} cows.", *ENGLISH]]
    kept = [*days[:40], *days[90:]]
    draft = [p for n in kept for p in [f"人{n}、羊{n + 200}、牛{n + 400}。", *JAPANESE]]
    found = align(analysed(source, SPEAKERS * len(days)), book(draft)).lines
    expected = [(5 * n + quote,) for n in kept for quote in (0, 1, 1, 2, 3, 4)]
    right = sum(line.quotes == quotes for line, quotes in zip(found, expected, strict=True))
    assert right > 0.95 * len(expected)


_PIECES = [*JAPANESE, *'「」『』“”"。（）と…', "&quot;", "トム　", "はい", "ok"]


@given(
    st.lists(st.lists(st.sampled_from(_PIECES), min_size=1, max_size=5).map("".join), max_size=9)
)
def test_any_text_gives_whole_beads_and_ordered_lines(english, paragraphs):
    japanese = book([paragraph.strip() for paragraph in paragraphs])
    alignment = align(english, japanese)
    assert [n for bead in alignment.beads for n in bead.english] == list(range(len(ENGLISH)))
    assert [n for bead in alignment.beads for n in bead.japanese] == list(range(len(paragraphs)))
    edges = [edge for line in alignment.lines for span in line.spans for edge in span]
    assert edges == sorted(edges)
    assert all(line.spans and 0 <= line.confidence <= 1 for line in alignment.lines)


def test_the_same_number_of_paragraphs_is_not_enough(english):
    draft = [JAPANESE[0] + JAPANESE[1], *JAPANESE[2:], "訳者のあとがきは省いた。"]
    assert lines(english, draft) == LINES


def test_a_memo_keeps_the_pairing_and_not_the_speakers(english, tmp_path, monkeypatch):
    memo, japanese = Memo(tmp_path / "draft.memo"), book(JAPANESE)
    align(english, japanese, memo=memo)
    memo.save()
    other = replace(english, quotes=tuple(replace(q, speaker="someone") for q in english.quotes))
    expected = align(other, japanese)
    monkeypatch.delattr("kowairo.align.bitext.Bitext")
    assert align(other, japanese, memo=Memo(tmp_path / "draft.memo")) == expected
