"""`csv`: one row a quote."""

import csv
import io

from kowairo.analysis import Analysis
from kowairo.dialogue import chapter_indexes

_COLUMNS = (
    *("quote", "chapter", "chapter_title", "speaker", "speaker_id", "addressee", "text"),
    *("delivery", "confidence", "confirmed", "start", "end"),
)


def render(analysis: Analysis) -> bytes:
    names: dict[str | None, str] = {c.id: c.name for c in analysis.characters}
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(_COLUMNS)
    for index, chapter in enumerate(chapter_indexes(analysis)):
        quote = analysis.quotes[index]
        texts = (
            analysis.chapters[chapter].title,
            names.get(quote.speaker),
            quote.speaker,
            names.get(quote.addressee),
            quote.words(analysis.text),
            quote.delivery,
        )
        facts = (round(quote.confidence, 3), quote.confirmed, quote.start, quote.end)
        writer.writerow((index, chapter, *map(_as_text, texts), *facts))
    # Without a byte-order mark, Excel reads the file in the system's legacy encoding.
    return table.getvalue().encode("utf-8-sig")


def _as_text(value: str | None) -> str:
    """Keep a spreadsheet from running a cell as a formula."""
    text = " ".join((value or "").split())
    return f"'{text}" if text.startswith(tuple("=+-@＝＋－＠")) else text
