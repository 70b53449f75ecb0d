"""Small inputs, each of a kind that broke another tool, with the right answer beside it.

An answer has any of these keys. A person matches by name or by alias.

- `quotes`: every span of speech in order, and its `speaker` where that is checked (null: nobody).
- `characters`: people who must be in the cast, each with a gender.
- `speakers`: every line is one of these people's.
- `story` and `not_story`: words that must, or must not, be in the story's paragraphs.
"""

import json
from pathlib import Path

import pytest

import kowairo

CASES = sorted(p for p in (Path(__file__).parent / "cases").iterdir() if p.suffix != ".json")


def one_line(text):
    return " ".join(text.split())


@pytest.mark.parametrize("fast", [False, True])
@pytest.mark.parametrize("path", CASES, ids=lambda path: path.name)
def test_case(path, fast):
    expected = json.loads(path.with_suffix(".expected.json").read_bytes())
    assert expected.keys() <= {"quotes", "characters", "speakers", "story", "not_story"}
    analysis = kowairo.analyze(path, fast=fast)
    text = analysis.text
    names = {c.id: {c.name, *c.aliases} for c in analysis.characters} | {None: {None}}
    found = [(span, names[quote.speaker]) for quote in analysis.quotes for span in quote.spans]
    if "quotes" in expected:
        quotes = expected["quotes"]
        assert [one_line(span.of(text)) for span, _ in found] == [q["text"] for q in quotes]
        for (_, speaker), quote in zip(found, quotes, strict=True):
            assert "speaker" not in quote or quote["speaker"] in speaker, quote
    for person in expected.get("characters", []):
        genders = [c.gender for c in analysis.characters if person["name"] in names[c.id]]
        assert genders == [person["gender"]], person
    if "speakers" in expected:
        assert found
        for span, speaker in found:
            assert speaker & set(expected["speakers"]), span.of(text)
    story = one_line(" ".join(paragraph.of(text) for paragraph in analysis.paragraphs))
    assert [words for words in expected.get("story", []) if words not in story] == []
    assert [words for words in expected.get("not_story", []) if words in story] == []
