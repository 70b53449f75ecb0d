"""Reading LitBank's quotation layer as prose.

Its excerpts are stored a sentence a line with spaces between tokens, so the spacing is put back,
and a new paragraph is guessed wherever a sentence starts with a quotation.
"""

import re
from pathlib import Path

from kowairo.book import Span
from kowairo.evaluate.pdnc import GoldSpan, Novel

_CLINGS = re.compile(r"[,.;:!?)\]”]|n['’]t$|['’](?:s|d|m|ll|ve|re)$", re.IGNORECASE)
_MARKS = "\"'“”‘’`"

Place = tuple[int, int]
"""A sentence, and a token within it."""


def load(path: Path) -> Novel:
    """Read an excerpt's `.txt` file, and the `.ann` file beside it."""
    sentences = [line.split(" ") for line in path.read_text(encoding="utf-8").splitlines()]
    rows = [line.split("\t") for line in path.with_suffix(".ann").read_text("utf-8").splitlines()]
    speakers = {row[1]: row[2] for row in rows if row[0] == "ATTRIB"}
    quotes = {
        row[1]: ((int(row[2]), int(row[3])), (int(row[4]), int(row[5])))
        for row in rows
        if row[0] == "QUOTE"
    }
    text, places = _prose(
        sentences, {a for a, _ in quotes.values()}, {b for _, b in quotes.values()}
    )
    spans = [
        GoldSpan(Span(places[first].start, places[last].end), speakers.get(name), "")
        for name, (first, last) in quotes.items()
    ]
    return Novel(name=path.stem, text=text, cast=(), spans=tuple(spans))


def _prose(
    sentences: list[list[str]], firsts: set[Place], lasts: set[Place]
) -> tuple[str, dict[Place, Span]]:
    text, places, after_opening = "", {}, True
    for number, sentence in enumerate(sentences):
        for index, token in enumerate(sentence):
            place, is_mark = (number, index), not token.strip(_MARKS)
            if place in firsts and index == 0 and text:
                text += "\n\n"
            elif not (after_opening or _CLINGS.match(token) or (is_mark and place in lasts)):
                text += " "
            places[place] = Span(len(text), len(text) + len(token))
            text += token
            after_opening = token in ("(", "[", "“") or (is_mark and place in firsts)
    return text, places
