"""Seeded random revisions of real books, in which the fate of every line is known."""

from collections import Counter
from pathlib import Path

import pytest
from revisions import outcomes

LANTERN = Path(__file__).parents[2] / "examples" / "the-lantern.txt"
BOOKS = ["wizard_of_oz.md", "treasure_island_standardebooks.epub", "alice_gutenberg.epub"]


def check(counts):
    assert counts["misplaced", False] == 0
    kept, lost = (sum(n for key, n in counts.items() if key[1] is held) for held in (True, False))
    assert kept > 50 * lost and counts["untouched", False] <= kept / 200


def test_revisions_of_a_short_story():
    check(sum((outcomes(LANTERN, seed, 0.2) for seed in range(20)), Counter()))


@pytest.mark.parametrize("name", BOOKS)
def test_revisions_of_a_novel(shared, name):
    check(outcomes(shared / "data" / "books" / name, seed=0, share=0.2))
