"""Bytes to text."""

import chardet


def decode(content: bytes) -> str:
    encoding = chardet.detect(content, max_bytes=len(content))["encoding"]
    return content.decode(encoding or "utf-8")


def normalise(text: str) -> str:
    """`text` without a byte-order mark, and with `\\n` for every line end."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
