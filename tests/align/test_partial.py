"""A draft of part of a book stays beside that part."""

from kowairo.align.records import Bead, gather


def test_unmatched_japanese_stands_beside_the_matched_text():
    beads = gather([(40, 1), (41, 2)], english=90, japanese=5)
    assert [b for b in beads if b.japanese and not b.english] == [
        Bead(range(40, 40), range(0, 1)),
        Bead(range(42, 42), range(3, 4)),
        Bead(range(42, 42), range(4, 5)),
    ]
    assert [b.english.start for b in beads if b.japanese] == [40, 40, 41, 42, 42]
    assert [n for bead in beads for n in bead.english] == list(range(90))
