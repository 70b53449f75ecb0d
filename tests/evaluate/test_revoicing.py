from kowairo.japanese.speech import apply
from kowairo.revoice.lines import ParsedSpeech
from kowairo.training.politeness import flatten
from measures import cocoa
from measures.revoicing import agreement, masked_words, scramble


def test_flattening_leaves_no_voice():
    text = "俺たちは行くぜ。トム君、お前も来るかい？いい天気だな。"
    flat = "私たちは行きます。トムさん、あなたも来ますか？いい天気ですね。"
    assert apply(text, flatten(ParsedSpeech(text))) == flat


def test_scrambling_changes_first_persons_alone():
    text = "僕は君を待つ。" * 20
    result = apply(text, scramble(ParsedSpeech(text)))
    assert result.count("は君を待つ。") == 20
    assert result.count("僕") < 10


def test_agreement_counts_spellings_of_one_word_as_the_same():
    assert agreement([masked_words("ぼくは行くよ。")], [masked_words("僕は行くぞ。")]) == (4, 6)


def test_a_line_with_both_registers_or_neither_is_not_judged():
    line = cocoa.Line("雨[F]です[/F]。", "雨[F]だ[/F]。")
    verdicts = [line.judge(text) for text in ("雨です", "雨だ", "まだ雨です", "雨")]
    assert verdicts == ["formal", "informal", None, None]


def test_politeness_holds_its_floor_on_the_training_lines(shared):
    lines = cocoa.read_lines(shared / "data" / "cocoa-mt", "train")
    for register, floor in (("formal", 97), ("informal", 99)):
        score = cocoa.score(lines, register)
        assert score.accuracy >= floor
        assert score.judged >= 0.8 * score.references_judged
