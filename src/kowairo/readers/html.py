"""HTML, on its own or as the pages of an EPUB, walked in reading order."""

import re
from collections.abc import Callable, Mapping
from html import escape
from typing import NamedTuple

from lxml import etree
from lxml.etree import _Element as Element

from kowairo.book import Ruby, Span, overlapping
from kowairo.patterns import regex
from kowairo.readers import html_semantics as semantics
from kowairo.readers import limits
from kowairo.readers.blocks import (
    EMPHASIS_END,
    EMPHASIS_START,
    BlockKind,
    MarkedText,
    Writer,
    one_line,
    visible,
    without_emphasis,
)
from kowairo.readers.limits import Unreadable
from kowairo.readers.plain import split_lines, split_paragraphs
from kowairo.readers.wording import OPENING_MARKS, has_dialogue, is_sentence

_LINE_END = "\n"
_SOURCE_LINE_END = "\r"
"""A line end in the source, which is a space in English and nothing in Japanese."""
_WIDE = "\u3001-\u9fff\uff01-\uff60"
_SPACE = regex(r"[ \t\f\r]{2,}|[\t\f\r]")
_BETWEEN_WIDE = regex(
    rf"(?<=[{_WIDE}])({EMPHASIS_END}?)[ \t]*+\r[ \t\r]*+(?={EMPHASIS_START}?[{_WIDE}])"
)
_BLANK_LINE = regex(r"\n\s*\n")
_WORDS = regex(r"\S(?:.*\S)?", re.S)
_LETTER = regex(rf"[^\s{EMPHASIS_START}{EMPHASIS_END}]")
_LONGEST_VERSE = 3000


class _Context(NamedTuple):
    """What an element inherits from those around it."""

    role: BlockKind = BlockKind.PARAGRAPH
    level: int = 0
    is_paragraph: bool = False
    preformatted: bool = False
    joined: bool = False
    """Inside a speech, a stanza or a heading, where a new block is only a new line."""
    linked: bool = False
    emphasised: bool = False


class Walker:
    """Writes one HTML document. `labels` gives chapter titles by the id where they start."""

    def __init__(self, writer: Writer, labels: Mapping[str, str]) -> None:
        self._writer = writer
        self._labels = labels
        self._contexts = [_Context()]
        self._pieces: list[str] = []
        self._has_text = self._has_unlinked_text = self._in_note = False
        self._initial = ""
        self._note_ids: set[str] = set()
        self._label: Element | None = None
        self._after_label = False
        # Ruby is placed by counting letters, since white space is tidied later.
        self._ruby: list[Ruby] = []
        self._base = self._letters = self._counted = 0

    def walk(self, root: Element) -> None:
        walk = etree.iterwalk(root, events=("start", "end"))
        skipped = None
        for event, element in walk:
            if event == "end":
                if element is not skipped:
                    self._close(element)
                self._write(element.tail)
            elif self._is_skipped(element):
                skipped = element
                if element.tag == "rt":
                    self._note_reading(element)
                walk.skip_subtree()
            else:
                self._open(element)
        self._flush()

    def _count_letters(self) -> int:
        self._letters += len(_LETTER.findall(visible("".join(self._pieces[self._counted :]))))
        self._counted = len(self._pieces)
        return self._letters

    def _note_reading(self, element: Element) -> None:
        # Without its optional end tag, an `rt` holds the `rp` that follows.
        reading = one_line("".join(element.xpath(".//text()[not(ancestor::rp)]")))
        start, self._base = self._base, self._count_letters()
        if reading and start < self._base and next(element.iterancestors("ruby"), None) is not None:
            self._ruby.append(Ruby(Span(start, self._base), reading))

    def _is_skipped(self, element: Element) -> bool:
        if target := semantics.note_target(element):
            if self._has_text:
                if self._pieces[-1].endswith(" ") and semantics.is_plain_number(element):
                    return False
                self._note_ids.add(target)
                return True
            # A mark that opens a paragraph is a note's link back; in a heading it is the number.
            self._in_note = not self._contexts[-1].level
        return semantics.is_unread(element)

    def _open(self, element: Element) -> None:
        tag, context = element.tag, self._contexts[-1]
        if tag in semantics.BLOCK_TAGS:
            if not self._is_speech(element):
                self._end_block()
            if semantics.starts_scene(element):
                self._writer.leave_space()
            context = self._enter(element, context)
        elif tag == "a" and element.get("href"):
            context = context._replace(linked=True)
        elif semantics.is_emphasis(element):
            context = context._replace(emphasised=True)
        if semantics.keeps_line_ends(element, context.preformatted) != context.preformatted:
            context = context._replace(preformatted=not context.preformatted)
        self._contexts.append(context)
        if anchor := element.get("id") or element.get("name"):
            self._reach(anchor, element)
        if tag == "br":
            self._pieces.append(_LINE_END)
        elif tag == "hr":
            self._writer.end_scene()
        elif tag == "ruby":
            self._base = self._count_letters()
        elif tag == "q":
            self._write("“")
        elif tag == "img":
            self._write_image(semantics.image_text(element))
        self._write(element.text)

    def _enter(self, element: Element, outer: _Context) -> _Context:
        level = outer.level or semantics.HEADING_LEVELS.get(str(element.tag), 0)
        if not outer.joined and semantics.is_speaker_label(element):
            self._label = element
        joined = (
            element.tag == "hgroup"
            or element is self._label
            or self._is_speech(element)
            or "stanza" in semantics.classes(element)
        )
        return outer._replace(
            role=semantics.role_inside(element, outer.role),
            level=level,
            is_paragraph=element.tag == "p" or joined,
            joined=outer.joined or joined,
        )

    def _is_speech(self, element: Element) -> bool:
        return self._label is not None and element.getprevious() is self._label

    def _reach(self, anchor: str, element: Element) -> None:
        if anchor in self._labels:
            if self._has_text and not self._contexts[-1].level:
                self._flush()
            self._writer.label = self._labels[anchor]
        elif anchor in self._note_ids and not self._has_text and not self._contexts[-1].level:
            self._in_note = self._in_note or element.tag != "section"

    def _close(self, element: Element) -> None:
        if element.tag == "q":
            self._write("”")
        if element is self._label:
            name = without_emphasis(_tidy("".join(self._pieces)))[0].strip()
            self._pieces = [name, " " if name.endswith((".", ":", "：")) else ": "]
            self._after_label, self._letters, self._counted = True, 0, 0
        elif element.tag in semantics.BLOCK_TAGS:
            if self._contexts[-2].joined:
                self._end_line()
            else:
                self._flush(is_initial="drop" in element.get("class", "").lower())
        self._contexts.pop()

    def _write(self, text: str | None) -> None:
        if not text:
            return
        context = self._contexts[-1]
        if not text.isspace():
            text = self._with_initial(text.replace(EMPHASIS_START, "").replace(EMPHASIS_END, ""))
            if context.emphasised and not context.level:
                text = _WORDS.sub(rf"{EMPHASIS_START}\g<0>{EMPHASIS_END}", text, count=1)
            self._has_text, self._after_label = True, False
            self._has_unlinked_text = self._has_unlinked_text or not context.linked
        elif context.joined and self._pieces[-1:] == [_LINE_END]:
            return
        self._pieces.append(text if context.preformatted else text.replace("\n", _SOURCE_LINE_END))

    def _write_image(self, text: str) -> None:
        if semantics.initial(text) and not self._has_text:
            self._initial = text
        else:
            self._write(text)

    def _with_initial(self, text: str) -> str:
        """`text` behind a waiting drop cap, unless it repeats the letter for those without CSS."""
        initial, self._initial = self._initial, ""
        if not initial:
            return text
        if text.lstrip().lstrip(OPENING_MARKS).startswith(initial.lstrip(OPENING_MARKS)):
            return text
        return initial + (text if text.startswith(" ") else text.lstrip())

    def _end_block(self) -> None:
        if self._contexts[-1].joined:
            self._end_line()
        else:
            self._flush()

    def _end_line(self) -> None:
        if self._has_text and not self._after_label and self._pieces[-1] != _LINE_END:
            self._pieces.append(_LINE_END)

    def _flush(self, *, is_initial: bool = False) -> None:
        if self._has_text and not self._in_note:
            text = _tidy(visible("".join(self._pieces)))
            if self._contexts[-1].joined:
                text = _BLANK_LINE.sub("\n", text)
            text, emphasis = without_emphasis(text)
            if is_initial and semantics.initial(text):
                self._initial = semantics.initial(text)
            else:
                self._add(text, emphasis, self._contexts[-1])
        self._pieces.clear()
        self._ruby.clear()
        self._base = self._letters = self._counted = 0
        self._has_text = self._has_unlinked_text = self._in_note = False

    def _add(self, text: str, emphasis: list[Span], context: _Context) -> None:
        if context.level:
            text = _BLANK_LINE.sub("\n", text).strip()
            role: BlockKind = (
                BlockKind.HEADING if context.role is BlockKind.PARAGRAPH else context.role
            )
            self._writer.add(text, role, context.level, ruby=_placed(self._ruby, text))
            return
        # A paragraph that is all link is an entry in the contents, or "Next chapter".
        is_link = not self._has_unlinked_text and not is_sentence(text)
        role = BlockKind.ASIDE if is_link and context.role is BlockKind.PARAGRAPH else context.role
        readings = dict(_placed(self._ruby, text))
        bases = list(readings)
        for start, end in _paragraphs(text, context):
            ruby = [
                Ruby(Span(base.start - start, base.end - start), readings[base])
                for base in overlapping(bases, Span(start, end))
                if start <= base.start and base.end <= end
            ]
            inside = [
                Span(max(first, start) - start, min(last, end) - start)
                for first, last in overlapping(emphasis, Span(start, end))
                if first < end and last > start
            ]
            self._writer.add(text[start:end], role, emphasis=inside, ruby=ruby)


def _placed(ruby: list[Ruby], text: str) -> list[Ruby]:
    """Turn spans that count only letters into offsets of a text."""
    at = [found.start() for found in _LETTER.finditer(text)] if ruby else []
    return [Ruby(Span(at[a], at[b - 1] + 1), reading) for (a, b), reading in ruby if b <= len(at)]


def _tidy(text: str) -> str:
    if _SOURCE_LINE_END in text and not text.isascii():
        text = _BETWEEN_WIDE.sub(r"\1", text)
    return _SPACE.sub(" ", text).replace(" \n", "\n").replace("\n ", "\n")


def _paragraphs(text: str, context: _Context) -> list[Span]:
    """Split a block in which line breaks, and not elements, mark the paragraphs."""
    whole = Span(0, len(text))
    if _LINE_END not in text or context.joined:
        return [Span(*words.span())] if (words := _WORDS.search(text)) else []
    is_prose = not context.is_paragraph and (has_dialogue(text) or "。" in text)
    if is_prose or len(text) > _LONGEST_VERSE:
        return split_paragraphs(text, whole)
    return split_lines(text)


_Linked = Callable[[str], str]
_CDATA = regex(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.S)


def parse(source: str) -> MarkedText:
    writer = Writer()
    roots = write_page(source, writer, {})
    titles = (title.text or "" for root in roots for title in root.iterfind("head/title"))
    authors = (
        meta.get("content", "")
        for root in roots
        for meta in root.iterfind("head/meta")
        if meta.get("name", "").lower() in ("author", "dc.creator")
    )
    return writer.document(one_line(next(titles, "")), one_line(next(authors, "")))


def write_page(
    source: str, writer: Writer, labels: Mapping[str, str], linked: _Linked | None = None
) -> list[Element]:
    """Write a page's blocks, and return its trees."""
    walker = Walker(writer, labels)
    roots = parse_styled(source, linked)
    for root in roots:
        walker.walk(root)
    return roots


def parse_styled(source: str, linked: _Linked | None = None) -> list[Element]:
    """Parse a page and apply its style sheets. Those that it links to are read by `linked`."""
    roots = parse_trees(source)
    elements = [element for root in roots for element in root.iter("style", "link")]
    if elements:
        from kowairo.readers import css

        sheets = [
            linked(element.get("href", "")) if linked and element.tag == "link" else element.text
            for element in elements
            if css.is_for_screens(element.get("media", ""))
            and element.get("rel", "stylesheet").lower() == "stylesheet"
        ]
        for root in roots:
            css.apply(filter(None, sheets), root, source)
    return roots


def parse_trees(source: str) -> list[Element]:
    """A page's root, and one more for any text that follows `</html>`.

    XHTML goes through the HTML parser too: it forgives the faults of real books, knows `&nbsp;`
    without a DTD, and never expands or fetches an entity.
    """
    limits.check_count(source.count("<"), limits.TAGS, "tags")
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True
    )
    source = _CDATA.sub(lambda match: escape(match[1], quote=False), source)
    root: Element | None = etree.fromstring(source.encode(errors="replace") or b" ", parser)
    # At its depth limit the parser stops, and returns what it has as if that were all.
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise Unreadable("its markup is nested more than 2,048 levels deep")
    return [] if root is None else [root, *root.itersiblings()]
