"""Both texts side by side, as the desk's page is told of them, and as one read-only file."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from kowairo.analysis import Quote
from kowairo.analysis.decisions import Suggestion
from kowairo.book import Span, overlapping
from kowairo.corrections.lines import chapter_at, touching
from kowairo.dialogue import chapter_names
from kowairo.patterns import regex
from kowairo.readers.typography import annotated
from kowairo.review import page
from kowairo.translation import layout, records
from kowairo.translation.decisions import verdicts
from kowairo.translation.decisions.acts import word_of
from kowairo.translation.decisions.placing import label
from kowairo.translation.outputs.inline import readings, unmarked_emphasis
from kowairo.translation.records import DraftParagraph, Item, Row, Translation

_SPACE = regex(r"\s(?:\s+|(?<! ))")
"""White space, unless it is one plain space already."""
_REMEDIES = (
    (re.compile("Its speaker is|voice is that of"), "speaker", "Say who speaks it, to revoice it."),
    (re.compile("English line"), "pair", "Pair it with its English, to revoice it."),
    (re.compile(""), "edit", "Edit it by hand if it needs the speaker's voice."),
)
"""By a flag's reason: which control helps, and what to do."""


def render(translation: Translation) -> bytes:
    analysis, rows = translation.analysis, Rows(translation, is_printed=True)
    read = verdicts.every_paragraph(translation)
    data = {
        "title": analysis.title or translation.draft.title or "Translation",
        "author": analysis.author,
        "people": [{"id": c.id, "name": c.name} for c in analysis.characters],
        "desk": {
            "chapters": rows.chapters,
            "rows": [rows.shown(key, analysis.quotes, read.__getitem__) for key in rows.rows],
            "report": [records.HEADINGS, *records.table(translation)],
            "legend": records.LEGEND,
        },
    }
    return b"".join(page.bundle(page.STATIC / "translation.html", [("embedded", data)]))


class Rows:
    """The rows of the chapters that have a draft, each under a key that its spans make."""

    def __init__(self, translation: Translation, *, is_printed: bool = False) -> None:
        """Only rows that are printed, and never edited, have the draft's ruby and emphasis."""
        self._readings = readings(translation) if is_printed else {}
        self._emphasis = unmarked_emphasis(translation) if is_printed else []
        self._bases = list(self._readings)
        self._translation, analysis = translation, translation.analysis
        self._english = analysis if analysis.emphasis else annotated(analysis)
        by_chapter: defaultdict[int, list[Row]] = defaultdict(list)
        # Japanese that has no English goes with the text before it, or else with the first.
        starts = (row.english.start for row in translation.drafted_rows if row.english.end)
        first = at = next(starts, 0)
        self._places: dict[str, int] = {}
        for row in translation.rows:
            at = row.english.start if row.english.end else max(at, first)
            by_chapter[chapter_at(analysis, at)].append(row)
            self._places[_key(row)] = at
        self.rows: dict[str, Row] = {}
        self.chapters = []
        for index, name in enumerate(chapter_names(analysis)):
            own = by_chapter[index] if any(row.japanese.end for row in by_chapter[index]) else []
            keyed = {_key(row): row for row in own}
            self.rows |= keyed
            self.chapters.append({"title": name.title, "rows": list(keyed)})
        blocks = layout.story_blocks(translation.draft)
        self.blocks = {key: _inside(blocks, row.japanese) for key, row in self.rows.items()}

    def shown(
        self, key: str, quotes: Sequence[Quote], read: Callable[[Span], DraftParagraph]
    ) -> dict[str, object]:
        row, english = self.rows[key], self._english
        spans = _inside(english.paragraphs, row.english) or [row.english] * bool(row.english.end)
        return {
            "key": key,
            "heading": row.is_heading,
            "english": [
                [(_SPACE.sub(" ", run.text), run.emphasised) for run in english.runs(span)]
                for span in spans
            ],
            "paragraphs": (
                bisect_left(english.paragraphs, (self._places[key], 0)),
                len(_inside(english.paragraphs, row.english)),
            ),
            "cues": list(_cues(quotes, row.english)),
            "japanese": [
                paragraph(read(span), self._translation.draft.text) | self._marks(span)
                for span in self.blocks[key]
            ],
            "failures": self._translation.failures_in(row),
        }

    def _marks(self, span: Span) -> dict[str, object]:
        """Give any ruby and emphasis, by their offsets in the paragraph."""
        ruby = [
            (base.start - span.start, base.end - span.start, self._readings[base])
            for base in _inside(self._bases, span)
        ]
        stressed = [(a - span.start, b - span.start) for a, b in _inside(self._emphasis, span)]
        return {name: marks for name, marks in (("ruby", ruby), ("emphasis", stressed)) if marks}


def _key(row: Row) -> str:
    return "{}-{}-{}-{}".format(*row.english, *row.japanese)


def _inside(spans: Sequence[Span], within: Span) -> list[Span]:
    return [s for s in overlapping(spans, within) if within.start <= s.start < s.end <= within.end]


def _cues(quotes: Sequence[Quote], english: Span) -> Iterator[dict[str, object]]:
    """Yield who speaks to whom, once for each run of quotes."""
    indexes = touching(quotes, english)
    for (speaker, listener), run in groupby(
        indexes, lambda n: (quotes[n].speaker, quotes[n].addressee)
    ):
        own = list(run)
        doubtful = any(quotes[n].doubtful and not quotes[n].confirmed for n in own)
        yield {"quotes": own, "speaker": speaker, "listener": listener, "doubtful": doubtful}


def paragraph(drafted: DraftParagraph, draft: str) -> dict[str, object]:
    text, decision = drafted.span.of(draft), drafted.decision
    is_edited = decision is not None and decision.text is not None
    return {
        "at": drafted.span.start,
        "pieces": list(_pieces(text, drafted.items)),
        "items": [] if is_edited else [_item(item, text) for item in drafted.items],
        "fixed": "edited" if is_edited else "locked" if decision and decision.locked else None,
        "paired": decision is not None and decision.paired is not None,
    }


def _pieces(text: str, items: Sequence[Item]) -> Iterator[tuple[str, str | None, int | None]]:
    """Yield the draft's words, what replaces them if anything does, and the index of their item."""
    if not items:
        yield text, None, None
        return
    owners: list[int | None] = [None] * len(text)
    for index, (suggestion, _) in sorted(
        enumerate(items), key=lambda e: bool(e[1][0].replacements)
    ):
        for start, end, *_ in suggestion.replacements or [suggestion.span]:
            owners[start:end] = [index] * len(owners[start:end])
    made = sorted((*each, index) for index, item in enumerate(items) for each in item.made)
    at = 0
    for start, end, new, index in [*made, (len(text), len(text), "", -1)]:
        for owner, run in groupby(range(at, start), owners.__getitem__):
            yield "".join(text[n] for n in run), None, owner
        if index >= 0:
            yield text[start:end], new, index
        at = end


def _item(item: Item, text: str) -> dict[str, object]:
    suggestion = item.suggestion
    remedy, advice = _advice(suggestion)
    return {
        "id": item.id,
        "kind": suggestion.kind,
        "state": "open" if not item.verdict else "accepted" if item.made else "rejected",
        "label": label(text, item.made or suggestion.replacements),
        "word": word_of(suggestion),
        "reason": suggestion.reason,
        "confidence": suggestion.confidence,
        "speaker": suggestion.speaker,
        "made": suggestion.is_made,
        "remedy": remedy,
        "advice": advice,
    }


def _advice(suggestion: Suggestion) -> tuple[str | None, str]:
    if suggestion.is_made:
        return None, "This is changed unless you reject it."
    if suggestion.replacements:
        return None, "This stays as drafted unless you accept it."
    if suggestion.kind != verdicts.FLAG:
        return "edit", "If that is not meant, edit the line."
    return next(found[1:] for found in _REMEDIES if found[0].search(suggestion.reason))
