import json
import math
import subprocess
import sys
from dataclasses import replace

import pytest

from kowairo import KowairoError, save, similar_characters
from kowairo.analysis import Character
from kowairo.analysis.voices import Voice, VoiceSheet
from kowairo.cli import main
from kowairo.voices.similar import typical_lines

from .. import story

SHEET = VoiceSheet(first_person="私", second_person="あなた", politeness=0.5, endings=())
# An id, a name, the angle of the embedding, and the number of lines.
PEOPLE = [
    ("nora", "Nora", 0, 30),
    ("tom", "Tom", 0.9, 30),
    ("ann", "Ann", 0.5, 12),
    ("cook-1", "the cook (chapter 1)", 0.7, 12),
    ("cook-2", "the cook (chapter 2)", 0.6, 11),
    ("man", "the man", 0.3, 12),
    ("her", "her", 0.2, 12),
    ("bob", "Bob", 0.1, 1),
]


def book(people=PEOPLE):
    cast = [
        Character(
            id=id, name=name, voice=Voice(embedding=(math.cos(angle), math.sin(angle)), ja=SHEET)
        )
        for id, name, angle, _ in people
    ]
    lines = [f"“{{{id}:This is line {n}.}}”" for id, *_, count in people for n in range(count)]
    return story.analysis("\n\n".join(["# One", *lines]), [*cast, Character(id="x", name="Rex")])


def test_neighbours_are_people_the_nearest_first():
    found = similar_characters(book(), "nora")
    assert [(one.id, one.lines) for one in found] == [("ann", 12), ("cook-1", 12), ("tom", 30)]
    assert found[0].likeness == pytest.approx(math.cos(0.5))


def test_minor_characters_are_listed_on_request_or_for_want_of_others():
    found = similar_characters(book(), "Nora", minor=True, count=2)
    assert [one.id for one in found] == ["bob", "her"]
    assert [one.id for one in similar_characters(book([PEOPLE[0], PEOPLE[-1]]), "Nora")] == ["bob"]


def test_an_analysis_without_voices_is_given_them():
    assert [one.id for one in similar_characters(story.analysis(), "Nora")] == ["tom"]


def test_a_typical_line_has_the_speakers_own_words_and_is_surely_theirs():
    source = """# One

“{tom:We shall go down to the harbour in the morning.}”

“{tom:Pickles, pickles, pickles, and more pickles.}”

“{tom?:Aye, mate, I reckon so, aye, mate, that it will.}”

“{tom:Aye, mate, and I reckon that it will rain.}”

“{nora:We shall go down to the town in the evening.}”

“{miss-vale:%s}”""" % ("Count the buoys and " * 20)
    typical = typical_lines(story.analysis(source))
    assert typical["tom"] == "Aye, mate, and I reckon that it will rain."
    assert typical["miss-vale"].endswith("and…") and len(typical["miss-vale"]) <= 121


@pytest.mark.parametrize(
    ("name", "count", "message"),
    [("Rex", 5, "never speaks"), ("Zed", 5, "Nobody in this book"), ("Nora", 0, "1 or more")],
)
def test_mistakes_are_named(name, count, message):
    with pytest.raises(KowairoError, match=message):
        similar_characters(book(), name, count=count)


def test_the_command(tmp_path, capsys):
    save(replace(book(), author="A. Writer"), path := tmp_path / "book.json")
    assert main(["similar", str(path), "Nora"]) == 0
    assert capsys.readouterr().out.splitlines()[2].split()[:3] == ["0.878", "Ann", "12"]
    assert main(["similar", str(path), "Nora", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)[0]["author"] == "A. Writer"
    assert main(["similar", str(path), "Nora", "--other-books"]) == 1
    assert "--library" in capsys.readouterr().err


def test_only_a_library_needs_the_extra(tmp_path):
    save(book(), tmp_path / "book.json")
    script = """
import sys
sys.modules.update(distributed=None, pyarrow=None)
from kowairo import *
from kowairo.cli import main
similar = ["similar", "book.json", "Nora"]
print(main(similar), main([*similar, "--library", "."]), main(["library", ".", "-o", "out"]))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, encoding="utf-8"
    )
    assert done.stdout.endswith("0 1 1\n")
    assert done.stderr.count("pip install '.[library]'") == 2


def test_a_typical_line_drops_the_comma_before_its_tag():
    analysis = story.analysis("# One\n\n“{tom:A hundred and twelve,}” said Tom.")
    assert typical_lines(analysis) == {"tom": "A hundred and twelve."}
