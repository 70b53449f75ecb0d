import threading
from dataclasses import replace

import pytest

from kowairo.corrections.editor import Editor, Outdated, SpeakerChange
from kowairo.corrections.edits import (
    Add,
    Assign,
    Describe,
    MarkSpeech,
    Merge,
    Narrate,
    SetVoice,
    Split,
)
from kowairo.errors import KowairoError
from kowairo.files import storage
from kowairo.voices.inference import give_voices, with_current_voices

from .. import story

STORY = give_voices(story.analysis())


@pytest.fixture
def editor(tmp_path):
    storage.save(STORY, tmp_path / "ferry.json")
    return Editor(tmp_path / "ferry.json", model=story.TurnTaker)


def test_one_correction_repairs_an_exchange_and_is_saved(editor):
    changes = editor.apply(Assign([1], "Nora"))
    assert changes == (
        SpeakerChange(2, "nora", "tom"),
        SpeakerChange(3, "tom", "nora"),
        SpeakerChange(4, "nora", "tom"),
    )
    assert storage.load(editor.path) == editor.analysis
    assert [c.id for c in editor.analysis.characters] == ["tom", "nora", "miss-vale"]


def test_undo_takes_back_an_edit_with_all_that_it_taught(editor):
    editor.apply(Assign([1], "Nora"))
    corrected = editor.analysis
    editor.apply(Merge(["Miss Vale"], into="Nora"))
    assert editor.undoable == "Merged Miss Vale into Nora"
    editor.undo()
    editor.undo()
    assert storage.load(editor.path) == STORY
    with pytest.raises(KowairoError, match="nothing to undo"):
        editor.undo()
    editor.redo()
    assert storage.load(editor.path) == corrected


def test_edits_are_saved_while_the_model_is_still_being_prepared(editor):
    ready = threading.Event()
    slow = Editor(editor.path, model=lambda analysis: ready.wait() and story.TurnTaker(analysis))
    try:
        slow.apply(Assign([1], "Nora"), wait=False)
        slow.apply(MarkSpeech(*story.span_of(STORY, "The ferry")), wait=False)
        assert slow.is_deciding and storage.load(slow.path).quotes[2].confirmed
    finally:
        ready.set()
    slow.refresh()
    assert [(r.summary, [change.quote for change in r.changes]) for r in slow.reports] == [
        ("Gave a line to Nora", [3, 4, 5]),
        ("Marked a passage as speech", []),
    ]


def test_a_bulk_edit_is_decided_a_little_at_a_time(editor):
    exchange = "# Part\n\n“{nora:One.}”\n\n“{nora?:Two.}”\n\n"
    storage.save(story.analysis(exchange * 20), editor.path)
    editor.refresh()
    editor.apply(Assign(range(0, 40, 2), "Nora"), wait=False)
    assert editor.is_deciding
    while editor.is_deciding:
        editor.refresh(wait=False)
    assert editor.changes == tuple(SpeakerChange(index, "nora", "tom") for index in range(1, 40, 2))


def test_another_programs_work_is_never_overwritten(editor):
    editor.apply(Assign([0], "Nora"))
    Editor(editor.path, model=story.TurnTaker).apply(Assign([9], "Tom"))
    with pytest.raises(Outdated):
        editor.apply(Assign([5], "Nora"))
    assert editor.undoable is None
    editor.apply(Assign([5], "Nora"))
    assert [i for i, q in enumerate(storage.load(editor.path).quotes) if q.confirmed] == [0, 5, 9]


@pytest.mark.parametrize(
    "edit",
    [
        Assign([5], "Tom"),
        Add("A Sailor", quotes=[9]),
        Merge(["Miss Vale"], into="Nora"),
        Split("Tom", "Deckhand", quotes=[7]),
        Describe("Tom", gender="female"),
        SetVoice("Tom", first_person="おいら"),
    ],
)
def test_the_stored_voices_follow_an_edit(editor, edit):
    editor.apply(edit)
    saved = storage.load(editor.path)
    assert saved.has_current_voices and saved == give_voices(saved)
    assert [c.voice for c in saved.characters] != [c.voice for c in STORY.characters]


def test_a_file_caught_between_an_edit_and_its_voices_says_so(editor):
    editor.apply(Merge(["Miss Vale"], into="Nora"), wait=False)
    caught = storage.load(editor.path)
    assert editor.is_busy and not caught.has_current_voices
    Editor(editor.path).refresh()
    assert storage.load(editor.path) == with_current_voices(caught)


def test_taking_a_sure_line_from_an_unchecked_speaker_suggests_a_merge(editor):
    editor.apply(Add("A Sailor", quotes=[7]))
    assert editor.suggestion == Merge(["tom"], into="a-sailor")
    editor.apply(Assign([6], "Tom"))
    editor.apply(Assign([1], "A Sailor"))
    assert editor.suggestion is None


def test_no_merge_is_suggested_across_genders_or_between_two_who_talk(editor):
    editor.apply(Assign([7], "Miss Vale"))
    assert editor.suggestion is None
    editor.apply(Describe("Nora", gender="unknown"))
    editor.apply(Assign([3], "Nora"))
    assert editor.suggestion is None


def test_a_failed_save_changes_nothing(editor, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(KowairoError, match="no space left"):
        editor.apply(Assign([1], "Nora"))
    assert editor.analysis == storage.load(editor.path) == STORY
    assert editor.undoable is None


def test_a_correction_in_a_long_book_does_not_wait_for_the_whole_model(editor):
    filler = f"# Weather\n\n{'It rained. ' * 300}\n\n“{{nora:So it did.}}”\n\n" * 20
    storage.save(story.analysis(filler + story.SOURCE + "\n" + filler), editor.path)
    ready = threading.Event()

    class Forgetful(story.TurnTaker):
        """Having read little, it takes Miss Vale for Tom, whatever is confirmed."""

        def __init__(self, analysis):
            assert len(analysis.quotes) < 50 or ready.wait()
            super().__init__(analysis)

        def redecide(self, analysis, around):
            quotes = super().redecide(analysis, around).quotes
            wrong = (replace(q, speaker="tom") if q.speaker == "miss-vale" else q for q in quotes)
            return replace(analysis, quotes=tuple(wrong))

    slow = Editor(editor.path, model=Forgetful)
    try:
        slow.apply(Assign([21], "Nora"), wait=False)
        while slow.is_deciding:
            slow.refresh(wait=False)
    finally:
        ready.set()
    assert [(c.quote, c.after) for c in slow.changes] == [(22, "tom"), (23, "nora"), (24, "tom")]


def test_a_long_speech_is_decided_in_one_go(editor):
    storage.save(
        story.analysis("# One\n\n“{tom:So.}\n\n" + "“{tom>:And so.}\n\n" * 20), editor.path
    )
    editor.refresh()
    editor.apply(Assign([0], "Tom"))
    editor.apply(Assign(range(21), "Nora"), wait=False)
    assert not editor.is_deciding


def test_a_new_narrator_prepares_the_model_again(editor):
    seen = []
    spy = Editor(editor.path, model=lambda a: seen.append(a.chapters) or story.TurnTaker(a))
    spy.apply(Assign([1], "Nora"))
    spy.apply(Narrate([1], "Tom"))
    assert [chapters[1].narrator for chapters in seen] == [None, "tom"]
