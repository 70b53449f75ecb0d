"""How much input is accepted. Anything larger is refused, never cut short."""

MEGABYTE = 1_000_000

ARCHIVE_BYTES = 500 * MEGABYTE
"""An EPUB or DOCX file, pictures and all."""
TEXT_BYTES = 50 * MEGABYTE
"""A text, HTML or Markdown file: about eight million words."""
UNPACKED_BYTES = 100 * MEGABYTE
"""The text and markup that is unpacked from one archive. Pictures are never unpacked."""
MARKDOWN_NESTING = 32
"""Quotations and lists inside one another."""
