"""Building the text of a marked-up book, one block at a time."""

from bisect import bisect_right

from kowairo.book import Span
from kowairo.readers import gutenberg
from kowairo.readers.blocks import Block, Document, Role
from kowairo.readers.wording import is_sentence

_SEPARATOR = "\n\n"
_SCENE_BREAK = "* * *"
# Typesetting hints (soft hyphen, zero-width space, word joiners) that would split a word in two.
_INVISIBLE = "\u00ad\u200b\u2060\ufeff"
_LONGEST_HEADING = 200


class Writer:
    def __init__(self) -> None:
        self.label = ""
        """The navigation's name for a chapter that starts at the next block."""
        self._texts: list[str] = []
        self._blocks: list[Block] = []
        self._offset = 0
        self._scene_ended = False

    def add(self, text: str, role: Role = Role.PARAGRAPH, level: int = 0) -> None:
        for character in _INVISIBLE:
            text = text.replace(character, "")
        if not (text := text.strip()):
            return
        if self.label and role in (Role.PARAGRAPH, Role.ASIDE) and _repeats(text, self.label):
            role, level = Role.HEADING, 2
        if self._scene_ended and role is Role.PARAGRAPH and not self.label:
            self._append(_SCENE_BREAK, role, 0)
        self._append(text, role, level)
        self.label, self._scene_ended = "", False

    def end_scene(self) -> None:
        """Write a scene break, if it turns out to stand between two paragraphs."""
        self._scene_ended = bool(self._blocks) and self._blocks[-1].role is Role.PARAGRAPH

    def document(self, title: str = "", author: str = "") -> Document:
        text = _SEPARATOR.join(self._texts) + "\n"
        edges = [edge for body in gutenberg.bodies(text) for edge in body]
        # A block that ends after an odd number of edges ends inside a body.
        blocks = [
            block
            if bisect_right(edges, block.span.end - 1) % 2
            else block._replace(role=Role.MATTER)
            for block in self._blocks
        ]
        return Document(text, blocks, title, author)

    def _append(self, text: str, role: Role, level: int) -> None:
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
