"""Overrides, and the `voices` command, on sheets that no model made."""

import json
from dataclasses import replace

import pytest

import kowairo
from kowairo.analysis.voices import Address, Voice, VoiceCorrection, VoiceSheet
from kowairo.cli import main
from kowairo.voices.file import read_voices
from kowairo.voices.overrides import override

from .. import story

USUAL = {"first_person": "僕", "second_person": "君", "politeness": 0.2}
FORMAL = {"first_person": "私", "second_person": "あなた", "politeness": 0.9}
PLAIN = VoiceSheet(
    **USUAL,
    endings=("よ",),
    first_persons={"僕": 0.7, "俺": 0.28, "わし": 0.02},
    ending_shares={"": 0.7, "よ": 0.3},
)
TOWARD = {
    "nora": Address(**FORMAL, suffix="", suffixes={"": 0.6, "さん": 0.4}, lines=12),
    "miss-vale": Address(**FORMAL, suffix="さん", suffixes={"さん": 0.9}, lines=1),
}


def voiced(cast=story.CAST):
    sheets = [replace(PLAIN, toward=TOWARD), *[PLAIN] * (len(cast) - 1)]
    voices = (Voice(embedding=(1.0,), ja=sheet) for sheet in sheets)
    return story.analysis(cast=[replace(c, voice=v) for c, v in zip(cast, voices, strict=True)])


@pytest.fixture
def path(tmp_path):
    kowairo.save(voiced(), tmp_path / "ferry.json")
    return tmp_path / "ferry.json"


def run(capsys, *arguments):
    assert main(["voices", *map(str, arguments)]) == 0
    return capsys.readouterr().out


@pytest.mark.parametrize("order", [1, -1])
def test_a_setting_holds_toward_everyone_for_whom_it_is_not_set(order):
    corrections = [
        VoiceCorrection(character="tom", first_person="俺", suffix="殿"),
        VoiceCorrection(character="tom", toward="nora", first_person="おいら"),
    ]
    ja = override(voiced(), corrections[::order]).characters[0].voice.ja
    assert [(a.first_person, a.suffix) for a in ja.toward.values()] == [
        ("おいら", "殿"),
        ("俺", "殿"),
    ]
    assert (ja.fixed, ja.toward["nora"].fixed) == (("first_person", "suffix"), ("first_person",))
    assert ja.first_persons == PLAIN.first_persons and ja.toward["nora"].politeness == 0.9


def test_a_new_addressee_starts_from_the_usual_voice_and_the_absent_are_ignored():
    corrections = [VoiceCorrection(character="nora", toward=id, suffix="君") for id in ("tom", "x")]
    ja = override(voiced(), corrections).characters[1].voice.ja
    assert ja.toward == {"tom": Address(**USUAL, suffix="君", fixed=("suffix",))}


def test_a_sheet_gives_probabilities_and_only_the_changes_with_evidence(path, capsys):
    assert run(capsys, path, "the deckhand").splitlines() == [
        "Tom (male, child, 5 lines)",
        "  Role           neutral, light",
        "  First person   僕 70%, 俺 28%",
        "  Second person  君",
        "  Politeness     です・ます in 20% of sentences",
        "  Endings        よ 30%",
        "  Sample         僕は何も知らない。君はどこへ行くんだ？ ここで待ってくれ。もう夜だ。",
        "  Calls          Nora: bare name 60%",
        "                 Miss Vale: さん 90%",
        "  Changes        to Nora (12 lines): first person 私, second person あなた, 90% polite",
        "",
    ]


def test_minor_characters_get_a_row_each_and_names_stay_text(path, capsys):
    extras = [kowairo.Character(id=f"{n}", name=f"[red]Extra\x1b {n}") for n in range(5)]
    kowairo.save(voiced([*story.CAST, *extras]), path)
    sheets, table = run(capsys, path).split("Minor character")
    assert sheets.count("First person") == 6 and table.count("[red]Extra ") == 2
    assert "\x1b" not in sheets + table


def test_json_matches_the_python_twin(path, capsys):
    printed = json.loads(run(capsys, path, "--json"))
    assert [(s["id"], s["lines"], s["ja"]["first_person"]) for s in printed] == [
        (sheet.id, sheet.lines, sheet.ja.first_person) for sheet in kowairo.voice_sheets(path)
    ]
    assert printed[0]["changes"] == {"nora": list(FORMAL)}


def test_a_starter_sets_nothing_until_it_is_edited_and_is_never_overwritten(path, capsys):
    twins = [story.CAST[0], *(replace(c, name='“Doc” "O\'Hara"') for c in story.CAST[1:])]
    kowairo.save(analysis := voiced(twins), path)
    starter = path.with_name("voices.toml")
    run(capsys, path, "--starter", starter)
    assert list(read_voices(starter, analysis).corrections) == []
    edited = starter.read_text("utf-8").replace('# first_person = "僕"', 'first_person = "俺"')
    starter.write_text(edited, "utf-8")
    assert run(capsys, path, "--voices", starter).count("俺 (set by you)") == 3
    assert main(["voices", str(path), "--starter", str(starter)]) == 1
    assert "exists already" in capsys.readouterr().err and starter.read_text("utf-8") == edited


def test_a_file_without_voices_gets_them_and_a_silent_character_has_none():
    analysis = story.analysis(cast=[*story.CAST, kowairo.Character(id="father", name="Father")])
    assert [sheet.name for sheet in kowairo.voice_sheets(analysis)] == ["Tom", "Nora", "Miss Vale"]
    with pytest.raises(kowairo.KowairoError, match="Father speaks no line"):
        kowairo.voice_sheets(analysis, "father")
