import re
from pathlib import Path

import pytest

from kowairo import KowairoError, load
from kowairo.cli import main
from kowairo.readers import decoding, read, remarks
from kowairo.translation import glossary

TEXT = (Path(__file__).parents[2] / "examples" / "the-lantern.txt").read_text(encoding="utf-8")
TEXT = re.sub(r'"([^"]*)"', r"“\1”", TEXT).replace("Nora", "Renée")
POLISH = "“Where is Łucja?” asked Paweł.\n\n“In Łódź,” said the porter.\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "ascii"])
def test_unicode_needs_no_remark(read_file, encoding):
    book = read_file("a.txt", '"Go," said Nora.'.encode(encoding))
    assert (book.encoding, remarks(book)) == (None, [])


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman"])
def test_any_other_encoding_is_named(read_file, encoding):
    book = read_file("a.txt", TEXT.encode(encoding))
    assert (book.text, book.encoding) == (TEXT, encoding)
    assert f"read as {encoding}" in remarks(book)[0] and "--encoding" in remarks(book)[0]


def test_a_small_file_logs_its_encoding(tmp_path, caplog):
    (tmp_path / "cast.json").write_bytes('{"name": "Renée"}'.encode("cp1252"))
    assert decoding.read_json(tmp_path / "cast.json", dict, "JSON") == {"name": "Renée"}
    assert "cast.json is not Unicode, and was read as cp1252" in caplog.text


@pytest.mark.parametrize("spelling", ["私", "僕", "わ", "ノラ", "灯台", "エメラルドの都"])
def test_one_word_of_shift_jis(tmp_path, spelling):
    (tmp_path / "a.tsv").write_bytes(f"Nora\t{spelling}\n".encode("cp932"))
    assert [entry.spelling for entry in glossary.load(tmp_path / "a.tsv")] == [spelling]


@pytest.mark.parametrize(
    ("encoding", "cause"),
    [("klingon", "no encoding called"), ("hex", "no encoding"), ("utf-8", "not valid")],
)
def test_a_wrong_encoding_is_refused(tmp_path, encoding, cause):
    (tmp_path / "a.txt").write_bytes(POLISH.encode("cp1250"))
    with pytest.raises(KowairoError, match=cause):
        read(tmp_path / "a.txt", encoding)


def test_the_named_encoding_holds_until_the_file_is_unicode(tmp_path):
    book, output = tmp_path / "a.txt", tmp_path / "a.json"
    for saved_as, options in [("cp1250", ["--encoding", "cp1250"]), ("cp1250", []), ("utf-8", [])]:
        book.write_bytes(POLISH.encode(saved_as))
        assert main(["analyze", str(book), "-o", str(output), "--fast", *options]) == 0
        assert load(output).text == POLISH


@pytest.mark.parametrize("encoding", ["cp932", "euc-jp", "gb18030"])
def test_english_in_an_east_asian_encoding_is_never_misread(read_file, encoding):
    text = TEXT.replace("é", "e")
    try:
        assert read_file("a.txt", text.encode(encoding)).text == text
    except KowairoError as error:
        assert f"--encoding {encoding}" in str(error)
