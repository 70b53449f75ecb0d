from dataclasses import replace

import numpy as np
import pytest

import kowairo
from kowairo import readers
from kowairo.japanese.masks import mask_endings, mask_voice
from kowairo.japanese.morphology import words
from kowairo.japanese.speech import Speech
from kowairo.voices import features
from kowairo.voices.features import Tie
from kowairo.voices.inference import give_voices
from kowairo.voices.model import Filler, Turn, source_words
from kowairo.voices.style import Transcript

HOUSE = """\
“If you please, my lady, the carriage is at the door,” said the maid.

“Tell them to wait,” said Lady Ormsby. “And bring me my gloves, child.”

“Yes, my lady. I beg your pardon, my lady. Will your ladyship take the grey pair?” said the maid.

“The grey will do,” said Lady Ormsby. She looked at the boy. “Where have you been, Tom?”

“Fishing, Lady Ormsby! I caught a whopper, and I'm going to show it to mother,” said Tom. He was
a little boy of eight.

“Damn it, I ain't goin' to wait all night, mate,” growled Jack Dunn, the sailor. He spat.

“Wait for me, Jack! I want to come too,” said Tom.

“Shut your mouth, boy, or I'll knock yer blasted head off,” said Jack Dunn.
"""


@pytest.fixture(scope="module")
def house():
    return kowairo.analyze(readers.from_text(HOUSE))


def named(analysis, name):
    return next(character for character in analysis.characters if name in character.name)


def test_every_speaker_has_a_voice_of_unit_length(house):
    speakers = {quote.speaker for quote in house.quotes}
    assert {c.id for c in house.characters if c.voice} == speakers
    for character in house.characters:
        assert np.linalg.norm(character.voice.embedding) == pytest.approx(1, abs=0.01)
        sheet = character.voice.ja
        assert next(iter(sheet.first_persons)) == sheet.first_person
        assert sum(sheet.first_persons.values()) == pytest.approx(1, abs=0.04)


def test_a_few_lines_are_enough_for_a_fitting_voice(house):
    maid, lady, boy, sailor = (named(house, n).voice.ja for n in ("maid", "Ormsby", "Tom", "Dunn"))
    assert (boy.first_person, sailor.first_person) == ("僕", "俺")
    assert {maid.first_person, lady.first_person} <= {"私", "わたくし"}
    assert maid.politeness > 0.5 > sailor.politeness
    assert lady.ending_shares["わ"] > 3 * sailor.ending_shares.get("わ", 0)


def test_a_title_in_the_english_gives_a_suffix(house):
    tom, lady = named(house, "Tom"), named(house, "Ormsby")
    assert tom.voice.ja.toward[lady.id].suffix in ("さん", "様")
    assert lady.voice.ja.toward[tom.id].suffix == ""


def test_voices_follow_the_speakers_as_they_stand(house):
    tom = named(house, "Tom").id
    silenced = tuple(replace(q, speaker=None) if q.speaker == tom else q for q in house.quotes)
    assert named(give_voices(replace(house, quotes=silenced)), "Tom").voice is None
    assert give_voices(house) == house


def test_a_book_with_no_speech_has_no_voices():
    analysis = kowairo.analyze(readers.from_text("The tide went out, and the boats lay still."))
    assert not any(character.voice for character in analysis.characters)
    assert Filler(analysis)([]) == []


def test_the_same_masks_are_filled_differently_for_each_speaker(house):
    speech = mask_voice(words("私はここで待っている。"))
    ending = mask_endings(Speech("ここで待っている。"))
    lady, boy = named(house, "Ormsby").id, named(house, "Tom").id
    turns = [Turn(each, who) for each in (speech, ending) for who in (lady, boy)]
    hers, his, her_ending, his_ending = (masks[0] for masks in Filler(house)(turns))
    assert his["僕"] > 5 * hers.get("僕", 0.001)
    assert her_ending["わ"] > 3 * his_ending.get("わ", 0.001)


def test_the_english_of_a_line_tells_its_pronouns_apart(house):
    speech, boy = mask_voice(words("私は待っていた。")), named(house, "Tom").id
    turns = [Turn(speech, boy, english=line) for line in ("I was waiting.", "He was waiting.")]
    own, another = (masks[0] for masks in Filler(house)(turns))
    assert own["僕"] > another["僕"] and another["彼"] > 2 * own.get("彼", 0)


def test_a_speech_is_filled_alike_whatever_comes_with_it(house):
    boy, fill = named(house, "Tom").id, Filler(house)
    texts = "私は待っている。", "……", "それは船だよ。" * 40, "君は知っているね。"
    turns = [Turn(mask_voice(words(text)), boy, english="It is a ship.") for text in texts]
    for turn, masks in zip(turns, fill(turns), strict=True):
        assert len(masks) == len(turn.speech.masks)
        for together, alone in zip(masks, fill([turn])[0], strict=True):
            assert max(together.values()) == pytest.approx(max(alone.values()), abs=1e-4)


def test_each_sentence_is_given_the_english_that_lies_level_with_it():
    speech = mask_voice(words("私は待つ。彼は来る。"))
    turn = Turn(speech, english=f"I {'wait ' * 12}and {'so ' * 12}he")
    rows = source_words([turn], {"i": 0, "he": 1}).toarray()[:, :2]
    assert (rows > 0).tolist() == [[True, False]] * 2 + [[False, True]] * 2


def test_what_people_call_each_other(house):
    maid, lady, tom, jack = (named(house, n).id for n in ("maid", "Ormsby", "Tom", "Dunn"))
    talks = features.find_talks(Transcript(house))
    assert talks[Tie(maid, lady)].calls == {"my": 3, "lady": 3}
    assert talks[Tie(tom, lady)].names == {"lady": 1}
    assert talks[Tie(tom, jack)].names == {features.BY_GIVEN_NAME: 1}
    assert "tom" not in {word for talk in talks.values() for word in talk.said}
