"""The review page: its files, and what it is told about a book.

`kowairo review` serves it, and the `html` export packs it into one file.
"""

import zlib
from pathlib import Path

from kowairo.analysis import DOUBTFUL_BELOW, Analysis
from kowairo.corrections.carry import misfits
from kowairo.corrections.queue import queue
from kowairo.dialogue import ties

STATIC = Path(__file__).with_name("static")
_MAPPED = 24


def book(analysis: Analysis) -> dict[str, object]:
    """Return what no edit changes."""
    return {
        "title": analysis.title,
        "author": analysis.author,
        "language": analysis.language,
        "text": analysis.text,
        "paragraphs": analysis.paragraphs,
        "chapters": analysis.chapters,
        "doubtfulBelow": DOUBTFUL_BELOW,
    }


def state(analysis: Analysis) -> dict[str, object]:
    """Return what an edit may change."""
    return {
        "edition": zlib.crc32(f"{analysis.text}{len(analysis.paragraphs)}".encode()),
        "characters": [
            {"id": c.id, "name": c.name, "aliases": c.aliases, "gender": c.gender, "age": c.age}
            for c in analysis.characters
        ],
        "quotes": analysis.quotes,
        "queue": queue(analysis),
        "ties": [(*pair, lines) for pair, lines in ties(analysis).items()],
        "misfits": misfits(analysis),
        "notes": analysis.notes,
    }


def voices(analysis: Analysis) -> dict[str, object]:
    """Return the sheets, and each voice's place on the map instead of its embedding."""
    # Imported here, so that the page does not wait for the libraries in order to open.
    import numpy as np

    from kowairo.voices.listing import stored_sheets
    from kowairo.voices.overrides import override
    from kowairo.voices.similar import project

    # What the user has just set is shown before the voices have been made again.
    sheets = stored_sheets(override(analysis, analysis.corrections.voices))
    mapped = dict([(c.id, c.voice.embedding) for c in analysis.characters if c.voice][:_MAPPED])
    places = project(np.array(list(mapped.values()), np.float32)).astype(float).round(4)
    return {
        "sheets": sheets,
        "places": dict(zip(mapped, places.tolist(), strict=True)),
        "corrections": analysis.corrections.voices,
    }
