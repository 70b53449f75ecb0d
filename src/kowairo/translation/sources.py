"""Where a draft comes from: the user's file, or a model."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from kowairo import readers
from kowairo.align.records import Bead
from kowairo.analysis import Analysis
from kowairo.book import Book, Chapter, Span
from kowairo.errors import KowairoError
from kowairo.export.briefing import Briefing
from kowairo.readers.blocks import one_line
from kowairo.readers.language import name_of
from kowairo.translation import glossary as glossaries
from kowairo.translation import layout
from kowairo.translation.batches import Cache, Outcome, translate_passages
from kowairo.translation.drafts import unwrapped
from kowairo.translation.engine import Engine, Outage
from kowairo.translation.glossary import Glossary, find_names
from kowairo.translation.prompts import INTO_JAPANESE, NAMES, SourceParagraph
from kowairo.translation.records import Draft, Progress, Untranslated

MARK = "【未訳】"
_ITALICS = re.compile(r"(?<!\w)_(?=\S)([^_]+)_")
_NOTABLE_MATTER = 300
_NAMES_SHOWN = 5


class Source(Protocol):
    glossary: Glossary
    """The spellings to hold the draft to, once it is made."""

    def draft(self, analysis: Analysis, progress: Progress) -> Draft: ...


class DraftFile:
    """A translation that the user already has."""

    def __init__(self, path: Path, glossary: Path | None = None) -> None:
        self._draft = Draft(book=unwrapped(readers.read(path)), path=path)
        if (language := self._draft.book.language) != "ja":
            raise KowairoError(f"The draft {path} is in {name_of(language)}, not Japanese.")
        self.glossary = glossaries.load(glossary) if glossary else Glossary()

    def draft(self, analysis: Analysis, progress: Progress) -> Draft:
        return self._draft


class _Item(NamedTuple):
    """Something to translate."""

    text: str
    block: layout.Block
    chapter: int | None
    """None for the book's title."""


class ModelDraft:
    """A translation made a paragraph at a time, by a server or a local model."""

    def __init__(self, engine: Engine, glossary: Path, cache: Path) -> None:
        self._engine, self._glossary_path, self._cache_path = engine, glossary, cache
        self.glossary = glossaries.load(glossary) if glossary.exists() else Glossary()

    def draft(self, analysis: Analysis, progress: Progress) -> Draft:
        cache = Cache(self._cache_path)
        progress("Spelling names", 0)
        notes = self._spell_names(analysis, cache, lambda done: progress("Spelling names", done))
        parts = list(layout.parts(analysis))
        items = list(_items(analysis, [part for part in parts if part.is_chapter]))
        briefing = Briefing(analysis)
        passages = [self._passage(analysis, briefing, item) for item in items]
        progress("Translating", 0)
        outcome = translate_passages(
            passages, INTO_JAPANESE, self._engine, cache, lambda done: progress("Translating", done)
        )
        matter = [block.span for part in parts if not part.is_chapter for block in part.blocks]
        if (left := sum(end - start for start, end in matter)) > _NOTABLE_MATTER:
            notes.append(
                f"Only the story is translated: {left:,} characters around it, such as a "
                "contents list, a preface or a licence, are left out."
            )
        return Draft(
            book=_book(analysis, items, outcome),
            beads=tuple(
                Bead(range(at, at + 1), range(at, at + 1)) for at in range(len(analysis.paragraphs))
            ),
            untranslated=tuple(
                Untranslated(items[index].block.span, str(cause))
                for index, cause in outcome.failures.items()
            ),
            notes=tuple(notes),
        )

    def _spell_names(
        self, analysis: Analysis, cache: Cache, progress: Callable[[float], None]
    ) -> list[str]:
        names = [
            SourceParagraph(text=name, notes=(f'{name} is a name, as in "{example}".',))
            for name, example in find_names(analysis).items()
            if name not in self.glossary
        ]
        outcome = translate_passages(names, NAMES, self._engine, cache, progress)
        # The user can fill in a blank spelling, and the model is not asked for it again.
        blanks = {i: "" for i, cause in outcome.failures.items() if not isinstance(cause, Outage)}
        spelled = {names[i].text: new for i, new in sorted((outcome.translations | blanks).items())}
        self.glossary = glossaries.extend(self._glossary_path, spelled)
        notes = [f"Names are spelled as in {self._glossary_path}, which you can edit."]
        if missing := [names[index].text for index in outcome.failures]:
            rest = f" and {len(missing) - _NAMES_SHOWN} more" * (len(missing) > _NAMES_SHOWN)
            notes.append(f"The model could not spell {', '.join(missing[:_NAMES_SHOWN])}{rest}.")
        return notes

    def _passage(self, analysis: Analysis, briefing: Briefing, item: _Item) -> SourceParagraph:
        cues = briefing.cues(item.block.span)
        credit = " by ".join(filter(None, (analysis.title, analysis.author)))
        notes = [f"The text is from {credit}." * bool(analysis.title), *(cue.voice for cue in cues)]
        terms = ((entry.name, entry.spelling) for entry in self.glossary.found_in(item.text))
        return SourceParagraph(
            text=item.text,
            speakers=tuple(dict.fromkeys(cue.who for cue in cues if cue.speaker)),
            notes=tuple(filter(None, notes)),
            terms=tuple(dict.fromkeys(terms)),
        )


def _items(analysis: Analysis, chapters: Sequence[layout.Part]) -> Iterator[_Item]:
    if analysis.title:
        yield _Item(one_line(analysis.title), layout.Block(Span(0, 0), "heading"), None)
    for number, (title, blocks, _) in enumerate(chapters):
        if title and blocks[0].kind != "heading":
            # An EPUB may name a chapter only in its navigation.
            at = blocks[0].span.start
            yield _Item(one_line(title), layout.Block(Span(at, at), "heading"), number)
        for block in blocks:
            yield _Item(_ITALICS.sub(r"\1", one_line(block.span.of(analysis.text))), block, number)


def _book(analysis: Analysis, items: Sequence[_Item], outcome: Outcome) -> Book:
    lines = [outcome.translations.get(i, MARK + item.text) for i, item in enumerate(items)]
    chapters: dict[int, list[layout.Block]] = {}
    at = 0
    for line, item in zip(lines, items, strict=True):
        if item.chapter is not None:
            block = item.block._replace(span=Span(at, at + len(line)))
            chapters.setdefault(item.chapter, []).append(block)
        at += len(line) + 2
    text = "\n\n".join(lines) + "\n"
    return Book(
        text=text,
        title=outcome.translations.get(0, analysis.title) if analysis.title else "",
        author=analysis.author,
        language="ja",
        chapters=tuple(_chapter(text, blocks) for blocks in chapters.values()),
        paragraphs=tuple(b.span for bs in chapters.values() for b in bs if b.kind == "paragraph"),
    )


def _chapter(text: str, blocks: Sequence[layout.Block]) -> Chapter:
    headings = [block.span for block in blocks if block.kind == "heading"]
    heading = Span(headings[0].start, headings[-1].end) if headings else None
    span = Span(blocks[0].span.start, blocks[-1].span.end)
    return Chapter(title=one_line(heading.of(text)) if heading else "", span=span, heading=heading)
