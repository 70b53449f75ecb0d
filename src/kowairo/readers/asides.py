"""What stands among the story's paragraphs and is not story: captions, authors' notes, licences."""

import re
from collections.abc import Iterator
from itertools import compress

from kowairo.book import Span
from kowairo.patterns import regex
from kowairo.readers.blocks import Block, BlockKind, one_line
from kowairo.readers.headings import is_chapter_title
from kowairo.readers.wording import has_dialogue, is_sentence, opens_speech

_BRACKETED = regex(
    r"\[(?:(?:illustration|footnote|sidenote|frontispiece|picture)s?(?: #?(?:\d+|\w|\*+))?"
    r" ?(?:[:.\]\n]|--|—)(?! ?(?:level|lvl?|rank)\b\.? ?\d)|a/n\b|"
    r"transcriber['’ ]?s?['’]? (?:note|comment|change)|author['’]s notes? ?[^\w ])",
    re.I,
)
_LONGEST_BRACKETED = 10_000
_BRACKET = regex(r"[\[\]]")


def mark_bracketed(text: str, blocks: list[Block]) -> list[Block]:
    """Mark "[Illustration: ...]" and the like, even where one runs over several paragraphs."""
    marked = []
    aside_end = 0
    for block in blocks:
        start, end = block.span
        if start >= aside_end and _BRACKETED.match(text, start):
            aside_end = _closing(text, start) or end
        if start >= aside_end or block.role is BlockKind.MATTER:
            marked.append(block)
            continue
        rest = text[aside_end:end].lstrip()
        if any(map(str.isalpha, rest)):
            marked.append(Block(Span(start, aside_end), BlockKind.ASIDE))
            marked.append(block._replace(span=Span(end - len(rest), end)))
        else:
            marked.append(block._replace(role=BlockKind.ASIDE))
    return marked


def _closing(text: str, start: int) -> int | None:
    """The offset just past the bracket that closes the one at `start`."""
    depth = 0
    for bracket in _BRACKET.finditer(text, start, start + _LONGEST_BRACKETED):
        if depth and _BRACKETED.match(text, bracket.start()):
            break  # The first was never closed, and must not swallow the story in between.
        depth += 1 if bracket[0] == "[" else -1
        if not depth:
            return bracket.end()
    return None


_NOTE = regex(
    r"[\W_]{0,3}(?:A/N\b|AN:|(?i:author['’]?s? notes? ?[:—–-]\W*\w|see the end of the "
    r"(?:chapter|work) for (?:more )?notes|please drop by the archive and comment)|Chapter Text$)"
)
_NOTE_LABEL = regex(
    r"[\W_]{0,3}(?:(?P<chapter>chapter (?:notes|summary))|(?P<end>chapter end notes)|summary|notes)"
    r"[_*]*(?::|$)",
    re.I | re.M,
)
_STORY_FOLLOWS = regex(r"\W{0,3}See the end of the (?:chapter|work) for|Chapter Text$")
_AUTHOR_LABEL = regex(r"[\W_]{0,3}author['’]?s? notes?[_*]*:[_*]*", re.I)
_ARCHIVE_FIELD = regex(
    r"[\W_]{0,3}(?:Rating|Archive Warnings?|Categor(?:y|ies)|Fandoms?|Relationships?|Characters?|"
    r"Additional Tags|Language|Series|Collections|Stats|Posted originally on the Archive.{,99}):"
)
_FANDOM = regex(r"^\W{0,3}(?:Fandoms?|Archive Warnings?):", re.M)
_HEADER = 4000
_LONGEST_NOTE = 6


def mark_notes(text: str, blocks: list[Block]) -> list[Block]:
    """Mark what web fiction has around its chapters: tags, a summary and the author's notes."""
    is_archived = bool(_FANDOM.search(text, 0, _HEADER))
    notes: set[int] = set()
    for index, (span, role, *_) in enumerate(blocks):
        if role in (BlockKind.ASIDE, BlockKind.MATTER):
            continue
        in_header = is_archived and span.start < _HEADER
        if _NOTE.match(text, *span):
            notes.add(index)
        elif _AUTHOR_LABEL.fullmatch(text, *span):
            # Elsewhere than at the head of a chapter, it is the heading of a section.
            if index and is_chapter_title(one_line(blocks[index - 1].span.of(text))):
                notes.update((index, index + 1))
        elif label := _NOTE_LABEL.match(text, *span):
            is_alone = not any(map(str.isalnum, text[label.end() : span.end]))
            if label.lastgroup or in_header or (is_archived and is_alone and ":" in label[0]):
                notes.update(range(index, _note_end(text, blocks, index, is_alone, label["end"])))
        elif in_header and (field := _ARCHIVE_FIELD.match(text, *span)):
            notes.update(range(index, index + 1 + (field.end() == span.end)))
    return _with_role(blocks, dict.fromkeys(notes, BlockKind.ASIDE))


def _note_end(text: str, blocks: list[Block], label: int, is_alone: bool, is_last: str) -> int:
    """Return the index after a note. One that nothing closes is taken to be one paragraph."""
    is_summary = "summary" in blocks[label].span.of(text)[:20].lower()
    for index in range(label + 1, len(blocks)):
        block = blocks[index]
        line = one_line(block.span.of(text))
        is_heading = is_chapter_title(line) and not is_sentence(line)
        if block.role is not BlockKind.PARAGRAPH or block.label or is_heading:
            if is_last or index == label + 1:
                return index
            break
        if index > label + _LONGEST_NOTE * (3 if is_last else 1):
            break
        # Notes follow a summary directly. After other notes they end a chapter, however short.
        following = _NOTE_LABEL.match(text, *block.span)
        has_notes_next = is_summary and following and not following["end"]
        if not is_last and (has_notes_next or _STORY_FOLLOWS.match(text, *block.span)):
            return index
    else:
        if is_last:
            return len(blocks)
    return label + 1 + is_alone


_LICENCE_NAMES = (
    *("Creative Commons", "CREATIVE COMMONS", "creativecommons.org", "CC BY", "CC-BY", "CC0"),
    *("Public License", "PUBLIC LICENSE", "GNU Free", "Free Art Licen", "Permission is hereby"),
)
_NOTICE = regex(
    r"\bthis\s+(?:work|book|e-?book|story|novel|novella|text|chapter|edition)\b[^!?]{0,120}?"
    r"\b(?:licen[cs]ed|released|distributed|published|available|shared)\s+under|"
    r"^\W*(?:licen[cs](?:e:|ed\s+under)|released\s+under|©|copyright\b|CC[ -]?(?:BY|0)\b)|"
    r"creativecommons\.org/|\bpermission\s+is\s+hereby",
    re.I,
)
_LEGAL = regex(
    r"licensor|licensed\s+(?:material|rights)|(?:this|public|the)\s+licen[cs]e\b|affirmer|"
    r"warrant(?:y|ies)|copyright|you\s+are\s+free\b|following\s+(?:terms|conditions)|"
    r"share\s?alike|non-?commercial|attribution\b|derivative|redistribut|remix",
    re.I,
)
_LATIN = regex("[A-Za-z]")
_LONGEST_CLAUSE_GAP = 2000
_FEWEST_CLAUSES = 3


def mark_licences(text: str, blocks: list[Block]) -> list[Block]:
    """Mark a free licence, whether it is a notice of one line or the legal code with headings."""
    if not _names_licence(text.replace("\n", " ")):
        return blocks
    roles: dict[int, BlockKind] = {}
    for run in _legal_runs(text, blocks):
        words = [one_line(blocks[index].span.of(text)) for index in run]
        named = [_names_licence(line) and not opens_speech(line) for line in words]
        if len(run) >= _FEWEST_CLAUSES and any(named):
            has_heading = run[0] > 0 and blocks[run[0] - 1].role is BlockKind.HEADING
            end = len(blocks) if _ends_book(text, blocks, run[-1]) else run[-1] + 1
            roles |= dict.fromkeys(range(run[0] - has_heading, end), BlockKind.MATTER)
        elif any(_NOTICE.search(line) for line in compress(words, named)):
            roles |= dict.fromkeys(run, BlockKind.ASIDE)
    return _with_role(blocks, roles)


def _ends_book(text: str, blocks: list[Block], last: int) -> bool:
    """Whether only a few more clauses follow the last block that is surely a licence's."""
    if blocks[-1].span.end - blocks[last].span.end > _LONGEST_CLAUSE_GAP:
        return False
    return not any(b.level or _is_story(b.span.of(text)) for b in blocks[last + 1 :])


def _names_licence(words: str) -> bool:
    return any(name in words for name in _LICENCE_NAMES)


def _legal_runs(text: str, blocks: list[Block]) -> Iterator[list[int]]:
    """Yield the indexes of blocks in legal wording that have no story between them."""
    run: list[int] = []
    for index, block in enumerate(blocks):
        words = one_line(block.span.of(text))
        is_far = bool(run) and block.span.start - blocks[run[-1]].span.end > _LONGEST_CLAUSE_GAP
        # The first search is much the quicker, and settles most of a Japanese book.
        is_legal = bool(_LATIN.search(words) and (_LEGAL.search(words) or _names_licence(words)))
        if not (run or is_legal):
            continue
        is_story = _is_story(words) and not (is_legal and _FORMAL.search(words))
        if run and (is_far or is_story):
            yield run
            run = []
        if is_legal and not is_story:
            run.append(index)
    if run:
        yield run


_NARRATION = regex(r"\b(?:I|[Ss]?[Hh]e|him|had|said|says)\b(?!\.| or )")
_FORMAL = regex(r"Licensor|Affirmer|[Tt]his (?:Public )?License|[Tt]his (?:work|book)\b|©")


def _is_story(words: str) -> bool:
    is_speech = has_dialogue(words) and " means " not in words[:80]  # Not a term's definition.
    return is_speech or (is_sentence(words) and bool(_NARRATION.search(words)))


def _with_role(blocks: list[Block], roles: dict[int, BlockKind]) -> list[Block]:
    return [
        block._replace(role=roles[index])
        if index in roles and block.role is not BlockKind.MATTER
        else block
        for index, block in enumerate(blocks)
    ]
