"""`html`: the review page as one read-only file that asks the network for nothing."""

import re
from base64 import b64encode
from hashlib import sha256

import msgspec

from kowairo.analysis import Analysis
from kowairo.review import page
from kowairo.voices.inference import with_current_voices

_LINKED = re.compile(r'<link rel="stylesheet" href="([\w.]+)">')
_ENTRY = '<script type="module" src="main.js"></script>'


def render(analysis: Analysis) -> bytes:
    # A module in a data: URL cannot import by a relative path, so an import map names them all.
    modules = {
        path.name: _data_url(_source(path.name).replace(' from "./', ' from "'), "javascript")
        for path in sorted(page.STATIC.glob("*.js"))
    }
    imports, entry = _json({"imports": modules}), 'import "main.js";'
    allowed = " ".join(f"'sha256-{_base64(sha256(s.encode()).digest())}'" for s in (imports, entry))
    policy = f"default-src 'none'; img-src data:; style-src data:; script-src data: {allowed}"
    state = page.state(analysis) | {"voices": page.voices(with_current_voices(analysis))}
    data = _json({"book": page.book(analysis), "state": state})
    scripts = (
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f'<script type="importmap">{imports}</script>\n'
        f'<script type="module">{entry}</script>\n'
        f'<script type="application/json" id="embedded">{data}</script>'
    )
    document = _LINKED.sub(
        lambda link: link[0].replace(link[1], _data_url(_source(link[1]), "css")),
        _source("index.html"),
    )
    return document.replace(_ENTRY, scripts).encode()


def _source(name: str) -> str:
    return (page.STATIC / name).read_text(encoding="utf-8")


def _json(value: object) -> str:
    """Encode a value so that nothing in it can close the script element that holds it."""
    return msgspec.json.encode(value).decode().replace("<", "\\u003c")


def _data_url(source: str, kind: str) -> str:
    return f"data:text/{kind};charset=utf-8;base64,{_base64(source.encode())}"


def _base64(content: bytes) -> str:
    return b64encode(content).decode()
