import pytest

from kowairo import KowairoError
from kowairo.analysis.voices import VoiceCorrection
from kowairo.voices.overrides import load_voices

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
    return load_voices(tmp_path / "voices.toml", story.analysis())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", [CLEAN, TYPED], ids=["clean", "typed"])
def test_a_file_is_read_however_it_was_typed_and_saved(tmp_path, text, encoding):
    assert load(tmp_path, text, encoding) == EXPECTED


@pytest.mark.parametrize("text", ["", "# Nothing yet\n", '["Tom"]\n'])
def test_an_empty_file_sets_nothing(tmp_path, text):
    assert load(tmp_path, text) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[Norah]", "Nobody in this book is called 'Norah'; did you mean 'Nora'"),
        ("[Tom]\nfirstperson = 俺", "no 'firstperson'; use first_person"),
        ("[Tom]\nfirst_person = ore", "Tom's first_person is 'ore'; give one word in Japanese"),
        ("[Tom]\npoliteness = 80", "from 0 to 1"),
        ("[Tom]\npoliteness = nan", "from 0 to 1"),
        ("first_person = 俺", "needs a heading above it"),
        ("[Tom]\n[Tom]", "twice .at line 2"),
        ('[Tom]\nfirst_person = "俺', "not a voices file in TOML"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    with pytest.raises(KowairoError, match=cause):
        load(tmp_path, text)
