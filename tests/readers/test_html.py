import pytest

CASES = {
    "inline markup": ("<p>“<i>No</i>,”\n  said <b>No</b>ra.</p>", ["“No,” said Nora."]),
    "entities": ("<p>&ldquo;A &amp; B&rdquo;<![CDATA[ <c> ]]></p>", ["“A & B” <c>"]),
    "loose text": (
        "It rained.<div>It stopped.</div>We left.",
        ["It rained.", "It stopped.", "We left."],
    ),
    "unclosed": (
        "<p>It rained.<p>We left.</body></html><p>Home.",
        ["It rained.", "We left.", "Home."],
    ),
    "verse": (
        "<p>The tide is out,<br/>\n the boats are in.</p>",
        ["The tide is out,\nthe boats are in."],
    ),
    "stanza": ('<div class="stanza"><p>Out,</p>\n<p>and in.</p></div>', ["Out,\nand in."]),
    "double break": ("It rained.<br><br>We left.", ["It rained.", "We left."]),
    "single breaks": ("“Go,” she said.<br>“No,” he said.", ["“Go,” she said.", "“No,” he said."]),
    "preformatted": ("<pre>Out,\n  and in.\n\nOut again.</pre>", ["Out,\nand in.", "Out again."]),
    "rule": ("<hr><p>It rained.</p><hr><p>We left.</p><hr>", ["It rained.", "* * *", "We left."]),
    "q": ("<p><q>Go,</q> she said.</p>", ["“Go,” she said."]),
    "invisible": ("<p>fer&shy;ry\u2060—now.</p>", ["ferry—now."]),
    "unread": ("<script>x</script><p hidden>y</p><p>We<!-- z --> left.</p>", ["We left."]),
    "ruby": ("<p><ruby>船<rp>(</rp><rt>ふね</rt><rp>)</rp></ruby>が\n 出る。</p>", ["船が出る。"]),
    "gaiji": ('<p>森<img alt="※(「區＋鳥」、第3水準1-94-69)">外だ。</p>', ["森鷗外だ。"]),
    "drop cap": ('<p><span class="dropcap">“W</span>e left.”</p>', ["“We left.”"]),
    "floating drop cap": ('<div class="dropcap">W</div><p>e left.</p>', ["We left."]),
    "image drop cap": ('<p><img alt="“W"/>e left.”</p>', ["“We left.”"]),
    "image before the paragraph": ('<div><img alt="W"/></div><p>\ne left.</p>', ["We left."]),
    "image that repeats the letter": ('<img alt="W"/><p>WE left.</p>', ["WE left."]),
    "picture": ('<figure><img alt="A boat"><figcaption>It.</figcaption></figure><p>Go.', ["Go."]),
    "page numbers": (
        '<p>We <span class="pagenum">[4]</span>le<span epub:type="pagebreak">5</span>ft.</p>',
        ["We left."],
    ),
    "typed note": (
        '<p>We left.<a role="doc-noteref">a</a></p><aside epub:type="footnote">Late.</aside>',
        ["We left."],
    ),
    "untyped note": (
        '<p>We left.<sup><a href="#n">1</a></sup></p><p id="n">Late.</p><p>It rained.</p>',
        ["We left.", "It rained."],
    ),
    "note with a link back": (
        '<p>We left.</p><p><a href="a.html#r">[1]</a> Late.</p>',
        ["We left."],
    ),
    "numbers that are not notes": (
        '<p>Turn to <a href="#n">45</a>.</p><p id="n"><a href="#n">45</a> We left.</p>',
        ["Turn to 45.", "45 We left."],
    ),
    "play as a table": (
        "<table><tr><td>Nora</td><td><p>Lost?</p><p>Are we?</p></td></tr>"
        "<tr><td></td><td>A bell.</td></tr><tr><th>PILOT.</th><td>Not yet.</td></tr></table>",
        ["Nora: Lost?\nAre we?", "A bell.", "PILOT. Not yet."],
    ),
    "play as a list": (
        "<dl><dt>Nora</dt>\n<dd>Are we lost?</dd><dt>Pilot:</dt><dd>Not yet.</dd></dl>",
        ["Nora: Are we lost?", "Pilot: Not yet."],
    ),
    "layout table": ("<table><tr><td><p>It rained.<p>We left.</table>", ["It rained.", "We left."]),
    "links": ('<nav>Home</nav><p>We left.</p><p><a href="2.html">Next</a></p>', ["We left."]),
}


@pytest.mark.parametrize("case", CASES)
def test_markup(case, read_file, paragraphs):
    markup, expected = CASES[case]
    assert paragraphs(read_file("a.html", markup)) == expected


def test_metadata_and_chapters(read_file, paragraphs, titles):
    book = read_file(
        "saved page.txt",
        "<!DOCTYPE html><title>The Ferry</title><meta name=author content=Anonymous>"
        "<h1>The Ferry</h1><h2><a href='#toc'>1</a></h2><p>The sign was plain.</p>"
        "<h4>NO LANDING</h4><hgroup><h2>II</h2><p>The Bell</p></hgroup><p>We left.</p>",
    )
    assert (book.title, book.author) == ("The Ferry", "Anonymous")
    assert titles(book) == ["1", "II The Bell"]
    assert paragraphs(book) == ["The sign was plain.", "NO LANDING", "We left."]
    assert book.text.startswith("The Ferry\n\n1\n\nThe sign")


def test_headings_that_are_set_as_paragraphs(read_file, titles):
    book = read_file("a.htm", "<p>Chapter 1<p>It rained.<p>Chapter 2<p>We left.")
    assert titles(book) == ["Chapter 1", "Chapter 2"]


def test_a_declared_encoding(read_file, paragraphs):
    page = '<meta charset="iso-8859-1"><p>“Café,” she said.'.encode("cp1252")
    assert paragraphs(read_file("a.html", page)) == ["“Café,” she said."]


def test_titled_chapters_under_numbered_parts(read_file, titles):
    book = read_file("a.html", "<h1>Part I</h1><h2>Fog</h2>It rained.<h2>Bell</h2>We left.")
    assert titles(book) == ["Part I Fog", "Bell"]
