from dataclasses import replace
from pathlib import Path

import pytest

from kowairo import KowairoError, analyze
from kowairo.analysis import Character
from kowairo.evaluate import keys
from kowairo.evaluate.speakers import judge
from kowairo.readers import from_text

TEXT = "\n\n".join(f'"Line {n}, I think," said {("Nora", "Hugh")[n % 2]}.' for n in range(24))


def key_of(text):
    letters, _ = keys.letters_of(text)
    spans = []
    for n in range(24):
        words = f"Line{n}Ithink"
        at = letters.index(words)
        spans.append(
            keys.KeyedSpan(at, len(words), keys.checksum(letters, at, len(words)), "nh"[n % 2])
        )
    cast = (
        keys.KeyedCharacter(id="n", name="Nora", aliases=(), gender="female", age="child"),
        keys.KeyedCharacter(id="h", name="Hugh", aliases=(), gender="male", age="unknown"),
    )
    return keys.Key(work="own/story.txt", characters=cast, spans=tuple(spans))


def test_spans_are_found_again_in_another_layout():
    other = "A preface.\n\n" + TEXT.replace('"', "“", 1).replace(", I", ",\nI")
    spans = key_of(TEXT).novel(other).spans
    assert [" ".join(gold.span.of(other).split()) for gold in spans] == [
        f"Line {n}, I think" for n in range(24)
    ]


def test_a_text_that_lacks_a_span_is_refused():
    with pytest.raises(KowairoError, match="lacks the speech"):
        key_of(TEXT).novel(TEXT.replace("Line 7", "Line seven"))


def test_a_main_character_is_wholly_right_only_if_listed_once_with_gender_and_age():
    novel = key_of(TEXT).novel(TEXT)
    nora = Character(id="nora", name="Nora", gender="female", age="child")
    cast = (nora, Character(id="hugh", name="Hugh", gender="male"), replace(nora, id="twin"))
    analysis = replace(analyze(from_text(TEXT)), characters=cast)

    def verdicts(analysis):
        return [v.wholly_right for v in keys.judge_cast(novel, analysis, judge(novel, analysis))]

    assert verdicts(analysis) == [True, True]
    grown = (replace(nora, age="adult"), *cast[1:])
    assert verdicts(replace(analysis, characters=grown)) == [False, True]
    split = (replace(analysis.quotes[0], speaker="twin"), *analysis.quotes[1:])
    assert verdicts(replace(analysis, quotes=split)) == [False, True]


def test_no_sealed_author_is_among_the_other_keys():
    folder = Path(__file__).parents[2] / "data" / "keys"
    sealed, training, development = (
        {key.work.split("__")[0] for key in keys.load(folder / f"{name}.jsonl")}
        for name in ("sealed", "training", "development")
    )
    assert len(sealed) == 11 and sealed.isdisjoint(training | development)
