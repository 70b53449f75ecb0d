import csv
import io

import pytest

import kowairo
from kowairo.analysis.voices import VoiceCorrection
from kowairo.cli import main
from kowairo.voices.file import read_voices
from kowairo.voices.listing import as_spreadsheet
from kowairo.voices.overrides import override

from .test_sheets import voiced

SET = (
    VoiceCorrection(character="tom", role="rough", politeness=0.4, endings=("ぜ", "な")),
    VoiceCorrection(character="tom", toward="nora", suffix="", calls="姉ちゃん"),
    VoiceCorrection(character="tom", from_chapter="2", first_person="俺"),
)


def rows_of(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


def test_guesses_go_out_with_samples_and_set_nothing_until_they_are_edited(tmp_path):
    book, sheet = tmp_path / "ferry.json", tmp_path / "voices.csv"
    kowairo.save(voiced(), book)
    assert main(["voices", str(book), "--starter", str(sheet)]) == 0
    own, to_nora = rows_of(sheet)[:2]
    assert (own["speaker"], own["first person"], to_nora["listener"]) == ("Tom", "僕?", "Nora")
    assert own["sample in english"] and to_nora["sample in japanese"].startswith("私は")
    assert read_voices(sheet, voiced()).corrections == ()
    # As a Japanese Excel saves it.
    sheet.write_bytes(sheet.read_text("utf-8-sig").replace("僕?", "俺", 1).encode("cp932"))
    expected = VoiceCorrection(character="tom", first_person="俺")
    assert read_voices(sheet, voiced()).corrections == (expected,)


def test_settings_come_back_as_they_went(tmp_path):
    analysis = override(voiced(), SET)
    (tmp_path / "v.csv").write_bytes(as_spreadsheet(analysis, kowairo.voice_sheets(analysis)))
    assert read_voices(tmp_path / "v.csv", voiced()).corrections == SET


@pytest.mark.parametrize("delimiter", ",;\t")
def test_columns_go_by_their_headings(tmp_path, delimiter):
    text = "Notes,Role,Speaker\nask the editor,老人,the deckhand\n".replace(",", delimiter)
    (tmp_path / "v.csv").write_text(text, "utf-8")
    [correction] = read_voices(tmp_path / "v.csv", voiced()).corrections
    assert correction == VoiceCorrection(character="tom", role="elder")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Tom,elder", "one column named speaker"),
        ("speaker,role,role\nTom,boy,elder", "two columns are named role"),
        ("speaker,first person\nTom,??", "save it as CSV UTF-8"),
        ("speaker,role\n,elder", "names no speaker"),
        ("speaker,role\nTom,pirate", "role cannot be “pirate”"),
        ('speaker,role\n"Tom" x,elder', "line 2"),
    ],
)
def test_a_mistake_gets_one_sentence(tmp_path, text, message):
    (tmp_path / "v.csv").write_text(text, "utf-8")
    with pytest.raises(kowairo.KowairoError, match=message):
        read_voices(tmp_path / "v.csv", voiced())


def test_a_name_is_no_formula_and_still_comes_back(tmp_path):
    analysis = voiced([kowairo.Character(id="tom", name="=Tom")])
    analysis = override(analysis, SET[:1])
    (tmp_path / "v.csv").write_bytes(
        as_spreadsheet(analysis, kowairo.voice_sheets(analysis, "tom"))
    )
    assert rows_of(tmp_path / "v.csv")[0]["speaker"] == "'=Tom"
    assert read_voices(tmp_path / "v.csv", analysis).corrections == SET[:1]


@pytest.mark.parametrize("chapter", ["2", "II", "Chapter 2", "chapter two", "第２章", "第二章"])
def test_a_chapter_is_named_as_either_book_numbers_it(tmp_path, chapter):
    (tmp_path / "v.csv").write_text(f"speaker,from chapter,first person\nTom,{chapter},俺", "utf-8")
    assert read_voices(tmp_path / "v.csv", voiced()).corrections == SET[2:]


@pytest.mark.parametrize(
    ("heading", "message"),
    [('from."第九十章"', "no chapter '第九十章'"), ('from."2".toward."Nora"', "chapter goes last")],
)
def test_a_chapter_that_is_set_wrongly_is_explained(tmp_path, heading, message):
    (tmp_path / "v.toml").write_text(f'["Tom".{heading}]\nrole = "elder"', "utf-8")
    with pytest.raises(kowairo.KowairoError, match=message):
        read_voices(tmp_path / "v.toml", voiced())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("v.txt", "speaker\tendings\r\nTom\tかい\r\n".encode("utf-16")),
        ("v.csv", "sep=;\r\nspeaker;endings\r\nTom;かい\r\n".encode()),
        ("v.csv", "speaker,endings\r\nTom,かい？\r\n".encode()),
    ],
)
def test_a_sheet_is_read_however_excel_saved_it(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    [correction] = read_voices(tmp_path / name, voiced()).corrections
    assert correction == VoiceCorrection(character="tom", endings=("かい",))


def test_a_workbook_is_refused_with_the_remedy(tmp_path):
    with pytest.raises(kowairo.KowairoError, match="save its sheet as CSV"):
        read_voices(tmp_path / "v.xlsx", voiced())


def test_a_starter_is_in_the_format_that_its_name_says(tmp_path, capsys):
    kowairo.save(voiced(), book := tmp_path / "ferry.json")
    assert main(["voices", str(book), "--starter", str(sheet := tmp_path / "v.tsv")]) == 0
    assert sheet.read_text("utf-8-sig").startswith("speaker\tlistener\t")
    assert read_voices(sheet, voiced()).corrections == ()
    assert main(["voices", str(book), "--starter", str(tmp_path / "v.xlsx")]) == 1
    assert "must end in .csv" in capsys.readouterr().err and not (tmp_path / "v.xlsx").exists()
