"""The analysis file: versioned UTF-8 JSON."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from kowairo import files
from kowairo.analysis import FORMAT_VERSION, Analysis
from kowairo.errors import KowairoError


@dataclass
class _Header:
    format_version: int


def save(analysis: Analysis, path: files.StrPath) -> None:
    """Write an analysis file. An existing file is replaced only by a complete one."""
    files.write_bytes(Path(path), msgspec.json.encode(analysis) + b"\n")


def load(path: files.StrPath) -> Analysis:
    """Read an analysis file."""
    content = files.read_bytes(Path(path))
    try:
        version = msgspec.json.decode(content, type=_Header).format_version
        if version > FORMAT_VERSION:
            raise KowairoError(
                f"{path} is in analysis format {version}, and this release of Kowairo reads "
                f"up to format {FORMAT_VERSION}; upgrade Kowairo."
            )
        return msgspec.json.decode(content, type=Analysis)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise KowairoError(f"{path} is not a Kowairo analysis file ({error}).") from error
