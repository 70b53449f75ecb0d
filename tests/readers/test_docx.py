import pytest

from kowairo import KowairoError
from kowairo.readers import read

NAMESPACES = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:mc="mc"'
STYLES = f"""<w:styles {NAMESPACES}>
<w:style w:styleId="Titre1"><w:name w:val="heading 1"/></w:style>
<w:style w:styleId="Own"><w:name w:val="Own"/><w:basedOn w:val="Titre1"/></w:style>
<w:style w:styleId="Mine"><w:name w:val="Mine"/><w:basedOn w:val="Own"/></w:style>
<w:style w:styleId="Loop"><w:name w:val="Loop"/><w:basedOn w:val="Loop"/></w:style>
<w:style w:styleId="Hide"><w:name w:val="Hide"/><w:rPr><w:vanish/></w:rPr></w:style>
<w:style w:styleId="Memo"><w:name w:val="Memo"/><w:basedOn w:val="Hide"/></w:style>
<w:style w:styleId="Count"><w:name w:val="Count"/><w:basedOn w:val="Titre1"/>
<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>
<w:style w:styleId="TM1"><w:name w:val="toc 1"/></w:style></w:styles>"""


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content}</w:p>"


def styled(text, style):
    return paragraph(run(text), f'<w:pStyle w:val="{style}"/>')


def field(*instructions):
    begin, end = (f'<w:r><w:fldChar w:fldCharType="{step}"/></w:r>' for step in ("begin", "end"))
    return begin + "".join(f"<w:r><w:instrText>{i}</w:instrText></w:r>" for i in instructions) + end


def symbol(font, code):
    return f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>'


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
    "ruby in a field": (
        paragraph(
            field(r'EQ \* jc2 \* "Font:MS Mincho" \* hps10 \o\ad(\s\up 9(', "ふね", "),船)")
            + run("だ。")
            + field("PAGE")
        ),
        ["船だ。"],
    ),
    "symbols": (
        paragraph(run("We") + symbol("Symbol", "F0BE") + run("caf") + symbol("Arial", "00E9"))
        + paragraph(symbol("Wingdings", "F076")),
        ["We—café", "❖"],
    ),
    "hidden by a style": (
        styled("Cut this.", "Memo")
        + paragraph(run("We ", '<w:vanish w:val="0"/>') + run("x"), '<w:pStyle w:val="Memo"/>')
        + paragraph(run("left.") + run("x", '<w:rStyle w:val="Memo"/>')),
        ["We", "left."],
    ),
    "a style based on itself": (styled("We left.", "Loop"), ["We left."]),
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
    def make_and_read(body, doctype="", members=None):
        document = f"{doctype}<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>"
        own = {"word/document.xml": document, "word/styles.xml": STYLES}
        return read(make_zip("a.DOCX", own | (members or {})))

    return make_and_read


@pytest.mark.parametrize("case", CASES)
def test_markup(case, read_docx, paragraphs):
    body, expected = CASES[case]
    assert paragraphs(read_docx(body)) == expected


def test_headings_come_from_styles_in_any_language(read_docx, paragraphs, titles):
    body = styled("Fog, and how it fell.", "TM1") + styled("Fog", "Titre1")
    body += paragraph(run("It rained.")) + styled("Bell", "Mine") + paragraph(run("We left."))
    book = read_docx(body)
    assert (titles(book), paragraphs(book)) == (["Fog", "Bell"], ["It rained.", "We left."])


def numbering(form, words):
    level = f'<w:start w:val="4"/><w:numFmt w:val="{form}"/><w:lvlText w:val="{words}"/>'
    return {
        "word/numbering.xml": f"""<w:numbering {NAMESPACES}>
<w:abstractNum w:abstractNumId="7"><w:lvl w:ilvl="0">{level}</w:lvl></w:abstractNum>
<w:num w:numId="1"><w:abstractNumId w:val="7"/></w:num></w:numbering>"""
    }


@pytest.mark.parametrize(
    ("form", "words", "expected"),
    [
        ("decimal", "Chapter %1", ["Chapter 4", "Chapter 5 Bell"]),
        ("upperRoman", "%1.", ["IV.", "V. Bell"]),
    ],
)
def test_automatic_numbers_are_headings(form, words, expected, read_docx, titles):
    body = "".join(styled(title, "Count") + paragraph(run("We left.")) for title in ("", "Bell"))
    assert titles(read_docx(body, members=numbering(form, words))) == expected


def test_dash_dialogue_that_word_made_a_list(read_docx, paragraphs):
    body = paragraph(run("Go, she said."), '<w:numPr><w:numId w:val="1"/></w:numPr>')
    assert paragraphs(read_docx(body, members=numbering("bullet", "—"))) == ["— Go, she said."]


def inserted(read_docx, name, content):
    links = f'<Relationships><Relationship Id="r1" Target="/word/{name}"/></Relationships>'
    body = paragraph(run("We left.")) + '<w:altChunk xmlns:r="r" r:id="r1"/>'
    return read_docx(body, members={"word/_rels/document.xml.rels": links, f"word/{name}": content})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", "<html><head><title>x</title></head><body><p>It rained.</p></body></html>"),
        ("a.txt", "It rained."),
        (
            "a.mht",
            "Content-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n"
            "<p>It rai=\nned.",
        ),
    ],
)
def test_an_inserted_file(name, content, read_docx, paragraphs):
    assert paragraphs(inserted(read_docx, name, content)) == ["We left.", "It rained."]


def test_an_inserted_document(read_docx, make_zip, paragraphs):
    document = f"<w:document {NAMESPACES}>{paragraph(run('It rained.'))}</w:document>"
    inner = make_zip("b.docx", {"word/document.xml": document}).read_bytes()
    assert paragraphs(inserted(read_docx, "b.docx", inner)) == ["We left.", "It rained."]
    with pytest.raises(KowairoError, match="open it in Word"):
        inserted(read_docx, "a.rtf", "{\\rtf1 It rained.}")


def test_entities_do_not_reach_other_files(read_docx, tmp_path):
    other = tmp_path / "other.txt"
    other.write_text("Private.")
    doctype = f'<!DOCTYPE d [<!ENTITY x SYSTEM "{other.as_uri()}">]>'
    assert read_docx(paragraph(run("We left.&x;")), doctype).text == "We left.\n"
