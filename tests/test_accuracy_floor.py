"""Floors a little under the figures of docs/evaluation/speakers.md, on text not trained on."""

import pytest

import kowairo
from kowairo.evaluate.speakers import judge, summarise
from measures import quoteli3


@pytest.mark.parametrize("fast", [False, True])
def test_the_steppe(shared, fast):
    annotated = quoteli3.load(shared / "data" / "quoteli3" / "chekhov_steppe.xml")
    analysis = kowairo.analyze(annotated.book, fast=fast)
    figures = summarise([judge(annotated.as_novel("The Steppe"), analysis)])
    assert figures["found"] >= 98
    assert figures["right"] >= 79
