import re
import textwrap
from dataclasses import replace

import pytest

from kowairo.analysis import Character, Question
from kowairo.cast.names import find_character
from kowairo.corrections import misfits as unfitting
from kowairo.corrections.carry import carry_over
from kowairo.corrections.edits import (
    Add,
    Assign,
    Describe,
    Discard,
    Distinguish,
    MarkNarration,
    MarkSpeech,
    Merge,
    Narrate,
    Remove,
    SetListener,
    SetVoice,
    Split,
)
from kowairo.corrections.queue import open_questions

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


TWINS = """\
# The Well

Nobody had drawn water there since the spring.

“{tom:And I shall never have a boat,}” added Tom.

“{nora:And I shall never have a horse,}” said Nora.

They went home by the lane.
"""


def speakers_after(source, *edits):
    old = edited(*edits, analysis=story.analysis(TWINS))
    carried = carry_over(old, fresh := story.analysis(source))
    assert carry_over(carried, fresh).quotes == carried.quotes
    return [quote.speaker if quote.confirmed else "?" for quote in carried.quotes]


@pytest.mark.parametrize(
    ("was", "now", "speakers"),
    [
        ("“{tom:And I shall never have a boat,}” added Tom.\n\n", "", ["?"]),
        ("a boat,}” added Tom", "a cart,}” added Miss Vale", ["?", "?"]),
        ("a boat,}", "a boat. Father says that they cost more than he earns,}", ["miss-vale", "?"]),
        ("added Tom.", "added Tom. He kicked the bucket over the edge.", ["miss-vale", "?"]),
    ],
    ids=["cut", "replaced", "longer speech", "longer tag"],
)
def test_a_correction_never_passes_to_a_similar_line(was, now, speakers):
    assert speakers_after(TWINS.replace(was, now), Assign([0], "Miss Vale")) == speakers


def test_an_exact_match_beats_another_corrections_loose_one():
    source = TWINS.replace("“{tom:And I shall never have a boat,}” added Tom.\n\n", "")
    source = source.replace("said Nora.", "said Nora, yawning.")
    assert speakers_after(source, Assign([0], "Tom"), Assign([1], "Nora")) == ["nora"]


def test_corrections_follow_a_character_whom_the_author_renames():
    source = story.SOURCE.replace("Miss Vale", "Mrs. Orr").replace("miss-vale", "mrs-orr")
    cast = (*story.CAST[:2], Character(id="mrs-orr", name="Mrs. Orr", aliases=("Mrs. Orr",)))
    old = edited(Assign([5, 9], "Miss Vale"), Describe("Miss Vale", age="old"))
    carried = carry_over(old, story.analysis(source, cast))
    orr = find_character(carried, carried.quotes[9].speaker)
    assert (orr.name, orr.aliases, orr.age) == ("Mrs. Orr", ("Mrs. Orr",), "old")
    assert len(carried.characters) == 3 and misfits(carried) == []


def recast(**people):
    """Return the story as another release might analyse it: each old id has a new id and name."""
    source = re.sub(r"(?<=\{)[a-z-]+", lambda id: people[id[0].replace("-", "_")][0], story.SOURCE)
    analysis = story.analysis(
        source, [Character(id=i, name=n, aliases=tuple(a)) for i, n, *a in people.values()]
    )
    quotes = tuple(replace(q, addressee=None, alternatives=()) for q in analysis.quotes)
    return replace(analysis, quotes=quotes)


def test_corrections_follow_people_whose_ids_have_changed_hands():
    fresh = recast(
        tom=("nora", "Tom Reed", "Tom"), nora=("tom", "Nora"), miss_vale=("c", "the governess")
    )
    old = edited(
        Assign([1], "Nora"),
        Assign([9], "Miss Vale"),
        Describe("Tom", name="Thomas"),
        SetVoice("Nora", "Tom", suffix="君"),
    )
    carried = carry_over(old, fresh)
    names = {c.id: c.name for c in carried.characters}
    assert [names[carried.quotes[index].speaker] for index in (0, 1, 7, 9)] == [
        *("Nora", "Nora", "Thomas", "the governess")
    ]
    [voice] = carried.corrections.voices
    assert (names[voice.character], names[voice.toward], len(names)) == ("Nora", "Thomas", 3)


def test_a_merge_holds_when_both_people_have_new_ids_and_names():
    fresh = recast(
        tom=("a", "Tom"), nora=("b", "Nora Reed", "Nora"), miss_vale=("c", "Ada Vale", "Miss Vale")
    )
    carried = carry_over(edited(Merge(["Miss Vale"], into="Nora")), fresh)
    assert carried.quotes[5].speaker == carried.quotes[0].speaker
    assert sorted(c.name for c in carried.characters) == ["Nora", "Tom"]


def test_two_people_with_confirmed_lines_stay_two_when_a_new_run_joins_them():
    joint = replace(story.CAST[1], aliases=("Nora", "Miss Vale"))
    fresh = story.analysis(story.SOURCE.replace("{miss-vale", "{nora"), (story.CAST[0], joint))
    assert carry_over(edited(Assign([5], "Miss Vale")), fresh).quotes[5].speaker == "nora"
    both = carry_over(edited(Assign([5], "Miss Vale"), Assign([0], "Nora")), fresh)
    assert (both.quotes[0].speaker, both.quotes[5].speaker) == ("nora", "miss-vale")


def test_a_new_run_decides_only_the_traits_that_the_user_has_not_stated():
    fresh = story.analysis(
        cast=(replace(story.CAST[0], gender="female", age="old"), *story.CAST[1:])
    )
    tom = find_character(carry_over(edited(Describe("Tom", gender="male")), fresh), "Tom")
    assert (tom.gender, tom.age) == ("male", "old")


def test_answers_about_the_cast_outlive_a_new_run():
    known = {"confidence": 0.6, "evidence": "", "lines": 3}
    questions = (
        Question(kind="age", character="nora", **known),
        Question(kind="gender", character="nora", **known),
        Question(kind="gender", character="miss-vale", **known),
        Question(kind="duplicate", character="nora", other="tom", **known),
        Question(kind="narrator", character="nora", chapters=(0,), **known),
    )
    old = edited(
        Describe("Nora", gender="female"),
        Remove("Miss Vale"),
        Distinguish("Tom", "Nora"),
        Narrate([1], "Tom"),
    )
    fresh = replace(story.analysis(f"# The Crossing{SECOND}\n{FIRST}"), questions=questions)
    carried = carry_over(old, fresh)
    assert open_questions(carried) == [questions[0]]
    assert [chapter.narrator for chapter in carried.chapters] == ["tom", None]
    assert {c.id for c in carried.characters} == {"tom", "nora"} and misfits(carried) == []


def test_a_confirmed_line_that_a_new_run_takes_for_narration_is_still_speech():
    fresh = replace(STORY, quotes=STORY.quotes[1:])
    old = edited(Assign([0], "Tom"))
    assert confirmed(carry_over(old, fresh)) == confirmed(old)


def test_answering_the_line_after_a_cut_one_does_not_discard_the_cut_one():
    source = story.SOURCE.replace("“{tom?:Ask the harbour master.}”\n\n", "")
    cut = carry_over(edited(Assign([3], "Nora")), story.analysis(source))
    assert len(misfits(edited(Assign([2, 3], "Nora"), analysis=cut))) == 1


def test_a_line_is_not_given_to_someone_who_was_written_out():
    carried = carry_over(edited(Assign([1], "Miss Vale")), story.analysis(FIRST, story.CAST[:2]))
    assert len(carried.characters) == 2 and len(misfits(carried)) == 1
    assert carry_over(carried, STORY).quotes[1].speaker == "miss-vale"


def test_a_fixed_listener_outlives_a_new_analysis_and_a_guessed_one_does_not():
    old = edited(SetListener([1], "Miss Vale"), Assign([2], "Nora"))
    fresh = story.analysis(story.SOURCE.replace("The ferry", "The old ferry"))
    unheard = tuple(replace(quote, addressee=None) for quote in fresh.quotes)
    quotes = carry_over(old, replace(fresh, quotes=unheard)).quotes[1:3]
    assert [(q.speaker, q.addressee, q.addressee_confirmed) for q in quotes] == [
        ("tom", "miss-vale", True),
        ("nora", None, False),
    ]
