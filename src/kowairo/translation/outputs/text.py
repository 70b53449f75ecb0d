"""The formats that are only text: plain text, Markdown and XLIFF."""

import html
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from kowairo.book import overlapping
from kowairo.export.xliff import Unit, document
from kowairo.patterns import regex
from kowairo.translation import layout
from kowairo.translation.decisions import verdicts
from kowairo.translation.outputs.inline import Inline, Piece, unmarked_emphasis
from kowairo.translation.records import Row, Translation

# Inline markup, what makes a bare address a link, and what opens a list or underlines a heading.
_MARKUP = regex(r"[\\`*_\[\]#|~${}]|:(?=//)|(?<=www)\.|^[-+=]")
_LIST_NUMBER = regex(r"^(\d+)([.)])")


def plain(translation: Translation) -> bytes:
    return translation.joined(Inline(translation).notated).encode()


def markdown(translation: Translation) -> bytes:
    blocks: list[str] = []
    inline = Inline(translation, unmarked_emphasis(translation))
    for block in (block for part in layout.printed(translation) for block in part.blocks):
        text = "".join(map(_markdown_piece, inline.pieces(block.span)))
        lines = [line.strip(" \t") for line in text.split("\n")]
        is_title = not blocks and translation.revoiced(block.span) == translation.draft.title
        marks = "#" if is_title else "##" * (block.kind == "heading")
        blocks.append(f"{marks} {' '.join(lines)}" if marks else "  \n".join(lines))
    return ("\n\n".join(blocks) + "\n").encode()


def _markdown_piece(piece: Piece) -> str:
    """Markdown has no ruby, and its `*x*` fails beside Japanese punctuation, so both are HTML."""
    text = "".join(
        line[: len(line) - len(words := line.lstrip(" \t"))] + markdown_text(words)
        for line in piece.text.splitlines(keepends=True)
    )
    if piece.reading:
        text = f"<ruby>{text}<rt>{markdown_text(piece.reading)}</rt></ruby>"
    return f"<em>{text}</em>" if piece.emphasised else text


def markdown_text(line: str) -> str:
    """Escape a line so that Markdown shows it as it is."""
    escaped = _MARKUP.sub(r"\\\g<0>", html.escape(line, quote=False))
    return _LIST_NUMBER.sub(r"\1\\\2", escaped)


def xliff(translation: Translation) -> bytes:
    return document(translation.analysis, _units(translation))


def _units(translation: Translation) -> Iterator[Unit]:
    blocks = layout.story_blocks(translation.draft)
    inline, as_drafted = Inline(translation), Inline(replace(translation, changes=()))
    remarks = defaultdict(list)
    for remark in verdicts.remarks(translation):
        remarks[overlapping(blocks, remark.span)[0]].append(remark)
    for row in _with_sources(translation):
        failures = translation.failures_in(row)
        notes = [("untranslated", f"Not translated: {cause}.") for cause in failures]
        spans = overlapping(blocks, row.japanese) if row.japanese.end else ()
        notes += [
            (kind, f"{words}: {reason}" if words else reason)
            for span in spans
            for _, kind, words, reason in remarks[span]
        ]
        # A blank line parts the paragraphs, so that they can be told apart when the file returns.
        target = "\n\n".join(map(inline.notated, spans))
        # With no target, a tool counts the unit as still to do.
        target = "" if failures and "\n" not in target else target
        decision = (
            row.japanese in translation.decided and translation.decided[row.japanese].decision
        )
        is_settled = bool(decision and (decision.locked or decision.text is not None))
        drafted = "\n\n".join(map(as_drafted.notated, spans))
        yield Unit(row.english, row.is_heading, target, tuple(notes), drafted, is_settled)


def _with_sources(translation: Translation) -> list[Row]:
    """Join Japanese that has no English to the row before, since tools skip an empty source."""
    rows: list[Row] = []
    for row in translation.rows:
        is_added = row.english.start == row.english.end and not row.is_heading
        if is_added and rows and not rows[-1].is_heading:
            start = rows[-1].japanese.start if rows[-1].japanese.end else row.japanese.start
            rows[-1] = rows[-1]._replace(japanese=row.japanese._replace(start=start))
        else:
            rows.append(row)
    return rows
