import pytest

from kowairo.readers import read

NAMESPACES = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:mc="mc"'
STYLES = f"""<w:styles {NAMESPACES}>
<w:style w:styleId="Titre1"><w:name w:val="heading 1"/></w:style>
<w:style w:styleId="Own"><w:name w:val="Own"/><w:basedOn w:val="Titre1"/></w:style>
<w:style w:styleId="TM1"><w:name w:val="toc 1"/></w:style></w:styles>"""


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content}</w:p>"


def styled(text, style):
    return paragraph(run(text), f'<w:pStyle w:val="{style}"/>')


BOX = f"<w:txbxContent>{paragraph(run('A box.'))}</w:txbxContent>"
CASES = {
    "runs": (paragraph(run("We le") + run("ft &lt;b&gt;.")), ["We left <b>."]),
    "tracked changes": (
        paragraph(
            f"{run('We ')}<w:del><w:r><w:delText>ran</w:delText></w:r></w:del>"
            f"<w:moveFrom>{run('hid')}</w:moveFrom><w:ins>{run('left.')}</w:ins>"
        ),
        ["We left."],
    ),
    "deleted paragraph mark": (
        paragraph(run("We "), "<w:rPr><w:del/></w:rPr>") + paragraph(run("left.")),
        ["We left."],
    ),
    "drop cap": (
        paragraph(run("W"), '<w:framePr w:dropCap="drop"/>') + paragraph(run("e left.")),
        ["We left."],
    ),
    "footnote and field": (
        paragraph(
            run("We left.")
            + '<w:r><w:footnoteReference w:id="1"/><w:instrText>X</w:instrText></w:r>'
        ),
        ["We left."],
    ),
    "hidden": (paragraph(run("We left.") + run("x", "<w:vanish/>")), ["We left."]),
    "line break": (paragraph(run("Out,") + "<w:r><w:br/></w:r>" + run("in.")), ["Out,\nin."]),
    "ruby": (
        paragraph(
            f"<w:ruby><w:rt>{run('ふね')}</w:rt><w:rubyBase>{run('船だ。')}</w:rubyBase></w:ruby>"
        ),
        ["船だ。"],
    ),
    "text box": (
        paragraph(
            run("We ")
            + f"<mc:Choice>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback>"
            + run("left.")
        ),
        ["We left.", "A box."],
    ),
    "play as a table": (
        f"<w:tbl><w:tr><w:tc>{paragraph(run('Nora'))}</w:tc>"
        f"<w:tc>{paragraph(run('Are we lost?'))}</w:tc></w:tr></w:tbl>",
        ["Nora: Are we lost?"],
    ),
}


@pytest.fixture
def read_docx(make_zip):
    def make_and_read(body, doctype=""):
        document = f"{doctype}<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>"
        return read(make_zip("a.DOCX", {"word/document.xml": document, "word/styles.xml": STYLES}))

    return make_and_read


@pytest.mark.parametrize("case", CASES)
def test_markup(case, read_docx, paragraphs):
    body, expected = CASES[case]
    assert paragraphs(read_docx(body)) == expected


def test_headings_come_from_styles_in_any_language(read_docx, paragraphs, titles):
    body = styled("Fog, and how it fell.", "TM1") + styled("Fog", "Titre1")
    body += paragraph(run("It rained.")) + styled("Bell", "Own") + paragraph(run("We left."))
    book = read_docx(body)
    assert (titles(book), paragraphs(book)) == (["Fog", "Bell"], ["It rained.", "We left."])


def test_entities_do_not_reach_other_files(read_docx, tmp_path):
    other = tmp_path / "other.txt"
    other.write_text("Private.")
    doctype = f'<!DOCTYPE d [<!ENTITY x SYSTEM "{other.as_uri()}">]>'
    assert read_docx(paragraph(run("We left.&x;")), doctype).text == "We left.\n"
