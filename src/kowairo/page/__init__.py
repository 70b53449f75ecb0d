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
