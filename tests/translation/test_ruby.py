"""A draft's ruby and emphasis, from each format that can hold them into each other."""

import shutil
import subprocess
import zipfile
from dataclasses import replace

import pytest

from kowairo import readers
from kowairo.translation import outputs
from kowairo.translation.outputs import Options

from .. import story
from .test_outputs import epubcheck, translated

DRAFT = (
    "第一章《だいいっしょう》［＃「第一章」は中見出し］\n「私《わたし》は遅《おく》れた」\n"
    "　冷たい｜五月雨《さみだれ》が𠮟《しか》るように｜ザッと《・・》"
    "降った［＃「降った」に傍点］。\n「はい」\n"
)
RUBY = [("第一章", "だいいっしょう"), ("私", "わたし"), ("遅", "おく")]
RUBY += [("五月雨", "さみだれ"), ("𠮟", "しか"), ("ザッと", "・・")]
SUFFIXES = [".txt", ".md", ".docx", ".epub", ".xlf"]


def ruby_of(book):
    return [(span.of(book.text), reading) for span, reading in book.ruby]


def saved(tmp_path, suffix, text=DRAFT):
    unchanged = replace(translated(readers.from_text(text)), changes=())
    outputs.write(unchanged, path := tmp_path / f"draft{suffix}")
    return path


@pytest.mark.parametrize("source", SUFFIXES)
@pytest.mark.parametrize(("target", "clean"), [*((s, True) for s in SUFFIXES), (".docx", False)])
def test_ruby_is_kept_but_over_a_word_that_is_replaced(tmp_path, source, target, clean):
    draft = readers.read(path := saved(tmp_path, source))
    assert ruby_of(draft) == RUBY
    done = outputs.write(translated(draft), tmp_path / f"out{target}", Options(path, clean=clean))
    book = readers.read(tmp_path / f"out{target}")
    assert not done.notes and book.text.split() == done.text.split()
    assert ruby_of(book) == RUBY[:1] + RUBY[2:]


@pytest.mark.parametrize("suffix", [".md", ".docx", ".epub"])
def test_the_drafts_emphasis_is_kept(tmp_path, suffix):
    book = readers.read(saved(tmp_path, suffix))
    assert [span.of(book.text) for span in book.emphasis] == ["降った"]


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        ("来ます", "来た", [("来", "き"), ("雨", "あめ")]),
        ("来ます", "来る", [("雨", "あめ")]),
        ("ます", "ない", [("雨", "あめ")]),
        ("雨", "雨だ", [("来", "き"), ("雨", "あめ")]),
    ],
)
@pytest.mark.parametrize(
    ("suffix", "clean"), [(".txt", True), (".md", True), (".docx", True), (".docx", False)]
)
def test_a_stem_keeps_its_ruby_while_it_sounds_the_same(tmp_path, suffix, clean, old, new, kept):
    path = saved(tmp_path, suffix, "「私は遅れた」\n「来《き》ます。雨《あめ》」\n「はい」\n")
    translation = translated(draft := readers.read(path))
    change = replace(translation.changes[0], span=story.span_of(draft, old), new=new)
    output = tmp_path / f"out{suffix}"
    done = outputs.write(
        replace(translation, changes=(change,)), output, Options(path, clean=clean)
    )
    assert not done.notes and ruby_of(readers.read(output)) == kept


@pytest.mark.parametrize(
    "markup",
    [
        "<ruby>漢<rt>かん</rt>字<rt>じ</rt></ruby>",
        "<ruby><rb>漢</rb><rp>（</rp><rt>かん</rt><rp>）</rp></ruby>\n<ruby>字<rt>じ</rt></ruby>",
        "<em><ruby>\n 漢<rt>かん</rt>\n 字<rt>じ</rt></ruby></em>",
    ],
)
def test_html_ruby_is_read_in_each_of_its_forms(tmp_path, markup):
    page = f"<html><body><div>「はい」<br><br>　これは\n{markup}である。</div>"
    (tmp_path / "draft.html").write_text(page, "utf-8")
    assert ruby_of(readers.read(tmp_path / "draft.html")) == [("漢", "かん"), ("字", "じ")]


def test_a_reading_stays_text(tmp_path):
    text = DRAFT.replace("・・", "<b>&*x*")
    for suffix in SUFFIXES:
        assert ruby_of(readers.read(saved(tmp_path, suffix, text)))[-1] == ("ザッと", "<b>&*x*")


def test_an_epub_with_ruby_is_valid(tmp_path):
    epubcheck(saved(tmp_path, ".epub"))


def test_a_word_processor_reads_the_ruby(tmp_path):
    program = shutil.which("soffice") or pytest.skip("needs LibreOffice on PATH")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [program, profile, "--headless", "--convert-to", "odt", saved(tmp_path, ".docx")]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    with zipfile.ZipFile(tmp_path / "draft.odt") as archive:
        assert ">さみだれ</text:ruby-text>" in archive.read("content.xml").decode()
