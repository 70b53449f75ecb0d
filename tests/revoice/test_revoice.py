import re
from dataclasses import replace

import pytest

from kowairo.align.records import AlignedLine, Alignment, Bead
from kowairo.analysis.voices import Address, Voice, VoiceCorrection, VoiceSheet
from kowairo.book import Book, Chapter, Span
from kowairo.files.memo import Memo
from kowairo.japanese.parsing import parse_ahead
from kowairo.revoice import Revoicer, revoice
from kowairo.revoice.belief import flat_lines, uneven_from
from kowairo.revoice.reading import read_lines
from kowairo.voices.inference import give_voices
from kowairo.voices.overrides import override
from measures.revoicing import Draft, without_guess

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

    def fill(self, turns):
        return [[odds] * len(turn.speech.masks) for turn in turns]

    monkeypatch.setattr("kowairo.voices.model.Filler.__call__", fill)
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


def revoiced(analysis, draft, *corrections, rewrite=True, **options):
    result = revoice(override(analysis, corrections), *draft, rewrite=rewrite, **options)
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
    assert (
        result.changes[2].reason
        == "Tom to Nora: です・ます here, the English suggests the plain style."
    )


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


@pytest.mark.parametrize(
    ("rival", "line"), [("miss-vale", "私が行きます。"), ("nora", "私が行く。")]
)
def test_a_doubtful_line_is_flagged_and_takes_only_what_its_speakers_share(model, rival, line):
    model["わ"] = model["ぜ"] = 5.0
    analysis, draft = paired(*says("tom", "私が行きます。"), *says(rival, "……"))
    doubted = replace(analysis.quotes[0], confidence=0.5, alternatives=((rival, 0.49),))
    lines, result = revoiced(replace(analysis, quotes=(doubted, analysis.quotes[1])), draft)
    assert lines[0] == f"「{line}」"
    assert [flag.span for flag in result.flags] == list(draft.alignment.lines[0].spans)


@pytest.mark.parametrize("doubt", [{"confidence": 0.5}, {"marked": False}, {"quoted": 0.8}])
def test_a_doubtful_line_is_left_and_flagged(model, doubt):
    analysis, (book, alignment) = paired(*says("tom", "私が行きます。"))
    alignment = replace(alignment, lines=(replace(alignment.lines[0], **doubt),))
    result = revoice(analysis, book, alignment, rewrite=True)
    assert (result.changes, len(result.flags)) == ((), 1)


def test_speech_that_runs_into_narration_is_left(model):
    lines, result = revoiced(*paired(("{tom:Go?} I asked.", "「行きますか？私は尋ねた。")))
    assert (lines, len(result.flags)) == (["「行きますか？私は尋ねた。"], 1)


def test_a_line_that_cannot_change_whole_is_left_and_flagged(model):
    analysis, draft = paired(*says("tom", "私は元気です。そちらへ参ります。"))
    result = revoiced(analysis, draft, VoiceCorrection(character="tom", politeness=0.0))[1]
    assert result.changes == ()
    (flag,) = result.flags
    assert flag.reason == "No safe plain form was found for 参ります."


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


def test_what_the_user_sets_holds_toward_everyone_whatever_the_draft_says(model):
    rows = says("tom", *["僕が行きます。"] * 4)
    setting = VoiceCorrection(
        character="tom", first_person="ボク", politeness=0.0, endings=("だぞ",)
    )
    lines, _ = revoiced(*paired(*rows, to=["miss-vale"] * 4), setting)
    assert set(lines) == {"「ボクが行く。」", "「ボクが行くぞ。」"}


def test_a_particle_is_added_where_the_model_expects_one_and_never_twice_running(model):
    rows = says("tom", "船が来ました。", "船が来ました。雨も来ました。")
    model.update({"": 0.9, "ぜ": 0.1})
    assert revoiced(*paired(*rows))[0] == ["「船が来た。」", "「船が来た。雨も来た。」"]
    model.update({"": 0.2, "ぜ": 0.8})
    assert revoiced(*paired(*rows))[0] == ["「船が来たぜ。」", "「船が来たぜ。雨も来た。」"]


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
    assert set(lines) == {"「そう思う。」"}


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


def talk(times, **slips):
    """A fluent talk in which Tom says ぼく and きみ, against the model's 俺 and お前."""
    turns = [
        *says("tom", "ぼくの傘はきみの家にあるんだよ。"),
        *says("nora", "わたしの鞄もあなたの船にあるわ、トムさん。"),
    ] * times
    for name, line in slips.items():
        at = int(name.removeprefix("at"))
        turns[at] = (turns[at][0], f"「{line}」")
    return turns


def checked(rows, *corrections, **options):
    return revoiced(*paired(*rows), *corrections, rewrite=False, **options)


def test_a_draft_with_voices_is_left_as_it_is(model):
    model.update({"": 0.1, "ぜ": 0.9})
    result = checked([*talk(10), *says("tom", "船が来た。")])[1]
    assert (result.changes, result.findings, result.flags) == ((), (), ())


@pytest.mark.parametrize(
    ("slips", "kind", "found", "expected"),
    [
        ({"at20": "俺の傘はきみの家にあるんだよ。"}, "first person", "俺", "ぼく"),
        ({"at20": "僕の傘はきみの家にあるんだよ。"}, "spelling", "僕", "ぼく"),
        ({"at20": "ぼくの傘はお前の家にあるんだよ。"}, "second person", "お前", "きみ"),
        ({"at21": "わたしの鞄もあなたの船にあるわ、トム様。"}, "suffix", "トム様", "トムさん"),
    ],
)
def test_a_slip_is_located_and_restored_as_the_translator_writes(
    model, slips, kind, found, expected
):
    analysis, draft = paired(*talk(16, **slips))
    lines, result = revoiced(analysis, draft, rewrite=False)
    assert lines == [japanese for _, japanese in talk(16)]
    (finding,) = result.findings
    assert (finding.kind, finding.found, finding.expected) == (kind, found, expected)
    assert finding.span.of(draft.book.text) == found
    assert finding.reason.endswith(f"{found} here, {expected} in 15 other places.")


def test_a_lasting_change_is_no_slip(model):
    later = {f"at{n}": "俺の傘はお前の家にあるんだよ。" for n in range(40, 60, 2)}
    assert checked(talk(30, **later))[1].changes == ()


def test_a_shift_of_register_alone_is_never_changed(model):
    assert checked(talk(16, at20="ぼくの傘はきみの家にあります。"))[1].changes == ()


def test_a_doubtful_line_goes_to_the_speaker_whose_voice_it_has(model):
    rows = talk(10)
    rows[11] = ("{tom?:Words.}", rows[11][1])
    result = checked(rows)[1]
    assert (result.changes, result.flags) == ((), ())
    assert {entry.id: entry.lines for entry in result.report} == {"tom": 10, "nora": 10}


FLAT = [*says("tom", "私の傘はあなたの家にあります。"), *says("nora", "私の鞄は赤いです。")] * 12


def test_the_translators_voices_are_carried_into_a_flat_remainder(model):
    lines, result = checked([*talk(10), *FLAT])
    assert lines[:20] == [japanese for _, japanese in talk(10)]
    assert {line[:-1].rstrip("。よわ") for line in lines[20:]} == {
        "「ぼくの傘はきみの家にある",
        "「わたしの鞄は赤い",
    }
    assert "24 lines" in result.notes[0]


def test_an_earlier_volume_teaches_the_voices(model):
    lines, _ = checked(FLAT, earlier=checked(talk(10))[1].learned)
    assert lines[0].startswith("「ぼくの傘はきみの家にある")


def test_first_persons_that_drift_at_random_are_made_steady(model):
    words = ["僕", "俺", "私", "わたくし", "あたし", "俺", "私"] * 8
    rows = [says(("tom", "nora")[n % 2], f"{w}の傘だよ。")[0] for n, w in enumerate(words)]
    lines, _ = checked(rows)
    assert (set(lines[::2]), set(lines[1::2])) == ({"「俺の傘だよ。」"}, {"「あたしの傘だよ。」"})


def test_a_character_can_be_left_as_drafted(model):
    result = checked(FLAT, VoiceCorrection(character="tom", as_drafted=True))[1]
    assert {change.speaker for change in result.changes} == {"nora"}


def test_a_share_of_politeness_is_obeyed_in_whole_speeches(model):
    rows = says("tom", *["船が来ます。雨も来ます。"] * 10)
    lines, _ = checked(rows, VoiceCorrection(character="tom", politeness=0.4))
    assert sorted(lines) == ["「船が来ます。雨も来ます。」"] * 4 + ["「船が来る。雨も来る。」"] * 6


def test_a_setting_changes_only_its_own_trait_in_a_draft_with_voices(model):
    lines, result = checked(talk(8), VoiceCorrection(character="tom", first_person="俺"))
    assert lines[0] == "「俺の傘はきみの家にあるんだよ。」"
    assert [finding.confidence for finding in result.findings] == [1.0] * 8


def test_ore_never_stands_beside_gozaimasu(model):
    rows = [*talk(8), *says("tom", "私の傘でございます。", "私はうれしゅうございます。")]
    lines, _ = checked(rows, VoiceCorrection(character="tom", first_person="俺"))
    assert lines[-2:] == ["「俺の傘です。」", "「私はうれしゅうございます。」"]


@pytest.mark.parametrize(
    "line",
    [
        "ご注意なさるとよいでしょう。",
        "余には深刻な問題であるぞ",
        "わしは船長じゃ。",
        "約束を果たしていただきに来ました、ノラさま",
    ],
)
def test_a_role_or_deference_survives_even_a_full_rewrite(model, line):
    assert revoiced(*paired(*says("tom", line)))[0] == [f"「{line}」"]


def test_no_word_is_made_up(model):
    polite = VoiceCorrection(character="tom", politeness=1.0)
    assert checked(says("tom", "水をとってくるんだ。"), polite)[0] == ["「水をとってくるんです。」"]


def test_a_contrast_keeps_its_pronouns(model):
    rows = [
        says(who, "私は頭だと思いました。", english="I thought it was a head.")[0]
        for who in ("tom", "nora", "miss-vale") * 3
    ]
    assert all(re.match("「(俺|あたし|わたくし)は", line) for line in checked(rows)[0])


def test_a_decision_about_one_line_leaves_the_others_alone(model):
    model.update({"": 0.6, "よ": 0.4})
    doubted = [("{tom?:Words.}", FLAT[0][1]), *FLAT[1:]]
    assert checked(doubted)[0][1:] == checked(FLAT)[0][1:]


def test_a_rare_spelling_of_a_name_is_pointed_out(model):
    analysis, (book, alignment) = paired(
        *says("tom", *["ヴェイルが来た。"] * 6, "ヴェールが来た。")
    )
    alignment = replace(alignment, names={"miss-vale": ("ヴェイル", "ヴェール")})
    (finding,) = revoice(analysis, book, alignment).findings
    assert (finding.kind, finding.found, finding.expected) == ("name", "ヴェール", "ヴェイル")


def test_a_sir_is_never_made_blunt_by_a_guess(model):
    assert revoiced(*paired(*says("tom", "そうです。", english="Yes, sir.")))[1].changes == ()


def test_plain_talk_to_a_friend_is_not_carried_to_someone_else(model):
    rows = [*talk(10), *FLAT]
    lines, _ = revoiced(
        *paired(*rows, to=["nora", "tom"] * 10 + ["miss-vale", "tom"] * 12), rewrite=False
    )
    assert lines[20] == "「ぼくの傘はあなたの家にあります。」"


def with_narration(rows, *endings):
    """Put a paragraph of narration after each row, with these endings in turn."""
    told = (("It rained.", f"雨が降{endings[n % len(endings)]}。") for n in range(len(rows)))
    return [row for both in zip(rows, told, strict=True) for row in both]


UNEVEN = [
    *says("tom", "僕は行くよ。"),
    *says("nora", "あたしは残るわ。"),
    *says("tom", "僕の船は速いんだ。"),
    *says("nora", "そうかしら。"),
    *says("tom", "僕は明日帰ります。"),
    *says("nora", "船が来た。"),
]


def test_a_short_draft_whose_narration_wavers_is_made_steady(model):
    rows = with_narration(UNEVEN, "った", "りました")
    lines, result = checked(rows)
    changed = [new for (_, old), new in zip(rows, lines, strict=True) if old != new]
    assert changed == ["「僕は明日帰る。」"]
    assert "wavers" in result.notes[0]


@pytest.mark.parametrize("ending", ["った", "りました"])
def test_a_short_draft_with_steady_narration_is_believed(model, ending):
    assert not checked(with_narration(UNEVEN, ending))[1].changes


def test_an_uneven_draft_keeps_the_politeness_of_someone_who_defers(model):
    rows = [*UNEVEN, *says("nora", "入ってもいいですか？", english="May I come in, sir?")]
    rows += says("nora", "そこにいますか？")
    lines, _ = revoiced(
        *paired(*with_narration(rows, "った", "りました"), to=["nora", "tom"] * 3 + ["tom"] * 2),
        rewrite=False,
    )
    assert "「そこにいますか？」" in lines


def test_only_the_part_where_the_narration_wavers_is_uneven():
    steady, wavering = [False] * 200, [True, True, False, False] * 30
    assert uneven_from(list(enumerate(steady + wavering))) == 199
    assert uneven_from(list(enumerate(steady + [True] * 60 + steady))) is None


def test_the_wording_of_a_flat_draft_shows_who_speaks_plainly(model):
    rude = says("tom", *["おい、あいつはまったく馬鹿な奴です。"] * 4)
    civil = says("nora", *["いいえ、お父様はご病気ですので、お休みです。"] * 4)
    analysis, draft = paired(*rude, *civil)
    lines = revoiced(without_guess(analysis), draft)[0]
    assert "です" not in lines[0]
    assert lines[-1].endswith("お休みです。」")


def test_a_translators_own_forms_are_carried_into_a_flat_volume(model):
    first = paired(
        *says("tom", "わしが船長じゃ。", "それは嘘じゃ。", "わしは知らん。誰だ？", "雨じゃ。")
    )
    learned = revoice(first[0], *first[1]).learned
    analysis, draft = paired(*says("tom", "私は漁師です。", "なぜ泣いているのですか？"))
    lines = revoiced(analysis, draft, earlier=learned)[0]
    assert lines == ["「わしは漁師じゃ。」", "「なぜ泣いているのじゃ？」"]


def test_a_new_question_mark_is_spaced_as_the_drafts_own_are(model):
    rows = says("nora", "本当ですか？　私は知りません。", "来ますか。私は待ちます。")
    assert revoiced(*paired(*rows))[0][1] == "「来る？　あたしは待つ。」"


def test_a_long_talk_between_two_is_flat_if_neither_ever_has_a_voice(model):
    rows = [*says("tom", "私は行きます。"), *says("nora", "私は残ります。")] * 300
    analysis, draft = paired(*rows)
    assert all(flat_lines(read_lines(analysis, *draft)))


def test_a_run_from_the_memo_equals_a_fresh_one_and_parses_nothing(model, tmp_path, monkeypatch):
    analysis, draft = paired(*says("tom", "私は行きます。"), *says("nora", "私の鍵です。"))

    def run(book, file):
        memo = Memo(file)
        result = Revoicer(book, *draft, rewrite=True, memo=memo).revoice()
        memo.save()
        return result

    file = tmp_path / "draft.memo"
    first = run(analysis, file)
    with monkeypatch.context() as patch:
        patch.delattr("kowairo.japanese.morphology.words")
        assert run(analysis, file) == first
    changed = override(analysis, [VoiceCorrection(character="tom", first_person="わし")])
    assert run(changed, file) == run(changed, None) != first
    file.write_bytes(file.read_bytes()[:-9])
    assert run(analysis, file) == first


def test_a_changed_speaker_is_not_given_what_the_memo_kept_of_the_line(model, tmp_path):
    def run(speaker, file):
        analysis, draft = paired(*says(speaker, "私は行きます。"), *says("nora", "私の鍵です。"))
        memo = Memo(file)
        result = Revoicer(analysis, *draft, rewrite=True, memo=memo).revoice()
        memo.save()
        return result

    file = tmp_path / "draft.memo"
    assert run("tom", file) != run("miss-vale", file) == run("miss-vale", None)


def test_speech_parsed_in_another_process_gives_the_same_result(model, tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    (tmp_path / "msgspec.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    texts = ["私は行きますが、ノラさんは来ますか？", "だから、それは私の鍵でございます。"]
    parsed = parse_ahead(texts)()
    assert list(parsed) == texts
    analysis, draft = paired(*says("tom", *texts))
    ahead = Revoicer(analysis, *draft, rewrite=True, parsed=parsed).revoice()
    assert ahead == revoice(analysis, *draft, rewrite=True)
    monkeypatch.setattr("sys.executable", str(tmp_path / "no-python"))
    assert parse_ahead(texts)() == {}


def test_a_polite_line_keeps_its_everyday_conjunction(model):
    lines = revoiced(*paired(*says("miss-vale", "だから皆が集まるのですね。")))[0]
    assert lines == ["「だから皆が集まるのですね。」"]
