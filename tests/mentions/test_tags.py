import pytest

from kowairo.mentions import read
from kowairo.mentions.tags import delivery
from kowairo.quotes import find_quotes
from kowairo.readers import from_text


def first_tag(text):
    book = from_text(text)
    reading = read(book, find_quotes(book))
    return reading.document, reading.tags[0]


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ('"Go," said Nora to Ivo.', "Nora"),
        ('"Go," Nora told Ivo.', "Nora"),
        ('"Go," put in the gloomy Mr. Ashby.', "Mr. Ashby"),
        ('"Go," warbled Nora.', "Nora"),
        ('"Go?" she went on.', "she"),
        ('"Go," said the old ferryman, looking at Nora.', "the old ferryman"),
        ('"Go," said his sister Nora.', "Nora"),
        ('"Go," was Nora\'s only reply.', "Nora"),
        ('Nora, who had been watching Ivo, said, "Go."', "Nora"),
        ('When Ivo came in, Nora looked up and said:\n\n"Go."', "Nora"),
        ('Ivo said, "Go," while Nora edged away.', "Ivo"),
        ('At that moment Nora, turning to Ivo, said, "Go."', "Nora"),
        ('Nora sprang up and said in a small and quiet voice\n\n"Go."', "Nora"),
        ('"Go," said the ferryman\'s wife.', "'s wife"),
    ],
)
def test_the_subject_of_a_tag(text, subject):
    document, tag = first_tag(text)
    assert document.span(tag.subject.first, tag.subject.stop).of(text) == subject


def test_the_next_sentence_is_no_tag():
    assert first_tag('"Go away." Nora shut the door on him and went to bed.')[1] is None


def test_a_dash_after_a_full_stop_does_not_lead_into_speech():
    assert first_tag('Nora had said enough.--"Go away."')[1] is None


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ("said Nora", None),
        ("whispered Nora", "whispered"),
        ("Nora said angrily", "angrily"),
        ("she muttered to Ivo, rather crossly", "muttered crossly"),
        ("said Nora, in a low voice", "in a low voice"),
        ("said Emily, slowly rising", None),
    ],
)
def test_delivery(tag, expected):
    assert delivery(*first_tag(f'"Go," {tag}.')) == expected
