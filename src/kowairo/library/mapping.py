"""The map of all the voices: one HTML file that asks the network for nothing."""

import re
from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa

from kowairo.arrays import Floats
from kowairo.library.folder import Folder
from kowairo.library.tables import count_characters, read_books, read_voices
from kowairo.review import page
from kowairo.voices.similar import placer

_STATIC = Path(__file__).with_name("static")
_STYLES = (page.STATIC / "theme.css", _STATIC / "map.css")
_SCRIPTS = (
    page.STATIC / "dom.js",
    *(_STATIC / name for name in ("voices.js", "colours.js", "plot.js", "panel.js", "main.js")),
)
"""Each after those that it imports, since they are joined into one module."""
_IMPORT = re.compile(r"^import .*\n", re.M)
_SAMPLE = 12_000
"""The most characters that the axes are fitted on."""


def write_map(folder: Folder) -> None:
    books = read_books(folder, ["title", "author"])
    style = "".join(path.read_text(encoding="utf-8") for path in _STYLES)
    script = _IMPORT.sub("", "".join(path.read_text(encoding="utf-8") for path in _SCRIPTS))
    policy = (
        f"default-src 'none'; img-src data:; style-src {_allow(style)}; script-src {_allow(script)}"
    )
    head, tail = (_STATIC / "map.html").read_text(encoding="utf-8").split("<!-- data -->")
    head = head.replace(
        "<!-- style -->",
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n<style>{style}</style>',
    )
    with folder.replacing(folder.map) as path, path.open("wb") as file:
        file.write(head.encode())
        file.write(_element("books", books.to_pydict()))
        file.writelines(_element("voices", columns) for columns in _voices(folder, books))
        file.write(f'<script type="module">{script}</script>{tail}'.encode())


def _voices(folder: Folder, books: pa.Table) -> Iterator[dict[str, object]]:
    place = placer(_sample(folder, books))
    for rows, numbers, embeddings in read_voices(folder, books):
        x, y = np.rint(10_000 * place(embeddings)).astype(int).T.tolist()
        shown = rows.drop_columns(["book", "sketch"]).to_pydict()
        yield shown | {"book": numbers.tolist(), "x": x, "y": y}


def _sample(folder: Folder, books: pa.Table) -> Floats:
    """Return embeddings from all over the library: the notable characters', if there are enough."""
    step = count_characters(folder) // _SAMPLE + 1
    drawn = [
        (voices.embeddings[::step].copy(), voices.rows["notable"].to_numpy()[::step])
        for voices in read_voices(folder, books)
    ]
    if not drawn:
        return np.zeros((1, 1), np.float32)
    embeddings, is_notable = map(np.concatenate, zip(*drawn, strict=True))
    return embeddings[is_notable] if is_notable.sum() >= 10 else embeddings


def _element(kind: str, value: object) -> bytes:
    """Hold a value in a script element that nothing in the value can close."""
    content = msgspec.json.encode(value).replace(b"<", rb"\u003c")
    return b'<script type="application/json" class="%s">%s</script>\n' % (kind.encode(), content)


def _allow(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
