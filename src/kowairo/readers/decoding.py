"""Bytes to text, for books and for the small files that people type by hand."""

import json
import re
import unicodedata
from pathlib import Path
from typing import Any, TypeVar

import chardet
import msgspec

from kowairo import files
from kowairo.errors import KowairoError
from kowairo.readers import limits
from kowairo.readers.limits import Unreadable
from kowairo.readers.wording import word_set

# With every code page on offer, a short English file with one accent is often taken for a rare
# one, and English in Shift_JIS for any that has no unused bytes, as Mac Roman has none. The last
# three are here so that a book in such a language is refused by its right name.
_ENCODINGS = word_set(
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp932 euc_jis_2004 "
    "iso2022_jp_2 gb18030 big5hkscs cp949"
)
_JAPANESE = word_set("ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be cp932")
# macOS may write が as two characters, which no dictionary knows. Kanji are left, since NFC
# would change the forms that names use.
_SPLIT_KANA = re.compile("[ぁ-ヾ][\u3099\u309a]")


def decode(content: bytes, *, is_japanese: bool = False) -> str:
    """Say that a file `is_japanese` if it may hold too few words for the detector to tell."""
    found = chardet.detect(
        content,
        max_bytes=len(content) + 1,
        include_encodings=_JAPANESE if is_japanese else _ENCODINGS,
        no_match_encoding="cp932",
        compat_names=False,
    )
    if found["encoding"] is None:
        raise Unreadable(f"it is {_describe(found['mime_type'] or '')}")
    try:
        return normalise(content.decode(found["encoding"]))
    except UnicodeDecodeError as error:
        raise Unreadable("its text is corrupt, or mixes two encodings; save it as UTF-8") from error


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


def read_text(path: Path, *, is_japanese: bool = False) -> str:
    try:
        return decode(files.read_bytes(path), is_japanese=is_japanese)
    except Unreadable as error:
        raise KowairoError(f"Cannot read {path}: {error}.") from error


def read_json(path: Path, shape: type[_Shape], kind: str) -> _Shape:
    """Read a file whose keys may be in any case. `kind` says what it should be, for a message."""
    try:
        # Unlike msgspec, json names the line of a mistake.
        value = json.loads(read_text(path), object_pairs_hook=_folded)
        return msgspec.json.decode(msgspec.json.encode(value), type=shape)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise KowairoError(f"{path} is not {kind} ({error}).") from error


def _folded(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in pairs}
