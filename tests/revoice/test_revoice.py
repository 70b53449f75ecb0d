import re
from dataclasses import replace

import pytest

from kowairo.align.records import AlignedLine, Alignment, Bead
from kowairo.analysis.voices import Address, Voice, VoiceCorrection, VoiceSheet
from kowairo.book import Book, Chapter, Span
from kowairo.revoice import endings, revoice
from kowairo.voices.inference import give_voices
from kowairo.voices.overrides import override
from measures.revoicing import Draft

from .. import story

SHEETS = {
    "tom": VoiceSheet(
        first_person="俺",
        second_person="お前",
        politeness=0.1,
        endings=("ぜ",),
        first_persons={"俺": 0.6, "僕": 0.39, "あたし": 0.01},
        toward={
            "nora": Address(first_person="俺", second_person="お前", politeness=0.1, suffix=""),
            "miss-vale": Address(
                first_person="僕", second_person="あなた", politeness=0.9, suffix="様"
            ),
        },
    ),
    "nora": VoiceSheet(
        first_person="あたし", second_person="あなた", politeness=0.2, endings=("わ",)
    ),
    "miss-vale": VoiceSheet(
        first_person="わたくし", second_person="あなた", politeness=0.9, endings=()
    ),
}
NAMES = {"tom": ("トム",), "nora": ("ノラ",), "miss-vale": ("ヴェイル",)}


@pytest.fixture
def model(monkeypatch):
    """The probabilities that the model gives every mask, so that no test rests on its weights."""
    odds = {"": 1.0}

    def fill(analysis, turns, weights):
        return [[odds] * len(turn.speech.masks) for turn in turns]

    monkeypatch.setattr(endings, "fill", fill)
    monkeypatch.setattr("kowairo.revoice.endings.fill", fill)
    return odds


def paired(*rows, narrator=None, to=None):
    """Build an analysis and a draft from paragraphs in story's notation and in Japanese."""
    analysis = story.analysis("\n\n".join(["# One", *(english for english, _ in rows)]))
    analysis = replace(
        analysis,
        chapters=(replace(analysis.chapters[0], narrator=narrator),),
        characters=tuple(
            replace(c, voice=Voice(embedding=(), ja=SHEETS[c.id])) for c in analysis.characters
        ),
    )
    text = "\n".join(japanese for _, japanese in rows)
    paragraphs = tuple(Span(*match.span()) for match in re.finditer(".+", text))
    chapter = Chapter(title="", span=Span(0, len(text)))
    book = Book(text=text, language="ja", chapters=(chapter,), paragraphs=paragraphs)
    lines = tuple(
        AlignedLine(
            spans=(Span(*match.span(1)),),
            quotes=(n,),
            speaker=quote.speaker,
            addressee=to[n] if to else quote.addressee,
            confidence=1.0,
        )
        for n, (quote, match) in enumerate(
            zip(analysis.quotes, re.finditer("「([^」\n]*)", text), strict=True)
        )
    )
    beads = tuple(Bead(range(n, n + 1), range(n, n + 1)) for n in range(len(rows)))
    return analysis, Draft(book, Alignment(beads=beads, lines=lines, names=NAMES))


def revoiced(analysis, draft, *corrections):
    result = revoice(override(analysis, corrections), *draft)
    return draft.revoiced(result.changes).book.text.split("\n"), result


def says(speaker, *lines, english="Words."):
    return [(f"{{{speaker}:{english}}}", f"「{line}」") for line in lines]


def test_speech_takes_each_voice_and_narration_stays(model):
    lines, result = revoiced(
        *paired(
            (
                "{tom:I have your key, Nora.} he said.",
                "「私があなたの鍵を持っています、ノラさん」と彼は言いました。",
            ),
            ("{nora:That is my key.}", "「それは私の鍵です」"),
        )
    )
    assert lines == [
        "「俺がお前の鍵を持っている、ノラ」と彼は言いました。",
        "「それはあたしの鍵よ」",
    ]
    kinds = [change.kind for change in result.changes[:4]]
    assert kinds == ["first person", "second person", "politeness", "suffix"]
    assert result.changes[2].reason == "Tom speaks plainly to Nora."


def test_one_speaker_is_polite_to_one_listener_and_blunt_to_another(model):
    rows = says("tom", "私が行く、ヴェイルさん。", "私が行きます。", "私がやる。", "私がやります。")
    lines, result = revoiced(*paired(*rows, to=["miss-vale", "miss-vale", "nora", "nora"]))
    assert lines == [
        "「僕が行きます、ヴェイル様。」",
        "「僕が行きます。」",
        "「俺がやる。」",
        "「俺がやる。」",
    ]
    (tom,) = result.report
    assert (tom.lines, tom.before.politeness, tom.after.politeness) == (4, 0.5, 1.0)
    assert (tom.after.first_persons, tom.after.first_person) == ({"僕": 2, "俺": 2}, 1.0)


def test_a_draft_that_defers_to_the_listener_tips_a_close_choice(model):
    rows = says("nora", "陛下、そこにいらっしゃいますか？", "陛下、入ります。")
    assert revoiced(*paired(*rows))[1].changes == ()


def test_a_doubtful_speaker_is_left_and_flagged(model):
    analysis, draft = paired(*says("tom?", "私が行きます。"))
    lines, result = revoiced(analysis, draft)
    assert lines == ["「私が行きます。」"]
    assert [flag.span for flag in result.flags] == list(draft.alignment.lines[0].spans)


@pytest.mark.parametrize("doubt", [{"confidence": 0.5}, {"marked": False}, {"quoted": 0.8}])
def test_a_doubtful_line_is_left_and_flagged(model, doubt):
    analysis, (book, alignment) = paired(*says("tom", "私が行きます。"))
    alignment = replace(alignment, lines=(replace(alignment.lines[0], **doubt),))
    result = revoice(analysis, book, alignment)
    assert (result.changes, len(result.flags)) == ((), 1)


def test_speech_that_runs_into_narration_is_left(model):
    lines, result = revoiced(*paired(("{tom:Go?} I asked.", "「行きますか？私は尋ねた。")))
    assert (lines, len(result.flags)) == (["「行きますか？私は尋ねた。"], 1)


def test_a_rewrite_with_no_safe_form_is_flagged(model):
    analysis, draft = paired(*says("tom", "そちらへ参ります。"))
    (flag,) = revoiced(analysis, draft, VoiceCorrection(character="tom", politeness=0.0))[1].flags
    assert flag.span.of(draft.book.text) == "参ります"


def test_the_narrator_has_one_pronoun_and_nothing_else_changes(model):
    rows = [
        ("I saw you. {nora:Not I.}", "私はあなたを見ました。「私じゃないわ」"),
        ("We left.", "わたしたちは去りました。『私の日記』を置いて。"),
        ("The note was short.", "私は無事だ、と書いてあった。"),
    ]
    assert revoiced(*paired(*rows, narrator="tom"))[0] == [
        "俺はあなたを見ました。「あたしじゃないわ」",
        "俺たちは去りました。『私の日記』を置いて。",
        "私は無事だ、と書いてあった。",
    ]


@pytest.mark.parametrize(("drafted", "chosen"), [("僕", "僕"), ("あたし", "俺"), ("私", "俺")])
def test_a_draft_keeps_its_own_steady_and_plausible_pronoun(model, drafted, chosen):
    lines, _ = revoiced(*paired(*says("tom", *[f"{drafted}の番だ。"] * 3)))
    assert set(lines) == {f"「{chosen}の番だ。」"}


def test_what_the_user_sets_holds_toward_everyone_whatever_the_draft_says(model):
    rows = says("tom", *["僕が行きます。"] * 4)
    setting = VoiceCorrection(
        character="tom", first_person="ボク", politeness=0.0, endings=("だぞ",)
    )
    lines, _ = revoiced(*paired(*rows, to=["miss-vale"] * 4), setting)
    assert set(lines) == {"「ボクが行く。」", "「ボクが行くぞ。」"}


def test_particles_come_as_often_as_the_model_expects(model):
    model.update({"": 0.6, "ぜ": 0.3, "よ": 0.1, "わ": 0.0})
    lines, _ = revoiced(*paired(*says("tom", *["船が来ました。"] * 20)))
    counts = [lines.count(f"「船が来た{ending}。」") for ending in ("", "ぜ", "よ")]
    assert 8 <= counts[0] <= 12
    assert counts[1] > counts[2] > 0


def test_no_particle_turns_a_statement_or_a_question_into_something_else(model):
    model.update({"": 0.0, "な": 0.5, "か": 0.3, "ね": 0.1, "わ": 0.1})
    lines, _ = revoiced(*paired(*says("tom", "すぐ行きます。", "行きますか？")))
    assert re.fullmatch("「すぐ行く[よぞぜさ]?。」", lines[0])
    assert lines[1] == "「行くか？」"


def test_an_honorific_needs_the_model_and_a_sure_subject(model):
    model.update({"おっしゃい": 0.6, "申し": 0.3, "言い": 0.1})
    rows = says("miss-vale", "あなたがそう言いました。", "彼がそう言いました。")
    assert revoiced(*paired(*rows))[0] == [
        "「あなたがそうおっしゃいました。」",
        "「彼がそう言いました。」",
    ]
    model.update({"言い": 0.9})
    assert revoiced(*paired(*rows))[1].changes == ()


def test_pronouns_beyond_a_translators_share_are_dropped(model):
    rows = says("tom", *["私はそう思います。"] * 10, english="I think so.")
    lines, _ = revoiced(*paired(*rows))
    assert lines[0] == "「俺はそう思う。」"
    assert 3 <= lines.count("「そう思う。」") <= 7


@pytest.mark.parametrize(
    ("line", "english"),
    [("ノラさんが来る。", "Miss Nora is coming."), ("ヴェイル先生が来る。", "She is coming.")],
)
def test_a_title_is_not_lost_or_doubled(model, line, english):
    assert revoiced(*paired(*says("tom", line, english=english)))[0] == [f"「{line}」"]


def test_the_shipped_model_gives_the_same_result_twice():
    analysis, draft = paired(*says("tom", "私が行きます。"), *says("nora", "私も行きます。"))
    analysis = give_voices(analysis)
    plain = [VoiceCorrection(character=who, politeness=0.0) for who in ("tom", "nora")]
    lines, result = revoiced(analysis, draft, *plain)
    assert all("行く" in line for line in lines)
    assert revoiced(analysis, draft, *plain)[1] == result
