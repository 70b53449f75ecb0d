import textwrap
from dataclasses import replace

import pytest

from kowairo.cast.names import find_character
from kowairo.corrections import misfits as unfitting
from kowairo.corrections.carry import carry_over
from kowairo.corrections.edits import (
    Add,
    Assign,
    Describe,
    Discard,
    MarkNarration,
    MarkSpeech,
    Merge,
    SetVoice,
    Split,
)

from .. import story
from .test_edits import STORY, edited

CORRECTED = edited(
    Assign([1], "Nora"),
    Assign([4], "Tom"),
    Assign([6], None),
    Merge(["Miss Vale"], into="Nora"),
    Describe("Nora", name="Nora Vale", age="adult"),
    Split("Tom", "Deckhand", aliases=["the deckhand"]),
    Add("A Sailor", quotes=[9]),
    MarkSpeech(*story.span_of(STORY, "Come aboard,"), speaker="Deckhand"),
    MarkNarration(*story.span_of(STORY, "Ask the harbour master.")),
)
FIRST, SECOND = story.SOURCE.split("# The Crossing")


def misfits(analysis):
    return [misfit.description for misfit in unfitting.misfits(analysis)]


def confirmed(analysis):
    return sorted(
        (q.words(analysis.text)[:4], q.speaker or "") for q in analysis.quotes if q.confirmed
    )


def people(analysis):
    return {c.id: (c.name, c.aliases, c.gender, c.age) for c in analysis.characters}


@pytest.mark.parametrize(
    "source",
    [
        story.SOURCE,
        story.SOURCE.replace("The ferry", "It was a wet Monday.\n\n“{tom:Yes.}”\n\nThe ferry"),
        story.SOURCE.replace("“", '"').replace("”", '"'),
        "\n\n".join(
            textwrap.fill(p, 30, break_on_hyphens=False) for p in story.SOURCE.split("\n\n")
        ),
        f"# The Crossing{SECOND}\n{FIRST}",
        story.SOURCE.replace("only rope in the shed", "only rope in the barn"),
        story.SOURCE.replace("Somebody had chalked", "A boy had scrawled").replace("took", "stole"),
    ],
    ids=["same", "insertion", "marks", "rewrapped", "reordered", "reworded", "neighbours"],
)
def test_corrections_survive_a_new_edition(source):
    carried = carry_over(CORRECTED, story.analysis(source))
    assert misfits(carried) == []
    assert confirmed(carried) == confirmed(CORRECTED)
    assert people(carried) == people(CORRECTED)
    assert not any("harbour" in quote.words(carried.text) for quote in carried.quotes)
    assert carry_over(carried, story.analysis(source)) == carried


def test_a_deleted_line_is_listed_is_not_taken_for_its_twin_and_comes_back():
    cut = carry_over(CORRECTED, story.analysis(story.SOURCE.replace("“{nora?:Yes.}”\n\n", "")))
    assert misfits(cut) == ["“Yes.”, given to Tom (The Quay)"]
    assert ("Yes.", "") in confirmed(cut) and ("Yes.", "tom") not in confirmed(cut)
    assert confirmed(carry_over(cut, STORY)) == confirmed(CORRECTED)
    assert misfits(edited(Discard(), analysis=cut)) == []


def test_a_rewritten_line_is_listed():
    source = story.SOURCE.replace("It was the only rope in the shed.", "Blame Father, not me.")
    carried = carry_over(CORRECTED, story.analysis(source))
    assert misfits(carried) == [
        "“It was the only rope in the shed.”, given to Nora Vale (The Quay)"
    ]
    assert not carried.quotes[1].confirmed


def test_a_character_who_was_written_out_is_listed():
    old = edited(Describe("Miss Vale", age="old"))
    carried = carry_over(old, story.analysis(FIRST, story.CAST[:2]))
    assert misfits(carried) == ["Miss Vale, who is no longer in the book"]
    assert find_character(carry_over(carried, STORY), "Miss Vale").age == "old"


def test_the_voice_of_someone_written_out_is_listed_and_comes_back():
    old = edited(SetVoice("Tom", "Miss Vale", suffix="先生"))
    carried = carry_over(old, story.analysis(FIRST, story.CAST[:2]))
    assert misfits(carried) == [
        "the voice of Tom toward miss-vale, for someone who is no longer in the book"
    ]
    assert carry_over(carried, STORY).corrections == old.corrections
    assert edited(Discard(), analysis=carried).corrections.voices == ()


def test_a_speaker_is_followed_to_a_new_id():
    tom = replace(story.CAST[0], id="tom-reed", name="Tom Reed")
    fresh = story.analysis(story.SOURCE.replace("{tom", "{tom-reed"), (tom, *story.CAST[1:]))
    assert carry_over(edited(Assign([2], "Tom")), fresh).quotes[2].speaker == "tom-reed"
    [voice] = carry_over(edited(SetVoice("Tom", first_person="俺")), fresh).corrections.voices
    assert voice.character == "tom-reed"


def test_a_confirmed_speaker_whom_the_new_run_missed_is_brought_back():
    fresh = story.analysis(story.SOURCE.replace("{miss-vale", "{nora"), story.CAST[:2])
    carried = carry_over(edited(Assign([5], "Miss Vale")), fresh)
    assert carried.quotes[5].speaker == find_character(carried, "Miss Vale").id


def test_one_of_many_identical_passages_stays_the_same_one():
    source = "# One" + "\n\n“{tom:Is the ferry in?}”\n\n“{nora:Not yet.}”" * 40
    old = edited(Assign([41], "Miss Vale"), analysis=story.analysis(source))
    carried = carry_over(old, story.analysis(source.replace("One", "First")))
    assert [index for index, quote in enumerate(carried.quotes) if quote.confirmed] == [41]
