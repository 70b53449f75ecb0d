"""Bytes to text, for books and for the small files that people type by hand."""

import codecs
import json
import logging
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from kowairo import files
from kowairo.errors import KowairoError
from kowairo.patterns import regex
from kowairo.readers import limits
from kowairo.readers.limits import Unreadable

# macOS may write が as two characters, which no dictionary knows. Kanji are left, since NFC
# would change the forms that names use.
_SPLIT_KANA = regex("[ぁ-ヾ][\u3099\u309a]")
_CONTROLS = [*range(0x09), *range(0x0E, 0x20)]
_SHIFT = re.compile(rb"~\{|\+[A-Za-z0-9+/]{3}")
"""HZ and UTF-7 write other scripts in ASCII, after one of these."""

# A typed file may have only a word or two that are not ASCII, which fit dozens of code pages.
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
JAPANESE = (*_UNICODE, "cp932", "euc-jp")
"""What a voices file or a glossary is saved in."""
TYPED = (*JAPANESE, "cp1252")
"""What a file of characters' names is saved in."""


class Decoded(NamedTuple):
    text: str
    encoding: str | None
    """None for Unicode. Any other encoding may be a wrong guess, so never write its file back."""


def decode(
    content: bytes, encoding: str | None = None, among: Sequence[str] | None = None
) -> Decoded:
    """Decode in the encoding given, or else in the one that chardet finds `among` some, or all."""
    is_shifted = content.isascii() and _SHIFT.search(content)
    if encoding is None and not is_shifted and not any(map(content.__contains__, _CONTROLS)):
        # No other encoding makes valid UTF-8 of a whole text, and chardet is slow to load.
        with suppress(UnicodeDecodeError):
            return Decoded(normalise(content.decode()), None)
    if encoding is None:
        import chardet

        found = chardet.detect(
            content,
            max_bytes=len(content) + 1,
            prefer_superset=True,
            compat_names=False,
            include_encodings=among,
            no_match_encoding="cp932" if among else "cp1252",
        )
        if (encoding := found["encoding"]) is None:
            raise Unreadable(f"it is {_describe(found['mime_type'] or '')}")
    try:
        text, name = content.decode(encoding), codecs.lookup(encoding).name
    except LookupError as error:
        known = "try utf-8, cp1252, mac-roman, cp932 or euc-jp"
        raise Unreadable(f"there is no encoding called {encoding!r}; {known}") from error
    except ValueError as error:
        raise Unreadable(
            f"it is not valid {encoding}: it is corrupt, is in another encoding or mixes two "
            "encodings; save it as UTF-8"
        ) from error
    is_unicode = name.startswith("utf") or (text.isascii() and len(text) == len(content))
    return Decoded(normalise(text), None if is_unicode else name)


def remark(path: files.StrPath, encoding: str, option: str = "") -> str:
    """Return the sentence that tells which encoding was taken, and the `option` to overrule it."""
    remedy = f"name its encoding with {option}" if option else "save it as UTF-8"
    return f"{path} is not Unicode, and was read as {encoding}. If that garbles it, {remedy}."


def normalise(text: str) -> str:
    """`text` without a byte-order mark, with `\\n` for every line end, and with kana whole."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    limits.check_count(text.count("\n"), limits.LINES, "lines")
    return _SPLIT_KANA.sub(lambda kana: unicodedata.normalize("NFC", kana[0]), text)


def _describe(mime_type: str) -> str:
    if mime_type.startswith("image/"):
        return "an image, not text"
    if mime_type.startswith(("audio/", "video/")):
        return "a recording, not text"
    return "a binary file, not text"


_Shape = TypeVar("_Shape")


def read(
    path: files.StrPath, encoding: str | None = None, among: Sequence[str] | None = None
) -> Decoded:
    try:
        return decode(files.read_bytes(Path(path)), encoding, among)
    except Unreadable as error:
        raise KowairoError(f"Cannot read {path}: {error}.") from error


def read_text(path: files.StrPath, among: Sequence[str] = JAPANESE) -> str:
    """Read a typed file, and log which encoding was taken if it is not Unicode."""
    text, encoding = read(path, among=among)
    if encoding:
        logging.getLogger(__name__).warning(remark(path, encoding))
    return text


def read_json(path: Path, shape: type[_Shape], kind: str) -> _Shape:
    """Read a file whose keys may be in any case. `kind` says what it should be, for a message."""
    try:
        # Unlike msgspec, json names the line of a mistake.
        value = json.loads(read_text(path, TYPED), object_pairs_hook=_folded)
        return msgspec.json.decode(msgspec.json.encode(value), type=shape)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise KowairoError(f"{path} is not {kind} ({error}).") from error


def _folded(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in pairs}
