from collections import Counter
from dataclasses import replace

import pytest

from kowairo.analysis import Character
from kowairo.analysis.consultation import Consultation, Profile, Relation
from kowairo.voices.address import Vocative, form_of_address, vocatives
from kowairo.voices.cues import CueReader
from kowairo.voices.features import Tie
from kowairo.voices.inference import give_voices
from kowairo.voices.stations import Part, _Stations, cast_together
from kowairo.voices.style import Transcript

from .. import story
from .test_voices import house, named  # noqa: F401


def called(line, name="Captain Smollett", gender="male"):
    cast = [story.CAST[0], Character(id="other", name=name, gender=gender)]
    analysis = story.analysis(f"# One\n\n“{{tom:{line}}}”", cast)
    analysis = replace(analysis, quotes=(replace(analysis.quotes[0], addressee="other"),))
    return vocatives(Transcript(analysis)).get(Tie("tom", "other"), Counter())


@pytest.mark.parametrize(
    ("line", "name", "role", "expected"),
    [
        ("Good morning, Captain Smollett.", "Captain Smollett", "neutral", "Smollett船長"),
        ("Yes, sir. No, sir. Thank you, Captain.", "Captain Smollett", "servant", "船長"),
        ("Very good, sir.", "Mr. Ashby", "servant", "旦那さま"),
        ("Very good, sir.", "Mr. Ashby", "neutral", ""),
        ("Look, Father!", "Mr. Ashby", "rough", "親父"),
        ("Look, Mother!", "Mr. Ashby", "neutral", ""),
        ("Come, my dear Watson.", "Dr. Watson", "gentleman", "Watson君"),
        ("It is late.", "Dr. Watson", "gentleman", "Watson先生"),
        ("It is late.", "Sir Walter Carey", "neutral", "Walter卿"),
        ("Oh, Lord! It is late.", "Mr. Ashby", "neutral", ""),
    ],
)
def test_the_form_of_address_follows_the_english_and_the_role(line, name, role, expected):
    assert form_of_address(called(line, name), 1, role, "君", name) == expected


def test_a_name_that_is_also_a_title_stays_a_name():
    assert called("Come here, Grace.", "Grace", "female") == {Vocative("", "Grace"): 1}


def test_two_leads_differ_only_where_a_second_choice_is_nearly_as_likely():
    watashi, boku = Part("gentleman", "私"), Part("gentleman", "僕")
    sure = {watashi: 0.9, boku: 0.1}
    assert cast_together({"b": {watashi: 0.5, boku: 0.45}, "a": sure}) == {"a": watashi, "b": boku}
    assert cast_together({"b": {watashi: 0.7, boku: 0.2}, "a": sure})["b"] == watashi


def test_station_gives_the_role_and_rank_gives_the_politeness(house):  # noqa: F811
    maid, lady, boy, sailor = (named(house, n) for n in ("maid", "Ormsby", "Tom", "Dunn"))
    roles = [each.voice.ja.role for each in (maid, lady, boy, sailor)]
    assert roles == ["servant", "lady", "boy", "rough"]
    up, down = maid.voice.ja.toward[lady.id], lady.voice.ja.toward[maid.id]
    assert (up.calls, up.rank) == ("奥さま", -down.rank) and up.rank > 0.3
    assert boy.voice.ja.toward[sailor.id].second_person == "あなた"


def test_no_cue_names_a_race_or_a_nation():
    cast = [Character(id="tom", name="the Indian servant")]
    evidence = CueReader(
        Transcript(story.analysis("# One\n\n“{tom:Indian corn, for a black dog.}”", cast))
    )
    cues = " ".join(evidence.of_person("tom"))
    assert "servant" in cues and "indian" not in cues and "black" not in cues


def test_a_consulted_model_has_the_last_word_on_a_guess():
    way = Relation(listener="nora", calls="Noraさま", politeness="polite")
    profile = Profile(id="tom", role="royal", first_person="余", toward=(way,))
    analysis = story.analysis()
    said = replace(analysis.corrections, consultation=Consultation(model="m", profiles=(profile,)))
    sheet = give_voices(replace(analysis, corrections=said)).characters[0].voice.ja
    assert (sheet.role, sheet.first_person) == ("royal", "余")
    assert (sheet.toward["nora"].calls, sheet.toward["nora"].politeness) == ("Noraさま", 0.95)


def test_someone_who_says_boku_is_not_guessed_to_say_omae(house, monkeypatch):  # noqa: F811
    monkeypatch.setattr(_Stations, "parts", lambda *_: {Part("neutral", "僕"): 1.0})
    sailor = named(give_voices(house), "Dunn").voice.ja
    assert {way.second_person for way in (sailor, *sailor.toward.values())} <= {"君", "あなた"}
