import unicodedata
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kowairo
from kowairo.pipeline import Decider
from kowairo.readers import from_text

EXAMPLE = Path(__file__).parents[1] / "examples" / "the-lantern.txt"
STORY = EXAMPLE.read_text(encoding="utf-8")


def analysed(*paragraphs, **options):
    return kowairo.analyze(from_text("\n\n".join(paragraphs)), **options)


def speakers(analysis):
    names = {character.id: character.name for character in analysis.characters}
    return [names.get(quote.speaker) for quote in analysis.quotes]


def line(analysis, start):
    return next(q for q in analysis.quotes if q.words(analysis.text).startswith(start))


@pytest.fixture(scope="module")
def example():
    return kowairo.analyze(EXAMPLE)


def test_the_example_has_its_four_people(example):
    assert {
        (c.name, c.gender)
        for c in example.characters
        if c.id in {q.speaker for q in example.quotes}
    } == {
        ("Nora Penhale", "female"),
        ("Captain Penhale", "male"),
        ("Mr. Ashby", "male"),
        ("Mrs. Tregear", "female"),
    }
    assert {c.id: c.age for c in example.characters}["nora-penhale"] == "child"


def test_a_quote_tells_how_it_was_decided(example):
    tagged, bare = line(example, "Hush"), line(example, "Have you ever")
    assert (tagged.speaker, tagged.addressee) == ("mrs-tregear", "nora-penhale")
    assert tagged.delivery == "whispered"
    assert "tag “whispered Mrs. Tregear”" in tagged.evidence
    assert bare.speaker == "captain-penhale"
    assert bare.evidence[0].startswith("turn-taking")
    doubtful = min(example.quotes, key=lambda quote: quote.confidence)
    assert doubtful.confidence < tagged.confidence
    assert 0 < doubtful.alternatives[0].probability <= doubtful.confidence


def test_a_character_has_the_sentences_of_which_they_are_the_subject(example):
    ashby = next(c for c in example.characters if c.id == "mr-ashby")
    sentences = [" ".join(span.of(example.text).split()) for span in ashby.sentences]
    assert "Ashby did not eat his egg." in sentences
    assert any(sentence.startswith("He had turned rather pale") for sentence in sentences)
    assert not any("oil can" in sentence for sentence in sentences)


@pytest.mark.parametrize("options", [{}, {"fast": True}, {"method": "label-free"}])
def test_turns_pronouns_and_calls_settle_untagged_lines(options):
    analysis = analysed(
        "Nora found Felix in the boat shed.",
        '"Is it dry?" she asked.',
        '"Nearly," he said.',
        '"You said that yesterday, Felix."',
        '"It rained yesterday."',
        '"It always rains."',
        '"Then pass me the brush, Nora."',
        **options,
    )
    assert speakers(analysis) == ["Nora", "Felix"] * 3


def test_a_play_goes_by_its_labels():
    turns = ["NORA. Who is it?", "OLD MAN. Only me.", "I have come far.", "NORA. Then sit."]
    assert speakers(analysed(*turns)) == ["Nora", "Old Man", "Old Man", "Nora"]


def test_the_present_tense():
    analysis = analysed('"Come in," Priya says.', '"I am in," says Tunde.', '"Further," she says.')
    assert speakers(analysis) == ["Priya", "Tunde", "Priya"]


def unwrapped(text):
    return "\n".join(" ".join(paragraph.split()) for paragraph in text.split("\n\n"))


@pytest.mark.parametrize(
    "retype",
    [
        unwrapped,
        lambda text: text.replace("Mr. ", "Mr.\u00a0").replace("said ", "said\u00a0"),
        lambda text: text.replace('"', "'"),
        lambda text: (
            text.replace(' "', " “").replace('\n"', "\n“").replace('"', "”").replace("'", "’")
        ),
    ],
)
def test_the_typing_makes_no_difference(example, retype):
    assert speakers(analysed(retype(STORY))) == speakers(example)


def test_decomposed_accents_are_the_same_name():
    story = ['"Yes," said Renée.', unicodedata.normalize("NFD", '"Yes again," said Renée.')]
    assert speakers(analysed(*story)) == ["Renée", "Renée"]


def test_an_analysis_is_a_cast_file_for_the_next_volume(example, tmp_path):
    kowairo.save(example, tmp_path / "one.json")
    sequel = analysed('"Back again," said Ashby.', '"Good," said Ivo.', cast=tmp_path / "one.json")
    assert [quote.speaker for quote in sequel.quotes] == ["mr-ashby", "ivo"]


def test_a_confirmed_line_turns_its_exchange_round():
    lines = ["Is it late?", "Not very.", "I am tired.", "Go to bed, then.", "Will you?", "Soon."]
    analysis = analysed("Nora and Alice sat by the fire.", *(f'"{line}"' for line in lines))
    for first, second in (("nora", "alice"), ("alice", "nora")):
        fixed = replace(analysis.quotes[0], speaker=first, confirmed=True)
        edited = replace(analysis, quotes=(fixed, *analysis.quotes[1:]))
        decided = Decider(analysis).redecide(edited, [0])
        assert [quote.speaker for quote in decided.quotes] == [first, second] * 3


def test_deciding_again_with_nothing_confirmed_changes_no_speaker(example):
    again = Decider(example).redecide(example, range(len(example.quotes)))
    assert speakers(again) == speakers(example)


def test_people_who_merely_never_meet_stay_apart():
    names = ["Nora", "Felix"] * 5 + ["Alice", "Hugh"] * 5 + ["the fox", "the crow"] * 5
    assert speakers(analysed(*(f'"Quite so," said {name}.' for name in names))) == names


def test_a_long_book_is_decided_in_volumes(monkeypatch):
    monkeypatch.setattr("kowairo.speakers.script.MOST_QUOTES", 7)
    names = ["Nora", "Felix"] * 5 + ["Alice", "Hugh"] * 5
    analysis = analysed(*(f'"Quite so," said {name}.' for name in names))
    assert speakers(analysis) == names
    assert speakers(Decider(analysis).redecide(analysis, [0, 10, 19])) == names


WORDS = [
    '"',
    "“",
    "”",
    "'",
    "\n\n",
    "—",
    ".",
    ",",
    "?",
    ":",
    "said",
    "Nora",
    "Mr.",
    "Ashby's",
    "he",
    "I",
]
WORDS += ["the", "man", "her", "mother", "NORA:", "Captain", "of", "de", "and", "was", "old", "my"]


@given(st.lists(st.sampled_from(WORDS), max_size=60).map(" ".join))
def test_any_text_gives_a_whole_analysis_that_survives_its_file(tmp_path_factory, noise):
    analysis = analysed(
        "It was a dark night, and the lamp was out on the stairs.", noise, fast=True
    )
    ids = [character.id for character in analysis.characters]
    assert len(set(ids)) == len(ids)
    for quote in analysis.quotes:
        assert {quote.speaker, quote.addressee, *(a.speaker for a in quote.alternatives)} <= {
            *ids,
            None,
        }
        assert 0 <= quote.confidence + sum(a.probability for a in quote.alternatives) <= 1.001
    path = tmp_path_factory.getbasetemp() / "any.json"
    kowairo.save(analysis, path)
    assert kowairo.load(path) == analysis


def test_a_note_names_the_bare_entries_that_got_no_line():
    book = from_text("“The tide has turned,” said Nora Vale.")
    cast = [
        kowairo.Character(id="nora", name="Nora Vale"),
        kowairo.Character(id="tom", name="Tom Quay"),
    ]
    notes = kowairo.analyze(book, cast=cast).notes
    assert notes == ("No line was given to these entries of the cast list: Tom Quay.",)


def test_a_folder_without_the_weights_is_named(tmp_path):
    with pytest.raises(kowairo.KowairoError, match="lacks manifest.json"):
        kowairo.analyze(from_text("“You are late,” said Nora."), weights=str(tmp_path))
