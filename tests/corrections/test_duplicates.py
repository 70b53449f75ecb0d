import pytest

from kowairo.analysis import Analysis, Character, Quote
from kowairo.book import Span
from kowairo.corrections.edits import Assign, Distinguish, Merge
from kowairo.corrections.queue import suggested_merge


def suggestion(name, lines, line, *edits):
    """Give one of someone's lines, of which only the first is doubtful, to Edwin, who has 11."""
    quotes = tuple(
        Quote(spans=(Span(at, at + 1),), speaker=speaker, confidence=0.95 if at else 0.4)
        for at, speaker in enumerate(["other"] * lines + ["edwin"] * 11)
    )
    cast = (Character(id="other", name=name), Character(id="edwin", name="Edwin Vale"))
    before = Analysis(text="x" * 200, chapters=(), paragraphs=(), characters=cast, quotes=quotes)
    for edit in edits:
        before = edit.apply(before).analysis
    edit = Assign([line], "edwin")
    return suggested_merge(before, edit, edit.apply(before).analysis)


@pytest.mark.parametrize(
    ("name", "lines", "line", "merge"),
    [
        ("Ned", 8, 0, Merge(["other"], into="edwin")),
        ("the lodger", 149, 1, Merge(["other"], into="edwin")),
        ("Mr. Vale", 149, 1, Merge(["edwin"], into="other")),
        ("Mr. Vale", 149, 0, None),
        ("Mr. Pike", 149, 1, None),
    ],
)
def test_a_lead_is_taken_for_a_minor_speaker_only_on_good_evidence(name, lines, line, merge):
    assert suggestion(name, lines, line) == merge


@pytest.mark.parametrize("edit", [Assign([5], "Ned"), Distinguish("Edwin Vale", "Ned")])
def test_no_merge_is_suggested_once_the_user_has_said_who_someone_is(edit):
    assert suggestion("Ned", 8, 0, edit) is None
