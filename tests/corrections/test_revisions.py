"""Seeded random revisions of real books, in which the fate of every line is known."""

import random
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import pytest

from kowairo import readers
from kowairo.analysis import Analysis, Character, Quote
from kowairo.book import Chapter, Span
from kowairo.corrections.carry import carry_over
from kowairo.quotes import find_quotes

LANTERN = Path(__file__).parents[2] / "examples" / "the-lantern.txt"
BOOKS = ["wizard_of_oz.md", "treasure_island_standardebooks.epub", "alice_gutenberg.epub"]
SENTENCES = ["The clock struck.", "It had begun to rain again.", "Somewhere a door banged twice."]


@dataclass(frozen=True)
class Paragraph:
    """Narration and speech by turns. Each spoken part has the number of its quote."""

    parts: tuple[tuple[str, int | None], ...]
    fate: str = "untouched"


@cache
def paragraphs_of(path):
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


def analysis_of(paragraphs, confirmed=()):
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


def revised(paragraphs, rng, share):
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


def outcomes(path, seed, share):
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
            counts["misplaced"] += 1
        elif number in confirmed:
            counts[fates[number], quote.confirmed] += 1
    held = sum(quote.confirmed for quote in carried.quotes) + len(carried.corrections.unplaced)
    assert held == len(confirmed)
    return counts


def check(counts):
    assert counts["misplaced"] == 0
    kept, lost = (sum(n for key, n in counts.items() if key[1] is held) for held in (True, False))
    assert kept > 50 * lost and counts["untouched", False] <= kept / 200


def test_revisions_of_a_short_story():
    check(sum((outcomes(LANTERN, seed, 0.2) for seed in range(20)), Counter()))


@pytest.mark.parametrize("name", BOOKS)
def test_revisions_of_a_novel(shared, name):
    check(outcomes(shared / "data" / "books" / name, seed=0, share=0.2))
