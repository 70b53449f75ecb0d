"""What the scanners find, before it is gathered into quotes."""

from typing import NamedTuple

from kowairo.book import Span


class Piece(NamedTuple):
    """An unbroken run of speech."""

    span: Span
    continued: bool = False
    label: Span | None = None
