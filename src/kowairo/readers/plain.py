"""Plain text, which is kept exactly as it is: only its layout is worked out."""

from kowairo.readers import gutenberg
from kowairo.readers.blocks import Block, Document
from kowairo.readers.paragraphs import split_paragraphs


def parse(text: str) -> Document:
    # A licence is wrapped in its own way, so it must not vote on the book's paragraph style.
    spans = [span for body in gutenberg.bodies(text) for span in split_paragraphs(text, body)]
    return Document(text, [Block(span) for span in spans])
