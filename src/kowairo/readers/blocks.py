"""What every reader produces: a text cut into blocks, each with a role."""

from enum import Enum, auto
from typing import NamedTuple

from kowairo.book import Span


class Role(Enum):
    PARAGRAPH = auto()
    HEADING = auto()
    ASIDE = auto()
    """Not story, though it may stand inside a chapter: a caption or a footnote."""
    MATTER = auto()
    """Not story, and the end of any chapter: a licence, a title page or an index."""


class Block(NamedTuple):
    span: Span
    role: Role = Role.PARAGRAPH
    level: int = 0
    """A heading's depth: a part has a lower level than its chapters."""
    label: str = ""
    """The title of a chapter that starts here, where the file gives one outside the text."""


class Document(NamedTuple):
    """A file's text and blocks, with the title and author that its metadata gives."""

    text: str
    blocks: list[Block]
    title: str = ""
    author: str = ""


def one_line(text: str) -> str:
    return " ".join(text.split())
