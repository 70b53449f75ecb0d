"""Each format, from a translation whose changes are known."""

import io
import os
import shutil
import subprocess
import zipfile
from dataclasses import replace
from pathlib import Path

import docx
import pytest
from lxml import etree, html
from markdown_it import MarkdownIt

from kowairo import readers
from kowairo.align.records import Bead
from kowairo.book import Span
from kowairo.revoice.records import Change, Flag
from kowairo.translation import layout, outputs
from kowairo.translation.outputs import Options
from kowairo.translation.records import Translation, Untranslated

from .. import story

MARKUP = "<b>&\x0b</b>]]>"
ENGLISH = story.analysis(
    f"# One\n\n“{{nora:I am late.}}”\n\nIt rained {MARKUP}.\n\n# Two\n\n“{{tom?:Yes.}}”"
)
DRAFT = f"渡し船\n\n第一章\n\n「私は遅れた」\n\n雨が降った{MARKUP}。\n\n第二章\n\n「はい」\n"
XLIFF = {"x": "urn:oasis:names:tc:xliff:document:1.2"}


def translated(draft):
    """私 becomes あたし, わ follows 遅れた, and はい is flagged."""
    end = story.span_of(draft, "遅れた").end
    changes = [
        (story.span_of(draft, "私"), "あたし", "first person"),
        (Span(end, end), "わ", "ending"),
    ]
    count = len(draft.paragraphs)
    beads = [Bead(range(0), range(n, n + 1)) for n in range(count - 3)]
    beads += [Bead(range(n, n + 1), range(count - 3 + n, count - 2 + n)) for n in range(3)]
    return Translation(
        analysis=ENGLISH,
        draft=draft,
        rows=tuple(layout.rows(ENGLISH, draft, beads)),
        changes=tuple(
            Change(span=span, new=new, kind=kind, speaker="nora", reason=f"Nora says {new}.")
            for span, new, kind in changes
        ),
        flags=(Flag(span=story.span_of(draft, "はい"), reason="The speaker is doubtful."),),
        report=(),
    )


TRANSLATION = translated(readers.from_text(DRAFT))
FINAL = DRAFT.replace("私は遅れた", "あたしは遅れたわ")


def written(tmp_path, suffix, translation=TRANSLATION):
    outputs.write(translation, tmp_path / f"out{suffix}")
    return tmp_path / f"out{suffix}"


def rewritten(draft):
    output = draft.with_stem("out")
    assert not outputs.write(
        translated(readers.read(draft)), output, Options(draft, clean=True)
    ).notes
    return output.read_bytes()


@pytest.mark.parametrize("suffix", [".txt", ".docx", ".EPUB"])
def test_a_book_reads_back_whole_with_its_chapters(tmp_path, suffix):
    book = readers.read(written(tmp_path, suffix))
    assert book.text.split() == FINAL.split()
    assert [chapter.title for chapter in book.chapters][-2:] == ["第一章", "第二章"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_text_draft_keeps_its_layout(tmp_path, encoding, line_end):
    text = f"　渡し船  \n\n\n\n第一章\n　「私は遅れた」\n\t{'雨が降った。' * 9}\n\n第二章\n「はい」"
    (tmp_path / "draft.txt").write_text(text, encoding, newline=line_end)
    expected = text.replace("私は遅れた", "あたしは遅れたわ").replace("\n", line_end)
    assert rewritten(tmp_path / "draft.txt") == expected.encode()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "draft.txt",
            "渡し船\n名無し\n\n第一章［＃「第一章」は中見出し］\n　※［＃「口＋世」、U+546D］と"
            "｜雨音《あまおと》がとう／＼した。\n"
            "「私は遅《おく》れた」\n「はい」\n\n底本：なし\n",
        ),
        ("draft.md", "# 第一章\n\n> [雨](rain.html)が降った。\n\n「**私**は遅れた」\n\n「はい」\n"),
    ],
)
def test_ruby_notes_and_markdown_survive(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8")
    expected = text.replace("私", "あたし").replace("れた」", "れたわ」")
    assert rewritten(tmp_path / name).decode() == expected


def test_a_replaced_word_takes_its_ruby_with_it(tmp_path):
    (tmp_path / "draft.txt").write_text("雨だ。\n「｜私《わたし》は遅れた」\n「はい」\n", "utf-8")
    assert rewritten(tmp_path / "draft.txt").decode() == "雨だ。\n「あたしは遅れたわ」\n「はい」\n"


def test_a_word_draft_keeps_its_formatting(tmp_path):
    document = docx.Document()
    document.add_heading("第一章")
    paragraph = document.add_paragraph("「")
    paragraph.add_run("私は遅").bold = True
    paragraph.add_run("れた」")
    document.add_paragraph("雨が降った。", "Quote")
    document.add_paragraph("「はい」")
    document.save(tmp_path / "draft.docx")
    _, speech, rain, _ = docx.Document(io.BytesIO(rewritten(tmp_path / "draft.docx"))).paragraphs
    runs = [(run.text, run.bold) for run in speech.runs]
    assert runs == [("「", None), ("あたしは遅", True), ("れたわ」", None)]
    assert rain.style.name == "Quote"


def test_changes_that_cannot_be_placed_give_a_plain_file_and_a_note(tmp_path):
    draft = tmp_path / "draft.md"
    draft.write_text("雨が降った。\n\n「&#31169;は遅れた」\n\n「はい」\n", "utf-8")
    [note] = outputs.write(
        translated(readers.read(draft)), tmp_path / "out.md", Options(draft)
    ).notes
    assert "does not keep its formatting" in note
    assert "「あたしは遅れたわ」" in (tmp_path / "out.md").read_text("utf-8")


def test_word_and_epub_are_tagged_japanese(tmp_path):
    with zipfile.ZipFile(written(tmp_path, ".docx")) as archive:
        assert b'w:eastAsia="ja-JP"' in archive.read("word/styles.xml")
    with zipfile.ZipFile(written(tmp_path, ".epub")) as archive:
        assert etree.XML(archive.read("EPUB/package.opf")).findtext(".//{*}language") == "ja"
        pages = [name for name in archive.namelist() if name.endswith(".xhtml")]
        assert {etree.XML(archive.read(page)).get("lang") for page in pages} == {"ja"}


def test_the_epub_passes_epubcheck(tmp_path):
    epubcheck(written(tmp_path, ".epub"))


def epubcheck(path):
    program = shutil.which("epubcheck") or pytest.skip("needs epubcheck on PATH")
    # Debian's is a jar, which only some kernels run directly.
    command = ["java", "-jar", program] if zipfile.is_zipfile(program) else [program]
    done = subprocess.run([*command, "--failonwarnings", path], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


FAILED = replace(TRANSLATION, untranslated=(Untranslated(ENGLISH.paragraphs[1], "it timed out"),))


def test_xliff_has_drafts_to_review_with_their_speakers(tmp_path):
    units = etree.parse(written(tmp_path, ".xlf", FAILED)).findall(".//x:trans-unit", XLIFF)
    by_source = {unit[0].text: unit for unit in units}
    _, target, *notes, _ = by_source["“I am late.”"]
    assert (target.text, target.get("state")) == (
        "「あたしは遅れたわ」",
        "needs-review-translation",
    )
    assert [note.get("from") for note in notes] == ["speaker", "change", "change"]
    assert by_source["Two"][1].text == "第二章"
    [failed] = [unit for source, unit in by_source.items() if source and "rained" in source]
    assert [child.text for child in failed[1:]] == ["Not translated: it timed out."]


@pytest.mark.skipif("KOWAIRO_SCHEMAS" not in os.environ, reason="see docs/export.md")
def test_xliff_is_valid(tmp_path):
    schema = etree.XMLSchema(file=Path(os.environ["KOWAIRO_SCHEMAS"], "xliff-core-1.2-strict.xsd"))
    assert schema.validate(etree.parse(written(tmp_path, ".xliff", FAILED))), schema.error_log


LIVE = [
    "<img src=x onerror=alert(1)>と![絵](x.png)と[雨](javascript:alert(1))が降った。",
    "1. *雨*と`雪`と&lt;と\\が降った。",
    "- 雨が降った。",
]


@pytest.mark.parametrize("line", LIVE)
def test_markup_in_a_text_draft_is_text_in_markdown(tmp_path, line):
    draft = readers.from_text(f"第一章\n\n「私は遅れた」\n\n{line}\n\n「はい」\n")
    source = written(tmp_path, ".md", translated(draft)).read_text("utf-8")
    page = html.fromstring(MarkdownIt().render(source))
    assert {element.tag for element in page.iterdescendants()} == {"h2", "p"}
    assert page[2].text == line


@pytest.mark.parametrize(
    "markup",
    ["<script>go()</script>", '<img src="x" onerror="go()">', "[雪](javascript&colon;go())"],
)
def test_a_markdown_draft_keeps_nothing_that_would_run(tmp_path, markup):
    draft = tmp_path / "draft.md"
    draft.write_text(f"「私は遅れた」\n\n雨{markup}が降った。\n\n「はい」\n", "utf-8")
    done = outputs.write(translated(readers.read(draft)), tmp_path / "out.md", Options(draft))
    assert "a viewer might run" in done.notes[0]
    page = html.fromstring(MarkdownIt().render((tmp_path / "out.md").read_text("utf-8")))
    assert {element.tag for element in page.iterdescendants()} == {"p"}
