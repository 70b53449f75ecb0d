"""One book, one draft and one cast, saved in the ways that people save them."""

import json
import re
import textwrap
import unicodedata
from pathlib import Path

import pytest

import kowairo
from kowairo import KowairoError, readers
from kowairo.cast.castfile import load_cast
from kowairo.export.ssml import read_voices
from kowairo.translation import glossary

EXAMPLES = Path(__file__).parents[1] / "examples"


def paragraphs_of(name):
    text = (EXAMPLES / name).read_text("utf-8")
    return [" ".join(paragraph.split()) for paragraph in re.split(r"\n\n+", text.strip())]


def typeset(text):
    text = re.sub(r'(^| )"', r"\1“", text).replace('"', "”").replace("'", "’")
    return text.replace("Nora", "Renée")


ENGLISH = [typeset(paragraph) for paragraph in paragraphs_of("the-lantern.txt")]
JAPANESE = paragraphs_of("the-lantern.draft.ja.txt")
BOOK, DRAFT = "\n\n".join(ENGLISH) + "\n", "\n\n".join(JAPANESE) + "\n"


def wrapped(paragraphs, width, indent=""):
    return [textwrap.fill(paragraph, width, initial_indent=indent) for paragraph in paragraphs]


def savings(text):
    return {
        "CRLF": text.replace("\n", "\r\n").encode(),
        "CR": text.replace("\n", "\r").encode(),
        "byte-order mark": text.encode("utf-8-sig"),
        "UTF-16": text.replace("\n", "\r\n").encode("utf-16"),
        "UTF-16 with no mark": text.encode("utf-16-be"),
        "decomposed": unicodedata.normalize("NFD", text).encode(),
        "trailing spaces": text.replace("\n", "  \n").encode(),
        "no blank lines": text.replace("\n\n", "\n").encode(),
    }


BOOKS = savings(BOOK) | {
    "Windows-1252": BOOK.encode("cp1252"),
    "Mac Roman": BOOK.encode("mac_roman"),
    "no-break spaces": BOOK.replace(" ", "\xa0").encode(),
    "two spaces": BOOK.replace(". ", ".  ").encode(),
    "wrapped": "\n\n".join(wrapped(ENGLISH, 70)).encode(),
    "wrapped, indents": "\n".join(wrapped(ENGLISH, 70, "    ")).encode(),
    "double-spaced": "\n\n".join(wrapped(ENGLISH, 70)).replace("\n", "\n\n").encode(),
    "tabs": ("\t" + "\n\t".join(ENGLISH)).encode(),
}
DRAFTS = savings(DRAFT) | {
    "Shift_JIS": DRAFT.replace("\n", "\r\n").encode("cp932"),
    "EUC-JP": DRAFT.encode("euc_jp"),
    "indents": "\n".join(p if p[0] == "「" else f"\u3000{p}" for p in JAPANESE).encode(),
    "wrapped": "\n\n".join(wrapped(JAPANESE, 35)).encode(),
}


def saved(folder, content, name="my 本 (1).TXT"):
    (folder / name).write_bytes(content)
    return folder / name


def plain(text):
    return unicodedata.normalize("NFC", "".join(text.split()))


def findings(analysis):
    cast = [(c.id, plain(c.name), c.gender, c.age) for c in analysis.characters]
    lines = [(plain(q.words(analysis.text)), q.speaker, q.addressee) for q in analysis.quotes]
    return cast, lines, len(analysis.chapters), len(analysis.paragraphs)


@pytest.fixture(scope="module")
def clean():
    return kowairo.analyze(readers.from_text(BOOK))


@pytest.fixture(scope="module")
def lantern():
    return kowairo.analyze(EXAMPLES / "the-lantern.txt")


@pytest.mark.parametrize("way", BOOKS)
def test_a_book_has_the_same_cast_and_speakers(tmp_path, clean, way):
    assert findings(kowairo.analyze(saved(tmp_path, BOOKS[way]))) == findings(clean)


def test_an_english_book_in_shift_jis(tmp_path):
    text = BOOK.replace("é", "e")
    path = saved(tmp_path, text.encode("cp932"))
    with pytest.raises(KowairoError, match="--encoding cp932"):
        readers.read(path)
    found = kowairo.analyze(readers.read(path, "cp932"))
    assert findings(found) == findings(kowairo.analyze(readers.from_text(text)))


@pytest.mark.parametrize("way", DRAFTS)
def test_a_draft_gets_the_same_changes(tmp_path, lantern, way):
    expected = kowairo.translate(lantern, draft=EXAMPLES / "the-lantern.draft.ja.txt")
    found = kowairo.translate(lantern, tmp_path / "out.txt", draft=saved(tmp_path, DRAFTS[way]))
    assert expected.changes
    assert any("not Unicode" in note for note in found.notes) == (way in ("Shift_JIS", "EUC-JP"))
    assert plain((tmp_path / "out.txt").read_text("utf-8")) == plain(expected.text)


@pytest.mark.parametrize(
    "content",
    [
        BOOK.encode() + b"Caf\xe9\n",
        DRAFT.encode().replace(b"\n", b"\xe9\n", 1),
        BOOK.encode().decode("cp1252", "replace").encode(),
    ],
    ids=["a stray byte", "a stray byte in Japanese", "encoded twice"],
)
def test_a_file_that_would_be_misread_is_refused(tmp_path, content):
    with pytest.raises(KowairoError, match="mixes two encodings"):
        readers.read(saved(tmp_path, content))


def test_verse_in_a_wrapped_draft_keeps_its_lines(tmp_path, lantern):
    verse = "潮は引き\n舟は戻る"
    draft = saved(tmp_path, DRAFTS["wrapped"] + f"\n\n{verse}".encode())
    book = kowairo.translate(lantern, draft=draft).draft
    assert [p.of(book.text) for p in book.paragraphs if "\n" in p.of(book.text)] == [verse]


def test_a_few_garbled_marks_do_not_cost_the_book():
    assert readers.from_text(BOOK.replace("“", "â€œ", 2)).paragraphs


CAST = {"characters": [{"name": "Renée", "aliases": ["Sparrow"], "gender": "f", "age": "child"}]}
CAST_TEXT = json.dumps(CAST, indent=1, ensure_ascii=False)
CASTS = savings(CAST_TEXT) | {
    "Windows-1252": CAST_TEXT.encode("cp1252"),
    "capitals": CAST_TEXT.title().encode(),
    "stray spaces": re.sub(r'"(\w+)"', r'" \1 "', CAST_TEXT).encode(),
}


@pytest.mark.parametrize("way", CASTS)
def test_a_cast_file(tmp_path, way):
    [c] = load_cast(saved(tmp_path, CASTS[way]))
    found = c.id, plain(c.name), c.aliases, c.gender, c.age
    assert found == ("renee", "Renée", ("Sparrow",), "female", "child")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"characters": [\n{"name": "Nora"},\n]}', "line [23]"),
        ('{"characters": [{"name": "\\ud800"}]}', "not a cast file"),
        ("[" * 100_000, "not a cast file"),
    ],
    ids=["comma", "surrogate", "nesting"],
)
def test_a_broken_cast_file_is_named(tmp_path, text, cause):
    with pytest.raises(KowairoError, match=cause):
        load_cast(saved(tmp_path, text.encode()))


GLOSSARY = "English,Japanese,Notes\nRenée,ルネ,少女\n\nTregear,トレギア,\n"


@pytest.mark.parametrize("way", savings(GLOSSARY))
def test_a_glossary_from_a_spreadsheet(tmp_path, way):
    names = glossary.load(saved(tmp_path, savings(GLOSSARY)[way]))
    for text in ("Renée Tregear", unicodedata.normalize("NFD", "Renée Tregear")):
        found = [(entry.name, entry.spelling, entry.others) for entry in names.found_in(text)]
        assert found == [("Renée", "ルネ", ()), ("Tregear", "トレギア", ())]


def test_a_map_of_speech_engine_voices(tmp_path):
    path = saved(tmp_path, '{"Narrator ": " Ryan", "Renée": "Sonia"}'.encode("cp1252"))
    assert read_voices(path) == {"narrator": "Ryan", "renée": "Sonia"}


def test_revoicing_a_book_says_how_it_was_read(tmp_path, caplog):
    book = saved(tmp_path, f"{BOOK}\n\n[Illustration: A lamp.]\n".encode("cp1252"))
    kowairo.translate(book, draft=EXAMPLES / "the-lantern.draft.ja.txt")
    assert "read as cp1252" in caplog.text and "“[Illustration: A lamp.]”" in caplog.text
