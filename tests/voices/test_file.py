from dataclasses import replace

import pytest

from kowairo import KowairoError
from kowairo.analysis.voices import Habit, Voice, VoiceCorrection, VoiceSheet
from kowairo.voices.file import read_voices, save_voices
from kowairo.voices.overrides import override

from .. import story

CLEAN = """\
["Tom"]
first_person = "俺"
politeness = 0.2
endings = ["ぜ", "な"]

["Tom".toward."Miss Vale"]
politeness = 1
suffix = ""
"""
TYPED = """\
［ｔｏｍ］
First Person　＝　「俺」
politeness = 20%  # rough
endings = ぜ、な
 [ the deckhand . Toward . MISS  VALE ]
politeness = “Polite”
suffix = none
"""
EXPECTED = [
    VoiceCorrection(character="tom", first_person="俺", politeness=0.2, endings=("ぜ", "な")),
    VoiceCorrection(character="tom", toward="miss-vale", politeness=1, suffix=""),
]


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "voices.toml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    return list(read_voices(tmp_path / "voices.toml", story.analysis()).corrections)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
@pytest.mark.parametrize("text", [CLEAN, TYPED], ids=["clean", "typed"])
def test_a_file_is_read_however_it_was_typed_and_saved(tmp_path, text, encoding):
    assert load(tmp_path, text, encoding) == EXPECTED


@pytest.mark.parametrize("text", ["", "# Nothing yet\n", '["Tom"]\n'])
def test_an_empty_file_sets_nothing(tmp_path, text):
    assert load(tmp_path, text) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[Absent]\nfirst_person = ore", "cannot be “ore”"),
        ("[learned]\nx = 1", "only the counts"),
        ("[Tom]\nfirstperson = 俺", "no 'firstperson'; use role, strength, first_person"),
        (
            "[Tom]\nfirst_person = ore",
            "Tom's first person cannot be “ore”; give one word in Japanese",
        ),
        ("[Tom]\npoliteness = 80", "a share such as 40%"),
        ("[Tom]\npoliteness = nan", "a share such as 40%"),
        ("first_person = 俺", "needs a heading above it"),
        ("[Tom]\n[Tom]", "twice .at line 2"),
        ('[Tom]\nfirst_person = "俺', "is not in TOML"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    with pytest.raises(KowairoError, match=cause):
        load(tmp_path, text)


@pytest.mark.parametrize(
    "text",
    [
        "[Tom.toward.'Mr. Vale']\nsuffix = '様'",
        "[Tom]\ntoward = { 'Mr. Vale' = { suffix = '様' } }",
        "Tom.toward.'Mr. Vale'.suffix = '''\n様'''",
        "[Tom.toward.Mr. Vale]\nsuffix = '様'",
        "[Tom.toward.'Mr. Vale']\nsuffix = 様",
    ],
)
def test_any_valid_toml_and_a_name_with_a_dot(tmp_path, text):
    cast = (*story.CAST[:2], replace(story.CAST[2], name="Mr. Vale"))
    (tmp_path / "v.toml").write_text(text, encoding="utf-8")
    found = read_voices(tmp_path / "v.toml", story.analysis(cast=cast)).corrections
    assert found == (VoiceCorrection(character="tom", toward="miss-vale", suffix="様"),)


def test_someone_absent_is_noted_and_is_no_error(tmp_path):
    text = "[Norah]\nfirst_person = 私\n[Tom]\nas_drafted = true\n[Tom.toward.Ben]\nsuffix = 君"
    (tmp_path / "v.toml").write_text(text, encoding="utf-8")
    found = read_voices(tmp_path / "v.toml", story.analysis())
    assert found.corrections == (VoiceCorrection(character="tom", as_drafted=True),)
    assert len(found.notes) == 2
    assert "did you mean 'Nora'" in found.notes[0]


def test_a_series_file_keeps_the_users_words_and_teaches_the_next_volume(tmp_path):
    path = tmp_path / "series.toml"
    path.write_text('# Mine\n[Tom]\nfirst_person = "俺" # rough\n[Ben]\nsuffix = "君"\n', "utf-8")
    voice = Voice(
        embedding=(), ja=VoiceSheet(first_person="私", second_person="君", politeness=0, endings=())
    )
    first = story.analysis(cast=[replace(c, voice=voice) for c in story.CAST])
    settings = [
        VoiceCorrection(character="tom", first_person="僕", politeness=0.0),
        VoiceCorrection(character="tom", toward="nora", endings=("よ",)),
    ]
    learned = (
        Habit("nora", "first_person", "tom", {"わたし": 9, "私": 1}),
        Habit("nora", "suffix", "トム", {"": 4}),
        Habit("nora", "manner", None, {"feminine": 7}),
    )
    for _ in range(2):
        save_voices(path, override(first, settings), learned, {"ferry": ("渡し船", "フェリー")})
    assert path.read_text("utf-8").startswith('# Mine\n[Tom]\nfirst_person = "俺" # rough\n')
    second = read_voices(path, replace(first, text=first.text + "More."))
    assert second.learned == learned
    assert second.terms == {"ferry": ("渡し船", "フェリー")}
    assert second.corrections == (replace(settings[0], first_person="俺"), settings[1])
    assert all(habit.is_this_book for habit in read_voices(path, first).learned)
