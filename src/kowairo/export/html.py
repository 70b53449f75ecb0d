"""`html`: the review page as one read-only file that asks the network for nothing."""

from kowairo.analysis import Analysis
from kowairo.review import page
from kowairo.voices.inference import with_current_voices


def render(analysis: Analysis) -> bytes:
    state = page.state(analysis) | {"voices": page.voices(with_current_voices(analysis))}
    data = {"book": page.book(analysis), "state": state}
    return b"".join(page.bundle(page.STATIC / "index.html", [("embedded", data)]))
