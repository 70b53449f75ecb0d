"""What a reader of some well-known books would check first."""

from collections import Counter
from functools import cache
from itertools import groupby

import pytest

import kowairo


@pytest.fixture(scope="module")
def book(shared):
    return cache(lambda name: kowairo.analyze(shared / "data" / "books" / name, fast=True))


def leads(analysis, count):
    return {character.name for character in analysis.characters[:count]}


def owner(analysis, alias):
    (found,) = (c.id for c in analysis.characters if alias in c.aliases)
    return found


def test_two_editions_have_the_same_main_cast(book):
    epub, text = book("alice_gutenberg.epub"), book("alice_gutenberg_single_straight.txt")
    assert leads(epub, 12) == leads(text, 12) >= {"Alice", "the Hatter", "the White Rabbit"}


def test_people_known_by_description(book):
    assert leads(book("wizard_of_oz.md"), 5) == {
        "Dorothy", "the Scarecrow", "the Tin Woodman", "the Cowardly Lion", "Oz",
    }  # fmt: skip


def test_two_narrators(book):
    island = book("treasure_island_standardebooks.epub")
    runs = [(who, len(list(run))) for who, run in groupby(c.narrator for c in island.chapters)]
    jim, doctor = owner(island, "Jim"), owner(island, "Livesey")
    assert runs == [(jim, 15), (doctor, 3), (jim, 16)]
    assert owner(island, "Silver") == owner(island, "Long John")


def test_a_narrator_who_steps_aside(book):
    study = book("study_in_scarlet_gutenberg.htm")
    runs = [who for who, _ in groupby(chapter.narrator for chapter in study.chapters)]
    assert runs[-3:] == [owner(study, "Watson"), None, owner(study, "Watson")]


def test_dash_dialogue_leaves_its_tags_out(book):
    portrait = book("portrait_joyce_dash.txt")
    assert len(portrait.quotes) > 1050
    assert not any(", said Stephen" in quote.words(portrait.text) for quote in portrait.quotes)
    assert len({owner(portrait, name) for name in ("Stephen", "Mr Dedalus", "Mrs Dedalus")}) == 3


def test_a_long_book_with_chapters_set_as_plays(book):
    whale = book("moby_dick_idpf.epub")
    assert {chapter.narrator for chapter in whale.chapters} == {owner(whale, "Ishmael"), None}
    labelled = Counter(quote.speaker for quote in whale.quotes if quote.label)
    assert labelled[owner(whale, "Tashtego")] > 0
