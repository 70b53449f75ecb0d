"""What every reader produces: a text cut into blocks of several kinds, and how it is built."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from enum import Enum, auto
from itertools import accumulate
from typing import NamedTuple

from kowairo.book import Ruby, Span
from kowairo.patterns import regex
from kowairo.readers import wording
from kowairo.readers.wording import is_sentence


class BlockKind(Enum):
    PARAGRAPH = auto()
    HEADING = auto()
    ASIDE = auto()
    """Not story, though it may stand inside a chapter: a caption or a footnote."""
    MATTER = auto()
    """Not story, and the end of any chapter: a licence, a title page or an index."""


class Block(NamedTuple):
    span: Span
    role: BlockKind = BlockKind.PARAGRAPH
    level: int = 0
    """A heading's depth: a part has a lower level than its chapters."""
    label: str = ""
    """The title of a chapter that starts here, where the file gives one outside the text."""
    resumes: bool = False
    """Whether this is the rest of a paragraph that the end of a page interrupted."""


class MarkedText(NamedTuple):
    """A file's text and blocks, with the title and author that its metadata gives."""

    text: str
    blocks: list[Block]
    title: str = ""
    author: str = ""
    encoding: str | None = None
    emphasis: Sequence[Span] = ()
    spaced: Collection[int] | None = None
    """Where the blocks start that markup sets apart by white space. Plain text shows its own."""
    ruby: Sequence[Ruby] = ()


def one_line(text: str) -> str:
    return " ".join(text.split())


_SEPARATOR = "\n\n"
_SCENE_BREAK = "* * *"
# Typesetting hints (soft hyphen, zero-width space, word joiners) that would split a word in two.
_INVISIBLE = "\u00ad\u200b\u2060\ufeff"
_LONGEST_HEADING = 200

EMPHASIS_START, EMPHASIS_END = "\ufdd0", "\ufdd1"
"""Unicode's noncharacters, which no text uses, carry emphasis from a reader to the `Writer`."""
_EMPHASIS_EDGE = regex(f"[{EMPHASIS_START}{EMPHASIS_END}]")
_EMPHASIS_GAP = regex(rf"{EMPHASIS_END}(\s*){EMPHASIS_START}")


def without_emphasis(text: str) -> tuple[str, list[Span]]:
    """Return a block's text without the edges of emphasis, and the spans that they marked."""
    if EMPHASIS_START not in text:
        return text, []
    pieces = _EMPHASIS_EDGE.split(_EMPHASIS_GAP.sub(r"\1", text))
    edges = list(accumulate(map(len, pieces)))
    return "".join(pieces), list(map(Span, edges[::2], edges[1::2]))


def visible(text: str) -> str:
    for character in _INVISIBLE:
        text = text.replace(character, "")
    return text


class Writer:
    def __init__(self) -> None:
        self.label = ""
        """The navigation's name for a chapter that starts at the next block."""
        self._texts: list[str] = []
        self._blocks: list[Block] = []
        self._offset = 0
        self._scene_ended = self._space_left = False
        self._emphasis: list[Span] = []
        self._ruby: list[Ruby] = []
        self._spaced: set[int] = set()

    def add(
        self,
        text: str,
        role: BlockKind = BlockKind.PARAGRAPH,
        level: int = 0,
        emphasis: Sequence[Span] = (),
        ruby: Sequence[Ruby] = (),
    ) -> None:
        """Write a block. `emphasis` and `ruby` point into its stripped and `visible` text."""
        if not (text := visible(text).strip()):
            return
        if (
            self.label
            and role in (BlockKind.PARAGRAPH, BlockKind.ASIDE)
            and _repeats(text, self.label)
        ):
            role, level = BlockKind.HEADING, 2
        if self._scene_ended and role is BlockKind.PARAGRAPH and not self.label:
            self._append(_SCENE_BREAK, role, 0)
        if self._space_left:
            self._spaced.add(self._offset)
        self._emphasis += [Span(self._offset + a, self._offset + b) for a, b in emphasis]
        self._ruby += [Ruby(Span(self._offset + a, self._offset + b), r) for (a, b), r in ruby]
        self._append(text, role, level)
        self.label, self._scene_ended, self._space_left = "", False, False

    def leave_space(self) -> None:
        """Note a blank line, which is a scene break in a book that has few of them."""
        self._space_left = True

    def end_scene(self) -> None:
        """Write a scene break, if it turns out to stand between two paragraphs."""
        self._scene_ended = bool(self._blocks) and self._blocks[-1].role is BlockKind.PARAGRAPH

    def document(self, title: str = "", author: str = "") -> MarkedText:
        text = _SEPARATOR.join(self._texts) + "\n"
        edges = [edge for body in wording.bodies(text) for edge in body]
        # A block that ends after an odd number of edges ends inside a body.
        blocks = [
            block
            if bisect_right(edges, block.span.end - 1) % 2
            else block._replace(role=BlockKind.MATTER)
            for block in self._blocks
        ]
        return MarkedText(
            text, blocks, title, author, None, self._emphasis, self._spaced, self._ruby
        )

    def _append(self, text: str, role: BlockKind, level: int) -> None:
        span = Span(self._offset, self._offset + len(text))
        self._texts.append(text)
        self._blocks.append(Block(span, role, level, self.label))
        self._offset = span.end + len(_SEPARATOR)


def _repeats(text: str, label: str) -> bool:
    """Whether `text` is the label or its first words: a heading that is set as a paragraph."""
    if len(text) > _LONGEST_HEADING or is_sentence(text):
        return False
    words, label_words = (
        "".join(c if c.isalnum() else " " for c in line.casefold()).split()
        for line in (text, label)
    )
    return bool(words) and words in (label_words[: len(words)], label_words[-len(words) :])
