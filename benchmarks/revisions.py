"""Whether corrections survive seeded random revisions, in which each line's fate is known.

python benchmarks/revisions.py BOOK...
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path

from kowairo import readers
from kowairo.analysis import Analysis, Character, Quote
from kowairo.book import Chapter, Span
from kowairo.corrections.carry import carry_over
from kowairo.quotes import find_quotes

SEEDS = range(200, 210)
SHARES = (0.1, 0.5)
SENTENCES = ["The clock struck.", "It had begun to rain again.", "Somewhere a door banged twice."]


@dataclass(frozen=True)
class Paragraph:
    """Narration and speech by turns. Each spoken part has the number of its quote."""

    parts: tuple[tuple[str, int | None], ...]
    fate: str = "untouched"


@cache
def paragraphs_of(path: Path) -> list[Paragraph]:
    book = readers.read(path)
    spoken = [(span, n) for n, quote in enumerate(find_quotes(book)) for span in quote.spans]
    paragraphs = []
    for at, end in book.paragraphs:
        parts = []
        while spoken and spoken[0][0].start < end:
            span, number = spoken.pop(0)
            parts += [(book.text[at : span.start], None), (span.of(book.text), number)]
            at = span.end
        paragraphs.append(Paragraph((*parts, (book.text[at:end], None))))
    return paragraphs


def analysis_of(
    paragraphs: list[Paragraph], confirmed: Collection[int] = ()
) -> tuple[Analysis, list[int]]:
    """Return an analysis and its quotes' numbers. Each confirmed line has a speaker of its own."""
    text, spans, quotes = "", [], {}
    for paragraph in paragraphs:
        start = len(text)
        for words, number in paragraph.parts:
            if number is not None:
                quotes.setdefault(number, []).append(Span(len(text), len(text) + len(words)))
            text += words
        spans.append(Span(start, len(text)))
        text += "\n\n"
    analysis = Analysis(
        text=text,
        chapters=(Chapter(title="", span=Span(0, len(text))),),
        paragraphs=tuple(spans),
        characters=tuple(Character(id=f"{n}", name=f"Speaker #{n}") for n in confirmed),
        quotes=tuple(
            Quote(spans=tuple(own), speaker=f"{n}", confirmed=True)
            if n in confirmed
            else Quote(spans=tuple(own))
            for n, own in quotes.items()
        ),
    )
    return analysis, list(quotes)


def revised(paragraphs: list[Paragraph], rng: random.Random, share: float) -> list[Paragraph]:
    """Cut, move, extend and reword a share of the paragraphs, add others, and rename someone."""
    kept, moved, fates = [], [], ["cut", "moved", "longer speech", "longer tag", "reworded", "new"]
    for paragraph in paragraphs:
        fate, parts = rng.choice(fates) if rng.random() < share else None, list(paragraph.parts)
        if fate == "longer tag":
            parts.append((f" {rng.choice(SENTENCES)}", None))
        elif fate == "longer speech" and len(parts) > 1:
            parts[-2] = (f"{parts[-2][0]} {rng.choice(SENTENCES)}", parts[-2][1])
        elif fate == "reworded" and len(parts) > 1 and len(words := parts[1][0].split()) > 4:
            words[rng.randrange(len(words))] = "perhaps"
            parts[1] = (" ".join(words), parts[1][1])
        elif fate not in ("cut", "moved"):
            if fate == "new":
                line = (rng.choice(["Yes.", "No,", "Why not?", "I don't know."]), -len(kept) - 1)
                kept.append(Paragraph((("“", None), line, ("” said a passing carter.", None))))
            fate = "untouched"
        if fate != "cut":
            (moved if fate == "moved" else kept).append(Paragraph(tuple(parts), fate))
    for paragraph in moved:
        kept.insert(rng.randrange(len(kept)), paragraph)
    text = " ".join(words for paragraph in paragraphs for words, _ in paragraph.parts)
    [(name, _)] = Counter(re.findall(r"(?<=[a-z] )[A-Z][a-z]+", text)).most_common(1)
    return [
        replace(p, parts=tuple((words.replace(name, "Quillon Ware"), n) for words, n in p.parts))
        for p in kept
    ]


def outcomes(path: Path, seed: int, share: float) -> Counter[tuple[str, bool]]:
    """Count the confirmed lines by (their paragraph's fate, whether they kept their speaker)."""
    rng, first = random.Random(seed), paragraphs_of(path)
    numbers = sorted({n for p in first for _, n in p.parts if n is not None})
    confirmed = set(rng.sample(numbers, min(len(numbers) // 2, 150)))
    second = revised(first, rng, share)
    fresh, order = analysis_of(second)
    carried = carry_over(analysis_of(first, confirmed)[0], fresh)
    # A second run tries again the corrections that had no place.
    carried = carry_over(carried, fresh)
    fates = {n: p.fate for p in second for _, n in p.parts}
    counts = Counter()
    for number, quote in zip(order, carried.quotes, strict=True):
        if quote.confirmed and quote.speaker != f"{number}":
            counts["misplaced", False] += 1
        elif number in confirmed:
            counts[fates[number], quote.confirmed] += 1
    held = sum(quote.confirmed for quote in carried.quotes) + len(carried.corrections.unplaced)
    assert held == len(confirmed)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("books", type=Path, nargs="+")
    runs = product(parser.parse_args().books, SEEDS, SHARES)
    counts = sum((outcomes(*run) for run in runs), Counter())
    print("| the line's paragraph | lines | kept their speaker |\n|---|--:|--:|")
    for fate in ("untouched", "longer tag", "longer speech", "reworded", "moved"):
        print(f"| {fate} | {counts[fate, True] + counts[fate, False]:,} | {counts[fate, True]:,} |")
    print(f"\nCorrections on another line: {counts['misplaced', False]}")


if __name__ == "__main__":
    main()
