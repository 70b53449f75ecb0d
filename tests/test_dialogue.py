from dataclasses import replace

from kowairo.dialogue import conversations, ties

from . import story


def test_chapters_and_long_narration_end_a_conversation():
    assert conversations(story.analysis()) == [range(5), range(5, 10)]
    paused = story.SOURCE.replace("“{tom?:Ask", "It rained. " * 100 + "\n\n“{tom?:Ask")
    assert conversations(story.analysis(paused)) == [range(3), range(3, 5), range(5, 10)]
    assert conversations(story.analysis("# One\n\nNobody spoke.")) == []


def test_a_line_with_no_addressee_goes_to_the_neighbouring_turn():
    analysis = story.analysis()
    bare = replace(analysis, quotes=tuple(replace(q, addressee=None) for q in analysis.quotes))
    assert ties(bare) == {
        ("nora", "tom"): 3,
        ("tom", "nora"): 2,
        ("miss-vale", "tom"): 1,
        ("tom", "miss-vale"): 3,
    }
