"""What the exports share: JSON and XML as they write them, and putting them on disk."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from xml.etree import ElementTree

import msgspec

from kowairo import files
from kowairo.errors import KowairoError

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def json_file(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"


def json_lines(values: Iterable[object]) -> bytes:
    content = msgspec.json.Encoder().encode_lines(list(values))
    # JSON allows these raw, but readers that split on every Unicode line break would cut there.
    for line_break in "\x85\u2028\u2029":
        content = content.replace(line_break.encode(), b"\\u%04x" % ord(line_break))
    return content


def xml_text(text: str) -> str:
    """Turn the characters that XML cannot hold, even escaped, into spaces."""
    return _NOT_XML.sub(" ", text)


def xml_file(root: ElementTree.Element) -> bytes:
    body = xml_text(ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'.encode()


PATH = (str, os.PathLike)
_NUMBERED = re.compile(r"\d{3,}-\d{3,}\.ssml")


def write(content: bytes | dict[str, bytes], output: Path, inputs: Sequence[Path]) -> list[Path]:
    targets = {output: content} if isinstance(content, bytes) else _in_folder(content, output)
    for path in targets:
        files.refuse_overwrite(path, *inputs)
    files.write_together(targets)
    if any(_NUMBERED.fullmatch(path.name) for path in targets) and output.is_dir():
        # A leftover from a longer export would be read aloud as part of this one.
        for path in output.iterdir():
            if _NUMBERED.fullmatch(path.name) and path not in targets:
                path.unlink()
    return list(targets)


def _in_folder(content: dict[str, bytes], output: Path) -> dict[Path, bytes]:
    """Place files in the folder `output`, or beside it if it names the one file of its type."""
    alike = [name for name in content if Path(name).suffix == output.suffix == ".jsonl"]
    if alike and not output.is_dir():
        return {output if n in alike else output.with_name(n): data for n, data in content.items()}
    try:
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise KowairoError(f"Cannot make the folder {output}: {files.cause(error)}.") from error
    return {output / name: data for name, data in content.items()}
