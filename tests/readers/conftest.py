import zipfile

import pytest

from kowairo.readers import read

CONTAINER = """<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>
<rootfile full-path="OPS/book.opf"/></rootfiles></container>"""
PACKAGE = """<package xmlns="http://www.idpf.org/2007/opf"
xmlns:dc="http://purl.org/dc/elements/1.1/">
<metadata><dc:title>The Ferry</dc:title><dc:creator>Anonymous</dc:creator></metadata>
<manifest>{items}</manifest><spine>{spine}</spine><guide>{guide}</guide></package>"""


@pytest.fixture
def read_file(tmp_path):
    """Save text or bytes under a name, and read the file as a book."""

    def save_and_read(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read(path)

    return save_and_read


@pytest.fixture
def make_zip(tmp_path):
    def make(name, members, compression=zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(tmp_path / name, "w", compression) as archive:
            for member, content in members.items():
                archive.writestr(member, content)
        return tmp_path / name

    return make


@pytest.fixture
def make_epub(make_zip):
    """An EPUB whose spine is `pages`, which gives each file's name and the markup of its body."""

    def make(pages, *, extra=None, items="", guide="", skipped=()):
        spine = ""
        members = {"mimetype": "application/epub+zip", "META-INF/container.xml": CONTAINER}
        for index, (name, body) in enumerate(pages.items()):
            href = name.replace(" ", "%20")
            items += f'<item id="p{index}" href="{href}" media-type="application/xhtml+xml"/>'
            spine += f'<itemref idref="p{index}" linear="{"no" if name in skipped else "yes"}"/>'
            members[f"OPS/{name}"] = f"<html><head><title/></head><body>{body}</body></html>"
        members["OPS/book.opf"] = PACKAGE.format(items=items, spine=spine, guide=guide)
        return make_zip("book.epub", dict(sorted(members.items())) | (extra or {}))

    return make


@pytest.fixture(scope="session")
def paragraphs():
    return lambda book: [span.of(book.text) for span in book.paragraphs]


@pytest.fixture(scope="session")
def titles():
    return lambda book: [chapter.title for chapter in book.chapters]
