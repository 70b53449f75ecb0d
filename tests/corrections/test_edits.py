from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kowairo.cast.names import find_character
from kowairo.corrections.edits import (
    Add,
    Assign,
    Describe,
    MarkNarration,
    MarkSpeech,
    Merge,
    SetVoice,
    Split,
)
from kowairo.corrections.queue import queue
from kowairo.errors import KowairoError

from .. import story

STORY = story.analysis()


def edited(*edits, analysis=STORY):
    for edit in edits:
        analysis = edit.apply(analysis).analysis
    return analysis


def said(analysis):
    return [[span.of(analysis.text) for span in quote.spans] for quote in analysis.quotes]


def test_assigning_fixes_the_speaker_and_turns_the_line_round():
    quote = edited(Assign([1], "NORA")).quotes[1]
    assert (quote.speaker, quote.addressee, quote.confirmed) == ("nora", "tom", True)
    assert not quote.doubtful and not quote.evidence


def test_a_speech_of_several_paragraphs_is_assigned_whole_and_can_then_be_divided():
    whole = edited(Assign([8], "Nora"))
    assert story.speakers(whole)[6:9] == ["tom", "nora", "nora"]
    assert story.speakers(edited(Assign([7], "Tom"), analysis=whole))[7:9] == ["tom", "nora"]


def test_merging_moves_lines_names_and_every_other_reference():
    told = replace(STORY, chapters=tuple(replace(c, narrator="tom") for c in STORY.chapters))
    merged = edited(Merge(["Tom"], into="Nora"), analysis=told)
    assert "'tom'" not in repr((merged.quotes, merged.chapters, merged.characters))
    assert find_character(merged, "the deckhand").id == "nora"
    assert merged.quotes[1].confidence == 1 and merged.quotes[1].addressee is None


def test_splitting_takes_aliases_and_lines():
    split = edited(Split("Tom", "Deckhand", aliases=["the deckhand"], quotes=[3]))
    assert find_character(split, "Tom").aliases == ("Tom",)
    assert find_character(split, "the deckhand").id == split.quotes[3].speaker == "deckhand"


def test_a_renamed_character_keeps_their_id_and_nobody_else_gets_it():
    renamed = edited(Describe("Tom", name="Thomas", gender="unknown"), Add("Tom"))
    assert [(c.id, c.name, c.gender) for c in renamed.characters if c.id.startswith("tom")] == [
        ("tom", "Thomas", "unknown"),
        ("tom-2", "Tom", "unknown"),
    ]


def test_marking_speech_leaves_the_marks_out_and_splits_a_quote():
    words = story.span_of(STORY, "“and you have brought the wrong rope.”")
    marked = edited(MarkSpeech(*words, speaker="Tom"))
    assert said(marked)[:2] == [["You are late,"], ["and you have brought the wrong rope."]]
    assert story.speakers(marked)[:2] == ["nora", "tom"]


def test_speech_over_two_paragraphs_is_two_quotes():
    start, end = STORY.text.index("Come aboard"), STORY.text.index(" kept the tickets")
    marked = edited(MarkSpeech(start, end))
    assert said(marked)[5:7] == [["Come aboard, the deckhand called."], ["Miss Vale"]]
    assert marked.quotes[6].continued


def test_marking_narration_cuts_or_removes_a_quote():
    assert said(edited(MarkNarration(*story.span_of(STORY, "only"))))[1] == [
        "It was the",
        "rope in the shed.",
    ]
    assert said(edited(MarkNarration(*story.span_of(STORY, "Mind the step")))) == said(STORY)[:-1]


OFFSETS = st.integers(-5, len(STORY.text) + 5)


@given(st.lists(st.tuples(st.sampled_from([MarkSpeech, MarkNarration]), OFFSETS, OFFSETS)))
def test_spans_stay_ordered_apart_and_inside_paragraphs(marks):
    analysis = STORY
    for mark, *ends in marks:
        with suppress(KowairoError):
            analysis = edited(mark(*sorted(ends)), analysis=analysis)
    spans = [span for quote in analysis.quotes for span in quote.spans]
    assert all(a.end <= b.start for a, b in pairwise(spans))
    assert all(any(p.start <= s.start < s.end <= p.end for p in STORY.paragraphs) for s in spans)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (Assign([10], "Tom"), "no quote 10"),
        (Assign([-1], "Tom"), "no quote -1"),
        (Assign([], "Tom"), "No line"),
        (Assign([0], "Tim"), "Nobody in this book"),
        (Add("  "), "cannot be empty"),
        (Add("nora"), "already a character called Nora"),
        (Describe("Tom", name="Miss  Vale"), "already a character called Miss Vale"),
        (Merge(["Tom"], into="the deckhand"), "two different"),
        (Split("Tom", "tom"), "keeps that name"),
        (SetVoice("Tom", "Tom"), "their own addressee"),
        (SetVoice("Tom", politeness=80), "a share such as 40%"),
        (MarkSpeech(0, 8), "no words of the story"),
    ],
)
def test_a_mistaken_edit_is_explained(edit, cause):
    with pytest.raises(KowairoError, match=cause):
        edit.apply(STORY)


def test_the_queue_starts_in_the_middle_of_doubt_and_drops_confirmed_lines():
    order = queue(STORY)
    assert order.index(2) < order.index(1)
    assert sorted(queue(edited(Assign([2], "Nora"), Assign([6], "Tom")))) == [1, 3, 4, 9]


def test_the_queue_holds_the_surest_line_of_each_speaker_until_one_is_confirmed():
    assert sorted(queue(STORY)) == [0, 1, 2, 3, 4, 6, 9]
    assert 0 not in queue(edited(Assign([2], "Nora")))


def test_setting_a_voice_replaces_what_was_set_for_the_same_people():
    voiced = edited(
        SetVoice("Tom", first_person="俺", politeness="plain"),
        SetVoice("Tom", "Nora", suffix=""),
        SetVoice("the deckhand", first_person="おいら"),
    )
    assert [(c.toward, c.settings()) for c in voiced.corrections.voices] == [
        ("nora", {"suffix": ""}),
        (None, {"first_person": "おいら"}),
    ]
    assert edited(SetVoice("Tom"), SetVoice("Tom", "Nora"), analysis=voiced) == STORY


def test_a_merge_joins_voice_settings_and_the_one_who_stays_prevails():
    merged = edited(
        SetVoice("Miss Vale", first_person="わたくし", politeness=1),
        SetVoice("Nora", first_person="あたし"),
        SetVoice("Nora", "Miss Vale", suffix="様"),
        SetVoice("Tom", "Miss Vale", suffix="先生"),
        Merge(["Miss Vale"], into="Nora"),
    )
    assert {(c.character, c.toward): c.settings() for c in merged.corrections.voices} == {
        ("nora", None): {"first_person": "あたし", "politeness": 1},
        ("tom", "nora"): {"suffix": "先生"},
    }


def test_marking_speech_over_a_confirmed_line_keeps_its_speaker():
    words = story.span_of(STORY, "You are late,” said Nora,")
    marked = edited(Assign([0], "Tom"), MarkSpeech(*words))
    assert [(q.speaker, q.confirmed) for q in marked.quotes[:2]] == [("tom", True)] * 2


def test_marking_speech_over_two_confirmed_speakers_needs_a_speaker():
    both = edited(Assign([5], "Miss Vale"), Assign([6], "Tom"))
    span = both.quotes[5].start, both.quotes[6].end
    with pytest.raises(KowairoError, match="different speakers"):
        edited(MarkSpeech(*span), analysis=both)
    assert edited(MarkSpeech(*span, speaker="Nora"), analysis=both).quotes[5].speaker == "nora"
