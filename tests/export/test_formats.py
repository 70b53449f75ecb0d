"""Each format, read back by a parser other than the one that wrote it."""

import csv
import io
import json
import os
from dataclasses import replace
from pathlib import Path

import networkx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from kowairo.analysis import Character
from kowairo.analysis.voices import VoiceCorrection
from kowairo.errors import KowairoError
from kowairo.export import FORMATS, render
from kowairo.voices.inference import give_voices
from kowairo.voices.overrides import override

from .. import story

STORY = story.analysis()
NASTY = "=<b>\"Tom\" & 'co'</b>\t\x0b\u2028]]>"
AWKWARD = story.analysis(
    story.SOURCE.replace("Ask the", f"{NASTY} . .\n. Ask the").replace("{tom", "{1-tom"),
    [Character(id=id, name=NASTY) for id in ("1-tom", "tom", "nora", "miss-vale")],
)
TEI = {"t": "http://www.tei-c.org/ns/1.0"}
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"


def letters(text):
    return "".join(filter(str.isalnum, text))


def json_lines(content):
    return [json.loads(line) for line in content.decode().splitlines()]


def table(content):
    rows = content.decode().splitlines()
    return list(csv.DictReader(rows, delimiter="\t", quoting=csv.QUOTE_NONE))


def ssml_roots(folder):
    return [etree.fromstring(folder[name]) for name in sorted(folder)]


def scripts(analysis):
    """Return all the words of each script."""
    creator = render(analysis, "audiobook-creator")["speaker_attributed_book.jsonl"]
    tei = etree.fromstring(render(analysis, "tei")).find("t:text", TEI)
    return [
        "".join(segment["text"] for segment in json_lines(render(analysis, "jsonl"))),
        "".join(line["text"] for line in json.loads(render(analysis, "alexandria"))),
        "".join(line["line"] for line in json_lines(creator)),
        "".join(t for root in ssml_roots(render(analysis, "ssml")) for t in root.itertext()),
        "".join(
            t
            for r in json_lines(render(analysis, "polly"))
            for t in etree.XML(r["Text"]).itertext()
        ),
        "".join(tei.itertext()),
        "".join(e.text for e in etree.XML(render(analysis, "xliff")).iterfind(".//{*}source")),
        "".join(row["word"] for row in table(render(analysis, "booknlp")["book.tokens"])),
    ]


WORDS = st.text("ab é語<&\"'“—.\n", min_size=1, max_size=12).map(
    lambda s: f"x{' '.join(s.split())}"
)
PARAGRAPHS = st.lists(
    WORDS | WORDS.map("“{{tom:{}}}”".format) | WORDS.map("{{?:{}}}".format), min_size=1
)


@given(st.lists(PARAGRAPHS.map(" ".join), min_size=1, max_size=5))
def test_scripts_hold_the_whole_story_once_in_order(paragraphs):
    analysis = story.analysis("\n\n".join(["# One", *paragraphs, "# Two", *paragraphs]))
    assert set(map(letters, scripts(analysis))) == {letters(analysis.text)}


def test_scripts_keep_markup_and_control_characters_as_text():
    assert set(map(letters, scripts(AWKWARD))) == {letters(AWKWARD.text)}


@pytest.mark.parametrize("to", sorted(FORMATS.keys() - {"chat"}))
def test_a_book_with_no_dialogue_exports(to):
    assert render(story.analysis("# One\n\nNobody spoke.", cast=()), to)


def test_a_speaker_who_is_not_in_the_cast_is_named():
    with pytest.raises(KowairoError, match="'tom', which is no character's id"):
        render(replace(STORY, characters=STORY.characters[1:]), "alexandria")


def test_jsonl_segments_tile_the_story():
    segments = json_lines(render(STORY, "jsonl"))
    assert "".join(segment["text"] for segment in segments) == STORY.text
    assert all(s["text"] == STORY.text[s["start"] : s["end"]] for s in segments)
    speech = [(s["speaker"], s["chapter"], s["text"]) for s in segments if s["kind"] == "speech"]
    assert speech[0] == ("nora", 0, "You are late,")
    assert speech[-1] == (None, 1, "Mind the step!")


def test_jsonl_leaves_out_what_is_not_story():
    licensed = replace(STORY, text=STORY.text + "A licence.\n")
    assert json_lines(render(licensed, "jsonl"))[-1]["end"] == STORY.chapters[-1].span.end


def test_csv_has_a_row_a_quote_and_no_formulas():
    content = render(AWKWARD, "csv")
    assert content.startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    assert len(rows) == len(AWKWARD.quotes)
    assert rows[0]["text"] == "You are late, and you have brought the wrong rope."
    assert rows[3]["text"].startswith("'=<b>") and rows[3]["speaker"].startswith("'=<b>")
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())


@pytest.mark.parametrize("analysis", [STORY, AWKWARD])
def test_tei_pointers_resolve_and_parts_are_chained(analysis):
    root = etree.fromstring(render(analysis, "tei"))
    pointers = root.xpath("//@who | //@toWhom | //@next | //@prev")
    assert {pointer[1:] for pointer in pointers} <= set(root.xpath("//@xml:id"))
    said = {element.get(XML_ID): element for element in root.iterfind(".//t:said", TEI)}
    chained = [said[e.get("next")[1:]].text[:6] for e in said.values() if e.get("next")]
    assert chained == ["and yo", "Father"]
    assert len(root.findall(".//t:listPerson/t:person", TEI)) == len(analysis.characters)


@pytest.mark.skipif("KOWAIRO_SCHEMAS" not in os.environ, reason="see docs/export.md")
@pytest.mark.parametrize(
    ("to", "name"),
    [
        ("tei", "tei_all.rng"),
        ("gexf", "gexf.xsd"),
        ("graphml", "graphml.xsd"),
        ("xliff", "xliff-core-1.2-strict.xsd"),
    ],
)
def test_xml_is_valid(to, name):
    kind = etree.RelaxNG if name.endswith("rng") else etree.XMLSchema
    schema = kind(file=Path(os.environ["KOWAIRO_SCHEMAS"], name))
    for analysis in (STORY, AWKWARD, story.analysis("# One\n\nNobody spoke.", cast=())):
        assert schema.validate(etree.fromstring(render(analysis, to))), schema.error_log


@pytest.mark.parametrize("to", ["gexf", "graphml"])
def test_networks_say_who_speaks_to_whom(to):
    read = getattr(networkx, f"read_{to}")
    graph = read(io.BytesIO(render(STORY, to)))
    edges = {("tom", "nora", 5), ("nora", "tom", 3), ("miss-vale", "tom", 1)}
    assert set(graph.edges(data="weight")) == edges
    assert graph.nodes["tom"] == {"label": "Tom", "gender": "male", "lines": 5}
    assert read(io.BytesIO(render(AWKWARD, to))).nodes["nora"]["label"].startswith(NASTY[:20])


def test_tables_number_chapters_as_the_book_does():
    analysis = story.analysis("# Letter 1\n\n“{tom:No.}”\n\n# Chapter VIII\n\n“{nora:Yes.}”")
    rows = csv.DictReader(render(analysis, "csv").decode("utf-8-sig").splitlines())
    found = [(row["chapter"], row["chapter_title"], row["chapter_index"]) for row in rows]
    assert found == [("", "Letter 1", "0"), ("8", "Chapter VIII", "1")]
    assert etree.XML(render(analysis, "tei")).xpath("//t:div/@n", namespaces=TEI) == ["8"]


def test_chat_has_no_comma_from_a_tag():
    source = "# One\n\n“{nora:How old,}” she said.\n\n“{tom:Twelve,}” he said. “{+:You know.}”"
    [chat] = json_lines(render(story.analysis(source), "chat", character="Tom"))
    assert [message["content"] for message in chat["messages"]] == ["How old.", "Twelve. You know."]


def test_xliff_notes_give_the_speaker_and_the_voice():
    settings = VoiceCorrection(character="nora", toward="tom", first_person="あたし", suffix="君")
    analysis = override(give_voices(STORY), [settings])
    units = etree.fromstring(render(analysis, "xliff")).findall(".//{*}trans-unit")
    assert units[0].get("restype") == "heading" and len(units[1]) == 1
    source, speaker, voice = units[2]
    assert source.text.startswith("“You are late,” said Nora")
    assert (speaker.get("from"), speaker.text) == ("speaker", "Nora to Tom")
    assert "first person あたし" in voice.text and "君 after the listener's name" in voice.text
    assert units[3][1].text == "Tom to Nora (doubtful)"
    assert [note.text for note in units[-1][1:]] == ["an unknown speaker"]


def test_xliff_notes_name_a_narrator_only_where_they_say_i():
    analysis = story.analysis("# One\n\nI ran.\n\n“{nora:I see,}” she said.\n\n“{tom:No.}”")
    analysis = replace(analysis, chapters=(replace(analysis.chapters[0], narrator="tom"),))
    notes = etree.fromstring(render(analysis, "xliff")).xpath("//*[@from='speaker']/text()")
    assert notes == ["Tom, narrating", "Nora to Tom", "Tom to Nora"]


def test_chat_alternates_and_merges_turns():
    first, second = (chat["messages"] for chat in json_lines(render(STORY, "chat")))
    assert [message["role"] for message in first] == ["user", "assistant"] * 2
    assert second[1]["content"].splitlines()[::2] == [
        "Yes.",
        "Father said that it was cheaper than church.",
    ]
    [chat] = json_lines(render(STORY, "chat", character="Nora"))
    assert chat["messages"][1] == {"role": "assistant", "content": "Then who took the long one?"}


@pytest.mark.parametrize("analysis", [STORY, AWKWARD])
def test_booknlp_tables_agree_with_the_text_and_each_other(analysis):
    folder = render(analysis, "booknlp")
    tokens, quotes = table(folder["book.tokens"]), table(folder["book.quotes"])
    assert {row.count(b"\t") for row in folder["book.tokens"].splitlines()} == {12}
    for number, token in enumerate(tokens):
        source = analysis.text[int(token["byte_onset"]) : int(token["byte_offset"])]
        assert (token["word"].split(), token["token_ID_within_document"]) == (
            source.split(),
            str(number),
        )
    for quote in quotes:
        inside = tokens[int(quote["quote_start"]) : int(quote["quote_end"]) + 1]
        assert quote["quote"] == " ".join(token["word"] for token in inside)
    assert quotes[0]["quote"] == "“ You are late , ”"
    assert quotes[-1]["char_id"] == "None"
    ids = {str(character["id"]) for character in json.loads(folder["book.book"])["characters"]}
    assert {quote["char_id"] for quote in quotes[:-1]} <= ids


def test_booknlp_entities_are_the_names_in_the_text():
    rows = table(render(STORY, "booknlp")["book.entities"])
    assert [(row["COREF"], row["prop"], row["text"]) for row in rows] == [
        ("2", "PROP", "Nora"),
        ("1", "NOM", "the deckhand"),
        *[("3", "PROP", "Miss Vale")] * 2,
        ("1", "PROP", "Tom"),
    ]


def test_booknlp_has_the_columns_of_real_output(shared):
    samples, folder = shared / "data/booknlp-files", render(STORY, "booknlp")
    for kind in ("tokens", "quotes", "entities"):
        [sample] = samples.glob(f"*.{kind}")
        # The samples come from a fork, which adds a column that BookNLP does not write.
        header = sample.read_bytes().splitlines()[0].removesuffix(b"\tinQuote")
        assert folder[f"book.{kind}"].splitlines()[0] == header
    [sample] = samples.glob("*.book")
    ours, theirs = (
        json.loads(b)["characters"][0] for b in (folder["book.book"], sample.read_bytes())
    )
    for part in (lambda c: c, lambda c: c["g"], lambda c: c["mentions"]):
        assert part(ours).keys() == part(theirs).keys()
