"""Word with tracked changes, XLIFF that comes back, and EPUB with pictures and emphasis."""

import base64
import re
import shutil
import subprocess
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from lxml import etree

import kowairo
from kowairo import KowairoError, readers

from .. import drafted
from .test_outputs import epubcheck

W = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
RUBY = (
    "<w:r><w:ruby><w:rubyPr/><w:rt><w:r><w:t>わたし</w:t></w:r></w:rt>"
    "<w:rubyBase><w:r><w:t>私</w:t></w:r></w:rubyBase></w:ruby></w:r>"
)
THEIRS = '<w:ins w:id="7" w:author="Editor"><w:r><w:t>「私は庭で</w:t></w:r></w:ins>'


@pytest.fixture
def files(tmp_path):
    return drafted.write(tmp_path)


@pytest.fixture
def word(tmp_path):
    """The draft with bold speech, ruby, and an insertion that someone else has tracked."""
    document = docx.Document()
    for line in drafted.DRAFT.split():
        paragraph = document.add_paragraph(style="Heading 1" if line == "第二章" else "Quote")
        if "パン" in line:
            paragraph.add_run("「")
            paragraph._p.append(parse_xml(RUBY.replace("<w:r>", f"<w:r {nsdecls('w')}>", 1)))
        elif "庭で" in line:
            paragraph._p.append(parse_xml(THEIRS.replace("w:id", f"{nsdecls('w')} w:id")))
        rest = line[2:] if "パン" in line else line[5:] if "庭で" in line else line
        paragraph.add_run(rest).bold = "犬" in line
    document.save(tmp_path / "draft.docx")
    return tmp_path / "draft.docx"


def member(path, name):
    with zipfile.ZipFile(path) as archive:
        return etree.XML(archive.read(name))


@pytest.mark.parametrize("is_word", [True, False])
def test_word_tracks_each_change_and_explains_it(files, word, tmp_path, is_word):
    output = tmp_path / "out.docx"
    done = kowairo.translate(files[0], output, draft=word if is_word else files[1])
    body = member(output, "word/document.xml")
    assert not any("formatting" in note for note in done.notes)
    assert readers.read(output).text.split() == done.text.split()
    rejected = "//w:t[not(ancestor::w:ins[@w:author='Kowairo'])]|//w:delText"
    nodes = body.xpath(f"({rejected})[not(ancestor::w:rt)]", namespaces=W)
    assert "".join(node.text for node in nodes) == "".join(drafted.DRAFT.split())
    assert not body.xpath("//w:ins//w:ins", namespaces=W)
    ids = body.xpath("//w:ins/@w:id|//w:del/@w:id", namespaces=W)
    assert len(ids) == len(set(ids))
    comments = [comment.text for comment in docx.Document(output).comments]
    assert len(comments) == len(body.xpath("//w:commentReference", namespaces=W)) >= 7
    assert "私 → あたし" in comments[0] and "you have set あたし" in comments[0]
    assert (
        bool(body.xpath("//w:ins/w:r[w:rPr/w:b[not(@w:val)]][w:t='僕']", namespaces=W)) == is_word
    )


def test_a_clean_word_file_has_no_revisions(files, tmp_path):
    kowairo.translate(files[0], tmp_path / "out.docx", draft=files[1], clean=True)
    assert "「あたしは知っています」" in [
        p.text for p in docx.Document(tmp_path / "out.docx").paragraphs
    ]


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice on PATH")
def test_libreoffice_reads_the_changes_and_the_comments(files, word, tmp_path):
    kowairo.translate(files[0], tmp_path / "out.docx", draft=word)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "fodt", "out.docx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    root = etree.parse(tmp_path / "out.fodt")
    ours = "//*[local-name()='{}'][.//*[local-name()='creator']='Kowairo']"
    assert all(
        len(root.xpath(ours.format(n))) >= 7 for n in ("insertion", "deletion", "annotation")
    )


def test_xliff_keeps_the_draft_as_an_alternative(files, tmp_path):
    kowairo.translate(files[0], tmp_path / "out.xlf", draft=files[1])
    units = etree.parse(tmp_path / "out.xlf").findall(".//{*}trans-unit")
    unit = next(unit for unit in units if "bread" in unit.findtext("{*}source"))
    assert unit.findtext("{*}target").startswith("「あたしは")
    assert unit.findtext("{*}alt-trans/{*}target").startswith("「私は")


def test_xliff_2_is_read_and_an_untranslated_file_is_refused(tmp_path):
    path = tmp_path / "back.xlf"
    unit = "<unit><segment><source>A.</source>{}</segment></unit>"
    frame = '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0"><file>{}</file></xliff>'
    path.write_text(frame.format(unit.format("<target>雨が<pc>降った</pc>。</target>")), "utf-8")
    assert readers.read(path).text == "雨が降った。\n"
    path.write_text(frame.format(unit.format("")), "utf-8")
    with pytest.raises(KowairoError, match="no translation in it"):
        readers.read(path)


def test_a_vertical_epub_has_the_books_pictures_and_the_emphasis(tmp_path):
    english = re.sub(r"\{\w+:|\}", "", drafted.ENGLISH)
    english = english.replace("Tom opened", "![A door](door.png)\n\nTom opened")
    english = english.replace("In winter", "![Snow](door.png)\n\nIn winter")
    night = "Night came, and the moon shone on the water."
    (tmp_path / "ferry.md").write_text(english.replace(night, f"*{night}*"), "utf-8")
    (tmp_path / "door.png").write_bytes(PNG)
    draft = drafted.DRAFT.replace("冷たかった", "**冷たかった**").replace("一時間", "12時間")
    (tmp_path / "draft.md").write_text(draft, "utf-8")
    output = tmp_path / "out.epub"
    kowairo.translate(tmp_path / "ferry.md", output, draft=tmp_path / "draft.md", vertical=True)
    page = member(output, "EPUB/part-001.xhtml")
    [figure] = page.findall(".//{*}figure")
    assert figure[0].get("alt") == "A door" and figure.getnext().text.startswith("トムは扉")
    assert [em.text for em in page.iter("{*}em")] == [
        "冷たかった",
        "夜が来て、月が水の上に輝いた。",
    ]
    assert page.findtext(".//{*}span[@class='upright']") == "12"
    spine = member(output, "EPUB/package.opf").find("{*}spine")
    assert spine.get("page-progression-direction") == "rtl"
    epubcheck(output)


def test_an_epub_stresses_the_word_that_the_english_does(tmp_path):
    english = drafted.ENGLISH.replace("I lost", "_I_ lost").replace("black dog", "black _dog_")
    kowairo.save(drafted.analysis(english.replace("ship", "_Ship_")), tmp_path / "ferry.json")
    (draft := tmp_path / "draft.txt").write_text(drafted.DRAFT, "utf-8")
    kowairo.translate(tmp_path / "ferry.json", output := tmp_path / "out.epub", draft=draft)
    assert [em.text for em in member(output, "EPUB/part-001.xhtml").iter("{*}em")] == ["犬", "僕"]
