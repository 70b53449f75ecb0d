import pytest

from kowairo import KowairoError
from kowairo.book import Span
from measures import quoteli3
from measures.quoteli3 import score_clusters

XML = """<doc><characters/><text><chapter>It was late when they came to the door of the house.

<quote connection="m1" speaker="Nora">"Come in,"</quote> said <mention id="m1">Nora</mention>, \
<quote connection="m1" speaker="Nora">"and sit, <mention id="m2">Tom</mention>."</quote>

<quote connection="m2" speaker="Tom">"You said <quote connection="" speaker="Nora">'never'</quote>.

"And yet here I am."</quote></chapter></text></doc>"""


@pytest.fixture
def annotated(tmp_path):
    path = tmp_path / "story.xml"
    path.write_text(XML, encoding="utf-8")
    return quoteli3.load(path)


def test_gold_quotes_become_speeches_within_paragraphs(annotated):
    text = annotated.book.text
    assert [([s.of(text) for s in q.spans], q.continued) for q in annotated.quotes] == [
        (["Come in,", "and sit, Tom."], False),
        (["You said 'never'."], False),
        (["And yet here I am."], True),
    ]
    assert [g.mention and g.mention.of(text) for g in annotated.gold] == [
        "Nora",
        "Nora",
        "Tom",
        None,
    ]
    assert annotated.for_gold("abc") == ["a", "a", "b", "b"]


def test_mentions_are_scored_by_overlap(annotated):
    nora = annotated.gold[0].mention
    found = annotated.score_mentions([Span(nora.start - 5, nora.end), None, None])
    assert found.links == pytest.approx((100, 100 * 2 / 3))
    assert found.accuracy == 75
    assert annotated.score_mentions([nora] * 3).links.precision == 50


@pytest.mark.parametrize("content", ["not XML", "<doc><text>No speech.</text></doc>"])
def test_another_kind_of_file_is_refused(tmp_path, content):
    path = tmp_path / "other.xml"
    path.write_text(content, encoding="utf-8")
    with pytest.raises(KowairoError, match="is not"):
        quoteli3.load(path)


def test_every_quote_of_emma_is_scored(shared):
    emma = quoteli3.load(shared / "data" / "quoteli3" / "austen_emma.xml")
    assert len(emma.gold) == 772
    for gold, quote in zip(emma.gold, emma.for_gold(emma.quotes), strict=True):
        assert gold.span.start < quote.end and quote.start < gold.span.end
    together = score_clusters([gold.speaker for gold in emma.gold], [0] * 772)
    assert round(together.average_f1) == 44
