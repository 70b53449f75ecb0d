"""A strong model's real replies to the example story, played back through request files."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import kowairo

from .servers import answer_batch, paragraphs, reply

REPLIES = json.loads(Path(__file__).with_name("model-written.json").read_text("utf-8"))


def played(call, *rounds):
    for name in rounds:
        with pytest.raises(kowairo.Waiting):
            call()
        text = json.dumps(REPLIES[name], ensure_ascii=False)
        assert len(answer_batch("batch", lambda request, text=text: reply(text))) == 1
    return call()


def test_a_good_translation_is_accepted_whole_and_left_as_it_is(folder):
    translation = played(
        lambda: kowairo.translate("lantern.json", requests="batch"), "cast and terms", "scene"
    )
    assert paragraphs(translation.text) == [p["text"] for p in REPLIES["scene"]["paragraphs"]]
    assert translation.terms["Nora"] == ("ノーラ",)
    assert 'first_person = "わし"' in (folder / "lantern.cast.toml").read_text("utf-8")


def test_a_consultation_mends_a_wrong_speaker_and_a_wrong_gender(folder, lantern):
    quotes = [replace(quote, confidence=0.6) for quote in lantern.quotes]
    quotes[8] = replace(quotes[8], speaker="mr-ashby")
    people = tuple(replace(character, gender="male") for character in lantern.characters)
    spoiled = replace(lantern, quotes=tuple(quotes), characters=people)
    new = played(lambda: kowairo.consult(spoiled, requests="batch"), "cast", "speakers").analysis
    assert [quote.speaker for quote in new.quotes] == [quote.speaker for quote in lantern.quotes]
    assert [c.gender for c in new.characters] == [c.gender for c in lantern.characters]
