from kowairo.analysis import Analysis, Character, Quote
from kowairo.book import Span
from kowairo.corrections.edits import Assign, Merge
from kowairo.corrections.lines import assign
from kowairo.corrections.queue import suggested_merge


def test_a_doubtful_line_taken_from_a_lead_who_was_never_confirmed_suggests_a_merge():
    quotes = tuple(
        Quote(spans=(Span(at, at + 1),), speaker="mr-vale", confidence=0.95 if at else 0.4)
        for at in range(40)
    )
    cast = (Character(id="mr-vale", name="Mr. Vale"), Character(id="edwin", name="Edwin"))
    before = Analysis(text="x" * 40, chapters=(), paragraphs=(), characters=cast, quotes=quotes)
    edit = Assign([0], "edwin")
    after = assign(before, {0: "edwin"})
    assert suggested_merge(before, edit, after) == Merge(["mr-vale"], into="edwin")
    assert suggested_merge(before, edit, assign(after, {5: "mr-vale"})) is None
