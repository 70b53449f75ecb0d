"""The review page: its files, and what it is told about a book.

`kowairo review` sends it as `served`, and the `html` export packs it into one file with `bundle`.
"""

import math
import re
import zlib
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import pairwise
from pathlib import Path

import msgspec

from kowairo.analysis import DOUBTFUL_BELOW, Analysis
from kowairo.analysis.voices import ROLES, STRENGTHS, VoiceCorrection
from kowairo.book import Span
from kowairo.corrections.lines import open_speeches
from kowairo.corrections.misfits import misfits
from kowairo.corrections.queue import open_questions, queue
from kowairo.dialogue import chapter_names, ties, utterance
from kowairo.readers.typography import annotated

STATIC = Path(__file__).with_name("static")
_MAPPED = 24
_OPENING, _CLOSING = re.compile(r"[_*]+$"), re.compile(r"[_*]{1,3}")
_WIDEST = 130
"""No margin is wider than this many characters."""


def book(analysis: Analysis) -> dict[str, object]:
    """Return what no edit changes."""
    text = analysis.text
    # The first release stored no emphasis.
    emphasis = analysis.emphasis or annotated(analysis).emphasis
    marks = [
        Span(*match.span())
        for start, end in emphasis
        for match in (_OPENING.search(text, max(0, start - 3), start), _CLOSING.match(text, end))
        if match
    ]
    return {
        "title": analysis.title,
        "author": analysis.author,
        "language": analysis.language,
        "text": text,
        "paragraphs": analysis.whole_paragraphs(),
        "verse": _verse(analysis),
        "emphasis": emphasis,
        "hidden": sorted({*marks, *analysis.artifacts}),
        "chapters": [
            {"span": chapter.span, "heading": chapter.title} | name._asdict()
            for chapter, name in zip(analysis.chapters, chapter_names(analysis), strict=True)
        ],
        "doubtfulBelow": DOUBTFUL_BELOW,
    }


def _verse(analysis: Analysis) -> list[int]:
    """Return the indexes of the paragraphs whose line breaks are the author's, not a margin's."""
    paragraphs = [span.of(analysis.text).split("\n") for span in analysis.whole_paragraphs()]
    widths = sorted(len(line) for lines in paragraphs for line in lines[:-1])
    long = [lines for lines in paragraphs if sum(map(len, lines)) > _WIDEST]
    is_wrapped = 2 * sum(len(lines) > 1 for lines in long) > len(long)
    margin = widths[len(widths) * 3 // 4] if is_wrapped else math.inf
    return [
        index
        for index, lines in enumerate(paragraphs)
        # A margin would have left room for the next word.
        if 2
        * sum(len(a) + len(b.lstrip().partition(" ")[0]) + 5 < margin for a, b in pairwise(lines))
        > len(lines) - 1
    ]


def state(analysis: Analysis) -> dict[str, object]:
    """Return what an edit may change, as far as any reader of the book may see it."""
    return {
        "edition": zlib.crc32(f"{analysis.text}{analysis.paragraphs}".encode()),
        "characters": [
            {"id": c.id, "name": c.name, "aliases": c.aliases, "gender": c.gender, "age": c.age}
            for c in analysis.characters
        ],
        "narrators": [chapter.narrator for chapter in analysis.chapters],
        "quotes": analysis.quotes,
        "said": [utterance(analysis, quote) for quote in analysis.quotes],
        "ties": [(*pair, lines) for pair, lines in ties(analysis).items()],
    }


def work(analysis: Analysis) -> dict[str, object]:
    """Return what only the reviewer sees. It may quote text that the author has cut."""
    return {
        "questions": open_questions(analysis),
        "queue": queue(analysis),
        "speeches": [(s.start, s.stop) for s in open_speeches(analysis.quotes) if len(s) > 1],
        "misfits": [{"description": m.description, "place": m.place} for m in misfits(analysis)],
        "notes": analysis.notes,
    }


def voices(analysis: Analysis, overruling: Sequence[VoiceCorrection] = ()) -> dict[str, object]:
    """Return the sheets, and each voice's place on the map instead of its embedding."""
    # Imported here, so that the page does not wait for the libraries in order to open.
    import numpy as np

    from kowairo.japanese.roles import LABELS
    from kowairo.voices.listing import stored_sheets
    from kowairo.voices.overrides import override
    from kowairo.voices.similar import project

    # What the user has just set is shown before the voices have been made again.
    sheets = stored_sheets(override(analysis, (*analysis.corrections.voices, *overruling)))
    mapped = dict([(c.id, c.voice.embedding) for c in analysis.characters if c.voice][:_MAPPED])
    places = project(np.array(list(mapped.values()), np.float32)).astype(float).round(4)
    return {
        "sheets": sheets,
        "places": dict(zip(mapped, places.tolist(), strict=True)),
        "roles": {role: LABELS.get(role, "") for role in ROLES},
        "strengths": STRENGTHS,
    }


_STYLE = re.compile(r'<link rel="stylesheet" href="([^"]+)">')
_ENTRY = re.compile(r'<script type="module" src="([^"]+)"></script>')
_IMPORT = re.compile(r'(?<= from ")\.[^"]+(?=";$)', re.MULTILINE)
_SCRIPTS = '<script type="importmap">{}</script>\n<script type="module">{}</script>\n'


def served(nonce: str) -> str:
    """Return the review page in one piece, since a browser takes long to ask for fifty files.

    Its scripts and style sheets have the `nonce`, by which the server's policy allows them.
    """
    head, scripts, tail = _packed(STATIC / "index.html")
    head = re.sub("<(script|link) ", rf'<\1 nonce="{nonce}" ', head + _SCRIPTS.format(*scripts))
    return f"{head}</head>{tail}"


def bundle(page: Path, data: Iterable[tuple[str, object]]) -> Iterator[bytes]:
    """Yield the pieces of one HTML file that holds a page and asks the network for nothing.

    The page links its style sheets and one module by relative paths, and the modules import each
    other in the same way. Each `(name, value)` of `data` becomes a JSON script element of the
    class `name`. They are encoded one at a time, so that a large page need not fit in memory.
    """
    head, scripts, tail = _packed(page)
    hashes = (b64encode(sha256(script.encode()).digest()).decode() for script in scripts)
    allowed = " ".join(f"'sha256-{digest}'" for digest in hashes)
    policy = f"default-src 'none'; img-src data:; style-src data:; script-src data: {allowed}"
    meta = f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
    yield f"{head}{meta}{_SCRIPTS.format(*scripts)}".encode()
    body, end = tail.split("</body>")
    yield f"</head>{body}".encode()
    for name, value in data:
        yield b'<script type="application/json" class="%s">%s</script>\n' % (
            name.encode(),
            _json(value),
        )
    yield f"</body>{end}".encode()


def _packed(page: Path) -> tuple[str, tuple[str, str], str]:
    """Return a page's head with its style sheets inside, the two `_SCRIPTS`, and what follows."""
    document = page.read_text(encoding="utf-8")
    [entry] = _ENTRY.findall(document)
    modules: dict[Path, str] = {}
    _gather((page.parent / entry).resolve(), modules)
    # A module in a data: URL cannot import by a relative path, so an import map names them all.
    urls = {f"m{n}": _data_url(source, "javascript") for n, source in enumerate(modules.values())}

    def inlined(link: re.Match[str]) -> str:
        source = (page.parent / link[1]).read_text(encoding="utf-8")
        return f'<link rel="stylesheet" href="{_data_url(source, "css")}">'

    head, tail = _STYLE.sub(inlined, _ENTRY.sub("", document)).split("</head>")
    return head, (_json({"imports": urls}).decode(), 'import "m0";'), tail


def _gather(module: Path, modules: dict[Path, str]) -> str:
    """Add a module and all that it imports to `modules`, and return its name in the import map."""
    if module not in modules:
        modules[module] = ""
        modules[module] = _IMPORT.sub(
            lambda path: _gather((module.parent / path[0]).resolve(), modules),
            module.read_text(encoding="utf-8"),
        )
    return f"m{list(modules).index(module)}"


def _json(value: object) -> bytes:
    """Encode a value so that nothing in it can close the script element that holds it."""
    return msgspec.json.encode(value).replace(b"<", rb"\u003c")


def _data_url(source: str, kind: str) -> str:
    return f"data:text/{kind};charset=utf-8;base64,{b64encode(source.encode()).decode()}"
