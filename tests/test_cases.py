"""Small inputs, each of a kind that broke another tool, with the right answer beside it."""

import json
from pathlib import Path

import pytest

import kowairo

CASES = sorted(p for p in (Path(__file__).parent / "cases").iterdir() if p.suffix != ".json")


@pytest.mark.parametrize("fast", [False, True])
@pytest.mark.parametrize("path", CASES, ids=lambda path: path.name)
def test_case(path, fast):
    expected = json.loads(path.with_suffix(".expected.json").read_bytes())["quotes"]
    analysis = kowairo.analyze(path, fast=fast)
    names = {c.id: {c.name, *c.aliases} for c in analysis.characters} | {None: {None}}
    found = [(span, quote.speaker) for quote in analysis.quotes for span in quote.spans]
    assert [" ".join(span.of(analysis.text).split()) for span, _ in found] == [
        quote["text"] for quote in expected
    ]
    for (_, speaker), quote in zip(found, expected, strict=True):
        if "speaker" in quote:
            assert quote["speaker"] in names[speaker]
