import pytest

from kowairo.mentions import read
from kowairo.quotes import find_quotes
from kowairo.readers import from_text
from kowairo.speakers.sieves import Sieve, sift

EXCHANGE = '"Ready?" asked Nora.\n\n"Nearly," said Ivo.\n\n'


def last_link(text, **options):
    book = from_text(text)
    reading = read(book, find_quotes(book), **options)
    link = sift(reading)[-1]
    return link and (
        link.sieve,
        reading.document.span(link.mention.first, link.mention.stop).of(text),
    )


@pytest.mark.parametrize(
    ("text", "sieve", "mention"),
    [
        ('"Go," said Nora.', Sieve.TRIGRAM, "Nora"),
        ('Nora looked at Ivo for a while and then said, "Go."', Sieve.DEPENDENCY, "Nora"),
        ('"Go." Nora shut the door with a bang.', Sieve.SINGLE_MENTION, "Nora"),
        ('"Ready, Felix?" asked Nora.\n\n"Nearly."', Sieve.VOCATIVE, "Felix"),
        ('Felix looked up. In came Nora. "Go."', Sieve.PARAGRAPH_FINAL, "Nora"),
        (EXCHANGE + '"Hurry."', Sieve.CONVERSATION, "Nora"),
        (EXCHANGE + 'The clock struck.\n\n"Hurry."', Sieve.LOOSE_CONVERSATION, "Nora"),
    ],
)
def test_each_sieve(text, sieve, mention):
    assert last_link(text) == (sieve, mention)


def test_a_quote_with_no_sign_gets_no_mention():
    assert last_link('"Go."') is None


def test_the_subject_finder_can_be_replaced():
    text = 'Nora looked at Felix for a while and then said, "Go."'
    link = last_link(text, subject_of=lambda document, mentions, verb: mentions[-1])
    assert link == (Sieve.DEPENDENCY, "Felix")
