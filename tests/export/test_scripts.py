"""The audiobook scripts, held to the rules of the tools that read them."""

import json
import re
from dataclasses import replace

import pytest
from lxml import etree

from kowairo import analyze
from kowairo.analysis import Character
from kowairo.book import Span
from kowairo.errors import KowairoError
from kowairo.export import render
from kowairo.readers import from_text

from .. import story
from .test_formats import AWKWARD, STORY, json_lines, letters, ssml_roots

LEADS = ("tom", "nora", "miss-vale")
SSML = {"s": "http://www.w3.org/2001/10/synthesis"}


def spoken(analysis, **options):
    entries = json.loads(render(analysis, "alexandria", **options))
    return [f"{entry['speaker']}: {entry['text']}" for entry in entries]


def creator(analysis, **options):
    folder = render(analysis, "audiobook-creator", **options)
    scores = json.loads(folder["character_gender_map.json"])["scores"]
    lines = json_lines(folder["speaker_attributed_book.jsonl"])
    return lines, {name: entry["gender_score"] for name, entry in scores.items()}


def told_by(teller, analysis):
    return replace(analysis, chapters=tuple(replace(c, narrator=teller) for c in analysis.chapters))


def test_alexandria_has_capital_names_and_no_marks():
    lines = [tuple(line.values()) for line in json.loads(render(STORY, "alexandria"))]
    assert lines[2:4] == [("NORA", "You are late,", ""), ("NARRATOR", "said Nora,", "")]
    assert ("MISS VALE", "Count the buoys with me,", "Whispered.") in lines
    assert lines[-1] == ("NARRATOR", "Mind the step!", "")


@pytest.mark.parametrize("marks", ["“{}”", "« {} »", "'{}'", "— {}", '"{}"', "「{}」"])
def test_audiobook_creator_gets_each_speech_in_one_pair_of_straight_marks(marks):
    speech = marks.format('{tom:Say "go" or “stay”,}')
    lines, _ = creator(story.analysis(f"# One\n\n{speech} he said."))
    assert lines[1:] == [
        {"speaker": "tom", "line": "\"Say 'go' or 'stay',\""},
        {"speaker": "narrator", "line": "he said."},
    ]


@pytest.mark.parametrize(
    "ages", [("adult",) * 3, ("child", "old", "adult"), ("old", "child", "child")]
)
@pytest.mark.parametrize(("gender", "leads"), [("male", 2), ("female", 3)])
def test_the_leads_have_different_voices_in_audiobook_creator(ages, gender, leads):
    cast = [Character(id=n, name=n, gender=gender, age=a) for n, a in zip(LEADS, ages, strict=True)]
    _, scores = creator(replace(STORY, characters=tuple(cast)))
    # Scores with the same letter are one Orpheus voice: with a male narrator, and with a female.
    for voices in ("abccadeffgh", "abcddeffggh"):
        assert len({voices[scores[name]] for name in ("narrator", *LEADS[:leads])}) == leads + 1
    assert all((scores[name] > 5) == (gender == "female") for name in LEADS)


def test_a_character_keeps_their_voice_whichever_chapters_are_chosen():
    lines, scores = creator(STORY, chapters="2")
    assert lines[0]["line"] == "The Crossing"
    assert "nora" not in scores and scores.items() < creator(STORY)[1].items()
    assert list(render(STORY, "ssml", chapters="2")) == ["002-001.ssml"]


def test_a_first_person_narrator_reads_their_own_narration():
    analysis = told_by("tom", story.analysis("# One\n\nI ran. “{tom:Wait!}” “{nora:No.}”"))
    assert spoken(analysis) == ["NARRATOR: One", "TOM: I ran.", "TOM: Wait!", "NORA: No."]
    assert spoken(analysis, one_narrator=True)[1:3] == ["NARRATOR: I ran.", "TOM: Wait!"]
    assert creator(analysis)[0][1] == {"speaker": "tom", "line": '"I ran."'}
    for voices, expected in (({"male": "M"}, ["N"]), ({"Tom": "T"}, ["N", "T", "N"])):
        [root] = ssml_roots(render(analysis, "ssml", voices={"Narrator": "N"} | voices))
        assert root.xpath("s:voice/@name", namespaces=SSML) == expected


@pytest.mark.parametrize("is_stored", [True, False])
def test_emphasis_is_kept_and_its_marks_are_not_read(is_stored):
    analysis = replace(STORY, emphasis=(story.span_of(STORY, "cheaper"),) * is_stored)
    entry = json.loads(render(analysis, "alexandria"))[-2]
    assert entry["text"] == "Father said that it was cheaper than church."
    assert entry["instruct"] == "Stress 'cheaper'."
    assert creator(analysis)[0][-2]["line"] == f'"{entry["text"]}"'
    assert b"was <emphasis>cheaper</emphasis> than" in render(analysis, "ssml")["002-001.ssml"]
    assert b">cheaper</prosody> than" in render(analysis, "polly")


@pytest.mark.parametrize("is_ornament", [True, False])
def test_a_scene_break_is_a_pause(is_ornament):
    analysis = story.analysis("# One\n\nIt rained.\n\n" + "o0o\n\n" * is_ornament + "It stopped.")
    start = story.span_of(analysis, "It stopped").start
    gap = story.span_of(analysis, "o0o") if is_ornament else Span(start, start)
    analysis = replace(analysis, scene_breaks=(gap,))
    _, before, after = json.loads(render(analysis, "alexandria"))
    assert before["pause_after"] == 1500 and before["instruct"] != after["instruct"]
    for markup in (render(analysis, "ssml")["001-001.ssml"], render(analysis, "polly")):
        assert re.search(rb"rained.</p><break [^>]*>\s*<p>It stopped", markup)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("“{tom:Go,}” he said.", ["TOM: Go."]),
        ("“{tom:Go,}” said Tom. “{+:Now.}”", ["TOM: Go. Now."]),
        ("“{tom:You,}” he said, “{+:are late.}”", ["TOM: You, are late."]),
        ("“{tom:Why?}” he asked. He sat down.", ["TOM: Why?", "NARRATOR: He sat down."]),
        ("Nora said, “{nora:Go.}”", ["NORA: Go."]),
        ("“{tom:Go,}” he said, and left.", ["TOM: Go,", "NARRATOR: he said, and left."]),
        ("“{tom:Go,}” he whispered.", ["TOM: Go,", "NARRATOR: he whispered."]),
        ("“{?:Go,}” he said.", ["NARRATOR: Go,", "NARRATOR: he said."]),
        ("He said.", ["NARRATOR: He said."]),
    ],
)
def test_only_bare_tags_are_dropped(source, expected):
    assert spoken(story.analysis(f"# One\n\n{source}"), drop_tags=True)[1:] == expected


def test_a_message_is_read_by_its_sender():
    analysis = story.analysis("# One\n\nNora: {nora:on my way}")
    labelled = replace(analysis.quotes[0], label=story.span_of(analysis, "Nora"))
    analysis = replace(analysis, quotes=(labelled,))
    assert spoken(analysis)[1:] == ["NARRATOR: Nora:", "NORA: on my way"]
    assert spoken(analysis, drop_tags=True)[1:] == ["NORA: on my way"]


def test_walk_ons_share_voices_but_not_with_those_they_talk_to():
    cast = [Character(id=name, name=name, gender="male") for name in "abcd"]
    source = "# One\n\n“{a:1}” “{a:2}”\n\n# Two\n\n“{b:3}” “{c:4}”\n\n# Three\n\n“{d:5}”"
    analysis = story.analysis(source, cast)
    analysis = replace(analysis, quotes=tuple(replace(q, addressee=None) for q in analysis.quotes))
    lines = [line for line in spoken(analysis, walk_ons=1) if "NARRATOR" not in line]
    assert lines == ["A: 1", "A: 2", "MAN 1: 3", "MAN 2: 4", "MAN 1: 5"]
    voices = {"narrator": "N", "male": "M", "man 2": "X", "d": "D"}
    requests = json_lines(render(analysis, "polly", walk_ons=1, voices=voices))
    assert "".join(request["VoiceId"] for request in requests) == "NMNMXND"


def test_namesakes_keep_separate_voices():
    assert len({line["speaker"] for line in json.loads(render(AWKWARD, "alexandria"))}) == 4


def test_ssml_takes_voices_by_name_then_gender():
    voices = {"narrator": "N", "female": "F", "miss vale": "V"}
    first, second = ssml_roots(render(STORY, "ssml", voices=voices))
    assert first.get("version") == "1.0"
    assert first.get("{http://www.w3.org/XML/1998/namespace}lang") == "en-US"
    assert first.xpath("s:voice/@name", namespaces=SSML)[:3] == ["N", "F", "N"]
    assert second.xpath("s:voice/@name", namespaces=SSML) == ["N", "V", "N"]


@pytest.mark.parametrize(
    ("voices", "cause"), [({"Tom": "T"}, "narrator"), ({"narrator": "N", "Tim": "T"}, "Tim")]
)
def test_ssml_refuses_a_mistaken_map(voices, cause):
    with pytest.raises(KowairoError, match=cause):
        render(STORY, "ssml", voices=voices)


@pytest.mark.parametrize(
    "long", ["It rained & hailed. " * 900, "y" * 9000, "雨" * 4000, "a< " * 3000], ids=len
)
@pytest.mark.parametrize("is_emphasised", [False, True])
def test_each_request_is_within_every_engines_limits(long, is_emphasised):
    chatter = ["“{tom:No.}” “{nora:Yes.}”"] * 60
    analysis = story.analysis("\n\n".join(["# One", *chatter, long.strip()]))
    analysis = replace(analysis, emphasis=analysis.paragraphs[-1:] * is_emphasised)
    folder = render(analysis, "ssml")
    assert 4000 < max(map(len, folder.values())) <= 5000
    assert max(map(len, ssml_roots(folder))) == 50
    requests = [etree.XML(request["Text"]) for request in json_lines(render(analysis, "polly"))]
    assert {element.tag for root in requests for element in root.iter()} <= {
        "speak",
        "p",
        "prosody",
    }
    assert max(len(etree.tostring(root, encoding=str)) for root in requests) <= 3000
    for roots in (ssml_roots(folder), requests):
        assert letters("".join(t for root in roots for t in root.itertext())) == letters(
            analysis.text
        )


def test_italics_over_two_paragraphs_leave_no_marks():
    analysis = analyze(from_text("_Dear Nora,\n\nCome to Mr. B____ at once._"), fast=True)
    texts = [entry["text"] for entry in json.loads(render(analysis, "alexandria"))]
    assert texts == ["Dear Nora,", "Come to Mr. B____ at once."]
