import pytest

from kowairo.errors import KowairoError
from kowairo.readers import read

NAV_ITEM = '<item id="nav" href="nav.xhtml" properties="nav"/>'
NCX_ITEM = '<item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/>'
ENTRIES = {"a.xhtml": "Fog", "a.xhtml#bell": "Bell", "c.xhtml": "About the Author"}
NAV = '<nav epub:type="toc"><ol>{}</ol></nav>'.format(
    "".join(f'<li><a href="{href}">{label}</a></li>' for href, label in ENTRIES.items())
)
NCX = "<ncx><navMap>{}</navMap></ncx>".format(
    "".join(
        f'<navPoint><navLabel><text>{label}</text></navLabel><content src="{href}"/></navPoint>'
        for href, label in ENTRIES.items()
    )
)


def encryption(algorithm):
    method = f'<EncryptionMethod Algorithm="{algorithm}"/>'
    data = f'<EncryptedData xmlns="http://www.w3.org/2001/04/xmlenc#">{method}</EncryptedData>'
    return {"META-INF/encryption.xml": f"<encryption>{data}</encryption>"}


def test_spine_order_and_metadata(make_epub, paragraphs):
    pages = {"z 1.xhtml": "It rained.", "m.xhtml": "An aside.", "一.xhtml": "We left."}
    book = read(make_epub(pages, skipped={"m.xhtml"}))
    assert book.text == "It rained.\n\nWe left.\n"
    assert (book.title, book.author, len(book.chapters)) == ("The Ferry", "Anonymous", 1)


@pytest.mark.parametrize(
    ("item", "extra"), [(NAV_ITEM, {"OPS/nav.xhtml": NAV}), (NCX_ITEM, {"OPS/toc.ncx": NCX})]
)
def test_chapters_follow_the_navigation_and_not_the_files(
    make_epub, paragraphs, titles, item, extra
):
    pages = {
        "a.xhtml": '<p>FOG</p><p>It rained.</p><p id="bell">A bell rang.</p>',
        "b.xhtml": "<p>We left.</p>",
        "c.xhtml": "<p>She lives by the sea.</p>",
    }
    book = read(make_epub(pages, items=item, extra=extra))
    assert titles(book) == ["FOG", "Bell"]
    assert paragraphs(book) == ["It rained.", "A bell rang.", "We left."]


def test_front_and_back_matter(make_epub, paragraphs):
    pages = {
        "rights.xhtml": "<p>No part of it may be copied.</p>",
        "a.xhtml": '<div epub:type="frontmatter"><p>“For you,” she wrote.</p>'
        '<section epub:type="prologue"><p>It rained.</p></section></div>',
        "b.xhtml": "<h2>I</h2><p>We left.</p>",
        "c.xhtml": '<section epub:type="backmatter"><p>“Superb,” they said.</p></section>',
    }
    book = read(make_epub(pages, guide='<reference type="copyright-page" href="rights.xhtml"/>'))
    assert paragraphs(book) == ["It rained.", "We left."]
    assert "Superb" in book.text


def test_a_gutenberg_header_behind_the_story(make_epub, paragraphs):
    header = (
        "<p>The Project Gutenberg EBook of The Ferry</p><p>It may be given away.</p>"
        "<p>*** START OF THIS PROJECT GUTENBERG EBOOK THE FERRY ***</p>"
    )
    assert paragraphs(read(make_epub({"a.xhtml": "We left.", "b.xhtml": header}))) == ["We left."]


def test_an_obfuscated_font_is_not_drm(make_epub, paragraphs):
    path = make_epub(
        {"a.xhtml": "We left."}, extra=encryption("http://www.idpf.org/2008/embedding")
    )
    assert paragraphs(read(path)) == ["We left."]


@pytest.mark.parametrize(
    "extra",
    [encryption("http://www.w3.org/2001/04/xmlenc#aes128-cbc"), {"OPS/a.xhtml": bytes(range(256))}],
)
def test_drm(make_epub, extra):
    with pytest.raises(KowairoError, match="locked with DRM"):
        read(make_epub({"a.xhtml": "x"}, extra=extra))


def test_a_page_outside_the_archive_is_missing_and_never_read(make_epub, tmp_path):
    (tmp_path / "other.xhtml").write_text("Private.")
    with pytest.raises(KowairoError, match="missing from the archive"):
        read(make_epub({"../../other.xhtml": "We left."}))


def test_entities_do_not_reach_other_files(make_epub, tmp_path):
    other = tmp_path / "other.txt"
    other.write_text("Private.")
    doctype = f'<!DOCTYPE html [<!ENTITY x SYSTEM "{other.as_uri()}">]>'
    page = f"{doctype}<html><body><p>We left. &x;</p></body></html>"
    book = read(make_epub({"a.xhtml": ""}, extra={"OPS/a.xhtml": page}))
    assert "We left." in book.text
    assert "Private" not in book.text


@pytest.mark.parametrize(
    ("creators", "author"),
    [
        (
            '<creator xmlns:o="o" o:role="ill">Ivo Reed</creator><creator>Nora Vale</creator>',
            "Nora Vale",
        ),
        (
            '<creator id="a">Ivo Reed</creator><creator id="b">Nora Vale</creator>'
            '<meta refines="#a" property="role">trl</meta>'
            '<meta refines="#b" property="role">aut</meta>',
            "Nora Vale",
        ),
        ('<creator xmlns:o="o" o:role="ill">Ivo Reed</creator>', ""),
    ],
)
@pytest.mark.parametrize("title", ["The Ferry", "By Lantern Light"])
def test_the_author_is_no_illustrator_and_no_part_of_the_title(make_epub, creators, author, title):
    package = (
        f"<package><metadata><title>{title}</title>{creators}</metadata>"
        '<item id="p" href="a.xhtml"/><itemref idref="p"/></package>'
    )
    page = f"<h1>{title}</h1><h2>Chapter 1</h2><p>We left.</p>"
    book = read(make_epub({"a.xhtml": page}, extra={"OPS/book.opf": package}))
    assert (book.title, book.author) == (title, author)
