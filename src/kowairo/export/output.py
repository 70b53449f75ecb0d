"""JSON and XML, as all the exports write them."""

import re
from collections.abc import Iterable
from xml.etree import ElementTree

import msgspec

XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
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
    return f"{XML_DECLARATION}{body}\n".encode()
