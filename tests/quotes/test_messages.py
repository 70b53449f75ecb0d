import pytest

from kowairo.quotes import find_quotes
from kowairo.readers import from_text

BEFORE = "The bus was late again, and the rain had got into her shoes."
AFTER = "She pulled up her hood and walked the rest of the way."


def labelled(*paragraphs):
    book = from_text("\n\n".join(paragraphs))
    return [(q.label and q.label.of(book.text), q.words(book.text)) for q in find_quotes(book)]


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize(
    "form",
    [
        "{}: {}",
        "**{}:** {}",
        "_{}_: {}",
        "[10:42] {}: {}",
        "{} (10:42 PM): {}",
        "3/4/21, 10:42 - {}: {}",
        "<{}> {}",
        "[{}]: {}",
        "{}: “{}”",
    ],
)
@pytest.mark.parametrize("names", [("Ingrid", "Me"), ("ZORVATH", "QUIL"), ("moth_92", "xXbeeXx")])
def test_a_chat_log(form, gap, names):
    lines = list(zip(names * 2, ["on my way", "where are you", "5 min", "Hurry."], strict=True))
    log = gap.join(form.format(*line) for line in lines)
    assert labelled(BEFORE, log, AFTER) == lines


def test_one_message_among_speech():
    found = labelled("“Wait,” said Tom.", "His phone buzzed.", "Ingrid: Outside.", "“Go,” he said.")
    assert found == [(None, "Wait,"), ("Ingrid", "Outside."), (None, "Go,")]


def test_narration_may_stand_close_around_messages():
    lines = "Tom looked at his phone.\nIngrid: outside\nHe swore. “Coming,” he said."
    assert labelled(BEFORE, lines, AFTER) == [("Ingrid", "outside"), (None, "Coming,")]


def test_a_sender_is_known_for_the_rest_of_the_book():
    log = ["vex: are you up", "Tom: no", "vex: liar"]
    assert labelled(*log, BEFORE, AFTER, BEFORE, "vex: 👍")[-1] == ("vex", "👍")


def test_narration_after_a_message_is_not_part_of_it():
    log = ["Ingrid: Are you up?", "Tom: No.", "Ingrid: Liar."]
    assert labelled(BEFORE, *log, AFTER)[-1] == ("Ingrid", "Liar.")


@pytest.mark.parametrize(
    "lines",
    [
        ["Name: Tom Reed", "Class: Gardener", "Level: 4"] * 2,
        ["Grit: 4", "Guile: 7", "Knack: Pruning, Grafting"] * 2,
        ["From: Ingrid", "To: Tom", "Subject: are you up?"],
        ["Ingrid: the miller’s daughter.", "Tom: a carter.", "Nora: his wife."],
        ["Monday: rain.", "Tuesday: more rain.", "Wednesday: fog."],
        ["One thing was certain: I would not go back."],
        ["It was the last thing that she had ever thought to hear from\nIngrid: you were right."],
    ],
)
def test_other_colons_are_not_messages(lines):
    assert labelled(BEFORE, *lines, AFTER) == []


def test_strangers_write_once_a_phone_has_buzzed():
    log = ["Zorvath: running late", "Quil: again??", "Zorvath: ferry broke", "Zorvath: sorry"]
    assert len(labelled("The phone buzzed.", *log)) == 4
    assert labelled("The phone buzzed.", "Zorvath: on my way") == [("Zorvath", "on my way")]
    assert labelled("The phone buzzed.", "Parcel: out for delivery") == []
